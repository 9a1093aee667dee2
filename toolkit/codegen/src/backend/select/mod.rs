//! Chooses instructions and registers together.
//!
//! Each block is searched from several states of A, X and Y, suggested by how its predecessors can end. One start and
//! one end are then chosen for every block at once, with the moves on each edge as costs. That is what keeps a
//! counter in X all the way round a loop.

mod block;
mod lattice;
mod moves;
mod rules;
mod search;

use std::collections::BTreeMap;

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

use self::block::{BlockFacts, BlockSearch};
use self::lattice::{Lattice, Solution};
use self::search::{Held, Prices, Registers};
use super::Location;
use super::convention::{Conventions, registers};
use super::pbqp::Problem;
use super::plan::Plan;
use crate::Goal;
use crate::analysis::carries::known_carries;
use crate::analysis::cfg::{Cfg, EdgeRef};
use crate::analysis::frequency::Frequencies;
use crate::analysis::liveness::Liveness;
use crate::ir::{Block, Function, Symbol, Symbols, Terminator, Value};
use crate::machine::{End, Graph, Label, Node, Reg, Regs};

pub struct Callees<'a> {
    pub conventions: &'a Conventions,
    /// Of the functions compiled so far. Any other may change everything.
    pub clobbers: &'a BTreeMap<Symbol, Regs>,
    pub jump_target: Symbol,
    pub symbols: &'a Symbols,
}

/// What stays the same while a function is searched.
struct Context<'a> {
    f: &'a Function,
    name: Symbol,
    plan: &'a Plan,
    callees: &'a Callees<'a>,
    cfg: Cfg,
    liveness: Liveness,
    frequencies: Frequencies,
    /// The carry that an instruction is sure to leave.
    carries: FxHashMap<Value, bool>,
    calls: f64,
    goal: Goal,
}

/// The ways found so far to run one block.
#[derive(Clone, Default)]
struct Choices {
    starts: Vec<Registers>,
    /// Each with the least cost at which it has been reached, which ranks it as a suggestion.
    ends: Vec<(Registers, f64)>,
    end_numbers: FxHashMap<Registers, usize>,
    /// For each start, the ends that it leads to, cheapest first.
    solutions: Vec<Vec<(usize, Solution)>>,
    lattice: Lattice,
}

impl Choices {
    fn solution(&self, start: usize, end: usize) -> Option<Solution> {
        self.solutions[start].iter().find(|solution| solution.0 == end).map(|solution| solution.1)
    }
}

struct Selector<'a> {
    context: &'a Context<'a>,
    facts: SecondaryMap<Block, BlockFacts>,
    choices: SecondaryMap<Block, Choices>,
}

pub fn select(f: &Function, name: Symbol, plan: &Plan, callees: &Callees, calls: f64, goal: Goal) -> Graph {
    let cfg = Cfg::new(f);
    let (liveness, frequencies) = (Liveness::new(f, &cfg), Frequencies::new(f, &cfg));
    let carries = if goal == Goal::Reference { FxHashMap::default() } else { known_carries(f, name, callees.symbols) };
    let context = Context { f, name, plan, callees, cfg, liveness, frequencies, carries, calls, goal };
    let mut selector =
        Selector { context: &context, facts: BlockFacts::of_all(&context), choices: SecondaryMap::new() };

    let mut arrival = [None; 3];
    for (&param, location) in f.params().iter().zip(&callees.conventions.of(name).params) {
        if let Location::Reg(reg) = location {
            arrival[*reg as usize] = Some(Held { value: param, dirty: true });
        }
    }
    selector.try_start(Function::ENTRY, arrival, 0.0);
    for sweep in 0..if context.cfg.order.iter().any(|&block| context.cfg.is_header(block)) { 3 } else { 1 } {
        context.cfg.order[1..].iter().for_each(|&block| selector.take_suggestions(block, sweep));
    }
    let mut chosen = selector.choose();
    if goal != Goal::Reference && selector.follow(&chosen) {
        chosen = selector.choose();
    }
    selector.emit(&chosen)
}

