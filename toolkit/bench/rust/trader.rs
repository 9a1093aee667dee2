//! 20 voyages of a space trader: price every good at each port in range, then carry the most profitable cargo.
use super::common::{Rng, pack};

const PORTS: usize = 16;
const HOLD: u16 = 20;
const RANGE: u16 = 110;

struct Good {
    base: u8,
    gradient: i8, // change of price with each step of economy
    mask: u8,
}

const GOODS: [Good; 8] = [
    Good { base: 19, gradient: -2, mask: 1 },
    Good { base: 20, gradient: -1, mask: 3 },
    Good { base: 65, gradient: -3, mask: 7 },
    Good { base: 83, gradient: -5, mask: 15 },
    Good { base: 196, gradient: 8, mask: 3 },
    Good { base: 154, gradient: 14, mask: 3 },
    Good { base: 117, gradient: 6, mask: 7 },
    Good { base: 45, gradient: -1, mask: 31 },
];

#[derive(Clone, Copy)]
struct Port {
    x: u8,
    y: u8,
    economy: u8,
    mood: u8,
    stock: [u8; GOODS.len()],
}

struct Deal {
    port: usize,
    good: usize,
    units: u8,
    profit: i16,
}

static mut STATE: [Port; PORTS] = [Port { x: 0, y: 0, economy: 0, mood: 0, stock: [0; GOODS.len()] }; PORTS];

pub fn setup(seed: u16) {
    let ports = unsafe { &mut *&raw mut STATE };
    let mut rng = Rng(seed);
    for p in ports {
        (p.x, p.y, p.economy, p.mood) = (rng.byte() & 127, rng.byte(), rng.byte() & 7, rng.byte());
        p.stock.fill_with(|| rng.byte() & 31);
    }
}

impl Port {
    fn price(&self, good: usize) -> u16 {
        let g = &GOODS[good];
        let level = i16::from(g.base) + i16::from(self.mood & g.mask) + i16::from(self.economy) * i16::from(g.gradient);
        level as u16 * 2 + if self.stock[good] < 8 { 5 } else { 0 }
    }

    fn distance(&self, other: &Port) -> u16 {
        let (dx, dy) = (self.x.abs_diff(other.x), self.y.abs_diff(other.y));
        u16::from(dx.max(dy)) + u16::from(dx.min(dy) / 2)
    }
}

/// Returns `None` if no port is in range.
fn plan(ports: &[Port; PORTS], here: usize, cash: u16) -> Option<Deal> {
    let from = &ports[here];
    let offers: [(u16, u8); GOODS.len()] = core::array::from_fn(|good| {
        let cost = from.price(good);
        (cost, from.stock[good].min((cash / cost).min(HOLD) as u8))
    });
    let mut best: Option<Deal> = None;
    for (port, to) in ports.iter().enumerate() {
        let fuel = from.distance(to);
        if port == here || fuel > RANGE {
            continue;
        }
        for (good, &(cost, units)) in offers.iter().enumerate() {
            let profit = (to.price(good) as i16 - cost as i16) * i16::from(units) - fuel as i16;
            if best.as_ref().is_none_or(|deal| profit > deal.profit) {
                best = Some(Deal { port, good, units, profit });
            }
        }
    }
    best
}

pub fn run() -> u32 {
    let ports = unsafe { &mut *&raw mut STATE };
    let (mut cash, mut route, mut here) = (1000u16, 0u16, 0);
    for _ in 0..20u8 {
        let Some(deal) = plan(ports, here, cash) else { break };
        ports[here].stock[deal.good] -= deal.units;
        ports[here].mood = ports[here].mood.wrapping_mul(5).wrapping_add(1);
        here = deal.port;
        ports[here].stock[deal.good] += deal.units / 2;
        cash = cash.wrapping_add_signed(deal.profit);
        cash -= cash >> 3; // harbour dues
        route = route.wrapping_mul(3).wrapping_add((here * GOODS.len() + deal.good) as u16);
    }
    pack(route, cash)
}
