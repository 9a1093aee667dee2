//! A small program, and with each `--cfg` the same program using one feature of the language.
#![no_std]
#![no_main]

use core::fmt::{self, Write};
use core::num::NonZero;

static mut BYTES: [u8; 100] = [0; 100];
static mut PAGES: [u8; 1000] = [0; 1000];

fn input() -> u8 {
    unsafe { (0xDE00 as *const u8).read_volatile() }
}

fn output(byte: u8) {
    unsafe { (0xDE00 as *mut u8).write_volatile(byte) }
}

struct Output;

impl Write for Output {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().for_each(output);
        Ok(())
    }
}

fn swap(array: &mut [u8], index: usize, is_checked: bool) {
    let entry = if is_checked { &mut array[index] } else { unsafe { array.get_unchecked_mut(index) } };
    output(core::mem::replace(entry, input()));
}

#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    let (bytes, pages) = (&raw mut BYTES, &raw mut PAGES);
    loop {
        let (byte, word) = (input(), u16::from_le_bytes([input(), input()]));
        swap(unsafe { &mut *bytes }, byte.into(), cfg!(byte_index));
        swap(unsafe { &mut *pages }, word.into(), cfg!(word_index));
        let option = NonZero::new(input());
        output(if cfg!(unwrap) { option.unwrap() } else { unsafe { option.unwrap_unchecked() } }.get());
        if cfg!(write) {
            _ = write!(Output, "{byte} {word}");
        }
        if cfg!(write_str) {
            _ = write!(Output, "{}!", ["on", "off"][usize::from(byte & 1)]);
        }
        if cfg!(contains) {
            output(unsafe { &*pages }.contains(&byte).into());
        }
        if cfg!(float) {
            output((f32::from(byte) * 1.1 / 0.7 + 0.5) as u8);
        }
        if input() == 0 {
            if cfg!(message) { panic!("{byte} is not {word}") } else { panic!() }
        }
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {
        output(0);
    }
}
