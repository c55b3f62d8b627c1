//! The program around a list of games: its command line, progress bars and reports.

mod args;
mod eval;
mod train;

use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result};
use clap::{CommandFactory, FromArgMatches};
use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use self::args::{Cli, Command, List, Play};
use crate::arena::{Cabinet, Game};
use crate::settings::SettingsError;
use crate::training::Setup;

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
    games: Vec<Cabinet>,
}

impl Arcade {
    /// An arcade with no games.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a game.
    #[must_use]
    pub fn game<G: Game>(mut self) -> Self {
        self.games.push(Cabinet::of::<G>());
        self
    }

    /// Does what the command line says. The exit code is 2 for wrong arguments or settings, and 1
    /// for any other failure.
    pub fn run(self) -> ExitCode {
        let names = self.names();
        let command = Cli::command();
        let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let help =
            format!("Games: {}\n\n{}", names.join(", "), examples.replace("GAME", names.first().unwrap_or(&"GAME")));
        let cli = Cli::from_arg_matches(&command.after_help(help).get_matches()).unwrap_or_else(|error| error.exit());
        match self.dispatch(cli) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => {
                note(format_args!("error: {error:#}"));
                ExitCode::from(if error.is::<SettingsError>() { 2 } else { 1 })
            }
        }
    }

    fn dispatch(&self, cli: Cli) -> Result<()> {
        match cli.command {
            Some(Command::Train(args)) => train::run(self.find(&args.game)?, args),
            Some(Command::Eval(args)) => eval::run(self.find(&args.game)?, args),
            Some(Command::Settings(args)) => list_settings(self.find(&args.game)?, args),
            None => self.play(cli.play),
        }
    }

    #[cfg(feature = "window")]
    fn play(&self, args: Play) -> Result<()> {
        use crate::arena::Player;
        let game = args.game.as_deref().map(|name| self.find(name)).transpose()?;
        let player = if args.human { Player::Person } else { Player::Agent };
        let launch = crate::window::Launch { games: self.games.clone(), game, request: args.choices.into(), player };
        crate::window::open(launch, stop_requests()?)
    }

    #[cfg(not(feature = "window"))]
    fn play(&self, args: Play) -> Result<()> {
        args.game.as_deref().map(|name| self.find(name)).transpose()?;
        anyhow::bail!("this build has no window: use `train` or `eval`, or build with the `window` feature")
    }

    fn names(&self) -> Vec<&'static str> {
        self.games.iter().map(|game| game.name).collect()
    }

    fn find(&self, name: &str) -> Result<Cabinet, SettingsError> {
        let found = self.games.iter().find(|game| game.name.eq_ignore_ascii_case(name));
        found.copied().ok_or_else(|| SettingsError::unknown("game", name, "the arguments", &self.names()))
    }
}

fn list_settings(game: Cabinet, args: List) -> Result<()> {
    let config = Setup::new(game, &args.choices.into())?.config;
    let presets: Vec<_> = game.presets.iter().map(|preset| preset.name).collect();
    let mut text = format!("# Settings for {}. Its presets are: {}.\n", game.name, presets.join(", "));
    for key in config.keys() {
        text += &format!("\n# {}\n# Must be {}.\n{} = {}\n", key.help, key.kind, key.name, config.get(key.name));
    }
    report(text.trim_end())
}

/// A flag that Ctrl-C and SIGTERM raise, so that the run can be saved before the program ends.
/// A second signal ends it at once, which leaves the last save whole.
fn stop_requests() -> Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_shutdown(signal, 1, stop.clone())
            .and_then(|_| flag::register(signal, stop.clone()))
            .context("cannot catch Ctrl-C")?;
    }
    Ok(stop)
}

/// A bar on standard error, drawn only on a terminal.
fn progress_bar(length: u64) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{bar:24} {percent:>3}% {elapsed:>3} {wide_msg}").expect("a valid template");
    ProgressBar::new(length).with_style(style)
}

/// Prints a result. Unlike `println`, it does not panic on a closed pipe.
fn report(text: impl std::fmt::Display) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        printed => printed.context("cannot print the result"),
    }
}

/// Prints to standard error, which has nowhere to report its own failure.
fn note(text: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{text}");
}
