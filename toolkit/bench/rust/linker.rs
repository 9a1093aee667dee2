//! Links 12 modules at three load addresses: places each, looks up its symbols, and patches its code.
use super::common::{Rng, checksum};

const MODULES: usize = 12;
const FIXUPS: usize = 16;
const SYMBOLS: usize = 32;
const ORIGINS: [u16; 3] = [0x0801, 0x4000, 0xC0F3];

#[derive(Clone, Copy)]
enum Kind {
    Word,
    Low,
    High,
    Branch,
}

#[derive(Clone, Copy)]
struct Fixup {
    offset: u8,
    kind: Kind,
    name: u16,
}

struct Module {
    size: u8,
    aligned: bool,
    code: [u8; 96],
    fixups: [Fixup; FIXUPS],
}

#[derive(Clone, Copy)]
struct Symbol {
    name: u16,
    module: u8,
    offset: u8,
}

struct State {
    modules: [Module; MODULES],
    symbols: [Symbol; SYMBOLS],
    starts: [u16; MODULES],
    image: [u8; MODULES * 128],
}

const BLANK: Module =
    Module { size: 0, aligned: false, code: [0; 96], fixups: [Fixup { offset: 0, kind: Kind::Word, name: 0 }; FIXUPS] };

static mut STATE: State = State {
    modules: [BLANK; MODULES],
    symbols: [Symbol { name: 0, module: 0, offset: 0 }; SYMBOLS],
    starts: [0; MODULES],
    image: [0; MODULES * 128],
};

pub fn setup(seed: u16) {
    let s = unsafe { &mut *&raw mut STATE };
    let mut rng = Rng(seed);
    s.symbols.fill_with(|| Symbol { name: rng.word(), module: rng.byte() % MODULES as u8, offset: rng.byte() & 63 });
    for m in &mut s.modules {
        m.size = 65 + (rng.byte() & 31);
        m.aligned = rng.byte() < 80;
        rng.fill(&mut m.code);
        for (i, fixup) in m.fixups.iter_mut().enumerate() {
            let kind = match rng.byte() {
                0..140 => Kind::Word,
                140..180 => Kind::Low,
                180..220 => Kind::High,
                _ => Kind::Branch,
            };
            let r = rng.byte();
            let name = if r < 12 { r.into() } else { s.symbols[usize::from(r & 31)].name };
            *fixup = Fixup { offset: i as u8 * 4 + 1, kind, name };
        }
    }
}

impl Fixup {
    /// Returns `None` if the name is undefined or a branch is out of range.
    fn patch(&self, code: &mut [u8], address: u16, origin: u16, symbols: &[Symbol], starts: &[u16]) -> Option<()> {
        let symbol = symbols.iter().find(|symbol| symbol.name == self.name)?;
        let value = origin + starts[usize::from(symbol.module)] + u16::from(symbol.offset);
        let code = &mut code[usize::from(self.offset)..];
        match self.kind {
            Kind::Word => {
                let value = value.wrapping_add(u16::from_le_bytes([code[0], code[1]]));
                code[..2].copy_from_slice(&value.to_le_bytes());
            }
            Kind::Low => code[0] = value as u8,
            Kind::High => code[0] = (value >> 8) as u8,
            Kind::Branch => {
                let distance = value.wrapping_sub(address + u16::from(self.offset) + 1) as i16;
                code[0] = i8::try_from(distance).ok()? as u8;
            }
        }
        Some(())
    }
}

pub fn run() -> u32 {
    let State { modules, symbols, starts, image } = unsafe { &mut *&raw mut STATE };
    let (mut sum, mut errors) = (0u32, 0u16);
    for origin in ORIGINS {
        let mut size = 0;
        image.fill(0);
        for (m, start) in modules.iter().zip(starts.iter_mut()) {
            *start = if m.aligned { (origin + size).next_multiple_of(32) - origin } else { size };
            size = *start + u16::from(m.size);
        }
        for (m, &start) in modules.iter().zip(starts.iter()) {
            let code = &mut image[usize::from(start)..][..usize::from(m.size)];
            code.copy_from_slice(&m.code[..usize::from(m.size)]);
            for fixup in &m.fixups {
                if fixup.patch(code, origin + start, origin, symbols, starts).is_none() {
                    errors += 1;
                }
            }
        }
        sum = sum.wrapping_add(checksum(&image[..usize::from(size)]));
    }
    sum.wrapping_add(errors.into())
}
