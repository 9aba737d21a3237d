//! The numeric types, with Java's arithmetic and Java's way of printing them.
//!
//! The digits are `num-bigint`'s. No decimal crate gives a quotient or a remainder the scale that Cassandra does.

use num_bigint::{BigInt, Sign};

use super::fixed;
use crate::cql::limits::DIGITS;
use crate::model::{Bytes, Error, ErrorKind, Result, Type};

/// Those of the least number that has too many digits.
const MAX_BITS: u64 = (DIGITS.most() as f64 * std::f64::consts::LOG2_10) as u64 + 1;

/// A signed big-endian integer of up to eight bytes.
pub fn integer(bytes: &[u8]) -> i64 {
    let sign = bytes.first().map_or(0, |&first| i64::from(first as i8) >> 8);
    bytes.iter().fold(sign, |value, &byte| value << 8 | i64::from(byte))
}

/// As `Double.toString` prints, given the shortest digits in Rust's `{:e}` form.
fn java_float(scientific: &str) -> String {
    let Some((mantissa, exponent)) = scientific.split_once('e') else { return scientific.replace("inf", "Infinity") };
    let point = |number: &str| if number.contains('.') { number.to_string() } else { format!("{number}.0") };
    match Decimal::parse(scientific) {
        Some(decimal) if matches!(exponent.parse(), Ok(-3..=6)) && exponent != "0" => {
            point(&decimal.rescaled(decimal.scale.max(0)).map(|plain| plain.to_string()).unwrap_or_default())
        }
        _ if exponent == "0" => point(mantissa),
        _ => format!("{}E{exponent}", point(mantissa)),
    }
}

/// `unscaled` × 10^−`scale`. A varint is one of scale 0.
#[derive(Clone, Debug)]
pub struct Decimal {
    pub unscaled: BigInt,
    pub scale: i32,
}

fn power_of_ten(exponent: i64) -> Result<BigInt> {
    if exponent > DIGITS.most() as i64 { Err(DIGITS.exceeded()) } else { Ok(BigInt::from(10).pow(exponent as u32)) }
}

impl Decimal {
    pub fn read(ty: &Type, bytes: &[u8]) -> Decimal {
        let (scale, digits) = bytes.split_at(if matches!(ty, Type::Decimal) { bytes.len().min(4) } else { 0 });
        Decimal { unscaled: BigInt::from_signed_bytes_be(digits), scale: integer(scale) as i32 }
    }

