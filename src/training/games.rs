//! A list of greedy games, played a little at a time on any number of threads.
//!
//! Tests, evaluations and evolution's trials are all such lists. Every game is played to its end:
//! the first to finish are the short ones.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use bevy::platform::time::Instant;
use bevy::prelude::*;

use super::setup::Setup;
use crate::agent::{Actions, AgentSettings, Ending, Mode, Played, Values};
use crate::arena::{Arena, Observe, headless_world, run_tick, start_game};
use crate::platform::side_by_side;
use crate::random::Stream;
use crate::settings::Settings;

/// Games played side by side on one thread: enough to fill the network's tiles.
const ARENAS: usize = 48;

/// How long [`Games::play`] keeps its caller.
const SLICE: Duration = Duration::from_millis(10);

/// How one game went.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    /// The final score.
    pub score: u32,
    /// The sum of its rewards: its return.
    pub total_reward: f64,
    /// How it ended.
    pub ending: Ending,
    /// How long it lasted.
    pub ticks: u64,
}

/// The seed of the game with this number, and who plays it if not the setup's values.
type Deal = dyn Fn(usize) -> (u64, Option<Values>) + Send + Sync;

/// A game's result does not depend on which thread plays it, or beside which others.
pub(super) struct Games {
    fields: Vec<Field>,
}

/// One thread's world.
struct Field {
    world: World,
    deal: Arc<Deal>,
    /// The number of the next game, which all fields share, and the number to stop at.
    next: Arc<AtomicUsize>,
    end: usize,
    /// Each arena that is playing: its entity, and the number of its game.
    arenas: Vec<Option<(Entity, usize)>>,
    playing: usize,
    results: Vec<(usize, Outcome, Played)>,
    /// Ticks played, summed over the arenas.
    cost: u64,
}

impl Games {
    /// The games with these `numbers` in one of the run's streams of seeds.
    pub fn on(stream: Stream, setup: &Setup, numbers: Range<usize>, threads: usize) -> Self {
        let seed = AgentSettings::read(&setup.config, default()).seed;
        Self::new(setup, numbers, threads, Arc::new(move |number| (stream.seed(seed, number as u64), None)))
    }

    pub fn new(setup: &Setup, numbers: Range<usize>, threads: usize, deal: Arc<Deal>) -> Self {
        let threads = threads.clamp(1, numbers.len().max(1));
        let arenas = numbers.len().div_ceil(threads).clamp(1, ARENAS);
        let next = Arc::new(AtomicUsize::new(numbers.start));
        let field = |_| {
            let mut world = headless_world(&setup.game, setup.player(arenas, Mode::Play));
            let arenas: Vec<_> = (0..arenas).map(|index| Some((world.spawn(Arena::new(index)).id(), 0))).collect();
            let (deal, next, playing) = (deal.clone(), next.clone(), arenas.len());
            let mut field =
                Field { world, deal, next, end: numbers.end, arenas, playing, results: Vec::new(), cost: 0 };
            (0..playing).for_each(|index| field.start_next(index));
            field.world.run_schedule(Observe);
            field
        };
        Self { fields: (0..threads).map(field).collect() }
    }

    pub fn is_done(&self) -> bool {
        self.fields.iter().all(|field| field.playing == 0)
    }

    /// Plays on all threads for a moment.
    pub fn play(&mut self) {
        let began = Instant::now();
        side_by_side(&mut self.fields, |field| {
            while field.playing > 0 && began.elapsed() < SLICE {
                (0..8).for_each(|_| field.tick());
            }
        });
    }

    /// Plays on this thread until all the games' ticks add up to `cost`. Unlike time, that is the
    /// same on a busy machine.
    pub fn play_up_to(&mut self, cost: u64) {
        for field in &mut self.fields {
            while field.playing > 0 && field.cost < cost {
                field.tick();
            }
        }
    }

    /// How many games have ended.
    pub fn finished(&self) -> usize {
        self.fields.iter().map(|field| field.results.len()).sum()
    }

    /// The points of all games, the running ones included.
    pub fn points_so_far(&self) -> u64 {
        let points = |field: &Field| {
            let running = field.arenas.iter().flatten().filter_map(|&(entity, _)| field.world.get::<Arena>(entity));
            let scores =
                running.map(|arena| arena.score).chain(field.results.iter().map(|(_, outcome, _)| outcome.score));
            scores.map(u64::from).sum::<u64>()
        };
        self.fields.iter().map(points).sum()
    }

    /// The games that have ended, in the order of their numbers.
    pub fn results(&self) -> impl Iterator<Item = (Outcome, Played)> {
        let mut results: Vec<_> = self.fields.iter().flat_map(|field| &field.results).collect();
        results.sort_by_key(|&&(number, ..)| number);
        results.into_iter().map(|&(_, outcome, played)| (outcome, played))
    }
}

impl Field {
    fn tick(&mut self) {
        if self.playing == 0 {
            return;
        }
        run_tick(&mut self.world);
        self.cost += self.playing as u64;
        let ended: Vec<Played> = self.world.resource::<Actions>().endings().copied().collect();
        for &played in &ended {
            let index = played.game_over.arena;
            let Some((entity, number)) = self.arenas[index] else { continue };
            let Arena { score, ticks, .. } = *self.world.get(entity).expect("a game ends in an arena");
            let outcome = Outcome { score, total_reward: played.total_reward, ending: played.game_over.ending, ticks };
            self.results.push((number, outcome, played));
            self.start_next(index);
        }
        if !ended.is_empty() {
            self.world.run_schedule(Observe);
        }
    }

    /// Gives an arena the next game, or takes it away.
    fn start_next(&mut self, index: usize) {
        let Some((entity, _)) = self.arenas[index].take() else { return };
        let number = self.next.fetch_add(1, Ordering::Relaxed);
        if number >= self.end {
            self.world.despawn(entity);
            self.playing -= 1;
            return;
        }
        let (seed, player) = (self.deal)(number);
        start_game(&mut self.world, entity, seed);
        if let Some(player) = player {
            self.world.resource_mut::<Actions>().lend(index, player);
        }
        self.arenas[index] = Some((entity, number));
    }
}
