//! Lessons: Markdown with fenced scripts, cut into steps. `docs/lessons.md` is the format's reference.
//!
//! A lesson may come from a stranger, so its text is only ever data: [`Inline`] and [`Block`] can hold no markup, no
//! image, and no link but to the web or to another lesson.

mod parse;
mod prose;
#[cfg(test)]
mod tests;

use std::fmt;
use std::rc::Rc;

pub use parse::tidied;
pub use prose::{Block, Inline};

use crate::shell::Script;

/// What is wrong with a lesson, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// From 1.
    pub line: u32,
    pub message: String,
}

impl Mistake {
    pub fn new(line: u32, message: impl Into<String>) -> Mistake {
        Mistake { line, message: message.into() }
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "line {}: {}", self.line, self.message)
    }
}

/// The text of a fenced block, and the lesson's line on which it begins.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Source {
    pub text: String,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lesson {
    pub title: String,
    pub summary: Vec<Block>,
    /// Never empty.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Step {
    pub line: u32,
    pub title: String,
    /// Run unseen as the step opens.
    pub setup: Option<Source>,
    /// What is said and pointed at before the script has run or the goal is met, and after.
    pub before: Part,
    pub after: Part,
    /// The choices of a question, which is answered before the script runs.
    pub answers: Vec<Answer>,
    /// What the reader sees run: the `run` block, or a challenge's solution.
    pub script: Option<Source>,
    /// Pins what the prose claims. Only the checker runs it, on a copy of the cluster.
    pub check: Option<Source>,
    /// Makes the step a challenge, which is met when this passes on a copy of the cluster.
    pub goal: Option<Source>,
    pub hint: Vec<Inline>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Part {
    pub prose: Vec<Block>,
    pub show: Option<Source>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    pub text: Vec<Inline>,
    pub right: bool,
    /// The `expect` that would hold after the script if this were the answer.
    pub outcome: Option<Source>,
}

impl Step {
    /// Whether its set-up declares a new cluster in place of the one so far.
    pub fn starts_afresh(&self) -> bool {
        let first = self.setup.as_ref().and_then(|setup| Script::new(&setup.text).next());
        first.is_some_and(|statement| matches!(statement.command, Some("cluster" | "node")))
    }

    /// What a translation must keep: the figures of each part, the right answer, and whether there is a hint.
    fn outline(&self) -> impl PartialEq + '_ {
        let figures = [&self.before, &self.after].map(|part| {
            let names = part.figures().map(|(name, _)| name).collect();
            (part.prose.is_empty(), crate::model::sorted_set::<&str>(names))
        });
        (figures, self.answers.iter().map(|answer| answer.right).collect::<Vec<_>>(), self.hint.is_empty())
    }
}

impl Part {
    /// The names between `{{` and `}}`, each with its line.
    pub fn figures(&self) -> impl Iterator<Item = (&str, u32)> {
        self.prose.iter().flat_map(Block::inlines).filter_map(|inline| match inline {
            Inline::Figure(name, line) => Some((name.as_str(), *line)),
            _ => None,
        })
    }
}

impl Lesson {
    pub const MAX_BYTES: usize = 256 << 10;

    /// Whether a Markdown file is meant as a lesson, which is when it has a `setup` block of its own.
    pub fn is_lesson(text: &str) -> bool {
        // Most texts are scripts, for which the Markdown parser need not run.
        text.contains("```setup") && parse::has_setup(text)
    }

    pub fn parse(text: &str) -> Result<Lesson, Mistake> {
        let lesson = parse::read(text)?;
        for step in &lesson.steps {
            let rights: Vec<_> = step.answers.iter().filter(|answer| answer.right).collect();
            let problem = match (&step.script, &step.goal, &rights[..]) {
                (None, Some(_), _) => "A challenge needs a `solution` block.",
                (_, Some(_), _) if step.hint.is_empty() => "A challenge needs a hint, on a line that begins with `>`.",
                (_, None, _) if !step.hint.is_empty() => "Only a challenge has a hint. This step has no `goal` block.",
                (None, ..) if step.after != Part::default() => "Nothing can follow `---` in a step that runs nothing.",
                _ if step.answers.is_empty() => continue,
                (None, ..) | (_, Some(_), _) => "A question needs a `run` block, which settles it.",
                (.., [Answer { outcome: Some(_), .. }]) => continue,
                (.., [_]) => "The right answer must end with the `expect …` that proves it.",
                _ => "A question needs exactly one answer marked [x].",
            };
            return Err(Mistake::new(step.line, problem));
        }
        Ok(lesson)
    }

    /// This lesson in the words of a translation, which has the same steps and no fenced blocks.
    pub fn translated(&self, text: &str) -> Result<Rc<Lesson>, Mistake> {
        let mut words = parse::read(text)?;
        if words.steps.len() != self.steps.len() {
            let (found, wanted) = (words.steps.len(), self.steps.len());
            return Err(Mistake::new(1, format!("The translation has {found} steps, and the lesson {wanted}.")));
        }
        for (step, original) in words.steps.iter_mut().zip(&self.steps) {
            let blocks = [&step.setup, &step.script, &step.check, &step.goal, &step.before.show, &step.after.show];
            if let Some(block) = blocks.into_iter().flatten().next() {
                return Err(Mistake::new(
                    block.line,
                    "A translation shares the lesson's scripts, and has none itself.",
                ));
            } else if step.outline() != original.outline() {
                let title = &original.title;
                let message = format!("The parts, figures, answers or hint differ from those of the step '{title}'.");
                return Err(Mistake::new(step.line, message));
            }
            let Step { title, mut before, mut after, answers, hint, .. } = std::mem::take(step);
            (before.show, after.show) = (original.before.show.clone(), original.after.show.clone());
            *step = Step { title, before, after, answers, hint, ..original.clone() };
        }
        Ok(Rc::new(words))
    }
}
