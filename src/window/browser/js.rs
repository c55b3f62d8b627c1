//! The functions of `page.js`.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(module = "/src/window/browser/page.js")]
extern "C" {
    /// Starts to hear dropped files, new links and the keys that the browser must not act on.
    pub fn listen();

    #[wasm_bindgen(js_name = programName)]
    pub fn program_name() -> String;

    /// The `KEY=VALUE`s in the address, which is then cleared of them.
    #[wasm_bindgen(js_name = takeLink)]
    pub fn take_link() -> Vec<String>;

    #[wasm_bindgen(js_name = copyLink)]
    pub fn copy_link(parts: Vec<String>);

    pub fn download(name: &str, bytes: &[u8]);

    #[wasm_bindgen(js_name = chooseFile)]
    pub fn choose_file();

    /// A file that was chosen or dropped.
    pub type Opened;

    #[wasm_bindgen(js_name = takeOpened)]
    pub fn take_opened() -> Option<Opened>;

    #[wasm_bindgen(method, getter)]
    pub fn name(file: &Opened) -> String;

    #[wasm_bindgen(method, getter)]
    pub fn bytes(file: &Opened) -> Vec<u8>;

    /// Why it has no bytes.
    #[wasm_bindgen(method, getter)]
    pub fn trouble(file: &Opened) -> Option<String>;

    #[wasm_bindgen(js_name = wantsWidgets)]
    pub fn wants_widgets() -> bool;

    #[wasm_bindgen(js_name = showWidgets)]
    pub fn show_widgets(json: &str);
}
