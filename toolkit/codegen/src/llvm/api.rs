//! Safe handles on the parts of LLVM's C interface that we use. All of the crate's `unsafe` is here.
//!
//! Handles borrow their module. LLVM's accessors assume the kind of value that their names say, so callers
//! look at [`Value::kind`] or [`Value::opcode`] first.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_void};
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::sync::Once;

use llvm_sys::core::*;
use llvm_sys::debuginfo::*;
use llvm_sys::prelude::*;
use llvm_sys::target::*;
use llvm_sys::transforms::pass_builder::*;
use llvm_sys::{LLVMAtomicOrdering, LLVMAttributeFunctionIndex, LLVMDiagnosticSeverity, LLVMLinkage, LLVMVisibility};
pub use llvm_sys::{LLVMIntPredicate, LLVMOpcode, LLVMRealPredicate, LLVMTypeKind, LLVMValueKind};

use crate::Error;

/// Copies `length` bytes that LLVM owns.
unsafe fn bytes(start: *const c_char, length: usize) -> Vec<u8> {
    if length == 0 { Vec::new() } else { unsafe { std::slice::from_raw_parts(start.cast(), length).to_vec() } }
}

/// Calls a getter that returns a string and stores its length.
unsafe fn text<L: Default + TryInto<usize>>(get: impl FnOnce(*mut L) -> *const c_char) -> String {
    let mut length = L::default();
    let start = get(&mut length);
    String::from_utf8_lossy(&unsafe { bytes(start, length.try_into().unwrap_or(0)) }).into_owned()
}

/// Copies and frees a string that LLVM made for us.
unsafe fn message(message: *mut c_char) -> String {
    unsafe {
        let copy = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeMessage(message);
        copy
    }
}

pub struct Context {
    raw: LLVMContextRef,
    /// Where the diagnostic handler leaves errors; without a handler LLVM would exit the process.
    errors: *mut String,
}

extern "C" fn record_error(info: LLVMDiagnosticInfoRef, errors: *mut c_void) {
    unsafe {
        if LLVMGetDiagInfoSeverity(info) == LLVMDiagnosticSeverity::LLVMDSError {
            *errors.cast::<String>() = message(LLVMGetDiagInfoDescription(info));
        }
    }
}

impl Context {
    /// LLVM's options are global, so those of the first call hold for the process.
    pub fn new(options: &[&str]) -> Self {
        static CONFIGURE: Once = Once::new();
        CONFIGURE.call_once(|| {
            // The bitcode is from this very LLVM, so it needs no upgrade, nor the slow check that comes with one.
            let own = ["llvm", "-disable-auto-upgrade-debug-info"];
            let owned: Vec<_> =
                own.iter().chain(options).map(|&option| CString::new(option).expect("no NUL")).collect();
            let arguments: Vec<_> = owned.iter().map(|option| option.as_ptr()).collect();
            unsafe {
                llvm_sys::support::LLVMParseCommandLineOptions(arguments.len() as i32, arguments.as_ptr(), c"".as_ptr())
            }
        });
        let context = Self { raw: unsafe { LLVMContextCreate() }, errors: Box::into_raw(Box::default()) };
        unsafe { LLVMContextSetDiagnosticHandler(context.raw, Some(record_error), context.errors.cast()) };
        context
    }

    /// Joins the exports that are `wanted` and all that they use. No other function's body is even read.
    pub fn load(&self, modules: &[Vec<u8>], wanted: impl Fn(&str) -> bool) -> Result<Module<'_>, Error> {
        let failure = |what| Error::new(format!("cannot {what} the bitcode: {}", unsafe { &*self.errors }));
        let joined =
            Module { raw: unsafe { LLVMModuleCreateWithNameInContext(c"".as_ptr(), self.raw) }, context: PhantomData };
        for bitcode in modules {
            let mut raw = null_mut();
            unsafe {
                // The module takes the buffer, and the linker takes the module.
                let buffer =
                    LLVMCreateMemoryBufferWithMemoryRangeCopy(bitcode.as_ptr().cast(), bitcode.len(), c"".as_ptr());
                if llvm_sys::bit_reader::LLVMGetBitcodeModuleInContext2(self.raw, buffer, &mut raw) != 0 {
                    return Err(failure("read"));
                }
                let module = ManuallyDrop::new(Module { raw, context: PhantomData });
                for export in module.definitions().filter(|global| global.is_exported() && !wanted(&global.name())) {
                    LLVMSetLinkage(export.0, LLVMLinkage::LLVMLinkOnceODRLinkage);
                }
                if llvm_sys::linker::LLVMLinkModules2(joined.raw, raw) != 0 {
                    return Err(failure("join"));
                }
            }
        }
        Ok(joined)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        unsafe {
            LLVMContextDispose(self.raw);
            drop(Box::from_raw(self.errors));
        }
    }
}

