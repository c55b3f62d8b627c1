//! How many ticks a second the stage plays.

use std::ops::RangeInclusive;
use std::time::Duration;

use bevy::prelude::*;

use super::state::{LastGame, WhoPlays};
use crate::agent::Ending;
use crate::arena::{Arena, Player};
use crate::window::look::{Leader, Look};
use crate::window::preferences::Preferences;
use crate::window::runs::{Locked, OnStage, Run};

pub(super) fn plugin(app: &mut App) {
    // A frame longer than this, as after the computer sleeps, is not made up for.
    app.insert_resource(Time::<Virtual>::from_max_delta(Duration::from_millis(100))).add_systems(Update, set_rate);
}

/// The slowest and the fastest stage.
pub const RATES: RangeInclusive<f32> = 1.0..=6000.0;

/// Left to itself, an agent's game plays at its usual rate for this many seconds, and from then on
/// so fast that all its ticks so far would take this long. A game of 50,000 ticks takes under a minute.
const UNHURRIED: f32 = 7.0;

/// After a long game that was lost, the next goes so fast that it would get as far in this many seconds.
const SECOND_TRY: f32 = 20.0;

/// The rate of an agent's game that has lasted so many ticks, if nobody has chosen one.
fn rising_rate(look: &Look, ticks: u64, last: &LastGame) -> f32 {
    let lost = last.0.as_ref().filter(|game| matches!(game.ending, Some(Ending::Lost(_))));
    let second_try = lost.map_or(0.0, |game| game.moves.len() as f32 / SECOND_TRY);
    (ticks as f32 / UNHURRIED).max(second_try).max(look.agent_rate).min(*RATES.end())
}

fn set_rate(
    run: Single<(&Run, Has<Locked>), With<OnStage>>,
    arena: Single<&Arena, With<Leader>>,
    who: Res<WhoPlays>,
    last: Res<LastGame>,
    preferences: Res<Preferences>,
    mut fixed: ResMut<Time<Fixed>>,
) {
    let (run, locked) = *run;
    let chosen = preferences.of(run.game.name).rate(who.0).filter(|rate| RATES.contains(rate));
    let rate = chosen.unwrap_or(match who.0 {
        Player::Person => run.look.person_rate,
        Player::Agent if locked => run.look.agent_rate,
        Player::Agent => rising_rate(&run.look, arena.ticks, &last),
    });
    let timestep = Duration::from_secs_f32(rate.max(*RATES.start()).recip());
    if fixed.timestep() != timestep {
        // Time saved up toward a slow tick would otherwise pay for a burst of fast ones.
        let excess = fixed.overstep().saturating_sub(timestep);
        fixed.discard_overstep(excess);
        fixed.set_timestep(timestep);
    }
}
