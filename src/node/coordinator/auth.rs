//! PasswordAuthenticator. Roles are rows of `system_auth.roles`, read and written through the cluster like any others,
//! so losing that keyspace's replicas locks people out.

use std::rc::Rc;

use super::{Answer, Execute, Query, Response};
use crate::cql::{self, Plan, Role, RoleVerb, StringLiteral};
use crate::model::{
    ColumnKind, Consistency, Credentials, Definition, Edit, Error, ErrorKind, Keyspace, Replication, Result, Schema,
    Table, TableId, Timestamp, Type,
};
use crate::node::operation::{Flow, Input, Operation, Output, Scope};
use crate::node::{Context, Node};

const KEYSPACE: &str = "system_auth";

fn schema() -> Schema {
    let keyspace = Keyspace { name: KEYSPACE.into(), replication: Replication::Simple(1), durable_writes: true };
    let mut roles = Table::new(TableId(uuid::uuid!("5bc52802-de25-35ed-aeab-188eecebb090")), KEYSPACE, "roles");
    roles.add_column("role", ColumnKind::PartitionKey, Type::Text);
    for (name, ty) in [("can_login", Type::Boolean), ("is_superuser", Type::Boolean), ("salted_hash", Type::Text)] {
        roles.add_column(name, ColumnKind::Regular, ty);
    }
    let definitions = [Definition::Keyspace(Rc::new(keyspace)), Definition::Table(Rc::new(roles))];
    Schema::default().edited(definitions.map(Edit::Put).into(), Timestamp(0))
}

/// A query that the node makes for itself.
fn internal(text: &str, consistency: Consistency) -> Result<Query> {
    Ok(Query { consistency, ..Query::new(cql::parse(text)?) })
}

fn lookup(role: &str) -> Result<Execute> {
    let consistency =
        if role == Credentials::DEFAULT_SUPERUSER { Consistency::Quorum } else { Consistency::LocalQuorum };
    let text = format!("SELECT can_login, salted_hash FROM {KEYSPACE}.roles WHERE role = {}", StringLiteral(role));
    internal(&text, consistency).map(Execute::trusted)
}

fn first_row(output: Output) -> Option<Vec<Option<String>>> {
    let Output::Answer(Answer { response: Response::Rows(rows, _), .. }) = output else { return None };
    rows.text().into_iter().next()
}

fn upsert(role: &Role) -> String {
    let is_new = role.verb == RoleVerb::Create;
    let flags = [("can_login", role.login), ("is_superuser", role.superuser)].into_iter();
    let flags = flags.filter_map(|(column, value)| Some((column, value.or(is_new.then_some(false))?.to_string())));
    let hash = role.salted_hash.as_ref().map(|hash| ("salted_hash", StringLiteral(hash).to_string()));
    let (columns, values): (Vec<_>, Vec<_>) =
        [("role", StringLiteral(&role.name).to_string())].into_iter().chain(flags).chain(hash).unzip();
    format!("INSERT INTO {KEYSPACE}.roles ({}) VALUES ({})", columns.join(", "), values.join(", "))
}

impl Node {
    /// Once authentication is on, makes the keyspace and, at timestamp 0 on its replica, the default superuser.
    pub(in crate::node) fn set_up_auth(&mut self, ctx: &mut Context) -> Result<()> {
        if !self.config.password_authenticator || self.schema.keyspace(KEYSPACE).is_some() {
            return Ok(());
        }
        self.merge_schema(&Rc::new(schema()), ctx);
        let name = Credentials::DEFAULT_SUPERUSER;
        let salted_hash = Some((*Credentials::new(name, name, self.seed).salted_hash).into());
        let superuser = Role {
            verb: RoleVerb::Create,
            name: name.into(),
            lenient: false,
            login: Some(true),
            superuser: Some(true),
            salted_hash,
        };
        let query = internal(&upsert(&superuser), Consistency::One)?;
        let Plan::Write(write) =
            self.plan(&query, [Timestamp(0), ctx.now.wall], &mut self.random.clone(), &mut Vec::new())?
        else {
            return Ok(());
        };
        for mutation in write.mutations(&[])? {
            if self.ring.replicas(&Replication::Simple(1), mutation.update.key.token).contains(&self.id) {
                self.apply(Rc::new(mutation), ctx)?;
                self.store.sync();
            }
        }
        Ok(())
    }
}

pub(super) fn refusal(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::AuthenticationFailed, message)
}

/// Checks a login.
#[derive(Clone, Debug)]
pub(super) struct Authenticate(pub Rc<Credentials>);

impl Operation for Authenticate {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        let Credentials { role, salted_hash } = &*self.0;
        let Input::Child(_, result) = input else { return op.wait_for(lookup(role)?) };
        let output = result.map_err(|error| refusal(format!("Unable to perform authentication: {}", error.message)))?;
        match first_row(output).filter(|row| row[1].as_deref() == Some(salted_hash)) {
            None => Err(refusal(format!("Provided username {role} and/or password are incorrect"))),
            Some(row) if row[0].as_deref() != Some("True") => {
                Err(refusal(format!("{role} is not permitted to log in")))
            }
            Some(_) => Ok(Some(Output::Done)),
        }
    }
}

/// CREATE, ALTER, DROP or LIST: first looks whether the role exists, then writes.
#[derive(Clone, Debug)]
pub(super) struct ManageRole {
    role: Role,
    looked: bool,
}

impl ManageRole {
    pub fn new(role: Role, login: Option<&Credentials>) -> Result<ManageRole> {
        match login {
            None => Err(Error::new(
                ErrorKind::Unauthorized,
                "You have to be logged in and not anonymous to perform this request",
            )),
            Some(login) if role.verb == RoleVerb::Drop && *login.role == *role.name => {
                Err(Error::invalid("Cannot DROP primary role for current login"))
            }
            Some(_) => Ok(ManageRole { looked: role.verb == RoleVerb::List, role }),
        }
    }
}

impl Operation for ManageRole {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        let Role { verb, name, lenient, .. } = &self.role;
        let (text, consistency) = match input {
            Input::Child(_, result) if self.looked => return result.map(Some),
            Input::Child(_, result) => match (first_row(result?).is_some(), verb) {
                (exists, _) if exists == (*verb == RoleVerb::Create) && *lenient => return Ok(Some(Output::Done)),
                (true, RoleVerb::Create) => return Err(Error::invalid(format!("{name} already exists"))),
                (false, RoleVerb::Alter | RoleVerb::Drop) => {
                    return Err(Error::invalid(format!("{name} doesn't exist")));
                }
                (_, RoleVerb::Drop) => (
                    format!("DELETE FROM {KEYSPACE}.roles WHERE role = {}", StringLiteral(name)),
                    Consistency::EachQuorum,
                ),
                _ => (upsert(&self.role), Consistency::EachQuorum),
            },
            _ if self.looked => (
                format!("SELECT role, is_superuser AS super, can_login AS login FROM {KEYSPACE}.roles"),
                Consistency::LocalQuorum,
            ),
            _ => return op.wait_for(lookup(name)?),
        };
        self.looked = true;
        op.wait_for(Execute::trusted(internal(&text, consistency)?))
    }
}
