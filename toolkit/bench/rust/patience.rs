//! Deals four games of Klondike and plays each greedily for 60 turns.
//! A card is rank * 4 + suit, and the odd suits are red.
use super::common::{Rng, checksum, pack};

struct Pile {
    cards: [u8; 24],
    count: u8,
    hidden: u8,
}

struct State {
    decks: [[u8; 52]; 4],
    home: [u8; 4],
    columns: [Pile; 7],
    stock: Pile,
}

const EMPTY: Pile = Pile { cards: [0; 24], count: 0, hidden: 0 };
static mut STATE: State = State { decks: [[0; 52]; 4], home: [0; 4], columns: [EMPTY; 7], stock: EMPTY };

pub fn setup(seed: u16) {
    let s = unsafe { &mut *&raw mut STATE };
    let mut rng = Rng(seed);
    for deck in &mut s.decks {
        for i in 0..52u8 {
            let j = usize::from(rng.byte() % (i + 1));
            deck[usize::from(i)] = deck[j];
            deck[j] = i;
        }
    }
}

impl Pile {
    fn deal(&mut self, cards: &[u8]) {
        self.cards[..cards.len()].copy_from_slice(cards);
        self.count = cards.len() as u8;
        self.hidden = self.count - 1;
    }

    fn accepts(&self, card: u8) -> bool {
        match self.cards[..self.count.into()].last() {
            Some(top) => top >> 2 == (card >> 2) + 1 && (top ^ card) & 1 != 0,
            None => card >> 2 == 12,
        }
    }
}

/// Sends the last card home, or else the whole run to a column. Returns the number of cards moved.
fn place<'a>(cards: &[u8], may_shift: bool, home: &mut [u8; 4], mut to: impl Iterator<Item = &'a mut Pile>) -> u8 {
    let last = cards[cards.len() - 1];
    if home[usize::from(last & 3)] == last >> 2 {
        home[usize::from(last & 3)] += 1;
        1
    } else if may_shift && let Some(p) = to.find(|p| p.accepts(cards[0])) {
        p.cards[p.count.into()..][..cards.len()].copy_from_slice(cards);
        p.count += cards.len() as u8;
        cards.len() as u8
    } else {
        0
    }
}

pub fn run() -> u32 {
    let State { decks, home, columns, stock } = unsafe { &mut *&raw mut STATE };
    let (mut score, mut sum) = (0u16, 0u16);
    for deck in decks {
        let mut deck = &deck[..];
        for (i, column) in columns.iter_mut().enumerate() {
            column.deal(&deck[..i + 1]);
            deck = &deck[i + 1..];
        }
        stock.deal(deck);
        home.fill(0);
        let mut next = 0;
        for turn in 0..60u8 {
            if let (left, [p, right @ ..]) = columns.split_at_mut(usize::from(turn % 7))
                && p.count > 0
            {
                let shown = &p.cards[p.hidden.into()..p.count.into()];
                let moved = place(shown, p.hidden > 0 || p.cards[0] < 48, home, left.iter_mut().chain(right));
                p.count -= moved;
                if p.hidden > 0 && p.hidden == p.count {
                    p.hidden -= 1;
                }
                score += u16::from(moved);
            }
            let count = usize::from(stock.count);
            if next >= count {
                next = 0;
            }
            if count > 0 && place(&stock.cards[next..next + 1], true, home, columns.iter_mut()) > 0 {
                stock.count -= 1;
                stock.cards.copy_within(next + 1..count, next);
                score += 5;
            } else {
                next += 1;
            }
        }
        sum = sum.rotate_left(3).wrapping_add((checksum(home) >> 16) as u16);
    }
    pack(sum, score)
}
