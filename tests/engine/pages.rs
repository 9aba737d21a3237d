//! `ringside check` on Markdown and HTML.

use std::fs;
use std::path::Path;
use std::process::Command;

/// Writes files into a folder of their own, checks the first, and gives the exit status and the lines printed.
fn check(files: &[(&str, &str)], options: &[&str]) -> (i32, Vec<String>) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(std::thread::current().name().unwrap().replace(':', "-"));
    for (name, text) in files {
        fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        fs::write(folder.join(name), text).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_ringside"));
    let output = command.current_dir(folder).args(["check", files[0].0]).args(options).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap().lines().map(String::from).collect())
}

/// Holds that a file fails on just the lines with `crash n9`, and passes with a node that exists in their place.
fn fails_where_it_should(name: &str, text: &str) {
    let broken = text.lines().zip(1..).filter(|(line, _)| line.contains("crash n9") && !line.contains("not run"));
    let mut expected: Vec<_> = broken.map(|(_, number)| format!("{name}:{number}")).collect();
    expected.push("0 passed, 1 failed".into());
    for saved in [text.to_string(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let (status, lines) = check(&[(name, &saved)], &[]);
        let places: Vec<_> = lines.iter().map(|line| line.split(": seed ").next().unwrap()).collect();
        assert_eq!((status, places), (1, expected.iter().map(String::as_str).collect()), "{lines:#?}");
    }
    assert_eq!(check(&[(name, &text.replace("crash n9", "run 1ms"))], &[]), (0, vec!["1 passed, 0 failed".into()]));
}

#[test]
fn markdown_is_checked_by_line() {
    let text = r#"<ringside-cluster view="ring">cluster nodes=4
crash n9</ringside-cluster>

Prose with `<ringside-cluster>crash n9` is not run.

> ```cql
> -- @run
> expect nodes = 4
> crash n9
> ```

```cql
crash n9 -- not run
```

````md
<ringside-cluster>crash n9 -- not run</ringside-cluster>
````

<ringside-cluster id="five" view="console">

```cql
cluster nodes=5

-- @step Is 4 < 5 & so on?
crash n9
```

</ringside-cluster>

!!! note "MkDocs"

    ~~~cql
    -- @run five
    expect nodes = 5
    crash n9
    ~~~

```{raw} html
<ringside-cluster view="ring">
  crash n9
</ringside-cluster>
```

<ringside-cluster view="ring">
  <script type="text/plain">
    cluster nodes=6

    expect nodes < 7
    crash n9
  </script>
</ringside-cluster>
"#;
    fails_where_it_should("page.md", text);
}

#[test]
fn html_is_checked_by_line() {
    let text = r#"<!-- <ringside-cluster>crash n9 -- not run</ringside-cluster> -->
<script>const text = "<ringside-cluster>crash n9 -- not run</ringside-cluster>";</script>
<RINGSIDE-CLUSTER
  view=ring>
  <script type="text/plain">
    expect nodes < 4
    crash n9
  </script>
  This needs JavaScript.
</RINGSIDE-CLUSTER>
<pre><span></span><span class="linenos">1</span><span class="c1">-- @run</span>
<span class="linenos">2</span>expect nodes &lt; 4
<span class="linenos">3</span>crash n9</pre>
<pre><code><span>-- @run<br></span><span>run 1s<br></span><span>crash n9<br></span></code></pre>
"#;
    fails_where_it_should("page.html", text);
}

#[test]
fn an_embeds_attributes_count() {
    let page = r#"<ringside-cluster src="near.cql" seed="7"></ringside-cluster>
        <ringside-cluster src="/far.cql" />
        <ringside-cluster src="gone.cql"></ringside-cluster>
        <ringside-cluster view="rnig"></ringside-cluster>
        <pre>-- @run nobody</pre>
        <ringside-cluster></ringside-cluster><pre>-- @run
        SELECT * FROM users;</pre>
        <ringside-cluster lesson="hints"></ringside-cluster><ringside-cluster lesson="hnits"></ringside-cluster>"#;
    let files = [("docs/page.html", page), ("docs/near.cql", "\ncrash n9"), ("site/far.cql", "crash n9")];
    let (status, lines) = check(&files, &["--root", "site"]);
    let expected = [
        "docs/page.html:5: The page has no <ringside-cluster id=\"nobody\">",
        "docs/near.cql:2: seed 7: ",
        "site/far.cql:1: seed 1: ",
        "docs/page.html:3: docs/gone.cql: ",
        "docs/page.html:4: There is no view 'rnig'",
        "docs/page.html:8: There is no lesson 'hnits'",
        "0 passed, 1 failed",
    ];
    assert_eq!((status, lines.len()), (1, expected.len()), "{lines:#?}");
    assert!(lines.iter().zip(expected).all(|(line, start)| line.starts_with(start)), "{lines:#?}");
}

#[test]
fn a_file_with_nothing_to_check_is_named_and_is_no_pass() {
    for name in ["empty.md", "empty.html", "empty.cql"] {
        let files = [(name, "# Only words"), ("fine.cql", "run 1s")];
        let said = format!("{name}: nothing to check");
        assert_eq!(check(&files, &[]), (1, vec![said.clone(), "0 passed, 0 failed".into()]));
        assert_eq!(check(&files, &["fine.cql"]), (0, vec![said, "1 passed, 0 failed".into()]));
    }
}

#[test]
fn a_sample_is_checked_only_on_request() {
    let files = [("page.md", "```html\n<ringside-cluster>crash n9</ringside-cluster>\n```")];
    assert_eq!(check(&files, &[]).1[0], "page.md: nothing to check");
    assert!(check(&files, &["--samples"]).1[0].starts_with("page.md:2: seed 1: "));
}
