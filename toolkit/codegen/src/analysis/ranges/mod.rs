//! The values that each SSA value can take, sharpened by the branches on the way to a block.
//!
//! A passed bounds check proves an index small, which is what lets it live in X or Y.

mod conditions;
mod counters;
mod operations;

use cranelift_entity::SecondaryMap;
pub use operations::alignment_of_offset;
use rustc_hash::FxHashMap;

use self::conditions::{Condition, edge_condition};
use super::cfg::{Cfg, EdgeRef};
use super::induction::{self, Counter, Limit};
use super::interval::Interval;
use super::stops::Stops;
use crate::ir::{BinOp, Block, Function, Op, Pred, Symbol, Symbols, Terminator, Value, mask};

/// A number in an interval, plus a symbol's address if there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub base: Option<Symbol>,
    pub offset: Interval,
}

impl From<Interval> for Range {
    fn from(offset: Interval) -> Self {
        Self { base: None, offset }
    }
}

impl Range {
    pub fn full(width: u8) -> Self {
        Interval::full(width).into()
    }

    /// The value as a plain number.
    pub fn number(self) -> Interval {
        if self.base.is_some() { Interval::full(self.offset.width) } else { self.offset }
    }

    pub fn union(self, other: Self) -> Self {
        if self.base == other.base {
            Self { offset: self.offset.union(other.offset), ..self }
        } else {
            Self::full(self.offset.width)
        }
    }

    fn sharpened(self, other: Self) -> Self {
        if self.base == other.base {
            Self { offset: self.offset.intersect(other.offset).unwrap_or(self.offset), ..self }
        } else {
            self
        }
    }
}

/// What is known beyond one function.
#[derive(Default)]
pub struct Summaries {
    pub params: FxHashMap<Symbol, Vec<Range>>,
    pub results: FxHashMap<Symbol, Vec<Range>>,
}

pub struct Ranges {
    pub cfg: Cfg,
    pub homes: SecondaryMap<Value, Block>,
    /// `None` until a path to the value has been seen.
    known: SecondaryMap<Value, Option<Range>>,
    conditions: SecondaryMap<Value, Vec<Condition>>,
    /// An offset that a block has used in an access lies within the object.
    accessed: SecondaryMap<Value, Vec<(Block, Interval)>>,
    /// The size of each object that the function has an address in.
    sizes: FxHashMap<Symbol, u16>,
}

/// How far a query recomputes a value from operands that later branches have sharpened.
const LOOK_BACK: u8 = 2;
const MAX_ACCESSES: usize = 8;

impl Ranges {
    pub fn new(f: &Function, name: Symbol, symbols: &Symbols, summaries: &Summaries) -> Self {
        let mut ranges = Self {
            cfg: Cfg::new(f),
            homes: f.homes(),
            known: SecondaryMap::new(),
            conditions: SecondaryMap::new(),
            accessed: SecondaryMap::new(),
            sizes: FxHashMap::default(),
        };
        ranges.collect_conditions(f);
        for (i, &param) in f.params().iter().enumerate() {
            let range = summaries.params.get(&name).map_or(Range::full(f[param].width), |params| params[i]);
            ranges.known[param] = Some(range);
        }
        let passed = summaries.params.get(&name).into_iter().chain(summaries.results.values()).flatten();
        let mentioned = f.values.keys().filter_map(|value| f.as_offset(value)?.0);
        let objects = passed.filter_map(|range| range.base).chain(mentioned).filter(|&s| symbols[s].is_object());
        ranges.sizes = objects.map(|symbol| (symbol, symbols[symbol].size)).collect();
        ranges.collect_accesses(f);
        ranges.solve(f, symbols, summaries);
        ranges
    }

    fn collect_accesses(&mut self, f: &Function) {
        for (block, access) in f.insts().filter(|&(_, value)| matches!(f[value].op, Op::Load(_) | Op::Store(_))) {
            let (offset, base) = match *f.address_of(access) {
                [sum] if f[sum].op == Op::Binary(BinOp::Add) => (f[sum].args[0], f[sum].args[1]),
                [base, index] => (index, base),
                _ => continue,
            };
            if let Op::Address(object, start) = f[base].op
                && let Some(&size) = self.sizes.get(&object)
                && self.accessed[offset].len() < MAX_ACCESSES
            {
                let (inside, width) =
                    (Interval::new(start.wrapping_neg().into(), u128::from(size) - 1, 2), f[offset].width);
                let possible = inside.intersect(Interval::new(0, mask(width), 2));
                self.accessed[offset].extend(possible.map(|possible| (block, possible.truncate(width))));
            }
        }
    }

    /// Sharpens the range by the accesses in the blocks that `has_run`.
    fn within_objects(&self, value: Value, range: Range, has_run: impl Fn(Block) -> bool) -> Range {
        let passed = self.accessed[value].iter().filter(|&&(block, _)| has_run(block));
        passed.fold(range, |range, &(_, allowed)| range.sharpened(allowed.into()))
    }

