//! Gives each load and store a base and a one-byte index.
//!
//! In order of preference: a constant base (`abs,X`); a pointer that the loop does not change (`(zp),Y`); a pointer
//! that several accesses share, with constants in Y; a pointer of which only the high byte is computed.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::Scope;
use crate::analysis::frequency::{Frequencies, doomed_blocks};
use crate::analysis::induction;
use crate::analysis::interval::Interval;
use crate::analysis::linear::Linear;
use crate::analysis::ranges::{Range, Ranges, alignment_of_offset};
use crate::ir::{Access, BinOp, Block, Builder, Facts, Function, Op, Value, rewrite, sign_extend};
use crate::{Goal, Platform};

pub fn choose_addressing(scope: &mut Scope, f: &mut Function) {
    let old = f.clone();
    let (ranges, mut kept) = (scope.ranges(&old), old.carried());
    let stores = old.insts().filter(|&(_, value)| matches!(old[value].op, Op::Store(_)));
    stores.for_each(|(_, store)| kept[old[store].args[0]] = true);
    let doomed = doomed_blocks(&old, &ranges.cfg);
    let ends = ranges.cfg.order.iter().map(|&block| &old.blocks[block].end);
    let checked = ends.filter(|end| end.edges().iter().any(|edge| doomed[edge.to])).flat_map(|end| end.operands());
    let stepped =
        checked.filter(|&&sum| kept[sum]).filter_map(|&sum| old.as_binary_with_int(sum, BinOp::Add)).collect();
    ranges.cfg.order.iter().flat_map(|&block| old.blocks[block].end.operands()).for_each(|&tested| kept[tested] = true);
    let is_word_sum = |&sum: &Value| kept[sum] && old[sum].op == Op::Binary(BinOp::Add) && old[sum].width == 2;
    let sums = old.insts().map(|(_, value)| value).filter(is_word_sum);
    let needed_sums = sums.flat_map(|sum| [0, 1].map(|i| ([old[sum].args[i], old[sum].args[1 - i]], sum))).collect();
    let trips = Frequencies::new(&old, &ranges.cfg).trips;
    let mut chooser = Chooser {
        old: &old,
        ranges,
        offsets: FxHashMap::default(),
        stepped,
        needed_sums,
        is_for_size: scope.options.goal == Goal::Size,
        trips,
    };
    for (block, value) in old.insts().filter(|&(_, value)| matches!(old[value].op, Op::Load(_) | Op::Store(_))) {
        let sum = chooser.sum(old.address_of(value)[0], block);
        chooser.offsets.entry(Linear { offset: 0, ..sum }).or_default().insert(sum.offset as i16);
    }
    rewrite(f, |b, block, value| {
        let (Op::Load(access) | Op::Store(access)) = old[value].op else { return None };
        let is_store = matches!(old[value].op, Op::Store(_));
        let width = old[if is_store { old[value].args[0] } else { value }].width;
        let given = old.address_of(value);
        let range = chooser.ranges.at(&old, given[0], block);
        let object = range.base.filter(|&base| scope.program.symbols[base].is_object());
        let is_fixed = given.len() == 1 && old.is_constant(given[0]);
        let exact =
            access.volatile && !is_fixed && object.is_none() && may_disturb(scope.options.platform, range, width);
        let access = Access { object, exact, ..access };
        let (mut args, stored) = (b.f[value].args.clone(), usize::from(is_store));
        if !exact && given.len() == 1 && scope.options.goal != Goal::Reference {
            let extent = object.map(|object| {
                Interval::new(0, scope.program.symbols[object].size.saturating_sub(width.into()).into(), 2)
            });
            let range = Range {
                offset: extent.and_then(|extent| extent.intersect(range.offset)).unwrap_or(range.offset),
                ..range
            };
            let (base, index) = chooser.choose(b, block, given[0], range, width);
            args.truncate(stored);
            args.extend([base].into_iter().chain(index));
        }
        let inst = &mut b.f.values[value];
        (inst.op, inst.args) = (if is_store { Op::Store(access) } else { Op::Load(access) }, args);
        None
    });
}

