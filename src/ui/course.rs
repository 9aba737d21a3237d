//! The lesson's card and the catalogue. A lesson's words become text nodes, never markup.

use yew::prelude::*;

use super::console::coloured;
use super::controls::{Act, Render, icon, icons, text};
use crate::session::lesson::{Block, Inline};
use crate::view::language::Language;
use crate::view::{Bookmark, Card, Catalogue, Desk, Entry, Intent, Learn, Phase};

const TICK: &str = "M3.2 8.4l3.1 3.1 6.5-7";
const BOOK: &str = "M8 4.2C6.8 3.2 4.8 3 2.5 3.2v9c2.3-.2 4.3 0 5.5 1 1.2-1 3.2-1.2 5.5-1v-9C11.2 3 9.2 3.2 8 4.2zv9";

impl Act {
    pub fn learn(&self, class: &'static str, label: &str, learn: Learn) -> Html {
        self.button(class, None, label, Intent::Learn(learn))
    }

    /// Offers the other language, in that language.
    pub fn language_switch(&self, now: Language) -> Html {
        let (other, label) =
            if now == Language::English { (Language::Chinese, "中文") } else { (Language::English, "EN") };
        let onclick = self.on(Intent::Learn(Learn::Speak(other, true)));
        html! { <button class="language" lang={other.tag()} title={t!("Switch language")} {onclick}>{ label }</button> }
    }
}

impl Desk {
    /// Those that lay the page out round a lesson or the lab.
    pub fn classes(&self) -> Classes {
        let challenge = self.card.as_ref().is_some_and(|card| card.lesson.steps[card.step].goal.is_some());
        let spot = self.card.as_ref().map(|card| classes!("learning", card.spot.classes()));
        let lab = self.lab.is_some() && (self.lab_alone || self.card.is_some());
        classes!(spot, challenge.then_some("challenge"), lab.then_some("in-lab"))
    }

    pub fn tools(&self, act: &Act) -> Html {
        let buttons = self.buttons.iter().map(|control| {
            let path = matches!(control.intent, Intent::Dialog(_)).then_some(BOOK).unwrap_or(icons::BACK);
            act.button("", Some(path), &control.label, control.intent.clone())
        });
        html! { if !self.buttons.is_empty() { <div class="tools learn">{ for buttons }</div> } }
    }
}

struct Prose<'a> {
    figures: &'a [(String, String)],
    act: &'a Act,
}

impl Prose<'_> {
    fn inline(&self, inline: &Inline) -> Html {
        match inline {
            Inline::Text(words) => words.clone().into(),
            Inline::Strong(words) => text("strong", "", words),
            Inline::Emphasis(words) => text("em", "", words),
            Inline::Code(words) => text("code", "", words),
            Inline::Link(words, address) => {
                html! { <a href={address.clone()} target="_blank" rel="noopener noreferrer">{ words.clone() }</a> }
            }
            Inline::Jump(words, address) => self.act.learn("jump", words, Learn::Visit(address.clone())),
            Inline::Figure(name, _) => text(
                "b",
                "figure",
                self.figures.iter().find(|(other, _)| other == name).map_or("…", |(_, value)| value),
            ),
        }
    }

    fn line(&self, tag: &'static str, inlines: &[Inline]) -> Html {
        html! { <@{tag}>{ for inlines.iter().map(|inline| self.inline(inline)) }</@> }
    }

    fn blocks(&self, class: &'static str, blocks: &[Block]) -> Html {
        let block = |block: &Block| match block {
            Block::Paragraph(inlines) => self.line("p", inlines),
            Block::List(numbered, items) => {
                let tag = if *numbered { "ol" } else { "ul" };
                html! { <@{tag}>{ for items.iter().map(|item| self.line("li", item)) }</@> }
            }
            Block::Listing(listing) => html! { <pre class="listing">{ coloured(listing) }</pre> },
        };
        html! { <div class={classes!("prose", class)}>{ for blocks.iter().map(block) }</div> }
    }
}

