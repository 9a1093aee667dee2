//! Removes what the selector could not know was needless, since it sees flags only within a block and knows
//! nothing of what a branch proves.

use cranelift_entity::SecondaryMap;

use super::Mnemonic::*;
use super::dataflow::{Dataflow, is_skippable};
use super::{End, Expr, Graph, Instr, Label, Mnemonic, Mode, Node, Reg, Regs, skips, tails};
use crate::Goal;
use crate::ir::{Symbol, SymbolKind, Symbols};

pub fn clean_up(graph: &mut Graph, slots: &[Symbol], symbols: &Symbols, goal: Goal) {
    if goal == Goal::Speed {
        skips::open_skips(graph);
    }
    for round in 0..4 {
        bypass_empty_nodes(graph);
        if round == 0 && goal == Goal::Speed {
            set_carry_on_rare_ways(graph, symbols);
        }
        let removed = remove_dead(graph, slots);
        let improved = [true, false].map(|keeps_flags| use_what_is_known(graph, slots, symbols, keeps_flags));
        if !removed && improved == [false; 2] {
            break;
        }
    }
    remove_repeated_tests(graph, slots, symbols);
    bypass_empty_nodes(graph);
    tails::merge_equal_nodes(graph, goal == Goal::Speed);
    if goal != Goal::Speed {
        tails::share_ends(graph);
        bypass_empty_nodes(graph);
    } else {
        tails::repeat_short_tests(graph);
    }
    let known = knowledge(graph, symbols);
    for (label, node) in graph.nodes.iter_mut() {
        node.sure_branch =
            known[label].map(|known| known.after_all(&node.instrs, symbols)).and_then(|known| known.sure_branch());
    }
}

pub fn bypass_empty_nodes(graph: &mut Graph) {
    for label in graph.reachable() {
        let mut end = graph.nodes[label].end.clone();
        for target in end.targets_mut() {
            let onward = |&at: &Label| match graph.nodes[at].end {
                End::Jump(to) if graph.nodes[at].instrs.is_empty() => Some(to),
                _ => None,
            };
            *target = std::iter::successors(Some(*target), onward).take(8).last().unwrap_or(*target);
        }
        graph.nodes[label].end = match end {
            End::Branch(_, [yes, no]) if yes == no => End::Jump(yes),
            End::Jump(to) if graph.nodes[to].instrs.is_empty() && graph.nodes[to].end.targets().is_empty() => {
                graph.nodes[to].end.clone()
            }
            end => end,
        };
    }
}

fn remove_dead(graph: &mut Graph, slots: &[Symbol]) -> bool {
    let flow = Dataflow::new(graph, slots);
    let mut changed = false;
    for label in graph.reachable() {
        let instrs = &graph.nodes[label].instrs;
        let mut kept = Vec::new();
        flow.walk_back(graph, label, |index, live| {
            let instr = &instrs[index];
            let stores =
                instr.mnemonic.writes_memory(instr.mode) && flow.written(instr).is_none_or(|bit| live.bytes[bit]);
            let is_needed =
                stores || instr.volatile || instr.mnemonic.has_other_effect() || live.regs.has(instr.writes());
            (is_needed || is_skippable(instrs, index)).then(|| kept.push(*instr)).is_some()
        });
        kept.reverse();
        changed |= kept.len() != instrs.len();
        graph.nodes[label].instrs = kept;
    }
    changed
}

/// Removes a transfer that is only there for its flags, if they already describe that register.
fn remove_repeated_tests(graph: &mut Graph, slots: &[Symbol], symbols: &Symbols) {
    let (flow, at_start) = (Dataflow::new(graph, slots), knowledge(graph, symbols));
    for label in graph.reachable() {
        let live_after = live_after(&flow, graph, label);
        let old = std::mem::take(&mut graph.nodes[label].instrs);
        let mut known = at_start[label].unwrap_or_default();
        for (index, instr) in old.iter().enumerate() {
            let repeats = |(from, to): (Reg, Reg)| known.tested.has(from) && !live_after[index].has(to);
            if is_skippable(&old, index) || !as_transfer(instr.mnemonic).is_some_and(repeats) {
                graph.nodes[label].instrs.push(*instr);
            }
            known = known.after_nth(&old, index, symbols);
        }
    }
}

fn live_after(flow: &Dataflow, graph: &Graph, label: Label) -> Vec<Regs> {
    let mut all = vec![Regs::ALL; graph.nodes[label].instrs.len()];
    flow.walk_back(graph, label, |index, live| {
        all[index] = live.regs;
        true
    });
    all
}

