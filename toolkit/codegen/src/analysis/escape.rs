//! Finds the objects whose every use is in sight, so that their layout is ours to choose.
//!
//! Such an object's address is only offset, passed between compiled functions, accessed through, and compared with or
//! subtracted from another address in it.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::call_graph::CallGraph;
use crate::ir::{BinOp, Block, Function, Op, Program, Section, Symbol, Terminator, Value};

/// A value, and the function that it is in.
pub type Node = (Symbol, Value);

/// An argument of a load, a store or a block transfer that is an address.
#[derive(Clone, Copy)]
pub struct Site {
    pub function: Symbol,
    pub block: Block,
    pub inst: Value,
    pub position: usize,
}

impl Site {
    pub fn address(self, f: &Function) -> Value {
        f[self.inst].args[self.position]
    }

    /// How many bytes it touches, if that is constant.
    pub fn length(self, f: &Function) -> Option<u16> {
        let inst = &f[self.inst];
        match inst.op {
            Op::Load(_) => Some(inst.width.into()),
            Op::Store(_) => Some(f[inst.args[0]].width.into()),
            _ => f.as_int(inst.args[2]).map(|length| length as u16),
        }
    }
}

/// All that the program does with one object's address.
#[derive(Default)]
pub struct Uses {
    pub sites: Vec<Site>,
    /// The first flows into the second, with or without an offset.
    pub flows: Vec<[Node; 2]>,
    /// Compared, or subtracted.
    pub pairs: Vec<[Node; 2]>,
}

impl Uses {
    pub fn functions(&self) -> impl Iterator<Item = Symbol> {
        let nodes = self.flows.iter().chain(&self.pairs).flatten();
        nodes.map(|&(name, _)| name).chain(self.sites.iter().map(|site| site.function))
    }
}

pub struct Escape {
    origins: FxHashMap<Node, Symbol>,
    pub private: BTreeMap<Symbol, Uses>,
}

impl Escape {
    pub fn new(program: &Program, graph: &CallGraph) -> Self {
        let (reached, _) = program.reachable();
        let mut escaped: BTreeSet<_> = program.roots.iter().copied().collect();
        for &symbol in reached.iter().filter(|symbol| !program.functions.contains_key(symbol)) {
            escaped.extend(program.references(symbol).into_iter().map(|(other, _)| other));
        }
        let is_candidate = |symbol: &Symbol| {
            let entry = &program.symbols[*symbol];
            // Offsets must fit a signed word.
            entry.is_object()
                && !entry.keeps_layout
                // Whoever asks for a page boundary has chosen where the pages are crossed.
                && entry.align < 256
                && entry.size < 0x8000
                && entry.data().is_none_or(|d| d.section == Section::Anywhere)
        };
        let private = reached.into_iter().filter(is_candidate).map(|symbol| (symbol, Uses::default())).collect();
        let mut escape = Self { origins: FxHashMap::default(), private };

        let (steps, merges) = flows(program, graph);
        escape.trace(program, steps.iter().chain(&merges));
        for &[from, to] in &merges {
            let origins = [from, to].map(|node| escape.origin(program, node));
            escaped.extend(origins.into_iter().flatten().filter(|_| origins[0] != origins[1]));
        }
        for &flow in steps.iter().chain(&merges) {
            if let Some(uses) = escape.origin(program, flow[0]).and_then(|object| escape.private.get_mut(&object)) {
                uses.flows.push(flow);
            }
        }
        for &name in program.functions.keys() {
            escape.check_uses(program, graph, name, &mut escaped);
        }
        escape.private.retain(|symbol, _| !escaped.contains(symbol));
        escape
    }

    /// The symbol whose address the value is computed from.
    pub fn origin(&self, program: &Program, node: Node) -> Option<Symbol> {
        self.origin_in(&program.functions[&node.0], node)
    }

    pub fn origin_in(&self, f: &Function, node: Node) -> Option<Symbol> {
        match f[node.1].op {
            Op::Address(symbol, _) | Op::AddressByte(symbol, ..) => Some(symbol),
            _ => self.origins.get(&node).copied(),
        }
    }

