//! CREATE, ALTER and DROP KEYSPACE.

use std::rc::Rc;

use super::{Options, Target, check_known, is_file_name, options_of};
use crate::cql::syntax::Properties;
use crate::cql::{Env, Limit, ensure, error, invalid, joined, misconfigured};
use crate::model::{Definition, Edit, ErrorKind, Keyspace, Replication, Result};

const PACKAGE: &str = "org.apache.cassandra.locator.";
const FACTOR: &str = "replication_factor";
const MAX_NAME_LENGTH: usize = 48;

/// The `replication` map, with the class under its full name.
pub fn replication_map(replication: &Replication) -> Options {
    let (class, mut map) = match replication {
        Replication::Local => ("LocalStrategy", Options::new()),
        Replication::Simple(factor) => ("SimpleStrategy", options_of(&mut [(FACTOR, factor.to_string())].into_iter())),
        Replication::NetworkTopology(factors) => (
            "NetworkTopologyStrategy",
            options_of(&mut factors.iter().map(|(name, factor)| (&**name, factor.to_string()))),
        ),
    };
    map.insert("class".into(), format!("{PACKAGE}{class}"));
    map
}

pub(super) fn create(target: &Target, properties: &Properties, env: &mut Env) -> Result<Vec<Edit>> {
    let name = target.name;
    ensure!(
        is_file_name(name),
        "Keyspace name must not be empty and must contain alphanumeric or underscore characters only (got \"{name}\")"
    );
    ensure!(
        name.len() <= MAX_NAME_LENGTH,
        "Keyspace name must not be more than {MAX_NAME_LENGTH} characters long (got {} characters for \"{name}\")",
        name.len()
    );
    check_known(properties, &is_option)?;
    ensure!(properties.iter().any(|(option, _)| &**option == "replication"), "Missing mandatory option 'replication'");
    if env.schema.keyspace(name).is_some() {
        return target.excuse(error(ErrorKind::AlreadyExists, format_args!("Keyspace '{name}' already exists")));
    }
    let keyspace = Keyspace { name: name.into(), replication: Replication::Local, durable_writes: true };
    Ok(vec![Edit::Put(Definition::Keyspace(Rc::new(configured(keyspace, properties, env)?)))])
}

pub(super) fn alter(target: &Target, properties: &Properties, env: &mut Env) -> Result<Vec<Edit>> {
    check_known(properties, &is_option)?;
    let Some(old) = env.schema.keyspace(target.name) else {
        return target.excuse(invalid!("Keyspace '{}' doesn't exist", target.name));
    };
    let new = configured((**old).clone(), properties, env)?;
    if new.replication.factor() > old.replication.factor() {
        env.warnings.push(
            "When increasing replication factor you need to run a full (-full) repair to distribute the data.".into(),
        );
    }
    Ok(vec![Edit::Put(Definition::Keyspace(Rc::new(new)))])
}

pub(super) fn drop(target: &Target, env: &Env) -> Result<Vec<Edit>> {
    let Some(keyspace) = env.schema.keyspace(target.name) else {
        return target.excuse(invalid!("Keyspace '{}' doesn't exist", target.name));
    };
    let tables = env.schema.tables().filter(|table| table.keyspace == keyspace.name).cloned().map(Definition::Table);
    let types = env.schema.user_types().filter(|user| user.keyspace == keyspace.name).cloned().map(Definition::Type);
    Ok(tables.chain(types).chain([Definition::Keyspace(keyspace.clone())]).map(Edit::Drop).collect())
}

fn is_option(name: &str) -> bool {
    matches!(name, "replication" | "durable_writes")
}

fn configured(mut keyspace: Keyspace, properties: &Properties, env: &mut Env) -> Result<Keyspace> {
    for (name, value) in properties {
        match &**name {
            "replication" => keyspace.replication = replication(value.map(name)?, &keyspace, env)?,
            _ => keyspace.durable_writes = value.flag(name)?,
        }
    }
    Ok(keyspace)
}

fn factor(text: &str) -> Result<u16> {
    match text.parse::<i32>() {
        Ok(factor @ ..0) => Err(misconfigured!("Replication factor must be non-negative, found {factor}")),
        Ok(factor) => u16::try_from(factor)
            .map_err(|_| Limit("A replication factor may be", u16::MAX.into(), "replicas").exceeded()),
        Err(_) if text.contains('/') => Err(misconfigured!("Transient replication is not enabled on this node")),
        Err(_) => Err(misconfigured!("For input string: \"{text}\"")),
    }
}

fn replication(mut options: Options, old: &Keyspace, env: &mut Env) -> Result<Replication> {
    let class = options.remove("class").ok_or_else(|| misconfigured!("Missing replication strategy class"))?;
    let (name, class) = (&old.name, class.trim_start_matches(PACKAGE));
    let nodes: Vec<Rc<str>> =
        env.cluster.peers().into_iter().chain([env.cluster.local()]).map(|node| node.location.datacenter).collect();
    let unrecognized =
        |key: &str| misconfigured!("Unrecognized strategy option {{{key}}} passed to {class} for keyspace {name}");
    let too_high = |factor: u16, nodes: usize, place: &str| {
        let warning = format!(
            "Your replication factor {factor} for keyspace {name} is higher than the number of nodes {nodes}{place}"
        );
        (usize::from(factor) > nodes).then_some(warning)
    };
    let everywhere = options.remove(FACTOR).map(|text| factor(&text)).transpose()?;
    let fallback = if let Replication::Simple(factor) = old.replication { factor } else { 1 };
    match class {
        "SimpleStrategy" => {
            if let Some(key) = options.keys().next() {
                return Err(unrecognized(key));
            }
            let factor = everywhere.unwrap_or(fallback);
            env.warnings.extend(too_high(factor, nodes.len(), ""));
            Ok(Replication::Simple(factor))
        }
        "NetworkTopologyStrategy" => {
            if let Some(factor) = everywhere.or(options.is_empty().then_some(fallback)) {
                let kept = if let Replication::NetworkTopology(kept) = &old.replication { &kept[..] } else { &[] };
                for (datacenter, factor) in
                    kept.iter().map(|(name, kept)| (name, *kept)).chain(nodes.iter().map(|name| (name, factor)))
                {
                    options.entry(datacenter.to_string()).or_insert(factor.to_string());
                }
            }
            if options.values().all(|factor| factor == "0") {
                return Err(misconfigured!("Configuration for at least one datacenter must be present"));
            }
            let mut factors = Vec::new();
            for (datacenter, text) in options.iter().filter(|(_, factor)| *factor != "0") {
                let (factor, count) = (factor(text)?, nodes.iter().filter(|known| ***known == **datacenter).count());
                if count == 0 {
                    let known = options_of(&mut nodes.iter().map(|name| (&**name, format!("'{name}'"))));
                    let mut error = unrecognized(datacenter);
                    error.hint = Some(format!(
                        "Hint: there is no datacenter '{datacenter}'. This cluster has {}.",
                        joined(known.values().cloned())
                    ));
                    return Err(error);
                }
                env.warnings.extend(too_high(factor, count, &format!(" for datacenter {datacenter}")));
                factors.push((datacenter.as_str().into(), factor));
            }
            Ok(Replication::NetworkTopology(factors))
        }
        "LocalStrategy" => {
            Err(invalid!("Unable to use given strategy class: LocalStrategy is reserved for internal use."))
        }
        _ => Err(misconfigured!(
            "Unable to find replication strategy class '{}{class}'",
            if class.contains('.') { "" } else { PACKAGE }
        )),
    }
}
