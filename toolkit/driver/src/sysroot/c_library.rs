//! Builds `toolkit/mos-c`, the part of llvm-mos's C library that is written in Rust.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use anyhow::Result;

use super::{Library, Sysroot};

pub const C_LIBRARY: &str = "libmos_c";

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../libraries/mos-c/", $name)))),*] };
}

/// The toolkit carries them, so that a change relinks every program.
const SOURCES: [(&str, &str); 6] =
    sources!("lib.rs", "heap.rs", "input.rs", "kernal.rs", "raster.rs", "substitutes.rs");

impl Sysroot {
    /// Returns the rlib. It has a folder of its own, so that a change to it does not rebuild `core`.
    pub fn build_c_library(&self) -> Result<PathBuf> {
        let mut key = DefaultHasher::new();
        SOURCES.hash(&mut key);
        let name = format!("c-{:016x}", key.finish());
        self.create_once(&name, |folder| {
            fs::create_dir_all(folder.join("mos-c"))?;
            SOURCES.iter().try_for_each(|(file, text)| fs::write(folder.join("mos-c").join(file), text))?;
            self.compile(&Library { name: "mos_c", root: "mos-c/lib.rs", dependencies: &[], cfgs: &[] }, folder, folder)
        })?;
        Ok(self.folder().join(name).join(C_LIBRARY).with_extension("rlib"))
    }
}
