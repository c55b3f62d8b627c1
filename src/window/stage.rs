//! The stage: the one arena in the window, played by a person, by an agent, or in step with the trainer.

use std::time::Duration;

use bevy::prelude::*;

use super::link::{Command, Move, Pace};
use super::memory::Memory;
use super::panel::Notices;
use super::session::{Session, Status};
use super::view::StageView;
use super::{Draw, Marks, Motion, PersonInput, Steer};
use crate::agent::{Actions, Ending, Policy};
use crate::arena::{Arena, ArenaPlugin, Control, Observe, Player, Tick, TickSet, start_game, take_actions};
use crate::settings::Progress;

pub(super) fn plugin(app: &mut App) {
    let person_plays = |stage: Res<Stage>| stage.player == Player::Person;
    app.add_plugins(ArenaPlugin)
        .init_resource::<Motion>()
        .init_resource::<Marks>()
        .init_resource::<super::Legend>()
        .init_resource::<StageView>()
        .configure_sets(Tick, Steer.in_set(TickSet::Decide).after(take_actions).run_if(person_plays))
        .add_systems(Tick, repeat_trainers_move.in_set(TickSet::Decide).after(take_actions))
        .add_systems(PreUpdate, listen)
        .add_systems(FixedUpdate, advance)
        .add_systems(Update, (follow_trainer, pass_time, set_rate).chain().before(Draw));
    // A frame longer than this, as after the computer sleeps, is not made up for.
    app.insert_resource(Time::<Virtual>::from_max_delta(Duration::from_millis(100)));
}

/// The slowest and the fastest stage, in ticks a second.
pub(super) const RATES: (f32, f32) = (1.0, 6000.0);

/// Seconds that each number of the countdown lasts.
pub(super) const BEAT: f32 = 0.5;

/// Seconds that an agent's ended game stays on the stage at its usual rate.
const HOLD: f32 = 0.6;

/// The most of the trainer's moves shown in one frame, when joining a long game.
const CATCH_UP: usize = 500;

#[derive(Resource)]
pub(super) struct Stage {
    pub arena: Entity,
    pub player: Player,
    pub phase: Phase,
    pub paused: bool,
    /// Whether the stage shows the trainer's first arena, and sets its pace.
    pub locked: bool,
    pub credit: Credit,
    /// How the last game ended, and its score.
    pub last_ending: Option<(Ending, u32)>,
    trainers_move: Option<usize>,
    ticked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    Countdown { seconds_left: f32 },
    Playing,
    Over { seconds: f32 },
}

/// Whose best score the game on the stage counts toward.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Credit {
    Unplayed,
    Only(Player),
    /// Both have played it, so it counts for neither.
    Shared,
}

impl Stage {
    pub fn new(arena: Entity, player: Player) -> Self {
        Self {
            arena,
            player,
            phase: Phase::Playing,
            paused: false,
            locked: false,
            credit: Credit::Unplayed,
            last_ending: None,
            trainers_move: None,
            ticked: false,
        }
    }

    pub fn is_over(&self) -> bool {
        matches!(self.phase, Phase::Over { .. })
    }

    /// Gives a person a moment to get ready.
    pub fn count_down(&mut self) {
        if !self.is_over() {
            self.phase = if self.player == Player::Person {
                Phase::Countdown { seconds_left: 3.0 * BEAT }
            } else {
                Phase::Playing
            };
        }
    }

    /// Ticks a second for whoever is playing.
    pub fn rate(&self, session: &Session, memory: &Memory) -> f32 {
        let chosen = memory.of(session.game.name).person_rate.filter(|rate| (RATES.0..=RATES.1).contains(rate));
        match self.player {
            Player::Person => chosen.unwrap_or(session.look.person_rate),
            Player::Agent => session.agent_rate,
        }
    }
}

/// Puts the session's game and agent on an empty stage.
pub(super) fn set_scene(world: &mut World) {
    let (old, player) = (world.resource::<Stage>().arena, world.resource::<Stage>().player);
    let _ = world.try_despawn(old);
    seat(world);
    let mut arena = Arena::new(0);
    arena.player = player;
    let arena = world.spawn((arena, super::Leader)).id();
    world.insert_resource(PersonInput::default());
    world.insert_resource(Stage::new(arena, player));
    restart(world, rand::random());
    world.resource_mut::<Stage>().count_down();
}

/// Gives the game on the stage to the session's chosen agent, whose sensors may be other ones.
pub(super) fn seat(world: &mut World) {
    let session = world.resource::<Session>();
    let (game, config, values) = (session.game, session.stage_config(), session.stage_values().clone());
    world.resource_mut::<StageView>().field = (world.resource::<Session>().look.field)(&config);
    game.seat(world, config, values);
    world.run_schedule(Observe);
}

/// Starts a new game at once.
pub(super) fn restart(world: &mut World, seed: u64) {
    credit_score(world);
    let mut stage = world.resource_mut::<Stage>();
    (stage.phase, stage.credit) = (Phase::Playing, Credit::Unplayed);
    let arena = stage.arena;
    start_game(world, arena, seed);
    world.run_schedule(Observe);
    world.resource_mut::<PersonInput>().taps.clear();
    world.insert_resource(Motion(1.0));
}

/// Counts the score toward its one player's best. Call it when a game ends or is abandoned.
pub(super) fn credit_score(world: &mut World) {
    let stage = world.resource::<Stage>();
    let (Credit::Only(player), Some(arena)) = (stage.credit, world.get::<Arena>(stage.arena)) else { return };
    let (score, game) = (arena.score, world.resource::<Session>().game.name);
    let mut memory = world.resource_mut::<Memory>();
    let known = memory.bypass_change_detection().of_mut(game);
    let best = if player == Player::Person { &mut known.person_best } else { &mut known.agent_best };
    if score > *best {
        *best = score;
        memory.set_changed();
    }
}

