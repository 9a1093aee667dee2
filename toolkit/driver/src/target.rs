//! The 6502 targets, and how every crate is compiled for them.

use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Error, Result};
use mos_codegen::Platform;

/// Libraries are recompiled when this file changes.
pub(crate) const SOURCE: &str = file!();

/// The one release whose bitcode and `core` the toolkit is written for.
pub const RUST_VERSION: &str = "1.95.0";

/// Flags for every crate, `core` included. They override the user's profile, because optimising is the
/// linker's job: it gets one merged module, with rustc's facts and source lines but no LLVM pass run on it.
pub(crate) const RUSTC_FLAGS: &[&str] = &[
    "-Zunstable-options",
    // rustc crashes without a CPU. No AVR code is ever generated.
    "-Ctarget-cpu=avr2",
    "--cfg=target_arch=\"mos\"",
    "-Aexplicit_builtin_cfgs_in_flags",
    // Turns on rustc's own MIR optimisations and the `noalias` and lifetime annotations.
    "-Copt-level=3",
    "-Cno-prepopulate-passes",
    // Without this pass, `global_asm!(sym f)` gives bitcode that LLVM cannot read back.
    "-Cpasses=globalopt",
    // Nothing but its name tells a vtable from other constants.
    "-Zfewer-names=no",
    "-Clto=fat",
    "-Cembed-bitcode=yes",
    "-Ccodegen-units=1",
    "-Cpanic=abort",
    "-Cdebuginfo=line-tables-only",
    "-Csplit-debuginfo=off",
    "-Cstrip=none",
];

/// A machine under the name that llvm-mos gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub name: &'static str,
    pub platform: Platform,
    /// Ends an image's file name.
    pub suffix: &'static str,
    vendor: &'static str,
}

pub const TARGETS: [Target; 3] = [
    Target { name: "mos-c64-none", platform: Platform::C64, suffix: ".prg", vendor: "c64" },
    Target { name: "mos-nes-nrom-none", platform: Platform::NesNrom, suffix: ".nes", vendor: "nes-nrom" },
    Target { name: "mos-sim-none", platform: Platform::Sim, suffix: "", vendor: "sim" },
];

/// Also true of near misses, so that they get the list of real names. rustc has no target that starts like these.
pub(crate) fn is_meant_for_6502(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["mos", "c64", "nes", "6502"].iter().any(|start| name.starts_with(start)) && !name.ends_with(".json")
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        TARGETS.into_iter().find(|target| target.name == name).with_context(|| {
            format!("there is no target `{name}`; use one of {}", TARGETS.map(|target| target.name).join(", "))
        })
    }
}

impl Target {
    /// The target that an image's name suggests.
    pub fn of_image(path: &Path) -> Self {
        let name = path.to_string_lossy().to_ascii_lowercase();
        TARGETS.into_iter().find(|target| name.ends_with(target.suffix)).expect("the last target has no suffix")
    }

    /// rustc's description of the target. It borrows AVR, which like llvm-mos has 16-bit pointers and aligns
    /// everything to one byte.
    pub(crate) fn spec(self) -> String {
        let Self { name, suffix, vendor, .. } = self;
        format!(
            r#"{{
  "arch": "avr",
  "llvm-target": "avr-unknown-unknown",
  "data-layout": "e-P1-p:16:8-i8:8-i16:8-i32:8-i64:8-f32:8-f64:8-n8:16-a:8",
  "target-pointer-width": 16,
  "target-c-int-width": 16,
  "vendor": "{vendor}",
  "os": "none",
  "exe-suffix": "{suffix}",
  "max-atomic-width": 8,
  "atomic-cas": false,
  "singlethread": true,
  "panic-strategy": "abort",
  "relocation-model": "static",
  "obj-is-bitcode": true,
  "emit-debug-gdb-scripts": false,
  "eh-frame-header": false,
  "linker-flavor": "gnu",
  "pre-link-args": {{ "gnu": ["link", "--target={name}"] }}
}}
"#
        )
    }
}
