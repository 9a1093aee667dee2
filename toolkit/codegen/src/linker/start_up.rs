//! Writes the start-up code that suits this program's memory.

use super::encode::Encoding;
use super::place::Piece;
use super::space::Run;
use super::{Addresses, Input};
use crate::Platform;
use crate::ir::{Part, Program, Relocation, Section, Symbol, SymbolKind, Symbols};
use crate::machine::assemble::assemble;
use crate::runtime::{self, start};

pub const INITIAL_VALUES: &str = "__data_load_start";
pub const DATA: &str = "__data_start";
pub const ZEROS: &str = "__bss_start";

/// Code that gives every variable its initial value.
pub fn set_up_memory(
    program: &Program,
    input: &Input,
    zero_page: &Addresses,
    [initialised, zeroed]: [&Run; 2],
) -> String {
    let is_in_ram = input.options.platform.separate_ram().is_none();
    let mut text = start::set_memory(ZEROS, None, zeroed.size.min(0xFFFF) as u16, is_in_ram);
    let variables = input.used.iter().filter(|&&symbol| !runtime::is_scratch(&program.symbols, symbol));
    let in_page = variables.filter_map(|&symbol| Some((zero_page[symbol]?, program.symbols[symbol].data()?)));
    let in_page: Vec<_> = in_page.filter(|(_, data)| data.section != Section::ZeroPageNoInit).collect();
    let zeros = in_page
        .iter()
        .flat_map(|&(start, data)| (start..).zip(&data.bytes).filter(|&(_, &byte)| byte == 0))
        .map(|(at, _)| at);
    if let Some((first, last)) = zeros.clone().min().zip(zeros.max()) {
        text += &start::set_memory(&first.to_string(), None, last + 1 - first, is_in_ram);
    }
    if !text.is_empty() {
        text.insert_str(0, "lda #0\n");
    }
    if !is_in_ram {
        text += &start::set_memory(DATA, Some(INITIAL_VALUES), initialised.size.min(0xFFFF) as u16, false);
    }
    for (start, data) in in_page {
        for (at, byte) in (start..).zip(&data.bytes).filter(|&(_, &byte)| byte != 0) {
            text += &format!("lda #{byte}\nsta {at}\n");
        }
        for Relocation { at, symbol, offset, part } in data.relocations.iter().flat_map(|whole| whole.bytes()) {
            let half = if part == Part::Low { '<' } else { '>' };
            text += &format!("lda #{half}{}+{offset}\nsta {}\n", Symbols::assembly_name(symbol), start + at);
        }
    }
    text
}

pub fn main_returns(program: &Program) -> bool {
    program.functions.get(&program.roots[0]).is_none_or(|main| !main.never_returns())
}

/// The pieces that fall through into each other, with the program's own fragments between them.
pub fn start_up(
    program: &mut Program,
    input: &Input,
    zero_page: &Addresses,
    set_up: &str,
    fragments: &[Symbol],
) -> Vec<Piece> {
    let platform = input.options.platform;
    let of_kind = |is_kind: fn(Section) -> bool| -> Vec<_> {
        let chosen = fragments
            .iter()
            .filter(|&&symbol| program.symbols[symbol].data().is_some_and(|data| is_kind(data.section)));
        chosen.map(|&symbol| Piece { symbol, at: 0, code: None }).collect()
    };
    let (init, fini) = (of_kind(|s| matches!(s, Section::Init(_))), of_kind(|s| matches!(s, Section::Fini(_))));
    let nmi = of_kind(|s| matches!(s, Section::Nmi(_)));
    let uses = |name| program.symbols.find(name).is_some_and(|symbol| input.used.contains(&symbol));
    let (prints, save) = (uses("putchar"), if uses(start::BASIC_STATE) { start::SAVE_BASIC } else { "" });
    let ends = main_returns(program);
    let has_code = program.functions.get(&program.roots[0]).is_some_and(|main| !main.results.is_empty());
    let has_handler = |name| program.symbols.find(name).is_some_and(|symbol| program.is_handler(symbol));
    let (has_nmi, has_irq) = (has_handler("nmi"), has_handler("irq"));
    let mut code = |name: &str, text: &str| {
        let symbol = program.symbols.add(name, SymbolKind::Code, 0);
        vec![piece(program, symbol, text, zero_page)]
    };
    let mut pieces =
        vec![code("_start", &[start::reset(platform), save, set_up, start::ready(platform, prints)].concat()), init];
    if ends {
        let call = format!("jsr main\n{}pha", if has_code { "" } else { "lda #0\n" });
        pieces.extend([code("__call_main", &call), fini, code("_exit", &format!("pla\n{}", start::exit(platform)))]);
    } else {
        pieces.push(code("__call_main", "jmp main"));
    }
    if platform == Platform::NesNrom && !has_nmi {
        pieces.extend([
            code("nmi", start::SAVE_REGISTERS),
            nmi,
            code("__nmi_exit", &format!("{}rti", start::RESTORE_REGISTERS)),
        ]);
    }
    if platform == Platform::NesNrom && !has_irq {
        pieces.push(code("irq", "rti"));
    }
    pieces.into_iter().flatten().collect()
}

pub fn piece(program: &mut Program, symbol: Symbol, text: &str, zero_page: &Addresses) -> Piece {
    let code = assemble(text, |name| program.symbols.named_in_assembly(name)).expect("our own assembly");
    Piece { symbol, at: 0, code: Some(Encoding::new(code, zero_page)) }
}
