//! Sets of consecutive numbers that may wrap round, so that one form serves signed and unsigned values.

use crate::ir::{BinOp, Facts, Pred, mask, sign_extend};

/// `start`, `start + 1`, … `start + span`, modulo the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub start: u128,
    pub span: u128,
    pub width: u8,
}

impl Interval {
    /// Wider values are not tracked, which keeps the arithmetic here inside an `i128`.
    pub const MAX_WIDTH: u8 = 8;

    pub fn full(width: u8) -> Self {
        Self { start: 0, span: mask(width), width }
    }

    pub fn point(value: u128, width: u8) -> Self {
        Self::new(value, 0, width)
    }

    pub fn new(start: u128, span: u128, width: u8) -> Self {
        if span >= mask(width) || width > Self::MAX_WIDTH {
            return Self::full(width);
        }
        Self { start: start & mask(width), span, width }
    }

    pub fn between(low: i128, high: i128, width: u8) -> Self {
        Self::new(low as u128, high.abs_diff(low), width)
    }

    pub fn is_full(self) -> bool {
        self.span == mask(self.width)
    }

    pub fn as_point(self) -> Option<u128> {
        (self.span == 0).then_some(self.start)
    }

    pub fn contains(self, value: u128) -> bool {
        value.wrapping_sub(self.start) & mask(self.width) <= self.span
    }

    pub fn covers(self, other: Self) -> bool {
        self.is_full()
            || (other.start.wrapping_sub(self.start) & mask(self.width)).saturating_add(other.span) <= self.span
    }

    /// The least and greatest member. For values that are not tracked, the ends of `i128` stand in.
    pub fn bounds(self, signed: bool) -> (i128, i128) {
        if self.width > Self::MAX_WIDTH {
            return (if signed { i128::MIN } else { 0 }, i128::MAX);
        }
        let all = mask(self.width) as i128;
        let least = if signed { -(all + 1) / 2 } else { 0 };
        let start = if signed { sign_extend(self.start, self.width) } else { self.start as i128 };
        let end = start + self.span as i128;
        if end > least + all { (least, least + all) } else { (start, end) }
    }

    pub fn max(self) -> u128 {
        if self.is_full() { self.span } else { self.bounds(false).1 as u128 }
    }

    /// The fewest bytes from which every member can be extended.
    pub fn bytes(self, signed: bool) -> u8 {
        let (low, high) = self.bounds(signed);
        let fits = |&bytes: &u8| {
            let (least, greatest) = Self::full(bytes).bounds(signed);
            least <= low && high <= greatest
        };
        (1..self.width.min(Self::MAX_WIDTH)).find(fits).unwrap_or(self.width)
    }

    pub fn union(self, other: Self) -> Self {
        let from = |a: Self, b: Self| {
            let reach = (b.start.wrapping_sub(a.start) & mask(a.width)).saturating_add(b.span);
            Self::new(a.start, a.span.max(reach), a.width)
        };
        let (one, two) = (from(self, other), from(other, self));
        if (one.span, one.start) <= (two.span, two.start) { one } else { two }
    }

    /// An interval around all common members; `None` if there are none.
    pub fn intersect(self, other: Self) -> Option<Self> {
        if self.covers(other) || other.covers(self) {
            return Some(if self.span <= other.span { self } else { other });
        }
        let from = |first: Self, second: Self| {
            Self::new(
                second.start,
                (first.start + first.span).wrapping_sub(second.start) & mask(self.width),
                self.width,
            )
        };
        match (self.contains(other.start), other.contains(self.start)) {
            (true, true) => Some(if self.span <= other.span { self } else { other }),
            (true, false) => Some(from(self, other)),
            (false, true) => Some(from(other, self)),
            (false, false) => None,
        }
    }

    pub fn truncate(self, width: u8) -> Self {
        Self::new(self.start, self.span, width)
    }

    pub fn extend(self, width: u8, signed: bool) -> Self {
        let (low, high) = self.bounds(signed);
        Self::between(low, high, width)
    }

    /// The values that can stand in relation `pred` to a member, on the left of it or else on the right.
    pub fn satisfying(self, pred: Pred, on_left: bool) -> Option<Self> {
        if self.width > Self::MAX_WIDTH {
            return Some(self);
        }
        let (low, high) = self.bounds(pred.is_signed());
        let (least, greatest) = Self::full(self.width).bounds(pred.is_signed());
        let (low, high) = match (pred.unsigned(), on_left) {
            (Pred::Eq, _) => return Some(self),
            (Pred::Ne, _) if self.span == 0 => (low + 1, low + greatest),
            (Pred::ULt, true) => (least, high - 1),
            (Pred::ULt, false) => (low + 1, greatest),
            (Pred::UGe, true) => (low, greatest),
            (Pred::UGe, false) => (least, high),
            _ => (least, greatest),
        };
        (low <= high).then(|| Self::between(low, high, self.width))
    }

    /// The outcome of comparing any two members, if it is always the same.
    pub fn compare(self, pred: Pred, other: Self) -> Option<bool> {
        let possible = |pred| other.satisfying(pred, true).and_then(|allowed| allowed.intersect(self)).is_some();
        (possible(pred) != possible(pred.inverse())).then(|| possible(pred))
    }

