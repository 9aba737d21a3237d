//! Keeps passwords out of whatever is logged, shown again or shared.

use std::rc::Rc;

use super::Statement;
use super::words::{Words, string_value, unquoted};
use crate::model::Credentials;

impl Statement {
    /// Its text as it may be kept or passed on: without a password.
    pub fn public_text(&self, seed: u64) -> Rc<str> {
        match crate::cql::conceal_passwords(&self.text, seed) {
            Ok(None) => without_password(self, seed),
            Ok(Some(concealed)) => concealed.into(),
            Err(_) => "-- A mistyped statement, left out because it may hold a password.".into(),
        }
    }
}

/// A statement as it may be kept in a log or a link: with the hash of a role's password, which logs in as well.
fn without_password(statement: &Statement, seed: u64) -> Rc<str> {
    let Some(command @ ("cqlsh" | "login" | "nodetool" | "client")) = statement.command else {
        return statement.text.clone();
    };
    let mut words = Words::after_command(command, &statement.text);
    let mut words: Vec<String> = std::iter::from_fn(|| words.next_as_written().map(String::from)).collect();
    // Where each value of an option is: in which word, and from which byte.
    let values = |words: &[String], names: &[&str]| -> Vec<(usize, usize)> {
        let is_name = |word: &str| names.iter().any(|name| name.eq_ignore_ascii_case(word));
        let place = |(index, word): (usize, &String)| match word.split_once('=') {
            Some((name, _)) => is_name(name).then_some((index, name.len() + 1)),
            None => (is_name(word) && word.starts_with('-') && index + 1 < words.len()).then_some((index + 1, 0)),
        };
        words.iter().enumerate().filter_map(place).collect()
    };
    let (users, secrets) = match command {
        "login" => (vec![(0, 0)], (1..words.len()).map(|index| (index, 0)).collect()),
        "nodetool" => (Vec::new(), values(&words, &["-pw", "--password"])),
        _ => (values(&words, &["-u", "--username", "user"]), values(&words, &["-p", "--password", "password"])),
    };
    if secrets.is_empty() {
        return statement.text.clone();
    }
    let value = |&(index, start): &(usize, usize)| match command {
        "login" => string_value(&words[index][start..]),
        _ => unquoted(&words[index][start..]).into(),
    };
    // Only the last password counts.
    let login = users.last().zip(secrets.last());
    let hash = login.map(|(user, secret)| Credentials::new(&value(user), &value(secret), seed).salted_hash);
    let mut shown = hash.as_deref();
    for (index, start) in secrets.into_iter().rev() {
        words[index].replace_range(start.., &format!("'{}'", shown.take().unwrap_or("***")));
    }
    format!("{} {}", &statement.text[..command.len()], words.join(" ")).into()
}
