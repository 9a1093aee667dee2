//! BASIC-style string variables: 200 assignments in a 768-byte heap that is compacted when it fills.
//! A block is its owner, its length and its text; a variable points at the text.
use super::common::{Rng, checksum};

const HEAP: usize = 768;
const LONGEST: u8 = 30;
const FREE: u8 = 255;

#[derive(Clone, Copy)]
struct Text {
    at: usize,
    length: u8,
}

#[derive(Clone, Copy)]
struct Statement {
    op: u8,
    to: u8,
    a: u8,
    b: u8,
}

struct Strings {
    heap: [u8; HEAP],
    vars: [Text; 16],
    top: usize,
}

struct State {
    strings: Strings,
    input: [u8; 256 + 16],
    program: [Statement; 200],
}

static mut STATE: State = State {
    strings: Strings { heap: [0; HEAP], vars: [Text { at: 0, length: 0 }; 16], top: 0 },
    input: [0; 256 + 16],
    program: [Statement { op: 0, to: 0, a: 0, b: 0 }; 200],
};

pub fn setup(seed: u16) {
    let s = unsafe { &mut *&raw mut STATE };
    let mut rng = Rng(seed);
    rng.fill(&mut s.input);
    s.program.fill_with(|| Statement { op: rng.byte() & 3, to: rng.byte() & 15, a: rng.byte() & 15, b: rng.byte() });
}

impl Strings {
    fn collect(&mut self) {
        let (mut from, mut to) = (0, 0);
        while from < self.top {
            let (owner, size) = (self.heap[from], usize::from(self.heap[from + 1] + 2));
            if owner != FREE {
                self.heap.copy_within(from..from + size, to);
                self.vars[usize::from(owner)].at = to + 2;
                to += size;
            }
            from += size;
        }
        self.top = to;
    }

    fn execute(&mut self, s: &Statement, input: &[u8]) {
        if self.top + usize::from(LONGEST) + 2 > HEAP {
            self.collect();
        }
        let (a, b) = (self.vars[usize::from(s.a)], self.vars[usize::from(s.b & 15)]);
        let (old, text) = self.heap.split_at_mut(self.top + 2);
        let length = match s.op {
            0 => put(text, &input[usize::from(s.b)..], s.a + 1), // INPUT
            1 => {
                let length = a.length.min(s.b & 15); // RIGHT$
                put(text, &old[a.at + usize::from(a.length - length)..], length)
            }
            _ => {
                let first = put(text, &old[a.at..], a.length); // A$ + B$
                first + put(&mut text[usize::from(first)..], &old[b.at..], b.length.min(LONGEST - first))
            }
        };
        let target = &mut self.vars[usize::from(s.to)];
        if target.at != 0 {
            self.heap[target.at - 2] = FREE;
        }
        self.heap[self.top] = s.to;
        self.heap[self.top + 1] = length;
        *target = Text { at: self.top + 2, length };
        self.top += usize::from(length) + 2;
    }
}

/// Copies `length` bytes and returns `length`.
fn put(to: &mut [u8], from: &[u8], length: u8) -> u8 {
    to[..length.into()].copy_from_slice(&from[..length.into()]);
    length
}

pub fn run() -> u32 {
    let State { strings, input, program } = unsafe { &mut *&raw mut STATE };
    let mut probe = 0u16;
    for statement in program {
        strings.execute(statement, input);
        probe = probe.wrapping_add(strings.top as u16);
    }
    checksum(&strings.heap[..strings.top]).wrapping_add(probe.into())
}