    pub fn parse(text: &str) -> Option<Decimal> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let scale = i32::try_from((fraction.len() as i64).checked_sub(exponent.parse().ok()?)?).ok()?;
        let is_plain = !whole.contains('_') && fraction.bytes().all(|byte| byte.is_ascii_digit());
        Some(Decimal { unscaled: format!("{whole}{fraction}").parse().ok().filter(|_| is_plain)?, scale })
    }

    /// Itself, unless it has too many digits.
    pub fn checked(self) -> Result<Decimal> {
        match self.unscaled.bits() {
            ..MAX_BITS => Ok(self),
            MAX_BITS if self.digits().len() <= DIGITS.most() => Ok(self),
            _ => Err(DIGITS.exceeded()),
        }
    }

    pub fn digits(&self) -> String {
        self.unscaled.magnitude().to_string()
    }

    pub fn is_negative(&self) -> bool {
        self.unscaled.sign() == Sign::Minus
    }

    /// The same number at another scale, cut toward zero.
    pub fn rescaled(&self, scale: i32) -> Result<Decimal> {
        let shift = i64::from(scale) - i64::from(self.scale);
        let factor = power_of_ten(shift.abs())?;
        Ok(Decimal { unscaled: if shift < 0 { &self.unscaled / factor } else { &self.unscaled * factor }, scale })
    }

    /// The quotient at a given scale. Halves go away from zero, or to the even neighbour.
    pub fn divided(&self, divisor: &Decimal, scale: i32, half_even: bool) -> Result<Decimal> {
        let shift = i64::from(scale) + i64::from(divisor.scale) - i64::from(self.scale);
        let top = &self.unscaled * power_of_ten(shift.max(0))?;
        let bottom = &divisor.unscaled * power_of_ten((-shift).max(0))?;
        let (quotient, twice_rest) = (&top / &bottom, &top % &bottom * BigInt::from(2));
        let excess = twice_rest.magnitude().cmp(bottom.magnitude());
        let away = excess.is_gt() || excess.is_eq() && (!half_even || quotient.bit(0));
        let step = if top.sign() == bottom.sign() { 1 } else { -1 };
        Ok(Decimal { unscaled: quotient + BigInt::from(if away { step } else { 0 }), scale })
    }

    /// Without trailing zeros, down to `least_scale`.
    fn stripped(self, least_scale: i32) -> Result<Decimal> {
        let digits = self.digits();
        let zeros = (digits.len() - digits.trim_end_matches('0').len()) as i32;
        self.rescaled(least_scale.max(if digits == "0" { 0 } else { self.scale.saturating_sub(zeros) }))
    }

    fn combine(&self, operator: u8, other: &Decimal, whole: bool) -> Result<Decimal> {
        if operator == b'*' {
            let scale = self.scale.checked_add(other.scale).ok_or_else(|| DIGITS.exceeded())?;
            return Ok(Decimal { unscaled: &self.unscaled * &other.unscaled, scale });
        }
        if matches!(operator, b'/' | b'%') && other.unscaled.sign() == Sign::NoSign {
            return Err(arithmetic_failure("BigInteger divide by zero"));
        }
        let scale = self.scale.max(other.scale);
        if operator == b'/' && !whole {
            // Cassandra keeps at least 32 significant digits and 32 places.
            let magnitude = |number: &Decimal| number.digits().len() as i64 - i64::from(number.scale);
            let places = (32 - (magnitude(self) - magnitude(other))).max(scale.into()).clamp(32, 1000);
            return self.divided(other, places as i32, false)?.stripped(i32::MIN);
        }
        let (left, right) = (self.rescaled(scale)?.unscaled, other.rescaled(scale)?.unscaled);
        let unscaled = match operator {
            b'+' => left + right,
            b'-' => left - right,
            b'/' => left / right,
            _ => {
                // Java subtracts a whole quotient that has lost its trailing zeros.
                let (preferred, quotient) =
                    (self.scale.saturating_sub(other.scale), Decimal { unscaled: &left / &right, scale: 0 });
                let quotient_scale = if quotient.unscaled.sign() == Sign::NoSign {
                    preferred
                } else {
                    quotient.stripped(preferred)?.scale
                };
                return Decimal { unscaled: left % right, scale }
                    .rescaled(self.scale.max(quotient_scale.saturating_add(other.scale)));
            }
        };
        Ok(Decimal { unscaled, scale })
    }
}

/// As Java's BigDecimal and Python's Decimal both print.
impl std::fmt::Display for Decimal {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let digits = self.digits();
        let exponent = digits.len() as i64 - 1 - i64::from(self.scale);
        let scientific = self.scale < 0 || exponent < -6;
        let places = if scientific { digits.len() - 1 } else { self.scale as usize };
        let padded = "0".repeat((places + 1).saturating_sub(digits.len())) + &digits;
        let (whole, fraction) = padded.split_at(padded.len() - places);
        write!(
            f,
            "{}{whole}{}{fraction}",
            if self.is_negative() { "-" } else { "" },
            if places > 0 { "." } else { "" }
        )?;
        if scientific { write!(f, "E{exponent:+}") } else { Ok(()) }
    }
}

/// The caller adds the name of the operation.
fn arithmetic_failure(reason: &str) -> Error {
    Error::new(ErrorKind::FunctionFailure, reason)
}

#[derive(Clone, Debug)]
pub enum Number {
    Integer(i64),
    Float(f32),
    Double(f64),
    Big(Decimal),
}

impl Number {
    /// The width in bytes, where big numbers count as 16, and whether it has fractions. `None` if not numeric.
    pub fn shape(ty: &Type) -> Option<(usize, bool)> {
        Some(match ty {
            Type::Tinyint => (1, false),
            Type::Smallint => (2, false),
            Type::Int => (4, false),
            Type::Bigint | Type::Counter => (8, false),
            Type::Varint => (16, false),
            Type::Float => (4, true),
            Type::Double => (8, true),
            Type::Decimal => (16, true),
            _ => return None,
        })
    }

    /// The type of an operation on two numbers: the wider, with fractions if either has them.
    pub fn common_type(left: &Type, right: &Type) -> Option<Type> {
        let ((ours, our_fractions), (theirs, their_fractions)) = (Self::shape(left)?, Self::shape(right)?);
        let wanted = Some((ours.max(theirs), our_fractions || their_fractions));
        Type::NATIVE.into_iter().map(|(_, native)| native).find(|native| Self::shape(native) == wanted)
    }

