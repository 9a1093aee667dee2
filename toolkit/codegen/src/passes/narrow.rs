//! Gives each value and comparison the fewest bytes that its range, or its users, need.
//!
//! Rust indexes with `usize` and makes `for _ in 0..8` an `i32`, yet a byte counts in two cycles with `DEX`.
//! Comparisons that the ranges settle go too, which removes most bounds checks.

use cranelift_entity::SecondaryMap;

use super::Scope;
use super::exit_tests::estimate_trips;
use super::simplify::simplify;
use crate::analysis::demand::demanded_bytes;
use crate::analysis::interval::Interval;
use crate::analysis::linear::relative_to;
use crate::analysis::order;
use crate::analysis::ranges::{Range, Ranges};
use crate::ir::{
    BinOp, Block, Builder, Comparison, Facts, Function, Op, Pred, Symbol, Terminator, Value, mask, prepend, rewrite,
};

/// A way to hold a value in fewer bytes: as its distance from `base + start`.
#[derive(Clone, Copy)]
pub struct Packing {
    base: Option<Symbol>,
    start: u128,
    width: u8,
    signed: bool,
    /// The value is `base + start` itself, and the byte that stands for it goes unused.
    is_constant: bool,
}

impl Packing {
    pub fn of(range: Range) -> Option<Self> {
        let Range { base, offset } = range;
        let (unsigned, signed) = (offset.bytes(false), offset.bytes(true));
        let plain = Self { base, start: 0, width: 1, signed: false, is_constant: offset.span == 0 };
        match base {
            _ if plain.is_constant => Some(Self { start: offset.start, ..plain }),
            _ if offset.width == 1 => None,
            _ if unsigned == 1 => Some(plain),
            None if signed == 1 && offset.width > 2 => Some(Self { signed: true, ..plain }),
            _ if offset.span <= 0xFF && (signed > 1 || base.is_some()) => Some(Self { start: offset.start, ..plain }),
            None if unsigned < offset.width => Some(Self { width: unsigned, ..plain }),
            None if signed + 1 < offset.width => Some(Self { width: signed, signed: true, ..plain }),
            _ => None,
        }
    }

    pub fn is_constant(&self) -> bool {
        self.is_constant
    }

    pub fn pack(self, b: &mut Builder, value: Value) -> Value {
        if self.is_constant { b.int(0, 1) } else { relative_to(b, value, self.base, self.start, self.width) }
    }

    pub fn packed_range(self, range: Range) -> Range {
        Interval::new(range.offset.start.wrapping_sub(self.start), range.offset.span, self.width).into()
    }

    /// Replaces a parameter of the builder's block with a packed one.
    fn repack_param(self, b: &mut Builder, index: usize) {
        let packed = b.f.add_value(Op::Param, self.width, &[], b.source);
        let old = std::mem::replace(&mut b.f.blocks[b.block].params[index], packed);
        let width = b.width(old);
        let mut whole = b.f.offset_from(self.base, self.start, width);
        if !self.is_constant {
            let distance = if self.signed { b.resize_signed(packed, width) } else { b.resize(packed, width) };
            whole = b.binary(BinOp::Add, distance, whole);
        }
        b.f.replace(old, whole);
    }
}

pub fn repack_params(f: &mut Function, block: Block, packings: &[Option<Packing>]) {
    prepend(f, block, |b| {
        for (index, packing) in packings.iter().enumerate() {
            packing.inspect(|packing| packing.repack_param(b, index));
        }
    });
}

pub fn narrow(scope: &mut Scope, f: &mut Function) {
    let old = f.clone();
    let narrower =
        Narrower { old: &old, ranges: scope.ranges(&old), demanded: demanded_bytes(&old), is_carried: old.carried() };
    estimate_trips(f, &old, &narrower.ranges);
    narrower.run(f);
    simplify(f);
}

/// Notes where a subtraction comes after a test that its result is not negative.
pub fn mark_exact_differences(scope: &mut Scope, f: &mut Function) {
    let ranges = std::cell::LazyCell::new(|| scope.ranges(f));
    let is_exact = |&(block, value): &(Block, Value)| match (f[value].op, &f[value].args[..]) {
        (Op::Binary(BinOp::Sub), &[a, b]) if !f[value].facts.no_unsigned_wrap => {
            order::outcome(f, &ranges, block, Pred::UGe, [a, b]) == Some(true)
        }
        _ => false,
    };
    for (_, value) in f.insts().filter(is_exact).collect::<Vec<_>>() {
        f.values[value].facts.no_unsigned_wrap = true;
    }
}

