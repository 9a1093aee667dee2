//! Arrays of structs that are only used a whole element at a time, so that the compiler may lay them out anew.

use super::loops::{Counter, Place, Test};
use super::memory::Pointer;
use super::{Generator, Value, int};

#[derive(Clone)]
pub struct Table {
    pub start: Pointer,
    pub stride: u32,
}

impl Table {
    fn count(&self) -> u32 {
        self.start.room / self.stride
    }

    fn element(&self, address: Value) -> Pointer {
        Pointer { address, room: self.stride, ..self.start }
    }
}

impl Generator {
    fn table(&mut self) -> Option<Table> {
        (!self.tables.is_empty()).then(|| self.pick(&self.tables.clone()))
    }

    /// The address of an element up to `most`, in one of the ways that LLVM writes it.
    fn address_in(&mut self, table: &Table, most: u32) -> Value {
        let stride = table.stride;
        let offset = match self.rng.u8(..5) {
            0 => int((self.rng.u32(..=most) * stride).into(), 2),
            1 if stride.is_power_of_two() && most > 0 => {
                let width = if most * stride < 256 { self.pick(&[1, 2]) } else { 2 };
                let (any, op, bits) = (self.expression(width, 1), self.pick(&["shl", "lshr"]), self.rng.u128(..6));
                let shifted = self.binary(op, &any, &int(bits, 1));
                let masked =
                    self.binary("and", &shifted, &int((((1 << (most + 1).ilog2()) - 1) * stride).into(), width));
                self.resize(&masked, 2)
            }
            _ => {
                let index = self.below(most + 1, 2, 1);
                match stride.is_power_of_two() {
                    true => self.emit(2, format!("shl {index} {}:1 !nuw !nsw", stride.ilog2())),
                    false => self.emit(2, format!("mul {index} {stride}:2 !nuw !nsw")),
                }
            }
        };
        self.emit(2, format!("add {} {offset} !inbounds", table.start.address))
    }

    fn use_element(&mut self, table: &Table, address: Value) {
        if self.one_in(4) {
            let other = self.address_in(table, table.count());
            let ends = [&address, &other].map(|end| self.emit(2, format!("copy {end}")));
            let (op, width) = self.pick(&[("sub", 2), ("ult", 1), ("uge", 1), ("eq", 1)]);
            let [a, b] = if op == "sub" { ends } else { [address.clone(), other] };
            let result = self.emit(width, format!("{op} {a} {b}"));
            self.print(&result);
        }
        let element = table.element(address);
        self.part(|g| g.access(&element));
        self.pointers.extend(std::iter::repeat_n(element, 3));
    }

    pub fn table_lookup(&mut self) {
        let Some(table) = self.table() else { return self.modify() };
        let mut address = self.address_in(&table, table.count() - 1);
        if self.one_in(5) {
            let (other, condition) = (self.address_in(&table, table.count() - 1), self.boolean(0));
            address = self.emit(2, format!("select {condition} {address} {other}"));
        }
        let outer = self.pointers.len();
        self.use_element(&table, address);
        self.part(Self::call);
        self.nested();
        self.pointers.truncate(outer);
    }

    pub fn table_walk(&mut self) {
        let Some(table) = self.table() else { return self.pointer_walk() };
        let most = table.count().min(self.trips_left);
        let first = if self.rng.bool() { table.start.address.clone() } else { self.address_in(&table, most) };
        let end = self.address_in(&table, most);
        let edges = self.branch("ult", &first, &end);
        self.when(edges, |g| {
            let (descends, stride) = (g.one_in(3), table.stride as i32);
            let (start, bound, step) = if descends { (end, first, -stride) } else { (first, end, stride) };
            let (pred, place) = (g.pick(&["ne", "ne", "ult"]), g.pick(&[Place::Top, Place::AfterStep]));
            let (counter, test) =
                (Counter { start, step, facts: "!inbounds" }, Test { pred, bound, swapped: descends, place });
            g.repeat(&[counter], &test, most, |g, now| {
                let address = g.emit(2, format!("add {} {} !inbounds", now[0], int(step.min(0) as u128, 2)));
                g.use_element(&table, address);
            });
        });
    }

    /// Sets a fixed stretch, or moves an element.
    pub fn table_transfer(&mut self) {
        let Some(table) = self.table().filter(|table| table.start.writable) else { return self.transfer() };
        let length = self.rng.u32(1..=table.start.room.min(self.trips_left * 8));
        let length = if self.rng.bool() { (length / table.stride).max(1) * table.stride } else { length };
        let stretch = self.field(&table.start, length).address;
        let line = match self.rng.u8(..5) {
            4 if let Some(other) = self.table().filter(|other| other.start.room >= length) => {
                format!("memmove {stretch} {} {length}:2", self.field(&other.start, length).address)
            }
            0 => format!("memset {stretch} {} {length}:2", self.operand(1, 0)),
            1 if length <= 500 => format!("memcopy {stretch} source+{} {length}:2", self.rng.u8(..100)),
            _ => {
                let [to, from] = [(); 2].map(|()| self.address_in(&table, table.count() - 1));
                format!("memmove {to} {from} {}:2", table.stride)
            }
        };
        self.emit(0, line);
    }

    pub fn dump_table(&mut self, table: &Table) {
        let Table { start, stride } = table;
        let bound = self.emit(2, format!("add {} {}:2 !inbounds", start.address, start.room));
        let counter = Counter { start: start.address.clone(), step: *stride as i32, facts: "!inbounds" };
        let nesting = std::mem::replace(&mut self.nesting, u8::MAX);
        self.repeat(&[counter], &Test { pred: "ne", bound, swapped: false, place: Place::AfterStep }, 1, |g, now| {
            let element = g.emit(*stride as u8, format!("load {}", now[0]));
            g.print(&element);
        });
        self.nesting = nesting;
    }
}
