//! All that the linker knows about an image, saved beside it for `cargo mos size`, `asm` and `profile`.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use mos_codegen::{Label, Linked, SourceLine};
use serde::{Deserialize, Serialize};

use crate::companions::DEBUG_INFO;

#[derive(Default, Serialize, Deserialize)]
pub struct DebugInfo<'a> {
    /// Where rustc ran, and so where source files' relative names start.
    pub folder: PathBuf,
    pub linked: Cow<'a, Linked>,
}

pub(crate) fn render(linked: &Linked) -> String {
    let folder = env::current_dir().unwrap_or_default().to_string_lossy().into_owned().into();
    serde_json::to_string(&DebugInfo { folder, linked: Cow::Borrowed(linked) }).expect("it holds only text and numbers")
}

/// A PRG file does not say how long it should be, but the file beside one of ours does.
pub fn check_whole(path: &Path, image: &[u8]) -> Result<()> {
    let info = fs::read(DEBUG_INFO.path(path)).ok().and_then(|bytes| serde_json::from_slice::<DebugInfo>(&bytes).ok());
    let Some(whole) = info.as_ref().map(|info| &info.linked.image) else { return Ok(()) };
    let (has, needs) = (image.len(), whole.len());
    ensure!(
        has >= needs || !whole.starts_with(image),
        "the image is cut short, at {has} of {needs} bytes; build or copy it again"
    );
    Ok(())
}

impl DebugInfo<'_> {
    /// `None` if there is no such file beside the image, as for another compiler's.
    pub fn load(path: &Path, image: &[u8]) -> Result<Option<Self>> {
        let file = DEBUG_INFO.path(path);
        if !file.exists() {
            return Ok(None);
        }
        let stale = || format!("{} does not describe {}; build the image again", file.display(), path.display());
        let bytes = fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
        let mut info: Self = serde_json::from_slice(&bytes).ok().with_context(stale)?;
        ensure!(info.linked.image == image, stale());
        info.shorten_names();
        Ok(Some(info))
    }

    fn shorten_names(&mut self) {
        let Linked { labels, lines, instructions, .. } = self.linked.to_mut();
        let symbols = instructions.iter_mut().filter_map(|instruction| instruction.symbol.as_mut());
        labels.iter_mut().map(|label| &mut label.name).chain(symbols).for_each(|name| *name = short_name(name));
        for range in lines {
            let mut next = Some(&mut range.source);
            while let Some(line) = next {
                line.function = short_name(&line.function);
                next = line.inlined_at.as_deref_mut();
            }
        }
    }

    pub fn functions(&self) -> impl Iterator<Item = &Label> {
        self.linked.labels.iter().filter(|label| label.is_code)
    }

    pub fn function_at(&self, address: u16) -> Option<&Label> {
        let labels = &self.linked.labels;
        let before = labels[..labels.partition_point(|label| label.address <= address)].iter().rev();
        before.filter(|label| label.is_code).take(1).find(|label| address - label.address < label.size)
    }

    pub fn line_at(&self, address: u16) -> Option<&SourceLine> {
        let lines = &self.linked.lines;
        let range = lines[..lines.partition_point(|range| range.address <= address)].last()?;
        (address - range.address < range.size).then_some(&range.source)
    }

    /// The function that holds the code at `address`, then those inlined into it, outermost first.
    pub fn functions_at(&self, address: u16) -> Vec<&str> {
        let inlined = self.line_at(address).into_iter().flat_map(SourceLine::chain).map(|line| line.function.as_str());
        let mut names: Vec<_> = inlined.chain(self.function_at(address).map(|label| label.name.as_str())).collect();
        names.dedup();
        names.reverse();
        names
    }
}

/// A name without generic arguments, which can run to hundreds of characters, and with less of rustc's hash for a constant.
fn short_name(name: &str) -> String {
    if let Some((_hash, number)) = name.strip_prefix("anon.").and_then(|rest| rest.split_once('.')) {
        return format!("constant.{number}");
    }
    if let Some(hash) = name.strip_prefix("alloc_")
        && let Some((digits, rest)) = hash.split_at_checked(32)
        && digits.chars().all(|digit| digit.is_ascii_hexdigit())
    {
        return format!("constant.{}{rest}", &digits[..6]);
    }
    let (mut short, mut depth, mut previous) = (String::new(), 0, ' ');
    for character in name.chars() {
        match character {
            '<' if depth > 0 || previous.is_alphanumeric() || matches!(previous, '_' | ':') => depth += 1,
            '>' if depth > 0 && previous != '-' => {
                depth -= 1;
                short.truncate(short.trim_end_matches(':').len());
            }
            _ if depth == 0 => short.push(character),
            _ => {}
        }
        previous = character;
    }
    match short.strip_prefix('<').and_then(|rest| rest.split_once('>')) {
        Some((owner, method)) if !owner.contains([' ', '<']) => format!("{owner}{method}"),
        _ => short,
    }
}

#[cfg(test)]
mod tests {
    use super::short_name;

    #[test]
    fn names_lose_their_generic_arguments() {
        for (long, short) in [
            ("<a::Flood<a::Grid<40, 22>>>::advance::<fn() -> u8>", "a::Flood::advance"),
            ("<a::Pen<3> as b::Write<u8>>::write::{closure#0}", "<a::Pen as b::Write>::write::{closure#0}"),
            ("a::f::<u8>::local+2", "a::f::local+2"),
            ("anon.9b80728a.55", "constant.55"),
            ("alloc_0123456789abcdef0123456789abcdef+2", "constant.012345+2"),
            ("alloc_count", "alloc_count"),
        ] {
            assert_eq!(short_name(long), short);
        }
    }
}
