//! Gives a busy loop's first trip code of its own, where a flag sets that trip apart.
//!
//! `skip`, `step_by` and `peekable` all ask on every trip whether it is the first.

use super::loop_copies::{copy_body, innermost_body, pass_results_out};
use super::{HOT_RUNS, Scope};
use crate::analysis::cfg::Cfg;
use crate::analysis::frequency::Frequencies;
use crate::analysis::work::size;
use crate::ir::{Block, Function};

const MAX_SIZE: u128 = 80;
const MAX_LOOPS: usize = 8;

pub fn peel_first_trips(scope: &mut Scope, f: &mut Function) {
    let (cfg, runs) = (Cfg::new(f), scope.runs(f));
    let trips = std::cell::LazyCell::new(|| Frequencies::new(f, &cfg).trips);
    let has_flag = |header: Block| {
        let is_flag = |&param: &_| {
            let mut later = cfg.back_edges(header).map(|edge| edge.before(f, param));
            later.next().is_some_and(|first| f.is_constant(first) && later.all(|other| other == first))
        };
        let flags: Vec<_> = f.blocks[header].params.iter().copied().filter(is_flag).collect();
        let tests = |&block: &Block| f.blocks[block].end.operands().iter().any(|tested| flags.contains(tested));
        let is_worth = |body: Vec<Block>| body.iter().any(tests) && size(f, &body) <= MAX_SIZE && trips[header] > 2.0;
        !flags.is_empty() && innermost_body(&cfg, header).is_some_and(is_worth)
    };
    let busy = cfg.order.iter().copied().filter(|&block| cfg.is_header(block) && runs[block] >= HOT_RUNS);
    // Last first, since copying a loop renames its results in those after it.
    for header in busy.filter(|&header| has_flag(header)).take(MAX_LOOPS).collect::<Vec<_>>().into_iter().rev() {
        let cfg = Cfg::new(f);
        let body = innermost_body(&cfg, header).expect("it was chosen for that");
        pass_results_out(f, &cfg, &body);
        let copies = copy_body(f, &body).0;
        for &copy in copies.values() {
            let edges = f.blocks[copy].end.edges_mut().iter_mut().filter(|edge| edge.to != header);
            edges.for_each(|edge| edge.to = *copies.get(&edge.to).unwrap_or(&edge.to));
        }
        cfg.entry_edges(header).for_each(|edge| edge.get_mut(f).to = copies[&header]);
    }
}
