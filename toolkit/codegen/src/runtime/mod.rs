//! The routines that compiled code calls, in assembly.
//!
//! Each has a frame and a convention like any function, so its memory is overlaid and its callers know what it changes.

mod arithmetic;
mod divide;
mod float;
mod multiply;
mod stack;
pub mod start;

use std::collections::BTreeMap;

pub use arithmetic::{Arithmetic, arithmetic_routine};
pub use float::Float;
use stack::STACK_FLOOR;
pub use stack::{
    STACK_LIMIT, STACK_MARK, STACK_POINTER, STACK_TOP, SoftStack, StackRoutine, soft_stack, stack_mark, stack_routine,
};

use crate::backend::{Convention, Location};
use crate::ir::{Data, Handler, Op, Program, Section, Symbol, SymbolKind, Symbols};
use crate::machine::assemble::assemble;
use crate::machine::{Base, Code, Instr, Line, Mnemonic, Mode, Reg, Regs};
use crate::{Options, Platform};

/// Scratch memory that every function may use for a moment.
pub const ARGUMENTS: &str = "__arguments";
const JUMP_TARGET: &str = "__jump_target";
pub const SPARE_POINTER: &str = "__spare_pointer";
const DISPATCHER: &str = "__call_indirect";

/// What a routine computes, for the interpreter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Multiply,
    Square,
    Divide,
    DivideBy(u8),
    Float(Float),
    Copy,
    Fill,
    Compare,
    Push,
    Pull,
    Output,
    Exit,
    Abort,
    /// An `asm!` block.
    Inline,
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Routine {
    pub code: Code,
    pub convention: Convention,
    pub meaning: Meaning,
    params: Vec<u8>,
    results: Vec<u8>,
}

impl Routine {
    /// It touches no memory but its own.
    pub fn is_arithmetic(&self) -> bool {
        matches!(
            self.meaning,
            Meaning::Multiply | Meaning::Square | Meaning::Divide | Meaning::DivideBy(_) | Meaning::Float(_)
        )
    }

    /// Of its parameters and its results.
    pub fn widths(&self) -> (Vec<u8>, Vec<u8>) {
        (self.params.clone(), self.results.clone())
    }
}

/// A routine's source. A parameter or result is a slot's name, or registers such as "AX", and a width.
struct Definition<'a> {
    meaning: Meaning,
    slots: &'a [(&'a str, u8)],
    params: &'a [(&'a str, u8)],
    results: &'a [(&'a str, u8)],
    text: &'a str,
}

impl Definition<'_> {
    fn plain(meaning: Meaning, text: &str) -> Definition<'_> {
        Definition { meaning, slots: &[], params: &[], results: &[], text }
    }

    fn define(&self, program: &mut Program, symbol: Symbol) -> Result<(), String> {
        let symbols = &mut program.symbols;
        let slots: BTreeMap<_, _> = self
            .slots
            .iter()
            .map(|&(name, size)| (name, symbols.add("", SymbolKind::Slot(symbol), size.into())))
            .collect();
        let locations = |values: &[(&str, u8)]| {
            let bytes = values.iter().flat_map(|&(place, width)| (0..width).map(move |byte| (place, byte)));
            let located = bytes.map(|(place, byte)| match slots.get(place) {
                Some(&slot) => Location::Memory(slot, byte.into()),
                None => "AXY"
                    .find(place.as_bytes()[usize::from(byte)] as char)
                    .map_or(Location::Unused, |i| Location::Reg(Reg::ALL[i])),
            });
            located.collect()
        };
        let convention = Convention { params: locations(self.params), results: locations(self.results) };
        let code =
            assemble(self.text, |name| slots.get(name).copied().unwrap_or_else(|| symbols.named_in_assembly(name)))?;
        symbols[symbol].kind = SymbolKind::Code;
        let [params, results] =
            [self.params, self.results].map(|values| values.iter().map(|&(_, width)| width).collect());
        program.routines.insert(symbol, Routine { code, convention, meaning: self.meaning, params, results });
        Ok(())
    }

    /// Defines the routine under this name, unless it already is.
    fn provide(&self, program: &mut Program, name: &str) -> Symbol {
        let symbol = program.symbols.named(name);
        if !program.routines.contains_key(&symbol) && !program.functions.contains_key(&symbol) {
            self.define(program, symbol).unwrap_or_else(|fault| panic!("in the routine {name}: {fault}"));
        }
        symbol
    }
}

/// The template once for each byte, with `@` standing for its number.
fn each(bytes: impl Iterator<Item = u8>, template: &str) -> String {
    bytes.map(|byte| template.replace('@', &byte.to_string()) + "\n").collect()
}

/// The functions that the program may export for the toolkit to find.
pub fn calls_back(name: &str) -> bool {
    matches!(name, "nmi" | "irq" | "called_every_frame")
}

/// An `asm!` block. It is a routine until its code is put in the place of its call.
pub fn inline_assembly(program: &mut Program, text: &str, params: &[Reg], results: &[Reg]) -> Result<Symbol, String> {
    let symbol = program.symbols.add("asm!", SymbolKind::Undefined, 0);
    let [params, results] =
        [params, results].map(|regs| regs.iter().map(|&reg| (["A", "X", "Y"][reg as usize], 1)).collect::<Vec<_>>());
    let text = &format!("{text}\nrts");
    Definition { meaning: Meaning::Inline, slots: &[], params: &params, results: &results, text }
        .define(program, symbol)?;
    allow_for_tricks(&mut program.routines.get_mut(&symbol).expect("it was just defined").code);
    Ok(symbol)
}

