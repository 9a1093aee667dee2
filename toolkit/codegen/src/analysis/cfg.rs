//! Predecessors, dominators and natural loops.

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

use crate::ir::{Block, Edge, Function, Value};

/// An edge, as its source block and its place among that block's edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EdgeRef {
    pub from: Block,
    pub index: usize,
}

impl EdgeRef {
    pub fn get(self, f: &Function) -> &Edge {
        &f.blocks[self.from].end.edges()[self.index]
    }

    /// The name that the value has before the edge, where a parameter is still an argument.
    pub fn before(self, f: &Function, value: Value) -> Value {
        let edge = self.get(f);
        f.blocks[edge.to].params.iter().position(|&param| param == value).map_or(value, |i| edge.args[i])
    }

    pub fn get_mut(self, f: &mut Function) -> &mut Edge {
        &mut f.blocks[self.from].end.edges_mut()[self.index]
    }
}

/// `successor(node, n)` gives a node's nth successor, if it has that many. No edge leads to `entry`.
pub fn reverse_postorder<N: EntityRef>(entry: N, successor: impl Fn(N, usize) -> Option<N>) -> Vec<N> {
    const USUAL: usize = 32;
    let mut seen = SecondaryMap::<N, bool>::with_capacity(USUAL);
    let mut order = Vec::with_capacity(USUAL);
    let mut stack = SmallVec::<[_; USUAL]>::from_elem((entry, 0), 1);
    while let Some((node, nth)) = stack.pop() {
        match successor(node, nth) {
            Some(next) => {
                stack.push((node, nth + 1));
                if !std::mem::replace(&mut seen[next], true) {
                    stack.push((next, 0));
                }
            }
            None => order.push(node),
        }
    }
    order.reverse();
    order
}

pub struct Cfg {
    /// Reverse postorder.
    pub order: Vec<Block>,
    /// Each block's place in `order`.
    pub rank: SecondaryMap<Block, u32>,
    pub preds: SecondaryMap<Block, Vec<EdgeRef>>,
    /// The immediate dominator; the entry has itself.
    pub dominator: SecondaryMap<Block, Block>,
    /// The numbers that a preorder walk of the dominator tree gives to a block's subtree.
    subtree: SecondaryMap<Block, (u32, u32)>,
    /// The header of the innermost loop around each block. A header has itself.
    pub header: SecondaryMap<Block, Option<Block>>,
    /// For a header, the header of the next loop out.
    outer: SecondaryMap<Block, Option<Block>>,
}

impl Cfg {
    pub fn new(f: &Function) -> Self {
        let mut cfg = Self {
            order: f.reverse_postorder(),
            rank: SecondaryMap::with_default(u32::MAX),
            preds: SecondaryMap::new(),
            dominator: SecondaryMap::with_default(Function::ENTRY),
            subtree: SecondaryMap::with_default((0, 1)),
            header: SecondaryMap::new(),
            outer: SecondaryMap::new(),
        };
        let count = f.blocks.len();
        cfg.rank.resize(count);
        cfg.preds.resize(count);
        cfg.dominator.resize(count);
        cfg.subtree.resize(count);
        for (rank, &from) in (0..).zip(&cfg.order) {
            cfg.rank[from] = rank;
            for (index, edge) in f.blocks[from].end.edges().iter().enumerate() {
                cfg.preds[edge.to].push(EdgeRef { from, index });
            }
        }
        cfg.find_dominators();
        cfg.find_loops();
        cfg
    }

    /// Cooper, Harvey and Kennedy's iteration.
    fn find_dominators(&mut self) {
        let mut first = true;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for i in 1..self.order.len() {
                let block = self.order[i];
                let known = self.preds[block].iter().map(|e| e.from).filter(|&p| !first || self.rank[p] < i as u32);
                let dominator = known.reduce(|a, b| self.common_dominator(a, b)).expect("a reachable block");
                changed |= std::mem::replace(&mut self.dominator[block], dominator) != dominator || first;
            }
            first = false;
        }
        for &block in self.order[1..].iter().rev() {
            self.subtree[self.dominator[block]].1 += self.subtree[block].1;
        }
        let mut taken = SecondaryMap::with_default(1);
        for &block in &self.order[1..] {
            let parent = self.dominator[block];
            self.subtree[block].0 = self.subtree[parent].0 + taken[parent];
            taken[parent] += self.subtree[block].1;
        }
    }

    fn find_loops(&mut self) {
        for i in (0..self.order.len()).rev() {
            let header = self.order[i];
            let mut pending: Vec<_> = self.back_edges(header).map(|edge| edge.from).collect();
            if !pending.is_empty() {
                self.header[header] = Some(header);
            }
            while let Some(block) = pending.pop() {
                let top = match self.loops_around(block).last() {
                    Some(top) if top == header => continue,
                    Some(top) => {
                        self.outer[top] = Some(header);
                        top
                    }
                    None => {
                        self.header[block] = Some(header);
                        block
                    }
                };
                pending.extend(self.preds[top].iter().map(|edge| edge.from));
            }
        }
    }

    pub fn common_dominator(&self, mut a: Block, mut b: Block) -> Block {
        while a != b {
            if self.rank[a] > self.rank[b] { a = self.dominator[a] } else { b = self.dominator[b] }
        }
        a
    }

    pub fn dominates(&self, a: Block, b: Block) -> bool {
        let (start, size) = self.subtree[a];
        (start..start + size).contains(&self.subtree[b].0)
    }

    pub fn back_edges(&self, header: Block) -> impl Iterator<Item = EdgeRef> {
        self.preds[header].iter().copied().filter(move |edge| self.dominates(header, edge.from))
    }

    pub fn entry_edges(&self, header: Block) -> impl Iterator<Item = EdgeRef> {
        self.preds[header].iter().copied().filter(move |edge| !self.dominates(header, edge.from))
    }

    /// The edge that every path to the block takes.
    pub fn only_entry(&self, block: Block) -> Option<EdgeRef> {
        let mut entries = self.entry_edges(block);
        entries.next().filter(|_| entries.next().is_none())
    }

    pub fn is_header(&self, block: Block) -> bool {
        self.header[block] == Some(block)
    }

    /// The headers of the loops that hold the block, innermost first.
    pub fn loops_around(&self, block: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(self.header[block], |&header| self.outer[header])
    }

    pub fn is_in_loop(&self, block: Block, header: Block) -> bool {
        self.loops_around(block).any(|around| around == header)
    }

    /// The headers of the loops that hold `from` but not `to`, innermost first.
    pub fn loops_left(&self, from: Block, to: Block) -> impl Iterator<Item = Block> {
        self.loops_around(from).take_while(move |&header| !self.is_in_loop(to, header))
    }

    /// A reverse postorder in which each loop's blocks are together.
    pub fn nested_order(&self) -> Vec<Block> {
        let mut order = self.order.clone();
        order.sort_by_cached_key(|&block| {
            let path = [block].into_iter().chain(self.loops_around(block)).map(|block| self.rank[block]);
            path.collect::<smallvec::SmallVec<[_; 4]>>().into_iter().rev().collect::<smallvec::SmallVec<[_; 4]>>()
        });
        order
    }

    /// The place for code that `block` needs and that can stand anywhere below `earliest`: outside all the loops it can.
    pub fn hoisted(&self, mut block: Block, earliest: Block) -> Block {
        while let Some(header) = self.header[block]
            && header != earliest
            && self.dominates(earliest, header)
        {
            block = self.dominator[header];
        }
        block
    }
}
