//! The browser's storage and history, which only the app may use.

use gloo::utils::window;
use wasm_bindgen::JsValue;

use crate::view::Storage;

pub struct BrowserStorage;

/// `None` where the browser denies it.
fn local() -> Option<web_sys::Storage> {
    window().local_storage().ok()?
}

impl Storage for BrowserStorage {
    fn get(&self, key: &str) -> Option<String> {
        local()?.get_item(key).ok()?
    }

    fn set(&self, key: &str, value: &str) -> bool {
        local().is_some_and(|storage| storage.set_item(key, value).is_ok())
    }

    fn own_run(&self) -> Option<u64> {
        Some(window().history().ok()?.state().ok()?.as_f64()? as u64)
    }

    fn set_own_run(&self, run: u64) {
        if self.own_run() != Some(run) {
            let _ = window().history().and_then(|history| history.replace_state(&(run as f64).into(), ""));
        }
    }

    fn locate(&self, wanted: &str, is_new: bool) {
        let (Ok(history), Ok(address)) = (window().history(), window().location().href()) else { return };
        let (address, state) = (format!("{}{wanted}", address.split('#').next().unwrap_or_default()), &JsValue::NULL);
        let _ = match is_new {
            _ if fragment() == wanted => Ok(()),
            true => history.push_state_with_url(state, "", Some(&address)),
            false => history.replace_state_with_url(state, "", Some(&address)),
        };
    }

    fn now(&self) -> u64 {
        js_sys::Date::now() as u64
    }
}

pub fn fragment() -> String {
    window().location().hash().unwrap_or_default()
}
