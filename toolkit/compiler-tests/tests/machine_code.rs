//! Programs that share addresses with code and memory that the compiler cannot see.

use compiler_tests::{SIMULATOR, build};
use mos_emu::sim;

#[track_caller]
fn assert_prints(items: &str, expected: &str) {
    let put = "fn put(byte: u8) { unsafe { (0xFFF9 as *mut u8).write_volatile(byte) } }";
    let run = sim::run(&build(SIMULATOR, &format!("{put} {items}")).unwrap(), &sim::Options::default()).unwrap();
    assert_eq!((run.end, &*String::from_utf8_lossy(&run.stdout)), (sim::End::Exit(0), expected));
}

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
            loop { unsafe { (0xFFF8 as *mut u8).write_volatile(0) } }
        }
        fn run() -> i16 { let state = [b'7'; 40]; unsafe { SLOT.write_volatile(&state) }; last() }";
    assert_prints(items, "7");
}
