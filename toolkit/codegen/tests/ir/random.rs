//! Seeded random programs. One that fails is shrunk and saved in the form of `tests/cases`.

use std::collections::BTreeSet;
use std::ops::Range;
use std::panic::catch_unwind;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;
use std::{env, fs, thread};

use mos_codegen::Goal;

use crate::cases::with_output;
use crate::check::{Build, Fault, Kind, blame, interpreted, run, run_with_each_limit};
use crate::generator::generate;

#[test]
fn a_few_hundred_seeds() {
    sweep(0..600);
}

#[test]
#[ignore = "long: `make sweep`"]
fn long_sweep() {
    let seeds = env::var("SEEDS").expect("SEEDS is set");
    let (first, end) = seeds.split_once("..").expect("SEEDS is a range such as 200..1000");
    sweep(first.parse().unwrap()..end.parse().unwrap());
}

fn sweep(seeds: Range<u64>) {
    const MOST_FAILURES: usize = 8;
    let (next, failed, start) = (AtomicU64::new(seeds.start), Mutex::new(Vec::new()), Instant::now());
    let work = || {
        while let seed = next.fetch_add(1, Ordering::Relaxed)
            && seed < seeds.end
            && failed.lock().unwrap().len() < MOST_FAILURES
        {
            if !catch_unwind(|| passes(seed)).unwrap_or(false) {
                failed.lock().unwrap().push(seed);
            }
            if (seed + 1).is_multiple_of(5_000) {
                eprintln!("at seed {} after {:.0?}", seed + 1, start.elapsed());
            }
        }
    };
    thread::scope(|scope| (0..thread::available_parallelism().unwrap().get()).for_each(|_| drop(scope.spawn(work))));
    let failed = failed.into_inner().unwrap();
    assert!(failed.is_empty(), "these seeds fail: {failed:?}");
    eprintln!("seeds {seeds:?} pass in {:.0?}", start.elapsed());
}

fn passes(seed: u64) -> bool {
    let text = generate(seed, &BTreeSet::new()).text;
    let expected = interpreted(&text);
    let mut cycle_limit = 10_000_000_000;
    for goal in [Goal::Reference, if seed % 3 == 2 { Goal::Size } else { Goal::Speed }] {
        match run_with_each_limit(&text, goal, &expected, cycle_limit) {
            // A limit keeps the shrinking of an endless loop quick. The goal `size` can be many times slower.
            Ok(cycles) => cycle_limit = cycles * 100 + 1_000_000,
            Err((_, fault)) if goal == Goal::Reference && is_too_large(&fault, &text) => {
                eprintln!("seed {seed} fits in memory only when optimised");
            }
            Err((build, fault)) => {
                let text = shrink(seed, build, fault.kind, cycle_limit);
                let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("seed-{seed}.ir"));
                fs::write(&path, with_output(&text, &interpreted(&text))).unwrap();
                fs::write(path.with_extension("txt"), blame(&text, build)).unwrap();
                eprintln!("seed {seed}, {build:?}: {}; shrunk to {}", fault.detail, path.display());
                return false;
            }
        }
    }
    true
}

/// Only a program of hundreds of statements has that excuse.
fn is_too_large(fault: &Fault, text: &str) -> bool {
    (fault.kind == Kind::Overflow || fault.detail.contains("more RAM than there is")) && text.lines().count() > 1000
}

/// Leaves out one part after another, for as long as the fault stays.
fn shrink(seed: u64, build: Build, kind: Kind, cycle_limit: u64) -> String {
    let cycle_limit = cycle_limit.min(20_000_000);
    let mut left_out = BTreeSet::new();
    let mut best = generate(seed, &left_out);
    loop {
        let before = left_out.len();
        for part in best.parts.clone() {
            if !best.parts.contains(&part) {
                continue;
            }
            left_out.insert(part);
            let smaller = generate(seed, &left_out);
            match run(&smaller.text, build, &interpreted(&smaller.text), cycle_limit) {
                Err(fault) if fault.kind == kind => best = smaller,
                _ => drop(left_out.remove(&part)),
            }
        }
        if left_out.len() == before {
            return best.text;
        }
    }
}
