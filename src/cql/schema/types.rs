//! Types as written to types as stored, and CREATE, ALTER and DROP TYPE.

use std::cell::Cell;
use std::rc::Rc;

use super::{Target, put_table};
use crate::cql::expr::field_index;
use crate::cql::limits::{KEY_NESTING, NESTING, TYPE_PARTS};
use crate::cql::syntax::{Alteration, ColumnDefinition, Quoted, RawType};
use crate::cql::value::{part_type, stride};
use crate::cql::{Env, bail, ensure, invalid, joined};
use crate::model::{Definition, Edit, Result, Schema, Table, Type, UserType};

pub fn resolve_type(raw: &RawType, keyspace: &str, schema: &Schema) -> Result<Type> {
    let ty = resolve(raw, false, keyspace, schema)?;
    check_type(&ty).map(|()| ty)
}

pub fn check_type(ty: &Type) -> Result<()> {
    let parts = Cell::new(0);
    ty.any(&|_| parts.replace(parts.get() + 1) >= TYPE_PARTS.most());
    TYPE_PARTS.check(parts.get())?;
    NESTING.check(1 + depth(ty, &|_, _| true))?;
    KEY_NESTING.check(depth(ty, &|outer, position| matches!(outer, Type::Map(..)) && position == 0))
}

/// The most steps that `counts` on any way down into a type. A step is from a type to its part at a position.
pub(super) fn depth(ty: &Type, counts: &dyn Fn(&Type, usize) -> bool) -> usize {
    let ty = ty.bare();
    let width = if matches!(ty, Type::Tuple(_) | Type::User(_)) { usize::MAX } else { stride(ty) };
    let below = |position| Some(usize::from(counts(ty, position)) + depth(part_type(ty, position)?, counts));
    (0..width).map_while(below).max().unwrap_or(0)
}

/// Within something frozen, everything is.
fn resolve(raw: &RawType, frozen: bool, keyspace: &str, schema: &Schema) -> Result<Type> {
    let element = |inner: &RawType| {
        let ty = resolve(inner, frozen, keyspace, schema)?;
        ensure!(
            !ty.is_multi_cell(),
            "Non-frozen {} are not allowed inside collections: {raw}",
            if ty.is_collection() { "collections" } else { "UDTs" }
        );
        ensure!(ty != Type::Counter, "Counters are not allowed inside collections: {raw}");
        Ok(Rc::new(ty))
    };
    let key = |inner: &RawType, place: &str| {
        ensure!(!matches!(inner, RawType::Native(Type::Duration)), "Durations are not allowed {place}: {raw}");
        element(inner)
    };
    let ty = match raw {
        RawType::Native(native) => native.clone(),
        RawType::List(inner) => Type::List(element(inner)?),
        RawType::Set(inner) => Type::Set(key(inner, "inside sets")?),
        RawType::Map(sides) => Type::Map(key(&sides[0], "as map keys")?, element(&sides[1])?),
        RawType::Tuple(fields) => {
            ensure!(
                !fields.iter().any(|field| matches!(field, RawType::Native(Type::Counter))),
                "Counters are not allowed inside tuples"
            );
            Type::Tuple(fields.iter().map(|field| resolve(field, true, keyspace, schema)).collect::<Result<_>>()?)
        }
        RawType::Vector(_, 0) => bail!("vectors may only have positive dimensions; given 0"),
        RawType::Vector(inner, dimension) => Type::Vector(Rc::new(resolve(inner, true, keyspace, schema)?), *dimension),
        RawType::Frozen(inner) if matches!(**inner, RawType::Native(_)) => {
            let message =
                format_args!("frozen<> is only allowed on collections, tuples, and user-defined types (got {inner})");
            return Err(super::syntax(message));
        }
        RawType::Frozen(inner) => resolve(inner, true, keyspace, schema)?,
        RawType::User(path) => {
            if let Some(other) = path.keyspace.as_deref().filter(|other| *other != keyspace) {
                bail!(
                    "Statement on keyspace {keyspace} cannot refer to a user type in keyspace {other}; user \
                     types can only be used in the keyspace they are defined in"
                );
            }
            Type::User(
                schema
                    .user_type(keyspace, &path.name)
                    .ok_or_else(|| invalid!("Unknown type {keyspace}.{}", path.name))?
                    .clone(),
            )
        }
    };
    Ok(if frozen { ty.frozen() } else { ty })
}

fn field_type(field: &ColumnDefinition, target: &Target, env: &Env) -> Result<Type> {
    ensure!(!matches!(field.ty, RawType::Native(Type::Counter)), "A user type cannot contain counters");
    ensure!(!matches!(field.ty, RawType::User(_)), "A user type cannot contain non-frozen UDTs");
    resolve_type(&field.ty, target.keyspace, env.schema)
}

fn put_type(user: UserType) -> Result<Edit> {
    let user = Rc::new(user);
    check_type(&Type::User(user.clone())).map(|()| Edit::Put(Definition::Type(user)))
}

