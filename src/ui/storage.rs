//! The browser's storage and history, which only the app may use.

use gloo::utils::window;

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

    fn now(&self) -> u64 {
        js_sys::Date::now() as u64
    }
}

pub fn fragment() -> String {
    window().location().hash().unwrap_or_default()
}
