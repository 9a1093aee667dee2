//! Computes a value anew for each of a few users that seldom run, such as the ways out of a loop, or that exclude each
//! other.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::{HOT_RUNS, Scope};
use crate::analysis::cfg::Cfg;
use crate::ir::{BinOp, Block, Function, Value};

const MAX_USERS: usize = 4;

/// Edges into joins must have blocks of their own.
pub fn copy_for_rare_users(scope: &Scope, f: &mut Function) {
    let (cfg, runs, is_carried) = (Cfg::new(f), scope.runs(f), f.carried());
    let mut users = SecondaryMap::<Value, BTreeSet<Block>>::new();
    f.uses().for_each(|(block, value)| _ = users[value].insert(block));
    let mut copies = SecondaryMap::<Block, FxHashMap<Value, Value>>::new();
    for (home, value) in f.insts().collect::<Vec<_>>().into_iter().rev() {
        let all = users[value].clone();
        if !f[value].op.is_movable() || runs[home] < HOT_RUNS || !(1..=MAX_USERS).contains(&all.len()) {
            continue;
        }
        let is_first = |&block: &Block| all.iter().all(|&other| other == block || !cfg.dominates(other, block));
        let blocks: BTreeSet<_> = all.iter().copied().filter(is_first).collect();
        // A step that waits until its counter has been used can share its register.
        let is_read_here =
            |counter: Value| f.blocks[home].insts.iter().any(|&user| user != value && f[user].args.contains(&counter));
        let is_step = is_carried[value]
            && f.as_binary_with_int(value, BinOp::Add)
                .is_some_and(|(counter, _)| f[value].width > 1 || is_read_here(counter));
        let most = if is_step && !blocks.contains(&home) { 1.25 } else { 0.5 };
        if blocks.iter().map(|&block| runs[block]).sum::<f32>() < runs[home] * most {
            let inst = f[value].clone();
            for &block in &blocks {
                let copy = f.values.push(inst.clone());
                f.blocks[block].insts.insert(0, copy);
                all.iter()
                    .filter(|&&user| cfg.dominates(block, user))
                    .for_each(|&user| _ = copies[user].insert(value, copy));
            }
            f.blocks[home].insts.retain(|&other| other != value);
            let is_user = |user: Value, arg: Value| f[user].args.contains(&arg);
            for &arg in &inst.args {
                let data = &f.blocks[home];
                if !data.insts.iter().any(|&user| is_user(user, arg)) && data.end.uses().all(|used| used != arg) {
                    users[arg].remove(&home);
                }
                users[arg].extend(&blocks);
            }
        }
    }
    cfg.order.iter().for_each(|&block| f.rename_uses(block, &copies[block]));
}
