//! Functions, blocks and values.

use std::hash::{Hash, Hasher};

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;

use super::{BinOp, Facts, Op, Pred, Source, Symbol, mask};
use crate::analysis::cfg::reverse_postorder;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "v");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "b");

pub type Args = SmallVec<[Value; 4]>;

#[derive(Clone, Debug, Hash)]
pub struct Inst {
    pub op: Op,
    /// In bytes; zero without a result.
    pub width: u8,
    pub args: Args,
    pub facts: Facts,
    pub source: Source,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub to: Block,
    pub args: Vec<Value>,
}

impl Edge {
    pub fn new(to: Block, args: &[Value]) -> Self {
        Self { to, args: args.to_vec() }
    }
}

impl From<Block> for Edge {
    fn from(to: Block) -> Self {
        Self::new(to, &[])
    }
}

#[derive(Clone, Debug, Default, Hash)]
pub enum Terminator {
    Jump(Edge),
    /// Takes the first edge if the comparison holds.
    Branch(Pred, [Value; 2], [Edge; 2]),
    /// One edge for each case, then the default.
    Switch(Value, Vec<u128>, Vec<Edge>),
    /// A one-byte index, known to be in range, chooses an entry; each entry numbers an edge.
    Table(Value, Vec<usize>, Vec<Edge>),
    Return(Vec<Value>),
    #[default]
    Unreachable,
}

impl Terminator {
    pub fn edges(&self) -> &[Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_ref(edge),
            Self::Branch(_, _, edges) => edges,
            Self::Switch(_, _, edges) | Self::Table(_, _, edges) => edges,
            Self::Return(_) | Self::Unreachable => &[],
        }
    }

    /// The values that it reads itself, leaving out those that its edges carry.
    pub fn operands(&self) -> &[Value] {
        match self {
            Self::Branch(_, operands, _) => operands,
            Self::Switch(value, ..) | Self::Table(value, ..) => std::slice::from_ref(value),
            Self::Return(values) => values,
            Self::Jump(_) | Self::Unreachable => &[],
        }
    }

    fn parts_mut(&mut self) -> (&mut [Value], &mut [Edge]) {
        match self {
            Self::Jump(edge) => (&mut [], std::slice::from_mut(edge)),
            Self::Branch(_, operands, edges) => (operands, edges),
            Self::Switch(value, _, edges) | Self::Table(value, _, edges) => (std::slice::from_mut(value), edges),
            Self::Return(values) => (values, &mut []),
            Self::Unreachable => (&mut [], &mut []),
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        self.parts_mut().1
    }

    pub fn uses(&self) -> impl Iterator<Item = Value> {
        self.operands().iter().chain(self.edges().iter().flat_map(|edge| &edge.args)).copied()
    }

    pub fn uses_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let (operands, edges) = self.parts_mut();
        operands.iter_mut().chain(edges.iter_mut().flat_map(|edge| &mut edge.args))
    }
}

#[derive(Clone, Debug, Default, Hash)]
pub struct BlockData {
    pub params: Vec<Value>,
    pub insts: Vec<Value>,
    pub end: Terminator,
    /// Where the terminator came from.
    pub source: Source,
    /// The source says that this block seldom runs.
    pub unlikely: bool,
    /// It is there to be a loop's only way in, even if it is empty.
    pub joins_entries: bool,
    /// For a loop's header: how often it is expected to run for each entry, where the code does not show that.
    pub trips: Option<u16>,
}

/// Blocks that cannot be reached from [`Function::ENTRY`] do not count. No edge leads to the entry.
#[derive(Clone, Debug)]
pub struct Function {
    pub values: PrimaryMap<Value, Inst>,
    pub blocks: PrimaryMap<Block, BlockData>,
    /// The width of each result.
    pub results: Vec<u8>,
    /// The indirect calls that may reach it, if its address is taken.
    pub signature: u32,
    /// The source asks for it to stay a function.
    pub is_never_inlined: bool,
    constants: FxHashMap<(Op, u8), Value>,
}

impl std::ops::Index<Value> for Function {
    type Output = Inst;

    fn index(&self, value: Value) -> &Inst {
        &self.values[value]
    }
}

impl Function {
    pub const ENTRY: Block = Block(0);

    pub fn new(params: &[u8], results: &[u8]) -> Self {
        let mut function = Self {
            values: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            results: results.to_vec(),
            signature: 0,
            is_never_inlined: false,
            constants: FxHashMap::default(),
        };
        function.add_block(params);
        function
    }

