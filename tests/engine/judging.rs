//! The checker must be able to fail. These tests take an honest run, falsify one fact, and demand a verdict.

use std::rc::Rc;

use ringside::check::{History, Kind, Report};
use ringside::model::{Consistency, ReadResponse};
use ringside::node::{NodeEvent, ReplicaPlan};
use ringside::session::Session;
use ringside::shell::Script;
use ringside::sim::{Event, Fact, Outcome, Product};

use super::{SCHEMA, started};

fn broken(session: &Session, world: &Session, mut falsify: impl FnMut(&mut Fact)) -> Vec<Kind> {
    let mut history = History::default();
    for mut fact in session.history().facts().cloned() {
        falsify(&mut fact);
        history.observe(&fact);
    }
    Report::of(&history, world.world()).broken().map(|anomaly| anomaly.kind).collect()
}

/// Makes every read return what the first did.
fn freeze_reads() -> impl FnMut(&mut Fact) {
    let mut first: Option<Rc<ReadResponse>> = None;
    move |fact| {
        if let Event::Node(_, NodeEvent::Resolved { response, .. }) = &mut fact.event {
            *response = first.get_or_insert(response.clone()).clone();
        }
    }
}

#[test]
fn a_stale_quorum_read_is_a_broken_guarantee() {
    for change in ["UPDATE t SET v = 2 WHERE k = 1;", "DELETE FROM t WHERE k = 1;"] {
        let read = "SELECT * FROM t WHERE k = 1;";
        let session = started(1, &format!("{SCHEMA}\nINSERT INTO t (k, v) VALUES (1, 1);\n{read}\n{change}\n{read}"));
        assert_eq!(broken(&session, &session, |_| {}), []);
        assert_eq!(broken(&session, &session, freeze_reads()), [Kind::StaleRead]);
    }
}

#[test]
fn the_same_read_at_one_is_only_a_lesson() {
    let read = "CONSISTENCY ONE\nSELECT * FROM t WHERE k = 1;";
    let session =
        started(1, &format!("{SCHEMA}\n{read}\nCONSISTENCY QUORUM\nINSERT INTO t (k, v) VALUES (1, 1);\n{read}"));
    assert_eq!(broken(&session, &session, freeze_reads()), []);

    let mut freeze = freeze_reads();
    let claim_two = |fact: &mut Fact| {
        freeze(fact);
        if let Event::Node(_, NodeEvent::Reading { plan, .. }) = &mut fact.event {
            *plan = Rc::new(ReplicaPlan { consistency: Consistency::Two, ..ReplicaPlan::clone(plan) });
        }
    };
    assert_eq!(broken(&session, &session, claim_two), [Kind::StaleRead]);
}

#[test]
fn a_scan_that_leaves_out_a_row_is_caught() {
    let session = started(1, &format!("{SCHEMA}\nfill t rows=250\nSELECT * FROM t;"));
    let mut dropped = false;
    let drop_one = |fact: &mut Fact| {
        if let Event::Node(_, NodeEvent::Resolved { response, .. }) = &mut fact.event
            && response.partitions.len() > 2
            && !std::mem::replace(&mut dropped, true)
        {
            Rc::make_mut(response).partitions.remove(1);
        }
    };
    assert_eq!(broken(&session, &session, |_| {}), []);
    assert_eq!(broken(&session, &session, drop_one), [Kind::StaleRead]);
}

#[test]
fn a_write_that_no_machine_holds_is_lost() {
    let (session, without) =
        (started(1, &format!("{SCHEMA}\nINSERT INTO t (k, v) VALUES (1, 1);")), started(1, SCHEMA));
    assert_eq!(broken(&session, &without, |_| {}), [Kind::LostWrite]);
}

#[test]
fn two_winners_of_one_race_are_not_linearizable() {
    let session = started(
        1,
        &format!(
            "{SCHEMA}\nINSERT INTO t (k, v) VALUES (1, 1) IF NOT EXISTS;\nINSERT INTO t (k, v) VALUES (1, 2) IF NOT EXISTS;"
        ),
    );
    let mut won: Option<Rc<Outcome>> = None;
    let all_win = |fact: &mut Fact| match &mut fact.event {
        Event::Finished(outcome) if matches!(outcome.result, Ok(Product::Rows(_))) => {
            *outcome = won.get_or_insert(outcome.clone()).clone()
        }
        _ => {}
    };
    assert_eq!(broken(&session, &session, |_| {}), []);
    assert_eq!(broken(&session, &session, all_win), [Kind::NotLinearizable]);
}

#[test]
fn no_password_is_kept() {
    let session = started(
        1,
        "config authenticator PasswordAuthenticator\nLOGIN cassandra 'cassandra'
        CREATE ROLE app WITH PASSWORD = 'orchid1' AND LOGIN = true;
        ALTER USER app WITH PASSWORD 'orchid2';
        CREATE ROLE typo WITH PASWORD = 'orchid3';\nexpect error SyntaxException
        LOGIN app 'orchid2'\nclient c user=app password=orchid2\ncqlsh -u app -p orchid2
        cqlsh -u app --password=orchid2 -e \"LIST ROLES\"",
    );
    let typed =
        Script::new("CREATE ROLE a WITH PASSWORD = 'orchid'; ALTER ROLE a WITH PASWORD = 'orchid'; LOGIN a 'orchid'");
    let shared: Vec<_> = typed.map(|statement| statement.public_text(1)).collect();
    let kept = format!("{:?} {:?} {shared:?}", session.log(), session.history());
    assert!(kept.contains("HASHED PASSWORD") && !kept.contains("orchid"));
}
