//! Builds one program in every way and compares what it prints.

use std::panic::{AssertUnwindSafe, catch_unwind};

use mos_codegen::{End, Error, Generated, Goal, Linked, Options, Platform, interpret_text};
use mos_emu::sim;

/// A goal and a limit on the zero page.
pub type Build = (Goal, Option<u16>);

const ZERO_PAGE_LIMITS: [Option<u16>; 2] = [None, Some(8)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Panic,
    Refused,
    Endless,
    /// The stack met the program, which the run-time library reports with `abort`.
    Overflow,
    WrongRun,
}

#[derive(Debug)]
pub struct Fault {
    pub kind: Kind,
    pub detail: String,
}

pub fn interpreted(text: &str) -> Vec<u8> {
    let outcome = interpret_text(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert_eq!(outcome.end, End::Exit(0), "{text}");
    outcome.output
}

fn options((goal, zero_page_limit): Build) -> Options {
    Options { zero_page_limit, ..Options::new(Platform::Sim, goal) }
}

/// Returns the cycles that the program took to print `expected`.
pub fn run(text: &str, build: Build, expected: &[u8], cycle_limit: u64) -> Result<u64, Fault> {
    run_linked(&link(text, build)?, expected, cycle_limit)
}

fn caught<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(work))
        .map_err(|_| Fault { kind: Kind::Panic, detail: "the code generator panicked".into() })?
        .map_err(|error| Fault { kind: Kind::Refused, detail: error.to_string() })
}

pub fn link(text: &str, build: Build) -> Result<Linked, Fault> {
    caught(|| Generated::from_text(text, &options(build))?.link(&options(build)))
}

/// Compiles once, and runs with all the zero page and with almost none. Returns the most cycles.
pub fn run_with_each_limit(text: &str, goal: Goal, expected: &[u8], cycle_limit: u64) -> Result<u64, (Build, Fault)> {
    let generated =
        caught(|| Generated::from_text(text, &options((goal, None)))).map_err(|fault| ((goal, None), fault))?;
    ZERO_PAGE_LIMITS.into_iter().try_fold(0, |most, limit| {
        let linked = caught(|| generated.clone().link(&options((goal, limit))));
        let cycles = linked.and_then(|linked| run_linked(&linked, expected, cycle_limit));
        cycles.map(|cycles| cycles.max(most)).map_err(|fault| ((goal, limit), fault))
    })
}

pub fn run_linked(linked: &Linked, expected: &[u8], cycle_limit: u64) -> Result<u64, Fault> {
    let settings = sim::Options { cycle_limit, noise_seed: Some(1), profile: false };
    let run = sim::run(&linked.image, &settings).expect("a simulator image");
    if run.end == sim::End::Exit(0) && run.stdout == expected {
        return Ok(run.cycles);
    }
    let at = run.stdout.iter().zip(expected).take_while(|(got, right)| got == right).count();
    let detail = format!("{:?}; byte {at} is {:?}, not {:?}", run.end, run.stdout.get(at), expected.get(at));
    let is_in_abort = |pc: u16| {
        linked.labels.iter().any(|label| label.name == "abort" && pc.wrapping_sub(label.address) < label.size)
    };
    let kind = match run.end {
        sim::End::CycleLimit { .. } => Kind::Endless,
        sim::End::Abort { pc, .. } if is_in_abort(pc) && at == run.stdout.len() => Kind::Overflow,
        _ => Kind::WrongRun,
    };
    Err(Fault { kind, detail })
}

/// Names the stage that breaks the program.
pub fn blame(text: &str, build: Build) -> String {
    let options = Options { interpret_stages: true, ..options(build) };
    match caught(|| Generated::from_text(text, &options)?.link(&options)) {
        Ok(linked) => format!("every stage interprets alike, so look at the listing:\n{}", linked.listing),
        Err(fault) => fault.detail,
    }
}

#[track_caller]
pub fn assert_prints(name: &str, text: &str, expected: &[u8]) {
    for goal in [Goal::Reference, Goal::Speed, Goal::Size] {
        if let Err((build, fault)) = run_with_each_limit(text, goal, expected, 2_000_000_000) {
            panic!("{name}, {build:?}: {}", fault.detail);
        }
    }
}
