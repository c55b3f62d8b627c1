//! Saves and resumes the agent of an app of your own.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Context;
use bevy::app::MainScheduleOrder;
use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;

use super::metrics::MetricsPlugin;
use super::setup::refuse_changed_model;
use super::{Checkpoint, RunFolder, RunSettings};
use crate::agent::{Interface, seat_agent, start_learning};
use crate::settings::Config;

/// The name in the files of an agent that belongs to no [`Game`](crate::arena::Game).
const GAME: &str = "app";

/// Keeps the agent of an [`AgentPlugin`](crate::agent::AgentPlugin) in a run's folder: it resumes
/// from there at start-up, and saves every ten seconds and on exit. Add it after that plugin.
///
/// The settings are the ones in your code, so that editing them has an effect.
pub struct SavePlugin(pub PathBuf);

impl Plugin for SavePlugin {
    fn build(&self, app: &mut App) {
        MetricsPlugin::add_to(app);
        let folder = self.open(app.world_mut());
        let mut saving = Saving { folder: None, last: Instant::now(), error: None };
        saving.folder = saving.check(folder);
        // A schedule after `Last` sees an exit whichever system asks for it.
        app.insert_resource(saving).add_systems(Save, save);
        app.world_mut().resource_mut::<MainScheduleOrder>().insert_after(Last, Save);
    }
}

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct Save;

#[derive(Resource)]
pub(crate) struct Saving {
    folder: Option<RunFolder>,
    last: Instant,
    /// Why the agent is not being saved.
    pub error: Option<String>,
}

impl Saving {
    fn check<T>(&mut self, result: anyhow::Result<T>) -> Option<T> {
        let error = result.as_ref().err().map(|error| format!("{error:#}"));
        if let (None, Some(error)) = (&self.error, &error) {
            eprintln!("The agent is not being saved: {error}");
        }
        self.error = error;
        result.ok()
    }
}

impl SavePlugin {
    fn open(&self, world: &mut World) -> anyhow::Result<RunFolder> {
        let config = world.get_resource::<Config>().context("add AgentPlugin before SavePlugin")?.clone();
        if !RunFolder::exists(&self.0) {
            return RunFolder::create(&self.0, GAME, &Checkpoint::of(world));
        }
        let interface = world.resource::<Interface>().clone();
        let (folder, saved, _) = RunFolder::open(&self.0, GAME, config.clone(), |_| interface.clone())?;
        refuse_changed_model(&config, &saved.config, &format!("the run in {}", self.0.display()))?;
        world.insert_resource(saved.progress);
        world.insert_resource(saved.metrics);
        seat_agent(world, config, interface, saved.brain.online.clone());
        start_learning(world, saved.brain, 1);
        Ok(folder)
    }
}

fn save(world: &mut World) {
    let exiting = !world.resource::<Messages<AppExit>>().is_empty();
    let every = world.resource::<RunSettings>().save_every;
    world.resource_scope(|world, mut saving: Mut<Saving>| {
        if let Some(folder) = saving.folder.as_ref().filter(|_| exiting || saving.last.elapsed().as_secs_f32() >= every)
        {
            let saved = folder.save(&Checkpoint::of(world), None);
            saving.check(saved);
            saving.last = Instant::now();
        }
    });
}
