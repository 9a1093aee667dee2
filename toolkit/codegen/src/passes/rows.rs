//! Multiplies a row number by table, where the bounds check that follows shows how many rows there are.
//!
//! In `grid[y * 40 + x]`, nothing may bound `y` beforehand. A quick test lets the rows that can pass the check take the
//! short way, and any other number still gets its true product.

use std::collections::BTreeMap;

use super::Scope;
use crate::analysis::cfg::Cfg;
use crate::analysis::frequency::doomed_blocks;
use crate::ir::{BinOp, Builder, Function, Op, Pred, Terminator, Value};

pub const MAX_ROWS: u128 = 64;
const BUSY_RUNS: f32 = 200.0;

pub fn guess_rows(scope: &mut Scope, f: &mut Function) {
    let (cfg, runs, old) = (Cfg::new(f), scope.runs(f), f.clone());
    let (doomed, homes) = (doomed_blocks(f, &cfg), f.homes());
    let mut lengths = BTreeMap::new();
    for &block in &cfg.order {
        if let Terminator::Branch(pred @ (Pred::ULt | Pred::UGe), [index, length], edges) = &f.blocks[block].end
            && let Some(length) = f.as_int(*length).filter(|_| f[*index].width == 2)
            && doomed[edges[usize::from(*pred == Pred::ULt)].to]
        {
            products_in(f, *index, 3, &mut |product| _ = lengths.insert(product, length));
        }
    }
    let ranges = std::cell::LazyCell::new(|| scope.ranges(&old));
    let guess = |(block, product): (_, Value)| {
        let (length, (row, k)) = (lengths.get(&product)?, old.as_multiple(product)?);
        let rows = length.div_ceil(k);
        // Moving it out of the loop gains more.
        let changes = cfg.header[block].is_none_or(|header| cfg.is_in_loop(homes[row], header));
        let is_slow =
            runs[block] >= BUSY_RUNS && changes && k > 8 && (k.count_ones() > 1 || k < 0x80 && old[row].op != Op::ZExt);
        (is_slow && rows < MAX_ROWS && ranges.at(&old, row, block).number().max() >= MAX_ROWS)
            .then_some((block, product, rows))
    };
    // Last first, so that each product is still in the block where it was found.
    for (block, product, rows) in old.insts().filter_map(guess).collect::<Vec<_>>().into_iter().rev() {
        let (row, factor) = (f.resolve(old[product].args[0]), old[product].args[1]);
        let (usual, rare, after) = (f.add_block(&[]), f.add_block(&[]), f.split_block(block, product, &[2]));
        f.blocks[rare].unlikely = true;
        let mut b = Builder::new(f, block);
        b.source = old[product].source;
        b.branch_int(Pred::ULt, row, rows, usual, rare);
        for way in [usual, rare] {
            b.enter(way);
            // On the usual way, a shift that made the row needs only a byte.
            let shift =
                b.f.as_binary_with_int(row, BinOp::LShr).filter(|&(_, bits)| way == usual && rows << bits <= 0x100);
            let row = shift.map_or(row, |(x, bits)| {
                let low = b.resize(x, 1);
                let row = b.binary_int(BinOp::LShr, low, bits);
                b.resize(row, 2)
            });
            let own = b.push(old[product].op, 2, &[row, factor]);
            b.jump(after, &[own]);
        }
        let result = f.blocks[after].params[0];
        f.replace(product, result);
    }
    f.resolve_aliases();
}

fn products_in(f: &Function, sum: Value, depth: u8, found: &mut impl FnMut(Value)) {
    match f[sum].op {
        Op::Binary(BinOp::Mul | BinOp::Shl) => found(sum),
        Op::Binary(BinOp::Add | BinOp::Or) if depth > 0 => {
            f[sum].args.iter().for_each(|&term| products_in(f, term, depth - 1, found));
        }
        _ => {}
    }
}
