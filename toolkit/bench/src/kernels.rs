//! The Rust kernels, built for the host to give the checksums that every 6502 build must match.
// The kernels stay as they were when the baselines were recorded.
#![allow(clippy::deref_addrof)]

use std::sync::LazyLock;

#[path = "../rust/common.rs"]
mod common;

/// What the harnesses pass to `setup`.
const SEED: u16 = 0xACE1;

/// The harness with no work to do.
pub const EMPTY: &str = "empty";

/// How many kernels are in each of the manual's tables, in the order of [`KERNELS`].
pub const GROUPS: [(&str, usize); 3] =
    [("The first twelve", 12), ("Twenty-four of other kinds", 24), ("The last six", 6)];

pub struct Kernel {
    pub name: &'static str,
    pub checksum: u32,
}

#[path = "../rust/bfs.rs"]
mod bfs;
#[path = "../rust/crc32.rs"]
mod crc32;
#[path = "../rust/crc8.rs"]
mod crc8;
#[path = "../rust/dispatch.rs"]
mod dispatch;
#[path = "../rust/empty.rs"]
mod empty;
#[rustfmt::skip]
#[path = "../rust/entities.rs"]
mod entities;
#[path = "../rust/lz.rs"]
mod lz;
#[path = "../rust/mandelbrot.rs"]
mod mandelbrot;
#[path = "../rust/muldiv.rs"]
mod muldiv;
#[path = "../rust/plasma.rs"]
mod plasma;
#[path = "../rust/sieve.rs"]
mod sieve;
#[path = "../rust/sort.rs"]
mod sort;
#[path = "../rust/vm.rs"]
mod vm;

#[path = "../rust/adpcm.rs"]
mod adpcm;
#[path = "../rust/chess.rs"]
mod chess;
#[path = "../rust/clip.rs"]
mod clip;
#[path = "../rust/disasm.rs"]
mod disasm;
#[path = "../rust/dither.rs"]
mod dither;
#[path = "../rust/gcr.rs"]
mod gcr;

#[path = "../rust/bezier.rs"]
mod bezier;
#[path = "../rust/charset.rs"]
mod charset;
#[path = "../rust/disk.rs"]
mod disk;
#[path = "../rust/match3.rs"]
mod match3;
#[path = "../rust/poker.rs"]
mod poker;
#[path = "../rust/terminal.rs"]
mod terminal;

#[path = "../rust/battle.rs"]
mod battle;
#[path = "../rust/blit.rs"]
mod blit;
#[path = "../rust/raycast.rs"]
mod raycast;
#[path = "../rust/story.rs"]
mod story;
#[path = "../rust/tape.rs"]
mod tape;
#[path = "../rust/tetris.rs"]
mod tetris;

#[path = "../rust/cave.rs"]
mod cave;
#[path = "../rust/koala.rs"]
mod koala;
#[path = "../rust/linker.rs"]
mod linker;
#[path = "../rust/road.rs"]
mod road;
#[path = "../rust/spell.rs"]
mod spell;
#[path = "../rust/trader.rs"]
mod trader;

#[path = "../rust/combo.rs"]
mod combo;
#[path = "../rust/garbage.rs"]
mod garbage;
#[path = "../rust/midi.rs"]
mod midi;
#[path = "../rust/patience.rs"]
mod patience;
#[path = "../rust/rope.rs"]
mod rope;
#[path = "../rust/terrain.rs"]
mod terrain;

macro_rules! run_on_host {
    ($($name:ident),*) => {
        vec![$({
            $name::setup(SEED);
            Kernel { name: stringify!($name), checksum: $name::run() }
        }),*]
    };
}

/// Each is run only once, because they keep their state in `static mut`.
pub static KERNELS: LazyLock<Vec<Kernel>> = LazyLock::new(|| {
    run_on_host![
        empty, bfs, crc32, crc8, dispatch, entities, lz, mandelbrot, muldiv, plasma, sieve, sort, vm, adpcm, chess,
        clip, disasm, dither, gcr, bezier, charset, disk, match3, poker, terminal, battle, blit, raycast, story, tape,
        tetris, cave, koala, linker, road, spell, trader, combo, garbage, midi, patience, rope, terrain
    ]
});
