//! Imports a module's symbols, types and constants.

use std::env;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::api::{self, LLVMOpcode, LLVMValueKind, Module, Type};
use super::body;
use super::double_wide::is_double_wide;
use crate::ir::{Data, Program, Relocation, Section, Source, Symbol, SymbolKind, mask, sign_extend};
use crate::{Error, Platform, SourceLine, runtime};

/// What lasts from one module to the next.
pub struct Importer {
    platform: Platform,
    pub program: Program,
    signatures: FxHashMap<(Vec<u8>, Vec<u8>), u32>,
    folder: PathBuf,
    sources: FxHashMap<api::Location, Option<Source>>,
}

/// One module while it is imported.
pub struct Globals<'a, 'm> {
    pub importer: &'a mut Importer,
    pub module: &'m Module<'m>,
    symbols: FxHashMap<api::Value<'m>, Symbol>,
}

/// A number inside a value: where it lies in memory, and its size.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub offset: u16,
    pub bits: u32,
}

impl Leaf {
    pub fn width(self) -> u8 {
        self.bits.div_ceil(8) as u8
    }
}

impl Importer {
    pub fn new(platform: Platform) -> Self {
        Self {
            platform,
            program: Program::default(),
            signatures: FxHashMap::default(),
            folder: env::current_dir().unwrap_or_default(),
            sources: FxHashMap::default(),
        }
    }

    pub fn import<'m>(&mut self, module: &'m Module<'m>) -> Result<(), Error> {
        let mut globals = Globals { importer: self, module, symbols: FxHashMap::default() };
        for list in module.variables().filter(|variable| variable.name().ends_with(".used")) {
            for used in
                list.initializer().operands().filter(|used| used.kind() == LLVMValueKind::LLVMGlobalVariableValueKind)
            {
                let symbol = globals.symbol(used);
                globals.importer.program.symbols[symbol].keeps_layout = true;
            }
        }
        for variable in
            module.variables().filter(|variable| !variable.is_declaration() && !variable.name().starts_with("llvm."))
        {
            let name = demangled(variable);
            globals
                .define_variable(variable)
                .map_err(|cause| Error::new(format!("{cause}\n  in the static `{name}`")))?;
        }
        for function in module.functions().filter(|function| !function.is_declaration()) {
            let symbol = globals.symbol(function);
            globals.define_function(function, symbol)?;
        }
        for alias in module.aliases().filter(|alias| alias.is_exported()) {
            let symbol = globals.symbol(alias);
            if alias.aliasee().kind() == LLVMValueKind::LLVMFunctionValueKind {
                globals.define_function(alias.aliasee(), symbol)?;
            }
        }
        Ok(())
    }

    /// Numbers a function type. An indirect call can only reach functions of its own type.
    pub fn signature(&mut self, params: Vec<u8>, results: Vec<u8>) -> u32 {
        let next = self.signatures.len() as u32;
        *self.signatures.entry((params, results)).or_insert(next)
    }

    /// The lines outside Rust's own library, if there are any, since those are the ones a user can act on.
    pub fn source(&mut self, instruction: api::Value) -> Option<Source> {
        let location = instruction.location()?;
        let program = &mut self.program;
        *self.sources.entry(location).or_insert_with(|| {
            let is_library = |file: &Path| {
                let file = file.strip_prefix(".").unwrap_or(file);
                ["library/core", "library/alloc"].iter().any(|top| file.starts_with(top))
            };
            let mut chain: Vec<_> = location.chain().filter(|&(_, _, line)| line != 0).collect();
            if !chain.iter().all(|(_, file, _)| is_library(file)) {
                chain.retain(|(_, file, _)| !is_library(file));
            }
            let source = chain.into_iter().rfold(None, |caller: Option<SourceLine>, (name, file, line)| {
                let function = format!("{:#}", rustc_demangle::demangle(&name));
                // As rustc names files: from the workspace's root, or else in full.
                let file = file.strip_prefix(".").or(file.strip_prefix(&self.folder)).unwrap_or(&file);
                Some(SourceLine { function, file: file.display().to_string(), line, inlined_at: caller.map(Box::new) })
            });
            program.sources.push(source?);
            Some(Source(program.sources.len() as u32))
        })
    }
}

pub fn demangled(global: api::Value) -> String {
    format!("{:#}", rustc_demangle::demangle(&global.name()))
}

