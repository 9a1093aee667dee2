//! Expands block copies, fills and comparisons: into single moves, an indexed loop, or a call.

use super::unroll::BUSY_TRIPS;
use super::{HOT_RUNS, Scope};
use crate::Goal;
use crate::analysis::linear::Linear;
use crate::analysis::ranges::Ranges;
use crate::ir::{Access, BinOp, Block, Builder, Edge, Function, Op, Pred, Symbol, Value, mask, rewrite};
use crate::runtime::{self, Meaning};

/// A loop over this many stretches of a block at once pays its overhead that many times less often.
const MAX_STRIPES: u128 = 8;
const BUSY_RUNS: f32 = 40.0;

/// LLVM makes a load and a store of a short copy, which would hold all its bytes at once.
pub fn restore_copies(scope: &mut Scope, f: &mut Function) {
    let (old, uses) = (f.clone(), f.use_counts());
    let ranges = std::cell::LazyCell::new(|| scope.ranges(&old));
    let symbols = &scope.program.symbols;
    for block in old.reverse_postorder() {
        let accesses = old.blocks[block].insts.iter().filter(|&&value| !old[value].op.is_movable());
        for (&load, &store) in accesses.clone().zip(accesses.skip(1)) {
            let (Op::Load(read), Op::Store(written), &[from], &[value, to]) =
                (old[load].op, old[store].op, &old[load].args[..], &old[store].args[..])
            else {
                continue;
            };
            let are_apart = || {
                let [a, b] = [from, to]
                    .map(|address| ranges.at(&old, address, block).base.filter(|&base| symbols[base].is_object()));
                let is_own =
                    |object: Option<Symbol>| object.is_some_and(|object| symbols[object].owner() == Some(scope.name));
                let is_given = |address: Value| old.params().contains(&address) && !scope.is_recursive;
                a.is_some() && b.is_some() && a != b || is_own(a) && is_given(to) || is_own(b) && is_given(from)
            };
            if value == load
                && uses[load] == 1
                && old[load].width >= 4
                && !read.volatile
                && !written.volatile
                && are_apart()
            {
                let length = f.int(old[load].width.into(), 2);
                (f.values[store].op, f.values[store].args) = (Op::MemCopy, [to, from, length][..].into());
            }
        }
    }
}

pub fn expand_memory(scope: &mut Scope, f: &mut Function) {
    let compares = |op: Op| match op {
        Op::Call(callee) => {
            scope.program.routines.get(&callee).is_some_and(|routine| routine.meaning == Meaning::Compare)
        }
        _ => false,
    };
    let is_block = |op: Op| matches!(op, Op::MemCopy | Op::MemMove | Op::MemSet) || compares(op);
    let blocks: Vec<_> = f.insts().map(|(_, value)| value).filter(|&value| is_block(f[value].op)).collect();
    if blocks.is_empty() {
        return;
    }
    let old = f.clone();
    let (ranges, runs) = (scope.ranges(&old), scope.runs(&old));
    let mut order = None;
    rewrite(f, |b, block, value| {
        let (op, is_hot) = (b.f[value].op, runs[block] >= HOT_RUNS);
        if let Op::Result(_) = op {
            return order.take();
        }
        order = None;
        let &[to, from, length] = &b.f[value].args[..] else { return None };
        let longest = || ranges.at(&old, old[value].args[2], block).number().max();
        let is_short = || longest() <= 0xFF;
        // What is done this often is mostly short.
        let is_busy = runs[block] >= BUSY_RUNS && !b.f.is_constant(length);
        if op.is_call() {
            (blocks.contains(&value) && is_hot && (is_short() || is_busy)).then_some(())?;
            order = Some(match is_short() {
                true => compare(b, [to, from], length),
                false => by_length(b, length, &[2], |b, is_short| match is_short {
                    true => vec![compare(b, [to, from], length)],
                    false => b.call(op, &[to, from, length], &[2]),
                })[0],
            });
            return order;
        }
        let direction = match op {
            Op::MemMove if are_elements(&old, &ranges, block, value) => Some(Direction::Either),
            Op::MemMove => direction(b.f, to, from),
            Op::MemCopy | Op::MemSet => Some(Direction::Either),
            _ => return None,
        };
        let transfer = Transfer { is_fill: op == Op::MemSet, to, from };
        let is_fixed = b.f.is_constant(to) && (op == Op::MemSet || b.f.is_constant(from));
        let single_moves = match (is_hot, op) {
            (true, Op::MemSet) if is_fixed => 16,
            _ => u128::from(op == Op::MemSet) + if is_hot { 8 } else { 3 },
        };
        match (b.f.as_int(length), direction) {
            (Some(length @ 1..), None | Some(Direction::Up | Direction::Down)) if length <= single_moves => {
                let whole = b.load(from, length as u8);
                b.store(whole, to);
            }
            (Some(length), _) if length <= single_moves => (0..length).for_each(|at| transfer.move_byte(b, at, &[])),
            (Some(length), Some(Direction::Either)) if is_fixed && length <= 255 * MAX_STRIPES => {
                transfer.stripes(b, length, is_hot)
            }
            (_, Some(direction)) if is_short() => {
                // Down to -1 needs no comparison, but a busy loop of known length gains more from being unrolled.
                let is_unrolled = b.f.as_int(length).is_some_and(|length| runs[block] * length as f32 >= BUSY_TRIPS);
                let by_sign = direction != Direction::Up && longest() <= 0x80 && !is_unrolled;
                transfer.short_loop(b, length, by_sign || direction == Direction::Down, by_sign)
            }
            (Some(length), Some(Direction::Up))
                if is_fixed && length <= 256 * MAX_STRIPES && scope.options.goal == Goal::Speed =>
            {
                transfer.page_by_page(b, length)
            }
            _ => {
                let op = if direction == Some(Direction::Up) { Op::MemCopy } else { op };
                let routine = Op::Call(runtime::block_routine(scope.program, op));
                match direction.filter(|_| is_busy) {
                    Some(direction) => by_length(b, length, &[], |b, is_short| match is_short {
                        true => {
                            transfer.short_loop(b, length, direction == Direction::Down, false);
                            Vec::new()
                        }
                        false => b.call(routine, &[to, from, length], &[]),
                    }),
                    None => b.call(routine, &[to, from, length], &[]),
                };
            }
        }
        Some(value)
    });
}

