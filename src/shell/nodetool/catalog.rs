//! The commands there are, how each is written, and what it is for.

use super::{Call, Effect, admin, cluster, node, snapshots, tables};
use crate::model::{Error, Result};

pub struct Command {
    pub name: &'static str,
    /// In capitals. Brackets mark what may be left out, and `...` what may be repeated.
    arguments: &'static str,
    /// As [`super::Arguments::parse`] takes them.
    pub options: &'static str,
    summary: &'static str,
    pub(super) run: fn(&Call) -> Result<Effect>,
}

const fn command(
    name: &'static str,
    arguments: &'static str,
    options: &'static str,
    summary: &'static str,
    run: fn(&Call) -> Result<Effect>,
) -> Command {
    Command { name, arguments, options, summary, run }
}

const TABLES: &str = "[KEYSPACE [TABLE]...]";
const REPAIR: &str = "-pr|--partitioner-range -full|--full -seq|--sequential -dcpar|--dc-parallel -j|--job-threads= \
    -local|--in-local-dc -dc|--in-dc= !-st|--start-token|-et|--end-token|-hosts|--in-hosts|-pl|--pull|-force|--force\
    |-prv|--preview|-vd|--validate|-tr|--trace|-os|--optimise-streams|-iuk|--ignore-unreplicated-keyspaces\
    |-skip-paxos|--skip-paxos|-paxos-only|--paxos-only";
const SNAPSHOT: &str = "-t|--tag= -cf|--table|--column-family= -kt|--kt-list|-kc|--kc.list= !-sf|--skip-flush|--ttl";
const TABLE_STATS: &str = "-H|--human-readable --amplification !-F|--format|-i|-s|--sort|-t|--top|-l";

#[rustfmt::skip]
const COMMANDS: &[Command] = &[
    command("assassinate", "NODE", "", "Drop a dead node from the ring without copying its data", admin::membership),
    command("cleanup", TABLES, "-j|--jobs=", "Delete data for ranges that this node no longer holds", admin::maintain),
    command("clearsnapshot", "[KEYSPACE]...", "-t= --all !--older-than|--older-than-timestamp", "Delete snapshots", snapshots::clear),
    command("compact", TABLES, "--user-defined !-s|--split-output|-st|--start-token|-et|--end-token|--partition", "Merge all of a table's SSTables, or the files named", admin::compact),
    command("compactionstats", "", "-H|--human-readable", "Show pending and running compactions", tables::compaction_stats),
    command("decommission", "", "-f|--force", "Hand this node's data over and leave the ring", admin::membership),
    command("describecluster", "", "", "Show the cluster's name, schema versions and keyspaces", cluster::describe_cluster),
    command("describering", "KEYSPACE", "", "Show each token range with its replicas", cluster::describe_ring),
    command("disableautocompaction", TABLES, "", "Stop starting compactions", admin::maintain),
    command("disablebinary", "", "", "Turn clients away", admin::switch),
    command("disablegossip", "", "", "Stop gossiping, so that peers mark this node down", admin::switch),
    command("disablehandoff", "", "", "Stop storing hints", admin::switch),
    command("drain", "", "", "Flush everything and take no more requests", admin::switch),
    command("enableautocompaction", TABLES, "", "Start compactions again", admin::maintain),
    command("enablebinary", "", "", "Take clients again", admin::switch),
    command("enablegossip", "", "", "Gossip again", admin::switch),
    command("enablehandoff", "", "", "Store hints again", admin::switch),
    command("failuredetector", "", "", "Show phi for each peer", cluster::failure_detector),
    command("flush", TABLES, "", "Write memtables to SSTables", admin::maintain),
    command("getendpoints", "KEYSPACE TABLE KEY", "", "Show the replicas of a partition key", cluster::endpoints),
    command("getmaxhintwindow", "", "", "Show how long hints are stored for a node that is down", node::state),
    command("getseeds", "", "", "Show the other seeds", node::state),
    command("getsstables", "KEYSPACE TABLE KEY", "", "Show the files that hold a partition key", tables::sstables_of_key),
    command("gossipinfo", "", "-r|--resolve-ip", "Show what gossip says of each node", cluster::gossip_info),
    command("import", "KEYSPACE TABLE SNAPSHOT", "-cd|--copy-data", "Load a snapshot's SSTables", snapshots::load),
    command("info", "", "-T|--tokens", "Show this node's state", node::info),
    command("listpendinghints", "", "", "Show the nodes that hints are held for", node::pending_hints),
    command("listsnapshots", "", "", "Show the snapshots", snapshots::list),
    command("move", "TOKEN", "", "Move this node's only token", admin::membership),
    command("netstats", "", "-H|--human-readable", "Show the mode, streams and read repairs", node::net_stats),
    command("pausehandoff", "", "", "Hold back stored hints", admin::switch),
    command("rebuild", "[DATACENTER]", "-ks|--keyspace= !-ts|--tokens|-s|--sources|--exclude-local-dc", "Fetch this node's ranges from other replicas", admin::membership),
    command("refresh", "KEYSPACE TABLE", "-t|--snapshot=", "Load new files; -t first copies a snapshot's back", snapshots::load),
    command("removenode", "NODE|HOST_ID|status", "", "Take a dead node out, and copy its data from replicas", admin::membership),
    command("repair", TABLES, REPAIR, "Compare replicas by Merkle trees and stream what differs", admin::maintain),
    command("resumehandoff", "", "", "Deliver stored hints again", admin::switch),
    command("ring", "[KEYSPACE]", "-r|--resolve-ip", "Show every token with its owner", cluster::ring),
    command("scrub", TABLES, "-ns|--no-snapshot -s|--skip-corrupted -j|--jobs= !-n|--no-validate|-r", "Rewrite damaged SSTables without what is unreadable", admin::maintain),
    command("snapshot", "[KEYSPACE]...", SNAPSHOT, "Flush, and keep the SSTables under a name", snapshots::take),
    command("status", "[KEYSPACE]", "-r|--resolve-ip", "Show each node's state, load and ownership", cluster::status),
    command("statusautocompaction", TABLES, "", "Show whether compactions start by themselves", tables::auto_compaction),
    command("statusbinary", "", "", "Show whether clients are taken", node::state),
    command("statusgossip", "", "", "Show whether gossip runs", node::state),
    command("statushandoff", "", "", "Show whether hints are stored", node::state),
    command("stopdaemon", "", "", "Shut down cleanly", admin::switch),
    command("tablestats", "[KEYSPACE[.TABLE]]...", TABLE_STATS, "Show each table's files, memtable and reads", tables::table_stats),
    command("truncatehints", "[NODE]", "", "Delete the stored hints, or those for one node", admin::switch),
    command("verify", TABLES, "-f|--force -e|--extended-verify", "Check the SSTables' checksums", tables::verify),
    command("version", "", "", "Show the release that is simulated", node::state),
];

