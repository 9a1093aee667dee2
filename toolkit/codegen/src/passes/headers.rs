//! Gives each loop one header, and one way in, as the stages that rewrite loops expect.

use cranelift_entity::SecondaryMap;

use super::Scope;
use super::simplify::simplify;
use crate::analysis::cfg::{Cfg, EdgeRef};
use crate::analysis::induction;
use crate::ir::{Block, Edge, Function, Terminator, Value};

/// A loop over `filter` has a second loop inside, which goes on from where the first stands. Makes them one.
pub fn merge_filters(f: &mut Function) {
    let (cfg, homes, uses) = (Cfg::new(f), f.homes(), f.use_counts());
    let mut is_inner = SecondaryMap::<Block, bool>::new();
    for &outer in cfg.order.iter().filter(|&&block| cfg.is_header(block)) {
        let data = f.blocks[outer].clone();
        let Terminator::Jump(Edge { to: inner, ref args }) = data.end else { continue };
        let is_passed_on = |arg: &Value| data.params.contains(arg) && uses[*arg] == 1;
        let is_nest = inner != outer && cfg.is_header(inner) && cfg.only_entry(inner).is_some();
        let tests_first =
            || induction::limits(f, &cfg, &homes, inner).iter().any(|limit| limit.test == inner && limit.offset == 0);
        if is_nest && tests_first() && data.insts.is_empty() && args.iter().all(is_passed_on) && !is_inner[outer] {
            for latch in cfg.back_edges(inner) {
                let next =
                    |param: &Value| args.iter().position(|arg| arg == param).map_or(*param, |i| latch.get(f).args[i]);
                *latch.get_mut(f) = Edge { to: outer, args: data.params.iter().map(next).collect() };
            }
            is_inner[inner] = true;
        }
    }
    if is_inner.values().any(|&is_merged| is_merged) {
        simplify(f);
    }
}

/// Leads all the ways into a loop through one block.
pub fn join_entries(_: &mut Scope, f: &mut Function) {
    let cfg = Cfg::new(f);
    for &header in cfg.order.iter().filter(|&&block| cfg.is_header(block) && cfg.entry_edges(block).count() > 1) {
        join_edges(f, header, cfg.entry_edges(header));
    }
}

/// Leads those edges into the header through a block of their own.
pub fn join_edges(f: &mut Function, header: Block, edges: impl IntoIterator<Item = EdgeRef>) {
    let widths: Vec<_> = f.blocks[header].params.iter().map(|&param| f[param].width).collect();
    let before = f.add_block(&widths);
    (f.blocks[before].source, f.blocks[before].joins_entries) = (f.blocks[header].source, true);
    f.blocks[before].end = Terminator::Jump(Edge::new(header, &f.blocks[before].params));
    edges.into_iter().for_each(|edge| edge.get_mut(f).to = before);
}
