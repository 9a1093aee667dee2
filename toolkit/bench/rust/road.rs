//! 40 frames of a racing game: steer the car, then bend a 48-line road towards the horizon and find its edges.
use super::common::{Rng, pack};

const LINES: usize = 48;
const SEGMENTS: usize = 32;

#[derive(Clone, Copy)]
struct Segment {
    curve: i8,
    tunnel: bool,
}

struct Car {
    position: u16, // a segment is 2048 long
    x: i16,
    speed: u8,
}

struct State {
    track: [Segment; SEGMENTS],
    depth: [u16; LINES],
    left: [u8; LINES],
    right: [u8; LINES],
    colour: [u8; LINES],
    car: Car,
}

static mut STATE: State = State {
    track: [Segment { curve: 0, tunnel: false }; SEGMENTS],
    depth: [0; LINES],
    left: [0; LINES],
    right: [0; LINES],
    colour: [0; LINES],
    car: Car { position: 0, x: 0, speed: 0 },
};

pub fn setup(seed: u16) {
    let s = unsafe { &mut *&raw mut STATE };
    let mut rng = Rng(seed);
    s.track.fill_with(|| Segment { curve: (rng.byte() & 15) as i8 - 8, tunnel: rng.byte() < 64 });
    for (i, depth) in s.depth.iter_mut().enumerate() {
        *depth = 30000 / (LINES + 3 - i) as u16;
    }
    s.car = Car { position: rng.word(), x: 0, speed: 100 };
}

impl Car {
    fn drive(&mut self, track: &[Segment; SEGMENTS]) {
        let drift = i16::from(track[usize::from(self.position >> 11)].curve) * i16::from(self.speed) / 16;
        let steer = (self.x / 4).clamp(-48, 48);
        self.x = (self.x - drift - steer).clamp(-600, 600);
        if (-256..=256).contains(&self.x) {
            self.speed = self.speed.saturating_add(6);
        } else {
            self.speed -= self.speed >> 3;
        }
        self.position = self.position.wrapping_add(u16::from(self.speed) * 4);
    }
}

impl State {
    /// The centre and the slope are in 64ths of a pixel.
    fn project(&mut self) {
        let (mut centre, mut slope) = (80 * 64 - self.car.x * 8, self.car.x / 6);
        let mut half = 74u8;
        for (i, &depth) in self.depth.iter().enumerate() {
            let z = self.car.position.wrapping_add(depth);
            let segment = &self.track[usize::from(z >> 11)];
            slope += i16::from(segment.curve);
            centre += slope;
            let middle = centre >> 6;
            self.left[i] = (middle - i16::from(half)).clamp(0, 159) as u8;
            self.right[i] = (middle + i16::from(half)).clamp(0, 159) as u8;
            self.colour[i] = match (segment.tunnel, z & 256 != 0) {
                (true, true) => 11,
                (true, false) => 0,
                (false, true) => 13,
                (false, false) => 5,
            };
            half -= 1 + (i as u8 & 1);
        }
    }
}

pub fn run() -> u32 {
    let s = unsafe { &mut *&raw mut STATE };
    let (mut a, mut b) = (0u16, 0u16);
    for _ in 0..40u8 {
        s.car.drive(&s.track);
        s.project();
        for ((&left, &right), &colour) in s.left.iter().zip(&s.right).zip(&s.colour) {
            a = a.wrapping_add((left ^ colour).into());
            b = b.wrapping_add(a).wrapping_add(right.into());
        }
    }
    pack(b, a)
}
