//! Finds the strongest of a few networks, with only as many games as it takes to tell.

use super::evaluation::play_out;
use super::games::Games;
use super::setup::Setup;
use crate::agent::Values;
use crate::platform::cores;
use crate::random::Stream;

/// The games of a round, and the most rounds.
const ROUND: usize = 16;
const ROUNDS: usize = 12;

/// A rival drops out once it is unlikely to be better than the leader by this share.
const TOLERANCE: f64 = 0.05;

/// Unlikely means this many standard errors.
const SURE: f64 = 2.0;

/// The one of `candidates` with the highest greedy mean. Of equals, the last.
pub(super) fn strongest(setup: &Setup, candidates: Vec<Values>) -> Values {
    let judged_by = (setup.game.interface)(&setup.config).judged_by;
    let mut racers: Vec<(Values, Vec<f64>)> = candidates.into_iter().map(|values| (values, Vec::new())).collect();
    for round in 0..ROUNDS {
        if racers.len() == 1 {
            break;
        }
        for (values, results) in &mut racers {
            let numbers = round * ROUND..(round + 1) * ROUND;
            let games = Games::on(Stream::Selection, &setup.with_values(values.clone()), numbers, cores());
            results.extend(play_out(games, || ()).each(judged_by));
        }
        racers.sort_by(|a, b| mean(&a.1).total_cmp(&mean(&b.1)));
        let leader = racers.remove(racers.len() - 1);
        racers.retain(|(_, results)| may_be_better(results, &leader.1));
        racers.push(leader);
    }
    racers.remove(racers.len() - 1).0
}

fn may_be_better(rival: &[f64], leader: &[f64]) -> bool {
    let squared_error = |results: &[f64]| {
        let (mean, count) = (mean(results), results.len() as f64);
        results.iter().map(|result| (result - mean).powi(2)).sum::<f64>() / (count - 1.0) / count
    };
    let error = (squared_error(rival) + squared_error(leader)).sqrt();
    mean(rival) + SURE * error > mean(leader) + TOLERANCE * mean(leader).abs()
}

fn mean(results: &[f64]) -> f64 {
    results.iter().sum::<f64>() / results.len() as f64
}
