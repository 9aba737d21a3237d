//! A copy of the run for the loader to hold, so that the run outlives a trap of the wasm.

use super::player::Player;
use crate::model::Time;

#[derive(Debug, Default)]
pub struct Backup {
    /// The revision and the frontier that the last copy was of.
    copied: Option<(u32, Time)>,
    /// When it was made, in milliseconds.
    made: f64,
    bytes: usize,
}

impl Player {
    /// Milliseconds to let pass after the run was written out in so many bytes. A long one takes long to write.
    pub(super) fn rest_after_writing(&self, bytes: usize) -> u64 {
        (self.session().journal().len() / 100 * 20 + bytes / 100_000 * 50) as u64
    }
}

impl Backup {
    /// The run as a recording, if it is time for another copy.
    pub fn take(&mut self, player: &Player, now: f64) -> Option<String> {
        let (state, rest) =
            ((player.revision, player.session().frontier()), player.rest_after_writing(self.bytes) as f64);
        // Time that merely passes matters less than what was done.
        let is_due = |copied: (u32, Time)| match copied.0 == state.0 {
            true => copied != state && now - self.made > 1000.0 + 50.0 * rest,
            false => now - self.made >= rest,
        };
        (!player.is_working() && self.copied.is_none_or(is_due)).then(|| {
            let recording = player.recording().to_string();
            *self = Backup { copied: Some(state), made: now, bytes: recording.len() };
            recording
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_run_is_copied_after_every_statement_and_a_bulky_one_is_not() {
        let (mut player, mut backup) = (Player::new("", 1, true), Backup::default());
        let mut copies = |city: &str, now: f64| {
            player.work(&mut || true);
            player.begin(&format!("UPDATE users SET city = '{city}' WHERE login = 'alice';"));
            player.work(&mut || true);
            backup.take(&player, now).is_some()
        };
        assert!(copies("Oslo", 0.0) && copies(&"x".repeat(1 << 20), 0.0));
        assert!(!copies("Lima", 100.0) && copies("Quito", 1000.0));
    }
}
