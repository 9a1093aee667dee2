# make                  build every image into dist/, run the demo headless, and show its verdict
# make test             run every check
# make MAZE=my.txt      the demo on another maze
# make TOOLCHAIN=mos    build the images with the llvm-mos Rust fork, linked into rustup under that name

PROGRAMS := $(basename $(notdir $(wildcard src/bin/*)))
SCRIPTS := .ci/run toolkit/check-lua-types toolkit/mos toolkit/rustc-wrapper toolkit/rustdoc-wrapper toolkit/setup $(wildcard toolkit/*/tests/stand-ins/*.sh)

ifdef MAZE
# A `$` in the path is text.
override MAZE := $(value MAZE)
export MAZE
endif

# A fork builds in a folder of its own, so that one route's image is never taken for the other's.
TARGET_DIR := target$(if $(TOOLCHAIN),/fork-$(TOOLCHAIN))
# A fork that has the target built in also ships its core and alloc.
build_std = $(if $(filter $(1),$(shell rustc +$(TOOLCHAIN) --print target-list)),,-Zbuild-std=core,alloc)
cargo_build = cargo $(if $(TOOLCHAIN),+$(TOOLCHAIN) build $(call build_std,$(1)),build)

# $(call images,TARGET,SUFFIX) builds the programs and copies them into dist/.
# Most forks give an image no suffix.
define images
	@mkdir -p dist && rm -f $(PROGRAMS:%=dist/%.$(2))
	$(call cargo_build,$(1)) --release --target $(1) --target-dir $(TARGET_DIR)
	@set -e; for name in $(PROGRAMS); do \
	    image=$(TARGET_DIR)/$(1)/release/$$name; \
	    [ -e $$image ] || image=$$image.$(2); \
	    cp $$image dist/$$name.$(2); \
	done
endef

.PHONY: all c64 nes verify-c64 verify-nes play play-nes setup setup-rust setup-vice setup-fceux setup-cc65
.PHONY: lint test test-library sweep bench bench-kernels bench-refresh bench-flood bench-nes clean
.PHONY: test-tools test-install check-old-rust setup-old-rust
.PHONY: test-arithmetic test-profiles bench-link
.PHONY: test-game screenshots
.NOTPARALLEL:

all: verify-c64 verify-nes

c64: $(if $(TOOLCHAIN),,setup-rust)
	$(call images,mos-c64-none,prg)

nes: $(if $(TOOLCHAIN),,setup-rust)
	$(call images,mos-nes-nrom-none,nes)

verify-c64: c64 setup-vice
	@toolkit/mos verify dist/demo.prg --rows 3 --screenshot dist/demo-c64.png
	@echo "Screenshot: dist/demo-c64.png"

verify-nes: nes
	@toolkit/mos verify dist/demo.nes --rows 3 --screenshot dist/demo-nes.png
	@echo "Screenshot: dist/demo-nes.png"

play: c64 setup-vice
	@echo "Arrows or WASD move, Space is fire, P pauses."
	toolkit/mos run $(if $(TOOLCHAIN),dist,$(TARGET_DIR)/mos-c64-none/release)/$(lastword $(sort $(PROGRAMS))).prg

play-nes: nes setup-fceux
	@echo "Unless you have changed FCEUX's keys: arrows move, F is A, Enter is Start, S is Select."
	toolkit/mos run $(if $(TOOLCHAIN),dist,$(TARGET_DIR)/mos-nes-nrom-none/release)/$(lastword $(sort $(PROGRAMS))).nes

setup:
	@toolkit/setup rust vice fceux cc65 lua-checks shellcheck

setup-rust setup-old-rust setup-vice setup-fceux setup-cc65: setup-%:
	@toolkit/setup $*

# The checks use the toolkit that the tests build, and share the tests' builds of crates such as bindgen.
lint test: export MOS_TOOLS := $(CURDIR)/target/debug
CLIPPY_6502 := cargo clippy --release --target-dir "$$MOS_TOOLS/../emu-tests"

test-tools: setup
	cargo test --workspace --locked --no-run

lint: test-tools
	cargo fmt --all --check
	shellcheck $(SCRIPTS)
	cd toolkit/emu/src/nes && luacheck --quiet fceux.lua
	toolkit/check-lua-types toolkit/emu/src/nes
	rustfmt --check --edition 2024 $(addprefix toolkit/cargo-mos/template/src/,lib.rs main.rs)
	cargo check --workspace --all-targets --locked
	cargo clippy --workspace --all-targets -- -D warnings
	$(CLIPPY_6502) --target mos-c64-none -- -D warnings
	$(CLIPPY_6502) --target mos-c64-none --no-default-features -- -D warnings
	$(CLIPPY_6502) --target mos-nes-nrom-none -- -D warnings
	$(CLIPPY_6502) --package nrom --target mos-nes-nrom-none -- -D warnings
	cd emu-tests/nes-programs && cargo fmt --check && $(CLIPPY_6502) --target mos-nes-nrom-none --all-features -- -D warnings
	cd emu-tests/first-step && cargo fmt --check && $(CLIPPY_6502) --target mos-sim-none -- -D warnings
	cd emu-tests/unit-tests && cargo fmt --check && $(CLIPPY_6502) --target mos-sim-none --all-targets -- -D warnings
	rustfmt --check --edition 2024 toolkit/test/src/lib.rs toolkit/library-tests/std/lib.rs
	set -e; for name in test/src library-tests/std; do \
	    toolkit/rustc-wrapper clippy-driver rustc --target mos-sim-none --edition 2024 --emit metadata --out-dir target \
	        --crate-type rlib -D warnings toolkit/$$name/lib.rs; \
	done
	cd toolkit/compiler-tests/programs && cargo fmt --check && cargo clippy -- -D warnings
	cd toolkit/compiler-tests/programs && $(CLIPPY_6502) --target mos-sim-none -- -D warnings
	rustfmt --check --edition 2024 toolkit/bench/rust/harness.rs toolkit/bench/rust/costs.rs
	set -e; for name in harness costs; do \
	    toolkit/rustc-wrapper clippy-driver rustc --target mos-c64-none --edition 2024 --emit metadata --out-dir target \
	        -D warnings -A clippy::empty_loop toolkit/bench/rust/$$name.rs; \
	done
	cc -fsyntax-only -Wall -Wextra -Werror -Wno-unused-function toolkit/bench/c/*.c
	cd toolkit/mos-rt && cargo fmt --check && $(CLIPPY_6502) --target mos-c64-none --target mos-nes-nrom-none --target mos-sim-none -- -D warnings
	cd toolkit/mos-c && cargo fmt --check && $(CLIPPY_6502) --target mos-c64-none --target mos-sim-none -- -D warnings
	cd emu-tests/runtime-programs && cargo fmt --check && for machine in c64 nes-nrom sim; do \
	    $(CLIPPY_6502) --target mos-$$machine-none --features $$machine -- -D warnings || exit; done

test: lint check-old-rust
	cargo test --workspace --no-fail-fast
	cargo run --quiet --package library-tests -- coretests::num::i16 coretests::option alloctests::string

# The older llvm-mos fork is Rust 1.87. Its targets are JSON files, as these are, and it builds its own core and alloc.
# Ours borrow AVR's layout, for which rustc needs a CPU and must not generate code.
check-old-rust: setup-old-rust
	set -e; bin=$$(toolkit/setup where-old-rust); for target in emu-tests/old-rust/*.json; do \
	    PATH="$$bin:$$PATH" RUSTC_WRAPPER= RUSTC_BOOTSTRAP=1 RUSTFLAGS="-Ctarget-cpu=avr2 -Zno-codegen" \
	        cargo check --locked --bins -Zbuild-std=core,alloc --target $$target --target-dir target/old-rust; \
	done

# Compiles the whole tool twice.
test-install: setup-rust setup-vice
	cargo test --package cargo-mos --test install -- --ignored --nocapture --test-threads 1

# The game's long checks: its clock, random input and the hardest level, on all four kinds of machine.
test-game: setup-rust setup-vice
	cargo test --package floodlight --package emu-tests --test game --test game_rules -- --ignored --nocapture

screenshots: setup-rust setup-vice
	cargo run --quiet --package emu-tests --bin game-shots -- target/screenshots
	cp $(patsubst %,target/screenshots/%.png,title-c64 title-nes chase-c64 floodlight-nes) docs/

test-library: setup-rust
	cargo run --quiet --package library-tests

SEEDS ?= 0..100000

sweep: setup-rust
	SEEDS=$(SEEDS) cargo test --profile sweep --package mos-codegen --test ir -- --ignored --nocapture random

test-arithmetic: setup-rust
	cargo test --profile sweep --package mos-codegen --test ir -- --ignored arithmetic floats

test-profiles: setup-rust
	cargo test --package compiler-tests -- --ignored

bench-link: setup-rust
	@cargo run --quiet --package compiler-tests --bin link-bench

bench: bench-kernels bench-flood bench-nes

bench-kernels bench-refresh: setup-rust setup-vice setup-cc65
	@cargo run --quiet --package mos-bench -- $(if $(filter bench-refresh,$@),--refresh)

bench-flood: setup-rust setup-vice
	@cargo run --quiet --package emu-tests --bin flood-bench

bench-nes: setup-rust
	@cargo run --quiet --package emu-tests --bin nes-bench

clean:
	rm -rf dist target
