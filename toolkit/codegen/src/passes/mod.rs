//! The stages between import and instruction selection, in the order that they run.

mod addressing;
mod arithmetic;
mod best_so_far;
mod carry_tests;
mod contents;
mod control;
mod dead_code;
mod derived_params;
mod edge_accesses;
mod exit_tests;
mod fixed_places;
mod flags;
mod forward;
mod headers;
mod hoist_checks;
mod indices;
mod inline;
mod layout;
mod literal_arrays;
mod loads;
mod loop_copies;
mod loops;
mod memory;
mod motion;
mod narrow;
mod nests;
mod outcomes;
mod page_pointers;
mod pages;
mod peel;
mod products;
mod promote;
mod rare_users;
mod rebase;
mod resolve;
mod rotate;
mod rows;
mod saved_values;
mod short_runs;
mod sign_tests;
mod simplify;
mod sink;
mod specialise;
mod split;
mod ssa;
mod stack_locals;
mod strides;
mod tables;
mod threading;
mod unroll;
mod whole_program;

use cranelift_entity::SecondaryMap;
pub use dead_code::remove_dead_code;
pub use saved_values::MAX_PUSHED;

use crate::analysis::call_graph::CallGraph;
use crate::analysis::cfg::Cfg;
use crate::analysis::frequency::Frequencies;
use crate::analysis::ranges::{Ranges, Summaries};
use crate::analysis::work;
use crate::ir::{Block, Function, Program, Symbol};
use crate::{Error, Goal, Options};

/// What a pass knows beyond its function's body.
pub struct Scope<'a> {
    pub program: &'a mut Program,
    pub options: &'a Options,
    summaries: &'a Summaries,
    name: Symbol,
    /// How often the function is expected to be called.
    calls: f32,
    is_recursive: bool,
    /// The cycles that a byte must save to be worth adding.
    byte_price: f32,
}

impl Scope<'_> {
    fn ranges(&self, f: &Function) -> Ranges {
        Ranges::new(f, self.name, &self.program.symbols, self.summaries)
    }

    /// How often each block is expected to run, as far as the goal cares.
    fn runs(&self, f: &Function) -> SecondaryMap<Block, f32> {
        let mut runs = Frequencies::new(f, &Cfg::new(f)).block;
        runs.values_mut().for_each(|runs| *runs *= if self.options.goal == Goal::Speed { self.calls } else { 0.0 });
        runs
    }
}

/// A block that runs this often is worth making faster at the price of bytes.
const HOT_RUNS: f32 = 8.0;

type Pass = fn(&mut Scope, &mut Function);

enum Step {
    /// Every goal needs it.
    Lower(Pass),
    /// [`Goal::Reference`] leaves it out.
    Improve(Pass),
    Program(fn(&mut Program, &mut Summaries, &Options) -> Result<(), Error>),
    ImproveProgram(fn(&mut Program, &mut Summaries, &Options)),
}

use Step::{Improve, ImproveProgram, Lower};