pub struct Module<'c> {
    raw: LLVMModuleRef,
    context: PhantomData<&'c Context>,
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        unsafe { LLVMDisposeModule(self.raw) }
    }
}

fn list<'m>(
    first: LLVMValueRef,
    next: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef,
) -> impl Iterator<Item = Value<'m>> {
    std::iter::successors(Value::new(first), move |value| Value::new(unsafe { next(value.0) }))
}

impl Module<'_> {
    /// Stops LLVM from widening byte arithmetic to 16 bits.
    pub fn make_bytes_the_only_native_width(&self) {
        unsafe {
            let layout = CStr::from_ptr(LLVMGetDataLayoutStr(self.raw)).to_string_lossy().replace("n8:16", "n8");
            LLVMSetDataLayout(self.raw, CString::new(layout).expect("no NUL").as_ptr());
        }
    }

    /// Leaves out its assembly, which in `compiler_builtins` is AVR's.
    pub fn absorb(&self, other: Module) -> Result<(), Error> {
        unsafe { LLVMSetModuleInlineAsm2(other.raw, c"".as_ptr(), 0) };
        let failed = unsafe { llvm_sys::linker::LLVMLinkModules2(self.raw, ManuallyDrop::new(other).raw) } != 0;
        if failed { Err(Error::new("cannot join the toolkit's library to the program")) } else { Ok(()) }
    }

    pub fn function(&self, name: &str) -> Option<Value<'_>> {
        Value::new(unsafe { LLVMGetNamedFunctionWithLength(self.raw, name.as_ptr().cast(), name.len()) })
    }

    pub fn run_passes(&self, passes: &str) -> Result<(), Error> {
        unsafe {
            let options = LLVMCreatePassBuilderOptions();
            let error = LLVMRunPasses(self.raw, CString::new(passes).expect("no NUL").as_ptr(), null_mut(), options);
            LLVMDisposePassBuilderOptions(options);
            if error.is_null() {
                return Ok(());
            }
            let raw = llvm_sys::error::LLVMGetErrorMessage(error);
            let error = Error::new(format!("LLVM's passes failed: {}", CStr::from_ptr(raw).to_string_lossy()));
            llvm_sys::error::LLVMDisposeErrorMessage(raw);
            Err(error)
        }
    }

    pub fn to_text(&self) -> String {
        unsafe { message(LLVMPrintModuleToString(self.raw)) }
    }

    pub fn functions(&self) -> impl Iterator<Item = Value<'_>> {
        list(unsafe { LLVMGetFirstFunction(self.raw) }, LLVMGetNextFunction)
    }

    pub fn variables(&self) -> impl Iterator<Item = Value<'_>> {
        list(unsafe { LLVMGetFirstGlobal(self.raw) }, LLVMGetNextGlobal)
    }

    pub fn aliases(&self) -> impl Iterator<Item = Value<'_>> {
        list(unsafe { LLVMGetFirstGlobalAlias(self.raw) }, LLVMGetNextGlobalAlias)
    }

    /// Leaves out LLVM's own lists, such as `llvm.used`.
    pub fn definitions(&self) -> impl Iterator<Item = Value<'_>> {
        let all = self.functions().chain(self.variables()).chain(self.aliases());
        all.filter(|global| !global.is_declaration() && !global.name().starts_with("llvm."))
    }

    /// The distance between elements of this type in an array.
    pub fn size_of(&self, ty: Type) -> u64 {
        unsafe { LLVMABISizeOfType(LLVMGetModuleDataLayout(self.raw), ty.0) }
    }

    /// The offset and type of a struct's field or an array's element.
    pub fn member<'m>(&self, ty: Type<'m>, index: u32) -> (u64, Type<'m>) {
        unsafe {
            if ty.kind() == LLVMTypeKind::LLVMStructTypeKind {
                let offset = LLVMOffsetOfElement(LLVMGetModuleDataLayout(self.raw), ty.0, index);
                (offset, Type(LLVMStructGetTypeAtIndex(ty.0, index), PhantomData))
            } else {
                let element = Type(LLVMGetElementType(ty.0), PhantomData);
                (self.size_of(element) * u64::from(index), element)
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type<'m>(LLVMTypeRef, PhantomData<&'m ()>);

impl<'m> Type<'m> {
    pub fn kind(self) -> LLVMTypeKind {
        unsafe { LLVMGetTypeKind(self.0) }
    }

    /// The size of an integer, float or pointer.
    pub fn bits(self) -> Option<u32> {
        match self.kind() {
            LLVMTypeKind::LLVMIntegerTypeKind => Some(unsafe { LLVMGetIntTypeWidth(self.0) }),
            LLVMTypeKind::LLVMPointerTypeKind | LLVMTypeKind::LLVMHalfTypeKind => Some(16),
            LLVMTypeKind::LLVMFloatTypeKind => Some(32),
            LLVMTypeKind::LLVMDoubleTypeKind => Some(64),
            LLVMTypeKind::LLVMFP128TypeKind => Some(128),
            _ => None,
        }
    }

    /// How many members a struct or array has; `void` has none.
    pub fn member_count(self) -> Option<u32> {
        match self.kind() {
            LLVMTypeKind::LLVMStructTypeKind => Some(unsafe { LLVMCountStructElementTypes(self.0) }),
            LLVMTypeKind::LLVMArrayTypeKind => Some(unsafe { LLVMGetArrayLength2(self.0) } as u32),
            LLVMTypeKind::LLVMVoidTypeKind => Some(0),
            _ => None,
        }
    }

    pub fn return_type(self) -> Type<'m> {
        Type(unsafe { LLVMGetReturnType(self.0) }, PhantomData)
    }

    pub fn is_variadic(self) -> bool {
        unsafe { LLVMIsFunctionVarArg(self.0) != 0 }
    }

    pub fn to_text(self) -> String {
        unsafe { message(LLVMPrintTypeToString(self.0)) }
    }
}

/// A global, constant, argument, block or instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value<'m>(LLVMValueRef, PhantomData<&'m ()>);

/// Defines methods that are one call on the handle.
macro_rules! getters {
    ($($name:ident -> $ty:ty = $function:ident => $convert:expr;)*) => {
        $(pub fn $name(self) -> $ty { $convert(unsafe { $function(self.0) }) })*
    };
}

fn same<T>(value: T) -> T {
    value
}

fn flag(value: LLVMBool) -> bool {
    value != 0
}

fn ty<'m>(raw: LLVMTypeRef) -> Type<'m> {
    Type(raw, PhantomData)
}

fn value<'m>(raw: LLVMValueRef) -> Value<'m> {
    Value(raw, PhantomData)
}

fn block<'m>(raw: LLVMBasicBlockRef) -> Value<'m> {
    value(unsafe { LLVMBasicBlockAsValue(raw) })
}

impl<'m> Value<'m> {
    fn new(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then(|| value(raw))
    }

    getters! {
        kind -> LLVMValueKind = LLVMGetValueKind => same;
        ty -> Type<'m> = LLVMTypeOf => ty;
        global_type -> Type<'m> = LLVMGlobalGetValueType => ty;
        allocated_type -> Type<'m> = LLVMGetAllocatedType => ty;
        indexed_type -> Type<'m> = LLVMGetGEPSourceElementType => ty;
        called_type -> Type<'m> = LLVMGetCalledFunctionType => ty;
        is_declaration -> bool = LLVMIsDeclaration => flag;
        is_read_only -> bool = LLVMIsGlobalConstant => flag;
        is_volatile -> bool = LLVMGetVolatile => flag;
        has_no_unsigned_wrap -> bool = LLVMGetNUW => flag;
        has_no_signed_wrap -> bool = LLVMGetNSW => flag;
        is_disjoint -> bool = LLVMGetIsDisjoint => flag;
        is_in_bounds -> bool = LLVMIsInBounds => flag;
        alignment -> u32 = LLVMGetAlignment => same;
        initializer -> Self = LLVMGetInitializer => value;
        aliasee -> Self = LLVMAliasGetAliasee => value;
        callee -> Self = LLVMGetCalledValue => value;
        int_predicate -> LLVMIntPredicate = LLVMGetICmpPredicate => same;
        float_predicate -> LLVMRealPredicate = LLVMGetFCmpPredicate => same;
    }

    pub fn name(self) -> String {
        unsafe { text(|length| LLVMGetValueName2(self.0, length)) }
    }

    pub fn to_text(self) -> String {
        unsafe { message(LLVMPrintValueToString(self.0)) }
    }

    /// Of an instruction or a constant expression.
    pub fn opcode(self) -> LLVMOpcode {
        let is_instruction = self.kind() == LLVMValueKind::LLVMInstructionValueKind;
        unsafe { if is_instruction { LLVMGetInstructionOpcode(self.0) } else { LLVMGetConstOpcode(self.0) } }
    }

    pub fn operand(self, index: u32) -> Self {
        value(unsafe { LLVMGetOperand(self.0, index) })
    }

    pub fn operands(self) -> impl Iterator<Item = Self> {
        (0..unsafe { LLVMGetNumOperands(self.0) } as u32).map(move |index| self.operand(index))
    }

    pub fn arguments(self) -> impl Iterator<Item = Self> {
        self.operands().take(unsafe { LLVMGetNumArgOperands(self.0) } as usize)
    }

    /// Of a function: it is used other than by being called.
    pub fn is_address_taken(self) -> bool {
        self.users().any(|user| !user.is_call() || user.arguments().any(|argument| argument == self))
    }

    /// Sends its calls to a function of the same type.
    pub fn replace_function(self, other: Self) {
        assert!(self.global_type() == other.global_type(), "`{}` has the wrong type", other.name());
        let calls: Vec<_> = self.users().filter(|user| user.is_call() && user.callee() == self).collect();
        calls.into_iter().for_each(|call| call.set_callee(other));
    }

    pub fn users(self) -> impl Iterator<Item = Self> {
        let present = |raw: LLVMUseRef| (!raw.is_null()).then_some(raw);
        let first = present(unsafe { LLVMGetFirstUse(self.0) });
        let uses = std::iter::successors(first, move |&raw| present(unsafe { LLVMGetNextUse(raw) }));
        uses.map(|raw| value(unsafe { LLVMGetUser(raw) }))
    }

    pub fn is_call(self) -> bool {
        !unsafe { LLVMIsACallInst(self.0) }.is_null()
    }

    /// rustc marks the loads from vtables so, and no others.
    pub fn is_invariant_load(self) -> bool {
        !unsafe { LLVMIsALoadInst(self.0) }.is_null() && self.numbers_in(c"invariant.load").is_some()
    }

    pub fn set_callee(self, callee: Self) {
        unsafe {
            LLVMSetOperand(self.0, LLVMGetNumOperands(self.0) as u32 - 1, callee.0);
            LLVMSetInstructionCallConv(self.0, LLVMGetFunctionCallConv(callee.0));
        }
    }

    /// Of a variable that is a struct: makes some of its members zero.
    pub fn clear_members(self, is_cleared: impl Fn(Self) -> bool) {
        let cleared =
            |member: Self| if is_cleared(member) { unsafe { LLVMConstNull(member.ty().0) } } else { member.0 };
        let mut members: Vec<_> = self.initializer().operands().map(cleared).collect();
        unsafe {
            LLVMSetInitializer(
                self.0,
                LLVMConstNamedStruct(self.global_type().0, members.as_mut_ptr(), members.len() as u32),
            )
        }
    }

    pub fn is_exported(self) -> bool {
        !matches!(unsafe { LLVMGetLinkage(self.0) }, LLVMLinkage::LLVMInternalLinkage | LLVMLinkage::LLVMPrivateLinkage)
    }

    pub fn set_exported(self, exported: bool) {
        if exported || self.is_exported() {
            unsafe {
                LLVMSetVisibility(self.0, LLVMVisibility::LLVMDefaultVisibility);
                LLVMSetLinkage(
                    self.0,
                    if exported { LLVMLinkage::LLVMExternalLinkage } else { LLVMLinkage::LLVMInternalLinkage },
                );
            }
        }
    }

    pub fn has_attribute(self, name: &str) -> bool {
        unsafe {
            let kind = LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len());
            !LLVMGetEnumAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, kind).is_null()
        }
    }

    pub fn set_attribute(self, key: &str, setting: &str) {
        unsafe {
            let context = LLVMGetTypeContext(LLVMTypeOf(self.0));
            let attribute = LLVMCreateStringAttribute(
                context,
                key.as_ptr().cast(),
                key.len() as u32,
                setting.as_ptr().cast(),
                setting.len() as u32,
            );
            LLVMAddAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, attribute);
        }
    }

    pub fn remove_attribute(self, key: &str) {
        unsafe {
            LLVMRemoveStringAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, key.as_ptr().cast(), key.len() as u32)
        }
    }

    pub fn section(self) -> String {
        let name = unsafe { LLVMGetSection(self.0) };
        if name.is_null() { String::new() } else { unsafe { CStr::from_ptr(name) }.to_string_lossy().into_owned() }
    }

    pub fn params(self) -> impl Iterator<Item = Self> {
        list(unsafe { LLVMGetFirstParam(self.0) }, LLVMGetNextParam)
    }

    pub fn entry_block(self) -> Self {
        block(unsafe { LLVMGetEntryBasicBlock(self.0) })
    }

    pub fn blocks(self) -> impl Iterator<Item = Self> {
        let present = |raw: LLVMBasicBlockRef| (!raw.is_null()).then_some(raw);
        let first = present(unsafe { LLVMGetFirstBasicBlock(self.0) });
        std::iter::successors(first, move |&raw| present(unsafe { LLVMGetNextBasicBlock(raw) })).map(block)
    }

    pub fn instructions(self) -> impl Iterator<Item = Self> {
        list(unsafe { LLVMGetFirstInstruction(LLVMValueAsBasicBlock(self.0)) }, LLVMGetNextInstruction)
    }

    /// Of an instruction: it and the rest of its block.
    pub fn onward(self) -> impl Iterator<Item = Self> {
        list(unsafe { LLVMIsAInstruction(self.0) }, LLVMGetNextInstruction)
    }

    /// Of a block. A branch's true side, or a switch's default, comes first.
    pub fn successors(self) -> impl Iterator<Item = Self> {
        let end = unsafe { LLVMGetBasicBlockTerminator(LLVMValueAsBasicBlock(self.0)) };
        (0..unsafe { LLVMGetNumSuccessors(end) }).map(move |index| block(unsafe { LLVMGetSuccessor(end, index) }))
    }

    /// The value that leads a switch to this successor.
    pub fn case(self, successor: u32) -> Self {
        value(unsafe { LLVMGetSwitchCaseValue(self.0, successor) })
    }

    /// A phi's blocks and values.
    pub fn incoming(self) -> impl Iterator<Item = (Self, Self)> {
        (0..unsafe { LLVMCountIncoming(self.0) })
            .map(move |i| unsafe { (block(LLVMGetIncomingBlock(self.0, i)), value(LLVMGetIncomingValue(self.0, i))) })
    }

    /// The path that an `extractvalue` or `insertvalue` takes.
    pub fn indices(self) -> Vec<u32> {
        unsafe { std::slice::from_raw_parts(LLVMGetIndices(self.0), LLVMGetNumIndices(self.0) as usize).to_vec() }
    }

    /// Of a load or store: whether it is atomic, and whether it also orders other accesses.
    pub fn atomicity(self) -> (bool, bool) {
        use LLVMAtomicOrdering::*;
        let ordering = unsafe { LLVMGetOrdering(self.0) };
        let is_loose =
            matches!(ordering, LLVMAtomicOrderingNotAtomic | LLVMAtomicOrderingUnordered | LLVMAtomicOrderingMonotonic);
        (ordering != LLVMAtomicOrderingNotAtomic, !is_loose)
    }

    /// The bits of a constant integer or float of at most 128 bits.
    pub fn number(self) -> Option<u128> {
        let bits = self.ty().bits().filter(|&bits| bits <= 128)?;
        match self.kind() {
            LLVMValueKind::LLVMConstantIntValueKind if bits <= 64 => {
                Some(unsafe { LLVMConstIntGetZExtValue(self.0) }.into())
            }
            // The C interface has no getter for wider integers.
            LLVMValueKind::LLVMConstantIntValueKind => {
                Some(self.to_text().rsplit(' ').next()?.parse::<i128>().ok()? as u128 & u128::MAX >> (128 - bits))
            }
            LLVMValueKind::LLVMConstantFPValueKind => unsafe {
                let int = LLVMIntTypeInContext(LLVMGetTypeContext(self.ty().0), bits);
                value(LLVMConstBitCast(self.0, int)).number()
            },
            _ => None,
        }
    }

    /// A member of a constant struct or array.
    pub fn member(self, index: u32) -> Self {
        value(unsafe { LLVMGetAggregateElement(self.0, index) })
    }

    /// The contents of a constant array of bytes.
    pub fn as_bytes(self) -> Option<Vec<u8>> {
        let is_bytes = self.kind() == LLVMValueKind::LLVMConstantDataArrayValueKind
            && flag(unsafe { LLVMIsConstantString(self.0) });
        let mut length = 0;
        is_bytes.then(|| unsafe { bytes(LLVMGetAsString(self.0, &mut length), length) })
    }

    /// The text and the constraints of inline assembly.
    pub fn assembly(self) -> (String, String) {
        unsafe {
            (text(|n| LLVMGetInlineAsmAsmString(self.0, n)), text(|n| LLVMGetInlineAsmConstraintString(self.0, n)))
        }
    }

    /// The weight of each successor of a terminator, if the source says which is likely.
    pub fn branch_weights(self) -> Option<Vec<u128>> {
        self.numbers_in(c"prof")
    }

    /// For a load: the start and the end of each stretch that its value may be in.
    pub fn ranges(self) -> Option<Vec<u128>> {
        self.numbers_in(c"range")
    }

    fn numbers_in(self, kind: &CStr) -> Option<Vec<u128>> {
        unsafe {
            let context = LLVMGetTypeContext(LLVMTypeOf(self.0));
            let node = Value::new(LLVMGetMetadata(
                self.0,
                LLVMGetMDKindIDInContext(context, kind.as_ptr(), kind.count_bytes() as u32),
            ))?;
            let mut operands = vec![null_mut(); LLVMGetMDNodeNumOperands(node.0) as usize];
            LLVMGetMDNodeOperands(node.0, operands.as_mut_ptr());
            Some(operands.into_iter().filter_map(|operand| Value::new(operand)?.number()).collect())
        }
    }

    pub fn location(self) -> Option<Location> {
        present(unsafe { LLVMInstructionGetDebugLoc(self.0) })
            .map(|node| Location { node, context: unsafe { LLVMGetTypeContext(LLVMTypeOf(self.0)) } })
    }
}

