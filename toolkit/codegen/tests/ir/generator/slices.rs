//! What LLVM makes of slices, iterators, references and closures.

use super::loops::{Counter, Place, Test};
use super::memory::Pointer;
use super::{Generator, int};

impl Generator {
    pub fn slice_shape(&mut self) {
        let kinds: [fn(&mut Self); 11] = [
            Self::flagged_first_trip,
            Self::mirrored_length,
            Self::room_left,
            Self::chosen_field,
            Self::conditional_update,
            Self::captured_reference,
            Self::filtered_loop,
            Self::pieces_loop,
            Self::capped_walk,
            Self::reversed_index,
            Self::row_and_column,
        ];
        let kind = self.pick(&kinds);
        if self.rng.bool() { self.busily(kind) } else { kind(self) }
    }

    /// Each arm picks an address, or perhaps null, and what follows reads it.
    fn chosen_field(&mut self) {
        let (width, has_null, mut ends) = (self.pick(&[1, 2]), self.one_in(3), Vec::new());
        for (arm, edge) in self.test().into_iter().enumerate() {
            self.join([edge]);
            let address = if has_null && arm == 0 { int(0, 2) } else { self.place_for(width.into(), false, 0).address };
            self.variables.push(address);
            ends.push(self.jump());
        }
        self.join(ends);
        let address = self.variables.pop().unwrap();
        let edges = if has_null || self.rng.bool() { self.branch("ne", &address, &int(0, 2)) } else { self.test() };
        self.when(edges, |g| {
            if g.one_in(4) {
                g.store();
            }
            let value = g.emit(width, format!("load {address}"));
            g.print(&value);
        });
    }

    /// `*x = (*x).min(y)` and the like.
    fn conditional_update(&mut self) {
        let width = self.width();
        let address = self.place_for(width.into(), true, 0).address;
        let old = self.emit(width, format!("load {address}"));
        if self.one_in(4) {
            self.store();
        }
        let (new, condition) = (self.operand(width, 0), self.boolean(0));
        let chosen = self.emit(width, format!("select {condition} {new} {old}"));
        self.emit(0, format!("store {chosen} {address}"));
    }

    /// A local that holds an address, and sometimes another later.
    fn captured_reference(&mut self) {
        let (symbol, owner) = (self.name('s'), self.function_name());
        self.text += &format!("local {symbol} 4 {owner} \"{symbol}\"\n");
        let (first, number) = (self.pointer_with(2, true).unwrap(), self.operand(2, 0));
        self.emit(0, format!("store {} {symbol}+0", first.address));
        self.emit(0, format!("store {number} {symbol}+2"));
        if self.one_in(3) {
            let (edges, second) = (self.test(), self.pointer_with(2, true).unwrap());
            self.when(edges, |g| _ = g.emit(0, format!("store {} {symbol}+0", second.address)));
        }
        self.nested();
        let [address, number] = [0, 2].map(|offset| self.emit(2, format!("load {symbol}+{offset}")));
        self.access(&Pointer { address, room: 2, ..first });
        self.print(&number);
    }

    /// A loop over `filter`: an inner one finds the next item.
    fn filtered_loop(&mut self) {
        let (trips, [outer, inner], entry) = (self.trips(200), [self.name('b'), self.name('b')], self.jump());
        self.aim(&entry, &outer, &[&[int(0, 2)], &entry.variables[..]].concat());
        let ([from], at, enter) = (self.open_loop(&outer, [2]), self.new_value(2), self.jump());
        self.aim(&enter, &inner, &[from]);
        self.open(&inner, std::slice::from_ref(&at));
        let [done, more] = self.branch("eq", &at, &int(trips.into(), 2));
        self.join([more]);
        self.fixed.push(at.clone());
        let (next, [wanted, skipped]) = (self.binary("add", &at, &int(1, 2)), self.test());
        self.fixed.pop();
        self.aim(&skipped, &inner, std::slice::from_ref(&next));
        self.join([wanted]);
        self.print(&at);
        self.within_loop(&at, trips);
        let again = self.jump();
        self.aim(&again, &outer, &[&[next], &again.variables[..]].concat());
        self.join([done]);
    }

    /// Takes pieces off a slice until none is left, as `split` does.
    fn pieces_loop(&mut self) {
        let (most, header) = (self.trips(300), self.name('b'));
        let (array, some) = (self.place_for(most, false, 0), self.below(most, 2, 0));
        let length = self.binary("add", &some, &int(1, 2));
        let (end, entry) = (self.binary("add", &array.address, &length), self.jump());
        self.aim(&entry, &header, &[&[end, array.address.clone(), length], &entry.variables[..]].concat());
        let [end, start, left] = self.open_loop(&header, [2; 3]);
        self.access(&Pointer { address: start.clone(), room: 1, ..array });
        let (distance, any) = (self.binary("sub", &end, &start), self.below(8, 2, 0));
        self.print(&distance);
        let wanted = self.binary("add", &any, &int(1, 2));
        let fits = self.emit(1, format!("ult {wanted} {left}"));
        let taken = self.emit(2, format!("select {fits} {wanted} {left}"));
        // Only the first keeps the end where it was.
        let reach = self.pick(&[&left, &left, &taken]);
        let next = [("add", &start, reach), ("add", &start, &taken), ("sub", &left, &taken)]
            .map(|(op, a, b)| self.binary(op, a, b));
        let [done, again] = self.branch("eq", &left, &taken);
        self.aim(&again, &header, &[&next[..], &again.variables].concat());
        self.join([done]);
    }

