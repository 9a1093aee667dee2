//! Takes the division out of a loop that steps through a range.
//!
//! `step_by` counts its trips beforehand as ⌈length / step⌉, which suits a CPU that divides. Comparing the position with
//! the end is free of that, and shows later stages that the position is in bounds.

use super::{HOT_RUNS, Scope};
use crate::analysis::cfg::{Cfg, EdgeRef};
use crate::analysis::induction::{self, offset_from};
use crate::analysis::ranges::Ranges;
use crate::ir::{BinOp, Block, Builder, Edge, Facts, Function, Op, Pred, Terminator, Value, mask};

/// Enters a loop with the number of steps that cover `length`, unless that is none.
struct Entry {
    length: Value,
    step: Value,
    enter: Edge,
    skip: Edge,
    /// The argument of `enter` that is the number.
    count: usize,
    /// The blocks on the way, which may have no other way in.
    between: [Block; 2],
}

pub fn compare_with_end(scope: &mut Scope, f: &mut Function) {
    for block in f.reverse_postorder() {
        if let Some(entry) = Entry::at(f, block) {
            entry.replace_count(f, &scope.ranges(f), block);
        }
    }
}

/// Turns a loop's `step < end - position` into `position < end - step`, whose right side does not change.
pub fn compare_with_last_start(scope: &mut Scope, f: &mut Function) {
    let (cfg, homes, uses, runs) = (Cfg::new(f), f.homes(), f.use_counts(), scope.runs(f));
    for &block in cfg.order.iter().filter(|&&block| runs[block] >= HOT_RUNS) {
        let Some((([step, room], [fits, ends]), header)) = branch_on(f, block, Pred::ULt).zip(cfg.header[block]) else {
            continue;
        };
        let (Op::Binary(BinOp::Sub), &[end, position]) = (f[room].op, &f[room].args[..]) else { continue };
        let is_fixed = |value: Value| !cfg.is_in_loop(homes[value], header);
        if f[room].facts.no_unsigned_wrap && uses[room] == 1 && is_fixed(step) && is_fixed(end) && !is_fixed(position) {
            let mut b = Builder::new(f, cfg.dominator[header]);
            let (has_room, last, none) =
                (b.compare(Pred::UGe, end, step), b.binary(BinOp::Sub, end, step), b.int(0, b.width(end)));
            let bound = b.select(has_room, last, none);
            Builder::new(f, block).branch(Pred::ULt, position, bound, fits, ends);
        }
    }
}

/// The operands of a division that is written as `op`, or for a power of two as `by_bits`.
fn division(f: &mut Function, value: Value, op: BinOp, by_bits: BinOp) -> Option<(Value, Value)> {
    if f[value].op == Op::Binary(op) {
        return Some((f[value].args[0], f[value].args[1]));
    }
    let (dividend, k) = f.as_binary_with_int(value, by_bits)?;
    let divisor = if by_bits == BinOp::And { k.checked_add(1)? } else { 1u128.checked_shl(k as u32)? };
    (divisor.is_power_of_two() && divisor <= mask(f[value].width)).then(|| (dividend, f.int(divisor, f[value].width)))
}

/// The edges taken if the comparison holds and if not.
fn branch_on(f: &Function, block: Block, wanted: Pred) -> Option<([Value; 2], [Edge; 2])> {
    match f.blocks[block].end.clone() {
        Terminator::Branch(pred, operands, edges) if pred == wanted => Some((operands, edges)),
        Terminator::Branch(pred, operands, [no, yes]) if pred == wanted.inverse() => Some((operands, [yes, no])),
        _ => None,
    }
}

impl Entry {
    /// The block asks whether the division is exact. If so the quotient may be zero; if not, it is rounded up.
    fn at(f: &mut Function, block: Block) -> Option<Self> {
        let ([remainder, zero], [exact, inexact]) = branch_on(f, block, Pred::Eq)?;
        let (length, step) = division(f, remainder, BinOp::URem, BinOp::And).filter(|_| f.as_int(zero) == Some(0))?;
        let Terminator::Jump(rounded) = f.blocks[inexact.to].end.clone() else { return None };
        let is_bare = |edge: &Edge, most: usize| {
            let data = &f.blocks[edge.to];
            data.insts.len() <= most && data.insts.iter().all(|&value| f[value].op.is_movable())
        };
        (is_bare(&exact, 0) && is_bare(&inexact, 1) && inexact.args.is_empty()).then_some(())?;
        let (skip, enter, rounded) = if exact.to == rounded.to {
            // The two ways meet before the number is tested.
            let (&[number], ([tested, null], [skip, enter])) =
                (&f.blocks[exact.to].params[..], branch_on(f, exact.to, Pred::Eq)?)
            else {
                return None;
            };
            ([tested, null] == [number, zero] && f.use_counts()[number] == 2).then_some(())?;
            let with = |given: &Edge| Edge {
                to: enter.to,
                args: enter.args.iter().map(|&arg| if arg == number { given.args[0] } else { arg }).collect(),
            };
            (skip, with(&exact), with(&rounded))
        } else {
            let (tested, [skip, enter]) = branch_on(f, exact.to, Pred::ULt)?;
            (tested == [length, step] && exact.args.is_empty() && rounded.to == enter.to)
                .then_some((skip, enter, rounded))?
        };
        let differing: Vec<_> = (0..enter.args.len()).filter(|&i| enter.args[i] != rounded.args[i]).collect();
        let [count] = differing[..] else { return None };
        let is_quotient = division(f, enter.args[count], BinOp::UDiv, BinOp::LShr) == Some((length, step));
        (is_quotient && offset_from(f, rounded.args[count], enter.args[count]) == Some(1)).then_some(Self {
            length,
            step,
            enter,
            skip,
            count,
            between: [exact.to, inexact.to],
        })
    }

