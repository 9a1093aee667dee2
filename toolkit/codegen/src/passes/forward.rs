//! Reuses a variable's value where LLVM loaded it again, not knowing that the stores between are to other objects.
//!
//! What was proved about the first value, such as that a length passed a bounds check, then holds for the second.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::Scope;
use super::tables::is_pure;
use crate::analysis::cfg::{Cfg, EdgeRef};
use crate::analysis::ranges::Ranges;
use crate::ir::{Block, Function, Op, Symbol, Value};

/// Bounds the work.
const MAX_KNOWN: usize = 24;

/// A constant address, its object, and the value that is there.
type Known = Vec<(Value, Symbol, Value)>;

pub fn forward_loads(scope: &mut Scope, f: &mut Function) {
    let symbols = &scope.program.symbols;
    let variable = |f: &Function, access: Value| match f[access].op {
        Op::Load(how) | Op::Store(how) if !how.volatile => {
            let &[address] = f.address_of(access) else { return None };
            Some((address, f.as_offset(address)?.0.filter(|&object| symbols[object].is_object())?))
        }
        _ => None,
    };
    if !f.insts().any(|(_, value)| matches!(f[value].op, Op::Load(_)) && variable(f, value).is_some()) {
        return;
    }
    let old = f.clone();
    let ranges = scope.ranges(&old);
    let cfg = &ranges.cfg;
    let written = |block: Block, value: Value| {
        written(&old, &ranges, block, value).map(|object| object.filter(|&s| symbols[s].is_object()))
    };
    let mut written_in_loop = SecondaryMap::<Block, BTreeSet<Option<Symbol>>>::new();
    for (block, object) in old.insts().filter_map(|(block, value)| Some((block, written(block, value)?))) {
        cfg.loops_around(block).for_each(|header| _ = written_in_loop[header].insert(object));
    }
    let forget = |known: &mut Known, object: Option<Symbol>| known.retain(|entry| object.is_some_and(|o| o != entry.1));

    let mut at_end = SecondaryMap::<Block, Known>::new();
    // The second round has what the first found on the edges back.
    let has_loops = cfg.order.iter().any(|&block| cfg.is_header(block));
    for &block in cfg.order.iter().cycle().take(cfg.order.len() << u8::from(has_loops)) {
        let mut before = cfg.entry_edges(block).map(|edge| &at_end[edge.from]);
        let mut known = before.next().cloned().unwrap_or_default();
        before.for_each(|other| known.retain(|entry| other.contains(entry)));
        written_in_loop[block].iter().for_each(|&object| forget(&mut known, object));
        // A parameter is what the variable holds, if every edge passes that.
        for &param in old.blocks[block].params.iter().filter(|_| block != Function::ENTRY) {
            let holds = |edge: &EdgeRef, address: Value| {
                at_end[edge.from].iter().any(|&(at, _, held)| at == address && held == edge.before(&old, param))
            };
            let is_mirrored =
                |entry: &&(Value, Symbol, Value)| cfg.preds[block].iter().all(|edge| holds(edge, entry.0));
            if let Some(&(address, object, _)) = at_end[cfg.preds[block][0].from].iter().find(is_mirrored) {
                known.retain(|entry| entry.0 != address);
                known.push((address, object, param));
            }
        }
        for &value in &old.blocks[block].insts {
            written(block, value).inspect(|&object| forget(&mut known, object));
            let Some((address, object)) = variable(&old, value) else { continue };
            let is_load = matches!(old[value].op, Op::Load(_));
            let same = known.iter().find(|&&(at, _, earlier)| at == address && old[earlier].width == old[value].width);
            let span = |value: Value| ranges.at(&old, value, block).offset.span;
            match same {
                // A copy in a slot is no quicker to read, so it must tell us something or be in a register.
                Some(&(.., earlier)) if is_load && (span(earlier) < span(value) || ranges.homes[earlier] == block) => {
                    if f[value].op != Op::Alias {
                        f.replace(value, earlier);
                    }
                }
                _ => {
                    known.retain(|entry| entry.0 != address);
                    known.push((address, object, if is_load { value } else { old[value].args[0] }));
                    known.drain(..known.len().saturating_sub(MAX_KNOWN));
                }
            }
        }
        at_end[block] = known;
    }
    f.resolve_aliases();
}

/// The object that the instruction may write, if it writes: `None` inside for any.
fn written(f: &Function, ranges: &Ranges, block: Block, value: Value) -> Option<Option<Symbol>> {
    match f[value].op {
        Op::Load(_) => None,
        Op::Store(_) => Some(ranges.at(f, f.address_of(value)[0], block).base),
        Op::MemCopy | Op::MemMove | Op::MemSet => Some(ranges.at(f, f[value].args[0], block).base),
        op => op.has_effect().then_some(None),
    }
}

/// The copies of an unrolled loop may each read the same entry of a table.
pub fn share_table_loads(scope: &mut Scope, f: &mut Function) {
    let cfg = Cfg::new(f);
    let mut seen = FxHashMap::<_, (Block, Value)>::default();
    let loads =
        f.insts().filter(|&(_, value)| matches!(f[value].op, Op::Load(_)) && is_pure(f, &scope.program.symbols, value));
    for (block, load) in loads.collect::<Vec<_>>() {
        let key = (f[load].width, f[load].args.clone());
        match seen.get(&key).filter(|&&(home, _)| cfg.dominates(home, block) && cfg.header[home] == cfg.header[block]) {
            Some(&(_, earlier)) => f.replace(load, earlier),
            None => _ = seen.insert(key, (block, load)),
        }
    }
    f.resolve_aliases();
}
