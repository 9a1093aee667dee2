//! The multiply and divide routines against the host's arithmetic.

use std::collections::BTreeSet;
use std::fmt::Write;

use mos_codegen::Goal;

use crate::check::{assert_prints, link, run_linked};

pub fn print(text: &mut String, value: &str, width: usize) {
    for i in 0..width {
        writeln!(text, "{value}_{i}:1 = extract.{i} {value}\n{value}_out{i}:0 = store.volatile {value}_{i} 65529:2")
            .unwrap();
    }
}

/// Runs `body` for every byte `a` from `first`, and for every byte `b`. Each of the `doubts` halves how often it seems to.
fn nested_loops(first: u8, doubts: u8, body: &str) -> String {
    let doubt = |i| format!("z{i}:1 = load.volatile zero+0\nbranch.ult z{i} 9:1 -> sure{i} -> done\nblock sure{i}\n");
    format!(
        "variable zero 1 \"zero\"
        function main 0 1 \"main\"
        block b0
            {}
            jump -> outer {first}:1
        block outer a:1
            jump -> inner 0:1
        block inner b:1
            {body}
            next_b:1 = add b 1:1
            branch.ne next_b 0:1 -> inner next_b -> again
        block again
            next_a:1 = add a 1:1
            branch.ne next_a 0:1 -> outer next_a -> done
        block done
            return 0:1",
        (0..doubts).map(doubt).collect::<String>()
    )
}

/// `body` defines `results`, each with a width, which must come out as `right` says. Returns the routines that it used.
#[track_caller]
fn check<const N: usize>(
    (goal, doubts): (Goal, u8),
    first: u8,
    body: &str,
    results: [(&str, usize); N],
    right: impl Fn(u8, u8) -> [i64; N],
) -> BTreeSet<String> {
    let mut text = format!("{body}\n");
    results.iter().for_each(|&(value, width)| print(&mut text, value, width));
    let all = (first..=255).flat_map(|a| (0..=255).map(move |b| (a, b))).flat_map(|(a, b)| right(a, b));
    let bytes = |(result, &(_, width)): (i64, &(&str, usize))| result.to_le_bytes().into_iter().take(width);
    let expected: Vec<_> = all.zip(results.iter().cycle()).flat_map(bytes).collect();
    let linked = link(&nested_loops(first, doubts, &text), (goal, None)).unwrap();
    run_linked(&linked, &expected, u64::MAX).unwrap_or_else(|fault| panic!("{goal:?}: {}\n{body}", fault.detail));
    linked.labels.into_iter().map(|label| label.name).collect()
}

/// How busy the code seems decides which routine it gets.
const BUSIEST: (Goal, u8) = (Goal::Speed, 0);
const BUSY: (Goal, u8) = (Goal::Speed, 11);
const SMALLEST: (Goal, u8) = (Goal::Size, 0);

#[track_caller]
fn assert_used(used: &BTreeSet<String>, routines: &[&str]) {
    assert!(routines.iter().all(|&routine| used.contains(routine)), "not all of {routines:?} in {used:?}");
}

/// The low bytes of the number, read as signed.
fn signed(number: impl Into<i64>, width: usize) -> i64 {
    number.into() << (64 - 8 * width) >> (64 - 8 * width)
}

#[test]
fn every_pair_of_bytes() {
    let mut used = BTreeSet::new();
    for way in [BUSIEST, BUSY, SMALLEST] {
        let mut each = |first, [unsigned, signed_op]: [&str; 2], right: fn(i64, i64) -> i64| {
            let body = format!(
                "x:2 = zext a\ny:2 = zext b\nsx:2 = sext a\nsy:2 = sext b
                r:1 = {unsigned} b a\nu:2 = {unsigned} y x\ns:2 = {signed_op} sy sx"
            );
            used.extend(check(way, first, &body, [("r", 1), ("u", 2), ("s", 2)], |a, b| {
                [right(b.into(), a.into()), right(b.into(), a.into()), right(signed(b, 1), signed(a, 1))]
            }));
        };
        each(0, ["mul", "mul"], |b, a| b * a);
        each(1, ["udiv", "sdiv"], |b, a| b / a);
        each(1, ["urem", "srem"], |b, a| b % a);
    }
    assert_used(
        &used,
        &["__multiply_by_table_1_1_2", "__multiply_bytes", "__multiply_1_1_2", "__divide_1_1", "__divide_1_1_fast"],
    );
}

#[test]
fn the_square_of_every_word() {
    let body = "w:2 = concat b a\nx:4 = zext w\nsx:3 = sext w\nu:4 = mul x x\ns:3 = mul sx sx";
    let word = |a, b| u16::from_le_bytes([b, a]);
    let right = |a, b| [i64::from(word(a, b)).pow(2), signed(word(a, b), 2).pow(2)];
    assert_used(&check(BUSIEST, 0, body, [("u", 4), ("s", 3)], right), &["__square_2_4", "__square_2_3"]);
}

