//! Values to CSV fields, and CSV fields to CQL literals.

use super::{Options, datetime};
use crate::cql::value::{Number, display, from_text, part_type, parts, plain_text, rounded, stride};
use crate::cql::{Quoted, StringLiteral};
use crate::model::{Bytes, Type};
use crate::shell::words::string_value;

const DEFAULT_DATETIME: &str = "%Y-%m-%d %H:%M:%S.%f%z";

pub const FLOAT_PRECISION: u8 = 5;
pub const DOUBLE_PRECISION: u8 = 12;
/// Stands for the value without bytes that most types have, which is not null.
const EMPTY: &str = "0x";

pub type Parsed<T> = Result<T, String>;

/// Splits at a separator that stands outside quotes and brackets.
fn split(text: &str, separator: char) -> Vec<&str> {
    let (mut depth, mut quoted) = (0_i32, false);
    let separates = |c: char| {
        quoted ^= c == '\'';
        depth += i32::from(!quoted && "([{".contains(c)) - i32::from(!quoted && ")]}".contains(c));
        c == separator && depth == 0 && !quoted
    };
    text.split(separates).map(str::trim).collect()
}

/// Whether [`split`] leaves the text as it is.
fn is_bare(text: &str) -> bool {
    !text.contains(|c| ",:'\"([{}])".contains(c)) && text.trim() == text
}

/// Cassandra prints a duration of zero as nothing.
fn duration(bytes: &Bytes) -> String {
    Some(plain_text(&Type::Duration, bytes)).filter(|text| !text.is_empty()).unwrap_or("0s".into())
}

fn brackets(ty: &Type) -> (char, char) {
    match ty {
        Type::Tuple(_) => ('(', ')'),
        Type::List(_) | Type::Vector(..) => ('[', ']'),
        _ => ('{', '}'),
    }
}

impl Options {
    pub(super) fn field(&self, ty: &Type, bytes: &Bytes) -> String {
        let ty = ty.bare();
        match ty {
            Type::Text | Type::Ascii => plain_text(ty, bytes),
            _ if bytes.is_empty() => EMPTY.into(),
            Type::Timestamp => {
                datetime::write(self.datetime_format.as_deref().unwrap_or(DEFAULT_DATETIME), &display(ty, bytes))
            }
            // cqlsh's count of days for a far date would read as another day.
            Type::Date => plain_text(ty, bytes),
            Type::Duration => duration(bytes),
            Type::Boolean => self.booleans[usize::from(**bytes == [0])].clone(),
            Type::Float => self.real(ty, bytes, self.float_precision, FLOAT_PRECISION),
            Type::Double => self.real(ty, bytes, self.double_precision, DOUBLE_PRECISION),
            _ if Number::shape(ty).is_some() => self.localized(&display(ty, bytes)),
            _ if part_type(ty, 0).is_some() => self.compound_field(ty, bytes),
            _ => display(ty, bytes),
        }
    }

    fn compound_field(&self, ty: &Type, bytes: &Bytes) -> String {
        let (open, close) = brackets(ty);
        let mut text = open.to_string();
        for (index, part) in parts(ty, bytes).iter().enumerate() {
            if index > 0 {
                text += if index % stride(ty) == 1 { ": " } else { ", " };
            }
            if let Type::User(user) = ty {
                let name = &user.fields[index].0;
                text += &if is_bare(name) { format!("{name}: ") } else { format!("{}: ", StringLiteral(name)) };
            }
            text += &match part_type(ty, index).zip(part.as_ref()) {
                Some((ty, part)) => self.part(ty, part),
                None => (if is_bare(&self.null) { &self.null } else { "null" }).into(),
            };
        }
        text.push(close);
        text
    }

    /// Within a collection, text is quoted, and so is whatever else could be misread.
    fn part(&self, ty: &Type, bytes: &Bytes) -> String {
        let text = self.field(ty, bytes);
        let is_string = matches!(ty, Type::Text | Type::Ascii | Type::Timestamp | Type::Inet);
        let is_safe = part_type(ty, 0).is_some() || !is_string && is_bare(&text) && !self.is_null_part(&text);
        if is_safe { text } else { StringLiteral(&text).to_string() }
    }

    fn is_null_part(&self, text: &str) -> bool {
        text == "null" || text == self.null && is_bare(text)
    }

    /// Without a `precision`, it is cqlsh's `usual` one only if that loses nothing. With a thousands separator cqlsh
    /// uses no exponent.
    fn real(&self, ty: &Type, bytes: &Bytes, precision: Option<u8>, usual: u8) -> String {
        let (value, places) = (Number::read(ty, bytes).to_f64(), precision.unwrap_or(usual));
        let text = if self.thousands_separator.is_empty() || !value.is_finite() {
            rounded(value, places.into())
        } else {
            let text = format!("{value:.*}", usize::from(places));
            (if places == 0 { &text } else { text.trim_end_matches('0').trim_end_matches('.') }).into()
        };
        let will_do = precision.is_some() || from_text(ty, &text).is_ok_and(|read| read == *bytes);
        self.localized(&if will_do { text } else { plain_text(ty, bytes) })
    }

    fn localized(&self, number: &str) -> String {
        let unsigned = number.trim_start_matches('-');
        let (whole, rest) = unsigned.split_at(unsigned.bytes().take_while(u8::is_ascii_digit).count());
        let mut text = number[..number.len() - unsigned.len()].to_string();
        for (index, digit) in whole.char_indices() {
            if index > 0 && (whole.len() - index) % 3 == 0 {
                text += &self.thousands_separator;
            }
            text.push(digit);
        }
        text + &rest.replace('.', &self.decimal_separator)
    }

