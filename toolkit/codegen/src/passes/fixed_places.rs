//! Takes loads and stores away from a local that is only accessed at fixed places.

use std::collections::{BTreeMap, BTreeSet};

use super::simplify::simplify;
use super::whole_program::propagate_constants;
use crate::Options;
use crate::analysis::call_graph::CallGraph;
use crate::analysis::cfg::Cfg;
use crate::analysis::escape::{Escape, Site};
use crate::analysis::ranges::Summaries;
use crate::ir::{Op, Program, Symbol};

/// One for each closure inside another, or struct of references that another refers to.
const MAX_ROUNDS: usize = 3;

/// The accesses to some bytes of a local. No others touch them.
#[derive(Default)]
struct Place {
    stores: Vec<Site>,
    loads: Vec<Site>,
}

/// A closure holds the addresses of what it captures, and a parser that of its text. Those become constants again.
pub fn propagate_stored_constants(program: &mut Program, summaries: &mut Summaries, options: &Options) {
    for _ in 0..MAX_ROUNDS {
        let mut changed = BTreeSet::new();
        for place in places(program, &CallGraph::new(program)) {
            let stored = |site: &Site| {
                let f = &program.functions[&site.function];
                Some(f[site.inst].args[0])
                    .filter(|&value| f.is_constant(value))
                    .map(|value| (f[value].op, f[value].width))
            };
            let Some((op, width)) = place.stores.first().and_then(stored) else { continue };
            if place.stores.iter().all(|store| stored(store) == Some((op, width))) {
                for load in &place.loads {
                    let f = program.functions.get_mut(&load.function).expect("a function");
                    let constant = f.constant(op, width);
                    f.replace(load.inst, constant);
                }
                place.remove_stores(program);
                changed.extend(place.loads.iter().map(|load| load.function));
            }
        }
        if changed.is_empty() {
            return;
        }
        for name in changed {
            let f = program.functions.get_mut(&name).expect("a function");
            f.resolve_aliases();
            simplify(f);
        }
        propagate_constants(program, summaries, options);
        program.functions.values_mut().for_each(simplify);
    }
}

/// `for (dx, dy) in [(x, y), (-x, y)]` builds an array and reads it back. Once it is unrolled, those are values.
pub fn forward_locals(program: &mut Program, _: &mut Summaries, _: &Options) {
    let (graph, mut graphs) = (CallGraph::new(program), BTreeMap::<Symbol, Cfg>::new());
    for place in places(program, &graph) {
        let [store] = place.stores[..] else { continue };
        // A function that calls itself may store again before it loads.
        if graph.is_reentered(store.function) {
            continue;
        }
        let f = program.functions.get_mut(&store.function).expect("a function");
        let cfg = graphs.entry(store.function).or_insert_with(|| Cfg::new(f));
        let position = |site: &Site| f.blocks[site.block].insts.iter().position(|&value| value == site.inst);
        let follows = |load: &Site| match load.block == store.block {
            _ if load.function != store.function => false,
            true => position(&store) < position(load),
            false => cfg.dominates(store.block, load.block),
        };
        if place.loads.iter().all(follows) {
            let stored = f[store.inst].args[0];
            place.loads.iter().for_each(|load| f.replace(load.inst, stored));
            place.remove_stores(program);
        }
    }
    graphs.keys().for_each(|name| program.functions.get_mut(name).expect("a function").resolve_aliases());
}

impl Place {
    fn remove_stores(&self, program: &mut Program) {
        for store in &self.stores {
            let f = program.functions.get_mut(&store.function).expect("a function");
            f.blocks[store.block].insts.retain(|&value| value != store.inst);
        }
    }
}

fn places(program: &Program, graph: &CallGraph) -> Vec<Place> {
    let escape = Escape::new(program, graph);
    let is_local = |object: Symbol| program.symbols[object].owner().is_some();
    let of_object = |sites: &[Site]| {
        let mut places = BTreeMap::<(u16, u16), Place>::new();
        for &site in sites.iter() {
            let f = &program.functions[&site.function];
            let Op::Address(_, offset) = f[site.address(f)].op else { return None };
            let place = places.entry((offset, site.length(f)?)).or_default();
            match f[site.inst].op {
                Op::Load(_) => place.loads.push(site),
                Op::Store(_) => place.stores.push(site),
                _ => return None,
            }
        }
        let are_apart = |(a, b): (&(u16, u16), &(u16, u16))| a.0.saturating_add(a.1) <= b.0;
        places.keys().zip(places.keys().skip(1)).all(are_apart).then(|| places.into_values())
    };
    escape
        .private
        .iter()
        .filter(|&(&object, _)| is_local(object))
        .filter_map(|(_, uses)| of_object(&uses.sites))
        .flatten()
        .collect()
}
