//! The text of the casts between `f32` and integers.

use super::{BIAS, PACK, test_for_nan};
use crate::runtime::each;

/// Every word is exact.
pub fn from_word(is_signed: bool) -> String {
    let magnitude = match is_signed {
        true => "sty left+3\ntya\nbpl 1f\nlda #0\nsec\nsbc left+1\nsta left+1\nlda #0\nsbc left+3\n1:\n",
        false => "stx left+3\ntya\n",
    };
    format!(
        "sta left+1\nldx #0\nstx left\n{magnitude}ldx #{}\ntay\nbne 1f\nldx #{}\nlda left+1\nsty left+1\nbne 1f\n\
         sta left+2\nrts\n1: bmi 3f\n2: dex\nasl left+1\nrol a\nbpl 2b\n\
         3: asl a\nsta left+2\nasl left+3\ntxa\nror a\nsta left+3\nror left+2\nrts",
        BIAS + 15,
        BIAS + 7,
    )
}

/// The number moves down a byte, to leave the sign where [`PACK`] wants it.
pub fn from_long(is_signed: bool) -> String {
    let moved = |before: &str, after: &str| {
        let byte = |byte: u8| {
            format!("{before} left+{byte}\nsta {}\n", ["low", "left", "left+1", "left+2"][usize::from(byte)])
        };
        (0..4).map(byte).collect::<String>() + after
    };
    let magnitude = match is_signed {
        true => format!("bit left+3\nbpl 1f\nsec\n{}1:\n{}2:\n", moved("lda #0\nsbc", "jmp 2f\n"), moved("lda", "")),
        false => moved("lda", "lsr left+3\n"),
    };
    format!(
        "{magnitude}ora left+1\nora left\nora low\nbne 1f\nrts\n1: ldx #{}\nlda left+2\nbne 2f\n\
         1: txa\nsec\nsbc #8\ntax\nlda left+1\nldy left\nsty left+1\nldy low\nsty left\nldy #0\nsty low\ntay\nbeq 1b\n\
         2: bmi 4f\n3: dex\nasl low\nrol left\nrol left+1\nrol a\nbpl 3b\n4: ldy low\n{PACK}",
        BIAS + 31,
    )
}

/// The mantissa starts at the top of `whole`, and moves down.
pub fn to_integer(width: u8, is_signed: bool) -> String {
    let top = width - 1;
    let unshifted = BIAS + 8 * width - 1;
    let copy = |byte: u8| match (byte + 3).checked_sub(width) {
        Some(from) => format!("lda left+{from}\nsta whole+{byte}\n"),
        None => format!("lda #0\nsta whole+{byte}\n"),
    };
    let by_bytes = match width {
        4 => format!(
            "3: cpx #{}\nbcs 4f\n{}sta whole+2\ntxa\nadc #8\ntax\nlda #0\nbeq 3b\n4:\n",
            unshifted - 7,
            each(0..2, "ldy whole+@+1\nsty whole+@")
        ),
        2 => format!("cpx #{}\nbcs 4f\nsta whole\ntxa\nadc #8\ntax\nlda #0\n4:\n", unshifted - 7),
        _ => String::new(),
    };
    let (negative, negate, limit) = match is_signed {
        true => (
            "",
            format!("bit left+3\nbpl 1f\nsec\n{}1:", each(0..width, "lda #0\nsbc whole+@\nsta whole+@")),
            format!(
                "lda left+3\nasl a\nlda #$ff\nadc #0\n{}eor #$80\nsta whole+{top}\nrts\n",
                each(0..top, "sta whole+@")
            ),
        ),
        false => ("bcs zero\n", String::new(), "lda #$ff\nbne fill\n".to_owned()),
    };
    format!(
        "lda left+2\nasl a\nlda left+3\nrol a\n{negative}cmp #{BIAS}\nbcc zero\ncmp #{}\nbcs large\ntax\n\
         {}lda left+2\nora #$80\n{by_bytes}cpx #{unshifted}\nbeq 2f\n1: lsr a\n{}inx\ncpx #{unshifted}\nbne 1b\n\
         2: sta whole+{top}\n{negate}rts\nlarge:\n{}bcs zero\n{limit}zero: lda #0\nfill:\n{}rts",
        unshifted + u8::from(!is_signed),
        (0..top).map(copy).collect::<String>(),
        each((0..top).rev(), "ror whole+@"),
        test_for_nan("left"),
        each(0..width, "sta whole+@"),
    )
}
