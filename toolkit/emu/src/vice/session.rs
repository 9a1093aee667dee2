//! A C64 in a headless VICE, run from breakpoint to breakpoint, for tests that play a program.

use std::fs;
use std::io::Write;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::ops::RangeInclusive;
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::install::{self, Display};
use super::remote::{Command, Remote, counted, items, word};
use super::{AUTOSTART, prg, region_flag};
use crate::Region;
use crate::picture::Picture;

/// The device whose lines the monitor sets, and the monitor's number for control port 2.
const SIMULATED_JOYSTICK: &str = "37";
const PORT_2: u8 = 1;
const NO_DEVICE: &str = "0";
const STARTING_TIME: Duration = Duration::from_secs(60);

/// CIA 2's timers. Chained, they count the cycles that the monitor does not give.
const COUNTER: u16 = 0xDD04;
const COUNTER_CONTROL: u16 = 0xDD0E;
const COUNT_CYCLES: u8 = 0x11;
const COUNT_TIMER_A: u8 = 0x51;

/// A key, as the bit of `$DC00` that selects it and the bit of `$DC01` that it pulls low.
pub type Key = (u8, u8);

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The program must leave CIA 2's timers alone.
pub struct Session {
    remote: Remote,
    ram: u16,
    io: u16,
    cycles: u64,
    counter: u32,
    _process: Process,
    folder: TempDir,
}

impl Session {
    /// Starts a PRG file's bytes, and runs them to the address `first`. `arguments` go to VICE.
    pub fn new(prg: &[u8], region: Region, first: u16, arguments: &[&str]) -> Result<Self> {
        prg::check(prg)?;
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("program.prg"), prg)?;
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;

        let mut vice = install::command(Display::Headless)?;
        vice.arg(region_flag(region))
            .args(AUTOSTART)
            .args(["-controlport2device", SIMULATED_JOYSTICK])
            .args(["-warp", "-seed", "1"]);
        vice.args(["-binarymonitor", "-binarymonitoraddress", &format!("ip4://{address}"), "-initbreak", "reset"]);
        // If VICE breaks before we connect, it never answers. So it listens, and then waits for the end of this file.
        vice.args(["-addconfig", "/dev/stdin"]);
        vice.args(arguments).args(["-autostart", "program.prg"]);
        vice.current_dir(folder.path()).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut process = Process(vice.spawn().with_context(|| format!("cannot start VICE; {}", install::REMEDY))?);

