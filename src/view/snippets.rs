//! The Embed dialog: the present run as an element, and as an iframe.

use std::rc::Rc;

use super::player::Player;
use crate::session::link;

/// The views on offer, each with a height that suits its iframe.
const VIEWS: [(&str, u32); 6] =
    [("ring", 660), ("request", 420), ("storage", 500), ("gossip", 450), ("console", 320), ("full", 760)];

/// A run as it was when the dialog opened, and the view chosen for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Snippets {
    recording: Rc<str>,
    /// `None` if the run is too long for an address.
    fragment: Option<Rc<str>>,
    /// Where Ringside is served, up to the last slash. Empty where it is not, as in the offline file.
    pub folder: String,
    pub view: &'static str,
}

/// Text for HTML, also inside Markdown: there a blank line would end the HTML.
fn escaped(text: &str) -> String {
    let mut html = String::new();
    for line in text.replace('&', "&amp;").replace('<', "&lt;").replace('\r', "&#13;").split('\n') {
        let line_break = if line.trim().is_empty() { "&#10;" } else { "\n" };
        html.extend([if html.is_empty() { "" } else { line_break }, line]);
    }
    html
}

impl Snippets {
    pub fn views() -> impl Iterator<Item = &'static str> {
        VIEWS.into_iter().map(|(name, _)| name)
    }

    pub fn element(&self) -> String {
        let (folder, view, script) = (escaped(&self.folder), self.view, escaped(self.recording.trim_end()));
        format!(
            "<script src=\"{folder}ringside.js\"></script>\n\
             <ringside-cluster view=\"{view}\">\n<pre>{script}</pre>\n</ringside-cluster>"
        )
    }

    pub fn iframe(&self) -> Option<String> {
        let (folder, view, run) = (escaped(&self.folder), self.view, self.fragment.as_ref()?);
        let (_, height) = VIEWS.into_iter().find(|(name, _)| *name == view)?;
        Some(format!(
            "<iframe title=\"Ringside\" width=\"100%\" height=\"{height}\" frameborder=\"0\" loading=\"lazy\" \
             src=\"{folder}embed.html#view={view}&amp;{run}\"></iframe>"
        ))
    }
}

impl Player {
    pub(super) fn snippets(&self) -> Snippets {
        let recording = self.recording().to_string();
        let page = self.home.split('?').next().filter(|page| page.starts_with("http"));
        let folder = page.and_then(|page| page.get(..=page.rfind('/')?)).unwrap_or_default().into();
        let fragment = link::fragment_of(&recording).ok().map(Rc::from);
        Snippets { recording: recording.into(), fragment, folder, view: VIEWS[0].0 }
    }
}
