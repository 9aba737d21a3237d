//! The cluster, schema and workloads of one trial.

use super::Author;

/// What the faults need to know of the set-up.
pub(super) struct Plan {
    pub read_level: &'static str,
    pub changes_ring: bool,
    /// The `traffic` lines, without their rates.
    pub workloads: Vec<String>,
}

/// For writes and for reads. Most pairs overlap, since those are the ones that promise something.
const LEVELS: [[&str; 2]; 12] = [
    ["QUORUM", "QUORUM"],
    ["QUORUM", "QUORUM"],
    ["QUORUM", "QUORUM"],
    ["QUORUM", "QUORUM"],
    ["ALL", "ONE"],
    ["ONE", "ALL"],
    ["TWO", "TWO"],
    ["LOCAL_QUORUM", "LOCAL_QUORUM"],
    ["EACH_QUORUM", "LOCAL_QUORUM"],
    ["LOCAL_QUORUM", "EACH_QUORUM"],
    ["ONE", "LOCAL_ONE"],
    ["ANY", "QUORUM"],
];

impl Author<'_> {
    pub(super) fn set_up(&mut self) -> Plan {
        let datacenters = &["east", "west"][..self.pick(&[1, 1, 1, 2])];
        let (tokens, partitioner) = (self.pick(&[1, 1, 4, 8]), self.pick(&["murmur3", "murmur3", "random"]));
        let mut factors = Vec::new();
        for datacenter in datacenters {
            let (nodes, racks) = (self.pick(&[3, 3, 4, 5, 6]), self.pick(&[1, 1, 2, 3]));
            self.demand(&format!(
                "cluster nodes={nodes} dc={datacenter} racks={racks} num_tokens={tokens} partitioner={partitioner}"
            ));
            factors.push((datacenter, self.pick(&[1, 2, 3, 3, 3, 3, 4, 5]).min(nodes)));
        }
        let settings: [(&str, &[&str]); 4] = [
            ("commitlog_sync", &["periodic", "batch", "group"]),
            ("commitlog_sync_group_window", &["10ms", "200ms"]),
            ("memtable_heap_space", &["8KiB", "32KiB", "256MiB"]),
            ("hinted_handoff_enabled", &["true", "false"]),
        ];
        for (key, values) in settings {
            let value = self.pick(values);
            self.demand(&format!("config {key} {value}"));
        }
        let replication = if self.random.chance(1, 4) {
            format!("'SimpleStrategy', 'replication_factor': {}", factors[0].1)
        } else {
            factors.iter().fold("'NetworkTopologyStrategy'".into(), |text: String, (name, factor)| {
                format!("{text}, '{name}': {factor}")
            })
        };
        self.demand(&format!("CREATE KEYSPACE trial WITH replication = {{'class': {replication}}};"));
        self.demand("USE trial;");
        self.create_tables();
        let [write_level, read_level] = self.pick(&LEVELS);
        let workloads = self.workloads(datacenters, write_level, read_level);
        workloads.iter().for_each(|workload| self.demand(&format!("{workload} rate=2")));
        Plan { read_level, changes_ring: self.random.chance(1, 2), workloads }
    }

    fn create_tables(&mut self) {
        let strategy = self.pick(&["SizeTiered", "SizeTiered", "Leveled", "TimeWindow", "Unified"]);
        let retry = self.pick(&["99p", "99p", "NONE", "ALWAYS", "10ms"]);
        let options =
            format!("WITH compaction = {{'class': '{strategy}CompactionStrategy'}} AND speculative_retry = '{retry}'");
        self.demand(&format!("CREATE TABLE plain (k int, c int, v int, PRIMARY KEY (k, c)) {options};"));
        self.demand(&format!("CREATE TABLE register (k int PRIMARY KEY, v int) {options};"));
        self.demand("CREATE TABLE tally (k int PRIMARY KEY, n counter);");
    }

    fn workloads(&mut self, datacenters: &[&str], write: &str, read: &str) -> Vec<String> {
        let (keys, serial) = (self.pick(&[3, 20, 200]), self.pick(&["SERIAL", "SERIAL", "SERIAL", "LOCAL_SERIAL"]));
        let commit = self.pick(&["QUORUM", "QUORUM", "ONE", "ANY"]);
        let kinds = [
            format!("plain name=writer reads=0 deletes=20 keys={keys} rows=3 consistency={write}"),
            format!("plain name=reader reads=100 keys={keys} rows=3 consistency={read}"),
            format!(
                "register name=proposer reads=0 deletes=15 keys=2 conditional consistency={commit} serial={serial}"
            ),
            format!("register name=watcher reads=100 keys=2 consistency={serial}"),
            "tally name=counter keys=3 consistency=QUORUM".into(),
        ];
        let line = |kind: String| {
            let (datacenter, aware) = (self.pick(datacenters), self.pick(&[true, false]));
            let (retry, idempotent) =
                (self.pick(&["default", "default", "fallthrough", "downgrading"]), self.pick(&[true, false]));
            format!("traffic {kind} dc={datacenter} token_aware={aware} retry={retry} idempotent={idempotent}")
        };
        kinds.into_iter().map(line).collect()
    }
}
