//! Multiply and divide routines, written out for exactly the widths that a program uses.

use std::ops::Range;

use super::{Definition, Meaning};
use crate::ir::{Data, Program, Symbol};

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
    Divide {
        dividend: u8,
        divisor: u8,
        /// A divisor that fits a byte gets its loops written out, which is a third faster.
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
            text: &multiply(short, long, product),
        }
        .provide(program, &format!("__multiply_{short}_{long}_{product}")),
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

/// 512 low bytes, then 512 high bytes. A pointer to entry `a`, indexed by `b`, finds entry `a + b`.
fn add_quarter_squares(program: &mut Program) {
    let squares = || (0..2).flat_map(|byte| (0..512u32).map(move |n| (n * n / 4).to_le_bytes()[byte])).collect();
    let table = program.symbols.shared("__quarter_squares", || Data { bytes: squares(), ..Data::default() });
    program.symbols[table].align = 256;
}

const AIM_AT_SQUARES: &str = "lda #>__quarter_squares\nsta lows+1\nlda #>__quarter_squares+512\nsta highs+1\n";
/// From `b` in A, to `|a - b|` in X with the carry set.
const DIFFERENCE: &str = "sec\nsbc lows\nbcs 1f\neor #$ff\nadc #1\nsec\n1: tax\n";
const LOW_BYTE: &str = "lda (lows),y\nsbc __quarter_squares,x\n";
const HIGH_BYTE: &str = "lda (highs),y\nsbc __quarter_squares+512,x\n";

/// Each byte's square is one entry, and their product counts twice.
fn square_word(product: u8) -> String {
    let if_wide = |text: &'static str| if product == 4 { text } else { "" };
    format!(
        "{AIM_AT_SQUARES}sty lows\nsty highs\nlda (lows),y\nsta product\nlda (highs),y\nsta product+1\n\
         sty low\nstx lows\nstx highs\ntxa\ntay\nlda (lows),y\nsta product+2\n{}\
         lda low\ntay\n{DIFFERENCE}{LOW_BYTE}sta low\n{HIGH_BYTE}asl low\nrol a\n{}\
         tax\nlda low\nclc\nadc product+1\nsta product+1\ntxa\nadc product+2\nsta product+2\n{}rts",
        if_wide("lda (highs),y\nsta product+3\n"),
        if_wide("bcc 2f\ninc product+3\n2:\n"),
        if_wide("bcc 2f\ninc product+3\n2:\n"),
    )
}

/// The template once for each byte, with `@` standing for its number.
fn each(bytes: impl Iterator<Item = u8>, template: &str) -> String {
    bytes.map(|byte| template.replace('@', &byte.to_string()) + "\n").collect()
}

/// Short operands get a loop for each byte, so that each step turns fewer bytes.
fn groups(bytes: u8) -> Vec<Range<u8>> {
    if bytes <= 4 { (0..bytes).map(|byte| byte..byte + 1).collect() } else { std::iter::once(0..bytes).collect() }
}

/// Shift and add. The multiplier leaves `product` at the bottom as the result comes in from the top, which is in A.
fn multiply(short: u8, long: u8, product: u8) -> String {
    let mut text = format!("lda #0\n{}", each(short..short + long - 1, "sta product+@"));
    let mut width = long;
    for group in groups(short) {
        // Bytes of the sum that only reach past the product are dropped.
        while width > product - group.start {
            width -= 1;
            text += &format!("lda product+{}\n", short + width - 1);
        }
        let low = || 0..width - 1;
        let add_low = each(low(), &format!("lda product+{short}+@\nadc factor+@\nsta product+{short}+@"));
        let add =
            if width == 1 { "adc factor\n".into() } else { format!("tay\n{add_low}tya\nadc factor+{}\n", width - 1) };
        let (turn_sum, turn_group) =
            (each(low().rev(), &format!("ror product+{short}+@")), each(group.clone().rev(), "ror product+@"));
        let bits = group.len() * 8;
        text += &format!(
            "ldx #{bits}\n{}1: bcc 2f\nclc\n{add}2: ror a\n{turn_sum}{turn_group}dex\nbne 1b\n",
            turn_group.replacen("ror", "lsr", 1)
        );
    }
    text + &format!("sta product+{}\nrts", short + width - 1)
}

/// Two bytes need no pointers: the carry of their sum chooses the half of the table.
fn multiply_bytes_by_table(product: u8) -> String {
    let from = |half: u16| {
        let high = format!("sta low\nlda __quarter_squares+{},x\nsbc __quarter_squares+512,y\nldy low\n", half + 512);
        let high = if product == 1 { "" } else { &high };
        format!("lda __quarter_squares+{half},x\nsbc __quarter_squares,y\n{high}rts\n")
    };
    let difference = "tax\nsec\nsbc right\nbcs 1f\neor #$ff\nadc #1\n1: tay\n";
    format!("{difference}txa\nclc\nadc right\ntax\nbcs 2f\nsec\n{}2:\n{}", from(0), from(256))
}

