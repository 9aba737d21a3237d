//! Reports on the cluster, as one node sees it.

use super::format::{addresses, columns, say, size};
use super::{Call, Effect};
use crate::cql::{self, RELEASE_VERSION};
use crate::gossip::{States, Status};
use crate::model::{Error, NodeId, Replication, Result, sorted_set};
use crate::ring::{Member, MemberState};

const MEANINGLESS: &str = "Note: Non-system keyspaces don't have the same replication settings, effective ownership \
    information is meaningless";

fn state_name(member: &Member) -> &'static str {
    match member.state {
        MemberState::Normal => "Normal",
        MemberState::Joining | MemberState::Replacing(_) => "Joining",
        MemberState::Leaving => "Leaving",
        MemberState::Moving(_) => "Moving",
    }
}

/// Each member's effective ownership, unless the keyspaces disagree about it.
struct Ownership(Option<Vec<(NodeId, f64)>>);

impl Ownership {
    fn of(call: &Call) -> Result<Ownership> {
        let schema = call.node.schema();
        let replication = match call.argument(0) {
            Some(name) => {
                let unknown = Error::refused(format!("The keyspace {name}, does not exist"));
                Some(&call.keyspace_or(name, unknown)?.replication)
            }
            // Without a keyspace of the user's, Cassandra goes by `system_traces`.
            None => Some(schema.keyspaces().next().map_or(&Replication::Simple(2), |first| &first.replication))
                .filter(|first| schema.keyspaces().all(|other| other.replication == **first)),
        };
        Ok(Ownership(replication.map(|replication| call.node.ring().ownership(Some(replication)))))
    }

    fn text(&self, member: &Member, places: usize) -> String {
        let share = self.0.iter().flatten().find(|(id, _)| *id == member.id && state_name(member) != "Joining");
        share.map_or("?".into(), |(_, share)| format!("{:.places$}%", share * 100.0))
    }
}

impl Call<'_> {
    fn datacenters(&self) -> Vec<&str> {
        sorted_set(self.node.ring().members().iter().map(|member| &*member.location.datacenter).collect())
    }

    fn members_in(&self, datacenter: &str) -> Vec<&Member> {
        self.node.ring().members().iter().filter(|member| *member.location.datacenter == *datacenter).collect()
    }

    /// A peer's load is what it last gossiped.
    fn load(&self, id: NodeId) -> String {
        let gossiped = self.node.gossiper().states(id).filter(|_| self.node.gossiper().digest(id).generation > 0);
        let load = if id == self.node.id() {
            Some(self.node.store().load_bytes())
        } else {
            gossiped.map(|states| states.load_bytes.value)
        };
        load.map_or("?".into(), size)
    }

    fn is_up(&self, id: NodeId) -> bool {
        self.node.gossiper().is_alive(id)
    }
}

pub(super) fn status(call: &Call) -> Result<Effect> {
    let (ownership, mut text) = (Ownership::of(call)?, String::new());
    for datacenter in call.datacenters() {
        let title = format!("Datacenter: {datacenter}");
        say!(
            text,
            "{title}\n{}\nStatus=Up/Down\n|/ State=Normal/Leaving/Joining/Moving",
            "=".repeat(title.chars().count())
        );
        let mut rows = format!(
            "--\tAddress\tLoad\tTokens\tOwns{}\tHost ID\tRack\n",
            ownership.0.as_ref().map_or("", |_| " (effective)")
        );
        for member @ Member { id, tokens, location, .. } in call.members_in(datacenter) {
            let (up, state) = (if call.is_up(*id) { 'U' } else { 'D' }, &state_name(member)[..1]);
            let host_id = call.node.gossiper().states(*id).map(|states| states.host_id()).unwrap_or_default();
            let (address, load, owns) = (id.address(), call.load(*id), ownership.text(member, 1));
            say!(rows, "{up}{state}\t{address}\t{load}\t{}\t{owns}\t{host_id}\t{}", tokens.len(), location.rack);
        }
        say!(text, "{}", columns(&rows, "  "));
    }
    if ownership.0.is_none() {
        say!(text, "{MEANINGLESS}");
    }
    Ok(text.into())
}

