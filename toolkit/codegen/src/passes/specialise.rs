//! Gives a busy function a copy for each object that it works on, and for each number that it branches on.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::simplify::simplify;
use super::whole_program::propagate_constants;
use crate::analysis::call_graph::CallGraph;
use crate::analysis::cfg::Cfg;
use crate::analysis::frequency::Frequencies;
use crate::analysis::ranges::Summaries;
use crate::analysis::work::{per_call, size};
use crate::ir::{BinOp, Function, Op, Program, Symbol, SymbolKind, Symbols, Value};
use crate::{Goal, Options};

/// A copy must be expected to run this many times its size.
const BUSY_RUNS: f32 = 40.0;
const MAX_COPIES: usize = 4;
/// For the copies of one function, and for all together.
const MAX_GROWTH: u128 = 400;
const MAX_TOTAL_GROWTH: u128 = 800;

struct Call {
    caller: Symbol,
    inst: Value,
    runs: f32,
    constants: Vec<Option<Op>>,
}

pub fn specialise(program: &mut Program, summaries: &mut Summaries, options: &Options) {
    if options.goal != Goal::Speed {
        return;
    }
    let graph = CallGraph::new(program);
    let counts = graph.call_counts(program);
    let mut calls = BTreeMap::<Symbol, Vec<Call>>::new();
    let lenders = lenders(program);
    let mut room = MAX_TOTAL_GROWTH;
    for &name in graph.bottom_up.iter().rev() {
        let Some(f) = program.functions.get(&name) else { continue };
        let can_copy = !graph.escaping.contains(&name) && !graph.is_reentered(name) && !lenders.contains(&name);
        let own = calls.remove(&name).filter(|_| can_copy);
        let own_size = size(f, &f.reverse_postorder());
        let mut groups = busy_groups(f, &program.symbols, own_size, own.unwrap_or_default(), counts[name]);
        let growth = own_size * groups.len() as u128;
        if groups.len() > MAX_COPIES || growth > room.min(MAX_GROWTH + own_size) {
            groups.clear();
        }
        room -= own_size * groups.len() as u128;
        let mut versions = vec![(name, counts[name])];
        for group in groups {
            let (copy, runs) = (copy(program, name, &group[0].constants), group.iter().map(|call| call.runs).sum());
            for call in group {
                program.functions.get_mut(&call.caller).expect("a function").values[call.inst].op = Op::Call(copy);
            }
            versions[0].1 -= runs;
            versions.push((copy, runs));
        }
        for (caller, runs) in versions {
            let f = &program.functions[&caller];
            let frequencies = Frequencies::new(f, &Cfg::new(f));
            for (block, inst) in f.insts() {
                let Op::Call(callee) = f[inst].op else { continue };
                let constants = f[inst].args.iter().map(|&arg| f.is_constant(arg).then_some(f[arg].op)).collect();
                calls.entry(callee).or_default().push(Call {
                    caller,
                    inst,
                    runs: runs * frequencies.block[block],
                    constants,
                });
            }
        }
    }
    if room < MAX_TOTAL_GROWTH {
        program.remove_unreachable_code();
        propagate_constants(program, summaries, options);
    }
}

/// The functions with a local that another function names. A copy's local would be elsewhere.
fn lenders(program: &Program) -> BTreeSet<Symbol> {
    let named_by = |&user: &Symbol| {
        let owners = program.references(user).into_iter().filter_map(|(symbol, _)| program.symbols[symbol].owner());
        owners.filter(move |&owner| owner != user)
    };
    program.functions.keys().flat_map(named_by).collect()
}

/// The calls that are worth a copy, by the constants that it would have.
fn busy_groups(f: &Function, symbols: &Symbols, own_size: u128, calls: Vec<Call>, all_runs: f32) -> Vec<Vec<Call>> {
    let cfg = Cfg::new(f);
    let frequencies = Frequencies::new(f, &cfg);
    let work = per_call(f);
    let decides = |param: Value| {
        let is_slow = |op: Op| matches!(op, Op::Binary(op) if op.is_shift() || matches!(op, BinOp::Mul | BinOp::UDiv | BinOp::URem));
        let tests = cfg.order.iter().filter(|&&block| f.blocks[block].end.operands().first() == Some(&param));
        let slow =
            f.insts().filter(|&(_, value)| is_slow(f[value].op) && f[value].args[1] == param).map(|(block, _)| block);
        // At six cycles for each, against three for a unit of size, this saves a twentieth.
        tests.copied().chain(slow).map(|block| frequencies.block[block]).sum::<f32>() * 40.0 >= work
    };
    let deciding: Vec<_> = f.params().iter().map(|&param| decides(param)).collect();
    let mut groups = Vec::<Vec<Call>>::new();
    for mut call in calls {
        // A larger object is mostly reached through a pointer anyway.
        for (constant, &decides) in call.constants.iter_mut().zip(&deciding) {
            *constant =
                constant.filter(|op| decides || matches!(*op, Op::Address(object, _) if symbols[object].size <= 256));
        }
        match groups.iter_mut().take(4 * MAX_COPIES).find(|group| group[0].constants == call.constants) {
            Some(group) => group.push(call),
            None => groups.push(vec![call]),
        }
    }
    groups.retain(|group| {
        let runs: f32 = group.iter().map(|call| call.runs).sum();
        group[0].constants.iter().any(Option::is_some)
            && runs * work >= BUSY_RUNS * own_size as f32
            && runs >= all_runs / 16.0
    });
    groups
}

fn copy(program: &mut Program, name: Symbol, constants: &[Option<Op>]) -> Symbol {
    let (mut f, symbols) = (program.functions[&name].clone(), &mut program.symbols);
    let copy = symbols.add(symbols[name].name.clone(), SymbolKind::Code, 0);
    let mut renamed = FxHashMap::default();
    let mut locals = FxHashMap::default();
    for value in f.values.keys().collect::<Vec<_>>() {
        let (Op::Address(local, _) | Op::AddressByte(local, ..)) = f[value].op else { continue };
        if symbols[local].owner() == Some(name) {
            let own = *locals.entry(local).or_insert_with(|| {
                let own = symbols.add(symbols[local].name.clone(), SymbolKind::Local(copy), symbols[local].size);
                symbols[own].align = symbols[local].align;
                own
            });
            let op = match f[value].op {
                Op::AddressByte(_, offset, byte) => Op::AddressByte(own, offset, byte),
                _ => Op::Address(own, f.as_offset(value).map_or(0, |(_, offset)| offset as u16)),
            };
            renamed.insert(value, f.constant(op, f[value].width));
        }
    }
    f.reverse_postorder().into_iter().for_each(|block| f.rename_uses(block, &renamed));
    for (index, op) in constants.iter().enumerate().filter_map(|(index, op)| Some((index, (*op)?))) {
        let constant = f.constant(op, f[f.params()[index]].width);
        f.replace_param(Function::ENTRY, index, constant);
    }
    f.resolve_aliases();
    simplify(&mut f);
    program.functions.insert(copy, f);
    copy
}
