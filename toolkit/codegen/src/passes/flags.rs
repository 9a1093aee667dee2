//! Turns arithmetic on the outcome of a comparison into an `if`.
//!
//! Making a comparison a number takes six cycles and five bytes, so `count += usize::from(a == b)` is better a branch.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::Scope;
use crate::analysis::cfg::{Cfg, EdgeRef};
use crate::ir::{BinOp, Block, Builder, Function, Op, Pred, Value, rewrite};

pub fn branch_on_flags(_: &mut Scope, f: &mut Function) {
    sink_into_edges(f);
    let uses = f.use_counts();
    let mut tests = FxHashMap::default();
    rewrite(f, |b, block, value| match (b.f[value].op, &b.f[value].args[..]) {
        (Op::Binary(op), &[x, y]) => {
            let swapped = |b: &mut Builder| op.commutes().then(|| choose(b, &uses, op, y, x))?;
            choose(b, &uses, op, x, y).or_else(|| swapped(b))
        }
        (Op::Compare(pred), &[x, y]) => {
            tests.entry((block, pred, x, y)).or_insert(value);
            None
        }
        // A `min` or `max` can share the test that chose something else by the same two values.
        (Op::Select, &[condition, yes, no]) => {
            let (Op::Compare(pred), &[x, y]) = (b.f[condition].op, &b.f[condition].args[..]) else { return None };
            let is_extreme = !pred.is_equality() && [[x, y], [y, x]].contains(&[yes, no]) && uses[condition] == 1;
            let other = |pred: Pred| tests.get(&(block, pred, y, x)).copied().filter(|_| is_extreme);
            let shared = other(pred).map(|test| (test, no, yes)).or(other(pred.inverse()).map(|test| (test, yes, no)));
            // Failing that, the newer value is more likely to be in a register, and either side may win a tie.
            let place = |value: Value| b.f.blocks[block].insts.iter().rposition(|&own| own == value);
            let is_newer = is_extreme && place(y) > place(x) && tests.get(&(block, pred, x, y)) == Some(&condition);
            let (test, yes, no) = shared.or_else(|| is_newer.then(|| (b.compare(pred, y, x), no, yes)))?;
            tests.remove(&(block, pred, x, y));
            Some(b.select(test, yes, no))
        }
        _ => None,
    });
}

/// `x op flag` as a choice, if `flag` is a comparison that has been made a number for this alone.
fn choose(b: &mut Builder, uses: &SecondaryMap<Value, u32>, op: BinOp, x: Value, flag: Value) -> Option<Value> {
    if let (Op::Select, &[test, yes, no]) = (b.f[flag].op, &b.f[flag].args[..])
        && matches!(op, BinOp::Add | BinOp::Sub | BinOp::Or | BinOp::Xor)
        && uses[flag] == 1
        && !b.f.is_constant(x)
        && [yes, no].iter().any(|&arm| b.f.as_int(arm) == Some(0))
    {
        let [yes, no] = [yes, no].map(|arm| b.binary(op, x, arm));
        return Some(b.select(test, yes, no));
    }
    let (shifted, bits) = b.f.as_binary_with_int(flag, BinOp::Shl).unwrap_or((flag, 0));
    let test = if b.f[shifted].op == Op::ZExt { b.f[shifted].args[0] } else { shifted };
    let is_private = [flag, shifted].iter().all(|&step| step == test || uses[step] == 1);
    (matches!(b.f[test].op, Op::Compare(_)) && is_private && !b.f.is_constant(x)).then_some(())?;
    let [zero, one] = [0, 1u128.unbounded_shl(bits as u32)].map(|number| b.int(number, b.width(x)));
    match op {
        // The carry rotates into a doubled value for nothing.
        BinOp::Add | BinOp::Or if bits == 0 && matches!(b.f.as_binary_with_int(x, BinOp::Shl), Some((_, 1))) => None,
        BinOp::Or if bits == 0 && b.is_boolean(x) => Some(b.select(test, one, x)),
        BinOp::And if bits == 0 => {
            let kept = b.binary(op, x, one);
            Some(b.select(test, kept, zero))
        }
        BinOp::Add | BinOp::Sub | BinOp::Or | BinOp::Xor => {
            let changed = b.binary(op, x, one);
            Some(b.select(test, changed, x))
        }
        _ => None,
    }
}

/// Where an edge passes zero only for it to be added to something, the other edges do the adding.
fn sink_into_edges(f: &mut Function) {
    let (cfg, homes, uses) = (Cfg::new(f), f.homes(), f.use_counts());
    for &block in cfg.order[1..].iter().filter(|&&block| !cfg.is_header(block)) {
        let mut edges = cfg.preds[block].clone();
        for value in f.blocks[block].insts.clone() {
            let (Op::Binary(op @ (BinOp::Add | BinOp::Sub | BinOp::Or | BinOp::Xor)), &[x, y]) =
                (f[value].op, &f[value].args[..])
            else {
                continue;
            };
            let passed = |&[other, operand]: &[Value; 2]| {
                let param = if f[operand].op == Op::ZExt { f[operand].args[0] } else { operand };
                let index = f.blocks[block].params.iter().position(|&own| own == param)?;
                let others = edges.iter().filter(|edge| f.as_int(edge.get(f).args[index]) != Some(0)).count();
                let is_private = uses[param] == 1 && uses[operand] == 1;
                (is_private && homes[other] != block && others < edges.len().min(3)).then_some((other, index))
            };
            let Some((other, index)) = [[x, y], [y, x]][..1 + usize::from(op.commutes())].iter().find_map(passed)
            else {
                continue;
            };
            edges.iter_mut().for_each(|edge| compute_on(f, edge, op, f.resolve(other), index));
            let result = f.add_param(block, f[value].width);
            f.replace(value, result);
        }
    }
    f.resolve_aliases();
}

fn compute_on(f: &mut Function, edge: &mut EdgeRef, op: BinOp, left: Value, index: usize) {
    let from: Block = f.split_edge(edge.from, edge.index);
    *edge = EdgeRef { from, index: 0 };
    let right = f.resolve(edge.get(f).args[index]);
    let mut b = Builder::new(f, from);
    let right = b.resize(right, b.width(left));
    let result = b.binary(op, left, right);
    edge.get_mut(f).args.push(result);
}
