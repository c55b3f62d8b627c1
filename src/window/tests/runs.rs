//! The runs behind the stage: their trainers, and their folders.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::window::FileDragAndDrop;
use tempfile::tempdir;

use super::desk::{Desk, SHORT_RUN, request};
use crate::agent::{Observations, Policies};
use crate::arena::{Arena, Cabinet};
use crate::games::{breakout::Breakout, snake::Snake};
use crate::training::{Request, Setup, Trainer};
use crate::window::notices::Notices;
use crate::window::preferences::Preferences;
use crate::window::runs::{
    DeleteRun, Instruct, Instruction, OpenGame, OpenRun, Pace, RenameRun, SetPace, SetSetting, StartRun, Status,
    Training,
};
use crate::window::stage::{Lock, Pause, Performer, Restart};

fn snake(settings: &[&str]) -> Setup {
    Setup::new(Cabinet::of::<Snake>(), &request(settings)).unwrap()
}

#[test]
fn the_window_and_the_command_line_reach_the_same_weights() {
    let (data, out) = (tempdir().unwrap(), tempdir().unwrap());
    let mut desk = Desk::open(data.path(), request(SHORT_RUN));
    desk.finish_run();
    let (folder, rows) = (desk.folder(), desk.report().rows.clone());
    desk.close();

    let mut trainer = Trainer::create(snake(SHORT_RUN), out.path(), 2).unwrap();
    trainer.run().unwrap();
    for file in ["checkpoint.safetensors", "best.safetensors", "metrics.csv"] {
        assert!(
            std::fs::read(folder.join(file)).unwrap() == std::fs::read(out.path().join(file)).unwrap(),
            "{file} differs"
        );
    }
    assert_eq!(rows, trainer.policy().metrics().rows);
}

#[test]
fn locked_together_the_stage_shows_the_trainers_own_game() {
    let data = tempdir().unwrap();
    let settings = ["board=[6,6]", "arenas=4"];
    let mut desk = Desk::open(data.path(), request(&settings));
    desk.until(|desk| desk.steps() > 40);
    desk.ask(Lock(true));
    desk.until(|desk| desk.steps() > 1000 && desk.recording().ending.is_none());
    desk.ask(Pause);
    desk.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(0.0);
    desk.settle();

    let (mut trainer, shown) = (Trainer::new(snake(&settings), 1), desk.on_stage::<Arena>());
    let is_there = |trainer: &Trainer| {
        (trainer.first_arena().seed(), trainer.first_arena().ticks + 1) == (shown.seed(), shown.ticks)
    };
    while shown.ticks > 0 && !is_there(&trainer) {
        assert!(trainer.progress().steps < desk.steps(), "the trainer never played this game");
        trainer.tick();
    }
    trainer.tick();
    let row = |world: &World| world.resource::<Observations>().get(0).to_vec();
    match desk.recording().ending {
        Some(_) => assert_eq!(trainer.first_arena().ticks, 0),
        None => assert!(shown.ticks == 0 || row(desk.world()) == row(trainer.world())),
    }
}

#[test]
fn a_spent_budget_rests_and_a_slider_wakes_it_and_reaches_the_stage() {
    let data = tempdir().unwrap();
    let mut desk = Desk::open(data.path(), request(SHORT_RUN));
    desk.finish_run();
    let rested_at = desk.steps();
    assert!((20_000..20_064).contains(&rested_at));

    desk.ask(SetSetting("exploration", 1.0.into()));
    desk.until(|desk| desk.steps() > rested_at + 1000 && desk.world().resource::<Policies>()[0].exploration() == 1.0);
    let mark = desk.report().rows.iter().find(|row| row.changed == "exploration").unwrap();
    assert!(mark.steps > rested_at && mark.exploration == 1.0);
}

#[test]
fn a_setting_changed_on_hold_keeps_its_mark_after_a_restart() {
    let data = tempdir().unwrap();
    let mut desk = Desk::open(data.path(), request(&["board=[8,8]", "replay=1000"]));
    desk.until(|desk| desk.steps() > 500);
    desk.ask(SetPace(Pace::Held));
    desk.ask(SetSetting("gamma", 0.5.into()));
    desk.close();
    Desk::open(data.path(), default()).until(|desk| desk.report().rows.iter().any(|row| row.changed == "gamma"));
}

#[test]
fn each_game_keeps_its_agent_across_switches_and_launches() {
    let data = tempdir().unwrap();
    let mut desk = Desk::open(data.path(), request(SHORT_RUN));
    desk.finish_run();
    let (progress, rows) = (desk.report().progress, desk.report().rows.clone());
    desk.tap(&[KeyCode::KeyG]);
    desk.until(|desk| desk.steps() > 0);
    let breakout = desk.steps();
    desk.close();

    let mut desk = Desk::open(data.path(), default());
    assert!(desk.game() == "breakout" && desk.steps() >= breakout);
    desk.ask(OpenGame("snake"));
    desk.settle();
    assert_eq!((desk.report().progress, &desk.report().rows), (progress, &rows));
}

#[test]
fn a_world_that_is_only_cleared_still_saves_the_run_and_the_preferences() {
    let data = tempdir().unwrap();
    let mut desk = Desk::open(data.path(), request(&["save_every=3600"]));
    desk.until(|desk| desk.steps() > 500);
    desk.world_mut().resource_mut::<Preferences>().of_mut("snake").person_best = 77;
    let steps = desk.steps();
    desk.world_mut().clear_all();

    let desk = Desk::open(data.path(), default());
    assert!(desk.steps() >= steps && desk.notices().is_empty());
    assert_eq!(desk.world().resource::<Preferences>().of("snake").person_best, 77);
}

