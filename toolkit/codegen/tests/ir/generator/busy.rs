//! Shapes that a pass looks for only in code that runs often.

use super::loops::{Counter, Place, Test};
use super::memory::Pointer;
use super::{Edge, Generator, Value, int, mask};

impl Generator {
    pub fn busy_shape(&mut self) {
        let kinds: [fn(&mut Self); 9] = [
            Self::variable_loop,
            Self::function_of_a_byte,
            Self::function_of_a_byte,
            Self::settled_branch,
            Self::inside_window,
            Self::sum_of_bytes,
            Self::appending_loop,
            Self::slice_loop,
            Self::use_cell,
        ];
        let kind = self.pick(&kinds);
        self.busily(kind);
    }

    /// Branches and loops that read nothing but one byte and constant tables.
    fn function_of_a_byte(&mut self) {
        let limit = self.pick(&[8, 40, 256, 256]);
        let (byte, width) = (self.below(limit, 1, 1), self.width());
        let own = vec![self.resize(&byte, width), byte];
        let mut pure: Vec<fn(&mut Self)> =
            vec![Self::compute, Self::compute, Self::choice, Self::switch, Self::shift_out];
        let mut tables = vec![Pointer::to("source", 600, false)];
        // What reads more than the byte must be left as it is.
        let extra = self.one_in(6).then(|| self.variable(1));
        let outer =
            (std::mem::replace(&mut self.variables, own), std::mem::replace(&mut self.fixed, Vec::from_iter(extra)));
        let nesting = std::mem::replace(&mut self.nesting, self.size.nesting - 1);
        std::mem::swap(&mut self.statements, &mut pure);
        std::mem::swap(&mut self.pointers, &mut tables);
        let count = self.rng.u8(1..4);
        self.statements(count);
        (self.statements, self.pointers, self.nesting, self.fixed) = (pure, tables, nesting, outer.1);
        for result in std::mem::replace(&mut self.variables, outer.0) {
            self.part(|g| g.print(&result));
        }
    }

    /// One place makes an `Option` or a `bool`, and the next takes it apart.
    pub fn settled_branch(&mut self) {
        let (mut ends, width) = (Vec::new(), self.pick(&[1, 1, 2]));
        let limit = self.pick(&[2, 4, 200]);
        let mut end_arm = |g: &mut Self| {
            let tag = match g.rng.u8(..4) {
                0 => g.below(limit, width, 0),
                1 if width == 1 => g.boolean(0),
                _ => int(g.rng.u128(..3), width),
            };
            g.part(Self::compute);
            g.variables.push(tag);
            ends.push(g.jump());
        };
        for _ in 0..self.rng.u8(1..4) {
            let [yes, no] = self.test();
            self.join([yes]);
            end_arm(self);
            self.join([no]);
        }
        end_arm(self);
        self.join(ends);
        let tag = self.variables.pop().unwrap();
        if self.one_in(3) {
            let (term, op) = (self.variable(width), self.pick(&["add", "sub", "or", "xor"]));
            let result = self.binary(op, &term, &tag);
            return self.assign(&result);
        }
        let (pred, bound) = self.pick(&[("eq", 0), ("ne", 0), ("eq", 1), ("ult", 2), ("slt", 0), ("uge", 4)]);
        let edges = self.branch(pred, &tag, &int(bound, width));
        self.when(edges, |g| {
            g.print(&tag);
            g.nested();
        });
    }

    /// `x >= 0 && y >= 0 && x < width && y < height`, or something near it.
    fn inside_window(&mut self) {
        let width = self.width();
        let coordinates = [(); 2].map(|()| self.expression(width, 1));
        let mut tests: Vec<_> = coordinates.iter().map(|x| ("sge", x, int(0, width))).collect();
        for x in &coordinates {
            let limits = [40, mask(width) / 2, mask(width) / 2 + 1, mask(width) / 2 + 2, self.number(width)];
            tests.push((self.pick(&["ult", "ult", "slt"]), x, int(self.pick(&limits), width)));
        }
        let mut outside = Vec::new();
        for (pred, x, bound) in tests {
            let [passes, fails] = self.branch(pred, x, &bound);
            outside.push(fails);
            self.join([passes]);
            if self.one_in(8) {
                self.print(x);
            }
        }
        self.print(&coordinates[0]);
        outside.push(self.jump());
        self.join(outside);
    }

