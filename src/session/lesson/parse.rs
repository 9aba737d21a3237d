//! From the Markdown parser's events to steps. Whatever a step could not show is refused, never dropped.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::{Answer, Block, Inline, Lesson, Mistake, Part, Source, Step};
use crate::shell::{Script, is_unfinished};

const MAX_STEPS: usize = 100;
/// In one block that the reader sees run.
const MAX_STATEMENTS: usize = 100;
/// Of a step's figures, and of the lines of a `show` block. All of them are worked out between two frames.
const MAX_SHOWN: usize = 20;

type Result<T> = std::result::Result<T, Mistake>;

struct Events<'a> {
    /// Last first.
    events: Vec<(Event<'a>, Range<usize>)>,
    line_ends: Vec<usize>,
    /// Of the event last taken.
    line: u32,
}

impl<'a> Events<'a> {
    fn new(text: &'a str) -> Events<'a> {
        let mut events: Vec<_> = Parser::new_ext(text, Options::ENABLE_TASKLISTS).into_offset_iter().collect();
        events.reverse();
        Events { events, line_ends: text.match_indices('\n').map(|(at, _)| at).collect(), line: 1 }
    }

    fn next(&mut self) -> Option<Event<'a>> {
        let (event, range) = self.events.pop()?;
        self.line = self.line_ends.partition_point(|&end| end < range.start) as u32 + 1;
        Some(event)
    }

    fn mistake(&self, message: &str) -> Mistake {
        Mistake::new(self.line, message)
    }

    /// The text of a code or HTML block, through its end.
    fn verbatim(&mut self) -> String {
        let mut whole = String::new();
        while let Some(Event::Text(text) | Event::Html(text)) = self.next() {
            whole.push_str(&text);
        }
        whole
    }

    /// The words up to the end of the heading, paragraph, item or quote just begun, and a task's mark if it has one.
    fn inlines(&mut self, end: TagEnd) -> Result<(Vec<Inline>, Option<bool>)> {
        let (mut inlines, mut mark, mut text, mut line) = (Vec::new(), None, String::new(), self.line);
        let (mut styles, mut link) = (Vec::<fn(String) -> Inline>::new(), None::<String>);
        while let Some(event) = self.next() {
            match (&event, &link) {
                (Event::Text(more), _) | (Event::Code(more), Some(_)) => text.push_str(more),
                // Chinese puts no space where a line was wrapped.
                (Event::SoftBreak, _) if text.ends_with(|last| last >= '\u{2e80}') => {}
                (Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::Paragraph), _)
                    if event != Event::End(end) =>
                {
                    text.push(' ');
                }
                (Event::Start(Tag::Paragraph), _) => {}
                (Event::InlineHtml(html), _) if is_comment(html) => {}
                (
                    Event::Start(Tag::Strong | Tag::Emphasis) | Event::End(TagEnd::Strong | TagEnd::Emphasis),
                    Some(_),
                ) => {}
                (Event::End(TagEnd::Link), Some(address)) => {
                    inlines.push(Inline::link(std::mem::take(&mut text), address, self.line)?);
                    link = None;
                }
                _ => {
                    let style = styles.last().copied().unwrap_or(Inline::Text);
                    Inline::extend(&mut inlines, style, &std::mem::take(&mut text), line)?;
                    line = self.line;
                    match event {
                        Event::End(tag) if tag == end => break,
                        Event::Code(code) => inlines.push(Inline::Code(code.to_string())),
                        Event::TaskListMarker(ticked) => mark = Some(ticked),
                        Event::Start(Tag::Strong) => styles.push(Inline::Strong),
                        Event::Start(Tag::Emphasis) => styles.push(Inline::Emphasis),
                        Event::End(TagEnd::Strong | TagEnd::Emphasis) => _ = styles.pop(),
                        Event::Start(Tag::Link { dest_url, .. }) => link = Some(dest_url.to_string()),
                        Event::Start(Tag::Image { .. }) => return Err(self.mistake("A lesson cannot have images.")),
                        Event::InlineHtml(_) => return Err(self.mistake(NO_HTML)),
                        _ => return Err(self.mistake("A list item or a hint can hold only sentences.")),
                    }
                }
            }
        }
        Ok((inlines, mark))
    }

    /// As [`Events::inlines`], for a place where nothing has been read from the run.
    fn without_figures(&mut self, end: TagEnd) -> Result<Vec<Inline>> {
        let (inlines, _) = self.inlines(end)?;
        refuse_figures(inlines.iter())?;
        Ok(inlines)
    }

    fn title(&mut self, level: HeadingLevel) -> Result<String> {
        Ok(self.without_figures(TagEnd::Heading(level))?.iter().map(Inline::text).collect())
    }
}

