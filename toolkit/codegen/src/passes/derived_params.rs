//! Computes a loop's parameter from another, where every edge passes it the same simple function of that one.
//!
//! LLVM makes such parameters to save an instruction. Here each costs a slot, and hides how the two are related.

use std::collections::BTreeMap;

use super::Scope;
use crate::analysis::cfg::{Cfg, EdgeRef};
use crate::analysis::induction;
use crate::ir::{BinOp, Block, Facts, Function, Op, Symbol, Value, prepend};

/// Every three of them are tried.
const MAX_WORDS: usize = 8;

pub fn derive_params(_: &mut Scope, f: &mut Function) {
    let cfg = Cfg::new(f);
    for &header in cfg.order.iter().filter(|&&block| cfg.is_header(block)) {
        let params = f.blocks[header].params.clone();
        let inputs = |f: &Function, index: usize| -> Vec<_> {
            cfg.preds[header].iter().map(|edge| edge.get(f).args[index]).collect()
        };
        let all: Vec<_> = (0..params.len()).map(|index| inputs(f, index)).collect();
        let mut found: Vec<_> =
            (0..params.len()).filter_map(|index| Some((index, derivation(f, &all, index)?))).collect();
        // Each goes before the last, so one that is derived from a derived one must come first.
        while let Some(next) = found.iter().position(|(index, _)| found.iter().all(|(_, other)| other.source != *index))
        {
            let (index, Derivation { source, op, operand, facts }) = found.remove(next);
            let width = f[params[index]].width;
            let value = prepend(f, header, |b| b.push(Op::Binary(op), width, &[params[source], operand]));
            f.values[value].facts = facts;
            f.replace_param(header, index, value);
        }
    }
    f.resolve_aliases();
    cfg.order.iter().filter(|&&block| cfg.is_header(block)).for_each(|&header| derive_end(f, &cfg, header));
    f.resolve_aliases();
}

/// A loop that takes pieces off a slice carries its start, its length and its end.
fn derive_end(f: &mut Function, cfg: &Cfg, header: Block) {
    let (params, counters) = (f.blocks[header].params.clone(), induction::counters(f, cfg, header));
    let is_word = |&index: &usize| f[params[index]].width == 2 && counters.iter().all(|counter| counter.index != index);
    let words: Vec<_> = (0..params.len()).filter(is_word).take(MAX_WORDS).collect();
    let adds_up = |&[end, start, length]: &[usize; 3]| {
        let holds = |edge: &EdgeRef| {
            let mut terms = BTreeMap::new();
            [(end, -1), (start, 1), (length, 1)]
                .iter()
                .for_each(|&(i, sign)| add_terms(f, edge.get(f).args[i], sign, 3, &mut terms));
            terms.values().all(|&factor| factor as u16 == 0)
        };
        start < length && end != start && end != length && cfg.preds[header].iter().all(holds)
    };
    let mut triples = words
        .iter()
        .flat_map(|&a| words.iter().flat_map(|&b| words.iter().map(move |&c| [a, b, c])).collect::<Vec<_>>());
    if let Some([end, start, length]) = triples.find(adds_up) {
        let sum = prepend(f, header, |b| b.push(Op::Binary(BinOp::Add), 2, &[params[start], params[length]]));
        f.replace_param(header, end, sum);
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Term {
    One,
    Symbol(Symbol),
    Value(Value),
}

fn add_terms(f: &Function, value: Value, sign: i32, depth: u8, terms: &mut BTreeMap<Term, i32>) {
    let value = f.resolve(value);
    match (f[value].op, f.as_offset(value)) {
        (_, Some((symbol, offset))) => {
            *terms.entry(Term::One).or_default() += sign * offset as i32;
            symbol.inspect(|&symbol| *terms.entry(Term::Symbol(symbol)).or_default() += sign);
        }
        (Op::Binary(op @ (BinOp::Add | BinOp::Sub)), _) if depth > 0 => {
            add_terms(f, f[value].args[0], sign, depth - 1, terms);
            add_terms(f, f[value].args[1], if op == BinOp::Add { sign } else { -sign }, depth - 1, terms);
        }
        _ => *terms.entry(Term::Value(value)).or_default() += sign,
    }
}

struct Derivation {
    source: usize,
    op: BinOp,
    operand: Value,
    facts: Facts,
}

/// `inputs` has, for each parameter, what each edge passes it.
fn derivation(f: &Function, inputs: &[Vec<Value>], index: usize) -> Option<Derivation> {
    let (edge, &model) = inputs[index].iter().enumerate().find(|&(_, &input)| !f.is_constant(input))?;
    let (Op::Binary(op), &[x, operand]) = (f[model].op, &f[model].args[..]) else { return None };
    let k = f.as_int(operand).filter(|&k| matches!(op, BinOp::Add | BinOp::Or) || op == BinOp::Shl && k == 1)?;
    let width = f[model].width;
    let agrees = |(&own, &other): (&Value, &Value)| match f.as_int(other) {
        // The facts promise that nothing wraps.
        Some(int) => {
            op.evaluate(int, k, width) == f.as_int(own) && int.max(k) < 0x40 && (op != BinOp::Or || int & k == 0)
        }
        None => f.as_binary_with_int(own, op) == Some((other, k)) && f[own].facts == f[model].facts,
    };
    let is_source = |&other: &usize| {
        other != index && inputs[other][edge] == x && inputs[index].iter().zip(&inputs[other]).all(agrees)
    };
    Some(Derivation { source: (0..inputs.len()).find(is_source)?, op, operand, facts: f[model].facts })
}
