//! Shapes that LLVM makes of common Rust, and that a pass looks for.

use super::{Generator, int, mask};

impl Generator {
    /// `start..=end`, where each trip works out whether it is the last.
    pub fn inclusive_range(&mut self) {
        let (width, header) = (self.width(), self.name('b'));
        let limit = self.trips(if width == 1 { 255 } else { u32::MAX });
        let (start, length) = (self.operand(width, 0), self.below(limit, width, 0));
        let end = self.binary("add", &start, &length);
        let (is_empty, entry) = (self.emit(1, format!("ult {end} {start}")), self.jump());
        self.aim(&entry, &header, &[&[start, is_empty], &entry.variables[..]].concat());
        let [position, is_over] = self.open_loop(&header, [width, 1]);
        let [done, more] = self.branch("ne", &is_over, &int(0, 1));
        self.join([more]);
        let (is_last, stepped) =
            (self.emit(1, format!("uge {position} {end}")), self.binary("add", &position, &int(1, width)));
        let next = self.emit(width, format!("select {is_last} {position} {stepped}"));
        self.print(&position);
        self.within_loop(&position, limit);
        let again = self.jump();
        self.aim(&again, &header, &[&[next, is_last], &again.variables[..]].concat());
        self.join([done]);
    }

    /// `for x in [a, b]`, where a flag says that it is the first trip.
    pub fn two_trips(&mut self) {
        let (header, width, entry) = (self.name('b'), self.width(), self.jump());
        let ([first, second], flag) = ([(); 2].map(|()| self.constant(width)), self.rng.u128(..2));
        self.aim(&entry, &header, &[&[int(flag, 1), first], &entry.variables[..]].concat());
        let [is_first, value] = self.open_loop(&header, [1, width]);
        self.print(&value);
        self.within_loop(&value, 2);
        let [again, done] = self.branch(if flag == 0 { "eq" } else { "ne" }, &is_first, &int(0, 1));
        self.aim(&again, &header, &[&[int(1 - flag, 1), second], &again.variables[..]].concat());
        self.join([done]);
    }

    /// A loop that carries a counter and also something simple made from it.
    pub fn derived_counter(&mut self) {
        let (width, trips, header) = (self.width(), self.trips(u32::MAX).min(255), self.name('b'));
        let (op, k) = self.pick(&[("add", 1), ("add", 40), ("or", 1), ("shl", 1)]);
        let (k, start) = (int(k, if op == "shl" { 1 } else { width }), self.operand(width, 0));
        let (end, derived) = (self.binary("add", &start, &int(trips.into(), width)), self.binary(op, &start, &k));
        let entry = self.jump();
        self.aim(&entry, &header, &[&[start, derived], &entry.variables[..]].concat());
        let [counter, derived] = self.open_loop(&header, [width; 2]);
        self.print(&derived);
        self.within_loop(&derived, trips);
        let next = self.binary("add", &counter, &int(1, width));
        let derived = self.binary(op, &next, &k);
        let [again, done] = self.branch("ne", &next, &end);
        self.aim(&again, &header, &[&[next, derived], &again.variables[..]].concat());
        self.join([done]);
    }

    /// A small number in memory, such as a length, that is read again after other work.
    pub fn reloaded_length(&mut self) {
        let (width, pointer) = (self.pick(&[1, 2]), self.pointer_with(2, true).unwrap());
        let (length, address) = (self.below(40, width, 1), pointer.address);
        self.emit(0, format!("store {length} {address}"));
        self.nested();
        let again = self.emit(width, format!("load {address}"));
        let is_small = self.emit(1, format!("ult {again} 40:{width}"));
        [again, is_small].iter().for_each(|value| self.print(value));
    }

    /// An index that has been scaled for an array and is wanted again.
    pub fn scaled_and_back(&mut self) {
        let (width, bits) = (self.pick(&[1, 2, 2]), self.rng.u8(1..4));
        let limit = (mask(width) as u32 + 1) >> self.rng.u8(bits - 1..bits + 2).max(1);
        let (index, back) = (self.below(limit, width, 0), self.pick(&["lshr", "ashr"]));
        let scaled = self.emit(width, format!("shl {index} {bits}:1"));
        let again = self.emit(width, format!("{back} {scaled} {bits}:1"));
        self.print(&again);
    }

    /// `checked_add` and `checked_sub`.
    pub fn checked_sum(&mut self) {
        let width = self.width();
        let (a, b, op) = (self.variable(width), self.operand(width, 0), self.pick(&["add", "sub"]));
        let result = self.binary(op, &a, &b);
        let edges = if op == "add" { self.branch("uge", &result, &a) } else { self.branch("uge", &a, &b) };
        self.when(edges, |g| {
            g.assign(&result);
            g.nested();
        });
    }

    /// Compares slices, which are often alike for a while.
    pub fn compare_blocks(&mut self) {
        let most = self.pick(&[1, 2, 3, 4, 8, 17, 255, 256, 257]).min(self.trips_left * 8);
        let length = if self.one_in(3) { self.below(most + 1, 2, 1) } else { int(most.into(), 2) };
        let (left, right) = (self.place_for(most, true, 0).address, self.place_for(most, false, 0).address);
        let alike = self.rng.u32(..=most + most / 2).min(most);
        self.emit(0, format!("memmove {left} {right} {alike}:2"));
        let (callee, pred) = self.pick(&[("bcmp", "eq"), ("memcmp", "ne"), ("memcmp", "slt")]);
        let call = self.emit(0, format!("call.{callee} {left} {right} {length}"));
        let order = self.emit(2, format!("result.0 {call}"));
        let answer = self.emit(1, format!("{pred} {order} 0:2"));
        self.print(&answer);
    }
}