#[test]
fn closing_waits_for_neither_a_huge_tick_nor_the_last_test() {
    let huge_ticks = (request(&["arenas=4096", "update_every=1", "batch_size=1024"]), Status::Learning);
    let long_test =
        Request { model: Some("model/snake.safetensors".into()), ..request(&["steps=64", "eval_games=10000"]) };
    for (request, status) in [huge_ticks, (long_test, Status::Testing)] {
        let data = tempdir().unwrap();
        let mut desk = Desk::open(data.path(), default());
        desk.ask(StartRun(Setup::new(Cabinet::of::<Snake>(), &request).unwrap()));
        desk.ask(SetPace(Pace::Full));
        desk.until(|desk| desk.steps() > 0 && desk.status() == status);
        let start = Instant::now();
        desk.close();
        assert!(start.elapsed() < Duration::from_secs(3), "{status:?}: {:?}", start.elapsed());
    }
}

#[test]
fn the_preferences_of_the_first_release_open_whole() {
    let data = tempdir().unwrap();
    let old = "last_game = \"breakout\"\n\n[games.breakout]\nperson_best = 7\nagent_best = 60\nperson_rate = 45.0\n";
    std::fs::write(data.path().join("window.toml"), old).unwrap();
    let desk = Desk::open(data.path(), default());
    let known = desk.world().resource::<Preferences>().of("breakout");
    assert_eq!((desk.game(), known.person_best, known.agent_best), ("breakout", 7, 60));
    assert_eq!(known.rate(crate::arena::Player::Person), Some(45.0));
}

#[test]
fn a_command_line_run_opens_and_dropped_files_play_or_say_why_not() {
    let (data, out) = (tempdir().unwrap(), tempdir().unwrap());
    let setup = Setup::new(Cabinet::of::<Breakout>(), &request(&["steps=640", "eval_games=1"])).unwrap();
    let mut trainer = Trainer::create(setup, out.path(), 1).unwrap();
    trainer.run().unwrap();
    let progress = trainer.progress();
    drop(trainer);
    let mut desk = Desk::open(data.path(), Request { model: Some(out.path().into()), ..default() });
    assert_eq!((desk.game(), desk.report().progress), ("breakout", progress));

    desk.ask(OpenGame("snake"));
    for path_buf in [out.path().join("best.safetensors"), "tests/fixtures/pytorch/plain.pth".into()] {
        desk.world_mut().write_message(FileDragAndDrop::DroppedFile { window: Entity::PLACEHOLDER, path_buf });
        desk.ticks(2);
    }
    assert!(desk.notices().contains("a model for breakout, not for snake"));
    assert_eq!(desk.world().resource::<Performer>().name(), "plain.pth");
    assert_eq!(desk.world().resource::<Observations>().get(0).len(), 11);
}

#[test]
fn neither_a_second_window_nor_watching_with_other_settings_disturbs_a_run() {
    let data = tempdir().unwrap();
    let mut first = Desk::open(data.path(), request(SHORT_RUN));
    first.finish_run();
    let folder = first.folder();
    first.world_mut().resource_mut::<Preferences>().save().unwrap();
    let mut second = Desk::open(data.path(), default());
    assert!(second.notices().contains("another process"));
    second.ask(DeleteRun(folder.clone()));
    assert!(second.notices().contains("Not deleted: another program is using snake-1"));
    first.close();
    second.close();
    assert_eq!(Preferences::load(data.path().into(), &mut Notices::default()).of("snake").run.as_ref(), Some(&folder));

    let saved = || std::fs::read(folder.join("checkpoint.safetensors")).unwrap();
    let before = saved();
    Desk::open(data.path(), Request { model: Some(folder.clone()), ..request(&["board=[6,6]"]) }).close();
    assert!(saved() == before);
}

#[test]
fn the_open_run_is_renamed_whole_and_never_over_another_or_out_of_its_folder() {
    let data = tempdir().unwrap();
    let mut desk = Desk::open(data.path(), request(SHORT_RUN));
    let other = desk.folder();
    desk.ask(StartRun(snake(SHORT_RUN)));
    desk.finish_run();
    let (old, progress) = (desk.folder(), desk.report().progress);
    for name in ["", "..", "../out", "snake-1"] {
        desk.ask(RenameRun(old.clone(), name.into()));
        assert!(desk.folder() == old && desk.notices().contains("Not renamed"), "{name}");
    }
    desk.ask(RenameRun(old.clone(), "slow & steady".into()));
    let new = old.with_file_name("slow & steady");
    assert_eq!((desk.folder(), desk.report().progress, old.exists()), (new.clone(), progress, false));

    desk.ask(OpenRun(Cabinet::of::<Snake>(), other.clone()));
    assert_eq!(desk.folder(), other);
    desk.ask(OpenRun(Cabinet::of::<Snake>(), new.clone()));
    desk.close();
    assert_eq!(Desk::open(data.path(), default()).folder(), new);
}

#[test]
fn play_goes_on_without_a_data_folder_and_after_the_trainer_dies() {
    let not_a_folder = tempfile::NamedTempFile::new().unwrap();
    let mut desk = Desk::open(not_a_folder.path(), default());
    assert!(desk.notices().contains("will not be saved"));
    desk.until(|desk| desk.steps() > 0);
    desk.ask(Instruct(Instruction::Fail));
    desk.until(|desk| desk.notices().contains("The trainer has stopped"));
    desk.ask(Restart);
    desk.ticks(2);
    assert_eq!((desk.ticks_played(), desk.run::<Training>().status), (2, Status::Dead));
}
