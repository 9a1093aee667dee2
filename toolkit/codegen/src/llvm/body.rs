//! Imports one function.
//!
//! Structs and arrays become lists of values. Floats become their bits. An integer of an odd size is held in whole
//! bytes with the spare bits clear.

use rustc_hash::{FxHashMap, FxHashSet};

use super::api::{self, LLVMIntPredicate, LLVMOpcode, LLVMValueKind};
use super::double_wide::is_double_wide;
use super::globals::{Globals, unsupported};
use crate::ir::{
    Access, BinOp, Block, Builder, Edge, Facts, Function, Op, Pred, Symbol, SymbolKind, Terminator, Value,
};
use crate::{Error, SourceLine};

/// How many instructions are searched for an access to an address that has just been worked out.
const LOOK_AHEAD: usize = 16;

pub struct Body<'f, 'a, 'm> {
    pub globals: &'f mut Globals<'a, 'm>,
    pub b: Builder<'f>,
    symbol: Symbol,
    values: FxHashMap<api::Value<'m>, Vec<Value>>,
    blocks: FxHashMap<api::Value<'m>, Block>,
    /// For each edge, what it gives to the phis at its end.
    incoming: FxHashMap<(api::Value<'m>, api::Value<'m>), Vec<api::Value<'m>>>,
    /// The group of each local that shares its memory, and the object of each group met so far.
    groups: FxHashMap<api::Value<'m>, usize>,
    shared: FxHashMap<usize, Symbol>,
}

pub fn import<'m>(globals: &mut Globals<'_, 'm>, function: api::Value<'m>, symbol: Symbol) -> Result<Function, Error> {
    let mut f = Function::new(&[], &[]);
    let b = Builder::new(&mut f, Function::ENTRY);
    let (values, blocks, incoming, groups, shared) = Default::default();
    let mut body = Body { globals, b, symbol, values, blocks, incoming, groups, shared };
    if let Err(message) = body.import(function) {
        let program = &body.globals.importer.program;
        let function = program.symbols[symbol].name.clone();
        let unknown = SourceLine { function, file: "?".into(), line: 0, inlined_at: None };
        return Err(Error { message, source: Some(program.source_line(body.b.source).cloned().unwrap_or(unknown)) });
    }
    Ok(f)
}

/// The blocks that can run, each after its dominators.
fn reachable_blocks(function: api::Value) -> Vec<api::Value> {
    let mut order = vec![function.entry_block()];
    let mut seen: FxHashSet<_> = order.iter().copied().collect();
    let mut next = 0;
    while let Some(&block) = order.get(next) {
        order.extend(block.successors().filter(|&successor| seen.insert(successor)));
        next += 1;
    }
    order
}

/// Such an address must be inside its object wherever it is used, though LLVM has often forgotten that.
fn is_always_accessed(address: api::Value) -> bool {
    let accesses = |user: api::Value| match user.opcode() {
        LLVMOpcode::LLVMLoad => !user.is_volatile() && user.operand(0) == address,
        LLVMOpcode::LLVMStore => !user.is_volatile() && user.operand(1) == address && user.operand(0) != address,
        _ => false,
    };
    // A call may never return.
    address.users().all(accesses) || address.onward().take(LOOK_AHEAD).take_while(|inst| !inst.is_call()).any(accesses)
}

/// It is a pointer that has just been made a number.
fn is_address(value: api::Value) -> bool {
    matches!(value.kind(), LLVMValueKind::LLVMInstructionValueKind | LLVMValueKind::LLVMConstantExprValueKind)
        && matches!(value.opcode(), LLVMOpcode::LLVMPtrToInt | LLVMOpcode::LLVMPtrToAddr)
        && value.ty().bits() == Some(16)
}

/// They are numbers that fit in A, X and Y.
fn suits_machine_code<'m>(mut arguments: impl Iterator<Item = api::Value<'m>>) -> bool {
    let bits = |ty: api::Type| ty.bits().filter(|_| ty.kind() == api::LLVMTypeKind::LLVMIntegerTypeKind);
    arguments
        .try_fold(0, |bytes, argument| Some(bytes + bits(argument.ty())?.div_ceil(8)))
        .is_some_and(|bytes| bytes <= 3)
}