const STAGES: &[(&str, Step)] = &[
    ("resolve", Step::Program(resolve::resolve_calls)),
    ("literal-arrays", Improve(literal_arrays::make_constant)),
    ("stack-locals", Step::Program(stack_locals::move_locals_to_stack)),
    ("flags", Improve(flags::branch_on_flags)),
    ("control", Lower(control::expand_control)),
    ("rotate", Improve(rotate::rotate_loops)),
    ("strides", Improve(strides::compare_with_end)),
    ("entries", Improve(headers::join_entries)),
    ("derived-params", Improve(derived_params::derive_params)),
    ("two-trips", Improve(exit_tests::count_two_trips)),
    ("equality-tests", Improve(exit_tests::test_for_equality)),
    ("motion", Improve(motion::move_code)),
    ("inline", ImproveProgram(inline::inline_busy_calls)),
    ("constants", ImproveProgram(whole_program::propagate_constants)),
    ("captures", ImproveProgram(fixed_places::propagate_stored_constants)),
    ("specialise", ImproveProgram(specialise::specialise)),
    ("null-tests", Improve(threading::settle_null_tests)),
    ("best-so-far", Improve(best_so_far::carry_loaded_values)),
    ("edge-loads", Improve(edge_accesses::load_on_edges)),
    ("edge-stores", Improve(edge_accesses::store_on_edges)),
    ("fields", ImproveProgram(layout::split_fields)),
    ("planes", ImproveProgram(layout::split_planes)),
    ("forward", Improve(forward::forward_loads)),
    ("contents", ImproveProgram(contents::bound_contents)),
    ("promote", ImproveProgram(promote::promote_variables)),
    ("whole-program", ImproveProgram(whole_program::propagate_ranges)),
    ("forward", Improve(forward::forward_loads)),
    ("peel", Improve(peel::peel_first_trips)),
    ("threading", Improve(threading::thread_within_trips)),
    ("nests", Improve(nests::restore_nests)),
    ("stepped-ranges", Improve(rotate::rotate_stepped_ranges)),
    ("entries", Improve(headers::join_entries)),
    ("differences", Improve(narrow::mark_exact_differences)),
    ("narrow", Improve(narrow::narrow)),
    ("region-tables", Improve(tables::tabulate_regions)),
    ("unroll-short", Improve(unroll::unroll_short_loops)),
    ("unrolled-locals", ImproveProgram(fixed_places::forward_locals)),
    ("short-runs", Improve(short_runs::copy_for_short_runs)),
    ("narrow", Improve(narrow::narrow)),
    ("hoist-checks", Improve(hoist_checks::hoist_checks)),
    ("clamped-tests", Improve(exit_tests::clamp_bounds)),
    ("room-tests", Improve(strides::compare_with_last_start)),
    ("loops", Improve(loops::rewrite_counters)),
    ("products", Improve(products::step_pointers)),
    ("rows", Improve(rows::guess_rows)),
    ("pages", Improve(pages::split_by_pages)),
    ("copies", Improve(memory::restore_copies)),
    ("memory", Lower(memory::expand_memory)),
    ("division-tables", Improve(tables::tabulate_divisions)),
    ("arithmetic", Lower(arithmetic::expand_arithmetic)),
    ("control", Lower(control::expand_control)),
    ("threading", Improve(threading::thread_all)),
    ("narrow", Improve(narrow::narrow)),
    ("outcomes", Improve(outcomes::remember_outcomes)),
    ("unroll-long", Improve(unroll::unroll_long_loops)),
    ("addressing", Lower(addressing::choose_addressing)),
    ("motion", Improve(motion::move_code)),
    ("table-loads", Improve(forward::share_table_loads)),
    ("indices", Improve(indices::step_indices)),
    ("pairs", Improve(unroll::pair_trips)),
    ("tables", Improve(tables::tabulate_expressions)),
    ("sign-tests", Improve(sign_tests::drop_sign_tests)),
    ("exit-values", Improve(exit_tests::pass_bounds_out)),
    ("loop-tests", Improve(exit_tests::rewrite_tests)),
    ("motion", Improve(motion::move_code_finally)),
    ("below-tests", Improve(exit_tests::test_for_below)),
    ("wide-tests", Improve(exit_tests::order_wide_tests)),
    ("rebase", Improve(rebase::rebase_sums)),
    ("split", Step::Program(split::split_into_bytes)),
    ("carries", Improve(carry_tests::use_carries)),
    ("page-pointers", Improve(page_pointers::keep_pages)),
    ("sink", Improve(sink::sink_bytes)),
    ("loads", Improve(loads::load_where_used)),
    ("saved-values", Step::Program(saved_values::save_values)),
];

/// Runs every stage, and shows `observe` the program after each.
pub fn run(
    program: &mut Program,
    options: &Options,
    mut observe: impl FnMut(&str, &Program) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut summaries = Summaries::default();
    let improve = options.goal != Goal::Reference;
    // Most stages leave most functions as they were.
    let mut tidy = SecondaryMap::<Symbol, u64>::new();
    let mut calls = None;
    for (stage, step) in STAGES {
        match step {
            Step::Program(pass) => pass(program, &mut summaries, options)?,
            Improve(_) | ImproveProgram(_) if !improve => continue,
            ImproveProgram(pass) => pass(program, &mut summaries, options),
            Lower(pass) | Improve(pass) => {
                let (graph, calls, byte_price) = calls.get_or_insert_with(|| {
                    let graph = CallGraph::new(program);
                    let counts = graph.call_counts(program);
                    let byte_price = work::byte_price(program, &counts);
                    (graph, counts, byte_price)
                });
                for (name, mut f) in std::mem::take(&mut program.functions) {
                    pass(
                        &mut Scope {
                            program,
                            options,
                            summaries: &summaries,
                            name,
                            calls: calls[name],
                            is_recursive: graph.is_recursive(name),
                            byte_price: *byte_price,
                        },
                        &mut f,
                    );
                    program.functions.insert(name, f);
                }
            }
        }
        let mut is_changed = matches!(step, Step::Program(_));
        for (&name, f) in &mut program.functions {
            if f.fingerprint() != tidy[name] {
                if improve {
                    simplify::simplify(f)
                } else {
                    remove_dead_code(f)
                }
                (tidy[name], is_changed) = (f.fingerprint(), true);
            }
        }
        if is_changed {
            program.remove_unreachable_code();
            calls = None;
        }
        observe(stage, program)?;
    }
    Ok(())
}