    /// Asks on every trip whether it is the first, as `skip` does.
    fn flagged_first_trip(&mut self) {
        let (trips, header, first) = (self.trips(200), self.name('b'), self.operand(1, 0));
        let entry = self.jump();
        self.aim(&entry, &header, &[&[int(0, 1), first], &entry.variables[..]].concat());
        let [count, flag] = self.open_loop(&header, [1, 1]);
        let edges = self.branch("ne", &flag, &int(0, 1));
        self.when(edges, |g| g.print(&flag));
        self.within_loop(&count, trips);
        let next = self.binary("add", &count, &int(1, 1));
        let [again, done] = self.branch("ne", &next, &int(trips.into(), 1));
        self.aim(&again, &header, &[&[next, int(0, 1)], &again.variables[..]].concat());
        self.join([done]);
    }

    /// A loop that carries a length and also keeps it in memory, where something else may change it.
    fn mirrored_length(&mut self) {
        let (trips, header, place) = (self.trips(200), self.name('b'), self.pointer_with(1, true).unwrap().address);
        let (first, entry) = (self.emit(1, format!("load {place}")), self.jump());
        self.aim(&entry, &header, &[&[int(0, 1), first], &entry.variables[..]].concat());
        let [count, carried] = self.open_loop(&header, [1, 1]);
        let edges = self.branch("ult", &carried, &int(200, 1));
        self.when(edges, |g| {
            let again = g.emit(1, format!("load {place}"));
            g.print(&again);
        });
        let length = self.binary("add", &carried, &int(1, 1));
        self.emit(0, format!("store {length} {place}"));
        if self.one_in(3) {
            self.within_loop(&count, trips);
        }
        let next = self.binary("add", &count, &int(1, 1));
        let [again, done] = self.branch("ne", &next, &int(trips.into(), 1));
        self.aim(&again, &header, &[&[next, length], &again.variables[..]].concat());
        self.join([done]);
    }

    /// `array[at..].len() < wanted`.
    fn room_left(&mut self) {
        let length = self.pick(&[4, 40, 256, 1000]);
        let at = self.below(length + 1, 2, 1);
        let left = self.emit(2, format!("sub {length}:2 {at} !nuw"));
        let (pred, wanted) = (self.pick(&["ult", "uge"]), self.pick(&[1, 2, 3, length / 2, length, length + 1]));
        let answer = self.emit(1, format!("{pred} {left} {wanted}:2"));
        self.print(&answer);
    }

    /// `iter().take(n)` on a slice that may be far longer.
    fn capped_walk(&mut self) {
        let (cap, array) = (self.trips(256), self.pointer_with(300, false).unwrap());
        let some = self.below(array.room, 2, 0);
        let length = self.binary("add", &some, &int(1, 2));
        let (end, place) = (self.binary("add", &array.address, &length), self.pick(&[Place::Top, Place::AfterStep]));
        let counters = [
            Counter { start: int(0, 2), step: 1, facts: "" },
            Counter { start: array.address.clone(), step: 1, facts: "" },
        ];
        let (test, offset) =
            (Test { pred: "ne", bound: int(cap.into(), 2), swapped: false, place }, self.rng.u128(..2));
        self.repeat(&counters, &test, cap, |g, now| {
            let tested = g.binary("add", &now[1], &int(offset, 2));
            let [at_end, more] = g.branch("eq", &tested, &end);
            g.loops.last_mut().unwrap()[0].push(at_end);
            g.join([more]);
            g.access(&Pointer { address: now[1].clone(), room: 1, ..array });
        });
    }

    /// `array[last - i]`, which LLVM may write with a complement.
    fn reversed_index(&mut self) {
        let (trips, array) = (self.trips(100), self.pointer_with(200, false).unwrap());
        let some = self.below(100, 2, 0);
        let last = self.binary("add", &some, &int(trips.into(), 2));
        let test = Test { pred: "ne", bound: int(trips.into(), 2), swapped: false, place: Place::AfterStep };
        self.repeat(&[Counter { start: int(0, 2), step: 1, facts: "" }], &test, trips, |g, now| {
            let complement = g.binary("xor", &now[0], &int(0xFFFF, 2));
            let (op, a, b) = g.pick(&[("add", &last, &complement), ("sub", &last, &now[0]), ("add", &some, &now[0])]);
            let index = g.binary(op, a, b);
            let address = g.binary("add", &array.address, &index);
            g.access(&Pointer { address, room: 1, ..array });
        });
    }

    /// A checked `row * width + column`, where a row far out of range may wrap round to a good index.
    fn row_and_column(&mut self) {
        let (width, rows) = (self.pick(&[16, 24, 32, 40, 320]), self.pick(&[3, 8, 25, 32]));
        let (mut row, column, zero) =
            (self.below(rows, 2, 0), self.below(16, 2, 0), self.emit(1, "load.volatile zero+0"));
        let (doubt, any) = (self.emit(2, format!("concat {zero} {zero}")), self.expression(2, 0));
        let far = self.binary("and", &any, &int(if width < 64 { 0xE000 } else { 0 }, 2));
        row = self.binary("xor", &row, &doubt);
        row = self.binary("or", &row, &far);
        if width == 320 {
            let pixel = self.binary("shl", &row, &int(3, 1));
            row = self.binary("lshr", &pixel, &int(3, 1));
        }
        let product = self.binary("mul", &row, &int(width.into(), 2));
        let index = self.binary("add", &product, &column);
        let [inside, outside] = self.branch("ult", &index, &int((rows * width).into(), 2));
        self.join([outside]);
        self.emit(0, "call.exit 0:2");
        self.line("unreachable");
        self.join([inside]);
        self.print(&index);
    }
}
