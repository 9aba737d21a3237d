//! The incidents that need only clean stops and nodetool have also been played on a real cluster, by the judge.

use ringside::session::Session;

/// What must agree in a statement's output.
fn essence(statement: &str, output: &str) -> Vec<String> {
    let lines = output.lines().map(str::trim_end).filter(|line| !line.is_empty() && !line.starts_with("Hint: "));
    match statement.split_whitespace().collect::<Vec<_>>()[..] {
        // Address and ownership.
        ["nodetool", "status", ..] => {
            let rows = lines.filter(|line| line.starts_with("UN"));
            let mut rows: Vec<String> = rows
                .map(|row| row.split(' ').filter(|word| word.starts_with("127.") || word.ends_with('%')).collect())
                .collect();
            rows.sort();
            rows
        }
        // These count by what they do to the statements after them.
        ["nodetool" | "add" | "start", ..] => Vec::new(),
        // Without clock times, offsets, and the brackets round each file.
        ["sstabledump", ..] => {
            let clock_free = |line: &str| line.split(['"']).filter(|part| !part.starts_with("202")).collect();
            lines.filter(|line| line.starts_with(' ') && !line.contains("\"position\"")).map(clock_free).collect()
        }
        // Which replicas fail first is a race.
        _ => lines.map(|line| line.split("Operation failed - received").next().unwrap().into()).collect(),
    }
}

#[test]
fn a_real_cluster_gave_the_same_outcomes() {
    let files = std::fs::read_dir("tests/scripts/cases").unwrap().map(|entry| entry.unwrap().path());
    let transcripts: Vec<_> = files.filter(|file| file.extension().unwrap() == "txt").collect();
    assert!(transcripts.len() >= 11);
    for file in transcripts {
        let (script, transcript) =
            (std::fs::read_to_string(file.with_extension("cql")).unwrap(), std::fs::read_to_string(&file).unwrap());
        let mut records = Session::new(1).exec(&script);
        records.retain(|record| {
            !["expect", "check", "peek"].iter().any(|ours_alone| record.input.starts_with(ours_alone))
        });
        let entries: Vec<_> = transcript.split(">>> ").skip(1).map(|entry| entry.split_once('\n').unwrap()).collect();
        assert_eq!(entries.len(), records.len(), "record {} again", file.display());
        for ((statement, theirs), ours) in entries.into_iter().zip(records) {
            assert_eq!(statement, &*ours.input, "record {} again", file.display());
            assert_eq!(essence(statement, &ours.text), essence(statement, theirs), "{}: {statement}", file.display());
        }
    }
}
