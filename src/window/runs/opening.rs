//! Starting runs, opening saved ones, and putting them on the stage.

use std::path::PathBuf;

use anyhow::Result;
use bevy::prelude::*;
use bevy::window::ExitSystems;

use super::paced::{Pace, Status};
use super::run::{Locked, OnStage, Run, StopAt, Training};
use super::thread::TrainerThread;
use crate::arena::Cabinet;
use crate::files::{RunFolder, storage};
use crate::training::{self, Request, Setup};
use crate::window::look::Looks;
use crate::window::notices::Notices;
use crate::window::preferences::Preferences;
use crate::window::report::Report;

pub(super) fn plugin(app: &mut App) {
    app.add_observer(open_game)
        .add_observer(start_run)
        .add_observer(open_run)
        .add_systems(Last, stop_all.after(ExitSystems).run_if(on_message::<AppExit>));
}

/// The arcade's games, in the order of their tabs.
#[derive(Resource)]
pub struct Games(pub Vec<Cabinet>);

impl Games {
    pub fn named(&self, name: &str) -> Option<Cabinet> {
        self.0.iter().find(|game| game.name == name).copied()
    }

    /// The name of the game after `name`, or of the first.
    pub fn after(&self, name: &str) -> &'static str {
        let place = self.0.iter().position(|game| game.name == name).unwrap_or(0);
        self.0[(place + 1) % self.0.len()].name
    }
}

/// Show this game, with the run that it last had.
#[derive(Event)]
pub struct OpenGame(pub &'static str);

/// Start a new run in place of the one on the stage, whose folder is kept.
#[derive(Event)]
pub struct StartRun(pub Setup);

/// Go on with the run of this game that is saved in this folder.
#[derive(Event)]
pub struct OpenRun(pub Cabinet, pub PathBuf);

/// The run that was last open for `game`, or else a new one.
pub fn last_run(game: Cabinet, preferences: &Preferences, notices: &mut Notices) -> Result<training::Run> {
    let last = preferences.of(game.name).run.map(|path| training::Run::open(game, &path, &Request::default()));
    match last.and_then(|run| notices.unless(run, "Started a new run, and left the last one as it is")) {
        Some(run) => Ok(run),
        None => Ok(training::Run::new(&Setup::new(game, &Request::default())?)),
    }
}

/// Starts `run`'s trainer, in a new folder if it has none, and puts it on the stage. The run that its
/// game had is closed.
pub fn open(
    In(mut run): In<training::Run>,
    runs: Query<(Entity, &Run)>,
    looks: Res<Looks>,
    mut preferences: ResMut<Preferences>,
    mut notices: ResMut<Notices>,
    mut commands: Commands,
) -> Entity {
    let game = run.game;
    if run.folder.is_none() {
        notices.unless(preferences.runs().and_then(|runs| run.create_under(&runs)), "This run will not be saved");
    }
    let folder = run.folder.as_ref().and_then(|folder| storage::absolute(folder.path()).ok());
    let replaced = runs.iter().find(|(_, old)| old.game.name == game.name);
    // A run that another window has open stays the one to come back to.
    let is_elsewhere = |last: PathBuf| replaced.is_none() && RunFolder::is_in_use(&last);
    if folder.is_some() && !preferences.of(game.name).run.is_some_and(is_elsewhere) {
        preferences.of_mut(game.name).run.clone_from(&folder);
    }

    let look = looks.0.get(game.name).copied().unwrap_or_default();
    let about = (Run::new(game, look, folder, &run.start.config), Report::at_start(&run.start));
    let entity = commands.spawn((about, Pace::Rising(look.agent_rate), TrainerThread::start(run))).id();
    commands.run_system_cached_with(take_stage, entity);
    if let Some((old, _)) = replaced {
        commands.run_system_cached_with(close, old);
    }
    entity
}

fn take_stage(
    In(entity): In<Entity>,
    runs: Query<(Entity, &Run)>,
    mut preferences: ResMut<Preferences>,
    mut commands: Commands,
) {
    for (other, run) in &runs {
        commands.entity(other).remove::<Locked>().remove::<OnStage>();
        if other == entity {
            preferences.last_game = run.game.name.into();
        }
    }
    commands.entity(entity).insert(OnStage);
}

/// Saves a run and ends its trainer.
pub(super) fn close(
    In(run): In<Entity>,
    mut trainers: Query<&mut TrainerThread>,
    mut notices: ResMut<Notices>,
    mut commands: Commands,
) {
    if let Ok(mut trainer) = trainers.get_mut(run) {
        notices.unless(trainer.stop(), "The run was not saved in its folder");
        commands.entity(run).despawn();
    }
}

fn open_game(
    wanted: On<OpenGame>,
    runs: Query<(Entity, &Run, Has<OnStage>)>,
    (games, preferences): (Res<Games>, Res<Preferences>),
    mut notices: ResMut<Notices>,
    mut commands: Commands,
) {
    debug!("Game {}", wanted.0);
    match (runs.iter().find(|(_, run, _)| run.game.name == wanted.0), games.named(wanted.0)) {
        (Some((waiting, _, false)), _) => commands.run_system_cached_with(take_stage, waiting),
        (None, Some(game)) => {
            let run = last_run(game, &preferences, &mut notices);
            if let Some(run) = notices.unless(run, "Cannot open the game") {
                commands.run_system_cached_with(open.map(drop), run);
            }
        }
        (Some((_, _, true)), _) | (None, None) => {}
    }
}

/// The new run stops where the old one was to, and is held if that was.
fn start_run(start: On<StartRun>, old: Single<(&Run, &StopAt, &Pace), With<OnStage>>, mut commands: Commands) {
    let (run, (old, &stop, &pace)) = (training::Run::new(&start.0), *old);
    let rate = old.look.agent_rate;
    commands.queue(move |world: &mut World| -> Result<(), BevyError> {
        let new = world.run_system_cached_with(open, run)?;
        let pace = if pace == Pace::Held { pace } else { Pace::Rising(rate) };
        world.entity_mut(new).insert((stop, pace));
        Ok(())
    });
}

fn open_run(wanted: On<OpenRun>, runs: Query<(&Run, &Training)>, mut notices: ResMut<Notices>, mut commands: Commands) {
    let OpenRun(game, folder) = wanted.event();
    if runs.iter().any(|(run, training)| run.folder.as_ref() == Some(folder) && training.status != Status::Dead) {
        commands.trigger(OpenGame(game.name));
    } else if let Some(run) =
        notices.unless(training::Run::open(*game, folder, &Request::default()), "Cannot open the run")
    {
        commands.run_system_cached_with(open.map(drop), run);
    }
}

/// Saves on the last frame, so that a failure reaches the exit code. Otherwise dropping a run saves it.
fn stop_all(mut trainers: Query<&mut TrainerThread>, mut preferences: ResMut<Preferences>, mut commands: Commands) {
    let stopped: Vec<_> = trainers.iter_mut().map(|mut trainer| trainer.stop()).collect();
    for error in stopped.into_iter().chain([preferences.save()]).filter_map(Result::err) {
        error!("{error:#}");
        commands.write_message(AppExit::error());
    }
}
