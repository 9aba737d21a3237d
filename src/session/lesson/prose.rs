//! A lesson's words: the little of Markdown that a step may use.

use super::Mistake;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Block {
    Paragraph(Vec<Inline>),
    /// Whether it is numbered, and its items.
    List(bool, Vec<Vec<Inline>>),
    /// Shown as it is, and never run.
    Listing(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Inline {
    Text(String),
    Strong(String),
    Emphasis(String),
    Code(String),
    /// Its text, and an http or https address.
    Link(String, String),
    /// Its text, and an address within the app: `#lesson=NAME` or `#hashlab`.
    Jump(String, String),
    /// The name of something to be read from the run, and its line.
    Figure(String, u32),
}

impl Block {
    pub fn inlines(&self) -> impl Iterator<Item = &Inline> {
        let runs = match self {
            Block::Paragraph(inlines) => std::slice::from_ref(inlines),
            Block::List(_, items) => items,
            Block::Listing(_) => &[],
        };
        runs.iter().flatten()
    }
}

impl Inline {
    pub(super) fn link(text: String, address: &str, line: u32) -> Result<Inline, Mistake> {
        let is_name = |name: &&str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        if address.starts_with("https://") || address.starts_with("http://") {
            Ok(Inline::Link(text, address.into()))
        } else if let Some(name) = address.strip_suffix(".md").filter(is_name) {
            Ok(Inline::Jump(text, format!("#lesson={name}")))
        } else if address == "#hashlab" {
            Ok(Inline::Jump(text, address.into()))
        } else {
            Err(Mistake::new(line, "A link may lead to http://, https://, a lesson's NAME.md or #hashlab."))
        }
    }

    /// Adds text in one style, with its `{{figures}}` cut out of it.
    pub(super) fn extend(
        inlines: &mut Vec<Inline>,
        style: fn(String) -> Inline,
        text: &str,
        line: u32,
    ) -> Result<(), Mistake> {
        for (index, piece) in text.split("{{").enumerate() {
            let mut rest = piece;
            if index > 0 {
                let (name, after) = piece.split_once("}}").ok_or(Mistake::new(line, "`{{` has no `}}` after it."))?;
                inlines.push(Inline::Figure(name.trim().into(), line));
                rest = after;
            }
            inlines.extend((!rest.is_empty()).then(|| style(rest.into())));
        }
        Ok(())
    }

    /// Without its style, as a title needs it.
    pub fn text(&self) -> &str {
        let (Self::Text(text)
        | Self::Strong(text)
        | Self::Emphasis(text)
        | Self::Code(text)
        | Self::Link(text, _)
        | Self::Jump(text, _)
        | Self::Figure(text, _)) = self;
        text
    }
}
