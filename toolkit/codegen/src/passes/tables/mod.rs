//! Replaces busy code that depends on a single byte with a table of its results.
//!
//! The code is run here for each value that the byte can have. A table is made where it saves enough of the whole
//! program's expected time to be worth its bytes.

mod evaluate;
mod expressions;
mod regions;

use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;

pub use evaluate::is_pure;
pub use expressions::{tabulate_divisions, tabulate_expressions};
pub use regions::tabulate_regions;

use self::evaluate::Number;
use crate::analysis::ranges::Ranges;
use crate::ir::{Access, Block, Builder, Data, Function, Op, Part, Relocation, Symbols, Value};

/// Getting the byte into an index register, which something else may have to leave.
const INDEX_CYCLES: f32 = 4.0;
const ENTRY_CYCLES: f32 = 4.0;

/// The values that an index can have in a block, if they all fit a byte.
fn domain(f: &Function, ranges: &Ranges, index: Value, block: Block) -> Option<RangeInclusive<u128>> {
    let (least, greatest) = ranges.at(f, index, block).number().bounds(false);
    (least < greatest && greatest <= 0xFF).then_some(least as u128..=greatest as u128)
}

/// One result for each value of the index. Those that cannot be needed are `None`.
struct Column {
    entries: Vec<Option<Number>>,
    width: u8,
}

impl Column {
    fn known(&self) -> impl Iterator<Item = Number> {
        self.entries.iter().flatten().copied()
    }

    /// The byte of every entry, if they agree on it.
    fn common_byte(&self, byte: u8) -> Option<u8> {
        let mut bytes = self.known().map(|(symbol, number)| symbol.is_none().then_some((number >> (8 * byte)) as u8));
        let first = bytes.next().unwrap_or(Some(0));
        first.filter(|_| bytes.all(|other| other == first))
    }

    fn tables(&self) -> f32 {
        (0..self.width).filter(|&byte| self.common_byte(byte).is_none()).count() as f32
    }

    fn look_up(&self, b: &mut Builder, symbols: &mut Symbols, index: Value, first: u128) -> Value {
        let index = b.resize(index, 1);
        let bytes = (0..self.width).map(|byte| match self.common_byte(byte) {
            Some(common) => b.int(common.into(), 1),
            None => {
                let data = self.plane(byte);
                let mut hasher = rustc_hash::FxHasher::default();
                (&data.bytes, &data.relocations).hash(&mut hasher);
                // Equal tables share a name, and so their bytes.
                let is_free = |name: &String| {
                    let taken = symbols.find(name).and_then(|symbol| symbols[symbol].data());
                    taken.is_none_or(|own| own.bytes == data.bytes && own.relocations == data.relocations)
                };
                let name = (hasher.finish() % 0x10000..).map(|number| format!("__table_{number:04x}")).find(is_free);
                let table = symbols.shared(&name.expect("a free name"), || data);
                let base = b.address(table, (first as u16).wrapping_neg());
                b.push(Op::Load(Access { object: Some(table), ..Access::default() }), 1, &[base, index])
            }
        });
        let bytes: Vec<_> = bytes.collect();
        b.concat(&bytes)
    }

    fn plane(&self, byte: u8) -> Data {
        // Filling gaps with a real entry keeps the table's range as small as it was.
        let filler = self.known().next().expect("an entry");
        let mut data = Data::default();
        for (at, entry) in (0..).zip(&self.entries) {
            let (symbol, number) = entry.unwrap_or(filler);
            let part = [Part::Low, Part::High][usize::from(byte > 0)];
            data.relocations.extend(symbol.map(|symbol| Relocation { at, symbol, offset: number as u16, part }));
            data.bytes.push(if symbol.is_some() { 0 } else { (number >> (8 * byte)) as u8 });
        }
        data
    }
}
