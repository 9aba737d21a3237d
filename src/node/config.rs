//! The `cassandra.yaml` settings that have an effect here, under their 5.0 names and with their defaults.

use std::ops::RangeInclusive;
use std::rc::Rc;

use crate::model::{Error, NodeId, Result, Span};
use crate::storage::{StoreConfig, SyncMode};

#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    pub cluster_name: Rc<str>,
    pub num_tokens: u32,
    /// `None` picks tokens at random.
    pub allocate_tokens_for_local_replication_factor: Option<u16>,
    pub auto_bootstrap: bool,
    /// `authenticator`: PasswordAuthenticator, or AllowAllAuthenticator.
    pub password_authenticator: bool,
    /// Empty leaves the choice to whoever starts the node.
    pub seeds: Vec<NodeId>,
    pub phi_convict_threshold: f64,
    pub hinted_handoff_enabled: bool,
    pub max_hint_window: Span,
    pub write_request_timeout: Span,
    pub read_request_timeout: Span,
    pub range_request_timeout: Span,
    pub counter_write_request_timeout: Span,
    pub cas_contention_timeout: Span,
    pub truncate_request_timeout: Span,
    pub commitlog_sync_period: Span,
    pub commitlog_sync_group_window: Span,
    /// Bytes a second.
    pub stream_throughput_outbound: u64,
    pub store: StoreConfig,
}

impl Default for Config {
    fn default() -> Config {
        Config {
            cluster_name: "Test Cluster".into(),
            num_tokens: 16,
            allocate_tokens_for_local_replication_factor: Some(3),
            auto_bootstrap: true,
            password_authenticator: false,
            seeds: Vec::new(),
            phi_convict_threshold: 8.0,
            hinted_handoff_enabled: true,
            max_hint_window: Span::seconds(3 * 3600),
            write_request_timeout: Span::seconds(2),
            read_request_timeout: Span::seconds(5),
            range_request_timeout: Span::seconds(10),
            counter_write_request_timeout: Span::seconds(5),
            cas_contention_timeout: Span::seconds(1),
            truncate_request_timeout: Span::seconds(60),
            commitlog_sync_period: Span::seconds(10),
            commitlog_sync_group_window: Span::seconds(1),
            stream_throughput_outbound: 24 << 20,
            store: StoreConfig::default(),
        }
    }
}

/// Stores a value, or says what was expected.
type Setter = fn(&mut Config, &str) -> std::result::Result<(), String>;

const SETTINGS: [(&str, Setter); 23] = [
    ("allocate_tokens_for_local_replication_factor", |c, v| {
        number(v, 0..=100).map(|n| c.allocate_tokens_for_local_replication_factor = (n > 0).then_some(n as u16))
    }),
    ("authenticator", |c, v| {
        let choice = ["AllowAllAuthenticator", "PasswordAuthenticator"]
            .iter()
            .position(|name| v.rsplit('.').next() == Some(name));
        choice
            .map(|index| c.password_authenticator = index == 1)
            .ok_or_else(|| "AllowAllAuthenticator or PasswordAuthenticator".into())
    }),
    ("auto_bootstrap", |c, v| boolean(v).map(|on| c.auto_bootstrap = on)),
    ("cas_contention_timeout", |c, v| span(v).map(|span| c.cas_contention_timeout = span)),
    ("cluster_name", |c, v| {
        c.cluster_name = v.into();
        Ok(())
    }),
    ("commitlog_segment_size", |c, v| size(v).map(|bytes| c.store.commitlog_segment_bytes = Some(bytes))),
    ("commitlog_sync", |c, v| sync_mode(v).map(|mode| c.store.commitlog_sync = mode)),
    ("commitlog_sync_group_window", |c, v| span(v).map(|span| c.commitlog_sync_group_window = span)),
    ("commitlog_sync_period", |c, v| span(v).map(|span| c.commitlog_sync_period = span)),
    ("counter_write_request_timeout", |c, v| span(v).map(|span| c.counter_write_request_timeout = span)),
    ("hinted_handoff_enabled", |c, v| boolean(v).map(|on| c.hinted_handoff_enabled = on)),
    ("max_hint_window", |c, v| {
        Span::parse(v).map(|span| c.max_hint_window = span).ok_or_else(|| "a time such as 3h".into())
    }),
    ("memtable_heap_space", |c, v| size(v).map(|bytes| c.store.memtable_bytes = bytes)),
    ("num_tokens", |c, v| number(v, 1..=Config::MAX_TOKENS).map(|count| c.num_tokens = count)),
    ("phi_convict_threshold", |c, v| {
        let phi = v.parse().ok().filter(|phi| (5.0..=16.0).contains(phi));
        phi.map(|phi| c.phi_convict_threshold = phi).ok_or_else(|| "a number from 5 to 16".into())
    }),
    ("range_request_timeout", |c, v| span(v).map(|span| c.range_request_timeout = span)),
    ("read_request_timeout", |c, v| span(v).map(|span| c.read_request_timeout = span)),
    ("seeds", |c, v| {
        let seeds =
            v.split(',').map(|seed| NodeId::parse(seed.trim().trim_end_matches(":7000"))).collect::<Option<_>>();
        seeds.map(|seeds| c.seeds = seeds).ok_or_else(|| "nodes such as n1,n2".into())
    }),
    ("stream_throughput_outbound", |c, v| {
        size(v.trim_end_matches("/s")).map(|rate| c.stream_throughput_outbound = rate)
    }),
    ("tombstone_failure_threshold", |c, v| number(v, 0..=u32::MAX).map(|n| c.store.tombstone_failure_threshold = n)),
    ("tombstone_warn_threshold", |c, v| number(v, 0..=u32::MAX).map(|n| c.store.tombstone_warn_threshold = n)),
    ("truncate_request_timeout", |c, v| span(v).map(|span| c.truncate_request_timeout = span)),
    ("write_request_timeout", |c, v| span(v).map(|span| c.write_request_timeout = span)),
];

