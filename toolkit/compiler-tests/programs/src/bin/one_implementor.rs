//! `dyn` calls that can reach only one function, and so become direct.
#![cfg_attr(target_os = "none", no_std, no_main)]

extern crate alloc;

use alloc::boxed::Box;
use core::cell::Cell;
use core::fmt::Write;
use core::hint::black_box;

use programs::{Output, Random, show};

programs::entry!(run);

trait Area {
    fn area(&self, scale: u8, margin: u32) -> u32;
}

trait Shape: Area {
    fn grow(&mut self, by: u8, times: u8);
    fn keeper(&self, drops: &'static Cell<u8>) -> Box<dyn FnMut(i8, i8, i8) -> i8>;
}

struct Square(u16);
struct Guard(&'static Cell<u8>);

impl Drop for Guard {
    fn drop(&mut self) {
        self.0.set(self.0.get() + 1);
    }
}

impl Area for Square {
    fn area(&self, scale: u8, margin: u32) -> u32 {
        u32::from(self.0) * u32::from(scale) + margin
    }
}

impl Shape for Square {
    fn grow(&mut self, by: u8, times: u8) {
        self.0 = self.0.wrapping_add(u16::from(by) * u16::from(times));
    }

    /// The closure's destructor is named after this method, but its slot must stay.
    fn keeper(&self, drops: &'static Cell<u8>) -> Box<dyn FnMut(i8, i8, i8) -> i8> {
        let guard = Guard(drops);
        Box::new(move |a, b, c| a ^ b.wrapping_sub(c) ^ black_box(&guard).0.get() as i8)
    }
}

/// Its bytes are those of a vtable.
#[repr(C)]
struct Lookalike([u16; 3], Option<fn() -> u64>);

fn run() {
    show!(
        u8::from(black_box(&Lookalike([0, 2, 1], Some(u64::default))).1.is_some()),
        black_box(&Lookalike([0, 2, 1], None)).0[1]
    );
    let (mut random, mut square) = (Random::default(), Square(3));
    let drops = &*Box::leak(Box::new(Cell::new(0)));
    for _ in 0..5 {
        let shape = black_box(&mut square as &mut dyn Shape);
        shape.grow(random.byte(), random.byte());
        let mut keeper = black_box(shape.keeper(drops));
        show!(keeper(random.byte() as i8, 5, -7), black_box(shape as &dyn Area).area(random.byte(), 70_000));
    }
    show!(drops.get());
    writeln!(Output, "{:05} {:é^7} {:#x}", square.0, "wörd", random.byte()).unwrap();
}
