//! What a task must say about itself, and the [`Game`] that it then is.

use std::marker::PhantomData;

use bevy::ecs::component::Mutable;
use bevy::prelude::*;
use qcade::prelude::*;

/// A game whose whole state is one component of its arena.
pub trait Task: Component<Mutability = Mutable> {
    /// The name on the command line.
    const NAME: &str;
    /// The names of the actions.
    const ACTIONS: &[&str];
    /// The ticks after which a game is cut.
    const TIME_LIMIT: u64;

    /// The sensors, in the order of [`sense`](Self::sense).
    fn sensors() -> Vec<Sensor>;

    /// A new game.
    fn start(random: &mut Random) -> Self;

    /// Plays one tick. Returns its reward, and the ending if it brought one.
    fn tick(&mut self, action: usize, random: &mut Random) -> (f32, Option<Ending>);

    /// What the agent sees.
    fn sense(&self) -> impl IntoIterator<Item = f32>;
}

settings! {
    /// Changes of units, which should make no difference to a learner.
    pub struct Units {
        /// Every input is multiplied by this.
        input_scale: f32 = 1.0, Kind::Magnitude(1e-6, 1e6), Scope::Model;
        /// This is then added to every input.
        input_offset: f32 = 0.0, Kind::Real(-1e6, 1e6), Scope::Model;
        /// Every reward is multiplied by this.
        reward_scale: f32 = 1.0, Kind::Magnitude(1e-6, 1e6), Scope::Run;
    }
}

/// The task `T` as a game. It is judged by its return; its score counts the ticks that paid.
pub struct Played<T>(PhantomData<T>);

impl<T: Task> Game for Played<T> {
    const NAME: &str = T::NAME;
    const ACTIONS: &[&str] = T::ACTIONS;
    const JUDGED_BY: Measure = Measure::Return;

    type Settings = Units;

    fn sensors(_: &Units) -> Vec<Sensor> {
        T::sensors()
    }

    fn start(arena: &mut Arena, mut entity: EntityCommands, _: &Units) {
        entity.insert(T::start(&mut arena.random));
    }

    fn rules(app: &mut App) {
        app.add_systems(Tick, play::<T>.in_set(TickSet::Move)).add_systems(Observe, observe::<T>);
    }
}

/// The time limit is a cut, because the agent cannot see the clock.
fn play<T: Task>(
    mut games: Query<(&mut Arena, &Control, &mut T)>,
    units: Res<Units>,
    mut rewards: MessageWriter<Reward>,
    mut endings: MessageWriter<GameOver>,
) {
    for (mut arena, control, mut task) in &mut games {
        let (reward, ending) = task.tick(control.action, &mut arena.random);
        arena.score += u32::from(reward > 0.0);
        rewards.write(arena.reward(reward * units.reward_scale));
        let cut = (arena.ticks >= T::TIME_LIMIT).then_some(Ending::Cut("reached the time limit"));
        if let Some(ending) = ending.or(cut) {
            endings.write(arena.end(ending));
        }
    }
}

fn observe<T: Task>(
    games: Query<(&Arena, &T)>,
    units: Res<Units>,
    mut observations: ResMut<Observations>,
    mut row: Local<Vec<f32>>,
) {
    for (arena, task) in &games {
        if observations.wants(arena.index) {
            row.clear();
            row.extend(task.sense().into_iter().map(|value| value * units.input_scale + units.input_offset));
            observations.set(arena.index, &row);
        }
    }
}