impl Context<'_> {
    fn runs(&self, frequency: f32) -> f64 {
        f64::from(frequency) * self.calls
    }

    /// Code that runs only a few times is priced mostly by its size.
    fn prices(&self, frequency: f32) -> Prices {
        match self.goal {
            Goal::Size => Prices { cycle: self.runs(frequency).min(1e3) * 1e-4 + 0.01, byte: 1.0 },
            _ => Prices { cycle: self.runs(frequency).min(1e9) + 0.01, byte: 4.0 },
        }
    }

    fn is_busy(&self, block: Block) -> bool {
        let runs = self.runs(self.frequencies.block[block]);
        match self.goal {
            Goal::Speed => runs >= 4.0,
            // A byte is a byte anywhere, and the ways to a panic are short.
            Goal::Size => runs >= 0.01,
            Goal::Reference => false,
        }
    }

    /// The busiest blocks are searched twice as widely.
    fn effort(&self, block: Block) -> usize {
        1 + usize::from(self.goal == Goal::Speed && self.runs(self.frequencies.block[block]) >= 100.0)
    }

    fn crosses(&self, edge: EdgeRef, value: Value) -> bool {
        let edge = edge.get(self.f);
        edge.args.contains(&value) || self.liveness.is_live_in(edge.to, value)
    }

    fn wanted_before(&self, edge: EdgeRef, start: Registers) -> Registers {
        start.map(|held| held.map(|held| Held { value: edge.before(self.f, held.value), ..held }))
    }

    /// An estimate of the moves that turn `end` into what is wanted.
    fn edge_cost(&self, edge: EdgeRef, end: Registers) -> impl Fn(&Registers) -> f64 {
        let holder =
            |registers: &Registers, value| Reg::ALL.into_iter().find(|&reg| search::holds(registers, reg, value));
        let unsaved = Reg::ALL.map(|reg| {
            end[reg as usize]
                .filter(|held| held.dirty && holder(&end, held.value) == Some(reg) && self.crosses(edge, held.value))
        });
        // Moves that cannot join the block before or after need a jump of their own.
        let needs_jump =
            self.f.blocks[edge.from].end.edges().len() > 1 && self.cfg.preds[edge.get(self.f).to].len() > 1;
        let prices = self.prices(self.frequencies.edge(edge));
        move |wanted| {
            let (mut cycles, mut bytes) = (0.0, 0.0);
            for reg in Reg::ALL {
                if unsaved[reg as usize].is_some() && !wanted.contains(&unsaved[reg as usize]) {
                    (cycles, bytes) = (cycles + 3.0, bytes + 2.0);
                }
                if let Some(held) = wanted[reg as usize].filter(|held| !search::holds(&end, reg, held.value)) {
                    let is_in_the_way =
                        || end[reg as usize].is_some_and(|own| own.dirty && holder(wanted, own.value).is_some());
                    let (more_cycles, more_bytes) = match holder(&end, held.value) {
                        Some(from) if from.transfer_to(reg).is_some() && !is_in_the_way() => (2.0, 1.0),
                        Some(_) => (5.0, 3.0),
                        None => (if self.f.is_constant(held.value) { 2.0 } else { 3.0 }, 2.0),
                    };
                    (cycles, bytes) = (cycles + more_cycles, bytes + more_bytes);
                }
            }
            if bytes > 0.0 && needs_jump { prices.of(cycles + 1.5, bytes + 2.0) } else { prices.of(cycles, bytes) }
        }
    }
}

