//! Puts a small busy function in the place of its calls.
//!
//! LLVM inlines by its own costs, where arguments are free. Here each byte of them costs a load and a store, and an
//! address that is constant saves cycles on every access.

use std::collections::BTreeMap;

use crate::analysis::call_graph::CallGraph;
use crate::analysis::cfg::Cfg;
use crate::analysis::frequency::{Frequencies, doomed_blocks};
use crate::analysis::ranges::Summaries;
use crate::analysis::work::{self, size};
use crate::ir::{Block, Edge, Function, Inst, Op, Program, Symbol, Terminator, Value};
use crate::{Goal, Options};

const BUSY_RUNS: f32 = 50.0;
/// A small callee's size is at most this many times the size of calling it.
const MAX_GROWTH: u128 = 4;
const MAX_SIZE: u128 = 250;
/// For each unit of a call's size, with what the caller could have known.
const CALL_CYCLES: f32 = 8.0;

pub fn inline_busy_calls(program: &mut Program, _: &mut Summaries, options: &Options) {
    let graph = CallGraph::new(program);
    let calls = graph.call_counts(program);
    let byte_price = work::byte_price(program, &calls);
    // With the number of calls that each must be worth.
    let mut bodies = BTreeMap::<Symbol, (Function, f32)>::new();
    for &name in &graph.bottom_up {
        let Some(f) = program.functions.get_mut(&name) else { continue };
        let frequencies = Frequencies::new(f, &Cfg::new(f));
        let runs =
            |block: Block| if options.goal == Goal::Speed { frequencies.block[block] * calls[name] } else { 0.0 };
        // Last first, so that each call is still in the block where it was found.
        for (block, call) in f.insts().collect::<Vec<_>>().into_iter().rev() {
            if let Op::Call(callee) = f[call].op
                && let Some((body, _)) = bodies.get(&callee).filter(|&&(_, needed)| runs(block) >= needed)
            {
                inline(f, block, call, body);
            }
        }
        f.resolve_aliases();
        let has_locals =
            program.references(name).iter().any(|&(symbol, _)| program.symbols[symbol].owner() == Some(name));
        let f = &program.functions[&name];
        if let Some(needed) = calls_needed(f, byte_price).filter(|_| !has_locals && !graph.is_reentered(name)) {
            bodies.insert(name, (f.clone(), needed));
        }
    }
}

/// Each kind of panic is like this, once its message has turned out to go unread.
fn only_passes_on(f: &Function) -> bool {
    let entry = &f.blocks[Function::ENTRY];
    let is_bare_call = |value: Value| matches!(f[value].op, Op::Call(_)) && f[value].args.is_empty();
    matches!((&entry.insts[..], &entry.end), (&[call], Terminator::Unreachable) if is_bare_call(call))
}

/// How often a call must run for a copy of the function to be worth its bytes.
fn calls_needed(f: &Function, byte_price: f32) -> Option<f32> {
    if only_passes_on(f) {
        return Some(0.0);
    }
    let cfg = Cfg::new(f);
    let doomed = doomed_blocks(f, &cfg);
    let body: Vec<_> = cfg.order.iter().copied().filter(|&block| !doomed[block]).collect();
    let passed = f.params().iter().map(|&param| f[param].width).chain(f.results.iter().copied());
    let (own, call) = (size(f, &body), 3 + passed.map(u128::from).sum::<u128>());
    if f.is_never_inlined || body.is_empty() || own > MAX_SIZE {
        return None;
    }
    let worth = byte_price * work::BYTES * own.saturating_sub(call) as f32 / (CALL_CYCLES * call as f32);
    let is_small = own <= MAX_GROWTH * call && body.iter().all(|&block| cfg.header[block].is_none());
    Some(if is_small { BUSY_RUNS } else { worth.max(BUSY_RUNS) })
}

fn inline(f: &mut Function, block: Block, call: Value, callee: &Function) {
    let after = f.split_block(block, call, &callee.results);
    for value in f.blocks[after].insts.clone() {
        if let Op::Result(index) = f[value].op
            && f[value].args[0] == call
        {
            f.replace(value, f.blocks[after].params[usize::from(index)]);
        }
    }

    // A panic is reported by the line of its call.
    let own_source = only_passes_on(callee).then_some(f[call].source);
    let first_block = f.blocks.len() as u32;
    let values: Vec<_> = callee
        .values
        .values()
        .map(|inst| {
            if inst.op.is_constant() {
                f.constant(inst.op, inst.width)
            } else {
                f.values.push(Inst { source: own_source.unwrap_or(inst.source), ..inst.clone() })
            }
        })
        .collect();
    let rename = |value: &mut Value| *value = values[value.as_u32() as usize];
    values.iter().for_each(|&value| f.values[value].args.iter_mut().for_each(rename));
    for mut data in callee.blocks.values().cloned() {
        data.params.iter_mut().chain(&mut data.insts).chain(data.end.uses_mut()).for_each(rename);
        data.end.edges_mut().iter_mut().for_each(|edge| edge.to = Block::from_u32(edge.to.as_u32() + first_block));
        if let Terminator::Return(results) = &data.end {
            data.end = Terminator::Jump(Edge::new(after, results));
        }
        f.blocks.push(data);
    }
    f.blocks[block].end = Terminator::Jump(Edge::new(Block::from_u32(first_block), &f[call].args));
}
