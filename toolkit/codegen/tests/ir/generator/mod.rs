//! Writes random programs that end, and whose output does not depend on where anything is placed.
//!
//! Each part draws from a seed of its own. Leaving one out changes no other, and the program stays well defined.

mod adapters;
mod busy;
mod control;
mod expressions;
mod functions;
mod idioms;
mod loops;
mod memory;
mod slices;
mod strides;
mod tables;

use std::collections::BTreeSet;
use std::fmt;

use fastrand::Rng;

use self::functions::{Calls, Signature};
use self::memory::Pointer;
use self::tables::Table;

pub struct Generated {
    pub text: String,
    /// Everything that could be left out, outermost first.
    pub parts: Vec<u64>,
}

pub fn generate(seed: u64, left_out: &BTreeSet<u64>) -> Generated {
    let mut generator = Generator { rng: Rng::with_seed(seed), left_out: left_out.clone(), ..Generator::default() };
    generator.program();
    Generated { text: generator.text, parts: generator.parts }
}

#[derive(Clone, PartialEq)]
struct Value {
    name: String,
    width: u8,
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

fn mask(width: u8) -> u128 {
    u128::MAX >> (128 - 8 * u32::from(width))
}

fn int(number: u128, width: u8) -> Value {
    Value { name: format!("{}:{width}", number & mask(width)), width }
}

fn list(values: &[Value]) -> String {
    values.iter().map(|value| format!(" {value}")).collect()
}

/// An edge whose target is still to be written. It shows as a mark in the text until then.
struct Edge {
    mark: String,
    variables: Vec<Value>,
}

impl fmt::Display for Edge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "-> {}", self.mark)
    }
}

/// The most that a program has of each thing.
#[derive(Clone, Copy, Default)]
struct Size {
    functions: u8,
    globals: u8,
    /// In a row.
    statements: u8,
    nesting: u8,
}

#[derive(Default)]
struct Generator {
    rng: Rng,
    size: Size,
    left_out: BTreeSet<u64>,
    parts: Vec<u64>,
    text: String,
    names: u32,
    /// The widths that this program favours.
    widths: Vec<u8>,
    /// The kinds of statement that this program favours.
    statements: Vec<fn(&mut Self)>,
    signatures: Vec<Signature>,
    /// Each function's signature. `main` comes after them all.
    functions: Vec<usize>,
    current: usize,
    calls: Calls,
    /// How much deeper the current function may recurse, in a program that does.
    fuel: Option<Value>,
    /// What each variable holds now.
    variables: Vec<Value>,
    /// Counters and the like, which statements only read.
    fixed: Vec<Value>,
    pointers: Vec<Pointer>,
    /// The first so many of those outlive the current function.
    lasting_pointers: usize,
    tables: Vec<Table>,
    /// The address, the width and the usual limit of each variable that no pointer reaches.
    cells: Vec<(String, u8, u32)>,
    /// The edges that leave, and those that continue, each enclosing loop.
    loops: Vec<[Vec<Edge>; 2]>,
    nesting: u8,
    /// How often the enclosing loops may still multiply the work.
    trips_left: u32,
}

impl Generator {
    fn part<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let seed = self.rng.u64(..);
        if self.left_out.contains(&seed) {
            return None;
        }
        self.parts.push(seed);
        let outer = std::mem::replace(&mut self.rng, Rng::with_seed(seed));
        let result = write(self);
        self.rng = outer;
        Some(result)
    }

    fn one_in(&mut self, n: u32) -> bool {
        self.rng.u32(..n) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn line(&mut self, line: impl fmt::Display) {
        self.text += &format!("    {line}\n");
    }

    fn name(&mut self, prefix: char) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn new_value(&mut self, width: u8) -> Value {
        Value { name: self.name('v'), width }
    }

    fn emit(&mut self, width: u8, instruction: impl fmt::Display) -> Value {
        let value = self.new_value(width);
        self.line(format!("{value}:{width} = {instruction}"));
        value
    }

    fn binary(&mut self, op: &str, a: &Value, b: &Value) -> Value {
        self.emit(a.width, format!("{op} {a} {b}"))
    }

    fn resize(&mut self, value: &Value, width: u8) -> Value {
        match value.width.cmp(&width) {
            std::cmp::Ordering::Less => self.emit(width, format!("zext {value}")),
            std::cmp::Ordering::Equal => value.clone(),
            std::cmp::Ordering::Greater => self.emit(width, format!("extract.0 {value}")),
        }
    }

    fn edge(&mut self) -> Edge {
        Edge { mark: self.name('@') + "@", variables: self.variables.clone() }
    }

    fn jump(&mut self) -> Edge {
        let edge = self.edge();
        self.line(format!("jump {edge}"));
        edge
    }

    /// The edges for true and for false.
    fn branch(&mut self, pred: &str, a: &Value, b: &Value) -> [Edge; 2] {
        let [yes, no] = [self.edge(), self.edge()];
        let inverses = [("eq", "ne"), ("ne", "eq"), ("ult", "uge"), ("uge", "ult"), ("slt", "sge"), ("sge", "slt")];
        let inverse = inverses.iter().find(|pair| pair.0 == pred).unwrap().1;
        match self.rng.bool() {
            true => self.line(format!("branch.{pred} {a} {b} {yes} {no}")),
            false => self.line(format!("branch.{inverse} {a} {b} {no} {yes}")),
        }
        [yes, no]
    }

    fn aim(&mut self, edge: &Edge, block: &str, args: &[Value]) {
        let at = self.text.rfind(&edge.mark).unwrap();
        self.text.replace_range(at..at + edge.mark.len(), &format!("{block}{}", list(args)));
    }

    fn open(&mut self, block: &str, params: &[Value]) {
        let params: String = params.iter().map(|param| format!(" {param}:{}", param.width)).collect();
        self.text += &format!("block {block}{params}\n");
    }

    /// Starts a block that these edges lead to, with a parameter for each variable that they disagree on.
    fn join(&mut self, edges: impl IntoIterator<Item = Edge>) {
        let edges: Vec<_> = edges.into_iter().collect();
        // An edge out of several loops may carry variables that only the inner ones have.
        self.variables = edges.iter().map(|edge| &edge.variables).min_by_key(|all| all.len()).unwrap().clone();
        let differs = |&i: &usize| edges.iter().any(|edge| edge.variables[i] != self.variables[i]);
        let merged: Vec<_> = (0..self.variables.len()).filter(differs).collect();
        let select = |variables: &[Value]| merged.iter().map(|&i| variables[i].clone()).collect::<Vec<_>>();
        let block = self.name('b');
        edges.iter().for_each(|edge| self.aim(edge, &block, &select(&edge.variables)));
        for &i in &merged {
            self.variables[i] = self.new_value(self.variables[i].width);
        }
        self.open(&block, &select(&self.variables));
    }

    fn print(&mut self, value: &Value) {
        for offset in 0..value.width {
            let byte = if value.width == 1 { value.clone() } else { self.emit(1, format!("extract.{offset} {value}")) };
            self.emit(0, format!("store.volatile {byte} 65529:2"));
        }
    }

    /// Puts the value into a variable, of its own width if there is one.
    fn assign(&mut self, value: &Value) {
        let all = 0..self.variables.len();
        let fitting: Vec<_> = all.clone().filter(|&i| self.variables[i].width == value.width).collect();
        let i = if fitting.is_empty() { self.rng.usize(all) } else { self.pick(&fitting) };
        self.variables[i] = self.resize(value, self.variables[i].width);
    }
}
