//! Moves the test at the top of a loop to the bottom, where LLVM left it because the bottom has a test already.
//!
//! `a..=b` begins each trip by testing a flag that the trip before computed. A search begins by testing its counter.

use super::dead_code::retain_params;
use super::headers::merge_filters;
use super::loop_copies::{copy_body, pass_results_out};
use super::simplify::simplify;
use super::{HOT_RUNS, Scope};
use crate::analysis::cfg::{Cfg, EdgeRef};
use crate::analysis::induction;
use crate::analysis::work::size;
use crate::ir::{Block, Builder, Function, Op, Pred, Terminator, Value};

const MAX_HEADER_SIZE: u128 = 6;
const MAX_LOOPS: usize = 32;

pub fn rotate_loops(_: &mut Scope, f: &mut Function) {
    merge_filters(f);
    let first = Cfg::new(f);
    let headers = first.order.iter().copied().filter(|&block| first.is_header(block));
    let chosen: Vec<_> =
        headers.filter_map(|header| Some((header, latches_to_redirect(f, &first, header)?))).take(MAX_LOOPS).collect();
    for (header, latches) in &chosen {
        pass_results_out(f, &Cfg::new(f), &[*header]);
        let copy = copy_body(f, &[*header]).0[header];
        latches.iter().for_each(|latch| latch.get_mut(f).to = copy);
    }
    if !chosen.is_empty() {
        simplify(f);
    }
    pass_what_the_test_chose(f);
}

/// `(a..=b).step_by(n)` sets its flag in the arms of a three-way comparison. This gives it the form of `a..=b`.
pub fn rotate_stepped_ranges(scope: &mut Scope, f: &mut Function) {
    let (cfg, runs) = (Cfg::new(f), scope.runs(f));
    let busy = cfg.order.iter().filter(|&&block| runs[block] >= HOT_RUNS);
    if busy.filter_map(|&block| compute_flag(f, &cfg, block)).take(MAX_LOOPS).count() > 0 {
        f.resolve_aliases();
        simplify(f);
        rotate_loops(scope, f);
    }
}

/// The block asks "below?", and if not the next asks "equal?". Those two answers then join, and pass which it was.
fn compute_flag(f: &mut Function, cfg: &Cfg, block: Block) -> Option<()> {
    let Terminator::Branch(pred, [position, end], [below, other]) = f.blocks[block].end.clone() else { return None };
    let second = &f.blocks[other.to];
    let Terminator::Branch(Pred::Eq, operands, [equal, above]) = second.end.clone() else { return None };
    let Terminator::Jump(stepped) = &f.blocks[below.to].end else { return None };
    let is_diamond =
        [below.to, other.to, equal.to].map(|to| cfg.preds[to].len()) == [1, 1, 2] && stepped.to == equal.to;
    let is_bare = second.params.is_empty() && second.insts.is_empty();
    (pred.unsigned() == Pred::ULt && operands == [position, end] && is_diamond && is_bare).then_some(())?;
    let index =
        (0..equal.args.len()).find(|&i| [stepped, &equal].map(|edge| f.as_int(edge.args[i])) == [Some(0), Some(1)])?;
    let flag = f.blocks[equal.to].params[index];
    let mut b = Builder::new(f, block);
    let is_last = b.compare(Pred::Eq, position, end);
    let is_last = b.resize(is_last, b.width(flag));
    b.branch(pred, end, position, above, other.clone());
    Builder::new(f, other.to).branch(Pred::Eq, position, end, equal.clone(), below);
    retain_params(f, &Cfg::new(f), equal.to, |param| param != flag);
    f.replace(flag, is_last);
    Some(())
}

fn latches_to_redirect(f: &Function, cfg: &Cfg, header: Block) -> Option<Vec<EdgeRef>> {
    let data = &f.blocks[header];
    let Terminator::Branch(_, [tested, bound], ref edges) = data.end else { return None };
    let latches: Vec<_> = cfg.back_edges(header).collect();
    let counts_up =
        || induction::counters(f, cfg, header).iter().any(|counter| counter.param == tested && counter.step == 1);
    let is_check = edges.iter().any(|edge| matches!(f.blocks[edge.to].end, Terminator::Unreachable));
    let is_fixed =
        f.is_constant(bound) || data.insts.is_empty() && !data.params.contains(&bound) && !is_check && counts_up();
    let index = data.params.iter().position(|&param| param == tested && is_fixed)?;
    let is_flag = latches.iter().all(|latch| matches!(f[latch.get(f).args[index]].op, Op::Compare(_)));
    let first_is_known = cfg.only_entry(header).is_some_and(|entry| f.is_constant(entry.get(f).args[index]));
    let leaves = edges.iter().any(|edge| !cfg.is_in_loop(edge.to, header));
    let is_small = size(f, &[header]) <= if is_flag { MAX_HEADER_SIZE } else { 3 };
    (leaves && is_small && latches.iter().all(|latch| !cfg.is_header(latch.from)) && (is_flag || first_is_known))
        .then_some(latches)
}

/// An edge that repeats an earlier `if`'s test carries that arm's value, not the `if`'s.
fn pass_what_the_test_chose(f: &mut Function) {
    let (cfg, homes) = (Cfg::new(f), f.homes());
    let test_on = |f: &Function, edge: EdgeRef| match f.blocks[edge.from].end {
        Terminator::Branch(pred, operands, _) => Some(([pred, pred.inverse()][edge.index], operands)),
        _ => None,
    };
    for edge in cfg.order.iter().filter(|&&block| cfg.is_header(block)).flat_map(|&header| cfg.back_edges(header)) {
        let Some(test) = test_on(f, edge) else { continue };
        for (position, arg) in edge.get(f).args.clone().into_iter().enumerate() {
            let join: Block = homes[arg];
            let Some(index) = f.blocks[join].params.iter().position(|&param| param == arg && !cfg.is_header(join))
            else {
                continue;
            };
            let test_of = |arm: EdgeRef| test_on(f, arm).or_else(|| test_on(f, cfg.only_entry(arm.from)?));
            let [a, b] = cfg.preds[join][..] else { continue };
            let is_chosen = |&[arm, other]: &[EdgeRef; 2]| {
                test_of(arm) == Some(test) && test_of(other) == Some((test.0.inverse(), test.1))
            };
            let Some([arm, _]) = [[a, b], [b, a]].into_iter().find(is_chosen) else { continue };
            let (chosen, is_above) = (arm.get(f).args[index], |value: Value| cfg.dominates(homes[value], join));
            let inst = f[chosen].clone();
            if is_above(chosen) {
                edge.get_mut(f).args[position] = chosen;
            } else if inst.op.is_movable() && inst.args.iter().all(|&arg| is_above(arg)) {
                edge.get_mut(f).args[position] =
                    Builder::new(f, edge.from).emit_with(inst.op, inst.width, &inst.args, inst.facts);
            }
        }
    }
}
