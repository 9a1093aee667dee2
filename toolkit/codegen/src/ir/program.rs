//! The whole program: its symbols, data and functions.

use std::collections::{BTreeMap, BTreeSet};

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

use super::verify::Level;
use super::{Function, Op};
use crate::runtime::Routine;
use crate::{Error, SourceLine};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(u32);
entity_impl!(Symbol, "s");

/// An index into [`Program::sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Source(pub u32);

impl Source {
    pub const UNKNOWN: Self = Self(0);
}

/// Which bytes of an address are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Whole,
    Low,
    High,
}

impl Part {
    pub fn of(self, address: u16) -> u16 {
        match self {
            Self::Whole => address,
            Self::Low => address & 0xFF,
            Self::High => address >> 8,
        }
    }
}

/// An address, or one byte of it, inside initial data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Relocation {
    pub at: u16,
    pub symbol: Symbol,
    pub offset: u16,
    pub part: Part,
}

impl Relocation {
    pub fn whole(at: u16, symbol: Symbol, offset: u16) -> Self {
        Self { at, symbol, offset, part: Part::Whole }
    }

    /// Each of its bytes as a relocation of its own.
    pub fn bytes(self) -> Vec<Self> {
        match self.part {
            Part::Whole => vec![Self { part: Part::Low, ..self }, Self { at: self.at + 1, part: Part::High, ..self }],
            _ => vec![self],
        }
    }
}

/// llvm-mos's section names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    #[default]
    Anywhere,
    ZeroPage,
    ZeroPageNoInit,
    NoInit,
    Aligned,
    ChrRom,
    Dpcm,
    /// Our own: pinned at this address.
    At(u16),
    Init(u16),
    Fini(u16),
    Nmi(u16),
}

#[derive(Clone, Debug, Default)]
pub struct Data {
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
    pub writable: bool,
    pub section: Section,
}

impl Data {
    pub fn is_zero(&self) -> bool {
        self.relocations.is_empty() && self.bytes.iter().all(|&byte| byte == 0)
    }

    /// The contents, with addresses filled in.
    pub fn resolved(&self, address_of: impl Fn(Symbol) -> u16) -> Vec<u8> {
        let mut bytes = self.bytes.clone();
        for Relocation { at, symbol, offset, part } in self.relocations.iter().flat_map(|whole| whole.bytes()) {
            bytes[usize::from(at)] = part.of(address_of(symbol).wrapping_add(offset)) as u8;
        }
        bytes
    }
}

#[derive(Clone, Debug)]
pub enum SymbolKind {
    /// Mentioned, but not yet defined.
    Undefined,
    /// Its body is in [`Program::functions`] or [`Program::routines`].
    Code,
    Data(Data),
    /// A variable in this function's frame whose address is taken.
    Local(Symbol),
    /// Memory in this function's frame that holds values.
    Slot(Symbol),
    Absolute(u16),
}

#[derive(Clone, Debug)]
pub struct SymbolData {
    pub name: String,
    pub kind: SymbolKind,
    pub size: u16,
    pub align: u16,
    /// Someone may look for it by name, so it is not to be split.
    pub keeps_layout: bool,
}

impl SymbolData {
    pub fn data(&self) -> Option<&Data> {
        match &self.kind {
            SymbolKind::Data(data) => Some(data),
            _ => None,
        }
    }

    /// The function whose frame holds it.
    pub fn owner(&self) -> Option<Symbol> {
        match self.kind {
            SymbolKind::Local(owner) | SymbolKind::Slot(owner) => Some(owner),
            _ => None,
        }
    }

    /// Its size is known, and it overlaps no other object that is in use.
    pub fn is_object(&self) -> bool {
        matches!(self.kind, SymbolKind::Data(_) | SymbolKind::Local(_)) && self.size > 0
    }
}

#[derive(Clone, Debug, Default)]
pub struct Symbols {
    all: PrimaryMap<Symbol, SymbolData>,
    exported: FxHashMap<String, Symbol>,
}

impl Symbols {
    /// A new symbol that no name lookup finds.
    pub fn add(&mut self, name: impl Into<String>, kind: SymbolKind, size: u16) -> Symbol {
        self.all.push(SymbolData { name: name.into(), kind, size, align: 1, keeps_layout: false })
    }

    /// The program-wide symbol of this name, undefined if it is new.
    pub fn named(&mut self, name: &str) -> Symbol {
        self.find(name).unwrap_or_else(|| {
            let symbol = self.add(name, SymbolKind::Undefined, 0);
            self.exported.insert(name.to_owned(), symbol);
            symbol
        })
    }

    /// How assembly can mention any symbol, since not all have a name to look up.
    pub fn assembly_name(symbol: Symbol) -> String {
        format!("__symbol_{}", symbol.0)
    }

