//! Finds the number that a variable is tested for, as in `if len == CAPACITY`, which is a good guess at its greatest.

use rustc_hash::FxHashMap;

use super::sets::Sets;
use crate::ir::{BinOp, Function, Pred, Terminator, Value};

pub struct Stops {
    /// Values that flow into each other, with or without a step.
    webs: Sets<Value>,
    of_web: FxHashMap<Value, u128>,
}

impl Stops {
    pub fn new(f: &Function) -> Self {
        let (mut webs, mut tests) = (Sets::default(), Vec::new());
        let unstepped = |value: Value| f.as_binary_with_int(value, BinOp::Add).map_or(value, |(x, _)| x);
        for end in f.reverse_postorder().into_iter().map(|block| &f.blocks[block].end) {
            let flows = end.edges().iter().flat_map(|edge| edge.args.iter().zip(&f.blocks[edge.to].params));
            flows.filter(|&(&arg, _)| !f.is_constant(arg)).for_each(|(&arg, &param)| webs.join(unstepped(arg), param));
            if let Terminator::Branch(Pred::Eq | Pred::Ne, [tested, bound], _) = *end {
                tests.extend(f.as_int(bound).map(|stop| (stop, unstepped(tested))));
            }
        }
        tests.sort();
        let of_web = tests.into_iter().map(|(stop, tested)| (webs.find(tested), stop)).collect();
        Self { webs, of_web }
    }

    /// The greatest, if there are several.
    pub fn of(&mut self, value: Value) -> Option<u128> {
        self.of_web.get(&self.webs.find(value)).copied()
    }
}
