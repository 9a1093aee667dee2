//! Turns one piece of code into bytes, once it is known which symbols are in the zero page.

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

use super::Addresses;
use crate::ir::Part;
use crate::machine::{Base, Code, Expr, Instr, Label, Line, Mnemonic, Mode};

pub struct Encoding {
    pub code: Code,
    /// Where each line starts, and then the size.
    pub offsets: Vec<u32>,
    /// For each line: an instruction's operand is in the zero page.
    pub is_short: Vec<bool>,
    labels: SecondaryMap<Label, u32>,
}

impl Encoding {
    /// Starts with every branch short and lengthens those that cannot reach, until all can.
    pub fn new(code: Code, zero_page: &Addresses) -> Self {
        let mut encoding = Self { code, offsets: Vec::new(), is_short: Vec::new(), labels: SecondaryMap::new() };
        encoding.measure(zero_page);
        while encoding.lengthen_branches() {
            encoding.measure(zero_page);
        }
        encoding
    }

    /// A branch that cannot reach its target goes to a nearby `JMP` there, or else round a new one.
    fn lengthen_branches(&mut self) -> bool {
        /// Leaves a little room for the code between to grow.
        const SAFE_REACH: u32 = 120;
        let mut next_label = self.code.label_count();
        let old = std::mem::take(&mut self.code.lines);
        // The last new `JMP` to each target, and where it is.
        let mut jumps = FxHashMap::<Expr, (Label, u32)>::default();
        let mut changed = false;
        for (i, &line) in old.iter().enumerate() {
            let instr = match line {
                Line::Instr(instr) if instr.mode == Mode::Relative && !self.reaches(i, instr.operand) => instr,
                _ => {
                    self.code.lines.push(line);
                    continue;
                }
            };
            changed = true;
            let near =
                jumps.get(&instr.operand).filter(|&&(_, at)| self.offsets[i] - at <= SAFE_REACH && instr.is_rare);
            if let Some(&(label, _)) = near {
                self.code.lines.push(Line::Instr(Instr { operand: Expr::label(label), ..instr }));
                continue;
            }
            let [label, after] = [next_label, next_label + 1].map(Label::new);
            next_label += 2;
            jumps.insert(instr.operand, (label, self.offsets[i]));
            let skip = Instr { mnemonic: instr.mnemonic.inverse(), operand: Expr::label(after), ..instr };
            self.code.lines.extend((!instr.is_certain).then_some(Line::Instr(skip)));
            let jump = Instr { mnemonic: Mnemonic::Jmp, mode: Mode::Direct, ..instr };
            self.code.lines.extend([Line::Label(label), Line::Instr(jump), Line::Label(after)]);
        }
        changed
    }

    fn reaches(&self, line: usize, target: Expr) -> bool {
        let Base::Label(label) = target.base else { return false };
        let to = i64::from(self.labels[label]) + i64::from(target.offset as i16);
        i8::try_from(to - i64::from(self.offsets[line + 1])).is_ok()
    }

    fn measure(&mut self, zero_page: &Addresses) {
        let is_short = |line: &Line| matches!(line, Line::Instr(instr) if uses_zero_page(instr, zero_page));
        self.is_short = self.code.lines.iter().map(is_short).collect();
        self.offsets = vec![0];
        let mut offset = 0;
        for (line, &is_short) in self.code.lines.iter().zip(&self.is_short) {
            match line {
                Line::Label(label) => self.labels[*label] = offset,
                Line::Instr(instr) => offset += u32::from(instr.mnemonic.bytes(instr.mode, is_short)),
                Line::Byte(_) => offset += 1,
            }
            self.offsets.push(offset);
        }
    }

    /// The bytes to leave out before `start`, where that keeps busy branches from taking a cycle more to cross a page.
    pub fn padding(&self, start: u32) -> u32 {
        const MOST_BYTES: u32 = 24;
        const CYCLES_FOR_A_BYTE: u64 = 400;
        let branches = self.code.lines.iter().zip(&self.offsets[1..]).filter_map(|(line, &next)| match line {
            Line::Instr(Instr { mode: Mode::Relative, operand: Expr { base: Base::Label(to), .. }, taken, .. }) => {
                Some((next, self.labels[*to], u64::from(*taken)))
            }
            _ => None,
        });
        let cost = |&padding: &u32| {
            let page = |offset: u32| (start + padding + offset) >> 8;
            let crossing = branches.clone().filter(|&(next, to, _)| page(next) != page(to));
            // Against all the cycles that it branches for, so that merely being called often earns nothing.
            let all: u64 = branches.clone().map(|(.., taken)| taken).sum();
            crossing.map(|(.., taken)| taken).sum::<u64>() + u64::from(padding) * CYCLES_FOR_A_BYTE.max(all / 200)
        };
        (0..=MOST_BYTES).min_by_key(cost).unwrap_or(0)
    }

    pub fn size(&self) -> u32 {
        self.offsets[self.offsets.len() - 1]
    }

    /// The operand of line `i`: a value, or the address that it accesses or branches to.
    pub fn operand(&self, i: usize, start: u16, addresses: &Addresses) -> u16 {
        let expr: Expr = match self.code.lines[i] {
            Line::Instr(instr) if instr.mode == Mode::Skip => return start + self.offsets[i + 2] as u16,
            Line::Instr(instr) => instr.operand,
            Line::Byte(expr) => expr,
            Line::Label(label) => Expr::label(label),
        };
        let base = match expr.base {
            Base::Zero => 0,
            Base::Symbol(symbol) => addresses[symbol].expect("every symbol in use has an address"),
            Base::Label(label) => start + self.labels[label] as u16,
        };
        let value = expr.part.of(base.wrapping_add(expr.offset));
        if self.is_short[i] { Part::Low.of(value) } else { value }
    }

    pub fn bytes(&self, start: u16, addresses: &Addresses) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (i, line) in self.code.lines.iter().enumerate() {
            let mut operand = self.operand(i, start, addresses);
            if let Line::Instr(Instr { mnemonic, mode, .. }) = *line {
                bytes.extend(mnemonic.opcode(mode, self.is_short[i]));
                if mnemonic.is_branch() {
                    operand = operand.wrapping_sub(start + self.offsets[i + 1] as u16);
                }
            }
            bytes.extend(operand.to_le_bytes().into_iter().take(self.offsets[i + 1] as usize - bytes.len()));
        }
        bytes
    }
}

/// `zp,X` wraps within the page. That is right for an object which lies in it, but not for a bare number.
pub fn uses_zero_page(instr: &Instr, zero_page: &Addresses) -> bool {
    let in_page = match instr.operand.base {
        Base::Symbol(symbol) => zero_page[symbol].is_some(),
        Base::Zero => instr.operand.offset < 0x100 && (instr.mode == Mode::Direct || !instr.mnemonic.has(instr.mode)),
        Base::Label(_) => false,
    };
    in_page
        && !instr.is_long
        && matches!(instr.mode, Mode::Direct | Mode::IndexedX | Mode::IndexedY)
        && instr.mnemonic.opcode(instr.mode, true).is_some()
}
