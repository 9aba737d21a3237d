//! cqlsh's own commands, and how it prints results and errors.

use std::rc::Rc;

use super::words::Words;
use super::{Statement, Step};
use crate::model::{Consistency, Error, ErrorKind, Result};
use crate::sim::{Action, Outcome, Product, Settings, World};

/// `CONSISTENCY` and `SERIAL CONSISTENCY`.
pub(super) fn consistency(command: &str, words: &mut Words, current: &Settings) -> Result<Step> {
    let (serial, mut settings) = (command == "serial", current.clone());
    let improper = || Error::usage(format!("Improper {} command.", command.to_uppercase()));
    if serial && !words.keyword("consistency") {
        return Err(improper());
    }
    let (level, name) =
        if serial { (&mut settings.serial_consistency, "erial c") } else { (&mut settings.consistency, "") };
    let Some(word) = words.next() else {
        return Ok(Step::Print(Product::Note(format!(
            "Current {}consistency level is {level}.",
            if serial { "serial " } else { "" }
        ))));
    };
    *level = Consistency::parse(word).filter(|level| !serial || level.is_serial()).ok_or_else(improper)?;
    let reply = format!("{}{name}onsistency level set to {level}.", if serial { "S" } else { "C" });
    Ok(Step::Act(vec![Action::Configure(Rc::new(settings))], Some(reply)))
}

pub(super) fn print(statement: &Statement, outcome: &Outcome, world: &World) -> String {
    let mut text = match &outcome.result {
        Ok(Product::Nothing) => String::new(),
        Ok(Product::Rows(rows)) => rows.table(),
        Ok(Product::Note(note)) => note.clone(),
        Ok(Product::Log(log)) => log.iter().map(|(_, line)| line.as_str()).collect::<Vec<_>>().join("\n"),
        Err(error) if statement.command == Some("nodetool") => format!("nodetool: {}", error.message),
        Err(error) => describe(error, outcome, world),
    };
    for warning in &outcome.warnings {
        text += &format!("\nWarnings :\n{warning}\n");
    }
    text
}

fn describe(error: &Error, outcome: &Outcome, world: &World) -> String {
    let (name, message) = (error.kind.name(), &error.message);
    let server =
        |code: &str, summary: &str| format!("Error from server: code={code} [{summary}] message=\"{message}\"");
    match error.kind {
        ErrorKind::InvalidRequest => format!("{name}: {}", server("2200", "Invalid query")),
        ErrorKind::Unavailable(short) => {
            let host = outcome.coordinator.and_then(|id| world.machine(id));
            let host =
                host.map_or(String::new(), |host| format!("{}:9042 {}", host.id.address(), host.location.datacenter));
            format!(
                "NoHostAvailable: ('Unable to complete the operation against any hosts', {{<Host: {host}>: Unavailable('{} \
                 info={{\\'consistency\\': \\'{}\\', \\'required_replicas\\': {}, \\'alive_replicas\\': {}}}')}})",
                server("1000", "Unavailable exception"),
                short.consistency,
                short.required,
                short.got
            )
        }
        ErrorKind::ReadTimeout(short) | ErrorKind::WriteTimeout(short, _) => {
            let (code, write_type) = match error.kind {
                ErrorKind::WriteTimeout(_, kind) => ("1100", format!(", 'write_type': '{}'", kind.name())),
                _ => ("1200", String::new()),
            };
            format!(
                "{name}: {} info={{'consistency': '{}', 'required_responses': {}, 'received_responses': {}{write_type}}}",
                server(code, "Coordinator node timed out waiting for replica nodes' responses"),
                short.consistency,
                short.required,
                short.got
            )
        }
        _ => format!("{name}: {message}"),
    }
}
