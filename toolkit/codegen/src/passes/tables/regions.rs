//! Tables for branches and loops, such as a `match` on a character or a loop over its bits.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use cranelift_entity::SecondaryMap;

use super::evaluate::{Evaluator, Number, Sources, cycles};
use super::{Column, ENTRY_CYCLES, INDEX_CYCLES, domain};
use crate::analysis::cfg::Cfg;
use crate::ir::{Block, Builder, Edge, Function, Pred, Symbols, Terminator, Value};
use crate::passes::loop_copies::pass_out_of_blocks;
use crate::passes::simplify::simplify;
use crate::passes::{HOT_RUNS, Scope};

const MAX_REGIONS: usize = 16;
/// For one value of the index.
const MAX_BLOCKS_RUN: usize = 60;
const BRANCH_CYCLES: f32 = 5.0;

/// What an edge passes.
#[derive(Clone, Copy, PartialEq)]
enum Passed {
    Known(Number),
    /// It does not depend on the index.
    Other(Value),
}

/// Where one value of the index leads: to the first block that needs more than the index.
struct Walk {
    exit: Block,
    args: Vec<Passed>,
    cycles: f32,
}

/// The code after the end of `start`, for all values of the index.
struct Region {
    start: Block,
    index: Value,
    domain: RangeInclusive<u128>,
    blocks: BTreeSet<Block>,
    walks: Vec<Walk>,
}

enum Output {
    Same(Value),
    Table(Column),
}

struct Exit {
    to: Block,
    outputs: Vec<Output>,
}

pub fn tabulate_regions(scope: &mut Scope, f: &mut Function) {
    let mut tried = BTreeSet::new();
    for _ in 0..MAX_REGIONS {
        let Some((region, runs)) = find(scope, f, &mut tried) else { return };
        // Then all that the region computes leaves it as arguments.
        let (mut inside, mut open) = (SecondaryMap::new(), f.clone());
        region.blocks.iter().for_each(|&block| inside[block] = true);
        pass_out_of_blocks(&mut open, &inside);
        let symbols = &mut scope.program.symbols;
        let Some(region) = Region::new(&open, &Cfg::new(&open), symbols, region.start, region.index, region.domain)
        else {
            continue;
        };
        let Some(exits) = region.exits(&open) else { continue };
        let tables = exits.iter().flat_map(Exit::columns).map(Column::tables).sum::<f32>();
        let tables = tables + f32::from(exits.len() > 1 && marked_column(&exits).is_none());
        if region.gain(tables, runs, scope.byte_price) > 0.0 {
            region.replace(&mut open, symbols, exits);
            *f = open;
            simplify(f);
        }
    }
}

/// The next region that may be worth a table, and how often it runs.
fn find(scope: &Scope, f: &Function, tried: &mut BTreeSet<Block>) -> Option<(Region, f32)> {
    let (cfg, runs, symbols) = (Cfg::new(f), scope.runs(f), &scope.program.symbols);
    let sources = std::cell::LazyCell::new(|| Sources::new(f, symbols));
    let ranges = std::cell::LazyCell::new(|| scope.ranges(f));
    cfg.order.iter().filter(|&&block| runs[block] >= HOT_RUNS && tried.insert(block)).find_map(|&start| {
        let end = &f.blocks[start].end;
        let read = end.operands().iter().chain(if let Terminator::Jump(edge) = end { &edge.args[..] } else { &[] });
        let indices = read.filter(|&&value| !f.is_constant(value)).take(4).flat_map(|&value| sources.chain(value));
        let regions = indices.filter(|&index| f[index].width == 1).filter_map(|index| {
            // Most blocks fail at once, and ranges are slow to work out.
            Region::new(f, &cfg, symbols, start, index, 0x41..=0x42).filter(|region| !region.blocks.is_empty())?;
            Region::new(f, &cfg, symbols, start, index, domain(f, &ranges, index, start)?)
        });
        let gain = |region: &Region| region.gain(1.0, runs[start], scope.byte_price);
        let best = regions.max_by(|a, b| gain(a).total_cmp(&gain(b)))?;
        (gain(&best) > 0.0).then_some((best, runs[start]))
    })
}