    fn trace<'a>(&mut self, program: &Program, flows: impl Iterator<Item = &'a [Node; 2]>) {
        let mut onward = FxHashMap::<Node, Vec<Node>>::default();
        let mut pending = Vec::new();
        for &[from, to] in flows {
            onward.entry(from).or_default().push(to);
            pending.extend(self.origin(program, from).map(|object| (to, object)));
        }
        while let Some((node, object)) = pending.pop() {
            if let std::collections::hash_map::Entry::Vacant(entry) = self.origins.entry(node) {
                entry.insert(object);
                pending.extend(onward.get(&node).into_iter().flatten().map(|&to| (to, object)));
            }
        }
    }

    fn check_uses(&mut self, program: &Program, graph: &CallGraph, name: Symbol, escaped: &mut BTreeSet<Symbol>) {
        let f = &program.functions[&name];
        let is_pair = |escape: &Self, values: &[Value]| {
            escape.origin_in(f, (name, values[0])) == escape.origin_in(f, (name, values[1]))
                && values.iter().all(|&value| f[value].width == 2)
        };
        for block in f.reverse_postorder() {
            let data = &f.blocks[block];
            let users = data.insts.iter().map(|&inst| (Some(inst), &f[inst].args[..]));
            for (user, args) in users.chain([(None, data.end.operands())]) {
                for (position, &arg) in args.iter().enumerate() {
                    let Some(object) = self.origin_in(f, (name, arg)) else { continue };
                    let site = user.map(|inst| Site { function: name, block, inst, position });
                    let is_alone = || self.origin_in(f, (name, args[1 - position])).is_none();
                    let (mut accesses, mut compares) = (false, false);
                    let is_in_sight = match (user.map(|inst| f[inst].op), &data.end) {
                        _ if f[arg].width != 2 => false,
                        (Some(Op::Load(access) | Op::Store(access)), _) => {
                            accesses = !access.volatile && user.is_some_and(|inst| f.address_of(inst).len() == 1);
                            accesses && position == args.len() - 1
                        }
                        (Some(op @ (Op::MemCopy | Op::MemMove | Op::MemSet)), _) => {
                            accesses = true;
                            position < 1 + usize::from(op != Op::MemSet)
                        }
                        (Some(Op::Binary(BinOp::Add)), _) => is_alone(),
                        (Some(Op::Binary(BinOp::Sub)), _) => {
                            compares = true;
                            is_pair(self, args)
                        }
                        (Some(Op::Compare(pred)), _) | (None, &Terminator::Branch(pred, ..)) => {
                            compares = true;
                            !pred.is_signed() && is_pair(self, args)
                        }
                        (Some(Op::Copy | Op::Select), _) => true,
                        (Some(Op::Call(callee)), _) => is_internal(program, graph, callee),
                        (None, Terminator::Return(_)) => is_internal(program, graph, name),
                        _ => false,
                    };
                    match self.private.get_mut(&object) {
                        Some(uses) if is_in_sight => {
                            uses.sites.extend(site.filter(|_| accesses));
                            uses.pairs.extend((compares && position == 0).then(|| [(name, arg), (name, args[1])]));
                        }
                        _ => drop(escaped.insert(object)),
                    }
                }
            }
            let carried = data.end.edges().iter().flat_map(|edge| &edge.args).filter(|&&arg| f[arg].width != 2);
            escaped.extend(carried.filter_map(|&arg| self.origin_in(f, (name, arg))));
        }
    }
}

/// Only direct calls from compiled code enter it.
fn is_internal(program: &Program, graph: &CallGraph, name: Symbol) -> bool {
    program.functions.contains_key(&name) && !graph.escaping.contains(&name)
}

/// How words are made from others: by an offset, and by choosing one of several.
fn flows(program: &Program, graph: &CallGraph) -> (Vec<[Node; 2]>, Vec<[Node; 2]>) {
    let (mut steps, mut merges) = (Vec::new(), Vec::new());
    let mut returns = BTreeMap::<Symbol, Vec<&[Value]>>::new();
    for (&name, f) in program.functions.iter().filter(|&(&name, _)| is_internal(program, graph, name)) {
        let ends = f.reverse_postorder().into_iter().map(|block| &f.blocks[block].end);
        returns.insert(name, ends.filter(|end| matches!(end, Terminator::Return(_))).map(|e| e.operands()).collect());
    }
    for (&name, f) in &program.functions {
        for block in f.reverse_postorder() {
            for edge in f.blocks[block].end.edges() {
                let pairs = edge.args.iter().zip(&f.blocks[edge.to].params);
                merges.extend(pairs.map(|(&arg, &param)| [(name, arg), (name, param)]));
            }
            for &value in &f.blocks[block].insts {
                let args = &f[value].args;
                let from = |&arg: &Value| [(name, arg), (name, value)];
                match f[value].op {
                    Op::Binary(BinOp::Add) | Op::Copy => steps.extend(args.iter().map(from)),
                    Op::Select => merges.extend(args[1..].iter().map(from)),
                    Op::Call(callee) if returns.contains_key(&callee) => {
                        let pairs = args.iter().zip(program.functions[&callee].params());
                        merges.extend(pairs.map(|(&arg, &param)| [(name, arg), (callee, param)]));
                    }
                    Op::Result(index) if let Op::Call(callee) = f[args[0]].op => {
                        let all = returns.get(&callee).into_iter().flatten();
                        merges.extend(all.map(|values| [(callee, values[usize::from(index)]), (name, value)]));
                    }
                    _ => {}
                }
            }
        }
    }
    for list in [&mut steps, &mut merges] {
        list.retain(|&[_, (name, to)]| program.functions[&name][to].width == 2);
    }
    (steps, merges)
}
