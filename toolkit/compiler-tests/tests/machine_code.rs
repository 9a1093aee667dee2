//! Programs that share addresses with code and memory that the compiler cannot see.

use compiler_tests::assert_prints;

#[test]
fn machine_code_behind_a_pointer_gets_its_arguments() {
    // STA $FFF9, STX $FFF9, STY $FFF9, RTS.
    let items = "static CODE: [u8; 10] = [0x8D, 0xF9, 0xFF, 0x8E, 0xF9, 0xFF, 0x8C, 0xF9, 0xFF, 0x60];
        type Routine = extern \"C\" fn(u8, u16);
        extern \"C\" fn own(byte: u8, _: u16) { put(byte + 1) }
        fn run() -> i16 {
            let outside: Routine = unsafe { core::mem::transmute(black_box(CODE.as_ptr() as usize)) };
            for routine in black_box([outside, own]) { routine(b'a', u16::from_le_bytes(*b\"xy\")) }
            0
        }";
    assert_prints(items, "axyb");
}

#[test]
fn a_function_that_never_returns_can_follow_an_address_left_in_memory() {
    let items = "const SLOT: *mut *const [u8; 40] = 0xC000 as _;
        #[inline(never)] fn last() -> ! {
            let own = black_box([b'-'; 40]);
            put(unsafe { (*SLOT.read_volatile())[20] });
            black_box(&own);
            exit()
        }
        fn run() -> i16 { let state = [b'7'; 40]; unsafe { SLOT.write_volatile(&state) }; last() }";
    assert_prints(items, "7");
}

/// `interrupt` stands for an NMI, which runs the program's `handler` once `install` has been called.
const INTERRUPTS: &str = r#"
    #[inline(always)] fn interrupt() {
        unsafe { core::arch::asm!("lda #>2f", "pha", "lda #<2f", "pha", "php", "jmp ($fffa)", "2:") }
    }
    fn install() { unsafe { (0xFFFA as *mut extern "C" fn()).write_volatile(handler) } }"#;

#[test]
fn a_handler_can_read_a_local_while_the_program_idles() {
    let items = r#"static mut STATE: *const [u8; 4] = core::ptr::null();
        #[unsafe(link_section = ".interrupt")] extern "C" fn handler() { unsafe { *STATE }.map(put); }
        #[inline(never)] fn idle() -> ! { let mut own = [b'-'; 4]; black_box(&mut own); interrupt(); exit() }
        fn run() -> i16 { let state = *b"1234"; unsafe { (&raw mut STATE).write_volatile(&state) }; install(); idle() }"#;
    assert_prints(&format!("{INTERRUPTS} {items}"), "1234");
}

#[test]
fn a_handler_keeps_off_a_function_that_it_would_only_run_after_failing() {
    let items = r#"static mut TABLE: [u32; 4] = [1, 2, 3, 4];
        #[inline(never)] fn checksum(mut sum: u16, count: u8) -> u16 {
            for step in 0..count { interrupt(); sum = sum.rotate_left(3) ^ u16::from(step) }
            sum
        }
        #[inline(never)] fn fail() -> ! { put(checksum(black_box(1), black_box(2)) as u8); exit() }
        #[unsafe(link_section = ".interrupt")] extern "C" fn handler() { unsafe {
            let (first, at) = ((&raw const TABLE[0]).read_volatile(), usize::from(black_box(1u8)));
            if at > 3 { fail() }
            TABLE[at] = first.rotate_left(3) ^ first.wrapping_add(0x0102_0304).swap_bytes();
        } }
        fn run() -> i16 { install(); put(b'0' + u8::from(checksum(black_box(0x1234), black_box(5)) == 0x0B86)); 0 }"#;
    assert_prints(&format!("{INTERRUPTS} {items}"), "1");
}

#[test]
fn a_hook_in_a_fixed_vector_can_read_a_local() {
    let items = "const VECTOR: *mut fn() = 0xE300 as _;
        static mut STATE: *const [u8; 4] = core::ptr::null();
        fn hook() { unsafe { *STATE }.map(put); }
        #[inline(never)] fn last() -> ! {
            let mut own = [b'-'; 4];
            black_box(&mut own);
            unsafe { VECTOR.read_volatile()() };
            exit()
        }
        fn run() -> i16 { let state = *b\"1234\"; unsafe { STATE = black_box(&state); VECTOR.write_volatile(hook) }; last() }";
    assert_prints(items, "1234");
}

#[test]
fn the_distance_into_pinned_data_is_only_a_number() {
    let items = r#"#[unsafe(link_section = ".at.0x3000")] #[used] static mut SCREEN: [u8; 40] = [0; 40];
        struct View { start: *const u8, painted: u16 }
        #[inline(never)] fn paint(view: &mut View, cell: *const u8, colours: *mut u8) {
            unsafe { *colours.add(cell.addr() - view.start.addr()) = b'7' };
            view.painted += 1;
            put(b'a' + view.painted as u8);
        }
        fn run() -> i16 {
            let (mut colours, mut view) = ([b'0'; 8], View { start: 0x3000 as _, painted: 0 });
            for at in [1, 3] {
                let cell = unsafe { (&raw const SCREEN).cast::<u8>().add(black_box(at) & 7) };
                paint(&mut view, cell, black_box(colours.as_mut_ptr()));
            }
            black_box(colours).map(put);
            0
        }"#;
    assert_prints(items, "bc07070000");
}
