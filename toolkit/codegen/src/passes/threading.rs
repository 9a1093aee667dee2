//! Gives an edge its own copy of a small block whose branch it settles.
//!
//! An `Option` or a `bool` that one place makes and the next takes apart is then never a number at all.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;

use super::loop_copies::{copy_body, pass_out_of_blocks};
use super::simplify::simplify;
use super::{HOT_RUNS, Scope};
use crate::analysis::cfg::{Cfg, EdgeRef};
use crate::analysis::work::size;
use crate::ir::{BinOp, Block, Function, Op, Pred, Terminator, Value};

const MAX_ROUNDS: usize = 4;
/// Any other block is copied only if it is a bare branch.
const MAX_BUSY_SIZE: u128 = 12;

/// Leaves each loop the edges back to its header that it has, for the stages that rewrite loops.
pub fn thread_within_trips(scope: &mut Scope, f: &mut Function) {
    thread(scope, f, false);
}

/// A test of an `Option<&T>` would keep its object from being laid out anew, so these are settled early.
pub fn settle_null_tests(scope: &mut Scope, f: &mut Function) {
    let mut is_address = SecondaryMap::<Value, bool>::new();
    for (_, access) in f.insts().filter(|&(_, value)| matches!(f[value].op, Op::Load(_) | Op::Store(_))) {
        let address = f.address_of(access)[0];
        is_address[f.as_binary_with_int(address, BinOp::Add).map_or(address, |(base, _)| base)] = true;
    }
    let null_test = |block: Block| match f.blocks[block].end {
        Terminator::Branch(pred, [tested, null], _) if pred.is_equality() && f.as_int(null) == Some(0) => {
            Some((block, pred, [tested, null]))
        }
        _ => None,
    };
    let in_objects = in_objects(scope, f);
    let tests = f.reverse_postorder().into_iter().filter_map(null_test);
    let tests: Vec<_> = tests.filter(|&(.., [tested, _])| is_address[tested] || in_objects[tested]).collect();
    if tests.is_empty() {
        return;
    }
    let ranges = scope.ranges(f);
    let outcome = |&(block, pred, operands): &(Block, Pred, [Value; 2])| {
        let [tested, null] = operands.map(|value| ranges.at(f, value, block));
        Some((block, if in_objects[operands[0]] { pred == Pred::Ne } else { ranges.outcome(pred, tested, null)? }))
    };
    for (block, holds) in tests.iter().filter_map(outcome).collect::<Vec<_>>() {
        f.blocks[block].end = Terminator::Jump(f.blocks[block].end.edges()[usize::from(!holds)].clone());
    }
    simplify(f);
    thread(scope, f, false);
}

/// The values that only ever start at an object's address and move within bounds, however far.
fn in_objects(scope: &Scope, f: &Function) -> SecondaryMap<Value, bool> {
    let cfg = Cfg::new(f);
    let mut inside = SecondaryMap::<Value, bool>::new();
    for (value, inst) in &f.values {
        inside[value] = match inst.op {
            Op::Address(symbol, offset) => {
                scope.program.symbols[symbol].is_object() && offset <= scope.program.symbols[symbol].size
            }
            Op::Param => inst.width == 2 && !f.params().contains(&value),
            Op::Binary(BinOp::Add) => inst.facts.in_bounds,
            Op::Copy => true,
            _ => false,
        };
    }
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &cfg.order {
            for (index, &param) in f.blocks[block].params.iter().enumerate() {
                if inside[param] && !cfg.preds[block].iter().all(|edge| inside[edge.get(f).args[index]]) {
                    (inside[param], changed) = (false, true);
                }
            }
            for &sum in &f.blocks[block].insts {
                if inside[sum] && !f[sum].args.iter().any(|&arg| inside[arg]) {
                    (inside[sum], changed) = (false, true);
                }
            }
        }
    }
    inside
}

pub fn thread_all(scope: &mut Scope, f: &mut Function) {
    thread(scope, f, true);
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Way {
    /// The edge out of the block that is sure to be taken.
    Known(usize),
    /// The branch tests a comparison that the edge from this block passes.
    Compared(Block, usize),
}

fn thread(scope: &mut Scope, f: &mut Function, adds_latches: bool) {
    for _ in 0..MAX_ROUNDS {
        let copies = plan(scope, f, adds_latches);
        if copies.is_empty() {
            return;
        }
        let mut is_copied = SecondaryMap::new();
        copies.iter().for_each(|&(block, ..)| is_copied[block] = true);
        pass_out_of_blocks(f, &is_copied);
        // Last first, so that a block's copy has its edges as they end up.
        for (block, way, edges) in copies.into_iter().rev() {
            let copy = copy_body(f, &[block]).0[&block];
            if let Way::Known(index) = way {
                f.blocks[copy].end = Terminator::Jump(f.blocks[copy].end.edges()[index].clone());
            }
            edges.iter().for_each(|edge| edge.get_mut(f).to = copy);
        }
        simplify(f);
    }
}

fn plan(scope: &Scope, f: &Function, adds_latches: bool) -> Vec<(Block, Way, Vec<EdgeRef>)> {
    let (cfg, runs) = (Cfg::new(f), scope.runs(f));
    let ranges = std::cell::LazyCell::new(|| scope.ranges(f));
    let mut copies = Vec::new();
    for &block in cfg.order.iter().filter(|&&block| cfg.preds[block].len() > 1 && !cfg.is_header(block)) {
        let data = &f.blocks[block];
        let Terminator::Branch(_, [tested, bound], onward) = &data.end else { continue };
        if size(f, &[block]) > if runs[block] >= HOT_RUNS { MAX_BUSY_SIZE } else { 1 } {
            continue;
        }
        let is_allowed = |index: usize| adds_latches || !cfg.dominates(onward[index].to, block);
        let flag = data.params.iter().position(|param| param == tested).filter(|_| f.as_int(*bound) == Some(0));
        let mut ways = BTreeMap::<Way, Vec<EdgeRef>>::new();
        for &edge in &cfg.preds[block] {
            let is_compared = flag.is_some_and(|index| matches!(f[edge.get(f).args[index]].op, Op::Compare(_)));
            let way = match ranges.way_after(f, edge) {
                Some(index) if is_allowed(index) => Way::Known(index),
                None if is_compared && is_allowed(0) && is_allowed(1) => Way::Compared(edge.from, edge.index),
                _ => continue,
            };
            ways.entry(way).or_default().push(edge);
        }
        copies.extend(ways.into_iter().map(|(way, edges)| (block, way, edges)));
    }
    copies
}
