//! Keeps the value beside the address, where a search remembers its best element by reference, as `max` and `min` do.

use rustc_hash::FxHashMap;

use super::loop_copies::innermost_body;
use super::{HOT_RUNS, Scope};
use crate::analysis::cfg::{Cfg, EdgeRef};
use crate::ir::{Block, Function, Op, Value};

const MAX_LOOPS: usize = 16;

pub fn carry_loaded_values(scope: &mut Scope, f: &mut Function) {
    let (cfg, runs, homes) = (Cfg::new(f), scope.runs(f), f.homes());
    let is_plain_load =
        |value: Value| matches!(f[value].op, Op::Load(access) if !access.volatile) && f[value].args.len() == 1;
    let search = |header: Block| {
        let body = innermost_body(&cfg, header)?;
        let insts = || body.iter().flat_map(|&block| f.blocks[block].insts.iter().copied());
        insts().all(|value| !f[value].op.has_effect()).then_some(())?;
        f.blocks[header].insts.iter().copied().filter(|&value| is_plain_load(value)).find_map(|load| {
            let is_like = |other: &Value| is_plain_load(*other) && f[*other].width == f[load].width && *other != load;
            let loaded: FxHashMap<_, _> = insts().filter(is_like).map(|other| (f[other].args[0], other)).collect();
            let mut holders = vec![f[load].args[0]];
            f.blocks[header].params.contains(&holders[0]).then_some(())?;
            let mut next = 0;
            while let Some(&holder) = holders.get(next) {
                for edge in cfg.preds[homes[holder]].iter().filter(|edge| body.contains(&edge.from)) {
                    let address = edge.before(f, holder);
                    let is_loaded = loaded.get(&address).is_some_and(|&other| cfg.dominates(homes[other], edge.from));
                    if !holders.contains(&address) && !is_loaded {
                        (f[address].op == Op::Param && homes[address] != header && body.contains(&homes[address]))
                            .then_some(())?;
                        holders.push(address);
                    }
                }
                next += 1;
            }
            Some((load, holders, loaded))
        })
    };
    let busy = cfg.order.iter().copied().filter(|&block| cfg.is_header(block) && runs[block] >= HOT_RUNS);
    for (load, holders, mut values) in busy.filter_map(search).take(MAX_LOOPS).collect::<Vec<_>>() {
        let cfg = Cfg::new(f);
        values.extend(
            holders.iter().map(|&holder| (holder, f.add_param(homes[holder], f[load].width))).collect::<Vec<_>>(),
        );
        for &holder in &holders {
            for mut edge in cfg.preds[homes[holder]].clone() {
                let address = edge.before(f, holder);
                let value = if cfg.is_in_loop(edge.from, homes[load]) {
                    values[&address]
                } else {
                    edge = EdgeRef { from: f.split_edge(edge.from, edge.index), index: 0 };
                    let first = f.values.push(f[load].clone());
                    f.values[first].args[0] = address;
                    f.blocks[edge.from].insts.push(first);
                    first
                };
                edge.get_mut(f).args.push(value);
            }
        }
        f.replace(load, values[&holders[0]]);
    }
    f.resolve_aliases();
}
