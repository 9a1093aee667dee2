//! Uses of structs and arrays that must survive the compiler laying them out anew, or stop it from doing so.
#![cfg_attr(target_os = "none", no_std, no_main)]

use core::cell::Cell;
use core::hint::black_box;
use core::mem::{self, offset_of};

use programs::{Random, entry, show};

entry!(run);

#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C, packed)]
struct Actor {
    x: u16,
    speed: i8,
    path: [u8; 3],
}

fn actors<const N: usize>(random: &mut Random) -> [Actor; N] {
    let mut all = [Actor::default(); N];
    for actor in &mut all {
        *actor = Actor { x: u16::from_le_bytes(random.bytes()), speed: random.byte() as i8, path: random.bytes() };
    }
    all
}

#[inline(always)]
fn show_all(all: &[Actor]) {
    for &Actor { x, speed, path: [a, b, c] } in all {
        show("actor", &[x as u8, (x >> 8) as u8, speed as u8, a, b, c]);
    }
}

fn below(random: &mut Random, limit: usize) -> usize {
    usize::from(random.byte()) % limit
}

#[inline(never)]
fn whole_elements(random: &mut Random) {
    let mut all = actors::<50>(random);
    for _ in 0..20 {
        let (i, j) = (below(random, 50), below(random, 50));
        all.swap(i, j);
        all[i] = mem::take(&mut all[j]);
        let (left, right) = all.split_at_mut(j);
        left.iter_mut().rev().zip(right).step_by(3).for_each(|(a, b)| a.x = a.x.wrapping_add_signed(b.speed.into()));
        show!(all.iter().rposition(|actor| actor.speed < -100).map_or(0xFF, |at| at as u8));
    }
    all.reverse();
    show_all(&all);
}

#[inline(never)]
fn returned_references(random: &mut Random) {
    #[inline(never)]
    fn faster<'a>(a: &'a mut Actor, b: &'a mut Actor) -> &'a mut Actor {
        if a.speed > b.speed { a } else { b }
    }
    let mut all = actors::<9>(random);
    let first = all.as_ptr();
    for _ in 0..10 {
        let Ok([a, b]) = all.get_disjoint_mut([below(random, 9), below(random, 9)]) else { continue };
        let chosen = faster(a, b);
        chosen.speed /= 2;
        show!(((&raw const *chosen).addr() - first.addr()) as u8);
    }
    show_all(&all);
}

#[inline(never)]
fn seen_as_bytes(random: &mut Random) {
    let mut words = [0u16; 40];
    words.iter_mut().for_each(|word| *word = u16::from_le_bytes(random.bytes()));
    let at = below(random, 39);
    // SAFETY: the word lies across two elements.
    show!(unsafe { words.as_ptr().add(at).byte_add(1).read_unaligned() });
    words.windows(2).for_each(|pair| {
        show!(pair[0] ^ pair[1]);
    });

    let mut all = actors::<8>(random);
    // SAFETY: an actor has no padding, and any bytes make one.
    unsafe { all.as_mut_ptr().cast::<u8>().add(below(random, 44)).write_bytes(7, below(random, 5)) };
    all.copy_within(below(random, 3)..5, 3);
    show_all(&all);
}

#[inline(never)]
fn from_a_field_to_its_struct(random: &mut Random) {
    #[inline(never)]
    unsafe fn x_of(speed: *const i8) -> u16 {
        // SAFETY: the caller's pointer is into an actor.
        unsafe { (*speed.byte_sub(offset_of!(Actor, speed)).cast::<Actor>()).x }
    }
    let all = actors::<20>(random);
    for _ in 0..5 {
        // SAFETY: the index is in bounds.
        show!(unsafe { x_of(&raw const (*all.as_ptr().add(below(random, 20))).speed) });
    }
}

#[inline(never)]
fn rows_and_aliases(random: &mut Random) {
    struct Level {
        length: Cell<u8>,
        grid: [[Cell<u16>; 5]; 7],
        score: Cell<u16>,
    }
    let level = Level { length: Cell::new(3), grid: Default::default(), score: Cell::new(0) };
    for _ in 0..30 {
        let cell = match below(random, 40) {
            at @ ..35 => &level.grid.as_flattened()[at],
            _ => &level.score,
        };
        let before = level.score.get();
        cell.set(cell.get().wrapping_add(0x1FF));
        level.length.set(level.grid[usize::from(level.length.get())][below(random, 5)].get() as u8 % 7);
        show!(before, level.score.get(), level.length.get());
    }
}

#[inline(never)]
fn addresses_as_numbers(random: &mut Random) {
    let (mut first, mut second) = ([1u16; 6], [2u16; 6]);
    let (start, other) = (first.as_mut_ptr().expose_provenance(), second.as_mut_ptr().expose_provenance());
    let moved = start.wrapping_add(black_box(other.wrapping_sub(start))) + 2 * below(random, 6);
    // SAFETY: the address is that of an element of `second`, which is exposed.
    unsafe { *core::ptr::with_exposed_provenance_mut::<u16>(moved) = 0x1234 };
    first.iter().zip(&second).for_each(|(a, b)| {
        show!(a, b);
    });
}

/// One variant's payload is small, and the other's is in the same byte.
#[inline(never)]
fn variants_that_share_a_byte(random: &mut Random) {
    #[derive(Clone, Copy)]
    enum Heading {
        North,
        East,
        West,
    }
    enum Order {
        Wait(u8),
        Face(Heading),
    }
    #[inline(never)]
    fn note(number: u8) {
        show!(number);
    }
    static mut ORDER: Order = Order::Wait(1);
    #[inline(never)]
    fn give(roll: u8) {
        // SAFETY: nothing refers to it.
        unsafe { ORDER = if roll == 0 { Order::Face(Heading::North) } else { Order::Wait(200 + roll) } }
    }
    give(below(random, 4) as u8);
    // SAFETY: nothing refers to it.
    unsafe {
        for _ in 0..40u8 {
            note(0);
            if let Order::Wait(frames) = ORDER {
                note(1);
                if frames > 100 {
                    note(4);
                }
            }
            note(0);
            if let Order::Face(heading) = ORDER {
                note(heading as u8);
                ORDER = Order::Face(if below(random, 2) == 0 { Heading::East } else { Heading::West });
            }
        }
    }
}

#[inline(never)]
fn copies_between_arrays(random: &mut Random) {
    let (mut front, mut back) = ([0u16; 30], [0u16; 30]);
    for _ in 0..6 {
        back[below(random, 30)] += 0x1F3;
        front = back;
        back.copy_within(1..20, 3);
        show!(front[below(random, 30)]);
    }
    show!(front.iter().fold(0u16, |sum, &word| sum.rotate_left(1) ^ word));
}

fn run() {
    let random = &mut Random::default();
    for _ in 0..3 {
        whole_elements(random);
        returned_references(random);
        seen_as_bytes(random);
        from_a_field_to_its_struct(random);
        rows_and_aliases(random);
        addresses_as_numbers(random);
        variants_that_share_a_byte(random);
        copies_between_arrays(random);
    }
}
