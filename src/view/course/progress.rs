//! How far the reader has come in each lesson, and the text in which the browser keeps that.
//!
//! Every later version must read this format: its first line, then `NAME STEP`, with ` done` once it was finished.

const HEADER: &str = "ringside-progress 1";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bookmark {
    /// The step last opened, from zero.
    pub step: usize,
    pub done: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Progress(Vec<(String, Bookmark)>);

impl Progress {
    /// `None` for text in another format, which is then best left alone.
    pub fn parse(text: &str) -> Option<Progress> {
        let mut lines = text.lines();
        let entry = |line: &str| {
            let mut words = line.split(' ');
            let (name, step) = (words.next()?, words.next()?.parse::<usize>().ok()?.checked_sub(1)?);
            Some((name.into(), Bookmark { step, done: words.next() == Some("done") }))
        };
        lines.next().is_none_or(|first| first == HEADER).then(|| Progress(lines.filter_map(entry).collect()))
    }

    pub fn text(&self) -> String {
        let line = |(name, mark): &(String, Bookmark)| {
            format!("\n{name} {}{}", mark.step + 1, ["", " done"][usize::from(mark.done)])
        };
        [HEADER.into()].into_iter().chain(self.0.iter().map(line)).collect()
    }

    pub fn of(&self, lesson: &str) -> Option<Bookmark> {
        self.0.iter().find(|(name, _)| name == lesson).map(|(_, mark)| *mark)
    }

    /// A lesson that was once done stays so.
    pub fn note(&mut self, lesson: &str, mut mark: Bookmark) {
        mark.done |= self.of(lesson).is_some_and(|old| old.done);
        self.0.retain(|(name, _)| name != lesson);
        self.0.push((lesson.into(), mark));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_format_is_read_and_written_and_a_later_one_is_not_misread() {
        let fixture = include_str!("../../../tests/fixtures/progress-1.txt");
        let mut progress = Progress::parse(fixture).unwrap();
        assert_eq!(progress.of("hints"), Some(Bookmark { step: 2, done: false }));
        assert_eq!(progress.text(), fixture.trim_end());
        let example =
            include_str!("../../../docs/lessons.md").split("```text\n").last().unwrap().split("\n```").next().unwrap();
        assert_eq!(Progress::parse(example).unwrap().text(), example);
        progress.note("tour", Bookmark::default());
        assert_eq!(progress.of("tour"), Some(Bookmark { step: 0, done: true }));
        assert_eq!((Progress::parse(""), Progress::parse("ringside-progress 2\n")), (Some(Progress::default()), None));
    }
}
