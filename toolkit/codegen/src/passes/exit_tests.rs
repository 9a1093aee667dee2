//! Puts loops' exit tests in their cheapest form.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;

use super::loops::{add_counter, set_test};
use super::{HOT_RUNS, Scope};
use crate::Goal;
use crate::analysis::cfg::Cfg;
use crate::analysis::induction::{self, Limit};
use crate::analysis::interval::Interval;
use crate::analysis::ranges::Ranges;
use crate::ir::{BinOp, Block, Builder, Function, Op, Pred, Terminator, Value};

/// LLVM makes a loop of two trips pass constants round, and test a flag. This makes them counters again.
pub fn count_two_trips(_: &mut Scope, f: &mut Function) {
    let cfg = Cfg::new(f);
    for &header in cfg.order.iter().filter(|&&block| cfg.is_header(block) && cfg.preds[block].len() == 2) {
        let (Some(entry), Some(latch)) = (cfg.entry_edges(header).next(), cfg.back_edges(header).next()) else {
            continue;
        };
        let params = f.blocks[header].params.clone();
        let constants = |f: &Function, i: usize| f.as_int(entry.get(f).args[i]).zip(f.as_int(latch.get(f).args[i]));
        let Terminator::Branch(pred, [flag, bound], _) = f.blocks[latch.from].end else { continue };
        let repeats =
            |flag_value: u128| Some(pred.holds(flag_value, f.as_int(bound)?, f[flag].width) == (latch.index == 0));
        let flags = params.iter().position(|&param| param == flag).and_then(|i| constants(f, i));
        if flags.is_some_and(|(first, second)| (repeats(first), repeats(second)) == (Some(true), Some(false))) {
            for (i, &param) in params.iter().enumerate() {
                let Some((first, second)) = constants(f, i) else { continue };
                let next = Builder::new(f, latch.from).binary_int(BinOp::Add, param, second.wrapping_sub(first));
                latch.get_mut(f).args[i] = next;
                if param == flag {
                    let (last, pred) = (f.int(second, f[flag].width), [Pred::Ne, Pred::Eq][latch.index]);
                    let edges = f.blocks[latch.from].end.edges().to_vec();
                    Builder::new(f, latch.from).branch(pred, flag, last, edges[0].clone(), edges[1].clone());
                }
            }
        }
    }
}

/// Turns `i < n` into `i != n` where the counter is sure to hit the bound. That gives the loop a known length,
/// and a wide test can then stop at the low byte.
pub fn test_for_equality(scope: &mut Scope, f: &mut Function) {
    let old = f.clone();
    let ranges = scope.ranges(&old);
    let cfg = &ranges.cfg;
    for &header in cfg.order.iter().filter(|&&block| cfg.is_header(block)) {
        let counters = induction::counters(&old, cfg, header);
        for test in induction::on_every_trip(cfg, header) {
            let Terminator::Branch(pred, [tested, bound], edges) = &old.blocks[test].end else { continue };
            let stays = edges.each_ref().map(|edge| cfg.is_in_loop(edge.to, header));
            let found = counters
                .iter()
                .find_map(|counter| Some((counter, induction::offset_from(&old, *tested, counter.param)?)));
            let Some((counter, offset)) = found.filter(|_| !pred.is_equality() && stays[0] != stays[1]) else {
                continue;
            };
            let (staying, width) = (if stays[0] { *pred } else { pred.inverse() }, old[*bound].width);
            let upwards = staying.unsigned() == Pred::ULt;
            let new_bound = match old.as_int(counter.start).zip(old.as_int(*bound)) {
                _ if upwards != (counter.step > 0) || cfg.is_in_loop(ranges.homes[*bound], header) => continue,
                Some((start, bound)) => {
                    let number = |bits: u128| Interval::point(bits, width).bounds(pred.is_signed()).0;
                    let (first, stride) = (number(start.wrapping_add(offset as u128)), counter.step.abs());
                    let distance = if upwards { number(bound) - first } else { first - number(bound) + 1 };
                    let last = first + (distance.max(0) + stride - 1) / stride * counter.step;
                    if number(last as u128) != last {
                        continue;
                    }
                    f.int(last as u128, width)
                }
                None if staying == Pred::ULt
                    && (offset, counter.step) == (1, 1)
                    && ranges.starts_below(&old, header, counter.start, *bound) =>
                {
                    *bound
                }
                None => continue,
            };
            let pred = if stays[0] { Pred::Ne } else { Pred::Eq };
            f.blocks[test].end = Terminator::Branch(pred, [*tested, new_bound], edges.clone());
        }
    }
}

