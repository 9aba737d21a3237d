//! Taking, listing, loading and deleting snapshots.

use std::rc::Rc;

use super::format::{columns, say, size};
use super::{Call, Effect};
use crate::model::{Error, Result, TableId};
use crate::node::Admin;

/// The tables of the keyspaces that the arguments name, or of all, and how nodetool lists those keyspaces.
fn scope(call: &Call) -> Result<(Vec<TableId>, String)> {
    let (keyspaces, table) = (&call.arguments.plain, call.arguments.value("-cf"));
    let list = call.arguments.value("-kt");
    if let Some(list) = list.filter(|_| keyspaces.is_empty() && table.is_none()) {
        let tables = list.split(',').map(|name| call.tables_in(&name.split('.').collect::<Vec<_>>()));
        return Ok((tables.collect::<Result<Vec<_>>>()?.concat().iter().map(|table| table.id).collect(), list.into()));
    } else if list.is_some() {
        return Err(Error::usage("With -kt, name no other keyspace or table."));
    }
    let tables = match (&keyspaces[..], table) {
        ([], None) => call.tables_in(&[])?,
        ([keyspace], Some(table)) => call.tables_in(&[keyspace, table])?,
        (_, None) => keyspaces.iter().map(|keyspace| call.tables_in(&[keyspace])).collect::<Result<Vec<_>>>()?.concat(),
        _ => {
            return Err(Error::usage(
                "When specifying the table for a snapshot, you must specify one and only one keyspace",
            ));
        }
    };
    let listed = if keyspaces.is_empty() { "all keyspaces".into() } else { keyspaces.join(", ") };
    Ok((tables.iter().map(|table| table.id).collect(), listed))
}

pub(super) fn take(call: &Call) -> Result<Effect> {
    let (tables, listed) = scope(call)?;
    let tag: Rc<str> = call.arguments.value("-t").map_or((call.now.wall.0 / 1000).to_string().into(), Rc::from);
    let text = format!(
        "Requested creating snapshot(s) for [{listed}] with snapshot name [{tag}] and options {{skipFlush=false}}\n\
         Snapshot directory: {tag}\n"
    );
    Ok(Effect { admin: Some(Admin::Snapshot(tables, tag)), text })
}

pub(super) fn clear(call: &Call) -> Result<Effect> {
    let ((tables, listed), tag) = (scope(call)?, call.arguments.value("-t"));
    if tag.is_some() == call.arguments.has("--all") {
        return Err(Error::usage("Specify snapshot name or --all"));
    }
    let which = tag.map_or("[all snapshots]".into(), |tag| format!("snapshot name [{tag}]"));
    let text = format!("Requested clearing snapshot(s) for [{listed}] with {which}\n");
    Ok(Effect { admin: Some(Admin::ClearSnapshot(tables, tag.map(Rc::from))), text })
}

pub(super) fn list(call: &Call) -> Result<Effect> {
    let mut rows = String::new();
    for table in call.node.store().tables() {
        for snapshot in table.snapshots() {
            say!(
                rows,
                "{}\t{}\t{}\t{}",
                snapshot.tag,
                table.definition.keyspace,
                table.definition.name,
                size(snapshot.bytes())
            );
        }
    }
    let rows = if rows.is_empty() {
        "There are no snapshots\n".into()
    } else {
        columns(&format!("Snapshot name\tKeyspace name\tColumn family name\tSize on disk\n{rows}"), " ")
    };
    Ok(format!("Snapshot Details: \n{rows}").into())
}

/// `import` takes a snapshot's directory, whose last part is its name. `refresh` finds nothing new unless given `-t`.
pub(super) fn load(call: &Call) -> Result<Effect> {
    let table = call.table()?.id;
    let directory = call.argument(2).and_then(|path| path.trim_end_matches('/').rsplit('/').next());
    let admin = directory.or(call.arguments.value("-t")).map(|tag| Admin::Restore(vec![table], tag.into()));
    let text =
        if call.command == "refresh" { "nodetool refresh is deprecated, use nodetool import instead\n" } else { "" };
    Ok(Effect { admin, text: text.into() })
}
