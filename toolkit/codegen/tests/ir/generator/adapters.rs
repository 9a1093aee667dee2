//! The shapes that LLVM makes of `flat_map` and of `max`.

use super::{Generator, int};

impl Generator {
    /// One loop that finishes a row before it starts the next. A flag may say that no row has begun.
    pub fn flattened_rows(&mut self) {
        let (width, [header, body], entry) = (self.pick(&[1, 2]), ['b'; 2].map(|b| self.name(b)), self.jump());
        let (rows, has_flag) = (self.rng.u32(1..5), self.rng.bool());
        let columns = (self.trips(255) / rows).max(1);
        let [zero, one, last_row, row_end] = [0, 1, rows, columns].map(|number| int(number.into(), width));
        let first = if self.rng.bool() { zero.clone() } else { row_end.clone() };
        self.aim(&entry, &header, &[&[first, zero.clone(), zero.clone()], &entry.variables[..]].concat());
        let [column, row, has_begun] = self.open_loop(&header, [width; 3]);
        let mut ended = Vec::new();
        if has_flag {
            let [begun, not_begun] = self.branch("ne", &has_begun, &zero);
            ended.push(not_begun);
            self.join([begun]);
        }
        let pred = self.pick(&["ne", "ult"]);
        let [within, over] = self.branch(pred, &column, &row_end);
        self.aim(&within, &body, &[column, row.clone()]);
        self.join(ended.into_iter().chain([over]));
        let next_row = self.binary("add", &row, &one);
        let [more, done] = self.branch("ult", &row, &last_row);
        self.aim(&more, &body, &[zero, next_row]);
        let [column, row] = [(); 2].map(|()| self.new_value(width));
        self.open(&body, &[column.clone(), row.clone()]);
        self.print(&row);
        self.within_loop(&column, (rows + 1) * columns);
        let (next, again) = (self.binary("add", &column, &one), self.jump());
        self.aim(&again, &header, &[&[next, row, one], &again.variables[..]].concat());
        self.join([done]);
    }

    /// A search that keeps the address of its best element, and loads that again on each trip.
    pub fn best_element(&mut self) {
        let (width, count) = (self.pick(&[1, 1, 2]), self.trips(60) + 1);
        let (size, is_changed) = (int(width.into(), 2), self.one_in(4));
        let first = self.place_for(count * u32::from(width), is_changed, 0).address;
        let second = self.binary("add", &first, &size);
        let ([header, chosen], entry) = (['b'; 2].map(|b| self.name(b)), self.jump());
        self.aim(&entry, &header, &[&[first, second, int(1, 1)], &entry.variables[..]].concat());
        let [best, candidate, counter] = self.open_loop(&header, [2, 2, 1]);
        let [old, new] = [&best, &candidate].map(|address| self.emit(width, format!("load {address}")));
        if is_changed {
            let changed = self.binary("xor", &old, &new);
            self.emit(0, format!("store {changed} {candidate}"));
        }
        let pred = self.pick(&["ult", "uge", "slt"]);
        let [keep, take] = self.branch(pred, &new, &old);
        self.aim(&keep, &chosen, &[best]);
        self.aim(&take, &chosen, std::slice::from_ref(&candidate));
        let best = self.new_value(2);
        self.open(&chosen, std::slice::from_ref(&best));
        let next = [best.clone(), self.binary("add", &candidate, &size), self.binary("add", &counter, &int(1, 1))];
        let [again, done] = self.branch("ne", &next[2], &int(count.into(), 1));
        self.aim(&again, &header, &[&next[..], &again.variables].concat());
        self.join([done]);
        let found = self.emit(width, format!("load {best}"));
        [old, found].iter().for_each(|value| self.print(value));
    }
}
