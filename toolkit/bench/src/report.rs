//! The tables that `make bench` prints and the manual holds.

use std::fs;

use anyhow::{Context, Result, ensure};

use crate::costs::{self, Cost};
use crate::figures::{Baseline, Figures};
use crate::kernels::{EMPTY, GROUPS, KERNELS};
use crate::path;

pub const MANUAL: &str = "../../docs/benchmarks.md";
const START: &str = "<!-- make bench-refresh writes from here -->\n";
const END: &str = "<!-- to here -->\n";

type Row<'a> = (&'a Figures, &'a Baseline);
type Figure<'a> = &'a dyn Fn(Row) -> u64;

enum Column<'a> {
    Count(Figure<'a>),
    /// The first over the second.
    Ratio(Figure<'a>, Figure<'a>),
}

/// `figures` must include the empty harness.
pub fn tables(figures: &[Figures], baselines: &[Baseline], costs: &[Cost]) -> Result<String> {
    let mut rows = Vec::new();
    for ours in figures {
        let theirs = baselines.iter().find(|baseline| baseline.kernel == ours.kernel);
        rows.push((ours, theirs.with_context(|| format!("{} has no baseline", ours.kernel))?));
    }
    let empty = rows.remove(rows.iter().position(|(ours, _)| ours.kernel == EMPTY).context("no empty harness")?);
    let net = |bytes: fn(Row) -> u64| move |row: Row| bytes(row).saturating_sub(bytes(empty));

    let cycles: Figure = &|(ours, _)| ours.cycles;
    let oscar64: Figure = &|(_, theirs)| theirs.oscar64_cycles;
    let cc65: Figure = &|(_, theirs)| theirs.cc65_cycles;
    let speed = [
        ("Rust", Column::Count(cycles)),
        ("Oscar64", Column::Count(oscar64)),
        ("cc65", Column::Count(cc65)),
        ("Speed vs Oscar64", Column::Ratio(oscar64, cycles)),
        ("Speed vs cc65", Column::Ratio(cc65, cycles)),
        ("Rust \"z\"", Column::Count(&|(ours, _)| ours.z_cycles)),
    ];
    let (bytes, z_bytes) = (&net(|(ours, _)| ours.bytes), &net(|(ours, _)| ours.z_bytes));
    let (oscar64, os) = (&net(|(_, theirs)| theirs.oscar64_bytes), &net(|(_, theirs)| theirs.oscar64_os_bytes));
    let size = [
        ("Rust", Column::Count(bytes)),
        ("Oscar64", Column::Count(oscar64)),
        ("Size vs Oscar64", Column::Ratio(bytes, oscar64)),
        ("Rust \"z\"", Column::Count(z_bytes)),
        ("Oscar64 -Os", Column::Count(os)),
        ("\"z\" vs -Os", Column::Ratio(z_bytes, os)),
        ("cc65", Column::Count(&net(|(_, theirs)| theirs.cc65_bytes))),
    ];
    let mut kernels = KERNELS.iter().filter(|kernel| kernel.name != EMPTY);
    let sets = GROUPS.map(|(title, count)| {
        let group = kernels.by_ref().take(count);
        let own = group.filter_map(|kernel| rows.iter().copied().find(|(ours, _)| ours.kernel == kernel.name));
        (title, own.collect::<Vec<_>>())
    });
    ensure!(kernels.next().is_none(), "a kernel is in no group");
    let sections = sets.iter().filter(|(_, rows)| !rows.is_empty()).map(|(title, rows)| {
        format!("### {title}\n\n{}\n{}\n", table("Cycles", &speed, rows), table("Net bytes", &size, rows))
    });
    Ok(format!("{}### What features cost\n\n{}", sections.collect::<String>(), costs::table(costs)))
}

/// Markdown that also lines up in a terminal.
fn table(title: &str, columns: &[(&str, Column)], rows: &[Row]) -> String {
    let line = |first: &str, cell: &dyn Fn(&str, &Column) -> String| {
        let cells = columns.iter().map(|(name, column)| format!(" {:>1$} |", cell(name, column), name.len().max(7)));
        format!("| {first:<14} |{}\n", cells.collect::<String>())
    };
    let ratio = |over: Figure, under: Figure, row| over(row) as f64 / under(row) as f64;
    let mut text = line(title, &|name, _| name.into()) + &line("---", &|_, _| "---:".into());
    for &row in rows {
        text += &line(&row.0.kernel, &|_, column| match *column {
            Column::Count(figure) => figure(row).to_string(),
            Column::Ratio(over, under) => format!("{:.2}x", ratio(over, under, row)),
        });
    }
    text + &line("Geometric mean", &|_, column| match *column {
        Column::Count(_) => String::new(),
        Column::Ratio(over, under) => {
            let logs: f64 = rows.iter().map(|&row| ratio(over, under, row).ln()).sum();
            format!("{:.2}x", (logs / rows.len() as f64).exp())
        }
    })
}

/// The manual's page with `tables` in place of those that it has.
pub fn manual_with(tables: &str) -> Result<String> {
    let page = fs::read_to_string(path(MANUAL))?;
    let ((before, _), (_, after)) = page.split_once(START).zip(page.split_once(END)).context("the marks are gone")?;
    Ok(format!("{before}{START}\n{tables}\n{END}{after}"))
}
