//! Uses the carry where the code turns it into a number, or tests a bit that it then shifts out anyway.
//!
//! Checksums, random generators and bit unpackers do the one, and a bounds check on a sum of bytes the other.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::Scope;
use crate::analysis::cfg::Cfg;
use crate::ir::{BinOp, Block, Builder, Function, Op, Pred, Terminator, Value};

pub fn use_carries(_: &mut Scope, f: &mut Function) {
    let (cfg, uses) = (Cfg::new(f), f.use_counts());
    for &block in &cfg.order {
        pass_carries_on(f, &uses, block);
        add_carries_directly(f, &uses, block);
        share_shifts(f, block);
        _ = branch_on_high_byte(f, &uses, block).or_else(|| branch_on_shifted_bit(f, &cfg, block));
    }
    f.resolve_aliases();
    share_sums(f, &cfg);
}

/// The low byte of a wide sum also serves where only that byte is worked out, as for an index that has been checked.
fn share_sums(f: &mut Function, cfg: &Cfg) {
    let mut links = FxHashMap::default();
    for (block, value) in f.insts().collect::<Vec<_>>() {
        match (f[value].op, &f[value].args[..]) {
            (Op::Adc, &[a, b, carry]) if f.as_int(carry) == Some(0) && !f.is_constant(b) => {
                links.insert([a.min(b), a.max(b)], (block, value));
            }
            (Op::Binary(BinOp::Add), &[a, b]) => {
                let earlier = links.get(&[a.min(b), a.max(b)]).filter(|&&(home, _)| cfg.dominates(home, block));
                earlier.inspect(|&&(_, link)| f.replace(value, link));
            }
            _ => {}
        }
    }
    f.resolve_aliases();
}

/// The carry that the value is made from, if it is nothing else: 0 or 1 after a sum, and -1 or 0 after a difference.
fn spelt_carry(f: &Function, value: Value) -> Option<Value> {
    let (Op::Adc | Op::Sbc | Op::Rol, [zeros @ .., carry]) = (f[value].op, &f[value].args[..]) else { return None };
    (zeros.iter().all(|&zero| f.as_int(zero) == Some(0)) && f[*carry].op == Op::Carry).then_some(*carry)
}

/// The last instruction before this position that changes the carry.
fn last_link(f: &Function, block: Block, position: usize) -> Option<Value> {
    f.blocks[block].insts[..position].iter().copied().rfind(|&value| f[value].op.changes_carry())
}

fn remove(f: &mut Function, block: Block, gone: &[Value]) {
    f.blocks[block].insts.retain(|value| !gone.contains(value));
}

/// `(a + b) / 2` shifts the sum's carry out of its high byte, and straight into the low one.
fn pass_carries_on(f: &mut Function, uses: &SecondaryMap<Value, u32>, block: Block) {
    for position in (0..f.blocks[block].insts.len()).rev() {
        let Some(&[high, shift, out]) = f.blocks[block].insts.get(position..position + 3) else { continue };
        if let Some(carry) = spelt_carry(f, high).filter(|_| f[high].op == Op::Adc)
            && (f[shift].op, f[out].op) == (Op::Ror, Op::Carry)
            && [f[shift].args[0], f[out].args[0]] == [high, shift]
            && f.as_int(f[shift].args[1]) == Some(0)
            && (uses[high], uses[shift]) == (1, 1)
        {
            remove(f, block, &[high, shift, out]);
            f.replace(out, carry);
            f.blocks[block].insts.clone().into_iter().for_each(|value| f.resolve_args(value));
        }
    }
}

/// A carry that is made a number only to start the next sum can be that sum's carry.
fn add_carries_directly(f: &mut Function, uses: &SecondaryMap<Value, u32>, block: Block) {
    for (position, sum) in f.blocks[block].insts.clone().into_iter().enumerate().rev() {
        let (Op::Adc, &[a, b, zero]) = (f[sum].op, &f[sum].args[..]) else { continue };
        let Some(last) = last_link(f, block, position).filter(|last| [a, b].contains(last)) else { continue };
        if let Some(carry) = spelt_carry(f, last).filter(|_| f[last].op == Op::Adc && uses[last] == 1)
            && f.as_int(zero) == Some(0)
        {
            f.values[sum].args = [if last == a { b } else { a }, zero, carry][..].into();
            return remove(f, block, &[last]);
        }
    }
}

