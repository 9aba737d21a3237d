//! Checks a lesson by playing it as a reader would.

use std::rc::Rc;

use super::reading::Reading;
use crate::session::lesson::{Lesson, Mistake, Source};
use crate::view::player::Player;

/// The mistakes of the first step that has any on this seed.
pub fn check_lesson(lesson: &Rc<Lesson>, seed: u64) -> Vec<Mistake> {
    let (player, mut reading) = (&mut Player::new("", seed, false), Reading::new(lesson.clone(), 0));
    for (index, step) in lesson.steps.iter().enumerate() {
        reading.go(index, player);
        reading.complete(player);
        let mut mistakes = Vec::new();
        if let Some(goal) = step.goal.as_ref().filter(|goal| goal.faults(player).is_empty()) {
            mistakes.push(Mistake::new(goal.line, "The goal is met before the reader has done anything."));
        }
        if step.script.is_some() {
            reading.run(false, player);
            reading.complete(player);
        }
        mistakes.append(&mut reading.mistakes);
        for (answer, outcome) in step.answers.iter().filter_map(|answer| Some((answer, answer.outcome.as_ref()?))) {
            // Negating a wrong answer's outcome still reports one that is mistyped.
            let text = match outcome.text.strip_prefix("expect not ") {
                _ if answer.right => outcome.text.clone(),
                Some(rest) => format!("expect {rest}"),
                None => outcome.text.replacen("expect ", "expect not ", 1),
            };
            mistakes.extend(Source { text, line: outcome.line }.faults(player));
        }
        mistakes.extend(step.check.iter().flat_map(|check| check.faults(player)));
        if !mistakes.is_empty() {
            return mistakes;
        }
    }
    Vec::new()
}