impl Region {
    fn new(
        f: &Function,
        cfg: &Cfg,
        symbols: &Symbols,
        start: Block,
        index: Value,
        domain: RangeInclusive<u128>,
    ) -> Option<Self> {
        let mut region = Self { start, index, domain: domain.clone(), blocks: BTreeSet::new(), walks: Vec::new() };
        let mut exits = BTreeSet::new();
        for number in domain {
            let walk = region.walk(cfg, Evaluator::new(f, symbols, index, number))?;
            exits.insert(walk.exit);
            region.walks.push(walk);
            (exits.len() <= 2).then_some(())?;
        }
        // Some values would pass a block where others stop, for want of what those lack.
        exits.is_disjoint(&region.blocks).then_some(region)
    }

    fn walk(&mut self, cfg: &Cfg, mut values: Evaluator) -> Option<Walk> {
        let f = values.f;
        let mut edge = way_out(&mut values, self.start)?;
        let mut spent = if matches!(f.blocks[self.start].end, Terminator::Jump(_)) { 0.0 } else { BRANCH_CYCLES };
        let mut others = Vec::<(Value, Value)>::new();
        for _ in 0..MAX_BLOCKS_RUN {
            let original = |arg: Value| others.iter().rfind(|&&(param, _)| param == arg).map_or(arg, |&(_, from)| from);
            let passed = |&arg: &Value| values.get(arg).map_or(Passed::Other(original(arg)), Passed::Known);
            let (args, data): (Vec<_>, _) = (edge.args.iter().map(passed).collect(), &f.blocks[edge.to]);
            data.params.iter().chain(&data.insts).for_each(|value| _ = values.known.remove(value));
            for (&param, &arg) in data.params.iter().zip(&args) {
                match arg {
                    Passed::Known(number) => _ = values.known.insert(param, number),
                    Passed::Other(value) => others.push((param, value)),
                }
            }
            // Going round a loop would leave stale all that came before.
            let can_run = !cfg.dominates(edge.to, self.start) && data.insts.iter().all(|&v| values.get(v).is_some());
            let Some(next) = can_run.then(|| way_out(&mut values, edge.to)).flatten() else {
                return Some(Walk { exit: edge.to, args, cycles: spent });
            };
            spent += data.insts.iter().map(|&value| cycles(f, value)).sum::<f32>();
            spent += if matches!(data.end, Terminator::Jump(_)) { 1.0 } else { BRANCH_CYCLES };
            self.blocks.insert(edge.to);
            edge = next;
        }
        None
    }

    fn gain(&self, tables: f32, runs: f32, byte_price: f32) -> f32 {
        let entries = self.walks.len() as f32;
        // Real input is seldom spread evenly, and is more likely to take the long ways than a guess at it would.
        let mean = self.walks.iter().map(|walk| walk.cycles).sum::<f32>() / entries;
        let longest = self.walks.iter().map(|walk| walk.cycles).fold(0.0, f32::max);
        let branches = self.walks.iter().any(|walk| walk.exit != self.walks[0].exit);
        let cycles = INDEX_CYCLES + ENTRY_CYCLES * tables + if branches { 3.0 } else { 0.0 };
        ((2.0 * mean + longest) / 3.0 - cycles) * runs - byte_price * tables * entries
    }

