//! Controls, handing over, and the runs behind the stage.

use std::time::Duration;

use bevy::prelude::*;
use bevy::window::{FileDragAndDrop, WindowFocused};
use tempfile::tempdir;

use super::desk::{Desk, request};
use crate::agent::{AgentSettings, Observations};
use crate::arena::{Arena, Cabinet, Player};
use crate::games::breakout::{Bounds, Breakout, Court};
use crate::games::snake::{Body, Snake};
use crate::training::{Request, Setup, Trainer};
use crate::window::input::Gate;
use crate::window::link::{Command, Pace};
use crate::window::memory::Memory;
use crate::window::orders::Order;
use crate::window::panel::Notices;
use crate::window::session::{Source, Status};
use crate::window::stage::Phase;
use crate::window::view::StageView;

const SHORT_RUN: &[&str] = &["steps=20000", "eval_games=2", "board=[8,8]"];

fn heading(desk: &Desk) -> IVec2 {
    desk.on_stage::<Body>().heading
}

fn bat(desk: &Desk) -> Rect {
    desk.world().get::<Bounds>(desk.on_stage::<Court>().bat).unwrap().0
}

fn point_at(desk: &mut Desk, point: Vec2) {
    let position = desk.world().resource::<StageView>().to_window(point);
    desk.world_mut().write_message(CursorMoved { window: Entity::PLACEHOLDER, position, delta: None });
}

fn notices(desk: &Desk) -> String {
    desk.world().resource::<Notices>().0.join("\n")
}

fn finish_run(desk: &mut Desk) {
    desk.order(Order::Pace(Pace::Full));
    desk.until(|desk| desk.session().status == Status::Resting);
}

#[test]
fn two_quick_turns_are_both_taken_and_never_reverse_the_snake() {
    let data = tempdir().unwrap();
    let mut desk = Desk::playing::<Snake>(data.path());
    desk.tap(&[KeyCode::ArrowLeft, KeyCode::ArrowUp, KeyCode::KeyA]);
    desk.ticks(1);
    assert_eq!(heading(&desk), IVec2::NEG_Y);
    desk.ticks(1);
    assert_eq!(heading(&desk), IVec2::NEG_X);

    desk.tap(&[KeyCode::KeyW, KeyCode::KeyD]);
    desk.ticks(2);
    assert_eq!((heading(&desk), desk.stage().phase), (IVec2::X, Phase::Playing));
}

#[test]
fn the_snake_turns_toward_the_pointer_and_never_reverses() {
    let data = tempdir().unwrap();
    let mut desk = Desk::playing::<Snake>(data.path());
    point_at(&mut desk, Vec2::new(3.5, 2.5));
    desk.ticks(1);
    assert_eq!(heading(&desk), IVec2::NEG_Y);
    desk.ticks(10);
    assert_eq!((heading(&desk), desk.stage().phase), (IVec2::NEG_X, Phase::Playing));
}

#[test]
fn a_tap_between_ticks_moves_the_bat_and_the_mouse_places_it_at_any_size() {
    let data = tempdir().unwrap();
    let mut desk = Desk::playing::<Breakout>(data.path());
    desk.tap(&[KeyCode::ArrowLeft]);
    desk.ticks(2);
    assert_eq!(bat(&desk).min.x, 394.0);

    for (area, x) in [(Rect::new(0.0, 60.0, 465.0, 470.0), 100.0), (Rect::new(0.0, 90.0, 1230.0, 890.0), 731.0)] {
        desk.world_mut().resource_mut::<StageView>().area = area;
        point_at(&mut desk, Vec2::new(x, 300.0));
        desk.ticks(1);
        assert!((bat(&desk).center().x - x).abs() < 0.01);
    }
}

#[test]
fn typing_or_dragging_in_the_panel_never_moves_the_game() {
    let data = tempdir().unwrap();
    let mut desk = Desk::playing::<Breakout>(data.path());
    desk.insert_resource(Gate { keyboard: false, pointer: true });
    point_at(&mut desk, Vec2::new(50.0, 300.0));
    desk.ticks(1);
    desk.insert_resource(Gate { keyboard: true, pointer: false });
    desk.tap(&[KeyCode::KeyA, KeyCode::Space, KeyCode::KeyG]);
    desk.order(Order::StepStage);
    assert_eq!((bat(&desk).min.x, desk.stage().player, desk.session().game.name), (400.0, Player::Person, "breakout"));
}