impl<'m> Globals<'_, 'm> {
    pub fn symbol(&mut self, global: api::Value<'m>) -> Symbol {
        let symbols = &mut self.importer.program.symbols;
        *self.symbols.entry(global).or_insert_with(|| match global.is_exported() {
            true => symbols.named(&global.name()),
            false => symbols.add(demangled(global), SymbolKind::Undefined, 0),
        })
    }

    fn define_function(&mut self, function: api::Value<'m>, mut symbol: Symbol) -> Result<(), Error> {
        let (section, platform) = (function.section(), self.importer.platform);
        let is_vector = platform == Platform::NesNrom && matches!(function.name().as_str(), "nmi" | "irq");
        if is_vector || section.starts_with(".interrupt") {
            let program = &mut self.importer.program;
            let is_chained = section == ".interrupt.kernal" && platform == Platform::C64;
            if !(is_vector || is_chained || section == ".interrupt") || function.params().count() > 0 {
                let name = &program.symbols[symbol].name;
                return Err(Error::new(format!(
                    "the handler `{name}` must take no arguments, and be in `.interrupt` or, on the C64, `.interrupt.kernal`"
                )));
            }
            program.roots.extend(is_vector.then_some(symbol));
            symbol = runtime::handler(program, symbol, is_chained);
        }
        let body = body::import(self, function, symbol)?;
        let program = &mut self.importer.program;
        program.symbols[symbol].kind = SymbolKind::Code;
        program.functions.insert(symbol, body);
        Ok(())
    }

    fn define_variable(&mut self, variable: api::Value<'m>) -> Result<(), String> {
        let size = self.module.size_of(variable.global_type());
        let size = u16::try_from(size).map_err(|_| format!("{size} bytes do not fit in the 6502's 64 KiB"))?;
        let section = section(&variable.section())?;
        let mut data =
            Data { bytes: vec![0; size.into()], relocations: Vec::new(), writable: !variable.is_read_only(), section };
        self.write_constant(&mut data, 0, variable.initializer())?;
        let symbol = self.symbol(variable);
        let program = &mut self.importer.program;
        if !matches!(section, Section::Anywhere | Section::ZeroPage | Section::ZeroPageNoInit | Section::NoInit) {
            program.roots.push(symbol);
        }
        let entry = &mut program.symbols[symbol];
        (entry.kind, entry.size, entry.align) =
            (SymbolKind::Data(data), size, variable.alignment().clamp(1, 0x8000) as u16);
        // Only `no_mangle` and `export_name` give a name that is neither mangled nor made up by a compiler.
        let name = variable.name();
        entry.keeps_layout |= demangled(variable) == name && !name.contains('.') && !name.starts_with("alloc_");
        Ok(())
    }

    fn write_constant(&mut self, data: &mut Data, at: usize, constant: api::Value<'m>) -> Result<(), String> {
        if is_zeros(constant) {
            return Ok(());
        }
        if let Some(bytes) = constant.as_bytes() {
            data.bytes[at..][..bytes.len()].copy_from_slice(&bytes);
        } else if let Some(count) = constant.ty().member_count() {
            for index in 0..count {
                let (offset, _) = self.module.member(constant.ty(), index);
                self.write_constant(data, at + offset as usize, constant.member(index))?;
            }
        } else {
            let width = usize::from(self.leaves(constant.ty())?[0].width());
            match self.scalar(constant)? {
                (None, number) => data.bytes[at..][..width].copy_from_slice(&number.to_le_bytes()[..width]),
                (Some(symbol), offset) if width == 2 => {
                    data.relocations.push(Relocation::whole(at as u16, symbol, offset as u16))
                }
                _ => return Err(unsupported(constant)),
            }
        }
        Ok(())
    }

    /// A constant that is a number, or a symbol plus a number.
    pub fn scalar(&mut self, constant: api::Value<'m>) -> Result<(Option<Symbol>, u128), String> {
        use LLVMOpcode::*;
        use LLVMValueKind::*;
        match constant.kind() {
            _ if is_zeros(constant) => Ok((None, 0)),
            LLVMFunctionValueKind | LLVMGlobalVariableValueKind => Ok((Some(self.symbol(constant)), 0)),
            LLVMGlobalAliasValueKind => self.scalar(constant.aliasee()),
            LLVMConstantExprValueKind if constant.ty().bits() == Some(16) => match constant.opcode() {
                LLVMIntToPtr | LLVMPtrToInt | LLVMPtrToAddr | LLVMAddrSpaceCast | LLVMBitCast => {
                    self.scalar(constant.operand(0)).map(|(symbol, offset)| (symbol, offset & mask(2)))
                }
                LLVMGetElementPtr => {
                    let (symbol, base) = self.scalar(constant.operand(0))?;
                    let (offset, variable) = self.element_offset(constant);
                    variable
                        .is_empty()
                        .then_some((symbol, (base + u128::from(offset)) & mask(2)))
                        .ok_or_else(|| unsupported(constant))
                }
                _ => Err(unsupported(constant)),
            },
            _ => constant.number().map(|number| (None, number)).ok_or_else(|| unsupported(constant)),
        }
    }

    /// What a `getelementptr` adds to its base: a constant, and indices with their strides.
    pub fn element_offset(&self, gep: api::Value<'m>) -> (u16, Vec<(api::Value<'m>, u16)>) {
        let (mut constant, mut variable) = (0u16, Vec::new());
        let mut ty = gep.indexed_type();
        for (position, index) in gep.operands().skip(1).enumerate() {
            if position > 0 && ty.kind() == api::LLVMTypeKind::LLVMStructTypeKind {
                let (offset, member) = self.module.member(ty, index.number().unwrap_or(0) as u32);
                (constant, ty) = (constant.wrapping_add(offset as u16), member);
                continue;
            }
            if position > 0 {
                ty = self.module.member(ty, 0).1;
            }
            let stride = self.module.size_of(ty) as u16;
            match index.number().zip(index.ty().bits().filter(|bits| bits % 8 == 0)) {
                Some((number, bits)) => {
                    constant =
                        constant.wrapping_add((sign_extend(number, (bits / 8) as u8) as u16).wrapping_mul(stride));
                }
                None => variable.push((index, stride)),
            }
        }
        (constant, variable)
    }

    /// The numbers that make up a value of this type.
    pub fn leaves(&self, ty: Type<'m>) -> Result<Vec<Leaf>, String> {
        if let Some(bits) = ty.bits().filter(|&bits| bits <= 128) {
            return Ok(vec![Leaf { offset: 0, bits }]);
        }
        if is_double_wide(ty) {
            return Ok(vec![Leaf { offset: 0, bits: 128 }, Leaf { offset: 16, bits: 128 }]);
        }
        let count = ty.member_count().ok_or_else(|| format!("the type `{}` is not supported", ty.to_text()))?;
        let mut all = Vec::new();
        for index in 0..count {
            let (offset, member) = self.module.member(ty, index);
            all.extend(self.leaves(member)?.iter().map(|&leaf| Leaf { offset: leaf.offset + offset as u16, ..leaf }));
        }
        Ok(all)
    }

    pub fn widths(&self, ty: Type<'m>) -> Result<Vec<u8>, String> {
        Ok(self.leaves(ty)?.into_iter().map(Leaf::width).collect())
    }
}

