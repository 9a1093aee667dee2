//! What the code generator links in the place of the parts of `core` that read text a word at a time.
//! Its `llvm/substitutes.rs` says which replaces which.

#[unsafe(no_mangle)]
fn __find_byte(wanted: u8, text: &[u8]) -> Option<usize> {
    (0..text.len()).find(|&at| unsafe { *text.as_ptr().add(at) } == wanted)
}

#[unsafe(no_mangle)]
fn __find_last_byte(wanted: u8, text: &[u8]) -> Option<usize> {
    (0..text.len()).rfind(|&at| unsafe { *text.as_ptr().add(at) } == wanted)
}

#[unsafe(no_mangle)]
fn __count_chars(text: &str) -> usize {
    let mut count = 0usize;
    for &byte in text.as_bytes() {
        if byte & 0xC0 != 0x80 {
            count = count.wrapping_add(1);
        }
    }
    count
}
