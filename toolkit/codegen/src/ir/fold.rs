//! Algebra that never makes code worse, so it is applied whenever an instruction is built.

use smallvec::SmallVec;

use super::{BinOp, Builder, Facts, Op, Pred, Value, mask};

/// A comparison in its simplest form.
pub enum Comparison {
    Known(bool),
    Test(Pred, Value, Value),
}

impl Builder<'_> {
    /// A simpler value that equals the instruction, if there is one.
    pub fn fold(&mut self, op: Op, width: u8, args: &[Value], facts: Facts) -> Option<Value> {
        if !op.is_in_carry_chain()
            && let Some(result) = self.evaluate(op, width, args)
        {
            return Some(self.int(result, width));
        }
        match op {
            Op::Binary(op) => self.fold_binary(op, args[0], args[1], facts),
            Op::Compare(pred) => match self.simplest_comparison(pred, args[0], args[1]) {
                Comparison::Known(holds) => Some(self.int(holds.into(), 1)),
                Comparison::Test(new, a, b) if (new, a, b) != (pred, args[0], args[1]) => Some(self.compare(new, a, b)),
                Comparison::Test(Pred::Ne, a, b) if self.is_boolean(a) && self.f.as_int(b) == Some(0) => Some(a),
                Comparison::Test(..) => None,
            },
            Op::Select if args[1] == args[2] => Some(args[1]),
            Op::Select => self.f.as_int(args[0]).map(|condition| args[if condition != 0 { 1 } else { 2 }]),
            Op::ZExt | Op::SExt => {
                let inner = &self.f[args[0]];
                (inner.op == op || inner.op == Op::ZExt)
                    .then(|| (inner.op, inner.args[0]))
                    .map(|(op, x)| self.emit(op, width, &[x]))
            }
            Op::Extract(offset) => self.fold_extract(args[0], offset, width),
            Op::Concat if args.len() == 1 => Some(args[0]),
            Op::Funnel(0) => Some(args[0]),
            Op::IncIfZero | Op::DecIfZero => {
                let step = if op == Op::IncIfZero { 1 } else { 0xFF };
                self.f.as_int(args[1]).map(|low| self.binary_int(BinOp::Add, args[0], if low == 0 { step } else { 0 }))
            }
            _ => None,
        }
    }

    fn evaluate(&self, op: Op, width: u8, args: &[Value]) -> Option<u128> {
        let ints: Option<SmallVec<[_; 4]>> = args.iter().map(|&a| Some((self.f.as_int(a)?, self.width(a)))).collect();
        op.evaluate(width, &ints?)
    }

    /// The result and the carry of a link in a carry chain, as far as they are simpler than the link itself.
    pub fn fold_link(&mut self, op: Op, args: &[Value]) -> (Option<Value>, Option<Value>) {
        if let Some(result) = self.evaluate(op, 1, args) {
            return (Some(self.int(result, 1)), Some(self.int(result >> 8, 1)));
        }
        let ints: SmallVec<[_; 3]> = args.iter().map(|&arg| self.f.as_int(arg)).collect();
        let (result, carry) = match (op, &ints[..]) {
            (Op::Adc, [_, Some(0), Some(0)]) | (Op::Sbc, [_, Some(0xFF), Some(0)]) => (Some(args[0]), Some(0)),
            (Op::Adc, [_, Some(0xFF), Some(1)]) | (Op::Sbc, [_, Some(0), Some(1)]) => (Some(args[0]), Some(1)),
            (Op::Adc, [Some(0), _, Some(0)]) => (Some(args[1]), Some(0)),
            (Op::Adc, [Some(a), Some(b), _]) if a + b != 0xFF => (None, Some((a + b) >> 8)),
            (Op::Sbc, [Some(a), Some(b), _]) if a != b => (None, Some((a > b).into())),
            (Op::Cmp, [_, Some(0)] | [Some(0xFF), _]) => (None, Some(1)),
            (Op::Rol, [Some(a), _]) => (None, Some(a >> 7)),
            (Op::Ror, [Some(a), _]) => (None, Some(a & 1)),
            _ => (None, None),
        };
        (result, carry.map(|carry| self.int(carry, 1)))
    }

    /// Appends a link of a carry chain, and returns its result and its carry.
    pub fn link(&mut self, op: Op, args: &[Value]) -> (Value, Value) {
        let (result, carry) = self.fold_link(op, args);
        let result = result.unwrap_or_else(|| self.push(op, 1, args));
        (result, carry.unwrap_or_else(|| self.push(Op::Carry, 1, &[result])))
    }

    /// Certainly 0 or 1.
    pub fn is_boolean(&self, value: Value) -> bool {
        let mut pending: SmallVec<[Value; 8]> = [value][..].into();
        for _ in 0..16 {
            let Some(value) = pending.pop() else { return true };
            let inst = &self.f[self.f.resolve(value)];
            match inst.op {
                Op::Compare(_) | Op::Int(0 | 1) if inst.width == 1 => {}
                _ if inst.facts.is_boolean => {}
                Op::Binary(BinOp::And) if inst.width == 1 && self.f.as_int(inst.args[1]) == Some(1) => {}
                Op::Binary(BinOp::And | BinOp::Or | BinOp::Xor) => pending.extend_from_slice(&inst.args),
                Op::Select => pending.extend_from_slice(&inst.args[1..]),
                _ => return false,
            }
        }
        false
    }

    fn fold_binary(&mut self, op: BinOp, a: Value, b: Value, facts: Facts) -> Option<Value> {
        use BinOp::*;
        let width = self.width(a);
        if op.commutes() && self.f.is_constant(a) && (!self.f.is_constant(b) || self.f.as_int(a).is_some()) {
            return Some(self.emit_with(Op::Binary(op), width, &[b, a], facts));
        }
        // As a sum, a distance would seem to point into the object at its end.
        if op == Sub && facts.is_kept_apart && self.f.as_int(a).is_none() && self.f.as_int(b).is_some() {
            let number = self.emit(Op::Copy, width, &[a]);
            return Some(self.binary(Sub, number, b));
        }
        match (op, self.f.as_offset(a), self.f.as_offset(b)) {
            (Add | Sub, Some((symbol, x)), Some((None, y))) => {
                return Some(self.f.offset_from(symbol, op.evaluate(x, y, 2)?, width));
            }
            (Sub, Some((s, x)), Some((t, y))) if s == t => return Some(self.int(x.wrapping_sub(y), width)),
            _ => {}
        }
        if let (Add, Op::AddressByte(symbol, at, 1), Some(pages)) = (op, self.f[a].op, self.f.as_int(b)) {
            return Some(self.f.constant(Op::AddressByte(symbol, at.wrapping_add((pages as u16) << 8), 1), 1));
        }
        if a == b {
            return match op {
                And | Or => Some(a),
                Sub | Xor => Some(self.int(0, width)),
                Add => Some(self.binary_int(Shl, a, 1)),
                _ => None,
            };
        }
        if op == Sub && self.f[a].op == Op::Binary(Add) && self.f[a].args.contains(&b) {
            return Some(self.f[a].args[usize::from(self.f[a].args[0] == b)]);
        }
        // With words, this may be how `with_addr` moves an address into another object.
        let undoes = |&(x, y): &(Value, Value)| {
            op == Add && width != 2 && self.f[y].op == Op::Binary(Sub) && self.f[y].args[1] == x
        };
        if let Some((_, difference)) = [(a, b), (b, a)].into_iter().find(undoes) {
            return Some(self.f[difference].args[0]);
        }
        let k = self.f.as_int(b)?;
        let log = u128::from(k.trailing_zeros());
        match op {
            Add | Sub | Or | Xor | Shl | LShr | AShr if k == 0 => Some(a),
            Mul | And if k == 0 => Some(b),
            And if k == mask(width) => Some(a),
            Or if k == mask(width) => Some(b),
            Shl | LShr if k >= u128::from(width) * 8 => Some(self.int(0, width)),
            AShr if k >= u128::from(width) * 8 => Some(self.binary_int(AShr, a, u128::from(width) * 8 - 1)),
            Sub => Some(self.binary_int(Add, a, k.wrapping_neg())),
            Mul if k.is_power_of_two() => {
                let no_signed_wrap = facts.no_signed_wrap && k <= mask(width) >> 1;
                let count = self.int(log, 1);
                Some(self.emit_with(Op::Binary(Shl), width, &[a, count], Facts { no_signed_wrap, ..facts }))
            }
            UDiv if k.is_power_of_two() => Some(self.binary_int(LShr, a, log)),
            URem if k.is_power_of_two() => Some(self.binary_int(And, a, k - 1)),
            And if k == 1 && self.is_boolean(a) => Some(a),
            // A field of bits needs only the bytes that it lies in.
            And if let Some((x, bits @ 1..8)) =
                self.f.as_binary_with_int(a, LShr).or(self.f.as_binary_with_int(a, AShr))
                && let bytes = (128 - k.leading_zeros() + bits as u32).div_ceil(8) as u8
                && bytes < width =>
            {
                let low = self.resize(x, bytes);
                let shifted = self.binary_int(LShr, low, bits);
                let field = self.binary_int(And, shifted, k);
                Some(self.resize(field, width))
            }
            Xor if k == 1 && matches!(self.f[a].op, Op::Compare(_)) => {
                let (Op::Compare(pred), &[x, y]) = (self.f[a].op, &self.f[a].args[..]) else { return None };
                Some(self.compare(pred.inverse(), x, y))
            }
            Add | And | Or | Xor if self.f[a].op == Op::Binary(op) && !self.f[a].facts.is_kept_apart => {
                let (x, inner) = (self.f[a].args[0], self.f[a].args[1]);
                (self.f.as_int(inner).is_some() || op == Add && self.f.as_offset(inner).is_some()).then(|| {
                    let in_bounds = facts.in_bounds && self.f[a].facts.in_bounds;
                    let both = self.binary(op, inner, b);
                    self.emit_with(Op::Binary(op), width, &[x, both], Facts { in_bounds, ..Facts::default() })
                })
            }
            _ => None,
        }
    }

    fn fold_extract(&mut self, value: Value, offset: u8, width: u8) -> Option<Value> {
        if width == self.width(value) {
            return Some(value);
        }
        let inst = self.f[value].clone();
        match inst.op {
            Op::Address(symbol, at) => Some(self.f.constant(Op::AddressByte(symbol, at, offset), 1)),
            Op::Extract(inner) => Some(self.extract(inst.args[0], inner + offset, width)),
            Op::ZExt | Op::SExt if offset + width <= self.width(inst.args[0]) => {
                Some(self.extract(inst.args[0], offset, width))
            }
            Op::ZExt | Op::SExt if offset == 0 => Some(self.emit(inst.op, width, &inst.args)),
            Op::ZExt if offset >= self.width(inst.args[0]) => Some(self.int(0, width)),
            Op::Concat => {
                let mut start = 0;
                for part in inst.args {
                    let end = start + self.width(part);
                    if start <= offset && offset + width <= end {
                        return Some(self.extract(part, offset - start, width));
                    }
                    start = end;
                }
                None
            }
            _ => None,
        }
    }

    /// Puts numbers on the right, and looks through a boolean to the comparison that made it.
    pub fn simplest_comparison(&mut self, pred: Pred, a: Value, b: Value) -> Comparison {
        let width = self.width(a);
        let greatest = if pred.is_signed() { mask(width) >> 1 } else { mask(width) };
        let is_less = matches!(pred, Pred::ULt | Pred::SLt);
        let (pred, a, b) = match (self.f.as_int(a), self.f.as_int(b)) {
            (Some(x), Some(y)) => return Comparison::Known(pred.holds(x, y, width)),
            _ if a == b => return Comparison::Known(pred.holds(0, 0, width)),
            _ if width == 2 && [a, b].iter().all(|&side| self.f[side].op == Op::Copy) => {
                (pred, self.f[a].args[0], self.f[b].args[0])
            }
            (Some(_), None) if pred.is_equality() => (pred, b, a),
            (Some(k), None) if k == greatest => return Comparison::Known(!is_less),
            (Some(k), None) => (pred.inverse(), b, self.int(k.wrapping_add(1), width)),
            (None, Some(k)) if !pred.is_equality() && k == greatest ^ mask(width) => {
                return Comparison::Known(!is_less);
            }
            (None, Some(1)) if matches!(pred, Pred::ULt | Pred::UGe) => {
                (if is_less { Pred::Eq } else { Pred::Ne }, a, self.int(0, width))
            }
            // What is left up to a fixed end is known from where it starts.
            (None, Some(k))
                if matches!(pred, Pred::ULt | Pred::UGe)
                    && width > 1
                    && self.f[a].op == Op::Binary(BinOp::Sub)
                    && self.f[a].facts.no_unsigned_wrap
                    && let Some((symbol, end)) = self.f.as_offset(self.f[a].args[0])
                    && (1..=end).contains(&k)
                    && (symbol.is_none() || end < 0x8000) =>
            {
                (pred.inverse(), self.f[a].args[1], self.f.offset_from(symbol, end - k + 1, width))
            }
            // Testing before the shift lets the shift wait until the value is known to be small.
            (None, Some(k))
                if matches!(pred, Pred::ULt | Pred::UGe)
                    && let Some((x, bits)) =
                        self.f.as_binary_with_int(a, BinOp::AShr).or(self.f.as_binary_with_int(a, BinOp::LShr))
                    && width > 1
                    && k <= (mask(width) >> 1).unbounded_shr(bits as u32) =>
            {
                (pred, x, self.int(k << bits, width))
            }
            (None, Some(0)) if pred.is_equality() => match (self.f[a].op, &self.f[a].args[..]) {
                (Op::Compare(inner), &[x, y]) => (if pred == Pred::Ne { inner } else { inner.inverse() }, x, y),
                (Op::Binary(BinOp::Sub), &[x, y]) if width > 1 => (pred, x, y),
                (Op::ZExt | Op::SExt, &[x]) => (pred, x, self.int(0, self.width(x))),
                _ => return Comparison::Test(pred, a, b),
            },
            _ => return Comparison::Test(pred, a, b),
        };
        let (a, b) = (self.f.resolve(a), self.f.resolve(b));
        self.simplest_comparison(pred, a, b)
    }
}