    pub fn read(ty: &Type, bytes: &[u8]) -> Number {
        match ty {
            Type::Float => Self::Float(f32::from_be_bytes(fixed(bytes))),
            Type::Double => Self::Double(f64::from_be_bytes(fixed(bytes))),
            Type::Varint | Type::Decimal => Self::Big(Decimal::read(ty, bytes)),
            _ => Self::Integer(integer(bytes)),
        }
    }

    pub fn to_f64(&self) -> f64 {
        match self {
            Self::Integer(value) => *value as f64,
            Self::Float(value) => f64::from(*value),
            Self::Double(value) => *value,
            Self::Big(value) => value.to_string().parse().unwrap_or(f64::NAN),
        }
    }

    pub fn to_decimal(&self) -> Result<Decimal> {
        match self {
            Self::Big(value) => Ok(value.clone()),
            _ => Decimal::parse(&self.to_string()).ok_or_else(|| arithmetic_failure("Infinite or NaN")),
        }
    }

    /// Converts as a Java cast does: integers wrap, and floats saturate.
    fn to_i64(&self, width: usize) -> Result<i64> {
        Ok(match self {
            Self::Integer(value) => *value,
            Self::Big(value) => integer(&value.rescaled(0)?.unscaled.to_signed_bytes_be()),
            _ if width < 8 => i64::from(self.to_f64() as i32),
            _ => self.to_f64() as i64,
        })
    }

    pub fn write(&self, ty: &Type) -> Result<Bytes> {
        // NaN has one spelling, whatever the machine's arithmetic gave.
        let float = || Some(self.to_f64()).filter(|value| !value.is_nan());
        Ok(match (ty, self) {
            (Type::Float, Self::Integer(value)) => (*value as f32).to_be_bytes().into(),
            (Type::Float, _) => float().map_or(0x7fc0_0000, |value| (value as f32).to_bits()).to_be_bytes().into(),
            (Type::Double, _) => float().map_or(0x7ff8 << 48, f64::to_bits).to_be_bytes().into(),
            (Type::Varint | Type::Decimal, _) => {
                let value = self.to_decimal()?;
                let value = if matches!(ty, Type::Varint) { value.rescaled(0)? } else { value }.checked()?;
                let scale = &value.scale.to_be_bytes()[..if matches!(ty, Type::Varint) { 0 } else { 4 }];
                Bytes::fused(scale, &value.unscaled.to_signed_bytes_be())
            }
            _ => {
                let width = Self::shape(ty).map_or(8, |(width, _)| width);
                Bytes::new(&self.to_i64(width)?.to_be_bytes()[8 - width..])
            }
        })
    }

    /// One of `+ - * / %`, carried out in the type of the result.
    pub fn combine(&self, operator: u8, other: &Number, ty: &Type) -> Result<Number> {
        if matches!(ty, Type::Varint | Type::Decimal) {
            return self
                .to_decimal()?
                .combine(operator, &other.to_decimal()?, matches!(ty, Type::Varint))?
                .checked()
                .map(Self::Big);
        }
        if let (Self::Integer(left), Self::Integer(right)) = (self, other) {
            return Ok(Self::Integer(match operator {
                b'+' => left.wrapping_add(*right),
                b'-' => left.wrapping_sub(*right),
                b'*' => left.wrapping_mul(*right),
                _ if *right == 0 => return Err(arithmetic_failure("/ by zero")),
                b'/' => left.wrapping_div(*right),
                _ => left.wrapping_rem(*right),
            }));
        }
        let narrow = |value: f64| if matches!(ty, Type::Float) { f64::from(value as f32) } else { value };
        let (left, right) = (narrow(self.to_f64()), narrow(other.to_f64()));
        Ok(Self::Double(match operator {
            b'+' => left + right,
            b'-' => left - right,
            b'*' => left * right,
            b'/' => left / right,
            _ => libm::fmod(left, right),
        }))
    }
}

/// As Java prints it.
impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Integer(value) => value.fmt(f),
            Self::Float(value) => f.write_str(&java_float(&format!("{value:e}"))),
            Self::Double(value) => f.write_str(&java_float(&format!("{value:e}"))),
            Self::Big(value) => value.fmt(f),
        }
    }
}
