//! The range of each instruction's result, from those of its operands.

use super::{Condition, Range, Ranges};
use crate::analysis::interval::Interval;
use crate::ir::{BinOp, Block, Facts, Function, Op, Symbol, Symbols, Value};

impl Ranges {
    /// A load from a table that cannot change yields one of its entries.
    pub(super) fn loaded(&self, f: &Function, load: Value, block: Block, symbols: &Symbols) -> Option<Range> {
        let width = f[load].width;
        let mut address = self.lookup(f, f[load].args[0], block, 0)?;
        if let Some(&index) = f[load].args.get(1) {
            let index = self.lookup(f, index, block, 0)?.number().extend(2, false);
            address.offset = address.offset.binary(BinOp::Add, index, Facts::default());
        }
        let is_plain = matches!(f[load].op, Op::Load(access) if !access.volatile) && width <= Interval::MAX_WIDTH;
        // A static that is to be found by its label must not dissolve into the code.
        let is_labelled = |base: &Symbol| symbols[*base].keeps_layout && address.offset.span == 0;
        let table = address.base.filter(|base| !is_labelled(base)).and_then(|base| symbols[base].data());
        let entries =
            table.filter(|table| is_plain && !table.writable && table.relocations.is_empty()).and_then(|table| {
                let step = alignment_of_offset(f, f[load].args[0], 3).filter(|_| f[load].args.len() == 1);
                let windows = (0..).zip(table.bytes.windows(width.into()));
                let possible =
                    windows.filter(|&(at, _)| address.offset.contains(at) && step.is_none_or(|(m, r)| at % m == r));
                let values =
                    possible.map(|(_, bytes)| bytes.iter().rev().fold(0, |high, &low| high << 8 | u128::from(low)));
                values.map(|value| Interval::point(value, width)).reduce(Interval::union)
            });
        let by_type = f[load].facts.at_most.map(|greatest| Interval::new(0, greatest.into(), width));
        Some(entries.or(by_type).map_or(Range::full(width), Range::from))
    }

    pub(super) fn computed(
        &self,
        f: &Function,
        value: Value,
        range_of: impl Fn(Value) -> Option<Range>,
    ) -> Option<Range> {
        let inst = &f[value];
        let width = inst.width;
        let arg = |i: usize| range_of(inst.args[i]);
        let number = match inst.op {
            _ if width > Interval::MAX_WIDTH => Interval::full(width),
            _ if inst.facts.is_boolean => Interval::new(0, 1, width),
            Op::Binary(op) => return Some(self.binary(op, arg(0)?, arg(1)?, inst.facts)),
            Op::Carry => Interval::new(0, 1, 1),
            Op::Adc => [arg(1)?, arg(2)?]
                .into_iter()
                .fold(arg(0)?.number(), |sum, more| sum.binary(BinOp::Add, more.number(), Facts::default())),
            Op::Rol => {
                let doubled = arg(0)?.number().binary(BinOp::Shl, Interval::point(1, 1), Facts::default());
                doubled.binary(BinOp::Add, arg(1)?.number(), Facts::default())
            }
            Op::Select => return self.selected(f, value, range_of),
            Op::Compare(pred) => match self.outcome(pred, arg(0)?, arg(1)?) {
                Some(holds) => Interval::point(holds.into(), 1),
                None => Interval::new(0, 1, 1),
            },
            Op::ZExt | Op::SExt => arg(0)?.number().extend(width, inst.op == Op::SExt),
            Op::Extract(offset) => {
                let bits = Interval::point(u128::from(offset) * 8, 1);
                let whole = arg(0)?.number();
                if offset == 0 { whole } else { whole.binary(BinOp::LShr, bits, Facts::default()) }.truncate(width)
            }
            Op::Concat => {
                let (mut low, mut high) = (0, 0);
                for i in (0..inst.args.len()).rev() {
                    let part = arg(i)?.number();
                    (low, high) = (
                        low << (8 * part.width) | part.bounds(false).0,
                        high << (8 * part.width) | part.bounds(false).1,
                    );
                }
                Interval::between(low, high, width)
            }
            _ => Interval::full(width),
        };
        Some(number.into())
    }

    fn selected(&self, f: &Function, select: Value, range_of: impl Fn(Value) -> Option<Range>) -> Option<Range> {
        let args = &f[select].args;
        let side = |value: Value, holds: bool| {
            let range = range_of(value)?;
            let (Op::Compare(pred), &[left, right]) = (f[args[0]].op, &f[args[0]].args[..]) else { return Some(range) };
            let condition =
                Condition { block: Function::ENTRY, pred: if holds { pred } else { pred.inverse() }, left, right };
            Some(self.constrained(f, value, range, condition, &range_of))
        };
        Some(side(args[1], true)?.union(side(args[2], false)?))
    }

    fn binary(&self, op: BinOp, a: Range, b: Range, facts: Facts) -> Range {
        let base = match (op, a.base, b.base) {
            (BinOp::Add, Some(base), None) | (BinOp::Add, None, Some(base)) => Some(base),
            // A step back is imported as a sum. A difference points into nothing, even if only one end is known.
            (BinOp::Sub, Some(_), Some(_)) if a.base == b.base => None,
            _ => return a.number().binary(op, b.number(), facts).into(),
        };
        let mut offset = a.offset.binary(op, b.offset, Facts::default());
        if facts.in_bounds
            && let Some(&size) = base.and_then(|base| self.sizes.get(&base))
        {
            let whole = Interval::new(0, size.into(), 2);
            offset = offset.intersect(whole).filter(|&inside| whole.covers(inside)).unwrap_or(whole);
        }
        Range { base, offset }
    }
}

/// `(m, r)` such that the value, less any symbol in it, leaves `r` when divided by the power of two `m`.
pub fn alignment_of_offset(f: &Function, value: Value, depth: u8) -> Option<(u128, u128)> {
    if let Some((_, offset)) = f.as_offset(value) {
        return Some((1 << 16, offset));
    }
    if let Some((_, bits)) = f.as_binary_with_int(value, BinOp::Shl) {
        return Some((1 << bits.min(7), 0));
    }
    let inst = &f[value];
    let arg = |i: usize| alignment_of_offset(f, inst.args[i], depth.checked_sub(1)?);
    match inst.op {
        Op::ZExt => arg(0).filter(|&(m, _)| m <= 256),
        Op::Binary(BinOp::Add) => arg(0).zip(arg(1)).map(|((m, r), (n, s))| (m.min(n), (r + s) % m.min(n))),
        _ => None,
    }
}
