//! Turns Markdown into as much HTML as `check` needs, with everything on the line where it was.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use super::html::ELEMENT;

/// What opens one of MkDocs' admonitions or tabs, whose indented content is Markdown and not code.
const CONTAINERS: [&str; 5] = ["!!! ", "??? ", "???+ ", "=== ", "===+ "];

/// Raw HTML stays, code becomes `<pre>`, and the rest goes. With `samples`, a block of HTML code counts as raw.
pub fn to_html(markdown: &str, samples: bool) -> String {
    let source = unnest(markdown);
    let mut html = Html { source: &source, text: String::new(), done: 0, in_embed: false };
    // Inside a code block, whether it is raw HTML, which MyST writes so.
    let (mut raw, mut in_embed) = (None, false);
    for (event, range) in Parser::new(&source).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                raw = Some(info.starts_with("{raw}") || samples && &*info == "html");
                html.put(range.start..range.start, if raw == Some(true) { "" } else { "<pre>" });
                in_embed = std::mem::take(&mut html.in_embed);
            }
            Event::End(TagEnd::CodeBlock) if raw.is_some() => {
                html.put(range.end..range.end, if raw.take() == Some(true) { "" } else { "</pre>" });
                html.in_embed |= in_embed;
            }
            Event::Text(text) if raw == Some(false) => {
                html.put(range, &text.replace('&', "&amp;").replace('<', "&lt;"))
            }
            Event::Text(text) if raw == Some(true) => html.put_markup(range, &text),
            Event::Html(text) | Event::InlineHtml(text) => html.put_markup(range, &text),
            _ => {}
        }
    }
    html.text
}

struct Html<'a> {
    source: &'a str,
    text: String,
    /// How much of the source has been dealt with.
    done: usize,
    /// An embed is open, so what looks like prose is its script.
    in_embed: bool,
}

impl Html<'_> {
    fn put(&mut self, range: Range<usize>, text: &str) {
        let skipped = self.source.get(self.done..range.start).unwrap_or_default();
        // The marks of a quotation, or an indent, lie between the lines of HTML or code.
        let is_script = self.in_embed && skipped.contains(char::is_alphanumeric);
        self.text.extend(skipped.chars().filter(|&c| is_script || c == '\n'));
        self.text.push_str(text);
        self.done = range.end;
    }

    fn put_markup(&mut self, range: Range<usize>, text: &str) {
        self.put(range, text);
        if let Some(name) = text.rfind(ELEMENT).filter(|&name| text[..name].ends_with(['<', '/'])) {
            self.in_embed = text[..name].ends_with('<') && !text[name..].contains("/>");
        }
    }
}

fn unnest(markdown: &str) -> String {
    let (mut text, mut depth) = (String::new(), 0);
    for line in markdown.lines() {
        let indent = line.len() - line.trim_start_matches(' ').len();
        if indent < line.len() {
            depth = depth.min(indent / 4);
        }
        let line = &line[indent.min(4 * depth)..];
        let opens = CONTAINERS.iter().any(|mark| line.starts_with(mark));
        depth += usize::from(opens);
        text.extend([if opens { "" } else { line }, "\n"]);
    }
    text
}
