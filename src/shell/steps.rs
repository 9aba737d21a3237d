//! A script in steps: what comes before the first `-- @step` comment sets the scene, and each such comment begins a
//! step and says what it shows. To the runner they are only comments.

use super::script::{Script, comments};

const MARK: &str = "-- @step";

#[derive(Clone, Debug, PartialEq)]
pub struct ScriptStep {
    pub text: String,
    pub script: String,
}

/// The set-up, and the steps unless there is no mark. A mark with neither words nor statements is no step.
pub fn split_steps(script: &str) -> (&str, Option<Vec<ScriptStep>>) {
    // Most scripts have no mark, and need not be read twice.
    let comments = if script.contains(MARK) { comments(script) } else { Vec::new() };
    let words = |comment: &str| {
        let rest = comment.strip_prefix(MARK)?;
        (rest.is_empty() || rest.starts_with(char::is_whitespace)).then(|| rest.trim().to_string())
    };
    let marks: Vec<_> =
        comments.into_iter().filter_map(|range| Some((words(&script[range.clone()])?, range))).collect();
    let Some((_, first)) = marks.first() else { return (script, None) };
    let ends = marks.iter().skip(1).map(|(_, next)| next.start).chain([script.len()]);
    let steps = marks
        .iter()
        .zip(ends)
        .map(|((text, mark), end)| ScriptStep { text: text.clone(), script: script[mark.end..end].into() })
        .filter(|step| !step.text.is_empty() || Script::new(&step.script).next().is_some());
    (&script[..first.start], Some(steps.collect()))
}

impl ScriptStep {
    /// Its statements for a reader: without the expectations, which are for the author, or the page's indentation.
    pub fn code(&self) -> String {
        let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let margin = self.script.lines().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
        let mut code = String::new();
        for statement in Script::new(&self.script).filter(|statement| statement.command != Some("expect")) {
            for line in statement.text.lines() {
                code.extend([if code.is_empty() { "" } else { "\n" }, &line[indent(line).min(margin)..]]);
            }
            code.push_str(if statement.background { " &" } else { "" });
        }
        code
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_comment_between_statements_begins_a_step() {
        let setup = "USE k; -- @stepping stone\n/*\n-- @step no\n*/\nSELECT '\n-- @step nor this\n';\n  ";
        let script =
            format!("{setup}-- @step One.\r\n  SELECT *\n    FROM t;\n  expect ok\n  add &\n-- @step Two\n-- @step");
        let (found, steps) = split_steps(&script);
        let steps: Vec<_> = steps.unwrap().iter().map(|step| (step.text.clone(), step.code())).collect();
        assert_eq!(found, setup);
        assert_eq!(steps, [("One.".into(), "SELECT *\n  FROM t;\nadd &".into()), ("Two".into(), String::new())]);
        assert_eq!(split_steps(setup), (setup, None));
    }
}
