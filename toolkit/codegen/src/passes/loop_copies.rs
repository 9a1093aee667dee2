//! What the passes that duplicate a loop's body have in common.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::ssa::carry_as_params;
use crate::analysis::cfg::Cfg;
use crate::ir::{Block, Builder, Function, Terminator, Value};

/// The loop's blocks, header first.
pub fn body_of(cfg: &Cfg, header: Block) -> Vec<Block> {
    cfg.order.iter().copied().filter(|&block| cfg.is_in_loop(block, header)).collect()
}

/// The same, unless it has another loop inside.
pub fn innermost_body(cfg: &Cfg, header: Block) -> Option<Vec<Block>> {
    let body = body_of(cfg, header);
    body.iter().all(|&block| cfg.header[block] == Some(header)).then_some(body)
}

/// Makes what the loop computes reach later blocks only as parameters, so that any copy can supply it.
pub fn pass_results_out(f: &mut Function, cfg: &Cfg, body: &[Block]) {
    let homes = f.homes();
    carry(f, cfg, |block, value| !body.contains(&block) && body.contains(&homes[value]));
}

/// The same for single blocks.
pub fn pass_out_of_blocks(f: &mut Function, is_chosen: &SecondaryMap<Block, bool>) {
    let homes = f.homes();
    carry(f, &Cfg::new(f), |_, value| is_chosen[homes[value]]);
}

fn carry(f: &mut Function, cfg: &Cfg, is_carried: impl Fn(Block, Value) -> bool) {
    carry_as_params(f, cfg, is_carried, |f, block, renamed| {
        for &value in &f.blocks[block].insts {
            f.values[value].args.iter_mut().for_each(|arg| *arg = renamed.now(*arg));
        }
    });
}

/// The copy of each block and of each value.
pub type Copies = (FxHashMap<Block, Block>, FxHashMap<Value, Value>);

/// Gives a loop with one way in a copy for the usual case. `guard` builds the tests before it, which go to the block
/// that it is given if the original must run.
pub fn add_variant(f: &mut Function, header: Block, guard: impl FnOnce(&mut Builder, Block)) -> Copies {
    let cfg = Cfg::new(f);
    let (body, entry) = (body_of(&cfg, header), cfg.only_entry(header).expect("one way in"));
    pass_results_out(f, &cfg, &body);
    let before = f.split_edge(entry.from, entry.index);
    let (general, entry) = (f.add_block(&[]), f.blocks[before].end.edges()[0].clone());
    (f.blocks[general].unlikely, f.blocks[general].end) = (true, Terminator::Jump(entry.clone()));
    let (blocks, values) = copy_body(f, &body);
    for &copy in blocks.values() {
        f.blocks[copy].end.edges_mut().iter_mut().for_each(|edge| edge.to = *blocks.get(&edge.to).unwrap_or(&edge.to));
    }
    let mut b = Builder::new(f, before);
    guard(&mut b, general);
    b.jump(blocks[&header], &entry.args);
    (blocks, values)
}

/// The copies' edges still lead to the original blocks.
pub fn copy_body(f: &mut Function, body: &[Block]) -> Copies {
    let (mut blocks, mut values) = (FxHashMap::default(), FxHashMap::default());
    for &block in body {
        let mut data = f.blocks[block].clone();
        for value in data.params.iter_mut().chain(&mut data.insts) {
            let copy = f.values.push(f[*value].clone());
            values.insert(std::mem::replace(value, copy), copy);
        }
        let copy = f.blocks.push(data);
        f.rename_uses(copy, &values);
        blocks.insert(block, copy);
    }
    (blocks, values)
}
