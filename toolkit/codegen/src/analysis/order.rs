//! Proves that one value is below another from the branches and loops that lead to a block.
//!
//! Ranges cannot remove the check in `for i in 0..n - 1 { slice[i] }` when `n` is the slice's unknown length; this can.
//! It searches backwards as in Bodík, Gupta and Sarkar's ABCD: a claim about a loop's parameter may assume itself.

use std::cell::Cell;

use super::cfg::EdgeRef;
use super::induction;
use super::ranges::Ranges;
use crate::ir::{BinOp, Block, Function, Op, Pred, Value, mask, sign_extend};

/// Bounds the search for one claim.
const MAX_STEPS: u32 = 120;
const MAX_DEPTH: u32 = 10;

/// `low + gap <= high`, for unsigned numbers, without wrapping.
#[derive(Clone, Copy)]
struct Claim {
    low: Value,
    gap: i128,
    high: Value,
}

/// A block, or the edge out of it.
#[derive(Clone, Copy)]
struct Place {
    block: Block,
    edge: Option<EdgeRef>,
}

/// The outcome of an unsigned comparison in `block`, if it can be proved.
pub fn outcome(f: &Function, ranges: &Ranges, block: Block, pred: Pred, [a, b]: [Value; 2]) -> Option<bool> {
    if pred.is_signed() || f[a].width > 4 {
        return None;
    }
    let holds = |low, gap, high| {
        let prover = Prover { f, ranges, steps: Cell::new(0) };
        prover.prove(Claim { low, gap, high }, Place { block, edge: None }, &[], 0)
    };
    if pred.is_equality() {
        let is_below = |low, high| ranges.orderings(f, low, block, None).any(|known| known == (high, 1));
        return (is_below(a, b) || is_below(b, a)).then_some(pred == Pred::Ne);
    }
    if holds(a, 1, b) { Some(pred == Pred::ULt) } else { holds(b, 0, a).then_some(pred == Pred::UGe) }
}

struct Prover<'a> {
    f: &'a Function,
    ranges: &'a Ranges,
    steps: Cell<u32>,
}

impl Prover<'_> {
    /// `assumed` are claims about parameters, for the trip in which the claim's own values are computed.
    fn prove(&self, claim: Claim, place: Place, assumed: &[Claim], depth: u32) -> bool {
        let (f, Claim { low, gap, high }) = (self.f, claim);
        let bounds = |value| self.ranges.at(f, value, place.block).number().bounds(false);
        if low == high {
            return gap <= 0;
        }
        if assumed.iter().any(|known| (known.low, known.high) == (low, high) && known.gap >= gap)
            || bounds(low).1 + gap <= bounds(high).0
        {
            return true;
        }
        if depth == MAX_DEPTH || self.steps.replace(self.steps.get() + 1) >= MAX_STEPS {
            return false;
        }
        let follows = |low, gap, high| self.prove(Claim { low, gap, high }, place, assumed, depth + 1);
        let as_sum = |value| f.as_binary_with_int(value, BinOp::Add).map(|(x, k)| (x, sign_extend(k, f[value].width)));
        // A sum that wraps is smaller than it should be, and a difference that wraps is larger.
        let by_low_sum = || as_sum(low).is_some_and(|(x, k)| bounds(x).0 + k >= 0 && follows(x, gap + k, high));
        let by_high_sum = || {
            as_sum(high).is_some_and(|(y, k)| {
                let is_exact = bounds(y).1 + k <= mask(f[y].width) as i128 || k > 0 && f[high].facts.no_unsigned_wrap;
                is_exact && follows(low, gap - k, y)
            })
        };
        let by_branch = || {
            self.ranges
                .orderings(f, low, place.block, place.edge)
                .any(|(other, least_gap)| follows(other, gap - least_gap, high))
        };
        let on_edges = |param, other| self.on_every_edge(claim, [param, other], assumed, depth);
        by_high_sum()
            || by_low_sum()
            || by_branch()
            || self.by_counter(claim, place, assumed, depth)
            || on_edges(low, high)
            || on_edges(high, low)
    }

    fn by_counter(&self, claim: Claim, place: Place, assumed: &[Claim], depth: u32) -> bool {
        let (f, cfg, homes) = (self.f, &self.ranges.cfg, &self.ranges.homes);
        let Claim { low, gap, high } = claim;
        let block = homes[low];
        // A counter stays below the bound that it counts up to, and so does whatever stays below the counter.
        if cfg.is_header(block) && f[low].op == Op::Param {
            for limit in induction::limits(f, cfg, homes, block) {
                let counter = limit.counter;
                let is_below = (limit.offset, counter.step) == (1, 1)
                    && self.ranges.starts_below(f, block, counter.start, limit.bound);
                let follows = |low, gap, high| self.prove(Claim { low, gap, high }, place, assumed, depth + 1);
                if is_below
                    && follows(limit.bound, gap - 1, high)
                    && (counter.param == low || high != counter.param && follows(low, 0, counter.param))
                {
                    return true;
                }
            }
        }
        false
    }

    /// Proves a claim about a block's parameter for each argument that it gets.
    fn on_every_edge(&self, claim: Claim, [param, other]: [Value; 2], assumed: &[Claim], depth: u32) -> bool {
        let (f, cfg, homes) = (self.f, &self.ranges.cfg, &self.ranges.homes);
        let block = homes[param];
        let is_param = |value: Value| f[value].op == Op::Param && homes[value] == block && block != Function::ENTRY;
        // The other side must mean the same on every edge as it does here.
        let is_fixed = f.is_constant(other) || homes[other] != block && cfg.dominates(homes[other], block);
        if !is_param(param)
            || !is_fixed && (!is_param(other) || param == claim.high)
            || assumed.iter().any(|known| known.low == claim.low && (param == claim.low || known.high == param))
        {
            return false;
        }
        // On its edges, what this block or a later one defines is from the trip before.
        let is_older = |value: Value| f.is_constant(value) || !cfg.dominates(block, homes[value]);
        let mut assumed: Vec<_> =
            assumed.iter().copied().filter(|known| is_older(known.low) && is_older(known.high)).collect();
        assumed.push(claim);
        cfg.preds[block].iter().all(|&edge| {
            let incoming = Claim { low: edge.before(f, claim.low), high: edge.before(f, claim.high), ..claim };
            self.prove(incoming, Place { block: edge.from, edge: Some(edge) }, &assumed, depth + 1)
        })
    }
}
