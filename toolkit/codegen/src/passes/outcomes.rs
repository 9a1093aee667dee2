//! Remembers which way a branch went, where its comparison is wanted again after the two ways have joined.
//!
//! A flag is cheaper to keep than the words that were compared.

use super::Scope;
use super::ssa::carry_as_params;
use crate::analysis::cfg::Cfg;
use crate::ir::{Block, Function, Op, Pred, Terminator, Value};

/// Each takes a walk through the function.
const MAX_FLAGS: usize = 8;

pub fn remember_outcomes(_: &mut Scope, f: &mut Function) {
    let cfg = Cfg::new(f);
    let mut first = rustc_hash::FxHashMap::<_, Block>::default();
    let mut repeats = Vec::new();
    for &block in &cfg.order {
        let Terminator::Branch(pred, [a, b], _) = f.blocks[block].end else { continue };
        let key = ((pred as u8).min(pred.inverse() as u8), [a, b]);
        match first.get(&key) {
            Some(&earlier) if cfg.dominates(earlier, block) => {
                repeats.extend((f[a].width > 1 && !f.is_constant(b)).then_some((earlier, block)))
            }
            _ => _ = first.insert(key, block),
        }
    }
    for (earlier, block) in repeats.into_iter().take(MAX_FLAGS) {
        let Terminator::Branch(pred, operands, _) = f.blocks[earlier].end else { unreachable!("it was found so") };
        // It only stands for the flag until the two ways define that.
        let flag: Value = f.add_value(Op::Compare(pred), 1, &operands, f.blocks[earlier].source);
        f.blocks[earlier].insts.push(flag);
        let (zero, ways) = (f.int(0, 1), [0, 1].map(|index| f.split_edge(earlier, index)));
        if let Terminator::Branch(own, operands, _) = &mut f.blocks[block].end {
            (*own, *operands) = (if *own == pred { Pred::Ne } else { Pred::Eq }, [flag, zero]);
        }
        carry_as_params(
            f,
            &Cfg::new(f),
            |_, value| value == flag,
            |f, at, renamed| {
                ways.iter()
                    .position(|&way| way == at)
                    .inspect(|&index| renamed.set(flag, f.int((index == 0).into(), 1)));
            },
        );
    }
}
