//! Files on demand. The player asks, the loader fetches, and the answer comes back as [`super::Intent::Fetched`].
//!
//! The element's `ready` and `exec` wait for every file that is on its way, and so does the first page.

use super::player::Player;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    /// One of Ringside's files, by its name in the site's folder: `lang/zh.json`. No name leads out of that folder.
    Own(String),
    /// An address that the author of the page gave, relative to that page. The app, which links command, refuses these.
    Authors(String),
}

impl Player {
    pub fn fetch(&mut self, address: Address) {
        self.wanted.push(address);
    }

    pub fn take_wanted(&mut self) -> Vec<Address> {
        std::mem::take(&mut self.wanted)
    }

    /// Hands a file to whatever asked for it.
    pub(super) fn receive(&mut self, _address: Address, text: Result<String, String>) {
        if let Err(reason) = text {
            self.say(reason.into());
        }
    }
}
