//! 20 frames of a 12-knot rope swinging from a moving hook: Verlet steps in 12.4 fixed point.
use super::common::{Rng, pack};

const KNOTS: usize = 12;
const LINK: i16 = 96;
const GRAVITY: i16 = 5;
const FLOOR: i16 = 1100;

#[derive(Clone, Copy)]
struct Point {
    x: i16,
    y: i16,
}

#[derive(Clone, Copy)]
struct Knot {
    now: Point,
    before: Point,
}

struct State {
    knots: [Knot; KNOTS],
    tugs: [i8; 20],
}

const ORIGIN: Point = Point { x: 0, y: 0 };
static mut STATE: State = State { knots: [Knot { now: ORIGIN, before: ORIGIN }; KNOTS], tugs: [0; 20] };

pub fn setup(seed: u16) {
    let s = unsafe { &mut *&raw mut STATE };
    let mut rng = Rng(seed);
    for (i, knot) in s.knots.iter_mut().enumerate() {
        knot.now.x = 2000 + i as i16 * 64 + i16::from(rng.byte() & 15);
        knot.now.y = 300 + i as i16 * 64 + i16::from(rng.byte() & 15);
        knot.before = knot.now;
    }
    s.tugs.fill_with(|| (rng.byte() & 63) as i8 - 32);
}

impl Knot {
    fn fall(&mut self) {
        let (vx, vy) = (self.now.x - self.before.x, self.now.y - self.before.y);
        self.before = self.now;
        self.now.x += vx - (vx >> 4);
        self.now.y += vy - (vy >> 4) + GRAVITY;
        if self.now.y > FLOOR {
            self.now.y = FLOOR;
            self.now.x -= vx >> 1;
        }
    }
}

/// The longer side plus three eighths of the shorter.
fn distance(dx: i16, dy: i16) -> i16 {
    let (dx, dy) = (dx.abs(), dy.abs());
    if dx > dy { dx + ((dy * 3) >> 3) } else { dy + ((dx * 3) >> 3) }
}

fn tighten(a: &mut Point, b: &mut Point) {
    let (dx, dy) = (b.x - a.x, b.y - a.y);
    let length = distance(dx, dy);
    if length <= LINK {
        return;
    }
    let pull = (length - LINK) * 32 / length;
    let (dx, dy) = ((dx * pull) >> 6, (dy * pull) >> 6);
    a.x += dx;
    a.y += dy;
    b.x -= dx;
    b.y -= dy;
}

pub fn run() -> u32 {
    let State { knots, tugs } = unsafe { &mut *&raw mut STATE };
    let mut hook = knots[0].now;
    for &tug in tugs.iter() {
        hook.x += i16::from(tug);
        knots[1..].iter_mut().for_each(Knot::fall);
        for _ in 0..3u8 {
            let [first, rest @ ..] = knots;
            first.now = hook;
            let mut above = first;
            for knot in rest {
                tighten(&mut above.now, &mut knot.now);
                above = knot;
            }
        }
    }
    let (mut across, mut down) = (0u16, 0u16);
    for knot in knots {
        across = across.rotate_left(1).wrapping_add_signed(knot.now.x);
        down = down.rotate_left(1).wrapping_add_signed(knot.now.y);
    }
    pack(across, down)
}