impl<'m> Body<'_, '_, 'm> {
    fn import(&mut self, function: api::Value<'m>) -> Result<(), String> {
        self.b.f.results = self.globals.widths(function.global_type().return_type())?;
        for param in function.params() {
            self.add_params(Function::ENTRY, param)?;
        }
        self.b.f.is_never_inlined = ["noinline", "cold"].into_iter().any(|name| function.has_attribute(name));
        let params = self.b.f.params().iter().map(|&param| self.b.width(param)).collect();
        self.b.f.signature = self.globals.importer.signature(params, self.b.f.results.clone());

        let order = reachable_blocks(function);
        self.groups = super::lifetimes::groups(self.globals.module, &order);
        for (i, &block) in order.iter().enumerate() {
            let new = if i == 0 { Function::ENTRY } else { self.b.f.add_block(&[]) };
            self.blocks.insert(block, new);
            for phi in block.instructions().take_while(|inst| inst.opcode() == LLVMOpcode::LLVMPHI) {
                self.add_params(new, phi)?;
                let mut seen = FxHashSet::default();
                for (from, value) in phi.incoming().filter(|&(from, _)| seen.insert(from)) {
                    self.incoming.entry((from, block)).or_default().push(value);
                }
            }
        }
        for block in order {
            self.b.enter(self.blocks[&block]);
            for inst in block.instructions().skip_while(|inst| inst.opcode() == LLVMOpcode::LLVMPHI) {
                self.b.source = self.globals.importer.source(inst).unwrap_or(self.b.source);
                match self.terminator(block, inst)? {
                    Some(end) => self.b.end(end),
                    None => {
                        let values = self.instruction(inst)?;
                        self.values.insert(inst, values);
                    }
                }
            }
        }
        Ok(())
    }

    fn add_params(&mut self, block: Block, value: api::Value<'m>) -> Result<(), String> {
        let widths = self.globals.widths(value.ty())?;
        let params: Vec<_> =
            widths.iter().map(|&width| self.b.f.add_value(Op::Param, width, &[], self.b.source)).collect();
        self.b.f.blocks[block].params.extend(&params);
        self.values.insert(value, params);
        Ok(())
    }

    pub fn all(&mut self, value: api::Value<'m>) -> Result<Vec<Value>, String> {
        if let Some(values) = self.values.get(&value) {
            return Ok(values.clone());
        }
        if let Some(count) = value.ty().member_count() {
            return self.flatten((0..count).map(|index| value.member(index)));
        }
        if is_double_wide(value.ty()) {
            return self.double_wide_constant(value);
        }
        let width = self.globals.widths(value.ty())?[0];
        match self.globals.scalar(value) {
            Ok((Some(_), _)) if value.ty().kind() != api::LLVMTypeKind::LLVMPointerTypeKind => self.instruction(value),
            Ok((symbol, offset)) => Ok(vec![self.b.f.offset_from(symbol, offset, width)]),
            Err(_) if value.kind() == LLVMValueKind::LLVMConstantExprValueKind => self.instruction(value),
            Err(message) => Err(message),
        }
    }

    pub fn flatten(&mut self, values: impl IntoIterator<Item = api::Value<'m>>) -> Result<Vec<Value>, String> {
        Ok(values.into_iter().map(|value| self.all(value)).collect::<Result<Vec<_>, _>>()?.concat())
    }

    pub fn operand(&mut self, inst: api::Value<'m>, index: u32) -> Result<Value, String> {
        Ok(self.all(inst.operand(index))?[0])
    }

    /// Looks through `ptrtoint` where the result cannot be an address again.
    fn address_or_operand(&mut self, inst: api::Value<'m>, index: u32) -> Result<Value, String> {
        use LLVMOpcode::*;
        let looks_through = match inst.opcode() {
            LLVMSub => inst.operands().all(is_address),
            opcode => matches!(opcode, LLVMTrunc | LLVMLShr) && is_address(inst.operand(index)),
        };
        if looks_through { self.operand(inst.operand(index), 0) } else { self.operand(inst, index) }
    }

    /// Clears the bits above an odd size.
    pub fn masked(&mut self, value: Value, bits: u32) -> Value {
        self.b.binary_int(BinOp::And, value, u128::MAX >> (128 - bits))
    }

    /// Copies the sign into the bits above an odd size.
    pub fn signed(&mut self, value: Value, bits: u32) -> Value {
        if bits.is_multiple_of(8) {
            return value;
        }
        if bits == 1 {
            return self.b.negate(value);
        }
        let flipped = self.b.binary_int(BinOp::Xor, value, 1 << (bits - 1));
        self.b.binary_int(BinOp::Sub, flipped, 1 << (bits - 1))
    }