/// What holds at one point, on every path to it.
#[derive(Clone, Copy, Default, PartialEq)]
struct Known {
    constants: [Option<Expr>; 3],
    /// An address that holds the same byte as each register.
    mirrors: [Option<Expr>; 3],
    carry: Option<bool>,
    /// The registers that N and Z describe.
    tested: Regs,
    /// The comparison with a constant that the flags are the result of.
    compared: Option<(Reg, Expr)>,
    /// A branch on N or Z that would be taken.
    holds: Option<Mnemonic>,
}

fn register_of(mnemonic: Mnemonic, kind: fn(Reg) -> Mnemonic) -> Option<Reg> {
    Reg::ALL.into_iter().find(|&reg| kind(reg) == mnemonic)
}

fn as_transfer(mnemonic: Mnemonic) -> Option<(Reg, Reg)> {
    Reg::ALL
        .into_iter()
        .flat_map(|from| Reg::ALL.map(|to| (from, to)))
        .find(|&(from, to)| from.transfer_to(to) == Some(mnemonic))
}

impl Known {
    fn meet(self, other: Self) -> Self {
        fn common<T: PartialEq>(a: Option<T>, b: Option<T>) -> Option<T> {
            if a == b { a } else { None }
        }
        Self {
            constants: [0, 1, 2].map(|i| common(self.constants[i], other.constants[i])),
            mirrors: [0, 1, 2].map(|i| common(self.mirrors[i], other.mirrors[i])),
            carry: common(self.carry, other.carry),
            tested: self.tested.without(Regs::ALL.without(other.tested)),
            compared: common(self.compared, other.compared),
            holds: common(self.holds, other.holds),
        }
    }

    fn after_all(self, instrs: &[Instr], symbols: &Symbols) -> Self {
        (0..instrs.len()).fold(self, |known, index| known.after_nth(instrs, index, symbols))
    }

    fn after_nth(self, instrs: &[Instr], index: usize, symbols: &Symbols) -> Self {
        let after = self.after(&instrs[index], symbols);
        if is_skippable(instrs, index) { after.meet(self) } else { after }
    }

    fn after(mut self, instr: &Instr, symbols: &Symbols) -> Self {
        let (before, writes, operand) = (self, instr.writes(), instr.operand);
        let is_slot =
            |expr: Expr| expr.as_symbol().is_some_and(|symbol| matches!(symbols[symbol].kind, SymbolKind::Slot(_)));
        // No pointer leads to a slot.
        if instr.mnemonic.writes_memory(instr.mode) || instr.mnemonic == Jsr || instr.is_fence() {
            let is_exact = instr.mode == Mode::Direct && instr.mnemonic != Jsr && operand.as_symbol().is_some();
            let is_indexed = matches!(instr.mode, Mode::IndexedX | Mode::IndexedY);
            let is_object = |expr: &Expr| expr.as_symbol().is_some_and(|symbol| symbols[symbol].is_object());
            let survives = |mirror: &Expr| match is_slot(*mirror) {
                true => instr.mnemonic != Jsr && *mirror != operand,
                false if is_exact => *mirror != operand,
                false => {
                    is_indexed && mirror.as_symbol() != operand.as_symbol() && [*mirror, operand].iter().all(is_object)
                }
            };
            self.mirrors = self.mirrors.map(|mirror| mirror.filter(survives));
        }
        for reg in Reg::ALL.into_iter().filter(|&reg| writes.has(reg)) {
            (self.constants[reg as usize], self.mirrors[reg as usize]) = (None, None);
        }
        if writes.has(Regs::NZ) {
            self.tested = Reg::ALL.into_iter().filter(|&reg| writes.has(reg) && instr.mnemonic != Jsr).collect();
            (self.compared, self.holds) = (None, None);
        }
        if writes.has(Regs::CARRY) {
            (self.carry, self.compared) =
                ([(Clc, false), (Sec, true)].into_iter().find(|&(m, _)| m == instr.mnemonic).map(|(_, c)| c), None);
        }
        let immediate = (instr.mode == Mode::Immediate).then_some(operand);
        let mirror =
            (instr.mode == Mode::Direct && !instr.volatile && operand.as_symbol().is_some()).then_some(operand);
        if let Some(reg) = register_of(instr.mnemonic, Reg::load) {
            (self.constants[reg as usize], self.mirrors[reg as usize]) = (immediate, mirror);
            self.holds = immediate.and_then(Expr::as_number).map(|number| if number == 0 { Beq } else { Bne });
        } else if let Some(reg) = register_of(instr.mnemonic, Reg::store) {
            self.mirrors[reg as usize] = mirror.or(self.mirrors[reg as usize]);
        } else if let Some(reg) = register_of(instr.mnemonic, Reg::compare) {
            self.compared = immediate.map(|operand| (reg, operand));
            if immediate == Some(Expr::number(0)) {
                (self.tested, self.carry) = (reg.into(), Some(true));
            }
        } else if let Some((from, to)) = as_transfer(instr.mnemonic) {
            (self.constants[to as usize], self.mirrors[to as usize]) =
                (before.constants[from as usize], before.mirrors[from as usize]);
            self.tested = self.tested.with(from);
        } else if instr.mode == Mode::Implied
            && matches!(instr.mnemonic, Rol | Ror)
            && before.constants[0] == Some(Expr::number(0))
        {
            self.carry = Some(false);
        }
        for (reg, up) in Reg::INDEXES.into_iter().flat_map(|reg| [(reg, true), (reg, false)]) {
            if reg.step(up) == Some(instr.mnemonic) {
                let number = before.constants[reg as usize].and_then(Expr::as_number);
                self.constants[reg as usize] = number.map(|n| Expr::number((n + if up { 1 } else { 0xFF }) & 0xFF));
            }
        }
        self
    }