const NO_HTML: &str = "A lesson cannot have HTML. To show `<`, put it in backticks or write `\\<`.";

fn is_comment(html: &str) -> bool {
    html.trim().strip_prefix("<!--").and_then(|rest| rest.split_once("-->")).is_some_and(|(_, after)| after.is_empty())
}

fn refuse_figures<'a>(mut inlines: impl Iterator<Item = &'a Inline>) -> Result<()> {
    inlines.try_for_each(|inline| match inline {
        Inline::Figure(_, line) => Err(Mistake::new(*line, "A {{figure}} can stand only in a step's own prose.")),
        _ => Ok(()),
    })
}

/// A step as it is being read. What comes before the first one is read as a step too.
#[derive(Default)]
struct Draft {
    step: Step,
    is_after: bool,
    solved: bool,
}

impl Draft {
    fn part(&mut self) -> &mut Part {
        if self.is_after { &mut self.step.after } else { &mut self.step.before }
    }

    fn fenced(&mut self, kind: &str, source: Source) -> Result<()> {
        let refuse = |message: String| Err(Mistake::new(source.line - 1, message));
        let slot = match kind {
            "setup" => &mut self.step.setup,
            "show" if source.text.lines().count() > MAX_SHOWN => {
                return refuse(format!("A `show` block can have {MAX_SHOWN} lines."));
            }
            "show" => &mut self.part().show,
            "check" => &mut self.step.check,
            "goal" => &mut self.step.goal,
            "run" | "solution" if Script::new(&source.text).nth(MAX_STATEMENTS).is_some() => {
                return refuse(format!("A `{kind}` block can have {MAX_STATEMENTS} statements. Use `fill` for more."));
            }
            "run" | "solution" => {
                (self.is_after, self.solved) = (true, kind == "solution");
                &mut self.step.script
            }
            "" | "text" | "cql" | "sql" | "yaml" => {
                self.part().prose.push(Block::Listing(source.text.trim_end().into()));
                return Ok(());
            }
            _ => {
                let known = "setup, run, show, check, goal and solution, or text for one that is only shown";
                return refuse(format!("There is no `{kind}` block. There are {known}."));
            }
        };
        if slot.is_some() {
            return refuse(format!("There is no room for another `{kind}` block here. Begin a step with `##`."));
        } else if kind != "show" && is_unfinished(&source.text) {
            return refuse("The block's last statement does not end. Is a `;` or a quote missing?".into());
        }
        *slot = Some(source);
        Ok(())
    }

    /// A list of tasks is a question's answers, and any other is prose.
    fn list(&mut self, numbered: bool, events: &mut Events) -> Result<()> {
        let mut items = Vec::new();
        while let Some(Event::Start(Tag::Item)) = events.next() {
            let line = events.line;
            let (mut text, mark) = events.inlines(TagEnd::Item)?;
            let Some(right) = mark else {
                items.push(text);
                continue;
            };
            if self.is_after {
                return Err(Mistake::new(line, "A question must come before the `run` block."));
            }
            refuse_figures(text.iter())?;
            text.pop_if(|last| last.text().trim().is_empty());
            let outcome = text.pop_if(|last| matches!(last, Inline::Code(code) if code.starts_with("expect ")));
            let outcome = outcome.map(|code| Source { text: code.text().into(), line });
            self.step.answers.push(Answer { text, right, outcome });
        }
        self.part().prose.extend((!items.is_empty()).then_some(Block::List(numbered, items)));
        Ok(())
    }

