//! Each game's own schedules. Only those of the game on the stage are in the world's, so that no
//! game's systems ever meet another's arenas.

use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use crate::arena::{ArenaPlugin, Cabinet, Observe, Tick};
use crate::window::look::{Legend, Marks};

#[derive(Resource, Default)]
struct Repertoire {
    games: HashMap<&'static str, GameSchedules>,
    on_stage: Option<&'static str>,
}

struct GameSchedules {
    /// [`Tick`] and [`Observe`]; empty while the world has them.
    rules: Vec<Schedule>,
    /// What the game added to `Update`.
    drawing: Schedule,
}

/// Builds `game`'s schedules, with what `stage_systems` adds to them, and sets them aside.
pub fn add(app: &mut App, game: &Cabinet, stage_systems: impl FnOnce(&mut App)) {
    let mut drawing = Schedule::new(Update);
    drawing.set_executor(SingleThreadedExecutor::new());
    let update = app.world_mut().resource_mut::<Schedules>().insert(drawing);
    app.add_plugins(ArenaPlugin);
    stage_systems(app);
    (game.rules)(app);
    (game.look)(app);

    let mut schedules = app.world_mut().resource_mut::<Schedules>();
    let drawing = schedules.insert(update.unwrap_or_else(|| Schedule::new(Update))).expect("it was just put there");
    let own = GameSchedules { rules: take_rules(&mut schedules), drawing };
    app.world_mut().get_resource_or_init::<Repertoire>().games.insert(game.name, own);
}

/// Gives the world the rules of the game with this name, in place of the last one's.
pub fn bring_on(world: &mut World, name: &'static str) {
    world.insert_resource(Legend::default());
    world.resource_scope(|world, repertoire: Mut<Repertoire>| {
        let (Repertoire { games, on_stage }, mut schedules) =
            (repertoire.into_inner(), world.resource_mut::<Schedules>());
        if let Some(last) = on_stage.replace(name).and_then(|last| games.get_mut(last)) {
            last.rules = take_rules(&mut schedules);
        }
        for schedule in games.get_mut(name).into_iter().flat_map(|game| game.rules.drain(..)) {
            schedules.insert(schedule);
        }
    });
}

/// Lets the game on the stage bring its sprites and marks up to date.
pub fn draw(world: &mut World) {
    world.resource_mut::<Marks>().0.clear();
    world.resource_scope(|world, repertoire: Mut<Repertoire>| {
        let Repertoire { games, on_stage } = repertoire.into_inner();
        if let Some(game) = on_stage.and_then(|name| games.get_mut(name)) {
            game.drawing.run(world);
        }
    });
}

fn take_rules(schedules: &mut Schedules) -> Vec<Schedule> {
    [Tick.intern(), Observe.intern()].into_iter().filter_map(|label| schedules.remove(label)).collect()
}
