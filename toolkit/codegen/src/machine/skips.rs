//! Makes a node of each busy instruction that a branch skips, so that layout and the flag clean-up can see it.

use super::{End, Graph, Mnemonic, Mode, Node};

const BUSY_RUNS: f64 = 20.0;

pub fn open_skips(graph: &mut Graph) {
    for label in graph.reachable().into_iter().filter(|&label| graph.nodes[label].runs >= BUSY_RUNS).collect::<Vec<_>>()
    {
        while let Some(position) = graph.nodes[label].instrs.iter().rposition(|instr| instr.mode == Mode::Skip) {
            let node = &mut graph.nodes[label];
            let (rest, skipped) = (node.instrs.split_off(position + 2), node.instrs.split_off(position + 1));
            let branch = node.instrs.pop().expect("the branch");
            // A byte seldom wraps to zero, and a signed comparison seldom overflows.
            let chance = if matches!(branch.mnemonic, Mnemonic::Bne | Mnemonic::Bvc) { 0.02 } else { 0.6 };
            let after = Node { instrs: rest, ..node.clone() };
            let (runs, depth, source) = (after.runs, after.depth, branch.source);
            let after = graph.nodes.push(after);
            let skipped =
                Node { instrs: skipped, end: End::Jump(after), runs: runs * chance, depth, source, ..Node::default() };
            let skipped = graph.nodes.push(skipped);
            let node = &mut graph.nodes[label];
            (node.end, node.taken, node.source) =
                (End::Branch(branch.mnemonic, [after, skipped]), runs * (1.0 - chance), source);
        }
    }
}