/// Settings of which only one value is simulated.
const FIXED: [(&str, &str); 6] = [
    ("authorizer", "AllowAllAuthorizer"),
    ("auto_snapshot", "false"),
    ("dynamic_snitch", "false"),
    ("endpoint_snitch", "GossipingPropertyFileSnitch"),
    ("paxos_variant", "v1"),
    ("role_manager", "CassandraRoleManager"),
];

/// How the names of `cassandra.yaml`'s other settings begin.
const NOT_SIMULATED: &str = "allocate_tokens_for_keyspace audit_ auto_hints auto_snapshot_ batch_size batchlog_ broadcast_ cdc_ \
    client_ column_index commit_failure commitlog_compression commitlog_di commitlog_total compaction_ concurrent_ \
    counter_cache credentials_ data_file default_keyspace disk_ dynamic_snitch_ file_cache gc_ hint_window hinted_handoff_disabled \
    hinted_handoff_throttle hints_ incremental_ index_summary inter_dc internode_ key_cache listen_ materialized_views \
    max_hints max_mutation max_value memtable_allocation memtable_cleanup memtable_flush memtable_offheap native_transport \
    network_ paxos_ periodic_ permissions_ prepared_ repair_ request_timeout roles_ row_cache rpc_ sai_ sasi_ saved_caches \
    seed_provider server_enc slow_query snapshot_ ssl_ sstable_ start_native storage_ streaming_ transient_ trickle_ \
    unlogged_batch user_defined";

/// Names from before 4.1, which 5.0 still reads, end in their unit.
const OLD_UNITS: [(&str, &str); 3] = [("_in_ms", "ms"), ("_in_kb", "KiB"), ("_in_mb", "MiB")];

/// Succeeds only for a setting that says what is so already.
fn set_other(key: &str, value: &str) -> Result<()> {
    Err(match FIXED.iter().find(|(name, _)| *name == key) {
        Some((_, only)) if value.rsplit('.').next().is_some_and(|name| name.eq_ignore_ascii_case(only)) => {
            return Ok(());
        }
        Some((_, only)) => Error::not_simulated(format!("{key} is always {only} here.")),
        None if key == "partitioner" => {
            Error::usage("The partitioner is set for all nodes, before the cluster is used.")
        }
        None if key == "initial_token" => Error::usage("Give a node its tokens with tokens= on `node` or `add`."),
        None if NOT_SIMULATED.split(' ').any(|start| key.starts_with(start)) => {
            Error::not_simulated(format!("{key} is not simulated, and would have no effect here."))
        }
        None => {
            let keys = Config::keys().collect::<Vec<_>>().join(", ");
            Error::usage(format!("'{key}' is not a setting here. These are: {keys}."))
        }
    })
}

impl Config {
    pub const MAX_TOKENS: u32 = 256;

    pub fn keys() -> impl Iterator<Item = &'static str> {
        SETTINGS.iter().map(|(key, _)| *key)
    }

    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        if let Some((key, unit)) = OLD_UNITS.iter().find_map(|(end, unit)| Some((key.strip_suffix(end)?, unit)))
            && !key.contains("_in_")
        {
            return self.set(key, &format!("{value}{unit}"));
        }
        let Some((_, setter)) = SETTINGS.iter().find(|(name, _)| *name == key) else { return set_other(key, value) };
        setter(self, value).map_err(|expected| Error::usage(format!("{key} takes {expected}, not '{value}'.")))
    }
}

fn boolean(text: &str) -> std::result::Result<bool, String> {
    text.to_ascii_lowercase().parse().map_err(|_| "true or false".into())
}

fn number(text: &str, range: RangeInclusive<u32>) -> std::result::Result<u32, String> {
    let number = text.parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| format!("a whole number from {} to {}", range.start(), range.end()))
}

fn span(text: &str) -> std::result::Result<Span, String> {
    let span = Span::parse(text).filter(|span| (Span::millis(1)..=Span::MAX_WAIT).contains(span));
    span.ok_or_else(|| "a time from 1ms to 1d, such as 2000ms".into())
}

fn size(text: &str) -> std::result::Result<u64, String> {
    let mut units = [("KiB", 10), ("MiB", 20), ("GiB", 30), ("B", 0)].into_iter();
    let bytes = units.find_map(|(unit, shift)| text.strip_suffix(unit)?.parse::<u64>().ok()?.checked_mul(1 << shift));
    let bytes = bytes.filter(|bytes| (1 << 10..=1 << 40).contains(bytes));
    bytes.ok_or_else(|| "a size from 1KiB to 1024GiB, such as 32MiB".into())
}

fn sync_mode(text: &str) -> std::result::Result<SyncMode, String> {
    match text {
        "periodic" => Ok(SyncMode::Periodic),
        "group" => Ok(SyncMode::Group),
        "batch" => Ok(SyncMode::Batch),
        _ => Err("periodic, group or batch".into()),
    }
}
