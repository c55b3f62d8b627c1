//! The two examples, which use the crate from outside.

use qcade::training::{Trainer, evaluate};

use crate::product::setup;
use crate::tasks::program::cartpole::example::CartPole;

#[test]
fn cartpole_is_solved() {
    let mut trainer = Trainer::new(setup::<CartPole>("default", ""), 1);
    trainer.run().unwrap();
    assert!(evaluate(&trainer.best(), 100, 1, || ()).mean() >= 475.0);
}

#[cfg(feature = "window")]
#[path = "../../examples/own_app.rs"]
#[allow(dead_code)]
mod own_app;

#[cfg(feature = "window")]
#[test]
fn flappy_is_hard_for_random_play_and_its_agent_learns_saves_and_reloads() {
    use bevy::prelude::*;
    use qcade::prelude::*;
    use qcade::settings::{Config, Progress};

    let launch = |folder: &std::path::Path| {
        let mut app = App::new();
        app.add_plugins((own_app::game, own_app::agent, SavePlugin(folder.into())))
            .init_resource::<ButtonInput<KeyCode>>()
            .update();
        app
    };
    // The mean score of the games that end within `ticks`.
    let play = |app: &mut App, ticks: u32| {
        let (mut cursor, mut scores) = (app.world().resource::<Messages<GameOver>>().get_cursor_current(), Vec::new());
        for _ in 0..ticks {
            app.world_mut().run_schedule(FixedUpdate);
            app.world_mut().run_schedule(FixedPostUpdate);
            scores.extend(cursor.read(app.world().resource()).filter_map(|game_over| game_over.score));
        }
        scores.iter().sum::<u32>() as f32 / scores.len() as f32
    };

    let (scratch, folder) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let mut random = launch(scratch.path());
    random.world_mut().resource_mut::<Config>().set("exploration", 1).unwrap();
    assert!(play(&mut random, 10_000) < 1.0);

    let mut first = launch(folder.path());
    play(&mut first, 200_000);
    first.world_mut().write_message(AppExit::Success);
    first.update();
    let progress = *first.world().resource::<Progress>();
    drop(first);

    let mut second = launch(folder.path());
    assert_eq!(*second.world().resource::<Progress>(), progress);
    // The pipes are not seeded, so the mark is far below what it usually scores.
    assert!(play(&mut second, 60_000) > 3.0);
}