    fn exits(&self, f: &Function) -> Option<Vec<Exit>> {
        let exit = |to: Block| {
            let output = |(position, &param): (usize, &Value)| {
                let passed = self.walks.iter().map(|walk| (walk.exit == to).then(|| walk.args[position]));
                let first = passed.clone().flatten().next()?;
                if let Passed::Other(value) = first {
                    return passed.flatten().all(|other| other == first).then_some(Output::Same(value));
                }
                if passed
                    .clone()
                    .zip(self.domain.clone())
                    .all(|(arg, n)| arg.is_none_or(|a| a == Passed::Known((None, n))))
                    && f[param].width == 1
                {
                    return Some(Output::Same(self.index));
                }
                let entry = |arg: Option<Passed>| match arg {
                    Some(Passed::Known(number)) => Some(Some(number)),
                    other => other.is_none().then_some(None),
                };
                Some(Output::Table(Column {
                    entries: passed.map(entry).collect::<Option<_>>()?,
                    width: f[param].width,
                }))
            };
            Some(Exit { to, outputs: f.blocks[to].params.iter().enumerate().map(output).collect::<Option<_>>()? })
        };
        self.walks.iter().map(|walk| walk.exit).collect::<BTreeSet<_>>().into_iter().map(exit).collect()
    }

    fn replace(&self, f: &mut Function, symbols: &mut Symbols, mut exits: Vec<Exit>) {
        let mut b = Builder::new(f, self.start);
        let mut look_up =
            |b: &mut Builder, column: &Column| column.look_up(b, symbols, self.index, *self.domain.start());
        let mut ways = vec![self.start];
        if exits.len() > 1 {
            let marked = marked_column(&exits);
            exits.swap(0, marked.map_or(0, |(exit, _)| exit));
            let is_first = self.walks.iter().map(|walk| walk.exit == exits[0].to);
            let mut column =
                Column { entries: is_first.map(|is_first| is_first.then_some((None, 0))).collect(), width: 1 };
            if let Some(Output::Table(own)) = marked.map(|(_, position)| &exits[0].outputs[position]) {
                column.entries.clone_from(&own.entries);
            }
            column.entries.iter_mut().for_each(|entry| *entry = entry.or(Some((None, 0x80))));
            let mark = look_up(&mut b, &column);
            marked.inspect(|&(_, position)| exits[0].outputs[position] = Output::Same(mark));
            ways = vec![b.f.add_block(&[]), b.f.add_block(&[])];
            b.branch_int(Pred::ULt, mark, 0x80, ways[0], ways[1]);
        }
        for (way, exit) in ways.into_iter().zip(&exits) {
            b.enter(way);
            let passed = |output: &Output| match output {
                Output::Same(value) => *value,
                Output::Table(column) => look_up(&mut b, column),
            };
            let args: Vec<_> = exit.outputs.iter().map(passed).collect();
            b.jump(exit.to, &args);
        }
    }
}

impl Exit {
    fn columns(&self) -> impl Iterator<Item = &Column> {
        self.outputs.iter().filter_map(|output| if let Output::Table(column) = output { Some(column) } else { None })
    }
}

/// The exit and the output whose table has its top bit free, to say that the other exit is taken.
fn marked_column(exits: &[Exit]) -> Option<(usize, usize)> {
    let has_room = |output: &Output| {
        matches!(output, Output::Table(column) if column.width == 1
            && column.tables() > 0.0
            && column.known().all(|(symbol, number)| symbol.is_none() && number < 0x80))
    };
    exits.iter().enumerate().find_map(|(number, exit)| Some((number, exit.outputs.iter().position(has_room)?)))
}

fn way_out<'f>(values: &mut Evaluator<'f>, block: Block) -> Option<&'f Edge> {
    let f = values.f;
    let mut number = |value: Value| values.get(value).and_then(|(symbol, number)| symbol.is_none().then_some(number));
    match &f.blocks[block].end {
        Terminator::Jump(edge) => Some(edge),
        Terminator::Branch(pred, [a, b], edges) => {
            Some(&edges[usize::from(!pred.holds(number(*a)?, number(*b)?, f[*a].width))])
        }
        Terminator::Table(index, entries, edges) => Some(&edges[*entries.get(number(*index)? as usize)?]),
        _ => None,
    }
}
