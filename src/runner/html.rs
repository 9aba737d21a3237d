//! Finds the embeds and the runnable blocks of a page, as static/loader/code.js finds them in the browser.

use std::collections::BTreeMap;

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

pub const ELEMENT: &str = "ringside-cluster";
/// The first line of a runnable block, before the id of its cluster.
const RUN: &str = "-- @run";
/// The classes of the line numbers that highlighters put inside a block.
const LINE_NUMBERS: [&str; 2] = ["linenos", "lineno"];

/// Script text, and the line of the file on which each of its lines begins.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Excerpt {
    pub text: String,
    pub lines: Vec<usize>,
}

#[derive(Debug, Default)]
pub struct Embed {
    pub line: usize,
    pub attributes: BTreeMap<String, String>,
    /// The text of its `<script>`, its `<pre>` and itself. The first that it has is its script.
    texts: [Option<Excerpt>; 3],
}

#[derive(Debug)]
pub struct Block {
    /// The id of its cluster, if it names one.
    pub target: Option<String>,
    /// How many embeds come before it.
    pub after: usize,
    pub script: Excerpt,
}

#[derive(Debug, Default)]
pub struct Page {
    pub embeds: Vec<Embed>,
    pub blocks: Vec<Block>,
}

impl Excerpt {
    fn at(line: usize) -> Excerpt {
        Excerpt { text: String::new(), lines: vec![line] }
    }

    fn push(&mut self, text: &str, line: usize) {
        self.text.push_str(text);
        self.lines.extend((1..=text.matches('\n').count()).map(|breaks| line + breaks));
    }

    /// Where one of the script's lines, counted from 1, is in the file.
    pub fn place(&self, line: u32) -> usize {
        self.lines.get(line as usize - 1).copied().unwrap_or(line as usize)
    }
}

impl Embed {
    pub fn script(&self) -> Excerpt {
        self.texts.iter().flatten().next().cloned().unwrap_or_default()
    }

    /// Whether its script is raw HTML with a blank line inside, which most kinds of Markdown break apart.
    pub fn has_blank_line(&self) -> bool {
        let is_code_block = self.texts[0].is_none() && self.texts[1].is_some();
        !is_code_block && self.script().text.trim().lines().any(|line| line.trim().is_empty())
    }
}

impl Page {
    pub fn read(html: &str) -> Page {
        let breaks: Vec<usize> = html.match_indices('\n').map(|(offset, _)| offset).collect();
        let line = |offset: usize| breaks.partition_point(|&earlier| earlier < offset) + 1;
        let mut emitter = DefaultEmitter::<usize>::new_with_span();
        emitter.naively_switch_states(true);
        let mut reader = Reader::default();
        for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
            match token {
                Token::StartTag(tag) => reader.open(&tag, line(tag.span.start), line(tag.span.end)),
                Token::EndTag(tag) => reader.close(&String::from_utf8_lossy(&tag.name)),
                Token::String(text) => reader.text(&String::from_utf8_lossy(&text.value), line(text.span.start)),
                _ => {}
            }
        }
        reader.close(ELEMENT);
        reader.page
    }

    /// The embed that a block runs on: the one it names, else the nearest before it, else the first.
    pub fn embed_of(&self, block: &Block) -> Option<usize> {
        match &block.target {
            Some(id) => self.embeds.iter().position(|embed| embed.attributes.get("id") == Some(id)),
            None => (!self.embeds.is_empty()).then(|| block.after.saturating_sub(1)),
        }
    }
}

/// The elements that are open at a point in the page.
#[derive(Default)]
struct Reader {
    page: Page,
    embed: Option<Embed>,
    /// A `<script>` or `<pre>`.
    code: Option<Excerpt>,
    in_line_number: bool,
}

impl Reader {
    fn open(&mut self, tag: &StartTag<usize>, first_line: usize, last_line: usize) {
        let owned = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let attributes: BTreeMap<_, _> =
            tag.attributes.iter().map(|(name, value)| (owned(name), owned(&value.value))).collect();
        match owned(&tag.name).as_str() {
            ELEMENT => {
                self.close(ELEMENT);
                let texts = [None, None, Some(Excerpt::at(last_line))];
                self.embed = Some(Embed { line: first_line, attributes, texts });
                // MDX allows this.
                if tag.self_closing {
                    self.close(ELEMENT);
                }
            }
            "script" | "pre" => self.code = Some(Excerpt::at(last_line)),
            "br" => self.code.iter_mut().for_each(|code| {
                code.text.push('\n');
                code.lines.push(last_line);
            }),
            "span" => {
                let classes = attributes.get("class").map_or("", String::as_str);
                self.in_line_number = classes.split(' ').any(|class| LINE_NUMBERS.contains(&class));
            }
            _ => {}
        }
    }

    fn close(&mut self, name: &str) {
        self.in_line_number = false;
        match (name, &mut self.embed) {
            (ELEMENT, _) => self.page.embeds.extend(self.embed.take()),
            ("script", Some(embed)) => embed.texts[0] = embed.texts[0].take().or(self.code.take()),
            // The last, because a table of line numbers comes first.
            ("pre", Some(embed)) => embed.texts[1] = self.code.take(),
            ("script", None) => self.code = None,
            ("pre", None) => {
                let after = self.page.embeds.len();
                self.page.blocks.extend(self.code.take().and_then(|script| block(script, after)));
            }
            _ => {}
        }
    }

    fn text(&mut self, text: &str, line: usize) {
        let own = self.embed.as_mut().and_then(|embed| embed.texts[2].as_mut());
        if let Some(excerpt) = self.code.as_mut().or(own).filter(|_| !self.in_line_number) {
            excerpt.push(text, line);
        }
    }
}

fn block(script: Excerpt, after: usize) -> Option<Block> {
    let rest = script.text.trim_start().lines().next()?.strip_prefix(RUN)?;
    let target = rest.split_whitespace().next().map(String::from);
    let is_marked = rest.is_empty() || rest.starts_with(char::is_whitespace);
    is_marked.then_some(Block { target, after, script })
}
