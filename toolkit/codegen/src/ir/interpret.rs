//! Runs a program as the simulator would, at any stage up to instruction selection.
//!
//! Comparing its output after each stage names the stage that broke a program.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::verify::Level;
use super::{Block, Function, Op, Program, Symbol, SymbolKind, Terminator, Value, mask};
use crate::runtime::{self, Meaning};

/// Clear of the low addresses that programs pick for themselves.
const FIRST_OBJECT: u32 = 0x0800;
const STACK_TOP: u16 = 0xFFF0;
const ABORT: u16 = 0xFFF7;
const EXIT: u16 = 0xFFF8;
const OUTPUT: u16 = 0xFFF9;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    Exit(u8),
    Abort,
    StepLimit,
    /// The program did what has no defined result, or what only a real CPU can.
    Stuck(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub end: End,
    pub output: Vec<u8>,
}

pub fn interpret(program: &Program, step_limit: u64) -> Outcome {
    let mut machine = Machine {
        program,
        memory: vec![0xA5; 0x10000],
        addresses: SecondaryMap::new(),
        locals: SecondaryMap::new(),
        pushed: Vec::new(),
        output: Vec::new(),
    };
    let end = machine.load().and_then(|()| machine.run(step_limit));
    Outcome { end: end.map_or_else(|end| end, End::Exit), output: machine.output }
}

struct Machine<'p> {
    program: &'p Program,
    memory: Vec<u8>,
    addresses: SecondaryMap<Symbol, u16>,
    /// Each function's variables whose address is taken.
    locals: SecondaryMap<Symbol, Vec<Symbol>>,
    pushed: Vec<u128>,
    output: Vec<u8>,
}

struct Frame<'p> {
    name: Symbol,
    f: &'p Function,
    values: SecondaryMap<Value, u128>,
    block: Block,
    next: usize,
    /// The results of the last call.
    results: Vec<u128>,
}

impl<'p> Frame<'p> {
    fn new(program: &'p Program, name: Symbol, args: &[u128]) -> Self {
        let (f, values) = (&program.functions[&name], SecondaryMap::new());
        let mut frame = Self { name, f, values, block: Function::ENTRY, next: 0, results: Vec::new() };
        frame.enter(Function::ENTRY, args);
        frame
    }

    fn enter(&mut self, block: Block, args: &[u128]) {
        self.f.blocks[block].params.iter().zip(args).for_each(|(&param, &arg)| self.values[param] = arg);
        (self.block, self.next) = (block, 0);
    }
}

impl<'p> Machine<'p> {
    fn load(&mut self) -> Result<(), End> {
        let symbols = &self.program.symbols;
        let (reached, _) = self.program.reachable();
        let mut next = FIRST_OBJECT;
        for &symbol in &reached {
            next = next.next_multiple_of(symbols[symbol].align.into());
            self.addresses[symbol] =
                if let SymbolKind::Absolute(address) = symbols[symbol].kind { address } else { next as u16 };
            next += u32::from(symbols[symbol].size.max(1));
            if let SymbolKind::Local(owner) = symbols[symbol].kind {
                self.locals[owner].push(symbol);
            }
        }
        if next > STACK_TOP.into() {
            return Err(End::Stuck("its frames need overlaying to fit".into()));
        }
        for (name, address) in [(runtime::STACK_LIMIT, next as u16), (runtime::STACK_TOP, STACK_TOP)] {
            symbols.find(name).inspect(|&symbol| self.addresses[symbol] = address);
        }
        for (symbol, data) in reached.iter().filter_map(|&symbol| Some((symbol, symbols[symbol].data()?))) {
            let bytes = data.resolved(|symbol| self.addresses[symbol]);
            self.memory[self.addresses[symbol].into()..][..bytes.len()].copy_from_slice(&bytes);
        }
        Ok(())
    }

    fn get(&self, frame: &Frame, value: Value) -> u128 {
        let address = |symbol: Symbol, offset: u16| u128::from(self.addresses[symbol].wrapping_add(offset));
        match frame.f[value].op {
            Op::Int(int) => int,
            Op::Address(symbol, offset) => address(symbol, offset),
            Op::AddressByte(symbol, offset, byte) => address(symbol, offset) >> (8 * byte) & 0xFF,
            _ => frame.values[value] & mask(frame.f[value].width.max(1)),
        }
    }

