//! Steps a pointer along a large array, where a loop multiplied its counter to find each element.

use std::collections::BTreeMap;

use super::loops::add_counter;
use super::{HOT_RUNS, Scope};
use crate::Goal;
use crate::analysis::induction::{self, Counter};
use crate::analysis::linear::Linear;
use crate::analysis::ranges::Ranges;
use crate::ir::{BinOp, Builder, Function, Op, Symbol, Value, rewrite};

pub fn step_pointers(scope: &mut Scope, f: &mut Function) {
    let has_product =
        |(_, value): (_, Value)| factor(f, value).is_some_and(|(x, _)| f[unextended(f, x)].op == Op::Param);
    if !f.insts().any(has_product) {
        return;
    }
    let old = f.clone();
    let (ranges, runs) = (scope.ranges(&old), scope.runs(&old));
    let cfg = &ranges.cfg;
    // For each product and the object that it is an offset in, the accesses and their other terms.
    let mut groups = BTreeMap::<(Value, Symbol), Vec<(Value, Linear)>>::new();
    for (block, access) in old.insts().filter(|&(_, value)| matches!(old[value].op, Op::Load(_) | Op::Store(_))) {
        let mut sum = Linear::of(&old, old.address_of(access)[0], 2, &|_, _| None);
        let is_busy = |product: Value| {
            let header = ranges.homes[unextended(&old, old[product].args[0])];
            cfg.is_in_loop(block, header)
                && (runs[header] >= HOT_RUNS || scope.options.goal == Goal::Size)
                && runs[ranges.homes[product]] >= runs[header] / 2.0
        };
        let position = sum.terms.iter().position(|&term| counter_in(&old, &ranges, term).is_some() && is_busy(term));
        if let Some((position, object)) = position.zip(sum.symbol.take()) {
            groups.entry((sum.terms.remove(position), object)).or_default().push((access, sum));
        }
    }
    let mut addresses = BTreeMap::new();
    for ((product, object), accesses) in groups {
        let (counter, k) = counter_in(&old, &ranges, product).expect("it was chosen for that");
        let header = ranges.homes[counter.param];
        let lowest = accesses.iter().map(|(_, sum)| sum.offset as i16).min().unwrap_or(0) as u16;
        let mut b = Builder::new(f, cfg.dominator[header]);
        let (start, base) = (b.resize(counter.start, 2), b.address(object, lowest));
        let offset = b.binary_int(BinOp::Mul, start, k);
        let start = b.binary(BinOp::Add, offset, base);
        let pointer = add_counter(f, cfg, header, start, counter.step * k as i128);
        for (access, mut sum) in accesses {
            sum.offset = sum.offset.wrapping_sub(lowest.into());
            sum.terms.insert(0, pointer);
            addresses.insert(access, sum);
        }
    }
    rewrite(f, |b, _, value| {
        let address = addresses.get(&value)?.build(b, 2);
        let position = usize::from(matches!(b.f[value].op, Op::Store(_)));
        b.f.values[value].args[position] = address;
        None
    });
}

fn unextended(f: &Function, value: Value) -> Value {
    if f[value].op == Op::ZExt { f[value].args[0] } else { value }
}

fn factor(f: &Function, value: Value) -> Option<(Value, u128)> {
    f.as_multiple(value).filter(|_| f[value].width == 2)
}

/// The counter and the factor, if the value is their product and too large for an index register.
fn counter_in(f: &Function, ranges: &Ranges, product: Value) -> Option<(Counter, u128)> {
    let (operand, k) = factor(f, product)?;
    let param = unextended(f, operand);
    let header = Some(ranges.homes[param]).filter(|&block| ranges.cfg.is_header(block))?;
    let counter = induction::counters(f, &ranges.cfg, header).into_iter().find(|counter| counter.param == param)?;
    // A byte that wrapped round would leave the pointer behind.
    let (low, high) = ranges.at(f, param, header).number().bounds(false);
    let stays = f[param].width == 2 || high - low + counter.step.abs() <= 0xFF;
    (stays && ranges.at(f, product, ranges.homes[product]).offset.span > 0xFF).then_some((counter, k))
}
