//! Computes an element's number wherever its offset or its address was computed, and compares those numbers instead.
//!
//! The old values stay until nothing reads them.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::analysis::escape::Node;
use crate::analysis::multiples::{Multiples, Shape};
use crate::ir::{BinOp, Builder, Facts, Function, Op, Pred, Program, Symbol, Terminator, Value, rewrite, sign_extend};

const EXACT: Facts = Facts {
    no_signed_wrap: true,
    no_unsigned_wrap: false,
    in_bounds: false,
    is_boolean: false,
    is_kept_apart: false,
    at_most: None,
};

/// A word, or an address's offset, divided by a stride and rounded down.
#[derive(Default)]
pub struct Quotients(FxHashMap<(Node, u16), Value>);

impl Quotients {
    pub fn of(&self, f: &mut Function, node: Node, stride: u16) -> Value {
        match f.as_offset(node.1) {
            Some((_, offset)) => f.int(sign_extend(offset, 2).div_euclid(stride.into()) as u128, 2),
            None => f.resolve(self.0[&(node, stride)]),
        }
    }
}

/// `wanted` has, for each stride, all the addresses in the objects that have it.
pub fn divide(program: &mut Program, multiples: &Multiples, wanted: BTreeMap<u16, BTreeSet<Node>>) -> Quotients {
    let mut quotients = Quotients::default();
    for (stride, nodes) in wanted {
        let is_param =
            |&(name, value): &Node| Some((name, program.functions[&name].params().iter().position(|&p| p == value)?));
        let passed: BTreeSet<_> = nodes.iter().filter_map(is_param).collect();
        for name in nodes.iter().map(|&(name, _)| name).collect::<BTreeSet<_>>() {
            let mut divider = Divider { name, stride, multiples, quotients: &mut quotients };
            let f = program.functions.get_mut(&name).expect("a function");
            let own = nodes.iter().filter(|node| node.0 == name).map(|node| node.1).collect();
            divider.run(f, &divider.with_sources(f, own), &passed);
        }
    }
    quotients
}

struct Divider<'a> {
    name: Symbol,
    stride: u16,
    multiples: &'a Multiples,
    quotients: &'a mut Quotients,
}

