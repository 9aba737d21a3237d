//! A dialog's form, with the script that it will run.

use yew::prelude::*;

use super::controls::{Act, select, text, value_of};
use crate::view::{Choice, Field, Input, Sheet};

fn field(field: &Field, act: &Act) -> Html {
    let (id, value) = (field.id, AttrValue::Rc(field.value.clone()));
    let entered = act.0.reform(move |event: Event| Choice::Enter(id, value_of(&event)).into());
    let oninput = entered.reform(|event: InputEvent| Event::clone(&event));
    let input = match &field.input {
        Input::Choice(choices) => return select(field.label, &mut choices.iter().cloned(), &field.value, entered),
        Input::Number(most) => {
            html! { <input class="field" type="number" min="1" max={most.to_string()} {value} {oninput} /> }
        }
        Input::Pasted => {
            let example = "UN  10.0.0.1  1.21 GiB  16  33.3%  f2eb2550-…  rack1";
            html! { <textarea class="field" rows="3" wrap="off" spellcheck="false" placeholder={example} {value} {oninput} /> }
        }
    };
    html! { <label>{ field.label }{ input }</label> }
}

pub fn sheet(sheet: &Sheet, act: &Act) -> Html {
    let submit = act.0.reform(|event: SubmitEvent| {
        event.prevent_default();
        Choice::Submit.into()
    });
    html! {
        <form class="sheet" novalidate=true onsubmit={submit}>
            <div class="fields">{ for sheet.fields.iter().map(|one| html! { <div key={one.id as u8}>{ field(one, act) }</div> }) }</div>
            if let Ok(script) = &sheet.script {
                <pre class="field" tabindex="0" role="group" aria-label={t!("The script that will run")}>{ Sheet::preview(script) }</pre>
            }
            <div class="statement">
                <div role="status">{ sheet.script.as_ref().map_or_else(|fault| text("p", "bad", fault), |_| text("p", "quiet", &sheet.remark)) }</div>
                <button class="primary" disabled={sheet.script.is_err()}>{ sheet.submit }</button>
            </div>
        </form>
    }
}
