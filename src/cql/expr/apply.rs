//! What each function computes.

use super::{Accumulator, Aggregate, Node};
use crate::cql::limits::Budget;
use crate::cql::value::{self, Decimal, Duration, Number, Value, compare, integer, pack, parts, temporal};
use crate::cql::{bail, ensure, error, invalid};
use crate::model::{Bytes, ErrorKind, Result, Timestamp, Type, mix};
use crate::ring::Partitioner;

/// What functions need besides their arguments.
#[derive(Clone, Debug)]
pub struct Context {
    pub partitioner: Partitioner,
    pub wall: Timestamp,
    pub budget: Budget,
    seed: u64,
    /// How many ids have been made. Keeps those of one statement distinct and rising.
    issued: u32,
}

impl Context {
    pub fn new(partitioner: Partitioner, wall: Timestamp, seed: u64) -> Context {
        Context { partitioner, wall, budget: Budget::default(), seed, issued: 0 }
    }

    pub fn of(env: &mut crate::cql::Env) -> Context {
        Context::new(env.partitioner, env.wall, env.random.bits())
    }

    pub fn token_type(&self) -> Type {
        if self.partitioner == Partitioner::Murmur3 { Type::Bigint } else { Type::Varint }
    }

    /// A serial number within the statement, and random bits.
    pub fn issue(&mut self) -> (u32, u64) {
        self.issued = self.issued.wrapping_add(1);
        (self.issued, mix(self.seed, self.issued.into()))
    }

