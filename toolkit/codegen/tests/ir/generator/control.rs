//! Statements, branches and switches.

use std::collections::BTreeSet;

use super::{Edge, Generator, Value, int, mask};

impl Generator {
    pub fn choose_statements(&mut self) {
        let kinds: [fn(&mut Self); _] = [
            Self::update,
            Self::swap,
            Self::show,
            Self::choice,
            Self::switch,
            Self::leave,
            Self::guarded_sum,
            Self::store,
            Self::modify,
            Self::transfer,
            Self::guarded_access,
            Self::counted_loop,
            Self::variable_loop,
            Self::pointer_walk,
            Self::call,
            Self::checked_loop,
            Self::busy_nest,
            Self::shift_out,
            Self::order_test,
            Self::window_loop,
            Self::tangled_loop,
            Self::literal_array,
            Self::cursor_loop,
            Self::stepped_range,
            Self::stepped_slice,
            Self::flattened_rows,
            Self::best_element,
            Self::stepped_inclusive_range,
            Self::scaled_and_back,
            Self::inclusive_range,
            Self::two_trips,
            Self::derived_counter,
            Self::reloaded_length,
            Self::checked_sum,
            Self::compare_blocks,
            Self::table_lookup,
            Self::table_walk,
            Self::table_transfer,
            Self::busy_shape,
            Self::busy_shape,
            Self::slice_shape,
            Self::slice_shape,
            Self::settled_branch,
            Self::appending_loop,
            Self::use_cell,
            Self::unguarded_loop,
        ];
        self.statements = vec![Self::compute, Self::compute, Self::update, Self::show];
        if !self.tables.is_empty() {
            self.statements.extend([Self::table_lookup, Self::table_lookup, Self::table_walk].repeat(6));
        }
        for kind in kinds {
            let weight = self.pick(&[0, 1, 1, 3]);
            self.statements.extend(std::iter::repeat_n(kind, weight));
        }
    }

    pub fn statements(&mut self, count: u8) {
        for _ in 0..count {
            let kind = self.statements[self.rng.usize(..self.statements.len())];
            self.part(kind);
        }
    }

    pub fn nested(&mut self) {
        if self.nesting < self.size.nesting {
            self.nesting += 1;
            let count = self.rng.u8(..=(4 - self.nesting).min(self.size.statements)) + u8::from(self.nesting == 1);
            self.statements(count);
            self.nesting -= 1;
        }
    }

    pub fn compute(&mut self) {
        let (i, depth) = (self.rng.usize(..self.variables.len()), self.rng.u8(1..4));
        self.variables[i] = self.expression(self.variables[i].width, depth);
    }

    fn update(&mut self) {
        let i = self.rng.usize(..self.variables.len());
        self.variables[i] = self.changed(&self.variables[i].clone());
    }

    pub fn changed(&mut self, old: &Value) -> Value {
        let step = self.pick(&[1, u128::MAX]);
        if self.one_in(3) { self.binary("add", old, &int(step, old.width)) } else { self.combine(old, 1) }
    }

    fn swap(&mut self) {
        let width = self.width();
        let alike: Vec<_> = (0..self.variables.len()).filter(|&i| self.variables[i].width == width).collect();
        alike.windows(2).for_each(|pair| self.variables.swap(pair[0], pair[1]));
    }

    fn show(&mut self) {
        let width = self.width();
        let value = self.expression(width, 2);
        self.print(&value);
    }

    pub fn test(&mut self) -> [Edge; 2] {
        let (pred, a, b) = if self.one_in(5) { ("ne", self.boolean(1), int(0, 1)) } else { self.comparison(1) };
        self.branch(pred, &a, &b)
    }

    /// Runs `body` on the first edge only.
    pub fn when(&mut self, [yes, no]: [Edge; 2], body: impl FnOnce(&mut Self)) {
        self.join([yes]);
        body(self);
        let end = self.jump();
        self.join([end, no]);
    }

    fn arms(&mut self, arms: Vec<Vec<Edge>>) {
        let mut ends = Vec::new();
        for edges in arms.into_iter().filter(|edges| !edges.is_empty()) {
            if self.one_in(4) {
                ends.extend(edges);
            } else {
                self.join(edges);
                self.nested();
                ends.push(self.jump());
            }
        }
        self.join(ends);
    }

    pub fn choice(&mut self) {
        let [mut yes, mut no] = self.test().map(|edge| vec![edge]);
        while self.one_in(4) {
            self.join(yes);
            let [both, first_only] = self.test();
            no.push(first_only);
            yes = vec![both];
        }
        self.arms(vec![yes, no]);
    }

