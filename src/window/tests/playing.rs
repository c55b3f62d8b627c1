//! Controls, handing over, and what the stage does with time.

use std::time::Duration;

use bevy::input::ButtonState;
use bevy::input::keyboard::Key;
use bevy::prelude::*;
use bevy::window::WindowFocused;
use tempfile::tempdir;

use super::desk::{Desk, key, launch, request};
use crate::games::breakout::{Bounds, Breakout, Court};
use crate::games::flappy::Flappy;
use crate::games::snake::{Body, Snake};
use crate::prelude::*;
use crate::window::launch::Launch;
use crate::window::preferences::Preferences;
use crate::window::runs::{Instruct, Instruction, Pace, SetPace, SetSetting, StartRun};
use crate::window::stage::{Chooser, Flock, InputClaims, Pause, Phase, ShowModel, StageView, Step, WhoPlays};
use crate::window::{Draw, Leader};

fn heading(desk: &Desk) -> IVec2 {
    desk.on_stage::<Body>().heading
}

fn bat(desk: &Desk) -> Rect {
    desk.world().get::<Bounds>(desk.on_stage::<Court>().bat).unwrap().0
}

#[test]
fn two_quick_turns_are_both_taken_and_never_reverse_the_snake() {
    let data = tempdir().unwrap();
    let mut desk = Desk::playing::<Snake>(data.path(), default());
    desk.tap(&[KeyCode::ArrowLeft, KeyCode::ArrowUp, KeyCode::KeyA]);
    desk.ticks(1);
    assert_eq!(heading(&desk), IVec2::NEG_Y);
    desk.ticks(1);
    assert_eq!(heading(&desk), IVec2::NEG_X);

    desk.tap(&[KeyCode::KeyW, KeyCode::KeyD]);
    desk.ticks(2);
    assert_eq!((heading(&desk), desk.phase()), (IVec2::X, Phase::Playing));
}

#[test]
fn the_snake_turns_toward_the_pointer_and_never_reverses() {
    let data = tempdir().unwrap();
    let mut desk = Desk::playing::<Snake>(data.path(), default());
    desk.point_at(Vec2::new(3.5, 2.5));
    desk.ticks(1);
    assert_eq!(heading(&desk), IVec2::NEG_Y);
    desk.ticks(10);
    assert_eq!((heading(&desk), desk.recording().ending), (IVec2::NEG_X, None));
}

#[test]
fn a_tap_between_ticks_moves_the_bat_and_the_mouse_places_it_at_any_size() {
    let data = tempdir().unwrap();
    let mut desk = Desk::playing::<Breakout>(data.path(), default());
    desk.tap(&[KeyCode::ArrowLeft]);
    desk.ticks(2);
    assert_eq!(bat(&desk).min.x, 394.0);

    let places = [(Rect::new(0.0, 60.0, 465.0, 470.0), 100.0, 1), (Rect::new(0.0, 90.0, 1230.0, 890.0), 731.0, 2)];
    for (area, x, nearest_action) in places {
        desk.world_mut().resource_mut::<StageView>().area = area;
        desk.point_at(Vec2::new(x, 300.0));
        desk.ticks(1);
        assert!((bat(&desk).center().x - x).abs() < 0.01);
        assert_eq!(desk.on_stage::<Control>().action, nearest_action);
    }
}

#[test]
fn a_touch_or_a_key_is_one_flap() {
    let data = tempdir().unwrap();
    let mut desk = Desk::playing::<Flappy>(data.path(), default());
    desk.click();
    desk.ticks(2);
    desk.tap(&[KeyCode::KeyW]);
    desk.ticks(2);
    let actions: Vec<usize> = desk.recording().moves.iter().map(|played| played.control.action).collect();
    assert_eq!(actions, [1, 0, 1, 0]);
}

#[test]
fn typing_or_dragging_in_the_panel_never_moves_the_game() {
    let data = tempdir().unwrap();
    let mut desk = Desk::playing::<Breakout>(data.path(), default());
    desk.insert_resource(InputClaims { keyboard: false, pointer: true });
    desk.point_at(Vec2::new(50.0, 300.0));
    desk.ticks(1);
    desk.insert_resource(InputClaims { keyboard: true, pointer: false });
    desk.tap(&[KeyCode::KeyA, KeyCode::Space, KeyCode::KeyG]);
    desk.ask(Step);
    assert_eq!((bat(&desk).min.x, desk.on_stage::<Arena>().player, desk.game()), (400.0, Player::Person, "breakout"));
}

#[test]
fn letters_follow_the_layout_and_steering_follows_the_place() {
    let data = tempdir().unwrap();
    let mut desk = Desk::playing::<Snake>(data.path(), default());
    let mut press = |code, letter: &str| {
        desk.press(code, Key::Character(letter.into()));
        desk.ticks(1);
        (desk.phase(), heading(&desk))
    };
    // Colemak has R where S is, and P where R is. Russian has no Latin letters.
    assert_eq!(press(KeyCode::KeyS, "r"), (Phase::Playing, IVec2::Y));
    assert_eq!(press(KeyCode::KeyR, "p"), (Phase::Paused, IVec2::Y));
    assert_eq!(press(KeyCode::KeyP, ";"), (Phase::Paused, IVec2::Y));
    assert_eq!(press(KeyCode::KeyP, "з"), (Phase::Countdown, IVec2::Y));
}

