//! The native functions and operators: their names, their overloads, and which one a call means.

use std::rc::Rc;

use super::apply::Math;
use super::literal::preferred;
use super::{Aggregate, Compiler, Function, Node, assignable};
use crate::cql::syntax::{Expr, Path};
use crate::cql::value::Number;
use crate::cql::{bail, ensure, joined};
use crate::model::{Error, Result, Type};

struct Signature {
    function: Function,
    parameters: Vec<Type>,
    result: Type,
}

/// An argument is compiled before an overload is chosen, unless it is a literal that needs the choice.
enum Argument<'e> {
    Typed(Node),
    Open(&'e Expr),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    No,
    Weak,
    Exact,
}

const NUMERIC: [Type; 9] = {
    use Type::*;
    [Tinyint, Smallint, Int, Bigint, Float, Double, Decimal, Varint, Counter]
};

const AGGREGATES: [(&str, Aggregate); 5] = {
    use Aggregate::*;
    [("count", Count), ("min", Min), ("max", Max), ("sum", Sum), ("avg", Avg)]
};

const MATH: [(&str, Math); 5] =
    [("abs", Math::Abs), ("exp", Math::Exp), ("log", Math::Log), ("log10", Math::Log10), ("round", Math::Round)];

fn named<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|(known, _)| *known == name).map(|(_, item)| *item)
}

fn numeric(function: Function) -> Vec<Signature> {
    NUMERIC.into_iter().map(|ty| Signature { function, parameters: vec![ty.clone()], result: ty }).collect()
}

/// The overloads of a function with fixed parameter types. Cassandra 5.0 spells each name both as `to_date` and as
/// `todate`, so `name` comes without underscores.
fn signatures(name: &str) -> Vec<Signature> {
    use Type::*;
    let one = |function, parameters: &[Type], result| Signature { function, parameters: parameters.to_vec(), result };
    let each = |inputs: &[Type], result: Type| {
        inputs.iter().map(|input| one(Function::Temporal, std::slice::from_ref(input), result.clone())).collect()
    };
    let native = |name: Option<&str>| name.and_then(Type::native).filter(|ty| *ty != Blob);
    match name {
        "uuid" => vec![one(Function::Now, &[], Uuid)],
        "now" | "currenttimeuuid" => vec![one(Function::Now, &[], Timeuuid)],
        "currenttimestamp" => vec![one(Function::Now, &[], Timestamp)],
        "currentdate" => vec![one(Function::Now, &[], Date)],
        "currenttime" => vec![one(Function::Now, &[], Time)],
        "mintimeuuid" => vec![one(Function::EdgeTimeuuid(false), &[Timestamp], Timeuuid)],
        "maxtimeuuid" => vec![one(Function::EdgeTimeuuid(true), &[Timestamp], Timeuuid)],
        "todate" => each(&[Timestamp, Timeuuid], Date),
        "dateof" => each(&[Timeuuid], Timestamp),
        "unixtimestampof" => each(&[Timeuuid], Bigint),
        "totimestamp" => each(&[Date, Timeuuid], Timestamp),
        "tounixtimestamp" => each(&[Timestamp, Date, Timeuuid], Bigint),
        "floor" => [(Timestamp, Timestamp), (Timeuuid, Timestamp), (Date, Date)]
            .into_iter()
            .flat_map(|(input, result)| {
                let parameters = [input, Duration, result.clone()];
                [one(Function::Floor, &parameters[..2], result.clone()), one(Function::Floor, &parameters, result)]
            })
            .chain([one(Function::Floor, &[Time, Duration], Time)])
            .collect(),
        "sum" => numeric(Function::Fold(Aggregate::Sum)),
        "avg" => numeric(Function::Fold(Aggregate::Avg)),
        _ => match (named(&MATH, name), native(name.strip_prefix("blobas")), native(name.strip_suffix("asblob"))) {
            (Some(math), ..) => numeric(Function::Math(math)),
            (_, Some(ty), _) => vec![one(Function::Reinterpret, &[Blob], ty)],
            (.., Some(ty)) => vec![one(Function::Reinterpret, &[ty], Blob)],
            _ => Vec::new(),
        },
    }
}

