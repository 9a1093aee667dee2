//! Repeats a load in each block that uses it, when memory cannot have changed on the way.
//!
//! The 6502 reads memory about as fast as it reads a copy, so this saves making the copy.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::Scope;
use crate::analysis::alias::{conflict, touches_memory};
use crate::analysis::cfg::Cfg;
use crate::analysis::frequency::Frequencies;
use crate::ir::{Block, Function, Op, Symbols, Value};

/// Bounds the search, and so the time.
const MAX_BLOCKS_BETWEEN: usize = 12;
const MAX_INSTS_BETWEEN: usize = 200;

pub fn load_where_used(scope: &mut Scope, f: &mut Function) {
    let cfg = Cfg::new(f);
    let frequencies = Frequencies::new(f, &cfg);
    let mut users = SecondaryMap::<Value, Vec<Block>>::new();
    for (block, value) in f.uses() {
        if users[value].last() != Some(&block) {
            users[value].push(block);
        }
    }
    let mut is_pointer = SecondaryMap::<Value, bool>::new();
    for (_, access) in f.insts().filter(|&(_, value)| matches!(f[value].op, Op::Load(_) | Op::Store(_))) {
        if let &[low, high, _] = f.address_of(access) {
            (is_pointer[low], is_pointer[high]) = (true, true);
        }
    }
    let is_carried = f.carried();
    let mut copies = SecondaryMap::<Block, FxHashMap<Value, Value>>::new();
    for (home, load) in f.insts().collect::<Vec<_>>().into_iter().rev() {
        let mut others: Vec<_> = users[load].iter().copied().filter(|&block| block != home).collect();
        // An edge needs the value in a slot anyway.
        if others.is_empty()
            || is_carried[load] && users[load].len() > 1
            || !matches!(f[load].op, Op::Load(access) if !access.volatile)
        {
            continue;
        }
        // What the branch tests is still in a register in the blocks after it.
        if f[load].args.len() > 1 && f.blocks[home].end.operands().contains(&load) {
            // Of two that are compared only one can be, so a search loads them again on its way out.
            let is_load = |&value: &Value| matches!(f[value].op, Op::Load(_)) && f.blocks[home].insts.contains(&value);
            others.retain(|&block| cfg.loops_left(home, block).next().is_some());
            if others.is_empty() || !f.blocks[home].end.operands().iter().all(is_load) {
                continue;
            }
        }
        // A pointer needs a slot too, and a loop has better uses for its index registers.
        let is_in_loop = |&block: &Block| cfg.header[block].is_some_and(|header| !cfg.is_in_loop(home, header));
        if is_pointer[load] || f[load].args.len() > 1 && others.iter().any(is_in_loop) {
            continue;
        }
        let runs = |blocks: &[Block]| blocks.iter().map(|&block| frequencies.block[block]).sum::<f32>();
        // Against a load and a store to make the copy, and three cycles to read it each time.
        let cycles = [4.0, 5.5, 7.5][f[load].args.len() - 1];
        let copying = frequencies.block[home] * if others.len() == users[load].len() { cycles + 3.0 } else { 3.0 };
        let pays = runs(&others) * (cycles - 3.0) <= copying && (others.len() <= 3 || f[load].args.len() == 1);
        if pays && others.iter().all(|&block| is_unchanged(f, &cfg, &scope.program.symbols, load, home, block)) {
            for &block in &others {
                let inst = f[load].clone();
                for &arg in &inst.args {
                    if !users[arg].contains(&block) {
                        users[arg].push(block);
                    }
                }
                let copy = f.values.push(inst);
                f.blocks[block].insts.insert(0, copy);
                copies[block].insert(load, copy);
            }
        }
    }
    cfg.order.iter().for_each(|&block| f.rename_uses(block, &copies[block]));
}

/// No path from the load to the start of `target` may write what it read.
fn is_unchanged(f: &Function, cfg: &Cfg, symbols: &Symbols, load: Value, home: Block, target: Block) -> bool {
    let mut between = Vec::new();
    let mut pending = vec![target];
    while let Some(block) = pending.pop() {
        for edge in cfg.preds[block].iter().filter(|edge| edge.from != home) {
            if !between.contains(&edge.from) {
                between.push(edge.from);
                pending.push(edge.from);
            }
        }
        if between.len() > MAX_BLOCKS_BETWEEN {
            return false;
        }
    }
    let after = f.blocks[home].insts.iter().rev().take_while(|&&value| value != load);
    let mut passed = after.chain(between.iter().flat_map(|&block| &f.blocks[block].insts));
    passed
        .by_ref()
        .take(MAX_INSTS_BETWEEN)
        .all(|&other| !touches_memory(f[other].op) || !conflict(f, symbols, load, other))
        && passed.next().is_none()
}
