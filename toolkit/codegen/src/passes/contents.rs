//! Bounds what a variable or an array of bytes can hold, from all that the program stores in it.
//!
//! A length that grows only after a bounds check is then a byte, and an index that is always masked needs no check.

use std::collections::{BTreeMap, BTreeSet};

use crate::Options;
use crate::analysis::call_graph::CallGraph;
use crate::analysis::escape::{Escape, Site, Uses};
use crate::analysis::ranges::{Ranges, Summaries};
use crate::analysis::stops::Stops;
use crate::ir::{BinOp, Function, Op, Program, Symbol, Symbols, Value, mask, rewrite};

/// Each round drops the guesses that the others' failure has spoilt.
const MAX_ROUNDS: usize = 4;

/// An object that is only accessed a whole cell at a time.
struct Cells<'a> {
    width: u8,
    /// The greatest value before any is stored.
    initial: u128,
    loads: Vec<(Site, Option<u16>)>,
    writes: Vec<Site>,
    /// A block transfer reads it.
    is_copied: bool,
    uses: &'a Uses,
}

pub fn bound_contents(program: &mut Program, summaries: &mut Summaries, _: &Options) {
    let escape = Escape::new(program, &CallGraph::new(program));
    let cells = |(&object, uses)| Some((object, Cells::of(program, object, uses)?));
    let all: BTreeMap<_, _> = escape.private.iter().filter_map(cells).collect();
    let stored = greatest_stored(program, summaries, &all, all.keys());
    let mut proved: BTreeMap<_, _> =
        stored.iter().map(|(&object, stored)| (object, stored[stored.len() - 1])).collect();

    // What is stored may come from what was loaded, so a guess may assume itself.
    let guess = |(&object, stored): (&Symbol, &Vec<u128>)| {
        let cells = &all[&object];
        let is_small = |&number: &u128| number < mask(cells.width) / 2;
        let guess = stored.iter().copied().chain(cells.limits(program)).filter(is_small).max()?;
        (guess < proved[&object]).then_some((object, guess))
    };
    let mut guesses: BTreeMap<_, _> = stored.iter().filter_map(guess).collect();
    for _ in 0..MAX_ROUNDS {
        all.iter().for_each(|(object, cells)| cells.assume(program, *guesses.get(object).unwrap_or(&proved[object])));
        let stored = greatest_stored(program, summaries, &all, guesses.keys());
        let greatest = stored.into_iter().map(|(object, stored)| (object, stored[stored.len() - 1]));
        let (held, failed): (Vec<_>, Vec<_>) = greatest.partition(|(object, greatest)| *greatest <= guesses[object]);
        if failed.is_empty() {
            proved.extend(held);
            break;
        }
        failed.iter().for_each(|(object, _)| _ = guesses.remove(object));
    }
    all.iter().for_each(|(object, cells)| cells.assume(program, proved[object]));
    drop_zero_bytes(program, &all, &proved);
}

/// For each of these objects, the greatest value that it starts with and that each write stores, in order.
fn greatest_stored<'a>(
    program: &Program,
    summaries: &Summaries,
    all: &BTreeMap<Symbol, Cells>,
    objects: impl Iterator<Item = &'a Symbol>,
) -> BTreeMap<Symbol, Vec<u128>> {
    let mut ranges = BTreeMap::new();
    let mut greatest = |cells: &Cells, site: &Site| {
        let (name, f) = (site.function, &program.functions[&site.function]);
        let mut range = |value| {
            ranges
                .entry(name)
                .or_insert_with(|| Ranges::new(f, name, &program.symbols, summaries))
                .at(f, value, site.block)
        };
        match (f[site.inst].op, &f[site.inst].args[..]) {
            (Op::Store(_), &[value, _]) => f.as_int(value).unwrap_or_else(|| range(value).number().max()),
            (Op::MemSet, &[_, byte, _]) => range(byte).number().max() * (mask(cells.width) / 0xFF),
            (_, &[to, from, _]) => match [to, from].map(|address| range(address).base) {
                [Some(to), Some(from)] if to == from && cells.width == 1 => 0,
                [_, Some(from)] if cells.width == 1 => greatest_byte(&program.symbols, from),
                _ => mask(cells.width),
            },
            _ => unreachable!("only stores and transfers write"),
        }
    };
    let sorted = objects.map(|&object| {
        let cells = &all[&object];
        let mut stored: Vec<_> = cells.writes.iter().map(|site| greatest(cells, site)).chain([cells.initial]).collect();
        stored.sort();
        (object, stored)
    });
    sorted.collect()
}

