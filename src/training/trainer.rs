//! The trainer: a headless app whose many arenas feed one learner.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::{App, Entity, IntoScheduleConfigs, World};
use rand::RngExt;

use super::folder::Best;
use super::metrics::measure;
use super::selection::{Selection, selection_mean};
use super::setup::{preset, refuse_changed_model};
use super::{Checkpoint, Metrics, Request, RunFolder, RunSettings, Setup};
use crate::agent::{AgentSettings, AgentSystems, Learning, LearningPlugin, Policy, Stream, Values, start_learning};
use crate::arena::{Arena, Cabinet, Observe, Rematch, Tick, TickSet, headless_app, start_game};
use crate::settings::{Config, Progress, Scope, Settings, SettingsError, Value};

/// Trains an agent at one game, a tick at a time.
///
/// ```
/// use qcade::games::snake::Snake;
/// use qcade::prelude::*;
/// use qcade::training::{Request, Setup, Trainer, evaluate};
///
/// let request = Request { preset: Some("quick".into()), ..Request::default() };
/// let mut trainer = Trainer::new(Setup::new(Cabinet::of::<Snake>(), &request)?, 1);
/// trainer.run();
/// assert!(evaluate(&trainer.best(), 20, 1, || ()).mean() > 10.0);
/// # anyhow::Ok(())
/// ```
pub struct Trainer {
    app: App,
    selection: Selection,
    threads: usize,
    first_arena: Entity,
    folder: Option<RunFolder>,
    last_save: Instant,
}

/// A run as read from its folder, ready to go on.
pub(crate) struct SavedRun {
    pub game: Cabinet,
    pub start: Checkpoint,
    pub best: Option<Best>,
    pub folder: Option<RunFolder>,
}

impl SavedRun {
    pub fn new(setup: Setup) -> Self {
        Self { game: setup.game, start: Checkpoint::new(setup.config, setup.values), best: None, folder: None }
    }

    /// Opens the run in `path`, with the file and assignments of `request` on top of its settings.
    pub fn open(game: Cabinet, path: &Path, request: &Request) -> Result<Self> {
        let (folder, mut start, mut best) =
            RunFolder::open(path, game.name, preset(&game, game.presets[0].name)?, game.interface)?;
        let config = request.apply(start.config.clone())?;
        refuse_changed_model(&config, &start.config, &format!("the run in {}", path.display()))?;
        config.differences(&start.config).for_each(|key| start.metrics.mark_change(key.name));
        let other_games = config
            .differences(&start.config)
            .any(|key| key.scope == Scope::Run && !["steps", "games"].contains(&key.name));
        start.config = Setup::untrained(game, config)?.config;
        // A mean on another board, or on other seeds, is no mark to beat: measure it again.
        if let Some(best) = best.as_mut().filter(|_| other_games) {
            let setup = Setup { game, config: start.config.clone(), values: best.values.clone() };
            let unmeasured = || {
                SettingsError(
                    "eval_games = 0 would leave this run's best model behind its training: keep it above 0".into(),
                )
            };
            best.mean = selection_mean(&setup, super::cores()).ok_or_else(unmeasured)?;
        }
        Ok(Self { game, start, best, folder: Some(folder) })
    }
}

impl Trainer {
    /// A trainer that saves nothing. The weights that it reaches do not depend on `threads`.
    pub fn new(setup: Setup, threads: usize) -> Self {
        Self::from_run(SavedRun::new(setup), threads)
    }

    /// A trainer that saves to `folder`, which must be new or empty.
    pub fn create(setup: Setup, folder: &Path, threads: usize) -> Result<Self> {
        let mut run = SavedRun::new(setup);
        run.folder = Some(RunFolder::create(folder, run.game.name, &run.start)?);
        Ok(Self::from_run(run, threads))
    }

    /// Goes on with the run in `folder`. The request's file and assignments change its settings.
    pub fn resume(game: Cabinet, folder: &Path, request: &Request, threads: usize) -> Result<Self> {
        Ok(Self::from_run(SavedRun::open(game, folder, request)?, threads))
    }