/// Plays one tick or, when locked, asks the trainer to.
pub(super) fn step(world: &mut World) {
    let (stage, session) = (world.resource::<Stage>(), world.resource::<Session>());
    match (stage.is_over(), stage.locked) {
        (true, _) => {}
        (false, true) if session.moves.len() < CATCH_UP => session.link.send(Command::Step),
        (false, true) => {}
        (false, false) => tick(world),
    }
}

fn listen(
    time: Res<Time<Real>>,
    mut session: ResMut<Session>,
    mut notices: ResMut<Notices>,
    mut policy: ResMut<Policy>,
    mut progress: ResMut<Progress>,
) {
    session.listen(time.elapsed_secs_f64(), &mut notices);
    policy.0 = session.stage_values().clone();
    progress.set_if_neq(session.progress);
}

fn advance(world: &mut World) {
    let stage = world.resource::<Stage>();
    if stage.phase == Phase::Playing && !stage.paused {
        step(world);
    }
}

fn tick(world: &mut World) {
    let mut stage = world.resource_mut::<Stage>();
    let (arena, player) = (stage.arena, stage.player);
    let alone = [Credit::Unplayed, Credit::Only(player)].contains(&stage.credit);
    (stage.credit, stage.ticked) = (if alone { Credit::Only(player) } else { Credit::Shared }, true);
    world.run_schedule(Tick);
    world.resource_mut::<PersonInput>().clicked = false;

    let Some(game_over) = world.resource::<Actions>().endings().next() else { return };
    let (ending, score) = (game_over.ending, game_over.score.unwrap_or(0));
    debug!(
        "{player:?} {} at tick {}, scoring {score}",
        ending.reason(),
        world.get::<Arena>(arena).map_or(0, |arena| arena.ticks)
    );
    credit_score(world);
    let mut stage = world.resource_mut::<Stage>();
    (stage.phase, stage.last_ending) = (Phase::Over { seconds: 0.0 }, Some((ending, score)));
}

/// Shows the moves that the trainer's first arena has made.
fn follow_trainer(world: &mut World) {
    if !world.resource::<Stage>().locked {
        return;
    }
    for _ in 0..CATCH_UP {
        let (stage, session) = (world.resource::<Stage>(), world.resource::<Session>());
        match session.moves.front().copied() {
            None if matches!(session.status, Status::Resting | Status::Dead) => return set_lock(world, false),
            None => return,
            Some(Move::Start(_)) if stage.is_over() && !has_been_held(stage, session) => return,
            Some(Move::Start(seed)) => restart(world, seed),
            Some(Move::Act(_)) if stage.is_over() => {}
            Some(Move::Act(action)) => {
                world.resource_mut::<Stage>().trainers_move = Some(action.into());
                tick(world);
            }
        }
        world.resource_mut::<Session>().moves.pop_front();
    }
}

/// Locks the stage and the trainer together, or parts them.
pub(super) fn set_lock(world: &mut World, locked: bool) {
    world.resource_mut::<Stage>().locked = locked;
    let mut session = world.resource_mut::<Session>();
    session.moves.clear();
    session.link.send(Command::Follow(locked));
    session.link.send(Command::Pace(if locked { Pace::Paused } else { session.pace }));
}

fn repeat_trainers_move(mut stage: ResMut<Stage>, mut control: Single<&mut Control>) {
    if let Some(action) = stage.trainers_move.take() {
        control.action = action;
    }
}

fn has_been_held(stage: &Stage, session: &Session) -> bool {
    let hold = HOLD * (session.look.agent_rate / session.agent_rate).min(1.0);
    matches!(stage.phase, Phase::Over { seconds } if seconds >= hold)
}

/// Runs the countdown and the hold on an ended game, and moves the picture on between ticks.
fn pass_time(
    time: Res<Time>,
    fixed: Res<Time<Fixed>>,
    session: Res<Session>,
    mut stage: ResMut<Stage>,
    mut motion: ResMut<Motion>,
    mut marks: ResMut<Marks>,
    mut commands: Commands,
) {
    marks.0.clear();
    let delta = time.delta_secs();
    motion.0 = match std::mem::take(&mut stage.ticked) {
        true if stage.locked || stage.paused => 0.0,
        true => fixed.overstep_fraction(),
        false => motion.0 + delta / fixed.timestep().as_secs_f32(),
    }
    .min(1.0);

    stage.phase = match stage.phase {
        Phase::Countdown { seconds_left } if seconds_left <= 0.0 => Phase::Playing,
        Phase::Countdown { seconds_left } if !stage.paused => Phase::Countdown { seconds_left: seconds_left - delta },
        Phase::Over { seconds } => Phase::Over { seconds: seconds + delta },
        phase => phase,
    };
    if stage.player == Player::Agent && !stage.locked && !stage.paused && has_been_held(&stage, &session) {
        commands.queue(|world: &mut World| restart(world, rand::random()));
    }
}

fn set_rate(stage: Res<Stage>, session: Res<Session>, memory: Res<Memory>, mut fixed: ResMut<Time<Fixed>>) {
    let timestep = Duration::from_secs_f32(stage.rate(&session, &memory).recip());
    if fixed.timestep() != timestep {
        // Time saved up toward a slow tick would otherwise pay for a burst of fast ones.
        let excess = fixed.overstep().saturating_sub(timestep);
        fixed.discard_overstep(excess);
        fixed.set_timestep(timestep);
    }
}