    /// A sum or a difference of which only the carry is wanted, or that is halved.
    fn sum_of_bytes(&mut self) {
        let width = self.pick(&[1, 1, 2]);
        let [a, b] = [(); 2].map(|()| {
            let narrow = self.expression(width, 0);
            self.resize(&narrow, width + 1)
        });
        let op = self.pick(&["add", "add", "sub"]);
        let sum = self.binary(op, &a, &b);
        if self.rng.bool() {
            let half = self.binary("lshr", &sum, &int(1, 1));
            return self.print(&half);
        }
        let (pred, bound) = self.pick(&[("ult", mask(width) + 1), ("ult", mask(width)), ("sge", 0)]);
        let edges = self.branch(pred, &sum, &int(bound, width + 1));
        let low = |g: &mut Self| {
            let low = g.resize(&sum, width);
            g.print(&low);
        };
        self.when(edges, low);
    }

    /// Walks a slice that is short on all trips but one, though nothing shows that.
    fn slice_loop(&mut self) {
        let (stride, long) = (self.pick(&[1, 1, 2]), self.pick(&[127, 128, 129, 255, 256, 257]));
        let Some(array) = self.pointer_with(long * stride, false).filter(|_| self.trips_left >= 8) else { return };
        let (trip, short) = (self.fixed[self.fixed.len() - 1].clone(), self.below(8, 2, 0));
        let (is_first, zero) = (self.emit(1, format!("eq {trip} 0:1")), self.emit(1, "load.volatile zero+0"));
        let (length, doubt) =
            (self.emit(2, format!("select {is_first} {long}:2 {short}")), self.emit(2, format!("concat 0:1 {zero}")));
        let length = self.binary("xor", &length, &doubt);
        let edges = self.branch("ne", &length, &int(0, 2));
        self.when(edges, |g| {
            let (bytes, by_index) = (g.emit(2, format!("mul {length} {stride}:2 !nuw !nsw")), g.rng.bool());
            let end = g.emit(2, format!("add {} {bytes} !inbounds", array.address));
            let (start, step, bound) =
                if by_index { (int(0, 2), 1, length) } else { (array.address.clone(), stride as i32, end) };
            let test = Test { pred: "ne", bound, swapped: false, place: Place::AfterStep };
            let nesting = std::mem::replace(&mut g.nesting, u8::MAX);
            g.repeat(&[Counter { start, step, facts: "" }], &test, 1, |g, now| match by_index {
                true => {
                    let element = g.element(&array, &now[0], long, stride);
                    g.access(&element);
                }
                false => g.access(&Pointer { address: now[0].clone(), room: stride, ..array }),
            });
            g.nesting = nesting;
        });
    }

    /// Uses an array at an index that some trips move on, as a filter does its output.
    pub fn appending_loop(&mut self) {
        let (array, trips) = (self.pointer_with(300, false).unwrap(), self.trips(140));
        let start = if self.rng.bool() { self.below(array.room - 2 * trips, 2, 0) } else { int(0, 2) };
        let (header, entry) = (self.name('b'), self.jump());
        self.aim(&entry, &header, &[&[int(0, 1), start], &entry.variables[..]].concat());
        let [count, mut at] = self.open_loop(&header, [1, 2]);
        self.fixed.push(count.clone());
        for _ in 0..self.rng.u8(1..=2) {
            let (edges, step) = (self.test(), self.pick(&[1, 1, 1, 0]));
            let passed = |edge: Edge, at: &Value| Edge {
                variables: [&edge.variables[..], std::slice::from_ref(at)].concat(),
                ..edge
            };
            let [yes, no] = edges;
            self.join([yes]);
            let address = self.binary("add", &array.address, &at);
            self.access(&Pointer { address, room: 1, ..array });
            let step = if step == 0 { self.below(2, 2, 0) } else { int(1, 2) };
            let (next, end) = (self.binary("add", &at, &step), self.jump());
            self.join([passed(end, &next), passed(no, &at)]);
            at = self.variables.pop().unwrap();
        }
        self.fixed.pop();
        let next = self.binary("add", &count, &int(1, 1));
        let [again, done] = self.branch("ne", &next, &int(trips.into(), 1));
        self.aim(&again, &header, &[&[next, at.clone()], &again.variables[..]].concat());
        self.join([done]);
        self.print(&at);
    }

