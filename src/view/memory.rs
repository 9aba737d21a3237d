//! The page's memory budget. A wasm instance that cannot grow traps, so the run is stopped well before that.
//!
//! Its memory never shrinks. Past the budget a run may use whatever has been freed, and is stopped when it needs more.

use super::caption::Caption;
use super::intent::Intent;
use super::player::Player;

const BUDGET_MIB: usize = 768;
/// While a recording is opened: one that was saved at the budget needs that again, and room for its own text.
const OPENING_BUDGET_MIB: usize = 1536;

impl Player {
    /// In bytes.
    pub fn memory_budget(&self) -> usize {
        let is_opening = self.setup.as_ref().is_some_and(|setup| setup.replayed.is_some());
        (if is_opening { OPENING_BUDGET_MIB } else { BUDGET_MIB }) << 20
    }

    /// Frees the other runs that undo holds. With none, it stops this one, and tells why.
    pub(super) fn run_short(&mut self) -> Option<String> {
        if self.pasts.shed() {
            return None;
        }
        let text = t!(
            "The page has used its {n} MiB of memory, so the run is paused. Save it, and then undo or begin again.",
            n = self.memory_budget() >> 20
        );
        self.errand = None;
        self.cancel();
        self.work(&mut || true);
        self.play(false);
        self.show_dialog(None);
        self.alert = Some(Caption::offering(&text, t!("Save as a file"), Intent::Save));
        Some(text)
    }
}
