//! Moves each computation to the block, between its operands and its users, that runs least often.
//!
//! Ties go to the latest block. That also puts a counter's step after its last use, so both can share a register.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::Scope;
use super::rare_users::copy_for_rare_users;
use crate::Goal;
use crate::analysis::cfg::{Cfg, EdgeRef};
use crate::analysis::frequency::{Frequencies, doomed_blocks};
use crate::ir::{BinOp, Block, Function, Op, Symbol, Value, sign_extend};
use crate::runtime::Routine;

/// Joining edges loses what each proves, so this comes after the stages that use ranges.
pub fn move_code_finally(scope: &mut Scope, f: &mut Function) {
    share_edges(f);
    move_code(scope, f);
}

pub fn move_code(scope: &mut Scope, f: &mut Function) {
    open_edges(f);
    // Its operands would have to be saved round recursive calls.
    if !scope.is_recursive {
        copy_for_rare_users(scope, f);
    }
    let cfg = Cfg::new(f);
    let frequencies = Frequencies::new(f, &cfg);
    let homes = f.homes();
    let insts: Vec<_> = f.insts().collect();

    // A value costs more to keep during a recursive call than to compute again.
    let mut recurses = SecondaryMap::<Block, bool>::new();
    for &(block, _) in insts.iter().filter(|&&(_, value)| scope.is_recursive && f[value].op.is_call()) {
        cfg.loops_around(block).filter(|_| frequencies.block[block] > 1e-3).for_each(|header| recurses[header] = true);
    }

    let (mut has_call, is_carried) = (SecondaryMap::<Block, bool>::new(), f.carried());
    insts.iter().for_each(|&(block, value)| has_call[block] |= f[value].op.is_call());

    let mut earliest = homes.clone();
    let hoistable = hoistable_loads(scope, f, &cfg);
    let is_movable = |f: &Function, value: Value| f[value].op.is_movable() || hoistable.contains_key(&value);
    for &(_, value) in insts.iter().filter(|&&(_, value)| is_movable(f, value)) {
        earliest[value] = f[value]
            .args
            .iter()
            .map(|&arg| earliest[arg])
            .chain(hoistable.get(&value).copied())
            .max_by_key(|&block| cfg.rank[block])
            .unwrap_or(Function::ENTRY);
    }

    let mut latest = SecondaryMap::<Value, Option<Block>>::new();
    let note_use = |latest: &mut SecondaryMap<Value, Option<Block>>, value: Value, block: Block| {
        latest[value] = Some(latest[value].map_or(block, |other| cfg.common_dominator(other, block)));
    };
    for &block in &cfg.order {
        f.blocks[block].end.uses().for_each(|value| note_use(&mut latest, value, block));
    }
    let mut arrivals = SecondaryMap::<Block, Vec<Value>>::new();
    let mut moved = SecondaryMap::<Value, Option<Block>>::new();
    for &(home, value) in insts.iter().rev() {
        let mut best = home;
        if let Some(last) = latest[value].filter(|_| is_movable(f, value)) {
            let is_load = hoistable.contains_key(&value);
            let last = if is_load { cfg.common_dominator(last, home) } else { last };
            let up =
                std::iter::successors(Some(last), |&block| (block != earliest[value]).then(|| cfg.dominator[block]));
            // Leaving a loop would keep its counter's old value alive beside the new one.
            let holds_back = |header: Block| {
                f[value].width == 1
                    && f[value].args.iter().any(|&arg| f[arg].op == Op::Param && homes[arg] == header)
                    && cfg.back_edges(header).any(|edge| cfg.dominates(edge.from, last))
            };
            let allowed = up.filter(|&block| {
                cfg.loops_around(home).all(|header| !holds_back(header) || cfg.is_in_loop(block, header))
                    && cfg.loops_around(last).all(|header| !recurses[header] || cfg.is_in_loop(block, header))
            });
            let rarer = |best: Block, block: Block| {
                // A copy is no quicker to read than a fixed address, and hardly quicker than an indexed one.
                let enough = if is_load { [0.0, 0.2][f[value].args.len() - 1] } else { 0.9 };
                if frequencies.block[block] < frequencies.block[best] * enough { block } else { best }
            };
            best = allowed.reduce(rarer).unwrap_or(last);
        }
        // Nothing is scheduled across a call, so a step goes to the end of its block now.
        let is_step = is_carried[value] && f.as_binary_with_int(value, BinOp::Add).is_some();
        if best != home || is_step && has_call[home] {
            moved[value] = Some(best);
            arrivals[best].push(value);
        }
        f[value].args.iter().for_each(|&arg| note_use(&mut latest, arg, best));
    }

    let mut placed = SecondaryMap::<Value, bool>::new();
    for &block in &cfg.order {
        let stayed = f.blocks[block].insts.iter().filter(|&&value| moved[value].is_none());
        let mut pending: Vec<_> = stayed.chain(arrivals[block].iter().rev()).rev().copied().collect();
        let mut order = Vec::new();
        while let Some(&value) = pending.last() {
            match f[value].args.iter().find(|&&arg| moved[arg] == Some(block) && !placed[arg]) {
                Some(&arg) => pending.push(arg),
                None => order.extend(pending.pop().filter(|_| !std::mem::replace(&mut placed[value], true))),
            }
        }
        f.blocks[block].insts = order;
    }
}