/// A block that patches itself, or jumps by way of the stack or a pointer, may do more than its text shows.
fn allow_for_tricks(code: &mut Code) {
    use Mnemonic::*;
    let jumps = |instr: &Instr| matches!(instr.mnemonic, Jmp | Jsr) || instr.mnemonic.is_branch();
    let patches = code.instrs().any(|instr| matches!(instr.operand.base, Base::Label(_)) && !jumps(instr));
    let is_blind = |instr: &&Instr| matches!(instr.mnemonic, Rts | Rti | Brk) || instr.mode == Mode::Indirect;
    // One is the `rts` that ends the block.
    let strays = code.instrs().filter(is_blind).count() > 1;
    for line in &mut code.lines {
        if let Line::Instr(instr) = line
            && (patches || strays)
        {
            instr.call.1 = Regs::ALL;
            instr.is_long = patches && instr.operand.as_symbol().is_some() && instr.mnemonic.has(instr.mode);
        }
    }
}

/// Makes `entry` an interrupt handler, and returns the symbol for the function that it runs.
pub fn handler(program: &mut Program, entry: Symbol, is_chained: bool) -> Symbol {
    let body = program.symbols.add(format!("{}::body", program.symbols[entry].name), SymbolKind::Code, 0);
    let call = format!("jsr {}", Symbols::assembly_name(body));
    Definition::plain(Meaning::Unknown, &call).define(program, entry).expect("a call assembles");
    program.handlers.push(Handler { entry, body, is_chained });
    body
}

/// The routine behind a block operation that is not done in line.
pub fn block_routine(program: &mut Program, op: Op) -> Symbol {
    let pointers = [("to", 2), ("from", 2), ("length", 2)];
    let copy = |text| Definition { meaning: Meaning::Copy, slots: &pointers, params: &pointers, results: &[], text };
    let (upwards, downwards) = (include_str!("copy.s"), include_str!("copy_down.s"));
    match op {
        Op::MemCopy => copy(upwards).provide(program, "__copy"),
        Op::MemMove => copy(&format!("{downwards}{upwards}")).provide(program, "__move"),
        _ => {
            let (slots, params) = (&[("to", 2), ("length", 2)], &[("to", 2), ("A", 1), ("length", 2)]);
            Definition { meaning: Meaning::Fill, slots, params, results: &[], text: include_str!("fill.s") }
                .provide(program, "__fill")
        }
    }
}

/// Defines the C functions, float routines and `--defsym` symbols that the program mentions but lacks.
pub fn define_missing(program: &mut Program, options: &Options) {
    let is_missing = |program: &Program, name: &str| {
        program.symbols.find(name).is_some_and(|symbol| matches!(program.symbols[symbol].kind, SymbolKind::Undefined))
    };
    for (name, &address) in &options.symbols {
        if is_missing(program, name) {
            let symbol = program.symbols.named(name);
            program.symbols[symbol].kind = SymbolKind::Absolute(address);
        }
    }
    if is_missing(program, STACK_POINTER) || is_missing(program, STACK_FLOOR) {
        soft_stack(program);
    }
    let pointers = [("left", 2), ("right", 2), ("length", 2)];
    let compare = Definition {
        meaning: Meaning::Compare,
        slots: &pointers,
        params: &pointers,
        results: &[("AX", 2)],
        text: include_str!("compare.s"),
    };
    let with_byte = |meaning, text| Definition { params: &[("A-", 2)], ..Definition::plain(meaning, text) };
    let output = match options.platform {
        Platform::C64 => include_str!("putchar_c64.s"),
        Platform::NesNrom => "sta $401b\nrts",
        Platform::Sim => "sta $fff9\nrts",
    };
    if options.platform == Platform::C64 {
        scratch(&mut program.symbols, start::BASIC_STATE, start::BASIC_STATE_SIZE, Section::NoInit);
    }
    let (output, exit) = (with_byte(Meaning::Output, output), with_byte(Meaning::Exit, start::exit(options.platform)));
    for (name, definition) in [("memcmp", &compare), ("bcmp", &compare), ("putchar", &output), ("exit", &exit)] {
        if is_missing(program, name) {
            definition.provide(program, name);
        }
    }
    for routine in Float::all() {
        if is_missing(program, &routine.name()) {
            float::provide(program, routine);
        }
    }
    let abort = if options.platform == Platform::Sim { "sta $fff7" } else { "sei\n1: jmp 1b" };
    Definition::plain(Meaning::Abort, abort).provide(program, "abort");
}

/// Jumps to the address in [`jump_target`].
pub fn dispatcher(program: &mut Program) -> Symbol {
    jump_target(&mut program.symbols);
    Definition::plain(Meaning::Unknown, "jmp (__jump_target)").provide(program, DISPATCHER)
}

pub fn is_scratch(symbols: &Symbols, symbol: Symbol) -> bool {
    [ARGUMENTS, JUMP_TARGET, SPARE_POINTER].iter().any(|name| symbols.find(name) == Some(symbol))
}

/// The toolkit's own variable of this name, with at least this size.
pub fn scratch(symbols: &mut Symbols, name: &str, size: u16, section: Section) -> Symbol {
    let symbol = symbols.named(name);
    let size = size.max(symbols[symbol].size);
    symbols[symbol].size = size;
    symbols[symbol].kind =
        SymbolKind::Data(Data { bytes: vec![0; size.into()], writable: true, section, ..Data::default() });
    symbol
}

/// In the zero page it cannot straddle two pages, which `JMP (abs)` would get wrong.
pub fn jump_target(symbols: &mut Symbols) -> Symbol {
    scratch(symbols, JUMP_TARGET, 2, Section::ZeroPageNoInit)
}
