//! Converts a 16-colour picture to a multicolour bitmap: each of 60 cells keeps its three commonest colours.
use super::common::{Rng, checksum};

const COLUMNS: usize = 10;
const ROWS: usize = 6;
const CELLS: usize = COLUMNS * ROWS;
const WIDTH: usize = COLUMNS * 4;
const BACKGROUND: u8 = 0;
const LUMA: [u8; 16] = [0, 32, 10, 20, 12, 16, 8, 24, 12, 8, 16, 10, 15, 24, 15, 20];

struct State {
    picture: [[u8; WIDTH]; ROWS * 8],
    bitmap: [[u8; 8]; CELLS],
    screen: [u8; CELLS],
    colours: [u8; CELLS],
}

static mut STATE: State =
    State { picture: [[0; WIDTH]; ROWS * 8], bitmap: [[0; 8]; CELLS], screen: [0; CELLS], colours: [0; CELLS] };

pub fn setup(seed: u16) {
    let s = unsafe { &mut *&raw mut STATE };
    let mut rng = Rng(seed);
    let mut colour = 0;
    for y in 0..ROWS * 8 {
        for x in 0..WIDTH {
            match rng.byte() {
                r @ 0..24 => colour = r & 15,
                24..160 if y > 0 => colour = s.picture[y - 1][x],
                _ => {}
            }
            s.picture[y][x] = colour;
        }
    }
}

struct Palette([u8; 4]);

impl Palette {
    fn choose(lines: &[[u8; WIDTH]], left: usize) -> Self {
        let mut counts = [0u8; 16];
        for line in lines {
            for &colour in &line[left..left + 4] {
                counts[usize::from(colour)] += 1;
            }
        }
        let mut slots = [BACKGROUND; 4];
        counts[usize::from(BACKGROUND)] = 0;
        for slot in &mut slots[1..] {
            *slot = (0..16).max_by_key(|&colour| counts[usize::from(colour)]).unwrap_or(BACKGROUND);
            counts[usize::from(*slot)] = 0;
        }
        Self(slots)
    }

    /// The slot that holds the colour, or else the nearest in brightness.
    fn nearest(&self, colour: u8) -> u8 {
        if let Some(slot) = self.0.iter().position(|&held| held == colour) {
            return slot as u8;
        }
        let luma = LUMA[usize::from(colour)];
        (0..4).min_by_key(|&slot| luma.abs_diff(LUMA[usize::from(self.0[usize::from(slot)])])).unwrap_or(0)
    }
}

pub fn run() -> u32 {
    let s = unsafe { &mut *&raw mut STATE };
    let mut cell = 0;
    for lines in s.picture.chunks_exact(8) {
        for left in (0..WIDTH).step_by(4) {
            let palette = Palette::choose(lines, left);
            s.screen[cell] = palette.0[1] << 4 | palette.0[2];
            s.colours[cell] = palette.0[3];
            for (out, line) in s.bitmap[cell].iter_mut().zip(lines) {
                *out = line[left..left + 4].iter().fold(0, |byte, &colour| byte << 2 | palette.nearest(colour));
            }
            cell += 1;
        }
    }
    checksum(s.bitmap.as_flattened()) ^ checksum(&s.screen) ^ checksum(&s.colours)
}
