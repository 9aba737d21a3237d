//! Table options: checked, stored and printed.

use super::{Options, check_known, compaction, map_literal, options_of, syntax};
use crate::cql::syntax::{Properties, Property, StringLiteral};
use crate::cql::value::Number;
use crate::cql::{MAX_TTL, joined, misconfigured};
use crate::model::{CompactionClass, Result, Span, SpeculativeRetry, Table, TableId, TableParams};

/// Every option in the order of DESCRIBE, with the defaults of those that are only kept.
const OPTIONS: [(&str, &str); 19] = [
    ("additional_write_policy", "'99p'"),
    ("allow_auto_snapshot", "true"),
    ("bloom_filter_fp_chance", ""),
    ("caching", "{'keys': 'ALL', 'rows_per_partition': 'NONE'}"),
    ("cdc", "false"),
    ("comment", "''"),
    ("compaction", ""),
    ("compression", ""),
    ("memtable", "'default'"),
    ("crc_check_chance", "1.0"),
    ("default_time_to_live", ""),
    ("extensions", "{}"),
    ("gc_grace_seconds", ""),
    ("incremental_backups", "true"),
    ("max_index_interval", "2048"),
    ("memtable_flush_period_in_ms", ""),
    ("min_index_interval", "128"),
    ("read_repair", ""),
    ("speculative_retry", ""),
];

/// Found in nearly every schema written before Cassandra 4.0.
const REMOVED: [&str; 2] = ["read_repair_chance", "dclocal_read_repair_chance"];
const COMPRESSORS: &str = "org.apache.cassandra.io.compress.";
const LEAST_FP_CHANCE: f64 = 6.71e-5;

/// Each option with its value as CQL.
pub fn described_options(params: &TableParams) -> impl Iterator<Item = (&'static str, String)> {
    OPTIONS.into_iter().map(|(name, default)| {
        let value = match name {
            "bloom_filter_fp_chance" => Number::Double(params.bloom_filter_fp_chance).to_string(),
            "compaction" => map_literal(&compaction::described(&params.compaction)),
            "compression" if params.compression.is_empty() => map_literal(&default_compression()),
            "compression" => map_literal(&params.compression),
            "default_time_to_live" => params.default_time_to_live.to_string(),
            "gc_grace_seconds" => params.gc_grace_seconds.to_string(),
            "memtable_flush_period_in_ms" => params.memtable_flush_period_in_ms.to_string(),
            "read_repair" => (if params.blocking_read_repair { "'BLOCKING'" } else { "'NONE'" }).into(),
            "speculative_retry" => format!("'{}'", params.speculative_retry),
            _ => params.kept.get(name).map_or(default, String::as_str).into(),
        };
        (name, value)
    })
}

pub(super) fn apply(
    table: &mut Table,
    properties: &Properties,
    creating: bool,
    warnings: &mut Vec<String>,
) -> Result<()> {
    let known = |name: &str| OPTIONS.into_iter().find(|(known, _)| *known == name);
    check_known(properties, &|name| known(name).is_some() || name == "id" || REMOVED.contains(&name))?;
    for (name, value) in properties {
        if let Some((name, default)) = known(name) {
            match set(&mut table.params, name, value)? {
                Some(kept) if kept != default => table.params.kept.insert(name.into(), kept),
                _ => table.params.kept.remove(name),
            };
        } else if &**name != "id" {
            warnings
                .push(format!("{name} was ignored. Cassandra 4.0 removed it, and 5.0 would refuse this statement."));
        } else if creating {
            table.id = TableId(value.text(name)?.parse().map_err(|_| misconfigured!("Invalid table id"))?);
        } else {
            return Err(misconfigured!("Cannot alter table id."));
        }
    }
    let params = &mut table.params;
    if creating
        && params.compaction.class == CompactionClass::Leveled
        && properties.iter().all(|(name, _)| &**name != "bloom_filter_fp_chance")
    {
        params.bloom_filter_fp_chance = 0.1;
    }
    // Cassandra checks the options of the statement against the defaults, not against those of the table.
    let interval = |name: &str, default: u32| {
        let given = properties.iter().find(|(given, _)| **given == *name);
        given.and_then(|(_, value)| value.text(name).ok()?.parse().ok()).unwrap_or(default)
    };
    let (least, most) = (interval("min_index_interval", 128), interval("max_index_interval", 2048));
    if most < least {
        return Err(misconfigured!(
            "max_index_interval must be greater than or equal to min_index_interval ({least}) (got {most})"
        ));
    }
    Ok(())
}