pub(super) fn create(target: &Target, fields: &[ColumnDefinition], env: &Env) -> Result<Vec<Edit>> {
    target.check_keyspace(env)?;
    let name = target.name;
    if env.schema.user_type(target.keyspace, name).is_some() {
        return target.excuse(invalid!("A user type with name '{name}' already exists"));
    }
    let mut user = UserType { keyspace: target.keyspace.into(), name: name.into(), fields: Vec::new() };
    for field in fields.iter().take(TYPE_PARTS.most()) {
        ensure!(field_index(&user, &field.name).is_none(), "Duplicate field name '{}' in type '{name}'", field.name);
        user.fields.push(((*field.name).into(), field_type(field, target, env)?));
    }
    Ok(vec![put_type(user)?])
}

fn uses(ty: &Type, user: &UserType) -> bool {
    ty.any(&|part| matches!(part, Type::User(other) if other.name == user.name && other.keyspace == user.keyspace))
}

fn types_using<'s>(user: &'s UserType, schema: &'s Schema) -> impl Iterator<Item = &'s Rc<UserType>> {
    schema.user_types().filter(|other| other.fields.iter().any(|(_, ty)| uses(ty, user)))
}

fn tables_using<'s>(user: &'s UserType, schema: &'s Schema) -> impl Iterator<Item = &'s Rc<Table>> {
    schema.tables().filter(|table| table.columns.iter().any(|column| uses(&column.ty, user)))
}

pub(super) fn alter(target: &Target, alteration: &Alteration, lenient: bool, env: &Env) -> Result<Vec<Edit>> {
    let Some(old) = env.schema.user_type(target.keyspace, target.name) else {
        return target.excuse(invalid!("Type {}.{} doesn't exist", target.keyspace, target.name));
    };
    let (mut new, full_name) = ((**old).clone(), format!("{}.{}", Quoted(target.keyspace), Quoted(target.name)));
    match alteration {
        Alteration::Add(fields) => {
            let (ColumnDefinition { name, ty: raw, .. }, ty) = (&fields[0], field_type(&fields[0], target, env)?);
            if field_index(old, name).is_some() {
                ensure!(
                    lenient,
                    "Cannot add field {name} to type {full_name}: a field with name {name} already exists"
                );
                return Ok(Vec::new());
            }
            let written = raw.to_string().replace("frozen<", &format!("frozen<{}.", target.keyspace));
            let written = if matches!(ty.bare(), Type::User(_)) { written } else { raw.to_string() };
            let refusal = format!("Cannot add new field {name} of type {written} to user type {full_name} as");
            ensure!(!uses(&ty, old), "{refusal} it would create a circular reference");
            let keyed =
                env.schema.tables().filter(|table| table.partition_key().iter().any(|column| uses(&column.ty, old)));
            let keyed = joined(keyed.map(|table| format!("{}.{}", table.keyspace, table.name)));
            ensure!(
                keyed.is_empty(),
                "{refusal} the type is being used in partition key by the following tables: {keyed}"
            );
            new.fields.push(((**name).into(), ty));
        }
        Alteration::Rename(renamings) => {
            for (from, to) in renamings {
                match field_index(old, from) {
                    Some(index) => new.fields[index].0 = (**to).into(),
                    None => ensure!(lenient, "Unkown field {from} in user type {full_name}"),
                }
            }
            for (index, (name, _)) in new.fields.iter().enumerate() {
                ensure!(
                    field_index(&new, name) == Some(index),
                    "Duplicate field name {name} in type {}",
                    target.keyspace
                );
            }
        }
        _ => bail!("Altering field types is no longer supported"),
    }
    replace_everywhere(&Rc::new(new), env.schema)
}

/// Types and tables hold their user types by value, so each that uses this one changes with it.
fn replace_everywhere(new: &Rc<UserType>, schema: &Schema) -> Result<Vec<Edit>> {
    fn replaced(ty: &Type, new: &Rc<UserType>) -> Type {
        match ty {
            Type::User(user) if user.name == new.name => Type::User(new.clone()),
            Type::User(user) => Type::User(Rc::new(with_fields_replaced(user, new))),
            _ => ty.with_parts(&|part| replaced(part, new)),
        }
    }
    fn with_fields_replaced(user: &UserType, new: &Rc<UserType>) -> UserType {
        let mut user = user.clone();
        user.fields.iter_mut().for_each(|(_, ty)| *ty = replaced(ty, new));
        user
    }
    let mut edits = vec![put_type((**new).clone())?];
    for user in types_using(new, schema) {
        edits.push(put_type(with_fields_replaced(user, new))?);
    }
    for table in tables_using(new, schema) {
        let mut table = (**table).clone();
        table.columns.iter_mut().for_each(|column| column.ty = replaced(&column.ty, new));
        table.columns.iter().try_for_each(|column| check_type(&column.ty))?;
        edits.extend(put_table(table));
    }
    Ok(edits)
}

pub(super) fn drop(target: &Target, env: &Env) -> Result<Vec<Edit>> {
    let Target { keyspace, name, .. } = target;
    let Some(user) = env.schema.user_type(keyspace, name) else {
        return target.excuse(invalid!("Type '{keyspace}.{name}' doesn't exist"));
    };
    let types = joined(types_using(user, env.schema).map(|other| other.name.to_string()));
    let tables = joined(tables_using(user, env.schema).map(|table| table.name.to_string()));
    for (kind, users) in [("user types", types), ("tables", tables)] {
        ensure!(users.is_empty(), "Cannot drop user type '{keyspace}.{name}' as it is still used by {kind} {users}");
    }
    Ok(vec![Edit::Drop(Definition::Type(user.clone()))])
}
