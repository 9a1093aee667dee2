//! Builds one-file programs with rustc and the toolkit.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use mos_emu::sim;

pub const NES: &str = "mos-nes-nrom-none";
pub const SIMULATOR: &str = "mos-sim-none";

pub fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The image, or rustc's messages. `items` start on line 2 of `game.rs`, and define `fn run() -> i16`.
pub fn build(target: &str, items: &str) -> Result<Vec<u8>, String> {
    build_in(tempfile::tempdir().unwrap().path(), target, items, &[])
}

pub fn build_in(folder: &Path, target: &str, items: &str, arguments: &[&str]) -> Result<Vec<u8>, String> {
    let source = format!(
        "#![no_std] #![no_main] #![feature(asm_experimental_arch, c_variadic, portable_simd)] #![allow(unused)]
        {items}
        use core::hint::black_box;
        fn keep<T>(mut data: *mut T) {{ unsafe {{ (&raw mut data).write_volatile(data) }} }}
        #[unsafe(no_mangle)] extern \"C\" fn main() -> i16 {{ run() }}
        #[panic_handler] fn panic(_: &core::panic::PanicInfo) -> ! {{ loop {{}} }}"
    );
    fs::write(folder.join("game.rs"), source).unwrap();
    let mut rustc = Command::new(checkout().join("toolkit/rustc-wrapper"));
    rustc.current_dir(folder).args(["rustc", "--target", target, "--edition", "2024", "-O", "game.rs", "-o", "game"]);
    let output = rustc.args(arguments).output().unwrap();
    let image = fs::read(folder.join("game"));
    assert_eq!(image.is_ok(), output.status.success(), "there is an image exactly when the build succeeds");
    image.map_err(|_| String::from_utf8(output.stderr).unwrap())
}

/// Returns the messages, which hold all the parts.
#[track_caller]
pub fn assert_refused(target: &str, items: &str, parts: &[&str]) -> String {
    let Err(message) = build(target, items) else { panic!("it builds:\n{items}") };
    assert!(parts.iter().all(|part| message.contains(part)), "not all of {parts:?} in:\n{message}");
    message
}

/// Runs the program on the simulator. It may call `put(byte)` and `exit()`.
#[track_caller]
pub fn assert_prints(items: &str, expected: &str) {
    let ports = "fn put(byte: u8) { unsafe { (0xFFF9 as *mut u8).write_volatile(byte) } }
        fn exit() -> ! { loop { unsafe { (0xFFF8 as *mut u8).write_volatile(0) } } }";
    let run = sim::run(&build(SIMULATOR, &format!("{items} {ports}")).unwrap(), &sim::Options::default()).unwrap();
    assert_eq!((run.end, &*String::from_utf8_lossy(&run.stdout)), (sim::End::Exit(0), expected));
}
