//! Finds the functions that never return, and after whose call nothing can read their callers' variables.
//!
//! Such a function may enter its callers again, and need not keep their variables. Most panic handlers are like this.

use crate::ir::{BinOp, Function, Op, Program, Symbol, Value};

pub fn is_sealed(program: &Program, function: Symbol) -> bool {
    if !program.functions[&function].params().is_empty() {
        return false;
    }
    let runs_later: Vec<_> = program.handlers.iter().map(|handler| handler.entry).chain([function]).collect();
    let (reached, _) = program.reachable_from(&runs_later);
    let bodies = || reached.iter().filter_map(|name| Some((*name, program.functions.get(name)?)));
    let borrows = |(name, f): (Symbol, &Function)| {
        let mut owners = program.references(name).into_iter().filter_map(|(symbol, _)| program.symbols[symbol].owner());
        owners.any(|owner| owner != name) || f.insts().any(|(_, value)| matches!(f[value].op, Op::CallIndirect(_)))
    };
    let is_variable = |&symbol: &Symbol| program.symbols[symbol].data().is_some_and(|data| data.writable);
    let accesses: Vec<_> = bodies().flat_map(|(_, f)| unnamed_accesses(f)).collect();
    // An address may have been left in memory, and another access would follow it.
    let can_learn = accesses.iter().any(|access| access.reads) || reached.iter().any(is_variable);
    let follows = can_learn && accesses.iter().any(|access| access.is_computed);
    !follows && !bodies().any(borrows)
}

/// An access that is not plainly to a symbol.
struct Unnamed {
    reads: bool,
    is_computed: bool,
}

fn unnamed_accesses(f: &Function) -> impl Iterator<Item = Unnamed> {
    let is_named = |address: &Value| {
        let terms = if f[*address].op == Op::Binary(BinOp::Add) { &f[*address].args[..] } else { &[*address] };
        terms.iter().any(|&term| matches!(f[term].op, Op::Address(..)))
    };
    f.insts().flat_map(move |(_, value)| {
        let (addresses, reads) = match f[value].op {
            Op::Load(_) => (&f.address_of(value)[..1], true),
            Op::Store(_) => (&f.address_of(value)[..1], false),
            Op::MemSet => (&f[value].args[..1], false),
            Op::MemCopy | Op::MemMove => (&f[value].args[..2], true),
            _ => (&[][..], false),
        };
        addresses
            .iter()
            .filter(move |address| !is_named(address))
            .map(move |&address| Unnamed { reads, is_computed: !f.is_constant(address) })
    })
}