/// Undefined contents may be anything, and zeros take no room in the file.
fn is_zeros(constant: api::Value) -> bool {
    use LLVMValueKind::*;
    matches!(
        constant.kind(),
        LLVMUndefValueValueKind
            | LLVMPoisonValueKind
            | LLVMConstantAggregateZeroValueKind
            | LLVMConstantPointerNullValueKind
    )
}

pub fn unsupported(value: api::Value) -> String {
    format!("the 6502 code generator cannot compile `{}`", value.to_text().trim())
}

fn section(name: &str) -> Result<Section, String> {
    let is = |prefix: &str| name.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    // A fragment without a number comes after all that have one.
    let order = name.split('.').nth(2).and_then(|number| number.parse().ok()).unwrap_or(u16::MAX);
    Ok(match name {
        _ if name.is_empty() || [".data", ".bss", ".rodata", ".text"].into_iter().any(is) => Section::Anywhere,
        _ if [".zp.data", ".zp.rodata", ".zp.bss"].into_iter().any(is) => Section::ZeroPage,
        _ if is(".zp") || is(".zeropage") => Section::ZeroPageNoInit,
        _ if is(".noinit") || is(".ram") => Section::NoInit,
        _ if is(".aligned") => Section::Aligned,
        _ if is(".chr_rom") => Section::ChrRom,
        _ if is(".dpcm") => Section::Dpcm,
        _ if is(".init") => Section::Init(order),
        _ if is(".fini") => Section::Fini(order),
        _ if let Some(Ok(address)) = name
            .strip_prefix(".at.")
            .map(|hex| u16::from_str_radix(&hex.trim_start_matches("0x").replace('_', ""), 16)) =>
        {
            Section::At(address)
        }
        _ if is(".nmi") => Section::Nmi(order),
        _ => return Err(format!("no memory is set aside for the section `{name}`; remove its `link_section`")),
    })
}
