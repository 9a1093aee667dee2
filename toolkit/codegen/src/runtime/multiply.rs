//! The text of the multiply routines.

use std::ops::Range;

use super::each;
use crate::ir::{Data, Program};

/// 512 low bytes, then 512 high bytes. A pointer to entry `a`, indexed by `b`, finds entry `a + b`.
pub fn add_quarter_squares(program: &mut Program) {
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
pub fn square_word(product: u8) -> String {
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

/// Short operands get a loop for each byte, so that each step turns fewer bytes.
fn groups(bytes: u8) -> Vec<Range<u8>> {
    if bytes <= 4 { (0..bytes).map(|byte| byte..byte + 1).collect() } else { std::iter::once(0..bytes).collect() }
}

/// Shift and add. The multiplier leaves `product` at the bottom as the result comes in from the top, which is in A.
/// The first part clears the sum.
pub fn shift_and_add(short: u8, long: u8, product: u8) -> [String; 2] {
    let clear = format!("lda #0\n{}", each(short..short + long - 1, "sta product+@"));
    let mut text = String::new();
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
            "byte{}: ldx #{bits}\n{}1: bcc 2f\nclc\n{add}2: ror a\n{turn_sum}{turn_group}dex\nbne 1b\n",
            group.start,
            turn_group.replacen("ror", "lsr", 1)
        );
    }
    [clear, text + &format!("sta product+{}\n", short + width - 1)]
}

/// Each of eight steps doubles the product, whose top is in A, and takes one bit from every byte of `left`.
pub fn multiply_low(short: u8, long: u8, is_busy: bool) -> String {
    let top = long - 1;
    let add = |byte: u8| match each(0..top - byte, &format!("lda product+{byte}+@\nadc right+@\nsta product+{byte}+@"))
    {
        low if low.is_empty() => format!("asl left+{byte}\nbcc 2f\nclc\nadc right\n2:\n"),
        low => format!("asl left+{byte}\nbcc 2f\nclc\ntay\n{low}tya\nadc right+{}\n2:\n", top - byte),
    };
    let double = (each(0..top, "rol product+@") + "rol a\n").replacen("rol", "asl", 1);
    let steps = |bytes: u8| {
        format!("1:\n{double}{}dex\nbne 1b\nsta product+{top}\nrts\n", (0..bytes).map(add).collect::<String>())
    };
    let start = format!("lda #0\n{}ldx #8\n", each(0..top, "sta product+@"));
    if !is_busy {
        return start + &steps(short);
    }
    let negate = |name: &str| format!("sec\n{}", each(0..long, &format!("lda #0\nsbc {name}+@\nsta {name}+@")));
    let make_positive = match short == long {
        true => format!("ldx left+{top}\ninx\nbne 1f\n{}{}1:\n", negate("left"), negate("right")),
        false => String::new(),
    };
    let if_wide = each((2..short).rev(), "ldy left+@\nbne wide");
    format!(
        "{make_positive}{start}{if_wide}ldy left+1\nbne word\n{}word:\n{}wide:\n{}",
        steps(1),
        steps(2),
        steps(short)
    )
}

/// Two bytes need no pointers: the carry of their sum chooses the half of the table.
pub fn multiply_bytes_by_table(product: u8) -> String {
    let from = |half: u16| {
        let high = format!("sta low\nlda __quarter_squares+{},x\nsbc __quarter_squares+512,y\nldy low\n", half + 512);
        let high = if product == 1 { "" } else { &high };
        format!("lda __quarter_squares+{half},x\nsbc __quarter_squares,y\n{high}rts\n")
    };
    let difference = "tax\nsec\nsbc right\nbcs 1f\neor #$ff\nadc #1\n1: tay\n";
    format!("{difference}txa\nclc\nadc right\ntax\nbcs 2f\nsec\n{}2:\n{}", from(0), from(256))
}

/// Long multiplication, with each pair of bytes from a * b = (a + b)² / 4 - (a - b)² / 4.
pub fn multiply_by_table(short: u8, long: u8, product: u8) -> String {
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
