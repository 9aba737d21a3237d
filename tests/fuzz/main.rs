//! A quick, seeded round of what `scripts/fuzz` does at length.
#![allow(clippy::unwrap_used)]

mod disk;
#[allow(dead_code)]
#[path = "../storage/fixture.rs"]
mod fixture;
mod targets;
mod text;

use ringside::model::Random;

const HARD_PIECES: [&[u8]; 14] = [
    b"'",
    b"\"",
    b"(",
    b"\\",
    b"\n",
    b"\0",
    b"$$",
    b"/*",
    b"-",
    b"9223372036854775807",
    b"1e999999999",
    b"\xff\xff\xff\xff\x0f",
    "環".as_bytes(),
    "\u{feff}".as_bytes(),
];

fn damage(input: &mut Vec<u8>, donor: &[u8], random: &mut Random) {
    let mut stretch = |length: usize| {
        let start = random.below(length as u32 + 1) as usize;
        start..length.min(start + random.below(12) as usize)
    };
    let (place, borrowed) = (stretch(input.len()), &donor[stretch(donor.len())]);
    let piece = match random.below(4) {
        0 => Vec::new(),
        1 => borrowed.into(),
        2 => random.pick(&HARD_PIECES).unwrap().to_vec(),
        _ => place.clone().map(|_| random.bits() as u8).collect(),
    };
    input.splice(place, piece);
}

fn survives_damage(name: &str, rounds: u64) {
    let target = targets::named(name);
    let seeds = (target.seeds)();
    for round in 0..rounds {
        let random = &mut Random::new(round, name, 0);
        let (mut input, donor) = (random.pick(&seeds).unwrap().clone(), random.pick(&seeds).unwrap());
        (0..=random.below(3)).for_each(|_| damage(&mut input, donor, random));
        assert!(std::panic::catch_unwind(|| (target.run)(&input)).is_ok(), "{}", input.escape_ascii());
    }
}

macro_rules! tests {
    ($($name:ident: $rounds:literal),*) => {$(
        #[test]
        fn $name() {
            survives_damage(stringify!($name), $rounds);
        }
    )*};
}

tests!(cql: 1000, script: 100, link: 100, lesson: 300, nodetool: 300, csv: 300, commitlog: 1000, sstable: 1000);
