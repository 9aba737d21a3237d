//! A statement's outcome as the console shows it.

use super::errors::error_text;
use super::table::{Cells, expanded, grid, widest};
use crate::cql::Rows;
use crate::model::{Error, ErrorKind};
use crate::shell::scan::{among, first_word};
use crate::shell::{Record, Shell, Statement, nodetool};
use crate::sim::{Outcome, Product, World};

/// All of `record` but its text is filled in. The text has no final newline.
pub fn print(statement: &Statement, record: &Record, outcome: &Outcome, shell: &Shell, world: &World) -> String {
    let mut text = match &outcome.result {
        Ok(Product::Nothing) => String::new(),
        Ok(Product::Rows(rows)) => {
            let page_size = shell.settings(world).page_size.filter(|_| outcome.pages > 1);
            result(
                rows,
                record.rows.as_deref().unwrap_or_default(),
                page_size.map(|size| (size, outcome.pages)),
                shell.setup.expand,
            )
        }
        Ok(Product::Note(note)) => format!("{note}\n"),
        Ok(Product::Log(log)) => {
            log.iter().map(|(time, line)| format!("[{}] {line}\n", nodetool::log_time(*time))).collect()
        }
        Err(error) => {
            let place = statement
                .sources
                .last()
                .and_then(Option::as_ref)
                .map_or(String::new(), |file| format!("{file}:{}:", statement.line));
            format!("{place}{}\n", failure(statement, error, outcome, world))
        }
    };
    if let Some(hint) = outcome.result.as_ref().err().and_then(|error| error.hint.as_deref()) {
        text.extend([hint, "\n"]);
    }
    if !record.warnings.is_empty() {
        text += "\nWarnings :\n";
        record.warnings.iter().for_each(|warning| text.extend([warning, "\n\n"]));
    }
    text.truncate(text.strip_suffix('\n').unwrap_or(&text).len());
    text
}

fn failure(statement: &Statement, error: &Error, outcome: &Outcome, world: &World) -> String {
    let describes = among(&["desc", "describe"], first_word(&statement.text)).is_some();
    match (statement.command, error.kind) {
        (Some("nodetool"), _) => nodetool::error_text(error),
        (Some("cqlsh"), ErrorKind::NoHostAvailable) => {
            format!(
                "Connection error: {}",
                error.message.replace("complete the operation against any hosts", "connect to any servers")
            )
        }
        (_, ErrorKind::InvalidRequest) if describes => error.message.clone(),
        _ => {
            let host = outcome.coordinator.and_then(|id| world.machine(id));
            error_text(
                error,
                &host.map_or(String::new(), |host| format!("{}:9042 {}", host.id.address(), host.location.datacenter)),
            )
        }
    }
}

/// `paging` is the size and the number of pages, if there were several. Where cqlsh waits for a key, this goes on.
fn result(rows: &Rows, cells: &Cells, paging: Option<(u32, u32)>, expand: bool) -> String {
    if let Some(description) = rows.description() {
        return description.into();
    }
    let (names, mut text) = (rows.names(), "\n".to_string());
    let (size, pages) = paging.map_or((cells.len(), 1), |(size, pages)| (size as usize, pages as usize));
    let (mut shown, widest) = (0, widest(cells.len() * names.len()));
    for page in 0..pages {
        let end = if page + 1 == pages { cells.len() } else { cells.len().min(shown + size) };
        if page > 0 {
            text += "---MORE---\n";
        }
        if expand && end > shown {
            expanded(&names, &cells[shown..end], shown, widest, &mut text);
        } else if end > shown || page == 0 {
            grid(&names, &cells[shown..end], widest, &mut text);
            text.push('\n');
        }
        shown = end;
    }
    if rows.is_conditional() { text } else { text + "(" + &cells.len().to_string() + " rows)\n" }
}