#[test]
fn losing_focus_pauses_a_persons_game_and_a_long_sleep_is_not_made_up() {
    let data = tempdir().unwrap();
    let mut desk = Desk::playing::<Snake>(data.path());
    desk.frame(Duration::from_secs(3600));
    let ticks = desk.ticks_played();
    assert!(ticks <= 2);
    desk.world_mut().write_message(WindowFocused { window: Entity::PLACEHOLDER, focused: false });
    desk.ticks(5);
    assert_eq!((desk.stage().paused, desk.ticks_played()), (true, ticks));
}

#[test]
fn taking_over_counts_down_and_a_shared_game_counts_for_neither() {
    let data = tempdir().unwrap();
    let mut desk = Desk::playing::<Snake>(data.path());
    let play_out = |desk: &mut Desk, score| {
        let arena = desk.stage().arena;
        desk.world_mut().get_mut::<Arena>(arena).unwrap().score = score;
        desk.until(|desk| desk.stage().is_over());
        let known = desk.world().resource::<Memory>().of("snake");
        (known.person_best / 100, known.agent_best)
    };
    assert_eq!(play_out(&mut desk, 100), (1, 0));

    desk.tap(&[KeyCode::Space]);
    desk.ticks(2);
    desk.tap(&[KeyCode::Space]);
    let ticks = desk.ticks_played();
    desk.ticks(3);
    assert!(matches!(desk.stage().phase, Phase::Countdown { .. }) && desk.ticks_played() == ticks);
    assert_eq!(play_out(&mut desk, 500), (1, 0));
}

#[test]
fn the_window_and_the_command_line_reach_the_same_weights() {
    let (data, out) = (tempdir().unwrap(), tempdir().unwrap());
    let mut desk = Desk::open(data.path(), None, Player::Agent, request(SHORT_RUN));
    finish_run(&mut desk);
    let folder = desk.session().folder.clone().unwrap();
    desk.close();

    let mut trainer =
        Trainer::create(Setup::new(Cabinet::of::<Snake>(), &request(SHORT_RUN)).unwrap(), out.path(), 2).unwrap();
    trainer.run();
    trainer.save().unwrap();
    for file in ["checkpoint.safetensors", "best.safetensors", "metrics.csv"] {
        assert!(
            std::fs::read(folder.join(file)).unwrap() == std::fs::read(out.path().join(file)).unwrap(),
            "{file} differs"
        );
    }
}

#[test]
fn locked_together_the_stage_shows_the_trainers_own_game() {
    let data = tempdir().unwrap();
    let settings = request(&["board=[6,6]", "arenas=4"]);
    let mut desk = Desk::open(data.path(), None, Player::Agent, settings.clone());
    desk.until(|desk| desk.session().progress.steps > 40);
    desk.order(Order::Lock(true));
    desk.until(|desk| desk.session().progress.steps > 2000 && !desk.stage().is_over());
    desk.order(Order::Pause(true));
    let settled = std::time::Instant::now() + Duration::from_millis(300);
    desk.until(|desk| std::time::Instant::now() > settled && desk.session().moves.is_empty());

    let mut trainer = Trainer::new(Setup::new(Cabinet::of::<Snake>(), &settings).unwrap(), 1);
    while trainer.progress().steps < desk.session().progress.steps {
        trainer.tick();
    }
    let state = |arena: &Arena, world: &World| {
        (arena.seed(), arena.ticks, arena.score, world.resource::<Observations>().get(0).to_vec())
    };
    assert_eq!(state(desk.on_stage(), desk.world()), state(trainer.first_arena(), trainer.world()));
}

#[test]
fn a_spent_budget_rests_and_a_slider_wakes_it_and_reaches_the_stage() {
    let data = tempdir().unwrap();
    let mut desk = Desk::open(data.path(), None, Player::Agent, request(SHORT_RUN));
    finish_run(&mut desk);
    let rested_at = desk.session().progress.steps;
    assert!((20_000..20_064).contains(&rested_at));

    desk.order(Order::Set("exploration", 1.0.into()));
    desk.until(|desk| {
        desk.session().progress.steps > rested_at + 1000 && desk.world().resource::<AgentSettings>().exploration == 1.0
    });
    let mark = desk.session().metrics.rows.iter().find(|row| row.changed == "exploration").unwrap();
    assert!(mark.steps > rested_at && mark.exploration == 1.0);
}

