//! Playing: the ticks, their recording, and what follows an ending.

use bevy::prelude::*;

use super::cast::Member;
use super::input::PersonInput;
use super::recording::{Chooser, Move, Recording};
use super::scene;
use super::state::{COUNTDOWN, LastGame, Phase, PhaseClock, Review, Script, WhoPlays};
use crate::agent::{Actions, Ending, Observations, Policies, Reward};
use crate::arena::{Arena, Control, Player, Tick, TickSet, take_actions};
use crate::window::look::{Draw, Leader, Motion, Steer};
use crate::window::preferences::Preferences;
use crate::window::runs::{Instruct, Instruction, Locked, OnStage, Run, Training};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(FixedUpdate, step.run_if(in_state(Phase::Playing))).add_systems(
        Update,
        (
            await_person.run_if(in_state(Phase::Ready).or_else(in_state(Phase::Paused)).or_else(in_state(Phase::Over))),
            count_down.run_if(in_state(Phase::Countdown)),
            play_again.run_if(in_state(Phase::Over)),
            move_picture,
            note_best,
        )
            .chain()
            .before(Draw),
    );
}

/// Adds the stage's part of a tick.
pub(super) fn add_to_tick(app: &mut App) {
    let person_steers = |who: Res<WhoPlays>, script: Res<Script>| who.0 == Player::Person && script.0.is_none();
    let is_live = |phase: Res<State<Phase>>| *phase != Phase::Review;
    app.configure_sets(Tick, Steer.in_set(TickSet::Decide).after(take_actions).run_if(person_steers)).add_systems(
        Tick,
        (
            (follow_script, record_move.run_if(is_live))
                .chain()
                .in_set(TickSet::Decide)
                .after(Steer)
                .after(take_actions),
            record_outcome.in_set(TickSet::Record),
        ),
    );
}

/// Seconds that an agent's ended game stays in view: a won one, and any other at its usual speed.
const HOLD_WIN: f32 = 3.0;
const HOLD: f32 = 0.6;

/// The most of the trainer's moves that may wait to be shown before it is asked for no more.
const MOST_WAITING: usize = 500;

/// Plays one tick or, when locked, asks the trainer to.
pub fn step(world: &mut World) -> Result {
    let (training, locked) = world.query_filtered::<(&Training, Has<Locked>), With<OnStage>>().single(world)?;
    if !locked {
        return tick(world);
    }
    if training.followed.len() < MOST_WAITING {
        world.trigger(Instruct(Instruction::Tick));
    }
    Ok(())
}

/// Plays one tick, unless the game is over.
pub fn tick(world: &mut World) -> Result {
    if !world.run_system_cached(has_ended)? {
        world.run_schedule(Tick);
        world.resource_mut::<PersonInput>().clicked = false;
        world.insert_resource(Motion(0.0));
        if world.resource::<Actions>().endings().next().is_some() {
            world.run_system_cached(see_endings)?;
        }
    }
    Ok(())
}

pub fn has_ended(leader: Query<&Recording, With<Leader>>) -> bool {
    leader.iter().all(|recording| recording.ending.is_some())
}

/// Who is playing is part of a move, because only agents have time limits.
fn follow_script(script: Res<Script>, who: Res<WhoPlays>, mut arenas: Query<(&mut Arena, &mut Control)>) {
    for (mut arena, mut control) in &mut arenas {
        arena.player = script.0.map_or(who.0, |given| given.by.player());
        *control = script.0.map_or(*control, |given| given.control);
    }
}

fn record_move(
    mut arenas: Query<(&Arena, &Control, Option<&Member>, &mut Recording)>,
    (actions, observations, policies): (Res<Actions>, Res<Observations>, Res<Policies>),
    script: Res<Script>,
) {
    for (arena, &control, member, mut recording) in &mut arenas {
        let by = match (script.0, arena.player) {
            (Some(given), _) => given.by,
            (None, Player::Person) => Chooser::Person,
            (None, Player::Agent) if actions.was_random(arena.index) => Chooser::Chance,
            (None, Player::Agent) => Chooser::Values,
        };
        let values = member.map_or(policies[0].values(), |member| &member.0).of(observations.get(arena.index));
        recording.push(Move { control, by, reward: 0.0, score: arena.score }, &values);
    }
}

fn record_outcome(
    mut arenas: Query<(&Arena, &mut Recording)>,
    mut rewards: MessageReader<Reward>,
    actions: Res<Actions>,
    phase: Res<State<Phase>>,
    mut script: ResMut<Script>,
) {
    script.0 = None;
    let rewards: Vec<&Reward> = rewards.read().collect();
    for (arena, mut recording) in arenas.iter_mut().filter(|_| *phase != Phase::Review) {
        let reward = rewards.iter().filter(|reward| reward.arena == arena.index).map(|reward| reward.amount).sum();
        let game_over = actions.endings().map(|game| game.game_over).find(|game_over| game_over.arena == arena.index);
        recording.settle(reward, arena.score, game_over.map(|game_over| game_over.ending));
    }
}

