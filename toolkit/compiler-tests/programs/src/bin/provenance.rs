//! Addresses that seem to belong to one object and are used for another.
#![cfg_attr(target_os = "none", no_std, no_main)]

use core::hint::black_box;
use core::slice::Iter;

use programs::{entry, show};

entry!(run);

static TEXT: [u8; 8] = *b"abc efgh";

#[inline(never)]
fn skip_word(letters: &mut Iter<u8>) {
    letters.find(|&&letter| letter == b' ');
}

/// The length is the end of `TEXT` less an address from memory.
#[inline(never)]
fn pad(line: &mut [u8]) {
    let mut letters = TEXT.iter();
    skip_word(&mut letters);
    line[letters.len()..].iter_mut().for_each(|cell| *cell += 1);
}

#[inline(never)]
fn width_at(word: &[u8], widths: &[u8]) -> u8 {
    let left = TEXT.as_ptr_range().end as usize - word.as_ptr() as usize;
    unsafe { (&raw const widths[left]).read_volatile() }
}

#[inline(never)]
fn moved_address() {
    static mut BOTH: ([u8; 4], [u8; 4]) = ([1, 2, 3, 4], [5, 6, 7, 8]);
    static mut OTHER: [u8; 4] = [9; 4];
    let (own, other) = ((&raw mut BOTH).cast::<u8>(), (&raw mut OTHER).cast::<u8>());
    let stray = own.wrapping_add(black_box(other.addr().wrapping_sub(own.addr()).wrapping_add(2)));
    unsafe {
        *other.add(2) = black_box(9);
        *other.with_addr(stray.addr()) = 3;
        show!(*other.add(2), other.with_addr(stray.addr()).read_volatile());
        if let Some(distance) = stray.addr().checked_sub(other.addr()) {
            *other.add(2) = black_box(9);
            *other.wrapping_add(distance) = 4;
            show!(*other.add(2));
        }
    }
}

#[inline(never)]
fn total(cells: &[u8; 8]) -> u8 {
    cells.iter().fold(0, |sum, cell| sum.wrapping_add(*cell))
}

/// It is busy and has two objects to work on, while `total` has only this local.
#[inline(never)]
fn step(row: &mut [u8; 8]) {
    let next = core::array::from_fn(|at| row[at].wrapping_add(row[(at + 1) & 7]));
    row[0] = total(&next);
}

fn run() {
    let mut screen = [0; 600];
    pad(black_box(&mut screen[400..406]));
    show!(screen[403], screen[404], width_at(black_box(&TEXT[3..]), black_box(&screen[400..])));
    moved_address();
    let (mut first, mut second) = ([black_box(1); 8], [black_box(2); 8]);
    for _ in 0..200u8 {
        step(&mut first);
        step(&mut second);
    }
    show!(first[0], second[0]);
}
