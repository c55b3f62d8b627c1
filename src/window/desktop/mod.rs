//! Opens the window on a desktop.

pub(super) mod transfer;

use std::panic::{self, AssertUnwindSafe};

use anyhow::{Result, anyhow};
use bevy::app::PanicHandlerPlugin;
use bevy::log::LogPlugin;
use bevy::prelude::*;

use super::launch::{Launch, Opening};
use super::screen;
use crate::training::StopRequests;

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
