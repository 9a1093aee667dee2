//! Keeps a pointer's high byte up to date beside the index that it comes from, instead of working it out for each access.
//!
//! In `buffer[at] = byte; at += 1` the page changes on one step in 256, so only that step need touch it.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::{HOT_RUNS, Scope};
use crate::analysis::cfg::{Cfg, EdgeRef};
use crate::analysis::frequency::Frequencies;
use crate::analysis::sets::Sets;
use crate::ir::{BinOp, Block, Builder, Edge, Function, Op, Pred, Value};

/// Each takes a walk through the function.
const MAX_PAGES: usize = 8;

/// The values that are one high byte as it goes round, and what is added to them to make a pointer.
struct Page {
    members: BTreeSet<Value>,
    addend: Value,
    sums: Vec<Value>,
}

pub fn keep_pages(scope: &mut Scope, f: &mut Function) {
    for _ in 0..MAX_PAGES {
        let Some(mut page) = find(scope, f) else { return };
        page.branch_to_steps(f);
        page.add_to_members(f);
    }
}

fn find(scope: &Scope, f: &Function) -> Option<Page> {
    let (runs, homes) = (scope.runs(f), f.homes());
    let pointers = f.insts().filter(|&(_, value)| matches!(f[value].op, Op::Load(_) | Op::Store(_)));
    let highs =
        pointers.filter_map(|(_, access)| if let &[_, high, _] = f.address_of(access) { Some(high) } else { None });
    let is_busy = |&high: &Value| f[high].op == Op::Binary(BinOp::Add) && runs[homes[high]] >= HOT_RUNS;
    let sums: BTreeSet<_> = highs.filter(is_busy).collect();
    sums.first()?;

    let cfg = Cfg::new(f);
    let frequencies = Frequencies::new(f, &cfg);
    let is_member =
        |value: Value| f[value].op == Op::IncIfZero || f[value].op == Op::Param && homes[value] != Function::ENTRY;
    let mut flows: Vec<_> = f
        .insts()
        .filter(|&(_, value)| is_member(value))
        .map(|(block, value)| (f[value].args[0], value, frequencies.block[block]))
        .collect();
    for &edge in cfg.order.iter().flat_map(|&block| &cfg.preds[block]) {
        let pairs = edge.get(f).args.iter().zip(&f.blocks[edge.get(f).to].params);
        flows.extend(pairs.map(|(&arg, &param)| (arg, param, frequencies.edge(edge))));
    }
    let mut webs = Sets::default();
    flows.iter().filter(|&&(from, ..)| is_member(from)).for_each(|&(from, to, _)| webs.join(from, to));
    let mut groups = BTreeMap::<_, Vec<Value>>::new();
    for (sum, side) in
        sums.into_iter().flat_map(|sum| [(sum, 0), (sum, 1)]).filter(|&(sum, i)| is_member(f[sum].args[i]))
    {
        groups.entry((webs.find(f[sum].args[side]), f[sum].args[1 - side])).or_default().push(sum);
    }
    groups.into_iter().find_map(|((web, addend), sums)| {
        let own: Vec<_> = flows.iter().filter(|&&(_, to, _)| webs.find(to) == web).collect();
        let changes: f32 = own.iter().filter(|&&&(from, ..)| !is_member(from)).map(|&&(.., runs)| runs).sum();
        let accesses: f32 = sums.iter().map(|&sum| frequencies.block[homes[sum]]).sum();
        let members: BTreeSet<_> = own.iter().map(|&&(_, to, _)| to).collect();
        let is_above = |&member: &Value| homes[addend] != homes[member] && cfg.dominates(homes[addend], homes[member]);
        (changes < accesses * 0.7 && members.iter().all(is_above)).then_some(Page { members, addend, sums })
    })
}

impl Page {
    /// Makes each conditional step an `if`, so that there is a place to step the page too.
    fn branch_to_steps(&mut self, f: &mut Function) {
        let mut renamed = FxHashMap::default();
        for (block, step) in
            f.insts().filter(|(_, value)| self.members.contains(value)).collect::<Vec<_>>().into_iter().rev()
        {
            let (high, low) = (f[step].args[0], f[step].args[1]);
            let (wraps, after): (Block, _) = (f.add_block(&[]), f.split_block(block, step, &[1]));
            f.blocks[wraps].unlikely = true;
            let mut b = Builder::new(f, block);
            b.source = b.f[step].source;
            b.branch_int(Pred::Eq, low, 0, wraps, Edge::new(after, &[high]));
            b.enter(wraps);
            let next = b.binary_int(BinOp::Add, high, 1);
            b.jump(after, &[next]);
            renamed.insert(step, f.blocks[after].params[0]);
        }
        renamed.iter().for_each(|(&step, &param)| f.replace(step, param));
        self.members = self.members.iter().map(|&member| f.resolve(member)).collect();
        f.resolve_aliases();
    }

    fn add_to_members(&self, f: &mut Function) {
        let (cfg, homes) = (Cfg::new(f), f.homes());
        let pages: BTreeMap<_, _> =
            self.members.iter().map(|&member| (member, f.add_param(homes[member], 1))).collect();
        for edge in self
            .members
            .iter()
            .map(|&member| homes[member])
            .collect::<BTreeSet<_>>()
            .into_iter()
            .flat_map(|home| &cfg.preds[home])
        {
            let own = self.members.iter().filter(|&&member| homes[member] == edge.get(f).to);
            let highs: Vec<_> = own.map(|&member| edge.before(f, member)).collect();
            // A branch may be waiting for the carry, so a sum needs a block of its own.
            let edge = match highs.iter().all(|high| pages.contains_key(high)) {
                true => *edge,
                false => EdgeRef { from: f.split_edge(edge.from, edge.index), index: 0 },
            };
            for high in highs {
                let add = || Builder::new(f, edge.from).binary(BinOp::Add, high, self.addend);
                let page = pages.get(&high).copied().unwrap_or_else(add);
                edge.get_mut(f).args.push(page);
            }
        }
        for &sum in &self.sums {
            let member = f[sum].args[usize::from(f[sum].args[0] == self.addend)];
            f.replace(sum, pages[&member]);
        }
        f.resolve_aliases();
    }
}
