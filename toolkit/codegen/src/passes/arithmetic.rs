//! Expands what the 6502 has no instruction for: multiplies, divides, and shifts by a variable count.
//!
//! Afterwards every call to the run-time library is visible, so its memory is laid out like any function's.

use rustc_hash::FxHashMap;

use super::rows::MAX_ROWS;
use super::{HOT_RUNS, Scope};
use crate::analysis::cfg::Cfg;
use crate::ir::{
    BinOp, Block, Builder, Data, Edge, Function, Op, Pred, Program, SymbolKind, Value, mask, rewrite, sign_extend,
};
use crate::runtime::{self, Arithmetic};

/// The table of squares, and the routine that uses it.
const TABLE_BYTES: f32 = 1100.0;
/// A multiply or divide that runs this often earns a routine with its loop written out.
const BUSY_RUNS: f32 = 200.0;

pub fn expand_arithmetic(scope: &mut Scope, f: &mut Function) {
    let (cfg, runs) = (Cfg::new(f), scope.runs(f));
    let old = f.clone();
    let ranges = std::cell::LazyCell::new(|| scope.ranges(&old));
    let is_slow_shift = |block: Block, value: Value| {
        runs[block] >= BUSY_RUNS
            && old[value].width == 2
            && matches!(old.as_binary_with_int(value, BinOp::Shl), Some((_, 3..=6)))
    };
    let products = old
        .insts()
        .filter(|&(block, value)| old.as_binary_with_int(value, BinOp::Mul).is_some() || is_slow_shift(block, value));
    let factors: FxHashMap<_, _> =
        products.map(|(block, value)| (value, ranges.at(&old, old[value].args[0], block).number().max())).collect();
    let is_shifted_constant = |&(_, value): &(Block, Value)| {
        matches!((old[value].op, &old[value].args[..]), (Op::Binary(op), &[x, y])
            if op.is_shift() && old.as_int(x).is_some() && old.as_int(y).is_none())
    };
    let greatest_count =
        |(block, value): (Block, Value)| (value, ranges.at(&old, old[value].args[1], block).number().max());
    let counts: FxHashMap<_, _> = old.insts().filter(is_shifted_constant).map(greatest_count).collect();
    // They share one table of squares.
    let is_general =
        |&(_, value): &(Block, Value)| old[value].op == Op::Binary(BinOp::Mul) && !old.is_constant(old[value].args[1]);
    let multiplies = old.insts().filter(is_general).map(|(block, _)| runs[block]).sum::<f32>();
    let mut divisions = FxHashMap::<_, (Block, [Value; 2])>::default();
    rewrite(f, |b, block, value| {
        let (Op::Binary(op), &[x, y]) = (b.f[value].op, &b.f[value].args[..]) else { return None };
        let mut expander =
            Expander { b, program: scope.program, runs: runs[block], multiplies, byte_price: scope.byte_price };
        match op {
            BinOp::Mul => {
                let looked_up = factors.get(&value).and_then(|&greatest| expander.multiply_by_table(x, y, greatest));
                Some(looked_up.unwrap_or_else(|| expander.multiply(x, y)))
            }
            BinOp::UDiv | BinOp::URem | BinOp::SDiv | BinOp::SRem => {
                let signed = matches!(op, BinOp::SDiv | BinOp::SRem);
                // One call gives both the quotient and the remainder.
                let earlier = divisions.get(&(x, y, signed)).filter(|&&(home, _)| cfg.dominates(home, block));
                let both = earlier.map(|&(_, both)| both).unwrap_or_else(|| {
                    let both = if signed { expander.divide_signed(x, y) } else { expander.divide(x, y) };
                    divisions.insert((x, y, signed), (block, both));
                    both
                });
                Some(both[usize::from(matches!(op, BinOp::URem | BinOp::SRem))])
            }
            BinOp::Shl if let Some(&greatest) = factors.get(&value) => {
                let factor = expander.b.f.as_int(y).map(|bits| expander.b.int(1 << bits, 2))?;
                expander.multiply_by_table(x, factor, greatest)
            }
            _ if op.is_shift() && expander.b.f.as_int(y).is_none() => {
                let looked_up = counts.get(&value).and_then(|&greatest| expander.shift_by_table(op, x, y, greatest));
                Some(looked_up.unwrap_or_else(|| expander.shift(op, x, y)))
            }
            _ => None,
        }
    });
}