    /// Grows the ranges until they hold, taking long strides round loops, then shrinks them again.
    fn solve(&mut self, f: &Function, symbols: &Symbols, summaries: &Summaries) {
        let order = self.cfg.order.clone();
        let mut loops = SecondaryMap::<Block, (Vec<Counter>, Vec<Limit>)>::new();
        for &header in order.iter().filter(|&&block| self.cfg.is_header(block)) {
            loops[header] =
                (induction::counters(f, &self.cfg, header), induction::limits(f, &self.cfg, &self.homes, header));
        }
        let mut stops = None;
        let mut growths = SecondaryMap::<Value, u8>::new();
        let mut shrinking_rounds = 0;
        while shrinking_rounds < 3 {
            let mut changed = false;
            for &block in &order {
                let data = &f.blocks[block];
                let is_loop = self.cfg.preds[block].iter().any(|edge| self.cfg.rank[edge.from] >= self.cfg.rank[block]);
                for (index, &param) in data.params.iter().enumerate().filter(|_| block != Function::ENTRY) {
                    let incoming =
                        self.cfg.preds[block].iter().filter_map(|&e| self.on_edge(f, e.get(f).args[index], e));
                    let Some(mut new) = incoming.reduce(Range::union) else { continue };
                    let counted = self.counted(f, block, param, &loops[block]);
                    let old = self.known[param];
                    if shrinking_rounds > 0 {
                        new = old.map_or(new, |old| old.sharpened(new));
                        new = counted
                            .map_or(new, |counted| if new.offset.is_full() { counted } else { new.sharpened(counted) });
                    } else {
                        new = counted.unwrap_or(new);
                        if let Some(old) = old {
                            new = old.union(new);
                            if new != old && is_loop {
                                growths[param] += 1;
                                let stop = stops.get_or_insert_with(|| Stops::new(f)).of(param);
                                new = self.widened(old, new, growths[param], stop);
                            }
                        }
                    }
                    changed |= old != Some(new);
                    self.known[param] = Some(new);
                }
                for &value in data.insts.iter().filter(|&&value| f[value].width > 0) {
                    self.known[value] = match f[value].op {
                        Op::Load(_) => self.loaded(f, value, block, symbols),
                        Op::Result(i) => {
                            let summary = match f[f[value].args[0]].op {
                                Op::Call(callee) => summaries.results.get(&callee).map(|all| all[usize::from(i)]),
                                _ => None,
                            };
                            summary.or(Some(Range::full(f[value].width)))
                        }
                        _ => self.computed(f, value, |arg| self.lookup(f, arg, block, 1)),
                    };
                }
            }
            if shrinking_rounds > 0 || !changed {
                shrinking_rounds += if changed || shrinking_rounds == 0 { 1 } else { 3 };
            }
        }
    }

    /// Stretches the end that moved to the next round number, or to `stop`.
    fn widened(&self, old: Range, new: Range, growths: u8, stop: Option<u128>) -> Range {
        let Interval { start, span, width } = new.offset;
        if growths <= 1 || new.offset.is_full() {
            return new;
        }
        let size = new.base.and_then(|base| self.sizes.get(&base)).map(|&size| u128::from(size));
        let end = (start + span) & mask(width);
        let offset = if growths > 8 {
            Interval::full(width)
        } else if start == old.offset.start {
            let stops = [0x7F, 0xFE, 0xFF, 0x100, 0x7FFF, 0xFFFF, mask(width) >> 1, mask(width)]
                .into_iter()
                .chain(size)
                .chain(stop.into_iter().flat_map(|stop| [stop.wrapping_sub(1), stop]));
            let gap = stops.map(|stop| stop.wrapping_sub(end) & mask(width)).min().unwrap_or(0);
            Interval::new(start, span + gap, width)
        } else {
            let stops = [1, 0, u128::MAX, !0x7F, !(mask(width) >> 1)];
            let gap = stops.iter().map(|&stop| start.wrapping_sub(stop) & mask(width)).min().unwrap_or(0);
            Interval::new(start.wrapping_sub(gap), span + gap, width)
        };
        Range { offset, ..new }
    }

    /// Whether two values are ordered as their offsets are.
    pub fn are_comparable(&self, pred: Pred, a: Range, b: Range) -> bool {
        a.base == b.base
            && (a.base.is_none() || pred.is_equality() || !pred.is_signed() && self.is_inside(a) && self.is_inside(b))
    }

    fn is_inside(&self, range: Range) -> bool {
        range.base.is_some_and(|base| self.sizes.get(&base).is_some_and(|&size| range.offset.max() <= size.into()))
    }

    /// The outcome of a comparison, if the ranges settle it.
    pub fn outcome(&self, pred: Pred, a: Range, b: Range) -> Option<bool> {
        // No object lies at the null address.
        if pred.is_equality()
            && a.base.is_some()
            && self.is_inside(a)
            && b.base.is_none()
            && b.offset.as_point() == Some(0)
        {
            return Some(pred == Pred::Ne);
        }
        self.are_comparable(pred, a, b).then(|| a.offset.compare(pred, b.offset))?
    }

