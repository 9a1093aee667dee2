//! Comparisons, a byte at a time.

use super::{Bytes, Splitter};
use crate::Goal;
use crate::ir::{BinOp, Edge, Op, Pred, Value};

impl Splitter<'_> {
    pub(super) fn branch(&mut self, pred: Pred, a: &[Value], b: &[Value], yes: Edge, no: Edge) {
        let (a, b) = self.without_equal_top(pred, a, b);
        match pred {
            Pred::Ne | Pred::UGe | Pred::SGe => self.branch(pred.inverse(), a, b, no, yes),
            Pred::Eq => self.branch_if_equal(a, b, yes, no),
            Pred::ULt => self.branch_if_below(a, b, yes, no),
            // Against a number, the sign settles half of the cases, and the rest are in their unsigned order.
            Pred::SLt if let Some(top) = self.number(b).filter(|&k| k != 0).map(|k| k >> (8 * (b.len() - 1))) => {
                let same_sign = self.b.f.add_block(&[]);
                let edges = if top < 0x80 { [yes.clone(), same_sign.into()] } else { [same_sign.into(), no.clone()] };
                let [negative, natural] = edges;
                self.b.branch_int(Pred::SLt, a[a.len() - 1], 0, negative, natural);
                self.b.enter(same_sign);
                self.branch_if_below(a, b, yes, no);
            }
            Pred::SLt => match self.signed_order(a, b) {
                Signed::Sign(byte) => self.b.branch_int(Pred::SLt, byte, 0, yes, no),
                Signed::Unsigned(a, b) => self.branch_if_below(&a, &b, yes, no),
            },
        }
    }

    /// 1 if the comparison holds, else 0.
    pub(super) fn comparison_as_byte(&mut self, pred: Pred, a: &[Value], b: &[Value]) -> Value {
        let (a, b) = self.without_equal_top(pred, a, b);
        let (zero, one) = (self.byte(0), self.byte(1));
        let (carry, means) = match pred {
            Pred::Eq | Pred::Ne => {
                let differences = self.bytewise(BinOp::Xor, a, b);
                let any = differences.into_iter().reduce(|x, y| self.b.binary(BinOp::Or, x, y)).expect("a byte");
                if self.b.is_boolean(any) {
                    return self.b.binary(BinOp::Xor, any, if pred == Pred::Ne { zero } else { one });
                }
                (self.at_least(&[any], &[one]), Pred::Ne)
            }
            Pred::ULt | Pred::UGe => (self.at_least(a, b), Pred::UGe),
            Pred::SLt | Pred::SGe => match self.signed_order(a, b) {
                Signed::Sign(byte) => (self.b.link(Op::Rol, &[byte, zero]).1, Pred::SLt),
                Signed::Unsigned(a, b) => (self.at_least(&a, &b), Pred::SGe),
            },
        };
        let (bit, _) = self.b.link(Op::Rol, &[zero, carry]);
        self.b.binary(BinOp::Xor, bit, if pred == means { zero } else { one })
    }

    fn number(&self, bytes: &[Value]) -> Option<u128> {
        bytes.iter().rev().try_fold(0, |high, &low| Some(high << 8 | self.b.f.as_int(low)?))
    }

    fn without_equal_top<'v>(&self, pred: Pred, a: &'v [Value], b: &'v [Value]) -> (&'v [Value], &'v [Value]) {
        let equal = a.iter().zip(b).rev().take_while(|(x, y)| x == y && !pred.is_signed()).count();
        let length = (a.len() - equal).max(1);
        (&a[..length], &b[..length])
    }

    /// Starts with the low byte, which differs most often.
    fn branch_if_equal(&mut self, a: &[Value], b: &[Value], yes: Edge, no: Edge) {
        if a.len() > 1
            && b.iter().all(|&byte| self.b.f.as_int(byte) == Some(0))
            && (a.len() > 2 || self.goal != Goal::Speed)
        {
            let any = a[1..].iter().fold(a[0], |any, &byte| self.b.binary(BinOp::Or, any, byte));
            return self.b.branch(Pred::Eq, any, b[0], yes, no);
        }
        for (&x, &y) in a.iter().zip(b).take(a.len() - 1) {
            let next = self.b.f.add_block(&[]);
            // A word is zero more often than it is any one other number.
            self.b.f.blocks[next].unlikely = self.b.f.as_int(y) != Some(0) || self.is_rare(yes.to);
            self.b.branch(Pred::Eq, x, y, next, no.clone());
            self.b.enter(next);
        }
        self.b.branch(Pred::Eq, a[a.len() - 1], b[a.len() - 1], yes, no);
    }

    fn branch_if_below(&mut self, a: &[Value], b: &[Value], yes: Edge, no: Edge) {
        // Nothing is below zero, so those low bytes cannot matter.
        let zeros = b[..b.len() - 1].iter().take_while(|&&byte| self.b.f.as_int(byte) == Some(0)).count();
        let (a, b) = (&a[zeros..], &b[zeros..]);
        match (a, b) {
            (&[x], &[y]) => self.b.branch(Pred::ULt, x, y, yes, no),
            // A word against a byte: any high byte settles it.
            (&[low, high], &[bound_low, bound_high])
                if [high, bound_high].iter().any(|&byte| self.b.f.as_int(byte) == Some(0))
                    && self.goal != Goal::Reference =>
            {
                let small = self.b.f.add_block(&[]);
                let (word, if_large) =
                    if self.b.f.as_int(high) == Some(0) { (bound_high, yes.clone()) } else { (high, no.clone()) };
                self.b.branch_int(Pred::Ne, word, 0, if_large, small);
                self.b.enter(small);
                self.b.branch(Pred::ULt, low, bound_low, yes, no);
            }
            // Against a constant or the end of a loop, the high byte usually settles it.
            (&[low, high], &[bound_low, bound_high])
                if self.goal == Goal::Speed
                    && (b.iter().all(|&y| self.b.f.is_constant(y)) || self.is_busy && self.is_rare(no.to)) =>
            {
                let (not_below, equal) = (self.b.f.add_block(&[]), self.b.f.add_block(&[]));
                self.b.f.blocks[not_below].unlikely = self.is_rare(no.to);
                self.b.f.blocks[equal].unlikely = self.is_rare(yes.to);
                self.b.branch(Pred::ULt, high, bound_high, yes.clone(), not_below);
                self.b.enter(not_below);
                self.b.branch(Pred::Eq, high, bound_high, equal, no.clone());
                self.b.enter(equal);
                self.b.branch(Pred::ULt, low, bound_low, yes, no);
            }
            _ => {
                let carry = self.at_least(a, b);
                self.b.branch_int(Pred::Eq, carry, 0, yes, no);
            }
        }
    }

    /// The carry that subtracting `b` from `a` leaves.
    pub(super) fn at_least(&mut self, a: &[Value], b: &[Value]) -> Value {
        let none = self.byte(1);
        a.iter().zip(b).fold(none, |carry, (&x, &y)| match carry == none {
            true => self.b.link(Op::Cmp, &[x, y]).1,
            false => self.b.link(Op::Sbc, &[x, y, carry]).1,
        })
    }

    fn signed_order(&mut self, a: &[Value], b: &[Value]) -> Signed {
        let top = a.len() - 1;
        if b.iter().all(|&byte| self.b.f.as_int(byte) == Some(0)) {
            return Signed::Sign(a[top]);
        }
        if self.b.f.as_int(b[top]).or(self.b.f.as_int(a[top])).is_some() {
            let [a, b] = [a, b].map(|bytes| {
                let flipped = self.b.binary_int(BinOp::Xor, bytes[top], 0x80);
                bytes[..top].iter().copied().chain([flipped]).collect()
            });
            return Signed::Unsigned(a, b);
        }
        let carry = self.at_least(&a[..top], &b[..top]);
        Signed::Sign(self.b.push(Op::SbcSigned, 1, &[a[top], b[top], carry]))
    }
}

/// What a signed "less than" comes down to.
enum Signed {
    /// This byte is negative.
    Sign(Value),
    /// The first is below the second.
    Unsigned(Bytes, Bytes),
}
