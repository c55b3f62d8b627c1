//! Opens the window in a page.

mod js;
pub(super) mod transfer;
mod widgets;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;

use super::launch::{Launch, Opening};
use super::notices::Notices;
use super::preferences::Preferences;
use super::stage::ShowModel;
use super::{link, screen};
use crate::arena::{Cabinet, Player};
use crate::files::storage;

/// Hands the window to the browser, which runs it from then on.
pub(crate) fn open(name: Option<&str>, games: Vec<Cabinet>) -> ExitCode {
    match build(name.map_or_else(js::program_name, String::from), games) {
        Ok(mut app) => drop(app.run()),
        // The page shows it.
        Err(error) => wasm_bindgen::throw_str(&format!("{error:#}")),
    }
    ExitCode::SUCCESS
}

fn build(program: String, games: Vec<Cabinet>) -> Result<App> {
    js::listen();
    let window = Window {
        title: program.clone(),
        fit_canvas_to_parent: true,
        // Otherwise the browser's own keys, and pasting, would be dead.
        prevent_default_event_handling: false,
        ..default()
    };
    let log = LogPlugin { level: Level::DEBUG, filter: "error,qcade=debug".into(), ..default() };
    let mut app = App::new();
    app.add_plugins(DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }).set(log))
        .add_plugins((screen::plugin, widgets::plugin))
        .add_systems(Update, show_opened_model)
        .add_systems(Last, keep_up_with_storage);

    let linked = link::read(&games, &js::take_link());
    let (game, request) = linked.as_ref().cloned().unwrap_or_default();
    let folder = PathBuf::from(&program);
    Opening::prepare(Launch { program, games, game, request, player: Player::Agent }, Some(folder))?.build(&mut app)?;
    app.world_mut().resource_mut::<Notices>().unless(linked, "The link was not followed");
    Ok(app)
}

/// A page gets no last frame, so a best score cannot wait for the timer.
fn keep_up_with_storage(mut preferences: ResMut<Preferences>, mut notices: ResMut<Notices>) {
    notices.unless(preferences.save(), "Best scores are not being saved");
    storage::take_notices().into_iter().for_each(|notice| notices.add(notice));
}

/// Models are opened by path, so the file is in the storage for that one moment.
fn show_opened_model(world: &mut World) -> Result<(), BevyError> {
    let Some(file) = js::take_opened() else { return Ok(()) };
    let path = PathBuf::from("opened").join(file.name());
    if let Some(trouble) = file.trouble() {
        world.resource_mut::<Notices>().add(format!("Cannot open {}: {trouble}", file.name()));
        return Ok(());
    }
    storage::write(&path, &file.bytes())?;
    world.trigger(ShowModel(Some(path.clone())));
    Ok(storage::remove_folder(&path)?)
}
