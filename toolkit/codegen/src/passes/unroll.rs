//! Unrolls busy loops of known length, where the bytes buy enough cycles.
//!
//! A short loop is written out whole, and its counter becomes constants. A long one with a tiny body is tested only
//! on every second or fourth trip.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::loop_copies::{copy_body, innermost_body, pass_results_out};
use super::simplify::simplify;
use super::{HOT_RUNS, Scope};
use crate::analysis::cfg::Cfg;
use crate::analysis::induction::{self, Limit};
use crate::analysis::work::{self, size};
use crate::ir::{BinOp, Block, Builder, Edge, Function, Op, Pred, Terminator, Value};

const MAX_WHOLE_SIZE: u128 = 120;
const MAX_WHOLE_TRIPS: u128 = 8;
const MAX_PARTIAL_SIZE: u128 = 24;
const PAIRED_RUNS: f32 = 300.0;
const MAX_PAIRED_SIZE: u128 = 4;
const MAX_COPIES: u128 = 5;
/// A loop is entered at least this often before it is worth the bytes.
const BUSY_ENTRIES: f32 = 40.0;
/// The same for a long loop, in all its trips.
pub const BUSY_TRIPS: f32 = 1000.0;
/// What stepping and testing a counter takes.
const TRIP_CYCLES: f32 = 10.0;
const MAX_LOOPS: usize = 16;

pub fn unroll_short_loops(scope: &mut Scope, f: &mut Function) {
    let byte_price = scope.byte_price;
    unroll(scope, f, |trips, size, entries| {
        let saved = entries * trips as f32 * (TRIP_CYCLES + size as f32 / 2.0);
        let pays = saved >= byte_price * work::BYTES * (size * (trips - 1)) as f32;
        let is_small = trips <= MAX_WHOLE_TRIPS && size * trips <= MAX_WHOLE_SIZE;
        let is_modest = trips <= 2 * MAX_WHOLE_TRIPS && size * trips <= 2 * MAX_WHOLE_SIZE;
        (is_small && entries >= BUSY_ENTRIES || is_modest && pays && entries >= HOT_RUNS).then_some(trips)
    });
}

pub fn unroll_long_loops(scope: &mut Scope, f: &mut Function) {
    unroll(scope, f, |trips, size, entries| {
        let fits =
            |&copies: &u128| trips.is_multiple_of(copies) && trips >= 3 * copies && size * copies <= MAX_PARTIAL_SIZE;
        (2..=MAX_COPIES).rev().find(fits).filter(|_| entries * trips as f32 >= BUSY_TRIPS)
    });
}

/// A tiny loop whose length is a variable, such as a copy, goes two trips at a time once an odd one is done.
pub fn pair_trips(scope: &mut Scope, f: &mut Function) {
    let (cfg, homes, runs) = (Cfg::new(f), f.homes(), scope.runs(f));
    let plan = |header: Block| {
        let [limit] = induction::limits(f, &cfg, &homes, header)[..] else { return None };
        let is_tiny =
            limit.test == header && f.blocks[header].params.len() == 1 && size(f, &[header]) <= MAX_PAIRED_SIZE;
        let is_counted =
            (limit.counter.step, limit.offset, f[limit.bound].width) == (1, 1, 1) && !f.is_constant(limit.bound);
        let is_busy = runs[header] >= PAIRED_RUNS && f.blocks[header].trips.is_none_or(|trips| trips >= 8);
        (is_tiny
            && is_counted
            && is_busy
            && cfg.back_edges(header).all(|edge| edge.from == header)
            && cfg.only_entry(header).is_some())
        .then_some(limit)
    };
    let limits: Vec<_> =
        cfg.order.iter().copied().filter(|&block| cfg.is_header(block)).filter_map(plan).take(MAX_LOOPS).collect();
    // Last first, since copying a loop renames its results in those after it.
    for limit in limits.into_iter().rev() {
        let (header, cfg) = (limit.test, Cfg::new(f));
        let step = cfg.back_edges(header).next().expect("a latch").get(f).args[0];
        f.values[step].facts.is_kept_apart = uses_pointers(scope, f, &[header]);
        pass_results_out(f, &cfg, &[header]);
        let entry = cfg.only_entry(header).expect("one way in");
        let (before, odd) = (f.split_edge(entry.from, entry.index), copy_body(f, &[header]).0[&header]);
        let even = f.blocks[before].end.edges()[0].clone();
        let mut b = Builder::new(f, before);
        let length = b.binary(BinOp::Sub, limit.bound, limit.counter.start);
        let parity = b.binary_int(BinOp::And, length, 1);
        b.branch_int(Pred::Ne, parity, 0, Edge { to: odd, ..even.clone() }, even);
        repeat(f, &[header], limit, 2, false);
        f.blocks[header].trips = Some(f.blocks[header].trips.unwrap_or(10) / 2);
    }
}

