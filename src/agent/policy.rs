//! A policy: one plugin's network, learner, settings and figures, which all its agents share.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use bevy::prelude::*;

use super::actions::{GameSoFar, Played};
use super::checkpoint::{Best, Checkpoint};
use super::learning::{Demonstrations, Evolution, Figures, Learner, QLearner, Replay, Trial, Turn, UpdateTrace};
use super::metrics::Metrics;
use super::saver::Saver;
use super::settings::{AgentSettings, LearnerKind, RunSettings};
use crate::files::RunFolder;
use crate::files::metrics_file::Row;
use crate::network::{Interface, OwnNetwork, Values};
use crate::platform::note;
use crate::random::{Random, Stream};
use crate::settings::{Agreed, Config, Progress, Settings, SettingsError, Value};

/// The most steps of each arena that a trained agent plays to fill an empty replay.
const LONGEST_REFILL: usize = 4096;

/// What a policy does. It can change at any time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Plays, explores and learns.
    Learn,
    /// Plays the moves that it values highest, and changes nothing.
    Play,
    /// Makes no moves.
    Off,
}

/// Who does a policy's learning.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// It does, within each tick of someone's app.
    App,
    /// It does, as a trainer turns it, on so many threads.
    Trainer { threads: usize },
    /// Another copy of it does. This one acts as that would, exploration and all.
    StandIn,
}

/// What one [`AgentPlugin`](super::AgentPlugin) has learned, and how it goes on.
pub struct Policy {
    /// What it does.
    pub mode: Mode,
    /// The settings in force. Writing to a live one changes it, in place of its schedule.
    pub settings: AgentSettings,
    pub(crate) run_settings: RunSettings,
    /// What the agents act on.
    pub(crate) values: Values,
    /// All that is saved. Its `learned` is as old as the last call of `checkpoint`.
    pub(crate) run: Checkpoint,
    pub(super) name: String,
    pub(super) role: Role,
    pub(super) own_network: Option<OwnNetwork>,
    pub(super) explorer: Random,
    /// Made when it first learns, so that a policy that only plays has none.
    pub(super) learner: Option<Box<dyn Learner>>,
    /// Steps that it has yet to play, uncounted, before it learns again.
    pub(super) refill: usize,
    agreed: Agreed<AgentSettings>,
    /// The trials that no agent has been given yet.
    waiting_trials: Vec<Trial>,
    watched: bool,
    saver: Option<Saver>,
    unsaved: bool,
    warned: BTreeSet<String>,
    notices: Vec<String>,
}

impl Policy {
    pub(super) fn new(name: String, run: Checkpoint, mode: Mode, role: Role, own_network: Option<OwnNetwork>) -> Self {
        let agreed = Agreed::<AgentSettings>::new(&run.config, run.progress);
        // Two policies with one seed must not explore in step.
        let stream = name.bytes().fold(run.progress.steps, |mixed, byte| mixed.rotate_left(7) ^ u64::from(byte));
        Self {
            mode,
            settings: agreed.settings().clone(),
            run_settings: RunSettings::read(&run.config, run.progress),
            values: run.learned.values.clone(),
            explorer: Stream::Exploration.generator(agreed.settings().seed, stream),
            run,
            name,
            role,
            own_network,
            learner: None,
            refill: 0,
            agreed,
            waiting_trials: Vec::new(),
            watched: false,
            saver: None,
            unsaved: false,
            warned: BTreeSet::new(),
            notices: Vec::new(),
        }
    }

    /// Its plugin's name; empty for an unnamed one.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The values that its agents act on.
    pub fn values(&self) -> &Values {
        &self.values
    }

    /// The names of its sensors and actions.
    pub fn interface(&self) -> &Arc<Interface> {
        &self.run.interface
    }

    /// Its settings as they are saved, schedules and all.
    pub fn config(&self) -> &Config {
        &self.run.config
    }

