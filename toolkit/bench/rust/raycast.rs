//! Eight views of a 16x16 maze: each of 40 rays steps from grid line to grid line, and gives a wall's height.
use super::common::{Rng, checksum};

const VIEWS: usize = 8;
const COLUMNS: usize = 40;

/// 64 / cos, over a quarter turn.
const SECANT: [u16; 32] = [
    64, 64, 64, 65, 66, 66, 67, 69, 70, 72, 74, 76, 78, 81, 85, 88, 93, 98, 104, 111, 120, 130, 142, 158, 178, 204,
    240, 292, 374, 523, 870, 2608,
];

#[derive(Clone, Copy)]
struct Camera {
    x: u16, // 8.8 cells
    y: u16,
    angle: u8,
}

/// One coordinate of a ray.
struct Axis {
    next: u16,  // distance to the next grid line
    delta: u16, // distance between lines
    cell: u8,
    step: i8,
}

struct State {
    maze: [[u8; 16]; 16],
    heights: [u8; COLUMNS],
    shades: [u8; COLUMNS],
    cameras: [Camera; VIEWS],
}

static mut STATE: State = State {
    maze: [[0; 16]; 16],
    heights: [0; COLUMNS],
    shades: [0; COLUMNS],
    cameras: [Camera { x: 0, y: 0, angle: 0 }; VIEWS],
};

pub fn setup(seed: u16) {
    let s = unsafe { &mut *&raw mut STATE };
    let mut rng = Rng(seed);
    for (y, row) in s.maze.iter_mut().enumerate() {
        for (x, wall) in row.iter_mut().enumerate() {
            let r = rng.byte();
            *wall = if r < 28 || x == 0 || x == 15 || y == 0 || y == 15 { (r & 3) + 1 } else { 0 };
        }
    }
    for c in &mut s.cameras {
        *c = Camera { x: (rng.word() & 0x7FF) + 0x400, y: (rng.word() & 0x7FF) + 0x400, angle: rng.byte() };
        s.maze[usize::from(c.y >> 8)][usize::from(c.x >> 8)] = 0;
    }
}

impl Axis {
    /// A full turn is 128.
    fn aim(position: u16, angle: u8) -> Self {
        let [fraction, cell] = position.to_le_bytes();
        let delta = SECANT[usize::from(if angle & 32 != 0 { 31 - (angle & 31) } else { angle & 31 })];
        let part = fraction >> 4;
        let (step, part) = if angle.wrapping_add(32) & 64 != 0 { (-1, part) } else { (1, 16 - part) };
        Self { next: (delta * u16::from(part)) >> 4, delta, cell, step }
    }

    fn advance(&mut self) -> u16 {
        let distance = self.next;
        self.next += self.delta;
        self.cell = self.cell.wrapping_add_signed(self.step);
        distance
    }
}

impl Camera {
    fn render(&self, maze: &[[u8; 16]; 16], heights: &mut [u8; COLUMNS], shades: &mut [u8; COLUMNS]) {
        for (column, (height, shade)) in heights.iter_mut().zip(shades).enumerate() {
            let angle = self.angle.wrapping_add(column as u8);
            let mut x = Axis::aim(self.x, angle);
            let mut y = Axis::aim(self.y, angle.wrapping_sub(32));
            loop {
                let dark = y.next < x.next;
                let distance = if dark { y.advance() } else { x.advance() };
                let wall = maze[usize::from(y.cell)][usize::from(x.cell)];
                if wall != 0 {
                    *height = if distance <= 64 { 200 } else { (12800 / distance) as u8 };
                    *shade = if dark { wall + 8 } else { wall };
                    break;
                }
            }
        }
    }
}

pub fn run() -> u32 {
    let s = unsafe { &mut *&raw mut STATE };
    let mut sum = 0u32;
    for camera in &s.cameras {
        camera.render(&s.maze, &mut s.heights, &mut s.shades);
        sum = sum.wrapping_add(checksum(&s.heights)) ^ checksum(&s.shades);
    }
    sum
}
