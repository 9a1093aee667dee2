//! Splits every value into bytes, with carries as values of their own.
//!
//! Constant bytes then fold and unread bytes die by the ordinary passes, which does the work of many peepholes.
//! The links of a carry chain are emitted next to each other, and the scheduler keeps the carry intact between them.

mod compare;
mod shift;

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;

use crate::analysis::cfg::{Cfg, EdgeRef};
use crate::analysis::demand::demanded_bytes;
use crate::analysis::frequency::Frequencies;
use crate::analysis::ranges::Summaries;
use crate::ir::verify::Level;
use crate::ir::{
    Access, Args, BinOp, Block, Builder, Edge, Facts, Function, Op, Pred, Program, Symbol, Terminator, Value, mask,
};
use crate::{Error, Goal, Options};

/// Lowest first.
type Bytes = Args;

pub fn split_into_bytes(program: &mut Program, summaries: &mut Summaries, options: &Options) -> Result<(), Error> {
    (*summaries, program.level) = (Summaries::default(), Level::Bytes);
    let mut results: BTreeMap<_, _> = program.functions.iter().map(|(&name, f)| (name, f.results.clone())).collect();
    results.extend(program.routines.iter().map(|(&name, routine)| (name, routine.widths().1)));
    let by_signature = program.functions.values().map(|f| (f.signature, f.results.clone())).collect();
    let callees = Callees { results, by_signature };
    for f in program.functions.values_mut() {
        *f = split(f, &callees, options.goal);
    }
    Ok(())
}

/// The widths of each callee's results.
struct Callees {
    results: BTreeMap<Symbol, Vec<u8>>,
    by_signature: BTreeMap<u32, Vec<u8>>,
}

struct Splitter<'a> {
    old: &'a Function,
    b: Builder<'a>,
    callees: &'a Callees,
    goal: Goal,
    bytes: SecondaryMap<Value, Bytes>,
    /// Values that will probably take the place of their first operand.
    in_place: SecondaryMap<Value, bool>,
    /// The blocks that the one being split seldom goes on to.
    rare: Vec<Block>,
    uses: SecondaryMap<Value, u32>,
    homes: SecondaryMap<Value, Block>,
    demanded: SecondaryMap<Value, u8>,
    /// It ends with the test of an inner loop.
    is_busy: bool,
}

fn split(old: &Function, callees: &Callees, goal: Goal) -> Function {
    let ones = |widths: &mut dyn Iterator<Item = u8>| vec![1; widths.map(usize::from).sum()];
    let param_bytes = |block: Block| ones(&mut old.blocks[block].params.iter().map(|&param| old[param].width));
    let mut new = Function::new(&param_bytes(Function::ENTRY), &ones(&mut old.results.iter().copied()));
    new.signature = old.signature;
    for block in old.blocks.keys().skip(1) {
        new.add_block(&param_bytes(block));
    }

    let b = Builder::new(&mut new, Function::ENTRY);
    let mut splitter = Splitter {
        old,
        b,
        callees,
        goal,
        bytes: SecondaryMap::new(),
        in_place: in_place(old),
        rare: Vec::new(),
        uses: old.use_counts(),
        homes: old.homes(),
        demanded: demanded_bytes(old),
        is_busy: false,
    };
    let cfg = Cfg::new(old);
    let frequencies = Frequencies::new(old, &cfg);
    for block in old.reverse_postorder() {
        let data = &old.blocks[block];
        let copy = &mut splitter.b.f.blocks[block];
        (copy.unlikely, copy.trips) = (data.unlikely, data.trips);
        let mut params = splitter.b.enter(block).into_iter();
        data.params
            .iter()
            .for_each(|&param| splitter.bytes[param] = params.by_ref().take(old[param].width.into()).collect());
        let tested = if goal == Goal::Reference { None } else { tested_carry(old, &cfg, block) };
        for &value in data.insts.iter().filter(|&&value| tested.is_none_or(|(sum, _)| sum != value)) {
            if !splitter.bytes[value].is_empty() {
                continue;
            }
            splitter.b.source = old[value].source;
            splitter.bytes[value] = splitter.instruction(value);
        }
        splitter.b.source = data.source;
        let is_rare = |&(index, _): &(usize, &Edge)| {
            frequencies.edge(EdgeRef { from: block, index }) < frequencies.block[block] * 0.15
        };
        splitter.rare = data.end.edges().iter().enumerate().filter(is_rare).map(|(_, edge)| edge.to).collect();
        splitter.is_busy =
            frequencies.block[block] >= 20.0 && data.end.edges().iter().any(|edge| cfg.dominates(edge.to, block));
        splitter.terminator(&data.end, tested);
    }
    new
}