impl Render for Card {
    fn render(&self, act: &Act) -> Html {
        let (step, [before, after]) =
            (&self.lesson.steps[self.step], self.figures.each_ref().map(|figures| Prose { figures, act }));
        let (is_done, is_challenge) = (self.phase == Phase::Done, step.goal.is_some());
        let phase = ["opening", "ready", "playing", "done"][self.phase as usize];
        let has_run = self.phase > Phase::Ready && step.script.is_some()
            || self.choices.help > 0
            || self.choices.refusal.is_some();
        html! {
            <section class={classes!("card", "lesson", phase)} aria-label={t!("Lesson")}>
                { self.header(act) }
                <div class={classes!("page", has_run.then_some("grown"))} tabindex="0" role="group" aria-label={step.title.clone()}>
                    <div aria-live="polite">
                        if self.step == 0 && !self.lesson.summary.is_empty() { { before.blocks("summary", &self.lesson.summary) } }
                        { text("h3", "", &step.title) }
                        { before.blocks("", &step.before.prose) }
                        { self.question(&before) }
                        if self.choices.help > 0 { <div class="prose hint">{ before.line("p", &step.hint) }</div> }
                        { self.script(act) }
                        if let Some(refusal) = self.choices.refusal.as_ref().filter(|_| !is_done) {
                            { unmet("warn", t!("Not yet. A test on a copy of your cluster says:"), refusal) }
                        }
                        if is_done && is_challenge { <p class="verdict good">{ icon(TICK) }{ t!("Solved.") }</p> }
                        if is_done && !step.after.prose.is_empty() { { after.blocks("outcome", &step.after.prose) } }
                        if let Some(mistake) = &self.mistake {
                            { unmet("bad", t!("The cluster did not do what this lesson says."), &mistake.to_string()) }
                        }
                    </div>
                </div>
                { self.footer(act) }
            </section>
        }
    }
}

fn unmet(tone: &'static str, headline: &str, detail: &str) -> Html {
    html! { <div class="unmet">{ text("strong", tone, headline) }{ text("pre", "", detail) }</div> }
}

impl Card {
    fn header(&self, act: &Act) -> Html {
        let total = self.lesson.steps.len();
        let dots = self.lesson.steps.iter().enumerate().map(|(index, step)| {
            let label = t!("Step {n}: {title}", n = index + 1, title = step.title);
            html! {
                <button
                    class={classes!((index < self.step).then_some("passed"))}
                    aria-current={(index == self.step).then_some("step")}
                    aria-label={label.clone()}
                    title={label}
                    onclick={act.on(Intent::Learn(Learn::Go(index)))}
                />
            }
        });
        html! {
            <header>
                { text("h2", "", &self.lesson.title) }
                { text("span", "quiet number", &format!("{} / {total}", self.step + 1)) }
                if self.embedded {
                    { act.language_switch(crate::view::language::current()) }
                } else {
                    { act.square("", icons::CLOSE, t!("Close the lesson"), Intent::Learn(Learn::Visit(String::new()))) }
                }
                <div class="steps" role="group" aria-label={t!("Steps")}>{ for dots }</div>
            </header>
        }
    }

    fn question(&self, prose: &Prose) -> Html {
        let (answers, is_done) = (&self.lesson.steps[self.step].answers, self.phase == Phase::Done);
        let buttons = answers.iter().enumerate().map(|(index, answer)| {
            let is_chosen = self.choices.answer == Some(index);
            let verdict = match (is_done, answer.right, is_chosen) {
                (true, true, true) => Some(("right", t!("Right"))),
                (true, true, false) => Some(("right", t!("The answer"))),
                (true, false, true) => Some(("wrong", t!("Your guess"))),
                _ => None,
            };
            html! {
                <button
                    class={classes!(verdict.map(|(class, _)| class))}
                    aria-pressed={is_chosen.to_string()}
                    aria-disabled={(self.phase != Phase::Ready).to_string()}
                    onclick={prose.act.on(Intent::Learn(Learn::Answer(index)))}
                >
                    { prose.line("span", &answer.text) }
                    { verdict.map(|(_, words)| text("small", "", words)) }
                </button>
            }
        });
        html! {
            if !answers.is_empty() {
                <div class="answers" role="group" aria-label={t!("Predict first")}>
                    { text("h4", "", t!("Predict first")) }
                    { for buttons }
                </div>
            }
        }
    }