    fn get_all(&self, frame: &Frame, values: &[Value]) -> SmallVec<[u128; 4]> {
        values.iter().map(|&value| self.get(frame, value)).collect()
    }

    fn run(&mut self, step_limit: u64) -> Result<u8, End> {
        let mut frame = Frame::new(self.program, self.program.roots[0], &[]);
        let mut callers = Vec::new();
        let (mut depths, mut stack) = (SecondaryMap::<Symbol, u32>::new(), STACK_TOP);
        depths[frame.name] = 1;
        for _ in 0..step_limit {
            let data = &frame.f.blocks[frame.block];
            if let Some(&value) = data.insts.get(frame.next) {
                frame.next += 1;
                if let Some(callee) = self.instruction(&mut frame, value)? {
                    // A function that is entered again needs locals of its own.
                    let mut hidden = Vec::new();
                    for &local in self.locals[callee.name].iter().filter(|_| depths[callee.name] > 0) {
                        let data = &self.program.symbols[local];
                        hidden.push((local, self.addresses[local], stack));
                        stack = stack.checked_sub(data.size).ok_or(End::Abort)? & data.align.wrapping_neg();
                        self.addresses[local] = stack;
                    }
                    depths[callee.name] += 1;
                    callers.push((std::mem::replace(&mut frame, callee), hidden));
                }
                continue;
            }
            let operands = self.get_all(&frame, data.end.operands());
            let taken = match &data.end {
                Terminator::Jump(_) => 0,
                Terminator::Branch(pred, [a, _], _) => {
                    usize::from(!pred.holds(operands[0], operands[1], frame.f[*a].width))
                }
                Terminator::Switch(_, cases, _) => {
                    cases.iter().position(|&case| case == operands[0]).unwrap_or(cases.len())
                }
                Terminator::Table(_, entries, _) => {
                    *entries.get(operands[0] as usize).ok_or(End::Stuck("it jumped past a table".into()))?
                }
                Terminator::Unreachable => return Err(End::Stuck("it reached unreachable code".into())),
                Terminator::Return(_) => {
                    let Some((caller, hidden)) = callers.pop() else {
                        return Ok(operands.first().copied().unwrap_or(0) as u8);
                    };
                    depths[frame.name] -= 1;
                    for (local, address, old_stack) in hidden.into_iter().rev() {
                        (self.addresses[local], stack) = (address, old_stack);
                    }
                    frame = Frame { results: operands.to_vec(), ..caller };
                    continue;
                }
            };
            let edge = &data.end.edges()[taken];
            let args = self.get_all(&frame, &edge.args);
            frame.enter(edge.to, &args);
        }
        Err(End::StepLimit)
    }

