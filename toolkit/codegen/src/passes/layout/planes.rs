//! Turns an array into one array for each byte of an element.

use std::collections::{BTreeMap, BTreeSet};

use super::quotients::{self, Quotients};
use super::{Setting, Slice};
use crate::analysis::call_graph::CallGraph;
use crate::analysis::escape::{Escape, Node, Site, Uses};
use crate::analysis::multiples::{Multiples, gcd};
use crate::analysis::ranges::Summaries;
use crate::ir::{Access, BinOp, Builder, Facts, Function, Op, Program, Symbol, Value, rewrite};
use crate::{Goal, Options};

/// A block transfer that is no longer than this becomes single moves.
const MAX_TRANSFER: u128 = 16;
/// With more than 256 elements each plane needs a pointer, which pays only for a few planes.
const MAX_FAR_STRIDE: u16 = 4;

pub fn split_planes(program: &mut Program, summaries: &mut Summaries, options: &Options) {
    let graph = CallGraph::new(program);
    let (escape, multiples) = (Escape::new(program, &graph), Multiples::new(program, &graph));
    let mut planes = BTreeMap::new();
    let mut wanted = BTreeMap::<u16, BTreeSet<Node>>::new();
    let mut users = BTreeSet::new();
    let own_stride =
        |(&object, uses)| Some((object, stride(program, &escape, &multiples, object, uses, options.goal)?));
    let mut strides: BTreeMap<_, _> = escape.private.iter().filter_map(own_stride).collect();
    // Each plane gets a transfer of its own, so both ends must have the same planes.
    let differs = |strides: &BTreeMap<Symbol, u16>, object: &Symbol| {
        let mut partners = escape.private[object].sites.iter().filter_map(|site| partner(program, &escape, site));
        partners.any(|other| other.and_then(|other| strides.get(&other)) != strides.get(object))
    };
    while let Some(object) = strides.keys().copied().find(|object| differs(&strides, object)) {
        strides.remove(&object);
    }
    for (object, stride) in strides {
        let uses = &escape.private[&object];
        let size = program.symbols[object].size;
        let plane = |byte| Slice::new(&mut program.symbols, object, byte, size, stride);
        planes.insert(object, (0..stride).map(plane).collect::<Vec<_>>());
        wanted.entry(stride).or_default().extend(uses.flows.iter().chain(&uses.pairs).flatten());
        let long = uses.sites.iter().filter(|site| is_long(&program.functions[&site.function], site.inst));
        let lengths = long.map(|site| (site.function, program.functions[&site.function][site.inst].args[2]));
        wanted.entry(stride).or_default().extend(lengths);
        users.extend(uses.functions());
    }
    let quotients = quotients::divide(program, &multiples, wanted);
    let splitter = Splitter { escape, multiples, quotients, planes };
    for name in users {
        rewrite(program.functions.get_mut(&name).expect("a function"), |b, _, value| {
            let Some(setting) = Setting::of(b.f, &program.symbols, value) else {
                return splitter.instruction(b, name, value);
            };
            splitter.planes.get(&setting.object)?.iter().for_each(|plane| plane.set(b, &mut program.symbols, &setting));
            Some(value)
        });
        *summaries = Summaries::default();
    }
}

fn is_long(f: &Function, inst: Value) -> bool {
    matches!(f[inst].op, Op::MemCopy | Op::MemMove | Op::MemSet)
        && f.as_int(f[inst].args[2]).is_none_or(|length| length > MAX_TRANSFER)
}

/// The object at the other end of a long copy, if the site is one: `None` inside if that is not known.
fn partner(program: &Program, escape: &Escape, site: &Site) -> Option<Option<Symbol>> {
    let f = &program.functions[&site.function];
    let is_copy =
        f[site.inst].op != Op::MemSet && is_long(f, site.inst) && Setting::of(f, &program.symbols, site.inst).is_none();
    is_copy.then(|| escape.origin_in(f, (site.function, f[site.inst].args[1 - site.position])))
}

