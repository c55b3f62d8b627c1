//! That agents learn, that a seed fixes a run, and that the bundled agents still play.

use qcade::games::breakout::Breakout;
use qcade::games::snake::Snake;
use qcade::prelude::*;
use qcade::training::{Evaluation, Setup, Trainer, evaluate};

use crate::product::{request, setup};

fn trained<G: Game>(preset: &str, settings: &str) -> Evaluation {
    let mut trainer = Trainer::new(setup::<G>(preset, &format!("eval_games=0 {settings}")), 1);
    trainer.run().unwrap();
    evaluate(&trainer.newest(), 20, 1, || ())
}

fn bundled<G: Game>(settings: &str, games: usize) -> Evaluation {
    evaluate(&Setup::bundled(Cabinet::of::<G>(), &request("default", settings)).unwrap(), games, 2, || ())
}

#[test]
fn the_bundled_snake_fills_boards_of_any_size() {
    assert!(bundled::<Snake>("", 2).mean() > 700.0);
    assert!(bundled::<Snake>("board=[6,6]", 50).win_rate() > 0.9);
    assert!(bundled::<Snake>("board=[13,9]", 20).mean() > 100.0);
}

#[test]
fn the_bundled_breakout_agent_clears_boards_quickly() {
    let evaluation = bundled::<Breakout>("", 30);
    assert!(evaluation.win_rate() > 0.9 && evaluation.median_ticks_to_win().unwrap() < 11_000.0);
}

#[test]
fn the_presets_learn() {
    assert!(trained::<Snake>("default", "steps=1000000 board=[10,10]").mean() > 40.0);
    assert!(trained::<Snake>("tutorial", "games=150").mean() > 15.0);
    assert!(trained::<Snake>("table", "").mean() > 15.0);
    assert!(trained::<Breakout>("moving", "steps=1500000").mean() > 40.0);
}

#[test]
fn a_seed_gives_the_same_weights_on_any_number_of_threads_and_another_seed_does_not() {
    let rows: Vec<f32> = (0..67 * 8).map(|entry| (entry % 7) as f32 / 7.0).collect();
    for settings in ["", "arenas=200 batch_size=300", "target_sync=0 update_newest=true update_after_game=true"] {
        let values = |seed: u32, threads| {
            let mut trainer = Trainer::new(
                setup::<Snake>("default", &format!("steps=30000 eval_games=1 board=[8,8] seed={seed} {settings}")),
                threads,
            );
            trainer.run().unwrap();
            trainer.newest().values().of(&rows)
        };
        let first = values(1, 1);
        assert!(first == values(1, 1) && first == values(1, 2) && first != values(2, 1), "{settings}");
    }
}

#[test]
fn evolution_gives_one_result_on_any_number_of_threads_and_resumes_exactly() {
    let settings = "learner=evolution population=24 hidden=[6] board=[8,8] steps=60000";
    let rows: Vec<f32> = (0..11 * 8).map(|entry| (entry % 3) as f32).collect();
    let finish = |mut trainer: Trainer| {
        trainer.run().unwrap();
        (trainer.progress(), trainer.newest().values().of(&rows))
    };
    let [one, two, eight] = [1, 2, 8].map(|threads| finish(Trainer::new(setup::<Snake>("quick", settings), threads)));
    assert!(one.0.updates > 3 && one == two && one == eight);

    let folder = tempfile::tempdir().unwrap();
    Trainer::create(setup::<Snake>("quick", settings), folder.path(), 2).unwrap().tick();
    assert!(finish(Trainer::resume(Cabinet::of::<Snake>(), folder.path(), &Default::default(), 2).unwrap()) == one);
}

#[test]
fn an_evaluations_games_do_not_depend_on_how_many_there_are_or_on_threads() {
    let setup = Setup::bundled(Cabinet::of::<Snake>(), &request("default", "board=[6,7]")).unwrap();
    let many = evaluate(&setup, 130, 1, || ());
    assert_eq!(evaluate(&setup, 130, 3, || ()), many);
    assert_eq!(evaluate(&setup, 5, 2, || ()).0, many.0[..5]);
    assert!(many.0.iter().any(|game| game.ticks != many.0[0].ticks));
}

#[test]
fn the_best_model_survives_a_ruined_run() {
    let mut trainer = Trainer::new(setup::<Snake>("quick", "eval_games=20 eval_share=2 steps=150000"), 1);
    trainer.run().unwrap();
    trainer.set("learning_rate", 1).and_then(|()| trainer.set("reward_food", -20)).unwrap();
    (0..2000).for_each(|_| trainer.tick());
    trainer.conclude();
    let [best, newest] = [trainer.best(), trainer.newest()].map(|setup| evaluate(&setup, 20, 1, || ()).mean());
    assert!(best > 20.0 && newest < 5.0, "{best} and {newest}");
}

#[test]
fn the_ends_of_every_live_settings_range_never_make_the_values_overflow() {
    let mut trainer = Trainer::new(setup::<Snake>("default", "arenas=4 update_every=4 batch_size=8 eval_games=0"), 2);
    let keys = trainer.newest().config().keys().to_vec();
    for key in keys.iter().filter(|key| key.scope == Scope::Live) {
        let ends: [qcade::settings::Value; 2] = match key.kind {
            Kind::Real(low, high) | Kind::Magnitude(low, high) => [low.into(), high.into()],
            Kind::Count(low, high) => [high.into(), low.max(1).into()],
            _ => continue,
        };
        for end in ends {
            trainer.set(key.name, end).unwrap();
            (0..50).for_each(|_| trainer.tick());
        }
    }
    assert_eq!(trainer.policy().recoveries(), 0);
    assert!(trainer.set("arenas", 8).is_err());
}