/// A flock thins out, and its lead passes on. The game is over when its last player's is.
fn see_endings(
    arenas: Query<(Entity, &Arena, &Recording, Has<Leader>)>,
    (phase, preferences): (Res<State<Phase>>, Res<Preferences>),
    mut next: ResMut<NextState<Phase>>,
    mut commands: Commands,
) {
    let rank = |&(_, arena, recording, leads): &(Entity, &Arena, &Recording, bool)| {
        (recording.ending.is_some(), !leads, arena.index)
    };
    let Some((leader, arena, recording, _)) = arenas.iter().min_by_key(rank) else { return };
    commands.entity(leader).insert(Leader);
    for (other, ..) in arenas.iter().filter(|&(other, _, recording, _)| other != leader && recording.ending.is_some()) {
        commands.entity(other).despawn();
    }
    let Some(ending) = recording.ending else { return };
    debug!("{:?} {} at tick {}, scoring {}", arena.player, ending.reason(), arena.ticks, arena.score);
    commands.insert_resource(LastGame(Some(recording.clone())));
    commands.insert_resource(Review { ticks: recording.moves.len(), leaving: false });
    let stays = *phase == Phase::Paused || (preferences.pause_on_endings && arena.player == Player::Agent);
    next.set(if stays { Phase::Review } else { Phase::Over });
}

/// A click, or at the start of a game any steering, says that the person is ready.
fn await_person(
    (phase, clock, who): (Res<State<Phase>>, Res<PhaseClock>, Res<WhoPlays>),
    mut input: ResMut<PersonInput>,
    mut next: ResMut<NextState<Phase>>,
    mut commands: Commands,
) {
    let clicked = std::mem::take(&mut input.clicked) && who.0 == Player::Person;
    match **phase {
        Phase::Ready if clicked || !input.taps.is_empty() => next.set(Phase::Countdown),
        Phase::Paused if clicked => next.set(Phase::Countdown),
        // A click that was meant for the game that just ended does not start the next.
        Phase::Over if clicked && clock.elapsed_secs() > HOLD => commands.queue(scene::next_game),
        _ => {}
    }
}

/// Of the keys that are pressed meanwhile, only the last still counts.
fn count_down(clock: Res<PhaseClock>, mut input: ResMut<PersonInput>, mut next: ResMut<NextState<Phase>>) {
    let last = input.taps.pop_back();
    input.forget_presses();
    input.taps.extend(last);
    if clock.elapsed_secs() >= COUNTDOWN && matches!(*next, NextState::Unchanged) {
        next.set(Phase::Playing);
    }
}

fn play_again(
    run: Single<&Run, (With<OnStage>, Without<Locked>)>,
    recording: Single<&Recording, With<Leader>>,
    (clock, who, preferences): (Res<PhaseClock>, Res<WhoPlays>, Res<Preferences>),
    next: Res<NextState<Phase>>,
    mut commands: Commands,
) {
    let is_due = clock.elapsed_secs() >= hold(&run, &recording, &preferences) && matches!(*next, NextState::Unchanged);
    if who.0 == Player::Agent && is_due {
        commands.queue(scene::next_game);
    }
}

/// How many seconds an agent's ended game stays in view.
pub fn hold(run: &Run, recording: &Recording, preferences: &Preferences) -> f32 {
    let haste = preferences.of(run.game.name).rate(Player::Agent).map_or(1.0, |rate| rate / run.look.agent_rate);
    if matches!(recording.ending, Some(Ending::Won(_))) { HOLD_WIN } else { HOLD / haste.max(1.0) }
}

/// Moves the picture on from the tick before to the latest.
fn move_picture(time: Res<Time>, fixed: Res<Time<Fixed>>, phase: Res<State<Phase>>, mut motion: ResMut<Motion>) {
    let has_ticked = motion.is_changed() && motion.0 == 0.0 && *phase == Phase::Playing;
    let step = time.delta_secs() / fixed.timestep().as_secs_f32();
    motion.0 = if has_ticked { fixed.overstep_fraction() } else { motion.0 + step }.min(1.0);
}

/// Counts the score toward its one player's best as it rises, so that nothing is left to do on quitting.
fn note_best(
    run: Single<&Run, With<OnStage>>,
    recording: Single<&Recording, With<Leader>>,
    mut preferences: ResMut<Preferences>,
) {
    if let Some(player) = recording.counts_for() {
        let best = preferences.of_mut(run.game.name).best_mut(player);
        *best = recording.score_at(recording.moves.len()).max(*best);
    }
}