    fn along(self, end: &End, index: usize) -> Self {
        match *end {
            End::Branch(branch, _) => self.given(if index == 0 { branch } else { branch.inverse() }),
            _ => self,
        }
    }

    /// After `branch` is taken.
    fn given(mut self, branch: Mnemonic) -> Self {
        match branch {
            Bcc | Bcs => self.carry = Some(branch == Bcs),
            _ => self.holds = Some(branch),
        }
        if branch == Beq {
            for reg in Reg::ALL.into_iter().filter(|&reg| self.tested.has(reg)) {
                self.constants[reg as usize] = Some(Expr::number(0));
            }
            if let Some((reg, constant)) = self.compared {
                (self.constants[reg as usize], self.carry) = (Some(constant), Some(true));
            }
        }
        self
    }

    fn sure_branch(self) -> Option<Mnemonic> {
        self.carry.map(|set| if set { Bcs } else { Bcc }).or(self.holds)
    }

    /// Where the code sets the carry for a sum with a number, the change to that number with which the carry as it
    /// stands would do.
    fn absorbed(&self, instrs: &[Instr]) -> Option<u16> {
        let [flag, sum @ Instr { mode: Mode::Immediate, .. }, ..] = instrs else { return None };
        let low_bits = sum.operand.as_number()? & 0x7F;
        match (flag.mnemonic, sum.mnemonic, self.carry?) {
            (Clc, Adc, true) | (Sec, Sbc, false) if low_bits != 0 => Some(u16::MAX),
            (Sec, Adc, false) | (Clc, Sbc, true) if low_bits != 0x7F => Some(1),
            _ => None,
        }
    }

    /// A cheaper instruction with the same effect on what is live; `Some(None)` if none is needed at all.
    fn improved(&self, instr: &Instr, live: Regs) -> Option<Option<Instr>> {
        let holds_operand = |reg: Reg| match instr.mode {
            Mode::Immediate => self.constants[reg as usize] == Some(instr.operand),
            Mode::Direct => self.mirrors[reg as usize] == Some(instr.operand) && !instr.volatile,
            _ => false,
        };
        let flags_agree = |reg: Reg| !live.has(Regs::NZ) || self.tested.has(reg);
        let instead = |mnemonic| Some(Instr { source: instr.source, ..Instr::implied(mnemonic) });
        if let Some(reg) = register_of(instr.mnemonic, Reg::load) {
            if holds_operand(reg) && flags_agree(reg) {
                return Some(None);
            }
            let transfer =
                Reg::ALL.into_iter().filter(|&from| holds_operand(from)).find_map(|from| from.transfer_to(reg));
            let numbers = self.constants[reg as usize].and_then(Expr::as_number).zip(instr.operand.as_number());
            let gap = numbers.filter(|_| instr.mode == Mode::Immediate).map(|(old, new)| new.wrapping_sub(old) as u8);
            let step = gap.filter(|gap| matches!(gap, 1 | 0xFF)).and_then(|gap| reg.step(gap == 1));
            // The store that this would have read may then be dead.
            let constant =
                Reg::ALL.into_iter().filter(|&from| holds_operand(from)).find_map(|from| self.constants[from as usize]);
            let immediate = constant.filter(|_| instr.mode == Mode::Direct).map(|constant| {
                Some(Instr { source: instr.source, ..Instr::new(instr.mnemonic, Mode::Immediate, constant) })
            });
            return transfer.or(step).map(instead).or(immediate);
        }
        if register_of(instr.mnemonic, Reg::store).is_some_and(holds_operand) {
            return Some(None);
        }
        let is_needless = match register_of(instr.mnemonic, Reg::compare) {
            Some(reg) if instr.mode == Mode::Immediate => {
                self.compared == Some((reg, instr.operand))
                    || instr.operand == Expr::number(0) && self.tested.has(reg) && !live.has(Regs::CARRY)
            }
            _ => matches!((instr.mnemonic, self.carry), (Clc, Some(false)) | (Sec, Some(true))),
        };
        is_needless.then_some(None)
    }
}

