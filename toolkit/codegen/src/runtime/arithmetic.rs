//! Multiply and divide routines, written out for exactly the widths that a program uses.

use super::divide::{divide, divide_by};
use super::multiply::{
    add_quarter_squares, multiply_by_table, multiply_bytes_by_table, multiply_low, shift_and_add, square_word,
};
use super::{Definition, Meaning};
use crate::ir::{Program, Symbol};

/// Widths are in bytes, and all operands are unsigned.
#[derive(Clone, Copy, Debug)]
pub enum Arithmetic {
    /// About twice as fast, for a kilobyte of tables.
    MultiplyByTable {
        short: u8,
        long: u8,
        product: u8,
    },
    /// From the same tables, to three or four bytes.
    SquareWord {
        product: u8,
    },
    /// Written out, which is a third faster.
    MultiplyBytes,
    Multiply {
        short: u8,
        long: u8,
        product: u8,
    },
    /// The product is no wider than the longer factor, which saves most of the shifts.
    MultiplyLow {
        short: u8,
        long: u8,
        /// Small numbers of either sign get loops of their own.
        is_busy: bool,
    },
    Divide {
        dividend: u8,
        divisor: u8,
        /// Small divisors get loops of their own, which for a dividend of one or two bytes are written out.
        is_busy: bool,
    },
    /// About three times as fast, for nine bytes of code a bit.
    DivideBy {
        dividend: u8,
        number: u8,
    },
}

pub fn arithmetic_routine(program: &mut Program, routine: Arithmetic) -> Symbol {
    match routine {
        Arithmetic::MultiplyByTable { short: 1, long: 1, product } => {
            add_quarter_squares(program);
            Definition {
                meaning: Meaning::Multiply,
                slots: &[("right", 1), ("low", 1)],
                params: &[("A", 1), ("right", 1)],
                results: &[(if product == 1 { "A" } else { "YA" }, product)],
                text: &multiply_bytes_by_table(product),
            }
            .provide(program, &format!("__multiply_by_table_1_1_{product}"))
        }
        Arithmetic::MultiplyByTable { short, long, product } => {
            add_quarter_squares(program);
            Definition {
                meaning: Meaning::Multiply,
                slots: &[("left", short), ("right", long), ("product", product), ("lows", 2), ("highs", 2), ("low", 1)],
                params: &[("left", short), ("right", long)],
                results: &[("product", product)],
                text: &multiply_by_table(short, long, product),
            }
            .provide(program, &format!("__multiply_by_table_{short}_{long}_{product}"))
        }
        Arithmetic::SquareWord { product } => {
            add_quarter_squares(program);
            Definition {
                meaning: Meaning::Square,
                slots: &[("product", product), ("lows", 2), ("highs", 2), ("low", 1)],
                params: &[("YX", 2)],
                results: &[("product", product)],
                text: &square_word(product),
            }
            .provide(program, &format!("__square_2_{product}"))
        }
        Arithmetic::MultiplyBytes => Definition {
            meaning: Meaning::Multiply,
            slots: &[("low", 1), ("factor", 1)],
            params: &[("A", 1), ("factor", 1)],
            results: &[("XA", 2)],
            text: &format!(
                "lsr a\nsta low\nlda #0\n{}ldx low\nrts",
                "bcc 1f\nclc\nadc factor\n1: ror a\nror low\n".repeat(8)
            ),
        }
        .provide(program, "__multiply_bytes"),
        Arithmetic::Multiply { short, long, product } => Definition {
            meaning: Meaning::Multiply,
            slots: &[("product", short + long), ("factor", long)],
            params: &[("product", short), ("factor", long)],
            results: &[("product", product)],
            text: &(shift_and_add(short, long, product).concat() + "rts"),
        }
        .provide(program, &format!("__multiply_{short}_{long}_{product}")),
        Arithmetic::MultiplyLow { short, long, is_busy } => Definition {
            meaning: Meaning::Multiply,
            slots: &[("left", short), ("right", long), ("product", long)],
            params: &[("left", short), ("right", long)],
            results: &[("product", long)],
            text: &multiply_low(short, long, is_busy),
        }
        .provide(program, &format!("__multiply_{short}_{long}_{long}{}", if is_busy { "_fast" } else { "" })),
        Arithmetic::Divide { dividend, divisor, is_busy } => Definition {
            meaning: Meaning::Divide,
            slots: &[("quotient", dividend), ("divisor", divisor), ("rest", divisor)],
            params: &[("quotient", dividend), ("divisor", divisor)],
            results: &[("quotient", dividend), (if divisor == 1 { "A" } else { "rest" }, divisor)],
            text: &divide(dividend, divisor, is_busy),
        }
        .provide(program, &format!("__divide_{dividend}_{divisor}{}", if is_busy { "_fast" } else { "" })),
        Arithmetic::DivideBy { dividend, number } => Definition {
            meaning: Meaning::DivideBy(number),
            slots: &[("quotient", dividend)],
            params: &[("quotient", dividend)],
            results: &[("quotient", dividend), ("A", 1)],
            text: &divide_by(dividend, number),
        }
        .provide(program, &format!("__divide_{dividend}_by_{number}")),
    }
}