/// A function of one argument of many types, with the type of its result.
fn generic(name: &str, ty: &Type) -> Option<(Function, Type)> {
    let fold = name.strip_prefix("collection").and_then(|aggregate| named(&AGGREGATES, aggregate));
    Some(match (name, fold, ty.bare()) {
        ("tojson", ..) => (Function::ToJson, Type::Text),
        ("mapkeys", _, Type::Map(key, _)) => (Function::MapSide(0), Type::Set(key.clone()).frozen()),
        ("mapvalues", _, Type::Map(_, value)) => (Function::MapSide(1), Type::List(value.clone()).frozen()),
        (_, Some(Aggregate::Count), _) if ty.is_collection() => (Function::Size, Type::Int),
        (_, Some(fold), Type::List(element) | Type::Set(element))
            if matches!(fold, Aggregate::Min | Aggregate::Max) || Number::shape(element).is_some() =>
        {
            (Function::Fold(fold), Rc::unwrap_or_clone(element.clone()))
        }
        _ => return None,
    })
}

impl Compiler<'_> {
    pub(super) fn call(&mut self, function: &Path, arguments: &[Expr], wanted: Option<&Type>) -> Result<Node> {
        let is_native = function.keyspace.as_deref().is_none_or(|keyspace| keyspace == "system");
        let is_native = is_native && !function.name.split('_').any(str::is_empty);
        let name = if is_native { function.name.replace('_', "") } else { String::new() };
        let aggregate = named(&AGGREGATES, &name);
        let only = |function: Function, parameters, result| vec![Signature { function, parameters, result }];
        let candidates = match (&*name, wanted) {
            ("token", _) => {
                let parameters = self.table.partition_key().iter().map(|column| column.ty.clone()).collect();
                only(Function::Token, parameters, self.context.token_type())
            }
            ("fromjson", Some(ty)) => only(Function::FromJson, vec![Type::Text], ty.clone()),
            ("fromjson", None) => {
                bail!("{}() cannot be used in the selection clause of a SELECT statement", function.name)
            }
            ("count" | "min" | "max" | "tojson" | "mapkeys" | "mapvalues", _) => {
                return self.generic_call(function, &name, arguments);
            }
            _ if name.strip_prefix("collection").is_some_and(|fold| named(&AGGREGATES, fold).is_some()) => {
                return self.generic_call(function, &name, arguments);
            }
            _ if name.starts_with("similarity") => return Err(Error::not_simulated("Vector search is not simulated")),
            _ if name.starts_with("mask") => return Err(Error::not_simulated("Dynamic data masking is not simulated")),
            _ => signatures(&name),
        };
        let typed = arguments.iter().map(|argument| self.argument(argument)).collect::<Result<Vec<_>>>()?;
        ensure!(!candidates.is_empty() || !self.selecting, "Unknown function '{function}'");
        ensure!(!candidates.is_empty(), "Unknown function {function} called");
        let chosen = self.choose(function, &candidates, arguments, &typed, wanted)?;
        let mut nodes = self.bind(typed, &chosen.parameters)?;
        match aggregate {
            Some(aggregate) => self.aggregate(aggregate, nodes.remove(0), chosen.result.clone()),
            None => Ok(Node::call(chosen.function, chosen.result.clone(), nodes)),
        }
    }

    fn generic_call(&mut self, function: &Path, name: &str, arguments: &[Expr]) -> Result<Node> {
        let [argument] = arguments else {
            ensure!(
                name != "count",
                "Invalid number of arguments in call to function system.count: 1 required but {} provided",
                arguments.len()
            );
            bail!("Invalid number of arguments for function system.{}(any)", function.name)
        };
        let input = self.inferred(argument, true)?;
        if let Some(aggregate) = named(&AGGREGATES, name) {
            let ty = if aggregate == Aggregate::Count { Type::Bigint } else { input.ty.clone() };
            return self.aggregate(aggregate, input, ty);
        }
        let Some((chosen, result)) = generic(name, &input.ty) else {
            let needed = match name {
                "collectioncount" => "collection",
                "collectionmin" | "collectionmax" => "set or list",
                "collectionsum" | "collectionavg" => "numeric set/list",
                _ => "map",
            };
            bail!(
                "Function system.{} requires a {needed} argument, but found argument {argument} of type {}",
                function.name,
                input.ty
            )
        };
        Ok(Node::call(chosen, result, vec![input]))
    }

    fn argument<'e>(&mut self, expr: &'e Expr) -> Result<Argument<'e>> {
        Ok(match expr {
            Expr::Tuple(only) if only.len() == 1 => return self.argument(&only[0]),
            Expr::Null | Expr::Constant(..) | Expr::List(_) | Expr::Set(_) | Expr::Map(_) | Expr::Tuple(_) => {
                Argument::Open(expr)
            }
            _ => Argument::Typed(self.selector(expr)?),
        })
    }

    fn fit(&self, argument: &Argument, ty: &Type) -> Fit {
        match argument {
            Argument::Typed(node) if node.ty == *ty => Fit::Exact,
            Argument::Open(Expr::Constant(literal, text)) if preferred(*literal, text) == *ty => Fit::Exact,
            Argument::Typed(node) if assignable(&node.ty, ty) => Fit::Weak,
            Argument::Open(expr) if self.fits(expr, ty) => Fit::Weak,
            _ => Fit::No,
        }
    }

    /// The overloads that fit best: the one exact match, or all the weak ones.
    fn best<'s>(
        &self,
        candidates: &'s [Signature],
        arguments: &[Argument],
        wanted: Option<&Type>,
    ) -> Vec<&'s Signature> {
        let fit = |candidate: &Signature| {
            if candidate.parameters.len() != arguments.len()
                || wanted.is_some_and(|ty| !assignable(&candidate.result, ty))
            {
                return Fit::No;
            }
            arguments
                .iter()
                .zip(&candidate.parameters)
                .map(|(argument, ty)| self.fit(argument, ty))
                .min()
                .unwrap_or(Fit::Exact)
        };
        match candidates.iter().find(|candidate| fit(candidate) == Fit::Exact) {
            Some(exact) => vec![exact],
            None => candidates.iter().filter(|candidate| fit(candidate) == Fit::Weak).collect(),
        }
    }

    fn choose<'s>(
        &self,
        function: &Path,
        candidates: &'s [Signature],
        written: &[Expr],
        arguments: &[Argument],
        wanted: Option<&Type>,
    ) -> Result<&'s Signature> {
        let name = &function.name;
        if let [only] = candidates {
            let (required, given) = (only.parameters.len(), arguments.len());
            ensure!(
                required == given,
                "Invalid number of arguments in call to function system.{name}: {required} required but {given} \
                 provided"
            );
            for (index, (argument, ty)) in arguments.iter().zip(&only.parameters).enumerate() {
                ensure!(
                    self.fit(argument, ty) > Fit::No,
                    "Type error: {} cannot be passed as argument {index} of function system.{name} of type {ty}",
                    written[index]
                );
            }
            return Ok(only);
        }
        let spelled = |signature: &Signature| {
            format!(
                "system.{name} : ({}) -> {}",
                joined(signature.parameters.iter().map(Type::to_string)),
                signature.result
            )
        };
        match self.best(candidates, arguments, wanted)[..] {
            [chosen] => Ok(chosen),
            [] => bail!(
                "Invalid call to function {function}, none of its type signatures match (known type signatures: {})",
                joined(candidates.iter().map(spelled))
            ),
            ref several => bail!(
                "Ambiguous call to function {function} (can be matched by following signatures: {}): use type \
                 casts to disambiguate",
                joined(several.iter().map(|signature| spelled(signature)))
            ),
        }
    }

    fn bind(&mut self, arguments: Vec<Argument>, parameters: &[Type]) -> Result<Vec<Node>> {
        let bound = |(argument, ty): (Argument, &Type)| match argument {
            Argument::Typed(node) => Ok(Node { ty: ty.clone(), ..node }),
            Argument::Open(expr) => self.literal(expr, Some(("argument", ty))),
        };
        arguments.into_iter().zip(parameters).map(bound).collect()
    }

    pub(super) fn operation(&mut self, operator: u8, sides: &[Expr; 2], wanted: Option<&Type>) -> Result<Node> {
        use Type::*;
        let mut candidates = Vec::new();
        let mut offer = |left: &Type, right: &Type, result: Type| {
            let parameters = vec![left.clone(), right.clone()];
            candidates.push(Signature { function: Function::Operate(operator), parameters, result });
        };
        for (left, right) in NUMERIC.iter().flat_map(|left| NUMERIC.iter().map(move |right| (left, right))) {
            offer(left, right, Number::common_type(left, right).unwrap_or(Decimal));
        }
        if matches!(operator, b'+' | b'-') {
            offer(&Timestamp, &Duration, Timestamp);
            offer(&Date, &Duration, Date);
        }
        if operator == b'+' {
            offer(&Ascii, &Ascii, Ascii);
            [(Text, Text), (Text, Ascii), (Ascii, Text)].iter().for_each(|(left, right)| offer(left, right, Text));
        }
        let arguments = vec![self.argument(&sides[0])?, self.argument(&sides[1])?];
        let (symbol, [left, right]) = (operator as char, sides);
        let best = self.best(&candidates, &arguments, wanted);
        let uniform = best.iter().find(|candidate| candidate.parameters.iter().all(|ty| Some(ty) == wanted));
        let chosen = match (&best[..], uniform) {
            ([chosen], _) | (_, Some(chosen)) => chosen,
            ([], _) => bail!("the '{symbol}' operation is not supported between {left} and {right}"),
            _ => bail!(
                "Ambiguous '{symbol}' operation with args {left} and {right}: use type hint to disambiguate, \
                 example '(int) ?'"
            ),
        };
        Ok(Node::call(chosen.function, chosen.result.clone(), self.bind(arguments, &chosen.parameters)?))
    }

    pub(super) fn negation(&mut self, expr: &Expr, wanted: Option<&Type>) -> Result<Node> {
        let input = self.argument(expr)?;
        self.unary("_negate", &numeric(Function::Negate), expr, input, wanted)
    }

    pub(super) fn cast(&mut self, expr: &Expr, to: &Type) -> Result<Node> {
        use Type::*;
        let input = self.inferred(expr, !self.selecting)?;
        let function = |from: &Type| match (from, to) {
            _ if from == to => None,
            (Timeuuid, Date | Timestamp) | (Timestamp, Date) | (Date, Timestamp) => Some(Function::Temporal),
            (Ascii | Inet | Boolean | Timeuuid | Timestamp | Date | Time | Uuid, Text | Ascii) => Some(Function::Cast),
            _ => (NUMERIC.contains(from) && (NUMERIC[..8].contains(to) || matches!(to, Text | Ascii)))
                .then_some(Function::Cast),
        };
        let offered = |(_, from): (_, Type)| {
            Some(Signature { function: function(&from)?, parameters: vec![from], result: to.clone() })
        };
        let candidates: Vec<Signature> = Type::NATIVE.into_iter().filter_map(offered).collect();
        // To Cassandra a column in descending order is of another type.
        if input.ty == *to && input.as_column().is_none_or(|index| !self.table.columns[index].descending) {
            return Ok(input);
        }
        ensure!(!candidates.is_empty(), "{expr} cannot be cast to {to}");
        self.unary(&format!("cast_as_{to}"), &candidates, expr, Argument::Typed(input), None)
    }

    /// A call of a function that has a syntax of its own.
    fn unary(
        &mut self,
        name: &str,
        candidates: &[Signature],
        expr: &Expr,
        input: Argument,
        wanted: Option<&Type>,
    ) -> Result<Node> {
        let (function, arguments) = (Path { keyspace: Some("system".into()), name: name.into() }, vec![input]);
        let chosen = self.choose(&function, candidates, std::slice::from_ref(expr), &arguments, wanted)?;
        Ok(Node::call(chosen.function, chosen.result.clone(), self.bind(arguments, &chosen.parameters)?))
    }
}