    fn terminator(&mut self, block: api::Value<'m>, inst: api::Value<'m>) -> Result<Option<Terminator>, String> {
        use LLVMOpcode::*;
        match inst.opcode() {
            LLVMRet => return Ok(Some(Terminator::Return(self.flatten(inst.operands())?))),
            LLVMUnreachable => return Ok(Some(Terminator::Unreachable)),
            LLVMBr | LLVMSwitch => {}
            _ => return Ok(None),
        }
        let mut edges = Vec::new();
        for to in block.successors() {
            let args = self.flatten(self.incoming.get(&(block, to)).cloned().unwrap_or_default())?;
            edges.push(Edge { to: self.blocks[&to], args });
        }
        let weights = inst.branch_weights().unwrap_or_default();
        let heaviest = weights.iter().copied().max().unwrap_or(0);
        for (edge, _) in edges.iter_mut().zip(weights).filter(|&(_, weight)| weight * 100 < heaviest) {
            let unlikely = self.b.f.add_block(&[]);
            self.b.f.blocks[unlikely].unlikely = true;
            self.b.f.blocks[unlikely].end = Terminator::Jump(std::mem::replace(edge, unlikely.into()));
        }
        Ok(Some(match &edges[..] {
            [only] => Terminator::Jump(only.clone()),
            _ if is_double_wide(inst.operand(0).ty()) => return Err(unsupported(inst)),
            [yes, no] if inst.opcode() == LLVMBr => {
                Terminator::Branch(Pred::Ne, [self.operand(inst, 0)?, self.b.int(0, 1)], [yes.clone(), no.clone()])
            }
            _ => {
                let cases = (1..edges.len() as u32).map(|i| inst.case(i).number()).collect::<Option<_>>();
                edges.rotate_left(1);
                Terminator::Switch(self.operand(inst, 0)?, cases.ok_or_else(|| unsupported(inst))?, edges)
            }
        }))
    }

    fn instruction(&mut self, inst: api::Value<'m>) -> Result<Vec<Value>, String> {
        use LLVMOpcode::*;
        let leaves = self.globals.leaves(inst.ty())?;
        match inst.opcode() {
            LLVMCall => self.call(inst),
            LLVMLoad | LLVMStore => self.access(inst),
            LLVMFence => {
                self.b.push(Op::Fence, 0, &[]);
                Ok(Vec::new())
            }
            LLVMSelect => {
                let (condition, yes, no) =
                    (self.operand(inst, 0)?, self.all(inst.operand(1))?, self.all(inst.operand(2))?);
                Ok(yes.into_iter().zip(no).map(|(yes, no)| self.b.select(condition, yes, no)).collect())
            }
            // What is promised about a value need not hold where it is frozen.
            LLVMFreeze => {
                let frozen = self.all(inst.operand(0))?.into_iter().zip(leaves).map(|(value, leaf)| {
                    let copy = self.b.emit(Op::Copy, leaf.width(), &[value]);
                    self.masked(copy, leaf.bits)
                });
                Ok(frozen.collect())
            }
            LLVMExtractValue | LLVMInsertValue => {
                let (mut ty, mut start) = (inst.operand(0).ty(), 0);
                for index in inst.indices() {
                    for before in 0..index {
                        start += self.globals.leaves(self.globals.module.member(ty, before).1)?.len();
                    }
                    ty = self.globals.module.member(ty, index).1;
                }
                let mut whole = self.all(inst.operand(0))?;
                if inst.opcode() == LLVMExtractValue {
                    return Ok(whole[start..][..leaves.len()].to_vec());
                }
                let part = self.all(inst.operand(1))?;
                whole[start..][..part.len()].copy_from_slice(&part);
                Ok(whole)
            }
            _ if is_double_wide(inst.ty()) => self.double_wide_instruction(inst),
            // Only truncation can make do with the low half.
            opcode if opcode != LLVMTrunc && inst.operands().any(|operand| is_double_wide(operand.ty())) => {
                Err(unsupported(inst))
            }
            _ if leaves.len() == 1 => Ok(vec![self.scalar_instruction(inst, leaves[0].bits)?]),
            _ => Err(unsupported(inst)),
        }
    }

