//! Swaps the parts of `core` that read text a word at a time for byte loops, from `toolkit/mos-c`.

use super::api::{Context, Module};
use super::globals::demangled;
use crate::Error;

const SUBSTITUTES: [(&str, &str); 3] = [
    ("core::slice::memchr::memchr_aligned", "__find_byte"),
    ("core::slice::memchr::memrchr", "__find_last_byte"),
    ("core::str::count::do_count_chars", "__count_chars"),
];

pub fn substitute(context: &Context, module: &Module, builtins: &[Vec<u8>]) -> Result<(), Error> {
    let with_substitute = |function| {
        let name = demangled(function);
        SUBSTITUTES.into_iter().find(|&(original, _)| original == name).map(|(_, substitute)| (function, substitute))
    };
    let found: Vec<_> = module.functions().filter_map(with_substitute).collect();
    if found.is_empty() {
        return Ok(());
    }
    module.absorb(context.load(builtins, |name| found.iter().any(|&(_, substitute)| substitute == name))?)?;
    for (original, name) in found {
        if let Some(substitute) = module.function(name) {
            original.replace_function(substitute);
        }
    }
    Ok(())
}