    pub fn named_in_assembly(&mut self, name: &str) -> Symbol {
        let numbered = name.strip_prefix("__symbol_").and_then(|number| number.parse().ok()).map(Symbol);
        numbered.filter(|&symbol| self.all.is_valid(symbol)).unwrap_or_else(|| self.named(name))
    }

    pub fn find(&self, name: &str) -> Option<Symbol> {
        self.exported.get(name).copied()
    }

    /// The program-wide data of this name, made on first use.
    pub fn shared(&mut self, name: &str, make: impl FnOnce() -> Data) -> Symbol {
        let symbol = self.named(name);
        if matches!(self[symbol].kind, SymbolKind::Undefined) {
            let data = make();
            self[symbol].size = data.bytes.len() as u16;
            self[symbol].kind = SymbolKind::Data(data);
        }
        symbol
    }

    pub fn iter(&self) -> impl Iterator<Item = (Symbol, &SymbolData)> {
        self.all.iter()
    }
}

impl std::ops::Index<Symbol> for Symbols {
    type Output = SymbolData;

    fn index(&self, symbol: Symbol) -> &SymbolData {
        &self.all[symbol]
    }
}

impl std::ops::IndexMut<Symbol> for Symbols {
    fn index_mut(&mut self, symbol: Symbol) -> &mut SymbolData {
        &mut self.all[symbol]
    }
}

/// An interrupt handler: a routine that the linker writes, round a function.
#[derive(Clone, Copy, Debug)]
pub struct Handler {
    pub entry: Symbol,
    pub body: Symbol,
    /// The C64's KERNAL calls it, and has saved the registers.
    pub is_chained: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub level: Level,
    pub symbols: Symbols,
    pub functions: BTreeMap<Symbol, Function>,
    /// Functions written in assembly.
    pub routines: BTreeMap<Symbol, Routine>,
    /// Kept even if nothing mentions them: `main`, and data in special sections.
    pub roots: Vec<Symbol>,
    pub handlers: Vec<Handler>,
    /// An indirect call of these types may lead to machine code, so its arguments stay as they are.
    pub open_signatures: BTreeSet<u32>,
    /// [`Source`] n is entry n - 1.
    pub sources: Vec<SourceLine>,
}

impl Program {
    pub fn source_line(&self, source: Source) -> Option<&SourceLine> {
        self.sources.get((source.0 as usize).checked_sub(1)?)
    }

    pub fn is_handler(&self, symbol: Symbol) -> bool {
        self.handlers.iter().any(|handler| handler.entry == symbol)
    }

    pub fn error_at(&self, source: Source, message: impl Into<String>) -> Error {
        Error { message: message.into(), source: self.source_line(source).cloned() }
    }

    /// The symbols that this one mentions, and for each whether it is only being called.
    pub fn references(&self, symbol: Symbol) -> Vec<(Symbol, bool)> {
        if let Some(function) = self.functions.get(&symbol) {
            let values = function.uses().chain(function.insts());
            let mentioned = values.filter_map(|(_, value)| match function[value].op {
                Op::Address(symbol, _) | Op::AddressByte(symbol, ..) => Some((symbol, false)),
                Op::Call(symbol) => Some((symbol, true)),
                _ => None,
            });
            mentioned.collect()
        } else if let Some(routine) = self.routines.get(&symbol) {
            routine.code.references().collect()
        } else {
            let relocations = self.symbols[symbol].data().into_iter().flat_map(|data| &data.relocations);
            relocations.map(|relocation| (relocation.symbol, false)).collect()
        }
    }

    /// Everything that the roots lead to, and the part of it whose address is taken.
    pub fn reachable(&self) -> (BTreeSet<Symbol>, BTreeSet<Symbol>) {
        self.reachable_from(&self.roots)
    }

    pub fn reachable_from(&self, roots: &[Symbol]) -> (BTreeSet<Symbol>, BTreeSet<Symbol>) {
        let mut reached: BTreeSet<_> = roots.iter().copied().collect();
        let mut address_taken = BTreeSet::new();
        let mut pending = roots.to_vec();
        while let Some(symbol) = pending.pop() {
            for (other, is_call) in self.references(symbol) {
                if !is_call {
                    address_taken.insert(other);
                }
                if reached.insert(other) {
                    pending.push(other);
                }
            }
        }
        (reached, address_taken)
    }

    pub fn remove_unreachable_code(&mut self) {
        let (reached, _) = self.reachable();
        self.handlers.retain(|handler| reached.contains(&handler.entry));
        self.functions.retain(|symbol, _| reached.contains(symbol));
        // A function that a vtable keeps may still name the local of its only caller.
        for &symbol in &reached {
            let entry = &mut self.symbols[symbol];
            if entry.owner().is_some_and(|owner| !reached.contains(&owner)) {
                entry.kind =
                    SymbolKind::Data(Data { bytes: vec![0; entry.size.into()], writable: true, ..Data::default() });
            }
        }
    }
}