    /// Its steps, games and updates.
    pub fn progress(&self) -> Progress {
        self.run.progress
    }

    /// Its mean, strength and record.
    pub fn metrics(&self) -> &Metrics {
        &self.run.metrics
    }

    /// The mean squared TD error, over the last hundred updates or so.
    pub fn loss(&self) -> Option<f32> {
        self.figures()?.loss
    }

    /// How often its values stopped being finite, and were put back.
    pub fn recoveries(&self) -> u64 {
        self.figures().map_or(0, |figures| figures.recoveries)
    }

    /// The steps that a person has shown it.
    pub fn demonstrations(&self) -> &Demonstrations {
        &self.run.demonstrations
    }

    /// Under evolution, this generation's networks, the leader first.
    pub fn population(&self) -> &[Values] {
        self.learner.as_ref().map_or(&[], |learner| learner.population())
    }

    /// Says whether updates should note their numbers for [`last_update`](Self::last_update).
    pub fn watch_updates(&mut self, watched: bool) {
        self.watched = watched;
    }

    /// The numbers of the latest update that was watched.
    pub fn last_update(&self) -> Option<&UpdateTrace> {
        self.figures()?.trace.as_ref()
    }

    /// Whether it is playing to fill its replay, which is not saved, before it learns on.
    pub fn is_refilling(&self) -> bool {
        self.refill > 0
    }

    /// The share of its moves that are random ones just now.
    pub fn exploration(&self) -> f32 {
        let AgentSettings { exploration, own_play, learner, .. } = self.settings;
        if self.mode == Mode::Learn && own_play && learner != LearnerKind::Evolution { exploration } else { 0.0 }
    }

