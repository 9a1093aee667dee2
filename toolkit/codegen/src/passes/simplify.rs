//! The clean-up after every stage: folding, sharing equal values, and tidying the control flow.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::dead_code::{remove_dead_code, retain_params};
use crate::analysis::cfg::{Cfg, EdgeRef};
use crate::ir::{Args, Block, Builder, Comparison, Edge, Function, Op, Terminator, Value, rewrite};

/// Each round can expose more, but the code is right after any of them.
const MAX_ROUNDS: usize = 8;

pub fn simplify(f: &mut Function) {
    for _ in 0..MAX_ROUNDS {
        let before = size(f);
        fold_values(f);
        share_values(f);
        fold_into_params(f);
        fold_terminators(f);
        remove_redundant_params(f);
        remove_dead_code(f);
        let threaded = thread_jumps(f);
        merge_blocks(f);
        if !threaded && size(f) == before {
            break;
        }
    }
}

fn size(f: &Function) -> (usize, usize) {
    let blocks = f.reverse_postorder().into_iter().map(|block| &f.blocks[block]);
    (f.values.len(), blocks.map(|data| data.params.len() + data.insts.len() + data.end.edges().len()).sum())
}

fn fold_values(f: &mut Function) {
    let carries: FxHashMap<_, _> =
        f.insts().filter(|&(_, v)| f[v].op == Op::Carry).map(|(_, v)| (f[v].args[0], v)).collect();
    rewrite(f, |b, _, value| {
        let inst = b.f[value].clone();
        if inst.op.is_movable() {
            return b.fold(inst.op, inst.width, &inst.args, inst.facts);
        }
        if !inst.op.is_in_carry_chain() {
            return None;
        }
        let (result, carry) = b.fold_link(inst.op, &inst.args);
        if let Some((&old, new)) = carries.get(&value).zip(carry) {
            b.f.replace(old, new);
        }
        result
    });
}

fn share_values(f: &mut Function) {
    let cfg = Cfg::new(f);
    let is_recursive = f.has_saved_its_values();
    let mut seen = FxHashMap::<(Op, u8, Args), Vec<(Block, Value)>>::default();
    rewrite(f, |b, block, value| {
        let inst = &b.f[value];
        // Only constants are the same operands before and after a recursive call.
        if !inst.op.is_movable() || is_recursive && inst.args.iter().all(|&arg| b.f.is_constant(arg)) {
            return None;
        }
        let equals = seen.entry((inst.op, inst.width, inst.args.clone())).or_default();
        let Some(&(_, earlier)) = equals.iter().rev().take(16).find(|&&(home, _)| cfg.dominates(home, block)) else {
            equals.push((block, value));
            return None;
        };
        b.f.values[earlier].facts = b.f[earlier].facts.common(inst.facts);
        Some(earlier)
    });
}

/// Where a parameter is a number on every edge and is only compared with another, the edges pass the outcome.
fn fold_into_params(f: &mut Function) {
    let is_candidate = |f: &Function, value: Value| matches!((f[value].op, &f[value].args[..]), (Op::Compare(_), &[a, b]) if f[a].op == Op::Param && f.as_int(b).is_some());
    let candidates: Vec<_> = f.insts().map(|(_, value)| value).filter(|&value| is_candidate(f, value)).collect();
    if candidates.is_empty() {
        return;
    }
    let (cfg, homes, uses) = (Cfg::new(f), f.homes(), f.use_counts());
    for value in candidates {
        let (Op::Compare(pred), &[param, bound]) = (f[value].op, &f[value].args[..]) else { continue };
        let (block, edges) = (homes[param], &cfg.preds[homes[param]]);
        let Some(index) = f.blocks[block].params.iter().position(|&own| own == param) else { continue };
        let outcome =
            |edge: &EdgeRef| Some(pred.holds(f.as_int(edge.get(f).args[index])?, f.as_int(bound)?, f[param].width));
        let outcomes: Option<Vec<_>> = edges.iter().map(outcome).collect();
        if let Some(outcomes) = outcomes.filter(|all| !all.is_empty() && uses[param] == 1) {
            for (edge, holds) in edges.iter().zip(outcomes) {
                let arg = f.int(holds.into(), 1);
                edge.get_mut(f).args.push(arg);
            }
            let new = f.add_param(block, 1);
            f.replace(value, new);
        }
    }
    f.resolve_aliases();
}

/// The edge that the block's branch is sure to take, since the same test has just been made.
fn repeated_test(f: &Function, cfg: &Cfg, block: Block) -> Option<usize> {
    let Terminator::Branch(pred, operands, _) = f.blocks[block].end else { return None };
    let above = std::iter::successors(Some(block), |&at| (at != Function::ENTRY).then(|| cfg.dominator[at]));
    above.take(8).find_map(|at| {
        let edge = cfg.only_entry(at)?;
        let Terminator::Branch(earlier, same, _) = f.blocks[edge.from].end else { return None };
        (same == operands && [pred, pred.inverse()].contains(&earlier))
            .then(|| edge.index ^ usize::from(earlier != pred))
    })
}

