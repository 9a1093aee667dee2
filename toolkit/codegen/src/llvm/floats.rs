//! Floating point: sign and class tests work on the bits, plain `f32` arithmetic has run-time routines, and the rest
//! calls `compiler_builtins`.

use super::api::{self, LLVMOpcode, LLVMRealPredicate};
use super::body::Body;
use super::globals::unsupported;
use crate::ir::{BinOp, Pred, Value};
use crate::runtime::Float;

/// How the builtins name a float of this size.
fn float_mode(bits: u32) -> &'static str {
    match bits {
        16 => "hf",
        32 => "sf",
        64 => "df",
        _ => "tf",
    }
}

/// The smallest integer that the builtins convert and that holds this many bits: its name and width.
fn int_mode(bits: u32) -> (&'static str, u8) {
    match bits {
        ..=32 => ("si", 4),
        33..=64 => ("di", 8),
        _ => ("ti", 16),
    }
}

/// The bits of positive infinity, and of the least normal number.
fn landmarks(bits: u32) -> (u128, u128) {
    let fraction_bits = match bits {
        16 => 10,
        32 => 23,
        64 => 52,
        _ => 112,
    };
    ((1 << (bits - 1)) - (1 << fraction_bits), 1 << fraction_bits)
}

impl<'m> Body<'_, '_, 'm> {
    pub fn float_instruction(&mut self, inst: api::Value<'m>, a: Value, from: u32, to: u32) -> Result<Value, String> {
        use LLVMOpcode::*;
        let (mode, width) = (float_mode(from), to.div_ceil(8) as u8);
        let (name, routine) = match inst.opcode() {
            LLVMFAdd => ("add", Float::Add),
            LLVMFSub => ("sub", Float::Add),
            LLVMFMul => ("mul", Float::Multiply),
            LLVMFDiv => ("div", Float::Divide),
            LLVMFRem => {
                let b = self.operand(inst, 1)?;
                return Ok(self.call_libm("fmod", &[a, b], from));
            }
            LLVMFNeg => return Ok(self.b.binary_int(BinOp::Xor, a, 1 << (from - 1))),
            LLVMFCmp => {
                let b = self.operand(inst, 1)?;
                return Ok(self.compare_floats(inst.float_predicate(), a, b, from));
            }
            LLVMFPExt => return Ok(self.call_named(&format!("__extend{mode}{}2", float_mode(to)), &[a], width)),
            LLVMFPTrunc => return Ok(self.call_named(&format!("__trunc{mode}{}2", float_mode(to)), &[a], width)),
            LLVMFPToSI | LLVMFPToUI => return Ok(self.float_to_int(inst.opcode() == LLVMFPToSI, a, from, to)),
            LLVMSIToFP | LLVMUIToFP => {
                let (signed, (int, int_width)) = (inst.opcode() == LLVMSIToFP, int_mode(from));
                let wide = self.widened(signed, a, from, int_width);
                return Ok(self.promoted(&[], to, |body, _, bits| {
                    if bits == 32 && from <= 32 {
                        let width = if from <= 16 { 2 } else { 4 };
                        let number = body.b.resize(wide, width);
                        return body.call_named(&Float::FromInteger { width, is_signed: signed }.name(), &[number], 4);
                    }
                    let name = format!("__float{}{int}{}", if signed { "" } else { "un" }, float_mode(bits));
                    body.call_named(&name, &[wide], (bits / 8) as u8)
                }));
            }
            _ => return Err(unsupported(inst)),
        };
        let b = self.operand(inst, 1)?;
        Ok(self.promoted(&[a, b], from, |body, args, bits| match (bits, inst.opcode()) {
            (32, LLVMFSub) => {
                let negated = body.b.binary_int(BinOp::Xor, args[1], 1 << 31);
                body.call_named(&routine.name(), &[args[0], negated], 4)
            }
            (32, _) => body.call_named(&routine.name(), args, 4),
            _ => body.call_named(&format!("__{name}{}3", float_mode(bits)), args, (bits / 8) as u8),
        }))
    }