#[test]
fn each_game_keeps_its_agent_across_switches_and_launches() {
    let data = tempdir().unwrap();
    let mut desk = Desk::open(data.path(), None, Player::Agent, request(SHORT_RUN));
    finish_run(&mut desk);
    let (progress, rows) = (desk.session().progress, desk.session().metrics.rows.clone());
    desk.tap(&[KeyCode::KeyG]);
    desk.until(|desk| desk.session().progress.steps > 0);
    let breakout = desk.session().progress.steps;
    desk.close();

    let mut desk = Desk::open(data.path(), None, Player::Agent, Request::default());
    assert!(desk.session().game.name == "breakout" && desk.session().progress.steps >= breakout);
    desk.tap(&[KeyCode::KeyG]);
    assert_eq!((desk.session().progress, &desk.session().metrics.rows), (progress, &rows));
}

#[test]
fn a_command_line_run_opens_and_dropped_files_play_or_say_why_not() {
    let (data, out) = (tempdir().unwrap(), tempdir().unwrap());
    let mut trainer = Trainer::create(
        Setup::new(Cabinet::of::<Breakout>(), &request(&["steps=640", "eval_games=1"])).unwrap(),
        out.path(),
        1,
    )
    .unwrap();
    trainer.run();
    trainer.save().unwrap();
    let progress = trainer.progress();
    drop(trainer);
    let mut desk =
        Desk::open(data.path(), None, Player::Agent, Request { model: Some(out.path().into()), ..default() });
    assert_eq!((desk.session().game.name, desk.session().progress), ("breakout", progress));

    desk.tap(&[KeyCode::KeyG]);
    for path_buf in [out.path().join("best.safetensors"), "tests/fixtures/pytorch/plain.pth".into()] {
        desk.world_mut().write_message(FileDragAndDrop::DroppedFile { window: Entity::PLACEHOLDER, path_buf });
        desk.ticks(2);
    }
    assert!(notices(&desk).contains("a model for breakout, not for snake"));
    assert!(matches!(&desk.session().source, Source::Fixed(name, _) if name == "plain.pth"));
    assert_eq!(desk.world().resource::<Observations>().get(0).len(), 11);
}

#[test]
fn neither_a_second_window_nor_watching_with_other_settings_disturbs_a_run() {
    let data = tempdir().unwrap();
    let mut first = Desk::open(data.path(), None, Player::Agent, request(SHORT_RUN));
    finish_run(&mut first);
    let folder = first.session().folder.clone().unwrap();
    first.world().resource::<Memory>().save().unwrap();
    let second = Desk::open(data.path(), None, Player::Agent, default());
    assert!(notices(&second).contains("another process"));
    first.close();
    second.close();
    assert_eq!(Memory::load(data.path().into()).0.of("snake").run.as_ref(), Some(&folder));

    let saved = || std::fs::read(folder.join("checkpoint.safetensors")).unwrap();
    let before = saved();
    Desk::open(data.path(), None, Player::Agent, Request { model: Some(folder.clone()), ..request(&["board=[6,6]"]) })
        .close();
    assert!(saved() == before);
}

#[test]
fn play_goes_on_without_a_data_folder_and_after_the_trainer_dies() {
    let not_a_folder = tempfile::NamedTempFile::new().unwrap();
    let mut desk = Desk::open(not_a_folder.path(), None, Player::Agent, default());
    assert!(notices(&desk).contains("will not be saved"));
    desk.until(|desk| desk.session().progress.steps > 0);
    desk.session().link.send(Command::Fail);
    desk.until(|desk| notices(desk).contains("The trainer has stopped"));
    desk.order(Order::Restart);
    desk.ticks(2);
    assert_eq!(desk.ticks_played(), 2);
}

#[test]
fn switching_games_and_restarting_agents_leaves_no_entities_behind() {
    let data = tempdir().unwrap();
    let mut desk = Desk::open(data.path(), None, Player::Agent, default());
    let counts = [(); 4].map(|()| {
        for _ in 0..2 {
            desk.ticks(50);
            let config = desk.session().config.clone();
            desk.order(Order::NewRun(config));
            desk.tap(&[KeyCode::KeyG]);
        }
        desk.order(Order::Pause(true));
        desk.frame(Duration::from_secs(1));
        desk.world().entities().count_spawned()
    });
    assert_eq!(counts[1], counts[3]);
}