/// A constant operand gets shifts, a table or a routine of its own. With `first` at 0, this tries every byte or word.
fn by_constants(width: usize, first: u8, constants: impl IntoIterator<Item = u16>) -> BTreeSet<String> {
    let each = constants.into_iter().filter(|&k| signed(k, width) != -1).flat_map(|k| {
        let ops = ["mul", "udiv", "urem", "sdiv", "srem"];
        let lines = ops.map(|op| format!("{op}:{width} = {op} x {k}:{width}\n")).concat();
        let body =
            format!("c:1 = mul a 73:1\nd:1 = xor b c\nall:5 = concat b c d c b\nx:{width} = extract.0 all\n{lines}");
        check(BUSIEST, first, &body, ops.map(|op| (op, width)), |a, b| {
            let c = a.wrapping_mul(73);
            let x = i64::from(u32::from_le_bytes([b, c, b ^ c, c])) & !(-1 << (8 * width));
            let (k, signed_x, signed_k) = (i64::from(k), signed(x, width), signed(k, width));
            [x * k, x / k, x % k, signed_x / signed_k, signed_x % signed_k]
        })
    });
    each.collect()
}

#[test]
fn every_byte_by_every_constant() {
    by_constants(1, 252, 1..=255);
}

const TELLING_CONSTANTS: [u16; 14] = [3, 7, 10, 40, 100, 129, 255, 257, 320, 1000, 10_000, 0x7FFF, 0x8001, 0xFFF6];

#[test]
fn wider_numbers_by_some_constants() {
    assert_used(&by_constants(2, 248, TELLING_CONSTANTS), &["__divide_2_by_10", "__divide_2_by_129"]);
    by_constants(4, 252, TELLING_CONSTANTS);
}

#[test]
#[ignore = "long: `make test-arithmetic`"]
fn every_word_by_many_constants() {
    by_constants(2, 0, (1..=255).chain(TELLING_CONSTANTS));
}

/// Divides each word whose high byte is one of these by every byte but 0.
fn divide_words(high_bytes: impl IntoIterator<Item = u8>) {
    for high in high_bytes {
        let body = format!(
            "z:1 = load.volatile zero+0\nhigh:1 = xor z {high}:1\nw:2 = concat b high\nx:2 = zext a
            quotient:2 = udiv w x\nrest:2 = urem w x"
        );
        let word = |b| i64::from(u16::from_le_bytes([b, high]));
        let right = |a, b| [word(b) / i64::from(a), word(b) % i64::from(a)];
        assert_used(&check(BUSIEST, 1, &body, [("quotient", 2), ("rest", 2)], right), &["__divide_2_1_fast"]);
    }
}

#[test]
fn some_words_by_every_byte() {
    divide_words([0x80, 0xFF]);
}

#[test]
#[ignore = "long: `make test-arithmetic`"]
fn every_word_by_every_byte() {
    divide_words(0..=255);
}

/// Each pair of operand widths has routines of its own.
#[test]
fn edges_and_random_values_of_mixed_widths() {
    const WIDTHS: [usize; 7] = [1, 2, 3, 4, 5, 8, 16];
    const PAIRS: usize = 200;
    let mut rng = fastrand::Rng::with_seed(1);
    for (long, short) in WIDTHS.into_iter().flat_map(|long| WIDTHS.map(|short| (long, short))).filter(|(l, s)| s <= l) {
        let mut operand = |width: usize| {
            let is_edge = rng.bool();
            let byte = |_| if is_edge { [0, 0, 1, 0x7F, 0x80, 0xFF, 0xFF][rng.usize(..7)] } else { rng.u8(..) };
            let bits = u128::from_le_bytes(std::array::from_fn(byte));
            // Numbers near zero, of either sign, take other paths.
            let small = bits >> (128 - 8 * rng.usize(1..=width));
            ([bits, small, small, !small][rng.usize(..4)] & u128::MAX >> (128 - 8 * width)).max(1)
        };
        let (mut table, mut expected, full) = (String::new(), Vec::new(), (long + short).min(16));
        for _ in 0..PAIRS {
            let (a, b) = (operand(long), operand(short));
            let bytes = |value: u128, width| value.to_le_bytes().into_iter().take(width);
            bytes(a, long).chain(bytes(b, short)).for_each(|byte| write!(table, " {byte}").unwrap());
            expected.extend([a.wrapping_mul(b), a / b, a % b].into_iter().flat_map(|result| bytes(result, full)));
            expected.extend(bytes(a.wrapping_mul(b), long));
        }
        let widen = |width| if width < full { "zext" } else { "extract.0" };
        let (stride, size) = (long + short, PAIRS * (long + short));
        let mut text = format!(
            "constant table {size}{table} \"table\"
            function main 0 1 \"main\"
            block b0
                jump -> loop table+0
            block loop first:2
                second:2 = add first {long}:2
                a:{long} = load first
                b:{short} = load second
                x:{full} = {} a
                y:{full} = {} b
                product:{full} = mul x y
                quotient:{full} = udiv x y
                rest:{full} = urem x y
                factor:{long} = extract.0 y
                low:{long} = mul a factor\n",
            widen(long),
            widen(short),
        );
        ["product", "quotient", "rest"].into_iter().for_each(|value| print(&mut text, value, full));
        print(&mut text, "low", long);
        text += &format!(
            "next:2 = add first {stride}:2\nbranch.ne next table+{size} -> loop next -> done\nblock done\nreturn 0:1"
        );
        assert_prints(&format!("{long} and {short} bytes"), &text, &expected);
    }
}