    pub fn binary(self, op: BinOp, other: Self, facts: Facts) -> Self {
        let width = self.width;
        let full = Self::full(width);
        if width > Self::MAX_WIDTH {
            return full;
        }
        let ((low, high), (other_low, other_high)) = (self.bounds(false), other.bounds(false));
        let between = |low, high| Self::between(low, high, width);
        let ones = (1 << (128 - high.max(other_high).leading_zeros())) - 1;
        let count = |bits: i128| bits.min(127) as u32;
        match op {
            BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl => self.arithmetic(op, other, facts),
            BinOp::And if let Some(dropped) = other.as_point().and_then(|k| self.dropped_by_mask(k)) => {
                Self { start: self.start - dropped, ..self }
            }
            BinOp::And => between(0, high.min(other_high)),
            BinOp::Or => between(low.max(other_low), ones.min(high + other_high)),
            BinOp::Xor => match other.as_point() {
                // The bits above those in which the members differ are known.
                Some(k) => {
                    let varying = (1 << (128 - (low ^ high).leading_zeros())) - 1;
                    Self::new((low as u128 ^ k) & !varying, varying, width)
                }
                None => between(0, ones),
            },
            BinOp::UDiv => between(low / other_high.max(1), high / other_low.max(1)),
            BinOp::URem => between(0, high.min((other_high - 1).max(0))),
            BinOp::LShr => between(low >> count(other_high), high >> count(other_low)),
            BinOp::AShr => {
                let (low, high) = self.bounds(true);
                let (few, many) = (count(other_low), count(other_high));
                between((low >> few).min(low >> many), (high >> few).max(high >> many))
            }
            BinOp::SDiv | BinOp::SRem => {
                let ((low, high), (least, greatest)) = (self.bounds(true), other.bounds(true));
                match op {
                    _ if least <= 0 => full,
                    BinOp::SDiv => between(low.min(0) / least, high.max(0) / least),
                    _ => between(low.max(1 - greatest).min(0), high.min(greatest - 1).max(0)),
                }
            }
        }
    }

    /// What a mask of low bits takes from every member, if that is the same for all.
    pub fn dropped_by_mask(self, k: u128) -> Option<u128> {
        let (low, high) = self.bounds(false);
        let [low, high] = [low, high].map(|end| end as u128 & !k);
        (k & k.wrapping_add(1) == 0 && low == high && !self.is_full()).then_some(low)
    }

    /// Works the result out exactly for the signed and the unsigned reading, and keeps what all readings allow.
    fn arithmetic(self, op: BinOp, other: Self, facts: Facts) -> Self {
        let width = self.width;
        let mut result = match op {
            BinOp::Add => Self::new(self.start + other.start, self.span + other.span, width),
            BinOp::Sub => Self::new(self.start.wrapping_sub(other.start + other.span), self.span + other.span, width),
            _ => Self::full(width),
        };
        for (signed, no_wrap) in [(false, facts.no_unsigned_wrap), (true, facts.no_signed_wrap)] {
            let ((a, b), (c, d)) = (self.bounds(signed), other.bounds(signed && op != BinOp::Shl));
            let products = |c: i128, d: i128| {
                let all = [a.checked_mul(c)?, a.checked_mul(d)?, b.checked_mul(c)?, b.checked_mul(d)?];
                Some((*all.iter().min()?, *all.iter().max()?))
            };
            let exact = match op {
                BinOp::Add => Some((a + c, b + d)),
                BinOp::Sub => Some((a - d, b - c)),
                BinOp::Shl => products(1 << c.min(64), 1 << d.min(64)),
                _ => products(c, d),
            };
            let Some((mut low, mut high)) = exact else { continue };
            if no_wrap {
                let (least, greatest) = Self::full(width).bounds(signed);
                (low, high) = (low.max(least), high.min(greatest));
            }
            if low <= high {
                result = result.intersect(Self::between(low, high, width)).unwrap_or(result);
            }
        }
        result
    }
}

#[cfg(test)]
mod tests {
    use super::Interval;
    use crate::ir::BinOp::*;
    use crate::ir::{Facts, Pred, mask};

    /// An interval and one of its members, favouring the ends of the number line and of the interval.
    fn sample(random: &mut fastrand::Rng, width: u8) -> (Interval, u128) {
        let mut number = || {
            let near = [0, mask(width) >> 1, 0xFF, random.u128(..)][random.usize(..4)];
            near.wrapping_add(random.u128(..9)).wrapping_sub(4) & mask(width)
        };
        let interval = Interval::new(number(), number(), width);
        let offset = [0, interval.span, random.u128(..=interval.span)][random.usize(..3)];
        (interval, (interval.start + offset) & mask(width))
    }

    #[test]
    fn every_result_is_in_its_interval() {
        let mut random = fastrand::Rng::with_seed(1);
        for width in [1, 2, 4, 8].into_iter().cycle().take(40_000) {
            let ((a, x), (b, y)) = (sample(&mut random, width), sample(&mut random, width));
            for op in [Add, Sub, Mul, UDiv, URem, SDiv, SRem, And, Or, Xor, Shl, LShr, AShr] {
                let (b, y) = if op.is_shift() { sample(&mut random, 1) } else { (b, y) };
                let result = a.binary(op, b, Facts::default());
                assert!(
                    op.evaluate(x, y, width).is_none_or(|z| result.contains(z)),
                    "{op:?} {x} of {a:?}, {y} of {b:?}"
                );
            }
            for pred in [Pred::Eq, Pred::Ne, Pred::ULt, Pred::UGe, Pred::SLt, Pred::SGe] {
                let holds = pred.holds(x, y, width);
                assert_ne!(a.compare(pred, b), Some(!holds), "{pred:?} {x} of {a:?}, {y} of {b:?}");
                assert!(!holds || a.satisfying(pred, false).is_some_and(|right| right.contains(y)));
            }
            assert!(a.union(b).contains(x) && a.union(b).contains(y));
            assert!(!b.contains(x) || a.intersect(b).is_some_and(|both| both.contains(x)), "{x} of {a:?} and {b:?}");
        }
    }
}
