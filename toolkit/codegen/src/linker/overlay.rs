//! Packs variables into a region, on top of each other where they are never live together.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::Input;
use crate::ir::{Program, Symbol};

/// Who may not use one byte. The sets are of functions, numbered as in the call graph.
#[derive(Clone, Default)]
struct Claims {
    /// A static has it, so nobody may.
    is_taken: bool,
    users: Vec<Symbol>,
    from_all: FixedBitSet,
    /// These may not keep anything here during a call.
    from_lasting: FixedBitSet,
    /// These may not exchange anything with their callers here.
    from_interface: FixedBitSet,
}

pub struct Overlay<'a> {
    program: &'a Program,
    input: &'a Input<'a>,
    range: Range<u32>,
    /// From the start of the range to the last byte in use.
    claims: Vec<Claims>,
    above: Vec<FixedBitSet>,
    callers: Vec<FixedBitSet>,
    sets_apart: Vec<FixedBitSet>,
}

impl<'a> Overlay<'a> {
    pub fn new(program: &'a Program, input: &'a Input, range: Range<u32>) -> Self {
        let graph = input.graph;
        let mut above = vec![FixedBitSet::new(); graph.bottom_up.len()];
        let mut callers = above.clone();
        for (i, &name) in graph.bottom_up.iter().enumerate() {
            graph.below[i].ones().for_each(|below| above[below].grow_and_insert(i));
            graph.callees[name].iter().for_each(|&callee| callers[graph.index[callee]].grow_and_insert(i));
        }
        Self { program, input, range, claims: Vec::new(), above, callers, sets_apart: graph.sets_apart(program) }
    }

    pub fn end(&self) -> u32 {
        self.range.start + self.claims.len() as u32
    }

    /// Finds the lowest place for a static, a local or a slot, at or above `lowest`.
    pub fn add(&mut self, symbol: Symbol, lowest: u32) -> Option<u32> {
        let (graph, entry) = (self.input.graph, &self.program.symbols[symbol]);
        let member = entry.owner().map(|owner| {
            let frame = &self.input.compiled[&owner].frame;
            let overlaps = frame.overlaps.get(&symbol);
            (
                owner,
                frame,
                overlaps,
                overlaps.is_none() || frame.across_calls.contains(&symbol),
                frame.interface.contains(&symbol),
            )
        });
        let is_free = |claims: &Claims| match member {
            None => !claims.is_taken && claims.users.is_empty(),
            Some((owner, frame, overlaps, lasts, is_interface)) => {
                let own = graph.index[owner];
                let collides = |other: &Symbol| {
                    self.program.symbols[*other].owner() == Some(owner)
                        && overlaps
                            .is_none_or(|overlaps| overlaps.contains(other) || !frame.overlaps.contains_key(other))
                };
                let is_barred = claims.from_all.contains(own)
                    || lasts && claims.from_lasting.contains(own)
                    || is_interface && claims.from_interface.contains(own);
                !claims.is_taken && !is_barred && !claims.users.iter().any(collides)
            }
        };
        let (size, align) = (u32::from(entry.size), u32::from(entry.align));
        let mut start = lowest.max(self.range.start).next_multiple_of(align);
        while let Some(clash) = (start..start + size)
            .rfind(|at| self.claims.get((at - self.range.start) as usize).is_some_and(|c| !is_free(c)))
        {
            start = (clash + 1).next_multiple_of(align);
        }
        if start + size > self.range.end {
            return None;
        }

        let bytes = (start - self.range.start) as usize..(start + size - self.range.start) as usize;
        self.claims.resize(self.claims.len().max(bytes.end), Claims::default());
        let Some((owner, _, _, lasts, is_interface)) = member else {
            self.claims[bytes].iter_mut().for_each(|claims| claims.is_taken = true);
            return Some(start);
        };
        let own = graph.index[owner];
        let mut from_all = if lasts { graph.below[own].clone() } else { FixedBitSet::new() };
        from_all.extend(self.callers[own].ones().filter(|_| is_interface));
        // An interrupt can come at any moment, so the frames that it uses are apart from all the rest.
        for context in &self.sets_apart {
            from_all
                .extend((0..graph.bottom_up.len()).filter(|&other| context.contains(other) != context.contains(own)));
        }
        let callees = graph.callees[owner].iter().map(|&callee| graph.index[callee]);
        // Within its own function, only overlapping lives count.
        let others = |set: &mut dyn Iterator<Item = usize>| set.filter(|&other| other != own).collect::<FixedBitSet>();
        let new = [others(&mut from_all.ones()), others(&mut self.above[own].ones()), others(&mut { callees })];
        for claims in &mut self.claims[bytes] {
            claims.users.push(symbol);
            for (set, new) in
                [&mut claims.from_all, &mut claims.from_lasting, &mut claims.from_interface].into_iter().zip(&new)
            {
                set.union_with(new);
            }
        }
        Some(start)
    }
}
