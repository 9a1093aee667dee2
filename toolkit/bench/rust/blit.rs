//! Draws 80 masked 16x12 shapes at any pixel of a 128x64 bitmap in C64 cell order, clipped right and below.
use super::common::{Rng, checksum};

const COLUMNS: usize = 16;
const HEIGHT: u8 = 64;
const BYTES: usize = COLUMNS * HEIGHT as usize;
const LINES: usize = 12;
const STAMPS: usize = 80;

#[derive(Clone, Copy)]
struct Line {
    ink: u16,
    mask: u16,
}

#[derive(Clone, Copy)]
struct Stamp {
    x: u8,
    y: u8,
    shape: u8,
    upside_down: bool,
}

struct State {
    bitmap: [u8; BYTES],
    shapes: [[Line; LINES]; 4],
    stamps: [Stamp; STAMPS],
}

static mut STATE: State = State {
    bitmap: [0; BYTES],
    shapes: [[Line { ink: 0, mask: 0 }; LINES]; 4],
    stamps: [Stamp { x: 0, y: 0, shape: 0, upside_down: false }; STAMPS],
};

pub fn setup(seed: u16) {
    let s = unsafe { &mut *&raw mut STATE };
    let mut rng = Rng(seed);
    for line in s.shapes.as_flattened_mut() {
        let ink = rng.word() & 0x7FFE;
        *line = Line { ink, mask: ink | ink << 1 | ink >> 1 };
    }
    s.stamps.fill_with(|| Stamp {
        x: rng.byte() & 127,
        y: rng.byte() & 63,
        shape: rng.byte() & 3,
        upside_down: rng.byte() < 80,
    });
}

/// Shifts 16 pixels right into three bytes.
fn spread(pixels: u16, shift: u8) -> [u8; 3] {
    let [left, middle] = (pixels >> shift).to_be_bytes();
    [left, middle, (pixels << (8 - shift)) as u8]
}

impl Stamp {
    /// Returns whether the shape touched ink already there.
    fn draw(&self, shape: &[Line; LINES], bitmap: &mut [u8; BYTES]) -> bool {
        let (column, shift) = (usize::from(self.x >> 3), self.x & 7);
        let width = (COLUMNS - column).min(3);
        let mut touched = 0;
        for (n, y) in (self.y..HEIGHT).take(LINES).enumerate() {
            let line = shape[if self.upside_down { LINES - 1 - n } else { n }];
            let (ink, mask) = (spread(line.ink, shift), spread(line.mask, shift));
            let at = usize::from(y >> 3) * (COLUMNS * 8) + column * 8 + usize::from(y & 7);
            for i in 0..width {
                let byte = &mut bitmap[at + i * 8];
                touched |= *byte & ink[i];
                *byte = (*byte & !mask[i]) | ink[i];
            }
        }
        touched != 0
    }
}

pub fn run() -> u32 {
    let s = unsafe { &mut *&raw mut STATE };
    let mut hits = 0u8;
    for stamp in &s.stamps {
        hits += u8::from(stamp.draw(&s.shapes[usize::from(stamp.shape)], &mut s.bitmap));
    }
    checksum(&s.bitmap).wrapping_add(hits.into())
}
