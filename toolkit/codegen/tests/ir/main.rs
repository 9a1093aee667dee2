//! Compiles programs in the IR's text form, runs them on the simulator, and compares with the interpreter.

mod arithmetic;
mod cases;
mod check;
mod floats;
mod generator;
mod page_offsets;
mod random;
