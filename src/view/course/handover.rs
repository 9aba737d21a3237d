//! What the course needs of a player: to give up its place to another, and to speak another language.

use crate::view::player::Player;

/// The history of a longer run keeps its old lines when the language changes, so that the switch stays quick.
const MAX_RETOLD_EVENTS: u64 = 300_000;
const MAX_RETOLD_STATEMENTS: usize = 500;

impl Player {
    /// One with no script, for the same seed.
    pub(super) fn blank(&self) -> Player {
        let mut player = Player::new("", self.world().seed(), false);
        player.work(&mut || true);
        (player.pace.speed, player.home) = (self.pace.speed, self.home.clone());
        player
    }

    /// Gives its place on the page to another, and is returned.
    pub(super) fn change_for(&mut self, mut other: Player) -> Player {
        other.stage = self.stage.cleared();
        other.wanted.append(&mut self.wanted);
        other.alert = self.alert.take();
        std::mem::replace(self, other)
    }

    /// Words what it remembers of the run in the present language, by having a twin play the run again.
    pub(super) fn retell(&mut self) {
        (self.news, self.stage) = (None, self.stage.cleared());
        if !self.is_working()
            && self.world().events() < MAX_RETOLD_EVENTS
            && self.session().journal().len() < MAX_RETOLD_STATEMENTS
        {
            let mut twin = Player::new(&self.session().recording().to_string(), 0, false);
            twin.work(&mut || true);
            self.run.chronicle.reword(twin.run.chronicle);
        }
    }
}