    pub(crate) fn from_run(SavedRun { game, start, best, folder }: SavedRun, threads: usize) -> Self {
        let (agent, run) =
            (AgentSettings::read(&start.config, start.progress), RunSettings::read(&start.config, start.progress));
        let selection = Selection::new(&run, agent.repeat, best);
        let practising = ((agent.arenas as f32 * run.practice) as usize).min(agent.arenas - 1);

        let mut app = headless_app(&game);
        app.add_plugins(LearningPlugin(Tick.intern()))
            .add_systems(Tick, measure.in_set(TickSet::Learn).after(AgentSystems::Learn))
            .insert_resource(start.progress)
            .insert_resource(start.metrics)
            .insert_resource(run);
        let world = app.world_mut();
        game.seat(world, start.config, start.brain.online.clone());
        start_learning(world, start.brain, threads);

        // A resumed run has steps behind it, and so does not meet its first games again.
        let seed = Stream::Training.seed(agent.seed, start.progress.steps);
        let mut first_arena = Entity::PLACEHOLDER;
        for index in 0..agent.arenas {
            let (mut arena, mut seeds) = (Arena::new(index), Stream::Training.generator(seed, index as u64));
            arena.practice = index >= agent.arenas - practising;
            let first = seeds.random();
            let arena = world.spawn((arena, Rematch(seeds))).id();
            start_game(world, arena, first);
            if index == 0 {
                first_arena = arena;
            }
        }
        world.run_schedule(Observe);
        Self { app, selection, threads, first_arena, folder, last_save: Instant::now() }
    }

    /// Advances every arena by one tick, and learns and evaluates what is due.
    pub fn tick(&mut self) {
        self.app.update();
        let world = self.app.world_mut();
        let newest = || setup_in(world, world.resource::<Policy>().0.clone());
        if let Some(mean) = self.selection.keep_pace(world.resource::<Progress>().steps, newest) {
            world.resource_mut::<Metrics>().add_evaluation(mean);
        }
    }

    /// Trains until the budget is spent, then [`conclude`](Self::conclude)s.
    pub fn run(&mut self) {
        while self.spent() < 1.0 {
            self.tick();
        }
        self.conclude();
    }

    /// Evaluates the newest values, so that they too can become the best.
    pub fn conclude(&mut self) {
        let newest = self.newest();
        let mean = self.selection.conclude(newest, self.threads);
        let (progress, world) = (self.progress(), self.app.world_mut());
        let (settings, loss) = (world.resource::<AgentSettings>().clone(), world.resource::<Learning>().loss);
        let mut metrics = world.resource_mut::<Metrics>();
        mean.into_iter().for_each(|mean| metrics.add_evaluation(mean));
        metrics.add_row(progress, &settings, loss);
    }

    /// Changes a setting of [`Scope::Live`] from the next tick on.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> Result<(), SettingsError> {
        let world = self.app.world_mut();
        if world.resource::<Config>().keys().iter().any(|known| known.name == key && known.scope != Scope::Live) {
            return Err(SettingsError(format!("`{key}` cannot change while a run goes on")));
        }
        world.resource_mut::<Config>().set(key, value)?;
        world.resource_mut::<Metrics>().mark_change(key);
        Ok(())
    }

    /// Saves the run, if it has a folder. After a failure the last good save is still whole.
    pub fn save(&mut self) -> Result<()> {
        self.last_save = Instant::now();
        let Some(folder) = &self.folder else { return Ok(()) };
        folder.save(&Checkpoint::of(self.app.world_mut()), self.selection.best.as_ref())
    }

    /// Whether `save_every` has passed since the last save.
    pub fn is_save_due(&self) -> bool {
        self.last_save.elapsed().as_secs_f32() >= self.world().resource::<RunSettings>().save_every
    }

    /// The first arena, which never plays practice games.
    pub fn first_arena(&self) -> &Arena {
        self.world().get(self.first_arena).expect("arenas last as long as the trainer")
    }

    /// How far the run has come.
    pub fn progress(&self) -> Progress {
        *self.world().resource()
    }

    /// The share of the budget that is spent.
    pub fn spent(&self) -> f64 {
        self.world().resource::<Config>().spent(self.progress())
    }

    /// The newest values.
    pub fn newest(&mut self) -> Setup {
        let values = self.app.world_mut().resource_mut::<Learning>().brain().online;
        setup_in(self.world(), values)
    }

    /// The values with the highest greedy mean or, before any evaluation, the newest.
    pub fn best(&mut self) -> Setup {
        match &self.selection.best {
            Some(best) => setup_in(self.world(), best.values.clone()),
            None => self.newest(),
        }
    }

    /// The trainer's world, with its arenas and the agent's resources.
    pub fn world(&self) -> &World {
        self.app.world()
    }

    pub(crate) fn best_so_far(&self) -> Option<&Best> {
        self.selection.best.as_ref()
    }

    pub(crate) fn folder(&self) -> Option<&Path> {
        self.folder.as_ref().map(RunFolder::path)
    }
}

fn setup_in(world: &World, values: Values) -> Setup {
    Setup { game: *world.resource(), config: world.resource::<Config>().clone(), values }
}
