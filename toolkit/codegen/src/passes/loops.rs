//! Makes loops count in one byte, and with one counter.
//!
//! Slice iterators arrive as a moving pointer each. A fixed pointer and a byte in Y do the same work in a
//! quarter of the cycles, and several pointers can share that byte.

use cranelift_entity::SecondaryMap;

use super::motion::move_code;
use super::simplify::simplify;
use super::{HOT_RUNS, Scope};
use crate::analysis::cfg::Cfg;
use crate::analysis::induction::{self, Counter, Limit};
use crate::ir::{BinOp, Block, Builder, Function, Op, Pred, Terminator, Value, prepend};

pub fn rewrite_counters(scope: &mut Scope, f: &mut Function) {
    let old = f.clone();
    let ranges = scope.ranges(&old);
    let cfg = &ranges.cfg;
    let users = Users::new(&old);
    for &header in cfg.order.iter().filter(|&&block| cfg.is_header(block)) {
        let limits = induction::limits(&old, cfg, &ranges.homes, header);
        let trips = |limit: &Limit| ranges.most_trips(&old, header, limit);
        for counter in induction::counters(&old, cfg, header) {
            let own: Vec<_> = limits.iter().filter(|limit| limit.counter.param == counter.param).collect();
            let fits = |trips: u128| counter.step > 0 && (trips - 1).saturating_mul(counter.step as u128) <= 0xFF;
            let Some(most) = limits.iter().filter_map(trips).min().filter(|&most| fits(most)) else { continue };
            let own_way = |limit: &&Limit| match trips(limit).is_some_and(fits) {
                true => Some(Reach::Near),
                false => (counter.step == 1 && most < 0x100 && (0..=1).contains(&limit.offset)).then_some(Reach::Far),
            };
            if old[counter.param].width == 2
                && let Some(reaches) = own.iter().map(own_way).collect::<Option<Vec<_>>>()
                && users.only_addresses(&old, cfg, header, counter.param, &own)
            {
                index_from_start(f, cfg, header, counter, &own, &reaches);
            }
        }
    }
    f.resolve_aliases();
    simplify(f);
    share_counters(f);
    if derive_unread_counters(scope, f) {
        move_code(scope, f);
    }
}

/// A word that a busy loop only steps is worked out afterwards, from how far another went. Returns whether any is.
fn derive_unread_counters(scope: &Scope, f: &mut Function) -> bool {
    let (cfg, users, runs) = (Cfg::new(f), Users::new(f), scope.runs(f));
    let mut any = false;
    for &header in cfg.order.iter().filter(|&&block| cfg.is_header(block) && runs[block] >= HOT_RUNS) {
        let mut counters = induction::counters(f, &cfg, header);
        counters.retain(|counter| f[counter.param].width == 2 && counter.step.abs() == 1);
        let (unread, read): (Vec<_>, Vec<_>) =
            counters.into_iter().partition(|counter| users.only_steps(f, &cfg, header, counter.param));
        for (counter, leader) in unread.into_iter().filter_map(|counter| Some((counter, *read.first()?))) {
            let value = prepend(f, header, |b| {
                let distance = b.push(Op::Binary(BinOp::Sub), 2, &[leader.param, leader.start]);
                let op = if counter.step == leader.step { BinOp::Add } else { BinOp::Sub };
                b.push(Op::Binary(op), 2, &[counter.start, distance])
            });
            f.replace_param(header, counter.index, value);
            any = true;
        }
    }
    f.resolve_aliases();
    if any {
        simplify(f);
    }
    any
}

/// Whether a counter's bound is sure to lie within a byte of its start.
#[derive(PartialEq)]
enum Reach {
    Near,
    /// If it does not, another test ends the loop first, as in `take(n)`.
    Far,
}

/// Replaces a wide counter with its start plus a byte.
fn index_from_start(
    f: &mut Function,
    cfg: &Cfg,
    header: Block,
    counter: Counter,
    limits: &[&Limit],
    reaches: &[Reach],
) {
    let trips: Vec<_> = limits.iter().map(|limit| limit.constant_trips(f)).collect();
    let zero = f.int(0, 1);
    let index = add_counter(f, cfg, header, zero, counter.step);
    let sum = prepend(f, header, |b| {
        let wide = b.resize(index, 2);
        b.push(Op::Binary(BinOp::Add), 2, &[counter.start, wide])
    });
    f.replace_param(header, counter.index, sum);
    for ((limit, trips), reach) in limits.iter().zip(trips).zip(reaches) {
        let mut b = Builder::new(f, if *reach == Reach::Far { cfg.dominator[header] } else { limit.test });
        let (bound, start) = (b.f.resolve(limit.bound), b.f.resolve(counter.start));
        let distance = match trips {
            Some(trips) => b.int(((trips as i128 - 1) * counter.step + limit.offset) as u128, 2),
            None => b.binary(BinOp::Sub, bound, start),
        };
        let mut stop = b.resize(distance, 1);
        if *reach == Reach::Far {
            let (is_near, never) = (b.compare_int(Pred::ULt, distance, 0x100), b.int((limit.offset - 1) as u128, 1));
            stop = b.select(is_near, stop, never);
        }
        let operands = [Builder::new(f, limit.test).binary_int(BinOp::Add, index, limit.offset as u128), stop];
        set_test(f, limit.test, operands);
    }
}

