//! Finds the functions that never return and cannot learn the address of their callers' variables.
//!
//! Their frames may overwrite those variables. Most panic handlers are like this.

use crate::ir::{BinOp, Function, Op, Program, Symbol, Value};

pub fn is_sealed(program: &Program, function: Symbol) -> bool {
    let (reached, _) = program.reachable_from(&[function]);
    let is_outside = |&symbol: &Symbol| match program.symbols[symbol].owner() {
        Some(owner) => !reached.contains(&owner),
        None => program.symbols[symbol].data().is_some_and(|data| data.writable),
    };
    let bodies = reached.iter().filter_map(|symbol| program.functions.get(symbol));
    let sources: Vec<_> = bodies.flat_map(unnamed_accesses).collect();
    // An address may have been left in memory that has no name, and a second access would follow it.
    let follows = sources.iter().any(|access| access.reads) && sources.iter().any(|access| access.is_computed);
    program.functions[&function].params().is_empty() && !reached.iter().any(is_outside) && !follows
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
