//! One random disturbance, and the time that passes after it.

use super::Author;
use super::setup::Plan;
use crate::model::NodeId;
use crate::node::Verb;

const PAUSES: [&str; 8] = ["1ms", "40ms", "300ms", "1s", "3s", "8s", "15s", "25s"];

impl Author<'_> {
    fn some_node(&mut self, running: bool) -> Option<NodeId> {
        let machines = self
            .session
            .world()
            .machines()
            .filter(|machine| machine.node().is_some() == running && machine.has_joined());
        self.random.pick(&machines.map(|machine| machine.id).collect::<Vec<_>>()).copied()
    }

    pub(super) fn disturb(&mut self, plan: &Plan) {
        let fault = self.fault(plan).unwrap_or_else(|| "start all &".into());
        // A burst makes statements overlap each other and the fault. Faults of several lines take too long for one.
        let burst = self.random.chance(1, 3) && !fault.contains('\n');
        if burst {
            plan.workloads.iter().for_each(|workload| self.demand(&format!("{workload} rate=150")));
            self.demand("run 60ms");
        }
        for line in fault.lines() {
            self.attempt(line);
        }
        if burst {
            self.demand("run 100ms");
            plan.workloads.iter().for_each(|workload| self.demand(&format!("{workload} rate=2")));
        }
        let pause = self.pick(&PAUSES);
        self.demand(&format!("run {pause}"));
    }

    fn fault(&mut self, plan: &Plan) -> Option<String> {
        let (node, other, key) = (self.some_node(true)?, self.some_node(true)?, self.random.below(3));
        Some(match self.random.below(if plan.changes_ring { 26 } else { 21 }) {
            0 | 1 => format!("crash {node}"),
            2 => format!("poweroff {node}"),
            3 => format!("stop {node} &"),
            4 => format!("{} all\nstart all", self.pick(&["crash", "poweroff"])),
            5..=7 => format!("start {} &", self.some_node(false)?),
            8 => format!("partition {node} {other}"),
            9 => format!("cut {node} -> all"),
            10 => format!("lose {} {}%", self.pick(&Verb::ALL[..28]).name(), self.pick(&[30, 60, 100])),
            11 => format!("lose all {} {node} {}%", self.pick(&["from", "to"]), self.pick(&[10, 50])),
            12 => format!(
                "lose {} {}%",
                self.pick(&["MUTATION_REQ", "PAXOS_COMMIT_REQ", "PAXOS_PROPOSE_REQ"]),
                self.pick(&[35, 70])
            ),
            13 => format!("freeze {node} {}", self.pick(&PAUSES)),
            14 => format!("slow {node} {}", self.pick(&["3ms", "100ms", "1500ms"])),
            15 => format!("skew {node} {}", self.pick(&["-2s", "+2s", "+20ms", "0s"])),
            16 | 17 => "heal".into(),
            18 => format!("nodetool -h {node} {} &", self.pick(&["flush", "compact", "repair -pr", "cleanup"])),
            19 => format!("CONSISTENCY {}\nPAGING {}\nSELECT * FROM plain;", plan.read_level, self.pick(&[2, 7, 100])),
            20 => format!(
                "CONSISTENCY QUORUM\nBEGIN BATCH DELETE FROM plain WHERE k = {key}; DELETE FROM plain WHERE k = {} AND c > 0; APPLY BATCH;",
                key + 1
            ),
            21 | 22 => "add &".into(),
            _ => self.departure(node, other)?,
        })
    }

    /// Never so many that a datacenter could be left empty.
    fn departure(&mut self, node: NodeId, other: NodeId) -> Option<String> {
        let world = self.session.world();
        let datacenter = &world.machine(node)?.location.datacenter;
        let neighbours =
            world.machines().filter(|machine| machine.has_joined() && machine.location.datacenter == *datacenter);
        if neighbours.count() < 4 || world.is_changing_ring() || node == other {
            return Some("add &".into());
        }
        let token = world.ring().partitioner().random_token(&mut self.random);
        Some(match self.random.below(8) {
            0 => format!("stop {node}\nnodetool -h {other} removenode {node} &"),
            1 => format!("stop {node}\nadd replace={node} &"),
            2 => format!("stop {node}\nadd {node} replace={node} &"),
            3 => format!("stop {node}\nnodetool -h {other} assassinate {node} &"),
            4 => format!("nodetool -h {node} move -- {token} &"),
            _ => format!("nodetool -h {node} decommission &"),
        })
    }
}
