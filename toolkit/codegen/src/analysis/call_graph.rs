//! Who calls whom, directly or through pointers.

use std::collections::{BTreeMap, BTreeSet};

use cranelift_entity::SecondaryMap;
use fixedbitset::FixedBitSet;

use super::cfg::Cfg;
use super::frequency::Frequencies;
use super::sealed::is_sealed;
use crate::ir::{Op, Program, Symbol};

#[derive(Clone)]
pub struct CallGraph {
    /// Every function and routine that can run; callees come first, apart from cycles.
    pub bottom_up: Vec<Symbol>,
    /// Each one's place in `bottom_up`, which numbers the bit sets.
    pub index: SecondaryMap<Symbol, usize>,
    pub callees: SecondaryMap<Symbol, BTreeSet<Symbol>>,
    /// Functions that may be entered other than by a direct call from compiled code.
    pub escaping: BTreeSet<Symbol>,
    /// Those of them that start-up code or assembly names, or that share a call with machine code.
    pub has_fixed_arguments: BTreeSet<Symbol>,
    by_signature: BTreeMap<u32, Vec<Symbol>>,
    /// All that a function can lead to.
    pub below: Vec<FixedBitSet>,
    /// The same, but not through the functions that are [sealed](super::sealed).
    below_unsealed: Vec<FixedBitSet>,
    /// The same, through calls that can return.
    below_returning: Vec<FixedBitSet>,
    /// All that runs in the main program, then all that runs in each interrupt handler.
    pub contexts: Vec<FixedBitSet>,
}

impl CallGraph {
    pub fn new(program: &Program) -> Self {
        let (reached, address_taken) = program.reachable();
        let is_code = |symbol: &Symbol| program.functions.contains_key(symbol) || program.routines.contains_key(symbol);
        let mut graph = Self {
            bottom_up: Vec::new(),
            index: SecondaryMap::with_default(usize::MAX),
            callees: SecondaryMap::new(),
            escaping: address_taken.iter().chain(&program.roots).copied().filter(is_code).collect(),
            has_fixed_arguments: program.roots.iter().copied().collect(),
            by_signature: BTreeMap::new(),
            below: Vec::new(),
            below_unsealed: Vec::new(),
            below_returning: Vec::new(),
            contexts: Vec::new(),
        };
        for &symbol in address_taken.iter().filter(|symbol| is_code(symbol)) {
            if let Some(function) = program.functions.get(&symbol) {
                graph.by_signature.entry(function.signature).or_default().push(symbol);
                graph
                    .has_fixed_arguments
                    .extend(program.open_signatures.contains(&function.signature).then_some(symbol));
            }
        }
        let code: Vec<_> = reached.into_iter().filter(is_code).collect();
        for &symbol in &code {
            graph.callees[symbol] = match program.functions.get(&symbol) {
                Some(f) => {
                    f.insts().flat_map(|(_, value)| graph.targets(&f[value].op).to_vec()).filter(is_code).collect()
                }
                None => {
                    let mentioned = program.references(symbol).into_iter().map(|(other, _)| other);
                    let callees: BTreeSet<_> =
                        mentioned.filter(|&other| is_code(&other) && !program.is_handler(other)).collect();
                    graph.escaping.extend(callees.iter().filter(|callee| program.functions.contains_key(callee)));
                    graph.has_fixed_arguments.extend(&callees);
                    callees
                }
            };
        }
        graph.sort(&code);
        let ends: BTreeSet<_> = program.functions.iter().filter(|(_, f)| f.never_returns()).map(|(&s, _)| s).collect();
        let sealed: BTreeSet<_> = ends.iter().copied().filter(|&symbol| is_sealed(program, symbol)).collect();
        graph.below_unsealed = graph.closure(|callee| !sealed.contains(&callee));
        graph.below_returning = graph.closure(|callee| !ends.contains(&callee));
        let everything = graph.closure(|_| true);
        let handlers =
            program.handlers.iter().map(|handler| handler.entry).filter(|&entry| graph.index[entry] != usize::MAX);
        let in_handlers: Vec<_> = handlers.map(|entry| everything[graph.index[entry]].clone()).collect();
        // Start-up fragments may call functions too.
        let fragments = program.roots.iter().filter(|&&root| program.symbols[root].data().is_some());
        let starts =
            fragments.flat_map(|&root| program.references(root)).map(|(symbol, _)| symbol).chain([program.roots[0]]);
        graph.has_fixed_arguments.extend(starts.clone());
        let mut in_main = FixedBitSet::with_capacity(everything.len());
        for start in
            starts.filter(|&start| is_code(&start) && !program.is_handler(start)).map(|start| graph.index[start])
        {
            in_main.insert(start);
            in_main.union_with(&everything[start]);
        }
        graph.contexts = [in_main].into_iter().chain(in_handlers).collect();
        graph.below = everything;
        graph
    }

