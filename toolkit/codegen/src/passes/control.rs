//! Turns selects, `&&`, `||` and switches into branches and jump tables.
//!
//! A 6502 has no conditional move, and a branch costs it only two or three cycles.

use super::Scope;
use crate::Goal;
use crate::ir::{BinOp, Block, Builder, Edge, Function, Op, Pred, Terminator, Value, rewrite};

pub fn expand_control(scope: &mut Scope, f: &mut Function) {
    expand_selects(f);
    let uses = f.use_counts();
    for block in f.reverse_postorder() {
        let mut b = Builder::new(f, block);
        match b.f.blocks[block].end.clone() {
            Terminator::Switch(value, cases, mut edges) => {
                let default = edges.pop().expect("a default edge");
                let mut cases: Vec<_> = cases.into_iter().zip(edges).collect();
                cases.sort_by_key(|&(case, _)| case);
                let table_from = if scope.options.goal == Goal::Speed { 6 } else { 8 };
                Switch { value, default, table_from }.emit(&mut b, &cases);
            }
            Terminator::Branch(pred, [condition, zero], [yes, no])
                if pred.is_equality() && b.f.as_int(zero) == Some(0) =>
            {
                let edges = if pred == Pred::Ne { [yes, no] } else { [no, yes] };
                short_circuit(&mut b, condition, edges, &|value| uses[value] == 1);
            }
            _ => {}
        }
    }
}

fn expand_selects(f: &mut Function) {
    // The last diamond, while nothing follows it: its condition, the block that branches, and the join.
    let mut open: Option<(Value, Block, Block)> = None;
    rewrite(f, |b, _, value| {
        let (Op::Select, &[condition, yes, no]) = (b.f[value].op, &b.f[value].args[..]) else { return None };
        let can_share = |&(tested, _, join): &(Value, Block, Block)| {
            let data = &b.f.blocks[join];
            tested == condition
                && join == b.block
                && data.insts.is_empty()
                && !data.params.contains(&yes)
                && !data.params.contains(&no)
        };
        let (_, fork, join) = open.filter(can_share).unwrap_or_else(|| {
            let (fork, join) = (b.block, b.f.add_block(&[]));
            b.branch_int(Pred::Ne, condition, 0, join, join);
            b.enter(join);
            (condition, fork, join)
        });
        open = Some((condition, fork, join));
        let result = b.f.add_value(Op::Param, b.width(value), &[], b.source);
        b.f.blocks[join].params.push(result);
        b.f.blocks[fork].end.edges_mut().iter_mut().zip([yes, no]).for_each(|(edge, arg)| edge.args.push(arg));
        Some(result)
    });
}

fn short_circuit(b: &mut Builder, condition: Value, [yes, no]: [Edge; 2], is_private: &impl Fn(Value) -> bool) {
    let inst = b.f[condition].clone();
    let splits = is_private(condition) && b.is_boolean(condition) && inst.args.iter().all(|&arg| b.is_boolean(arg));
    match inst.op {
        Op::Binary(BinOp::Xor) if splits && b.f.as_int(inst.args[1]) == Some(1) => {
            short_circuit(b, inst.args[0], [no, yes], is_private)
        }
        Op::Binary(op @ (BinOp::And | BinOp::Or)) if splits => {
            let second = b.f.add_block(&[]);
            let first_edges = if op == BinOp::And { [second.into(), no.clone()] } else { [yes.clone(), second.into()] };
            short_circuit(b, inst.args[0], first_edges, is_private);
            b.enter(second);
            short_circuit(b, inst.args[1], [yes, no], is_private);
        }
        _ => b.branch_int(Pred::Ne, condition, 0, yes, no),
    }
}

struct Switch {
    value: Value,
    default: Edge,
    /// A table costs 19 cycles, and a test that fails costs 4.
    table_from: usize,
}

impl Switch {
    /// `cases` is sorted.
    fn emit(&self, b: &mut Builder, cases: &[(u128, Edge)]) {
        let runs: Vec<_> = cases.chunk_by(|(a, x), (b, y)| a + 1 == *b && x == y).collect();
        let Some((first, last)) = cases.first().zip(cases.last()).map(|(first, last)| (first.0, last.0)) else {
            return b.end(Terminator::Jump(self.default.clone()));
        };
        let next = b.f.add_block(&[]);
        if runs.len() >= self.table_from && last - first < 255.min(runs.len() as u128 * 3) {
            // Two spare entries are cheaper than a subtraction.
            let first = if first <= 2 { 0 } else { first };
            let index = self.test_range(b, first, last, next.into(), self.default.clone());
            b.enter(next);
            let mut edges = Vec::new();
            let entries = (first..=last).map(|key| {
                let edge = cases.iter().find(|&&(case, _)| case == key).map_or(&self.default, |(_, edge)| edge);
                edges.iter().position(|known| known == edge).unwrap_or_else(|| {
                    edges.push(edge.clone());
                    edges.len() - 1
                })
            });
            let (entries, index) = (entries.collect(), b.resize(index, 1));
            b.end(Terminator::Table(index, entries, edges));
        } else if runs.len() > 4 {
            let (low, high) = cases.split_at(runs[..runs.len() / 2].iter().map(|run| run.len()).sum());
            let above = b.f.add_block(&[]);
            b.branch_int(Pred::ULt, self.value, high[0].0, next, above);
            for (block, half) in [(next, low), (above, high)] {
                b.enter(block);
                self.emit(b, half);
            }
        } else {
            let (run, rest) = cases.split_at(runs[0].len());
            match run {
                [(only, edge)] => b.branch_int(Pred::Eq, self.value, *only, edge.clone(), next),
                _ => drop(self.test_range(b, first, run[run.len() - 1].0, run[0].1.clone(), next.into())),
            }
            b.enter(next);
            self.emit(b, rest);
        }
    }

    /// Branches on whether the value is in `first..=last`, and returns its distance from `first`.
    fn test_range(&self, b: &mut Builder, first: u128, last: u128, inside: Edge, outside: Edge) -> Value {
        let distance = b.binary_int(BinOp::Sub, self.value, first);
        let greatest = b.int(last - first, b.width(distance));
        b.branch(Pred::UGe, greatest, distance, inside, outside);
        distance
    }
}
