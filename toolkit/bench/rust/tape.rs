//! Reads 200 bytes from cassette pulse lengths: follows the motor's speed, finds byte marks and checks parity.
use super::common::{Rng, checksum, pack};

const BYTES: usize = 200;
const PULSES: usize = BYTES * 20;

#[derive(Clone, Copy, PartialEq)]
enum Pulse {
    Short,
    Medium,
    Long,
}

#[derive(Clone, Copy)]
enum Phase {
    Seek,
    Mark,
    First,
    Second(Pulse),
}

struct State {
    pulses: [u8; PULSES],
    data: [u8; BYTES],
}

static mut STATE: State = State { pulses: [0; PULSES], data: [0; BYTES] };

pub fn setup(seed: u16) {
    let s = unsafe { &mut *&raw mut STATE };
    let mut rng = Rng(seed);
    for frame in s.pulses.chunks_exact_mut(20) {
        let (mut byte, mut parity) = (rng.byte(), 1);
        frame[..2].copy_from_slice(&[86, 66]);
        for (n, pair) in frame[2..].chunks_exact_mut(2).enumerate() {
            let bit = if n < 8 { byte & 1 } else { parity };
            parity ^= bit;
            byte >>= 1;
            pair.copy_from_slice(if bit != 0 { &[66, 48] } else { &[48, 66] });
        }
    }
    for (i, length) in s.pulses.iter_mut().enumerate() {
        let r = rng.byte();
        *length += (i >> 9) as u8 + if r == 0 { 20 } else { r & 3 };
    }
}

struct Speed {
    /// Sixteen times the running mean of the short pulses.
    mean: u16,
}

impl Speed {
    fn classify(&mut self, length: u8) -> Pulse {
        let unit = (self.mean >> 4) as u8;
        if length < unit + 9 {
            self.mean = self.mean - u16::from(unit) + u16::from(length);
            Pulse::Short
        } else if length < unit + 28 {
            Pulse::Medium
        } else {
            Pulse::Long
        }
    }
}

pub fn run() -> u32 {
    let s = unsafe { &mut *&raw mut STATE };
    let mut speed = Speed { mean: 48 * 16 };
    let mut phase = Phase::Seek;
    let (mut byte, mut bits, mut parity) = (0u8, 0u8, false);
    let (mut count, mut errors) = (0, 0);
    for &length in &s.pulses {
        phase = match (phase, speed.classify(length)) {
            (Phase::Seek, Pulse::Long) => Phase::Mark,
            (_, Pulse::Long) => {
                errors += 1;
                Phase::Mark
            }
            (Phase::Seek, _) => Phase::Seek,
            (Phase::Mark, pulse) => {
                (byte, bits, parity) = (0, 0, false);
                if pulse == Pulse::Medium { Phase::First } else { Phase::Seek }
            }
            (Phase::First, pulse) => Phase::Second(pulse),
            (Phase::Second(first), pulse) => {
                let bit = first == Pulse::Medium;
                parity ^= bit;
                if pulse == first {
                    errors += 1;
                    Phase::Seek
                } else if bits < 8 {
                    byte = byte >> 1 | u8::from(bit) << 7;
                    bits += 1;
                    Phase::First
                } else if parity {
                    s.data[count] = byte;
                    count += 1;
                    Phase::Seek
                } else {
                    errors += 1;
                    Phase::Seek
                }
            }
        };
    }
    checksum(&s.data[..count]) ^ pack(errors, speed.mean)
}
