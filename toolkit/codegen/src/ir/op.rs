//! Operations, and what they compute.

use super::Symbol;

/// All ones in `width` bytes.
pub fn mask(width: u8) -> u128 {
    u128::MAX >> (128 - 8 * u32::from(width))
}

pub fn sign_extend(value: u128, width: u8) -> i128 {
    let unused = 128 - 8 * u32::from(width);
    (value << unused) as i128 >> unused
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinOp {
    Add,
    Sub,
    Mul,
    UDiv,
    URem,
    SDiv,
    SRem,
    And,
    Or,
    Xor,
    /// A shift's count is one byte, whatever the width of the value, and may be more than its bits.
    Shl,
    LShr,
    AShr,
}

impl BinOp {
    pub fn commutes(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::LShr | Self::AShr)
    }

    /// The low bytes of the result depend only on the low bytes of the operands.
    pub fn works_upwards(self) -> bool {
        self.commutes() || matches!(self, Self::Sub | Self::Shl)
    }

    /// `None` for a division by zero.
    pub fn evaluate(self, a: u128, b: u128, width: u8) -> Option<u128> {
        let (signed_a, signed_b) = (sign_extend(a, width), sign_extend(b, width));
        let result = match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::UDiv => a.checked_div(b)?,
            Self::URem => a.checked_rem(b)?,
            Self::SDiv => (b != 0).then(|| signed_a.wrapping_div(signed_b))? as u128,
            Self::SRem => (b != 0).then(|| signed_a.wrapping_rem(signed_b))? as u128,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => a.unbounded_shl(b as u32),
            Self::LShr => a.unbounded_shr(b as u32),
            Self::AShr => signed_a.unbounded_shr(b as u32) as u128,
        };
        Some(result & mask(width))
    }
}

/// A comparison. The other four are these with the operands swapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pred {
    Eq,
    Ne,
    ULt,
    UGe,
    SLt,
    SGe,
}

impl Pred {
    pub fn inverse(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::ULt => Self::UGe,
            Self::UGe => Self::ULt,
            Self::SLt => Self::SGe,
            Self::SGe => Self::SLt,
        }
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::SLt | Self::SGe)
    }

    pub fn unsigned(self) -> Self {
        match self {
            Self::SLt => Self::ULt,
            Self::SGe => Self::UGe,
            other => other,
        }
    }

    pub fn signed(self) -> Self {
        match self {
            Self::ULt => Self::SLt,
            Self::UGe => Self::SGe,
            other => other,
        }
    }

    pub fn holds(self, a: u128, b: u128, width: u8) -> bool {
        match self {
            Self::Eq => a == b,
            Self::ULt => a < b,
            Self::SLt => sign_extend(a, width) < sign_extend(b, width),
            Self::Ne | Self::UGe | Self::SGe => !self.inverse().holds(a, b, width),
        }
    }
}

/// How a load or store touches memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    /// Happens exactly once, in order, low byte first.
    pub volatile: bool,
    /// Might hit a register that reacts to being read, so it must make no dummy read.
    pub exact: bool,
    /// The only object that it can touch.
    pub object: Option<Symbol>,
}

/// Promises about a result. Where one is broken, the program makes no use of the value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Facts {
    /// On an `Or`: the operands share no bit, so it is also a sum.
    pub no_unsigned_wrap: bool,
    pub no_signed_wrap: bool,
    /// An address that stays inside its object, or just past the end.
    pub in_bounds: bool,
    /// On a `Copy`: it is 0 or 1.
    pub is_boolean: bool,
    /// On a counter's step: the steps before and after it are not to be added to it. On a `Sub`: it is the distance
    /// between two addresses.
    pub is_kept_apart: bool,
    /// On a `Load`: the greatest value that can be there, as for an enum.
    pub at_most: Option<u16>,
}

impl Facts {
    pub fn common(self, other: Self) -> Self {
        Self {
            no_unsigned_wrap: self.no_unsigned_wrap && other.no_unsigned_wrap,
            no_signed_wrap: self.no_signed_wrap && other.no_signed_wrap,
            in_bounds: self.in_bounds && other.in_bounds,
            is_boolean: self.is_boolean && other.is_boolean,
            is_kept_apart: self.is_kept_apart || other.is_kept_apart,
            at_most: self.at_most.zip(other.at_most).map(|(a, b)| a.max(b)),
        }
    }
}