    fn now(&mut self, ty: &Type) -> Bytes {
        let (serial, bits) = self.issue();
        match ty {
            Type::Uuid => {
                let bits = u128::from(bits) << 64 | u128::from(mix(bits, 0));
                uuid::Builder::from_random_bytes(bits.to_be_bytes()).into_uuid().as_bytes().into()
            }
            Type::Timeuuid => temporal::timeuuid(self.wall.0 * 10 + i64::from(serial), bits >> 2 | 1 << 63),
            _ => temporal::from_millis(ty, self.wall.0 / 1000),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Function {
    /// Builds a collection, tuple, user type or vector.
    Pack,
    Field,
    Element,
    Slice,
    Negate,
    Operate(u8),
    Cast,
    Math(Math),
    Token,
    Now,
    /// The greatest or the least timeuuid of a millisecond.
    EdgeTimeuuid(bool),
    /// From one kind of moment to another.
    Temporal,
    Floor,
    /// To or from a blob.
    Reinterpret,
    ToJson,
    FromJson,
    /// The keys or the values of a map.
    MapSide(usize),
    Size,
    /// An aggregate over the elements of a collection.
    Fold(Aggregate),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Math {
    Abs,
    Exp,
    Log,
    Log10,
    Round,
}

impl Function {
    pub fn apply(self, arguments: &[Node], values: Vec<Value>, result: &Type, context: &mut Context) -> Result<Value> {
        match self {
            Self::Now => return Ok(Some(context.now(result))),
            Self::ToJson => return Ok(Some(value::to_json(&arguments[0].ty, &values[0]).into())),
            Self::Slice | Self::Element => return Ok(self.select(&arguments[0].ty, &values)),
            Self::Pack if values.contains(&None) && result.is_collection() => {
                bail!("null is not supported inside collections")
            }
            Self::Pack if values.contains(&None) && matches!(result, Type::Vector(..)) => {
                bail!("null is not supported inside vectors")
            }
            Self::Pack => return Ok(Some(pack(result, values))),
            _ => {}
        }
        let Some(inputs) = values.into_iter().collect::<Option<Vec<Bytes>>>() else { return Ok(None) };
        let (ty, first) = (&arguments[0].ty, &inputs[0]);
        Ok(Some(match self {
            Self::Field => return Ok(parts(ty, first).into_iter().nth(integer(&inputs[1]) as usize).flatten()),
            Self::FromJson => return value::from_json(result, &String::from_utf8_lossy(first), &mut context.budget),
            Self::Reinterpret if value::validate(result, first)? => first.clone(),
            Self::Reinterpret => bail!(
                "In call to function system.blobas{result}, value 0x{} is not a valid binary representation for \
                 type {result}",
                value::hex(first)
            ),
            Self::Token => {
                let token = context.partitioner.token(&value::key_bytes(&inputs)?);
                Number::Big(Decimal { unscaled: token.0.into(), scale: 0 }).write(result)?
            }
            Self::MapSide(side) => pack(result, parts(ty, first).into_iter().skip(side).step_by(2).collect()),
            Self::Size => value::fixed::<4>(first).into(),
            Self::Fold(aggregate) => {
                let mut accumulator = Accumulator::new(aggregate);
                parts(ty, first).into_iter().try_for_each(|element| accumulator.add(result, element))?;
                return accumulator.finish(result);
            }
            Self::Cast if matches!(result, Type::Text | Type::Ascii) && matches!(ty, Type::Text | Type::Ascii) => {
                first.clone()
            }
            Self::Operate(_) if matches!(result, Type::Text | Type::Ascii) => Bytes::fused(first, &inputs[1]),
            // An empty number or moment counts as null.
            _ if inputs.iter().any(Bytes::is_empty) => return Ok(None),
            Self::Cast if matches!(result, Type::Text | Type::Ascii) => value::plain_text(ty, first).into(),
            Self::Cast if *result == Type::Varint => {
                Number::Integer(integer(&Number::read(ty, first).write(&Type::Bigint)?)).write(result)?
            }
            Self::Cast => Number::read(ty, first).write(result)?,
            Self::Negate => negated(ty, first)?,
            Self::Math(math) => math.apply(ty, first)?,
            Self::Operate(operator) => operate(operator, arguments, &inputs, result)?,
            Self::EdgeTimeuuid(false) => temporal::timeuuid(integer(first).wrapping_mul(10_000), 0x8080_8080_8080_8080),
            Self::EdgeTimeuuid(true) => {
                temporal::timeuuid(integer(first).wrapping_mul(10_000).wrapping_add(9_999), 0x7f7f_7f7f_7f7f_7f7f)
            }
            Self::Floor => floor(ty, &inputs, result)?,
            _ => temporal::from_millis(result, temporal::millis(ty, first)),
        }))
    }

    /// The element of a set or map with a given key, or those between two keys.
    fn select(self, ty: &Type, values: &[Value]) -> Value {
        let (key, stride) = (value::part_type(ty, 0)?, value::stride(ty));
        let (low, high) = (&values[1], values.last()?);
        let within = |entry: &&[Value]| {
            compare(key, &entry[0], low).is_ge() && (high.is_none() || compare(key, &entry[0], high).is_le())
        };
        let mut kept: Vec<Value> =
            parts(ty, values[0].as_ref()?).chunks(stride).filter(within).flatten().cloned().collect();
        match self {
            Self::Element => kept.pop()?,
            _ => (!kept.is_empty() || !ty.is_multi_cell()).then(|| pack(ty, kept)),
        }
    }
}

fn negated(ty: &Type, bytes: &Bytes) -> Result<Bytes> {
    Number::read(ty, bytes).combine(b'*', &Number::Integer(-1), ty)?.write(ty)
}

fn operate(operator: u8, arguments: &[Node], inputs: &[Bytes], result: &Type) -> Result<Bytes> {
    let (left, right) = (&arguments[0].ty, &arguments[1].ty);
    let failure = |reason: &str| {
        error(
            ErrorKind::FunctionFailure,
            format_args!("the operation '{left} {} {right}' failed: {reason}", operator as char),
        )
    };
    if *right != Type::Duration {
        // Cassandra makes a decimal of a small number by way of a double, so 2 becomes 2.0.
        let operand = |ty: &Type, bytes: &Bytes| match Number::read(ty, bytes) {
            small @ (Number::Integer(_) | Number::Float(_)) if *result == Type::Decimal => {
                Number::Double(small.to_f64())
            }
            number => number,
        };
        let outcome = operand(left, &inputs[0]).combine(operator, &operand(right, &inputs[1]), result);
        return outcome
            .map_err(|error| if error.kind == ErrorKind::FunctionFailure { failure(&error.message) } else { error })?
            .write(result);
    }
    let duration = Duration::read(&inputs[1]);
    if let Some(complaint) = too_fine(left, duration) {
        return Err(failure(&format!("{complaint}{duration}")));
    }
    let millis = temporal::shifted(temporal::millis(left, &inputs[0]), duration, if operator == b'+' { 1 } else { -1 });
    Ok(temporal::from_millis(result, millis.ok_or_else(|| failure("the result is out of range"))?))
}

fn too_fine(ty: &Type, duration: Duration) -> Option<&'static str> {
    match ty {
        Type::Date if duration.nanos != 0 => Some("The duration must have a day precision. Was: "),
        Type::Timestamp if duration.nanos % 1_000_000 != 0 => {
            Some("The duration must have a millisecond precision. Was: ")
        }
        _ => None,
    }
}

/// The latest moment, not after the input, that is a whole number of durations from the start.
fn floor(ty: &Type, inputs: &[Bytes], result: &Type) -> Result<Bytes> {
    let duration = Duration::read(&inputs[1]);
    let (moment, start) =
        (temporal::millis(ty, &inputs[0]), inputs.get(2).map_or(0, |start| temporal::millis(result, start)));
    ensure!(
        too_fine(result, duration).is_none(),
        "The floor{} cannot be computed for the {duration} duration as precision is below 1 {}",
        if *result == Type::Date { " on date values" } else { "" },
        if *result == Type::Date { "day" } else { "millisecond" }
    );
    ensure!(start <= moment, "The floor function starting time is greater than the provided time");
    ensure!(!duration.is_negative(), "Negative durations are not supported by the floor function");
    if *ty == Type::Time {
        ensure!(
            duration.months == 0 && duration.days == 0 && duration.nanos <= temporal::MILLIS_PER_DAY * 1_000_000,
            "For time values, the floor can only be computed for durations smaller that a day"
        );
        return Ok((moment - moment.checked_rem(duration.nanos).unwrap_or(0)).to_be_bytes().into());
    }
    let out_of_range = || invalid!("The floor cannot be computed for a time that is out of range");
    let step = |times: i64| temporal::shifted(start, duration, times);
    if step(1) == Some(start) {
        return Ok(temporal::from_millis(result, moment));
    }
    // Months differ in length, so the count is found by bisection.
    let (mut low, mut high) = (0, moment.checked_sub(start).ok_or_else(out_of_range)?);
    while low < high {
        let middle = high - (high - low) / 2;
        if step(middle).is_some_and(|reached| reached <= moment) { low = middle } else { high = middle - 1 }
    }
    Ok(temporal::from_millis(result, step(low).ok_or_else(out_of_range)?))
}

impl Math {
    fn apply(self, ty: &Type, bytes: &Bytes) -> Result<Bytes> {
        let number = Number::read(ty, bytes);
        let float = number.to_f64();
        match (self, &number) {
            (Self::Abs, _) if float.is_sign_negative() => return negated(ty, bytes),
            (Self::Abs, _) | (Self::Round, Number::Integer(_)) => number,
            (Self::Round, Number::Big(big)) => Number::Big(big.divided(&Number::Integer(1).to_decimal()?, 0, false)?),
            (Self::Round, Number::Float(_)) => Number::Integer((libm::floor(float + 0.5) as i32).into()),
            (Self::Round, _) => Number::Integer(libm::floor(float + 0.5) as i64),
            (Self::Exp, _) => Number::Double(libm::exp(float)),
            (Self::Log, _) => Number::Double(libm::log(float)),
            (Self::Log10, _) => Number::Double(libm::log10(float)),
        }
        .write(ty)
    }
}
