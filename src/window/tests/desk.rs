//! The window's app with no renderer, and a clock that the test moves.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::input::{ButtonState, InputPlugin};
use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;

use crate::arena::{Arena, Cabinet, Game, Player};
use crate::games::{breakout::Breakout, flappy::Flappy, snake::Snake};
use crate::training::Request;
use crate::window::Leader;
use crate::window::launch::{Launch, Opening};
use crate::window::notices::Notices;
use crate::window::report::Report;
use crate::window::runs::{OnStage, Pace, Run, SetPace, Status, Training};
use crate::window::stage::{Phase, Recording, StageView};

/// Settings for a run that is over in a moment.
pub const SHORT_RUN: &[&str] = &["steps=20000", "eval_games=2", "board=[8,8]"];

#[derive(Deref, DerefMut)]
pub struct Desk(App);

pub fn request(assignments: &[&str]) -> Request {
    Request { assignments: assignments.iter().map(ToString::to_string).collect(), ..default() }
}

pub fn launch(request: Request) -> Launch {
    let games = vec![Cabinet::of::<Snake>(), Cabinet::of::<Breakout>(), Cabinet::of::<Flappy>()];
    Launch { program: "arcade".into(), games, game: None, request, player: Player::Agent }
}

/// An app with input and time, but no window.
pub fn bare_app() -> App {
    let mut app = App::new();
    let windows = WindowPlugin { exit_condition: ExitCondition::DontExit, ..default() };
    app.add_plugins((MinimalPlugins, StatesPlugin, InputPlugin, windows)).init_resource::<Assets<Image>>();
    app
}

pub fn key(key_code: KeyCode, logical_key: Key, state: ButtonState) -> KeyboardInput {
    KeyboardInput { key_code, logical_key, state, text: None, repeat: false, window: Entity::PLACEHOLDER }
}

impl Desk {
    pub fn open(data: &Path, request: Request) -> Self {
        Self::of(data, launch(request))
    }

    pub fn of(data: &Path, launch: Launch) -> Self {
        let mut app = bare_app();
        Opening::prepare(launch, Some(data.into())).unwrap().build(&mut app).unwrap();
        let mut desk = Self(app);
        desk.frame(Duration::ZERO);
        desk
    }

    /// A person's game, after its countdown.
    pub fn playing<G: Game>(data: &Path, request: Request) -> Self {
        let mut desk =
            Self::of(data, Launch { game: Some(Cabinet::of::<G>()), player: Player::Person, ..launch(request) });
        desk.serve();
        desk
    }

    /// Says that the person is ready, and waits out the countdown.
    pub fn serve(&mut self) {
        self.click();
        while self.phase() != Phase::Playing {
            self.frame(Duration::from_millis(100));
            self.frame(Duration::ZERO);
        }
    }

    pub fn frame(&mut self, length: Duration) {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(length)).update();
    }

    /// One frame that holds exactly `ticks` fixed ticks.
    pub fn ticks(&mut self, ticks: u32) {
        let mut fixed = self.world_mut().resource_mut::<Time<Fixed>>();
        let (saved, length) = (fixed.overstep(), fixed.timestep() * ticks);
        fixed.discard_overstep(saved);
        self.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(Duration::MAX);
        self.frame(length);
    }

    /// Runs frames until `done`, which may wait on the trainer's thread.
    pub fn until(&mut self, done: impl Fn(&mut Self) -> bool) {
        let start = Instant::now();
        while !done(self) {
            assert!(start.elapsed() < Duration::from_secs(120), "it never happened");
            std::thread::sleep(Duration::from_millis(1));
            self.frame(Duration::from_millis(20));
        }
    }

    /// Waits until the trainer has done all that it was told so far, and has said so.
    pub fn settle(&mut self) {
        for _ in 0..3 {
            let last = |desk: &Self| desk.world().entity(desk.run_entity()).get_ref::<Report>().unwrap().last_changed();
            let before = last(self);
            self.until(|desk| last(desk) != before);
        }
    }

    pub fn finish_run(&mut self) {
        self.ask(SetPace(Pace::Full));
        self.until(|desk| desk.status() == Status::Done);
    }

    /// Presses and releases each key of a QWERTY keyboard, all within one frame.
    pub fn tap(&mut self, keys: &[KeyCode]) {
        let logical = |code: KeyCode| match (code, format!("{code:?}").strip_prefix("Key")) {
            (_, Some(letter)) => Key::Character(letter.to_lowercase().into()),
            (KeyCode::Space, _) => Key::Space,
            (KeyCode::ArrowLeft, _) => Key::ArrowLeft,
            _ => Key::Dead(None),
        };
        for &code in keys {
            self.press(code, logical(code));
        }
        self.frame(Duration::ZERO);
    }

    pub fn press(&mut self, code: KeyCode, logical: Key) {
        for state in [ButtonState::Pressed, ButtonState::Released] {
            self.world_mut().write_message(key(code, logical.clone(), state));
        }
    }

    pub fn point_at(&mut self, point: Vec2) {
        let position = self.world().resource::<StageView>().to_window(point);
        self.world_mut().write_message(CursorMoved { window: Entity::PLACEHOLDER, position, delta: None });
    }

    /// Touches the middle of the stage, and leaves no pointer there.
    pub fn click(&mut self) {
        use bevy::input::touch::TouchPhase::{Ended, Started};
        let position = self.world().resource::<StageView>().area.center();
        for phase in [Started, Ended] {
            self.world_mut().write_message(TouchInput {
                phase,
                position,
                window: Entity::PLACEHOLDER,
                force: None,
                id: 0,
            });
        }
        self.frame(Duration::ZERO);
        self.world_mut().resource_mut::<crate::window::PersonInput>().pointer = None;
    }

    pub fn ask<'a>(&mut self, request: impl Event<Trigger<'a>: Default>) {
        self.world_mut().trigger(request);
        self.world_mut().flush();
        self.frame(Duration::ZERO);
    }

    pub fn close(mut self) {
        self.world_mut().write_message(AppExit::Success);
        self.frame(Duration::ZERO);
    }

    pub fn phase(&self) -> Phase {
        **self.world().resource::<State<Phase>>()
    }

    fn marked<M: Component>(&self) -> Entity {
        self.world().try_query_filtered::<Entity, With<M>>().unwrap().single(self.world()).unwrap()
    }

    pub fn run_entity(&self) -> Entity {
        self.marked::<OnStage>()
    }

    /// A component of the run on the stage.
    pub fn run<C: Component>(&self) -> &C {
        self.world().get(self.run_entity()).unwrap()
    }

    pub fn report(&self) -> &Report {
        self.run()
    }

    pub fn steps(&self) -> u64 {
        self.report().progress.steps
    }

    pub fn status(&self) -> Status {
        self.run::<Training>().status
    }

    pub fn game(&self) -> &str {
        self.run::<Run>().game.name
    }

    pub fn folder(&self) -> PathBuf {
        self.run::<Run>().folder.clone().unwrap()
    }

    /// A component of the leading arena.
    pub fn on_stage<C: Component>(&self) -> &C {
        self.world().get(self.marked::<Leader>()).unwrap()
    }

    pub fn recording(&self) -> &Recording {
        self.on_stage()
    }

    pub fn ticks_played(&self) -> u64 {
        self.on_stage::<Arena>().ticks
    }

    pub fn notices(&self) -> String {
        self.world().resource::<Notices>().0.join("\n")
    }
}
