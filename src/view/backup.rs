//! A copy of the run for the loader to hold, so that the run outlives a trap of the wasm.

use super::player::Player;
use crate::model::Time;

/// What the last copy was of, and when it was made, in milliseconds.
#[derive(Debug, Default)]
pub struct Backup(Option<((u32, Time), f64)>);

impl Backup {
    /// The run as a recording, if it is time for another copy.
    pub fn take(&mut self, player: &Player, now: f64) -> Option<String> {
        let (session, state) = (player.session(), (player.revision, player.session().frontier()));
        // A long run takes long to write out, and time that merely passes matters less than what was done.
        let pause = session.journal().len() as f64 / 5.0;
        let is_due = |&(copied, when): &((u32, Time), f64)| match copied.0 == state.0 {
            true => copied != state && now - when > 1000.0 + 50.0 * pause,
            false => pause < 20.0 || now - when > pause,
        };
        (!player.is_working() && self.0.as_ref().is_none_or(is_due)).then(|| {
            self.0 = Some((state, now));
            player.recording().to_string()
        })
    }
}