/// The size of an element, if every access is to a known byte of one.
fn stride(
    program: &Program,
    escape: &Escape,
    multiples: &Multiples,
    object: Symbol,
    uses: &Uses,
    goal: Goal,
) -> Option<u16> {
    let entry = &program.symbols[object];
    let of = |node: Node| multiples.of(&program.functions[&node.0], node);
    let is_aligned = |site: &Site, stride: u16| {
        let ends = [0, 1].map(|end| of((site.function, program.functions[&site.function][site.inst].args[end])));
        ends[0].union(ends[1]).modulus % i64::from(stride) == 0
    };
    let is_bytewise = |site: &Site, stride: u16| {
        let f = &program.functions[&site.function];
        match Setting::of(f, &program.symbols, site.inst) {
            // A constant that is copied whole is also kept whole.
            Some(_) => site.position == 0 || goal == Goal::Speed,
            None if !is_long(f, site.inst) => true,
            None => {
                let (args, origin) = (&f[site.inst].args, |address| escape.origin_in(f, (site.function, address)));
                let length = of((site.function, args[2]));
                (f[site.inst].op == Op::MemSet || origin(args[0]) != origin(args[1]) || is_aligned(site, stride))
                    && gcd(length.modulus, length.remainder) % i64::from(stride) == 0
                    && !length.is_address
            }
        }
    };
    let all = uses.flows.iter().map(|&[_, to]| of(to)).chain(uses.pairs.iter().map(|&[a, b]| of(a).union(of(b))));
    let stride = all.fold(0, |stride, multiple| gcd(stride, if multiple.is_address { multiple.modulus } else { 1 }));
    let stride = u16::try_from(stride).ok().filter(|stride| (2..=entry.size / 2).contains(stride))?;
    // If the elements are really larger than that, each plane would need the multiply that the whole needs once.
    let multiplies = |site: &Site| {
        let own = of((site.function, site.address(&program.functions[&site.function]))).modulus / i64::from(stride);
        own.count_ones() > 1
    };
    ((entry.size.div_ceil(stride) <= 256
        || goal == Goal::Speed && stride <= MAX_FAR_STRIDE && !uses.sites.iter().any(multiplies))
        && uses.sites.iter().all(|site| is_bytewise(site, stride)))
    .then_some(stride)
}

struct Splitter {
    escape: Escape,
    multiples: Multiples,
    quotients: Quotients,
    planes: BTreeMap<Symbol, Vec<Slice>>,
}

impl Splitter {
    fn planes_of(&self, b: &Builder, node: Node) -> Option<&[Slice]> {
        Some(self.planes.get(&self.escape.origin_in(b.f, node)?)?)
    }

    /// Where the byte that was `offset` past the address now is.
    fn locate(&self, b: &mut Builder, node: Node, offset: u16) -> Value {
        let Some(planes) = self.planes_of(b, node) else { return b.binary_int(BinOp::Add, node.1, offset.into()) };
        let stride = planes.len() as u16;
        let byte = self.multiples.of(b.f, node).remainder.rem_euclid(stride.into()) as u16 + offset;
        let (index, base) = (self.quotients.of(b.f, node, stride), planes[usize::from(byte % stride)].symbol);
        let base = b.address(base, byte / stride);
        b.emit_with(Op::Binary(BinOp::Add), 2, &[index, base], Facts { in_bounds: true, ..Facts::default() })
    }

    fn instruction(&self, b: &mut Builder, name: Symbol, value: Value) -> Option<Value> {
        let inst = b.f[value].clone();
        let args = &inst.args[..];
        let load = |b: &mut Builder, from: Value, offset: u16| {
            let address = self.locate(b, (name, from), offset);
            b.push(Op::Load(Access::default()), 1, &[address])
        };
        let store = |b: &mut Builder, byte: Value, to: Value, offset: u16| {
            let address = self.locate(b, (name, to), offset);
            b.store(byte, address);
        };
        let is_split =
            |b: &Builder, addresses: &[Value]| addresses.iter().any(|&at| self.planes_of(b, (name, at)).is_some());
        match inst.op {
            Op::Load(_) if is_split(b, args) => {
                let bytes: Vec<_> = (0..inst.width.into()).map(|offset| load(b, args[0], offset)).collect();
                b.f.values[bytes[0]].facts = inst.facts;
                return Some(b.concat(&bytes));
            }
            Op::Store(_) if is_split(b, &args[1..]) => {
                for offset in 0..b.width(args[0]) {
                    let byte = b.extract(args[0], offset, 1);
                    store(b, byte, args[1], offset.into());
                }
            }
            op if is_long(b.f, value) => {
                let stride = self.planes_of(b, (name, args[0]))?.len() as u16;
                let length = self.quotients.of(b.f, (name, args[2]), stride);
                for offset in 0..stride {
                    let to = self.locate(b, (name, args[0]), offset);
                    let from = if op == Op::MemSet { args[1] } else { self.locate(b, (name, args[1]), offset) };
                    b.push(op, 0, &[to, from, length]);
                }
            }
            Op::MemSet | Op::MemCopy if is_split(b, args) => {
                for offset in 0..b.f.as_int(args[2])? as u16 {
                    let byte = if inst.op == Op::MemSet { args[1] } else { load(b, args[1], offset) };
                    store(b, byte, args[0], offset);
                }
            }
            Op::MemMove if is_split(b, args) => {
                let bytes: Vec<_> = (0..b.f.as_int(args[2])? as u16).map(|offset| load(b, args[1], offset)).collect();
                (0..).zip(bytes).for_each(|(offset, byte)| store(b, byte, args[0], offset));
            }
            _ => return None,
        }
        Some(value)
    }
}
