//! Spells out LLVM's integer and memory intrinsics.

use super::api;
use super::body::Body;
use super::double_wide::is_double_wide;
use crate::ir::{Access, BinOp, Edge, Op, Pred, Terminator, Value};

impl<'m> Body<'_, '_, 'm> {
    pub fn intrinsic(&mut self, name: &str, inst: api::Value<'m>) -> Result<Vec<Value>, String> {
        let words: Vec<_> = name.split('.').collect();
        if matches!(words[0], "lifetime" | "assume" | "experimental" | "dbg" | "donothing" | "sideeffect" | "prefetch")
            && inst.ty().member_count() == Some(0)
        {
            return Ok(Vec::new());
        }
        if inst.arguments().any(|argument| is_double_wide(argument.ty())) || is_double_wide(inst.ty()) {
            return Err(format!("`llvm.{name}` is not supported"));
        }
        let args = self.flatten(inst.arguments())?;
        let bits = inst.arguments().next().and_then(|first| first.ty().bits()).unwrap_or(0);
        let result_bits = inst.ty().bits().unwrap_or(0);
        let result = match (&words[..], &args[..]) {
            (["trap" | "debugtrap" | "ubsantrap", ..], _) => {
                let abort = self.globals.importer.program.symbols.named("abort");
                self.b.call(Op::Call(abort), &[], &[]);
                return Ok(Vec::new());
            }
            ([kind @ ("memcpy" | "memmove" | "memset"), ..], &[to, from, length, volatile]) => {
                let op = match *kind {
                    "memcpy" => Op::MemCopy,
                    "memmove" => Op::MemMove,
                    _ => Op::MemSet,
                };
                let length = self.b.resize(length, 2);
                match self.b.f.as_int(volatile) {
                    Some(0) => drop(self.b.push(op, 0, &[to, from, length])),
                    _ if op == Op::MemMove => {
                        return Err("a volatile copy between overlapping places is not supported".into());
                    }
                    _ => self.volatile_fill(op, to, from, length),
                }
                return Ok(Vec::new());
            }
            ([op, "with", "overflow", ..], &[a, b]) => {
                let (result, overflow) = self.checked(op, a, b, bits)?;
                return Ok(vec![result, overflow]);
            }
            ([op @ ("uadd" | "usub" | "sadd" | "ssub"), "sat", ..], &[a, b]) => self.saturating(op, a, b, bits)?,
            (["expect" | "launder" | "strip", ..], &[value, ..]) => value,
            (["ptrmask", ..], &[a, b]) => self.b.binary(BinOp::And, a, b),
            ([op @ ("umin" | "umax" | "smin" | "smax"), ..], &[a, b]) => {
                let less = self.less(op.starts_with('s'), a, b, bits);
                if op.ends_with("min") { self.b.select(less, a, b) } else { self.b.select(less, b, a) }
            }
            ([op @ ("ucmp" | "scmp"), ..], &[a, b]) => self.three_way(*op == "scmp", a, b, bits, result_bits),
            (["abs", ..], &[value, _]) => {
                let (negative, negated) = (self.is_negative(value, bits), self.b.negate(value));
                let negated = self.masked(negated, bits);
                self.b.select(negative, negated, value)
            }
            (["bswap", ..], &[value]) => self.reversed_bytes(value, |_, byte| byte),
            (["bitreverse", ..], &[value]) => {
                let reversed = self.reversed_bytes(value, Self::reversed_bits);
                self.b.binary_int(BinOp::LShr, reversed, (bits.next_multiple_of(8) - bits).into())
            }
            (["clmul", ..], &[a, b]) => self.carryless_product(a, b, bits),
            (["ctpop", ..], &[value]) => self.count_ones(value),
            (["ctlz", ..], &[value, _]) => self.count_zeros(value, bits, BinOp::Shl),
            (["cttz", ..], &[value, _]) => self.count_zeros(value, bits, BinOp::LShr),
            ([op @ ("fshl" | "fshr"), ..], &[high, low, count]) => self.funnel(*op == "fshl", high, low, count, bits),
            _ => self
                .float_intrinsic(&words, &args, bits, result_bits)
                .ok_or_else(|| format!("`llvm.{name}` is not supported"))?,
        };
        Ok(vec![result])
    }

