//! Opens the window on the right run.

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use bevy::app::PanicHandlerPlugin;
use bevy::log::LogPlugin;
use bevy::prelude::*;

use super::look::Looks;
use super::notices::Notices;
use super::panel::Program;
use super::preferences::Preferences;
use super::runs::Games;
use super::stage::{Performer, WhoPlays};
use super::{panel, preferences, runs, screen, shortcuts, stage};
use crate::arena::{Cabinet, Player};
use crate::files::storage;
use crate::training::{Request, Run, Setup, StopRequests};

/// What the command line asks of the window.
pub(crate) struct Launch {
    /// The program's name, which is also the window's title and the data folder's name.
    pub program: String,
    pub games: Vec<Cabinet>,
    /// None for the last one played.
    pub game: Option<Cabinet>,
    pub request: Request,
    pub player: Player,
}

/// Runs the window until it is closed or `stop` is raised.
pub(crate) fn open(launch: Launch, stop: StopRequests) -> Result<()> {
    let folder =
        directories::ProjectDirs::from("", "", &launch.program).map(|folders| folders.data_dir().to_path_buf());
    // Wrong arguments are reported before any window opens.
    let opening = Opening::prepare(launch, folder)?;
    let mut app = desktop_app(&opening.program)?;
    app.add_plugins(screen::plugin);
    opening.build(&mut app)?;
    app.add_systems(First, move |mut exits: MessageWriter<AppExit>| {
        if stop.is_raised() {
            exits.write(AppExit::Success);
        }
    });
    match app.run() {
        AppExit::Success => Ok(()),
        AppExit::Error(_) => Err(anyhow!("the window closed after a fault")),
    }
}

/// Bevy panics when it finds no display or no graphics adapter, and offers no way to ask first.
fn desktop_app(program: &str) -> Result<App> {
    let window = Window { title: program.into(), resolution: (1280, 720).into(), ..default() };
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
    Err(anyhow!("cannot open the window: {advice}, or learn without a window: `{program} train GAME`"))
}

/// The first run and agent, checked but not started.
pub(super) struct Opening {
    program: String,
    games: Vec<Cabinet>,
    player: Player,
    run: Run,
    performer: Performer,
    preferences: Preferences,
    notices: Notices,
}

impl Opening {
    pub fn prepare(Launch { program, games, game, request, player }: Launch, folder: Option<PathBuf>) -> Result<Self> {
        let mut notices = Notices::default();
        let preferences = folder.map(|folder| Preferences::load(folder, &mut notices)).unwrap_or_default();

        let fits_model = |game: &&Cabinet| request.model.is_some() && Setup::new(**game, &request).is_ok();
        let last = games.iter().find(|game| game.name == preferences.last_game);
        let game = game
            .or(games.iter().find(fits_model).or(last).or(games.first()).copied())
            .context("the arcade has no games")?;

        let performer = match &request.model {
            Some(_) => Performer::model(game, &request)?,
            None => Performer::Learner,
        };
        // With other settings the run is only watched: training it so would change it for good.
        let folder = request.model.as_ref().filter(|path| storage::is_folder(path) && !request.changes_settings());
        let resumed = folder.and_then(|path| {
            notices.unless(Run::open(game, path, &request), "Playing the run's model, without training it")
        });
        let (run, performer) = match resumed {
            Some(run) => (run, Performer::Learner),
            None if request.changes_settings() => {
                (Run::new(&Setup::new(game, &Request { model: None, ..request })?), performer)
            }
            None => (runs::last_run(game, &preferences, &mut notices)?, performer),
        };
        Ok(Self { program, games, player, run, performer, preferences, notices })
    }

    /// Adds the runs, the stage and the panel, but nothing that needs a screen.
    pub fn build(self, app: &mut App) -> Result<()> {
        app.add_plugins((preferences::plugin, runs::plugin, stage::plugin, panel::plugin, shortcuts::plugin))
            .insert_resource(Program(self.program))
            .insert_resource(self.preferences)
            .insert_resource(self.notices)
            .insert_resource(WhoPlays(self.player))
            .init_resource::<Looks>();
        self.games.iter().for_each(|game| stage::add_game(app, game));

        let world = app.insert_resource(Games(self.games)).world_mut();
        world.run_system_cached_with(runs::open, self.run).map_err(|error| anyhow!("{error}"))?;
        world.insert_resource(self.performer);
        world.trigger(stage::Restart);
        world.flush();
        Ok(())
    }
}