    pub fn switch(&mut self) {
        let (width, count) = (self.width(), self.pick(&[1, 2, 3, 5, 8, 20]));
        let (first, spread) = (self.number(width), self.pick(&[4, 8, 16, 32]));
        let index = self.below(spread, width, 1);
        let tested = if self.one_in(4) { self.variable(width) } else { self.binary("add", &index, &int(first, width)) };
        let mut cases: BTreeSet<_> =
            (0..count).map(|_| first.wrapping_add(self.rng.u32(..spread).into()) & mask(width)).collect();
        while self.one_in(3) {
            cases.insert(self.number(width));
        }
        let edges: Vec<_> = (0..=cases.len()).map(|_| self.edge()).collect();
        let words = cases.iter().map(u128::to_string).chain(edges.iter().map(Edge::to_string));
        self.line(format!("switch {tested} {}", words.collect::<Vec<_>>().join(" ")));
        let mut arms: Vec<_> = (0..self.rng.u8(2..6)).map(|_| Vec::new()).collect();
        for edge in edges {
            let arm = self.rng.usize(..arms.len());
            arms[arm].push(edge);
        }
        self.arms(arms);
    }

    /// A conditional `break`, `continue` or `return`.
    fn leave(&mut self) {
        if !self.loops.is_empty() {
            let (level, way) = (self.rng.usize(..self.loops.len()), self.rng.usize(..2));
            let [yes, no] = self.test();
            self.loops[level][way].push(yes);
            self.join([no]);
        } else if self.current < self.functions.len() {
            let [yes, no] = self.test();
            self.join([yes]);
            self.finish();
            self.join([no]);
        }
    }

    /// Tests an end bit and shifts it out, as a checksum does.
    pub fn shift_out(&mut self) {
        let i = self.rng.usize(..self.variables.len());
        let (old, is_left) = (self.variables[i].clone(), self.rng.bool());
        let (zero, taps) = (int(0, old.width), self.operand(old.width, 0));
        let bit = if is_left { old.clone() } else { self.binary("and", &old, &int(1, old.width)) };
        let edges = self.branch(if is_left { "slt" } else { "ne" }, &bit, &zero);
        let mut ends = Vec::new();
        for (edge, flipped) in edges.into_iter().zip([taps, zero]) {
            self.join([edge]);
            let shifted = self.binary(if is_left { "shl" } else { "lshr" }, &old, &int(1, 1));
            self.variables[i] = self.binary("xor", &shifted, &flipped);
            ends.push(self.jump());
        }
        self.join(ends);
    }

    fn near_counter(&mut self, width: u8) -> Value {
        let mut choices = if self.one_in(4) { self.variables.clone() } else { self.fixed.clone() };
        choices.retain(|value| value.width == width);
        let value = if choices.is_empty() { self.variable(width) } else { self.pick(&choices) };
        let (op, k) = self.pick(&[
            ("shl", int(1, 1)),
            ("mul", int(3, width)),
            ("or", int(1, width)),
            ("and", int(mask(width) >> 1, width)),
        ]);
        let value = if self.one_in(4) { self.binary(op, &value, &k) } else { value };
        let step = self.pick(&[0, 0, 0, 1, -1, 2, -2]);
        self.binary("add", &value, &int(step as u128, width))
    }

    /// Something like a bounds check, which the loops and branches around it settle or very nearly settle.
    pub fn order_test(&mut self) {
        let width = self.fixed.last().map(|value| value.width).filter(|_| self.rng.u8(..4) > 0);
        let width = width.unwrap_or_else(|| self.width());
        let (a, b) = (self.near_counter(width), self.near_counter(width));
        let pred = self.pick(&["ult", "ult", "uge", "uge", "slt", "ne"]);
        let (edges, mark) = (self.branch(pred, &a, &b), self.constant(1));
        self.when(edges, |g| {
            g.print(&mark);
            match g.rng.u8(..4) {
                0 => g.assign(&a),
                1 => g.order_test(),
                2 => g.nested(),
                _ => {}
            }
        });
    }

    /// A sum that is worked out before the test that makes its promise true.
    fn guarded_sum(&mut self) {
        let width = self.width();
        let (a, k) = (self.variable(width), self.number(width) >> 1);
        let (fact, pred, greatest) = self.pick(&[("!nuw", "uge", mask(width)), ("!nsw", "sge", mask(width) >> 1)]);
        let sum = self.emit(width, format!("add {a} {} {fact}", int(k, width)));
        let edges = self.branch(pred, &int(greatest - k, width), &a);
        self.when(edges, |g| {
            g.assign(&sum);
            g.nested();
        });
    }
}
