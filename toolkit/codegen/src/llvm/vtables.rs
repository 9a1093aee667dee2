//! Makes a `dyn` call direct if only one function has its type, and empties the slots that nothing calls.
//!
//! `core::fmt` reaches its writer only through a vtable. One slot there leads back into `core::fmt`, so without this
//! all of it would have to be recursive.

use rustc_hash::{FxHashMap, FxHashSet};

use super::api::{LLVMValueKind, Module, Type, Value};
use super::globals::demangled;

/// Returns whether it changed anything.
pub fn devirtualise(module: &Module) -> bool {
    let mut candidates = FxHashMap::<Type, Vec<Value>>::default();
    for function in module.functions().filter(|function| function.is_address_taken()) {
        candidates.entry(function.global_type()).or_default().push(function);
    }
    if candidates.is_empty() {
        return false;
    }
    let (mut called, mut is_changed) = (FxHashSet::default(), false);
    let instructions = module.functions().flat_map(Value::blocks).flat_map(Value::instructions);
    for call in instructions.filter(|inst| inst.is_call()) {
        match candidates.get(&call.called_type()).map(Vec::as_slice) {
            _ if call.callee().kind() == LLVMValueKind::LLVMFunctionValueKind => {}
            // Any other pointer may lead into ROM.
            Some(&[only]) if call.callee().is_invariant_load() => {
                call.set_callee(only);
                is_changed = true;
            }
            _ => drop(called.insert(call.called_type())),
        }
    }
    let is_unused = |slot: Value| is_method(slot) && !called.contains(&slot.global_type());
    for vtable in module.variables().filter(is_vtable) {
        if vtable.initializer().operands().any(is_unused) {
            vtable.clear_members(is_unused);
            is_changed = true;
        }
    }
    is_changed
}

/// A destructor is not one. Its slot is tested for zero before it is called.
fn is_method(value: Value) -> bool {
    let is_in_trait = |name: String| name.starts_with('<') && name.contains(" as ");
    value.kind() == LLVMValueKind::LLVMFunctionValueKind && is_in_trait(demangled(value))
}

/// Those that a constant refers to have no name, and so keep their slots.
fn is_vtable(variable: &Value) -> bool {
    variable.name().starts_with("vtable.")
        && variable.initializer().kind() == LLVMValueKind::LLVMConstantStructValueKind
}
