//! Tables for arithmetic without branches.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;

use super::evaluate::{Evaluator, Sources, cycles};
use super::{Column, ENTRY_CYCLES, INDEX_CYCLES, domain};
use crate::ir::{BinOp, Block, Function, Op, Value, rewrite};
use crate::passes::{HOT_RUNS, Scope};

/// These would soon be calls, which cannot be looked into.
pub fn tabulate_divisions(scope: &mut Scope, f: &mut Function) {
    let divides = |op: Op| matches!(op, Op::Binary(BinOp::UDiv | BinOp::URem | BinOp::SDiv | BinOp::SRem));
    if f.insts().any(|(_, value)| divides(f[value].op)) {
        tabulate(scope, f, |op, is_address| divides(op) && !is_address);
    }
}

/// Once addressing is chosen, an address that is still computed can be in a table too.
pub fn tabulate_expressions(scope: &mut Scope, f: &mut Function) {
    tabulate(scope, f, |_, _| true);
}

struct Choice {
    gain: f32,
    index: Value,
    first: u128,
    column: Column,
    replaced: Vec<Value>,
}

/// `is_wanted(op, is_address)` must hold for one of the instructions that a table replaces.
fn tabulate(scope: &mut Scope, f: &mut Function, is_wanted: impl Fn(Op, bool) -> bool) {
    let runs = scope.runs(f);
    let busy: Vec<_> = f.insts().filter(|&(block, _)| runs[block] >= HOT_RUNS).collect();
    if busy.is_empty() {
        return;
    }
    let symbols = &scope.program.symbols;
    let (sources, homes, mut uses) = (Sources::new(f, symbols), f.homes(), f.use_counts());
    let ranges = std::cell::LazyCell::new(|| scope.ranges(f));
    let choice = |uses: &SecondaryMap<Value, u32>, block: Block, value: Value, index: Value| {
        let replaced = only_needed_for(f, uses, value, index);
        let spent: f32 = replaced.iter().map(|&value| cycles(f, value) * runs[homes[value]].min(runs[block])).sum();
        let saved = |tables: f32| spent - (INDEX_CYCLES + ENTRY_CYCLES * tables) * runs[block];
        let domain = (saved(1.0) > 0.0).then(|| domain(f, &ranges, index, block))??;
        let gain = |tables: f32| saved(tables) - scope.byte_price * tables * domain.clone().count() as f32;
        (gain(1.0) > 0.0).then_some(())?;
        let entries = domain.clone().map(|number| Evaluator::new(f, symbols, index, number).get(value));
        let column =
            Column { entries: entries.map(|entry| entry.map(Some)).collect::<Option<_>>()?, width: f[value].width };
        let is_address = column.known().any(|(symbol, _)| symbol.is_some());
        let choice = Choice { gain: gain(column.tables()), index, first: *domain.start(), column, replaced };
        (choice.gain > 0.0 && choice.replaced.iter().any(|&value| is_wanted(f[value].op, is_address))).then_some(choice)
    };
    let mut chosen = BTreeMap::new();
    for &(block, value) in busy.iter().rev().filter(|&&(_, value)| !matches!(f[value].op, Op::ZExt | Op::Compare(_))) {
        let indices = sources.chain(value).skip(1).filter(|_| uses[value] > 0);
        let choices = indices.filter_map(|index| choice(&uses, block, value, index));
        if let Some(best) = choices.max_by(|a, b| a.gain.total_cmp(&b.gain)) {
            best.replaced.iter().flat_map(|&gone| &f[gone].args).for_each(|&arg| uses[arg] -= 1);
            uses[best.index] += 1;
            chosen.insert(value, best);
        }
    }
    rewrite(f, |b, _, value| {
        let Choice { index, first, column, .. } = chosen.get(&value)?;
        let index = b.f.resolve(*index);
        Some(column.look_up(b, &mut scope.program.symbols, index, *first))
    });
}

/// The instructions after `index` that nothing but `value` needs, with `value` itself.
fn only_needed_for(f: &Function, uses: &SecondaryMap<Value, u32>, value: Value, index: Value) -> Vec<Value> {
    let (mut found, mut seen) = (vec![value], BTreeMap::<Value, u32>::new());
    let mut next = 0;
    while let Some(&user) = found.get(next) {
        for &arg in f[user].args.iter().filter(|&&arg| arg != index && !f.is_constant(arg)) {
            let count = seen.entry(arg).or_default();
            *count += 1;
            found.extend((*count == uses[arg]).then_some(arg));
        }
        next += 1;
    }
    found
}
