//! Suggests a word for each of eight typing mistakes, by edit distance to a list of 40 length-prefixed words.
use super::common::{Rng, pack};

const WORDS: usize = 40;
const TYPOS: usize = 8;
const LONGEST: usize = 10;

#[derive(Clone, Copy)]
struct Typo {
    length: u8,
    letters: [u8; LONGEST],
}

struct State {
    dictionary: [u8; WORDS * (LONGEST + 1) + 1],
    typos: [Typo; TYPOS],
}

static mut STATE: State =
    State { dictionary: [0; WORDS * (LONGEST + 1) + 1], typos: [Typo { length: 0, letters: [0; LONGEST] }; TYPOS] };

pub fn setup(seed: u16) {
    let s = unsafe { &mut *&raw mut STATE };
    let mut rng = Rng(seed);
    let mut at = 0;
    for i in 0..WORDS {
        let length = 3 + (rng.byte() & 7);
        s.dictionary[at] = length;
        let word = &mut s.dictionary[at + 1..][..usize::from(length)];
        word.fill_with(|| b'A' + (rng.byte() & 15));
        if i % 5 == 2 {
            let typo = &mut s.typos[i / 5];
            for &letter in word.iter() {
                let r = rng.byte();
                if r >= 24 {
                    typo.letters[usize::from(typo.length)] = if r < 64 { b'A' + (r & 15) } else { letter };
                    typo.length += 1;
                }
            }
        }
        at += 1 + word.len();
    }
}

struct Words<'a>(&'a [u8]);

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        let [length @ 1..=255, rest @ ..] = self.0 else { return None };
        let (word, rest) = rest.split_at(usize::from(*length));
        self.0 = rest;
        Some(word)
    }
}

/// Returns `None` unless the distance is below the limit.
fn distance(a: &[u8], b: &[u8], limit: u8) -> Option<u8> {
    if a.len().abs_diff(b.len()) >= usize::from(limit) {
        return None;
    }
    let mut row = [0u8; LONGEST + 1];
    for (j, cell) in row[..=b.len()].iter_mut().enumerate() {
        *cell = j as u8;
    }
    for &letter in a {
        let mut diagonal = row[0];
        row[0] += 1;
        let (mut left, mut least) = (row[0], row[0]);
        for (cell, &other) in row[1..].iter_mut().zip(b) {
            let above = *cell;
            left = (above.min(left) + 1).min(diagonal + u8::from(letter != other));
            *cell = left;
            least = least.min(left);
            diagonal = above;
        }
        if least >= limit {
            return None;
        }
    }
    Some(row[b.len()]).filter(|&d| d < limit)
}

pub fn run() -> u32 {
    let s = unsafe { &mut *&raw mut STATE };
    let (mut choices, mut edits) = (0u16, 0u16);
    for typo in &s.typos {
        let typed = &typo.letters[..usize::from(typo.length)];
        let (mut best, mut limit) = (None, 6);
        for (index, word) in Words(&s.dictionary).enumerate() {
            if let Some(d) = distance(word, typed, limit) {
                best = Some(index as u8);
                limit = d;
            }
        }
        choices = choices.wrapping_mul(5).wrapping_add(best.unwrap_or(255).into());
        edits = edits * 3 + u16::from(limit);
    }
    pack(choices, edits)
}
