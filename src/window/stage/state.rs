//! What is going on on the stage: its phase, who plays, and which agent.

use bevy::prelude::*;
use bevy::time::Stopwatch;

use super::recording::{Move, Recording};
use crate::arena::Player;
use crate::training::Setup;

pub(super) fn plugin(app: &mut App) {
    app.init_state::<Phase>()
        .init_resource::<PhaseClock>()
        .init_resource::<Performer>()
        .init_resource::<LastGame>()
        .init_resource::<Script>()
        .init_resource::<Review>()
        .add_systems(RunFixedMainLoop, time_phase.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop));
}

/// Seconds that each number of the countdown lasts.
pub const BEAT: f32 = 0.5;
pub const COUNTDOWN: f32 = 3.0 * BEAT;

#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Phase {
    /// A person's new game waits until they steer or click.
    Ready,
    Countdown,
    #[default]
    Playing,
    Paused,
    /// The game has ended, and is still in view.
    Over,
    /// An earlier moment of the game is in view.
    Review,
}

impl Phase {
    /// How a new game begins.
    pub fn opening(player: Player) -> Self {
        if player == Player::Person { Self::Ready } else { Self::Playing }
    }

    /// How a game that stood still goes on.
    pub fn resuming(player: Player) -> Self {
        if player == Player::Person { Self::Countdown } else { Self::Playing }
    }
}

/// How long the present phase has lasted.
#[derive(Resource, Default, Deref)]
pub struct PhaseClock(Stopwatch);

#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub struct WhoPlays(pub Player);

/// Which agent plays on the stage, and gives a person hints.
#[derive(Resource, Clone, Default)]
pub enum Performer {
    /// The run's newest values, with its exploration.
    #[default]
    Learner,
    Best,
    /// The bundled agent or a file, by its name.
    Model(String, Box<Setup>),
}

impl Performer {
    pub const LEARNER: &str = "the one learning";
    pub const BEST: &str = "the best so far";
    pub const BUNDLED: &str = "the bundled one";

    /// The request's model or, without one, the bundled agent.
    pub fn model(game: crate::arena::Cabinet, request: &crate::training::Request) -> anyhow::Result<Self> {
        let name = request.model.as_ref().map(|path| path.file_name().unwrap_or_default().to_string_lossy());
        Ok(Self::Model(name.unwrap_or(Self::BUNDLED.into()).into(), Box::new(Setup::bundled(game, request)?)))
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Learner => Self::LEARNER,
            Self::Best => Self::BEST,
            Self::Model(name, _) => name,
        }
    }
}

/// The generation that is on the stage as a flock, counting from 1, and how many of it began.
#[derive(Resource, Clone, Copy, PartialEq)]
pub struct Flock {
    pub generation: u64,
    pub size: usize,
}

/// The latest game that ended.
#[derive(Resource, Default)]
pub struct LastGame(pub Option<Recording>);

/// The move for the tick being played, when it is given: by a recording, or by the trainer.
#[derive(Resource, Default)]
pub struct Script(pub Option<Move>);

/// Where a review is.
#[derive(Resource, Default)]
pub struct Review {
    /// How many of the game's ticks had been played at the moment in view.
    pub ticks: usize,
    /// Whether play is to go on from there.
    pub leaving: bool,
}

fn time_phase(time: Res<Time>, mut changes: MessageReader<StateTransitionEvent<Phase>>, mut clock: ResMut<PhaseClock>) {
    if changes.read().count() > 0 {
        clock.0.reset();
    } else {
        clock.0.tick(time.delta());
    }
}
