//! Gives a loop that is often entered, and whose length is a word, a copy for lengths that fit a byte.
//!
//! A slice's length is a `usize`, though most slices are short. In the copy, narrowing makes the counters bytes.

use super::Scope;
use super::loop_copies::{add_variant, body_of};
use crate::analysis::cfg::Cfg;
use crate::analysis::frequency::doomed_blocks;
use crate::analysis::induction::{self, Limit};
use crate::analysis::work::size;
use crate::ir::{BinOp, Block, Function, Op, Pred, Value};

const MAX_SIZE: u128 = 80;
const BUSY_ENTRIES: f32 = 20.0;
const MAX_LOOPS: usize = 8;

pub fn copy_for_short_runs(scope: &mut Scope, f: &mut Function) {
    let old = f.clone();
    let (cfg, homes, runs) = (Cfg::new(f), f.homes(), scope.runs(f));
    let (ranges, doomed) = (std::cell::LazyCell::new(|| scope.ranges(&old)), doomed_blocks(f, &cfg));
    let plan = |header: Block| {
        let before = cfg.only_entry(header).map(|entry| entry.from).filter(|&from| runs[from] >= BUSY_ENTRIES)?;
        let body = body_of(&cfg, header);
        let [limit] = induction::limits(&old, &cfg, &homes, header)[..] else { return None };
        // A search may well end early in a long slice.
        let leaves =
            |block: Block| old.blocks[block].end.edges().iter().any(|e| !body.contains(&e.to) && !doomed[e.to]);
        let is_plain = size(&old, &body) <= MAX_SIZE && body.iter().all(|&block| block == limit.test || !leaves(block));
        let (length, scale) = length(&old, &limit, &body).filter(|_| is_plain && old[limit.bound].width == 2)?;
        let (least, greatest) = ranges.at(&old, length, before).number().bounds(false);
        (scale <= 8 && least < 0x10 && greatest > 0xFF).then_some((header, length, 0xFF / scale))
    };
    let mut plans = Vec::<(Block, Value, u128)>::new();
    for &header in cfg.order.iter().filter(|&&block| cfg.is_header(block)) {
        if plans.len() < MAX_LOOPS && !plans.iter().any(|&(outer, ..)| cfg.is_in_loop(header, outer)) {
            plans.extend(plan(header));
        }
    }
    // Last first, since copying a loop renames its results in those after it.
    for (header, length, longest) in plans.into_iter().rev() {
        add_variant(f, header, |b, general| {
            let next = b.f.add_block(&[]);
            b.branch_int(Pred::ULt, length, longest + 1, next, general);
            b.enter(next);
        });
    }
}

/// The value that says how long the loop is, and the bytes that each trip moves on by.
fn length(f: &Function, limit: &Limit, body: &[Block]) -> Option<(Value, u128)> {
    let (counter, bound) = (limit.counter, &f[limit.bound]);
    if f.as_int(counter.start).is_some() || f.as_int(limit.bound).is_some() {
        let insts = body.iter().flat_map(|&block| &f.blocks[block].insts);
        let scales = insts.filter_map(|&value| f.as_multiple(value)).filter(|&(x, _)| x == counter.param);
        let length = if counter.step > 0 { limit.bound } else { counter.start };
        return (counter.step.abs() == 1).then_some((length, scales.map(|(_, k)| k).max().unwrap_or(1)));
    }
    let is_sum = bound.op == Op::Binary(BinOp::Add) && bound.args.contains(&counter.start) && counter.step > 0;
    let distance = is_sum.then(|| bound.args[usize::from(bound.args[0] == counter.start)])?;
    Some(f.as_multiple(distance).unwrap_or((distance, 1)))
}
