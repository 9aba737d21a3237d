use rand_core::{RngCore, SeedableRng};
use rand_pcg::Pcg32;

use super::*;

const SAMPLE: &str = "# Title

A summary.

```setup
cluster nodes=3
```

## Ask

Will **n3** hold {{hints on n1}}? See [gossip](gossip.md) &amp; [more](https://example.com/a).

- [ ] No `expect n3 up`
- [x] Yes `expect n3 down`

```run
stop n3
```

It took {{took}}.

## Mend

Start it.

```goal
expect n3 up
```

> Use `start`.

```solution
start n3
```
";

const TRANSLATION: &str = "# 标题\n\n摘要。\n\n## 问\n\n{{hints on n1}} 条，\n对吗？\n\n- [ ] 否\n- [x] 是\n\n---\n\n用了 {{took}}。\n\n## 修\n\n启动它。\n\n> 用 `start`。\n";

#[test]
fn a_lesson_is_cut_into_steps() {
    let lesson = Lesson::parse(SAMPLE).unwrap();
    let [ask, mend] = &lesson.steps[..] else { panic!("two steps") };
    assert_eq!(ask.setup, Some(Source { text: "cluster nodes=3\n".into(), line: 6 }));
    assert!(ask.starts_afresh() && !mend.starts_afresh());
    assert_eq!(ask.after.figures().collect::<Vec<_>>(), [("took", 20)]);
    assert_eq!(ask.answers[1].outcome, Some(Source { text: "expect n3 down".into(), line: 14 }));
    let inlines: Vec<_> = ask.before.prose[0].inlines().cloned().collect();
    assert!(inlines.contains(&Inline::Strong("n3".into())) && inlines.contains(&Inline::Text(" & ".into())));
    assert!(inlines.contains(&Inline::Jump("gossip".into(), "#lesson=gossip".into())));
    assert_eq!(mend.script.as_ref().unwrap().text, "start n3\n");
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let windows = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
    for saved in [windows, SAMPLE.replace('\n', "\r"), SAMPLE.replace("# ", "#\u{a0}")] {
        assert!(Lesson::is_lesson(&saved));
        assert_eq!(Lesson::parse(&saved), Lesson::parse(SAMPLE));
    }
}

#[test]
fn only_a_file_with_its_own_setup_block_is_a_lesson() {
    assert!(Lesson::is_lesson(SAMPLE));
    assert!(!Lesson::is_lesson(&format!("# A manual\n\n````markdown\n{SAMPLE}````\n")));
}

#[test]
fn mistakes_are_reported_with_their_line() {
    for (old, new, line, message) in [
        ("# Title", "Title", 1, "begins with its title"),
        ("A summary.", "<script>alert(1)</script>", 3, "cannot have HTML"),
        ("A summary.", "<!-- a --><img src=x>", 3, "cannot have HTML"),
        ("A summary.", "A <b onclick=x>summary</b>.", 3, "cannot have HTML"),
        ("A summary.", "![a](https://example.com/a.png)", 3, "cannot have images"),
        ("A summary.", "[![a](https://example.com/a.png)](https://example.com)", 3, "cannot have images"),
        ("A summary.", "It took {{took}}.", 3, "only in a step's own prose"),
        ("gossip.md", "javascript:alert(1)", 11, "A link may lead"),
        ("gossip.md", "//example.com/gossip.md", 11, "A link may lead"),
        ("{{took}}", &"{{took}}".repeat(21), 20, "20 figures"),
        ("{{took}}", "{{took", 20, "has no `}}`"),
        ("- [ ] No", "- [x] No", 9, "exactly one answer"),
        (" `expect n3 down`", "", 9, "must end with the `expect"),
        ("```run", "```rnu", 16, "no `rnu` block"),
        ("stop n3", "SELECT * FROM t", 16, "does not end"),
        ("```solution", "```run", 22, "either a `run` block"),
        ("> Use `start`.", "", 22, "needs a hint"),
        ("## Mend", "### Mend", 22, "a `##` heading for each step"),
        ("## Mend", "", 32, "no room for another"),
    ] {
        let mistake = Lesson::parse(&SAMPLE.replace(old, new)).unwrap_err();
        assert!(mistake.line == line && mistake.message.contains(message), "{new}: {mistake}");
    }
    assert!(Lesson::parse(&SAMPLE.repeat(1000)).unwrap_err().message.contains("256 KiB"));
    assert!(Lesson::parse(&format!("# A\n{}", "## B\n".repeat(101))).unwrap_err().message.contains("100 steps"));
}

#[test]
fn a_translation_shares_the_scripts_and_must_match() {
    let lesson = Lesson::parse(SAMPLE).unwrap();
    let translated = lesson.translated(TRANSLATION).unwrap();
    assert_eq!((&translated.steps[0].title[..], &translated.steps[0].script), ("问", &lesson.steps[0].script));
    assert_eq!(translated.steps[0].before.prose[0].inlines().last(), Some(&Inline::Text(" 条，对吗？".into())));
    for (old, new, message) in [
        ("{{took}}", "{{rows}}", "differ from those of the step 'Ask'"),
        ("- [ ] 否\n", "", "differ"),
        ("## 修", "", "has 1 steps"),
        ("---", "```run\nstop n2\n```", "has none itself"),
    ] {
        assert!(lesson.translated(&TRANSLATION.replace(old, new)).unwrap_err().message.contains(message), "{old}");
    }
}

#[test]
fn no_text_makes_the_parser_panic() {
    let pieces =
        ["\n", "\n\n", "```", "```run\n", "## ", "- [x] ", "> ", "{{", "}}", "**", "[", "](", "<", "环", "\r", "\t"];
    let (mut random, mut accepted) = (Pcg32::seed_from_u64(7), 0);
    for _ in 0..3000 {
        let mut text = SAMPLE.to_string();
        for _ in 0..=random.next_u32() % 6 {
            let start = text.floor_char_boundary(random.next_u32() as usize % text.len());
            let end = text.floor_char_boundary(start + random.next_u32() as usize % 8);
            text.replace_range(start..end, pieces[random.next_u32() as usize % pieces.len()]);
        }
        match Lesson::parse(&text) {
            Ok(_) => accepted += 1,
            Err(mistake) => assert!((1..=text.split('\n').count()).contains(&(mistake.line as usize)), "{text}"),
        }
    }
    assert!((100..2900).contains(&accepted), "{accepted}");
}
