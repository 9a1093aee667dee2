//! `asm!` blocks that do more than their text shows.

use compiler_tests::{SIMULATOR, assert_prints, assert_refused};

#[test]
fn a_jump_by_rts_may_change_any_register() {
    // LDX #1, LDY #1, RTS.
    let items = r#"#[inline(never)] fn play() {
            unsafe { core::arch::asm!("jsr 2f", "jmp 3f", "2: lda #$e2", "pha", "lda #$ff", "pha", "rts", "3:") }
        }
        fn run() -> i16 {
            unsafe { (0xE300 as *mut [u8; 5]).write_volatile([0xA2, 1, 0xA0, 1, 0x60]) };
            let mut count = 0u8;
            for _ in 0..black_box(3u8) { play(); count += 1; put(b'0' + count); if count == 9 { break } }
            0
        }"#;
    assert_prints(items, "123");
}

#[test]
fn an_operand_that_is_patched_keeps_both_bytes() {
    let items = r#"static mut FIRST: [u8; 4] = [0; 4];
        static SECOND: [u8; 4] = *b"abcd";
        fn run() -> i16 {
            for at in 0..4u8 {
                let byte: u8;
                unsafe { core::arch::asm!(
                    "lda #<{second}", "sta 2f+1", "lda #>{second}", "sta 2f+2", "2: lda {first},x", "clc", "adc #1",
                    first = sym FIRST, second = sym SECOND, in("r21") at, lateout("r20") byte,
                ) };
                put(byte);
            }
            0
        }"#;
    assert_prints(items, "bcde");
}

#[test]
fn a_table_of_pointers_must_be_in_the_zero_page() {
    let items = r#"static TABLE: [&u8; 2] = [&b'a', &b'b'];
        fn run() -> i16 {
            let byte: u8;
            unsafe { core::arch::asm!("lda ({table},x)", table = sym TABLE, in("r21") 2u8, lateout("r20") byte) };
            byte.into()
        }"#;
    assert_refused(SIMULATOR, items, &["needs the table in the zero page", "game::run", "game.rs:5"]);
    let in_zero_page =
        format!("#[unsafe(link_section = \".zp.data\")] {}", items.replace("byte.into()", "put(byte); 0"));
    assert_prints(&in_zero_page, "b");
}
