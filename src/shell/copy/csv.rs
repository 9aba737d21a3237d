//! cqlsh's dialect of CSV. Its escape character works outside quotes too, which no CSV crate allows.
//!
//! Where cqlsh would silently change a field that does not fit the dialect, reading it here is an error.

use crate::shell::scan::line_breaks;

/// A spreadsheet runs a field that begins with one of these.
const FORMULA_SIGNS: [char; 4] = ['=', '+', '-', '@'];

#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    pub delimiter: char,
    pub quote: char,
    /// When this is the quote, quotes are doubled.
    pub escape: char,
}

pub struct Record<'a> {
    /// Where it starts, counting from 1.
    pub line: u32,
    pub text: &'a str,
    pub fields: Result<Vec<Field>, String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub text: String,
    /// In writing, even if it needs no quotes.
    pub quoted: bool,
    /// It is written with an escape in front, if it could be taken for a formula.
    pub guarded: bool,
}

impl Field {
    pub fn new(text: String) -> Field {
        Field { text, quoted: false, guarded: false }
    }
}

fn is_line_end(c: char) -> bool {
    matches!(c, '\r' | '\n')
}

impl Dialect {
    /// Reads the record at the start of `text`, and moves `text` and `line` past it. Skips empty lines.
    pub fn read<'a>(self, text: &mut &'a str, line: &mut u32) -> Option<Record<'a>> {
        let start = text.trim_start_matches(is_line_end);
        *line += line_breaks(&text[..text.len() - start.len()]);
        *text = start;
        if start.is_empty() {
            return None;
        }
        let (mut fields, mut problem) = (Vec::new(), None);
        loop {
            fields.push(self.field(text, &mut problem));
            let Some(rest) = text.strip_prefix(self.delimiter) else { break };
            *text = rest;
        }
        let record =
            Record { line: *line, text: &start[..start.len() - text.len()], fields: problem.map_or(Ok(fields), Err) };
        *line += line_breaks(record.text);
        Some(record)
    }

    fn field(self, text: &mut &str, problem: &mut Option<String>) -> Field {
        let Dialect { delimiter, quote, escape } = self;
        let mut complain = |message: String| *problem = problem.take().or(Some(message));
        let ends = |c: char| c == delimiter || is_line_end(c);
        let opened = text.starts_with(quote);
        let (mut field, mut quoted) = (String::new(), opened);
        let mut chars = text[if quoted { quote.len_utf8() } else { 0 }..].chars();
        while let Some(c) = chars.clone().next().filter(|c| quoted || !ends(*c)) {
            chars.next();
            let next = chars.clone().next();
            if quoted && c == quote {
                if next == Some(quote) {
                    if escape != quote {
                        complain(format!(
                            "A quote is doubled, but quotes are escaped with {escape}. Add ESCAPE = '{quote}'"
                        ));
                    }
                    field.extend(chars.next());
                } else if next.is_none_or(ends) {
                    quoted = false;
                } else {
                    complain(format!(
                        "Text follows a closing quote. Is '{}' the DELIMITER?",
                        delimiter.escape_default()
                    ));
                    quoted = false;
                }
            } else if c == escape && escape != quote {
                let is_guard = |next: char| field.is_empty() && FORMULA_SIGNS.contains(&next);
                if !next.is_some_and(|next| [quote, escape, delimiter].contains(&next) || is_guard(next)) {
                    complain(format!("A {escape} escapes nothing. If it is plain text, add ESCAPE = '{quote}'"));
                    continue;
                }
                field.extend(chars.next());
            } else {
                if c == quote && !field.is_empty() && field.trim_end().is_empty() {
                    complain("A space comes before an opening quote".into());
                }
                field.push(c);
            }
        }
        if quoted {
            complain("A quote is never closed, so the rest of the file was taken for one field".into());
        }
        *text = chars.as_str();
        Field { quoted: opened, ..Field::new(field) }
    }

    /// A byte-order mark at the start of a file would be dropped.
    pub fn needs_quotes(self, text: &str) -> bool {
        let Dialect { delimiter, quote, escape } = self;
        text.starts_with('\u{feff}')
            || text.contains(|c| c == delimiter || is_line_end(c) || (c == quote && escape == quote))
    }

    pub fn write(self, fields: &mut dyn Iterator<Item = Field>, out: &mut String) {
        let Dialect { delimiter, quote, escape } = self;
        for (index, field) in fields.enumerate() {
            out.extend((index > 0).then_some(delimiter));
            let quoted = field.quoted || self.needs_quotes(&field.text);
            out.extend(quoted.then_some(quote));
            let is_formula = field.text.starts_with(|c| FORMULA_SIGNS.contains(&c) && c != quote && c != escape)
                && (field.text.starts_with('=') || field.text.contains(char::is_alphabetic));
            out.extend((field.guarded && is_formula && escape != quote).then_some(escape));
            for c in field.text.chars() {
                out.extend((c == quote || c == escape).then_some(escape));
                out.push(c);
            }
            out.extend(quoted.then_some(quote));
        }
        out.push('\n');
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DEFAULT: Dialect = Dialect { delimiter: ',', quote: '"', escape: '\\' };

    fn read(dialect: Dialect, mut text: &str) -> Vec<(u32, Result<Vec<String>, String>)> {
        let mut line = 1;
        let texts = |fields: Vec<Field>| fields.into_iter().map(|field| field.text).collect();
        let records = std::iter::from_fn(|| dialect.read(&mut text, &mut line));
        records.map(|record| (record.line, record.fields.map(texts))).collect()
    }

    #[test]
    fn what_is_written_reads_back() {
        let fields = ["", "a,b", "\"q\"", "back\\slash", "two\r\nlines", " é ", "'"].map(String::from).to_vec();
        for dialect in [DEFAULT, Dialect { escape: '"', ..DEFAULT }, Dialect { delimiter: '§', quote: '\'', ..DEFAULT }]
        {
            let mut text = "\r\n".to_string();
            (0..2).for_each(|_| dialect.write(&mut fields.iter().cloned().map(Field::new), &mut text));
            assert_eq!(read(dialect, &text), [(2, Ok(fields.clone())), (4, Ok(fields.clone()))]);
        }
    }

    #[test]
    fn a_field_that_cqlsh_would_change_spoils_only_its_own_row() {
        for bad in [r#"1,"say ""hi""""#, r"1,C:\temp", r#"1,"a"b"#, r#"1, "a,b""#, r"1,a\"] {
            let records = read(DEFAULT, &format!("{bad}\n2,b"));
            assert!(records[0].1.is_err(), "{bad}");
            assert_eq!(records[1], (2, Ok(vec!["2".into(), "b".into()])));
        }
    }
}
