//! Two fighters' joypads over 400 frames: log each change, and look for special moves when a button goes down.
use super::common::{Rng, pack};

const FRAMES: usize = 400;
const RIGHT: u8 = 1;
const LEFT: u8 = 2;
const DOWN: u8 = 4;
const UP: u8 = 8;
const PUNCH: u8 = 16;
const KICK: u8 = 32;

/// The steps are newest first, for a fighter who faces right.
struct Move {
    button: u8,
    window: u8,
    damage: u8,
    steps: &'static [u8],
}

struct Fighter {
    newest: u8,
    held: u8,
    busy: u8,
    score: u16,
    sticks: [u8; 8],
    frames: [u8; 8],
}

static MOVES: [Move; 6] = [
    Move { button: KICK, window: 20, damage: 45, steps: &[RIGHT, DOWN, LEFT] },
    Move { button: PUNCH, window: 14, damage: 40, steps: &[DOWN | RIGHT, DOWN, RIGHT] },
    Move { button: PUNCH, window: 16, damage: 25, steps: &[RIGHT, DOWN | RIGHT, DOWN] },
    Move { button: KICK, window: 10, damage: 18, steps: &[LEFT, DOWN] },
    Move { button: KICK, window: 12, damage: 30, steps: &[UP, DOWN] },
    Move { button: PUNCH | KICK, window: 18, damage: 12, steps: &[RIGHT, 0, RIGHT] },
];
static STICKS: [u8; 8] = [0, RIGHT, DOWN | RIGHT, DOWN, LEFT, UP, RIGHT, DOWN];

struct State {
    pads: [[u8; 2]; FRAMES],
    fighters: [Fighter; 2],
}

const IDLE: Fighter = Fighter { newest: 0, held: 0, busy: 0, score: 0, sticks: [0; 8], frames: [0; 8] };
static mut STATE: State = State { pads: [[0; 2]; FRAMES], fighters: [IDLE; 2] };

pub fn setup(seed: u16) {
    let s = unsafe { &mut *&raw mut STATE };
    let mut rng = Rng(seed);
    let mut stick = 0;
    for side in 0..2 {
        for pads in &mut s.pads {
            let r = rng.byte();
            if r < 128 {
                stick = STICKS[usize::from(r & 7)];
            }
            pads[side] = stick | (r & rng.byte() & (PUNCH | KICK));
        }
    }
}

impl Fighter {
    fn entered(&self, m: &Move) -> bool {
        let (mut found, mut left) = (0, m.window);
        for back in 0..8u8 {
            let i = usize::from(self.newest.wrapping_sub(back) & 7);
            if self.sticks[i] == m.steps[found] {
                found += 1;
                if found == m.steps.len() {
                    return true;
                }
            }
            if self.frames[i] >= left {
                break;
            }
            left -= self.frames[i];
        }
        false
    }

    fn update(&mut self, pad: u8, mirrored: bool) {
        let pressed = pad & !self.held & (PUNCH | KICK);
        let stick = if mirrored { (pad & (UP | DOWN)) | (pad & RIGHT) << 1 | (pad & LEFT) >> 1 } else { pad & 15 };
        let i = usize::from(self.newest);
        self.held = pad;
        if stick != self.sticks[i] {
            self.newest = (self.newest + 1) & 7;
            self.sticks[usize::from(self.newest)] = stick;
            self.frames[usize::from(self.newest)] = 1;
        } else {
            self.frames[i] = self.frames[i].saturating_add(1);
        }
        if self.busy > 0 {
            self.busy -= 1;
        } else if pressed != 0 {
            let damage = MOVES.iter().find(|m| m.button & pressed != 0 && self.entered(m)).map_or(1, |m| m.damage);
            self.score += u16::from(damage);
            self.busy = damage >> 2;
        }
    }
}

pub fn run() -> u32 {
    let State { pads, fighters: [a, b] } = unsafe { &mut *&raw mut STATE };
    let mut lead = 0u16;
    for (frame, pad) in pads.iter().enumerate() {
        let crossed = frame & 64 != 0;
        a.update(pad[0], crossed);
        b.update(pad[1], !crossed);
        lead = lead.wrapping_add(a.score.wrapping_sub(b.score));
    }
    pack(lead, a.score + b.score)
}
