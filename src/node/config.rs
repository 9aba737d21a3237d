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
    ("max_hint_window", |c, v| span(v).map(|span| c.max_hint_window = span)),
    ("memtable_heap_space", |c, v| size(v).map(|bytes| c.store.memtable_bytes = bytes)),
    ("num_tokens", |c, v| number(v, 1..=Config::MAX_TOKENS).map(|count| c.num_tokens = count)),
    ("phi_convict_threshold", |c, v| {
        let phi = v.parse().ok().filter(|phi| (5.0..=16.0).contains(phi));
        phi.map(|phi| c.phi_convict_threshold = phi).ok_or_else(|| "a number from 5 to 16".into())
    }),
    ("range_request_timeout", |c, v| span(v).map(|span| c.range_request_timeout = span)),
    ("read_request_timeout", |c, v| span(v).map(|span| c.read_request_timeout = span)),
    ("seeds", |c, v| {
        let seeds = v.split(',').map(|seed| NodeId::parse(seed.trim())).collect::<Option<_>>();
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

impl Config {
    pub const MAX_TOKENS: u32 = 256;

    pub fn keys() -> impl Iterator<Item = &'static str> {
        SETTINGS.iter().map(|(key, _)| *key)
    }

    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let Some((_, setter)) = SETTINGS.iter().find(|(name, _)| *name == key) else {
            let keys = Self::keys().collect::<Vec<_>>().join(", ");
            return Err(Error::usage(format!("'{key}' is not a setting here. These are: {keys}.")));
        };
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
    let span = Span::parse(text).filter(|span| *span >= Span::millis(1));
    span.ok_or_else(|| "a time of at least 1ms, such as 2000ms or 3h".into())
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
