//! Eight role-playing battles of four against four: choose a target, then heal, cast or strike, with ailments.
use super::common::{Rng, pack};

const BATTLES: usize = 8;

/// Damage in quarters, by the attacker's element and the target's.
const AFFINITY: [[u8; 4]; 4] = [[4, 4, 4, 2], [4, 2, 8, 3], [4, 3, 2, 8], [6, 8, 3, 2]];

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Well,
    Poisoned,
    Asleep(u8),
}

#[derive(Clone, Copy)]
struct Fighter {
    hp: u16,
    max_hp: u16,
    mp: u8,
    attack: u8,
    defence: u8,
    element: u8,
    status: Status,
}

type Party = [Fighter; 4];

const NOBODY: Fighter = Fighter { hp: 0, max_hp: 0, mp: 0, attack: 0, defence: 0, element: 0, status: Status::Well };

static mut STATE: ([[Party; 2]; BATTLES], Rng) = ([[[NOBODY; 4]; 2]; BATTLES], Rng(0));

pub fn setup(seed: u16) {
    let (battles, rng) = unsafe { &mut *&raw mut STATE };
    *rng = Rng(seed);
    for f in battles.as_flattened_mut().as_flattened_mut() {
        f.max_hp = u16::from(rng.byte()) + 200;
        f.hp = f.max_hp;
        f.mp = rng.byte() & 31;
        f.attack = (rng.byte() & 31) + 24;
        f.defence = rng.byte() & 31;
        f.element = rng.byte() & 3;
    }
}

impl Fighter {
    fn hurt(&mut self, damage: u16) {
        self.hp = self.hp.saturating_sub(damage);
    }

    /// Returns whether the fighter can act.
    fn ready(&mut self) -> bool {
        match self.status {
            Status::Well => {}
            Status::Poisoned => self.hurt(self.max_hp >> 4),
            Status::Asleep(turns) => {
                self.status = if turns == 1 { Status::Well } else { Status::Asleep(turns - 1) };
                return false;
            }
        }
        self.hp != 0
    }

    fn act(&mut self, target: &mut Fighter, roll: u8) {
        if self.hp < self.max_hp / 4 && self.mp >= 6 {
            self.mp -= 6;
            self.hp += self.max_hp / 3;
            self.status = Status::Well;
        } else if roll < 48 && self.mp >= 4 && target.status == Status::Well {
            self.mp -= 4;
            target.status = if roll & 1 != 0 { Status::Poisoned } else { Status::Asleep(3) };
        } else if roll >= 16 {
            let quarters = AFFINITY[usize::from(self.element)][usize::from(target.element)];
            let damage = u16::from(self.attack + (roll & 7) - target.defence / 2) * u16::from(quarters) / 4;
            target.hurt(if roll >= 240 { damage * 2 } else { damage });
        }
    }
}

/// Returns whether the fight goes on.
fn turn(party: &mut Party, foes: &mut Party, rng: &mut Rng) -> bool {
    for f in party {
        if f.ready() {
            let Some(target) = foes.iter_mut().filter(|foe| foe.hp != 0).min_by_key(|foe| foe.hp) else { return false };
            f.act(target, rng.byte());
        }
    }
    true
}

pub fn run() -> u32 {
    let (battles, rng) = unsafe { &mut *&raw mut STATE };
    let mut rounds = 0;
    for [heroes, monsters] in battles.iter_mut() {
        for _ in 0..40u8 {
            if !turn(heroes, monsters, rng) || !turn(monsters, heroes, rng) {
                break;
            }
            rounds += 1;
        }
    }
    let fighters = battles.as_flattened().as_flattened().iter();
    pack(rounds, fighters.fold(0, |sum: u16, f| sum.rotate_left(1).wrapping_add(f.hp).wrapping_add(f.mp.into())))
}