    fn less(&mut self, signed: bool, a: Value, b: Value, bits: u32) -> Value {
        let (a, b) = if signed { (self.signed(a, bits), self.signed(b, bits)) } else { (a, b) };
        self.b.compare(if signed { Pred::SLt } else { Pred::ULt }, a, b)
    }

    /// As branches, so that a `match` on the result can be led straight to its arms.
    fn three_way(&mut self, signed: bool, a: Value, b: Value, bits: u32, result_bits: u32) -> Value {
        let width = result_bits.div_ceil(8) as u8;
        let (not_less, done) = (self.b.f.add_block(&[]), self.b.f.add_block(&[width]));
        let [less, equal, greater] =
            [u128::MAX >> (128 - result_bits), 0, 1].map(|order| Edge::new(done, &[self.b.int(order, width)]));
        let is_less = self.less(signed, a, b, bits);
        self.b.branch_int(Pred::Ne, is_less, 0, less, not_less);
        self.b.enter(not_less);
        self.b.branch(Pred::Eq, a, b, equal, greater);
        self.b.enter(done)[0]
    }

    pub fn is_negative(&mut self, value: Value, bits: u32) -> Value {
        let zero = self.b.int(0, self.b.width(value));
        self.less(true, value, zero, bits)
    }

    /// The wrapped result, and whether it wrapped.
    fn checked(&mut self, name: &str, a: Value, b: Value, bits: u32) -> Result<(Value, Value), String> {
        let (sign, op) = name.split_at(1);
        let op = match op {
            "add" => BinOp::Add,
            "sub" => BinOp::Sub,
            _ => BinOp::Mul,
        };
        if op == BinOp::Mul && bits <= 64 {
            let width = self.b.width(a);
            let [wide_a, wide_b] = [a, b].map(|value| self.widened(sign == "s", value, bits, width * 2));
            let product = self.b.binary(op, wide_a, wide_b);
            let low = self.b.resize(product, width);
            let result = self.masked(low, bits);
            let again = self.widened(sign == "s", result, bits, width * 2);
            return Ok((result, self.b.compare(Pred::Ne, again, product)));
        }
        let result = self.b.binary(op, a, b);
        let result = self.masked(result, bits);
        let overflow = match (sign, op) {
            ("u", BinOp::Add) => self.b.compare(Pred::ULt, result, a),
            ("u", BinOp::Sub) => self.b.compare(Pred::ULt, a, b),
            (_, BinOp::Add | BinOp::Sub) => {
                let changed = self.b.binary(BinOp::Xor, a, result);
                let unlike = self.b.binary(BinOp::Xor, b, if op == BinOp::Add { result } else { a });
                let both = self.b.binary(BinOp::And, changed, unlike);
                self.is_negative(both, bits)
            }
            _ if bits == 128 => self.wide_product_overflows(sign == "s", a, b, result),
            _ => return Err(format!("a checked multiply of {bits} bits is not supported")),
        };
        Ok((result, overflow))
    }

    pub fn widened(&mut self, signed: bool, value: Value, bits: u32, width: u8) -> Value {
        if !signed {
            return self.b.resize(value, width);
        }
        let value = self.signed(value, bits);
        self.b.resize_signed(value, width)
    }

    /// No wider type exists, so this divides the product again.
    fn wide_product_overflows(&mut self, signed: bool, a: Value, b: Value, product: Value) -> Value {
        let (is_zero, one) = (self.b.compare_int(Pred::Eq, a, 0), self.b.int(1, 16));
        let divisor = self.b.select(is_zero, one, a);
        let quotient = self.b.binary(if signed { BinOp::SDiv } else { BinOp::UDiv }, product, divisor);
        let (differs, no) = (self.b.compare(Pred::Ne, quotient, b), self.b.int(0, 1));
        let overflow = self.b.select(is_zero, no, differs);
        if !signed {
            return overflow;
        }
        // -1 times the least value wraps, and dividing wraps it back.
        let (minus_one, least) =
            (self.b.compare_int(Pred::Eq, a, u128::MAX), self.b.compare_int(Pred::Eq, b, 1 << 127));
        let both = self.b.binary(BinOp::And, minus_one, least);
        self.b.binary(BinOp::Or, overflow, both)
    }