    fn scalar_instruction(&mut self, inst: api::Value<'m>, bits: u32) -> Result<Value, String> {
        use LLVMOpcode::*;
        let width = bits.div_ceil(8) as u8;
        let first = self.address_or_operand(inst, 0)?;
        let first_bits = inst.operand(0).ty().bits().ok_or_else(|| unsupported(inst))?;
        let is_instruction = inst.kind() == LLVMValueKind::LLVMInstructionValueKind;
        let op = match inst.opcode() {
            LLVMAlloca => return self.local(inst),
            LLVMGetElementPtr => return self.element_address(inst, first),
            LLVMICmp => return self.compare(inst, first, first_bits),
            LLVMSExt => {
                let signed = self.signed(first, first_bits);
                let wide = self.b.resize_signed(signed, width);
                return Ok(self.masked(wide, bits));
            }
            LLVMTrunc if bits == 1 && is_instruction && inst.has_no_unsigned_wrap() => {
                let low = self.b.resize(first, 1);
                return Ok(self.b.emit_with(Op::Copy, 1, &[low], Facts { is_boolean: true, ..Facts::default() }));
            }
            // Arithmetic on the number may lead into another object, so it must not look like an offset in this one.
            LLVMPtrToInt | LLVMPtrToAddr if bits == 16 => return Ok(self.b.emit(Op::Copy, 2, &[first])),
            LLVMZExt | LLVMTrunc | LLVMPtrToInt | LLVMPtrToAddr | LLVMIntToPtr | LLVMBitCast | LLVMAddrSpaceCast => {
                let resized = self.b.resize(first, width);
                return Ok(if bits < first_bits { self.masked(resized, bits) } else { resized });
            }
            LLVMAdd => BinOp::Add,
            LLVMSub => BinOp::Sub,
            LLVMMul => BinOp::Mul,
            LLVMUDiv => BinOp::UDiv,
            LLVMURem => BinOp::URem,
            LLVMSDiv => BinOp::SDiv,
            LLVMSRem => BinOp::SRem,
            LLVMAnd => BinOp::And,
            LLVMOr => BinOp::Or,
            LLVMXor => BinOp::Xor,
            LLVMShl => BinOp::Shl,
            LLVMLShr => BinOp::LShr,
            LLVMAShr => BinOp::AShr,
            _ => return self.float_instruction(inst, first, first_bits, bits),
        };
        let may_wrap = matches!(op, BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl);
        let is_signed = matches!(op, BinOp::SDiv | BinOp::SRem | BinOp::AShr);
        let mut facts =
            Facts { is_kept_apart: op == BinOp::Sub && inst.operands().all(is_address), ..Facts::default() };
        if is_instruction && bits.is_multiple_of(8) {
            facts.no_unsigned_wrap =
                if may_wrap { inst.has_no_unsigned_wrap() } else { op == BinOp::Or && inst.is_disjoint() };
            facts.no_signed_wrap = may_wrap && inst.has_no_signed_wrap();
        }
        let second = self.address_or_operand(inst, 1)?;
        let first = if is_signed { self.signed(first, bits) } else { first };
        let second = match op {
            _ if op.is_shift() => self.b.resize(second, 1),
            _ if is_signed => self.signed(second, bits),
            _ => second,
        };
        let result = self.b.emit_with(Op::Binary(op), width, &[first, second], facts);
        Ok(if may_wrap || is_signed { self.masked(result, bits) } else { result })
    }

    fn compare(&mut self, inst: api::Value<'m>, mut a: Value, bits: u32) -> Result<Value, String> {
        use LLVMIntPredicate::*;
        let (pred, swap) = match inst.int_predicate() {
            LLVMIntEQ => (Pred::Eq, false),
            LLVMIntNE => (Pred::Ne, false),
            LLVMIntULT => (Pred::ULt, false),
            LLVMIntUGT => (Pred::ULt, true),
            LLVMIntUGE => (Pred::UGe, false),
            LLVMIntULE => (Pred::UGe, true),
            LLVMIntSLT => (Pred::SLt, false),
            LLVMIntSGT => (Pred::SLt, true),
            LLVMIntSGE => (Pred::SGe, false),
            LLVMIntSLE => (Pred::SGe, true),
        };
        let mut b = self.operand(inst, 1)?;
        if pred.is_signed() {
            (a, b) = (self.signed(a, bits), self.signed(b, bits));
        }
        Ok(if swap { self.b.compare(pred, b, a) } else { self.b.compare(pred, a, b) })
    }

    fn local(&mut self, inst: api::Value<'m>) -> Result<Value, String> {
        let count = inst.operand(0).number().ok_or("a local variable's size must be constant")?;
        let size = u128::from(self.globals.module.size_of(inst.allocated_type())) * count;
        let size =
            u16::try_from(size).map_err(|_| format!("a local variable of {size} bytes does not fit in 64 KiB"))?;
        let symbols = &mut self.globals.importer.program.symbols;
        let mut add =
            || symbols.add(format!("{}::local", symbols[self.symbol].name), SymbolKind::Local(self.symbol), 0);
        let local = match self.groups.get(&inst) {
            Some(&group) => *self.shared.entry(group).or_insert_with(add),
            None => add(),
        };
        let entry = &mut symbols[local];
        (entry.size, entry.align) = (entry.size.max(size), entry.align.max(inst.alignment().clamp(1, 0x8000) as u16));
        Ok(self.b.address(local, 0))
    }

