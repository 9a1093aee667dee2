//! Which of LLVM's passes run.
//!
//! The stock pipelines assume registers and caches: they unroll, vectorise, widen byte counters and flatten
//! branches into arithmetic. This one keeps only the scalar clean-ups that also pay on a 6502.

use super::api::Module;
use super::globals::demangled;
use super::kept_calls::keep_large_functions;
use super::vtables::devirtualise;
use crate::{Error, Goal};

pub const LLVM_OPTIONS: &[&str] = &[
    // These replace loops with wide multiplies and divides, or with tables.
    "-replexitval=never",
    "-indvars-predicate-loops=false",
    "-disable-loop-idiom-hashrecognize",
    // Keeps `i < n` from becoming `i != n`, which says less about the range of `i`.
    "-disable-lftr",
    // Carrying a value round a loop costs more than computing or loading it again.
    "-enable-pre=false",
    // It often leaves the stores, and the variable is then carried twice. Our `promote` sees more.
    "-disable-licm-promotion",
    // Only the tiny loops of `array::map` and the like, so that their arrays can become values.
    "-unroll-full-max-count=4",
    "-unroll-threshold=30",
    "-unroll-max-percent-threshold-boost=100",
    "-unroll-allow-peeling=false",
    "-unroll-max-upperbound=0",
    "-inline-threshold=75",
    "-inlinehint-threshold=150",
];

/// The code that turns any kind of range into two indices is long, and all but a line of it folds away.
const RANGE_INLINE_THRESHOLD: &str = "400";

/// Optimises the module as a whole program, of which only `keep`'s symbols are seen from outside.
pub fn optimise(module: &Module, goal: Goal, keep: impl Fn(&str) -> bool) -> Result<(), Error> {
    module.make_bytes_the_only_native_width();
    module.definitions().for_each(|global| global.set_exported(keep(&global.name())));
    for function in module.functions().filter(|&function| demangled(function).starts_with("core::slice::index::")) {
        function.set_attribute("function-inline-threshold", RANGE_INLINE_THRESHOLD);
    }
    let [first, middle, last] = passes(goal);
    module.run_passes(&first)?;
    for (round, passes) in [&middle, &last, &last].into_iter().enumerate() {
        // Only now are the vtables of unread panic messages gone.
        if round == 2 && !devirtualise(module) {
            break;
        }
        if goal == Goal::Size {
            keep_large_functions(module, round > 0);
        }
        module.run_passes(passes)?;
    }
    Ok(())
}

/// A first tidying, then rounds that each inline.
fn passes(goal: Goal) -> [String; 3] {
    let cfg = "simplifycfg<no-speculate-blocks>";
    let combine = "instcombine<no-verify-fixpoint>";
    let licm = "licm<no-allowspeculation>";
    let unroll = if goal == Goal::Size { "" } else { ",loop-unroll-full" };
    let function = format!(
        "sroa,early-cse<memssa>,jump-threading,correlated-propagation,{cfg},{combine},reassociate,\
         loop-mssa(loop-simplifycfg,{licm},loop-rotate),{combine},loop(loop-idiom,indvars,loop-deletion{unroll}),\
         loop-mssa({licm},simple-loop-unswitch),constraint-elimination,sroa,gvn,sccp,bdce,{combine},\
         jump-threading,correlated-propagation,adce,memcpyopt,dse,{cfg},{combine}"
    );
    let inline = format!("cgscc(devirt<4>(inline,function-attrs,argpromotion,function({function})))");
    let prune = "ipsccp,globalopt,deadargelim,globaldce";
    // Once its variables are values, a loop with a `continue` would be made two nested loops.
    let first = format!("globaldce,always-inline,function(lower-expect,loop-simplify,sroa,early-cse,{cfg}),{prune}");
    // The second round removes the panic messages that the first showed nobody reads.
    let last = format!(
        "{inline},{prune},constmerge,\
         function(lower-constant-intrinsics,{function},simplifycfg<no-speculate-blocks;switch-to-lookup>),globaldce"
    );
    [first, format!("{inline},{prune}"), last]
}