    /// Every part is checked against its type and spelled anew, so that no field can be taken for CQL.
    pub(super) fn literal(&self, ty: &Type, field: &str) -> Parsed<String> {
        let (ty, trimmed) = (ty.bare(), field.trim());
        let checked = |text: &str| from_text(ty, text).map_err(|error| error.message.clone());
        match ty {
            Type::Text | Type::Ascii => checked(field).map(|_| StringLiteral(field).to_string()),
            _ if trimmed.is_empty() => Ok("null".into()),
            _ if trimmed == EMPTY && *ty != Type::Blob && part_type(ty, 0).is_none() => Ok(format!("blob_as_{ty}(0x)")),
            Type::Duration => checked(trimmed).map(|bytes| duration(&bytes)),
            Type::Boolean => match self.booleans.iter().position(|word| word.eq_ignore_ascii_case(trimmed)) {
                Some(index) => Ok((index == 0).to_string()),
                None => Err(format!("it is neither {} nor {}. Set BOOLSTYLE", self.booleans[0], self.booleans[1])),
            },
            Type::Blob => {
                let digits =
                    trimmed.strip_prefix("0x").or(trimmed.strip_prefix("0X")).ok_or("a blob starts with 0x")?;
                checked(digits).map(|bytes| display(ty, &bytes))
            }
            Type::Timestamp | Type::Date | Type::Time | Type::Inet => self.moment(ty, trimmed),
            _ if part_type(ty, 0).is_some() => self.compound_literal(ty, trimmed),
            _ if Number::shape(ty).is_some() => checked(&self.number(trimmed)?).map(|bytes| plain_text(ty, &bytes)),
            _ => checked(trimmed).map(|bytes| plain_text(ty, &bytes)),
        }
    }

    fn moment(&self, ty: &Type, text: &str) -> Parsed<String> {
        let format = self.datetime_format.as_deref().filter(|_| *ty == Type::Timestamp);
        let text = format.and_then(|format| datetime::read(format, text)).unwrap_or_else(|| text.into());
        // CQL reads digits alone as a count since 1970, which is not what 20240102 or a spreadsheet's 45293 means.
        let bare = text.bytes().all(|byte| byte.is_ascii_digit());
        let short_year = text.find('-').is_some_and(|length| (1..4).contains(&length));
        let advice = match ty {
            Type::Timestamp => ". Set DATETIMEFORMAT, or write 2024-01-31 23:59:00",
            Type::Date => ". Write 2024-01-31",
            _ => "",
        };
        if short_year || bare && (*ty != Type::Timestamp || (4..=10).contains(&text.len()) || text.len() == 14) {
            return Err(format!("it can be read in more than one way{advice}"));
        }
        from_text(ty, &text).map(|_| StringLiteral(&text).to_string()).map_err(|error| error.message.clone() + advice)
    }

    /// The number as CQL spells it.
    fn number(&self, text: &str) -> Parsed<String> {
        let (point, thousands) = (self.decimal_separator.as_str(), self.thousands_separator.as_str());
        let (whole, fraction) =
            text.split_once(point).map_or((text, None), |(whole, fraction)| (whole, Some(fraction)));
        let grouped = thousands.is_empty() || whole.split(thousands).skip(1).all(|group| group.len() == 3);
        let whole = if thousands.is_empty() { whole.into() } else { whole.replace(thousands, "") };
        if !grouped || whole.contains(['.', ',']) || fraction.is_some_and(|fraction| fraction.contains(['.', ','])) {
            return Err(format!("it does not fit DECIMALSEP = '{point}' and THOUSANDSSEP = '{thousands}'"));
        }
        Ok(fraction.map_or(whole.clone(), |fraction| format!("{whole}.{fraction}")))
    }

    fn compound_literal(&self, ty: &Type, text: &str) -> Parsed<String> {
        let inside = [('(', ')'), ('[', ']'), ('{', '}')]
            .into_iter()
            .find_map(|(open, close)| text.strip_prefix(open)?.strip_suffix(close));
        let inside = inside.ok_or("Invalid composite string, it should start and end with matching parentheses")?;
        let is_empty = inside.trim().is_empty() && !matches!(ty, Type::Tuple(_));
        let items = if is_empty { Vec::new() } else { split(inside, ',') };
        let items = items.into_iter().enumerate().map(|(index, item)| self.item(ty, index, item));
        let (open, close) = brackets(ty);
        Ok(format!("{open}{}{close}", items.collect::<Parsed<Vec<_>>>()?.join(", ")))
    }

    fn item(&self, ty: &Type, index: usize, item: &str) -> Parsed<String> {
        let part = |index: usize, text: &str| {
            let ty = part_type(ty, index).ok_or("it has too many parts")?;
            match text.strip_prefix('\'').and_then(|text| text.strip_suffix('\'')) {
                Some(quoted) => self.literal(ty, &quoted.replace("''", "'")),
                None if self.is_null_part(text) => Ok("null".into()),
                None if text.starts_with('"') => Err("text within a collection takes single quotes".into()),
                None => self.literal(ty, text),
            }
        };
        let key = split(item, ':')[0];
        let value =
            || item[key.len()..].trim_start().strip_prefix(':').map(str::trim).ok_or(format!("{item} has no colon"));
        match ty {
            Type::Map(..) => Ok(format!("{}: {}", part(0, key)?, part(1, value()?)?)),
            Type::User(user) => {
                let name = string_value(key);
                let index = user.fields.iter().position(|(field, _)| **field == *name);
                Ok(format!(
                    "{}: {}",
                    Quoted(&name),
                    part(index.ok_or(format!("{} has no field {name}", user.name))?, value()?)?
                ))
            }
            _ => part(index, item),
        }
    }
}