/// `copies(trips, size, entries)` says how many copies of a loop's body to make.
fn unroll(scope: &mut Scope, f: &mut Function, copies: impl Fn(u128, u128, f32) -> Option<u128>) {
    let mut done = BTreeSet::new();
    while done.len() < MAX_LOOPS {
        let (cfg, homes, runs) = (Cfg::new(f), f.homes(), scope.runs(f));
        let plan = cfg.order.iter().copied().filter(|&block| cfg.is_header(block) && !done.contains(&block)).find_map(
            |header| {
                let limits = induction::limits(f, &cfg, &homes, header);
                let (trips, limit) = limits
                    .iter()
                    .copied()
                    .filter_map(|limit| Some((limit.constant_trips(f)?, limit)))
                    .min_by_key(|&(trips, _)| trips)?;
                let body = innermost_body(&cfg, header)?;
                let copies = copies(trips, size(f, &body), runs[header] / trips as f32)?;
                // Beside another limit, the constant one is only a cap.
                let is_plain = || limits.len() == 1 && !finds_element(f, &homes, &body, limit.test);
                (copies == trips || is_plain()).then_some((body, limit, copies, copies == trips))
            },
        );
        let Some((body, limit, copies, is_whole)) = plan else { return };
        done.insert(body[0]);
        if !is_whole && uses_pointers(scope, f, &body) {
            let steps: Vec<_> = cfg.back_edges(body[0]).map(|edge| edge.get(f).args[limit.counter.index]).collect();
            steps.into_iter().for_each(|step| f.values[step].facts.is_kept_apart = true);
        }
        pass_results_out(f, &cfg, &body);
        repeat(f, &body, limit, copies, is_whole);
        simplify(f);
    }
}

/// A search that takes what it loaded out with it. Copies of its way out would have to agree on where that is.
fn finds_element(f: &Function, homes: &SecondaryMap<Value, Block>, body: &[Block], last: Block) -> bool {
    let side_exits = body.iter().filter(|&&block| block != last).flat_map(|&block| f.blocks[block].end.edges());
    let mut used = side_exits.filter(|edge| !body.contains(&edge.to)).flat_map(|edge| f.blocks[edge.to].end.operands());
    used.any(|&value| matches!(f[value].op, Op::Load(_)) && body.contains(&homes[value]))
}

/// Such a loop must step Y for each copy. Any other can add the steps to its addresses.
fn uses_pointers(scope: &Scope, f: &Function, body: &[Block]) -> bool {
    let ranges = scope.ranges(f);
    let is_far = |block: Block, value: Value| {
        matches!(f[value].op, Op::Load(_) | Op::Store(_)) && {
            let (address, range) = (f.address_of(value), ranges.at(f, f.address_of(value)[0], block));
            address.len() > 1 || range.offset.span > 0xFF
        }
    };
    body.iter().any(|&block| f.blocks[block].insts.iter().any(|&value| is_far(block, value)))
}

/// Chains copies of the body, of which only the last tests the limit.
fn repeat(f: &mut Function, body: &[Block], limit: Limit, copies: u128, is_whole: bool) {
    let header = body[0];
    let mut all = vec![body.iter().map(|&block| (block, block)).collect::<FxHashMap<_, _>>()];
    all.extend((1..copies).map(|_| copy_body(f, body).0));
    for (number, blocks) in all.iter().enumerate() {
        let next_header = all[(number + 1) % all.len()][&header];
        for &block in body {
            let end = &mut f.blocks[blocks[&block]].end;
            for edge in end.edges_mut() {
                edge.to =
                    if edge.to == header { next_header } else { blocks.get(&edge.to).copied().unwrap_or(edge.to) };
            }
            let is_last = number + 1 == all.len();
            if let Terminator::Branch(pred, _, edges) = end
                && block == limit.test
                && (is_whole || !is_last)
            {
                *end = Terminator::Jump(edges[usize::from((*pred == Pred::Eq) != is_last)].clone());
            }
        }
    }
}
