//! The options after COPY's WITH.

use super::csv::Dialect;
use crate::model::{Error, Result};

/// These tune cqlsh's worker processes, of which there are none here.
const WITHOUT_EFFECT: &str = "maxrequests pagesize pagetimeout maxattempts chunksize ingestrate maxbatchsize \
    minbatchsize reportfrequency numprocesses ratefile preparedstatements maxinflightmessages maxbackoffattempts \
    maxpendingchunks requesttimeout childtimeout";

#[derive(Clone, Debug)]
pub struct Options {
    pub dialect: Dialect,
    pub header: bool,
    pub null: String,
    pub datetime_format: Option<String>,
    pub decimal_separator: String,
    pub thousands_separator: String,
    /// True, then false.
    pub booleans: [String; 2],
    /// `None` loses no digit.
    pub float_precision: Option<u8>,
    pub double_precision: Option<u8>,
    pub begin_token: Option<i128>,
    pub end_token: Option<i128>,
    pub max_output_lines: Option<usize>,
    pub max_rows: Option<usize>,
    pub skip_rows: usize,
    pub skip_columns: Vec<String>,
    pub max_parse_errors: Option<usize>,
    pub max_insert_errors: Option<usize>,
    pub error_file: Option<String>,
    pub ttl: Option<usize>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            dialect: Dialect { delimiter: ',', quote: '"', escape: '\\' },
            header: false,
            null: String::new(),
            datetime_format: None,
            decimal_separator: ".".into(),
            thousands_separator: String::new(),
            booleans: ["True".into(), "False".into()],
            float_precision: None,
            double_precision: None,
            begin_token: None,
            end_token: None,
            max_output_lines: None,
            max_rows: None,
            skip_rows: 0,
            skip_columns: Vec::new(),
            max_parse_errors: None,
            max_insert_errors: Some(1000),
            error_file: None,
            ttl: None,
        }
    }
}

impl Options {
    /// `direction` is FROM or TO, and `name` is in lower case.
    pub fn set(&mut self, direction: &str, name: &str, value: &str) -> Result<()> {
        let wrong =
            |wanted: &str| Error::usage(format!("{} must be {wanted}, not '{value}'", name.to_ascii_uppercase()));
        let character = || match value {
            "\\t" => Ok('\t'),
            "\\\\" => Ok('\\'),
            _ => value.parse().ok().filter(|c| !matches!(c, '\r' | '\n')).ok_or_else(|| wrong("one character")),
        };
        let integer = || value.parse::<i128>().map_err(|_| wrong("a whole number"));
        // A negative number means no limit.
        let limit = || integer().map(|number| (number >= 0).then(|| number.min(u32::MAX.into()) as usize));
        let precision = || value.parse().ok().filter(|digits| *digits <= 40).ok_or_else(|| wrong("from 0 to 40"));
        let list = || value.split(',').map(|item| item.trim().to_string()).collect::<Vec<_>>();
        match name {
            "delimiter" => self.dialect.delimiter = character()?,
            "quote" => self.dialect.quote = character()?,
            "escape" => self.dialect.escape = character()?,
            "header" => self.header = value.to_ascii_lowercase().parse().map_err(|_| wrong("true or false"))?,
            "null" => self.null = value.into(),
            "datetimeformat" => self.datetime_format = Some(super::datetime::checked(value)?),
            "decimalsep" => self.decimal_separator = character()?.into(),
            "thousandssep" => self.thousands_separator = value.into(),
            "boolstyle" => {
                let distinct = |[yes, no]: &[String; 2]| yes != no && !yes.is_empty() && !no.is_empty();
                self.booleans =
                    list().try_into().ok().filter(distinct).ok_or_else(|| wrong("two words, as in 'yes,no'"))?;
            }
            "floatprecision" => self.float_precision = Some(precision()?),
            "doubleprecision" => self.double_precision = Some(precision()?),
            "begintoken" => self.begin_token = Some(integer()?),
            "endtoken" => self.end_token = Some(integer()?),
            "maxoutputsize" => self.max_output_lines = limit()?.filter(|lines| *lines > 0),
            "maxrows" => self.max_rows = limit()?,
            "skiprows" => self.skip_rows = limit()?.unwrap_or(0),
            "skipcols" => self.skip_columns = list(),
            "maxparseerrors" => self.max_parse_errors = limit()?,
            "maxinserterrors" => self.max_insert_errors = limit()?,
            "errfile" => self.error_file = Some(value.into()),
            "ttl" => self.ttl = limit()?,
            "encoding" if value.to_ascii_lowercase().replace('-', "") == "utf8" => {}
            "encoding" | "configfile" => {
                return Err(Error::not_simulated(format!("COPY's {name} '{value}' is not simulated")));
            }
            _ if WITHOUT_EFFECT.split(' ').any(|known| known == name) => {}
            _ => return Err(Error::usage(format!("Unrecognized COPY {direction} options: {name}"))),
        }
        Ok(())
    }

    pub fn check(&self) -> Result<()> {
        let Dialect { delimiter, quote, escape } = self.dialect;
        if delimiter == quote || delimiter == escape {
            return Err(Error::usage("DELIMITER must differ from QUOTE and ESCAPE"));
        }
        if self.dialect.needs_quotes(&self.null) {
            return Err(Error::usage("NULL must need no quotes"));
        }
        if self.decimal_separator == self.thousands_separator {
            return Err(Error::usage("DECIMALSEP must differ from THOUSANDSSEP"));
        }
        Ok(())
    }
}
