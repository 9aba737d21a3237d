//! The script language: text in, actions and printed results out. `docs/script.md` is its reference.
//!
//! The shell never changes the world. It turns a statement into a [`Step`], which either prints something found by
//! looking or names the actions to take, and turns their outcome into a [`Record`].

mod assist;
mod clients;
mod cluster;
mod copy;
mod cqlsh;
mod expect;
mod faults;
mod files;
mod nodetool;
mod passwords;
mod record;
mod scan;
mod script;
mod sstabledump;
mod steps;
mod task;
mod topology;
mod words;
mod workloads;

use std::rc::Rc;

pub use assist::{Completion, Style, highlight};
pub use cluster::{declare, is_declaration};
pub use expect::measure;
pub use files::{Files, MAX_FILE_BYTES, MemoryFiles, NamedText};
#[cfg(not(target_arch = "wasm32"))]
pub use files::{LocalFiles, read_text};
pub use record::{Failure, Record};
pub use script::{Script, Statement, is_unfinished};
pub use steps::{ScriptStep, split_steps};
pub use task::{Next, Task};
pub use topology::Topology;

use crate::check::History;
use crate::model::{Error, Result};
use crate::sim::{Action, Product, Settings, World};
use expect::Results;
use words::Words;

/// What a statement comes to.
#[derive(Clone, Debug)]
pub enum Step {
    /// It only looked.
    Print(Product),
    /// Actions to take one after another, until one fails, and a line to print if the last has nothing to show.
    Act(Vec<Action>, Option<String>),
    /// An action, whose outcome goes to the task.
    Drive(Action, Task),
    /// These statements come next.
    Include(Script),
    /// Wait for the statements that were started with `&`.
    Collect,
}

impl From<Action> for Step {
    fn from(action: Action) -> Step {
        Step::Act(vec![action], None)
    }
}

/// What a person at the console has set up, as opposed to the state of the world.
#[derive(Clone, Debug)]
pub struct Shell {
    setup: Setup,
    results: Results,
    pub files: Rc<dyn Files>,
}

/// The part of the shell that bears on what a statement does.
#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    /// The client that statements go through.
    client: Rc<str>,
    expand: bool,
    tracing: bool,
}

impl Default for Setup {
    fn default() -> Setup {
        Setup { client: Settings::DEFAULT_NAME.into(), expand: false, tracing: false }
    }
}

impl Default for Shell {
    fn default() -> Shell {
        Shell { setup: Setup::default(), results: Results::default(), files: Rc::new(MemoryFiles::default()) }
    }
}

impl Shell {
    pub fn setup(&self) -> Setup {
        self.setup.clone()
    }

    pub fn restore(&mut self, setup: Setup) {
        self.setup = setup;
    }

    /// Whether CQL would go through this client, and do no more than that.
    pub fn sends_plainly_through(&self, client: &str) -> bool {
        *self.setup.client == *client && !self.setup.tracing
    }

    /// The settings of the current client.
    pub fn settings<'a>(&self, world: &'a World) -> &'a Rc<Settings> {
        &world.client(&self.setup.client).unwrap_or(&world.clients()[0]).settings
    }

    /// As cqlsh shows it: `cqlsh> ` or `cqlsh:demo> `.
    pub fn prompt(&self, world: &World) -> String {
        self.settings(world).keyspace.as_ref().map_or("cqlsh> ".into(), |keyspace| format!("cqlsh:{keyspace}> "))
    }

    pub fn interpret(&mut self, statement: &Statement, world: &World, history: &History) -> Result<Step> {
        let settings = self.settings(world);
        let Some(command) = statement.command else {
            return self.cql(statement, world);
        };
        let words = &mut Words::after_command(command, &statement.text);
        let step = match command {
            "cluster" | "node" => {
                Err(Error::usage(format!("`{command}` must come before all else. Use `add` to join a node now.")))
            }
            "@" => Err(Error::usage("A line that begins with @ belongs in a saved run, which must be opened whole.")),
            "config" => cluster::config(words, world),
            "add" => cluster::add(words, world),
            "run" | "skip" | "settle" | "until" => cluster::pass_time(command, words),
            "wait" => Ok(Step::Collect),
            "client" => self.switch_client(words, world),
            "via" => clients::via(words, settings, world),
            "peek" => clients::peek(words, settings, world),
            "traffic" => workloads::traffic(words, settings, world),
            "fill" => workloads::fill(words, settings, world),
            "expect" => self.results.expect(words, world),
            "check" => expect::check_history(history, world),
            "nodetool" => nodetool::run(words, settings, world),
            "sstabledump" => sstabledump::dump(words, settings, world),
            "cqlsh" => cqlsh::connect(statement, words, settings, world),
            "copy" => return copy::start(&statement.text, settings, &*self.files, world),
            _ if cqlsh::COMMANDS.contains(&command) => self.cqlsh(command, statement, words, world),
            _ => faults::interpret(command, words, settings, world),
        }?;
        words.finish().map(|()| step)
    }

    /// Errors that no `expect` has claimed, and expectations that failed.
    pub fn failures(&self) -> &[Rc<Record>] {
        &self.results.failures
    }
}