/// The addition or subtraction whose carry is all that the block's branch asks for, and how to compare that with zero.
/// It then comes last in the block, though it may have been first in the next.
fn tested_carry(f: &Function, cfg: &Cfg, block: Block) -> Option<(Value, Pred)> {
    let data = &f.blocks[block];
    let Terminator::Branch(pred @ (Pred::ULt | Pred::UGe), [a, b], ref edges) = data.end else { return None };
    let is_free = |value: &Value| data.insts.iter().all(|&user| !f[user].args.contains(value));
    let if_below = |test: Pred| if pred == Pred::ULt { test } else { test.inverse() };
    if f[a].op == Op::Binary(BinOp::Add) && f[a].args.contains(&b) && data.insts.contains(&a) && is_free(&a) {
        return Some((a, if_below(Pred::Ne)));
    }
    let next = Some(edges[usize::from(pred == Pred::ULt)].to).filter(|&next| cfg.preds[next].len() == 1);
    let candidates = data.insts.iter().chain(next.iter().flat_map(|&next| &f.blocks[next].insts));
    let mut differences =
        candidates.filter(|&&value| f[value].op == Op::Binary(BinOp::Sub) && f[value].args[..] == [a, b]);
    differences.find(|value| is_free(value) && f[b].op != Op::ZExt).map(|&value| (value, if_below(Pred::Eq)))
}

fn in_place(f: &Function) -> SecondaryMap<Value, bool> {
    let mut in_place = SecondaryMap::new();
    let first = |value: Value| f[value].args.first().copied();
    for data in f.reverse_postorder().into_iter().map(|block| &f.blocks[block]) {
        for &arg in data.end.edges().iter().flat_map(|edge| &edge.args) {
            in_place[arg] = first(arg).is_some_and(|source| f[source].op == Op::Param);
        }
        for &store in data.insts.iter().filter(|&&value| matches!(f[value].op, Op::Store(_))) {
            let stored = f[store].args[0];
            let loaded = first(stored).filter(|&source| matches!(f[source].op, Op::Load(_)));
            in_place[stored] |=
                loaded.is_some_and(|load| f.address_of(load) == f.address_of(store) && f.is_constant(f[load].args[0]));
        }
    }
    in_place
}