fn fold_terminators(f: &mut Function) {
    let cfg = Cfg::new(f);
    let repeated: Vec<_> =
        cfg.order.iter().filter_map(|&block| Some((block, repeated_test(f, &cfg, block)?))).collect();
    for (block, index) in repeated {
        f.blocks[block].end = Terminator::Jump(f.blocks[block].end.edges()[index].clone());
    }
    let is_impossible = |f: &Function, edge: &Edge| {
        f.blocks[edge.to].insts.is_empty() && matches!(f.blocks[edge.to].end, Terminator::Unreachable)
    };
    for block in f.reverse_postorder() {
        let mut end = f.blocks[block].end.clone();
        let taken = match &mut end {
            Terminator::Branch(_, _, edges) if edges[0] == edges[1] || is_impossible(f, &edges[1]) => Some(0),
            Terminator::Branch(_, _, edges) if is_impossible(f, &edges[0]) => Some(1),
            Terminator::Branch(pred, [a, b], _) => match Builder::new(f, block).simplest_comparison(*pred, *a, *b) {
                Comparison::Known(holds) => Some(usize::from(!holds)),
                Comparison::Test(new, left, right) => {
                    (*pred, *a, *b) = (new, left, right);
                    None
                }
            },
            Terminator::Switch(value, cases, _) => {
                f.as_int(*value).map(|int| cases.iter().position(|&case| case == int).unwrap_or(cases.len()))
            }
            Terminator::Table(index, entries, _) => {
                f.as_int(*index).and_then(|index| entries.get(index as usize).copied())
            }
            _ => None,
        };
        f.blocks[block].end = taken.map(|index| Terminator::Jump(end.edges()[index].clone())).unwrap_or(end);
    }
}

/// A parameter is redundant if it only ever gets one value, or the same values as an earlier one.
fn remove_redundant_params(f: &mut Function) {
    let cfg = Cfg::new(f);
    for &block in &cfg.order[1..] {
        let mut seen = FxHashMap::default();
        for (index, param) in f.blocks[block].params.clone().into_iter().enumerate() {
            let args: Args = cfg.preds[block].iter().map(|edge| f.resolve(edge.get(f).args[index])).collect();
            let mut others = args.iter().copied().filter(|&arg| arg != param);
            let only = others.next().filter(|&first| others.all(|other| other == first));
            let twin = *seen.entry(args).or_insert(param);
            if let Some(new) = only.or((twin != param).then_some(twin)) {
                f.replace(param, new);
            }
        }
        let gone: Vec<_> = f.blocks[block].params.iter().copied().filter(|&param| f[param].op == Op::Alias).collect();
        retain_params(f, &cfg, block, |param| !gone.contains(&param));
    }
    f.resolve_aliases();
}

/// Leads edges past empty blocks whose way out is known.
fn thread_jumps(f: &mut Function) -> bool {
    let homes = f.homes();
    let mut shares_params = SecondaryMap::<Block, bool>::new();
    for (block, value) in f.uses().filter(|&(_, value)| f[value].op == Op::Param) {
        shares_params[homes[value]] |= homes[value] != block;
    }
    let order = f.reverse_postorder();
    let (mut rank, mut is_header) = (SecondaryMap::with_default(usize::MAX), SecondaryMap::<Block, bool>::new());
    let mut ways_in = SecondaryMap::<Block, u32>::new();
    for (position, &block) in order.iter().enumerate() {
        rank[block] = position;
        for edge in f.blocks[block].end.edges() {
            is_header[edge.to] |= rank[edge.to] <= position;
            ways_in[edge.to] += 1;
        }
    }
    let onward = |f: &Function, edge: &Edge| {
        let data = &f.blocks[edge.to];
        if !data.insts.is_empty() || data.unlikely || shares_params[edge.to] {
            return None;
        }
        let actual =
            |value: Value| data.params.iter().position(|&param| param == value).map_or(value, |i| edge.args[i]);
        let next = match &data.end {
            // The stages that rewrite a loop need it to have one way in, and a header of its own.
            Terminator::Jump(next)
                if is_header[next.to]
                    && (is_header[edge.to] || data.joins_entries && ways_in[edge.to] > 1)
                    && rank[edge.to] < rank[next.to] =>
            {
                return None;
            }
            Terminator::Jump(next) => next,
            Terminator::Branch(pred, [a, b], edges) => {
                &edges[usize::from(!pred.holds(f.as_int(actual(*a))?, f.as_int(actual(*b))?, f[*a].width))]
            }
            _ => return None,
        };
        (next.to != edge.to).then(|| Edge { to: next.to, args: next.args.iter().map(|&arg| actual(arg)).collect() })
    };
    let mut changed = false;
    for &block in order.iter().rev() {
        for index in 0..f.blocks[block].end.edges().len() {
            if let Some(edge) = onward(f, &f.blocks[block].end.edges()[index]) {
                f.blocks[block].end.edges_mut()[index] = edge;
                changed = true;
            }
        }
    }
    changed
}

fn merge_blocks(f: &mut Function) {
    let cfg = Cfg::new(f);
    for &block in &cfg.order {
        while let Terminator::Jump(edge) = f.blocks[block].end.clone()
            && cfg.preds[edge.to].len() == 1
            && edge.to != block
        {
            let next = std::mem::take(&mut f.blocks[edge.to]);
            next.params.iter().zip(edge.args).for_each(|(&param, arg)| f.replace(param, arg));
            let data = &mut f.blocks[block];
            data.insts.extend(next.insts);
            (data.end, data.source) = (next.end, next.source);
        }
    }
    f.resolve_aliases();
}