pub(super) fn ring(call: &Call) -> Result<Effect> {
    let (ownership, ring, mut text) = (Ownership::of(call)?, call.node.ring(), "\n".to_string());
    let width = ring.members().iter().map(|member| member.id.address().to_string().len() + 7).max().unwrap_or(0);
    let line = |cells: [&str; 7]| -> String {
        cells.iter().zip([width, 12, 7, 8, 16, 20, 44]).map(|(cell, width)| format!("{cell:width$}")).collect()
    };
    for datacenter in call.datacenters() {
        let members = call.members_in(datacenter);
        let tokens = members.iter().flat_map(|member| member.tokens.iter().map(|token| (*token, member.id)));
        let tokens = sorted_set(tokens.collect());
        say!(
            text,
            "Datacenter: {datacenter}\n==========\n{}",
            line(["Address", "Rack", "Status", "State", "Load", "Owns", "Token"])
        );
        if let Some((last, _)) = tokens.last().filter(|_| tokens.len() > 1) {
            say!(text, "{}", line(["", "", "", "", "", "", &last.to_string()]));
        }
        for (token, member) in tokens.iter().filter_map(|(token, id)| Some((token.to_string(), ring.member(*id)?))) {
            let (address, status) =
                (member.id.address().to_string(), if call.is_up(member.id) { "Up" } else { "Down" });
            let (load, owns) = (call.load(member.id), ownership.text(member, 2));
            say!(text, "{}", line([&address, &member.location.rack, status, state_name(member), &load, &owns, &token]));
        }
        text.push('\n');
    }
    if ring.members().iter().any(|member| member.tokens.len() > 1) {
        say!(text, "  Warning: \"nodetool ring\" is used to output all the tokens of a node.");
        say!(text, "  To view status related info of a node use \"nodetool status\" instead.\n");
    }
    if ownership.0.is_none() {
        say!(text, "\n  {MEANINGLESS}");
    }
    Ok(text.into())
}

pub(super) fn endpoints(call: &Call) -> Result<Effect> {
    let (table, ring) = (call.table()?, call.node.ring());
    let token = ring.partitioner().token(&cql::partition_key(table, call.arguments.plain[2])?);
    let replicas = ring.replicas(&call.keyspace(&table.keyspace)?.replication, token);
    Ok(replicas.iter().map(|replica| format!("{}\n", replica.address())).collect::<String>().into())
}

pub(super) fn describe_ring(call: &Call) -> Result<Effect> {
    let (name, schema, ring) = (call.arguments.plain[0], call.node.schema(), call.node.ring());
    let keyspace = call.keyspace_or(name, Error::refused(format!("No such keyspace: {name}")))?;
    let mut text = format!("Schema Version:{}\nTokenRange: \n", schema.version());
    for range in ring.ranges() {
        let replicas = ring.replicas(&keyspace.replication, range.end);
        let detail = |Member { id, location, .. }: &Member| {
            format!(
                "EndpointDetails(host:{}, datacenter:{}, rack:{})",
                id.address(),
                location.datacenter,
                location.rack
            )
        };
        let details = replicas.iter().filter_map(|id| ring.member(*id)).map(detail).collect::<Vec<_>>().join(", ");
        let (start, end, endpoints) = (range.start, range.end, addresses(&replicas, ""));
        say!(
            text,
            "\tTokenRange(start_token:{start}, end_token:{end}, endpoints:{endpoints}, rpc_endpoints:{endpoints}, \
             endpoint_details:[{details}])"
        );
    }
    Ok(text.into())
}

