//! 6502 code over symbols that have no address yet.

pub mod assemble;
mod code;
pub mod dataflow;
pub mod layout;
mod opcode;
pub mod peephole;
pub mod placement;
mod skips;
mod tails;

pub use code::{Base, Code, End, Expr, Graph, Instr, Label, Line, Node};
pub use opcode::{Mnemonic, Mode, Reg, Regs};
