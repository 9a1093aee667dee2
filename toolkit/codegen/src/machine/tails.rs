//! Shares code that is the same, and repeats a short test where that saves a busy jump.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::dataflow::is_skippable;
use super::{End, Graph, Instr, Label, Node};
use crate::ir::Source;

/// Calls that never return stay apart if `keep_traps`, so that each return address still names its line.
pub fn merge_equal_nodes(graph: &mut Graph, keep_traps: bool) {
    let mut seen = FxHashMap::<(Vec<Instr>, End), Label>::default();
    let mut twins = SecondaryMap::<Label, Option<Label>>::new();
    let order = graph.reachable();
    for &label in order[1..].iter().rev() {
        let node = &mut graph.nodes[label];
        node.end.targets_mut().iter_mut().for_each(|to| *to = twins[*to].unwrap_or(*to));
        if keep_traps && node.end == End::Unreachable {
            continue;
        }
        let instrs = node.instrs.iter().map(|&instr| Instr { source: Source::UNKNOWN, ..instr }).collect();
        let (runs, taken) = (node.runs, node.taken);
        let twin = *seen.entry((instrs, node.end.clone())).or_insert(label);
        // Sharing may cost a jump where the node would have been fallen into.
        if twin != label && (graph.nodes[label].instrs.len() > 2 || !matches!(graph.nodes[label].end, End::Branch(..)))
        {
            twins[label] = Some(twin);
            graph.nodes[twin].runs += runs;
            graph.nodes[twin].taken += taken;
        }
    }
    for label in order {
        graph.nodes[label].end.targets_mut().iter_mut().for_each(|to| *to = twins[*to].unwrap_or(*to));
    }
}

/// Nodes that end alike share that end. All but one of them had to jump anyway.
pub fn share_ends(graph: &mut Graph) {
    /// Bounds the quadratic work.
    const MAX_PARTNERS: usize = 12;
    let mut alike = FxHashMap::<End, Vec<Label>>::default();
    for label in graph.reachable() {
        let end = graph.nodes[label].end.clone();
        let jump_bytes = match end {
            End::Jump(_) => 0,
            End::Return(_) | End::Branch(..) => 2,
            _ => continue,
        };
        let others = alike.entry(end).or_default();
        let ends = others.iter().rev().take(MAX_PARTNERS).map(|&other| (common_end(graph, label, other), other));
        let bytes = |length: usize| {
            let instrs = graph.nodes[label].instrs.iter().rev().take(length);
            instrs.map(|instr| u32::from(instr.mnemonic.bytes(instr.mode, instr.is_slot))).sum::<u32>()
        };
        let Some((length, other)) = ends.max().filter(|&(length, _)| bytes(length) > jump_bytes) else {
            others.push(label);
            continue;
        };
        let runs = graph.nodes[label].runs;
        let first = graph.nodes[other].instrs.len() - length;
        let shared = Node { instrs: graph.nodes[other].instrs.split_off(first), ..graph.nodes[other].clone() };
        let shared = graph.nodes.push(Node { runs: shared.runs + runs, ..shared });
        let own = &mut graph.nodes[label].instrs;
        own.truncate(own.len() - length);
        [label, other].into_iter().for_each(|label| graph.nodes[label].end = End::Jump(shared));
        others.retain(|&own| own != other);
        others.push(shared);
    }
}

/// How many of their last instructions the nodes have in common.
fn common_end(graph: &Graph, a: Label, b: Label) -> usize {
    let [a, b] = [a, b].map(|label| &graph.nodes[label].instrs);
    let is_same = |(x, y): &(&Instr, &Instr)| Instr { source: y.source, ..**x } == **y;
    let length = a.iter().rev().zip(b.iter().rev()).take_while(is_same).count();
    let is_whole = |&length: &usize| [a, b].iter().all(|instrs| !is_skippable(instrs, instrs.len() - length));
    (1..=length).rev().find(is_whole).unwrap_or(0)
}

/// Only one predecessor can fall into a node. The other busy ones get their own copy, if it is just a test.
pub fn repeat_short_tests(graph: &mut Graph) {
    const BUSY_RUNS: f64 = 200.0;
    let mut jumps: Vec<_> =
        graph.reachable().into_iter().filter(|&label| graph.nodes[label].runs >= BUSY_RUNS).collect();
    jumps.sort_by(|&a, &b| graph.nodes[b].runs.total_cmp(&graph.nodes[a].runs));
    let mut is_fallen_into = SecondaryMap::<Label, bool>::new();
    for from in jumps {
        let End::Jump(to) = graph.nodes[from].end else { continue };
        let test = graph.nodes[to].clone();
        if std::mem::replace(&mut is_fallen_into[to], true)
            && test.instrs.len() <= 2
            && matches!(test.end, End::Branch(..))
        {
            let node = &mut graph.nodes[from];
            node.instrs.extend(test.instrs);
            (node.end, node.taken) = (test.end, node.runs * test.taken / test.runs.max(f64::MIN_POSITIVE));
        }
    }
}
