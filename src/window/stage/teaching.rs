//! "Learn from me": a person's moves on the stage go to the trainer as demonstrations.

use bevy::prelude::*;

use super::requests::{HandOver, ShowAgent};
use super::state::{Performer, Script, WhoPlays};
use crate::agent::{Actions, Fit, Policies};
use crate::arena::{Arena, Control, Player, Tick, TickSet};
use crate::window::look::Steer;
use crate::window::runs::{Instruct, Instruction};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Teaching>().add_observer(teach).add_systems(FixedPostUpdate, send_demonstrations);
}

pub(super) fn add_to_tick(app: &mut App) {
    app.add_systems(Tick, demonstrate.in_set(TickSet::Decide).after(Steer));
}

/// Whether the agent learns from the person's moves.
#[derive(Resource, Default)]
pub struct Teaching(pub bool);

/// Begin teaching, by taking the game over, or end it.
#[derive(Event)]
pub struct Teach(pub bool);

fn teach(
    teach: On<Teach>,
    who: Res<WhoPlays>,
    performer: Res<Performer>,
    mut teaching: ResMut<Teaching>,
    mut commands: Commands,
) {
    teaching.0 = teach.0;
    let is_of_the_run = !matches!(*performer, Performer::Model(..));
    if teach.0 && (who.0 == Player::Agent || !is_of_the_run) {
        commands.trigger(ShowAgent(Performer::Learner));
        commands.trigger(HandOver);
    }
}

/// Another model's sensors need not be the run's, so nothing is shown through one.
fn demonstrate(
    arena: Single<(&Arena, &Control)>,
    (teaching, who, script, performer): (Res<Teaching>, Res<WhoPlays>, Res<Script>, Res<Performer>),
    mut actions: ResMut<Actions>,
) {
    let (arena, control) = *arena;
    if teaching.0 && who.0 == Player::Person && script.0.is_none() && !matches!(*performer, Performer::Model(..)) {
        actions.demonstrate(
            arena.index,
            control.action,
            if control.pointer.is_some() { Fit::Nearest } else { Fit::Exact },
        );
    }
}

fn send_demonstrations(mut policies: ResMut<Policies>, mut commands: Commands) {
    let shown = &mut policies[0].run.demonstrations;
    if !shown.is_empty() {
        commands.trigger(Instruct(Instruction::Demonstrate(std::mem::take(shown))));
    }
}
