//! Other people's CQL files load as they are.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use super::{run, scripts_in};

const KEYSPACE: &str =
    "CREATE KEYSPACE given WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};\nUSE given;\n";

/// The starts of errors that the real server gives for these files too. `indexes.txt` has each.
const ALSO_REFUSED: [&str; 1] = ["Cannot create index on entries of column"];

#[test]
#[ignore = "needs RINGSIDE_CQL"]
fn other_peoples_files_load() {
    // NAME-queries.cql and the like need NAME-schema.cql first.
    let mut projects = BTreeMap::<String, String>::new();
    for file in scripts_in(Path::new(&env::var("RINGSIDE_CQL").unwrap())) {
        let (name, text) = (file.file_stem().unwrap().to_string_lossy(), fs::read_to_string(&file).unwrap() + "\n");
        let (project, part) = name.rsplit_once('-').unwrap_or((&name, ""));
        let script = projects.entry(project.into()).or_default();
        script.insert_str(if part == "schema" { 0 } else { script.len() }, &text);
    }
    assert!(!projects.is_empty());
    let mut failures = Vec::new();
    for (project, script) in projects {
        let mut skipped = String::new();
        for record in run(&(KEYSPACE.to_string() + &script)) {
            let [input, kind, message] = [&record["input"], &record["error"]["kind"], &record["error"]["message"]];
            let (input, Some(message)) = (input.as_str().unwrap(), message.as_str()) else { continue };
            let missing = message.strip_prefix("Table '").and_then(|rest| rest.strip_suffix("' doesn't exist"));
            if kind == "NotSimulated" {
                skipped += input;
            } else if !missing.is_some_and(|table| skipped.contains(&format!("{table} (")))
                && !ALSO_REFUSED.iter().any(|start| message.starts_with(start))
            {
                failures.push(format!("{project}: {input}\n{message}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