    fn saturating(&mut self, name: &str, a: Value, b: Value, bits: u32) -> Result<Value, String> {
        let (result, overflow) = self.checked(name, a, b, bits)?;
        let (all, width) = (u128::MAX >> (128 - bits), self.b.width(a));
        let limit = match name {
            "uadd" => self.b.int(all, width),
            "usub" => self.b.int(0, width),
            _ => {
                let (negative, least, greatest) =
                    (self.is_negative(a, bits), self.b.int(all ^ all >> 1, width), self.b.int(all >> 1, width));
                self.b.select(negative, least, greatest)
            }
        };
        Ok(self.b.select(overflow, limit, result))
    }

    fn reversed_bytes(&mut self, value: Value, each: impl Fn(&mut Self, Value) -> Value) -> Value {
        let bytes = (0..self.b.width(value)).rev().map(|i| {
            let byte = self.b.extract(value, i, 1);
            each(self, byte)
        });
        let bytes: Vec<_> = bytes.collect();
        self.b.concat(&bytes)
    }

    /// Looks up each half of a byte in a table of 16 entries.
    fn by_nibble(&mut self, byte: Value, name: &str, entry: impl Fn(u8) -> u8) -> [Value; 2] {
        let table = self
            .globals
            .importer
            .program
            .symbols
            .shared(name, || crate::ir::Data { bytes: (0..16).map(entry).collect(), ..Default::default() });
        [(BinOp::And, 15), (BinOp::LShr, 4)].map(|(op, k)| {
            let nibble = self.b.binary_int(op, byte, k);
            let (index, table) = (self.b.resize(nibble, 2), self.b.address(table, 0));
            let address = self.b.binary(BinOp::Add, index, table);
            self.b.load(address, 1)
        })
    }

    fn reversed_bits(&mut self, byte: Value) -> Value {
        let [low, high] = self.by_nibble(byte, "__reversed_nibbles", u8::reverse_bits);
        let high = self.b.binary_int(BinOp::LShr, high, 4);
        self.b.binary(BinOp::Or, low, high)
    }

    fn count_ones(&mut self, value: Value) -> Value {
        let mut total = self.b.int(0, 1);
        for i in 0..self.b.width(value) {
            let byte = self.b.extract(value, i, 1);
            for count in self.by_nibble(byte, "__ones_in_nibble", |nibble| nibble.count_ones() as u8) {
                total = self.b.binary(BinOp::Add, total, count);
            }
        }
        self.b.resize(total, self.b.width(value))
    }

    /// Shifts whole bytes and then bits out, in the given direction, until the next to go is not zero.
    fn count_zeros(&mut self, value: Value, bits: u32, shift: BinOp) -> Value {
        let width = self.b.width(value);
        let (first_byte, first_bit, unused) =
            if shift == BinOp::Shl { (width - 1, 0x80, u32::from(width) * 8 - bits) } else { (0, 1, 0) };
        let (search, done) = (self.b.f.add_block(&[]), self.b.f.add_block(&[1]));
        let all = self.b.int(bits.into(), 1);
        self.b.branch_int(Pred::Eq, value, 0, Edge::new(done, &[all]), search);
        self.b.enter(search);
        let mut state = [value, self.b.int((unused as u8).wrapping_neg().into(), 1)];
        for (step, next_out) in [(8, 0xFF), (1, first_bit)].into_iter().skip(usize::from(width == 1)) {
            let widths = [self.b.width(state[0]), 1];
            let [head, body, found] = [&widths[..], &[], &[]].map(|params| self.b.f.add_block(params));
            self.b.jump(head, &state);
            state.copy_from_slice(&self.b.enter(head));
            let byte = self.b.extract(state[0], if step == 8 { first_byte } else { 0 }, 1);
            let going = self.b.binary_int(BinOp::And, byte, next_out);
            self.b.branch_int(Pred::Eq, going, 0, body, found);
            self.b.enter(body);
            let next = [self.b.binary_int(shift, state[0], step), self.b.binary_int(BinOp::Add, state[1], step)];
            self.b.jump(head, &next);
            self.b.enter(found);
            state[0] = byte;
        }
        self.b.jump(done, &[state[1]]);
        let count = self.b.enter(done)[0];
        self.b.resize(count, width)
    }

