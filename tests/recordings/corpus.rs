//! Other people's CQL files load as they are.

use std::path::Path;
use std::{env, fs};

use super::{run, scripts_in};

const KEYSPACE: &str =
    "CREATE KEYSPACE given WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};\nUSE given;\n";

#[test]
#[ignore = "needs RINGSIDE_CQL"]
fn other_peoples_files_load() {
    let files = scripts_in(Path::new(&env::var("RINGSIDE_CQL").unwrap()));
    assert!(!files.is_empty());
    let mut failures = Vec::new();
    for file in &files {
        for record in run(&(KEYSPACE.to_string() + &fs::read_to_string(file).unwrap())) {
            if record["error"]["kind"].as_str().is_some_and(|kind| kind != "NotSimulated") {
                failures.push(format!("{}: {}\n{}", file.display(), record["input"], record["error"]));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
