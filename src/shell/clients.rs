//! Commands that set up clients and choose their coordinator, and `peek`.

use std::rc::Rc;

use super::faults::{checked_skew, signed_span};
use super::words::{Setting, Words, datacenter, keyspace};
use super::{Shell, Step};
use crate::model::{Consistency, Credentials, Error, NodeId, Result, Span};
use crate::sim::{Action, Product, RetryPolicy, Settings, World};

const MAX_CLIENTS: usize = 1000;
const KEYS: &str = "contact, user, password, via, dc, keyspace, consistency, serial, retry, idempotent, timeout, \
    connect_timeout, timestamps, token_aware, page_size, skew";

/// Sets one of a client's settings.
pub(super) fn configure(settings: &mut Settings, option: &Setting, world: &World) -> Result<()> {
    let span = || option.read("a time, such as 2s", |text| Span::parse(text).filter(|span| *span > Span::ZERO));
    match &*option.key {
        "contact" => {
            settings.contact_points =
                option.read("nodes, such as n1,n2", |list| list.split(',').map(NodeId::parse).collect())?
        }
        "via" if option.value.eq_ignore_ascii_case("auto") => settings.via = None,
        "via" => settings.via = Some(world.require(option.read("a node or auto", NodeId::parse)?)?.id),
        "dc" => {
            settings.datacenter =
                Some(option.read("the name of one of the datacenters", |name| datacenter(name, world))?)
        }
        "keyspace" => settings.keyspace = Some(keyspace(option.value, world)?),
        "consistency" => settings.consistency = option.read("a consistency level", Consistency::parse)?,
        "serial" => {
            settings.serial_consistency = option
                .read("SERIAL or LOCAL_SERIAL", |name| Consistency::parse(name).filter(|level| level.is_serial()))?
        }
        "retry" => {
            let policies = [
                ("default", RetryPolicy::Default),
                ("fallthrough", RetryPolicy::Fallthrough),
                ("downgrading", RetryPolicy::Downgrading),
            ];
            settings.retry = option.choice("default, fallthrough or downgrading", &policies)?;
        }
        "idempotent" => settings.idempotent = option.boolean()?,
        "timeout" => settings.timeout = span()?,
        "connect_timeout" => settings.connect_timeout = span()?,
        "timestamps" => {
            settings.server_timestamps = option.choice("client or server", &[("client", false), ("server", true)])?
        }
        "token_aware" => settings.token_aware = option.boolean()?,
        "page_size" => settings.page_size = Some(option.number(0, 1_000_000_u32)?).filter(|size| *size > 0),
        "skew" => settings.skew = checked_skew(option.read("a time such as -30s or +5s", signed_span)?)?,
        key => return Err(Error::usage(format!("A client has no setting '{key}'. It has: {KEYS}."))),
    }
    Ok(())
}

/// The password is hashed here, and goes no further.
pub(super) fn credentials(
    user: Option<&str>,
    password: Option<&str>,
    world: &World,
) -> Result<Option<Rc<Credentials>>> {
    match (user, password) {
        (Some(user), Some(password)) => Ok(Some(Rc::new(Credentials::new(user, password, world.seed())))),
        (None, None) => Ok(None),
        // Under open authentication nobody would look at it.
        (Some(_), None) if !world.machines().any(|machine| machine.config.password_authenticator) => Ok(None),
        _ => Err(Error::usage("A login needs both a user and a password; there is no prompt for one here.")),
    }
}

impl Shell {
    /// A new client starts with cqlsh's settings, in the current client's keyspace.
    pub(super) fn switch_client(&mut self, words: &mut Words, world: &World) -> Result<Step> {
        let name = words.require("a name", |word| (!word.contains('=')).then_some(word))?;
        let known = world.client(name).map(|client| Settings::clone(&client.settings));
        if known.is_none() && world.clients().len() >= MAX_CLIENTS {
            return Err(Error::limit(format!("There are at most {MAX_CLIENTS} clients.")));
        }
        let mut settings = known
            .unwrap_or_else(|| Settings { keyspace: self.settings(world).keyspace.clone(), ..Settings::new(name) });
        let (mut connects, mut user, mut password) = (false, None, None);
        while let Some(option) = words.option() {
            match &*option.key {
                "user" => user = Some(option.value),
                "password" => password = Some(option.value),
                _ => configure(&mut settings, &option, world)?,
            }
            connects |= ["contact", "user", "password"].contains(&&*option.key);
        }
        settings.credentials = credentials(user, password, world)?.or(settings.credentials);
        words.finish()?;
        self.setup.client = settings.name.clone();
        Ok(Step::from(if connects { Action::Connect } else { Action::Configure }(Rc::new(settings))))
    }
}

pub(super) fn via(words: &mut Words, settings: &Settings, world: &World) -> Result<Step> {
    let via = if words.keyword("auto") { None } else { Some(words.node(world)?) };
    Ok(Action::Configure(Rc::new(Settings { via, ..settings.clone() })).into())
}

pub(super) fn peek(words: &mut Words, settings: &Settings, world: &World) -> Result<Step> {
    Ok(Step::Print(Product::Rows(world.peek(words.node(world)?, settings, words.rest())?)))
}
