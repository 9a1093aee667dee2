//! The functions of llvm-mos's C library that Rust crates call, and substitutes for a few of `core`'s. A link takes
//! only those that the program needs.
//!
//! They join the program after rustc has dropped the unused parts of `core`, so nothing here may panic or call a
//! function of `core` that is neither generic nor inline.

#![no_std]
#![feature(core_intrinsics)]
#![allow(internal_features)]
#![cfg_attr(target_vendor = "c64", feature(asm_experimental_arch))]

mod heap;
#[cfg(any(target_vendor = "c64", target_vendor = "sim"))]
mod input;
#[cfg(target_vendor = "c64")]
mod kernal;
#[cfg(target_vendor = "c64")]
mod raster;
mod substitutes;