struct Expander<'a, 'f> {
    b: &'a mut Builder<'f>,
    program: &'a mut Program,
    /// How often the code is expected to run.
    runs: f32,
    /// The same for all the function's multiplies together.
    multiplies: f32,
    byte_price: f32,
}

/// The digits of `k` in the binary form with the fewest ones and minus ones: (position, is negative).
/// Those highest in their bytes come first.
fn signed_digits(mut k: u128, width: u8) -> Vec<(u32, bool)> {
    let mut digits = Vec::new();
    for position in 0..u32::from(width) * 8 {
        if k & 1 != 0 {
            let negative = k & 3 == 3 && k != 3;
            digits.push((position, negative));
            k = if negative { k.wrapping_add(1) } else { k - 1 };
        }
        k >>= 1;
    }
    digits.sort_by_key(|&(position, negative)| (std::cmp::Reverse(position % 8), negative));
    digits
}

impl Expander<'_, '_> {
    fn pays(&self, cycles: f32, bytes: f32) -> bool {
        self.runs * cycles >= bytes * self.byte_price
    }

    fn call(&mut self, routine: Arithmetic, args: &[Value]) -> Vec<Value> {
        let symbol = runtime::arithmetic_routine(self.program, routine);
        let (_, results) = self.program.routines[&symbol].widths();
        self.b.call(Op::Call(symbol), args, &results)
    }

    /// The narrowest value that `value` is an extension of, and whether that extends the sign.
    fn unextended(&mut self, value: Value) -> (Value, bool) {
        match self.b.f[value].op {
            op @ (Op::ZExt | Op::SExt) => (self.b.f[value].args[0], op == Op::SExt),
            Op::Int(k) => (self.b.resize(value, (128 - k.leading_zeros()).div_ceil(8).max(1) as u8), false),
            _ => (value, false),
        }
    }

    fn multiply(&mut self, x: Value, y: Value) -> Value {
        let width = self.b.width(x);
        if let Some(k) = self.b.f.as_int(y) {
            let digits = signed_digits(k, width);
            let size = digits.len() * usize::from(width);
            let is_worth_it = width <= 4 && self.pays(90.0 * f32::from(width), 4.0 * size as f32);
            if size <= if self.runs >= HOT_RUNS { 16 } else { 6 } || is_worth_it {
                return self.shift_and_add(x, &digits);
            }
        }
        let mut factors = [self.unextended(x), self.unextended(y)];
        factors.sort_by_key(|&(value, _)| self.b.width(value));
        let [short, long] = factors.map(|(value, _)| self.b.width(value));
        let product_width = width.min(short + long);
        let alike = if self.runs >= HOT_RUNS { self.multiplies.max(self.runs) } else { self.runs };
        let saved = alike * 80.0 * f32::from(short) * f32::from(long);
        let has_tables =
            alike >= BUSY_RUNS && short.saturating_mul(long) <= 8 && saved >= TABLE_BYTES * self.byte_price;
        if x == y && has_tables && short == 2 && width > 2 {
            let (factor, is_signed) = factors[0];
            let negative = if is_signed { self.b.compare_int(Pred::SLt, factor, 0) } else { self.b.int(0, 1) };
            let magnitude = self.negate_if(negative, factor);
            let square = self.call(Arithmetic::SquareWord { product: product_width }, &[magnitude])[0];
            return self.b.resize(square, width);
        }
        let routine = match (long, product_width) {
            _ if has_tables => Arithmetic::MultiplyByTable { short, long, product: product_width },
            (1, 2) if self.runs >= BUSY_RUNS || self.pays(50.0, 70.0) => Arithmetic::MultiplyBytes,
            _ if product_width == long && long > 1 && (short <= 4 || short <= 8 && self.runs >= HOT_RUNS) => {
                Arithmetic::MultiplyLow { short, long, is_busy: short > 2 && self.runs >= BUSY_RUNS / 2.0 }
            }
            _ => Arithmetic::Multiply { short, long, product: product_width },
        };
        let mut product = self.call(routine, &factors.map(|(value, _)| value))[0];
        // The routine reads a negative factor as 256^n too large, which put the other factor too much into the top.
        for (&(factor, _), (other, _)) in
            factors.iter().zip([factors[1], factors[0]]).filter(|((_, signed), _)| *signed)
        {
            let low_width = self.b.width(factor);
            let (low, high) =
                (self.b.resize(product, low_width), self.b.extract(product, low_width, product_width - low_width));
            let excess = self.b.resize(other, product_width - low_width);
            let (negative, corrected) =
                (self.b.compare_int(Pred::SLt, factor, 0), self.b.binary(BinOp::Sub, high, excess));
            let high = self.b.select(negative, corrected, high);
            product = self.b.concat(&[low, high]);
        }
        if factors.iter().any(|&(_, signed)| signed) {
            self.b.resize_signed(product, width)
        } else {
            self.b.resize(product, width)
        }
    }