struct Narrower<'a> {
    /// The ranges describe the function as it was.
    old: &'a Function,
    ranges: Ranges,
    demanded: SecondaryMap<Value, u8>,
    is_carried: SecondaryMap<Value, bool>,
}

impl Narrower<'_> {
    fn run(&self, f: &mut Function) {
        let cfg = &self.ranges.cfg;
        let mut packings = SecondaryMap::<Block, Vec<Option<Packing>>>::new();
        for &block in &cfg.order[1..] {
            packings[block] =
                self.old.blocks[block].params.iter().map(|&param| Packing::of(self.at(param, block))).collect();
            repack_params(f, block, &packings[block]);
        }
        rewrite(f, |b, block, value| self.old.values.get(value).and_then(|_| self.instruction(b, block, value)));
        for &block in &cfg.order {
            let mut b = Builder::new(f, block);
            let mut end = std::mem::take(&mut b.f.blocks[block].end);
            for edge in end.edges_mut() {
                for (arg, packing) in edge.args.iter_mut().zip(&packings[edge.to]) {
                    *arg = packing.map_or(*arg, |packing| packing.pack(&mut b, *arg));
                }
            }
            if let Terminator::Branch(pred, operands, edges) = &mut end {
                match self.comparison(&mut b, block, *pred, self.old.blocks[block].end.operands()) {
                    Comparison::Known(holds) => end = Terminator::Jump(edges[usize::from(!holds)].clone()),
                    Comparison::Test(new, left, right) => (*pred, *operands) = (new, [left, right]),
                }
            }
            b.end(end);
        }
    }

    fn at(&self, value: Value, block: Block) -> Range {
        self.ranges.at(self.old, value, block)
    }

    fn instruction(&self, b: &mut Builder, block: Block, value: Value) -> Option<Value> {
        let (inst, args) = (&self.old[value], b.f[value].args.clone());
        if inst.width == 0 || inst.op.has_effect() {
            return None;
        }
        let range = self.at(value, block);
        if let Some(offset) = range.offset.as_point() {
            return Some(b.f.offset_from(range.base, offset, inst.width));
        }
        match inst.op {
            Op::SExt if self.at(inst.args[0], block).number().bounds(true).0 >= 0 => {
                Some(b.resize(args[0], inst.width))
            }
            Op::Compare(pred)
                if pred.is_equality() && inst.args.iter().all(|&arg| self.at(arg, block).number().max() <= 1) =>
            {
                let [x, y] = [args[0], args[1]].map(|arg| b.resize(arg, 1));
                let differs = b.binary(BinOp::Xor, x, y);
                let result = b.binary_int(BinOp::Xor, differs, (pred == Pred::Eq).into());
                Some(b.emit_with(Op::Copy, 1, &[result], Facts { is_boolean: true, ..Facts::default() }))
            }
            Op::Compare(pred) => Some(match self.comparison(b, block, pred, &inst.args) {
                Comparison::Known(holds) => b.int(holds.into(), 1),
                Comparison::Test(pred, left, right) => b.compare(pred, left, right),
            }),
            Op::Binary(op) if range.base.is_none() => self.binary(b, block, value, op, range.offset),
            _ => None,
        }
    }

    fn binary(&self, b: &mut Builder, block: Block, value: Value, mut op: BinOp, result: Interval) -> Option<Value> {
        let inst = &self.old[value];
        let (mut x, mut y) = (b.f[value].args[0], b.f[value].args[1]);
        let (x_range, y_range) = (self.at(inst.args[0], block), self.at(inst.args[1], block));
        let (left, right) = (x_range.number(), y_range.number());
        let is_exact =
            op == BinOp::Add && left.max().saturating_add(right.max()) <= mask(inst.width) && !left.is_full();
        b.f.values[value].facts.no_unsigned_wrap |= is_exact;
        let is_natural = |range: Interval| range.bounds(true).0 >= 0;
        op = match op {
            BinOp::SDiv if is_natural(left) && is_natural(right) => BinOp::UDiv,
            BinOp::SRem if is_natural(left) && is_natural(right) => BinOp::URem,
            BinOp::AShr | BinOp::LShr
                if let Some((unshifted, bits)) = self.old.as_binary_with_int(inst.args[0], BinOp::Shl)
                    && right.as_point() == Some(bits)
                    && self.at(unshifted, block).number().max() <= mask(inst.width).unbounded_shr(bits as u32 + 1) =>
            {
                return Some(b.f.resolve(unshifted));
            }
            BinOp::AShr if is_natural(left) => BinOp::LShr,
            BinOp::And if right.as_point().is_some_and(|k| left.max() < 1u128 << k.trailing_ones().min(127)) => {
                return Some(x);
            }
            BinOp::And
                if inst.width > 1
                    && let Some(dropped @ 1..) = right.as_point().and_then(|k| left.dropped_by_mask(k)) =>
            {
                let low = relative_to(b, x, None, dropped, result.bytes(false));
                return Some(b.resize(low, inst.width));
            }
            BinOp::URem if left.compare(Pred::ULt, right) == Some(true) => return Some(x),
            _ => op,
        };
        let (width, signed) = match op {
            _ if op.works_upwards() => {
                let by_sign = (result.bytes(true) + 1 < inst.width).then(|| (result.bytes(true), true));
                let fits = by_sign.into_iter().fold((result.bytes(false), false), std::cmp::min);
                fits.min((self.demanded[value].max(1), false))
            }
            BinOp::LShr => (left.bytes(false), false),
            BinOp::AShr => (left.bytes(true), true),
            BinOp::UDiv | BinOp::URem => (left.bytes(false).max(right.bytes(false)), false),
            // One byte more keeps the least value divided by -1 in range.
            _ => (
                (left.bytes(true).max(right.bytes(true)) + u8::from(right.contains(mask(inst.width)))).min(inst.width),
                true,
            ),
        };
        if op == BinOp::Sub && x_range.base.is_some() && x_range.base == y_range.base && width == 1 {
            (x, y) = (relative_to(b, x, x_range.base, 0, 1), relative_to(b, y, x_range.base, 0, 1));
        }
        // Multiplies and divides choose their routine by how their operands are extended.
        if matches!(op, BinOp::Mul | BinOp::UDiv | BinOp::URem) {
            (x, y) = (extended_from_fewest(b, x, left), extended_from_fewest(b, y, right));
        }
        if op == BinOp::Shl && width > 1 && left.bytes(false) < width {
            x = extended_from_fewest(b, x, left);
        }
        // A shift or a division may need all of its operand, yet leave the top bytes zero.
        let kept = if op.works_upwards() || signed { width } else { result.bytes(false).min(width) };
        let is_narrowest = width == inst.width && (kept == width || self.demanded[value] <= kept);
        if is_narrowest && Op::Binary(op) == inst.op && b.f[value].args[..] == [x, y] {
            return None;
        }
        let x = b.resize(x, width);
        let y = if op.is_shift() { y } else { b.resize(y, width) };
        let exact =
            op == BinOp::Or || result.max() <= mask(width) && left.max() <= mask(width) && right.max() <= mask(width);
        let facts = Facts { no_unsigned_wrap: inst.facts.no_unsigned_wrap && exact, ..Facts::default() };
        let narrow = b.emit_with(Op::Binary(op), width, &[x, y], if width == inst.width { inst.facts } else { facts });
        let narrow = b.resize(narrow, kept);
        Some(if signed { b.resize_signed(narrow, inst.width) } else { b.resize(narrow, inst.width) })
    }

    fn comparison(&self, b: &mut Builder, block: Block, mut pred: Pred, operands: &[Value]) -> Comparison {
        let (left, right) = (self.at(operands[0], block), self.at(operands[1], block));
        let (x, y) = (b.f.resolve(operands[0]), b.f.resolve(operands[1]));
        let by_order = || order::outcome(self.old, &self.ranges, block, pred, [operands[0], operands[1]]);
        if let Some(holds) = self.ranges.outcome(pred, left, right).or_else(by_order) {
            return Comparison::Known(holds);
        }
        let whole = b.width(x);
        if !self.ranges.are_comparable(pred, left, right) || whole > Interval::MAX_WIDTH {
            return Comparison::Test(pred, x, y);
        }
        // A sum that cannot wrap is at least its operand, and more unless the other is zero.
        for (sum, part, is_first) in [(operands[0], operands[1], true), (operands[1], operands[0], false)] {
            let inst = &self.old[sum];
            if inst.op == Op::Binary(BinOp::Add) && inst.args.contains(&part) && matches!(pred, Pred::ULt | Pred::UGe) {
                let other = inst.args[usize::from(inst.args[0] == part)];
                let ranges = [part, other].map(|value| self.at(value, block).number());
                match inst.facts.no_unsigned_wrap || ranges[0].max() + ranges[1].max() <= mask(whole) {
                    true if is_first => return Comparison::Known(pred == Pred::UGe),
                    true => {
                        let (other, width) = (b.f.resolve(other), ranges[1].bytes(false));
                        let pred = if pred == Pred::ULt { Pred::Ne } else { Pred::Eq };
                        return Comparison::Test(pred, b.resize(other, width), b.int(0, width));
                    }
                    false => {}
                }
            }
        }
        // `x - 1 < y` is `x <= y`, and then the subtraction can wait.
        if let Some((x, _)) = self.old.as_binary_with_int(operands[0], BinOp::Add).filter(|&(_, k)| k == mask(whole))
            && matches!(pred, Pred::ULt | Pred::UGe)
            && left.offset.bytes(false) > 1
            && !self.old.is_constant(operands[1])
            && !self.is_carried[operands[0]]
            && !self.at(x, block).number().contains(0)
        {
            return Comparison::Test(pred.inverse(), y, b.f.resolve(x));
        }
        if let Some((pred, operand, bound)) = self.without_addend(block, pred, operands) {
            let bound = b.int(bound, whole);
            return Comparison::Test(pred, b.f.resolve(operand), bound);
        }
        let (base, left, right) = (left.base, left.offset, right.offset);
        let both = left.union(right);
        if (left.bounds(true).0 >= 0) && (right.bounds(true).0 >= 0) {
            pred = pred.unsigned();
        }
        // If the left side cannot pass the right, only equality is in question.
        if !pred.is_equality() && left.bounds(pred.is_signed()).1 <= right.bounds(pred.is_signed()).0 {
            pred = if pred.unsigned() == Pred::ULt { Pred::Ne } else { Pred::Eq };
        }
        let (start, width) = if pred.is_equality() {
            let (low, high) = left.binary(BinOp::Sub, right, Facts::default()).bounds(true);
            (0, Interval::between(0, high.max(-low), whole).bytes(false))
        } else if !pred.is_signed()
            && let (low @ -0xFF..0, ..=0xFF) = left.bounds(true)
            && right.max() as i128 <= low + 0x100
            && right.max() <= 0xFF
        {
            // The low byte of an index that has gone below zero is out of bounds too.
            (0, 1)
        } else if both.bytes(pred.is_signed()) > 1
            && both.span <= 0xFF
            && both.max() == both.start + both.span
            && !pred.is_signed()
        {
            (both.start, 1)
        } else {
            (0, left.bytes(pred.is_signed()).max(right.bytes(pred.is_signed())))
        };
        if width == whole {
            return Comparison::Test(pred, x, y);
        }
        Comparison::Test(pred, relative_to(b, x, base, start, width), relative_to(b, y, base, start, width))
    }

    /// Turns a test of `x + k` into a test of `x`, so that the sum can wait until it is needed.
    fn without_addend(&self, block: Block, pred: Pred, operands: &[Value]) -> Option<(Pred, Value, u128)> {
        let (x, k) = self.old.as_binary_with_int(operands[0], BinOp::Add)?;
        let (bound, range) = (self.old.as_int(operands[1])?, self.at(x, block).number());
        let (width, (low, high)) = (range.width, range.bounds(false));
        if self.is_carried[operands[0]] || range.bytes(false) == 1 || pred.is_signed() {
            return None;
        }
        let (first, end) = (k.wrapping_neg() & mask(width), bound.wrapping_sub(k) & mask(width));
        let is_inside = |edge: u128| (low + 1..=high).contains(&(edge as i128));
        match (is_inside(first), is_inside(end)) {
            _ if pred.is_equality() => Some((pred, x, end)),
            (false, true) => Some((pred, x, end)),
            (true, false) => Some((pred.inverse(), x, first)),
            _ => None,
        }
    }
}

fn extended_from_fewest(b: &mut Builder, value: Value, range: Interval) -> Value {
    let (unsigned, signed) = (range.bytes(false), range.bytes(true));
    let already = |op, bytes| b.f[value].op == op && b.width(b.f[value].args[0]) <= bytes;
    if already(Op::ZExt, unsigned) || signed < unsigned && already(Op::SExt, signed) {
        return value;
    }
    let low = b.resize(value, unsigned.min(signed));
    if signed < unsigned { b.resize_signed(low, range.width) } else { b.resize(low, range.width) }
}
