//! The shapes that LLVM makes of `step_by`.

use super::{Edge, Generator, Value, int, mask};

struct Stride {
    start: Value,
    /// Less than `limit`.
    length: Value,
    /// It may have wrapped.
    end: Value,
    step: Value,
    limit: u32,
}

impl Generator {
    fn stride(&mut self) -> Stride {
        let width = self.pick(&[1, 2, 2]);
        let limit = self.trips(if width == 1 { 255 } else { u32::MAX }) + 1;
        let (start, length) = (self.operand(width, 0), self.below(limit, width, 1));
        let step = match self.rng.u8(..3) {
            0 => {
                let (any, bits) = (self.expression(width, 0), self.pick(&[7, mask(width)]));
                let small = self.binary("and", &any, &int(bits, width));
                self.binary("or", &small, &int(1, width))
            }
            _ => int(self.pick(&[2, 3, 4, 7, 40, 128, 200]), width),
        };
        Stride { end: self.binary("add", &start, &length), start, length, step, limit }
    }

    /// Leaves by the returned edge if the end has wrapped.
    fn unless_wrapped(&mut self, stride: &Stride) -> Edge {
        let [fits, wraps] = self.branch("uge", &stride.end, &stride.start);
        self.join([fits]);
        wraps
    }

    /// Returns the ways in, each with the number of trips, and the way past if there are none.
    fn count_trips(&mut self, length: &Value, step: &Value) -> (Vec<(Edge, Value)>, Edge) {
        let [quotient, rest] = ["udiv", "urem"].map(|op| self.binary(op, length, step));
        let [zero, one] = [0, 1].map(|number| int(number, step.width));
        let [exact, inexact] = self.branch("eq", &rest, &zero);
        self.join([inexact]);
        let (rounded, from_rounded) = (self.binary("add", &quotient, &one), self.jump());
        if self.rng.bool() {
            self.join([exact]);
            let [skip, enter] = self.branch("ult", length, step);
            return (vec![(from_rounded, rounded), (enter, quotient)], skip);
        }
        let count = self.join_counts(vec![(from_rounded, rounded), (exact, quotient)]);
        let [skip, enter] = self.branch("eq", &count, &zero);
        (vec![(enter, count)], skip)
    }

    fn join_counts(&mut self, ways: Vec<(Edge, Value)>) -> Value {
        let (block, count) = (self.name('b'), self.new_value(ways[0].1.width));
        ways.into_iter().for_each(|(edge, number)| self.aim(&edge, &block, &[number]));
        self.open(&block, std::slice::from_ref(&count));
        count
    }

    /// `(start..end).step_by(step)`, which works out its trips first.
    pub fn stepped_range(&mut self) {
        let stride = self.stride();
        let mut exits = Vec::from_iter((!self.one_in(4)).then(|| self.unless_wrapped(&stride)));
        let Stride { start, mut length, end, step, limit } = stride;
        let (width, header) = (step.width, self.name('b'));
        if !exits.is_empty() && self.rng.bool() {
            length = self.emit(width, format!("sub {end} {start} !nuw"));
        }
        let (mut ways, skip) = self.count_trips(&length, &step);
        // `for` counts down, and `for_each` up.
        let (mut last, mut by) = (int(0, width), u128::MAX);
        if self.one_in(3) {
            (last, by) = (self.join_counts(ways), 1);
            ways = vec![(self.jump(), int(0, width))];
        }
        for (edge, first) in ways {
            self.aim(&edge, &header, &[&[first, start.clone()], &edge.variables[..]].concat());
        }
        let [counter, position] = self.open_loop(&header, [width; 2]);
        if self.rng.bool() {
            let bound = int(mask(width) >> self.rng.u8(1..4), width);
            let [inside, outside] = self.branch("ult", &position, &bound);
            exits.push(outside);
            self.join([inside]);
        }
        self.print(&position);
        self.within_loop(&position, limit);
        let next = [self.binary("add", &counter, &int(by, width)), self.binary("add", &position, &step)];
        let pred = if by == 1 && self.rng.bool() { "uge" } else { "eq" };
        let [done, again] = self.branch(pred, &next[0], &last);
        self.aim(&again, &header, &[&next[..], &again.variables].concat());
        self.join([done, skip].into_iter().chain(exits));
    }

    /// A slice's `step_by`, which asks whether there is room for another step.
    pub fn stepped_slice(&mut self) {
        let stride = self.stride();
        let (wraps, header, entry) = (self.unless_wrapped(&stride), self.name('b'), self.jump());
        self.aim(&entry, &header, &[&[stride.start], &entry.variables[..]].concat());
        let [position] = self.open_loop(&header, [stride.step.width]);
        self.print(&position);
        self.within_loop(&position, stride.limit);
        let room = self.emit(position.width, format!("sub {} {position} !nuw", stride.end));
        let next = self.binary("add", &position, &stride.step);
        let [again, done] = self.branch("ult", &stride.step, &room);
        self.aim(&again, &header, &[&[next], &again.variables[..]].concat());
        self.join([done, wraps]);
    }

    /// `(start..=end).step_by(step)`, which compares each position with the end three ways.
    pub fn stepped_inclusive_range(&mut self) {
        let stride = self.stride();
        let (wraps, [header, body], entry) =
            (self.unless_wrapped(&stride), ['b'; 2].map(|b| self.name(b)), self.jump());
        let (Stride { start, end, step, limit, .. }, [no, yes]) = (stride, [0, 1].map(|flag| int(flag, 1)));
        self.aim(&entry, &header, &[&[start, no.clone()], &entry.variables[..]].concat());
        let [from, is_over] = self.open_loop(&header, [step.width, 1]);
        let [over, more] = self.branch("ne", &is_over, &no);
        self.join([more]);
        let position = self.binary("add", &from, &step);
        let [overflowed, fits] = self.branch("ult", &position, &from);
        self.join([fits]);
        let [below, other] = self.branch("ult", &position, &end);
        self.join([other]);
        let [equal, above] = self.branch("eq", &position, &end);
        self.join([below]);
        let (after, onward) = (self.binary("add", &position, &int(1, step.width)), self.jump());
        self.aim(&onward, &body, &[after, no]);
        self.aim(&equal, &body, &[position.clone(), yes]);
        let next = [step.width, 1].map(|width| self.new_value(width));
        self.open(&body, &next);
        self.print(&position);
        self.within_loop(&position, limit);
        let again = self.jump();
        self.aim(&again, &header, &[&next[..], &again.variables].concat());
        self.join([over, overflowed, above, wraps]);
    }
}