    /// Changes a setting of [`Scope::Live`](crate::settings::Scope) to a value or a schedule.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> Result<(), SettingsError> {
        self.follow_settings();
        self.change(key, value.into())?;
        self.follow_settings();
        Ok(())
    }

    /// The warnings that it has given since the last call. Each was also printed.
    pub fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notices)
    }

    /// Where it is saved.
    pub fn folder(&self) -> Option<&Path> {
        self.saver.as_ref().map(Saver::path)
    }

    /// Saves it now, if it has a folder. After a failure the last good save is still whole.
    pub fn save(&mut self) -> Result<()> {
        self.save_by(Saver::save)
    }

    /// Saves what has changed, if `save_every` has passed. A failure is a warning, and is tried again.
    pub(crate) fn save_if_due(&mut self) {
        if self.unsaved
            && self.saver.as_ref().is_some_and(|saver| saver.seconds_since_last_try() >= self.run_settings.save_every)
        {
            let _ = self.save();
        }
    }

    /// Saves what has changed, in another folder if its own fails. The error then says which.
    pub(crate) fn save_for_good(&mut self) -> Result<()> {
        self.follow_settings();
        if self.unsaved { self.save_by(Saver::save_somewhere) } else { Ok(()) }
    }

    pub(crate) fn keep_in(&mut self, folder: RunFolder) {
        let mut saver = Saver::new(folder);
        saver.take_notices().into_iter().for_each(|notice| self.warn_once(notice));
        self.saver = Some(saver);
    }

    /// The run as it is now, the update in progress included.
    pub(crate) fn checkpoint(&mut self) -> &Checkpoint {
        if let Some(learner) = &mut self.learner {
            self.run.learned = learner.learned();
        }
        &self.run
    }

    /// The run, to change what is saved.
    pub(crate) fn run_mut(&mut self) -> &mut Checkpoint {
        self.unsaved = true;
        &mut self.run
    }

    /// The values that are seen to score most: the best that was tested, or the newest.
    pub(crate) fn best_so_far(&mut self) -> Values {
        let tested = self.run.best_if_ahead().map(|best| best.values.clone());
        tested.unwrap_or_else(|| self.checkpoint().learned.steadiest())
    }

    /// Keeps `values` if their greedy `mean` is the best yet. Of equals the later wins: it has
    /// learned longer.
    pub(crate) fn consider(&mut self, values: Values, mean: f64) {
        if self.run.best.as_ref().and_then(|best| best.mean).is_none_or(|best| mean >= best) {
            self.run_mut().best = Some(Best { values, mean: Some(mean) });
        }
    }

    /// Notes the greedy `mean` of the values that were the newest at `steps`.
    pub(crate) fn note_test(&mut self, steps: u64, mean: f64) {
        let run = self.run_mut();
        run.tested_at = Some(steps);
        run.metrics.add_evaluation(steps, mean);
        if steps == run.progress.steps {
            run.metrics.set_strength(mean as f32, steps);
            self.add_row();
        }
    }

    /// Makes its `budget` schedules last for `steps`.
    pub(crate) fn set_budget(&mut self, steps: u64) -> Result<(), SettingsError> {
        self.run_mut().config.apply(&format!("steps = {steps}\ngames = 0"), "the budget")
    }

    pub(crate) fn add_demonstrations(&mut self, more: Demonstrations) {
        if !self.run_mut().demonstrations.append(more) {
            self.warn_once("There is no room for more demonstrations, so new ones are not kept.".into());
        }
    }

    /// Adds a row to the metrics for the present moment.
    pub(crate) fn add_row(&mut self) {
        let (Progress { steps, games, updates }, loss) = (self.run.progress, self.loss());
        let (exploration, learning_rate) = (self.exploration(), self.settings.learning_rate);
        self.run.metrics.add_row(Row { steps, games, updates, loss, exploration, learning_rate, ..default() });
    }

    /// The games that its learner wants played by networks of its choice.
    pub(crate) fn trials(&self) -> Vec<Trial> {
        self.learner.as_ref().map(|learner| learner.trials()).unwrap_or_default()
    }

    /// Whether updates are still due from the last tick.
    pub(crate) fn is_behind(&self) -> bool {
        self.learner.as_ref().is_some_and(|learner| learner.is_behind())
    }

    pub(crate) fn warn_once(&mut self, warning: String) {
        /// Tests play copies of a policy, which meet the same faults.
        static PRINTED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
        let warning = if self.name.is_empty() { warning } else { format!("{}: {warning}", self.name) };
        if self.warned.insert(warning.clone()) {
            if PRINTED.lock().unwrap_or_else(PoisonError::into_inner).insert(warning.clone()) {
                note(format_args!("warning: {warning}"));
            }
            self.notices.push(warning);
        }
    }

    /// Takes over what someone wrote into a struct of settings. A value that it cannot have is put back.
    pub(crate) fn take_edits(&mut self, edits: Vec<(&'static str, Value)>) {
        for (key, value) in edits {
            if let Err(error) = self.change(key, value) {
                self.warn_once(format!("A setting was not changed: {error}"));
            }
        }
    }

    /// Keeps `settings` at the values in force.
    pub(super) fn follow_settings(&mut self) {
        if self.settings != *self.agreed.settings() {
            self.take_edits(self.agreed.edits(&self.settings));
        }
        self.agreed.follow(&mut self.settings, &self.run.config, self.run.progress);
    }

    pub(super) fn is_learning(&self) -> bool {
        self.mode == Mode::Learn && self.learner.is_some()
    }

    /// Makes its learner and its replay, if it is to learn and has none yet.
    pub(super) fn prepare(&mut self, replay: &mut Replay) {
        if self.mode != Mode::Learn || self.learner.is_some() || self.role == Role::StandIn {
            return;
        }
        let (settings, run) = (&self.settings, &self.run);
        if settings.learner == LearnerKind::Evolution {
            self.learner =
                Some(Box::new(Evolution::new(run.learned.clone(), settings, run.progress.updates, run.began_trained)));
            return;
        }
        let threads = if let Role::Trainer { threads } = self.role { threads } else { 1 };
        self.learner = Some(Box::new(QLearner::new(run.learned.clone(), settings.seed, run.progress.steps, threads)));
        *replay = Replay::new(settings.replay, settings.arenas, &run.interface);
        // Updates from the first few steps alone would undo what it knows.
        let experience =
            if run.began_trained { usize::MAX } else { usize::try_from(run.progress.steps).unwrap_or(usize::MAX) };
        self.refill = settings.replay.min(LONGEST_REFILL * settings.arenas).min(experience);
    }

    /// Gives a game that is beginning to the network that its learner wants tried next.
    pub(super) fn cast(&mut self, game: &mut GameSoFar) {
        if self.is_learning() && self.role == Role::App {
            // A trial whose agent left without an ending is given out again.
            if self.waiting_trials.is_empty() {
                self.waiting_trials = self.trials();
            }
            (game.player, game.trial) = self.waiting_trials.pop().map(|trial| (trial.values, trial.number)).unzip();
        }
    }

    /// Its learner, and what that is to know of `steps` steps and of `games`.
    pub(super) fn turn<'a>(
        &'a mut self,
        replay: &'a Replay,
        steps: u64,
        games: &'a [Played],
    ) -> Option<(&'a mut dyn Learner, Turn<'a>)> {
        let turn = Turn {
            values: &mut self.values,
            progress: &mut self.run.progress,
            settings: &self.settings,
            judged_by: self.run.interface.judged_by,
            replay,
            demonstrations: &self.run.demonstrations,
            steps,
            games,
            watched: self.watched,
        };
        Some((self.learner.as_deref_mut()?, turn))
    }

    /// Counts `steps` more steps and these `games`, learns what is due, and measures.
    pub(super) fn learn(&mut self, replay: &Replay, steps: u64, games: &[Played]) {
        let progress = &mut self.run_mut().progress;
        progress.steps += steps;
        progress.games += games.len() as u64;
        let (updates, recoveries) = (progress.updates, self.recoveries());
        if let Some((learner, mut turn)) = self.turn(replay, steps, games) {
            learner.learn(&mut turn);
        }
        if self.recoveries() > recoveries {
            self.warn_once(RECOVERED.into());
        }

        let (steps, judged_by) = (self.run.progress.steps, self.run.interface.judged_by);
        games.iter().for_each(|game| self.run.metrics.add_game(game, judged_by, self.run_settings.mean_over, steps));
        if let Some(strength) =
            self.figures().and_then(|figures| figures.strength).filter(|_| self.run.progress.updates > updates)
        {
            self.run.metrics.set_strength(strength, steps);
            self.waiting_trials.clear();
        }
        if self.run.metrics.is_row_due(steps) {
            self.add_row();
        }
    }

    fn figures(&self) -> Option<&Figures> {
        self.learner.as_ref().map(|learner| learner.figures())
    }

    fn change(&mut self, key: &str, value: Value) -> Result<(), SettingsError> {
        let key = self.run.config.set_live(key, value)?;
        self.run_mut().metrics.mark_change(key);
        Ok(())
    }

    fn save_by(&mut self, how: impl FnOnce(&mut Saver, &Checkpoint) -> Result<()>) -> Result<()> {
        let Some(mut saver) = self.saver.take() else { return Ok(()) };
        self.follow_settings();
        let saved = how(&mut saver, self.checkpoint());
        self.unsaved = saver.trouble.is_some();
        saver.take_notices().into_iter().for_each(|notice| self.warn_once(notice));
        self.saver = Some(saver);
        saved
    }
}

const RECOVERED: &str =
    "The values stopped being finite, so the last good weights are back. A lower learning rate or discount may help.";

/// Some ways of quitting, as Cmd+Q on macOS, only drop the world.
impl Drop for Policy {
    fn drop(&mut self) {
        if !std::thread::panicking()
            && let Err(error) = self.save_for_good()
        {
            note(format_args!("error: {error:#}"));
        }
    }
}