        let start = Instant::now();
        let mut remote = loop {
            if let Ok(stream) = TcpStream::connect(address) {
                break Remote::new(stream)?;
            }
            ensure!(process.0.try_wait()?.is_none() && start.elapsed() < STARTING_TIME, "VICE did not start");
            sleep(Duration::from_millis(5));
        };
        process.0.stdin.take().expect("it was piped").write_all(b"[C64SC]\n")?;
        let (ram, io) = (remote.bank("ram")?, remote.bank("io")?);
        let mut session = Self { remote, ram, io, cycles: 0, counter: u32::MAX, _process: process, folder };
        session.hold_joystick(0)?;
        session.break_at(first)?;
        session.remote.resume()?;
        session.remote.write(io, COUNTER, &[0xFF; 4])?;
        session.remote.write(io, COUNTER_CONTROL, &[COUNT_CYCLES, COUNT_TIMER_A])?;
        Ok(session)
    }

    /// From now on, stops before each instruction at this address.
    pub fn break_at(&mut self, address: u16) -> Result<()> {
        let [low, high] = address.to_le_bytes();
        let (stops, enabled, on_execution, temporary) = (1, 1, 4, 0);
        self.remote.ask(Command::SetCheckpoint, &[low, high, low, high, stops, enabled, on_execution, temporary])?;
        Ok(())
    }

    /// Runs to the next breakpoint, and returns its address.
    pub fn run(&mut self) -> Result<u16> {
        let pc = self.remote.resume()?;
        let mut counter = u32::from_le_bytes(self.io(COUNTER..=COUNTER + 3)?[..].try_into()?);
        // For a cycle or two after timer A wraps, B has yet to count it, and time seems to have gone back.
        if self.counter.wrapping_sub(counter).cast_signed() < 0 {
            counter = counter.wrapping_sub(1 << 16);
        }
        self.cycles += u64::from(self.counter.wrapping_sub(counter));
        self.counter = counter;
        Ok(pc)
    }

    /// Since the first stop.
    pub fn cycles(&self) -> u64 {
        self.cycles
    }

    /// RAM, even where it is under a ROM or the chips.
    pub fn ram(&mut self, range: RangeInclusive<u16>) -> Result<Vec<u8>> {
        self.remote.read(self.ram, range)
    }

    pub fn set_ram(&mut self, address: u16, bytes: &[u8]) -> Result<()> {
        self.remote.write(self.ram, address, bytes)
    }

    /// The chips' registers and colour RAM, undisturbed. The SID's read as they were written.
    pub fn io(&mut self, range: RangeInclusive<u16>) -> Result<Vec<u8>> {
        self.remote.read(self.io, range)
    }

    /// Holds the joystick in port 2. From bit 0 up: up, down, left, right, fire.
    pub fn hold_joystick(&mut self, lines: u8) -> Result<()> {
        self.remote.ask(Command::SetJoyport, &[PORT_2, 0, !lines, 0]).map(drop)
    }

    /// Holds these keys in the keyboard's matrix, and no others. The monitor has no command for that, so this edits
    /// the matrix in a snapshot, which takes some milliseconds.
    ///
    /// The joystick is let go, and is unplugged while any key is held: VICE's simulated one would select three rows.
    pub fn hold_keys(&mut self, keys: &[Key]) -> Result<()> {
        const FILE: &str = "keys.vsf";
        const MODULE: &[u8; 16] = b"KEYBOARD\0\0\0\0\0\0\0\0";
        /// The name, two bytes of version and four of size.
        const MODULE_HEADER: usize = MODULE.len() + 6;
        const COLUMNS: usize = 8;
        let name = counted(FILE);
        self.remote.ask(Command::Dump, &[&[0, 0], &name[..]].concat())?;

        let path = self.folder.path().join(FILE);
        let mut snapshot = fs::read(&path)?;
        let module = snapshot.windows(MODULE.len()).rposition(|name| name == MODULE).context("no keyboard")?;
        let size = usize::from(word(&snapshot, module + MODULE.len() + 2)?);
        // It holds 32 bits for each row, and then for each column.
        let matrix = &mut snapshot[module + MODULE_HEADER..module + size];
        matrix.fill(0);
        let (rows, columns) = matrix.split_at_mut(matrix.len() - 4 * COLUMNS);
        for &(row, column) in keys {
            rows[4 * usize::from(row)] |= 1 << column;
            columns[4 * usize::from(column)] |= 1 << row;
        }
        fs::write(path, snapshot)?;
        self.remote.ask(Command::Undump, &name)?;

        let device = if keys.is_empty() { SIMULATED_JOYSTICK } else { NO_DEVICE };
        self.remote.ask(Command::SetResource, &[vec![0], counted("JoyPort2Device"), counted(device)].concat())?;
        self.hold_joystick(0)
    }

    /// The last picture drawn: the 320 by 200 pixels of text, and `margin` pixels of border on each side.
    pub fn picture(&mut self, margin: usize) -> Result<Picture> {
        let palette = self.remote.ask(Command::GetPalette, &[1])?;
        let palette = items(&palette).map(<[u8; 3]>::try_from).collect::<Result<Vec<_>, _>>()?;
        let display = self.remote.ask(Command::GetDisplay, &[1, 0])?;
        let field = |offset| word(&display, offset).map(usize::from);
        let (pixels, stride) = (&display[field(0)? + 8..], field(4)?);
        // On PAL, VICE 3.7 gives the text's raster line, which is one more than its row in the buffer.
        let (left, top) = (field(8)? - margin, field(10)?.min(50) - margin);
        let (width, height) = (field(12)? + 2 * margin, field(14)? + 2 * margin);
        let row = |y| pixels[(top + y) * stride + left..][..width].iter().map(|&colour| palette[usize::from(colour)]);
        Ok(Picture { width, pixels: (0..height).flat_map(row).collect() })
    }
}
