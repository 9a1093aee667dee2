//! Gives values their slots in memory, and leaves SSA form.
//!
//! A block parameter shares a slot with its arguments where their lives do not overlap, and an `INC` or a shift with
//! its operand. The other arguments are copied on their edge, so afterwards every argument is in its parameter's slot.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use super::plan::{Homes, can_work_in_place, reads};
use crate::Goal;
use crate::analysis::cfg::{Cfg, EdgeRef};
use crate::analysis::frequency::Frequencies;
use crate::analysis::liveness::Liveness;
use crate::ir::{Builder, Function, Op, Symbol, SymbolKind, Symbols, Value};

pub struct Slots {
    places: SecondaryMap<Value, Option<(Symbol, u16)>>,
    pub all: Vec<Symbol>,
}

impl Slots {
    pub fn assign(
        f: &mut Function,
        name: Symbol,
        symbols: &mut Symbols,
        homes: &Homes,
        pairs: &[[Value; 2]],
        goal: Goal,
    ) -> Self {
        let cfg = Cfg::new(f);
        let mut webs = Webs::default();
        for &[low, high] in pairs {
            (webs.partner[low], webs.partner[high]) = (Some((high, 0)), Some((low, 1)));
        }
        if goal != Goal::Reference {
            let wishes = wishes(f, &cfg, homes);
            webs.find_overlaps(f, &cfg, homes, wishes.iter().chain(pairs).flatten().copied());
            wishes.into_iter().for_each(|[a, b]| webs.try_to_join(a, b));
        }
        for edge in cfg.order.iter().flat_map(|&block| cfg.preds[block].clone()) {
            copy_arguments(f, &mut webs, edge);
        }

        let mut slots = Self { places: SecondaryMap::new(), all: Vec::new() };
        for data in f.reverse_postorder().into_iter().map(|block| &f.blocks[block]) {
            for &value in
                data.params.iter().chain(&data.insts).filter(|&&value| f[value].width > 0 && homes[value].is_none())
            {
                let web = webs.find(value);
                if slots.places[web].is_none() {
                    let partner = webs.partner[web];
                    let slot = symbols.add("", SymbolKind::Slot(name), 1 + u16::from(partner.is_some()));
                    slots.all.push(slot);
                    slots.places[web] = Some((slot, partner.map_or(0, |(_, byte)| byte)));
                    partner.inspect(|&(other, byte)| slots.places[webs.find(other)] = Some((slot, 1 - byte)));
                }
                slots.places[value] = slots.places[web];
            }
        }
        slots
    }

    pub fn of(&self, value: Value) -> (Symbol, u16) {
        self.places[value].expect("a value with a slot")
    }

    pub fn share(&self, a: Value, b: Value) -> bool {
        self.places[a].is_some() && self.places[a] == self.places[b]
    }
}

/// The values that would gain from sharing a slot, most gain first.
fn wishes(f: &Function, cfg: &Cfg, homes: &Homes) -> Vec<[Value; 2]> {
    let frequencies = Frequencies::new(f, cfg);
    let mut wishes = Vec::new();
    for &block in &cfg.order {
        let data = &f.blocks[block];
        for &edge in &cfg.preds[block] {
            let pairs = edge.get(f).args.iter().zip(&data.params);
            wishes.extend(pairs.map(|(&arg, &param)| (frequencies.edge(edge), [arg, param])));
        }
        let in_place = data.insts.iter().filter(|&&value| can_work_in_place(f, value));
        wishes.extend(in_place.map(|&value| (frequencies.block[block] * 0.3, [f[value].args[0], value])));
    }
    wishes.retain(|(_, pair)| pair.iter().all(|&value| !f.is_constant(value) && homes[value].is_none()));
    wishes.sort_by(|a, b| b.0.total_cmp(&a.0));
    wishes.into_iter().map(|(_, pair)| pair).collect()
}

/// Sets of values that share a slot. Only each set's leader has entries in `overlaps` and `partner`.
#[derive(Default)]
struct Webs {
    leader: SecondaryMap<Value, Option<Value>>,
    overlaps: SecondaryMap<Value, FxHashSet<Value>>,
    /// The other half of a pointer, and which byte this half is.
    partner: SecondaryMap<Value, Option<(Value, u16)>>,
}

impl Webs {
    fn find(&self, mut value: Value) -> Value {
        while let Some(leader) = self.leader[value] {
            value = leader;
        }
        value
    }

