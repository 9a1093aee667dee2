//! `f32` arithmetic, exactly as IEEE 754 has it.
//!
//! `compiler_builtins` works in 32-bit words, and takes about three times the cycles and bytes.

mod convert;

use self::convert::{from_long, from_word, to_integer};
use super::divide::{self, Operands};
use super::{Definition, Meaning, each, multiply};
use crate::ir::{Program, mask, sign_extend};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Float {
    Add,
    Multiply,
    Divide,
    /// Gives -1, 0 or 1, or [`UNORDERED`].
    Compare,
    /// The width is 2 or 4 bytes.
    FromInteger {
        width: u8,
        is_signed: bool,
    },
    /// As `as` does. The width is 1, 2 or 4 bytes.
    ToInteger {
        width: u8,
        is_signed: bool,
    },
}

const UNORDERED: u8 = 2;
const BIAS: u8 = 127;
const PACK: &str = include_str!("pack.s");

impl Float {
    pub fn all() -> impl Iterator<Item = Self> {
        let integers = [1, 2, 4].into_iter().flat_map(|width| [(width, false), (width, true)]);
        let from = integers.clone().skip(2).map(|(width, is_signed)| Self::FromInteger { width, is_signed });
        let to = integers.map(|(width, is_signed)| Self::ToInteger { width, is_signed });
        [Self::Add, Self::Multiply, Self::Divide, Self::Compare].into_iter().chain(from).chain(to)
    }

    pub fn name(self) -> String {
        let integer = |width: u8, is_signed: bool| format!("{}{}", if is_signed { 'i' } else { 'u' }, 8 * width);
        match self {
            Self::FromInteger { width, is_signed } => format!("__{}_to_f32", integer(width, is_signed)),
            Self::ToInteger { width, is_signed } => format!("__f32_to_{}", integer(width, is_signed)),
            _ => format!("__{self:?}_f32").to_lowercase(),
        }
    }

    pub fn evaluate(self, args: &[u128]) -> u128 {
        let arg = |i: usize| f32::from_bits(args[i] as u32);
        let result = match self {
            Self::Add => arg(0) + arg(1),
            Self::Multiply => arg(0) * arg(1),
            Self::Divide => arg(0) / arg(1),
            Self::Compare => return arg(0).partial_cmp(&arg(1)).map_or(UNORDERED, |order| order as u8).into(),
            Self::FromInteger { width, is_signed: true } => sign_extend(args[0], width) as f32,
            Self::FromInteger { .. } => args[0] as f32,
            Self::ToInteger { width, is_signed } => {
                let greatest = (mask(width) >> u8::from(is_signed)) as i128;
                return (arg(0) as i128).clamp(if is_signed { !greatest } else { 0 }, greatest) as u128 & mask(width);
            }
        };
        result.to_bits().into()
    }
}

pub fn provide(program: &mut Program, routine: Float) {
    const LEFT: (&str, u8) = ("left", 4);
    const RIGHT: (&str, u8) = ("right", 4);
    const EXPONENTS: [(&str, u8); 4] = [("first", 1), ("second", 1), ("bias", 1), ("kind", 1)];
    let mut define = |slots: &[_], params: &[_], result, text: &str| {
        let meaning = Meaning::Float(routine);
        Definition { meaning, slots, params, results: &[result], text }.provide(program, &routine.name());
    };
    match routine {
        Float::Add => {
            let slots = [LEFT, RIGHT, ("unlike", 1), ("lesser", 1)];
            define(&slots, &[LEFT, RIGHT], LEFT, &[include_str!("add.s"), PACK].concat())
        }
        Float::Multiply => {
            let slots = [&[LEFT, ("right", 6)], &EXPONENTS[..]].concat();
            define(&slots, &[LEFT, RIGHT], LEFT, &scaled(false, &multiply_mantissas()))
        }
        Float::Divide => {
            let slots = [&[LEFT, RIGHT, ("quotient", 3)], &EXPONENTS[..]].concat();
            define(&slots, &[LEFT, RIGHT], LEFT, &scaled(true, &divide_mantissas()))
        }
        Float::Compare => define(&[LEFT, RIGHT], &[LEFT, RIGHT], ("A", 1), &compare()),
        Float::FromInteger { width: 2, is_signed } => define(&[LEFT], &[("AY", 2)], LEFT, &from_word(is_signed)),
        Float::FromInteger { is_signed, .. } => define(&[LEFT, ("low", 1)], &[LEFT], LEFT, &from_long(is_signed)),
        Float::ToInteger { width, is_signed } => {
            define(&[LEFT, ("whole", width)], &[LEFT], ("whole", width), &to_integer(width, is_signed))
        }
    }
}

