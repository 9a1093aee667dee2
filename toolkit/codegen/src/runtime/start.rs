//! The code that runs before and after `main`, following llvm-mos's start-up for each machine.

use crate::Platform;

/// Runs first.
pub fn reset(platform: Platform) -> &'static str {
    match platform {
        // BASIC's ROM out; the KERNAL and the chips stay in.
        Platform::C64 => "lda #$2f\nsta $00\nlda #$3e\nsta $01\n",
        // The first read clears a vertical-blank flag that may be set at power-on.
        Platform::NesNrom => {
            "sei\nldx #$ff\ntxs\ninx\nstx $2000\nstx $2001\nstx $4010\nbit $2002\n1: bit $2002\nbpl 1b\n"
        }
        Platform::Sim => "ldx #$ff\ntxs\n",
    }
}

/// Runs once memory is set up.
pub fn ready(platform: Platform, prints: bool) -> &'static str {
    match platform {
        // Selects the lower-case font.
        Platform::C64 if prints => "lda #14\njsr $ffd2\n",
        // The PPU ignores writes until its second vertical blank.
        Platform::NesNrom => "1: bit $2002\nbpl 1b\n",
        _ => "",
    }
}

/// BASIC's stack pointer and then its zero page, `$02` to `$8F`, while a C64 program that can end is running.
pub const BASIC_STATE: &str = "__basic_state";
pub const BASIC_STATE_SIZE: u16 = 0x8F;
pub const SAVE_BASIC: &str = "tsx\nstx __basic_state\nldx #$8e\n1: lda $01,x\nsta __basic_state,x\ndex\nbne 1b\n";

/// Ends the program with the exit code in A.
pub fn exit(platform: Platform) -> &'static str {
    match platform {
        Platform::C64 => include_str!("exit_c64.s"),
        Platform::NesNrom => "1: jmp 1b",
        Platform::Sim => "sta $fff8",
    }
}

/// Stand round an interrupt's work.
pub const SAVE_REGISTERS: &str = "pha\ntxa\npha\ntya\npha\n";
pub const RESTORE_REGISTERS: &str = "pla\ntay\npla\ntax\npla\n";

/// Sets `size` bytes from `to` onwards: to those at `from`, or else to A. `is_in_ram` is said of the code.
pub fn set_memory(to: &str, from: Option<&str>, size: u16, is_in_ram: bool) -> String {
    const MAX_STRIPES: u16 = 4;
    let stripes = size.div_ceil(255);
    let fetch = |offset: u16| from.map(|from| format!("lda {from}+{offset}-1,x\n")).unwrap_or_default();
    match from {
        _ if size == 0 => String::new(),
        _ if size == 1 && from.is_none() => format!("sta {to}\n"),
        // The code steps its own operand. Its first page is the short one.
        None if stripes > MAX_STRIPES && is_in_ram => {
            let (pages, skipped) = (size.div_ceil(256), size.wrapping_neg() & 0xFF);
            format!("ldx #{skipped}\nldy #{pages}\n2: sta {to}-{skipped},x\ninx\nbne 2b\ninc 2b+2\ndey\nbne 2b\n")
        }
        _ => {
            let length = size.div_ceil(stripes);
            let offsets = (0..stripes).map(|stripe| (stripe * length).min(size - length));
            let body: String = offsets.map(|offset| format!("{}sta {to}+{offset}-1,x\n", fetch(offset))).collect();
            format!("ldx #{length}\n1:\n{body}dex\nbne 1b\n")
        }
    }
}
