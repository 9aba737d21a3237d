//! Commands that break things and mend them.

use std::rc::Rc;

use super::Step;
use super::words::{Words, datacenter, named_table};
use crate::model::{Error, NodeId, Result, Span};
use crate::node::{Admin, Verb};
use crate::sim::{Action, Cut, Halt, LossRule, NodeSet, Settings, World};

/// A wrong clock stays after 1970 and well before the end of 32-bit generations.
const MAX_SKEW: Span = Span::seconds(10 * 365 * 86_400);

pub(super) fn interpret(command: &str, words: &mut Words, settings: &Settings, world: &World) -> Result<Step> {
    Ok(Step::from(match command {
        "stop" => Action::Halt(Halt::Stop, words.nodes(world)?),
        "crash" => Action::Halt(Halt::Crash, words.nodes(world)?),
        "poweroff" => Action::Halt(Halt::PowerOff, words.nodes(world)?),
        "start" => Action::Start(words.nodes(world)?),
        "freeze" => Action::Freeze(words.nodes(world)?, words.span()?),
        "slow" => Action::Slow(words.nodes(world)?, words.span()?),
        "skew" if words.keyword("client") => {
            Action::Configure(Rc::new(Settings { skew: skew(words)?, ..settings.clone() }))
        }
        "skew" => Action::Skew(words.nodes(world)?, skew(words)?),
        "corrupt" => {
            let node = words.node(world)?;
            let table = named_table(words.next(), settings, world)?;
            Action::Admin(node, Admin::Corrupt(table.id, words.take(|word| word.parse().ok())))
        }
        "partition" => partition(words, world)?,
        "cut" => match &sides(words, "->", world)?[..] {
            [from, to] => Action::Cut(vec![Cut { from: NodeSet::Only(from.clone()), to: NodeSet::Only(to.clone()) }]),
            _ => return Err(words.misuse("Expected two sides, with -> between them.")),
        },
        "lose" => lose(words, world)?,
        "drop" => {
            let verb = words.require("a verb", Verb::parse)?;
            let mut end = |word: &str| {
                words
                    .require(word, |next| next.eq_ignore_ascii_case(word).then_some(()))
                    .and_then(|()| words.node(world))
            };
            Action::Drop(verb, end("from")?, end("to")?)
        }
        "latency" => {
            let known = |name| datacenter(name, world);
            Action::Latency(
                [words.require("a datacenter", known)?, words.require("a datacenter", known)?],
                words.span()?,
            )
        }
        _ => Action::Heal,
    }))
}

pub(super) fn signed_span(word: &str) -> Option<Span> {
    let span = Span::parse(word.strip_prefix(['+', '-']).unwrap_or(word))?;
    Some(if word.starts_with('-') { span * -1 } else { span })
}

pub(super) fn checked_skew(skew: Span) -> Result<Span> {
    if skew.0.abs() > MAX_SKEW.0 { Err(Error::limit("A clock is wrong by at most 10 years.")) } else { Ok(skew) }
}

fn skew(words: &mut Words) -> Result<Span> {
    checked_skew(words.require("a time such as -30s or +5s", signed_span)?)
}

/// The groups of nodes between separators, which need no spaces round them.
fn sides(words: &mut Words, separator: &str, world: &World) -> Result<Vec<Vec<NodeId>>> {
    let side = |mut side: Words| side.nodes(world).and_then(|nodes| side.finish().map(|()| nodes));
    words.rest().split(separator).map(|text| side(words.of(text))).collect()
}

fn partition(words: &mut Words, world: &World) -> Result<Action> {
    let groups = sides(words, "/", world)?;
    for (index, group) in groups.iter().enumerate() {
        if let Some(twice) = group.iter().find(|node| groups[..index].iter().any(|other| other.contains(node))) {
            return Err(words.misuse(&format!("{twice} cannot be on both sides.")));
        }
    }
    Ok(Action::Cut(Cut::partition(&groups)))
}

fn lose(words: &mut Words, world: &World) -> Result<Action> {
    let verbs = Verb::ALL.iter().map(|verb| verb.name()).collect::<Vec<_>>().join(", ");
    let verb = if words.keyword("all") { None } else { Some(words.require(&format!("one of {verbs}"), Verb::parse)?) };
    let mut rule = LossRule { verb, link: Cut { from: NodeSet::ALL, to: NodeSet::ALL }, percent: 100 };
    while words.peek().is_some() {
        if words.keyword("from") {
            rule.link.from = NodeSet::Only(words.nodes(world)?);
        } else if words.keyword("to") {
            rule.link.to = NodeSet::Only(words.nodes(world)?);
        } else {
            let percent = |word: &str| word.strip_suffix('%')?.parse().ok().filter(|percent| *percent <= 100);
            rule.percent = words.require("from, to, or a share from 0% to 100%", percent)?;
        }
    }
    Ok(Action::Lose(rule))
}