fn knowledge(graph: &Graph, symbols: &Symbols) -> SecondaryMap<Label, Option<Known>> {
    let mut at_start = SecondaryMap::<Label, Option<Known>>::new();
    at_start[Graph::ENTRY] = Some(Known::default());
    let order = graph.reachable();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &label in &order {
            let node = &graph.nodes[label];
            let at_end = at_start[label].unwrap_or_default().after_all(&node.instrs, symbols);
            for (index, &target) in node.end.targets().iter().enumerate() {
                let known = at_end.along(&node.end, index);
                let met = Some(at_start[target].map_or(known, |old| old.meet(known)));
                changed |= std::mem::replace(&mut at_start[target], met) != met;
            }
        }
    }
    at_start
}

/// Where a node sets the carry as all but one of the ways to it leave it, that one way sets it instead.
fn set_carry_on_rare_ways(graph: &mut Graph, symbols: &Symbols) {
    let (order, at_start) = (graph.reachable(), knowledge(graph, symbols));
    let mut arrivals = SecondaryMap::<Label, Vec<(Label, usize, Option<bool>)>>::new();
    for &from in &order {
        let node = &graph.nodes[from];
        let at_end = at_start[from].unwrap_or_default().after_all(&node.instrs, symbols);
        for (index, &to) in node.end.targets().iter().enumerate() {
            arrivals[to].push((from, index, at_end.along(&node.end, index).carry));
        }
    }
    for &label in &order[1..] {
        let mut instrs = graph.nodes[label].instrs.iter().copied().enumerate();
        let first = instrs.find(|(_, instr)| instr.reads().with(instr.writes()).has(Regs::CARRY));
        let Some((position, flag)) = first.filter(|(_, instr)| matches!(instr.mnemonic, Clc | Sec)) else { continue };
        let others: Vec<_> = arrivals[label].iter().filter(|arrival| arrival.2 != Some(flag.mnemonic == Sec)).collect();
        let [&(from, index, _)] = others[..] else { continue };
        let share = graph.runs(from, label) / graph.nodes[label].runs;
        if matches!(graph.nodes[from].end, End::Jump(_)) && share < 0.8 {
            graph.nodes[from].instrs.push(flag);
        } else if graph.nodes[from].depth < graph.nodes[label].depth && share < 0.5 {
            let (runs, depth, source) = (graph.runs(from, label), graph.nodes[from].depth, flag.source);
            let entry = Node { instrs: vec![flag], end: End::Jump(label), runs, depth, source, ..Node::default() };
            graph.nodes[from].end.targets_mut()[index] = graph.nodes.push(entry);
        } else {
            continue;
        }
        graph.nodes[label].instrs.remove(position);
    }
}

/// Changes that keep every flag may rely on flags from other nodes. Changes to dead flags would make that
/// knowledge false, so they are made in a pass of their own.
fn use_what_is_known(graph: &mut Graph, slots: &[Symbol], symbols: &Symbols, keeps_flags: bool) -> bool {
    let (flow, at_start) = (Dataflow::new(graph, slots), knowledge(graph, symbols));
    let mut changed = false;
    for label in graph.reachable() {
        let mut live = vec![Regs::ALL; graph.nodes[label].instrs.len()];
        let mut known = at_start[label].unwrap_or_default();
        if !keeps_flags {
            known = Known { constants: known.constants, mirrors: known.mirrors, ..Known::default() };
            live = live_after(&flow, graph, label);
        }
        let old = std::mem::take(&mut graph.nodes[label].instrs);
        let new = &mut graph.nodes[label].instrs;
        let mut change = None;
        for (index, instr) in old.iter().enumerate() {
            let undoes = |(from, to): (Reg, Reg)| {
                new.last().and_then(|last| as_transfer(last.mnemonic)) == Some((to, from))
                    && !is_skippable(new, new.len() - 1)
            };
            let goes_back = as_transfer(instr.mnemonic).is_some_and(undoes).then_some(None);
            let mut improved =
                goes_back.or_else(|| known.improved(instr, live[index])).filter(|_| !is_skippable(&old, index));
            if let Some(change) = change.take() {
                improved = Some(Some(Instr { operand: instr.operand.plus(change), ..*instr }));
            } else if improved.is_none() && !is_skippable(&old, index) {
                change = known.absorbed(&old[index..]);
                improved = change.map(|_| None);
            }
            changed |= improved.is_some();
            if let Some(instr) = improved.unwrap_or(Some(*instr)) {
                new.push(instr);
                known = known.after_nth(new, new.len() - 1, symbols);
            }
        }
    }
    changed
}
