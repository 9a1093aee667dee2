//! Estimates how often blocks and edges run, for each call of their function.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::cfg::{Cfg, EdgeRef};
use super::induction;
use crate::ir::{Block, Function, Pred, Terminator};

const UNKNOWN_TRIPS: f32 = 10.0;
/// A loop with no way out is a game's main loop.
const ENDLESS_TRIPS: f32 = 100.0;
/// The odds of an edge against an ordinary one.
const ENTERS_LOOP: f32 = 3.0;
const EQUAL: f32 = 0.6;
const UNLIKELY: f32 = 0.02;
const PANIC: f32 = 1e-6;

pub struct Frequencies {
    pub block: SecondaryMap<Block, f32>,
    /// How often a block runs for each time that it is reached from before.
    pub trips: SecondaryMap<Block, f32>,
    edges: SecondaryMap<Block, SmallVec<[f32; 2]>>,
}

#[derive(Clone, Default)]
struct Loop {
    trips: f32,
    /// The edges that leave it, without those that look like panics if there are others.
    exits: Vec<EdgeRef>,
    only_panics: bool,
}

fn find_loops(f: &Function, cfg: &Cfg, doomed: &SecondaryMap<Block, bool>) -> SecondaryMap<Block, Loop> {
    let mut loops = SecondaryMap::<Block, Loop>::with_default(Loop { trips: 1.0, ..Loop::default() });
    for &from in &cfg.order {
        for (index, edge) in f.blocks[from].end.edges().iter().enumerate() {
            cfg.loops_left(from, edge.to).for_each(|header| loops[header].exits.push(EdgeRef { from, index }));
        }
    }
    let homes = std::cell::LazyCell::new(|| f.homes());
    for &header in cfg.order.iter().filter(|&&block| cfg.is_header(block)) {
        let own = &mut loops[header];
        // Such a loop may be the last before `loop {}`.
        own.only_panics = own.exits.iter().all(|exit| doomed[exit.get(f).to]);
        own.exits.retain(|exit| own.only_panics || !doomed[exit.get(f).to]);
        own.trips = match induction::constant_trips(f, cfg, &homes, header).or(f.blocks[header].trips.map(u128::from)) {
            Some(count) => (count as f32).clamp(1.2, 1000.0),
            None if own.only_panics => ENDLESS_TRIPS,
            None => UNKNOWN_TRIPS,
        };
    }
    loops
}

impl Frequencies {
    pub fn new(f: &Function, cfg: &Cfg) -> Self {
        let doomed = doomed_blocks(f, cfg);
        let loops = find_loops(f, cfg, &doomed);
        let mut result = Self { block: SecondaryMap::new(), trips: SecondaryMap::new(), edges: SecondaryMap::new() };
        let order = cfg.nested_order();
        for (position, &block) in order.iter().enumerate() {
            let forward = cfg.preds[block].iter().filter(|edge| cfg.rank[edge.from] < cfg.rank[block]);
            let arriving = if block == Function::ENTRY { 1.0 } else { forward.map(|&edge| result.edge(edge)).sum() };
            let runs = (arriving * loops[block].trips).clamp(1e-12, 1e9);
            (result.block[block], result.trips[block]) = (runs, loops[block].trips);
            let end = &f.blocks[block].end;
            let odds = end.edges().iter().enumerate().map(|(index, edge)| {
                let left = cfg.loops_left(block, edge.to).last();
                match (left, end) {
                    _ if doomed[edge.to] && !doomed[block] && left.is_none_or(|h| !loops[h].only_panics) => PANIC,
                    _ if f.blocks[edge.to].unlikely => UNLIKELY,
                    (Some(header), _) => {
                        let share = result.block[header] / loops[header].trips / loops[header].exits.len() as f32;
                        let chance = (share / runs).min(0.9);
                        chance / (1.0 - chance)
                    }
                    _ if enters_loop(f, cfg, block, edge.to) => ENTERS_LOOP,
                    (_, Terminator::Branch(pred, ..)) if pred.is_equality() && (*pred == Pred::Eq) == (index == 0) => {
                        EQUAL
                    }
                    _ => 1.0,
                }
            });
            let odds: SmallVec<[f32; 2]> = odds.collect();
            let total: f32 = odds.iter().sum();
            result.edges[block] = odds.iter().map(|odds| runs * odds / total).collect();
            let next = order.get(position + 1).copied().unwrap_or(Function::ENTRY);
            cfg.loops_left(block, next).for_each(|header| result.balance(f, cfg, header, &loops[header]));
        }
        result
    }

    /// However seldom their blocks run, the edges out of a loop together take all that enters it.
    fn balance(&mut self, f: &Function, cfg: &Cfg, header: Block, own: &Loop) {
        let is_own = |exit: &&EdgeRef| cfg.loops_left(exit.from, exit.get(f).to).last() == Some(header);
        let (near, far): (Vec<&EdgeRef>, Vec<_>) = own.exits.iter().partition(is_own);
        let [taken, gone] = [&near, &far].map(|exits| exits.iter().map(|&&exit| self.edge(exit)).sum::<f32>());
        let entries = self.block[header] / own.trips;
        let scale = (entries - gone).max(entries * 0.1) / taken.max(1e-20);
        near.into_iter().for_each(|exit| self.edges[exit.from][exit.index] *= scale);
    }

    /// An edge that never runs is not taken, so this is zero until its block has been reached.
    pub fn edge(&self, edge: EdgeRef) -> f32 {
        self.edges[edge.from].get(edge.index).copied().unwrap_or(0.0)
    }
}

fn enters_loop(f: &Function, cfg: &Cfg, from: Block, to: Block) -> bool {
    let next = match &f.blocks[to].end {
        Terminator::Jump(edge) if cfg.preds[to].len() == 1 => edge.to,
        _ => to,
    };
    cfg.is_header(next) && !cfg.dominates(next, from)
}

/// Blocks from which every path soon ends without returning.
pub fn doomed_blocks(f: &Function, cfg: &Cfg) -> SecondaryMap<Block, bool> {
    let mut doomed = SecondaryMap::new();
    for &block in cfg.order.iter().rev() {
        let end = &f.blocks[block].end;
        let halts = matches!(end, Terminator::Jump(edge) if edge.to == block) && f.blocks[block].insts.is_empty();
        doomed[block] =
            halts || !matches!(end, Terminator::Return(_)) && end.edges().iter().all(|edge| doomed[edge.to]);
    }
    doomed
}
