//! The one schedule that the window, training and evaluation all run, and its parts in order.

use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;

/// Advances every arena by one tick. Its systems read neither the clock nor the input devices.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tick;

/// The parts of a [`Tick`], in order. A game's rules go in `Move`, `Collide` and `Score`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TickSet {
    /// The player writes each arena's [`Control`](super::Control).
    Decide,
    /// Pieces move.
    Move,
    /// Pieces meet.
    Collide,
    /// Points, rewards and endings are given.
    Score,
    /// Rewards are summed, and the [`Observe`] schedule runs.
    Observe,
    /// Finished steps go into the replay.
    Record,
    /// The values are updated.
    Learn,
    /// Ended games start again, and are observed.
    Reset,
}

/// The schedule for a game's sensors. It runs after each tick's rules, and after a game starts.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Observe;