impl Selector<'_> {
    /// Searches the block from this state, unless that has been done. `handicap` is what reaching the state costs.
    fn try_start(&mut self, block: Block, start: Registers, handicap: f64) -> bool {
        let choices = &mut self.choices[block];
        if choices.starts.contains(&start) {
            return false;
        }
        choices.starts.push(start);
        let cycle = self.context.prices(self.context.frequencies.block[block]).of(1.0, 0.7);
        let mut search = BlockSearch::new(self.context, &self.facts[block], block);
        let numbered = choices.lattice.solve(&mut search, start).into_iter().map(|(end, solution)| {
            let index = *choices.end_numbers.entry(end).or_insert_with(|| {
                choices.ends.push((end, f64::INFINITY));
                choices.ends.len() - 1
            });
            choices.ends[index].1 = choices.ends[index].1.min(handicap + solution.cost / cycle);
            (index, solution)
        });
        choices.solutions.push(numbered.collect());
        true
    }

    /// The start that needs no moves after a block that ends like this.
    fn arrival(&self, edge: EdgeRef, end: Registers) -> Registers {
        let (f, to) = (self.context.f, edge.get(self.context.f).to);
        end.map(|held| {
            let held = held?;
            let param = edge.get(f).args.iter().position(|&arg| arg == held.value).map(|i| f.blocks[to].params[i]);
            let lasts = self.context.liveness.is_live_in(to, held.value) || self.facts[to].has_use_for(held.value);
            param.or(lasts.then_some(held.value)).map(|value| Held { value, ..held })
        })
    }

    fn take_suggestions(&mut self, block: Block, sweep: usize) {
        let context = self.context;
        if context.goal == Goal::Reference || context.cfg.preds[block].len() > 1 && sweep == 0 {
            self.try_start(block, [None; 3], 3.0);
        }
        if context.goal == Goal::Reference
            || sweep > 0 && context.cfg.header[block].is_none() && !context.is_busy(block)
        {
            return;
        }
        let busiest = context.cfg.preds[block].iter().map(|&edge| context.frequencies.edge(edge)).fold(0.0, f32::max);
        let mut suggestions = Vec::new();
        for &edge in &context.cfg.preds[block] {
            let ends = &self.choices[edge.from].ends;
            let least = ends.iter().map(|&(_, cost)| cost).fold(f64::INFINITY, f64::min);
            let rarity = 2.0 * f64::from(1.0 - context.frequencies.edge(edge) / busiest);
            suggestions.extend(ends.iter().map(|&(end, cost)| (self.arrival(edge, end), cost - least + rarity)));
        }
        suggestions.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut allowance = if context.is_busy(block) { 8 * context.effort(block) } else { 2 };
        for (start, handicap) in suggestions {
            if allowance > 0 && self.try_start(block, start, handicap) {
                allowance -= 1;
            }
        }
    }

    /// Lets each block start just as its predecessors were chosen to end. Returns whether that is new.
    fn follow(&mut self, chosen: &SecondaryMap<Block, (usize, usize)>) -> bool {
        let context = self.context;
        let mut any = false;
        for &block in &context.cfg.order {
            for &edge in context.cfg.preds[block].iter().take(4) {
                any |=
                    self.try_start(block, self.arrival(edge, self.choices[edge.from].ends[chosen[edge.from].1].0), 0.0);
            }
        }
        any
    }

    /// A start and an end for each block.
    fn choose(&self) -> SecondaryMap<Block, (usize, usize)> {
        let context = self.context;
        let mut problem = Problem::default();
        let mut nodes = SecondaryMap::<Block, (usize, usize)>::new();
        // Finite, so that sums can still be compared; the choice is repaired below.
        const IMPOSSIBLE: f64 = 1e13;
        for &block in &context.cfg.order {
            let choices = &self.choices[block];
            nodes[block] = (problem.add_node(choices.starts.len()), problem.add_node(choices.ends.len()));
            let mut costs = vec![IMPOSSIBLE; choices.starts.len() * choices.ends.len()];
            for (row, solutions) in costs.chunks_mut(choices.ends.len()).zip(&choices.solutions) {
                solutions.iter().for_each(|&(end, solution)| row[end] = solution.cost);
            }
            problem.add_costs(nodes[block].0, nodes[block].1, costs);
        }
        for &block in &context.cfg.order {
            for &edge in &context.cfg.preds[block] {
                let wanted: Vec<_> =
                    self.choices[block].starts.iter().map(|&start| context.wanted_before(edge, start)).collect();
                let mut costs = Vec::new();
                for &(end, _) in &self.choices[edge.from].ends {
                    costs.extend(wanted.iter().map(context.edge_cost(edge, end)));
                }
                problem.add_costs(nodes[edge.from].1, nodes[block].0, costs);
            }
        }
        let options = problem.solve();
        let mut chosen = SecondaryMap::new();
        for &block in &context.cfg.order {
            let (choices, start, end) = (&self.choices[block], options[nodes[block].0], options[nodes[block].1]);
            chosen[block] = (start, choices.solution(start, end).map_or(choices.solutions[start][0].0, |_| end));
        }
        chosen
    }

    fn emit(&self, chosen: &SecondaryMap<Block, (usize, usize)>) -> Graph {
        let (context, f) = (self.context, self.context.f);
        // A block's label has its number; the labels of its jump table follow all of those.
        let mut graph = Graph { nodes: std::iter::repeat_n(Node::default(), f.blocks.len() * 3).collect() };
        for &block in &context.cfg.order {
            let (data, choices) = (&f.blocks[block], &self.choices[block]);
            let depth = context.cfg.loops_around(block).take(u8::MAX.into()).count() as u8;
            let mut targets = Vec::new();
            for (index, to) in data.end.edges().iter().map(|edge| edge.to).enumerate() {
                let edge = EdgeRef { from: block, index };
                let wanted = context.wanted_before(edge, self.choices[to].starts[chosen[to].0]);
                let instrs = block::connect(context, edge, choices.ends[chosen[block].1].0, wanted);
                let (end, runs) = (End::Jump(Label::new(to.index())), context.runs(context.frequencies.edge(edge)));
                let depth = depth.saturating_sub(context.cfg.loops_left(block, to).count() as u8);
                targets.push(graph.nodes.push(Node {
                    instrs,
                    end,
                    source: data.source,
                    runs,
                    depth,
                    ..Node::default()
                }));
            }
            let end = match &data.end {
                Terminator::Jump(_) => End::Jump(targets[0]),
                Terminator::Branch(pred, operands, _) => {
                    End::Branch(rules::branch_on(f, *pred, *operands), [targets[0], targets[1]])
                }
                Terminator::Table(_, entries, _) => {
                    End::Table(table_labels(f, block), entries.iter().map(|&i| targets[i]).collect())
                }
                Terminator::Return(_) => {
                    End::Return(registers(&context.callees.conventions.of(context.name).results).collect())
                }
                Terminator::Switch(..) | Terminator::Unreachable => End::Unreachable,
            };
            let solution = choices.solution(chosen[block].0, chosen[block].1).expect("a pair that was searched");
            graph.nodes[Label::new(block.index())] = Node {
                instrs: choices.lattice.instrs(&mut BlockSearch::new(context, &self.facts[block], block), solution),
                end,
                source: data.source,
                runs: context.runs(context.frequencies.block[block]),
                taken: targets.first().map_or(0.0, |&first| graph.nodes[first].runs),
                depth,
                sure_branch: None,
            };
        }
        graph
    }
}

fn table_labels(f: &Function, block: Block) -> [Label; 2] {
    [1, 2].map(|half| Label::new(f.blocks.len() * half + block.index()))
}
