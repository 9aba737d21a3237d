//! Takes in what the session reports, and hands each fact and record to whatever shows it.

use std::rc::Rc;

use super::caption::Caption;
use super::chronicle::Kind;
use super::narration;
use super::player::{NEWS, Player};
use super::trace::Trace;
use super::trees::Comparison;
use super::words::{Tone, clipped};
use crate::check::Report;
use crate::model::{DecoratedKey, ReadTarget, TableId, Ticket};
use crate::node::{NodeEvent, ReplicaPlan};
use crate::session::Output;
use crate::shell::is_declaration;
use crate::sim::{Event, Fact};

impl Player {
    /// Marks are left only for what was `watched`.
    pub(super) fn absorb(&mut self, watched: bool) {
        self.focus.settle(self.run.session.world());
        for entry in self.run.session.log().iter().skip(self.run.narrated) {
            if let Some(news) = narration::fault(&entry.action, &entry.text) {
                self.news = Some((news.2.clone().into(), NEWS));
                self.run.chronicle.add(narration::line(entry.time, None, news, self.run.session.world()));
            }
        }
        self.run.narrated = self.session().log().len();
        self.take_facts(watched);
        let outputs = self.run.session.take_outputs();
        self.offer_written(&outputs);
        for output in &outputs {
            self.note_change(output);
            self.print(output);
        }
        let session = &self.run.session;
        if self.jobs.extract_if(.., |job| !session.is_running(job.id)).count() > 0 && self.run.transcript.is_busy() {
            Rc::make_mut(&mut self.run.transcript).abandon(&|job| session.has_job(job));
        }
        self.walk_on();
    }

    fn take_facts(&mut self, watched: bool) {
        let mut facts = std::mem::take(&mut self.spare_facts);
        self.run.session.swap_facts(&mut facts);
        // Of many statements in one go, only the last could be looked at.
        let last_begun = facts.iter().rposition(Trace::is_begun_by).filter(|_| !watched || self.has_long_job());
        if let Some(last) = facts.last().filter(|_| !watched) {
            self.last_fact = Some(last.clone());
        }
        // The world's clocks have already made the jumps that are among these facts.
        let skip = |fact: &Fact| if let Event::Skipped(span) = fact.event { span.0 } else { 0 };
        let mut ahead: i64 = facts.iter().map(skip).sum();
        for (index, fact) in facts.iter().enumerate() {
            // Most facts are messages, and unwatched those matter only to the followed request.
            if !watched
                && matches!(fact.event, Event::Sent(_))
                && self.trace.as_ref().is_none_or(|trace| trace.ticket != fact.cause)
            {
                continue;
            }
            ahead -= skip(fact);
            self.watch.observe(fact);
            if last_begun.is_none_or(|last| index >= last) {
                self.follow(fact, watched);
            }
            let world = self.run.session.world();
            if watched
                && self
                    .trace
                    .as_ref()
                    .is_none_or(|trace| trace.ticket != fact.cause || !matches!(fact.event, Event::Sent(_)))
            {
                self.stage.marks.observe(fact, &self.pace, self.focus.node);
            }
            if let Some(comparison) = Comparison::of(fact, world) {
                self.run.chronicle.add_comparison(comparison);
            }
            if let Some(mut line) = self.narrator.tell(fact, world, &self.focus) {
                line.shown.0 -= ahead;
                if line.kind != Kind::Storage {
                    self.news = Some((line.text.clone().into(), NEWS));
                }
                self.run.chronicle.add(line);
            }
        }
        facts.clear();
        self.spare_facts = facts;
    }

    /// Counts what the visitor has run, and makes it undoable once it does more than look.
    fn note_change(&mut self, output: &Output) {
        let job = output.job();
        if self.setup.as_ref().is_some_and(|setup| setup.job == job) || self.jobs.iter().all(|own| own.id != job) {
            return;
        }
        self.revision += 1;
        let acts = matches!(output, Output::Started(_, statement, _, ticket) if *ticket != Ticket::NONE || is_declaration(statement));
        if let Some(past) = self.undoable.take_if(|_| acts) {
            self.pasts.leave(past);
        }
    }

    fn print(&mut self, output: &Output) {
        Rc::make_mut(&mut self.run.transcript).take(output);
        let Output::Finished(job, record) = output else { return };
        self.announce(*job, record);
        if let Some((_, records)) = self.unpaced.as_mut().filter(|(unpaced, _)| unpaced == job) {
            // Nobody reads those of a recording, which may be as large as the run.
            if self.setup.as_ref().is_some_and(|setup| setup.job == *job && setup.replayed.is_some()) {
                records.clear();
            }
            records.push(record.clone());
        }
        if let Some(error) = record.error.as_ref().filter(|_| record.input.starts_with('@')) {
            self.warn(&error.message);
        }
        if record.input.trim_end_matches(';').eq_ignore_ascii_case("check") {
            let (session, chronicle) = (&self.run.session, &mut self.run.chronicle);
            chronicle.add_anomalies(&Report::of(session.history(), session.world()).anomalies, session.world());
            self.say(record.text.lines().next().unwrap_or_default().to_string().into());
        }
        // The followed request has a caption of its own, and is more recent than what came before it.
        let is_followed =
            self.trace.as_ref().is_some_and(|trace| record.ticket != Ticket::NONE && trace.ticket >= record.ticket);
        if let Some(caption) = Caption::of_failure(record).filter(|_| !is_followed) {
            // An offer waits for its answer.
            self.news = Some((caption.clone(), if caption.offer.is_some() { 4.0 * NEWS } else { NEWS }));
        }
    }

    fn follow(&mut self, fact: &Fact, watched: bool) {
        if let Some(trace) = Trace::begun_by(fact) {
            (self.trace, self.request_age, self.news) = (Some(trace), 0.0, None);
            self.requests_sent += 1;
        }
        let Some(trace) = self.trace.as_mut() else { return };
        if !trace.observe(fact) {
            return;
        }
        let (world, is_first) =
            (self.run.session.world(), trace.events().filter(|(_, event)| subject(event).is_some()).count() == 1);
        match &fact.event {
            Event::Node(_, event) if is_first => {
                let Some((table, key, plan)) = subject(event) else { return };
                self.focus.follow(table, key, world);
                let is_elsewhere = self.focus.node.is_none_or(|node| !plan.contacted.contains(&node));
                if is_elsewhere && !self.focus.pinned && watched {
                    (self.focus.node, self.focus.file) = (plan.contacted.first().copied(), None);
                }
            }
            Event::Finished(outcome) if !self.jobs.iter().any(|job| job.long) => {
                let (tone, ending) = outcome
                    .result
                    .as_ref()
                    .map_or_else(|error| (Tone::Bad, error.kind.name()), |_| (Tone::Plain, t!("succeeded")));
                let news =
                    (Kind::Request, tone, format!("{} ({}, {ending})", clipped(&trace.text, 90), trace.consistency));
                self.run.chronicle.add(narration::line(trace.started, None, news, world));
            }
            _ => {}
        }
    }
}

/// The partition that a coordinator has begun to write or read, and where.
fn subject(event: &NodeEvent) -> Option<(TableId, &DecoratedKey, &ReplicaPlan)> {
    match event {
        NodeEvent::Writing { mutation, plan } => Some((mutation.table, &mutation.update.key, plan)),
        NodeEvent::Reading { command, plan } => match &command.target {
            ReadTarget::Key(key) => Some((command.table.id, key, plan)),
            _ => None,
        },
        _ => None,
    }
}
