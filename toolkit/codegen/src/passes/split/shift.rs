//! Shifts and rotates by a constant. Whole bytes are only renamed; the bits left over take the cheapest of three ways.

use super::{Bytes, Splitter};
use crate::Goal;
use crate::ir::{BinOp, Op, Pred, Value};

impl Splitter<'_> {
    pub(super) fn sign_byte(&mut self, bytes: &[Value]) -> Value {
        self.b.binary_int(BinOp::AShr, bytes[bytes.len() - 1], 7)
    }

    /// Only the lowest `wanted` bytes of the result need be right.
    pub(super) fn shift(&mut self, op: BinOp, bytes: &[Value], count: usize, wanted: usize) -> Bytes {
        let width = bytes.len();
        let zeros = vec![self.byte(0); width];
        let count = count.min(width * 8 - usize::from(op == BinOp::AShr));
        match op {
            BinOp::Shl => self.window(&[&zeros, bytes].concat(), width * 8 - count, width, None),
            BinOp::LShr | BinOp::AShr
                if wanted < width && (3..=5).contains(&(count % 8)) && count + 8 * wanted <= 8 * width =>
            {
                let low = self.window(bytes, count, wanted, None);
                low.into_iter().chain(zeros).take(width).collect()
            }
            BinOp::LShr => self.window(&[bytes, &zeros].concat(), count, width, None),
            BinOp::AShr => {
                let sign = self.sign_byte(bytes);
                self.window(&[bytes, &vec![sign; width]].concat(), count, width, Some(sign))
            }
            _ => unreachable!("{op:?} is expanded before splitting"),
        }
    }

    /// The value, if it is `x << 1 | bit` for a bit that can be had in the carry.
    pub(super) fn with_bit_rotated_in(&mut self, value: Value) -> Option<Bytes> {
        let (f, args) = (self.old, &self.old[value].args);
        let doubled = |(shifted, bit): (Value, Value)| match f.as_binary_with_int(shifted, BinOp::Shl) {
            Some((x, 1)) if self.uses[shifted] == 1 && self.goal != Goal::Reference => Some((x, bit)),
            _ => None,
        };
        let (x, mut bit) = [(args[0], args[1]), (args[1], args[0])].into_iter().find_map(doubled)?;
        while matches!(f[bit].op, Op::ZExt | Op::Extract(0)) {
            bit = f[bit].args[0];
        }
        let (zero, top) = (self.byte(0), u128::from(f[bit].width) * 8 - 1);
        let (op, operands) = (f[bit].op, self.get_all(&f[bit].args));
        let halves = operands.split_at(operands.len() / 2);
        let carry = match (op, f[bit].args.get(1).and_then(|&arg| f.as_int(arg))) {
            (Op::Binary(BinOp::LShr), Some(bits)) if bits == top => {
                self.b.link(Op::Rol, &[operands[bits as usize / 8], zero]).1
            }
            (Op::Binary(BinOp::And), Some(1)) => self.b.link(Op::Ror, &[operands[0], zero]).1,
            (Op::Compare(Pred::SLt), Some(0)) => self.b.link(Op::Rol, &[halves.0[halves.0.len() - 1], zero]).1,
            (Op::Compare(Pred::UGe), _) => self.at_least(halves.0, halves.1),
            (Op::Compare(Pred::Ne), Some(0)) if halves.0.len() == 1 => {
                let one = self.byte(1);
                self.at_least(halves.0, &[one])
            }
            _ => return None,
        };
        let mut bytes = self.get(x);
        self.rotate(Op::Rol, bytes.iter_mut(), carry);
        Some(bytes)
    }

    /// The `width` bytes that start at bit `start`. `sign` is the byte, if any, that extends the rest.
    pub(super) fn window(&mut self, bytes: &[Value], start: usize, width: usize, sign: Option<Value>) -> Bytes {
        let (bytes, right) = (&bytes[start / 8..], start % 8);
        if right == 0 {
            return bytes[..width].into();
        }
        let (bytes, left, zero) = (&bytes[..=width], 8 - right, self.byte(0));
        let fill = sign.unwrap_or(zero);
        // Bytes of fill at either end shift to themselves.
        let mut end = bytes.iter().rposition(|&byte| byte != fill).map_or(0, |last| last + 1);
        // The sign is shifted in from the top byte that is kept, so that must be the byte which has it.
        let sign = sign.filter(|&sign| sign != zero);
        if end > 0
            && sign.is_some_and(|sign| self.b.f.as_binary_with_int(sign, BinOp::AShr) != Some((bytes[end - 1], 7)))
        {
            end += 1;
        }
        let begin = bytes[..end].iter().position(|&byte| byte != zero).unwrap_or(end);
        if begin == end || sign.is_some() && end == 1 && right == 7 {
            return vec![fill; width].into();
        }
        let rightwards = &bytes[begin.saturating_sub(1)..end];
        let leftwards = &bytes[begin..(end + 1).min(bytes.len())];
        // A chain keeps one byte in A, at 2 cycles a step, and turns the others in memory at 5.
        let chain_cost = |bytes: &[Value], steps: usize| steps * (bytes.len() * 5 - 3) + (bytes.len() - 1) * 4;
        let apart_cost: usize = bytes
            .windows(2)
            .map(|pair| match (pair[0] != zero, pair[1] != zero) {
                (true, true) => 2 * (right.min(left + 2) + left.min(right + 2)) + 9,
                (true, false) => 2 * right.min(left + 2) + 3,
                (false, true) => 2 * left.min(right + 2) + 3,
                (false, false) => 0,
            })
            .sum();
        let right_cost = chain_cost(rightwards, right) + if sign.is_some() { right * 2 } else { 0 };
        let left_cost = chain_cost(leftwards, left) + if sign.is_some() { 8 } else { 0 };
        let mut result = bytes.to_vec();
        if sign.is_none() && apart_cost <= right_cost.min(left_cost) + 3 {
            let joined = bytes.windows(2).map(|pair| {
                let (low, high) =
                    (self.shift_byte(BinOp::LShr, pair[0], right), self.shift_byte(BinOp::Shl, pair[1], left));
                self.b.binary(BinOp::Or, low, high)
            });
            joined.collect()
        } else if right_cost <= left_cost {
            for _ in 0..right {
                let part = &mut result[begin.saturating_sub(1)..end];
                let half = self.byte(0x80);
                let carry = if sign.is_some() { self.b.link(Op::Cmp, &[part[part.len() - 1], half]).1 } else { zero };
                self.rotate(Op::Ror, part.iter_mut().rev(), carry);
            }
            result[..width].into()
        } else {
            (0..left).for_each(|_| self.rotate(Op::Rol, result[begin..][..leftwards.len()].iter_mut(), zero));
            result[1..].into()
        }
    }

    fn rotate<'v>(&mut self, op: Op, bytes: impl Iterator<Item = &'v mut Value>, mut carry: Value) {
        for byte in bytes {
            (*byte, carry) = self.b.link(op, &[*byte, carry]);
        }
    }

    fn shift_byte(&mut self, op: BinOp, mut byte: Value, count: usize) -> Value {
        if count < 6 || self.b.f.as_int(byte).is_some() {
            return (0..count).fold(byte, |byte, _| self.b.binary_int(op, byte, 1));
        }
        // The other way round, through the carry, is shorter.
        let (link, kept) = if op == BinOp::Shl { (Op::Ror, 0xFF << count) } else { (Op::Rol, 0xFF >> count) };
        let mut carry = self.byte(0);
        for _ in count..9 {
            (byte, carry) = self.b.link(link, &[byte, carry]);
        }
        self.b.binary_int(BinOp::And, byte, kept)
    }
}
