//! What the length of a loop says about the values that it steps.

use super::{Condition, Range, Ranges, edge_condition};
use crate::analysis::induction::{Counter, Limit};
use crate::analysis::interval::Interval;
use crate::ir::{BinOp, Block, Facts, Function, Op, Pred, Value, mask};

impl Ranges {
    /// The range of a counter in a loop whose length is bounded.
    pub(super) fn counted(
        &self,
        f: &Function,
        header: Block,
        param: Value,
        found: &(Vec<Counter>, Vec<Limit>),
    ) -> Option<Range> {
        let (counters, limits) = found;
        let Some(counter) = counters.iter().find(|counter| counter.param == param) else {
            return self.accumulated(f, header, param, limits);
        };
        let start = self.on_entry(f, counter.start, header)?;
        let width = start.offset.width;
        let trips = limits.iter().filter_map(|limit| self.most_trips(f, header, limit)).min()?;
        let travel = Interval::between(0, (trips as i128 - 1).checked_mul(counter.step)?, width);
        let op = if counter.step > 0 { BinOp::Add } else { BinOp::Sub };
        let mut offset = start.offset.binary(op, travel, Facts::default());
        // It ends on its bound wherever it starts, so it stays between the two.
        for limit in limits.iter().filter(|limit| limit.counter.param == param) {
            let Some((trips, bound)) = self.most_trips(f, header, limit).zip(self.on_entry(f, limit.bound, header))
            else {
                continue;
            };
            let last = Interval::new(bound.offset.start.wrapping_sub(limit.offset as u128), bound.offset.span, width);
            let (low, high) = if counter.step > 0 { (start.offset, last) } else { (last, start.offset) };
            let reach = (trips - 1).saturating_mul(counter.step.unsigned_abs()).saturating_add(low.span + high.span);
            if bound.base == start.base && reach < mask(width) {
                let between =
                    Interval::new(low.start, (high.start + high.span).wrapping_sub(low.start) & mask(width), width);
                offset = offset.intersect(between).unwrap_or(offset);
            }
        }
        // That holds for any bound if it steps by one from below.
        if let Some(limit) =
            limits.iter().find(|limit| limit.counter.param == param && limit.offset == 1 && counter.step == 1)
            && self.starts_below(f, header, limit.counter.start, limit.bound)
            && let Some(bound) =
                self.on_entry(f, limit.bound, header).filter(|bound| bound.base.is_none() && start.base.is_none())
        {
            offset = Interval::between(start.offset.bounds(false).0, bound.offset.max() as i128 - 1, width);
        }
        Some(Range { offset, ..start })
    }

    /// The range of a sum to which each trip of such a loop adds a little, or nothing.
    fn accumulated(&self, f: &Function, header: Block, param: Value, limits: &[Limit]) -> Option<Range> {
        let width = Some(f[param].width).filter(|&width| width <= 4 && !limits.is_empty())?;
        let growths = self.cfg.back_edges(header).map(|edge| self.growth(f, edge.before(f, param), param, &mut 40));
        let (least, most) = growths.reduce(spanning)??;
        let trips = limits.iter().filter_map(|limit| self.most_trips(f, header, limit)).min()?.min(1 << 32) as i128;
        let starts = self.cfg.entry_edges(header).map(|edge| self.on_edge(f, edge.before(f, param), edge));
        let start = starts.flatten().reduce(Range::union)?;
        let travel = Interval::between((trips - 1) * least.min(0), (trips - 1) * most.max(0), width);
        Some(Range { offset: start.offset.binary(BinOp::Add, travel, Facts::default()), ..start })
            .filter(|range| !range.offset.is_full())
    }

