//! Each layer imports only from the layers before it, and only `ui` touches the web.

use std::fs;
use std::path::{Path, PathBuf};

const LAYERS: [&str; 13] =
    ["model", "ring", "storage", "gossip", "cql", "node", "sim", "check", "shell", "session", "view", "ui", "runner"];
const WEB_CRATES: [&str; 5] = ["yew", "web_sys", "js_sys", "wasm_bindgen", "gloo"];

fn entries(directory: &Path) -> Vec<PathBuf> {
    fs::read_dir(directory).expect("a readable folder").map(|entry| entry.expect("an entry").path()).collect()
}

fn sources(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() { entries(path).iter().flat_map(|entry| sources(entry)).collect() } else { vec![path.into()] }
}

#[test]
fn imports_point_one_way() {
    let mut faults = Vec::new();
    for folder in entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).iter().filter(|path| path.is_dir()) {
        let rank = LAYERS.iter().position(|layer| folder.ends_with(layer));
        let rank = rank.unwrap_or_else(|| panic!("{} is not a layer", folder.display()));
        let mut forbidden: Vec<String> = LAYERS[rank + 1..].iter().map(|layer| format!("crate::{layer}")).collect();
        // A grouped import would hide its layers from this search.
        forbidden.push("crate::{".into());
        if LAYERS[rank] != "ui" {
            forbidden.extend(WEB_CRATES.map(|name| format!("{name}::")));
        }
        for file in sources(folder) {
            let text = fs::read_to_string(&file).unwrap();
            let code = || text.lines().filter(|line| !line.trim_start().starts_with("//"));
            let used = forbidden.iter().filter(|path| code().any(|line| line.contains(*path)));
            faults.extend(used.map(|path| format!("{} uses {path}", file.display())));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
