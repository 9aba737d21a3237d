//! A dialog's form: some fields, and the script that they come to.

use std::rc::Rc;

use super::words::clipped;

/// The most lines of a script that are shown, and the most of each.
const SHOWN: (usize, usize) = (280, 140);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldId {
    Datacenters,
    Nodes,
    Racks,
    Tokens,
    Factor,
    Partitioner,
    Pasted,
    Fault,
    Target,
    Pause,
    Delay,
    Skew,
    Verb,
    Share,
    Link,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// A whole number from 1 to this.
    Number(u32),
    /// Values, each with its label.
    Choice(Vec<(String, String)>),
    Pasted,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub id: FieldId,
    pub label: &'static str,
    pub value: Rc<str>,
    pub input: Input,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sheet {
    pub title: &'static str,
    pub fields: Vec<Field>,
    /// Or what is wrong with the fields.
    pub script: Result<String, String>,
    pub remark: String,
    pub submit: &'static str,
}

/// What has been entered, which is kept from one opening to the next.
#[derive(Clone, Debug, Default)]
pub struct Entries(Vec<(FieldId, Rc<str>)>);

impl Entries {
    pub fn set(&mut self, id: FieldId, value: &str) {
        self.0.retain(|(other, _)| *other != id);
        self.0.push((id, value.into()));
    }

    pub fn get(&self, id: FieldId) -> Option<&Rc<str>> {
        self.0.iter().find(|(other, _)| *other == id).map(|(_, value)| value)
    }
}

/// Adds fields to a form one by one, giving the value of each.
pub(super) struct Form<'a> {
    pub entries: &'a Entries,
    pub fields: Vec<Field>,
}

impl Form<'_> {
    pub fn field(&mut self, id: FieldId, label: &'static str, default: &str, input: Input) -> Rc<str> {
        let is_offered = |value: &&Rc<str>| match &input {
            Input::Choice(choices) => choices.iter().any(|(offered, _)| **offered == ***value),
            _ => true,
        };
        let value = self.entries.get(id).filter(is_offered).map_or_else(|| default.into(), Rc::clone);
        self.fields.push(Field { id, label, value: value.clone(), input });
        value
    }

    pub fn number(&mut self, id: FieldId, label: &'static str, default: &str, most: u32) -> Result<u32, String> {
        let number = self.field(id, label, default, Input::Number(most)).trim().parse().ok();
        number
            .filter(|number| (1..=most).contains(number))
            .ok_or_else(|| t!("{label}: give a whole number from 1 to {most}.", label, most))
    }

    /// The first is the default.
    pub fn choice(&mut self, id: FieldId, label: &'static str, choices: Vec<(String, String)>) -> Rc<str> {
        let default = choices.first().map(|(value, _)| value.clone()).unwrap_or_default();
        self.field(id, label, &default, Input::Choice(choices))
    }

    /// Among values that are their own labels, given with spaces between.
    pub fn word(&mut self, id: FieldId, label: &'static str, default: &str, words: &str) -> Rc<str> {
        self.field(id, label, default, Input::Choice(words.split(' ').map(|word| (word.into(), word.into())).collect()))
    }
}

impl Sheet {
    /// The script without the ends of its long lines, which thousands of tokens can make.
    pub fn preview(script: &str) -> String {
        script.lines().take(SHOWN.0).map(|line| clipped(line, SHOWN.1)).collect::<Vec<_>>().join("\n")
    }
}
