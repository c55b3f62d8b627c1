//! The qcade program.

use qcade::Arcade;
use qcade::games::{breakout::Breakout, flappy::Flappy, snake::Snake};

fn main() -> std::process::ExitCode {
    Arcade::new().named("qcade").game::<Snake>().game::<Breakout>().game::<Flappy>().run()
}
