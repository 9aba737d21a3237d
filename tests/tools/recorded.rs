//! Replays what `scripts/judge record` recorded from the real tools.

use std::collections::BTreeSet;
use std::rc::Rc;

use ringside::session::Session;
use ringside::shell::LocalFiles;

/// Each statement, with what Cassandra's tools printed and what ours print. What is not simulated is left out.
fn replay(transcript: &'static str) -> Vec<(&'static str, &'static str, String)> {
    let mut session = Session::new(1).with_files(Rc::new(LocalFiles));
    session.exec("via n1");
    let entries = transcript.split(">>> ").skip(1).map(|entry| entry.split_once('\n').unwrap());
    let entries = entries.map(|(statement, theirs)| (statement, theirs, session.exec(statement)[0].text.clone()));
    let entries =
        entries.filter(|(statement, _, ours)| !ours.starts_with("NotSimulated") && !statement.starts_with("start "));
    entries.collect()
}

/// Compares line by line, blank lines included, after `mask`, which may drop a line.
fn assert_same(transcript: &'static str, mask: fn(&str) -> Option<String>) {
    for (statement, theirs, ours) in replay(transcript) {
        let lines = |text: &str| text.trim_end().lines().filter_map(mask).collect::<Vec<_>>().join("\n");
        assert_eq!(lines(&ours), lines(theirs), "{statement}");
    }
}

/// Without numbers, ids, units and padding.
fn shape(line: &str) -> String {
    let is_figure = |word: &str| word.bytes().any(|byte| byte.is_ascii_digit()) || ["KiB", "bytes"].contains(&word);
    let words = line
        .split(|c: char| c.is_whitespace() || ":,()[]".contains(c))
        .filter(|word| !word.is_empty() && !is_figure(word));
    words.collect::<Vec<_>>().join(" ")
}

#[test]
fn cqlsh_prints_the_same() {
    let without_hints = |line: &str| (!line.starts_with("Hint: ")).then(|| line.into());
    assert_same(include_str!("recordings/cqlsh.txt"), without_hints);
    assert_same(include_str!("recordings/failures.txt"), without_hints);
    assert_same(include_str!("recordings/tombstones.txt"), without_hints);
}

#[test]
fn copy_reads_and_writes_the_same() {
    assert_same(include_str!("recordings/copy.txt"), |line| {
        let is_progress = line.starts_with("Using ") || line.starts_with("Processed: ");
        (!is_progress).then(|| line.split(" files in ").next().unwrap().into())
    });
}

#[test]
fn sstabledump_differs_only_in_offsets_and_clock_times() {
    assert_same(include_str!("recordings/sstabledump.txt"), |line| {
        let mut line = line.to_string();
        for name in ["\"position\" : ", "\"local_delete_time\" : \"", "\"expires_at\" : \""] {
            if let Some((before, after)) = line.split_once(name) {
                line = format!(
                    "{before}{name}{}",
                    after.trim_start_matches(|c: char| c.is_ascii_digit() || "-T:".contains(c))
                );
            }
        }
        Some(line)
    });
}

#[test]
fn every_line_of_a_trace_begins_one_of_cassandras() {
    let entries = replay(include_str!("recordings/tracing.txt"));
    let activities = |text: &str| -> Vec<String> {
        let lines = text.split("Tracing session").skip(1).flat_map(|trace| trace.lines().skip(4));
        lines.filter_map(|line| line.split(['[', '|']).next().map(shape)).filter(|line| !line.is_empty()).collect()
    };
    let theirs: Vec<String> = entries.iter().flat_map(|(_, theirs, _)| activities(theirs)).collect();
    let ours: BTreeSet<String> = entries.iter().flat_map(|(_, _, ours)| activities(ours)).collect();
    assert!(ours.len() >= 25, "{ours:#?}");
    for line in ours {
        assert!(theirs.iter().any(|other| other.starts_with(&line)), "{line}");
    }
}

#[test]
fn nodetool_prints_lines_of_the_same_shape() {
    // `docs/fidelity.md` says what these leave out.
    let abridged = ["info", "gossipinfo", "tablestats", "compactionstats", "netstats", "describecluster", "repair"];
    // Java's own wording, the order of a failure's lines, or a system keyspace in place of the user's.
    let unlike = ["crate one", "describering nowhere", "--frobnicate", "decommission", "listsnapshots", "getsstables"];
    let ours_alone = ["since start", "Snitch", "Starting repair", "Requested creating"];
    let mut differences = Vec::new();
    for (statement, theirs, ours) in replay(include_str!("recordings/nodetool.txt")) {
        let shapes = |text: &str| -> BTreeSet<String> {
            let lines = text.split("-- StackTrace --").next().unwrap().lines();
            lines
                .filter(|line| !ours_alone.iter().any(|part| line.contains(part)))
                .map(shape)
                .filter(|line| !line.is_empty())
                .collect()
        };
        let (theirs, ours) = (shapes(theirs), shapes(&ours));
        let may_omit = abridged.contains(&statement.split(' ').nth(1).unwrap());
        let agrees = theirs == ours || (may_omit && ours.is_subset(&theirs) && !ours.is_empty());
        if !agrees && !unlike.iter().any(|part| statement.contains(part)) {
            differences.push(format!("{statement}: ours {:?}, theirs {:?}", &ours - &theirs, &theirs - &ours));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
