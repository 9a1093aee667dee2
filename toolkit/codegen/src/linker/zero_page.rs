//! Shares out the zero page by what each byte of it saves.

use std::collections::BTreeMap;

use super::overlay::Overlay;
use super::{Addresses, Input, too_large};
use crate::ir::{Program, Section, Symbol, SymbolKind};
use crate::machine::{Expr, Instr, Line, Mnemonic, Mode};
use crate::{Error, Goal, runtime};

pub fn allocate(program: &mut Program, input: &mut Input) -> Result<Addresses, Error> {
    let is_stranded = |addresses: &Addresses, instr: &Instr| {
        matches!(instr.mode, Mode::IndirectX | Mode::IndirectY)
            && instr.operand.as_symbol().is_some_and(|pointer| addresses[pointer].is_none())
    };
    let addresses = share_out(program, input)?;
    if !input.compiled.values().flat_map(|done| done.code.instrs()).any(|instr| is_stranded(&addresses, instr)) {
        return Ok(addresses);
    }
    let spare = runtime::scratch(&mut program.symbols, runtime::SPARE_POINTER, 2, Section::ZeroPageNoInit);
    input.used.insert(spare);
    let addresses = share_out(program, input)?;
    // Compiled code has X zero there, so only it can do with a copy of one pointer.
    let blocks = program.routines.values().filter(|routine| routine.meaning == runtime::Meaning::Inline);
    let tables: Vec<_> = blocks
        .flat_map(|block| block.code.instrs())
        .filter(|instr| instr.mode == Mode::IndirectX)
        .map(|instr| instr.operand)
        .collect();
    let is_table = |instr: &&Instr| {
        instr.mode == Mode::IndirectX && tables.contains(&instr.operand) && is_stranded(&addresses, instr)
    };
    let compiled = input.compiled.iter().filter(|(name, _)| program.functions.contains_key(name));
    if let Some(instr) = compiled.flat_map(|(_, done)| done.code.instrs()).find(is_table) {
        let message = "`(table,x)` needs the table in the zero page; give it `#[unsafe(link_section = \".zp.data\")]`";
        return Err(program.error_at(instr.source, message));
    }
    for done in input.compiled.values_mut() {
        let lines = std::mem::take(&mut done.code.lines).into_iter().flat_map(|line| match line {
            Line::Instr(instr) if is_stranded(&addresses, &instr) => through(spare, instr),
            other => vec![other],
        });
        done.code.lines = lines.collect();
    }
    Ok(addresses)
}

/// Copies the instruction's pointer to `spare` first, leaving the registers and flags as they were.
fn through(spare: Symbol, instr: Instr) -> Vec<Line> {
    use Mnemonic::*;
    let copy = (0..2).flat_map(|byte| [(Lda, instr.operand.plus(byte)), (Sta, Expr::symbol(spare, byte))]);
    let mut instrs: Vec<_> = copy.map(|(mnemonic, operand)| Instr::new(mnemonic, Mode::Direct, operand)).collect();
    if instr.mnemonic != Lda {
        instrs =
            [Php, Pha].map(Instr::implied).into_iter().chain(instrs).chain([Pla, Plp].map(Instr::implied)).collect();
    }
    instrs.push(Instr { operand: Expr::symbol(spare, 0), ..instr });
    instrs.into_iter().map(|new| Line::Instr(Instr { source: instr.source, ..new })).collect()
}

fn share_out(program: &Program, input: &Input) -> Result<Addresses, Error> {
    let symbols = &program.symbols;
    let mut range = input.options.platform.zero_page();
    range.end = input.options.zero_page_limit.map_or(range.end, |limit| range.end.min(range.start + u32::from(limit)));
    let mut overlay = Overlay::new(program, input, range.clone());
    let mut addresses = Addresses::new();
    let section = |symbol: Symbol| symbols[symbol].data().map(|data| data.section);
    // Only a slot may be at address zero, since a pointer to it would be null.
    let lowest = |symbol: Symbol| u32::from(!matches!(symbols[symbol].kind, SymbolKind::Slot(_)));

    // What start-up must leave alone comes first, so that it is below all that start-up clears.
    let in_section = |wanted| input.used.iter().copied().filter(move |&symbol| section(symbol) == Some(wanted));
    let pinned: Vec<_> = in_section(Section::ZeroPageNoInit).chain(in_section(Section::ZeroPage)).collect();
    for &symbol in &pinned {
        let Some(address) = overlay.add(symbol, overlay.end().max(1)) else {
            let sizes = pinned.iter().map(|&symbol| (symbol, u32::from(symbols[symbol].size)));
            let over =
                (sizes.clone().map(|(_, size)| size).sum::<u32>() + range.start.max(1)).saturating_sub(range.end);
            return Err(too_large(program, "zero page", over.max(1), sizes));
        };
        addresses[symbol] = Some(address as u16);
    }
    let above_pinned = overlay.end();

    let (cycle, byte) = if input.options.goal == Goal::Size { (1e-6, 1.0) } else { (1.0, 4.0) };
    let mut gains = BTreeMap::<Symbol, f64>::new();
    for (&symbol, usage) in input.compiled.values().flat_map(|done| &done.frame.usage) {
        *gains.entry(symbol).or_default() += usage.cycles * cycle + usage.bytes * byte;
    }
    let candidates =
        gains.into_iter().filter(|(symbol, _)| input.used.contains(symbol)).filter_map(|(symbol, gain)| {
            let start_up_bytes = match &symbols[symbol].kind {
                SymbolKind::Local(_) | SymbolKind::Slot(_) => 0,
                SymbolKind::Data(data) if data.writable && data.section == Section::Anywhere => {
                    4 * (data.bytes.iter().filter(|&&byte| byte != 0).count() + 2 * data.relocations.len())
                }
                _ => return None,
            };
            Some((symbol, (gain - start_up_bytes as f64 * byte) / f64::from(symbols[symbol].size.max(1))))
        });
    let mut candidates: Vec<_> = candidates.filter(|&(_, gain)| gain > 0.0).collect();
    candidates.sort_by(|a, b| b.1.total_cmp(&a.1));
    for (symbol, _) in candidates {
        let lowest = if section(symbol).is_some() { above_pinned.max(1) } else { lowest(symbol) };
        addresses[symbol] = overlay.add(symbol, lowest).map(|address| address as u16);
    }
    Ok(addresses)
}