    fn find_overlaps(&mut self, f: &Function, cfg: &Cfg, homes: &Homes, candidates: impl Iterator<Item = Value>) {
        let mut is_candidate = SecondaryMap::<Value, bool>::new();
        candidates.chain(f.params().iter().copied()).for_each(|value| is_candidate[value] = true);
        let liveness = Liveness::new(f, cfg);
        for &block in &cfg.order {
            let data = &f.blocks[block];
            let mut live: BTreeSet<_> =
                liveness.live_out(f, block).into_iter().filter(|&value| is_candidate[value]).collect();
            let read = |live: &mut BTreeSet<Value>, value| {
                reads(f, homes, value, &mut |read| live.extend(is_candidate[read].then_some(read)))
            };
            data.end.operands().iter().for_each(|&operand| read(&mut live, operand));
            let mut define = |live: &BTreeSet<Value>, value: Value| {
                // Copies of one pointer's low byte are equal, and never changed.
                let is_twin =
                    |other: Value| [f[value].op, f[other].op] == [Op::Copy; 2] && f[value].args == f[other].args;
                for &other in live.iter().filter(|&&other| other != value && is_candidate[value] && !is_twin(other)) {
                    self.overlaps[value].insert(other);
                    self.overlaps[other].insert(value);
                }
            };
            for &value in data.insts.iter().rev().filter(|&&value| homes[value] != Some(value)) {
                live.remove(&value);
                define(&live, value);
                let written = homes[value].map_or(&[][..], |store| f.address_of(store));
                f[value].args.iter().chain(written).for_each(|&arg| read(&mut live, arg));
            }
            live.extend(data.params.iter().filter(|&&param| is_candidate[param]));
            data.params.iter().for_each(|&param| define(&live, param));
        }
    }

    fn try_to_join(&mut self, a: Value, b: Value) {
        let (a, b) = (self.find(a), self.find(b));
        if a == b || self.overlaps[a].contains(&b) {
            return;
        }
        if let Some(((c, a_byte), (d, b_byte))) = self.partner[a].zip(self.partner[b]) {
            let (c, d) = (self.find(c), self.find(d));
            if a_byte != b_byte || self.overlaps[c].contains(&d) {
                return;
            }
            self.join(c, d);
        }
        self.join(a, b);
    }

    fn join(&mut self, a: Value, b: Value) {
        let (leader, other) = if self.overlaps[a].len() >= self.overlaps[b].len() { (a, b) } else { (b, a) };
        self.leader[other] = Some(leader);
        self.partner[leader] = self.partner[leader].or(self.partner[other]);
        for neighbour in std::mem::take(&mut self.overlaps[other]) {
            self.overlaps[neighbour].insert(leader);
            self.overlaps[leader].insert(neighbour);
        }
    }
}

/// Copies in an order that reads each slot before writing it, with a spare slot to break cycles.
fn copy_arguments(f: &mut Function, webs: &mut Webs, mut edge: EdgeRef) {
    let (mut args, params) = (edge.get(f).args.clone(), f.blocks[edge.get(f).to].params.clone());
    let mut pending: Vec<_> = (0..args.len()).filter(|&i| webs.find(args[i]) != webs.find(params[i])).collect();
    if pending.is_empty() {
        return;
    }
    if !matches!(f.blocks[edge.from].end, crate::ir::Terminator::Jump(_)) {
        edge = EdgeRef { from: f.split_edge(edge.from, edge.index), index: 0 };
    }
    // Equal constants come together, so that one load serves them all.
    pending.sort_by_key(|&i| f.is_constant(args[i]).then_some(args[i]));
    let mut b = Builder::new(f, edge.from);
    while !pending.is_empty() {
        let is_free = |&i: &usize| !pending.iter().any(|&j| webs.find(args[j]) == webs.find(params[i]));
        let free = pending.iter().position(is_free);
        let i = pending[free.unwrap_or(0)];
        match free {
            Some(position) => {
                args[i] = b.push(Op::Copy, 1, &[args[i]]);
                webs.leader[args[i]] = Some(webs.find(params[i]));
                pending.remove(position);
            }
            None => {
                let blocker = pending
                    .iter()
                    .map(|&j| args[j])
                    .find(|&arg| webs.find(arg) == webs.find(params[i]))
                    .expect("a cycle");
                let spare = b.push(Op::Copy, 1, &[blocker]);
                pending.iter().for_each(|&j| args[j] = if args[j] == blocker { spare } else { args[j] });
            }
        }
    }
    edge.get_mut(f).args = args;
}
