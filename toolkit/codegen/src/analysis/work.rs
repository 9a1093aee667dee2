//! Guesses at the size of code and at the time that a whole program takes, to weigh the one against the other.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use super::cfg::Cfg;
use super::frequency::Frequencies;
use crate::ir::{BinOp, Block, Function, Op, Program, Symbol, Value};

/// For each unit of [`size`].
pub const BYTES: f32 = 3.0;
const CYCLES: f32 = 4.0;
/// A hundred bytes must save this share of the program's time.
const SHARE_FOR_100_BYTES: f32 = 0.01;

/// The cycles that a byte must save to be worth adding.
pub fn byte_price(program: &Program, calls: &SecondaryMap<Symbol, f32>) -> f32 {
    let work = program.functions.iter().map(|(&name, f)| calls[name] * per_call(f)).sum::<f32>();
    (work * CYCLES * SHARE_FOR_100_BYTES / 100.0).max(4.0)
}

/// The units of [`size`] that a call runs through.
pub fn per_call(f: &Function) -> f32 {
    let cfg = Cfg::new(f);
    let frequencies = Frequencies::new(f, &cfg);
    cfg.order.iter().map(|&block| frequencies.block[block] * size(f, &[block]) as f32).sum()
}

/// In bytes of operands, of which an average instruction has one or two.
pub fn size(f: &Function, body: &[Block]) -> u128 {
    let insts = || body.iter().flat_map(|&block| &f.blocks[block].insts);
    let accesses = insts().filter(|&&value| matches!(f[value].op, Op::Load(_) | Op::Store(_)));
    let addresses: FxHashSet<_> = accesses.map(|&access| f.address_of(access)[0]).collect();
    let of = |&value: &Value| match f[value].op {
        Op::ZExt | Op::Extract(_) | Op::Concat | Op::Copy => 0,
        Op::Binary(BinOp::Add) if addresses.contains(&value) => 0,
        Op::Binary(BinOp::Mul | BinOp::UDiv | BinOp::URem | BinOp::SDiv | BinOp::SRem) => 8,
        Op::Call(_) | Op::CallIndirect(_) | Op::MemCopy | Op::MemMove | Op::MemSet => 12,
        _ => u128::from(f[value].width.max(1)),
    };
    body.iter()
        .map(|&block| {
            f.blocks[block].insts.iter().map(of).sum::<u128>() + f.blocks[block].end.edges().len() as u128 / 2
        })
        .sum()
}
