//! The record of one game on the stage. Its seed and its moves play the very same game again.

use bevy::prelude::*;

use crate::agent::Ending;
use crate::arena::{Control, Player};

/// How many ticks before an ending its cause is looked for.
const LOOK_BACK: usize = 300;

#[derive(Component, Clone, Default)]
pub struct Recording {
    pub seed: u64,
    pub moves: Vec<Move>,
    pub ending: Option<Ending>,
    /// The agent's value of each action before each move, move after move.
    values: Vec<f32>,
    /// Whether two have played it, or someone went back in it.
    is_shared: bool,
}

/// One tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move {
    pub control: Control,
    pub by: Chooser,
    pub reward: f32,
    /// The score after it.
    pub score: u32,
}

/// Who or what chose a move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Chooser {
    Person,
    /// The agent, by its values.
    Values,
    /// The agent, exploring.
    Chance,
}

impl Chooser {
    pub fn player(self) -> Player {
        if self == Self::Person { Player::Person } else { Player::Agent }
    }
}

/// What the values say of a lost game, each with the tick to look at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// A random move, in place of one that the agent valued more.
    RandomMove(usize),
    /// The agent's best value fell after this move: it saw the end coming from then on.
    Foreseen(usize),
    /// It valued its last move highest, and expected no harm.
    Unforeseen(usize),
}

impl Cause {
    pub fn tick(self) -> usize {
        let (Self::RandomMove(tick) | Self::Foreseen(tick) | Self::Unforeseen(tick)) = self;
        tick
    }
}

impl Recording {
    pub fn new(seed: u64) -> Self {
        Self { seed, ..default() }
    }

    pub fn push(&mut self, played: Move, values: &[f32]) {
        self.is_shared |= self.moves.last().is_some_and(|last| last.by.player() != played.by.player());
        self.moves.push(played);
        self.values.extend(values);
    }

    /// Notes what came of the latest move.
    pub fn settle(&mut self, reward: f32, score: u32, ending: Option<Ending>) {
        if let Some(played) = self.moves.last_mut() {
            (played.reward, played.score) = (reward, score);
        }
        self.ending = ending;
    }

    /// Whose best score the game counts toward.
    pub fn counts_for(&self) -> Option<Player> {
        self.moves.first().filter(|_| !self.is_shared).map(|first| first.by.player())
    }

    /// Forgets everything after the first `ticks`.
    pub fn truncate(&mut self, ticks: usize) {
        if ticks < self.moves.len() {
            self.values.truncate(ticks * self.actions());
            self.moves.truncate(ticks);
            self.ending = None;
            self.is_shared = true;
        }
    }

    /// The score after so many ticks.
    pub fn score_at(&self, ticks: usize) -> u32 {
        self.moves[..ticks].last().map_or(0, |played| played.score)
    }

    /// The values from which the move of `tick` was chosen.
    pub fn values_at(&self, tick: usize) -> &[f32] {
        &self.values[tick * self.actions()..][..self.actions()]
    }

    pub fn best_value_at(&self, tick: usize) -> f32 {
        self.values_at(tick).iter().copied().fold(f32::NEG_INFINITY, f32::max)
    }

    /// How much less than its best the agent thought of the move of `tick`.
    pub fn shortfall_at(&self, tick: usize) -> f32 {
        self.best_value_at(tick) - self.values_at(tick).get(self.moves[tick].control.action).unwrap_or(&0.0)
    }

    /// Looks for the move after which the agent's hopes fell most, and stayed down.
    pub fn cause_of_ending(&self) -> Option<Cause> {
        let last = self.moves.len().checked_sub(1)?;
        let is_slip = |tick: usize| self.moves[tick].by == Chooser::Chance && self.shortfall_at(tick) > 0.0;
        if is_slip(last) {
            return Some(Cause::RandomMove(last));
        }
        let recent = last.saturating_sub(LOOK_BACK)..last;
        let hope = recent.clone().map(|tick| self.best_value_at(tick)).fold(f32::NEG_INFINITY, f32::max);
        // The last move's true value is its reward. Had the agent come at least half-way to that?
        if self.best_value_at(last) >= hope.midpoint(self.moves[last].reward) {
            return Some(Cause::Unforeseen(last));
        }
        let (mut steepest, mut best_later) = ((0.0, None), f32::NEG_INFINITY);
        for tick in recent.rev() {
            best_later = best_later.max(self.best_value_at(tick + 1));
            let fall = self.best_value_at(tick) - best_later;
            if fall > steepest.0 {
                steepest = (fall, Some(tick));
            }
        }
        Some(match steepest.1 {
            Some(tick) if is_slip(tick) => Cause::RandomMove(tick),
            Some(tick) => Cause::Foreseen(tick),
            None => Cause::Unforeseen(last),
        })
    }

    fn actions(&self) -> usize {
        self.values.len() / self.moves.len().max(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A game of first actions, whose values are given.
    fn game(ticks: &[(Chooser, [f32; 2])]) -> Recording {
        let mut recording = Recording::new(0);
        for &(by, values) in ticks {
            recording.push(Move { control: default(), by, reward: 0.0, score: 0 }, &values);
        }
        recording
    }

    #[test]
    fn a_death_is_traced_to_the_move_after_which_the_values_stayed_down() {
        use Chooser::{Chance, Values};
        let (fine, doomed) = ((Values, [1.0, 0.5]), (Values, [-4.0, -5.0]));
        let cause = |ticks: &[_]| game(ticks).cause_of_ending();
        assert_eq!(cause(&[fine, doomed, fine, fine, doomed, doomed]), Some(Cause::Foreseen(3)));
        assert_eq!(cause(&[fine, (Chance, [-3.0, 1.0]), doomed, doomed]), Some(Cause::RandomMove(1)));
        assert_eq!(cause(&[fine, fine, (Chance, [-5.0, 1.0])]), Some(Cause::RandomMove(2)));
        assert_eq!(cause(&[fine, fine, (Chance, [1.0, 0.5])]), Some(Cause::Unforeseen(2)));
    }
}
