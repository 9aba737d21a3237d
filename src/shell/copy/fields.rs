//! Values to CSV fields, and CSV fields to CQL literals.

use super::{Options, datetime};
use crate::cql::value::{Number, display, from_text, part_type, parts, plain_text, rounded};
use crate::cql::{Quoted, StringLiteral};
use crate::model::{Bytes, Type};

const DEFAULT_DATETIME: &str = "%Y-%m-%d %H:%M:%S.%f%z";

type Parsed<T> = Result<T, String>;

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

fn brackets(ty: &Type) -> (char, char) {
    match ty {
        Type::Tuple(_) => ('(', ')'),
        Type::List(_) | Type::Vector(..) => ('[', ']'),
        _ => ('{', '}'),
    }
}

impl Options {
    /// `inner` is set within a collection, where text is quoted.
    pub(super) fn field(&self, ty: &Type, bytes: &Bytes, inner: bool) -> String {
        let ty = ty.bare();
        let text = match ty {
            _ if bytes.is_empty() && !inner => return display(ty, bytes),
            Type::Text | Type::Ascii => plain_text(ty, bytes),
            Type::Timestamp => {
                datetime::write(self.datetime_format.as_deref().unwrap_or(DEFAULT_DATETIME), &display(ty, bytes))
            }
            Type::Inet => display(ty, bytes),
            Type::Boolean => return self.booleans[usize::from(**bytes == [0])].clone(),
            Type::Float => return self.real(Number::read(ty, bytes).to_f64(), self.float_precision),
            Type::Double => return self.real(Number::read(ty, bytes).to_f64(), self.double_precision),
            _ if Number::shape(ty).is_some() => return self.localized(&display(ty, bytes)),
            _ if part_type(ty, 0).is_some() => return self.compound_field(ty, bytes),
            _ => return display(ty, bytes),
        };
        if inner { StringLiteral(&text).to_string() } else { text }
    }

    fn compound_field(&self, ty: &Type, bytes: &Bytes) -> String {
        let (open, close) = brackets(ty);
        let mut text = open.to_string();
        for (index, part) in parts(ty, bytes).iter().enumerate() {
            if index > 0 {
                text += if matches!(ty, Type::Map(..)) && index % 2 == 1 { ": " } else { ", " };
            }
            if let Type::User(user) = ty {
                text += &format!("{}: ", user.fields[index].0);
            }
            text += &part_type(ty, index)
                .zip(part.as_ref())
                .map_or(self.null.clone(), |(ty, part)| self.field(ty, part, true));
        }
        text.push(close);
        text
    }

    /// With a thousands separator cqlsh uses no exponent.
    fn real(&self, value: f64, precision: u8) -> String {
        if self.thousands_separator.is_empty() || !value.is_finite() {
            return self.localized(&rounded(value, precision.into()));
        }
        let text = format!("{value:.*}", usize::from(precision));
        self.localized(if precision == 0 { &text } else { text.trim_end_matches('0').trim_end_matches('.') })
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
        let items = if inside.trim().is_empty() { Vec::new() } else { split(inside, ',') };
        let items = items.into_iter().enumerate().map(|(index, item)| self.item(ty, index, item));
        let (open, close) = brackets(ty);
        Ok(format!("{open}{}{close}", items.collect::<Parsed<Vec<_>>>()?.join(", ")))
    }

    fn item(&self, ty: &Type, index: usize, item: &str) -> Parsed<String> {
        let part = |index: usize, text: &str| {
            let ty = part_type(ty, index).ok_or("it has too many parts")?;
            match text.strip_prefix('\'').and_then(|text| text.strip_suffix('\'')) {
                Some(quoted) => self.literal(ty, &quoted.replace("''", "'")),
                None if text == self.null || text == "null" => Ok("null".into()),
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
                let name = key.trim_matches(['"', '\'']);
                let index = user.fields.iter().position(|(field, _)| **field == *name);
                Ok(format!(
                    "{}: {}",
                    Quoted(name),
                    part(index.ok_or(format!("{} has no field {name}", user.name))?, value()?)?
                ))
            }
            _ => part(index, item),
        }
    }
}
