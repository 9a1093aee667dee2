//! `core::fmt` and text.
#![cfg_attr(target_os = "none", no_std, no_main)]

extern crate alloc;

use core::hint::black_box;

use programs::{Random, say};

programs::entry!(run);

#[derive(Debug)]
#[expect(dead_code, reason = "only printed")]
enum Shape {
    Dot,
    Line(i8, u16),
    Named { name: &'static str, side: Option<char> },
}

fn run() {
    let mut random = Random::default();
    for _ in 0..20 {
        let (a, b, c) = (random.byte(), i16::from_le_bytes(random.bytes()), u32::from_le_bytes(random.bytes()));
        say!("{a} {a:#010b} {b:+} [{b:<8}] [{b:*^9x}] {c:012} {c:#X} {}", i64::from_le_bytes(random.bytes()));
    }
    let shapes = black_box([Shape::Dot, Shape::Line(-128, 65535), Shape::Named { name: "a\"b\n", side: Some('é') }]);
    say!("{shapes:?}\n{shapes:#?}");
    let text = black_box("a naïve café, with € and 𝄞, ".repeat(12));
    for start in (0..text.len()).step_by(13).filter(|&start| text.is_char_boundary(start)) {
        let (rest, first) = (&text[start..], text.as_bytes()[start]);
        let ends = ['€', 'a', '!'].map(|wanted| (rest.find(wanted), text[..start].rfind(wanted)));
        say!("{ends:?} {} {}", rest.chars().count(), rest.as_bytes()[1..].contains(&first));
    }
    for word in black_box("12,-7, 300 ,x,99999,ünï").split(',') {
        say!("{word:>6.4}|{:?}|{}", word.trim().parse::<i16>(), word.chars().rev().count());
    }
}