    /// Returns the callee's frame, if the instruction calls a function.
    fn instruction(&mut self, frame: &mut Frame<'p>, value: Value) -> Result<Option<Frame<'p>>, End> {
        let (f, inst) = (frame.f, &frame.f[value]);
        let args = self.get_all(frame, &inst.args);
        let address = |parts: &[u128]| match *parts {
            [low, high, index] => (low + (high << 8) + index) as u16,
            _ => parts.iter().sum::<u128>() as u16,
        };
        frame.values[value] = match inst.op {
            Op::Load(_) => {
                let bytes =
                    (0..inst.width).rev().map(|i| self.memory[usize::from(address(&args).wrapping_add(i.into()))]);
                bytes.fold(0, |high, low| high << 8 | u128::from(low))
            }
            Op::Store(_) => {
                for i in 0..f[inst.args[0]].width {
                    self.store(address(&args[1..]).wrapping_add(i.into()), (args[0] >> (8 * i)) as u8)?;
                }
                0
            }
            Op::MemCopy | Op::MemMove | Op::MemSet => self.transfer(inst.op == Op::MemSet, &args)?,
            Op::Call(callee) => return self.call(frame, value, callee, &args),
            Op::CallIndirect(_) => {
                let (args, target) =
                    args.split_at(args.len() - if f[inst.args[args.len() - 1]].width == 2 { 1 } else { 2 });
                let target = target.iter().rev().fold(0, |high, low| high << 8 | low) as u16;
                let callee = self.program.functions.keys().find(|&&symbol| self.addresses[symbol] == target);
                return self.call(frame, value, *callee.ok_or(End::Stuck("it called a wild pointer".into()))?, args);
            }
            Op::Result(index) => frame.results[usize::from(index)],
            Op::Carry => frame.values[inst.args[0]] >> 8,
            Op::Fence => 0,
            Op::Push => {
                self.pushed.push(args[0]);
                0
            }
            Op::Pull => self.pushed.pop().unwrap_or(0),
            Op::StackLevel => 0xFF,
            op => {
                let sized: SmallVec<[_; 4]> =
                    args.iter().zip(&inst.args).map(|(&int, &arg)| (int, f[arg].width)).collect();
                op.evaluate(inst.width, &sized).unwrap_or(0)
            }
        };
        Ok(None)
    }

    fn store(&mut self, address: u16, byte: u8) -> Result<(), End> {
        match address {
            ABORT => return Err(End::Abort),
            EXIT => return Err(End::Exit(byte)),
            OUTPUT => self.output.push(byte),
            _ => self.memory[usize::from(address)] = byte,
        }
        Ok(())
    }

    fn span(&self, start: u128, length: u128) -> Result<&[u8], End> {
        self.memory
            .get(start as usize..(start + length) as usize)
            .ok_or(End::Stuck("it ran off the end of memory".into()))
    }

    fn transfer(&mut self, is_fill: bool, args: &[u128]) -> Result<u128, End> {
        let bytes = if is_fill { vec![args[1] as u8; args[2] as usize] } else { self.span(args[1], args[2])?.to_vec() };
        self.span(args[0], args[2])?;
        self.memory[args[0] as usize..][..bytes.len()].copy_from_slice(&bytes);
        Ok(args[0])
    }

    fn call(
        &mut self,
        frame: &mut Frame<'p>,
        call: Value,
        callee: Symbol,
        args: &[u128],
    ) -> Result<Option<Frame<'p>>, End> {
        if self.program.functions.contains_key(&callee) {
            return Ok(Some(Frame::new(self.program, callee, args)));
        }
        let routine = &self.program.routines[&callee];
        let (params, result_widths) = routine.widths();
        let mut bytes = args
            .iter()
            .zip(&frame.f[call].args)
            .flat_map(|(arg, &value)| arg.to_le_bytes().into_iter().take(frame.f[value].width.into()));
        let args: Vec<u128> = params
            .iter()
            .map(|&width| (0..width).zip(&mut bytes).map(|(i, byte)| u128::from(byte) << (8 * i)).sum())
            .collect();
        let results = match routine.meaning {
            Meaning::Multiply => vec![args[0].wrapping_mul(args[1])],
            Meaning::Square => vec![args[0] * args[0]],
            Meaning::Divide => {
                vec![args[0].checked_div(args[1]).unwrap_or(0), args[0].checked_rem(args[1]).unwrap_or(0)]
            }
            Meaning::DivideBy(k) => vec![args[0] / u128::from(k), args[0] % u128::from(k)],
            Meaning::Float(operation) => vec![operation.evaluate(&args)],
            Meaning::Copy | Meaning::Fill => vec![self.transfer(routine.meaning == Meaning::Fill, &args)?],
            Meaning::Compare => vec![self.span(args[0], args[2])?.cmp(self.span(args[1], args[2])?) as u128],
            Meaning::Output => vec![self.store(OUTPUT, args[0] as u8).map(|()| 0)?],
            Meaning::Push => {
                self.pushed.push(args[0]);
                Vec::new()
            }
            Meaning::Pull => self.pushed.pop().into_iter().collect(),
            Meaning::Exit => return Err(End::Exit(args[0] as u8)),
            Meaning::Abort => return Err(End::Abort),
            Meaning::Inline | Meaning::Unknown => {
                return Err(End::Stuck(format!("`{}` is assembly", self.program.symbols[callee].name)));
            }
        };
        let is_split = self.program.level == Level::Bytes;
        let pieces = results
            .into_iter()
            .zip(result_widths)
            .flat_map(|(result, width)| (0..if is_split { width } else { 1 }).map(move |i| result >> (8 * i)));
        frame.results = pieces.collect();
        Ok(None)
    }
}