/// Long multiplication, with each pair of bytes from a * b = (a + b)² / 4 - (a - b)² / 4.
fn multiply_by_table(short: u8, long: u8, product: u8) -> String {
    let mut text = AIM_AT_SQUARES.to_owned();
    if long + 1 < product {
        text += &format!("lda #0\n{}", each(long + 1..product, "sta product+@"));
    }
    for i in 0..short {
        text += &format!("lda left+{i}\nsta lows\nsta highs\n");
        for j in 0..long.min(product - i) {
            let (at, has_high) = (i + j, i + j + 1 < product);
            text += &format!("lda right+{j}\ntay\n{DIFFERENCE}{LOW_BYTE}");
            text += &match (at, has_high) {
                (0, false) => "sta product\n".to_owned(),
                (0, true) => format!("sta product\n{HIGH_BYTE}sta product+1\n"),
                (_, false) => format!("clc\nadc product+{at}\nsta product+{at}\n"),
                (_, true) => {
                    let above = if i == 0 { "#0".to_owned() } else { format!("product+{}", at + 1) };
                    // In a row's last column the sum cannot carry: it is still a product of fewer bytes.
                    let carry = each((at + 2..product.min(i + long + 1)).filter(|_| i > 0), "inc product+@\nbne 2f");
                    let carry = if carry.is_empty() { carry } else { format!("bcc 2f\n{carry}2:\n") };
                    let add_low = format!("lda low\nclc\nadc product+{at}\nsta product+{at}\n");
                    format!("sta low\n{HIGH_BYTE}tax\n{add_low}txa\nadc {above}\nsta product+{}\n{carry}", at + 1)
                }
            };
        }
    }
    text + "rts"
}

/// Shift and subtract. The dividend leaves `quotient` at the top as the result comes in from the bottom.
fn divide(dividend: u8, divisor: u8, is_busy: bool) -> String {
    let loops = |bytes: u8, step: &str| -> String {
        let one = |group: Range<u8>| {
            let turn = each(group.clone(), "rol quotient+@").replacen("rol", "asl", 1);
            format!("ldx #{}\n1:\n{turn}{step}inc quotient+{}\n3: dex\nbne 1b\n", group.len() * 8, group.start)
        };
        groups(bytes).into_iter().rev().map(one).collect()
    };
    let by_byte = match dividend {
        ..=4 => divide_by_byte(dividend, is_busy),
        _ => format!("lda #0\n{}", loops(dividend, "rol a\nbcs 2f\ncmp divisor\nbcc 3f\n2: sbc divisor\n")),
    };
    match divisor {
        1 => by_byte + "rts",
        // Either the divisor is a byte after all, or the quotient's top byte is zero. The remainder's top is in A.
        2 => {
            let top = dividend - 1;
            let step = "rol rest\nrol a\nbcs 2f\ncmp divisor+1\nbcc 3f\nbne 2f\nldy rest\ncpy divisor\nbcc 3f\n\
                        2: tay\nlda rest\nsbc divisor\nsta rest\ntya\nsbc divisor+1\n";
            let by_word = format!("lda quotient+{top}\nsta rest\nlda #0\nsta quotient+{top}\n{}", loops(top, step));
            let narrow = format!("{by_byte}sta rest\n{}stx rest+1\nrts", if is_busy { "ldx #0\n" } else { "" });
            format!("lda divisor+1\nbne wide\n{narrow}\nwide:\n{by_word}sta rest+1\nrts")
        }
        _ => {
            let compare = each((1..divisor).rev(), "lda rest+@\ncmp divisor+@\nbcc 3f\nbne 2f");
            let subtract = each(0..divisor, "lda rest+@\nsbc divisor+@\nsta rest+@");
            let step = format!(
                "{}bcs 2f\n{compare}lda rest\ncmp divisor\nbcc 3f\n2:\n{subtract}",
                each(0..divisor, "rol rest+@")
            );
            format!("lda #0\n{}{}rts", each(0..divisor, "sta rest+@"), loops(dividend, &step))
        }
    }
}

/// Leaves the remainder in A. Each comparison leaves a bit of the quotient in the carry.
fn divide_by_byte(dividend: u8, is_busy: bool) -> String {
    let top = dividend - 1;
    let bits = |byte: u8| {
        // After the first byte a bit can fall out of the remainder, which makes it larger than any divisor.
        let subtract = if byte == top {
            "cmp divisor\nbcc 3f\nsbc divisor"
        } else {
            "bcs 2f\ncmp divisor\nbcc 3f\n2: sbc divisor\nsec"
        };
        let step = format!("rol a\n{subtract}\n3: rol quotient+{byte}\n");
        let steps = if is_busy { step.repeat(8) } else { format!("ldx #8\n1: {step}dex\nbne 1b\n") };
        format!("asl quotient+{byte}\n{steps}")
    };
    // The top byte is often below the divisor, and then it is the first remainder.
    let skip = format!("lda quotient+{top}\ncmp divisor\nbcs 4f\nldx #0\nstx quotient+{top}\nbeq 5f\n4: ");
    format!(
        "{}lda #0\n{}5:\n{}",
        if top > 0 { &skip } else { "" },
        bits(top),
        (0..top).rev().map(bits).collect::<String>()
    )
}

/// Shift and subtract, written out. Each comparison leaves a bit of the quotient in the carry.
fn divide_by(dividend: u8, number: u8) -> String {
    let top = dividend - 1;
    let subtract = |amount: u8| format!("cmp #{amount}\nbcc 1f\nsbc #{amount}\n1:\n");
    // The top byte is all in A, so there the divisor moves instead.
    let mut text = format!("lda quotient+{top}\nldx #0\nstx quotient+{top}\n");
    for bit in (0..=number.leading_zeros()).rev() {
        text += &format!("{}rol quotient+{top}\n", subtract(number << bit));
    }
    let step = match number {
        ..=0x80 => subtract(number),
        _ => format!("bcs 2f\ncmp #{number}\nbcc 1f\n2: sbc #{number}\nsec\n1:\n"),
    };
    for byte in (0..top).rev() {
        text += &format!("asl quotient+{byte}\n{}", format!("rol a\n{step}rol quotient+{byte}\n").repeat(8));
    }
    text + "rts"
}
