//! Plays 16 falling blocks: tries every turn and column, takes the best landing, and clears full rows.
use super::common::{Rng, pack};

const DEPTH: usize = 16;
const PIECES: usize = 16;
const WALLS: u16 = 0xF801;
const FULL: u16 = 0xFFFF;

/// A 4x4 grid for each turn, top row in the low bits.
const SHAPES: [&[u16]; 7] = [
    &[0x0033],
    &[0x000F, 0x1111],
    &[0x0036, 0x0231],
    &[0x0063, 0x0132],
    &[0x0027, 0x0232, 0x0072, 0x0131],
    &[0x0017, 0x0223, 0x0074, 0x0311],
    &[0x0047, 0x0322, 0x0071, 0x0113],
];
const POINTS: [u16; 5] = [0, 40, 100, 300, 1200];

type Piece = [u16; 4];

struct State {
    well: [u16; DEPTH + 4],
    queue: [u8; PIECES],
}

static mut STATE: State = State { well: [0; DEPTH + 4], queue: [0; PIECES] };

pub fn setup(seed: u16) {
    let s = unsafe { &mut *&raw mut STATE };
    let mut rng = Rng(seed);
    s.well[..DEPTH].fill(WALLS);
    s.well[DEPTH..].fill(FULL);
    s.queue.fill_with(|| rng.byte() % 7);
}

impl State {
    fn fits(&self, piece: &Piece, y: u8) -> bool {
        self.well[usize::from(y)..].iter().zip(piece).all(|(row, cells)| row & cells == 0)
    }

    fn best_landing(&self, turns: &[u16]) -> Option<(Piece, u8)> {
        let (mut best, mut best_merit) = (None, 0);
        for &(mut cells) in turns {
            let mut piece = [0; 4];
            for row in &mut piece {
                *row = (cells & 15) << 1;
                cells >>= 4;
            }
            while self.fits(&piece, 0) {
                let mut y = 0;
                while self.fits(&piece, y + 1) {
                    y += 1;
                }
                let mut merit = 16 + 2 * y;
                for (i, &row) in piece.iter().take_while(|&&row| row != 0).enumerate() {
                    if row & !(self.well[usize::from(y) + i + 1] | piece.get(i + 1).unwrap_or(&0)) != 0 {
                        merit -= 3; // this row covers a hole
                    }
                }
                if merit > best_merit {
                    best_merit = merit;
                    best = Some((piece, y));
                }
                piece.iter_mut().for_each(|row| *row <<= 1);
            }
        }
        best
    }

    /// Returns the number of rows cleared.
    fn lock(&mut self, piece: &Piece, y: u8) -> usize {
        let mut cleared = 0;
        for (i, &cells) in piece.iter().take_while(|&&row| row != 0).enumerate() {
            let row = usize::from(y) + i;
            self.well[row] |= cells;
            if self.well[row] == FULL {
                self.well.copy_within(..row, 1);
                self.well[0] = WALLS;
                cleared += 1;
            }
        }
        cleared
    }
}

pub fn run() -> u32 {
    let s = unsafe { &mut *&raw mut STATE };
    let mut score = 0;
    for n in 0..PIECES {
        let Some((piece, y)) = s.best_landing(SHAPES[usize::from(s.queue[n])]) else { break };
        score += POINTS[s.lock(&piece, y)] + u16::from(y);
    }
    pack(score, s.well[..DEPTH].iter().fold(0, |sum: u16, row| sum.rotate_left(3) ^ row))
}