/// Sets an option that has behaviour, or returns the CQL of one that is only kept.
fn set(params: &mut TableParams, name: &str, value: &Property) -> Result<Option<String>> {
    let count = |least: i32| match value.text(name)?.parse::<i32>() {
        Ok(count) if count >= least => Ok(count as u32),
        Ok(count) => Err(misconfigured!("{name} must be greater than or equal to {least} (got {count})")),
        Err(_) => Err(syntax(format_args!("Invalid integer value {} for '{name}'", value.text(name)?))),
    };
    let chance = |is_valid: fn(f64) -> bool, rule: &str| match value.text(name)?.parse::<f64>() {
        Ok(chance) if is_valid(chance) && chance <= 1.0 => Ok(chance),
        Ok(chance) => Err(misconfigured!(
            "{name} must be larger than {rule} than or equal to 1.0 (got {})",
            Number::Double(chance)
        )),
        Err(_) => Err(syntax(format_args!("Invalid double value {} for '{name}'", value.text(name)?))),
    };
    match name {
        "bloom_filter_fp_chance" => {
            params.bloom_filter_fp_chance = chance(|chance| chance > LEAST_FP_CHANCE, "6.71E-5 and less")?
        }
        "compaction" => params.compaction = compaction::parse(value.map(name)?)?,
        "compression" => params.compression = compression(value.map(name)?)?,
        "default_time_to_live" => match count(0)? {
            ttl @ ..=MAX_TTL => params.default_time_to_live = ttl,
            ttl => return Err(misconfigured!("{name} must be less than or equal to {MAX_TTL} (got {ttl})")),
        },
        "gc_grace_seconds" => params.gc_grace_seconds = count(0)?,
        "memtable_flush_period_in_ms" => params.memtable_flush_period_in_ms = count(0)?,
        "read_repair" => match &*value.text(name)?.to_ascii_uppercase() {
            mode @ ("BLOCKING" | "NONE") => params.blocking_read_repair = mode == "BLOCKING",
            other => {
                return Err(misconfigured!("Invalid value {other} for option 'read_repair': must be BLOCKING or NONE"));
            }
        },
        "speculative_retry" => params.speculative_retry = retry(value.text(name)?)?,
        "extensions" => {}
        _ => {
            return Ok(Some(match name {
                "additional_write_policy" => format!("'{}'", retry(value.text(name)?)?),
                "caching" => caching(value.map(name)?)?,
                "comment" => StringLiteral(value.text(name)?).to_string(),
                "crc_check_chance" => {
                    Number::Double(chance(|chance| chance >= 0.0, "or equal to 0 and smaller")?).to_string()
                }
                "max_index_interval" => count(0)?.to_string(),
                "min_index_interval" => count(1)?.to_string(),
                "memtable" => match value.text(name)? {
                    known @ ("default" | "skiplist" | "trie") => format!("'{known}'"),
                    other => return Err(misconfigured!("Memtable configuration \"{other}\" not found.")),
                },
                _ => value.flag(name)?.to_string(),
            }));
        }
    }
    Ok(None)
}

fn retry(text: &str) -> Result<SpeculativeRetry> {
    use SpeculativeRetry::*;
    let simple = |text: &str| match text.trim().strip_suffix("ms") {
        Some(millis) => millis
            .parse()
            .ok()
            .filter(|millis| (0.0..1e9).contains(millis))
            .map(|millis: f64| Fixed(Span::millis(millis as i64))),
        None => text.trim().trim_end_matches("ercentile").strip_suffix('p')?.parse().ok().map(Percentile),
    };
    let hybrid = |text: &str| {
        let (function, arguments) = text.strip_suffix(')')?.split_once('(')?;
        let (first, second) = arguments.split_once(',')?;
        let ((Percentile(percent), Fixed(span)) | (Fixed(span), Percentile(percent))) =
            (simple(first)?, simple(second)?)
        else {
            return None;
        };
        [("min", Min(percent, span)), ("max", Max(percent, span))]
            .into_iter()
            .find(|(name, _)| *name == function)
            .map(|(_, policy)| policy)
    };
    let policy = match &*text.to_ascii_lowercase() {
        "always" => Some(Always),
        "never" | "none" => Some(Never),
        other => simple(other).or_else(|| hybrid(other)),
    };
    match policy {
        Some(Percentile(percent) | Min(percent, _) | Max(percent, _)) if !(percent > 0.0 && percent < 100.0) => {
            Err(misconfigured!(
                "Invalid value {text} for PERCENTILE option 'speculative_retry': must be between (0.0 and 100.0)"
            ))
        }
        _ => policy.ok_or_else(|| misconfigured!("Invalid value {text} for option 'speculative_retry'")),
    }
}