    fn finish(self) -> Result<Step> {
        if self.step.script.is_some() && self.solved != self.step.goal.is_some() {
            return Err(Mistake::new(self.step.line, "A step has either a `run` block, or a `goal` and a `solution`."));
        } else if let Some((_, line)) = self.step.before.figures().chain(self.step.after.figures()).nth(MAX_SHOWN) {
            return Err(Mistake::new(line, format!("A step can have {MAX_SHOWN} figures.")));
        }
        Ok(self.step)
    }
}

/// A page with plain line ends. A no-break space after `#`, which is easily typed on a Mac, would hide a heading.
pub fn tidied(text: &str) -> String {
    let lines = format!("\n{}", text.trim_start_matches('\u{feff}')).replace("\r\n", "\n").replace('\r', "\n");
    lines.replace("\n#\u{a0}", "\n# ").replace("\n##\u{a0}", "\n## ").split_off(1)
}

pub(super) fn has_setup(text: &str) -> bool {
    let is_setup = |event: &Event| matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) if &**info == "setup");
    Events::new(&tidied(text)).events.iter().any(|(event, _)| is_setup(event))
}

pub(super) fn read(text: &str) -> Result<Lesson> {
    if text.len() > Lesson::MAX_BYTES {
        return Err(Mistake::new(1, format!("A lesson can be at most {} KiB long.", Lesson::MAX_BYTES >> 10)));
    }
    let text = tidied(text);
    let (events, mut steps, mut draft) = (&mut Events::new(&text), Vec::new(), Draft::default());
    while let Some(event) = events.next() {
        let line = events.line;
        match event {
            Event::Start(Tag::HtmlBlock) if is_comment(&events.verbatim()) => {}
            Event::Start(Tag::Heading { level: level @ HeadingLevel::H1, .. }) if draft.step.line == 0 => {
                (draft.step.line, draft.step.title) = (line, events.title(level)?);
            }
            _ if draft.step.line == 0 => break,
            Event::Start(Tag::Heading { .. }) if steps.len() == MAX_STEPS => {
                return Err(events.mistake(&format!("A lesson can have at most {MAX_STEPS} steps.")));
            }
            Event::Start(Tag::Heading { level: level @ HeadingLevel::H2, .. }) => {
                steps.push(std::mem::take(&mut draft).finish()?);
                (draft.step.line, draft.step.title) = (line, events.title(level)?);
            }
            Event::Start(Tag::Heading { .. }) => {
                return Err(events.mistake("A lesson has one `#` heading, and a `##` heading for each step."));
            }
            Event::Start(Tag::Paragraph) => {
                draft.part().prose.push(Block::Paragraph(events.inlines(TagEnd::Paragraph)?.0));
            }
            Event::Start(Tag::List(first)) => draft.list(first.is_some(), events)?,
            Event::Start(Tag::BlockQuote(_)) => {
                draft.step.hint.extend(events.without_figures(TagEnd::BlockQuote(None))?)
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                let kind = if let CodeBlockKind::Fenced(info) = &kind { info } else { "" };
                draft.fenced(kind, Source { text: events.verbatim(), line: line + 1 })?;
            }
            Event::Rule => draft.is_after = true,
            _ => return Err(Mistake::new(line, NO_HTML)),
        }
    }
    steps.push(draft.finish()?);
    assemble(steps)
}

/// Takes the title, the summary and the first set-up from what came before the first step.
fn assemble(mut steps: Vec<Step>) -> Result<Lesson> {
    let Step { line, title, setup, before: Part { prose: summary, show }, after, answers, script, check, goal, hint } =
        steps.remove(0);
    let is_plain = [show, script, check, goal].iter().all(Option::is_none) && answers.is_empty() && hint.is_empty();
    let problem = match steps.first_mut() {
        _ if line == 0 => "A lesson begins with its title, as in `# Hinted handoff`.",
        None => "A lesson needs at least one step, which begins with `##`.",
        _ if !is_plain || after != Part::default() => {
            "Only a summary and a `setup` block can come before the first step."
        }
        Some(first) if first.setup.is_some() && setup.is_some() => {
            "The first step is set up by the lesson's own block."
        }
        Some(first) => {
            refuse_figures(summary.iter().flat_map(Block::inlines))?;
            first.setup = first.setup.take().or(setup);
            return Ok(Lesson { title, summary, steps });
        }
    };
    Err(Mistake::new(line.max(1), problem))
}
