//! The ranges of each function's parameters and results.

use std::collections::{BTreeMap, BTreeSet};

use super::call_graph::CallGraph;
use super::interval::Interval;
use super::ranges::{Range, Ranges, Summaries};
use crate::ir::{Function, Op, Program, Symbol, Terminator};

pub fn summarise(program: &Program, graph: &CallGraph) -> Summaries {
    let mut summaries = Summaries::default();
    summarise_results(program, graph, &mut summaries);
    summarise_params(program, graph, &mut summaries);
    summarise_results(program, graph, &mut summaries);
    summaries
}

fn join(all: &mut BTreeMap<Symbol, Vec<Range>>, name: Symbol, new: &[Range]) {
    let known = all.entry(name).or_insert_with(|| new.to_vec());
    known.iter_mut().zip(new).for_each(|(old, &new)| *old = old.union(new));
}

fn summarise_results(program: &Program, graph: &CallGraph, summaries: &mut Summaries) {
    for &name in &graph.bottom_up {
        let Some(f) = program.functions.get(&name).filter(|f| !f.results.is_empty()) else { continue };
        let ranges = Ranges::new(f, name, &program.symbols, summaries);
        let mut results = BTreeMap::new();
        for &block in &ranges.cfg.order {
            if let Terminator::Return(values) = &f.blocks[block].end {
                join(&mut results, name, &values.iter().map(|&value| ranges.at(f, value, block)).collect::<Vec<_>>());
            }
        }
        summaries.results.extend(results);
    }
}

/// For each function whose callers are all known, the one that stands for it. Functions that the same indirect call
/// may reach take their arguments alike, so they share one.
fn leaders(program: &Program, graph: &CallGraph) -> BTreeMap<Symbol, Symbol> {
    let is_direct = |name: &&Symbol| !graph.escaping.contains(name);
    let mut leaders: BTreeMap<_, _> = program.functions.keys().filter(is_direct).map(|&name| (name, name)).collect();
    for f in program.functions.values() {
        for (_, call) in f.insts().filter(|&(_, value)| matches!(f[value].op, Op::CallIndirect(_))) {
            let targets = graph.targets(&f[call].op);
            if targets.iter().all(|target| !graph.has_fixed_arguments.contains(target)) {
                leaders.extend(targets.iter().map(|&target| (target, targets[0])));
            }
        }
    }
    leaders
}

/// Callers come first. Where they cannot, it assumes that the others pass nothing new, and tries again if they do.
fn summarise_params(program: &Program, graph: &CallGraph, summaries: &mut Summaries) {
    let leaders = leaders(program, graph);
    let mut is_assumed = BTreeSet::<Symbol>::new();
    for &caller in &graph.bottom_up {
        let is_unsure =
            |callee: &&Symbol| graph.index[**callee] >= graph.index[caller] || graph.escaping.contains(callee);
        is_assumed.extend(graph.callees[caller].iter().filter(is_unsure).filter_map(|callee| leaders.get(callee)));
    }
    let mut assumed = BTreeMap::<Symbol, Vec<Range>>::new();
    // What each function passes to its callees, given its present summary.
    let mut outgoing = BTreeMap::<Symbol, BTreeMap<Symbol, Vec<Range>>>::new();
    let mut is_last_round = is_assumed.is_empty();
    for rounds in 0.. {
        let (mut passed, mut uncalled) = (BTreeMap::<Symbol, Vec<Range>>::new(), Vec::new());
        for &name in graph.bottom_up.iter().rev().filter(|name| program.functions.contains_key(name)) {
            if let Some(leader) = leaders.get(&name) {
                let Some(params) = assumed.get(leader).or(passed.get(leader)).cloned() else {
                    uncalled.push(leader);
                    continue;
                };
                if is_assumed.contains(leader) {
                    assumed.insert(*leader, params.clone());
                }
                if summaries.params.insert(name, params.clone()) != Some(params) {
                    outgoing.remove(&name);
                }
            }
            let own = outgoing.entry(name).or_insert_with(|| arguments(program, graph, summaries, &leaders, name));
            own.iter().for_each(|(&leader, args)| join(&mut passed, leader, args));
        }
        if is_last_round {
            return;
        }
        passed.retain(|leader, _| is_assumed.contains(leader));
        // Nothing is known yet of what those pass on.
        is_last_round = !uncalled.into_iter().any(|leader| passed.contains_key(leader));
        for (&leader, args) in &passed {
            for (old, &new) in assumed.entry(leader).or_insert_with(|| args.clone()).iter_mut().zip(args) {
                if old.union(new) != *old {
                    let stops =
                        if rounds < MAX_CAREFUL_ROUNDS { stops(&program.functions[&leader]) } else { Vec::new() };
                    (*old, is_last_round) = (widened(old.union(new), &stops), false);
                }
            }
        }
        // What is passed under assumptions that hold is itself true, and often tighter.
        if is_last_round {
            assumed.extend(passed);
        }
    }
}

const MAX_CAREFUL_ROUNDS: u32 = 3;

/// The numbers that the function compares with. Recursion often ends at one.
fn stops(f: &Function) -> Vec<u128> {
    let ends = f.reverse_postorder().into_iter().flat_map(|block| f.blocks[block].end.operands());
    ends.filter_map(|&operand| f.as_int(operand)).collect()
}

fn widened(range: Range, stops: &[u128]) -> Range {
    let Interval { width, .. } = range.offset;
    let stop = stops.iter().filter(|&&stop| stop >= range.offset.max() && range.base.is_none()).min();
    Range { offset: stop.map_or(Interval::full(width), |&stop| Interval::new(0, stop, width)), ..range }
}

fn arguments(
    program: &Program,
    graph: &CallGraph,
    summaries: &Summaries,
    leaders: &BTreeMap<Symbol, Symbol>,
    name: Symbol,
) -> BTreeMap<Symbol, Vec<Range>> {
    let f = &program.functions[&name];
    let ranges = std::cell::LazyCell::new(|| Ranges::new(f, name, &program.symbols, summaries));
    let mut passed = BTreeMap::new();
    for (block, value) in f.insts() {
        if let Some(&leader) = graph.targets(&f[value].op).first().and_then(|callee| leaders.get(callee)) {
            let args = f[value].args.iter().take(program.functions[&leader].params().len());
            join(&mut passed, leader, &args.map(|&arg| ranges.at(f, arg, block)).collect::<Vec<_>>());
        }
    }
    passed
}
