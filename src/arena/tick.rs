//! What a tick does in every game: gives each arena its action, observes it, and starts it again.

use bevy::ecs::message::{MessageRegistry, message_update_system};
use bevy::ecs::schedule::{LogLevel, ScheduleBuildSettings, ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;
use rand::RngExt;

use super::cabinet::Cabinet;
use super::schedules::{Observe, Tick, TickSet};
use super::state::{Arena, Control, Pieces};
use crate::agent::{Actions, AgentPlugin, AgentSystems, AgentSystemsPlugin, Observations, Random};

/// Runs [`Tick`] with the agents' systems in it. Games add their rules to it.
pub(crate) struct ArenaPlugin;

impl Plugin for ArenaPlugin {
    fn build(&self, app: &mut App) {
        use TickSet::{Collide, Decide, Learn, Move, Record, Reset, Score};
        for label in [Tick.intern(), Observe.intern()] {
            let mut schedule = Schedule::new(label);
            schedule.set_executor(SingleThreadedExecutor::new());
            app.add_schedule(schedule);
        }
        app.add_plugins(AgentSystemsPlugin(Tick.intern()))
            .configure_sets(Tick, (Decide, Move, Collide, Score, TickSet::Observe, Record, Learn, Reset).chain())
            .configure_sets(
                Tick,
                (
                    AgentSystems::Decide.in_set(Decide),
                    AgentSystems::Tally.in_set(TickSet::Observe),
                    AgentSystems::Record.in_set(Record),
                    AgentSystems::Learn.in_set(Learn),
                ),
            )
            .add_systems(
                Tick,
                (
                    take_actions.in_set(Decide).after(AgentSystems::Decide),
                    observe.in_set(TickSet::Observe).after(AgentSystems::Tally),
                    rematch.in_set(Reset),
                ),
            );
    }

    /// The window builds these schedules once for each of its games.
    fn is_unique(&self) -> bool {
        false
    }
}

/// Makes an arena start a new game when one ends, with a seed from this generator.
#[derive(Component)]
pub(crate) struct Rematch(pub Random);

/// A world with one game, one policy and no window. Unlike an `App`, it can move between threads.
pub(crate) fn headless_world(game: &Cabinet, agent: AgentPlugin) -> World {
    let mut app = App::empty();
    app.init_resource::<MessageRegistry>()
        .add_plugins((ArenaPlugin, agent))
        .add_systems(Tick, message_update_system.after(TickSet::Reset));
    (game.rules)(&mut app);
    app.configure_schedules(ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..default() });
    game.install(app.world_mut());
    std::mem::take(app.world_mut())
}

/// Plays one tick of a [`headless_world`].
pub(crate) fn run_tick(world: &mut World) {
    world.run_schedule(Tick);
    world.clear_trackers();
}

/// Clears `arena` and sets up the game that `seed` gives. Run [`Observe`] before the next tick.
pub(crate) fn start_game(world: &mut World, arena: Entity, seed: u64) {
    let start = world.resource::<Cabinet>().start;
    let mut entity = world.entity_mut(arena);
    entity.despawn_related::<Pieces>();
    let mut state = entity.get_mut::<Arena>().expect("games start in arenas");
    state.reseed(seed);
    let index = state.index;
    world.resource_mut::<Actions>().interrupt(index);
    world.resource_mut::<Observations>().request(index);
    start(world, arena);
}

/// Gives each arena the agent's action, which the window may then replace with a person's.
pub(crate) fn take_actions(actions: Res<Actions>, mut arenas: Query<(&mut Arena, &mut Control)>) {
    for (mut arena, mut control) in &mut arenas {
        arena.ticks += 1;
        *control = Control { action: actions.get(arena.index), pointer: None };
    }
}

fn observe(world: &mut World) {
    world.run_schedule(Observe);
}

fn rematch(world: &mut World, arenas: &mut QueryState<(Entity, &Arena, &mut Rematch)>) {
    let ended: Vec<usize> = world.resource::<Actions>().endings().map(|game| game.game_over.arena).collect();
    if ended.is_empty() {
        return;
    }
    let games: Vec<(Entity, u64)> = arenas
        .iter_mut(world)
        .filter(|(_, arena, _)| ended.binary_search(&arena.index).is_ok())
        .map(|(entity, _, mut rematch)| (entity, rematch.0.random()))
        .collect();
    for (arena, seed) in games {
        start_game(world, arena, seed);
    }
    observe(world);
}