#[test]
fn ctrl_and_plus_enlarges_the_text_for_the_next_launch_too() {
    let data = tempdir().unwrap();
    let mut desk = Desk::open(data.path(), default());
    desk.world_mut().write_message(key(KeyCode::ControlLeft, Key::Control, ButtonState::Pressed));
    for sign in ["=", "+", "+", "-"] {
        desk.press(KeyCode::Equal, Key::Character(sign.into()));
    }
    desk.frame(Duration::ZERO);
    desk.close();
    let steps = Desk::open(data.path(), default()).world().resource::<Preferences>().text_size;
    assert!((crate::window::screen::zoom(Vec2::new(1280.0, 720.0), steps) - 1.21).abs() < 1e-4);
}

#[test]
fn losing_focus_pauses_a_persons_game_and_a_long_sleep_is_not_made_up() {
    let data = tempdir().unwrap();
    let mut desk = Desk::playing::<Snake>(data.path(), default());
    desk.frame(Duration::from_secs(3600));
    let ticks = desk.ticks_played();
    assert!(ticks <= 2);
    desk.world_mut().write_message(WindowFocused { window: Entity::PLACEHOLDER, focused: false });
    desk.ticks(5);
    assert_eq!((desk.phase(), desk.ticks_played()), (Phase::Paused, ticks));
}

#[test]
fn after_a_restart_the_countdown_waits_until_the_person_is_ready() {
    let data = tempdir().unwrap();
    let mut desk = Desk::playing::<Snake>(data.path(), default());
    desk.tap(&[KeyCode::KeyR]);
    (0..50).for_each(|_| desk.frame(Duration::from_millis(100)));
    assert_eq!((desk.phase(), desk.ticks_played()), (Phase::Ready, 0));

    desk.tap(&[KeyCode::ArrowDown, KeyCode::ArrowUp]);
    (0..10).for_each(|_| desk.frame(Duration::from_millis(100)));
    assert_eq!((desk.phase(), desk.ticks_played()), (Phase::Countdown, 0));
    desk.until(|desk| desk.ticks_played() > 0);
    assert_eq!(heading(&desk), IVec2::NEG_Y);
}

#[test]
fn taking_over_counts_down_and_a_shared_game_counts_for_neither() {
    let data = tempdir().unwrap();
    let mut desk = Desk::playing::<Snake>(data.path(), default());
    let play_out = |desk: &mut Desk, score| {
        let world = desk.world_mut();
        world.query_filtered::<&mut Arena, With<Leader>>().single_mut(world).unwrap().score = score;
        desk.until(|desk| desk.phase() == Phase::Over);
        let known = desk.world().resource::<Preferences>().of("snake");
        (known.person_best / 100, known.agent_best / 100)
    };
    assert_eq!(play_out(&mut desk, 100), (1, 0));

    desk.tap(&[KeyCode::Space]);
    desk.ticks(2);
    desk.tap(&[KeyCode::Space]);
    desk.ticks(3);
    assert_eq!((desk.phase(), desk.ticks_played()), (Phase::Countdown, 2));
    desk.until(|desk| desk.ticks_played() > 2);
    assert_eq!(play_out(&mut desk, 500), (1, 0));
}

#[test]
fn a_long_game_speeds_up_until_someone_sets_the_speed() {
    let data = tempdir().unwrap();
    let mut desk = Desk::open(data.path(), default());
    desk.ask(SetPace(Pace::Held));
    desk.ask(ShowModel(None));
    let seconds = |desk: &mut Desk, seconds| (0..10 * seconds).for_each(|_| desk.frame(Duration::from_millis(100)));
    seconds(&mut desk, 5);
    assert!((118..=121).contains(&desk.ticks_played()));
    seconds(&mut desk, 25);
    let ticks = desk.ticks_played();
    assert!(ticks > 4000, "{ticks}");

    *desk.world_mut().resource_mut::<Preferences>().of_mut("snake").rate_mut(Player::Agent) = Some(10.0);
    desk.frame(Duration::ZERO);
    seconds(&mut desk, 2);
    assert!((20..=21).contains(&(desk.ticks_played() - ticks)));
}

#[test]
fn random_moves_and_rewards_are_recorded_as_what_they_are() {
    let data = tempdir().unwrap();
    let mut desk = Desk::open(data.path(), request(&["exploration=0.5", "reward_death=-3", "board=[6,6]"]));
    desk.ask(SetPace(Pace::Held));
    let mut moves = Vec::new();
    while moves.len() < 200 {
        desk.ticks(100);
        let recording = desk.recording();
        for (tick, played) in recording.moves.iter().enumerate() {
            assert!(played.by == Chooser::Chance || recording.shortfall_at(tick) == 0.0);
        }
        if recording.ending.is_some() {
            assert!(recording.moves.last().unwrap().reward <= -3.0);
            moves.extend(recording.moves.clone());
            desk.tap(&[KeyCode::KeyR]);
        }
    }
    let random = moves.iter().filter(|played| played.by == Chooser::Chance).count();
    assert!((0.25..0.75).contains(&(random as f32 / moves.len() as f32)), "{random} of {}", moves.len());

    desk.ask(SetSetting("exploration", 0.into()));
    desk.tap(&[KeyCode::KeyR]);
    desk.ticks(30);
    assert!(desk.recording().moves.iter().all(|played| played.by == Chooser::Values));
}

