//! Plays 1500 bytes of MIDI, with running status, on three SID voices; a new note takes the oldest voice.
use super::common::{Rng, checksum};

static TOP_OCTAVE: [u16; 12] = [35115, 37203, 39415, 41759, 44242, 46873, 49660, 52613, 55741, 59056, 62567, 65535];
static STATUSES: [u8; 8] = [0x90, 0x90, 0x90, 0x80, 0x80, 0xE0, 0xC0, 0xF8];

#[derive(Clone, Copy)]
struct Voice {
    note: u8,
    level: u8,
    since: u16,
}

struct Synth {
    sid: [[u8; 7]; 3],
    voices: [Voice; 3],
    bend: i8,
    waveform: u8,
}

struct State {
    stream: [u8; 1500],
    synth: Synth,
}

static mut STATE: State = State {
    stream: [0; 1500],
    synth: Synth { sid: [[0; 7]; 3], voices: [Voice { note: 0, level: 0, since: 0 }; 3], bend: 0, waveform: 0 },
};

pub fn setup(seed: u16) {
    let s = unsafe { &mut *&raw mut STATE };
    let mut rng = Rng(seed);
    s.stream.fill_with(|| match rng.byte() {
        r @ 0..48 => STATUSES[usize::from(r & 7)],
        r => 30 + (rng.byte() & 15) * 4 + (r & 1),
    });
}

impl Synth {
    fn refresh(&mut self, i: usize) {
        let (v, regs) = (&self.voices[i], &mut self.sid[i]);
        let pitch = TOP_OCTAVE[usize::from(v.note % 12)] >> (7 - v.note / 12);
        [regs[0], regs[1]] = pitch.wrapping_add_signed((pitch >> 9) as i16 * i16::from(self.bend)).to_le_bytes();
        regs[4] = 16 << self.waveform | u8::from(v.level != 0);
        regs[6] = v.level << 4 | 9;
    }

    fn message(&mut self, status: u8, first: u8, second: u8, now: u16) {
        match status & 0xF0 {
            0x80 => {
                for i in 0..3 {
                    if self.voices[i].note == first {
                        self.voices[i].level = 0;
                        self.voices[i].since = 0;
                        self.refresh(i);
                    }
                }
            }
            0x90 => {
                let oldest = (0..3).min_by_key(|&i| self.voices[i].since).unwrap();
                self.voices[oldest] = Voice { note: first, level: second >> 3, since: now };
                self.refresh(oldest);
            }
            0xC0 => self.waveform = second & 3,
            0xE0 => {
                self.bend = second as i8 - 64;
                (0..3).for_each(|i| self.refresh(i));
            }
            _ => {}
        }
    }
}

pub fn run() -> u32 {
    let State { stream, synth } = unsafe { &mut *&raw mut STATE };
    let (mut now, mut probe) = (1u16, 0u16);
    let (mut status, mut first) = (0, None);
    for &byte in stream.iter() {
        match byte {
            0xF8.. => now += 1,
            0x80.. => (status, first) = (byte, None),
            _ if first.is_none() && status & 0xF0 != 0xC0 => first = Some(byte),
            _ => {
                synth.message(status, first.take().unwrap_or(0), byte, now);
                now += 1;
                let [a, b, c] = &synth.sid;
                probe = probe.rotate_left(1).wrapping_add(u16::from(a[0]) + u16::from(b[1]) + u16::from(c[4]));
            }
        }
    }
    checksum(synth.sid.as_flattened()).wrapping_add(probe.into())
}