/// An indexed access first reads its own address, or the one a page below. Could that be a register that reacts?
fn may_disturb(platform: Platform, range: Range, width: u8) -> bool {
    let Interval { start, span, .. } = range.number();
    let mut addresses = (start..start + span + u128::from(width)).map(|address| address as u16);
    addresses.any(|at| platform.reacts_to_reads(at) || platform.reacts_to_reads(at.wrapping_sub(0x100)))
}

struct Chooser<'a> {
    old: &'a Function,
    ranges: Ranges,
    /// The constants that are added to each sum anywhere in the function.
    offsets: FxHashMap<Linear, BTreeSet<i16>>,
    /// Each `x + k` that is checked and then takes the place of `x`, such as a stack pointer. It is the cheaper index.
    stepped: BTreeSet<(Value, u128)>,
    /// The sums of two words that are tested or kept, and so cost an address nothing.
    needed_sums: FxHashMap<[Value; 2], Value>,
    is_for_size: bool,
    /// How often each loop is expected to go round.
    trips: SecondaryMap<Block, f32>,
}

impl Chooser<'_> {
    fn range(&self, value: Value, block: Block) -> Interval {
        let range = self.ranges.at(self.old, value, block).number();
        if range.width < 2 { range.extend(2, false) } else { range.truncate(2) }
    }

    /// The terms come in the order of their definitions, so those that change least are added first.
    fn sum(&self, address: Value, block: Block) -> Linear {
        let no_wrap = |x: Value, k: u128| {
            if self.stepped.contains(&(x, k)) {
                return None;
            }
            let (low, high) = self.range(x, block).bounds(false);
            [k as i128, sign_extend(k, 1)]
                .into_iter()
                .find(|k| self.old[x].width == 1 && low + k >= 0 && high + k <= 0xFF)
        };
        let mut sum = Linear::of(self.old, address, 2, &no_wrap);
        let (cfg, homes) = (&self.ranges.cfg, &self.ranges.homes);
        sum.terms.sort_by_key(|&term| (cfg.rank[homes[term]], term));
        if let [.., first, second] = sum.terms[..]
            && let Some(&both) = self.needed_sums.get(&[first, second])
            && self.old[address].args.contains(&both)
            && [first, second].into_iter().all(|term| self.range(term, block).max() > 0xFF)
            && cfg.header[homes[first]] == cfg.header[homes[second]]
        {
            sum.terms.truncate(sum.terms.len() - 2);
            sum.terms.push(both);
        }
        sum
    }

    fn choose(&self, b: &mut Builder, block: Block, address: Value, range: Range, width: u8) -> (Value, Option<Value>) {
        let mut sum = self.sum(address, block);
        if sum.terms.is_empty() {
            return (sum.build(b, 2), None);
        }
        let add = |a: Interval, b: Interval| a.binary(BinOp::Add, b, Facts::default());
        let mut variable = sum.terms.iter().map(|&term| self.range(term, block)).reduce(add).expect("a term");
        if range.base == sum.symbol {
            let implied = add(range.offset, Interval::point(sum.offset.wrapping_neg(), 2));
            variable = variable.intersect(implied).unwrap_or(variable);
        }
        if variable.span <= 0xFF {
            let start = if variable.max() <= 0xFF { 0 } else { variable.start };
            let base = b.f.offset_from(sum.symbol, sum.offset + start, 2);
            return (base, Some(Linear { symbol: None, offset: start.wrapping_neg(), terms: sum.terms }.build(b, 1)));
        }

        let offsets = &self.offsets[&Linear { offset: 0, ..sum.clone() }];
        let own = sum.offset as i16;
        let is_near = |other: i16| other.abs_diff(own) < 0xF0;
        let neighbours = offsets.iter().filter(|&&other| is_near(other)).count();
        let is_alone = neighbours == 1;
        let cfg = &self.ranges.cfg;
        let is_invariant =
            |term: Value| cfg.header[block].is_some_and(|header| !cfg.is_in_loop(self.ranges.homes[term], header));
        let has_constant = sum.symbol.is_some() || sum.offset != 0;

        let is_byte = |&term: &Value| self.range(term, block).max() + u128::from(width) <= 0x100;
        if let Some(position) = sum.terms.iter().rposition(is_byte) {
            let index = sum.terms.remove(position);
            // Adding only the high byte of what changes is quicker than adding both.
            let is_wasted = width == 1
                && is_invariant(index)
                && sum.terms.last().is_some_and(|&last| !is_invariant(last))
                && (sum.terms.len() > 1 || has_constant);
            // A pointer for each field of an element pays only over many trips.
            let trips = cfg.header[block].map_or(1.0, |header| self.trips[header]);
            let has_pointers = (neighbours - 1) as f32 * 1.5 < trips;
            if is_alone && !is_wasted
                || has_pointers && !is_invariant(index) && sum.terms.iter().all(|&term| is_invariant(term))
            {
                let mut indices = Linear::default();
                indices.terms.push(index);
                // Adding to the index is quicker than adding to the pointer.
                let mut room = 0x100 - u128::from(width) - self.range(index, block).max();
                // Neighbours can share one pointer, at two cycles for each step between them.
                let shares = |&&other: &&i16| self.is_for_size && u128::from(own.abs_diff(other)) <= room.min(2);
                if let Some(&lowest) = offsets.range(..own).find(shares) {
                    indices.offset = own.abs_diff(lowest).into();
                    (sum.offset, room) = ((lowest as u16).into(), room - indices.offset);
                }
                while let Some(position) =
                    sum.terms.iter().rposition(|&term| !is_invariant(term) && self.range(term, block).max() <= room)
                {
                    room -= self.range(sum.terms[position], block).max();
                    indices.terms.insert(0, sum.terms.remove(position));
                }
                return (sum.build(b, 2), Some(indices.build(b, 1)));
            }
            sum.terms.insert(position, index);
        }

        let last = sum.terms[sum.terms.len() - 1];
        let is_aligned =
            width == 1 || alignment_of_offset(self.old, last, 3).is_some_and(|(m, r)| m >= width.into() && r == 0);
        let needs_adding = sum.terms.len() > 1 || sum.symbol.is_some() || has_constant && sum.offset > 0xFF;
        if is_alone
            && is_aligned
            && (needs_adding || offsets.len() == 1 && self.counts_by_one(last, block))
            && !is_invariant(last)
        {
            sum.terms.pop();
            let (rest, last) = (sum.build(b, 2), b.resize(last, 2));
            let pages = b.binary_int(BinOp::And, last, 0xFF00);
            return (b.binary(BinOp::Add, rest, pages), Some(b.resize(last, 1)));
        }

        // Neighbouring offsets share the lowest one's pointer. A bare pointer needs no adding within its page.
        let mut lowest = i16::MIN;
        for &other in offsets.range(..=own) {
            lowest = if other.abs_diff(lowest) < 0xF0 { lowest } else { other };
        }
        let page_start = own & !0xFF;
        let base = if sum.symbol.is_none() && lowest >= 0 && own - page_start + i16::from(width) <= 0x100 {
            page_start
        } else {
            lowest
        };
        sum.offset = (base as u16).into();
        (sum.build(b, 2), Some(b.int(own.wrapping_sub(base) as u128, 1)))
    }

    /// Its low byte can stay in Y, where stepping is cheapest.
    fn counts_by_one(&self, value: Value, block: Block) -> bool {
        let cfg = &self.ranges.cfg;
        let counters = cfg.header[block].map(|header| induction::counters(self.old, cfg, header)).unwrap_or_default();
        counters.iter().any(|counter| counter.param == value && counter.step == 1)
    }
}