    /// A row number times a row's length, say. Every such product shares one table for each byte.
    fn multiply_by_table(&mut self, x: Value, y: Value, greatest: u128) -> Option<Value> {
        let (k, width) = (self.b.f.as_int(y)?, self.b.width(x));
        if width != 2 || greatest >= if self.runs >= HOT_RUNS { MAX_ROWS } else { MAX_ROWS / 2 } {
            return None;
        }
        let index = self.b.resize(x, 1);
        let bytes = [0, 1].map(|byte| {
            let entries = (0..=greatest).map(|factor| ((factor * k) >> (8 * byte)) as u8).collect();
            self.look_up(&format!("__times_{k}_byte_{byte}"), entries, index)
        });
        Some(self.b.concat(&bytes))
    }

    /// Tables of one name agree as far as they go, so the longest serves for all.
    fn look_up(&mut self, name: &str, entries: Vec<u8>, index: Value) -> Value {
        let table = self.program.symbols.named(name);
        let entry = &mut self.program.symbols[table];
        if usize::from(entry.size) < entries.len() {
            (entry.size, entry.kind) =
                (entries.len() as u16, SymbolKind::Data(Data { bytes: entries, ..Data::default() }));
        }
        let table = self.b.address(table, 0);
        self.b.push(Op::Load(Default::default()), 1, &[table, index])
    }

    /// Whole bytes of a shift are free, so the digits of all bytes share at most seven shifts.
    fn shift_and_add(&mut self, x: Value, digits: &[(u32, bool)]) -> Value {
        let mut sum = self.b.int(0, self.b.width(x));
        for (i, &(position, negative)) in digits.iter().enumerate() {
            let term = self.b.binary_int(BinOp::Shl, x, (position & !7).into());
            sum = self.b.binary(if negative { BinOp::Sub } else { BinOp::Add }, sum, term);
            let next = digits.get(i + 1).map_or(0, |&(next, _)| next);
            sum = self.b.binary_int(BinOp::Shl, sum, (position % 8 - next % 8).into());
        }
        sum
    }

    fn divide(&mut self, x: Value, y: Value) -> [Value; 2] {
        let width = self.b.width(x);
        let [dividend, divisor] = [x, y].map(|value| match self.unextended(value) {
            (narrow, false) => narrow,
            _ => value,
        });
        let divisor_width = self.b.width(divisor);
        let dividend = self.b.resize(dividend, self.b.width(dividend).max(divisor_width));
        let bytes = self.b.width(dividend);
        let number = self.b.f.as_int(divisor).and_then(|k| u8::try_from(k).ok()).filter(|&k| k > 0);
        let results = match number {
            Some(number)
                if bytes <= 2 && (self.runs >= BUSY_RUNS || self.pays(100.0, 90.0 * f32::from(bytes) - 60.0)) =>
            {
                self.call(Arithmetic::DivideBy { dividend: bytes, number }, &[dividend])
            }
            _ => {
                let is_busy = match bytes {
                    ..=2 => self.pays(45.0 * f32::from(bytes), 90.0 * f32::from(bytes)),
                    _ => self.runs >= HOT_RUNS && divisor_width > 1 && !self.b.f.is_constant(divisor),
                };
                self.call(Arithmetic::Divide { dividend: bytes, divisor: divisor_width, is_busy }, &[dividend, divisor])
            }
        };
        [results[0], results[1]].map(|result| self.b.resize(result, width))
    }

