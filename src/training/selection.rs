//! Keeps the best model, by greedy tests that are played a little at a time as training goes.

use super::evaluation::Evaluation;
use super::games::Games;
use super::setup::Setup;
use crate::agent::{LearnerKind, Policy, Values};
use crate::arena::Cabinet;
use crate::network::Measure;
use crate::random::Stream;

/// A test starts when the steps have grown by this fraction, if the last one is paid for.
const GROWTH: u64 = 20;

/// The steps before the first test.
const FIRST: u64 = 1000;

/// Spare weights are put by from this share of the budget on, at this interval.
const FIRST_SPARE: f64 = 0.7;
const SPARE_EVERY: f64 = 0.05;

pub(super) struct Selection {
    game: Cabinet,
    current: Option<Test>,
    next_start: u64,
    /// Good weights come and go. If the last ones win some test games but not all, these late ones
    /// are tested too, the latest first, until some do.
    spares: Vec<Values>,
    next_spare: f64,
}

struct Test {
    games: Games,
    values: Values,
    /// The run's steps when it began.
    began: u64,
    /// Whether the values were the newest then, and not a spare or a best model whose mean was unknown.
    of_newest: bool,
    /// Whether it is played at once, on all threads.
    is_final: bool,
}

impl Selection {
    pub fn new(game: Cabinet) -> Self {
        Self { game, current: None, next_start: FIRST, spares: Vec::new(), next_spare: FIRST_SPARE }
    }

    /// Plays as much as training has paid for, and starts a test when it is time.
    pub fn keep_pace(&mut self, policy: &mut Policy) {
        let steps = policy.progress().steps;
        self.current.take_if(|test| test.is_final);
        let (spent, is_averaged) = (policy.config().spent(policy.progress()), policy.settings.average > 0);
        if (self.next_spare..1.0).contains(&spent) && is_averaged && policy.settings.learner == LearnerKind::Dqn {
            self.spares.push(policy.checkpoint().learned.steadiest());
            self.next_spare = spent + SPARE_EVERY;
        }
        if self.current.is_none() && policy.run_settings.eval_games > 0 && steps >= self.next_start {
            self.current = Some(self.start(policy, None));
            self.next_start = steps + FIRST.max(steps / GROWTH);
        }
        let Some(test) = &mut self.current else { return };
        let rate = f64::from(policy.run_settings.eval_share) * f64::from(policy.settings.repeat);
        test.games.play_up_to(((steps - test.began) as f64 * rate) as u64);
        if test.games.is_done() {
            self.finish(policy);
        } else if test.of_newest && policy.interface().judged_by == Measure::Score {
            // Games of strong weights are long, but their scores so far can already beat the best.
            let at_least = test.games.points_so_far() as f64 / policy.run_settings.eval_games as f64;
            if policy.run.best.as_ref().and_then(|best| best.mean).is_some_and(|mean| at_least > mean) {
                policy.consider(test.values.clone(), at_least);
                policy.run.best_is_midway = true;
            }
        }
    }

    /// Whether the newest values have been tested, or never will be.
    pub fn is_concluded(&self, policy: &Policy) -> bool {
        policy.run_settings.eval_games == 0 || (is_newest_tested(policy) && self.spares.is_empty())
    }

    /// Plays a moment of the test of the newest values, after one in progress that is leading.
    pub fn conclude(&mut self, policy: &mut Policy, threads: usize) {
        let test = self
            .current
            .take()
            .filter(|test| test.is_final || policy.run.best_is_midway)
            .unwrap_or_else(|| self.start(policy, Some(threads)));
        let test = self.current.insert(test);
        test.games.play();
        if test.games.is_done() {
            self.finish(policy);
        }
    }

    fn start(&mut self, policy: &mut Policy, at_once_on: Option<usize>) -> Test {
        let untested = policy
            .run
            .best
            .as_ref()
            .filter(|best| best.mean.is_none() || policy.run.best_is_midway)
            .map(|best| best.values.clone());
        let untested = untested.or_else(|| self.spares.last().filter(|_| is_newest_tested(policy)).cloned());
        let of_newest = untested.is_none();
        let values = untested.unwrap_or_else(|| policy.checkpoint().learned.steadiest());
        // The row that the result will be written into.
        policy.add_row();
        let setup = Setup { game: self.game, config: policy.config().clone(), values: values.clone(), trained: true };
        let games = Games::on(Stream::Selection, &setup, 0..policy.run_settings.eval_games, at_once_on.unwrap_or(1));
        Test { games, values, began: policy.progress().steps, of_newest, is_final: at_once_on.is_some() }
    }

    fn finish(&mut self, policy: &mut Policy) {
        let Some(test) = self.current.take() else { return };
        let evaluation = Evaluation::of(&test.games);
        let mean = evaluation.mean_of(policy.interface().judged_by);
        if is_newest_tested(policy) {
            self.spares.pop();
        }
        policy.consider(test.values, mean);
        policy.run.best_is_midway = false;
        if test.of_newest {
            policy.note_test(test.began, mean);
        }
        let wins = evaluation.win_rate();
        if is_newest_tested(policy) && (wins == 1.0 || (wins == 0.0 && test.of_newest)) {
            self.spares.clear();
        }
    }
}

fn is_newest_tested(policy: &Policy) -> bool {
    policy.run.tested_at == Some(policy.progress().steps)
}

#[cfg(test)]
mod tests {
    use crate::agent::Best;
    use crate::arena::Cabinet;
    use crate::games::snake::Snake;
    use crate::training::{Request, Run, Setup, Trainer};

    #[test]
    fn a_best_whose_test_was_stopped_midway_is_tested_whole_before_weaker_weights_meet_it() {
        let (game, folder) = (Cabinet::of::<Snake>(), tempfile::tempdir().unwrap());
        let request = Request { assignments: vec!["board=[6,6]".into()], ..Request::default() };
        let mut run = Run::new(&Setup::new(game, &request).unwrap());
        let strong = Setup::bundled(game, &request).unwrap().values;
        (run.start.best, run.start.best_is_midway) = (Some(Best { values: strong, mean: Some(0.0) }), true);
        run.create(folder.path()).unwrap();
        drop(run);

        let mut trainer = Trainer::resume(game, folder.path(), &Request::default(), 1).unwrap();
        trainer.conclude();
        assert!(trainer.policy().run.best.as_ref().unwrap().mean > Some(30.0));
    }
}
