//! The bytes that some features of the language add to a program.

use std::fs;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::figures::in_parallel;
use crate::measure;

pub const RECORDED: &str = "costs.csv";

/// Each `--cfg` of `rust/costs.rs`, and what it turns on.
const FEATURES: [(&str, &str); 8] = [
    ("byte_index", "A bounds check, with a `u8` index"),
    ("word_index", "A bounds check, with a `u16` index"),
    ("unwrap", "An `unwrap`"),
    ("write", "The first `write!` of a `u8` and a `u16`"),
    ("write_str", "The first `write!` of a `&str`"),
    ("contains", "`contains` on a slice of bytes"),
    ("float", "The first `f32` sum, product and quotient, with casts from and to `u8`"),
    ("message", "A message of two integers in a `panic!`, which the handler ignores"),
];

#[derive(Debug, Deserialize, Serialize)]
pub struct Cost {
    pub feature: String,
    pub bytes: i64,
    pub z_bytes: i64,
}

/// The size of the PRG file, and the listing.
pub fn build(cfg: &str, opt_level: &str) -> Result<(i64, String)> {
    let folder = measure::stage(&format!("cost-{cfg}-{opt_level}"), &[("rust/costs.rs", "main.rs")])?;
    let prg = measure::build(measure::rustc(opt_level).args(["--cfg", cfg]), &folder)?;
    Ok((fs::metadata(&prg)?.len().try_into()?, fs::read_to_string(prg.with_extension("lst"))?))
}

pub fn measure() -> Result<Vec<Cost>> {
    let sizes = |cfg| Ok([build(cfg, "3")?.0, build(cfg, "z")?.0]);
    let [plain, plain_z] = sizes("plain")?;
    in_parallel(FEATURES, |(cfg, feature)| {
        sizes(cfg).map(|[bytes, z_bytes]| Cost {
            feature: feature.into(),
            bytes: bytes - plain,
            z_bytes: z_bytes - plain_z,
        })
    })
}

pub fn table(costs: &[Cost]) -> String {
    let rows = costs.iter().map(|Cost { feature, bytes, z_bytes }| format!("| {feature} | {bytes} | {z_bytes} |\n"));
    format!("| Feature | Bytes | Bytes at \"z\" |\n| --- | ---: | ---: |\n{}", rows.collect::<String>())
}
