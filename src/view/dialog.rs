//! The dialogs, of which one at a time can be open.

use super::player::Player;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DialogId {
    Share,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Dialog {
    Share,
}

impl Player {
    pub(super) fn dialog(&mut self) -> Option<Dialog> {
        Some(match self.open_dialog? {
            DialogId::Share => Dialog::Share,
        })
    }
}
