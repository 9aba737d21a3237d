//! Tests that find what the Chinese lacks.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::session::lesson::Lesson;
use crate::view::language::Catalog;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The string literal that `code` begins with, and what follows it.
fn literal(code: &str) -> Option<(String, &str)> {
    let mut strings = serde_json::Deserializer::from_str(code).into_iter::<String>();
    code.trim_start().starts_with('"').then(|| {
        let text = strings.next().unwrap().unwrap_or_else(|_| panic!("not a plain literal: {code:.80}"));
        (text, &code[strings.byte_offset()..])
    })
}

/// Every text that is given to `t!`, `plural!` or `wording!` outside tests.
fn collect(path: &Path, texts: &mut BTreeSet<String>) {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().for_each(|entry| collect(&entry.unwrap().path(), texts));
    } else if path.ends_with("tests.rs") || path.ends_with("translations.rs") {
        return;
    }
    let source = fs::read_to_string(path).unwrap();
    let lines = source.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
    let code = lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
    for (at, _) in code.match_indices("!(") {
        let name = code[..at].rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
        let mut rest = code[at + 2..].trim_start_matches('@');
        for _ in 0..[("t", 1), ("plural", 2), ("wording", 1)]
            .into_iter()
            .find(|(own, _)| *own == name)
            .map_or(0, |(_, count)| count)
        {
            let Some((text, after)) = literal(rest) else { break };
            texts.insert(text);
            rest = after.trim_start_matches(',');
        }
    }
}

fn placeholders(text: &str) -> BTreeSet<&str> {
    text.split('{').skip(1).filter_map(|piece| Some(piece.split_once('}')?.0)).collect()
}

#[test]
fn the_catalog_has_every_text_and_no_other() {
    let mut texts = BTreeSet::new();
    ["src/check", "src/view", "src/ui"].iter().for_each(|folder| collect(&Path::new(ROOT).join(folder), &mut texts));
    let catalog: Catalog =
        serde_json::from_str(&fs::read_to_string(format!("{ROOT}/static/lang/zh.json")).unwrap()).unwrap();
    let quoted = |text: &String| serde_json::to_string(text).unwrap();
    let missing =
        texts.iter().filter(|text| !catalog.contains_key(*text)).map(|text| format!("  {}: \"\",", quoted(text)));
    let faults = catalog.iter().filter_map(|(english, chinese)| match texts.contains(english) {
        false => Some(format!("no longer used: {}", quoted(english))),
        true if chinese.is_empty() && !english.trim().is_empty() => Some(format!("empty: {}", quoted(english))),
        true => {
            (placeholders(english) != placeholders(chinese)).then(|| format!("other placeholders: {}", quoted(english)))
        }
    });
    let report: Vec<String> = missing.chain(faults).collect();
    assert!(texts.len() > 300 && report.is_empty(), "static/lang/zh.json needs mending:\n{}", report.join("\n"));
}

#[test]
fn every_lesson_has_a_translation_that_fits_and_no_other_is_left() {
    let names = |folder: &str| -> BTreeSet<String> {
        let files = fs::read_dir(format!("{ROOT}/static/{folder}")).unwrap();
        files
            .map(|file| file.unwrap().file_name().into_string().unwrap())
            .filter(|name| name.ends_with(".md"))
            .collect()
    };
    assert_eq!(names("lang/zh"), names("lessons"));
    let fault = |name: &String| {
        let [english, chinese] =
            ["lessons", "lang/zh"].map(|folder| fs::read_to_string(format!("{ROOT}/static/{folder}/{name}")).unwrap());
        Some(format!("static/lang/zh/{name}: {}", Lesson::parse(&english).unwrap().translated(&chinese).err()?))
    };
    assert_eq!(names("lessons").iter().filter_map(fault).collect::<Vec<_>>(), [""; 0]);
}