/// A game whose systems take every arena for their own.
struct Greedy;

settings! {
    /// None that it reads.
    struct NoSettings {
        /// Nothing.
        idle: bool = true, Kind::Flag, Scope::Run;
    }
}

impl Game for Greedy {
    const NAME: &str = "greedy";
    const ACTIONS: &[&str] = &["wait"];
    type Settings = NoSettings;

    fn sensors(settings: &NoSettings) -> Vec<Sensor> {
        vec![settings.idle.to_string().into()]
    }

    fn start(_: &mut Arena, _: EntityCommands, _: &NoSettings) {}

    fn rules(app: &mut App) {
        let observe = |arenas: Query<&Arena>, mut observations: ResMut<Observations>| {
            arenas.iter().for_each(|arena| observations.set(arena.index, &[0.0]));
        };
        app.add_systems(Tick, pay::<1000>.in_set(TickSet::Score)).add_systems(Observe, observe);
    }

    fn look(app: &mut App) {
        app.add_systems(Tick, pay::<10_000>.in_set(crate::window::Steer))
            .add_systems(Update, pay::<100_000>.in_set(Draw));
    }
}

fn pay<const POINTS: u32>(mut arenas: Query<&mut Arena>) {
    arenas.iter_mut().for_each(|mut arena| arena.score += POINTS);
}

#[test]
fn only_the_game_on_the_stage_runs_its_rules_drawing_and_steering() {
    let data = tempdir().unwrap();
    let games = vec![Cabinet::of::<Snake>(), Cabinet::of::<Greedy>()];
    let mut desk = Desk::of(data.path(), Launch { games, player: Player::Person, ..launch(default()) });
    for game in ["snake", "greedy", "snake"] {
        desk.serve();
        desk.ticks(3);
        let score = desk.on_stage::<Arena>().score;
        assert_eq!(desk.game(), game);
        assert!(
            if game == "snake" { score <= 3 } else { score > 100_000 && score % 100_000 == 33_000 },
            "{game}: {score}"
        );
        desk.tap(&[KeyCode::KeyG]);
    }
}

#[test]
fn a_generation_flies_as_a_flock_that_thins_out_behind_one_leader() {
    let data = tempdir().unwrap();
    let request = crate::training::Request { preset: Some("evolution".into()), ..request(&["population=30"]) };
    let mut desk = Desk::of(data.path(), Launch { game: Some(Cabinet::of::<Flappy>()), ..launch(request) });
    desk.ask(SetPace(Pace::Held));
    desk.settle();
    let generation = desk.report().progress.updates + 2;
    desk.ask(Instruct(Instruction::Tick));
    desk.until(|desk| desk.world().resource::<Flock>().generation == generation);
    let mut counts = Vec::new();
    while desk.recording().ending.is_none() && counts.len() < 600 {
        let world = desk.world_mut();
        let seeds: Vec<u64> = world.query::<&Arena>().iter(world).map(Arena::seed).collect();
        assert!(seeds.iter().all(|&seed| seed == seeds[0]));
        counts.push(seeds.len());
        desk.ticks(1);
        assert_eq!(desk.recording().moves.len(), counts.len());
    }
    assert!(counts.is_sorted_by(|a, b| a >= b) && counts[0] == 30 && counts[counts.len() - 1] < 30, "{counts:?}");

    desk.tap(&[KeyCode::KeyR]);
    desk.tap(&[KeyCode::Space]);
    let world = desk.world_mut();
    assert_eq!((world.query::<&Arena>().iter(world).count(), world.resource::<WhoPlays>().0), (1, Player::Person));
}

#[test]
fn switching_games_and_restarting_agents_leaves_no_entities_behind() {
    let data = tempdir().unwrap();
    let games = vec![Cabinet::of::<Snake>(), Cabinet::of::<Breakout>()];
    let mut desk = Desk::of(data.path(), Launch { games, ..launch(default()) });
    let counts = [(); 4].map(|()| {
        for _ in 0..2 {
            desk.ticks(5);
            desk.tap(&[KeyCode::KeyB]);
            let setup = crate::training::Setup::new(desk.run::<crate::window::runs::Run>().game, &default());
            desk.ask(StartRun(setup.unwrap()));
            desk.tap(&[KeyCode::KeyG]);
        }
        desk.ask(Pause);
        desk.frame(Duration::from_secs(1));
        desk.world().entities().count_spawned()
    });
    assert_eq!(counts[1], counts[3]);
}
