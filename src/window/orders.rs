//! Everything that a key, a button or a dropped file can ask for, and what each does.

use std::path::PathBuf;

use anyhow::Result;
use bevy::prelude::*;

use super::PersonInput;
use super::link::{Command, Pace};
use super::look::Looks;
use super::memory::Memory;
use super::panel::Notices;
use super::session::{Backstage, Session, Source};
use super::stage::{self, Stage};
use crate::arena::{Arena, Cabinet, Player};
use crate::settings::{Config, Value};
use crate::training::{Request, SavedRun, Setup};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Orders>()
        .init_resource::<Backstage>()
        .add_systems(RunFixedMainLoop, obey.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop));
}

/// The arcade's games, in the order of their tabs.
#[derive(Resource)]
pub(super) struct Games(pub Vec<Cabinet>);

/// The orders given since the last frame's ticks.
#[derive(Resource, Default, Deref, DerefMut)]
pub(super) struct Orders(Vec<Order>);

#[derive(Debug)]
pub(super) enum Order {
    /// Hand the game to the other player.
    HandOver,
    Pause(bool),
    Restart,
    StepStage,
    /// Ticks a second for whoever is playing.
    StageRate(f32),
    Game(&'static str),
    Pace(Pace),
    StepTrainer,
    Lock(bool),
    TrainOn,
    Set(&'static str, Value),
    /// Start a new run with these settings, and keep the old one's folder.
    NewRun(Config),
    ShowLearning,
    ShowBest,
    /// Put a model file on the stage or, with none, the bundled agent.
    ShowModel(Option<PathBuf>),
}

pub(super) fn obey(world: &mut World) {
    for order in std::mem::take(&mut **world.resource_mut::<Orders>()) {
        debug!("{order:?}");
        if let Err(error) = carry_out(world, order) {
            world.resource_mut::<Notices>().add(format!("{error:#}"));
        }
    }
}

fn carry_out(world: &mut World, order: Order) -> Result<()> {
    let game = world.resource::<Session>().game;
    match order {
        Order::HandOver => hand_over(world),
        Order::Pause(paused) => {
            world.resource_mut::<PersonInput>().taps.clear();
            let mut stage = world.resource_mut::<Stage>();
            stage.paused = paused;
            stage.count_down();
        }
        Order::Restart => {
            stage::set_lock(world, false);
            stage::restart(world, rand::random());
            world.resource_mut::<Stage>().paused = false;
        }
        Order::StepStage => {
            let mut stage = world.resource_mut::<Stage>();
            stage.paused = true;
            if stage.is_over() && !stage.locked {
                stage::restart(world, rand::random());
            } else {
                stage::step(world);
            }
        }
        Order::StageRate(rate) => match world.resource::<Stage>().player {
            Player::Person => world.resource_mut::<Memory>().of_mut(game.name).person_rate = Some(rate),
            Player::Agent => world.resource_mut::<Session>().agent_rate = rate,
        },
        Order::Game(name) if name == game.name => {}
        Order::Game(name) => switch_game(world, name)?,
        Order::Pace(pace) => set_pace(world, pace),
        Order::StepTrainer => {
            set_pace(world, Pace::Paused);
            world.resource::<Session>().link.send(Command::Step);
        }
        Order::Lock(locked) => {
            show(world, Source::Learning);
            stage::set_lock(world, locked);
        }
        Order::TrainOn => world.resource::<Session>().link.send(Command::TrainOn),
        Order::Set(key, value) => {
            let mut session = world.resource_mut::<Session>();
            session.set(key, value)?;
            let config = session.stage_config();
            world.insert_resource(config);
        }
        Order::NewRun(config) => {
            let run = SavedRun::new(Setup::untrained(game, config)?);
            world.resource_mut::<Memory>().of_mut(game.name).run = None;
            let mut new = start_session(world, run);
            new.panel.inherit(&mut world.resource_mut::<Session>().panel);
            return take_stage(world, new).link.stop();
        }
        Order::ShowLearning => show(world, Source::Learning),
        Order::ShowBest => show(world, Source::Best),
        Order::ShowModel(model) => show(world, Source::fixed(game, &Request { model, ..default() })?),
    }
    Ok(())
}

fn hand_over(world: &mut World) {
    stage::set_lock(world, false);
    *world.resource_mut::<PersonInput>() = default();
    let mut stage = world.resource_mut::<Stage>();
    stage.player = if stage.player == Player::Agent { Player::Person } else { Player::Agent };
    debug!("{:?} takes over", stage.player);
    stage.paused = false;
    if stage.is_over() {
        stage::restart(world, rand::random());
    }
    let mut stage = world.resource_mut::<Stage>();
    stage.count_down();
    let (arena, player) = (stage.arena, stage.player);
    if let Some(mut arena) = world.get_mut::<Arena>(arena) {
        arena.player = player;
    }
}

fn set_pace(world: &mut World, pace: Pace) {
    world.resource_mut::<Session>().pace = pace;
    stage::set_lock(world, false);
}

/// Gives the stage to an agent, in mid-game.
fn show(world: &mut World, source: Source) {
    stage::set_lock(world, false);
    world.resource_mut::<Session>().source = source;
    stage::seat(world);
    if world.resource::<Stage>().player == Player::Person {
        hand_over(world);
    }
}

fn switch_game(world: &mut World, name: &str) -> Result<()> {
    let waiting = world.resource_mut::<Backstage>().0.extract_if(.., |session| session.game.name == name).next();
    let session = match waiting {
        Some(session) => session,
        None => {
            let Some(&game) = world.resource::<Games>().0.iter().find(|game| game.name == name) else { return Ok(()) };
            let run = world.resource_scope(|world, mut notices: Mut<Notices>| {
                Session::last_run(game, world.resource(), &mut notices)
            })?;
            start_session(world, run)
        }
    };
    let old = take_stage(world, session);
    old.link.send(Command::Pace(Pace::Paused));
    world.resource_mut::<Backstage>().0.push(old);
    Ok(())
}

pub(super) fn start_session(world: &mut World, run: SavedRun) -> Session {
    let look = world.resource::<Looks>().0.get(run.game.name).copied().unwrap_or_default();
    world.resource_scope(|world, mut notices: Mut<Notices>| {
        Session::start(run, look, &mut world.resource_mut(), &mut notices)
    })
}

/// Puts `session` on the stage, and returns the one that was there.
fn take_stage(world: &mut World, session: Session) -> Session {
    stage::credit_score(world);
    stage::set_lock(world, false);
    world.resource_mut::<Memory>().last_game = session.game.name.into();
    session.link.send(Command::Pace(session.pace));
    let old = std::mem::replace(&mut *world.resource_mut::<Session>(), session);
    stage::set_scene(world);
    old
}
