//! The command line's arguments.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, value_parser};

use crate::platform::cores;
use crate::training::Request;

const EXAMPLES: &str = "\
Examples:
  Watch an agent learn      PROGRAM
  Play it yourself          PROGRAM GAME --human
  Train without a window    PROGRAM train GAME --out runs/first
  Train another way         PROGRAM train GAME --set gamma=0.9 --set 'hidden=[128,128]'
  Score what it learned     PROGRAM eval GAME --model runs/first
  Compare two settings      PROGRAM compare GAME --vary gamma=0.9,0.99
  List every setting        PROGRAM settings GAME";

/// Arcade games with a DQN that learns them while you watch.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub play: Play,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Train an agent without a window, and save the run
    Train(Train),
    /// Score an agent's greedy play on games that it has never seen
    Eval(Eval),
    /// Train several ways on the same seeds, and compare them in a table and a plot
    Compare(Compare),
    /// Draw how runs learned, as an SVG picture
    Plot(PlotRuns),
    /// Print a game's settings with their help, as a file for --config
    Settings(List),
}

#[derive(Args)]
pub(super) struct Play {
    /// The game to open the window on [default: the last one played]
    pub game: Option<String>,
    #[command(flatten)]
    pub choices: Choices,
    /// Start with you playing, not the AI
    #[arg(long)]
    pub human: bool,
}

#[derive(Args)]
pub(super) struct Train {
    /// The game to learn
    pub game: String,
    #[command(flatten)]
    pub choices: Choices,
    #[command(flatten)]
    pub effort: Effort,
    /// The run's folder [default: a new one under runs/]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Go on with the run in --out, or else with the game's last one under runs/
    #[arg(long, conflicts_with_all = ["model", "preset"])]
    pub resume: bool,
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub(super) struct Eval {
    /// The game to play
    pub game: String,
    #[command(flatten)]
    pub choices: Choices,
    /// How many games to play
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = value_parser!(u32).range(1..=1_000_000))]
    pub games: u32,
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub(super) struct Compare {
    /// The game to learn
    pub game: String,
    #[command(flatten)]
    pub choices: Choices,
    /// Make an arm for each value of a setting or of `preset`; if repeated, for each combination
    #[arg(long, value_name = "KEY=A,B,...")]
    pub vary: Vec<String>,
    /// Add one named arm; may be repeated
    #[arg(long, value_name = "NAME: KEY=VALUE ...")]
    pub arm: Vec<String>,
    /// How many seeds each arm is trained on, counting up from --seed
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u32).range(1..=1000))]
    pub seeds: u32,
    #[command(flatten)]
    pub effort: Effort,
    /// The folder for the runs and the results; a comparison that is there goes on [default: a new one under runs/]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub(super) struct PlotRuns {
    /// Runs' folders, or their metrics.csv
    #[arg(required = true, value_name = "RUN")]
    pub runs: Vec<PathBuf>,
    /// The picture to write
    #[arg(long, value_name = "FILE.svg", default_value = "plot.svg")]
    pub out: PathBuf,
}

#[derive(Args)]
pub(super) struct List {
    /// The game whose settings to print
    pub game: String,
    #[command(flatten)]
    pub choices: Choices,
}

#[derive(Args)]
pub(super) struct Choices {
    /// Start from a named set of settings, such as tutorial
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,
    /// Then apply a settings file
    #[arg(long, value_name = "FILE.toml")]
    config: Option<PathBuf>,
    /// Then change one setting; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// A run's folder, a .safetensors or a PyTorch .pth [default for eval: the bundled agent]
    #[arg(long, value_name = "PATH")]
    model: Option<PathBuf>,
    /// The seed of every random choice [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

#[derive(Args)]
pub(super) struct Effort {
    /// Stop after this many steps [default: the preset's budget]
    #[arg(long, value_name = "N", conflicts_with = "games", value_parser = value_parser!(u64).range(1..))]
    steps: Option<u64>,
    /// Stop after this many games
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    games: Option<u64>,
    /// How many threads to use; the result is the same for any number [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
}

impl Effort {
    pub fn threads(&self) -> usize {
        self.threads.map_or_else(cores, usize::from)
    }

    /// `choices` with this budget, if there is one, in place of theirs.
    pub fn request(&self, choices: Choices) -> Request {
        let mut request = Request::from(choices);
        if self.steps.or(self.games).is_some() {
            request.assignments.push(format!("steps={}", self.steps.unwrap_or(0)));
            request.assignments.push(format!("games={}", self.games.unwrap_or(0)));
        }
        request
    }
}

impl From<Choices> for Request {
    fn from(Choices { preset, config, mut set, model, seed }: Choices) -> Self {
        set.extend(seed.map(|seed| format!("seed={seed}")));
        Self { preset, model, file: config, assignments: set }
    }
}
