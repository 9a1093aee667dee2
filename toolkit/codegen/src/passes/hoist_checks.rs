//! Checks a small busy loop's indices once, before it starts.
//!
//! If every index will be in bounds, a copy of the loop without the checks runs. Otherwise the original runs, and
//! panics on the same trip as it always did.

use super::Scope;
use super::loop_copies::{add_variant, innermost_body};
use super::loops::add_counter;
use crate::analysis::cfg::Cfg;
use crate::analysis::frequency::doomed_blocks;
use crate::analysis::induction::{self, Limit};
use crate::analysis::work::size;
use crate::ir::{BinOp, Block, Function, Op, Pred, Terminator, Value};

const MAX_SIZE: u128 = 24;
const BUSY_RUNS: f32 = 100.0;

/// A block that ends by checking `index < length`.
struct Check {
    block: Block,
    index: Value,
    length: Value,
    /// The edge that it takes if all is well.
    passes: usize,
    /// The index is the counter with these added or subtracted.
    offsets: Vec<(BinOp, Value)>,
}

pub fn hoist_checks(scope: &mut Scope, f: &mut Function) {
    let (first, runs) = (Cfg::new(f), scope.runs(f));
    for &header in first.order.iter().filter(|&&block| first.is_header(block) && runs[block] >= BUSY_RUNS) {
        let (cfg, homes) = (Cfg::new(f), f.homes());
        let Some(body) = innermost_body(&cfg, header).filter(|body| size(f, body) <= MAX_SIZE) else { continue };
        let is_simple = |limit: &Limit| (limit.counter.step, limit.offset, f[limit.bound].width) == (1, 1, 2);
        let Some(limit) = induction::limits(f, &cfg, &homes, header).into_iter().find(is_simple) else { continue };
        let doomed = doomed_blocks(f, &cfg);
        let is_fixed = |value: Value| !body.contains(&homes[value]);
        let checks = body.iter().filter_map(|&block| {
            let Terminator::Branch(pred @ (Pred::ULt | Pred::UGe), [index, length], edges) = &f.blocks[block].end
            else {
                return None;
            };
            let passes = usize::from(*pred == Pred::UGe);
            let offsets = offsets(f, *index, limit.counter.param, &is_fixed)?;
            (doomed[edges[1 - passes].to] && is_fixed(*length)).then_some(Check {
                block,
                index: *index,
                length: *length,
                passes,
                offsets,
            })
        });
        let mut checks: Vec<_> = checks.collect();
        // The last test can then use the carry of the sum that the loop needs.
        checks.sort_by_key(|check| check.offsets.len());
        if cfg.only_entry(header).is_some() && !checks.is_empty() {
            add_unchecked_copy(f, header, limit, &checks);
        }
    }
}

fn offsets(
    f: &Function,
    value: Value,
    counter: Value,
    is_fixed: &impl Fn(Value) -> bool,
) -> Option<Vec<(BinOp, Value)>> {
    let (op, moving, fixed) = match (f[value].op, &f[value].args[..]) {
        _ if value == counter => return Some(Vec::new()),
        (Op::Binary(op @ (BinOp::Add | BinOp::Sub)), &[a, b]) if is_fixed(b) => (op, a, b),
        (Op::Binary(BinOp::Add), &[a, b]) if is_fixed(a) => (BinOp::Add, b, a),
        _ => return None,
    };
    let mut all = offsets(f, moving, counter, is_fixed)?;
    all.push((op, fixed));
    Some(all)
}

fn add_unchecked_copy(f: &mut Function, header: Block, limit: Limit, checks: &[Check]) {
    let mut indices = Vec::new();
    let (blocks, values) = add_variant(f, header, |b, checked| {
        for check in checks {
            let [first, end] = [limit.counter.start, limit.bound]
                .map(|counter| check.offsets.iter().fold(counter, |sum, &(op, value)| b.binary(op, sum, value)));
            // The first test fails if the index wraps round.
            let mut tests = vec![(Pred::ULt, first, end), (Pred::UGe, check.length, end)];
            // An index that trails one which is checked need only stay above zero.
            if let [(BinOp::Sub, distance)] = check.offsets[..]
                && checks.iter().any(|other| other.offsets.is_empty() && other.length == check.length)
            {
                tests = vec![(Pred::UGe, limit.counter.start, distance)];
            }
            for (pred, left, right) in tests {
                let next = b.f.add_block(&[]);
                b.branch(pred, left, right, next, checked);
                b.enter(next);
            }
            indices.extend((!check.offsets.is_empty()).then_some((check.index, first)));
        }
    });
    for check in checks {
        let end = &mut f.blocks[blocks[&check.block]].end;
        *end = Terminator::Jump(end.edges()[check.passes].clone());
    }
    // As a counter of its own, an index can become a pointer and Y.
    let cfg = Cfg::new(f);
    for (index, first) in indices {
        let counter = add_counter(f, &cfg, blocks[&header], first, 1);
        f.replace(values[&index], counter);
    }
    f.resolve_aliases();
}