/// Turns a long loop's `n >= k` or `i < n` into a test for the value that it stops at, which is worked out beforehand.
pub fn clamp_bounds(scope: &mut Scope, f: &mut Function) {
    let (old, runs) = (f.clone(), scope.runs(f));
    let (cfg, homes) = (Cfg::new(f), f.homes());
    let ranges = std::cell::LazyCell::new(|| scope.ranges(&old));
    for &header in cfg.order.iter().filter(|&&block| cfg.is_header(block) && runs[block] >= HOT_RUNS) {
        let [latch] = cfg.back_edges(header).collect::<Vec<_>>()[..] else { continue };
        let Terminator::Branch(pred @ (Pred::ULt | Pred::UGe), operands, edges) = &old.blocks[latch.from].end else {
            continue;
        };
        let (staying, before) = ([*pred, pred.inverse()][latch.index], cfg.dominator[header]);
        for (counter, side) in induction::counters(&old, &cfg, header).into_iter().flat_map(|c| [(c, 0), (c, 1)]) {
            let (tested, bound) = (operands[side], operands[1 - side]);
            let upwards = (staying == Pred::ULt) == (side == 0);
            let range = |value| ranges.at(&old, value, latch.from).number();
            let fits = induction::offset_from(&old, tested, counter.param) == Some(counter.step)
                && counter.step == if upwards { 1 } else { -1 }
                && old[tested].width == 2
                && !cfg.is_in_loop(homes[bound], header)
                && !cfg.is_in_loop(edges[1 - latch.index].to, header)
                && range(tested).span > 0xFF
                // At the end of the number line, the test would never fail.
                && (staying == Pred::ULt || !range(bound).contains(if upwards { 0xFFFF } else { 0 }));
            if fits {
                let mut b = Builder::new(f, before);
                let first = b.binary_int(BinOp::Add, counter.start, counter.step as u128);
                let last = b.binary_int(BinOp::Add, bound, if staying == Pred::ULt { 0 } else { counter.step as u128 });
                let stays = if side == 0 { b.compare(staying, first, bound) } else { b.compare(staying, bound, first) };
                let (last, pred) = (b.select(stays, last, first), [Pred::Ne, Pred::Eq][latch.index]);
                f.blocks[latch.from].end = Terminator::Branch(pred, [tested, last], edges.clone());
            }
        }
    }
}

/// A loop that may run for thousands of trips is busier than one that cannot pass eight.
pub fn estimate_trips(f: &mut Function, old: &Function, ranges: &Ranges) {
    let cfg = &ranges.cfg;
    for &header in cfg.order.iter().filter(|&&block| cfg.is_header(block) && old.blocks[block].trips.is_none()) {
        let limits = induction::limits(old, cfg, &ranges.homes, header);
        let most = limits.iter().filter_map(|limit| ranges.most_trips(old, header, limit)).min();
        // Beyond that, it is only the type that limits it.
        f.blocks[header].trips = most.filter(|&most| most < 0x3000).map(|most| most.min(2 * most.isqrt()) as u16);
    }
}

/// A byte that counts up to its bound is below it until then, and `BCC` leaves the next trip a clear carry.
pub fn test_for_below(scope: &mut Scope, f: &mut Function) {
    let (cfg, homes) = (Cfg::new(f), f.homes());
    let old = f.clone();
    let ranges = std::cell::LazyCell::new(|| scope.ranges(&old));
    for &header in cfg.order.iter().filter(|&&block| cfg.is_header(block)) {
        for limit @ Limit { counter, offset, bound, test } in induction::limits(&old, &cfg, &homes, header) {
            let Terminator::Branch(pred, operands, _) = &mut f.blocks[test].end else { continue };
            let first = || ranges.at(&old, counter.start, cfg.dominator[header]).number().max() as i128 + offset;
            let is_below = || match old.as_int(bound) {
                Some(bound) => limit.constant_trips(&old).is_some() && first() <= bound as i128,
                None => (offset, counter.step) == (1, 1) && ranges.starts_below(&old, header, counter.start, bound),
            };
            if old[bound].width == 1
                && pred.is_equality()
                && operands[1] == bound
                && counter.step > 0
                && offset > 0
                && is_below()
            {
                *pred = if *pred == Pred::Ne { Pred::ULt } else { Pred::UGe };
                // The loop's length no longer shows in its test.
                let trips = limit.constant_trips(&old).map(|trips| trips as u16);
                f.blocks[header].trips = trips.or(old.blocks[header].trips);
            }
        }
    }
}

/// A loop that has met its bound leaves its counter there, so the value from before the last step need not be kept.
pub fn pass_bounds_out(_: &mut Scope, f: &mut Function) {
    let (cfg, homes) = (Cfg::new(f), f.homes());
    let mut users = SecondaryMap::<Value, BTreeSet<Block>>::new();
    f.uses().filter(|&(_, value)| f[value].op == Op::Param).for_each(|(block, value)| _ = users[value].insert(block));
    let headers = cfg.order.iter().filter(|&&block| cfg.is_header(block));
    let limits: Vec<_> = headers.flat_map(|&header| induction::limits(f, &cfg, &homes, header)).collect();
    for Limit { counter, offset, bound, test } in limits.into_iter().filter(|limit| limit.offset != 0) {
        let Terminator::Branch(pred, _, edges) = &f.blocks[test].end else { continue };
        let index = usize::from(*pred == Pred::Ne);
        let to = edges[index].to;
        let later = users[counter.param].iter().filter(|&&block| cfg.preds[to].len() == 1 && cfg.dominates(to, block));
        let later: Vec<_> = later.copied().collect();
        if f[bound].width == 1 && (edges[index].args.contains(&counter.param) || !later.is_empty()) {
            let exit = f.split_edge(test, index);
            let last = Builder::new(f, exit).binary_int(BinOp::Sub, bound, offset as u128);
            let renamed = [(counter.param, last)].into_iter().collect();
            later.into_iter().chain([exit]).for_each(|block| f.rename_uses(block, &renamed));
        }
    }
}

