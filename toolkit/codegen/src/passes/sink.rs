//! Leaves a byte's work until after a branch, where only one way needs it.
//!
//! A test of a word is a branch for each byte, and the second byte need not be worked out before the first branch.

use cranelift_entity::SecondaryMap;

use super::Scope;
use crate::analysis::cfg::Cfg;
use crate::ir::{BinOp, Block, Function, Op, Value};

pub fn sink_bytes(_: &mut Scope, f: &mut Function) {
    let (cfg, uses, is_carried) = (Cfg::new(f), f.use_counts(), f.carried());
    let mut users = SecondaryMap::<Value, Option<Block>>::new();
    let note = |users: &mut SecondaryMap<Value, Option<Block>>, value: Value, block: Block| {
        users[value] = Some(users[value].map_or(block, |other| cfg.common_dominator(other, block)));
    };
    for &block in cfg.order.iter().rev() {
        f.blocks[block].end.uses().for_each(|value| note(&mut users, value, block));
    }
    for &home in cfg.order.iter().rev() {
        for value in f.blocks[home].insts.clone().into_iter().rev() {
            let is_next = |&to: &Block| {
                matches!(cfg.preds[to][..], [only] if only.from == home) && cfg.header[to] == cfg.header[home]
            };
            // Anything else would only keep its operands waiting instead.
            let is_loaded = |&arg: &Value| matches!(f[arg].op, Op::Load(_)) && uses[arg] == 1;
            let is_step = is_carried[value] && f.as_binary_with_int(value, BinOp::Add).is_some();
            let is_free = is_step || matches!(f[value].op, Op::Binary(_)) && f[value].args.iter().any(is_loaded);
            let to = users[value].filter(|_| is_free).filter(is_next);
            if let Some(to) = to {
                f.blocks[home].insts.retain(|&other| other != value);
                f.blocks[to].insts.insert(0, value);
            }
            f[value].args.iter().for_each(|&arg| note(&mut users, arg, to.unwrap_or(home)));
        }
    }
}