    fn element_address(&mut self, inst: api::Value<'m>, base: Value) -> Result<Value, String> {
        let (constant, variable) = self.globals.element_offset(inst);
        let facts = Facts { in_bounds: inst.is_in_bounds() || is_always_accessed(inst), ..Facts::default() };
        let mut offsets = vec![self.b.int(constant.into(), 2)];
        for (index, stride) in variable {
            let value = self.all(index)?[0];
            let signed = self.signed(value, index.ty().bits().unwrap_or(16));
            let args = [self.b.resize_signed(signed, 2), self.b.int(stride.into(), 2)];
            let exact = Facts { no_signed_wrap: inst.is_in_bounds(), ..Facts::default() };
            offsets.push(self.b.emit_with(Op::Binary(BinOp::Mul), 2, &args, exact));
        }
        // Only the whole sum is promised to be in bounds.
        let last = offsets.pop().expect("the constant");
        let partial = offsets.into_iter().fold(base, |sum, offset| self.b.binary(BinOp::Add, sum, offset));
        Ok(self.b.emit_with(Op::Binary(BinOp::Add), 2, &[partial, last], facts))
    }

    fn access(&mut self, inst: api::Value<'m>) -> Result<Vec<Value>, String> {
        let is_store = inst.opcode() == LLVMOpcode::LLVMStore;
        let (is_atomic, orders) = inst.atomicity();
        let access = Access { volatile: inst.is_volatile() || is_atomic, ..Access::default() };
        let base = self.operand(inst, is_store.into())?;
        let stored = if is_store { self.all(inst.operand(0))? } else { Vec::new() };
        let mut loaded = Vec::new();
        orders.then(|| self.b.push(Op::Fence, 0, &[]));
        for (i, leaf) in
            self.globals.leaves(if is_store { inst.operand(0) } else { inst }.ty())?.into_iter().enumerate()
        {
            let address = self.b.binary_int(BinOp::Add, base, leaf.offset.into());
            if is_store {
                self.b.push(Op::Store(access), 0, &[stored[i], address]);
            } else {
                let value = self.b.push(Op::Load(access), leaf.width(), &[address]);
                if let Some(&[0, end @ 1..=0x100]) = inst.ranges().as_deref().filter(|_| leaf.bits.is_multiple_of(8)) {
                    self.b.f.values[value].facts.at_most = Some((end - 1) as u16);
                }
                // LLVM only loads a bit where one was stored.
                loaded.push(if leaf.bits == 1 { value } else { self.masked(value, leaf.bits) });
            }
        }
        orders.then(|| self.b.push(Op::Fence, 0, &[]));
        Ok(loaded)
    }

    fn call(&mut self, inst: api::Value<'m>) -> Result<Vec<Value>, String> {
        let callee = inst.callee();
        if callee.kind() == LLVMValueKind::LLVMInlineAsmValueKind {
            return self.assembly(inst);
        }
        if let Some(name) =
            callee.name().strip_prefix("llvm.").filter(|_| callee.kind() == LLVMValueKind::LLVMFunctionValueKind)
        {
            return self.intrinsic(name, inst);
        }
        if inst.called_type().is_variadic() {
            return Err("functions with C's `...` are not supported".into());
        }
        let mut args = self.flatten(inst.arguments())?;
        let results = self.globals.widths(inst.ty())?;
        let target = self.all(callee)?[0];
        let op = match self.b.f[target].op {
            Op::Address(symbol, 0) => Op::Call(symbol),
            _ => {
                let params = args.iter().map(|&arg| self.b.width(arg)).collect();
                args.push(target);
                let signature = self.globals.importer.signature(params, results.clone());
                if self.b.f.is_constant(target) || suits_machine_code(inst.arguments()) {
                    self.globals.importer.program.open_signatures.insert(signature);
                }
                Op::CallIndirect(signature)
            }
        };
        Ok(self.b.call(op, &args, &results))
    }

    /// Calls a function of the run-time library or of `compiler_builtins`.
    pub fn call_named(&mut self, name: &str, args: &[Value], result: u8) -> Value {
        let symbol = self.globals.importer.program.symbols.named(name);
        self.b.call(Op::Call(symbol), args, &[result])[0]
    }
}
