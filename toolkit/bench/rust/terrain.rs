//! Builds a 32x32 wrapping height map by diamond-square, then picks a tile for each cell by height and slope.
use super::common::{Rng, checksum};

const N: usize = 32;
const WATER: u8 = 0;
const SAND: u8 = 1;
const GRASS: u8 = 2;
const FOREST: u8 = 3;
const ROCK: u8 = 4;
const SNOW: u8 = 5;
const CLIFF: u8 = 6;

static BANDS: [u8; 16] =
    [WATER, WATER, WATER, WATER, WATER, WATER, SAND, GRASS, GRASS, GRASS, FOREST, FOREST, ROCK, ROCK, SNOW, SNOW];

struct State {
    height: [[u8; N]; N],
    tiles: [[u8; N]; N],
    noise: [u8; 256],
    cursor: u8,
}

static mut STATE: State = State { height: [[0; N]; N], tiles: [[0; N]; N], noise: [0; 256], cursor: 0 };

pub fn setup(seed: u16) {
    let s = unsafe { &mut *&raw mut STATE };
    Rng(seed).fill(&mut s.noise);
    s.height[0][0] = 128;
}

impl State {
    fn at(&self, x: u8, y: u8) -> u8 {
        self.height[usize::from(y) % N][usize::from(x) % N]
    }

    /// The mean of four heights, moved up or down by at most `reach`, a power of two.
    fn displace(&mut self, around: [u8; 4], reach: u8) -> u8 {
        let mean = around.into_iter().map(i16::from).sum::<i16>() >> 2;
        let (noise, reach) = (i16::from(self.noise[usize::from(self.cursor)]), i16::from(reach));
        self.cursor = self.cursor.wrapping_add(1);
        (mean + (noise & (reach * 2 - 1)) - reach).clamp(0, 255) as u8
    }

    fn refine(&mut self, half: u8) {
        let (step, reach) = (usize::from(half * 2), half * 8);
        for y in (half..N as u8).step_by(step) {
            for x in (half..N as u8).step_by(step) {
                let (left, right, up, down) = (x - half, x + half, y - half, y + half);
                let around = [self.at(left, up), self.at(right, up), self.at(left, down), self.at(right, down)];
                self.height[usize::from(y)][usize::from(x)] = self.displace(around, reach);
            }
        }
        for y in (0..N as u8).step_by(half.into()) {
            for x in (!y & half..N as u8).step_by(step) {
                let (left, right, up, down) = (x.wrapping_sub(half), x + half, y.wrapping_sub(half), y + half);
                let around = [self.at(left, y), self.at(right, y), self.at(x, up), self.at(x, down)];
                self.height[usize::from(y)][usize::from(x)] = self.displace(around, reach);
            }
        }
    }
}

pub fn run() -> u32 {
    let s = unsafe { &mut *&raw mut STATE };
    let mut total = 0u16;
    let mut half = N as u8 / 2;
    while half > 0 {
        s.refine(half);
        half >>= 1;
    }
    for (y, row) in s.tiles.iter_mut().enumerate() {
        for ((tile, &h), &south) in row.iter_mut().zip(&s.height[y]).zip(&s.height[(y + 1) % N]) {
            let band = BANDS[usize::from(h >> 4)];
            *tile = if band != WATER && h.abs_diff(south) > 14 { CLIFF } else { band };
            total = total.wrapping_add(h.into());
        }
    }
    checksum(s.tiles.as_flattened()).wrapping_add(total.into())
}