/// Cassandra's other commands, as whole names or as the beginnings that families of them share.
const NOT_SIMULATED: &str = "autorepair bootstrap checktokenmetadata cidr clientstats compactionhistory datapaths disable \
    dropcidr enable forcecompact garbagecollect gcstats get invalidate join listcidr profileload proxyhistograms \
    rangekeysample rebuild_index recompress_sstables refreshsizeestimates reload relocatesstables repair_admin \
    replaybatchlog reset set sjk sstablerepairedset statusbackup stop tablehistograms toppartitions tpstats updatecidr \
    upgradesstables viewbuildstatus cfhistograms";

pub fn names() -> impl Iterator<Item = &'static str> {
    COMMANDS.iter().map(|command| command.name).chain(["help"])
}

pub fn find(name: &str) -> Result<&'static Command> {
    let name = if name == "cfstats" { "tablestats" } else { name };
    COMMANDS.iter().find(|command| command.name == name).ok_or_else(|| {
        if NOT_SIMULATED.split(' ').any(|start| name.starts_with(start)) {
            Error::not_simulated(format!("nodetool {name} is not simulated. 'nodetool help' lists what is."))
        } else {
            Error::usage(format!("Found unexpected parameters: [{name}]"))
        }
    })
}

pub fn help(topic: Option<&str>) -> Result<String> {
    let Some(command) = topic.map(find).transpose()? else {
        let lines: String =
            COMMANDS.iter().map(|command| format!("\n    {:24}{}", command.name, command.summary)).collect();
        return Ok(format!("usage: nodetool [-h NODES] <command> [<args>]\n{lines}"));
    };
    let options = command.options.split_whitespace().filter(|option| !option.starts_with('!'));
    let options: String = options.map(|option| format!("[{}] ", option.replace('=', " VALUE"))).collect();
    let usage = format!("usage: nodetool [-h NODES] {} {options}{}", command.name, command.arguments);
    Ok(format!("{}\n{}.", usage.trim_end(), command.summary))
}

impl Command {
    pub fn check_count(&self, given: &[&str]) -> Result<()> {
        let words = || self.arguments.split_whitespace();
        let most = if self.arguments.contains("...") { given.len() } else { words().count() };
        if given.len() > most {
            Err(Error::usage(format!("Found unexpected parameters: [{}]", given[most..].join(", "))))
        } else if given.len() >= words().filter(|word| !word.starts_with('[')).count() {
            Ok(())
        } else if self.name == "getendpoints" {
            Err(Error::usage("getendpoints requires keyspace, table and partition key arguments"))
        } else {
            Err(Error::usage(format!("Required parameters are missing: {}", self.arguments)))
        }
    }
}