    /// Shift and add, with exclusive or as the addition.
    fn carryless_product(&mut self, a: Value, b: Value, bits: u32) -> Value {
        let width = self.b.width(a);
        let [head, body, done] = [&[width; 3][..], &[], &[]].map(|params| self.b.f.add_block(params));
        let zero = self.b.int(0, width);
        self.b.jump(head, &[a, b, zero]);
        let state = self.b.enter(head);
        let (a, b, product) = (state[0], state[1], state[2]);
        self.b.branch_int(Pred::Eq, b, 0, done, body);
        self.b.enter(body);
        let (bit, added) = (self.b.binary_int(BinOp::And, b, 1), self.b.binary(BinOp::Xor, product, a));
        let is_even = self.b.compare_int(Pred::Eq, bit, 0);
        let next = self.b.select(is_even, product, added);
        let (a, b) = (self.b.binary_int(BinOp::Shl, a, 1), self.b.binary_int(BinOp::LShr, b, 1));
        self.b.jump(head, &[a, b, next]);
        self.b.enter(done);
        self.masked(product, bits)
    }

    fn funnel(&mut self, leftwards: bool, high: Value, low: Value, count: Value, bits: u32) -> Value {
        let count = self.b.binary_int(BinOp::URem, count, bits.into());
        let count = self.b.resize(count, 1);
        match self.b.f.as_int(count) {
            Some(0) => return if leftwards { high } else { low },
            Some(count) if bits.is_multiple_of(8) => {
                let left = if leftwards { count as u32 } else { bits - count as u32 };
                return self.b.emit(Op::Funnel(left as u8), self.b.width(high), &[high, low]);
            }
            _ => {}
        }
        // Our shifts give zero when the count is the whole size.
        let size = self.b.int(bits.into(), 1);
        let rest = self.b.binary(BinOp::Sub, size, count);
        let (left, right) = if leftwards { (count, rest) } else { (rest, count) };
        let (high, low) = (self.b.binary(BinOp::Shl, high, left), self.b.binary(BinOp::LShr, low, right));
        let both = self.b.binary(BinOp::Or, high, low);
        self.masked(both, bits)
    }

    /// A volatile `memcpy` or `memset`, a byte at a time and upwards.
    fn volatile_fill(&mut self, op: Op, to: Value, from: Value, length: Value) {
        let access = Access { volatile: true, ..Access::default() };
        let [head, body, done] = [&[2][..], &[], &[]].map(|params| self.b.f.add_block(params));
        let zero = self.b.int(0, 2);
        self.b.jump(head, &[zero]);
        let index = self.b.enter(head)[0];
        self.b.end(Terminator::Branch(Pred::ULt, [index, length], [body.into(), done.into()]));
        self.b.enter(body);
        let byte = match op {
            Op::MemSet => from,
            _ => {
                let address = self.b.binary(BinOp::Add, from, index);
                self.b.push(Op::Load(access), 1, &[address])
            }
        };
        let address = self.b.binary(BinOp::Add, to, index);
        self.b.push(Op::Store(access), 0, &[byte, address]);
        let next = self.b.binary_int(BinOp::Add, index, 1);
        self.b.jump(head, &[next]);
        self.b.enter(done);
    }
}
