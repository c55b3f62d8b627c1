//! Trains the policies of an ordinary app, with no window and at full speed.

use anyhow::{Result, ensure};
use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};

use super::terminal::{StopRequests, progress_bar, status};
use super::trainer::MOST_IDLE_TICKS;
use crate::agent::{Actions, Best, Mode, Policies, Policy, Values};
use crate::platform::note;

/// How many times in a run each policy is tested.
const TESTS: u64 = 10;

/// The last test may take this many times as long as the others.
const LAST_TEST: u64 = 2;

/// Runs `app` as fast as it goes, one fixed tick a frame, until each policy that is learning has
/// made `steps` steps in all, and leaves each playing the best values that it had. With a
/// [`SavePlugin`](super::SavePlugin), those are its `best.safetensors`. Ctrl-C saves and stops.
///
/// Give it your game's rules and agents, without `DefaultPlugins` or anything that draws. It adds
/// the clock. Now and then it lets each policy play greedily, to tell which values are best.
pub fn train(app: &mut App, steps: u64) -> Result<()> {
    ensure!(app.world().contains_resource::<Policies>(), "there is nothing to train: add an AgentPlugin");
    let stop = StopRequests::listen()?;
    start(app);
    let is_learning = |number: &usize| app.world().resource::<Policies>()[*number].mode == Mode::Learn;
    let learners: Vec<usize> = (0..app.world().resource::<Policies>().iter().len()).filter(is_learning).collect();
    ensure!(!learners.is_empty(), "there is nothing to train: no policy is in Mode::Learn");
    for &number in &learners {
        policy(app, number).set_budget(steps)?;
    }

    let bar = progress_bar(steps);
    let mut training = Training { app, stop, learners };
    for test in 1..=TESTS {
        let ticks = training.learn_until(steps * test / TESTS, |slowest| {
            bar.set_position(slowest.progress().steps);
            bar.set_message(format!("{} {}", slowest.name(), status(slowest)));
        })?;
        training.test_each(ticks, test == TESTS);
    }
    bar.finish_and_clear();
    training.finish()
}

fn start(app: &mut App) {
    if !app.is_plugin_added::<TimePlugin>() {
        app.add_plugins((TaskPoolPlugin::default(), TimePlugin));
    }
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app.finish();
    app.cleanup();
    // Handing systems this small to other threads takes longer than running them.
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    app.update();
}

fn policy(app: &mut App, number: usize) -> &mut Policy {
    &mut app.world_mut().resource_mut::<Policies>().into_inner()[number]
}

struct Training<'a> {
    app: &'a mut App,
    stop: StopRequests,
    /// The numbers of the policies that learn.
    learners: Vec<usize>,
}

impl Training<'_> {
    /// Runs until the slowest policy has made `steps`. Returns how many ticks that took.
    fn learn_until(&mut self, steps: u64, show: impl Fn(&Policy)) -> Result<u64> {
        let (mut ticks, mut idle, mut last) = (0, 0, 0);
        loop {
            let policies = self.app.world().resource::<Policies>();
            let learners = self.learners.iter().map(|&number| &policies[number]);
            let Some(slowest) = learners.min_by_key(|policy| policy.progress().steps) else { return Ok(ticks) };
            let now = slowest.progress().steps;
            if now >= steps || self.stop.is_raised() {
                return Ok(ticks);
            }
            idle = if now == std::mem::replace(&mut last, now) && !slowest.is_refilling() { idle + 1 } else { 0 };
            ensure!(
                idle < MOST_IDLE_TICKS,
                "the policy {:?} makes no steps: spawn its agents, and write their rows in `FixedUpdate`",
                slowest.name()
            );
            if ticks % 1024 == 0 {
                show(slowest);
            }
            self.app.update();
            ticks += 1;
        }
    }

    /// Tests each policy's newest values, for a share of the `ticks` that they took to learn.
    fn test_each(&mut self, ticks: u64, is_last: bool) {
        self.set_modes(Mode::Play);
        for number in self.learners.clone() {
            let policy = policy(self.app, number);
            let most = (ticks as f32 * policy.run_settings.eval_share) as u64 * if is_last { 5 * LAST_TEST } else { 5 };
            let (acting, newest) = (policy.values().clone(), policy.checkpoint().learned.steadiest());
            let steps = policy.progress().steps;
            policy.add_row();
            // The other policies have learned since the best was tested, so its mean no longer holds.
            let stale = policy.run.best.take_if(|_| is_last).map(|best| best.values);
            for (values, is_newest) in stale.map(|best| (best, false)).into_iter().chain([(newest, true)]) {
                let mean = self.test(number, &values, most);
                let policy = self::policy(self.app, number);
                match mean {
                    Some(mean) => policy.consider(values, mean),
                    // No game ends, so nothing speaks against what has learned longest.
                    None if is_newest && !self.stop.is_raised() => policy.run_mut().best = None,
                    None if !is_newest => policy.run_mut().best = Some(Best { values, mean: None }),
                    None => {}
                }
                mean.filter(|_| is_newest).into_iter().for_each(|mean| policy.note_test(steps, mean));
            }
            self::policy(self.app, number).values = acting;
        }
        self.set_modes(Mode::Learn);
    }

    /// The mean of the games that `values` play from start to end, within `most` ticks.
    fn test(&mut self, number: usize, values: &Values, most: u64) -> Option<f64> {
        let policy = policy(self.app, number);
        policy.values = values.clone();
        let (wanted, judged_by) = (policy.run_settings.eval_games, policy.interface().judged_by);
        // Each agent's first ending is that of a game which other values began.
        let mut midway = self.app.world().resource::<Actions>().in_games(number);
        let mut results = Vec::new();
        for _ in (0..most).take_while(|_| !self.stop.is_raised()) {
            self.app.update();
            for game in self.app.world().resource::<Actions>().endings_of(number) {
                if let (false, Some(score)) = (midway.remove(&game.game_over.arena), game.game_over.score) {
                    results.push(judged_by.of(score.into(), game.total_reward));
                }
            }
            if results.len() >= wanted {
                break;
            }
        }
        (!results.is_empty()).then(|| results.iter().sum::<f64>() / results.len() as f64)
    }

    fn set_modes(&mut self, mode: Mode) {
        self.learners.iter().for_each(|&number| policy(self.app, number).mode = mode);
    }

    fn finish(mut self) -> Result<()> {
        self.set_modes(Mode::Play);
        let mut saved = Ok(());
        for &number in &self.learners {
            let policy = policy(self.app, number);
            policy.values = policy.best_so_far();
            if policy.run.best.is_none() {
                policy.run_mut().best = Some(Best { values: policy.values.clone(), mean: None });
            }
            saved = policy.save_for_good().and(saved);
            note(format!("{} {}", policy.name(), status(policy)).trim_start());
        }
        ensure!(!self.stop.is_raised(), "training was stopped early");
        saved
    }
}
