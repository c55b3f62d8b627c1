//! The program around a list of games.

use crate::arena::{Cabinet, Game};

/// A program that plays, trains and evaluates the games added to it.
///
/// ```no_run
/// use qcade::games::{breakout::Breakout, snake::Snake};
///
/// fn main() -> std::process::ExitCode {
///     qcade::Arcade::new().game::<Snake>().game::<Breakout>().run()
/// }
/// ```
#[derive(Default)]
pub struct Arcade {
    pub(crate) name: Option<&'static str>,
    pub(crate) games: Vec<Cabinet>,
}

impl Arcade {
    /// An arcade with no games.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the program, its window and its data folder. Without this, the name is its file's.
    #[must_use]
    pub fn named(self, name: &'static str) -> Self {
        Self { name: Some(name), ..self }
    }

    /// Adds a game.
    #[must_use]
    pub fn game<G: Game>(mut self) -> Self {
        self.games.push(Cabinet::of::<G>());
        self
    }

    /// Fills the page with the window, as its link asks. It returns at once, and the browser goes on.
    #[cfg(all(target_family = "wasm", feature = "window"))]
    pub fn run(self) -> std::process::ExitCode {
        crate::window::open(self.name, self.games)
    }
}
