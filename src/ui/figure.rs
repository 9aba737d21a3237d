//! The parts that only figures have: the row of nodes, and the card of the present step.

use yew::prelude::*;

use super::console::{coloured, printed};
use super::controls::{Act, Render, chip, icons, text};
use crate::model::NodeId;
use crate::view::{Intent, NodeBar, Progress, StepCard};

impl Render for NodeBar {
    fn render(&self, act: &Act) -> Html {
        let choice = |&(node, running): &(NodeId, bool)| {
            let label = if running { node.to_string() } else { t!("{node}, down", node) };
            let (class, pressed) = ((!running).then_some("down"), (Some(node) == self.selected).to_string());
            html! { <button {class} aria-label={label} aria-pressed={pressed} onclick={act.on(Intent::Select(node))}>{ chip(node) }</button> }
        };
        html! {
            <div class="node-bar" role="group" aria-label={t!("Nodes")}>
                <div class="choice">{ for self.nodes.iter().map(choice) }</div>
                if let Some((node, running)) = self.target {
                    <div class="tools">
                        { self.nodes.is_empty().then(|| chip(node)) }
                        { match running {
                            true => act.button("danger", Some(icons::CRASH), t!("Crash"), Intent::Run(format!("crash {node}"))),
                            false => act.button("", Some(icons::START), t!("Start"), Intent::Run(format!("start {node}"))),
                        } }
                        { self.can_remove.then(|| act.button("danger", Some(icons::REMOVE), t!("Remove"), Intent::Remove)) }
                    </div>
                }
            </div>
        }
    }
}

impl Render for StepCard {
    fn render(&self, act: &Act) -> Html {
        // One button, whatever it says, so that it keeps the focus from step to step.
        let (class, label, intent) = match self.progress {
            Progress::Waiting => ("primary", t!("Run"), Intent::NextStep),
            Progress::Running => ("", t!("Skip ahead"), Intent::NextStep),
            Progress::Done if self.number < self.count => ("primary", t!("Next"), Intent::NextStep),
            Progress::Done => ("", t!("Begin again"), Intent::Reset(None)),
        };
        html! {
            <section class="card walkthrough" aria-label={t!("Steps")}>
                <div class="story">
                    <p aria-live="polite">{ text("small", "", &format!("{}/{}", self.number, self.count)) }{ text("span", "", &self.text) }</p>
                    { act.button(class, None, label, intent) }
                </div>
                <div class="follow code" tabindex="0" role="log" aria-label={t!("Statements of this step")}>
                    <div><pre>{ coloured(&self.code) }</pre>{ self.result.as_deref().map(printed) }</div>
                </div>
            </section>
        }
    }
}