/// Tests the value that the next trip starts with, so that the old one need not be kept; and counts down to zero
/// where nothing else reads the counter.
pub fn rewrite_tests(scope: &mut Scope, f: &mut Function) {
    let old = f.clone();
    let (cfg, homes, uses) = (Cfg::new(f), f.homes(), f.use_counts());
    for &header in cfg.order.iter().filter(|&&block| cfg.is_header(block)) {
        let latches: Vec<_> = cfg.back_edges(header).collect();
        let limits = induction::limits(&old, &cfg, &homes, header);
        for &limit in &limits {
            let Limit { counter, offset, bound, test } = limit;
            let (next, width) = (latches[0].get(&old).args[counter.index], old[counter.param].width);
            let is_last = latches.iter().all(|latch| latch.from == test);
            let tested_uses = u32::from(offset != counter.step);
            let only_counts =
                uses[counter.param] == 1 + tested_uses && uses[next] == latches.len() as u32 + 1 - tested_uses;
            let only_counts = only_counts && (offset == 0 || offset == counter.step);
            let known_trips = limit.constant_trips(&old).filter(|&trips| trips <= 256);
            // `DEX` is a cycle quicker than comparing Y with a variable.
            let is_x_free = scope.options.goal == Goal::Speed
                && test == header
                && !old.is_constant(bound)
                && old.blocks[header].params.len() == 1
                && old.blocks[header].insts.len() <= 5
                && old.blocks[header].insts.iter().all(|&value| match old[value].op {
                    Op::Load(_) | Op::Store(_) => matches!(*old.address_of(value), [base, index] if !old.is_constant(base) && index == counter.param),
                    op => !op.has_effect(),
                });
            // A cap on the trips, as from `take`, can watch the index that another test needs anyway.
            let is_index = |other: &&Limit| {
                other.counter.param != counter.param
                    && other.counter.step == 1
                    && old[other.bound].width == 1
                    && !old.is_constant(other.bound)
                    && uses[other.counter.param] > 2
            };
            let index = limits
                .iter()
                .find(is_index)
                .and_then(|other| Some((other.counter.param, old.as_int(other.counter.start)?)));
            if let Some(((index, first), trips)) = index.zip(known_trips).filter(|_| only_counts) {
                let operands = [Builder::new(f, test).binary_int(BinOp::Add, index, 1), f.int(first + trips, 1)];
                set_test(f, test, operands);
            } else if (only_counts || is_x_free && (offset == 0 || offset == counter.step))
                && (known_trips.is_some() || counter.step == 1 && width == 1)
            {
                let mut b = Builder::new(f, cfg.dominator[header]);
                let trips = known_trips.map(|trips| b.int(trips, 1)).unwrap_or_else(|| {
                    let distance = b.binary(BinOp::Sub, bound, counter.start);
                    b.binary_int(BinOp::Add, distance, (1 - offset) as u128)
                });
                let left = add_counter(f, &cfg, header, trips, -1);
                let operands = [Builder::new(f, test).binary_int(BinOp::Sub, left, 1), f.int(0, 1)];
                set_test(f, test, operands);
            } else if offset != counter.step && is_last && (old.is_constant(bound) || width == 1) {
                let bound = Builder::new(f, cfg.dominator[header]).binary_int(
                    BinOp::Add,
                    bound,
                    (counter.step - offset) as u128,
                );
                set_test(f, test, [next, bound]);
            }
        }
    }
}

/// Where a word cannot pass the number that it is tested for, asking whether it is below takes one branch, not two.
pub fn order_wide_tests(scope: &mut Scope, f: &mut Function) {
    let old = f.clone();
    let ranges = std::cell::LazyCell::new(|| scope.ranges(&old));
    for block in old.reverse_postorder().into_iter().filter(|_| scope.options.goal == Goal::Size) {
        if let Terminator::Branch(pred @ (Pred::Eq | Pred::Ne), [tested, bound], _) = &mut f.blocks[block].end
            && old[*bound].width == 2
            && old.is_constant(*bound)
            && let [tested, bound] = [*tested, *bound].map(|value| ranges.at(&old, value, block))
            && ranges.are_comparable(Pred::ULt, tested, bound)
            && tested.offset.max() == bound.offset.start
        {
            *pred = if *pred == Pred::Ne { Pred::ULt } else { Pred::UGe };
        }
    }
}