impl Splitter<'_> {
    fn byte(&mut self, value: u8) -> Value {
        self.b.int(value.into(), 1)
    }

    fn is_rare(&self, block: Block) -> bool {
        self.rare.contains(&block)
    }

    fn get(&mut self, value: Value) -> Bytes {
        let inst = &self.old[value];
        if !inst.op.is_constant() {
            return self.bytes[value].clone();
        }
        let whole = self.b.f.constant(inst.op, inst.width);
        (0..inst.width).map(|i| self.b.extract(whole, i, 1)).collect()
    }

    fn get_all(&mut self, values: &[Value]) -> Bytes {
        values.iter().flat_map(|&value| self.get(value)).collect()
    }

    fn instruction(&mut self, value: Value) -> Bytes {
        let inst = &self.old[value];
        let width = usize::from(inst.width);
        let args = self.get_all(&inst.args);
        let halves = args.split_at(args.len() / 2);
        match inst.op {
            Op::Binary(BinOp::Or | BinOp::Add) if let Some(rotated) = self.with_bit_rotated_in(value) => rotated,
            Op::Binary(op @ (BinOp::And | BinOp::Or | BinOp::Xor)) => self.bytewise(op, halves.0, halves.1),
            Op::Binary(_) if inst.facts.is_kept_apart && width == 1 => {
                [self.b.emit_with(inst.op, 1, &args, Facts { is_kept_apart: true, ..Facts::default() })][..].into()
            }
            Op::Binary(op @ (BinOp::Add | BinOp::Sub)) if let Some(operands) = self.with_carry_in(value) => {
                let ([a, b], carry) = (operands.map(|operand| self.get(operand)), self.byte((op == BinOp::Add).into()));
                self.chain(op, &a, &b, carry).0
            }
            Op::Binary(BinOp::Add) if let Some([word, byte]) = self.with_signed_byte(value) => {
                let (word, byte, zero) = (self.get(word), self.get(byte)[0], self.byte(0));
                let high = self.b.emit(Op::DecIfNegative, 1, &[word[1], byte]);
                self.sum(BinOp::Add, &[word[0], high], &[byte, zero], false)
            }
            Op::Binary(op @ (BinOp::Add | BinOp::Sub)) => self.sum(op, halves.0, halves.1, self.in_place[value]),
            Op::Binary(op) => {
                let count = self.old.as_int(inst.args[1]).expect("only constant shifts are left") as usize;
                self.shift(op, &args[..width], count, self.demanded[value].max(1).into())
            }
            Op::Funnel(bits) => self.window(&[halves.1, halves.0].concat(), width * 8 - usize::from(bits), width, None),
            Op::Compare(pred) => [self.comparison_as_byte(pred, halves.0, halves.1)][..].into(),
            Op::ZExt | Op::SExt => {
                let fill = if inst.op == Op::SExt { self.sign_byte(&args) } else { self.byte(0) };
                args.into_iter().chain(std::iter::repeat(fill)).take(width).collect()
            }
            Op::Extract(offset) => args[offset.into()..][..width].into(),
            Op::Concat | Op::Copy => args,
            Op::Load(access) => (0..inst.width).map(|i| self.access(value, access, None, i)).collect(),
            Op::Store(access) => {
                let stored = self.get(inst.args[0]);
                (0..).zip(stored).map(|(i, byte)| self.access(value, access, Some(byte), i)).collect()
            }
            Op::Result(index) => {
                let widths = match self.old[inst.args[0]].op {
                    Op::Call(callee) => self.callees.results.get(&callee),
                    Op::CallIndirect(signature) => self.callees.by_signature.get(&signature),
                    _ => None,
                };
                let first: u16 = widths.into_iter().flatten().take(index.into()).map(|&width| u16::from(width)).sum();
                (first..).take(width).map(|i| self.b.push(Op::Result(i), 1, &args)).collect()
            }
            op => [self.b.push(op, inst.width, &args)][..].into(),
        }
    }

    /// `a` and `b`, if the value is `a + b + 1` or `a - b - 1`. The carry flag adds the one for nothing.
    fn with_carry_in(&self, value: Value) -> Option<[Value; 2]> {
        let (f, inst) = (self.old, &self.old[value]);
        let adds = inst.op == Op::Binary(BinOp::Add);
        let stepped = |value: Value| {
            let one = if adds { 1 } else { mask(inst.width) };
            f.as_binary_with_int(value, BinOp::Add).filter(|&(_, k)| k == one).map(|(x, _)| x)
        };
        let (a, b) = (inst.args[0], inst.args[1]);
        let is_private = |inner: Value| self.uses[inner] == 1 && self.homes[inner] == self.homes[value];
        let operands = match (stepped(value), stepped(a), stepped(b)) {
            (Some(_), ..) if adds && f[a].op == inst.op && is_private(a) => [f[a].args[0], f[a].args[1]],
            (_, Some(x), _) if is_private(a) => [x, b],
            (.., Some(y)) if adds && is_private(b) => [a, y],
            _ => return None,
        };
        (self.goal != Goal::Reference && !f.is_constant(operands[1])).then_some(operands)
    }

    /// The operands, if the value adds a signed byte to a word, as a speed to a position.
    fn with_signed_byte(&self, value: Value) -> Option<[Value; 2]> {
        let (f, args) = (self.old, &self.old[value].args);
        let is_extended =
            |step: Value| f[step].op == Op::SExt && self.uses[step] == 1 && self.homes[step] == self.homes[value];
        let fits = |&[word, step]: &[Value; 2]| f[word].width == 2 && !f.is_constant(word) && is_extended(step);
        let [word, step] = [[args[0], args[1]], [args[1], args[0]]].into_iter().find(fits)?;
        (self.goal != Goal::Reference).then(|| [word, f[step].args[0]])
    }

    /// Returns the bytes, and the carry that the last leaves.
    fn chain(&mut self, op: BinOp, a: &[Value], b: &[Value], mut carry: Value) -> (Bytes, Value) {
        let bytes = a.iter().zip(b).map(|(&a, &b)| {
            let byte;
            (byte, carry) = self.b.link(if op == BinOp::Add { Op::Adc } else { Op::Sbc }, &[a, b, carry]);
            byte
        });
        (bytes.collect(), carry)
    }

    fn bytewise(&mut self, op: BinOp, a: &[Value], b: &[Value]) -> Bytes {
        a.iter().zip(b).map(|(&a, &b)| self.b.binary(op, a, b)).collect()
    }

    fn sum(&mut self, op: BinOp, a: &[Value], b: &[Value], in_place: bool) -> Bytes {
        let ints = |bytes: &[Value]| bytes.iter().map(|&byte| self.b.f.as_int(byte)).collect::<Vec<_>>();
        match (op, &ints(b)[..]) {
            // `INC low`, `BNE`, `INC high`: the high byte is seldom touched.
            (BinOp::Add, [Some(1), Some(0)]) if in_place => {
                let low = self.b.binary(op, a[0], b[0]);
                return [low, self.b.emit(Op::IncIfZero, 1, &[a[1], low])][..].into();
            }
            (BinOp::Add, [Some(0xFF), Some(0xFF)]) if in_place => {
                let high = self.b.emit(Op::DecIfZero, 1, &[a[1], a[0]]);
                return [self.b.binary(op, a[0], b[0]), high][..].into();
            }
            _ => {}
        }
        let (link, none) = if op == BinOp::Add { (Op::Adc, 0) } else { (Op::Sbc, 1) };
        let mut carry = self.byte(none);
        let bytes = (0..a.len()).map(|i| {
            if i + 1 == a.len() && self.b.f.as_int(carry) == Some(none.into()) {
                return self.b.binary(op, a[i], b[i]);
            }
            let swap = op == BinOp::Add && self.b.f.is_constant(a[i]) && !self.b.f.is_constant(b[i]);
            let result;
            (result, carry) = self.b.link(link, &if swap { [b[i], a[i], carry] } else { [a[i], b[i], carry] });
            result
        });
        bytes.collect()
    }

    /// Loads or stores byte `i` of a wide access.
    fn access(&mut self, old: Value, access: Access, stored: Option<Value>, i: u8) -> Value {
        let address = self.old.address_of(old);
        let index = address.get(1).map(|&index| self.get(index)[0]);
        let mut args: Args = stored.into_iter().collect();
        if let Some((symbol, offset)) = self.old.as_offset(address[0]).filter(|_| !access.exact) {
            let constant = index.and_then(|index| self.b.f.as_int(index));
            args.push(self.b.f.offset_from(symbol, offset + u128::from(i) + constant.unwrap_or(0), 2));
            args.extend(index.filter(|_| constant.is_none()));
        } else {
            let mut base = self.get(address[0]);
            let step = [self.byte(i), self.byte(0)];
            let index = if access.exact {
                base = self.sum(BinOp::Add, &base, &step, false);
                step[1]
            } else {
                self.b.binary(BinOp::Add, index.unwrap_or(step[1]), step[0])
            };
            args.extend([base[0], base[1], index]);
        }
        self.b.push(if stored.is_some() { Op::Store(access) } else { Op::Load(access) }, stored.is_none().into(), &args)
    }

    fn terminator(&mut self, end: &Terminator, tested: Option<(Value, Pred)>) {
        let carry = tested.map(|(sum, pred)| {
            let (Op::Binary(op), args) = (self.old[sum].op, self.get_all(&self.old[sum].args)) else {
                unreachable!("a sum")
            };
            let ((a, b), mut carry) = (args.split_at(args.len() / 2), self.byte((op == BinOp::Sub).into()));
            (self.bytes[sum], carry) = self.chain(op, a, b, carry);
            (pred, carry)
        });
        let operands = self.get_all(end.operands());
        let mut edges: Vec<_> = end.edges().iter().map(|edge| Edge::new(edge.to, &self.get_all(&edge.args))).collect();
        let new = match end {
            Terminator::Jump(_) => Terminator::Jump(edges.remove(0)),
            Terminator::Branch(..) if let Some((pred, carry)) = carry => {
                return self.b.branch_int(pred, carry, 0, edges.remove(0), edges.remove(0));
            }
            Terminator::Branch(pred, ..) => {
                let (a, b) = operands.split_at(operands.len() / 2);
                return self.branch(*pred, a, b, edges.remove(0), edges.remove(0));
            }
            Terminator::Table(_, entries, _) => Terminator::Table(operands[0], entries.clone(), edges),
            Terminator::Return(_) => Terminator::Return(operands.to_vec()),
            Terminator::Unreachable => Terminator::Unreachable,
            Terminator::Switch(..) => unreachable!("switches are expanded before splitting"),
        };
        self.b.end(new);
    }
}
