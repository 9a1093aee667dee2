//! Output, a heap and test values, on the host and on the simulator.
#![cfg_attr(target_os = "none", no_std)]

use core::fmt;
use core::hint::black_box;

#[cfg(target_os = "none")]
mod simulator;

/// Makes the function the program's entry point.
#[macro_export]
macro_rules! entry {
    ($run:path) => {
        #[cfg(target_os = "none")]
        #[unsafe(no_mangle)]
        extern "C" fn main() -> core::ffi::c_int {
            $run();
            0
        }

        #[cfg(not(target_os = "none"))]
        fn main() {
            $run();
        }
    };
}

#[macro_export]
macro_rules! say {
    ($($arguments:tt)*) => {
        core::fmt::Write::write_fmt(&mut $crate::Output, format_args!("{}\n", format_args!($($arguments)*))).unwrap()
    };
}

pub struct Output;

impl fmt::Write for Output {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().for_each(put);
        Ok(())
    }
}

fn put(byte: u8) {
    #[cfg(target_os = "none")]
    simulator::put(byte);
    #[cfg(not(target_os = "none"))]
    std::io::Write::write_all(&mut std::io::stdout(), &[byte]).unwrap();
}

/// Prints a line with the name and the bytes in hex, in far fewer cycles than `say!`.
#[inline(never)]
pub fn show(name: &str, bytes: &[u8]) {
    name.bytes().chain([b' ']).for_each(put);
    for byte in bytes.iter().rev() {
        [byte >> 4, byte & 15].into_iter().for_each(|digit| put(b"0123456789abcdef"[usize::from(digit)]));
    }
    put(b'\n');
}

/// A sequence that the optimiser cannot foresee.
pub struct Random(u16);

impl Default for Random {
    fn default() -> Self {
        Self(black_box(1))
    }
}

impl Random {
    #[inline(never)]
    pub fn byte(&mut self) -> u8 {
        self.0 ^= self.0 << 7;
        self.0 ^= self.0 >> 9;
        self.0 ^= self.0 << 8;
        self.0 as u8
    }

    /// A little-endian number, more often than not one at an edge.
    pub fn bytes<const N: usize>(&mut self) -> [u8; N] {
        let mut bytes = [0; N];
        self.fill(&mut bytes);
        bytes
    }

    #[inline(never)]
    fn fill(&mut self, bytes: &mut [u8]) {
        const EDGES: [u8; 8] = [0, 0, 1, 2, 0x7F, 0x80, 0xFE, 0xFF];
        let kind = self.byte();
        bytes.fill(if kind & 1 == 0 { 0 } else { 0xFF });
        let length = usize::from(self.byte()) % bytes.len() + 1;
        let top = bytes.len() - 1;
        let chosen = match kind >> 1 & 3 {
            0 => bytes,
            1 => &mut bytes[top..],
            _ => &mut bytes[..length],
        };
        for byte in chosen {
            *byte = if kind & 8 == 0 { self.byte() } else { EDGES[usize::from(self.byte() & 7)] };
        }
    }
}

/// Shows each expression's little-endian bytes under its own text.
#[macro_export]
macro_rules! show {
    ($($value:expr),* $(,)?) => {
        $($crate::show(stringify!($value), &$value.to_le_bytes());)*
    };
}

/// A program that tries an integer type's operations on pairs of values.
#[macro_export]
macro_rules! integer_program {
    ($rounds:expr; $($int:ident),*) => {
        $crate::entry!(run);

        fn run() {
            let mut random = $crate::Random::default();
            $(for _ in 0..$rounds {
                #[inline(never)]
                fn check(a: $int, b: $int, n: u32) {
                    $crate::show!(a, b, n, a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), a.wrapping_neg());
                    $crate::show!(a.checked_div(b).unwrap_or(7), a.checked_rem(b).unwrap_or(7), a / 10, a % 7, a / 16);
                    $crate::show!(a.checked_add(b).unwrap_or(7), a.checked_sub(b).unwrap_or(7));
                    $crate::show!(a.checked_mul(b).unwrap_or(7), a.saturating_add(b), a.saturating_sub(b));
                    $crate::show!(a.wrapping_shl(n), a.wrapping_shr(n), a.rotate_left(n), a.rotate_right(n));
                    $crate::show!(a.rotate_left(3), (1 as $int).wrapping_shl(n) as u8, a.swap_bytes(), a.reverse_bits());
                    $crate::show!(a.leading_zeros(), a.trailing_zeros(), a.count_ones(), a.abs_diff(b));
                    $crate::show!(a.min(b), a.max(b), a.cmp(&b) as i8, a.midpoint(b), a as i8 as i32, a as u64);
                }
                let (a, b) = ($int::from_le_bytes(random.bytes()), $int::from_le_bytes(random.bytes()));
                check(a, b, random.byte().into());
            })*
        }
    };
}

/// A program that tries a float type's operations and casts on pairs of values.
#[macro_export]
macro_rules! float_program {
    ($rounds:expr; $float:ident) => {
        $crate::entry!(run);

        /// The bits of a NaN are not specified.
        #[inline(never)]
        fn tidy(x: $float) -> $float {
            if x.is_nan() { 12345.0 } else { x }
        }

        #[inline(never)]
        #[expect(clippy::double_comparisons, reason = "unlike `!=`, it is false of a NaN")]
        fn check(a: $float, b: $float, n: i32) {
            $crate::show!(tidy(a), tidy(b), tidy(a + b), tidy(a - b), tidy(a * b), tidy(a / b), tidy(-a.abs()));
            $crate::show!(
                u8::from(a < b),
                u8::from(a >= b),
                u8::from(a == b),
                a.partial_cmp(&b).map_or(9, |o| o as i8)
            );
            $crate::show!(u8::from(a > b), u8::from(a <= b), u8::from(a != b), u8::from(a < b || a > b));
            $crate::show!(n as u8 as $float, n as u16 as $float, n as i16 as $float, a as u16);
            $crate::show!(a as u8, a as i8, a as i16, a as u32, a as i32, a as i64, a.classify() as u8);
            $crate::show!(n as $float, n as u32 as $float, n as i8 as $float, tidy(a.max(1.5)), tidy(a.min(-2.0)));
        }

        fn run() {
            let edges = [0.0, -0.0, 1.0, -0.5, 255.9, 256.0, -128.9, -129.0, 32768.0, 2147483648.0, 4294967296.0];
            let limits = [$float::NAN, $float::INFINITY, $float::NEG_INFINITY, $float::MAX, $float::MIN_POSITIVE];
            let mut random = $crate::Random::default();
            let mut value = || match random.byte() & 7 {
                0 | 1 => edges[usize::from(random.byte()) % edges.len()],
                2 => limits[usize::from(random.byte()) % limits.len()],
                3 | 4 => $float::from_le_bytes(random.bytes()),
                _ => i32::from_le_bytes(random.bytes()) as $float / 7.0,
            };
            let mut integers = $crate::Random::default();
            for _ in 0..$rounds {
                check(value(), value(), i32::from_le_bytes(integers.bytes()));
            }
        }
    };
}