    /// The builtins do little with an `f16` but convert it. An `f32` has bits enough for rounding twice to be harmless.
    fn promoted(&mut self, args: &[Value], bits: u32, work: impl FnOnce(&mut Self, &[Value], u32) -> Value) -> Value {
        if bits != 16 {
            return work(self, args, bits);
        }
        let args: Vec<_> = args.iter().map(|&half| self.call_named("__extendhfsf2", &[half], 4)).collect();
        let single = work(self, &args, 32);
        self.call_named("__truncsfhf2", &[single], 2)
    }

    pub fn float_intrinsic(&mut self, words: &[&str], args: &[Value], bits: u32, result_bits: u32) -> Option<Value> {
        let name = match (words, args) {
            (["fabs", ..], &[value]) => return Some(self.magnitude(value, bits)),
            (["copysign", ..], &[value, sign]) => {
                let (magnitude, sign) =
                    (self.magnitude(value, bits), self.b.binary_int(BinOp::And, sign, 1 << (bits - 1)));
                return Some(self.b.binary(BinOp::Or, magnitude, sign));
            }
            ([op @ ("fptosi" | "fptoui"), "sat", ..], &[value]) => {
                return Some(self.float_to_int(*op == "fptosi", value, bits, result_bits));
            }
            (["is", "fpclass", ..], &[value, classes]) => {
                return self.b.f.as_int(classes).map(|classes| self.is_in_classes(value, classes, bits));
            }
            (["powi", ..], &[value, exponent]) => {
                let exponent = self.b.resize_signed(exponent, 4);
                return Some(self.promoted(&[value], bits, |body, args, bits| {
                    body.call_named(&format!("__powi{}2", float_mode(bits)), &[args[0], exponent], (bits / 8) as u8)
                }));
            }
            (["minnum", ..], _) => "fmin",
            (["maxnum", ..], _) => "fmax",
            (["minimum", ..], _) => "fminimum",
            (["maximum", ..], _) => "fmaximum",
            (["minimumnum", ..], _) => "fminimum_num",
            (["maximumnum", ..], _) => "fmaximum_num",
            (["fmuladd", ..], _) => "fma",
            (["roundeven" | "nearbyint", ..], _) => "rint",
            (
                [name @ ("fma" | "sqrt" | "floor" | "ceil" | "trunc" | "round" | "rint" | "sin" | "cos" | "pow"), ..],
                _,
            ) => name,
            ([name @ ("exp" | "exp2" | "log" | "log2" | "log10"), ..], _) => name,
            _ => return None,
        };
        Some(self.call_libm(name, args, bits))
    }

    fn call_libm(&mut self, name: &str, args: &[Value], bits: u32) -> Value {
        let name = match bits {
            32 => format!("{name}f"),
            64 => name.to_owned(),
            _ => format!("{name}f{bits}"),
        };
        self.call_named(&name, args, (bits / 8) as u8)
    }

    fn magnitude(&mut self, value: Value, bits: u32) -> Value {
        self.masked(value, bits - 1)
    }

    /// Saturates, and turns NaN into zero, as the builtins do for their own sizes.
    fn float_to_int(&mut self, signed: bool, value: Value, from: u32, to: u32) -> Value {
        if from == 16 {
            let single = self.call_named("__extendhfsf2", &[value], 4);
            return self.float_to_int(signed, single, 32, to);
        }
        if let (32, 8 | 16 | 32) = (from, to) {
            let width = (to / 8) as u8;
            return self.call_named(&Float::ToInteger { width, is_signed: signed }.name(), &[value], width);
        }
        let (int, width) = int_mode(to);
        let mut result = self.call_named(
            &format!("__fix{}{}{int}", if signed { "" } else { "uns" }, float_mode(from)),
            &[value],
            width,
        );
        if to < u32::from(width) * 8 {
            let greatest = (1 << (to - u32::from(signed))) - 1;
            let limits = [(greatest, true), (!greatest, false)];
            for (limit, is_upper) in limits.into_iter().take(1 + usize::from(signed)) {
                let limit = self.b.int(limit, width);
                let below = self.b.compare(if signed { Pred::SLt } else { Pred::ULt }, result, limit);
                result =
                    if is_upper { self.b.select(below, result, limit) } else { self.b.select(below, limit, result) };
            }
        }
        let result = self.b.resize(result, to.div_ceil(8) as u8);
        self.masked(result, to)
    }

