//! Random fault histories. A seed chooses a cluster, its settings, its workloads and its faults, writes them down as a
//! script while playing it, and then heals everything and demands that the guarantees have held.

mod faults;
mod setup;

use super::{Lane, Output, Session};
use crate::check::Report;
use crate::model::Random;

/// How one seed went.
#[derive(Clone, Debug)]
pub struct Trial {
    /// With the same seed, `ringside run` plays it again.
    pub script: String,
    /// The first demand that was not met.
    pub failure: Option<String>,
    pub report: Report,
}

struct Author<'a> {
    session: Session,
    random: Random,
    script: &'a mut String,
    failure: Option<String>,
}

impl Trial {
    pub fn run(seed: u64) -> Trial {
        let mut script = String::new();
        let (failure, report) = Trial::play(seed, &mut script);
        Trial { script, failure, report }
    }

    /// Writes each line before playing it, so that the script is there even after a panic.
    pub fn play(seed: u64, script: &mut String) -> (Option<String>, Report) {
        let (session, random) = (Session::new(seed).without_snapshots(), Random::new(seed, "sweep", 0));
        let mut author = Author { session, random, script, failure: None };
        let plan = author.set_up();
        for _ in 0..4 + author.random.below(12) {
            author.disturb(&plan);
        }
        author.conclude();
        (author.failure, Report::of(author.session.history(), author.session.world()))
    }
}

impl Author<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.below(choices.len() as u32) as usize]
    }

    /// Plays a line, and gives the errors of it and of anything in the background that ended meanwhile.
    fn play(&mut self, line: &str) -> Vec<(bool, String)> {
        self.script.extend([line, "\n"]);
        let job = self.session.submit(line, Lane::Queue);
        if line.ends_with('&') {
            self.session.work_on_jobs(&mut { u64::MAX });
        } else {
            self.session.hurry(job, &mut { u64::MAX });
        }
        self.session.take_facts();
        let errors = self.session.take_outputs().into_iter().filter_map(|output| match output {
            Output::Finished(other, record) if !record.ok => Some((other == job, record.text.clone())),
            _ => None,
        });
        errors.collect()
    }

    /// A line that must succeed.
    fn demand(&mut self, line: &str) {
        if let Some((_, error)) = self.play(line).into_iter().find(|(own, _)| *own) {
            self.failure.get_or_insert(format!("{line}\n{error}"));
        }
    }

    /// A line that may fail, given the faults around it.
    fn attempt(&mut self, line: &str) {
        if self.play(line).iter().any(|(own, _)| *own) && !line.ends_with('&') {
            self.play("expect error");
        }
    }

    fn conclude(&mut self) {
        self.demand("heal");
        self.demand("run 1s");
        self.demand("traffic off");
        self.demand("wait");
        let failed = self.session.shell().collected_errors();
        if failed > 0 {
            self.demand(&format!("expect {failed} of error"));
        }
        // A node whose join was cut short starts only once the others are back.
        for joined in [true, false] {
            let halted = self.session.world().machines().filter(|machine| machine.node().is_none() && machine.has_joined() == joined);
            for id in halted.map(|machine| machine.id).collect::<Vec<_>>() {
                self.attempt(&format!("start {id}"));
            }
        }
        self.demand("settle");
        for id in self.session.world().machines().map(|machine| machine.id).collect::<Vec<_>>() {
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
