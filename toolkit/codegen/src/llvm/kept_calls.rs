//! When size is the goal, keeps LLVM from copying a function that is smaller as a subroutine.
//!
//! LLVM counts instructions. On a 6502 a shift of a word is one of those, and a dozen bytes.

use rustc_hash::FxHashMap;

use super::api::{LLVMOpcode, Module, Value};
use super::globals::demangled;

const COST: &str = "function-inline-cost";
const PROHIBITIVE: &str = "100000";

/// Until functions are `simplified`, all count as large.
pub fn keep_large_functions(module: &Module, simplified: bool) {
    let defined = || module.functions().filter(|function| !function.is_declaration());
    let mut calls = FxHashMap::<Value, u32>::default();
    for call in defined().flat_map(body).filter(|inst| inst.opcode() == LLVMOpcode::LLVMCall) {
        *calls.entry(call.callee()).or_default() += 1;
    }
    for function in defined() {
        let calls = calls.get(&function).copied().unwrap_or(0);
        let passed: u32 = function.params().chain([function]).map(width).sum();
        let call_bytes = 3 + 2 * passed;
        let is_large = || body(function).map(bytes).sum::<u32>() * (calls - 1) > call_bytes * calls;
        match calls > 1 && !folds_away(function) && (!simplified || is_large()) {
            true => function.set_attribute(COST, PROHIBITIVE),
            false => function.remove_attribute(COST),
        }
    }
}

/// Most of such a function vanishes once its caller's constants reach it.
fn folds_away(function: Value) -> bool {
    function.has_attribute("inlinehint") || demangled(function).trim_start_matches('<').starts_with("core::")
}

fn body(function: Value) -> impl Iterator<Item = Value> {
    function.blocks().flat_map(Value::instructions)
}

fn width(value: Value) -> u32 {
    value.ty().bits().map_or(0, |bits| bits.div_ceil(8))
}

/// A guess at the instruction's code.
fn bytes(inst: Value) -> u32 {
    use LLVMOpcode::*;
    match inst.opcode() {
        LLVMLoad => 2 * width(inst),
        LLVMStore => 3 * width(inst.operand(0)),
        LLVMAdd | LLVMSub | LLVMAnd | LLVMOr | LLVMXor | LLVMShl | LLVMLShr | LLVMAShr | LLVMSelect => 3 * width(inst),
        LLVMICmp => 2 + 2 * width(inst.operand(0)),
        LLVMMul | LLVMUDiv | LLVMURem | LLVMSDiv | LLVMSRem => 6 + 6 * width(inst),
        LLVMGetElementPtr if inst.operands().skip(1).any(|index| index.number().is_none()) => 6,
        LLVMCall if inst.callee().name().starts_with("llvm.") && width(inst) == 0 => 0,
        LLVMCall => 3 + 2 * inst.arguments().map(width).sum::<u32>(),
        _ => 0,
    }
}