/// A shift that is made for its carry can also serve for its result.
fn share_shifts(f: &mut Function, block: Block) {
    let insts = f.blocks[block].insts.clone();
    for (position, &link) in insts.iter().enumerate() {
        let (op @ (Op::Rol | Op::Ror), &[byte, carry]) = (f[link].op, &f[link].args[..]) else { continue };
        let shift = if op == Op::Rol { BinOp::Shl } else { BinOp::LShr };
        let is_same = |&&value: &&Value| f.as_binary_with_int(value, shift) == Some((byte, 1));
        let near = &insts[position.saturating_sub(16)..insts.len().min(position + 16)];
        if let Some(&same) = near.iter().find(is_same).filter(|_| f.as_int(carry) == Some(0))
            && insts[position.saturating_sub(16)..position].iter().all(|&user| !f[user].args.contains(&same))
        {
            remove(f, block, &[same]);
            f.replace(same, link);
        }
    }
}

fn branch_on_high_byte(f: &mut Function, uses: &SecondaryMap<Value, u32>, block: Block) -> Option<()> {
    let Terminator::Branch(pred, [high, zero], [yes, no]) = f.blocks[block].end.clone() else { return None };
    let carry = spelt_carry(f, high).filter(|_| f.as_int(zero) == Some(0) && uses[high] == 1)?;
    (last_link(f, block, f.blocks[block].insts.len()) == Some(high)).then_some(())?;
    let means_set = match (f[high].op, pred) {
        (Op::Sbc, Pred::Eq | Pred::SGe) | (Op::Adc | Op::Rol, Pred::Ne) => true,
        (Op::Sbc, Pred::Ne | Pred::SLt) | (Op::Adc | Op::Rol, Pred::Eq) => false,
        _ => return None,
    };
    remove(f, block, &[high]);
    Builder::new(f, block).branch(if means_set { Pred::Ne } else { Pred::Eq }, carry, zero, yes, no);
    Some(())
}

fn branch_on_shifted_bit(f: &mut Function, cfg: &Cfg, block: Block) -> Option<()> {
    let Terminator::Branch(pred, [tested, zero], edges) = f.blocks[block].end.clone() else { return None };
    let (byte, shift, link) = match (pred, f.as_binary_with_int(tested, BinOp::And)) {
        _ if f.as_int(zero) != Some(0) => return None,
        (Pred::SLt | Pred::SGe, _) => (tested, BinOp::Shl, Op::Rol),
        (Pred::Eq | Pred::Ne, Some((byte, 1))) => (byte, BinOp::LShr, Op::Ror),
        _ => return None,
    };
    let shift_in = |block: Block| {
        f.blocks[block].insts.iter().copied().find(|&value| f.as_binary_with_int(value, shift) == Some((byte, 1)))
    };
    let is_free = |&shifted: &Value| {
        let mut later = f.blocks[block].insts.iter().skip_while(|&&value| value != shifted).skip(1);
        later.clone().all(|&value| !f[value].op.changes_carry())
            || later.all(|&value| !f[value].args.contains(&shifted))
    };
    let shifts = match shift_in(block).filter(is_free) {
        Some(own) => vec![own],
        None => edges
            .iter()
            .map(|edge| shift_in(edge.to).filter(|_| cfg.preds[edge.to].len() == 1))
            .collect::<Option<_>>()?,
    };
    // It goes as late as its users allow.
    let insts = &f.blocks[block].insts;
    let position = insts.iter().position(|&user| f[user].args.contains(&shifts[0])).unwrap_or(insts.len());
    let rest = f.blocks[block].insts.split_off(position);
    let mut b = Builder::new(f, block);
    let (shifted, carry) = b.link(link, &[byte, zero]);
    let [yes, no] = edges;
    b.branch(if matches!(pred, Pred::SLt | Pred::Ne) { Pred::Ne } else { Pred::Eq }, carry, zero, yes, no);
    f.blocks[block].insts.extend(rest);
    shifts.into_iter().for_each(|old| f.replace(old, shifted));
    Some(())
}