/// An address among an instruction's arguments is `[base]`, `[base, index]` with an unsigned one-byte index,
/// or `[low, high, index]` once a base that is not constant has been split.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Int(u128),
    Address(Symbol, u16),
    /// Byte 0 or 1 of an address.
    AddressByte(Symbol, u16, u8),
    Param,
    /// Replaced by its argument; gone by the end of each pass.
    Alias,

    Binary(BinOp),
    /// `[high, low]`: the upper half of the pair shifted left by this many bits. Rotates are a case of it.
    Funnel(u8),
    /// One byte, 0 or 1.
    Compare(Pred),
    /// `[condition, if not zero, if zero]`.
    Select,
    ZExt,
    SExt,
    /// The bytes from this offset on.
    Extract(u8),
    /// Its arguments side by side, lowest first.
    Concat,
    /// A copy that no analysis looks through.
    Copy,

    Load(Access),
    /// `[value, address..]`.
    Store(Access),
    /// `[destination, source, length]`.
    MemCopy,
    MemMove,
    /// `[destination, byte, length]`.
    MemSet,
    /// No memory access moves across it.
    Fence,
    Call(Symbol),
    /// The arguments, then the function's address. The payload numbers the signature.
    CallIndirect(u32),
    /// `[call]`: one of its results. These stand directly after the call.
    Result(u16),
    /// `[byte]`: saves it on the hardware stack, until a `Pull` takes it back.
    Push,
    Pull,
    /// The hardware stack pointer.
    StackLevel,

    /// `[a, b, carry]`, as on the 6502.
    Adc,
    Sbc,
    /// `[a, b]`: exists for its carry.
    Cmp,
    /// `[a, b, carry]`: the top byte of a subtraction. Its sign bit says whether a < b as signed numbers.
    SbcSigned,
    /// `[a, carry]`.
    Rol,
    Ror,
    /// `[instruction]`: the carry that it leaves. Used once, before any other instruction that changes the carry.
    Carry,
    /// `[high, low]`: `high`, plus or minus one if `low` is zero.
    IncIfZero,
    DecIfZero,
    /// `[high, low]`: `high`, less one if `low` has its top bit set.
    DecIfNegative,
    /// `[byte]`: stores this argument of the next call where the callee expects it.
    Pass(Symbol, u16),
}

impl Op {
    pub fn is_constant(self) -> bool {
        matches!(self, Self::Int(_) | Self::Address(..) | Self::AddressByte(..))
    }

    pub fn is_call(self) -> bool {
        matches!(self, Self::Call(_) | Self::CallIndirect(_))
    }

    /// It must run even if nothing uses its result.
    pub fn has_effect(self) -> bool {
        match self {
            Self::Load(access) => access.volatile,
            Self::Store(_) | Self::MemCopy | Self::MemMove | Self::MemSet | Self::Fence => true,
            Self::Pull | Self::Push | Self::StackLevel | Self::Pass(..) => true,
            _ => self.is_call(),
        }
    }

    /// It reads or sets the carry flag for a neighbour, so it cannot move or be shared on its own.
    pub fn is_in_carry_chain(self) -> bool {
        matches!(self, Self::Adc | Self::Sbc | Self::Cmp | Self::SbcSigned | Self::Rol | Self::Ror | Self::Carry)
    }

    /// Its code may leave the carry flag different.
    pub fn changes_carry(self) -> bool {
        match self {
            Self::Binary(op) => !matches!(op, BinOp::And | BinOp::Or | BinOp::Xor | BinOp::AShr),
            Self::IncIfZero | Self::DecIfZero | Self::DecIfNegative => true,
            _ => self.is_call() || self.is_in_carry_chain() && self != Self::Carry,
        }
    }

    /// It depends on its arguments alone and may stand anywhere after them.
    pub fn is_movable(self) -> bool {
        !self.has_effect()
            && !self.is_in_carry_chain()
            && !matches!(self, Self::Load(_) | Self::Result(_) | Self::Param)
    }

    /// The result for arguments given as (value, width). A carry out appears as bit 8.
    /// `None` unless the result depends on the arguments alone.
    pub fn evaluate(self, width: u8, args: &[(u128, u8)]) -> Option<u128> {
        let arg = |i: usize| args[i].0;
        let result = match self {
            Self::Binary(op) => op.evaluate(arg(0), arg(1), width)?,
            Self::Funnel(bits) => arg(0) << bits | arg(1).unbounded_shr(u32::from(width * 8 - bits)),
            Self::Compare(pred) => pred.holds(arg(0), arg(1), args[0].1).into(),
            Self::Select => arg(if arg(0) != 0 { 1 } else { 2 }),
            Self::ZExt | Self::Copy => arg(0),
            Self::SExt => sign_extend(arg(0), args[0].1) as u128,
            Self::Extract(offset) => arg(0) >> (8 * offset),
            Self::Concat => {
                args.iter().rev().fold(0, |high: u128, &(low, w)| high.unbounded_shl(8 * u32::from(w)) | low)
            }
            Self::Adc => return Some(arg(0) + arg(1) + arg(2)),
            Self::Sbc => return Some(arg(0) + (arg(1) ^ 0xFF) + arg(2)),
            Self::Cmp => return Some(arg(0) + (arg(1) ^ 0xFF) + 1),
            Self::Rol => return Some(arg(0) << 1 | arg(1)),
            Self::Ror => return Some(arg(0) >> 1 | arg(1) << 7 | (arg(0) & 1) << 8),
            Self::SbcSigned => {
                let exact = sign_extend(arg(0), 1) - sign_extend(arg(1), 1) - 1 + arg(2) as i128;
                exact as u128 & 0x7F | u128::from(exact < 0) << 7
            }
            Self::IncIfZero => arg(0) + u128::from(arg(1) == 0),
            Self::DecIfZero => arg(0).wrapping_sub(u128::from(arg(1) == 0)),
            Self::DecIfNegative => arg(0).wrapping_sub(arg(1) >> 7),
            _ => return None,
        };
        Some(result & mask(width))
    }
}