fn present(node: LLVMMetadataRef) -> Option<LLVMMetadataRef> {
    (!node.is_null()).then_some(node)
}

/// Where an instruction came from. LLVM keeps one node for each distinct place.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Location {
    node: LLVMMetadataRef,
    context: LLVMContextRef,
}

impl Location {
    /// The mangled function, file and line, then those of each call that it was inlined through.
    pub fn chain(self) -> impl Iterator<Item = (String, PathBuf, u32)> {
        std::iter::successors(Some(self.node), |&node| present(unsafe { LLVMDILocationGetInlinedAt(node) })).filter_map(
            move |node| unsafe {
                let scope = LLVMDILocationGetScope(node);
                let file = present(LLVMDIScopeGetFile(scope))?;
                let folder = text(|length| LLVMDIFileGetDirectory(file, length));
                let file = Path::new(&folder).join(text(|length| LLVMDIFileGetFilename(file, length)));
                Some((self.function_name(scope)?, file, LLVMDILocationGetLine(node)))
            },
        )
    }

    /// The C interface has no getters for these, so this reads the nodes' operands.
    unsafe fn function_name(self, scope: LLVMMetadataRef) -> Option<String> {
        const PARENT: usize = 1;
        const NAME: usize = 2;
        const LINKAGE_NAME: usize = 3;
        unsafe {
            let node = LLVMMetadataAsValue(self.context, scope);
            let mut operands = vec![null_mut(); LLVMGetMDNodeNumOperands(node) as usize];
            LLVMGetMDNodeOperands(node, operands.as_mut_ptr());
            let operand = |index: usize| operands.get(index).copied().filter(|operand| !operand.is_null());
            if matches!(LLVMGetMetadataKind(scope), LLVMMetadataKind::LLVMDISubprogramMetadataKind) {
                let name = operand(LINKAGE_NAME).or(operand(NAME))?;
                Some(text(|length| LLVMGetMDString(name, length)))
            } else {
                self.function_name(LLVMValueAsMetadata(operand(PARENT)?))
            }
        }
    }
}