    /// Changes a variable that is only ever accessed whole, mostly in ways that keep it small.
    pub fn use_cell(&mut self) {
        let (address, width, limit) = self.pick(&self.cells.clone());
        let old = self.emit(width, format!("load {address}"));
        let store = |g: &mut Self, new: &Value| _ = g.emit(0, format!("store {new} {address}"));
        let stepped = |g: &mut Self, step: u128| {
            let new = g.binary("add", &old, &int(step, width));
            store(g, &new);
        };
        match self.rng.u8(..10) {
            0..3 => {
                let (pred, step) = (self.pick(&["ult", "ult", "ne"]), self.pick(&[1, 1, 1, 2]));
                let edges = self.branch(pred, &old, &int(limit.into(), width));
                self.when(edges, |g| stepped(g, step));
            }
            3 | 4 => {
                let edges = self.branch("ne", &old, &int(0, width));
                self.when(edges, |g| stepped(g, u128::MAX));
            }
            5 | 6 => {
                let new = self.below(limit, width, 1);
                store(self, &new);
            }
            7 => {
                let (other, own_width, _) = self.pick(&self.cells.clone());
                let new = self.emit(own_width, format!("load {other}"));
                let new = self.resize(&new, width);
                store(self, &new);
            }
            8 => stepped(self, 1),
            _ => self.nested(),
        }
        let now = self.emit(width, format!("load {address}"));
        let is_small = self.emit(1, format!("ult {now} {}", int(limit.into(), width)));
        let shown = self.pick(&[now, is_small]);
        self.print(&shown);
        if self.one_in(3) {
            self.part(Self::use_cell);
        }
    }

    pub fn declare_cells(&mut self) {
        for _ in 0..2 {
            let (symbol, width) = (self.name('s'), self.pick(&[1, 2, 2, 4]));
            let limit = self.pick(&[3, 16, 100, 255, if width == 1 { 127 } else { 256 }]);
            let first = self.pick(&[0, 0, 1, 200]);
            self.text +=
                &format!("variable {symbol} {width} {first}{} \"{symbol}\"\n", " 0".repeat(usize::from(width) - 1));
            self.cells.push((format!("{symbol}+0"), width, limit));
        }
    }

    /// A long count that goes on while it is below or above a bound, and may start beyond it.
    pub fn unguarded_loop(&mut self) {
        let limit = self.trips_left.min(400) + 1;
        let (anchor, length) = (self.operand(2, 1), self.below(limit, 2, 0));
        let (step, pred) = (self.pick(&[1, -1]), self.pick(&["ult", "uge"]));
        // Clear of the ends of the number line, where the test might never fail.
        let bound = self.binary("or", &anchor, &int(0x400, 2));
        let bound = self.binary("and", &bound, &int(0xF7FF, 2));
        let start = self.binary(if step > 0 { "sub" } else { "add" }, &bound, &length);
        let past = self.pick(&[0, 0, 3]);
        let start = self.binary("add", &start, &int((past * step) as u128, 2));
        let test = Test { pred, bound, swapped: (step > 0) != (pred == "ult"), place: Place::AfterStep };
        self.repeat(&[Counter { start, step, facts: "" }], &test, limit, |g, now| {
            g.fixed.push(now[0].clone());
            g.print(&now[0]);
        });
    }
}
