//! Keeps a variable as a value throughout a busy loop, where nothing that the loop calls can see it.
//!
//! It is then stored once, on the way out, and the loop's tests bound it as they would a local.

use std::collections::{BTreeMap, BTreeSet};

use super::HOT_RUNS;
use super::loop_copies::body_of;
use crate::analysis::call_graph::CallGraph;
use crate::analysis::cfg::{Cfg, EdgeRef};
use crate::analysis::escape::{Escape, Site};
use crate::analysis::frequency::{Frequencies, doomed_blocks};
use crate::analysis::ranges::Summaries;
use crate::ir::{Block, Builder, Function, Op, Program, Symbol, Value};
use crate::{Goal, Options};

/// In one function, since each takes a walk through it.
const MAX_VARIABLES: usize = 24;
/// Fewer would not pay for the load before the loop and the store after it.
const STORES_PER_ENTRY: f32 = 3.0;

/// A small object that is only loaded and stored whole, at its own address.
struct Variable {
    object: Symbol,
    width: u8,
    /// What all its readers agree on. One load's bound may hold for only one variant of an enum.
    at_most: Option<u16>,
    /// The functions that access it, or call one that does.
    seers: BTreeSet<Symbol>,
}

pub fn promote_variables(program: &mut Program, _: &mut Summaries, options: &Options) {
    if options.goal != Goal::Speed {
        return;
    }
    let graph = CallGraph::new(program);
    let (escape, calls) = (Escape::new(program, &graph), graph.call_counts(program));
    let mut counts = BTreeMap::<Symbol, usize>::new();
    for (&object, uses) in &escape.private {
        let size = program.symbols[object].size;
        let is_whole = |site: &Site| {
            let f = &program.functions[&site.function];
            let is_single = matches!(f[site.inst].op, Op::Load(_) | Op::Store(_));
            site.length(f) == Some(size) && (!is_single || f.is_constant(site.address(f)))
        };
        let users: BTreeSet<_> = uses.sites.iter().map(|site| graph.index[site.function]).collect();
        let is_interrupted = graph.contexts[1..].iter().any(|context| users.iter().any(|&user| context.contains(user)));
        if size > 4 || is_interrupted || !uses.flows.is_empty() || !uses.sites.iter().all(is_whole) {
            continue;
        }
        let sees = |&index: &usize| users.iter().any(|&user| user == index || graph.below[index].contains(user));
        let seers = (0..graph.bottom_up.len()).filter(sees).map(|index| graph.bottom_up[index]).collect();
        let is_store = |site: &&Site| matches!(program.functions[&site.function][site.inst].op, Op::Store(_));
        let bound = |site: &Site| program.functions[&site.function][site.inst].facts.at_most;
        let at_most =
            uses.sites.iter().filter(|site| !is_store(site)).try_fold(0, |most, site| Some(bound(site)?.max(most)));
        let variable = Variable { object, width: size as u8, at_most, seers };
        for name in uses.sites.iter().filter(is_store).map(|site| site.function).collect::<BTreeSet<_>>() {
            let count = counts.entry(name).or_default();
            *count += 1;
            if *count <= MAX_VARIABLES {
                variable.promote(program.functions.get_mut(&name).expect("a function"), &graph, calls[name]);
            }
        }
    }
}

impl Variable {
    fn is_accessed_by(&self, f: &Function, value: Value) -> bool {
        f[value].args.iter().any(|&arg| f[arg].op == Op::Address(self.object, 0))
    }

    /// It is more than a load or a store that reads or writes the variable.
    fn is_needed_in_memory(&self, f: &Function, graph: &CallGraph, value: Value) -> bool {
        !matches!(f[value].op, Op::Load(_) | Op::Store(_)) && self.is_accessed_by(f, value)
            || graph.targets(&f[value].op).iter().any(|callee| self.seers.contains(callee))
    }

    fn promote(&self, f: &mut Function, graph: &CallGraph, calls: f32) {
        let cfg = Cfg::new(f);
        let (frequencies, doomed) = (Frequencies::new(f, &cfg), doomed_blocks(f, &cfg));
        let (mut barred, mut is_read_in_panic) = (BTreeSet::new(), false);
        for (block, value) in f.insts() {
            let is_needed = self.is_needed_in_memory(f, graph, value);
            barred.extend(cfg.loops_around(block).filter(|_| is_needed));
            is_read_in_panic |= doomed[block] && (is_needed || self.is_accessed_by(f, value));
        }
        let mut stores = BTreeMap::<Block, f32>::new();
        for (block, _) in f.insts().filter(|&(_, v)| matches!(f[v].op, Op::Store(_)) && self.is_accessed_by(f, v)) {
            if let Some(outermost) = cfg.loops_around(block).take_while(|header| !barred.contains(header)).last() {
                *stores.entry(outermost).or_default() += frequencies.block[block];
            }
        }
        stores.retain(|&header, &mut runs| {
            let entries: f32 = cfg.entry_edges(header).map(|edge| frequencies.edge(edge)).sum();
            runs >= STORES_PER_ENTRY * entries && runs * calls >= HOT_RUNS
        });
        for header in stores.into_keys() {
            self.carry_round(f, header, |to| is_read_in_panic || !doomed[to]);
        }
        f.resolve_aliases();
    }

    fn carry_round(&self, f: &mut Function, header: Block, is_read_from: impl Fn(Block) -> bool) {
        let cfg = Cfg::new(f);
        let address = f.constant(Op::Address(self.object, 0), 2);
        for block in body_of(&cfg, header) {
            let mut now = f.add_param(block, self.width);
            for value in std::mem::take(&mut f.blocks[block].insts) {
                match f[value].op {
                    Op::Load(_) if f[value].args[0] == address => f.replace(value, now),
                    Op::Store(_) if f[value].args[1] == address => now = f[value].args[0],
                    _ => f.blocks[block].insts.push(value),
                }
            }
            for index in 0..f.blocks[block].end.edges().len() {
                let edge = EdgeRef { from: block, index }.get_mut(f);
                if cfg.is_in_loop(edge.to, header) {
                    edge.args.push(now);
                } else if is_read_from(edge.to) {
                    let exit = f.split_edge(block, index);
                    Builder::new(f, exit).store(now, address);
                }
            }
        }
        for entry in cfg.entry_edges(header) {
            let from = f.split_edge(entry.from, entry.index);
            let first = Builder::new(f, from).load(address, self.width);
            f.values[first].facts.at_most = self.at_most;
            EdgeRef { from, index: 0 }.get_mut(f).args.push(first);
        }
    }
}
