//! A page in a browser: it has one thread, a console, and less room than the computer has.

use anyhow::Result;
use wasm_bindgen::prelude::*;

use super::Limits;

pub(crate) const HAS_THREADS: bool = false;

/// A tablet closes a tab at about 1 GB, and each game keeps a run open.
pub(crate) const LIMITS: Option<Limits> = Some(Limits { bytes: 300 << 20, products: 500_000_000 });

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = console)]
    fn warn(text: &str);
}

/// Prints to the console.
pub(crate) fn note(text: impl std::fmt::Display) {
    warn(&text.to_string());
}

/// A page has no Ctrl-C.
#[derive(Clone)]
pub(crate) struct StopRequests;

impl StopRequests {
    pub fn listen() -> Result<Self> {
        Ok(Self)
    }

    pub fn is_raised(&self) -> bool {
        false
    }
}
