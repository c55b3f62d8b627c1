//! The window's app with no renderer, and a clock that the test moves.

use std::path::Path;
use std::time::{Duration, Instant};

use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::input::{ButtonState, InputPlugin};
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;

use crate::arena::{Arena, Cabinet, Player};
use crate::games::breakout::Breakout;
use crate::games::snake::Snake;
use crate::training::Request;
use crate::window::launch::{Launch, Opening};
use crate::window::orders::{Order, Orders};
use crate::window::session::Session;
use crate::window::stage::{Phase, Stage};

#[derive(Deref, DerefMut)]
pub struct Desk(App);

pub fn request(assignments: &[&str]) -> Request {
    Request { assignments: assignments.iter().map(ToString::to_string).collect(), ..default() }
}

impl Desk {
    pub fn open(data: &Path, game: Option<Cabinet>, player: Player, request: Request) -> Self {
        let games = vec![Cabinet::of::<Snake>(), Cabinet::of::<Breakout>()];
        let mut app = App::new();
        app.add_plugins((
            MinimalPlugins,
            InputPlugin,
            WindowPlugin { exit_condition: ExitCondition::DontExit, ..default() },
        ))
        .init_resource::<Assets<Image>>()
        .add_plugins(crate::window::effects::plugin);
        Opening::prepare(Launch { games, game, request, player }, Some(data.into())).unwrap().build(&mut app).unwrap();
        let mut desk = Self(app);
        desk.frame(Duration::ZERO);
        desk
    }

    /// A person's game, after its countdown.
    pub fn playing<G: crate::arena::Game>(data: &Path) -> Self {
        let mut desk = Self::open(data, Some(Cabinet::of::<G>()), Player::Person, default());
        while desk.stage().phase != Phase::Playing {
            desk.frame(Duration::from_millis(100));
        }
        desk
    }

    pub fn frame(&mut self, length: Duration) {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(length)).update();
    }

    /// One frame that holds exactly `ticks` fixed ticks.
    pub fn ticks(&mut self, ticks: u32) {
        let mut fixed = self.world_mut().resource_mut::<Time<Fixed>>();
        let (saved, length) = (fixed.overstep(), fixed.timestep() * ticks);
        fixed.discard_overstep(saved);
        let mut time = self.world_mut().resource_mut::<Time<Virtual>>();
        time.set_max_delta(Duration::MAX);
        self.frame(length);
    }

    /// Runs frames until the trainer's thread has made `done` true.
    pub fn until(&mut self, done: impl Fn(&mut Self) -> bool) {
        let start = Instant::now();
        while !done(self) {
            assert!(start.elapsed() < Duration::from_secs(120), "it never happened");
            std::thread::sleep(Duration::from_millis(2));
            self.frame(Duration::from_millis(20));
        }
    }

    /// Presses and releases each key, all within one frame.
    pub fn tap(&mut self, keys: &[KeyCode]) {
        for (&key_code, state) in
            keys.iter().flat_map(|key| [(key, ButtonState::Pressed), (key, ButtonState::Released)])
        {
            let key = KeyboardInput {
                key_code,
                logical_key: Key::Dead(None),
                state,
                text: None,
                repeat: false,
                window: Entity::PLACEHOLDER,
            };
            self.world_mut().write_message(key);
        }
        self.frame(Duration::ZERO);
    }

    pub fn order(&mut self, order: Order) {
        self.world_mut().resource_mut::<Orders>().push(order);
        self.frame(Duration::ZERO);
    }

    pub fn close(mut self) {
        self.world_mut().write_message(AppExit::Success);
        self.frame(Duration::ZERO);
    }

    pub fn stage(&self) -> &Stage {
        self.world().resource()
    }

    pub fn session(&self) -> &Session {
        self.world().resource()
    }

    pub fn on_stage<C: Component>(&self) -> &C {
        self.world().get(self.stage().arena).unwrap()
    }

    pub fn ticks_played(&self) -> u64 {
        self.on_stage::<Arena>().ticks
    }
}
