//! Instructions, and the two shapes that a function's code takes: a graph, then a line.

use cranelift_entity::{PrimaryMap, entity_impl};

use super::{Mnemonic, Mode, Regs};
use crate::analysis::cfg::reverse_postorder;
use crate::ir::{Part, Source, Symbol};

/// A place within one function.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(u32);
entity_impl!(Label, "L");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    Zero,
    Symbol(Symbol),
    Label(Label),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    pub base: Base,
    pub offset: u16,
    pub part: Part,
}

impl Expr {
    pub fn number(number: u16) -> Self {
        Self { base: Base::Zero, offset: number, part: Part::Whole }
    }

    pub fn symbol(symbol: Symbol, offset: u16) -> Self {
        Self { base: Base::Symbol(symbol), offset, part: Part::Whole }
    }

    pub fn label(label: Label) -> Self {
        Self { base: Base::Label(label), offset: 0, part: Part::Whole }
    }

    pub fn plus(self, more: u16) -> Self {
        Self { offset: self.offset.wrapping_add(more), ..self }
    }

    pub fn as_number(self) -> Option<u16> {
        (self.base == Base::Zero).then(|| self.part.of(self.offset))
    }

    pub fn as_symbol(self) -> Option<Symbol> {
        match self.base {
            Base::Symbol(symbol) => Some(symbol),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instr {
    pub mnemonic: Mnemonic,
    pub mode: Mode,
    pub operand: Expr,
    pub volatile: bool,
    /// Its operand is a slot, and so probably in the zero page.
    pub is_slot: bool,
    /// Its bytes matter more than the twelve cycles of a call.
    pub may_be_shared: bool,
    /// A branch that is always taken, so that a `JMP` can stand in for it.
    pub is_certain: bool,
    /// How often a branch is expected to be taken.
    pub taken: u32,
    /// A branch that is more often not taken, so that it may as well take a detour.
    pub is_rare: bool,
    /// It keeps a two-byte address even if its operand is in the zero page.
    pub is_long: bool,
    /// For a `JSR`: the registers that the callee reads, and those that it changes.
    pub call: (Regs, Regs),
    pub source: Source,
}

impl Instr {
    pub fn new(mnemonic: Mnemonic, mode: Mode, operand: Expr) -> Self {
        Self {
            mnemonic,
            mode,
            operand,
            volatile: false,
            is_slot: false,
            may_be_shared: false,
            is_certain: false,
            taken: 0,
            is_rare: false,
            is_long: false,
            call: (Regs::NONE, Regs::NONE),
            source: Source::UNKNOWN,
        }
    }

    pub fn implied(mnemonic: Mnemonic) -> Self {
        Self::new(mnemonic, Mode::Implied, Expr::number(0))
    }

    pub fn reads(&self) -> Regs {
        self.mnemonic.reads(self.mode).with(self.call.0)
    }

    pub fn writes(&self) -> Regs {
        self.mnemonic.writes(self.mode).with(self.call.1)
    }

    /// It marks where memory may change behind the compiler's back, and becomes no code.
    pub fn is_fence(&self) -> bool {
        self.mnemonic == Mnemonic::Nop && self.volatile
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum End {
    Jump(Label),
    /// To the first label if the branch is taken.
    Branch(Mnemonic, [Label; 2]),
    /// The node's last instruction jumps through a table, which these labels and entries make.
    Table([Label; 2], Vec<Label>),
    /// With results in these registers.
    Return(Regs),
    #[default]
    Unreachable,
}

impl End {
    pub fn targets(&self) -> &[Label] {
        match self {
            Self::Jump(to) => std::slice::from_ref(to),
            Self::Branch(_, targets) => targets,
            Self::Table(_, entries) => entries,
            Self::Return(_) | Self::Unreachable => &[],
        }
    }

    pub fn targets_mut(&mut self) -> &mut [Label] {
        match self {
            Self::Jump(to) => std::slice::from_mut(to),
            Self::Branch(_, targets) => targets,
            Self::Table(_, entries) => entries,
            Self::Return(_) | Self::Unreachable => &mut [],
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub instrs: Vec<Instr>,
    pub end: End,
    pub source: Source,
    /// How often it is expected to run in the whole program, and to take its branch.
    pub runs: f64,
    pub taken: f64,
    /// The number of loops round it.
    pub depth: u8,
    /// A branch that is certain to be taken at the end, and is a byte shorter than `JMP`.
    pub sure_branch: Option<Mnemonic>,
}

/// A function before layout. It starts at label 0.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub nodes: PrimaryMap<Label, Node>,
}

impl Graph {
    pub const ENTRY: Label = Label(0);

    /// The nodes that can run, in reverse postorder.
    pub fn reachable(&self) -> Vec<Label> {
        reverse_postorder(Self::ENTRY, |label, nth| self.nodes[label].end.targets().iter().rev().nth(nth).copied())
    }

    /// How often a jump or branch is expected to go this way.
    pub fn runs(&self, from: Label, to: Label) -> f64 {
        let node = &self.nodes[from];
        match node.end {
            End::Branch(_, [yes, _]) if yes == to => node.taken,
            End::Branch(..) => node.runs - node.taken,
            _ => node.runs,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Line {
    Label(Label),
    Instr(Instr),
    Byte(Expr),
}

/// Code in its final order.
#[derive(Clone, Debug, Default)]
pub struct Code {
    pub lines: Vec<Line>,
}

impl Code {
    /// One more than any label that it defines.
    pub fn label_count(&self) -> usize {
        self.lines
            .iter()
            .filter_map(|line| if let Line::Label(label) = line { Some(label.0 as usize + 1) } else { None })
            .max()
            .unwrap_or(0)
    }

    /// Puts the code that `body` gives for a callee, which ends in `RTS`, in the place of each call to it.
    pub fn with_calls_replaced<'a>(self, body: impl Fn(Symbol) -> Option<&'a Code>) -> Self {
        let mut first_label = self.label_count() as u32;
        let mut lines = Vec::new();
        for line in self.lines {
            let call = if let Line::Instr(instr) = line {
                instr.operand.as_symbol().and_then(&body).zip(Some(instr))
            } else {
                None
            };
            let Some((code, call)) = call else {
                lines.push(line);
                continue;
            };
            let moved = |label: Label| Label(label.0 + first_label);
            let expr = |expr: Expr| {
                if let Base::Label(label) = expr.base { Expr { base: Base::Label(moved(label)), ..expr } } else { expr }
            };
            let kept = &code.lines[..code.lines.len() - usize::from(call.mnemonic == Mnemonic::Jsr)];
            lines.extend(kept.iter().map(|&line| match line {
                Line::Label(label) => Line::Label(moved(label)),
                Line::Instr(instr) => Line::Instr(Instr { operand: expr(instr.operand), source: call.source, ..instr }),
                Line::Byte(byte) => Line::Byte(expr(byte)),
            }));
            first_label += code.label_count() as u32;
        }
        Self { lines }
    }

    pub fn instrs(&self) -> impl Iterator<Item = &Instr> {
        self.lines.iter().filter_map(|line| if let Line::Instr(instr) = line { Some(instr) } else { None })
    }

    /// The symbols that it mentions, and for each whether it is only being called.
    pub fn references(&self) -> impl Iterator<Item = (Symbol, bool)> {
        self.lines.iter().filter_map(|line| match line {
            Line::Instr(instr) => {
                let is_call = matches!(instr.mnemonic, Mnemonic::Jsr | Mnemonic::Jmp) && instr.mode == Mode::Direct;
                Some((instr.operand.as_symbol()?, is_call))
            }
            Line::Byte(expr) => Some((expr.as_symbol()?, false)),
            Line::Label(_) => None,
        })
    }
}
