//! Works out what depends on one value alone, and what that would have cost.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{ENTRY_CYCLES, INDEX_CYCLES};
use crate::ir::{BinOp, Function, Op, Symbol, Symbols, Value, mask};

/// A number, plus a symbol's address if there is one.
pub type Number = (Option<Symbol>, u128);

/// The instruction gives the same result whenever it has the same operands.
pub fn is_pure(f: &Function, symbols: &Symbols, value: Value) -> bool {
    let is_table = |symbol: Symbol| symbols[symbol].data().is_some_and(|data| !data.writable);
    let base = |address: Value| match f[address].op {
        Op::Binary(BinOp::Add) => f.as_offset(f[address].args[1])?.0,
        _ => f.as_offset(address)?.0,
    };
    match f[value].op {
        Op::Load(access) => !access.volatile && base(f[value].args[0]).is_some_and(is_table),
        op => op.is_movable(),
    }
}

/// For each pure instruction, the nearest value through which all that varies reaches it.
pub struct Sources(SecondaryMap<Value, Option<Value>>);

impl Sources {
    /// Bounds the search.
    const MAX_DEPTH: usize = 12;

    pub fn new(f: &Function, symbols: &Symbols) -> Self {
        let mut sources = Self(SecondaryMap::new());
        for (_, value) in f.insts().filter(|&(_, value)| is_pure(f, symbols, value)) {
            let mut varying = f[value].args.iter().copied().filter(|&arg| !f.is_constant(arg));
            let first = varying.next();
            let meet = |a: Value, b: Value| sources.chain(a).find(|&own| sources.chain(b).any(|other| other == own));
            sources.0[value] = first.and_then(|first| varying.try_fold(first, meet));
        }
        sources
    }

    /// The value, its source, that one's source and so on.
    pub fn chain(&self, value: Value) -> impl Iterator<Item = Value> {
        std::iter::successors(Some(value), |&value| self.0[value]).take(Self::MAX_DEPTH)
    }
}

pub struct Evaluator<'a> {
    pub f: &'a Function,
    symbols: &'a Symbols,
    pub known: FxHashMap<Value, Number>,
}

impl<'a> Evaluator<'a> {
    pub fn new(f: &'a Function, symbols: &'a Symbols, index: Value, number: u128) -> Self {
        Self { f, symbols, known: FxHashMap::from_iter([(index, (None, number))]) }
    }

    /// Computes operands too, if they are not known yet.
    pub fn get(&mut self, value: Value) -> Option<Number> {
        self.get_within(value, 2 * Sources::MAX_DEPTH)
    }

    fn get_within(&mut self, value: Value, depth: usize) -> Option<Number> {
        let (f, inst) = (self.f, &self.f[value]);
        match inst.op {
            Op::Int(_) | Op::Address(..) => return f.as_offset(value),
            _ if self.known.contains_key(&value) => return Some(self.known[&value]),
            _ if depth == 0 || !is_pure(f, self.symbols, value) => return None,
            _ => {}
        }
        let args: SmallVec<[_; 3]> =
            inst.args.iter().map(|&arg| self.get_within(arg, depth - 1)).collect::<Option<_>>()?;
        let number = match (inst.op, &args[..]) {
            (Op::Load(_), &[(table, offset), ..]) => {
                let at = args.get(1).map_or(offset, |&(_, index)| offset + index) as u16;
                let data = self.symbols[table?].data().filter(|data| !data.writable && data.relocations.is_empty())?;
                let bytes = data.bytes.get(at.into()..)?.get(..inst.width.into())?;
                (None, bytes.iter().rev().fold(0, |high, &low| high << 8 | u128::from(low)))
            }
            (Op::Binary(BinOp::Add), &[(None, a), (symbol, b)] | &[(symbol, a), (None, b)]) => {
                (symbol, a.wrapping_add(b) & mask(inst.width))
            }
            (op, _) => {
                let plain =
                    |(&(symbol, number), &arg): (&Number, &Value)| symbol.is_none().then_some((number, f[arg].width));
                let args: SmallVec<[_; 3]> = args.iter().zip(&inst.args).map(plain).collect::<Option<_>>()?;
                (None, op.evaluate(inst.width, &args)?)
            }
        };
        self.known.insert(value, number);
        Some(number)
    }
}

/// A guess at what a pure instruction takes, with its operand in A.
pub fn cycles(f: &Function, value: Value) -> f32 {
    let inst = &f[value];
    let width = f32::from(inst.width);
    // Further bytes are in memory.
    let per_step = 5.0 * width - 3.0;
    let constant = inst.args.get(1).and_then(|&arg| f.as_int(arg));
    let saved = if constant.is_none() && inst.args.iter().all(|&arg| !f.is_constant(arg)) { 4.0 * width } else { 0.0 };
    match (inst.op, constant) {
        (Op::Load(_), _) => INDEX_CYCLES + ENTRY_CYCLES * width,
        (Op::Binary(op), Some(bits)) if op.is_shift() => per_step * (bits % 8).min(10 - bits % 8).min(5) as f32,
        (Op::Binary(op), None) if op.is_shift() && f.is_constant(inst.args[0]) => INDEX_CYCLES + ENTRY_CYCLES * width,
        (Op::Binary(op), None) if op.is_shift() => 4.0 * (per_step + 5.0),
        (Op::Binary(BinOp::Add | BinOp::Sub), _) => per_step + 2.0 + saved,
        (Op::Binary(BinOp::And | BinOp::Or | BinOp::Xor), _) => 2.0 * width + saved,
        (Op::Binary(BinOp::Mul), Some(k)) => per_step * k.max(1).ilog2() as f32 + 6.0 * width,
        (Op::Binary(_), _) => 60.0 * width,
        (Op::Compare(_) | Op::Select | Op::SExt | Op::Funnel(_), _) => 7.0,
        _ => 0.0,
    }
}