/// Builds one way for a length that fits a byte and one for any other, and returns their results.
fn by_length(
    b: &mut Builder,
    length: Value,
    results: &[u8],
    build: impl Fn(&mut Builder, bool) -> Vec<Value>,
) -> Vec<Value> {
    let [short, long, done] = [&[], &[], results].map(|params| b.f.add_block(params));
    b.f.blocks[long].unlikely = true;
    b.branch_int(Pred::ULt, length, 0x100, short, long);
    for block in [short, long] {
        b.enter(block);
        let results = build(b, block == short);
        b.jump(done, &results);
    }
    b.enter(done)
}

/// The order in which the bytes must be moved.
#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Either,
    Up,
    Down,
}

/// For blocks that may overlap, if they are a constant apart.
fn direction(f: &Function, to: Value, from: Value) -> Option<Direction> {
    let [to, from] = [to, from].map(|address| Linear::of(f, address, 2, &|_, _| None));
    Some(if (to.distance_from(&from)? as i16) < 0 { Direction::Up } else { Direction::Down })
}

/// The move is between whole elements of one array, which are the same or lie apart.
fn are_elements(f: &Function, ranges: &Ranges, block: Block, transfer: Value) -> bool {
    let Some(length @ 1..) = f.as_int(f[transfer].args[2]) else { return false };
    let [to, from] = [0, 1].map(|end| Linear::of(f, f[transfer].args[end], 2, &|_, _| None));
    let is_multiple = |&term: &Value| {
        let is_exact = |x: Value, k: u128| ranges.at(f, x, block).number().max() * k <= mask(f[term].width).min(0x7FFF);
        f[term].width <= 2 && f.as_multiple(term).is_some_and(|(x, k)| k.is_multiple_of(length) && is_exact(x, k))
    };
    (to.symbol, to.offset) == (from.symbol, from.offset)
        && to.terms.len() <= 1
        && from.terms.len() <= 1
        && to.terms.iter().chain(&from.terms).all(is_multiple)
}

