//! Makes a counter of an index that is another counter added to or taken from something fixed, as in a reversal.

use std::collections::BTreeSet;

use super::loops::add_counter;
use super::{HOT_RUNS, Scope};
use crate::analysis::cfg::Cfg;
use crate::analysis::induction::{self, Counter};
use crate::ir::{BinOp, Builder, Function, Op, Value};

const MAX_STEPS: usize = 6;

pub fn step_indices(scope: &mut Scope, f: &mut Function) {
    let (old, runs) = (f.clone(), scope.runs(f));
    let (cfg, homes) = (Cfg::new(f), f.homes());
    let accesses = old.insts().filter(|&(_, value)| matches!(old[value].op, Op::Load(_) | Op::Store(_)));
    let indices: BTreeSet<_> = accesses.filter_map(|(_, access)| old.address_of(access).get(1).copied()).collect();
    for index in indices {
        let is_busy = |&header: &_| runs[header] >= HOT_RUNS && runs[homes[index]] >= runs[header] * 0.7;
        let Some(header) = cfg.header[homes[index]].filter(is_busy) else { continue };
        let is_fixed = |value: Value| !cfg.is_in_loop(homes[value], header);
        let Some((counter, steps, sign)) = derivation(&old, index, &induction::counters(&old, &cfg, header), is_fixed)
        else {
            continue;
        };
        // A constant goes into the address for nothing.
        if sign < 0
            || steps.iter().any(|&step| old[step].args.iter().any(|&arg| is_fixed(arg) && !old.is_constant(arg)))
        {
            let mut b = Builder::new(f, cfg.dominator[header]);
            let first = steps.iter().rev().fold(counter.start, |before, &step| {
                let args: Vec<_> = old[step].args.iter().map(|&arg| if is_fixed(arg) { arg } else { before }).collect();
                b.push(old[step].op, old[step].width, &args)
            });
            let own = add_counter(f, &cfg, header, first, sign * counter.step);
            f.replace(index, own);
        }
    }
    f.resolve_aliases();
}

/// The counter that the byte follows, the steps back to it, and whether it goes the same way (1) or the other (-1).
fn derivation(
    f: &Function,
    mut value: Value,
    counters: &[Counter],
    is_fixed: impl Fn(Value) -> bool,
) -> Option<(Counter, Vec<Value>, i128)> {
    let (mut steps, mut sign) = (Vec::new(), 1);
    while steps.len() < MAX_STEPS {
        if let Some(&counter) = counters.iter().find(|counter| counter.param == value && counter.step.abs() == 1) {
            return Some((counter, steps, sign));
        }
        steps.push(value);
        (value, sign) = match (f[value].op, &f[value].args[..]) {
            (Op::ZExt | Op::Extract(0), &[x]) => (x, sign),
            (Op::Binary(BinOp::Add | BinOp::Sub), &[x, y]) if is_fixed(y) => (x, sign),
            (Op::Binary(BinOp::Add), &[x, y]) if is_fixed(x) => (y, sign),
            (Op::Binary(BinOp::Sub), &[x, y]) if is_fixed(x) => (y, -sign),
            (Op::Binary(BinOp::Xor), &[x, y]) if f.as_int(y).is_some_and(|bits| bits as u8 == 0xFF) => (x, -sign),
            _ => return None,
        };
    }
    None
}