    fn script(&self, act: &Act) -> Html {
        let unsaid =
            self.unsaid.iter().map(|statement| html! { <pre class="said unsaid">{ coloured(statement) }</pre> });
        html! {
            if !self.said.is_empty() || !self.unsaid.is_empty() {
                <div class="script console" tabindex="0" role="group" aria-label={t!("Statements")}>
                    <>{ for self.said.iter().map(|exchange| act.part(exchange)) }</>
                    <>{ for unsaid }</>
                </div>
            }
        }
    }

    fn footer(&self, act: &Act) -> Html {
        let step = &self.lesson.steps[self.step];
        let help = match self.choices.help {
            0 => (t!("Hint"), Learn::Help),
            1 => (t!("Solution"), Learn::Help),
            _ => (t!("Run it"), Learn::Run),
        };
        // A guess is the way on from a question, so the button that skips it does not stand out.
        let is_primary = self.phase == Phase::Done || (self.phase == Phase::Ready && step.answers.is_empty());
        let back = act.on(Intent::Learn(Learn::Go(self.step.saturating_sub(1))));
        html! {
            <footer>
                <button class="square" aria-label={t!("Back")} title={t!("Back")} disabled={self.step == 0} onclick={back}>
                    { icon(icons::BACK) }
                </button>
                { act.learn("sandbox", t!("Open in the sandbox"), Learn::Sandbox) }
                <span class="spacer" />
                if step.goal.is_some() && self.phase == Phase::Ready { { act.learn("", help.0, help.1) } }
                if let Some(onward) = &self.onward {
                    { act.control(if is_primary { "primary onward" } else { "onward" }, onward) }
                }
            </footer>
        }
    }
}

fn entry(badge: Html, title: &str, summary: &str, address: String, act: &Act) -> Html {
    html! {
        <li>
            <button onclick={act.on(Intent::Learn(Learn::Visit(address)))}>
                { text("strong", "", title) }
                { badge }
                { text("span", "quiet", summary) }
            </button>
        </li>
    }
}

impl Render for Catalogue {
    fn render(&self, act: &Act) -> Html {
        let lesson = |(index, (lesson, mark)): (usize, &(Entry, Option<Bookmark>))| {
            let Bookmark { step, done } = mark.unwrap_or_default();
            let badge = match mark {
                _ if done => html! { <i class="badge done" role="img" aria-label={t!("Done")}>{ icon(TICK) }</i> },
                Some(_) => {
                    let (label, share) = (
                        t!("Step {n} of {total}", n = step + 1, total = lesson.steps),
                        100 * (step + 1) / (lesson.steps + 1),
                    );
                    html! { <i class="badge begun" role="img" aria-label={label} ~style={format!("--share:{share}%")}>{ index + 1 }</i> }
                }
                None => html! { <i class="badge" aria-hidden="true">{ index + 1 }</i> },
            };
            let address = format!("#lesson={}&step={}", lesson.name, if done { 1 } else { step + 1 });
            entry(badge, &lesson.title, &lesson.summary, address, act)
        };
        let shelf = |title: &str, incidents: bool, extra: Html| {
            let entries: Vec<_> = self.entries.iter().filter(|(entry, _)| entry.is_incident() == incidents).collect();
            let done = entries.iter().filter(|(_, mark)| mark.is_some_and(|mark| mark.done)).count();
            html! {
                if !entries.is_empty() {
                    <h3>{ title.to_string() }{ text("span", "quiet", &t!("{done} of {total} done", done, total = entries.len())) }</h3>
                    <ul>{ for entries.into_iter().enumerate().map(lesson) }{ extra }</ul>
                }
            }
        };
        let (badge, summary) = (
            html! { <i class="badge" aria-hidden="true">{ "#" }</i> },
            t!("The same keys under modulo hashing and on a ring, side by side."),
        );
        html! {
            <div class="catalogue">
                if !self.remark.is_empty() { <p class="warn" role="status">{ self.remark.clone() }</p> }
                { shelf(t!("Lessons"), false, entry(badge, t!("Hash lab"), summary, "#hashlab".into(), act)) }
                { shelf(t!("Incidents"), true, Html::default()) }
            </div>
        }
    }
}