    /// The edge into the loop's header, and the value that is the number of trips beyond it.
    fn way_in(&self, f: &Function, cfg: &Cfg) -> Option<(Edge, Value)> {
        let (data, to) = (&f.blocks[self.enter.to], self.enter.to);
        match &data.end {
            _ if cfg.is_header(to) => Some(self.enter.clone()),
            Terminator::Jump(onward) if cfg.entry_edges(onward.to).count() == 1 => Some(onward.clone()),
            _ => None,
        }
        .map(|edge| (edge, data.params[self.count]))
    }

    fn replace_count(&self, f: &mut Function, ranges: &Ranges, block: Block) -> Option<()> {
        let cfg = &ranges.cfg;
        let (way_in, count) = self.way_in(f, cfg)?;
        let header = way_in.to;
        let [latch] = cfg.back_edges(header).collect::<Vec<_>>()[..] else { return None };
        let is_own = |edge: &EdgeRef| self.between.contains(&edge.from);
        let inner = self.between.iter().flat_map(|&own| &cfg.preds[own]);
        let mut entries = cfg.preds[self.enter.to].iter().filter(|&&edge| edge != latch);
        (inner.filter(|edge| !is_own(edge)).all(|edge| edge.from == block) && entries.all(is_own)).then_some(())?;
        let (params, next, uses) = (&f.blocks[header].params, &latch.get(f).args, f.use_counts());
        let Terminator::Branch(pred, [tested, bound], edges) = f.blocks[latch.from].end.clone() else { return None };
        let (staying, again, exit) =
            ([pred, pred.inverse()][latch.index], edges[latch.index].clone(), edges[1 - latch.index].clone());
        let counter = induction::counters(f, cfg, header).into_iter().find(|counter| next[counter.index] == tested);
        let is_counted = if header == self.enter.to {
            tested == next[self.count]
                && offset_from(f, tested, count) == Some(-1)
                && (staying, f.as_int(bound)) == (Pred::Ne, Some(0))
                && uses[tested] == 2
        } else {
            counter.is_some_and(|counter| (f.as_int(counter.start), counter.step) == (Some(0), 1))
                && matches!(staying, Pred::Ne | Pred::ULt)
                && bound == count
        };
        // Any other reader of the count would keep the division, and get it without the rounding.
        (is_counted && uses[count] == 1).then_some(())?;
        let steps = |&i: &usize| {
            let inst = &f[next[i]];
            inst.op == Op::Binary(BinOp::Add)
                && [[params[i], self.step], [self.step, params[i]]].iter().any(|a| *a == inst.args[..])
        };
        let index = (0..params.len()).find(steps)?;
        let (start, position, stepped) = (way_in.args[index], params[index], next[index]);
        cfg.dominates(ranges.homes[start], block).then_some(())?;

        let greatest = |value: Value| ranges.at(f, value, block).number().max();
        let known_end = self.end(f, ranges, start);
        let furthest = known_end.map_or(greatest(start).saturating_add(greatest(self.length)), greatest);
        let (last, top) = (furthest.min(ranges.at(f, position, latch.from).number().max()), mask(f[start].width));
        let cannot_wrap = furthest <= top && last.saturating_add(greatest(self.step)) <= top;
        let mut b = Builder::new(f, block);
        let end = known_end.unwrap_or_else(|| b.binary(BinOp::Add, start, self.length));
        b.branch_int(Pred::Eq, self.length, 0, self.skip.clone(), self.enter.clone());
        b = Builder::new(f, latch.from);
        if cannot_wrap {
            // The last trip's sum was not used before, so nothing was promised of it.
            b.f.values[stepped].facts = Facts { no_unsigned_wrap: true, ..Facts::default() };
            b.branch(Pred::ULt, stepped, end, again, exit);
        } else {
            let remaining = b.emit_with(
                Op::Binary(BinOp::Sub),
                b.width(end),
                &[end, position],
                Facts { no_unsigned_wrap: furthest <= top, ..Facts::default() },
            );
            b.branch(Pred::ULt, self.step, remaining, again, exit);
        }
        Some(())
    }

    /// The value from which `start` was subtracted to make the length, wherever that is not zero.
    fn end(&self, f: &Function, ranges: &Ranges, start: Value) -> Option<Value> {
        let home = ranges.homes[self.length];
        let inputs = match f.blocks[home].params.iter().position(|&param| param == self.length) {
            Some(index) if !ranges.cfg.is_header(home) => {
                ranges.cfg.preds[home].iter().map(|e| e.get(f).args[index]).collect()
            }
            _ => vec![self.length],
        };
        let [difference] = inputs.into_iter().filter(|&input| f.as_int(input) != Some(0)).collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let inst = &f[difference];
        let is_exact = inst.op == Op::Binary(BinOp::Sub) && inst.facts.no_unsigned_wrap && inst.args[1] == start;
        (is_exact && ranges.cfg.dominates(ranges.homes[inst.args[0]], home)).then(|| inst.args[0])
    }
}
