//! The agent on the stage. It comes from `AgentPlugin`, and stands in for the one being trained.

use bevy::prelude::*;

use super::state::{Performer, WhoPlays};
use crate::agent::{Actions, GameOver, Mode, Policies, Reward};
use crate::arena::{Arena, Observe};
use crate::network::Values;
use crate::settings::Scope;
use crate::training::Setup;
use crate::window::report::Report;
use crate::window::runs::{Hear, OnStage, Run, Training, Wanted};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(First, keep_up.after(Hear));
}

/// The network that plays an arena of a flock, in place of the performer.
#[derive(Component)]
pub struct Member(pub Values);

impl Performer {
    fn values<'a>(&'a self, report: &'a Report, training: &'a Training) -> &'a Values {
        match (self, &training.best) {
            (Self::Model(_, setup), _) => setup.values(),
            (Self::Best, Some(best)) => best,
            (Self::Learner | Self::Best, _) => &report.values,
        }
    }
}

/// Gives the arenas on the stage to the performer, whose sensors may be other ones than the last's.
pub fn cast(world: &mut World) -> Result {
    let arenas = world.query::<&Arena>().iter(world).map(|arena| arena.index + 1).max().unwrap_or(1);
    let (run, report, training) = world.query_filtered::<(&Run, &Report, &Training), With<OnStage>>().single(world)?;
    let (game, performer, mut config) = (run.game, world.resource::<Performer>(), report.config.clone());
    if let Performer::Model(_, setup) = performer {
        config.adopt_model_settings(setup.config());
    }
    let (values, progress) = (performer.values(report, training).clone(), report.progress);
    // Only the learner explores.
    let mode = if matches!(performer, Performer::Learner) { Mode::Learn } else { Mode::Play };

    world.resource_mut::<Messages<Reward>>().clear();
    world.resource_mut::<Messages<GameOver>>().clear();
    Setup { game, config, values, trained: true }.player(arenas, mode).replace_in(world);
    world.resource_mut::<Policies>()[0].run.progress = progress;
    game.install(world);
    let player = world.resource::<WhoPlays>().0;
    world.query::<&mut Arena>().iter_mut(world).for_each(|mut arena| arena.player = player);
    Ok(())
}

/// Like [`cast`], for a game that is under way.
pub fn recast(world: &mut World) -> Result {
    cast(world)?;
    world.run_schedule(Observe);
    Ok(())
}

/// Lets each member of a flock play its own arena, for the game that has just started.
pub fn lend_networks(members: Query<(&Arena, &Member)>, mut actions: ResMut<Actions>) {
    for (arena, Member(values)) in &members {
        actions.lend(arena.index, values.clone());
    }
}

/// Keeps the stand-in at the newest values and live settings.
fn keep_up(
    run: Single<(&Report, &Training), With<OnStage>>,
    performer: Res<Performer>,
    mut policies: ResMut<Policies>,
    mut wanted: ResMut<Wanted>,
) {
    let ((report, training), policy) = (*run, &mut policies[0]);
    policy.values = performer.values(report, training).clone();
    policy.run.progress = report.progress;
    policy.run.config.adopt(&report.config, |key| key.scope == Scope::Live);
    wanted.best = matches!(*performer, Performer::Best);
}
