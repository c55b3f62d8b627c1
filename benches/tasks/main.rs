//! Small games in their natural units and with no preset, which measure the learner's defaults.
//!
//! ```text
//! cargo run --release --example tasks -- train acrobot --out runs/acrobot
//! cargo run --release --example tasks -- baselines
//! ```

pub mod acrobot;
pub mod baselines;
pub mod cartpole;
pub mod helm;
pub mod lander;
pub mod maze;
pub mod mountaincar;
pub mod road;
pub mod shop;
pub mod task;

use std::process::ExitCode;

use qcade::Arcade;

use self::task::Played;

fn main() -> ExitCode {
    if std::env::args().nth(1).is_some_and(|command| command == "baselines") {
        println!("{}", baselines::table());
        return ExitCode::SUCCESS;
    }
    Arcade::new()
        .game::<Played<cartpole::Cart>>()
        .game::<Played<acrobot::Acrobot>>()
        .game::<Played<mountaincar::MountainCar>>()
        .game::<Played<maze::Maze>>()
        .game::<Played<helm::Helm>>()
        .game::<Played<road::Road>>()
        .game::<Played<shop::Shop>>()
        .game::<Played<lander::Lander>>()
        .run()
}
