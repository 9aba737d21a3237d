//! Random fault histories. A seed chooses a cluster, its settings, its workloads and its faults, writes them down as a
//! script while playing it, and then heals everything and demands that the guarantees have held.

mod faults;
mod setup;

use super::{Lane, Output, Session};
use crate::check::Report;
use crate::model::Random;
use crate::node::Node;

/// No line of a trial needs nearly this many.
const MAX_EVENTS: u64 = 2_000_000;

/// How one seed went.
#[derive(Clone, Debug)]
pub struct Trial {
    /// The first demand that was not met.
    pub failure: Option<String>,
    pub report: Report,
}

struct Author<'a> {
    session: Session,
    random: Random,
    script: &'a mut String,
    failure: Option<String>,
    background_errors: usize,
}

impl Trial {
    /// Each line goes into `script` before it is played, so that `ringside run` can repeat even a panic.
    pub fn run(seed: u64, script: &mut String) -> Trial {
        let (session, random) = (Session::new(seed).without_snapshots(), Random::new(seed, "sweep", 0));
        let mut author = Author { session, random, script, failure: None, background_errors: 0 };
        let plan = author.set_up();
        for _ in 0..4 + author.random.below(12) {
            author.disturb(&plan);
        }
        author.conclude();
        Trial { failure: author.failure, report: Report::of(author.session.history(), author.session.world()) }
    }
}

impl Author<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.below(choices.len() as u32) as usize]
    }

    /// Plays a line, and gives its error unless it runs in the background.
    fn play(&mut self, line: &str) -> Option<String> {
        self.script.extend([line, "\n"]);
        let (job, in_background) = (self.session.submit(line, Lane::Queue), line.ends_with('&'));
        if in_background {
            self.session.work_on_jobs(&mut { u64::MAX });
        } else if self.failure.is_none() && !self.session.hurry(job, &mut { MAX_EVENTS }) {
            self.failure = Some(format!("{line}\nIt did not end."));
        }
        self.session.take_facts();
        let mut error = None;
        for output in self.session.take_outputs() {
            match output {
                Output::Finished(other, record) if !record.ok && other == job && !in_background => {
                    error = Some(record.text.clone())
                }
                Output::Finished(_, record) if !record.ok => self.background_errors += 1,
                _ => {}
            }
        }
        error
    }

    /// A line that must succeed.
    fn demand(&mut self, line: &str) {
        if let Some(error) = self.play(line) {
            self.failure.get_or_insert(format!("{line}\n{error}"));
        }
    }

    /// A line that may fail, given the faults around it.
    fn attempt(&mut self, line: &str) {
        if self.play(line).is_some() {
            self.play("expect error");
        }
    }

    /// A node that missed a departure, in a cluster that has since restarted whole, keeps the node that left.
    fn remove_ghosts(&mut self) {
        for id in self.session.world().nodes().map(Node::id).collect::<Vec<_>>() {
            let world = self.session.world();
            let members = world.node(id).into_iter().flat_map(|node| node.ring().members()).map(|member| member.id);
            for ghost in members.filter(|&member| world.machine(member).is_none()).collect::<Vec<_>>() {
                self.demand(&format!("nodetool -h {id} assassinate {ghost}"));
                self.demand("settle");
            }
        }
    }

    fn conclude(&mut self) {
        self.demand("heal");
        self.demand("run 1s");
        self.demand("traffic off");
        self.demand("wait");
        let failed = self.background_errors;
        if failed > 0 {
            self.demand(&format!("expect {failed} of error"));
        }
        // A node whose join was cut short starts only once the others are back.
        for joined in [true, false] {
            let halted = self
                .session
                .world()
                .machines()
                .filter(|machine| machine.node().is_none() && machine.has_joined() == joined);
            for id in halted.map(|machine| machine.id).collect::<Vec<_>>() {
                self.attempt(&format!("start {id}"));
            }
        }
        // A node that died before anyone heard that it had joined can come back to a token that another has since taken.
        let world = self.session.world();
        for id in world.nodes().map(Node::id).filter(|&id| world.ring().member(id).is_none()).collect::<Vec<_>>() {
            self.demand(&format!("stop {id}"));
        }
        self.demand("settle");
        self.remove_ghosts();
        for id in self.session.world().ring().members().iter().map(|member| member.id).collect::<Vec<_>>() {
            self.demand(&format!("expect {id} up"));
        }
        self.demand("nodetool -h all repair -full");
        self.demand("settle");
        self.demand("expect replicas agree");
        self.demand("CONSISTENCY ONE");
        self.demand("SELECT * FROM plain;");
        self.demand("check");
    }
}
