//! The program as a whole: its functions and the calls between them.

use super::memory::Pointer;
use super::{Generator, Size, Value, int, list};

/// The parameters are the fuel for recursion, then the numbers, then the pointers.
#[derive(Clone, Default)]
pub struct Signature {
    numbers: Vec<u8>,
    /// The room behind each pointer.
    pointers: Vec<u32>,
    results: Vec<u8>,
    /// After the results comes a pointer with this much room.
    returned_room: Option<u32>,
}

/// What the functions of a program are like.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Calls {
    #[default]
    Plain,
    /// Cheap enough to be called in any loop.
    Light,
    /// They recurse anywhere, a few levels deep.
    Branching,
    /// They recurse once each, until the hardware stack has overflowed.
    Deep,
}

const TRIPS_IN_MAIN: u32 = 600;
const TRIPS_IN_FUNCTIONS: u32 = 300;

impl Generator {
    pub fn program(&mut self) {
        // A fault seldom needs much code round it, so small programs find more in a second.
        self.size = match self.rng.u8(..40) {
            0 => Size { functions: 3, globals: 6, statements: 4, nesting: 3 },
            1..7 => Size { functions: 2, globals: 3, statements: 2, nesting: 2 },
            _ => Size { functions: 1, globals: 2, statements: 1, nesting: 2 },
        };
        let any = self.rng.u8(1..=16);
        let palettes: [&[u8]; 8] =
            [&[1], &[1, 1, 2], &[1, 2], &[1, 2, 2], &[1, 2, 4], &[1, 1, 2, 2, 3, 4], &[1, 2, 4, 8], &[1, 2, 2, any]];
        self.widths = self.pick(&palettes).to_vec();
        self.text += "extern exit \"exit\"\nextern bcmp \"bcmp\"\nextern memcmp \"memcmp\"\n";
        self.text += "variable zero 1 \"zero\"\n";
        self.globals();
        self.declare_cells();
        self.choose_statements();
        self.signatures = (0..2).map(|_| self.signature()).collect();
        self.functions = (0..self.rng.u8(..=self.size.functions)).map(|_| self.rng.usize(..2)).collect();
        let globals = self.pointers.clone();
        self.calls =
            self.pick(&[Calls::Plain, Calls::Plain, Calls::Light, Calls::Light, Calls::Branching, Calls::Deep]);
        for current in 0..self.functions.len() {
            (self.current, self.pointers) = (current, globals.clone());
            self.function();
        }
        (self.current, self.pointers) = (self.functions.len(), globals);
        self.main();
    }

    pub fn function_name(&self) -> String {
        if self.current == self.functions.len() { "main".into() } else { format!("f{}", self.current) }
    }

    fn signature(&mut self) -> Signature {
        Signature {
            numbers: (0..self.pick(&[1, 1, 2, 2, 3, 7])).map(|_| self.width()).collect(),
            pointers: (0..self.rng.u8(..3)).map(|_| self.pick(&[2, 4, 4, 40, 256, 300])).collect(),
            returned_room: self.one_in(4).then(|| self.pick(&[1, 2, 4])),
            results: (0..self.pick(&[0, 1, 1, 1, 2, 4])).map(|_| self.width()).collect(),
        }
    }

    fn function(&mut self) {
        let (name, number) = (self.function_name(), self.functions[self.current]);
        let signature = self.signatures[number].clone();
        let results: String = signature
            .results
            .iter()
            .chain(signature.returned_room.map(|_| &2))
            .map(|width| format!(" {width}"))
            .collect();
        self.text += &format!("function {name} {}{results} \"{name}\"\n", number + 1);
        let mut params = vec![self.new_value(1)];
        self.fuel = (self.calls == Calls::Branching).then(|| params[0].clone());
        self.variables = signature.numbers.iter().map(|&width| self.new_value(width)).collect();
        params.extend(self.variables.clone());
        for room in signature.pointers {
            let address = self.new_value(2);
            params.push(address.clone());
            self.pointers.extend(std::iter::repeat_n(
                Pointer { address, room, writable: true, is_plain: self.calls != Calls::Plain },
                3,
            ));
        }
        self.open("b0", &params);
        self.lasting_pointers = self.pointers.len();
        self.trips_left = if matches!(self.calls, Calls::Light | Calls::Deep) { 3 } else { TRIPS_IN_FUNCTIONS };
        self.locals(&name);
        let count = self.rng.u8(1..=self.size.statements);
        if self.calls == Calls::Light && !self.one_in(3) {
            self.part(Self::compute);
        } else {
            self.statements(count);
        }
        if self.calls == Calls::Deep {
            self.fuel = Some(params[0].clone());
        }
        self.part(Self::call);
        if self.calls == Calls::Deep {
            self.fuel = None;
            self.statements(1);
        }
        self.finish();
    }

