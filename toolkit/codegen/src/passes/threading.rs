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
use crate::ir::{Block, Function, Op, Terminator};

const MAX_ROUNDS: usize = 4;
/// Any other block is copied only if it is a bare branch.
const MAX_BUSY_SIZE: u128 = 12;

/// Leaves each loop the edges back to its header that it has, for the stages that rewrite loops.
pub fn thread_within_trips(scope: &mut Scope, f: &mut Function) {
    thread(scope, f, false);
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