    fn divide_signed(&mut self, x: Value, y: Value) -> [Value; 2] {
        let width = self.b.width(x);
        // LLVM makes `x - x / 4` into `x + x / -4`.
        if let Some(k @ ..-1) =
            self.b.f.as_int(y).map(|k| sign_extend(k, width)).filter(|&k| k.unsigned_abs() <= mask(width) / 2)
        {
            let magnitude = self.b.int(k.unsigned_abs(), width);
            let [quotient, remainder] = self.divide_signed(x, magnitude);
            return [self.b.negate(quotient), remainder];
        }
        let x_negative = self.b.compare_int(Pred::SLt, x, 0);
        if let Some(k) = self.b.f.as_int(y).filter(|&k| k.is_power_of_two() && sign_extend(k, width) > 0) {
            // A shift rounds down, but division rounds towards zero.
            let biased = self.b.binary_int(BinOp::Add, x, k - 1);
            let biased = self.b.select(x_negative, biased, x);
            let multiple = self.b.binary_int(BinOp::And, biased, mask(width) - (k - 1));
            return [self.b.binary_int(BinOp::AShr, biased, k.ilog2().into()), self.b.binary(BinOp::Sub, x, multiple)];
        }
        let (y_negative, signs) = (self.b.compare_int(Pred::SLt, y, 0), self.b.binary(BinOp::Xor, x, y));
        let unlike =
            if self.b.f.as_int(y_negative) == Some(0) { x_negative } else { self.b.compare_int(Pred::SLt, signs, 0) };
        let [x, y] = [(x, x_negative), (y, y_negative)].map(|(value, negative)| self.negate_if(negative, value));
        let [quotient, remainder] = self.divide(x, y);
        [self.negate_if(unlike, quotient), self.negate_if(x_negative, remainder)]
    }

    fn negate_if(&mut self, condition: Value, value: Value) -> Value {
        let negated = self.b.negate(value);
        self.b.select(condition, negated, value)
    }

    fn shift_by_table(&mut self, op: BinOp, value: Value, count: Value, greatest: u128) -> Option<Value> {
        let (k, width) = (self.b.f.as_int(value)?, self.b.width(value));
        if (greatest + 1) * u128::from(width) > if self.runs >= HOT_RUNS { 64 } else { 16 } {
            return None;
        }
        let results = (0..=greatest).map(|count| op.evaluate(k, count, width).expect("only a division can fail"));
        let look_up = |byte: u8| {
            let entries = results.clone().map(|result| (result >> (8 * byte)) as u8).collect();
            self.look_up(&format!("__{op:?}_{k}_byte_{byte}_of_{width}").to_lowercase(), entries, count)
        };
        let bytes: Vec<_> = (0..width).map(look_up).collect();
        Some(self.b.concat(&bytes))
    }

    fn shift(&mut self, op: BinOp, mut value: Value, mut count: Value) -> Value {
        let width = self.b.width(value);
        for step in [8, 1].into_iter().filter(|&step| step == 1 || width > 2) {
            let (body, done) = (self.b.f.add_block(&[width, 1]), self.b.f.add_block(&[width, 1]));
            let repeat_unless_done = |b: &mut Builder, state: [Value; 2]| {
                b.branch_int(Pred::UGe, state[1], step, Edge::new(body, &state), Edge::new(done, &state));
            };
            repeat_unless_done(self.b, [value, count]);
            let state = self.b.enter(body);
            let next = [self.b.binary_int(op, state[0], step), self.b.binary_int(BinOp::Sub, state[1], step)];
            repeat_unless_done(self.b, next);
            let state = self.b.enter(done);
            (value, count) = (state[0], state[1]);
        }
        value
    }
}
