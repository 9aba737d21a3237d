//! The dialogs, of which one at a time can be open.

use std::rc::Rc;

use super::course::Catalogue;
use super::player::Player;
use super::sharing::Share;
use super::sheet::Sheet;
use super::snippets::Snippets;
use super::what_if::Form;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DialogId {
    Share,
    Learn,
    WhatIf,
    Embed,
    Builder,
    Fault,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Dialog {
    Share(Rc<Share>),
    Learn(Catalogue),
    WhatIf(Form),
    Embed(Snippets),
    Sheet(Rc<Sheet>),
}

impl Player {
    pub(super) fn show_dialog(&mut self, dialog: Option<DialogId>) {
        (self.open_dialog, self.supposition) = (dialog, None);
        self.fill_sheet();
        if dialog == Some(DialogId::WhatIf) {
            self.suppose(self.likely_moment(), None);
        }
        // A link is of the moment at which it was asked for.
        self.share = (dialog == Some(DialogId::Share)).then(|| Rc::new(self.share()));
        self.snippets = (dialog == Some(DialogId::Embed)).then(|| self.snippets());
    }
    pub(super) fn dialog(&mut self) -> Option<Dialog> {
        Some(match self.open_dialog? {
            // The course fills this one in.
            DialogId::Learn => return None,
            DialogId::WhatIf => Dialog::WhatIf(self.what_if()?),
            DialogId::Embed => Dialog::Embed(self.snippets.clone()?),
            DialogId::Builder | DialogId::Fault => Dialog::Sheet(self.choices.sheet.clone()?),
            DialogId::Share => Dialog::Share(self.share.clone()?),
        })
    }
}
