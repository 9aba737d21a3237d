//! `cqlsh HOST`, and what SHOW says of the connection.

use std::rc::Rc;

use crate::cql::{CQL_VERSION, RELEASE_VERSION, StringLiteral};
use crate::model::{Error, NodeId, Result, Span};
use crate::shell::clients::credentials;
use crate::shell::nodetool::Arguments;
use crate::shell::scan::among;
use crate::shell::words::{self, Words};
use crate::shell::{Statement, Step};
use crate::sim::{Action, Product, Settings, World};

const CQLSH_VERSION: &str = "6.2.2";
const NATIVE_PORT: &str = "9042";
const OPTIONS: &str = "-u|--username= -p|--password= -k|--keyspace= -e|--execute= -f|--file= --request-timeout= \
    --connect-timeout= --cqlversion= --protocol-version= --encoding= -C|--color --no-color -t|--tty --debug \
    --version !--ssl|--cqlshrc|--credentials";

fn host_line(host: NodeId, world: &World) -> String {
    let cluster = world.machine(host).map_or("", |machine| &machine.config.cluster_name);
    format!("Connected to {cluster} at {}:{NATIVE_PORT}", host.address())
}

fn version_line() -> String {
    format!("[cqlsh {CQLSH_VERSION} | Cassandra {RELEASE_VERSION} | CQL spec {CQL_VERSION} | Native protocol v5]")
}

/// Starts the current client afresh, pinned to one node. `-e` and `-f` only pin it, and then run their statements.
pub fn connect(statement: &Statement, words: &mut Words, current: &Settings, world: &World) -> Result<Step> {
    let words: Vec<&str> = std::iter::from_fn(|| words.next()).collect();
    let arguments = Arguments::parse(&words, OPTIONS, false)?;
    if arguments.has("--version") {
        return Ok(Step::Print(Product::Note(format!("cqlsh {CQLSH_VERSION}"))));
    }
    let host = match arguments.plain[..] {
        [] => current.via.or(world.nodes().next().map(|node| node.id())).or(Some(NodeId(1))),
        [host] | [host, NATIVE_PORT] => NodeId::parse(host),
        _ => None,
    };
    let host = host.ok_or_else(|| Error::usage("cqlsh takes a node such as n1 or 127.0.0.1, and no port but 9042."))?;
    let keyspace = arguments.value("-k");
    let file = arguments.value("-f").map(|file| format!("SOURCE {}", StringLiteral(file)));
    if let Some(statements) = arguments.value("-e").map(String::from).or(file) {
        let choice = keyspace.map_or(String::new(), |keyspace| format!("USE {keyspace};"));
        let login = arguments.value("-u").zip(arguments.value("-p"));
        let login = login.map_or(String::new(), |(user, password)| {
            format!("LOGIN {} {};", StringLiteral(user), StringLiteral(password))
        });
        return statement.nested(&format!("via {host};{login}{choice}{statements}"), None).map(Step::Include);
    }
    let keyspace = keyspace.map(|name| words::keyspace(name, world)).transpose()?;
    let mut settings = Settings {
        contact_points: vec![host],
        via: Some(host),
        keyspace,
        skew: current.skew,
        credentials: credentials(arguments.value("-u"), arguments.value("-p"), world)?,
        ..Settings::new(&current.name)
    };
    for (option, timeout) in
        [("--request-timeout", &mut settings.timeout), ("--connect-timeout", &mut settings.connect_timeout)]
    {
        if let Some(seconds) = arguments.value(option) {
            let span = Span::parse(&format!("{seconds}s")).filter(|span| *span > Span::ZERO);
            *timeout = span.ok_or_else(|| Error::usage(format!("{option} takes a number of seconds.")))?;
        }
    }
    let banner = format!("{}\n{}\nUse HELP for help.", host_line(host, world), version_line());
    Ok(Step::Act(vec![Action::Connect(Rc::new(settings))], Some(banner)))
}

/// `None` if this is no form of SHOW.
pub(super) fn show(arguments: &[&str], settings: &Settings, world: &World) -> Result<Option<String>> {
    let Some((what, rest)) = arguments.split_first() else { return Ok(None) };
    Ok(match (among(&["version", "host", "session", "replicas"], what), rest) {
        (Some("version"), []) => Some(version_line()),
        (Some("host"), []) => Some(match settings.via {
            Some(host) => host_line(host, world),
            None => "Connected to every node, as a driver is. `cqlsh n1` or `via n1` picks one.".into(),
        }),
        (Some("session"), [_]) => {
            return Err(Error::not_simulated("Traces are not kept. TRACING ON prints each with its statement."));
        }
        (Some("replicas"), [token] | [token, _]) => {
            let name = rest
                .get(1)
                .copied()
                .or(settings.keyspace.as_deref())
                .ok_or_else(|| Error::usage("Not in any keyspace."))?;
            let keyspace =
                world.schema().keyspace(name).ok_or_else(|| Error::usage(format!("Keyspace '{name}' not found.")))?;
            world.ring().partitioner().parse_token(token).map(|token| {
                let replicas = world.ring().replicas(&keyspace.replication, token);
                format!(
                    "[{}]",
                    replicas.iter().map(|replica| format!("'{}'", replica.address())).collect::<Vec<_>>().join(", ")
                )
            })
        }
        _ => None,
    })
}
