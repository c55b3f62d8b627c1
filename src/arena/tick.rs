//! The one schedule that the window, training and evaluation all run.

use bevy::ecs::message::{MessageRegistry, message_update_system};
use bevy::ecs::schedule::{LogLevel, ScheduleBuildSettings, ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;
use rand::RngExt;

use super::{Arena, Cabinet, Control, Pieces};
use crate::agent::{ActingPlugin, Actions, AgentSystems, Observations, Random};

/// Runs [`Tick`] with an acting agent. Games add their rules to it.
pub(crate) struct ArenaPlugin;

impl Plugin for ArenaPlugin {
    fn build(&self, app: &mut App) {
        use TickSet::{Collide, Decide, Learn, Move, Record, Reset, Score};
        for label in [Tick.intern(), Observe.intern()] {
            let mut schedule = Schedule::new(label);
            schedule.set_executor(SingleThreadedExecutor::new());
            app.add_schedule(schedule);
        }
        app.add_plugins(ActingPlugin(Tick.intern()))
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
}

/// Advances every arena by one tick. Its systems read neither the clock nor the input devices.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tick;

/// The parts of a [`Tick`], in order. A game's rules go in `Move`, `Collide` and `Score`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TickSet {
    /// The player writes each arena's [`Control`].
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

/// Makes an arena start a new game when one ends, with a seed from this generator.
#[derive(Component)]
pub(crate) struct Rematch(pub Random);

/// An app with one game and no window, whose every `update` is one tick.
pub(crate) fn headless_app(game: &Cabinet) -> App {
    let mut app = App::empty();
    app.main_mut().update_schedule = Some(Tick.intern());
    app.init_resource::<MessageRegistry>()
        .add_plugins(ArenaPlugin)
        .add_systems(Tick, message_update_system.after(TickSet::Reset));
    (game.rules)(&mut app);
    app.configure_schedules(ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..default() });
    app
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
    let ended: Vec<usize> = world.resource::<Actions>().endings().map(|game_over| game_over.arena).collect();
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
