//! The stage: the one game in view, played by a person, by an agent, or in step with the trainer.

mod cast;
mod effects;
mod film;
mod hud;
mod input;
mod lock;
mod moment;
mod play;
mod recording;
mod repertoire;
mod requests;
mod review;
mod scene;
mod speed;
mod state;
mod teaching;
mod view;

use bevy::prelude::*;

pub use effects::{Burst, Disc};
pub(super) use hud::Hud;
pub use input::PersonInput;
pub(super) use input::{InputClaims, ReadInput, direction_of};
pub(super) use lock::Lock;
pub(super) use moment::Moment;
pub(super) use requests::{GoOn, HandOver, Pause, Restart, ReviewEnding, ShowModel, Step, StepBack};
pub(super) use state::{Performer, Phase, WhoPlays};
pub(super) use teaching::{Teach, Teaching};
#[cfg(test)]
pub(super) use {
    film::Film,
    recording::{Chooser, Recording},
    requests::Seek,
    state::Flock,
    view::StageView,
};

use crate::arena::Cabinet;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((state::plugin, view::plugin, input::plugin, effects::plugin, cast::plugin, scene::plugin))
        .add_plugins((play::plugin, speed::plugin, lock::plugin, review::plugin, teaching::plugin, requests::plugin));
}

/// Makes `game` ready to be put on the stage.
pub(super) fn add_game(app: &mut App, game: &Cabinet) {
    repertoire::add(app, game, |app| {
        play::add_to_tick(app);
        teaching::add_to_tick(app);
    });
}
