//! `nodetool`. Every report is what the one node that is asked believes, and lines that nothing here backs are left
//! out.

mod admin;
mod arguments;
mod catalog;
mod cluster;
mod format;
mod node;
mod snapshots;
mod tables;

pub(super) use arguments::{Arguments, hosts};
pub(super) use catalog::names;
pub(super) use format::{data_file, log_time};

use super::Step;
use super::words::Words;
use crate::model::{Error, ErrorKind, Now, Result};
use crate::node::{Admin, Node};
use crate::sim::{Action, Product, Settings, World};

/// One command, on one node.
struct Call<'a> {
    command: &'static str,
    arguments: &'a Arguments<'a>,
    node: &'a Node,
    now: Now,
}

/// What a command does, and what it then prints.
#[derive(Default)]
struct Effect {
    admin: Option<Admin>,
    text: String,
}

impl From<String> for Effect {
    fn from(text: String) -> Effect {
        Effect { admin: None, text }
    }
}

impl From<Admin> for Effect {
    fn from(admin: Admin) -> Effect {
        Effect { admin: Some(admin), text: String::new() }
    }
}

/// Options that say where and how to connect, and may stand anywhere.
const GLOBAL_OPTIONS: &str =
    "-h|--host= -p|--port= -u|--username= -pw|--password= -pwf|--password-file= -pp|--print-port";

/// With several hosts, the command runs on each running one in turn.
pub(super) fn run(words: &mut Words, settings: &Settings, world: &World) -> Result<Step> {
    // The launcher keeps `-D` options for the JVM.
    let words: Vec<&str> = std::iter::from_fn(|| words.next()).filter(|word| !word.starts_with("-D")).collect();
    let (name, topic) = match Arguments::parse(&words, GLOBAL_OPTIONS, true)?.plain[..] {
        [] | ["--help", ..] => ("help", None),
        [name, ref rest @ ..] => (name, rest.first().copied()),
    };
    if name == "help" {
        return Ok(Step::Print(Product::Note(catalog::help(topic)?)));
    }
    let command = catalog::find(name)?;
    let mut arguments = Arguments::parse(&words, &format!("{GLOBAL_OPTIONS} {}", command.options), false)?;
    arguments.plain.remove(0);
    command.check_count(&arguments.plain)?;

    let mut hosts = hosts(&arguments, settings, world)?;
    let several = hosts.len() > 1;
    hosts.retain(|host| !several || world.node(*host).is_some());
    let (mut actions, mut text) = (Vec::new(), String::new());
    for host in hosts {
        let call = Call {
            command: command.name,
            arguments: &arguments,
            node: world.require_jmx(host)?,
            now: world.now_on(host),
        };
        let effect = (command.run)(&call)?;
        actions.extend(effect.admin.map(|admin| Action::Admin(host, admin)));
        if several && !effect.text.is_empty() {
            text += &format!("{host}:\n");
        }
        text += &effect.text;
    }
    let text = text.strip_suffix('\n').map(String::from);
    Ok(if actions.is_empty() {
        Step::Print(text.map_or(Product::Nothing, Product::Note))
    } else {
        Step::Act(actions, text)
    })
}

/// An error as nodetool prints it, without the Java stack trace.
pub(super) fn error_text(error: &Error) -> String {
    let (kind, message) = (&error.kind, &error.message);
    const ADVICE: &str = "See 'nodetool help' or 'nodetool help <command>'.";
    match kind {
        ErrorKind::Usage => format!("nodetool: {message}\n{ADVICE}"),
        ErrorKind::NotSimulated => format!("NotSimulated: {message}"),
        _ if message.starts_with("Not enough live nodes") => {
            format!("nodetool: Unsupported operation: {message}\n{ADVICE}")
        }
        _ if message.starts_with("Failed to connect") => format!("nodetool: {message}"),
        _ if message.starts_with("The keyspace") => format!("\nError: {message}"),
        _ => format!("error: {message}"),
    }
}
