//! What cannot agree between two runs, or between a JVM and Ringside. `docs/judge.md` lists the same.

/// Messages that are compared up to and including these words. What follows is a parser's own wording, or a list in
/// the order of a Java hash table.
const OPEN_ENDED: [&str; 6] = [
    "SyntaxException: line ",
    "(known type signatures: ",
    "(can be matched by following signatures: ",
    "Could not decode JSON string",
    "Error decoding JSON value for ",
    "Batch for [",
];

/// Whether the real server threw an internal error, or cqlsh could not send the statement or read its answer.
pub fn is_breakdown(output: &str) -> bool {
    ["code=0000 [Server error]", "cassandra.DriverException", "Invalid syntax at char", " b'", " b\"", "UNKNOWN from /"]
        .iter()
        .any(|sign| output.contains(sign))
}

/// The lines that must agree.
pub fn masked(output: &str) -> Vec<String> {
    // cqlsh has no handler for FunctionFailure, and prints it as a Python traceback.
    let output = output
        .split_once("\ncassandra.FunctionFailure")
        .map_or(output.into(), |(_, rest)| format!("FunctionFailure{rest}"));
    let lines = output.lines().map(str::trim_end).filter(|line| !line.is_empty());
    // A hint is Ringside's own addition.
    let lines = lines.filter(|line| !line.starts_with("Hint: ") && *line != "Warnings :");
    let cut =
        |line: &str| OPEN_ENDED.iter().find_map(|words| Some(line.find(words)? + words.len())).unwrap_or(line.len());
    // cqlsh takes an empty collection to be two characters narrower than it is, and pads its table askew.
    let askew = output.contains("\n-") && (output.contains("[]") || output.contains("{}"));
    let unpadded = |line: &str| {
        if line.starts_with('-') { String::new() } else { line.split_whitespace().collect::<Vec<_>>().join(" ") }
    };
    let lines = lines.filter(|line| !line.starts_with(" at [Source"));
    lines.map(|line| &line[..cut(line)]).map(|line| if askew { unpadded(line) } else { line.into() }).collect()
}
