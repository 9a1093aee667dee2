//! 16 turns in a 32x20 cave: rocks fall and roll, and flies follow the walls and explode when hit.
use super::common::{Rng, checksum, pack};

const W: usize = 32;
const H: usize = 20;
const STEPS: [i8; 4] = [-(W as i8), 1, W as i8, -1];

/// A fly holds its heading, and a blast the turns that it has left.
#[derive(Clone, Copy, PartialEq)]
enum Cell {
    Space,
    Dirt,
    Steel,
    Rock,
    Falling,
    Fly(u8),
    Blast(u8),
}

struct Cave {
    cells: [Cell; W * H],
    moved: [u8; W * H], // the last turn in which something entered each cell
    turn: u8,
}

static mut CAVE: Cave = Cave { cells: [Cell::Space; W * H], moved: [0; W * H], turn: 0 };

pub fn setup(seed: u16) {
    let cave = unsafe { &mut *&raw mut CAVE };
    let mut rng = Rng(seed);
    for (y, row) in cave.cells.chunks_exact_mut(W).enumerate() {
        for (x, cell) in row.iter_mut().enumerate() {
            *cell = match rng.byte() {
                _ if x == 0 || x == W - 1 || y == 0 || y == H - 1 => Cell::Steel,
                0..140 => Cell::Space,
                140..185 => Cell::Dirt,
                185..244 => Cell::Rock,
                r => Cell::Fly(r & 3),
            };
        }
    }
}

impl Cave {
    fn try_move(&mut self, from: usize, to: usize, cell: Cell) -> bool {
        let free = self.cells[to] == Cell::Space;
        if free {
            (self.cells[from], self.cells[to]) = (Cell::Space, cell);
            self.moved[to] = self.turn;
        }
        free
    }

    fn explode(&mut self, centre: usize) {
        for row in [centre - W, centre, centre + W] {
            for at in row - 1..=row + 1 {
                if self.cells[at] != Cell::Steel {
                    self.cells[at] = Cell::Blast(2);
                    self.moved[at] = self.turn;
                }
            }
        }
    }

    fn roll(&mut self, at: usize, side: usize) -> bool {
        self.cells[side + W] == Cell::Space && self.try_move(at, side, Cell::Falling)
    }

    fn fly(&mut self, at: usize, heading: u8) -> bool {
        self.try_move(at, at.wrapping_add_signed(STEPS[usize::from(heading)].into()), Cell::Fly(heading))
    }

    fn update(&mut self, at: usize) {
        match self.cells[at] {
            rock @ (Cell::Rock | Cell::Falling) => match self.cells[at + W] {
                Cell::Fly(_) if rock == Cell::Falling => self.explode(at + W),
                below => {
                    let moved = self.try_move(at, at + W, Cell::Falling)
                        || (below == Cell::Rock && (self.roll(at, at - 1) || self.roll(at, at + 1)));
                    if !moved {
                        self.cells[at] = Cell::Rock;
                    }
                }
            },
            Cell::Fly(heading) => {
                if !self.fly(at, (heading + 3) & 3) && !self.fly(at, heading) {
                    self.cells[at] = Cell::Fly((heading + 1) & 3);
                }
            }
            Cell::Blast(turns) => self.cells[at] = turns.checked_sub(1).map_or(Cell::Space, Cell::Blast),
            Cell::Space | Cell::Dirt | Cell::Steel => {}
        }
    }
}

pub fn run() -> u32 {
    let cave = unsafe { &mut *&raw mut CAVE };
    for turn in 1..=16 {
        cave.turn = turn;
        for at in W..W * (H - 1) {
            if cave.moved[at] != turn {
                cave.update(at);
            }
        }
    }
    let (rocks, flies) = cave.cells.iter().zip(0..).fold((0u16, 0u16), |(rocks, flies), (&cell, at)| match cell {
        Cell::Rock => (rocks.wrapping_add(at), flies),
        Cell::Fly(heading) => (rocks, flies.wrapping_add(at + u16::from(heading))),
        _ => (rocks, flies),
    });
    checksum(&cave.moved) ^ pack(rocks, flies)
}
