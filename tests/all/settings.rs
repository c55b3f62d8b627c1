//! Settings as people type and save them.

use qcade::games::breakout::Breakout;
use qcade::games::flappy::Flappy;
use qcade::games::snake::Snake;
use qcade::prelude::*;
use qcade::settings::Progress;
use qcade::training::{Request, Setup, Trainer};

use crate::product::{request, setup};

fn from_file(bytes: &[u8], assignments: &str) -> anyhow::Result<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let request = Request { file: Some(file.path().into()), ..request("quick", assignments) };
    Ok(Setup::new(Cabinet::of::<Snake>(), &request)?.config().to_toml())
}

#[test]
fn a_file_gives_the_same_settings_however_an_editor_saves_it() {
    let clean = "gamma = 1.0\nlearning_rate = 0.001\nsteps = 50000\nsensors = \"full\"\n";
    let windows = clean.replace('\n', "\r\n");
    let utf16 =
        |order: fn(u16) -> [u8; 2]| format!("\u{feff}{windows}").encode_utf16().flat_map(order).collect::<Vec<u8>>();
    let forms = [
        windows.clone().into_bytes(),
        format!("\u{feff}{windows}").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        [b"# caf\xe9, in Latin-1\n", clean.as_bytes()].concat(),
        b"\n\tgamma=1  \nlearning_rate = 1e-3 # fast\nsteps = 5e4\nsensors = 'Full'".to_vec(),
    ];
    let expected = from_file(clean.as_bytes(), "").unwrap();
    assert!(expected.contains("gamma = 1.0\n") && expected.contains("steps = 50000\n"));
    for form in forms {
        assert_eq!(from_file(&form, "").unwrap(), expected);
    }
    assert_eq!(from_file(expected.as_bytes(), "").unwrap(), expected);
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let faults: [(&[u8], &str); 10] = [
        (b"lerning_rate = 0.1", "Did you mean `learning_rate`?"),
        (b"learning_rate = -1", "must be a number between 0.000001 and 1"),
        (b"gamma = nan", "between 0 and 1"),
        (b"gamma = 0,9", "line 1"),
        (b"gamma = '0.9'", "without quotes"),
        (b"batch_size = 1.5", "whole number"),
        (b"hidden = [100000, 100000]", "between 1 and 1024"),
        (b"board = [5, 64]", "between 6 and 64"),
        (b"exploration = { games = [[9, 1], [0, 0]] }", "rising order"),
        (&[b' '; 2 << 20], "too large"),
    ];
    for (file, cause) in faults {
        let message = from_file(file, "").unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn assignments_win_over_the_file_which_wins_over_the_preset() {
    let settings = from_file(b"gamma = 0.5\nlookahead = 3", "gamma=.6 gamma=.7").unwrap();
    assert!(
        ["gamma = 0.7\n", "lookahead = 3\n", "sensors = \"tutorial\"\n"].iter().all(|line| settings.contains(line))
    );
}

#[test]
fn schedules_follow_steps_games_or_the_budget() {
    let setup =
        setup::<Snake>("tutorial", "games=50 gamma={budget=[[0.5,0],[1,1]]} advantage={steps=[[100,0.2],[300,0.6]]}");
    let at = |key, steps, games| {
        setup.config().in_force(key, Progress { steps, games, updates: 0 }).as_float().unwrap() as f32
    };
    // The tutorial explores with probability (80 - games) / 200.
    assert_eq!([0, 30, 80, 500].map(|games| at("exploration", 0, games)), [0.4, 0.25, 0.0, 0.0]);
    assert_eq!([10, 40].map(|games| at("gamma", 0, games)), [0.0, 0.6]);
    assert_eq!([0, 200, 900].map(|steps| at("advantage", steps, 0)), [0.2, 0.4, 0.6]);
}

#[test]
fn every_preset_and_every_choice_trains_and_every_key_is_in_the_manual() {
    fn check<G: Game>() {
        let manual = include_str!("../../docs/settings.md");
        let mut setups: Vec<Setup> = G::PRESETS.iter().map(|preset| setup::<G>(preset.name, "")).collect();
        for key in setups[0].clone().config().keys() {
            assert!(manual.contains(&format!("`{}`", key.name)), "{} is not in docs/settings.md", key.name);
            // The other networks need a grid or a module, which the tutorials lack.
            if let Kind::Choice(words) = key.kind
                && key.name != "network"
                && G::PRESETS.iter().any(|preset| preset.name == "tutorial")
            {
                setups.extend(words.iter().map(|word| setup::<G>("tutorial", &format!("{}={word}", key.name))));
            }
        }
        for setup in setups {
            let mut trainer = Trainer::new(setup, 1);
            // A tick of evolution is a whole generation.
            let ticks = if trainer.policy().population().is_empty() { 100 } else { 1 };
            (0..ticks).for_each(|_| trainer.tick());
            assert!(trainer.progress().updates > 0);
        }
    }
    check::<Snake>();
    check::<Breakout>();
    check::<Flappy>();
}

settings! {
    /// A range that is wider than its type.
    struct Careless {
        /// How many.
        lives: u8 = 3, Kind::Count(0, 1000), Scope::Live;
    }
}

/// A game with no presets, which writes no rows.
struct Unfinished;

impl Game for Unfinished {
    const NAME: &str = "unfinished";
    const ACTIONS: &[&str] = &["wait"];
    const PRESETS: &[Preset] = &[];
    type Settings = Careless;

    fn sensors(_: &Careless) -> Vec<Sensor> {
        vec!["nothing".into()]
    }

    fn start(_: &mut Arena, _: bevy::prelude::EntityCommands, _: &Careless) {}

    fn rules(app: &mut bevy::prelude::App) {
        let lose_a_life =
            |mut settings: bevy::prelude::ResMut<Careless>| settings.lives = settings.lives.saturating_sub(1);
        app.add_systems(Tick, bevy::prelude::IntoScheduleConfigs::in_set(lose_a_life, TickSet::Move));
    }
}

#[test]
fn a_careless_game_gets_messages_and_what_it_writes_into_its_settings_is_kept() {
    let too_many = Setup::new(Cabinet::of::<Unfinished>(), &request("default", "lives=300")).err().unwrap();
    assert!(too_many.to_string().contains("lives = 300 in the arguments: does not fit `u8`"), "{too_many}");

    let mut trainer = Trainer::new(setup::<Unfinished>("default", "arenas=1"), 1);
    assert!(trainer.run().unwrap_err().to_string().contains("makes no steps"));
    assert_eq!(trainer.policy().config().get("lives").as_integer(), Some(0));
}
