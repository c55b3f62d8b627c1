//! Opens the window on the right run, and saves everything when it closes.

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use bevy::app::PanicHandlerPlugin;
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::time::common_conditions::on_real_timer;
use bevy::window::ExitSystems;

use super::look::Looks;
use super::memory::Memory;
use super::orders::{Games, start_session};
use super::panel::Notices;
use super::session::{Backstage, Session, Source};
use super::stage::Stage;
use super::{effects, input, orders, screen, stage, view};
use crate::arena::{Cabinet, Player};
use crate::training::{Request, SavedRun, Setup, preset};

/// What the command line asks of the window.
pub(crate) struct Launch {
    pub games: Vec<Cabinet>,
    /// None for the last one played.
    pub game: Option<Cabinet>,
    pub request: Request,
    pub player: Player,
}

/// Runs the window until it is closed or `stop` is raised.
pub(crate) fn open(launch: Launch, stop: Arc<AtomicBool>) -> Result<()> {
    let folder = directories::ProjectDirs::from("", "", "qcade").map(|folders| folders.data_dir().to_path_buf());
    // Wrong arguments are reported before any window opens.
    let opening = Opening::prepare(launch, folder)?;
    let mut app = desktop_app()?;
    app.add_plugins((view::plugin, effects::plugin, screen::plugin));
    opening.build(&mut app)?;
    app.add_systems(First, move |mut exits: MessageWriter<AppExit>| {
        if stop.load(Ordering::Relaxed) {
            exits.write(AppExit::Success);
        }
    });
    match app.run() {
        AppExit::Success => Ok(()),
        AppExit::Error(_) => Err(anyhow!("the window closed after a fault")),
    }
}

/// Bevy panics when it finds no display or no graphics adapter, and offers no way to ask first.
fn desktop_app() -> Result<App> {
    let window = Window { title: "qcade".into(), resolution: (1280, 720).into(), ..default() };
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: Some(window), ..default() })
        .set(LogPlugin { level: bevy::log::Level::ERROR, filter: String::new(), ..default() })
        .disable::<PanicHandlerPlugin>();
    #[cfg(any(unix, windows))]
    let plugins = plugins.disable::<bevy::app::TerminalCtrlCHandlerPlugin>();

    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let mut app = App::new();
    let built = panic::catch_unwind(AssertUnwindSafe(|| {
        app.add_plugins(plugins);
    }));
    panic::set_hook(hook);
    let advice = match built {
        Ok(()) => return Ok(app),
        Err(_) if app.world().contains_resource::<bevy::winit::WinitSettings>() => {
            "there is no graphics adapter. Install your graphics driver (on Linux, its Vulkan package, such as mesa-vulkan-drivers)"
        }
        Err(_) => {
            "there is no display that it can use. Run it on a desktop (on Linux, with DISPLAY or WAYLAND_DISPLAY set and libxkbcommon installed)"
        }
    };
    Err(anyhow!("cannot open the window: {advice}, or learn without a window: `qcade train GAME`"))
}

/// The first run and agent, checked but not started.
pub(super) struct Opening {
    games: Vec<Cabinet>,
    player: Player,
    run: SavedRun,
    source: Source,
    memory: Memory,
    notices: Notices,
}

impl Opening {
    pub fn prepare(Launch { games, game, request, player }: Launch, folder: Option<PathBuf>) -> Result<Self> {
        let mut notices = Notices::default();
        let (mut memory, read) = folder.map_or((Memory::default(), Ok(())), Memory::load);
        notices.unless(read, "Best scores start afresh");

        let fits_model = |game: &&Cabinet| request.model.is_some() && Setup::new(**game, &request).is_ok();
        let last = games.iter().find(|game| game.name == memory.last_game);
        let game = game
            .or(games.iter().find(fits_model).or(last).or(games.first()).copied())
            .context("the arcade has no games")?;
        memory.last_game = game.name.into();

        let source = match &request.model {
            Some(_) => Source::fixed(game, &request)?,
            None => Source::Learning,
        };
        // With other settings the run is only watched: training it so would change it for good.
        let folder = request.model.as_ref().filter(|path| path.is_dir() && !request.changes_settings());
        let resumed = folder.and_then(|path| {
            notices.unless(SavedRun::open(game, path, &request), "Playing the run's model, without training it")
        });
        let (run, source) = match resumed {
            Some(run) => (run, Source::Learning),
            None if request.changes_settings() => {
                if let Some(last) = memory.of(game.name).run {
                    notices.add(format!(
                        "These settings start a new run. The last one opens with: --model \"{}\"",
                        last.display()
                    ));
                }
                (SavedRun::new(Setup::new(game, &Request { model: None, ..request })?), source)
            }
            None => (Session::last_run(game, &memory, &mut notices)?, source),
        };
        Ok(Self { games, player, run, source, memory, notices })
    }

    /// Adds the stage and all that runs it, but nothing that draws.
    pub fn build(self, app: &mut App) -> Result<()> {
        app.add_plugins((stage::plugin, orders::plugin, input::plugin))
            .insert_resource(self.memory)
            .insert_resource(self.notices)
            .insert_resource(Stage::new(Entity::PLACEHOLDER, self.player))
            .init_resource::<Looks>()
            .add_systems(
                Last,
                (
                    remember.run_if(on_real_timer(Duration::from_secs(1))),
                    close.after(ExitSystems).run_if(on_message::<AppExit>),
                ),
            );
        for game in &self.games {
            (game.rules)(app);
            (game.look)(app);
            (game.insert_settings)(app.world_mut(), &preset(game, game.presets[0].name)?);
        }
        let world = app.insert_resource(Games(self.games)).world_mut();
        let mut session = start_session(world, self.run);
        session.source = self.source;
        world.insert_resource(session);
        stage::set_scene(world);
        Ok(())
    }
}

fn remember(memory: Res<Memory>, mut notices: ResMut<Notices>, entities: &bevy::ecs::entity::Entities) {
    trace!("{} entities", entities.count_spawned());
    if memory.is_changed() {
        notices.unless(memory.save(), "Best scores are not being saved");
    }
}

/// Saves on the last frame: on some platforms the app never returns, and nothing is dropped.
fn close(world: &mut World) {
    stage::credit_score(world);
    let mut results = vec![world.resource::<Memory>().save(), world.resource_mut::<Session>().link.stop()];
    results.extend(world.resource_mut::<Backstage>().0.iter_mut().map(|session| session.link.stop()));
    for error in results.into_iter().filter_map(Result::err) {
        error!("{error:#}");
        world.write_message(AppExit::error());
    }
}