    pub fn params(&self) -> &[Value] {
        &self.blocks[Self::ENTRY].params
    }

    pub fn add_block(&mut self, params: &[u8]) -> Block {
        let params = params.iter().map(|&width| self.add_value(Op::Param, width, &[], Source::UNKNOWN)).collect();
        self.blocks.push(BlockData { params, ..BlockData::default() })
    }

    /// Adds a parameter to a block. Every edge to it then needs an argument more.
    pub fn add_param(&mut self, block: Block, width: u8) -> Value {
        let param = self.add_value(Op::Param, width, &[], self.blocks[block].source);
        self.blocks[block].params.push(param);
        param
    }

    /// Makes a value that stands in no block yet.
    pub fn add_value(&mut self, op: Op, width: u8, args: &[Value], source: Source) -> Value {
        self.values.push(Inst { op, width, args: args.into(), facts: Facts::default(), source })
    }

    pub fn constant(&mut self, op: Op, width: u8) -> Value {
        if let Some(&value) = self.constants.get(&(op, width)) {
            return value;
        }
        let value = self.add_value(op, width, &[], Source::UNKNOWN);
        self.constants.insert((op, width), value);
        value
    }

    pub fn int(&mut self, value: u128, width: u8) -> Value {
        self.constant(Op::Int(value & mask(width)), width)
    }

    /// A number, or an address if there is a symbol to add it to.
    pub fn offset_from(&mut self, symbol: Option<Symbol>, offset: u128, width: u8) -> Value {
        match symbol {
            Some(symbol) if width == 1 => self.constant(Op::AddressByte(symbol, offset as u16, 0), 1),
            Some(symbol) => self.constant(Op::Address(symbol, offset as u16), 2),
            None => self.int(offset, width),
        }
    }

    pub fn as_int(&self, value: Value) -> Option<u128> {
        match self[value].op {
            Op::Int(int) => Some(int),
            _ => None,
        }
    }

    /// The inverse of [`Self::offset_from`].
    pub fn as_offset(&self, value: Value) -> Option<(Option<Symbol>, u128)> {
        match self[value].op {
            Op::Int(int) => Some((None, int)),
            Op::Address(symbol, offset) | Op::AddressByte(symbol, offset, 0) => Some((Some(symbol), offset.into())),
            _ => None,
        }
    }

    /// `x` and `k`, if the value is `x op k` for a number `k`.
    pub fn as_binary_with_int(&self, value: Value, op: BinOp) -> Option<(Value, u128)> {
        let inst = &self[value];
        (inst.op == Op::Binary(op)).then(|| Some((inst.args[0], self.as_int(inst.args[1])?)))?
    }

    /// `x` and `k`, if the value is `x` multiplied or shifted to `k` times as much.
    pub fn as_multiple(&self, value: Value) -> Option<(Value, u128)> {
        let shifted = self.as_binary_with_int(value, BinOp::Shl).filter(|&(_, bits)| bits < 128);
        self.as_binary_with_int(value, BinOp::Mul).or(shifted.map(|(x, bits)| (x, 1 << bits)))
    }

    pub fn is_constant(&self, value: Value) -> bool {
        self[value].op.is_constant()
    }

    /// The address arguments of a load or store.
    pub fn address_of(&self, access: Value) -> &[Value] {
        &self[access].args[usize::from(matches!(self[access].op, Op::Store(_)))..]
    }

    /// Redirects every use of `old`. Call [`Self::resolve_aliases`] before the pass ends.
    pub fn replace(&mut self, old: Value, new: Value) {
        debug_assert!(old != new && self[old].width == self[new].width && !self.is_constant(old));
        self.values[old].op = Op::Alias;
        self.values[old].args = [new][..].into();
    }

    /// Leaves an unused parameter in its place, so that the others keep theirs.
    pub fn replace_param(&mut self, block: Block, index: usize, new: Value) {
        let unused = self.add_value(Op::Param, self[new].width, &[], self[new].source);
        let old = std::mem::replace(&mut self.blocks[block].params[index], unused);
        self.replace(old, new);
    }

    pub fn resolve(&self, mut value: Value) -> Value {
        while self[value].op == Op::Alias {
            value = self[value].args[0];
        }
        value
    }

    pub fn resolve_args(&mut self, value: Value) {
        for i in 0..self[value].args.len() {
            self.values[value].args[i] = self.resolve(self[value].args[i]);
        }
    }

