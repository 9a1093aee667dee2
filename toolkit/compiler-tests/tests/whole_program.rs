//! Small programs on which the stages that look across functions have to agree.

use compiler_tests::assert_prints;

#[test]
fn recursion_through_a_pointer_passes_new_arguments() {
    // The functions are summarised in an order that follows their names.
    for (first, second) in [("leaf", "group"), ("group", "leaf"), ("x", "y"), ("y", "x")] {
        let items = format!(
            "#[inline(never)] fn visit(kind: &u8, depth: u8) {{
                let next: fn(&u8, u8) = black_box(if *kind == 0 {{ {first} }} else {{ {second} }});
                next(kind, depth);
                put(b'.');
            }}
            fn {first}(_: &u8, depth: u8) {{ put(b'0' + depth) }}
            fn {second}(_: &u8, depth: u8) {{ put(b'0' + depth); visit(black_box(&0), depth + 1) }}
            fn run() -> i16 {{ visit(black_box(&1), 0); 0 }}"
        );
        assert_prints(&items, "01..");
    }
}

#[test]
fn a_method_may_outlast_its_only_caller() {
    let items = "trait Thing { fn describe(&self, out: &mut [u8; 4]); }
        impl Thing for u8 { fn describe(&self, out: &mut [u8; 4]) { out[usize::from(*self & 3)] = 1 } }
        impl Thing for i8 { fn describe(&self, out: &mut [u8; 4]) { out[1] = *self as u8 } }
        #[inline(never)] fn dump(thing: &dyn Thing) { let mut out = [0; 4]; thing.describe(&mut out); put(out[0] + out[1]) }
        static mut LEVELS: [u8; 4] = [0; 4];
        #[inline(never)] fn set(level: u8) { unsafe { LEVELS[usize::from(level & 3)] = level & 3 } }
        fn run() -> i16 {
            set(black_box(9));
            for thing in black_box([&1u8 as &dyn Thing, &2i8]) {
                if unsafe { LEVELS[black_box(1) & 3] } > 5 { dump(thing) }
                put(b'.');
            }
            0
        }";
    assert_prints(items, "..");
}

#[test]
fn a_function_that_never_returns_can_read_what_it_was_lent() {
    let items = "#[inline(never)] fn finish(state: &[u8; 4]) -> ! {
            let mut own = [b'-'; 4];
            black_box((&mut own, game as fn()));
            for &byte in state { put(byte) }
            exit()
        }
        #[inline(never)] fn game() { let mut state = *b\"1234\"; state[black_box(1) & 3] = b'7'; finish(&state) }
        fn run() -> i16 { game(); 0 }";
    assert_prints(items, "1734");
}

#[test]
fn arrays_of_different_strides_can_share_their_offsets() {
    let items = "static mut PAIRS: [u8; 512] = [0; 512];
        static mut DOZENS: [u8; 373] = [0; 373];
        #[inline(never)] fn mark(i: usize, j: usize, k: u8) { unsafe {
            let (a, b) = ((i & 31) * 12, (j & 31) * 12);
            PAIRS[a] += 1;
            PAIRS[b + 1] += 2;
            PAIRS[usize::from(k) * 2] += 3;
            let apart = a as isize - b as isize;
            if apart >= 0 { DOZENS[apart as usize] += 7 }
        } }
        #[inline(never)] fn dozen(i: usize) -> u8 { unsafe { DOZENS[(i & 31) * 12] } }
        #[inline(never)] fn pair(i: u8) -> u8 { unsafe { PAIRS[usize::from(i) * 2] + PAIRS[usize::from(i) * 2 + 1] } }
        fn run() -> i16 {
            mark(black_box(5), black_box(2), black_box(1));
            mark(black_box(3), black_box(2), black_box(1));
            for i in 0..4 { put(b'0' + dozen(black_box(i))) }
            put(b'0' + pair(black_box(1)));
            0
        }";
    assert_prints(items, "07076");
}