pub(super) fn describe_cluster(call: &Call) -> Result<Effect> {
    let (node, members) = (call.node, call.node.ring().members());
    let mut text = format!("Cluster Information:\n\tName: {}\n", node.config().cluster_name);
    say!(text, "\tSnitch: org.apache.cassandra.locator.GossipingPropertyFileSnitch\n\tDynamicEndPointSnitch: disabled");
    say!(text, "\tPartitioner: {}\n\tSchema versions:", node.ring().partitioner().class_name());
    let version = |id: NodeId| match node.gossiper().states(id) {
        Some(states) if call.is_up(id) => states.schema.value.to_string(),
        _ => "UNREACHABLE".into(),
    };
    let ids: Vec<NodeId> = members.iter().map(|member| member.id).collect();
    let versions: Vec<String> = ids.iter().copied().map(version).collect();
    for wanted in sorted_set(versions.iter().map(String::as_str).collect()) {
        let holders = ids.iter().zip(&versions).filter(|(_, version)| *version == wanted);
        say!(text, "\t\t{wanted}: {}\n", addresses(&holders.map(|(id, _)| *id).collect::<Vec<_>>(), ""));
    }
    let down = |members: &[&Member]| members.iter().filter(|member| !call.is_up(member.id)).count();
    let unreachable = down(&members.iter().collect::<Vec<_>>());
    say!(text, "Stats for all nodes:\n\tLive: {}", members.len() - unreachable);
    for state in ["Joining", "Moving", "Leaving"] {
        say!(text, "\t{state}: {}", members.iter().filter(|member| state_name(member) == state).count());
    }
    say!(text, "\tUnreachable: {unreachable}\n\nData Centers: ");
    for datacenter in call.datacenters() {
        let members = call.members_in(datacenter);
        say!(text, "\t{datacenter} #Nodes: {} #Down: {}", members.len(), down(&members));
    }
    say!(text, "\nDatabase versions:\n\t{RELEASE_VERSION}: {}\n\nKeyspaces:", addresses(&ids, ":7000"));
    for keyspace in node.schema().keyspaces() {
        say!(text, "\t{} -> Replication class: {}", keyspace.name, strategy(&keyspace.replication));
    }
    Ok(text.into())
}

fn strategy(replication: &Replication) -> String {
    match replication {
        Replication::Local => "LocalStrategy {}".into(),
        Replication::Simple(factor) => format!("SimpleStrategy {{replication_factor={factor}}}"),
        Replication::NetworkTopology(factors) => {
            let factors: Vec<String> =
                factors.iter().map(|(datacenter, factor)| format!("{datacenter}={factor}")).collect();
            format!("NetworkTopologyStrategy {{{}}}", factors.join(", "))
        }
    }
}

pub(super) fn failure_detector(call: &Call) -> Result<Effect> {
    let (gossiper, mut text) = (call.node.gossiper(), "  Endpoint,             Phi\n".to_string());
    for (id, _) in gossiper.endpoints().filter(|(id, _)| gossiper.window(*id).last_arrival().is_some()) {
        say!(text, "{:>10},{:16.8}", format!("/{}", id.address()), gossiper.phi(id, call.now.protocol));
    }
    Ok(text.into())
}

pub(super) fn gossip_info(call: &Call) -> Result<Effect> {
    let (gossiper, mut text) = (call.node.gossiper(), String::new());
    for (id, states) in gossiper.endpoints() {
        let States { identity, schema, load_bytes: load, tokens, status } = &**states;
        let (fixed, location) = (identity.version, states.location());
        say!(
            text,
            "/{}\n  generation:{}\n  heartbeat:{}",
            id.address(),
            gossiper.digest(id).generation,
            gossiper.heartbeat(id)
        );
        say!(text, "  LOAD:{}:{}.0\n  SCHEMA:{}:{}", load.version, load.value, schema.version, schema.value);
        say!(text, "  DC:{fixed}:{}\n  RACK:{fixed}:{}", location.datacenter, location.rack);
        say!(text, "  RELEASE_VERSION:{fixed}:{RELEASE_VERSION}\n  HOST_ID:{fixed}:{}", states.host_id());
        if status.value == Status::Starting {
            say!(text, "  TOKENS: not present");
        } else {
            let value = format!("{},{}", status.value.name(), status_detail(states));
            say!(text, "  STATUS_WITH_PORT:{}:{value}\n  TOKENS:{}:<hidden>", status.version, tokens.version);
        }
    }
    Ok((text + "\n").into())
}

fn status_detail(states: &States) -> String {
    let first_token = states.tokens.value.first().map(ToString::to_string).unwrap_or_default();
    match states.status.value {
        Status::Shutdown | Status::Hibernate => "true".into(),
        Status::BootReplace(dead) => format!("{}:7000", dead.address()),
        Status::Moving(token) => token.to_string(),
        Status::Left(expiry) => format!("{first_token},{}", expiry.0 / 1000),
        Status::Removing => states.host_id().to_string(),
        Status::Removed(expiry) => format!("{},{}", states.host_id(), expiry.0 / 1000),
        _ => first_token,
    }
}
