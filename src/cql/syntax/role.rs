//! CREATE, ALTER, DROP and LIST of roles and users, and the hiding of the passwords in them.

use super::lexer::{Kind, tokenize, unquote};
use super::parser::Parser;
use super::{StringLiteral, Text};
use crate::model::{Credentials, Error, ErrorKind, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RoleVerb {
    Create,
    Alter,
    Drop,
    List,
}

#[derive(Clone, Debug)]
pub struct Role {
    pub verb: RoleVerb,
    pub name: Text,
    /// IF EXISTS or IF NOT EXISTS.
    pub lenient: bool,
    pub login: Option<bool>,
    pub superuser: Option<bool>,
    pub salted_hash: Option<Text>,
}

const OPENINGS: [(&str, RoleVerb); 4] =
    [("create", RoleVerb::Create), ("alter", RoleVerb::Alter), ("drop", RoleVerb::Drop), ("list", RoleVerb::List)];

impl Parser<'_> {
    /// Reads as far as the role's name, if this is a statement about roles.
    fn role_opening(&mut self) -> Result<Option<Role>> {
        let Some((_, verb)) = OPENINGS.into_iter().find(|(word, _)| self.sees(word)) else { return Ok(None) };
        let nouns = if verb == RoleVerb::List { ["roles", "users"] } else { ["role", "user"] };
        let Some(noun) = nouns.into_iter().find(|noun| self.ahead(1).text.eq_ignore_ascii_case(noun)) else {
            return Ok(None);
        };
        self.position += 2;
        let lenient = self.eat_words(if verb == RoleVerb::Create { "if not exists" } else { "if exists" });
        let name = match self.peek().kind {
            _ if verb == RoleVerb::List => Text::new(""),
            Kind::String => self.string()?,
            _ => self.name()?,
        };
        let login = (noun == "user" && verb == RoleVerb::Create).then_some(true);
        Ok(Some(Role { verb, name, lenient, login, superuser: None, salted_hash: None }))
    }

    pub(super) fn role(&mut self) -> Result<Option<Role>> {
        let Some(mut role) = self.role_opening()? else { return Ok(None) };
        while matches!(role.verb, RoleVerb::Create | RoleVerb::Alter)
            && self.peek().kind != Kind::End
            && !self.sees(";")
        {
            self.eat_any(&["with", "and"]);
            if self.eat_words("hashed password") {
                self.eat("=");
                role.salted_hash = Some(self.string()?);
            } else if self.eat("login") {
                role.login = Some(self.assigned_boolean()?);
            } else if self.eat("superuser") {
                role.superuser = Some(!self.sees("=") || self.assigned_boolean()?);
            } else if self.eat("nosuperuser") {
                role.superuser = Some(false);
            } else if self.sees("options") || self.sees("access") {
                return Err(Error::not_simulated("A role's options and its access rules are not simulated"));
            } else {
                return Err(self.expected("PASSWORD, LOGIN or SUPERUSER"));
            }
        }
        if role.verb == RoleVerb::List && (self.sees("of") || self.sees("norecursive")) {
            return Err(Error::not_simulated("Roles granted to roles are not simulated"));
        }
        Ok(Some(role))
    }

    fn assigned_boolean(&mut self) -> Result<bool> {
        self.expect("=")?;
        let value = self.sees("true");
        if self.eat_any(&["true", "false"]) { Ok(value) } else { Err(self.expected("true or false")) }
    }
}

/// A statement about a role, with HASHED PASSWORD in place of each password; `None` for any other statement.
///
/// Whatever is kept of a run holds statements only in this form. One too broken to find the password in is an error.
pub fn conceal_passwords(text: &str, seed: u64) -> Result<Option<String>> {
    if !["create", "alter"]
        .iter()
        .any(|verb| text.get(..verb.len()).is_some_and(|start| start.eq_ignore_ascii_case(verb)))
    {
        return Ok(None);
    }
    let Some(role) = Parser::new(text)?.role_opening()? else { return Ok(None) };
    let (tokens, mut concealed, mut copied) = (tokenize(text, &mut Vec::new())?, String::new(), 0);
    for (index, keyword) in
        tokens.iter().enumerate().skip(3).filter(|(_, token)| token.text.eq_ignore_ascii_case("password"))
    {
        let value =
            tokens[index + 1..].iter().find(|token| token.text != "=").filter(|token| token.kind == Kind::String);
        if let Some(value) = value.filter(|_| !tokens[index - 1].text.eq_ignore_ascii_case("hashed")) {
            if copied > 0 {
                return Err(Error::new(ErrorKind::Syntax, "Multiple definition for property 'PASSWORD'"));
            }
            let hash = Credentials::new(&role.name, &unquote(value.text), seed).salted_hash;
            concealed += &format!("{}HASHED PASSWORD = {}", &text[copied..keyword.offset], StringLiteral(&hash));
            copied = value.offset + value.text.len();
        }
    }
    concealed += &text[copied..];
    super::parse(&concealed).map(|_| Some(concealed))
}
