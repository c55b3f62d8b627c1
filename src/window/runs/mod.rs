//! The runs behind the window. Each open run is an entity with a trainer, and one of them is on the stage.

mod library;
mod opening;
mod paced;
mod run;
mod steering;
#[cfg_attr(target_family = "wasm", path = "between_frames.rs")]
mod thread;

use bevy::prelude::*;

pub(super) use library::{DeleteRun, Entry, Library, RenameRun, Summary};
pub(super) use opening::{Games, OpenGame, OpenRun, StartRun, last_run, open};
pub(super) use paced::{Followed, Instruction, Pace, Status};
pub(super) use run::{Locked, OnStage, Run, StopAt, Training, name_of};
pub(super) use steering::{Hear, Instruct, SetPace, SetSetting, Wanted};
pub(super) use thread::TrainerThread;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((library::plugin, steering::plugin, opening::plugin));
}