    /// The least and the most by which `value` exceeds `param`.
    fn growth(&self, f: &Function, value: Value, param: Value, steps: &mut u8) -> Option<(i128, i128)> {
        *steps = steps.checked_sub(1)?;
        let home = self.homes[value];
        let amount = |value| self.lookup(f, value, home, 0).map(|range| range.number().bounds(true));
        match (f[value].op, &f[value].args[..]) {
            _ if value == param => Some((0, 0)),
            (Op::Binary(BinOp::Add), &[a, b]) => [[a, b], [b, a]].into_iter().find_map(|[sum, more]| {
                self.growth(f, sum, param, steps).zip(amount(more)).map(|((a, b), (c, d))| (a + c, b + d))
            }),
            (Op::Param, _) if !self.cfg.is_header(home) && self.cfg.is_in_loop(home, self.homes[param]) => {
                let edges = self.cfg.preds[home].iter();
                edges.map(|edge| self.growth(f, edge.before(f, value), param, steps)).reduce(spanning)?
            }
            _ => None,
        }
    }

    fn on_entry(&self, f: &Function, value: Value, header: Block) -> Option<Range> {
        self.cfg.entry_edges(header).filter_map(|edge| self.on_edge(f, value, edge)).reduce(Range::union)
    }

    /// `start < bound` whenever the loop is entered.
    pub fn starts_below(&self, f: &Function, header: Block, start: Value, bound: Value) -> bool {
        let proves = |c: Condition| c.pred == Pred::ULt && c.left == start && c.right == bound;
        self.cfg.entry_edges(header).all(|edge| {
            let ranges = self.on_edge(f, start, edge).zip(self.on_edge(f, bound, edge));
            ranges.is_some_and(|(start, bound)| self.outcome(Pred::ULt, start, bound) == Some(true))
                || edge_condition(f, edge).is_some_and(proves)
                || self.conditions[bound].iter().any(|&c| proves(c) && self.cfg.dominates(c.block, edge.from))
        })
    }

    /// The most times that the header can run before this limit ends the loop.
    pub fn most_trips(&self, f: &Function, header: Block, limit: &Limit) -> Option<u128> {
        if let Some(trips) = limit.constant_trips(f) {
            return Some(trips);
        }
        let Counter { start, step, .. } = limit.counter;
        let width = f[start].width;
        let (from, to) = (self.on_entry(f, start, header)?, self.on_entry(f, limit.bound, header)?);
        let bound = &f[limit.bound];
        let distance = if bound.op == Op::Binary(BinOp::Add) && bound.args.contains(&start) {
            let length = bound.args[usize::from(bound.args[0] == start)];
            let multiple = f.as_int(length).or_else(|| f.as_multiple(length).map(|(_, k)| k));
            let exact =
                f.as_int(length).is_some() || f[length].facts.no_unsigned_wrap || step.unsigned_abs().is_power_of_two();
            let lands = exact
                && multiple.is_some_and(|k| k.is_multiple_of(step.unsigned_abs()))
                && limit.offset % step == 0
                && step > 0;
            let length = (step.abs() == 1 || lands).then_some(self.on_entry(f, length, header)?.number())?;
            let is_positive = self.starts_below(f, header, start, limit.bound);
            length.intersect(Interval::new(1, mask(width) - 1, width)).filter(|_| is_positive).unwrap_or(length)
        } else if step == 1
            && from.base.is_none()
            && to.base.is_none()
            && self.starts_below(f, header, limit.counter.start, limit.bound)
        {
            Interval::between(1, (to.offset.max() as i128 - from.offset.bounds(false).0).max(1), width)
        } else {
            (step.abs() == 1 && from.base == to.base)
                .then(|| to.offset.binary(BinOp::Sub, from.offset, Facts::default()))?
        };
        let left = distance.binary(BinOp::Sub, Interval::point(limit.offset as u128, width), Facts::default());
        let left = if step > 0 { left } else { Interval::point(0, width).binary(BinOp::Sub, left, Facts::default()) };
        (left.max() < mask(width)).then(|| left.max() / step.unsigned_abs() + 1)
    }
}

fn spanning(a: Option<(i128, i128)>, b: Option<(i128, i128)>) -> Option<(i128, i128)> {
    a.zip(b).map(|((a, b), (c, d))| (a.min(c), b.max(d)))
}