impl Divider<'_> {
    fn of(&self, f: &mut Function, value: Value) -> Value {
        self.quotients.of(f, (self.name, value), self.stride)
    }

    fn is_address(&self, f: &Function, value: Value) -> bool {
        self.multiples.of(f, (self.name, value)).is_address
    }

    fn remainder(&self, f: &Function, value: Value) -> i64 {
        self.multiples.of(f, (self.name, value)).remainder.rem_euclid(self.stride.into())
    }

    /// The two are a whole number of strides apart.
    fn are_in_step(&self, f: &Function, pair: &[Value]) -> bool {
        let [a, b] = [0, 1].map(|i| self.multiples.of(f, (self.name, pair[i])));
        a.union(b).modulus % i64::from(self.stride) == 0
    }

    /// Adds what the values are made from, and what they are compared with.
    fn with_sources(&self, f: &Function, mut pending: Vec<Value>) -> BTreeSet<Value> {
        let mut sources = FxHashMap::<Value, Vec<Value>>::default();
        for data in f.reverse_postorder().into_iter().map(|block| &f.blocks[block]) {
            for edge in data.end.edges() {
                let pairs = f.blocks[edge.to].params.iter().zip(&edge.args);
                pairs.for_each(|(&param, &arg)| sources.entry(param).or_default().push(arg));
            }
            if let Terminator::Branch(_, pair @ [a, b], _) = &data.end
                && self.are_in_step(f, pair)
            {
                sources.entry(*a).or_default().push(*b);
                sources.entry(*b).or_default().push(*a);
            }
        }
        let mut all = BTreeSet::new();
        while let Some(value) = pending.pop() {
            if !f.is_constant(value) && all.insert(value) {
                pending.extend(sources.get(&value).into_iter().flatten());
                match Shape::of(f, value) {
                    Shape::Sum(_) | Shape::Copy => pending.extend(&f[value].args),
                    Shape::Choice => pending.extend(&f[value].args[1..]),
                    Shape::Product(_) | Shape::LowZeros(_) => {}
                }
            }
        }
        all
    }

    /// `passed` lists the functions' parameters that are now elements' numbers.
    fn run(&mut self, f: &mut Function, needed: &BTreeSet<Value>, passed: &BTreeSet<(Symbol, usize)>) {
        let order = f.reverse_postorder();
        let mut added = BTreeMap::new();
        for &block in &order {
            let params = f.blocks[block].params.clone().into_iter().enumerate();
            for (index, param) in params.filter(|(_, param)| needed.contains(param)) {
                // No other use of an address is left, so a function's parameter can change its meaning.
                let new = if block == Function::ENTRY { param } else { f.add_param(block, 2) };
                self.quotients.0.insert(((self.name, param), self.stride), new);
                added.entry(block).or_insert_with(Vec::new).push(index);
            }
        }
        rewrite(f, |b, _, value| {
            if needed.contains(&value) {
                let quotient = self.compute(b, value);
                self.quotients.0.insert(((self.name, value), self.stride), quotient);
                return None;
            }
            let mut inst = b.f[value].clone();
            match inst.op {
                Op::Compare(pred) => inst.op = Op::Compare(self.compare(b.f, needed, pred, &mut inst.args)),
                Op::Call(callee) => {
                    for (_, arg) in inst.args.iter_mut().enumerate().filter(|&(i, _)| passed.contains(&(callee, i))) {
                        *arg = self.of(b.f, *arg);
                    }
                }
                Op::Binary(BinOp::Sub)
                    if self.is_address(b.f, inst.args[0]) && self.can_compare(b.f, needed, &inst.args) =>
                {
                    let ends = [self.of(b.f, inst.args[0]), self.of(b.f, inst.args[1])];
                    let args = [b.emit_with(inst.op, 2, &ends, EXACT), b.int(self.stride.into(), 2)];
                    return Some(b.emit(Op::Binary(BinOp::Mul), 2, &args));
                }
                _ => {}
            }
            b.f.values[value] = inst;
            None
        });
        for block in order {
            let mut end = std::mem::take(&mut f.blocks[block].end);
            for edge in end.edges_mut() {
                for &index in added.get(&edge.to).into_iter().flatten() {
                    let arg = self.of(f, edge.args[index]);
                    edge.args.push(arg);
                }
            }
            if let Terminator::Branch(pred, pair, _) = &mut end {
                *pred = self.compare(f, needed, *pred, pair);
            }
            f.blocks[block].end = end;
        }
    }

    fn can_compare(&self, f: &Function, needed: &BTreeSet<Value>, pair: &[Value]) -> bool {
        pair.iter().any(|value| needed.contains(value))
            && pair.iter().all(|value| needed.contains(value) || f.is_constant(*value))
            && self.are_in_step(f, pair)
    }

    /// Returns the predicate that suits the new pair.
    fn compare(&self, f: &mut Function, needed: &BTreeSet<Value>, pred: Pred, pair: &mut [Value]) -> Pred {
        if !self.can_compare(f, needed, pair) {
            return pred;
        }
        let is_address = self.is_address(f, pair[0]);
        pair.iter_mut().for_each(|value| *value = self.of(f, *value));
        if is_address { pred.signed() } else { pred }
    }

    fn compute(&self, b: &mut Builder, value: Value) -> Value {
        let (inst, stride) = (b.f[value].clone(), i64::from(self.stride));
        match Shape::of(b.f, value) {
            Shape::Sum(sign) => {
                let [x, y] = [inst.args[0], inst.args[1]];
                let carry = (self.remainder(b.f, x) + sign * self.remainder(b.f, y)).div_euclid(stride);
                let (op, args) = (if sign > 0 { BinOp::Add } else { BinOp::Sub }, [self.of(b.f, x), self.of(b.f, y)]);
                let args = [b.emit_with(Op::Binary(op), 2, &args, EXACT), b.int(carry as u128, 2)];
                b.emit_with(Op::Binary(BinOp::Add), 2, &args, EXACT)
            }
            Shape::Product(factor) => {
                let args = [inst.args[0], b.int((factor / stride) as u128, 2)];
                b.emit_with(Op::Binary(BinOp::Mul), 2, &args, EXACT)
            }
            Shape::Choice => {
                let [yes, no] = [self.of(b.f, inst.args[1]), self.of(b.f, inst.args[2])];
                b.select(inst.args[0], yes, no)
            }
            Shape::Copy => self.of(b.f, inst.args[0]),
            Shape::LowZeros(_) => {
                assert!(self.stride.is_power_of_two(), "low zeros do not make a multiple of {stride}");
                let copy = b.push(inst.op, 2, &inst.args);
                shifted_down(b, BinOp::AShr, copy, stride.ilog2().into())
            }
        }
    }
}

/// LLVM merges the scaling of an index with the shift and mask that made it. This takes it out again.
fn shifted_down(b: &mut Builder, op: BinOp, value: Value, bits: u128) -> Value {
    let width = b.width(value);
    if b.f[value].op == Op::ZExt {
        let narrow = shifted_down(b, BinOp::LShr, b.f[value].args[0], bits);
        return b.resize(narrow, width);
    }
    let is_natural = |mask: u128| op == BinOp::LShr || sign_extend(mask, width) >= 0;
    let Some((inner, mask)) = b.f.as_binary_with_int(value, BinOp::And).filter(|&(_, mask)| is_natural(mask)) else {
        return b.binary_int(op, value, bits);
    };
    let shifted = match (b.f.as_binary_with_int(inner, BinOp::Shl), b.f.as_binary_with_int(inner, BinOp::LShr)) {
        (Some((x, left)), _) if left >= bits => b.binary_int(BinOp::Shl, x, left - bits),
        (_, Some((x, right))) => b.binary_int(BinOp::LShr, x, right.min(16) + bits),
        _ => b.binary_int(BinOp::LShr, inner, bits),
    };
    b.binary_int(BinOp::And, shifted, mask >> bits)
}
