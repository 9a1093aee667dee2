//! Makes two nested loops again of the one that `flatten` and `flat_map` turn them into.
//!
//! Each trip of such a loop begins by asking whether its inner run is over, and if so starts the next. Once the run is a
//! loop of its own it has a length, and what only the outer loop changes is worked out once.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::headers::join_edges;
use super::loop_copies::{copy_body, pass_out_of_blocks};
use super::motion::move_code;
use super::simplify::simplify;
use super::threading::settle_null_tests;
use super::{HOT_RUNS, Scope};
use crate::analysis::cfg::{Cfg, EdgeRef};
use crate::ir::{BinOp, Block, Function, Op, Terminator, Value};

const MAX_BLOCKS: usize = 4;
const MAX_LOOPS: usize = 8;

/// Leads from a loop's header to its body, through blocks that only test the header's parameters.
#[derive(Clone)]
struct Way {
    edges: Vec<EdgeRef>,
    /// For each parameter on the way that is one of the header's, which it is.
    positions: FxHashMap<Value, usize>,
}

pub fn restore_nests(scope: &mut Scope, f: &mut Function) {
    for _ in 0..MAX_LOOPS {
        let (cfg, runs) = (Cfg::new(f), scope.runs(f));
        let mut busy = cfg.order.iter().copied().filter(|&block| cfg.is_header(block) && runs[block] >= HOT_RUNS);
        let start = |header: Block| Way {
            edges: Vec::new(),
            positions: f.blocks[header].params.iter().copied().zip(0..).collect(),
        };
        let Some(way) = busy.find_map(|header| start(header).continued(f, &cfg, header)) else { return };
        way.make_nest(f, &cfg);
        simplify(f);
        settle_null_tests(scope, f);
        move_code(scope, f);
    }
}

impl Way {
    fn continued(&self, f: &Function, cfg: &Cfg, block: Block) -> Option<Self> {
        let data = &f.blocks[block];
        let is_test = data.insts.is_empty() && matches!(data.end, Terminator::Jump(_) | Terminator::Branch(..));
        (is_test && self.edges.len() < MAX_BLOCKS && self.edges.iter().all(|edge| edge.from != block)).then_some(())?;
        data.end.edges().iter().enumerate().find_map(|(index, edge)| {
            let mut way = self.clone();
            way.edges.push(EdgeRef { from: block, index });
            let passed = edge.args.iter().zip(&f.blocks[edge.to].params);
            way.positions.extend(passed.filter_map(|(arg, &param)| Some((param, *self.positions.get(arg)?))));
            way.continued(f, cfg, edge.to)
                .or_else(|| (way.is_run(f, cfg) && way.is_settled_on_entry(f, cfg)).then_some(way))
        })
    }

    fn ends(&self, f: &Function) -> [Block; 2] {
        [self.edges[0].from, self.edges[self.edges.len() - 1].get(f).to]
    }

    fn latches(&self, f: &Function, cfg: &Cfg) -> Vec<EdgeRef> {
        let [header, body] = self.ends(f);
        cfg.back_edges(header).filter(|latch| cfg.dominates(body, latch.from)).collect()
    }

    /// A trip that goes this way steps what the last test asks about, and leaves some other parameter alone.
    fn is_run(&self, f: &Function, cfg: &Cfg) -> bool {
        let ([header, body], latches) = (self.ends(f), self.latches(f, cfg));
        let is_always = |position: usize, is_stepped: bool| {
            latches.iter().all(|latch| {
                let next = latch.get(f).args[position];
                let next = if f[next].op == Op::Copy { f[next].args[0] } else { next };
                let before =
                    if is_stepped { f.as_binary_with_int(next, BinOp::Add).map(|(x, _)| x) } else { Some(next) };
                before.is_some_and(|before| self.positions.get(&before) == Some(&position))
            })
        };
        let tested = f.blocks[self.edges[self.edges.len() - 1].from].end.operands();
        let mut side_entries = self.edges[1..].iter().flat_map(|edge| &cfg.preds[edge.from]);
        !cfg.is_header(body)
            && !side_entries.any(|edge| cfg.dominates(body, edge.from))
            && !latches.is_empty()
            && tested.iter().filter_map(|value| self.positions.get(value)).any(|&position| is_always(position, true))
            && (0..f.blocks[header].params.len()).any(|position| is_always(position, false))
    }

    /// Constants decide where the first trip goes, so the outer loop will have one way in.
    fn is_settled_on_entry(&self, f: &Function, cfg: &Cfg) -> bool {
        let turn = |entry: EdgeRef| {
            let number = |value: Value| f.as_int(self.positions.get(&value).map_or(value, |&i| entry.get(f).args[i]));
            for (count, edge) in self.edges.iter().enumerate() {
                if let Terminator::Branch(pred, [a, b], _) = f.blocks[edge.from].end
                    && pred.holds(number(a)?, number(b)?, f[a].width) != (edge.index == 0)
                {
                    return Some(count);
                }
            }
            Some(self.edges.len())
        };
        let turns: Vec<_> = cfg.entry_edges(self.edges[0].from).map(turn).collect();
        turns.iter().all(|turn| turn.is_some() && *turn == turns[0])
    }

    /// The way in and the run each get a copy of the tests, and the run gets the body to itself.
    fn make_nest(&self, f: &mut Function, cfg: &Cfg) {
        let ([header, body], latches) = (self.ends(f), self.latches(f, cfg));
        let tests: Vec<_> = self.edges.iter().map(|edge| edge.from).collect();
        let mut is_copied = SecondaryMap::new();
        tests.iter().for_each(|&block| is_copied[block] = true);
        pass_out_of_blocks(f, &is_copied);
        let copy_for = |f: &mut Function, edges: &[EdgeRef]| {
            let copies = copy_body(f, &tests).0;
            let own: Vec<_> = self.edges.iter().map(|edge| EdgeRef { from: copies[&edge.from], ..*edge }).collect();
            own.windows(2).for_each(|pair| pair[0].get_mut(f).to = pair[1].from);
            edges.iter().for_each(|edge| edge.get_mut(f).to = own[0].from);
            own[own.len() - 1]
        };
        cfg.entry_edges(header).for_each(|entry| _ = copy_for(f, &[entry]));
        let again = copy_for(f, &latches);
        let others: Vec<_> = Cfg::new(f).preds[body].iter().copied().filter(|&edge| edge != again).collect();
        join_edges(f, body, others);
    }
}