fn greatest_byte(symbols: &Symbols, table: Symbol) -> u128 {
    let data = symbols[table].data().filter(|data| !data.writable && data.relocations.is_empty());
    data.and_then(|data| data.bytes.iter().copied().max()).unwrap_or(u8::MAX).into()
}

impl<'a> Cells<'a> {
    fn of(program: &Program, object: Symbol, uses: &'a Uses) -> Option<Self> {
        let entry = &program.symbols[object];
        let op = |site: &Site| program.functions[&site.function][site.inst].op;
        let length = |site: &Site| site.length(&program.functions[&site.function]);
        let is_single = |site: &&Site| matches!(op(site), Op::Load(_) | Op::Store(_));
        let width = match uses.sites.iter().filter(is_single).all(|site| length(site) == Some(1)) {
            true => 1,
            false if entry.size <= 4 && uses.sites.iter().all(|site| length(site) == Some(entry.size)) => entry.size,
            false => return None,
        };
        let initial = match entry.data() {
            Some(data) if !data.writable || !data.relocations.is_empty() => return None,
            Some(data) => {
                let number = |cell: &[u8]| cell.iter().rev().fold(0, |high, &low| high << 8 | u128::from(low));
                data.bytes.chunks(width.into()).map(number).max()?
            }
            None => 0,
        };
        let mut cells = Self { width: width as u8, initial, loads: vec![], writes: vec![], is_copied: false, uses };
        for &site in &uses.sites {
            match op(&site) {
                Op::Load(_) => cells.loads.push((site, program.functions[&site.function][site.inst].facts.at_most)),
                Op::MemCopy | Op::MemMove if site.position == 1 => cells.is_copied = true,
                _ => cells.writes.push(site),
            }
        }
        (!cells.loads.is_empty()).then_some(cells)
    }

    /// The numbers that a loaded value is compared with.
    fn limits(&self, program: &Program) -> Vec<u128> {
        let loads: BTreeSet<_> = self.loads.iter().map(|(site, _)| (site.function, site.inst)).collect();
        let is_loaded = |name: Symbol, f: &Function, value: Value| {
            let inner =
                |&value: &Value| matches!(f[value].op, Op::ZExt | Op::Binary(BinOp::Add)).then(|| f[value].args[0]);
            std::iter::successors(Some(value), inner).take(3).any(|value| loads.contains(&(name, value)))
        };
        let mut limits = Vec::new();
        for name in self.uses.functions().collect::<BTreeSet<_>>() {
            let f = &program.functions[&name];
            let mut stops = Stops::new(f);
            limits.extend(loads.iter().filter(|load| load.0 == name).filter_map(|load| stops.of(load.1)));
            for block in f.reverse_postorder() {
                if let &[tested, bound] = f.blocks[block].end.operands() {
                    limits.extend(f.as_int(bound).filter(|_| is_loaded(name, f, tested)));
                }
            }
        }
        limits
    }

    fn assume(&self, program: &mut Program, greatest: u128) {
        let greatest = u16::try_from(greatest).ok().filter(|_| greatest < mask(self.width));
        for &(site, by_type) in &self.loads {
            let load = &mut program.functions.get_mut(&site.function).expect("a function").values[site.inst];
            load.facts.at_most = [by_type, greatest].into_iter().flatten().min();
        }
    }
}

/// Bytes that are always zero are neither loaded nor stored.
fn drop_zero_bytes(program: &mut Program, all: &BTreeMap<Symbol, Cells>, greatest: &BTreeMap<Symbol, u128>) {
    let mut widths = BTreeMap::<Symbol, BTreeMap<Value, u8>>::new();
    for (object, cells) in all.iter().filter(|(_, cells)| !cells.is_copied) {
        let width = (128 - greatest[object].leading_zeros()).div_ceil(8) as u8;
        for site in cells.uses.sites.iter().filter(|_| width < cells.width) {
            widths.entry(site.function).or_default().insert(site.inst, width);
        }
    }
    for (name, widths) in widths {
        rewrite(program.functions.get_mut(&name).expect("a function"), |b, _, value| {
            let (inst, width) = (b.f[value].clone(), *widths.get(&value)?);
            match inst.op {
                _ if width == 0 => Some(b.int(0, inst.width.max(1))),
                Op::Load(_) => {
                    let low = b.push(inst.op, width, &inst.args);
                    b.f.values[low].facts = inst.facts;
                    Some(b.resize(low, inst.width))
                }
                Op::Store(_) => {
                    b.f.values[value].args[0] = b.resize(inst.args[0], width);
                    None
                }
                _ => None,
            }
        });
    }
}
