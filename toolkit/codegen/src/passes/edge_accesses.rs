//! Moves loads and stores from a join back on to the edges into it.
//!
//! LLVM merges two arms' accesses into one, which takes a pointer for a load and does needless work for a store.

use super::{HOT_RUNS, Scope};
use crate::analysis::cfg::{Cfg, EdgeRef};
use crate::analysis::ranges::Ranges;
use crate::ir::{Block, Builder, Function, Op, Value};

/// Each can leave a load for the join before.
const MAX_ROUNDS: usize = 3;
const MAX_EDGES: usize = 4;

/// Where a parameter is an address that is only read, the edges pass what is there.
pub fn load_on_edges(scope: &mut Scope, f: &mut Function) {
    for _ in 0..MAX_ROUNDS {
        let (old, uses) = (f.clone(), f.use_counts());
        let is_candidate = |&(_, load): &(Block, Value)| {
            matches!((old[load].op, &old[load].args[..]), (Op::Load(access), &[address])
                if !access.volatile && old[address].op == Op::Param && uses[address] == 1)
        };
        let loads: Vec<_> = old.insts().filter(is_candidate).collect();
        if loads.is_empty() {
            return;
        }
        let ranges = scope.ranges(&old);
        let mut moved: Vec<_> = loads
            .into_iter()
            .filter(|&(block, load)| can_move(scope, &old, &ranges, block, load))
            .map(|(_, load)| load)
            .collect();
        moved.sort_by_key(|&load| ranges.homes[old[load].args[0]]);
        for loads in moved.chunk_by(|&a, &b| ranges.homes[old[a].args[0]] == ranges.homes[old[b].args[0]]) {
            let join = ranges.homes[old[loads[0]].args[0]];
            let edges = own_blocks(f, &ranges.cfg.preds[join]);
            for &load in loads {
                for &edge in &edges {
                    let address = edge.before(f, old[load].args[0]);
                    let copy = f.values.push(old[load].clone());
                    f.values[copy].args[0] = address;
                    // It may now read a variant that the value is not of.
                    f.values[copy].facts = Default::default();
                    f.blocks[edge.from].insts.push(copy);
                    edge.get_mut(f).args.push(copy);
                }
                let param = f.add_param(join, old[load].width);
                f.replace(load, param);
            }
        }
        if moved.is_empty() {
            return;
        }
        f.resolve_aliases();
        super::simplify::simplify(f);
    }
}

fn own_blocks(f: &mut Function, edges: &[EdgeRef]) -> Vec<EdgeRef> {
    edges.iter().map(|edge| EdgeRef { from: f.split_edge(edge.from, edge.index), index: 0 }).collect()
}

fn can_move(scope: &Scope, f: &Function, ranges: &Ranges, block: Block, load: Value) -> bool {
    let (cfg, address) = (&ranges.cfg, f[load].args[0]);
    let join = ranges.homes[address];
    let is_quiet =
        |insts: &[Value]| insts.iter().take_while(|&&value| value != load).all(|&value| !f[value].op.has_effect());
    let above = std::iter::successors(Some(block), |&at| {
        (at != join && cfg.preds[at].len() == 1).then(|| cfg.preds[at][0].from)
    });
    let way: Vec<_> = above.take(3).collect();
    // It may run where it did not, and must not stray on to a register that reacts.
    let is_inside = |&edge: &EdgeRef| {
        let range = ranges.at(f, edge.before(f, address), edge.from);
        range.base.map(|base| &scope.program.symbols[base]).is_some_and(|object| {
            object.is_object() && range.offset.max() + u128::from(f[load].width) <= object.size.into()
        })
    };
    join != Function::ENTRY
        && way.last() == Some(&join)
        && cfg.preds[join].len() <= MAX_EDGES
        && way.iter().all(|&at| is_quiet(&f.blocks[at].insts))
        && (block == join || cfg.preds[join].iter().all(is_inside))
}

/// Where an edge passes a busy store the very byte that it has just loaded from there, only the other edges store.
pub fn store_on_edges(scope: &mut Scope, f: &mut Function) {
    let (cfg, runs) = (Cfg::new(f), scope.runs(f));
    for &join in cfg.order.iter().filter(|&&block| runs[block] >= HOT_RUNS && !cfg.is_header(block)) {
        let data = &f.blocks[join];
        let Some(&store) = data.insts.iter().find(|&&value| !f[value].op.is_movable()) else { continue };
        let (Op::Store(access), &[value, address]) = (f[store].op, &f[store].args[..]) else { continue };
        let is_unchanged = |edge: &EdgeRef| {
            let load = edge.before(f, value);
            let above =
                std::iter::successors(Some(edge.from), |&at| (cfg.preds[at].len() == 1).then(|| cfg.preds[at][0].from));
            let mut earlier = above.take(4).flat_map(|at| f.blocks[at].insts.iter().rev());
            matches!(f[load].op, Op::Load(access) if !access.volatile)
                && f[load].args[..] == [address]
                && earlier.find(|&&other| other == load || f[other].op.has_effect()) == Some(&load)
        };
        if access.volatile
            || !data.params.contains(&value)
            || data.params.contains(&address)
            || data.insts.contains(&address)
        {
            continue;
        }
        let changing: Vec<_> = cfg.preds[join].iter().copied().filter(|edge| !is_unchanged(edge)).collect();
        if changing.len() < cfg.preds[join].len().min(3) {
            for edge in changing {
                let (stored, from) = (edge.before(f, value), f.split_edge(edge.from, edge.index));
                let mut b = Builder::new(f, from);
                b.source = b.f[store].source;
                b.push(Op::Store(access), 0, &[stored, address]);
            }
            f.blocks[join].insts.retain(|&other| other != store);
            // The graph no longer shows these stores.
            return store_on_edges(scope, f);
        }
    }
}