    fn main(&mut self) {
        self.text += "function main 0 1 \"main\"\nblock b0\n";
        (self.fuel, self.trips_left) = (None, TRIPS_IN_MAIN);
        self.variables.clear();
        self.locals("main");
        for _ in 0..self.rng.u8(1..=2).max(self.size.statements / 2) {
            let count = self.rng.u8(1..=self.size.statements);
            self.statements(count);
            self.part(|g| if g.calls == Calls::Light && g.current > 0 { g.busily(Self::call) } else { g.call() });
        }
        // Most programs print their memory in code that seems never to run, which is quick to compile.
        for _ in 0..self.pick(&[0, 2, 2, 2, 2, 2]) {
            self.part(Self::seem_to_end);
        }
        for variable in self.variables.clone() {
            self.part(|g| g.print(&variable));
        }
        for pointer in self.pointers.clone().iter().filter(|pointer| pointer.writable) {
            let is_used = self.text.contains(&pointer.address.name);
            self.part(|g| is_used.then(|| g.dump(pointer)));
        }
        for table in self.tables.clone().iter().filter(|table| table.start.writable) {
            self.part(|g| g.dump_table(table));
        }
        self.line("return 0:1");
    }

    fn seem_to_end(&mut self) {
        let (zero, block) = (self.emit(1, "load.volatile zero+0"), self.name('b'));
        let [on, end] = self.branch("eq", &zero, &int(0, 1));
        self.join([end]);
        self.line("return 1:1");
        self.aim(&on, &block, &[]);
        self.text += &format!("block {block} !unlikely\n");
    }

    fn locals(&mut self, owner: &str) {
        for _ in 0..self.rng.u8(..4) + 2 * u8::from(self.variables.is_empty()) {
            let (width, offset) = (self.width(), self.rng.u8(..));
            let value = match self.one_in(5) {
                true => self.constant(width),
                false => self.emit(width, format!("load.volatile source+{offset}")),
            };
            self.variables.push(value);
        }
        while self.one_in(if self.calls == Calls::Light { 8 } else { 3 }) {
            let (symbol, size, fill) = (self.name('s'), self.pick(&[2, 4, 16, 40, 300]), self.variable(1));
            let size = if self.calls == Calls::Deep { size.min(40) } else { size };
            self.text += &format!("local {symbol} {size} {owner} \"{symbol}\"\n");
            self.emit(0, format!("memset {symbol}+0 {fill} {size}:2"));
            self.pointers.push(Pointer::to(&symbol, size, true));
        }
    }

    pub fn finish(&mut self) {
        let signature = self.signatures[self.functions[self.current]].clone();
        let mut results: Vec<_> = signature.results.into_iter().map(|width| self.expression(width, 1)).collect();
        let own = self.pointers.split_off(self.lasting_pointers);
        results.extend(signature.returned_room.map(|room| self.place_for(room, true, 0).address));
        self.pointers.extend(own);
        self.line(format!("return{}", list(&results)));
    }

    /// Calls an earlier function, or any function if that burns fuel.
    pub fn call(&mut self) {
        let is_main = self.current == self.functions.len();
        let least_trips = match self.calls {
            Calls::Light => 0,
            _ if is_main => 60,
            _ => 100,
        };
        match self.fuel.clone() {
            Some(fuel) if self.loops.is_empty() && self.fixed.is_empty() => {
                let edges = self.branch("ne", &fuel, &int(0, 1));
                self.when(edges, |g| {
                    let less = g.binary("sub", &fuel, &int(1, 1));
                    g.call_one_of(g.functions.len(), less);
                });
            }
            _ if self.current > 0 && self.trips_left >= least_trips => {
                let fuel = match self.calls {
                    _ if !is_main => 0,
                    Calls::Deep => self.rng.u128(20..150),
                    _ => self.rng.u128(..4),
                };
                self.call_one_of(self.current, int(fuel, 1));
            }
            _ => {}
        }
    }

    fn call_one_of(&mut self, count: usize, fuel: Value) {
        let callee = self.rng.usize(..count);
        let number = self.functions[callee];
        let signature = self.signatures[number].clone();
        let mut args = vec![fuel];
        for width in signature.numbers {
            args.push(if self.one_in(4) { self.constant(width) } else { self.expression(width, 1) });
        }
        args.extend(signature.pointers.iter().map(|&room| self.place_for(room, true, 0).address));
        let call = if self.one_in(4) {
            let alike: Vec<_> = (0..count).filter(|&other| self.functions[other] == number).collect();
            let (other, condition) = (self.pick(&alike), self.boolean(0));
            let target = self.emit(2, format!("select {condition} f{callee}+0 f{other}+0"));
            self.emit(0, format!("callindirect.{}{} {target}", number + 1, list(&args)))
        } else {
            self.emit(0, format!("call.f{callee}{}", list(&args)))
        };
        let results = signature.results.iter().enumerate();
        let results: Vec<_> = results.map(|(i, &width)| self.emit(width, format!("result.{i} {call}"))).collect();
        let address = signature.returned_room.map(|_| self.emit(2, format!("result.{} {call}", results.len())));
        results.iter().for_each(|result| self.assign(result));
        if let Some((address, room)) = address.zip(signature.returned_room) {
            self.access(&Pointer { address, room, writable: true, is_plain: true });
        }
    }
}
