//! The targets under libFuzzer. `scripts/fuzz` builds and runs this.

#![no_main]
#![allow(unsafe_code, clippy::unwrap_used)]

mod disk;
#[allow(dead_code)]
#[path = "../storage/fixture.rs"]
mod fixture;
mod targets;
mod text;

use std::sync::LazyLock;
use std::{env, fs};

static TARGET: LazyLock<&targets::Target> = LazyLock::new(|| targets::named(&env::var("TARGET").unwrap()));

libfuzzer_sys::fuzz_target!(
    init: for (index, seed) in (TARGET.seeds)().iter().enumerate() {
        fs::write(format!("{}/seed-{index}", env::var("CORPUS").unwrap()), seed).unwrap();
    },
    |input: &[u8]| (TARGET.run)(input)
);