/// As `memcmp`, for at most 255 bytes.
fn compare(b: &mut Builder, blocks: [Value; 2], length: Value) -> Value {
    let (body, same, differ, done) = (b.f.add_block(&[1]), b.f.add_block(&[]), b.f.add_block(&[]), b.f.add_block(&[2]));
    let (length, first) = (b.resize(length, 1), b.int(0, 1));
    let [less, equal, greater] = [0xFFFF, 0, 1].map(|order| Edge::new(done, &[b.int(order, 2)]));
    b.branch_int(Pred::Ne, length, 0, Edge::new(body, &[first]), equal.clone());
    let index = b.enter(body)[0];
    b.f.blocks[body].trips = Some(2);
    let [left, right] = blocks.map(|block| b.push(Op::Load(Access::default()), 1, &[block, index]));
    b.branch(Pred::Eq, left, right, same, differ);
    b.enter(same);
    let next = b.binary_int(BinOp::Add, index, 1);
    b.branch(Pred::Ne, next, length, Edge::new(body, &[next]), equal);
    b.enter(differ);
    b.branch(Pred::ULt, left, right, less, greater);
    b.enter(done)[0]
}

struct Transfer {
    is_fill: bool,
    to: Value,
    /// An address, or the byte to fill with.
    from: Value,
}

impl Transfer {
    fn move_byte(&self, b: &mut Builder, offset: u128, index: &[Value]) {
        let mut byte = self.from;
        if !self.is_fill {
            let from = b.binary_int(BinOp::Add, self.from, offset);
            byte = b.push(Op::Load(Access::default()), 1, &[&[from], index].concat());
        }
        let to = b.binary_int(BinOp::Add, self.to, offset);
        b.push(Op::Store(Access::default()), 0, &[&[byte, to], index].concat());
    }

    /// Counts down from the length of a stripe to 1. The last stripe may overlap the one before it.
    fn stripes(&self, b: &mut Builder, length: u128, hot: bool) {
        let count = length.div_ceil(255).max(if hot { (length / 24).min(4) } else { 1 });
        let stripe = length.div_ceil(count);
        let (body, done) = (b.f.add_block(&[1]), b.f.add_block(&[]));
        let first = b.int(stripe, 1);
        b.jump(body, &[first]);
        let offsets: Vec<_> = (0..count).map(|i| (i * stripe).min(length - stripe).wrapping_sub(1)).collect();
        self.count_down(b, [body, done], &offsets);
    }

    fn count_down(&self, b: &mut Builder, [body, done]: [Block; 2], offsets: &[u128]) {
        let index = b.enter(body)[0];
        offsets.iter().for_each(|&offset| self.move_byte(b, offset, &[index]));
        let next = b.binary_int(BinOp::Sub, index, 1);
        b.branch_int(Pred::Ne, next, 0, Edge::new(body, &[next]), done);
        b.enter(done);
    }

    /// Scrolling a screen is like this.
    fn page_by_page(&self, b: &mut Builder, length: u128) {
        for start in (0..length).step_by(252) {
            let [to, from] = [self.to, self.from].map(|address| b.binary_int(BinOp::Add, address, start));
            let length = b.int((length - start).min(252), 1);
            Self { to, from, ..*self }.short_loop(b, length, false, false);
        }
    }

    fn short_loop(&self, b: &mut Builder, length: Value, downwards: bool, by_sign: bool) {
        let (body, done) = (b.f.add_block(&[1]), b.f.add_block(&[]));
        let length = b.resize(length, 1);
        // From the length down to 1 needs no comparison, and saves stepping a pointer past a byte that was read first.
        let is_stepped = |address: Value| b.f.as_binary_with_int(address, BinOp::Add).is_some_and(|(_, k)| k == 1);
        if by_sign && [self.to, self.from].into_iter().any(is_stepped) {
            b.branch_int(Pred::Ne, length, 0, Edge::new(body, &[length]), done);
            return self.count_down(b, [body, done], &[u128::MAX]);
        }
        let first = if downwards { b.binary_int(BinOp::Sub, length, 1) } else { b.int(0, 1) };
        b.branch_int(Pred::Ne, length, 0, Edge::new(body, &[first]), done);
        let index = b.enter(body)[0];
        self.move_byte(b, 0, &[index]);
        let next = b.binary_int(if downwards { BinOp::Sub } else { BinOp::Add }, index, 1);
        let again = Edge::new(body, &[next]);
        match (by_sign, downwards) {
            (true, _) => b.branch_int(Pred::SGe, next, 0, again, done),
            (_, true) => b.branch_int(Pred::Ne, next, 0xFF, again, done),
            _ => b.branch(Pred::Ne, next, length, again, done),
        }
        b.enter(done);
    }
}
