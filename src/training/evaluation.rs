//! Greedy play on fixed seeds. Every game is played to its end: the first to finish are the short ones.

use std::iter::StepBy;
use std::ops::Range;

use bevy::prelude::*;

use super::Setup;
use crate::agent::{Actions, Ending, Stream};
use crate::arena::{Arena, Observe, headless_app, start_game};

/// Games played side by side: enough to fill the network's tiles.
const ARENAS: usize = 48;

/// How one game went.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    /// The final score.
    pub score: u32,
    /// How it ended.
    pub ending: Ending,
    /// How long it lasted.
    pub ticks: u64,
}

/// The outcomes of an evaluation's games, in the order of their seeds.
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation(pub Vec<Outcome>);

impl Evaluation {
    /// The mean score.
    pub fn mean(&self) -> f64 {
        self.0.iter().map(|game| f64::from(game.score)).sum::<f64>() / self.0.len() as f64
    }

    /// The share of the games that were won.
    pub fn win_rate(&self) -> f64 {
        self.wins().count() as f64 / self.0.len() as f64
    }

    /// The median length of the games that were won.
    pub fn median_ticks_to_win(&self) -> Option<f64> {
        let mut ticks: Vec<u64> = self.wins().map(|game| game.ticks).collect();
        ticks.sort_unstable();
        let last = ticks.len().checked_sub(1)?;
        Some((ticks[last / 2] + ticks[last.div_ceil(2)]) as f64 / 2.0)
    }

    fn wins(&self) -> impl Iterator<Item = &Outcome> {
        self.0.iter().filter(|game| matches!(game.ending, Ending::Won(_)))
    }
}

/// Plays `games` greedy games on seeds that neither training nor the choice of a best model uses.
/// The result does not depend on `threads`. `finished` is called after each game.
pub fn evaluate(setup: &Setup, games: usize, threads: usize, finished: impl Fn() + Sync) -> Evaluation {
    evaluate_on(Stream::Test, setup, games, threads, finished)
}

pub(super) fn evaluate_on(
    stream: Stream,
    setup: &Setup,
    games: usize,
    threads: usize,
    finished: impl Fn() + Sync,
) -> Evaluation {
    let threads = threads.clamp(1, games.max(1));
    let play = |first: usize| {
        let mut evaluator = Evaluator::new(setup, stream, (first..games).step_by(threads));
        while !evaluator.is_done() {
            (0..evaluator.tick()).for_each(|_| finished());
        }
        evaluator.outcomes
    };
    let outcomes = std::thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|first| scope.spawn(move || play(first))).collect();
        let mut outcomes = play(0);
        outcomes.extend(others.into_iter().flat_map(|thread| thread.join().expect("a game's rules panicked")));
        outcomes
    });
    in_order(outcomes)
}

fn in_order(mut outcomes: Vec<(usize, Outcome)>) -> Evaluation {
    outcomes.sort_by_key(|&(game, _)| game);
    Evaluation(outcomes.into_iter().map(|(_, outcome)| outcome).collect())
}

/// An evaluation in progress, in a world of its own.
pub(super) struct Evaluator {
    app: App,
    stream: Stream,
    seed: u64,
    waiting: StepBy<Range<usize>>,
    /// Each arena's entity, and the number of the game in it.
    arenas: Vec<(Entity, usize)>,
    playing: usize,
    outcomes: Vec<(usize, Outcome)>,
    /// Ticks played, summed over the arenas.
    pub cost: u64,
}

impl Evaluator {
    pub fn new(setup: &Setup, stream: Stream, games: StepBy<Range<usize>>) -> Self {
        let arenas = games.len().clamp(1, ARENAS);
        let mut config = setup.config.clone();
        config.set("exploration", 0).and_then(|()| config.set("arenas", arenas as i64)).expect("both are in range");
        let seed = crate::settings::field(config.get("seed").clone());
        let mut app = headless_app(&setup.game);
        setup.game.seat(app.world_mut(), config, setup.values.clone());
        let entities = (0..arenas).map(|index| (app.world_mut().spawn(Arena::new(index)).id(), 0)).collect();
        let mut evaluator = Self {
            app,
            stream,
            seed,
            waiting: games,
            arenas: entities,
            playing: arenas,
            outcomes: Vec::new(),
            cost: 0,
        };
        (0..arenas).for_each(|index| evaluator.deal(index));
        evaluator.app.world_mut().run_schedule(Observe);
        evaluator
    }

    pub fn is_done(&self) -> bool {
        self.playing == 0
    }

    /// Plays one tick, and returns how many games it ended.
    pub fn tick(&mut self) -> usize {
        self.app.update();
        self.cost += self.playing as u64;
        let ended: Vec<_> = self.app.world().resource::<Actions>().endings().collect();
        for game_over in &ended {
            let (entity, game) = self.arenas[game_over.arena];
            let arena = self.app.world().get::<Arena>(entity).expect("a game ends in an arena");
            self.outcomes.push((game, Outcome { score: arena.score, ending: game_over.ending, ticks: arena.ticks }));
            self.deal(game_over.arena);
        }
        if !ended.is_empty() {
            self.app.world_mut().run_schedule(Observe);
        }
        ended.len()
    }

    pub fn into_evaluation(self) -> Evaluation {
        in_order(self.outcomes)
    }

    /// Gives an arena the next game, or closes it.
    fn deal(&mut self, index: usize) {
        let (world, (entity, game)) = (self.app.world_mut(), &mut self.arenas[index]);
        if let Some(next) = self.waiting.next() {
            *game = next;
            start_game(world, *entity, self.stream.seed(self.seed, next as u64));
        } else {
            world.despawn(*entity);
            world.resource_mut::<Actions>().close(index);
            self.playing -= 1;
        }
    }
}
