//! Drops the first test of `x >= 0 && x < limit`, since a negative number fails the second as an unsigned one.

use super::Scope;
use crate::analysis::cfg::Cfg;
use crate::ir::{Block, Edge, Function, Pred, Terminator, Value, mask};

/// Other coordinates' tests may come between the two.
const MAX_BETWEEN: usize = 4;

pub fn drop_sign_tests(_: &mut Scope, f: &mut Function) {
    let cfg = Cfg::new(f);
    for &block in &cfg.order {
        let Terminator::Branch(pred @ (Pred::SLt | Pred::SGe), [x, zero], edges) = &f.blocks[block].end else {
            continue;
        };
        let [fails, passes] = if *pred == Pred::SLt { [&edges[0], &edges[1]] } else { [&edges[1], &edges[0]] };
        if f.as_int(*zero) == Some(0) && is_caught_later(f, &cfg, *x, passes.to, fails) {
            f.blocks[block].end = Terminator::Jump(passes.clone());
        }
    }
}

/// From `block` on, a negative `x` comes to take `fails` with nothing done on the way.
fn is_caught_later(f: &Function, cfg: &Cfg, x: Value, mut block: Block, fails: &Edge) -> bool {
    for _ in 0..=MAX_BETWEEN {
        let data = &f.blocks[block];
        if cfg.preds[block].len() > 1 || !data.insts.iter().all(|&value| f[value].op.is_movable()) {
            return false;
        }
        block = match &data.end {
            Terminator::Jump(next) => next.to,
            Terminator::Branch(pred, [tested, bound], edges) => {
                let Some(index) = edges.iter().position(|edge| edge == fails) else { return false };
                let is_natural = f.as_int(*bound).is_some_and(|bound| bound <= mask(f[x].width) / 2 + 1);
                if *tested == x && is_natural && *pred == [Pred::UGe, Pred::ULt][index] {
                    return true;
                }
                edges[1 - index].to
            }
            _ => return false,
        };
    }
    false
}
