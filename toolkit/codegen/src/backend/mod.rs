//! Turns byte-level functions into 6502 code over symbolic slots.

mod convention;
mod frame;
mod pbqp;
mod plan;
mod pointers;
mod schedule;
mod select;
mod slots;

use std::collections::BTreeMap;

pub use convention::{Convention, Location};
pub use frame::Frame;

use self::convention::Conventions;
use self::plan::Plan;
use crate::analysis::call_graph::CallGraph;
use crate::ir::{Program, Symbol};
use crate::machine::{Code, Regs, layout, peephole};
use crate::{Goal, runtime};

/// A function or routine, ready to be placed.
#[derive(Clone)]
pub struct Compiled {
    pub code: Code,
    pub frame: Frame,
}

pub fn compile(program: &mut Program, graph: &CallGraph, goal: Goal) -> BTreeMap<Symbol, Compiled> {
    let calls = graph.call_counts(program);
    let mut conventions = Conventions::lower(program, graph);

    // Callers store arguments straight into their callees' slots, so all slots are made first.
    let mut plans = BTreeMap::new();
    for (&name, f) in &mut program.functions {
        let plan = Plan::new(f, name, &mut program.symbols, goal);
        conventions.settle_frame_params(name, f, &plan);
        plans.insert(name, plan);
    }

    let mut clobbers = BTreeMap::new();
    let mut compiled = BTreeMap::new();
    for &name in graph.bottom_up.iter().chain([&conventions.dispatcher]) {
        let calls = f64::from(calls[name]);
        let done = match program.routines.get(&name) {
            Some(routine) => Compiled { code: routine.code.clone(), frame: Frame::of_routine(routine, calls) },
            None => {
                let (f, plan) = (&program.functions[&name], &plans[&name]);
                let jump_target = runtime::jump_target(&mut program.symbols);
                let callees = select::Callees {
                    conventions: &conventions,
                    clobbers: &clobbers,
                    jump_target,
                    symbols: &program.symbols,
                };
                let mut machine = select::select(f, name, plan, &callees, calls, goal);
                match goal {
                    Goal::Reference => peephole::bypass_empty_nodes(&mut machine),
                    _ => peephole::clean_up(&mut machine, &plan.slots.all, &program.symbols, goal),
                }
                let frame = Frame::of_function(&machine, &plan.slots.all, conventions.of(name));
                let inline = |callee| {
                    program.routines.get(&callee).filter(|routine| routine.meaning == runtime::Meaning::Inline)
                };
                Compiled {
                    code: layout::lay_out(&machine, goal).with_calls_replaced(|callee| Some(&inline(callee)?.code)),
                    frame,
                }
            }
        };
        clobbers.insert(name, clobbered(&done.code, &clobbers));
        compiled.insert(name, done);
    }
    compiled
}

/// The registers and flags that calling this code may change.
fn clobbered(code: &Code, known: &BTreeMap<Symbol, Regs>) -> Regs {
    use crate::machine::{Base, Line, Mnemonic};
    let each = code.lines.iter().map(|line| match line {
        Line::Instr(instr) if matches!(instr.mnemonic, Mnemonic::Jsr | Mnemonic::Jmp) => match instr.operand.base {
            Base::Label(_) => instr.call.1,
            base if instr.call.1 == Regs::NONE => {
                known.iter().find(|&(&callee, _)| base == Base::Symbol(callee)).map_or(Regs::ALL, |(_, &regs)| regs)
            }
            _ => instr.call.1,
        },
        Line::Instr(instr) => instr.writes(),
        // Hand-written bytes may be instructions.
        Line::Byte(byte) if !matches!(byte.base, Base::Label(_)) => Regs::ALL,
        _ => Regs::NONE,
    });
    each.fold(Regs::ALL.without(crate::machine::Reg::ALL.into_iter().collect()), Regs::with)
}