    fn compare_floats(&mut self, pred: LLVMRealPredicate, a: Value, b: Value, bits: u32) -> Value {
        use LLVMRealPredicate::*;
        if bits == 32 && !matches!(pred, LLVMRealPredicateFalse | LLVMRealPredicateTrue) {
            return self.compare_singles(pred, a, b);
        }
        // With a NaN, `le` answers "greater" and `ge` answers "less".
        let (name, test, bound) = match pred {
            LLVMRealPredicateFalse | LLVMRealPredicateTrue => {
                return self.b.int((pred == LLVMRealPredicateTrue).into(), 1);
            }
            LLVMRealONE | LLVMRealUEQ => {
                let (less, greater) =
                    (self.compare_floats(LLVMRealOLT, a, b, bits), self.compare_floats(LLVMRealOGT, a, b, bits));
                let either = self.b.binary(BinOp::Or, less, greater);
                return self.b.binary_int(BinOp::Xor, either, (pred == LLVMRealUEQ).into());
            }
            LLVMRealOEQ => ("le", Pred::Eq, 0),
            LLVMRealUNE => ("le", Pred::Ne, 0),
            LLVMRealOLT => ("le", Pred::SLt, 0),
            LLVMRealUGE => ("le", Pred::SGe, 0),
            LLVMRealOLE => ("le", Pred::SLt, 1),
            LLVMRealUGT => ("le", Pred::SGe, 1),
            LLVMRealOGT => ("ge", Pred::SGe, 1),
            LLVMRealULE => ("ge", Pred::SLt, 1),
            LLVMRealOGE => ("ge", Pred::SGe, 0),
            LLVMRealULT => ("ge", Pred::SLt, 0),
            LLVMRealUNO => ("unord", Pred::Ne, 0),
            LLVMRealORD => ("unord", Pred::Eq, 0),
        };
        let order = self.call_named(&format!("__{name}{}2", float_mode(bits)), &[a, b], 1);
        self.b.compare_int(test, order, bound)
    }

    fn compare_singles(&mut self, pred: LLVMRealPredicate, a: Value, b: Value) -> Value {
        use LLVMRealPredicate::*;
        // The routine answers 2 for a NaN.
        let (kept_bits, test, bound) = match pred {
            LLVMRealOEQ | LLVMRealUNE => (0xFF, Pred::Eq, 0),
            LLVMRealOGT | LLVMRealULE => (0xFF, Pred::Eq, 1),
            LLVMRealOGE | LLVMRealULT => (0xFF, Pred::ULt, 2),
            LLVMRealOLT | LLVMRealUGE => (0xFF, Pred::SLt, 0),
            LLVMRealOLE | LLVMRealUGT => (0xFF, Pred::SLt, 1),
            LLVMRealONE | LLVMRealUEQ => (1, Pred::Ne, 0),
            _ => (0xFF, Pred::Ne, 2),
        };
        let holds_for_nan = pred as u32 & LLVMRealUNO as u32 != 0;
        let order = self.call_named(&Float::Compare.name(), &[a, b], 1);
        let order = self.b.binary_int(BinOp::And, order, kept_bits);
        self.b.compare_int(if holds_for_nan { test.inverse() } else { test }, order, bound)
    }

    /// Each bit of `classes` stands for a run of bit patterns, in the order of LLVM's `FPClassTest`.
    fn is_in_classes(&mut self, value: Value, classes: u128, bits: u32) -> Value {
        let (infinity, normal) = landmarks(bits);
        let (quiet, sign) = (infinity + normal / 2, 1 << (bits - 1));
        let positive = [(0, 1), (1, normal), (normal, infinity), (infinity, infinity + 1)];
        let negative = positive.iter().rev().map(|&(start, end)| (sign + start, sign + end));
        let runs = [(infinity + 1, quiet), (quiet, sign)].into_iter().chain(negative).chain(positive);
        let mut result = self.b.int(0, 1);
        for (class, (start, end)) in runs.enumerate().filter(|&(class, _)| classes >> class & 1 != 0) {
            let tested = if class < 2 { self.magnitude(value, bits) } else { value };
            let offset = self.b.binary_int(BinOp::Sub, tested, start);
            let inside = self.b.compare_int(Pred::ULt, offset, end - start);
            result = self.b.binary(BinOp::Or, result, inside);
        }
        result
    }
}
