//! `ringside check`: runs what a file holds, and reports each failure by file and line.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use clap::{Args, value_parser};
use ringside::session::Session;
use ringside::session::lesson::{Lesson, Mistake, tidied};
use ringside::shell::{LocalFiles, Script};
use ringside::view::{Options, check_lesson};

use super::html::{Embed, Excerpt, Page};
use super::{markdown, printable, read};

/// The names of the lessons that come with the site.
const LESSONS: &str = include_str!("../../static/lessons/order.txt");

#[derive(Args)]
pub struct Check {
    /// Scripts, lessons, or Markdown and HTML files with embeds and runnable blocks
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// How many seeds to try, from 1 or from an embed's own
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u64).range(1..))]
    seeds: u64,
    /// The folder that an embed's src="/…" starts from
    #[arg(long, default_value = ".")]
    root: PathBuf,
    /// Also check the embeds that Markdown shows in `html` code blocks
    #[arg(long)]
    samples: bool,
}

/// The lines to print for a file that failed, which are none if it passed. `None` if it has nothing to check.
type Verdict = Option<Vec<String>>;

/// Script text, and the file that it is in.
type Source = (PathBuf, Excerpt);

fn complaint(file: &Path, line: usize, text: &str) -> String {
    printable(&format!("{}:{line}: {text}", file.display()))
}

impl Check {
    /// Tells whether every file passed on every seed, and there was something to check.
    pub fn run(&self) -> io::Result<bool> {
        let (mut passed, mut failed, mut out) = (0, 0, io::stdout().lock());
        for file in &self.files {
            match self.file(file)? {
                Some(complaints) if complaints.is_empty() => passed += 1,
                Some(complaints) => {
                    failed += 1;
                    writeln!(out, "{}", complaints.join("\n"))?;
                }
                None => writeln!(out, "{}: nothing to check", file.display())?,
            }
        }
        writeln!(out, "{passed} passed, {failed} failed")?;
        Ok(failed == 0 && passed > 0)
    }

    /// Chooses by the kind of file.
    fn file(&self, file: &Path) -> io::Result<Verdict> {
        let text = read(file)?;
        let document = || tidied(&text);
        Ok(match file.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("md" | "markdown") if Lesson::is_lesson(&text) => Some(match Lesson::parse(&text) {
                Ok(lesson) => self.lesson(file, &Rc::new(lesson), 1),
                Err(mistake) => vec![complaint(file, mistake.line as usize, &mistake.message)],
            }),
            Some("md" | "markdown" | "mdx") => self.markdown(file, &document()),
            Some("html" | "htm") => self.page(file, &Page::read(&document())),
            _ => self.script(file, text),
        })
    }

    fn script(&self, file: &Path, text: String) -> Verdict {
        Script::new(&text).next()?;
        let sources = [(file.into(), Excerpt { text, lines: Vec::new() })];
        Some(self.trial(&sources, 1, |session| session.with_files(Rc::new(LocalFiles))))
    }

    /// The mistakes of the first seed with any.
    fn lesson(&self, file: &Path, lesson: &Rc<Lesson>, first_seed: u64) -> Vec<String> {
        let complaints = |seed: u64| -> Vec<String> {
            let place =
                |mistake: Mistake| complaint(file, mistake.line as usize, &format!("seed {seed}: {}", mistake.message));
            check_lesson(lesson, seed).into_iter().map(place).collect()
        };
        self.first_failure(first_seed, complaints)
    }

    fn first_failure(&self, first_seed: u64, complaints: impl Fn(u64) -> Vec<String>) -> Vec<String> {
        let mut runs = (0..self.seeds).map(|tried| complaints(first_seed.wrapping_add(tried)));
        runs.find(|complaints| !complaints.is_empty()).unwrap_or_default()
    }

    fn markdown(&self, file: &Path, text: &str) -> Verdict {
        let page = Page::read(&markdown::to_html(text, self.samples));
        for embed in page.embeds.iter().filter(|embed| embed.has_blank_line()) {
            let warning =
                "warning: in CommonMark a blank line ends the HTML. Put this embed's script in a fenced block.";
            eprintln!("{}", complaint(file, embed.line, warning));
        }
        self.page(file, &page)
    }

    /// Each embed runs its own script and then its blocks, in the order of the page.
    fn page(&self, file: &Path, page: &Page) -> Verdict {
        let (mut blocks, mut complaints) = (vec![Vec::new(); page.embeds.len()], Vec::new());
        for block in &page.blocks {
            match page.embed_of(block) {
                Some(embed) => blocks[embed].push((file.into(), block.script.clone())),
                None => {
                    let id = block.target.as_ref().map(|id| format!(" id=\"{id}\"")).unwrap_or_default();
                    let text = format!("The page has no <ringside-cluster{id}> to run this block on.");
                    complaints.push(complaint(file, block.script.place(1), &text));
                }
            }
        }
        for (embed, blocks) in page.embeds.iter().zip(blocks) {
            let found = self.embed(file, embed, blocks);
            complaints.extend(found.unwrap_or_else(|reason| vec![complaint(file, embed.line, &reason)]));
        }
        (page.embeds.len() + page.blocks.len() > 0).then_some(complaints)
    }

    fn embed(&self, file: &Path, embed: &Embed, mut sources: Vec<Source>) -> Result<Vec<String>, String> {
        let (place, mut script) = match embed.attributes.get("src") {
            Some(address) => {
                let (path, text) = self.beside(file, address)?;
                (path, Excerpt { text, lines: Vec::new() })
            }
            None => (file.into(), embed.script()),
        };
        let option =
            |name: &str| if name == "script" { Some(&script.text) } else { embed.attributes.get(name) }.cloned();
        let options = Options::read(&option).map_err(|error| error.message.clone())?;
        let name = options.lesson.as_ref().and_then(|lesson| lesson.split('&').next());
        if let Some(name) = name.filter(|name| LESSONS.split_whitespace().all(|known| known != *name)) {
            return Err(format!("There is no lesson '{name}'."));
        } else if let Some(lesson) = &options.authors_lesson {
            return Ok(self.lesson(&place, lesson, options.seed));
        }
        script.text = options.whole_script();
        sources.insert(0, (place, script));
        Ok(self.trial(&sources, options.seed, |session| session))
    }

    /// Reads the file that an address in a page stands for.
    fn beside(&self, page: &Path, address: &str) -> Result<(PathBuf, String), String> {
        if address.contains("//") {
            return Err(format!("{address} is on another site, and check reads only files."));
        }
        let name = address.split(['?', '#']).next().unwrap_or_default();
        let path = name.strip_prefix('/').map_or_else(|| page.with_file_name(name), |name| self.root.join(name));
        read(&path).map(|text| (path, text)).map_err(|error| error.to_string())
    }

    /// Runs scripts one after another on a cluster, seed by seed, and gives the failures of the first seed with any.
    fn trial(&self, sources: &[Source], first_seed: u64, prepare: fn(Session) -> Session) -> Vec<String> {
        let failures = |seed: u64| {
            let mut session = prepare(Session::new(seed).without_snapshots());
            let mut complaints = Vec::new();
            for (file, script) in sources {
                let known = session.shell().failures().len();
                session.exec(&script.text);
                complaints.extend(session.shell().failures().iter().skip(known).map(|record| {
                    complaint(file, script.place(record.line), &format!("seed {seed}: {}", record.text))
                }));
            }
            complaints
        };
        self.first_failure(first_seed, failures)
    }
}