/// All of a multiply or divide but the work on the mantissas. Dividing by zero is multiplying by infinity.
fn scaled(is_division: bool, work: &str) -> String {
    let unpack = |name: &str, is_divisor: bool| {
        let [zero, infinite, step] = if is_divisor { ["2", "1", "inc"] } else { ["1", "2", "dec"] };
        let names = [("@", name), ("ZERO", zero), ("INFINITE", infinite), ("NAN", "3"), ("STEP", step)];
        names.iter().fold(include_str!("unpack.s").to_owned(), |text, (from, to)| text.replace(from, to))
    };
    // A divisor's exponent is complemented, which adds 255. A product of mantissas has two bits before its point.
    let (bias, second) = match is_division {
        true => (BIAS + 1, "txa\neor #$ff\nsta second"),
        false => (BIAS + 3, "stx second"),
    };
    format!(
        "lda #{bias}\nsta bias\nlda #0\nsta kind\n{}stx first\n{}{second}\n\
         lda left+3\neor right+3\nsta left+3\nlda kind\nbne unusual\n{work}{}{PACK}",
        unpack("left", false),
        unpack("right", is_division),
        include_str!("scale.s"),
    )
}

/// Round numbers end in bytes of zero, which need no steps.
fn multiply_mantissas() -> String {
    let skips = each(0..2, "ldx right+@\nbne byte@");
    let [clear, steps] =
        multiply::shift_and_add(3, 3, 6).map(|text| text.replace("product", "right").replace("factor", "left"));
    format!("{clear}{skips}beq byte2\n{steps}{}", include_str!("product.s"))
}

/// The first byte has nine steps, so its leading one falls off the top.
fn divide_mantissas() -> String {
    let operands = Operands { rest: "left", divisor: "right", width: 3 };
    format!(
        "lda #0\n{}ldx #2\nldy #9\n{}lda left+2\nbcs subtract3\ndec bias\nbcc step3\n{}{}",
        each(0..3, "sta quotient+@"),
        each(0..3, "lda left+@\nsbc right+@").replacen("sbc", "cmp", 1),
        divide::steps(operands),
        include_str!("quotient.s"),
    )
}

/// Carry is set if the number is a NaN.
fn test_for_nan(name: &str) -> String {
    format!("lda {name}\ncmp #1\nlda {name}+1\nsbc #0\nlda {name}+2\nsbc #$80\nlda {name}+3\nora #$80\nsbc #$ff\n")
}

fn compare() -> String {
    let check =
        |name: &str| format!("lda {name}+3\nasl a\ncmp #$fe\nbne 1f\n{}bcs unordered\n1:\n", test_for_nan(name));
    let differ = each((0..4).rev(), "lda left+@\ncmp right+@\nbne differ");
    let any_bits = each(0..3, "ora left+@\nora right+@");
    format!(
        "{}{}lda left+3\neor right+3\nbmi unlike\n{differ}lda #0\nrts\nunordered: lda #{UNORDERED}\nrts\n\
         unlike: lda left+3\nora right+3\nasl a\n{any_bits}beq 1f\n\
         differ: ror a\neor left+3\nasl a\nlda #1\nbcs 1f\nlda #$ff\n1: rts",
        check("left"),
        check("right"),
    )
}
