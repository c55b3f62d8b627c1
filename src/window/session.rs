//! The window's side of one game's run: the trainer's latest report, and the user's choices.

use std::collections::VecDeque;
use std::path::PathBuf;

use bevy::prelude::*;

use super::Look;
use super::link::{Command, Link, Move, Pace};
use super::memory::Memory;
use super::panel::{Notices, PanelState, Speedometer, Troubles};
use crate::agent::Values;
use crate::arena::Cabinet;
use crate::settings::{Config, Progress, SettingsError, Value};
use crate::training::{Best, Metrics, Request, RunFolder, SavedRun, Setup, nearest_preset, preset};

/// The game on the stage, and its run.
#[derive(Resource)]
pub(super) struct Session {
    pub game: Cabinet,
    pub look: Look,
    pub link: Link,
    pub folder: Option<PathBuf>,
    pub config: Config,
    /// The preset that the settings are nearest to.
    pub preset: &'static str,
    pub progress: Progress,
    pub metrics: Metrics,
    pub speed: Speedometer,
    pub newest: Values,
    pub best: Option<Best>,
    pub pace: Pace,
    pub status: Status,
    pub source: Source,
    /// Ticks a second when the AI is on the stage.
    pub agent_rate: f32,
    /// The followed arena's moves that the stage has yet to show.
    pub moves: VecDeque<Move>,
    pub panel: PanelState,
    troubles: Troubles,
}

/// The sessions of the games that are not on the stage. Their trainers are paused.
#[derive(Resource, Default)]
pub(super) struct Backstage(pub Vec<Session>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Status {
    Learning,
    /// A resumed run is playing to refill its replay.
    Refilling,
    /// The budget is spent.
    Resting,
    /// The trainer's thread has died.
    Dead,
}

/// Which agent plays on the stage.
#[derive(Clone)]
pub(super) enum Source {
    Learning,
    Best,
    /// The bundled agent or a file, by its name.
    Fixed(String, Box<Setup>),
}

impl Source {
    pub const BUNDLED: &str = "the bundled one";

    /// The request's model or, without one, the bundled agent.
    pub fn fixed(game: Cabinet, request: &Request) -> anyhow::Result<Self> {
        let name = request.model.as_ref().map(|path| path.file_name().unwrap_or_default().to_string_lossy());
        Ok(Self::Fixed(name.unwrap_or(Self::BUNDLED.into()).into(), Box::new(Setup::bundled(game, request)?)))
    }
}

impl Session {
    /// Starts `run`'s trainer, in a new folder if it has none. Without a folder it still learns.
    pub fn start(mut run: SavedRun, look: Look, memory: &mut Memory, notices: &mut Notices) -> Self {
        let game = run.game;
        if run.folder.is_none() {
            let folder = memory.runs().and_then(|runs| RunFolder::create_under(&runs, game.name, &run.start));
            run.folder = notices.unless(folder, "This run will not be saved");
        }
        let folder = run.folder.as_ref().and_then(|folder| std::path::absolute(folder.path()).ok());
        // A run that another window has open stays the one to come back to.
        if folder.is_some() && !memory.of(game.name).run.is_some_and(|last| RunFolder::is_in_use(&last)) {
            memory.of_mut(game.name).run.clone_from(&folder);
        }

        let (start, pace) = (run.start.clone(), Pace::Rising(look.agent_rate));
        let (preset, defaults) = nearest_preset(&game, &start.config);
        Self {
            game,
            look,
            folder,
            preset,
            panel: PanelState::new(&start.config, defaults),
            config: start.config,
            progress: start.progress,
            metrics: start.metrics,
            speed: default(),
            newest: start.brain.online,
            best: run.best.clone(),
            pace,
            status: Status::Learning,
            source: Source::Learning,
            agent_rate: look.agent_rate,
            moves: VecDeque::new(),
            troubles: default(),
            link: Link::start(run, pace),
        }
    }

    /// The run that was last open for `game`, or else a new one.
    pub fn last_run(game: Cabinet, memory: &Memory, notices: &mut Notices) -> Result<SavedRun, SettingsError> {
        let last = memory.of(game.name).run.map(|path| SavedRun::open(game, &path, &Request::default()));
        match last.and_then(|run| notices.unless(run, "Started a new run, and left the last one as it is")) {
            Some(run) => Ok(run),
            None => Ok(SavedRun::new(Setup::untrained(game, preset(&game, game.presets[0].name)?)?)),
        }
    }

    /// Changes a live setting. That also wakes a resting trainer, so that sliders are never dead.
    pub fn set(&mut self, key: &'static str, value: Value) -> Result<(), SettingsError> {
        self.config.set(key, value.clone())?;
        self.link.send(Command::Set(key, value));
        self.link.send(Command::TrainOn);
        Ok(())
    }

    /// The settings that the stage plays by: one arena, and exploration only for the learner.
    pub fn stage_config(&self) -> Config {
        let mut config = self.config.clone();
        if let Source::Fixed(_, setup) = &self.source {
            config.adopt_model_settings(&setup.config);
        }
        if !matches!(self.source, Source::Learning) {
            config.set("exploration", 0).expect("0 is in range");
        }
        config.set("arenas", 1).expect("1 is in range");
        config
    }

    /// The values that the stage plays by.
    pub fn stage_values(&self) -> &Values {
        match (&self.source, &self.best) {
            (Source::Fixed(_, setup), _) => &setup.values,
            (Source::Best, Some(best)) => &best.values,
            (Source::Learning | Source::Best, _) => &self.newest,
        }
    }

    /// Takes in whatever the trainer has sent.
    pub fn listen(&mut self, now: f64, notices: &mut Notices) {
        let mail = self.link.collect();
        if let Some(first) = mail.rows.first() {
            self.metrics.rows.pop_if(|last| last.steps == first.steps);
        }
        self.metrics.rows.extend(mail.rows);
        self.moves.extend(mail.moves);
        if let Some(report) = mail.report {
            (self.progress, self.newest, self.best, self.metrics.scores) =
                (report.progress, report.newest, report.best, report.scores);
            self.status = match (report.resting, report.refilling) {
                (true, _) => Status::Resting,
                (false, true) => Status::Refilling,
                (false, false) => Status::Learning,
            };
            self.troubles.report(report.recoveries, report.save_error, notices);
        }
        self.speed.note(now, self.progress.steps);
        if self.link.is_dead() && std::mem::replace(&mut self.status, Status::Dead) != Status::Dead {
            notices.add("The trainer has stopped after a fault. Its last save is kept: reopen the window to go on from it, or start again.");
        }
    }
}
