//! Runs one rustc or rustdoc for a 6502 target. For any other target, or a fork with its own, it steps aside.

use std::env;
use std::fs::File;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::SystemTime;

use anyhow::{Context, Result};

use crate::rustc_args::RustcArgs;
use crate::sysroot::{self, Sysroot};
use crate::target::{self, Target};
use crate::{companions, dep_info, test_crate};

/// Lets one crate name every machine, and ask for `mos`, without a warning about unknown values.
const EXPECTED_CFGS: [&str; 2] = [
    r#"--check-cfg=cfg(target_vendor, values("c64", "nes", "nes-nrom", "nes_nrom", "sim"))"#,
    r#"--check-cfg=cfg(target_arch, values("mos"))"#,
];

/// The target, if compiling for it is the toolkit's job.
fn our_target(rustc: &Path, arguments: &RustcArgs) -> Result<Option<Target>> {
    match arguments.value("--target") {
        Some(name) if target::is_meant_for_6502(name) && !sysroot::is_fork(rustc)? => name.parse().map(Some),
        _ => Ok(None),
    }
}

fn step_aside(program: &str, arguments: &[String]) -> Result<ExitCode> {
    Err(Command::new(program).args(arguments).exec()).with_context(|| format!("cannot run {program}"))
}

pub fn rustdoc(given: &[String]) -> Result<ExitCode> {
    let (rustc, arguments) = (PathBuf::from(env::var_os("RUSTC").unwrap_or("rustc".into())), RustcArgs::new(given));
    let Some(target) = our_target(&rustc, &arguments)? else { return step_aside("rustdoc", given) };
    if arguments.is_test() {
        println!("Doc-tests need std, so they do not run on the 6502; use `cargo test --doc --target host-tuple`.");
        return Ok(ExitCode::SUCCESS);
    }
    let sysroot = Sysroot::open(&rustc, target)?;
    sysroot.build_libraries()?;
    let mut rustdoc = Command::new("rustdoc");
    rustdoc.args(arguments.without_profile()).args(arguments.value("--check-cfg").iter().flat_map(|_| EXPECTED_CFGS));
    sysroot.configure(&mut rustdoc);
    Err(rustdoc.exec()).context("cannot run rustdoc")
}

/// `command` is rustc and its arguments, perhaps with clippy's driver in front.
pub fn rustc(command: &[String]) -> Result<ExitCode> {
    let is_wrapped = command.get(1).is_some_and(|second| Path::new(second).ends_with("rustc"));
    let (programs, arguments) = command.split_at(1 + usize::from(is_wrapped));
    let (compiler, arguments) = (Path::new(&programs[programs.len() - 1]), RustcArgs::new(arguments));
    let Some(target) = our_target(compiler, &arguments)? else { return step_aside(&command[0], &command[1..]) };

    let sysroot = Sysroot::open(compiler, target).inspect_err(|error| {
        if arguments.only_prints() && error.is::<std::io::Error>() {
            make_cargo_ask_again();
        }
    })?;
    if !arguments.only_prints() {
        sysroot.build_libraries()?;
    }

    let mut rustc = Command::new(&programs[0]);
    rustc.args(&programs[1..]).args(arguments.without_profile());
    sysroot.configure(&mut rustc);
    rustc.args(arguments.value("--check-cfg").iter().flat_map(|_| EXPECTED_CFGS));
    if !arguments.only_prints() {
        test_crate::offer(&sysroot, &mut rustc)?;
        hide_folders(&arguments, &mut rustc);
    }
    if arguments.is_test() {
        // Only the simulator can start an image once for each test, and hear from it.
        rustc.arg("-Zpre-link-arg=--target=mos-sim-none");
    }
    rustc.arg(format!("-Clinker={}", env::current_exe()?.display()));
    let is_for_size = matches!(arguments.opt_level(), "s" | "z");
    // Otherwise rustc marks each function that calls nothing `#[inline]`, and it is copied to all its callers.
    rustc.args(is_for_size.then_some("-Zcross-crate-inline-threshold=never"));
    // Before the user's link arguments, which may choose another goal.
    rustc.arg(format!("-Zpre-link-arg=--goal={}", if is_for_size { "size" } else { "speed" }));
    if arguments.links_program() && !arguments.only_prints() {
        rustc.arg(format!("-Zpre-link-arg={}", sysroot.build_c_library()?.display()));
    }
    let public_image = public_image(&arguments, target);
    if let Some(image) = &public_image {
        companions::remove_with_image(image)?;
        arguments.dep_info().map(|file| dep_info::release_companions(&file, image)).transpose()?;
        rustc.arg(format!("-Zpre-link-arg=--public-image={}", image.display()));
    }

    let status = rustc.status().with_context(|| format!("cannot run {}", programs[0]))?;
    if let Some(file) = arguments.dep_info().filter(|_| status.success() && !arguments.only_prints()) {
        dep_info::add_toolkit(&file, arguments.links_program(), public_image.as_deref())?;
    }
    let code = status.code().with_context(|| format!("rustc stopped: {status}"))?;
    Ok(ExitCode::from(code as u8))
}

/// Cargo remembers even a failed answer about the target until its wrapper's date changes.
fn make_cargo_ask_again() {
    let in_checkout = env::var_os("CARGO_MOS_CHECKOUT").map(|folder| Path::new(&folder).join("toolkit/rustc-wrapper"));
    if let Some(wrapper) = in_checkout.or_else(|| env::current_exe().ok()) {
        _ = File::open(wrapper).and_then(|file| file.set_modified(SystemTime::now()));
    }
}

/// Panics name their file. Without this, an image would change with the folders that it is built in.
fn hide_folders(arguments: &RustcArgs, rustc: &mut Command) {
    if arguments.value("--remap-path-prefix").is_some() {
        return;
    }
    let (Ok(package), Ok(folder)) = (env::var("CARGO_PKG_NAME"), env::var("CARGO_MANIFEST_DIR")) else { return };
    // Line tables and messages keep the real paths.
    rustc.arg("--remap-path-scope=macro");
    rustc.args(arguments.has_absolute_source().then(|| format!("--remap-path-prefix={folder}={package}")));
    rustc.args(env::var("OUT_DIR").map(|folder| format!("--remap-path-prefix={folder}={package}/out")));
}

/// Where cargo will put the image: rustc writes `deps/NAME-HASH` or `examples/NAME-HASH`, and cargo links
/// programs, but not tests, to `NAME` or `examples/NAME`.
fn public_image(arguments: &RustcArgs, target: Target) -> Option<PathBuf> {
    let name = env::var("CARGO_BIN_NAME").ok().filter(|_| arguments.links_program() && !arguments.is_test())?;
    let out_dir = Path::new(arguments.value("--out-dir")?);
    let folder = if out_dir.ends_with("deps") { out_dir.parent()? } else { out_dir };
    Some(folder.join(name + target.suffix))
}
