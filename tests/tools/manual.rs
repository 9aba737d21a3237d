//! Every `cql` example in the README and the docs is a whole script, and runs clean. A `-- @run` block continues
//! the embed above it, so `ringside check` runs those.

use std::fs;

use ringside::session::Session;

#[test]
fn the_examples_run() {
    let pages = fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path()).chain(["README.md".into()]);
    let mut examples = 0;
    for page in pages.filter(|page| page.extension().is_some_and(|end| end == "md")) {
        let text = fs::read_to_string(&page).unwrap();
        for block in text.split("\n```cql\n").skip(1).filter(|block| !block.starts_with("-- @run")) {
            let mut session = Session::new(1).without_snapshots();
            session.exec(block.split_once("\n```").unwrap().0);
            assert_eq!(session.shell().failures(), [], "{}", page.display());
            examples += 1;
        }
    }
    assert!(examples > 0);
}
