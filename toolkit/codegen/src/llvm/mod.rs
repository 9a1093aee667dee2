//! The front of the compiler: runs LLVM's passes on the bitcode and imports the result.

mod api;
mod assembly;
mod body;
mod double_wide;
mod floats;
mod globals;
mod intrinsics;
mod kept_calls;
mod lifetimes;
mod pipeline;
mod substitutes;
mod vtables;

use std::collections::BTreeSet;
use std::path::Path;

use self::api::{Context, Module};
use self::globals::Importer;
use crate::ir::{Program, SymbolKind};
use crate::{Error, Inputs, Options, runtime};

/// Imports the program, and all that it needs of the run-time library and `compiler_builtins`.
pub fn import(inputs: &Inputs, options: &Options) -> Result<Program, Error> {
    let context = Context::new(pipeline::LLVM_OPTIONS);
    let mut importer = Importer::new(options.platform);
    let main = importer.program.symbols.named("main");
    importer.program.roots.push(main);

    let module = context.load(&inputs.program, |_| true)?;
    substitutes::substitute(&context, &module, &inputs.builtins)?;
    pipeline::optimise(&module, options.goal, |name| name == "main" || runtime::calls_back(name))?;
    dump(&module, options.dump_dir.as_deref())?;
    importer.import(&module)?;

    // Importing turns float arithmetic into calls, so builtins can need further builtins.
    let mut sought = BTreeSet::new();
    loop {
        runtime::define_missing(&mut importer.program, options);
        let program = &importer.program;
        let undefined =
            program.reachable().0.into_iter().filter(|&s| matches!(program.symbols[s].kind, SymbolKind::Undefined));
        let wanted: BTreeSet<_> =
            undefined.map(|s| program.symbols[s].name.clone()).filter(|name| sought.insert(name.clone())).collect();
        if wanted.is_empty() || inputs.builtins.is_empty() {
            return Ok(importer.program);
        }
        let module = context.load(&inputs.builtins, |name| wanted.contains(name))?;
        pipeline::optimise(&module, options.goal, |name| wanted.contains(name))?;
        importer.import(&module)?;
    }
}

fn dump(module: &Module, folder: Option<&Path>) -> Result<(), Error> {
    folder.map_or(Ok(()), |folder| crate::write_dump(folder, "00-llvm.ll", &module.to_text()))
}