    fn lookup(&self, f: &Function, value: Value, block: Block, depth: u8) -> Option<Range> {
        let inst = &f[value];
        let mut range = match inst.op {
            Op::Int(int) => return Some(Interval::point(int, inst.width).into()),
            Op::Address(base, offset) => {
                return Some(Range { base: Some(base), offset: Interval::point(offset.into(), 2) });
            }
            Op::AddressByte(..) => return Some(Range::full(1)),
            _ => self.known[value]?,
        };
        // LLVM tests `n` in place of `n - 1`, so that step is always looked back through.
        let is_step = f
            .as_binary_with_int(value, BinOp::Add)
            .is_some_and(|(x, _)| f[x].op != inst.op && !self.conditions[x].is_empty());
        if (depth > 0 || is_step)
            && self.homes[value] != block
            && matches!(inst.op, Op::Binary(_) | Op::ZExt | Op::SExt | Op::Extract(_))
        {
            let again = self.computed(f, value, |arg| self.lookup(f, arg, block, depth.saturating_sub(1)));
            range = again.map_or(range, |again| range.sharpened(again));
        }
        range = self.within_objects(value, range, |other| other != block && self.cfg.dominates(other, block));
        let of_operand = (inst.op == Op::Binary(BinOp::Sub)).then(|| &self.conditions[inst.args[0]]);
        for &condition in self.conditions[value]
            .iter()
            .chain(of_operand.into_iter().flatten())
            .filter(|c| self.cfg.dominates(c.block, block))
        {
            let other = |other| {
                if depth > 0 || f.is_constant(other) { self.lookup(f, other, block, 0) } else { self.known[other] }
            };
            range = self.constrained(f, value, range, condition, other);
        }
        Some(range)
    }

    fn on_edge(&self, f: &Function, value: Value, edge: EdgeRef) -> Option<Range> {
        let range = self.lookup(f, value, edge.from, LOOK_BACK)?;
        let sharpen = |value, range| {
            let range = self.within_objects(value, range, |block| block == edge.from);
            let range_of = |other| self.lookup(f, other, edge.from, 1);
            edge_condition(f, edge).map_or(range, |condition| self.constrained(f, value, range, condition, range_of))
        };
        // A loop may test its counter before the step.
        let is_step = matches!(f[value].op, Op::ZExt | Op::SExt)
            || f.as_binary_with_int(value, BinOp::Add).or(f.as_multiple(value)).is_some();
        let stepped = is_step
            .then_some(())
            .and_then(|()| self.computed(f, value, |arg| Some(sharpen(arg, self.lookup(f, arg, edge.from, 1)?))));
        Some(sharpen(value, stepped.map_or(range, |stepped| range.sharpened(stepped))))
    }

    /// The edge that the branch of this edge's target is sure to take next. The target is not a loop's header.
    pub fn way_after(&self, f: &Function, edge: EdgeRef) -> Option<usize> {
        let Terminator::Branch(pred, operands, _) = f.blocks[edge.get(f).to].end else { return None };
        let [left, right] = operands.map(|operand| edge.before(f, operand));
        let passed = self.conditions[left].iter().copied().filter(|c| self.cfg.dominates(c.block, edge.from));
        let is_fresh = operands.iter().any(|&v| self.homes[v] == edge.get(f).to && f[v].op != Op::Param);
        let mut same = edge_condition(f, edge).into_iter().chain(passed).filter(|c| (c.left, c.right) == (left, right));
        let repeated = same.find_map(|c| [pred, pred.inverse()].iter().position(|&own| own == c.pred && !is_fresh));
        let [left, right] = operands.map(|operand| self.after_edge(f, operand, edge, 4));
        repeated.or_else(|| self.outcome(pred, left?, right?).map(|holds| usize::from(!holds)))
    }

    fn after_edge(&self, f: &Function, value: Value, edge: EdgeRef, depth: u8) -> Option<Range> {
        if self.homes[value] != edge.get(f).to || f[value].op == Op::Param {
            return self.on_edge(f, edge.before(f, value), edge);
        }
        match depth > 0 && f[value].op.is_movable() {
            true => self.computed(f, value, |arg| self.after_edge(f, arg, edge, depth - 1)),
            false => self.known[value],
        }
    }

    /// Each `(other, gap)` for which a branch has shown that `value + gap <= other`, in the block or on its edge.
    pub fn orderings(
        &self,
        f: &Function,
        value: Value,
        block: Block,
        edge: Option<EdgeRef>,
    ) -> impl Iterator<Item = (Value, i128)> {
        let passed = self.conditions[value].iter().copied().filter(move |c| self.cfg.dominates(c.block, block));
        edge.and_then(|edge| edge_condition(f, edge)).into_iter().chain(passed).filter_map(move |c| match c.pred {
            Pred::ULt if c.left == value => Some((c.right, 1)),
            Pred::UGe if c.right == value => Some((c.left, 0)),
            _ => None,
        })
    }

    /// What the value can be while `block` runs. Ask only about the code as it was analysed.
    pub fn at(&self, f: &Function, value: Value, block: Block) -> Range {
        self.lookup(f, value, block, LOOK_BACK).unwrap_or(Range::full(f[value].width))
    }
}
