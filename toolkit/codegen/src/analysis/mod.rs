//! Facts about a program that passes consult. Nothing here changes the code's meaning.

pub mod alias;
pub mod call_graph;
pub mod carries;
pub mod cfg;
pub mod demand;
pub mod escape;
pub mod frequency;
pub mod induction;
pub mod interval;
pub mod linear;
pub mod liveness;
pub mod multiples;
pub mod order;
pub mod ranges;
mod sealed;
pub mod sets;
pub mod stops;
pub mod summaries;
pub mod work;