    pub fn resolve_aliases(&mut self) {
        for block in self.reverse_postorder() {
            let mut data = std::mem::take(&mut self.blocks[block]);
            data.insts.retain(|&value| self[value].op != Op::Alias);
            data.insts.iter().for_each(|&value| self.resolve_args(value));
            data.end.uses_mut().for_each(|value| *value = self.resolve(*value));
            self.blocks[block] = data;
        }
    }

    /// Redirects the uses within one block.
    pub fn rename_uses(&mut self, block: Block, renamed: &FxHashMap<Value, Value>) {
        let rename = |value: &mut Value| *value = renamed.get(value).copied().unwrap_or(*value);
        let data = &mut self.blocks[block];
        data.insts.iter().for_each(|&value| self.values[value].args.iter_mut().for_each(rename));
        data.end.uses_mut().for_each(rename);
    }

    /// The blocks that can run, each before its successors apart from loops.
    pub fn reverse_postorder(&self) -> Vec<Block> {
        reverse_postorder(Self::ENTRY, |block, nth| Some(self.blocks[block].end.edges().iter().rev().nth(nth)?.to))
    }

    /// Every instruction that can run, with its block.
    pub fn insts(&self) -> impl Iterator<Item = (Block, Value)> {
        self.reverse_postorder().into_iter().flat_map(|b| self.blocks[b].insts.iter().map(move |&value| (b, value)))
    }

    /// Every use of a value, with the block that it is in.
    pub fn uses(&self) -> impl Iterator<Item = (Block, Value)> {
        self.reverse_postorder().into_iter().flat_map(|block| {
            let data = &self.blocks[block];
            let args = data.insts.iter().flat_map(|&value| self[value].args.iter().copied());
            args.chain(data.end.uses()).map(move |value| (block, value))
        })
    }

    /// A hash of all that can run, to tell whether a pass has changed anything.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = FxHasher::default();
        for data in self.reverse_postorder().into_iter().map(|block| &self.blocks[block]) {
            data.hash(&mut hasher);
            data.params.iter().chain(&data.insts).for_each(|&value| self[value].hash(&mut hasher));
        }
        hasher.finish()
    }

    pub fn use_counts(&self) -> SecondaryMap<Value, u32> {
        let mut counts = SecondaryMap::new();
        self.uses().for_each(|(_, value)| counts[value] += 1);
        counts
    }

    /// Whether an edge has each value as an argument.
    pub fn carried(&self) -> SecondaryMap<Value, bool> {
        let mut carried = SecondaryMap::new();
        let edges = self.reverse_postorder().into_iter().flat_map(|block| self.blocks[block].end.edges());
        edges.flat_map(|edge| &edge.args).for_each(|&arg| carried[arg] = true);
        carried
    }

    /// The block that defines each value; the entry for constants.
    pub fn homes(&self) -> SecondaryMap<Value, Block> {
        let mut homes = SecondaryMap::with_default(Self::ENTRY);
        for block in self.reverse_postorder() {
            let data = &self.blocks[block];
            data.params.iter().chain(&data.insts).for_each(|&value| homes[value] = block);
        }
        homes
    }

    /// Puts a new, empty block on an edge.
    pub fn split_edge(&mut self, from: Block, index: usize) -> Block {
        let middle = self.add_block(&[]);
        let edge = std::mem::replace(&mut self.blocks[from].end.edges_mut()[index], middle.into());
        self.blocks[middle].source = self.blocks[from].source;
        self.blocks[middle].unlikely = self.blocks[edge.to].unlikely;
        self.blocks[middle].end = Terminator::Jump(edge);
        middle
    }

    /// Takes an instruction out of its block, and moves all that followed it to a new block with these parameters.
    pub fn split_block(&mut self, block: Block, at: Value, params: &[u8]) -> Block {
        let after = self.add_block(params);
        let data = &mut self.blocks[block];
        let position = data.insts.iter().position(|&value| value == at).expect("the instruction's block");
        let (insts, end, source) = (data.insts.split_off(position + 1), std::mem::take(&mut data.end), data.source);
        data.insts.pop();
        let data = &mut self.blocks[after];
        (data.insts, data.end, data.source) = (insts, end, source);
        after
    }

    /// It makes recursive calls, and what they would overwrite has been saved. No other value may now live across one.
    pub fn has_saved_its_values(&self) -> bool {
        self.insts().any(|(_, value)| self[value].op == Op::StackLevel)
    }

    pub fn never_returns(&self) -> bool {
        !self.reverse_postorder().iter().any(|&block| matches!(self.blocks[block].end, Terminator::Return(_)))
    }
}