pub fn add_counter(f: &mut Function, cfg: &Cfg, header: Block, start: Value, step: i128) -> Value {
    let param = f.add_param(header, f[start].width);
    cfg.entry_edges(header).for_each(|edge| edge.get_mut(f).args.push(start));
    let next = prepend(f, header, |b| b.binary_int(BinOp::Add, param, step as u128));
    cfg.back_edges(header).for_each(|edge| edge.get_mut(f).args.push(next));
    param
}

pub fn set_test(f: &mut Function, block: Block, new: [Value; 2]) {
    if let Terminator::Branch(_, operands, _) = &mut f.blocks[block].end {
        *operands = new;
    }
}

/// Byte counters that stay a constant apart become one.
fn share_counters(f: &mut Function) {
    let cfg = Cfg::new(f);
    for &header in cfg.order.iter().filter(|&&block| cfg.is_header(block)) {
        let mut counters = induction::counters(f, &cfg, header);
        counters.retain(|counter| f[counter.param].width == 1);
        counters.sort_by_key(|counter| f.as_int(counter.start));
        for (i, &counter) in counters.iter().enumerate() {
            let gap = |other: &Counter| match f.as_int(counter.start).zip(f.as_int(other.start)) {
                _ if other.step != counter.step => None,
                Some((own, theirs)) => Some(own - theirs),
                None => (counter.start == other.start).then_some(0),
            };
            if let Some((leader, gap)) = counters[..i].iter().find_map(|other| Some((other.param, gap(other)?))) {
                let new = prepend(f, header, |b| b.binary_int(BinOp::Add, leader, gap));
                f.replace_param(header, counter.index, new);
            }
        }
    }
    f.resolve_aliases();
}

/// For each value, the instructions that use it and the blocks whose terminators do.
pub struct Users(SecondaryMap<Value, Vec<(Block, Option<Value>)>>);

impl Users {
    pub fn new(f: &Function) -> Self {
        let mut users = SecondaryMap::<Value, Vec<_>>::new();
        for block in f.reverse_postorder() {
            for &value in &f.blocks[block].insts {
                f[value].args.iter().for_each(|&arg| users[arg].push((block, Some(value))));
            }
            f.blocks[block].end.uses().for_each(|value| users[value].push((block, None)));
        }
        Self(users)
    }

    /// Memory is read or written at the value, or at a sum with it.
    pub fn is_accessed(&self, f: &Function, value: Value) -> bool {
        self.0[value].iter().filter_map(|&(_, user)| user).any(|user| match f[user].op {
            Op::Load(_) | Op::Store(_) => f.address_of(user).contains(&value),
            Op::Binary(BinOp::Add) => self.is_accessed(f, user),
            _ => false,
        })
    }

    /// Inside the loop, the value only leads to its own next value.
    fn only_steps(&self, f: &Function, cfg: &Cfg, header: Block, value: Value) -> bool {
        self.0[value].iter().filter(|&&(block, _)| cfg.is_in_loop(block, header)).all(|&(block, user)| match user {
            Some(user) => f.as_binary_with_int(user, BinOp::Add).is_some() && self.only_steps(f, cfg, header, user),
            None => is_only_passed_on(&f.blocks[block].end, cfg, header, value, false),
        })
    }

    /// Inside the loop, the value only leads to addresses, its own next value and these tests.
    pub fn only_addresses(&self, f: &Function, cfg: &Cfg, header: Block, value: Value, limits: &[&Limit]) -> bool {
        self.0[value].iter().filter(|&&(block, _)| cfg.is_in_loop(block, header)).all(|&(block, user)| match user {
            Some(user) => match f[user].op {
                Op::Load(_) => true,
                Op::Store(_) => f[user].args[0] != value,
                Op::Binary(BinOp::Add) => self.only_addresses(f, cfg, header, user, limits),
                _ => false,
            },
            None => {
                let may_test = limits.iter().any(|limit| limit.test == block);
                is_only_passed_on(&f.blocks[block].end, cfg, header, value, may_test)
            }
        })
    }
}

/// The terminator gives the value only to the next trip, or to what follows the loop.
fn is_only_passed_on(end: &Terminator, cfg: &Cfg, header: Block, value: Value, may_test: bool) -> bool {
    let stays = |to: Block| to != header && cfg.is_in_loop(to, header);
    (may_test || !end.operands().contains(&value))
        && !end.edges().iter().any(|edge| stays(edge.to) && edge.args.contains(&value))
}
