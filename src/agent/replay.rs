//! The replay resource: the latest steps of each arena, kept raw.
//!
//! Returns are summed when a step is sampled, so a new discount or lookahead acts at once.

use bevy::prelude::*;
use rand::RngExt;

use super::Ending;
use super::random::Random;
use super::steps::Step;

/// A reward discounted below this no longer changes an `f32` return.
const NEGLIGIBLE: f32 = 1e-7;

/// Draws allowed for each step of a batch, when most steps are marked as not to be sampled.
const DRAWS_PER_STEP: usize = 16;

/// One ring of steps for each arena. A slot holds a position and the step taken from it, so the
/// position after a step is in the next slot.
#[derive(Resource)]
pub(crate) struct Replay {
    width: usize,
    ring: usize,
    rows: Vec<f32>,
    slots: Vec<Slot>,
    cursors: Vec<Cursor>,
}

/// Where an arena is in its ring.
#[derive(Clone, Copy)]
struct Cursor {
    /// The slot of the present position, whose step is still to come.
    present: usize,
    /// How many slots before it are filled.
    filled: u32,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    reward: f32,
    action: u8,
    sampled: bool,
    then: Then,
}

/// What follows a step.
#[derive(Clone, Copy, Default, PartialEq)]
enum Then {
    /// The game goes on in the next slot.
    #[default]
    More,
    /// The next slot has the position but no step from it: the game was cut.
    Unknown,
    /// The game was won or lost.
    Nothing,
}

/// Steps to learn from. The goal for step `i` is `returns[i] + discounts[i] * value(later[i])`.
#[derive(Default)]
pub(crate) struct Batch {
    /// The positions, a row each.
    pub rows: Vec<f32>,
    pub actions: Vec<usize>,
    /// The discounted sum of the real rewards that followed.
    pub returns: Vec<f32>,
    /// The position where that sum stops.
    pub later: Vec<f32>,
    /// What a reward at that position is worth; 0 after a win or a loss.
    pub discounts: Vec<f32>,
    /// The slots of the steps.
    picks: Vec<usize>,
}

/// How rewards are summed into a return.
#[derive(Clone, Copy)]
pub(crate) struct Horizon {
    pub gamma: f32,
    pub lookahead: usize,
}

impl Replay {
    pub fn new(capacity: usize, arenas: usize, width: usize) -> Self {
        // One more than the steps kept, for the position after the newest.
        let ring = capacity.div_ceil(arenas).max(2) + 1;
        Self {
            width,
            ring,
            rows: vec![0.0; arenas * ring * width],
            slots: vec![Slot::default(); arenas * ring],
            cursors: (0..arenas).map(|arena| Cursor { present: arena * ring, filled: 0 }).collect(),
        }
    }

    /// Remembers a finished step that led to the position `now`, and returns its slot.
    pub(super) fn push(&mut self, arena: usize, step: &Step, now: &[f32]) -> usize {
        let slot = self.cursors[arena].present;
        let ending = step.game_over.map(|game_over| game_over.ending);
        let then = match ending {
            None => Then::More,
            Some(Ending::Cut(_)) => Then::Unknown,
            Some(Ending::Won(_) | Ending::Lost(_)) => Then::Nothing,
        };
        // The step that wins or loses is always worth learning from.
        let sampled = step.worth_learning || then == Then::Nothing;
        self.slots[slot] = Slot { reward: step.reward, action: step.action as u8, sampled, then };
        self.rows[slot * self.width..][..self.width].copy_from_slice(&step.seen);

        let next = self.advance(arena);
        self.rows[next * self.width..][..self.width].copy_from_slice(now);
        // The last position of a cut game keeps its slot, which the next game would overwrite.
        if then == Then::Unknown {
            self.advance(arena);
        }
        slot
    }

    /// Fills `batch` with up to `size` steps drawn at random.
    pub fn sample(&self, size: usize, horizon: Horizon, random: &mut Random, batch: &mut Batch) {
        let draws = (0..size * DRAWS_PER_STEP).map(|_| {
            let arena = random.random_range(0..self.cursors.len() as u32) as usize;
            // A ring fills from its start. Its present slot, like a cut game's last, is never sampled.
            arena * self.ring + random.random_range(0..=self.cursors[arena].filled) as usize
        });
        self.gather(draws, size, horizon, batch);
    }

    /// Fills `batch` with the first `size` steps in `slots` that may be sampled.
    pub fn gather(
        &self,
        mut slots: impl ExactSizeIterator<Item = usize>,
        size: usize,
        horizon: Horizon,
        batch: &mut Batch,
    ) {
        let Batch { rows, actions, returns, later, discounts, picks } = batch;
        picks.resize(size.min(slots.len()), 0);
        // With no branch on a slot, the processor can wait for many cache misses at once.
        let mut kept = 0;
        while kept < picks.len()
            && let Some(slot) = slots.next()
        {
            picks[kept] = slot;
            kept += usize::from(self.slots[slot].sampled);
        }
        picks.truncate(kept);
        actions.clear();
        actions.extend(picks.iter().map(|&slot| usize::from(self.slots[slot].action)));
        self.copy_rows(picks, rows);

        returns.clear();
        discounts.clear();
        for slot in picks.iter_mut() {
            let (sum, discount, last) = self.sum_rewards(*slot, horizon);
            returns.push(sum);
            discounts.push(discount);
            *slot = last;
        }
        self.copy_rows(picks, later);
    }

    /// The return from `slot`, the discount where it stops, and the slot of that position.
    fn sum_rewards(&self, mut slot: usize, horizon: Horizon) -> (f32, f32, usize) {
        let arena = slot / self.ring;
        let present = self.cursors[arena].present;
        let (mut sum, mut discount) = (0.0, 1.0);
        for _ in 0..horizon.lookahead {
            let step = self.slots[slot];
            sum += discount * step.reward;
            discount *= horizon.gamma;
            if step.then == Then::Nothing {
                return (sum, 0.0, slot);
            }
            slot = self.after(slot, arena);
            if step.then == Then::Unknown || slot == present || discount < NEGLIGIBLE {
                break;
            }
        }
        (sum, discount, slot)
    }

    fn copy_rows(&self, slots: &[usize], rows: &mut Vec<f32>) {
        rows.clear();
        for slot in slots {
            rows.extend_from_slice(&self.rows[slot * self.width..][..self.width]);
        }
    }

    /// Moves an arena's present on by a slot, whose old step is forgotten.
    fn advance(&mut self, arena: usize) -> usize {
        let Cursor { present, filled } = self.cursors[arena];
        let present = self.after(present, arena);
        self.cursors[arena] = Cursor { present, filled: (filled + 1).min(self.ring as u32 - 1) };
        self.slots[present] = Slot::default();
        present
    }

    fn after(&self, slot: usize, arena: usize) -> usize {
        if slot + 1 == (arena + 1) * self.ring { arena * self.ring } else { slot + 1 }
    }
}