fn caching(mut options: Options) -> Result<String> {
    let [keys, rows] = ["keys", "rows_per_partition"].map(|name| options.remove(name).unwrap_or_else(|| "NONE".into()));
    let is_word = |text: &str| text.eq_ignore_ascii_case("all") || text.eq_ignore_ascii_case("none");
    if !is_word(&keys) {
        return Err(misconfigured!(
            "Invalid value '{keys}' for caching sub-option 'keys': only 'ALL' and 'NONE' are allowed"
        ));
    }
    if !is_word(&rows) && rows.parse::<u32>().is_err() {
        return Err(misconfigured!(
            "Invalid value '{rows}' for caching sub-option 'rows_per_partition': only 'ALL', 'NONE', and \
             integer values are allowed"
        ));
    }
    if !options.is_empty() {
        return Err(misconfigured!(
            "Invalid caching sub-options [{}]: only 'keys' and 'rows_per_partition' are allowed",
            joined(options.keys().cloned())
        ));
    }
    Ok(format!("{{'keys': '{}', 'rows_per_partition': '{}'}}", keys.to_ascii_uppercase(), rows.to_ascii_uppercase()))
}

fn default_compression() -> Options {
    options_of(&mut [("chunk_length_in_kb", "16".into()), ("class", format!("{COMPRESSORS}LZ4Compressor"))].into_iter())
}

fn compression(mut options: Options) -> Result<Options> {
    let enabled = options.remove("enabled");
    if options.is_empty() && enabled.is_none() || enabled.is_some_and(|enabled| !enabled.eq_ignore_ascii_case("true")) {
        if !options.is_empty() {
            return Err(misconfigured!("If the 'enabled' option is set to false no other options must be specified"));
        }
        return Ok(options_of(&mut [("enabled", "false".into())].into_iter()));
    }
    let class = options
        .remove("class")
        .ok_or_else(|| misconfigured!("Missing sub-option 'class' for the 'compression' option."))?;
    let class = if class.contains('.') { class } else { format!("{COMPRESSORS}{class}") };
    let own: &[&str] = match class.trim_start_matches(COMPRESSORS) {
        "LZ4Compressor" => &["lz4_compressor_type", "lz4_high_compressor_level"],
        "ZstdCompressor" => &["compression_level"],
        "SnappyCompressor" | "DeflateCompressor" | "NoopCompressor" => &[],
        "" => {
            return Err(misconfigured!(
                "The 'class' option must not be empty. To disable compression use 'enabled' : false"
            ));
        }
        _ => return Err(misconfigured!("Could not create Compression for type {class}")),
    };
    if let Some(unknown) = options.keys().find(|key| {
        !own.contains(&key.as_str()) && !matches!(key.as_str(), "chunk_length_in_kb" | "min_compress_ratio")
    }) {
        return Err(misconfigured!("Unknown compression options {unknown}"));
    }
    match options.entry("chunk_length_in_kb".into()).or_insert("16".into()).parse::<i32>() {
        Err(_) => return Err(misconfigured!("Invalid value for chunk_length_in_kb")),
        Ok(..=0) => return Err(misconfigured!("Invalid negative or null chunk_length_in_kb")),
        Ok(length) if length.count_ones() != 1 => {
            return Err(misconfigured!("chunk_length_in_kb must be a power of 2"));
        }
        Ok(_) => options.insert("class".into(), class),
    };
    Ok(options)
}
