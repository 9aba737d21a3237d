//! The `compaction` map of a table.

use super::Options;
use crate::cql::{joined, misconfigured};
use crate::model::CompactionClass::{self, Leveled, SizeTiered, TimeWindow, Unified};
use crate::model::{CompactionParams, Result};

const PACKAGE: &str = "org.apache.cassandra.db.compaction.";
const CLASSES: [(&str, CompactionClass); 4] = [
    ("SizeTieredCompactionStrategy", SizeTiered),
    ("LeveledCompactionStrategy", Leveled),
    ("TimeWindowCompactionStrategy", TimeWindow),
    ("UnifiedCompactionStrategy", Unified),
];
const THRESHOLDS: [(&str, i64); 2] = [("min_threshold", 4), ("max_threshold", 32)];

enum Rule {
    /// With its least value.
    Integer(i64),
    Fraction,
    Flag,
    OneOf(&'static str),
    /// Such as `100MiB`.
    Size,
    /// Such as `T4, L10`.
    Scaling,
}

fn rule(class: CompactionClass, option: &str) -> Option<Rule> {
    Some(match (class, option) {
        (_, "tombstone_threshold") | (Unified, "sstable_growth") => Rule::Fraction,
        (_, "tombstone_compaction_interval") => Rule::Integer(0),
        (_, "enabled" | "unchecked_tombstone_compaction" | "log_all" | "only_purge_repaired_tombstones") => Rule::Flag,
        (_, "provide_overlapping_tombstones") => Rule::OneOf("NONE ROW CELL none row cell"),
        (Leveled, "sstable_size_in_mb" | "fanout_size") | (TimeWindow, "compaction_window_size") => Rule::Integer(1),
        (Leveled, "single_sstable_uplevel") | (TimeWindow | Unified, "unsafe_aggressive_sstable_expiration") => {
            Rule::Flag
        }
        (TimeWindow, "compaction_window_unit") => Rule::OneOf("MINUTES HOURS DAYS"),
        (TimeWindow, "timestamp_resolution") => Rule::OneOf("SECONDS MILLISECONDS MICROSECONDS NANOSECONDS"),
        (TimeWindow | Unified, "expired_sstable_check_frequency_seconds") | (Unified, "max_sstables_to_compact") => {
            Rule::Integer(0)
        }
        (Unified, "scaling_parameters") => Rule::Scaling,
        (Unified, "base_shard_count") => Rule::Integer(1),
        (Unified, "min_sstable_size" | "target_sstable_size" | "flush_size_override") => Rule::Size,
        (Unified, "overlap_inclusion_method") => Rule::OneOf("NONE SINGLE TRANSITIVE"),
        (Unified, _) => return None,
        (_, "min_threshold" | "max_threshold" | "min_sstable_size") => Rule::Integer(0),
        (_, "bucket_low" | "bucket_high") => Rule::Fraction,
        _ => return None,
    })
}

impl Rule {
    fn check(&self, option: &str, value: &str) -> Result<()> {
        let is_size = || {
            let (number, unit) = value.split_at(value.find(char::is_alphabetic).unwrap_or(0));
            number.trim().parse::<f64>().is_ok_and(|number| number >= 0.0) && unit.ends_with('B') && unit.len() <= 3
        };
        let is_scaling = |level: &str| match level.trim().strip_prefix(['T', 'L']) {
            Some(fanout) => fanout.parse::<u16>().is_ok_and(|fanout| fanout >= 2),
            None => level.trim() == "N" || level.trim().parse::<i16>().is_ok(),
        };
        Err(match *self {
            Self::Integer(least) => match value.parse::<i64>() {
                Ok(number) if number >= least => return Ok(()),
                Ok(_) if option == "compaction_window_size" => {
                    misconfigured!("{value} must be greater than 1 for {option}")
                }
                Ok(_) if least > 0 => misconfigured!("{option} must be larger than 0, but was {value}"),
                Ok(_) => misconfigured!("{option} must be non negative: {value}"),
                Err(_) => misconfigured!("{value} is not a parsable int (base10) for {option}"),
            },
            Self::Fraction if !value.parse::<f64>().is_ok_and(|number| number >= 0.0) => {
                misconfigured!("{value} is not a parsable float for {option}")
            }
            Self::Flag if !value.eq_ignore_ascii_case("true") && !value.eq_ignore_ascii_case("false") => {
                misconfigured!("{option} should either be 'true' or 'false', not {value}")
            }
            Self::OneOf(choices) if !choices.split(' ').any(|choice| choice == value) => {
                misconfigured!("{value} is not valid for {option}")
            }
            Self::Size if !is_size() => misconfigured!("{option} {value} is not a valid size in bytes"),
            Self::Scaling if !value.split(',').all(is_scaling) => {
                misconfigured!("Scaling parameter {value} must match N|L[0-9]+|T[0-9]+|[+-]?[0-9]+")
            }
            _ => return Ok(()),
        })
    }
}

pub(super) fn parse(mut options: Options) -> Result<CompactionParams> {
    let given = options
        .remove("class")
        .ok_or_else(|| misconfigured!("Missing sub-option 'class' for the 'compaction' option"))?;
    let Some((name, class)) = CLASSES.into_iter().find(|(name, _)| *name == given.trim_start_matches(PACKAGE)) else {
        return Err(misconfigured!(
            "Unable to find compaction strategy class '{}{given}'",
            if given.contains('.') { "" } else { PACKAGE }
        ));
    };
    let unknown = joined(options.keys().filter(|option| rule(class, option).is_none()).cloned());
    if !unknown.is_empty() {
        return Err(misconfigured!("Properties specified [{unknown}] are not understood by {name}"));
    }
    options
        .iter()
        .try_for_each(|(option, value)| rule(class, option).map_or(Ok(()), |rule| rule.check(option, value)))?;
    let [least, most] =
        THRESHOLDS.map(|(option, default)| options.get(option).and_then(|value| value.parse().ok()).unwrap_or(default));
    let [low, high] = [("bucket_low", 0.5), ("bucket_high", 1.5)]
        .map(|(option, default)| options.get(option).and_then(|value| value.parse::<f64>().ok()).unwrap_or(default));
    Err(match () {
        () if high <= low => {
            misconfigured!("bucket_high value ({high}) is less than or equal to the bucket_low value ({low})")
        }
        () if least == 0 || most == 0 => misconfigured!(
            "Disabling compaction by setting compaction thresholds to 0 has been removed, set the compaction \
             option 'enabled' to false instead."
        ),
        () if least < 2 => misconfigured!("Min compaction threshold cannot be less than 2 (got {least})"),
        () if least > most => misconfigured!(
            "Min compaction threshold (got {least}) cannot be greater than max compaction threshold (got {most})"
        ),
        () => return Ok(CompactionParams { class, options }),
    })
}

/// The map with its class and its default thresholds.
pub(super) fn described(params: &CompactionParams) -> Options {
    let mut map = params.options.clone();
    for (name, _) in CLASSES.iter().filter(|(_, class)| *class == params.class) {
        map.insert("class".into(), format!("{PACKAGE}{name}"));
    }
    for (option, default) in THRESHOLDS.iter().filter(|_| params.class != Unified) {
        map.entry(option.to_string()).or_insert(default.to_string());
    }
    map
}
