//! Prints six pages of an adventure's text: three 5-bit codes a word, shifts, abbreviations, and word wrap.
use super::common::{Rng, checksum};

const PAGES: usize = 6;
const WIDTH: usize = 40;
const ROWS: usize = 25;
const ABBREVIATIONS: [&str; 8] = ["the ", "you ", "is ", "and ", "door", "ing ", "north", "There "];
const SYMBOLS: &[u8; 26] = b"0123456789.,!?&#'/-:()<>*+";

enum Mode {
    Plain,
    Upper,
    Symbol,
    Abbreviation,
}

struct Window {
    screen: [[u8; WIDTH]; ROWS],
    word: [u8; 16],
    row: u8,
    column: u8,
    length: u8,
}

static mut STATE: ([u16; PAGES * 160], Window) =
    ([0; PAGES * 160], Window { screen: [[0; WIDTH]; ROWS], word: [0; 16], row: 0, column: 0, length: 0 });

pub fn setup(seed: u16) {
    let (text, _) = unsafe { &mut *&raw mut STATE };
    let mut rng = Rng(seed);
    for (i, word) in text.iter_mut().enumerate() {
        let packed = (0..3).map(|_| rng.byte()).fold(0, |w, r| w << 5 | u16::from(if r < 40 { 0 } else { r & 31 }));
        *word = if i % 160 == 159 { packed | 0x8000 } else { packed };
    }
}

impl Window {
    fn newline(&mut self) {
        self.column = 0;
        self.row = if usize::from(self.row) == ROWS - 1 { 0 } else { self.row + 1 };
    }

    fn flush(&mut self) {
        if usize::from(self.column + self.length) > WIDTH {
            self.newline();
        }
        let word = &self.word[..usize::from(self.length)];
        self.screen[usize::from(self.row)][usize::from(self.column)..][..word.len()].copy_from_slice(word);
        self.column += self.length;
        self.length = 0;
    }

    fn put(&mut self, c: u8) {
        if c == b' ' {
            self.flush();
            if self.column != 0 && usize::from(self.column) < WIDTH {
                self.column += 1;
            }
        } else {
            if usize::from(self.length) == self.word.len() {
                self.flush();
            }
            self.word[usize::from(self.length)] = c;
            self.length += 1;
        }
    }

    /// Bit 15 ends a page.
    fn print(&mut self, text: &mut impl Iterator<Item = u16>) {
        let mut mode = Mode::Plain;
        for packed in text {
            for code in [(packed >> 10) as u8 & 31, (packed >> 5) as u8 & 31, packed as u8 & 31] {
                match (core::mem::replace(&mut mode, Mode::Plain), code) {
                    (Mode::Abbreviation, _) => ABBREVIATIONS[usize::from(code & 7)].bytes().for_each(|c| self.put(c)),
                    (_, 0) => self.put(b' '),
                    (_, 1 | 2) => mode = Mode::Abbreviation,
                    (_, 3) => {
                        self.flush();
                        self.newline();
                    }
                    (_, 4) => mode = Mode::Upper,
                    (_, 5) => mode = Mode::Symbol,
                    (Mode::Symbol, _) => self.put(SYMBOLS[usize::from(code - 6)]),
                    (Mode::Upper, _) => self.put(code - 6 + b'A'),
                    (Mode::Plain, _) => self.put(code - 6 + b'a'),
                }
            }
            if packed & 0x8000 != 0 {
                break;
            }
        }
        self.flush();
    }
}

pub fn run() -> u32 {
    let (text, window) = unsafe { &mut *&raw mut STATE };
    let mut text = text.iter().copied();
    let mut sum = 0u32;
    for _ in 0..PAGES {
        window.screen.as_flattened_mut().fill(b' ');
        (window.row, window.column) = (0, 0);
        window.print(&mut text);
        sum = sum.wrapping_add(checksum(window.screen[..=usize::from(window.row)].as_flattened()));
    }
    sum
}
