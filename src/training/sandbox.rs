//! One arena, moved by hand, for testing a game's rules and sensors.

use bevy::prelude::*;

use super::setup::Setup;
use crate::agent::{Actions, Ending, Mode, Observations, Reward};
use crate::arena::{
    Arena, Control, Observe, Player, Tick, TickSet, headless_world, run_tick, start_game, take_actions,
};

/// One game in a bare app, played by the caller.
///
/// ```
/// use qcade::games::snake::Snake;
/// use qcade::prelude::*;
/// use qcade::training::{Request, Sandbox, Setup};
///
/// let mut game = Sandbox::new(&Setup::new(Cabinet::of::<Snake>(), &Request::default())?, 1);
/// let ending = (0..16).find_map(|_| game.tick(0).1);
/// assert_eq!(ending, Some(Ending::Lost("hit the wall")));
/// # anyhow::Ok(())
/// ```
pub struct Sandbox {
    world: World,
    arena: Entity,
}

#[derive(Resource, Default)]
struct Hand {
    control: Control,
    reward: f32,
}

impl Sandbox {
    /// The game that `seed` gives, under an agent's time limits.
    pub fn new(setup: &Setup, seed: u64) -> Self {
        let mut world = headless_world(&setup.game, setup.player(1, Mode::Off));
        let play = |hand: Res<Hand>, mut control: Single<&mut Control>| **control = hand.control;
        let count = |mut hand: ResMut<Hand>, mut rewards: MessageReader<Reward>| {
            hand.reward = rewards.read().map(|reward| reward.amount).sum()
        };
        let systems = (play.in_set(TickSet::Decide).after(take_actions), count.in_set(TickSet::Record));
        world.resource_mut::<Schedules>().add_systems(Tick, systems);
        let arena = world.spawn(Arena::new(0)).id();
        start_game(&mut world, arena, seed);
        world.run_schedule(Observe);
        Self { world, arena }
    }

    /// Plays one tick of `action`. Returns its reward, and the ending if it brought one.
    pub fn tick(&mut self, action: usize) -> (f32, Option<Ending>) {
        self.tick_as(Player::Agent, Control { action, pointer: None })
    }

    /// Like [`tick`](Self::tick), for any player and control.
    pub fn tick_as(&mut self, player: Player, control: Control) -> (f32, Option<Ending>) {
        let world = &mut self.world;
        world.insert_resource(Hand { control, reward: 0.0 });
        world.get_mut::<Arena>(self.arena).expect("the arena lasts").player = player;
        run_tick(world);
        let ending = world.resource::<Actions>().endings().next().map(|game| game.game_over.ending);
        (world.resource::<Hand>().reward, ending)
    }

    /// What the agent would see now.
    pub fn sensors(&mut self) -> &[f32] {
        let world = &mut self.world;
        world.resource_mut::<Observations>().request(0);
        world.run_schedule(Observe);
        world.resource::<Observations>().get(0)
    }

    /// A component of the arena.
    ///
    /// # Panics
    /// If it has none such.
    pub fn get<C: Component>(&self) -> &C {
        self.world.get(self.arena).expect("the arena has the component")
    }

    /// The world, to look at pieces or to move them.
    pub fn world(&mut self) -> &mut World {
        &mut self.world
    }
}