    fn sort(&mut self, code: &[Symbol]) {
        let mut seen = BTreeSet::new();
        let mut stack: Vec<_> = code.iter().map(|&symbol| (symbol, false)).collect();
        while let Some((symbol, finished)) = stack.pop() {
            if finished {
                self.index[symbol] = self.bottom_up.len();
                self.bottom_up.push(symbol);
            } else if seen.insert(symbol) {
                stack.push((symbol, true));
                stack.extend(self.callees[symbol].iter().map(|&callee| (callee, false)));
            }
        }
    }

    fn closure(&self, follow: impl Fn(Symbol) -> bool) -> Vec<FixedBitSet> {
        let count = self.bottom_up.len();
        let mut below = vec![FixedBitSet::with_capacity(count); count];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (i, &symbol) in self.bottom_up.iter().enumerate() {
                let mut set = below[i].clone();
                for &callee in self.callees[symbol].iter().filter(|&&callee| follow(callee)) {
                    set.insert(self.index[callee]);
                    set.union_with(&below[self.index[callee]]);
                }
                changed |= set != below[i];
                below[i] = set;
            }
        }
        below
    }

    /// What an instruction may call.
    pub fn targets<'a>(&'a self, op: &'a Op) -> &'a [Symbol] {
        match op {
            Op::Call(callee) => std::slice::from_ref(callee),
            Op::CallIndirect(signature) => self.by_signature.get(signature).map_or(&[], Vec::as_slice),
            _ => &[],
        }
    }

    /// It can be entered again while its variables may still be read, if only on the way to a panic.
    pub fn is_reentered(&self, function: Symbol) -> bool {
        self.below_unsealed[self.index[function]].contains(self.index[function])
    }

    /// It can be entered again and then return.
    pub fn is_recursive(&self, function: Symbol) -> bool {
        self.below_returning[self.index[function]].contains(self.index[function])
    }

    /// An interrupt can enter it while it is running.
    pub fn is_shared_with_handler(&self, function: Symbol) -> bool {
        self.contexts.iter().filter(|context| context.contains(self.index[function])).count() > 1
    }

    /// All that a call of this function can run and come back from.
    pub fn returning_below(&self, function: Symbol) -> impl Iterator<Item = Symbol> {
        self.below_returning[self.index[function]].ones().map(|index| self.bottom_up[index])
    }

    /// The sets of functions whose frames an interrupt keeps apart from all others: what it can run, and the part of that
    /// which it saves because it comes back.
    pub fn sets_apart(&self, program: &Program) -> Vec<FixedBitSet> {
        let entries = program.handlers.iter().filter_map(|handler| self.below_returning.get(self.index[handler.entry]));
        self.contexts[1..].iter().chain(entries).cloned().collect()
    }

    /// This call can enter `function` again, and then return.
    pub fn recurses(&self, function: Symbol, call: &Op) -> bool {
        let own = self.index[function];
        let leads_back =
            |callee: usize| self.below_returning[own].contains(callee) && self.below_returning[callee].contains(own);
        self.targets(call).iter().any(|&callee| self.index[callee] != usize::MAX && leads_back(self.index[callee]))
    }

    /// An estimate of how often each function is called in a run.
    pub fn call_counts(&self, program: &Program) -> SecondaryMap<Symbol, f32> {
        let mut counts = SecondaryMap::<Symbol, f32>::new();
        program.roots.iter().for_each(|&root| counts[root] = 1.0);
        // A few seconds of frames.
        program.handlers.iter().for_each(|handler| counts[handler.entry] = 100.0);
        for &symbol in self.bottom_up.iter().rev() {
            let count = (counts[symbol] * if self.is_recursive(symbol) { 30.0 } else { 1.0 }).clamp(1e-6, 1e6);
            counts[symbol] = count;
            let mut add = |callee: Symbol, calls: f32| {
                if self.index[callee] < self.index[symbol] {
                    counts[callee] += calls;
                }
            };
            let Some(f) = program.functions.get(&symbol) else {
                self.callees[symbol].iter().for_each(|&callee| add(callee, count));
                continue;
            };
            let frequencies = Frequencies::new(f, &Cfg::new(f));
            for (block, value) in f.insts() {
                let targets = self.targets(&f[value].op);
                targets.iter().for_each(|&callee| add(callee, count * frequencies.block[block] / targets.len() as f32));
            }
        }
        counts
    }
}
