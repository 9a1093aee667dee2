//! Loops as games write them, with bounds that are known only at run time and often at an edge.
#![cfg_attr(target_os = "none", no_std, no_main)]

use programs::{Random, entry, show};

entry!(run);

/// Depends on the order of the numbers.
fn digest(numbers: impl Iterator<Item = u16>) -> u16 {
    numbers.fold(1, |sum, number| sum.rotate_left(3) ^ number)
}

#[inline(never)]
fn stepped(start: u16, end: u16, step: u16) {
    let (low, high, by) = (start as u8, end as u8, usize::from(step));
    show!(digest((start..end).step_by(by)), digest((start..=end).step_by(by)), digest((start..end).step_by(40)));
    show!(digest((start..end).rev().step_by(by)), digest((start..end).step_by(4).map(|at| at / 3)));
    show!(digest((low..high).step_by(by).map(u16::from)), digest((low..=high).step_by(7).map(u16::from)));
    show!(digest((start as i16..(end as i16).min((start as i16).saturating_add(700))).step_by(by).map(|at| at as u16)));
}

/// `for` takes other ways through `core` than `fold` does.
macro_rules! digest_by_for {
    ($numbers:expr) => {{
        let mut sum = 1u16;
        for number in $numbers {
            sum = sum.rotate_left(3) ^ u16::from(number);
        }
        sum
    }};
}

#[inline(never)]
fn stepped_by_for(start: u16, end: u16, step: u16, bytes: &[u8]) {
    let (low, high, by) = (start as u8, end as u8, usize::from(step));
    show!(digest_by_for!((start..end).step_by(by)), digest_by_for!((start..=end).step_by(by)));
    show!(digest_by_for!((low..=high).step_by(by)), digest_by_for!((low..=u8::MAX).step_by(5)));
    let inside = usize::from(low)..usize::from(end - start);
    show!(digest_by_for!(inside.clone().step_by(by).map(|at| bytes[at])));
    show!(digest_by_for!(bytes[..inside.end].iter().copied().skip(inside.start).step_by(by)));
}

#[inline(never)]
fn long_slices(bytes: &mut [u8], other: &[u8], wanted: u8) {
    bytes.iter_mut().zip(other).for_each(|(byte, other)| *byte = byte.wrapping_add(*other));
    let place = |found: Option<usize>| found.map_or(u16::MAX, |at| at as u16);
    show!(place(bytes.iter().position(|&byte| byte == wanted)), place(bytes.iter().rposition(|&byte| byte == wanted)));
    show!(digest(bytes.iter().enumerate().filter(|&(_, &byte)| byte < 9).map(|(at, _)| at as u16)));
    for at in (1..bytes.len()).rev() {
        bytes[at] ^= bytes[at - 1];
    }
    for row in bytes.chunks_exact_mut(40).skip(1) {
        row.rotate_left(1);
    }
    show!(digest(bytes.iter().step_by(usize::from(wanted) + 1).map(|&byte| byte.into())), bytes[..].cmp(other) as i8);
}

#[inline(never)]
fn grids(grid: &mut [[u8; 40]], columns: usize) {
    for cell in grid.iter_mut().flatten() {
        *cell = cell.wrapping_mul(3);
    }
    let rows = grid.len();
    show!(digest_by_for!((0..rows).flat_map(|y| (y % 3..columns).map(move |x| (x, y))).map(|(x, y)| grid[y][x])));
    show!(digest_by_for!(grid.iter().flat_map(|row| &row[..columns]).copied()));
    let cells = grid.as_flattened();
    let place = |found: Option<(usize, &u8)>| found.map_or(u16::MAX, |(at, _)| at as u16);
    show!(cells.iter().max().unwrap_or(&0), place(cells.iter().enumerate().min_by_key(|&(_, cell)| cell)));
}

#[inline(never)]
fn sieve(limit: usize) {
    let mut is_struck = [false; 900];
    for number in 2..limit {
        if !is_struck[number] {
            (2 * number..limit).step_by(number).for_each(|multiple| is_struck[multiple] = true);
        }
    }
    show!(is_struck[..limit].iter().filter(|&&is_struck| !is_struck).count() as u16);
}

fn run() {
    let mut random = Random::default();
    let mut screen = [0; 1000];
    screen.fill_with(|| random.byte());
    let other = screen;
    for length in [0, 1, 2, 255, 256, 257, 511, 512, 513, 700] {
        for _ in 0..6 {
            let (anchor, step) = (u16::from_le_bytes(random.bytes()), u16::from_le_bytes(random.bytes()).max(1));
            stepped(anchor, anchor.saturating_add(length), step);
            stepped(anchor.saturating_sub(length), anchor, step % 9 + 1);
            stepped_by_for(anchor, anchor.saturating_add(length), step, &other);
            stepped_by_for(u16::MAX - length, u16::MAX, step % 5 + 1, &other);
        }
        let (length, [to, from]) = (usize::from(length), [(); 2].map(|()| usize::from(random.byte())));
        long_slices(&mut screen[to..][..length], &other[from..], random.byte());
        sieve(length);
        grids(screen[..length].as_chunks_mut().0, length % 41);
    }
}
