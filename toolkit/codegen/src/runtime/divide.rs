//! The text of the divide routines.

use super::each;

/// Shift and subtract. The dividend leaves `quotient` at the top as the result comes in from the bottom.
pub fn divide(dividend: u8, divisor: u8, is_busy: bool) -> String {
    match (dividend, divisor) {
        (3.., _) => divide_long(dividend, divisor, is_busy),
        (_, 1) => divide_by_byte(dividend, is_busy) + "rts",
        // Either the divisor is a byte after all, or the quotient is. The remainder's top is in A.
        _ => format!(
            "lda divisor+1\nbne wide\n{}sta rest\n{}stx rest+1\nrts\n\
             wide: lda quotient+1\nsta rest\nlda #0\nsta quotient+1\nldx #8\n\
             1: asl quotient\nrol rest\nrol a\nbcs 2f\ncmp divisor+1\nbcc 3f\nbne 2f\nldy rest\ncpy divisor\nbcc 3f\n\
             2: tay\nlda rest\nsbc divisor\nsta rest\ntya\nsbc divisor+1\ninc quotient\n3: dex\nbne 1b\nsta rest+1\nrts",
            divide_by_byte(2, is_busy),
            if is_busy { "ldx #0\n" } else { "" },
        ),
    }
}

/// Where a remainder and a divisor are, and how many of their bytes count.
#[derive(Clone, Copy)]
pub struct Operands {
    pub rest: &'static str,
    pub divisor: &'static str,
    pub width: u8,
}

/// Wide numbers are mostly small, so this takes steps only for the bytes that the quotient has.
fn divide_long(dividend: u8, divisor: u8, is_busy: bool) -> String {
    if divisor == 1 {
        let operands = Operands { rest: "rest", divisor: "divisor", width: 1 };
        return format!("lda #0\nsta rest\nldx #{}\n{}{}rts", dividend - 1, skip_zeros(1), steps(operands));
    }
    let widths = (1..divisor).filter(|width| is_busy && width.is_power_of_two()).chain([divisor]);
    let widths: Vec<_> = widths.collect();
    let mut text = format!("lda #0\n{}ldx #{}\n", each(0..divisor, "sta rest+@"), dividend - 1);
    for pair in widths.windows(2).rev() {
        text += &format!("{}bne width{}\n", each(pair[0]..pair[1], "ora divisor+@"), pair[1]);
    }
    for width in widths {
        let steps = steps(Operands { rest: "rest", divisor: "divisor", width });
        text += &format!("width{width}:\n{}{steps}sta rest+{}\nrts\n", skip_zeros(width), width - 1);
    }
    text
}

/// Moves whole bytes of the dividend, from number X down, into `rest` while that stays below the divisor.
fn skip_zeros(width: u8) -> String {
    let top = width - 1;
    format!(
        "1: lda quotient,x\ncmp divisor\n{}bcs 2f\n{}lda quotient,x\nsta rest\nlda #0\nsta quotient,x\n\
         lda rest+{top}\ndex\nbmi 3f\ntay\nbeq 1b\nbne 2f\n3: rts\n2: lda rest+{top}\n",
        each(0..top, "lda rest+@\nsbc divisor+@+1"),
        each((0..top).rev(), "lda rest+@\nsta rest+@+1"),
    )
}

/// Eight steps, counted in Y, for each byte of `quotient` from number X down. The remainder's top is in A.
pub fn steps(Operands { rest, divisor, width }: Operands) -> String {
    let top = width - 1;
    let low = |then: &str| each(0..top, &format!("lda {rest}+@\nsbc {divisor}+@{then}"));
    let [if_equal, subtract_low] = match top {
        0 => Default::default(),
        _ => [
            format!("bne subtract{width}\nsta {rest}+{top}\n{}lda {rest}+{top}\nbcc 3f\n", low("")),
            format!("sta {rest}+{top}\n{}lda {rest}+{top}\n", low(&format!("\nsta {rest}+@"))),
        ],
    };
    format!(
        "1: ldy #8\nasl quotient,x\nstep{width}:\n{}rol a\nbcs subtract{width}\ncmp {divisor}+{top}\nbcc 3f\n{if_equal}\
         subtract{width}:\n{subtract_low}sbc {divisor}+{top}\nsec\n3: rol quotient,x\ndey\nbne step{width}\ndex\nbpl 1b\n",
        each(0..top, &format!("rol {rest}+@")),
    )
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
pub fn divide_by(dividend: u8, number: u8) -> String {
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
