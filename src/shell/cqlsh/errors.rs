//! A server's error, as cqlsh and the Python driver under it word it.

use crate::model::{Error, ErrorKind, Shortfall};

/// As Python's `repr` quotes a string.
pub fn python_string(text: &str) -> String {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    format!("{quote}{}{quote}", text.replace('\\', "\\\\").replace(quote, &format!("\\{quote}")))
}

/// The replicas and reasons that a failure's message lists, with the reasons as the protocol numbers them.
fn error_codes(message: &str) -> String {
    let reasons = message
        .rsplit("failures: ")
        .next()
        .unwrap_or_default()
        .split(", ")
        .filter_map(|reason| reason.split_once(" from /"));
    let entry = |(reason, endpoint): (&str, &str)| {
        let code = ["UNKNOWN", "READ_TOO_MANY_TOMBSTONES", "TIMEOUT", "INCOMPATIBLE_SCHEMA"]
            .iter()
            .position(|known| *known == reason);
        format!("'{}': '0x000{}'", endpoint.trim_end_matches(":7000"), code.unwrap_or(0))
    };
    reasons.map(entry).collect::<Vec<_>>().join(", ")
}

/// `host` is the coordinator, as in `127.0.0.1:9042 datacenter1`.
pub fn error_text(error: &Error, host: &str) -> String {
    let (name, message) = (error.kind.name(), &error.message);
    let from_server = |code: &str, summary: &str, info: String| {
        let info = if info.is_empty() { info } else { format!(" info={{{info}}}") };
        format!("Error from server: code={code} [{summary}] message=\"{message}\"{info}")
    };
    let responses = |Shortfall { consistency, required, got }: Shortfall| {
        format!("'consistency': '{consistency}', 'required_responses': {required}, 'received_responses': {got}")
    };
    let failed = |short: Shortfall, failures: u16| {
        format!("{}, 'failures': {failures}, 'error_code_map': {{{}}}", responses(short), error_codes(message))
    };
    let timed_out = "Coordinator node timed out waiting for replica nodes' responses";
    let no_host = |cause: String| {
        format!("NoHostAvailable: ('Unable to complete the operation against any hosts', {{<Host: {host}>: {cause}}})")
    };
    let detail = match error.kind {
        ErrorKind::InvalidRequest => from_server("2200", "Invalid query", String::new()),
        ErrorKind::Unauthorized => from_server("2100", "Unauthorized", String::new()),
        ErrorKind::FunctionFailure => from_server("1400", "User Defined Function failure", String::new()),
        ErrorKind::ReadTimeout(short) => from_server("1200", timed_out, responses(short)),
        ErrorKind::WriteTimeout(short, write) => {
            from_server("1100", timed_out, format!("{}, 'write_type': '{}'", responses(short), write.name()))
        }
        ErrorKind::ReadFailure(short, failures) => {
            from_server("1300", "Replica(s) failed to execute read", failed(short, failures))
        }
        ErrorKind::WriteFailure(short, failures, _) => {
            from_server("1500", "Replica(s) failed to execute write", failed(short, failures))
        }
        // The driver would try these on the next host, and cqlsh gives it only one.
        ErrorKind::Unavailable(Shortfall { consistency, required, got }) => {
            let info =
                format!("'consistency': '{consistency}', 'required_replicas': {required}, 'alive_replicas': {got}");
            return no_host(format!(
                "Unavailable({})",
                python_string(&from_server("1000", "Unavailable exception", info))
            ));
        }
        ErrorKind::Truncate => {
            return no_host(format!("<{}>", from_server("1003", "Error during truncate", String::new())));
        }
        ErrorKind::ConnectionShutdown => return no_host(format!("ConnectionShutdown({})", python_string(message))),
        ErrorKind::Usage | ErrorKind::Refused => return message.clone(),
        _ => message.clone(),
    };
    format!("{name}: {detail}")
}