/// The loads from objects that a loop round them does not change, each with the block before the outermost such loop.
fn hoistable_loads(scope: &Scope, f: &Function, cfg: &Cfg) -> FxHashMap<Value, Block> {
    let doomed = doomed_blocks(f, cfg);
    // `None` stands for any object.
    let mut written = SecondaryMap::<Block, BTreeSet<Option<Symbol>>>::new();
    let mut loads = Vec::new();
    for (block, value) in f.insts().filter(|&(block, _)| cfg.header[block].is_some() && !doomed[block]) {
        let object = match f[value].op {
            Op::Load(access) if !access.volatile => {
                loads.extend(
                    access.object.filter(|_| f.is_constant(f[value].args[0])).map(|object| (block, value, object)),
                );
                continue;
            }
            Op::Store(access) => access.object,
            Op::Call(callee) if scope.program.routines.get(&callee).is_some_and(Routine::is_arithmetic) => continue,
            op if op.has_effect() => None,
            _ => continue,
        };
        cfg.loops_around(block).for_each(|header| _ = written[header].insert(object));
    }
    let ranges = LazyCell::new(|| scope.ranges(f));
    let hoisted =
        loads.into_iter().filter(|_| scope.options.goal == Goal::Speed).filter_map(|(block, load, object)| {
            let keeps = |&header: &Block| {
                !written[header].contains(&None)
                    && !written[header].contains(&Some(object))
                    && cfg.only_entry(header).is_some()
            };
            // It may now run where it did not, and must not stray on to a register that reacts.
            let is_inside = |&before: &Block| {
                let Some(&index) = f[load].args.get(1) else { return true };
                let start = f.as_offset(f[load].args[0]).map_or(0, |(_, start)| sign_extend(start, 2));
                let (least, greatest) = ranges.at(f, index, before).number().bounds(false);
                cfg.dominates(ranges.homes[index], before)
                    && start + least >= 0
                    && start + greatest < scope.program.symbols[object].size.into()
            };
            Some((
                load,
                cfg.loops_around(block)
                    .take_while(keeps)
                    .map(|header| cfg.dominator[header])
                    .take_while(is_inside)
                    .last()?,
            ))
        });
    hoisted.collect()
}

/// Gives a block to each edge that code may want to move to: those into loops, the arms of an `if`, and ways round
/// a loop that are seldom taken.
fn open_edges(f: &mut Function) {
    let cfg = Cfg::new(f);
    let frequencies = Frequencies::new(f, &cfg);
    for &block in cfg.order.iter().filter(|&&block| cfg.preds[block].len() > 1) {
        let is_rare = |&edge: &EdgeRef| frequencies.edge(edge) < frequencies.block[edge.from] * 0.5;
        for edge in cfg.entry_edges(block).chain(cfg.back_edges(block).filter(is_rare)) {
            if f.blocks[edge.from].end.edges().len() > 1 {
                f.split_edge(edge.from, edge.index);
            }
        }
    }
}

/// Edges that carry the same values share one, so that those are computed once and late.
fn share_edges(f: &mut Function) {
    let cfg = Cfg::new(f);
    for &block in cfg.order.iter().filter(|&&block| cfg.preds[block].len() > 2) {
        let mut alike = BTreeMap::<_, Vec<EdgeRef>>::new();
        cfg.entry_edges(block).for_each(|edge| alike.entry(edge.get(f).args.clone()).or_default().push(edge));
        for (_, edges) in alike.into_iter().filter(|(args, edges)| !args.is_empty() && edges.len() > 1) {
            let shared = f.split_edge(edges[0].from, edges[0].index);
            edges.iter().for_each(|edge| *edge.get_mut(f) = shared.into());
        }
    }
}
