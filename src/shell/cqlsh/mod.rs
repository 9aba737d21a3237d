//! cqlsh's own commands, and how it prints results and errors.

mod connect;
mod errors;
mod help;
mod print;
mod table;
mod trace;

use std::rc::Rc;

pub(super) use connect::connect;
pub(super) use errors::python_string;
pub(super) use help::topics;
pub(super) use print::print;
pub(super) use trace::Trace;

use super::files::failure;
use super::scan::{among, first_word};
use super::task::{Task, Work};
use super::words::{Words, string_value};
use super::{Shell, Statement, Step};
use crate::model::{Consistency, Error, Result};
use crate::sim::{Action, Product, Settings, World};

const DEFAULT_PAGE_SIZE: u32 = 100;

pub(super) const COMMANDS: [&str; 16] = [
    "?",
    "capture",
    "clear",
    "cls",
    "consistency",
    "exit",
    "expand",
    "help",
    "history",
    "login",
    "paging",
    "quit",
    "serial",
    "show",
    "source",
    "tracing",
];

fn note(text: String) -> Step {
    Step::Print(Product::Note(text))
}

fn configure(settings: Settings, reply: String) -> Step {
    Step::Act(vec![Action::Configure(Rc::new(settings))], Some(reply))
}

impl Shell {
    pub(super) fn cql(&self, statement: &Statement, world: &World) -> Result<Step> {
        let text = crate::cql::conceal_passwords(&statement.text, world.seed())?
            .map_or_else(|| statement.text.clone(), Rc::from);
        let action = Action::Cql { client: self.settings(world).name.clone(), text: text.clone() };
        if self.setup.tracing && among(&["use", "desc", "describe"], first_word(&statement.text)).is_none() {
            return Ok(Step::Drive(action, Task(Box::new(Work::Trace(Trace::new(text))))));
        }
        Ok(action.into())
    }

    pub(super) fn cqlsh(
        &mut self,
        command: &str,
        statement: &Statement,
        words: &mut Words,
        world: &World,
    ) -> Result<Step> {
        let values: Vec<String> = std::iter::from_fn(|| words.next_as_written().map(string_value)).collect();
        let arguments: Vec<&str> = values.iter().map(String::as_str).collect();
        let settings = self.settings(world);
        let step = match (command, &arguments[..]) {
            ("consistency", level) => consistency(false, level, settings),
            ("serial", [word, level @ ..]) if word.eq_ignore_ascii_case("consistency") => {
                consistency(true, level, settings)
            }
            ("expand", state) => switch("EXPAND", &mut self.setup.expand, state).map(note),
            ("tracing", state) => switch("TRACING", &mut self.setup.tracing, state).map(note),
            ("paging", state) => paging(state, settings),
            ("show", what) => connect::show(what, settings, world)?.map(note),
            ("source", [file]) if statement.text.contains(['\'', '‘']) => Some(self.source(file, statement)?),
            ("help" | "?", topic) => Some(note(help::help(topic))),
            ("login", [user, password @ ..]) if password.len() < 2 => {
                let credentials = super::clients::credentials(Some(user), password.first().copied(), world)?;
                Some(
                    Action::Connect(Rc::new(Settings {
                        credentials,
                        contact_points: Vec::new(),
                        ..Settings::clone(settings)
                    }))
                    .into(),
                )
            }
            // Scripts copied from tutorials leave cqlsh to run nodetool.
            ("exit" | "quit" | "clear" | "cls", []) => Some(Step::Print(Product::Nothing)),
            ("capture", []) => Some(note("Currently not capturing query output.".into())),
            ("capture" | "history", _) => {
                return Err(Error::not_simulated(format!("{} is not simulated.", command.to_ascii_uppercase())));
            }
            _ => None,
        };
        step.ok_or_else(|| Error::usage(format!("Improper {} command.", first_word(&statement.text))))
    }

    fn source(&self, name: &str, statement: &Statement) -> Result<Step> {
        if statement.sources.iter().flatten().any(|open| **open == *name) {
            return Err(Error::limit("A file cannot SOURCE itself."));
        }
        let unreadable = |error| failure(&format!("Could not open {}", python_string(name)), &error);
        statement.nested(&self.files.read(name).map_err(unreadable)?, Some(name)).map(Step::Include)
    }
}

fn consistency(serial: bool, arguments: &[&str], current: &Settings) -> Option<Step> {
    let mut settings = current.clone();
    let (level, name, title) = if serial {
        (&mut settings.serial_consistency, "serial consistency", "Serial consistency")
    } else {
        (&mut settings.consistency, "consistency", "Consistency")
    };
    let [word] = arguments else {
        return arguments.is_empty().then(|| note(format!("Current {name} level is {level}.")));
    };
    *level = Consistency::parse(word).filter(|level| !serial || level.is_serial())?;
    let reply = format!("{title} level set to {level}.");
    Some(configure(settings, reply))
}

fn switch(name: &str, state: &mut bool, arguments: &[&str]) -> Option<String> {
    let word = |on: bool| if on { "ON" } else { "OFF" };
    let [wanted] = arguments else { return arguments.is_empty().then(|| format!("{name} is {}", word(*state))) };
    let on = among(&["on", "off"], wanted)? == "on";
    Some(format!("{name} {} {}", if std::mem::replace(state, on) == on { "is already" } else { "set to" }, word(on)))
}

fn paging(arguments: &[&str], current: &Settings) -> Option<Step> {
    let mut on = current.page_size.is_some();
    let (page_size, line) = match arguments {
        [size] if size.parse::<u32>().is_ok() => (size.parse().ok().filter(|size| *size > 0), None),
        _ => {
            let line = switch("PAGING", &mut on, arguments)?;
            (on.then(|| current.page_size.unwrap_or(DEFAULT_PAGE_SIZE)), Some(line))
        }
    };
    let size = (page_size.is_some() || line.is_none()).then(|| format!("Page size: {}", page_size.unwrap_or(0)));
    let reply = line.into_iter().chain(size).collect::<Vec<_>>().join("\n");
    Some(if page_size == current.page_size {
        note(reply)
    } else {
        configure(Settings { page_size, ..current.clone() }, reply)
    })
}
