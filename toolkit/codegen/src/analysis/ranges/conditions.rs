//! What a branch says about the values that it tests, and about those that they were made from.

use smallvec::SmallVec;

use super::{Range, Ranges};
use crate::analysis::cfg::EdgeRef;
use crate::analysis::interval::Interval;
use crate::ir::{BinOp, Block, Function, Op, Pred, Terminator, Value, mask};

/// As in `2 * parent + 1 < len`.
const MAX_STEPS: usize = 3;

/// `left pred right` holds in every block that `block` dominates.
#[derive(Clone, Copy)]
pub struct Condition {
    pub block: Block,
    pub pred: Pred,
    pub left: Value,
    pub right: Value,
}

impl Ranges {
    pub(super) fn collect_conditions(&mut self, f: &Function) {
        for &block in &self.cfg.order {
            let Some(condition) = self.cfg.only_entry(block).and_then(|edge| edge_condition(f, edge)) else { continue };
            for side in [condition.left, condition.right].into_iter().filter(|&side| !f.is_constant(side)) {
                origins(f, side).for_each(|value| self.conditions[value].push(condition));
            }
        }
    }

    pub(super) fn constrained(
        &self,
        f: &Function,
        value: Value,
        range: Range,
        condition: Condition,
        range_of: impl Fn(Value) -> Option<Range>,
    ) -> Range {
        // What is left of a slice is not empty if its length differs from what was taken.
        if matches!(condition.pred, Pred::Ne | Pred::ULt)
            && f[value].op == Op::Binary(BinOp::Sub)
            && [condition.left, condition.right].iter().all(|side| f[value].args.contains(side))
            && condition.left != condition.right
        {
            return range.sharpened(Interval::new(1, mask(f[value].width) - 1, f[value].width).into());
        }
        let sides = [(condition.left, condition.right, true), (condition.right, condition.left, false)];
        sides.into_iter().fold(range, |range, (side, other, on_left)| {
            let Some(count) = origins(f, side).position(|origin| origin == value) else { return range };
            let Some(other) = range_of(other) else { return range };
            let tested = if count == 0 { range } else { Range::full(other.offset.width) };
            let comparable = self.are_comparable(condition.pred, tested, other);
            let Some(allowed) = other.offset.satisfying(condition.pred, on_left).filter(|_| comparable) else {
                return range;
            };
            if count == 0 {
                return range.sharpened(Range { base: other.base, offset: allowed });
            }
            let steps: SmallVec<[_; MAX_STEPS]> = origins(f, side).take(count).collect();
            range.sharpened(self.undone(f, &steps, range.number(), allowed).into())
        })
    }

    /// The members of `given` that `steps`, last first, can turn into one of `allowed`.
    fn undone(&self, f: &Function, steps: &[Value], given: Interval, allowed: Interval) -> Interval {
        let Some((&step, later)) = steps.split_last() else { return allowed };
        let operand = |arg| Some(f.as_int(arg).map_or(given, |int| Interval::point(int, f[arg].width)).into());
        let result = self.computed(f, step, operand).map_or(Interval::full(f[step].width), Range::number);
        let allowed = self.undone(f, later, result, allowed);
        let allowed = result.intersect(allowed).unwrap_or(allowed);
        let ((low, high), width) = (allowed.bounds(false), given.width);
        let k = f[step].args.get(1).and_then(|&k| f.as_int(k)).unwrap_or(0);
        match (f[step].op, f.as_multiple(step)) {
            (Op::ZExt | Op::SExt, _) => allowed.truncate(width),
            (Op::Binary(BinOp::Add), _) => Interval::new(allowed.start.wrapping_sub(k), allowed.span, width),
            (Op::Binary(BinOp::Or), _) => Interval::between((low - k as i128).max(0), high, width),
            (_, Some((_, k)))
                if k > 0 && (f[step].facts.no_unsigned_wrap || given.max().saturating_mul(k) <= mask(width)) =>
            {
                Interval::between(low / k as i128, high / k as i128, width)
            }
            _ => given,
        }
    }
}

pub fn edge_condition(f: &Function, edge: EdgeRef) -> Option<Condition> {
    let Terminator::Branch(pred, [left, right], edges) = &f.blocks[edge.from].end else { return None };
    let pred = if edge.index == 0 { *pred } else { pred.inverse() };
    Some(Condition { block: edges[edge.index].to, pred, left: *left, right: *right })
}

/// The value, and those that a test of it also says something about.
fn origins(f: &Function, value: Value) -> impl Iterator<Item = Value> {
    let inner = |&value: &Value| match (f[value].op, &f[value].args[..]) {
        _ if f[value].width > Interval::MAX_WIDTH => None,
        (Op::ZExt | Op::SExt, &[x]) => Some(x),
        (Op::Binary(BinOp::Add | BinOp::Or | BinOp::Shl | BinOp::Mul), &[x, k]) => f.as_int(k).map(|_| x),
        _ => None,
    };
    std::iter::successors(Some(value), inner).take(1 + MAX_STEPS).filter(|&value| !f.is_constant(value))
}
