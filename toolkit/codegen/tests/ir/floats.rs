//! The `f32` routines against the host's arithmetic.

use std::fmt::Write;

use mos_codegen::Goal;
use mos_emu::sim;

use crate::arithmetic::print;
use crate::check::link;

const PAIRS: usize = 5000;

/// Its name, its parameters, the width of its result, and the right result.
type Routine = (&'static str, &'static str, usize, fn(f32, f32) -> u32);

const ROUTINES: [Routine; 14] = [
    ("__add_f32", "a b", 4, |a, b| (a + b).to_bits()),
    ("__multiply_f32", "a b", 4, |a, b| (a * b).to_bits()),
    ("__divide_f32", "a b", 4, |a, b| (a / b).to_bits()),
    ("__compare_f32", "a b", 1, |a, b| a.partial_cmp(&b).map_or(2, |order| u32::from(order as u8))),
    ("__u16_to_f32", "word", 4, |a, _| f32::from(a.to_bits() as u16).to_bits()),
    ("__i16_to_f32", "word", 4, |a, _| f32::from(a.to_bits() as i16).to_bits()),
    ("__u32_to_f32", "a", 4, |a, _| (a.to_bits() as f32).to_bits()),
    ("__i32_to_f32", "a", 4, |a, _| (a.to_bits() as i32 as f32).to_bits()),
    ("__f32_to_u8", "a", 1, |a, _| u32::from(a as u8)),
    ("__f32_to_i8", "a", 1, |a, _| u32::from(a as i8 as u8)),
    ("__f32_to_u16", "a", 2, |a, _| u32::from(a as u16)),
    ("__f32_to_i16", "a", 2, |a, _| u32::from(a as i16 as u16)),
    ("__f32_to_u32", "a", 4, |a, _| a as u32),
    ("__f32_to_i32", "a", 4, |a, _| a as i32 as u32),
];

/// Runs of equal bits make ties and long carries.
fn mantissa(rng: &mut fastrand::Rng) -> u32 {
    let mut shift = || rng.u32(..25);
    let (run, bits) = ((1u32 << shift()).wrapping_sub(1 << shift()), (1 << shift()) >> 1 | (1 << shift()) >> 1);
    [0, !0, run, bits, run ^ bits, rng.u32(..) << rng.u32(..24), rng.u32(..), rng.u32(..)][rng.usize(..8)] & 0x7F_FFFF
}

/// The exponents are often such that a sum cancels, or a product or quotient is at an end of the range.
fn pair(rng: &mut fastrand::Rng) -> [u32; 2] {
    let first =
        [0, 1, 254, 255, rng.i32(120..165), rng.i32(120..165), rng.i32(0..256), rng.i32(0..256)][rng.usize(..8)];
    let related = [first, first, 127 - first, 381 - first, first + 127, first - 127, 0, 255, rng.i32(0..256)];
    let second = related[rng.usize(..9)] + [0, rng.i32(-2..3), rng.i32(-27..28)][rng.usize(..3)];
    let own = mantissa(rng);
    let other = if rng.u8(..4) == 0 { own ^ mantissa(rng) >> rng.u32(..24) } else { mantissa(rng) };
    [(first, own), (second, other)]
        .map(|(exponent, mantissa)| rng.u32(..2) << 31 | (exponent.clamp(0, 255) as u32) << 23 | mantissa)
}

fn program(pairs: &[[u32; 2]]) -> String {
    let size = 8 * pairs.len();
    let mut text = format!("constant table {size}");
    pairs.as_flattened().iter().flat_map(|bits| bits.to_le_bytes()).for_each(|byte| write!(text, " {byte}").unwrap());
    text += " \"table\"\n";
    ROUTINES.iter().for_each(|(name, ..)| writeln!(text, "extern {name} \"{name}\"").unwrap());
    text += "function main 0 1 \"main\"
        block b0
            jump -> loop table+0
        block loop first:2
            second:2 = add first 4:2
            a:4 = load first
            b:4 = load second
            word:2 = extract.0 a\n";
    for (number, (name, params, width, _)) in ROUTINES.into_iter().enumerate() {
        writeln!(text, "c{number}:0 = call.{name} {params}\nr{number}:{width} = result.0 c{number}").unwrap();
        print(&mut text, &format!("r{number}"), width);
    }
    text + &format!("next:2 = add first 8:2\nbranch.ne next table+{size} -> loop next -> done\nblock done\nreturn 0:1")
}

fn check(seed: u64, zero_page_limit: Option<u16>) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let pairs: Vec<_> = (0..PAIRS).map(|_| pair(&mut rng)).collect();
    let linked = link(&program(&pairs), (Goal::Speed, zero_page_limit)).unwrap();
    let run = sim::run(&linked.image, &sim::Options { noise_seed: Some(seed), ..sim::Options::default() }).unwrap();
    assert_eq!(run.end, sim::End::Exit(0));
    let mut output = &run.stdout[..];
    for [a, b] in pairs {
        for (name, params, width, right) in ROUTINES {
            let got = output.split_off(..width).unwrap().iter().rev().fold(0, |high, &low| high << 8 | u32::from(low));
            let right = right(f32::from_bits(a), f32::from_bits(b));
            // The bits of a NaN are not specified.
            let are_nans = params == "a b" && [got, right].into_iter().all(|bits| f32::from_bits(bits).is_nan());
            assert!(got == right || are_nans, "{name} of {a:#010x} and {b:#010x} is {right:#x}, not {got:#x}");
        }
    }
}

#[test]
fn some_pairs() {
    check(0, None);
    check(1, Some(8));
}

#[test]
#[ignore = "long: `make test-arithmetic`"]
fn ten_million_pairs() {
    (2..2002).for_each(|seed| check(seed, None));
}
