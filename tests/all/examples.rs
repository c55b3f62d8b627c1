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
fn the_chase_trains_headless_to_five_times_the_catches_of_random_hunters_and_ships() {
    use bevy::prelude::*;
    use bevy::state::app::StatesPlugin;
    use bevy::time::{TimePlugin, TimeUpdateStrategy};
    use qcade::prelude::*;

    let catches = |agents: (AgentPlugin, AgentPlugin)| {
        let mut app = App::new();
        app.add_plugins((TimePlugin, StatesPlugin, own_app::chase, agents));
        app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        (0..20_000).for_each(|_| app.update());
        app.world().resource::<own_app::Catches>().0
    };
    let folder = tempfile::tempdir().unwrap();
    let mut app = App::new();
    app.add_plugins((StatesPlugin, own_app::chase, own_app::learners().unwrap(), SavePlugin(folder.path().into())));
    qcade::training::train(&mut app, own_app::STEPS / 4).unwrap();
    let best = |name: &str| {
        AgentPlugin::frozen(&std::fs::read(folder.path().join(name).join("best.safetensors")).unwrap())
            .unwrap()
            .named(name)
    };

    let at_random = || own_app::learners().unwrap().0.with("exploration = 1 \n update_every = 0").unwrap();
    let [trained, random] = [best("hunter"), at_random()].map(|hunter| catches((hunter, best("prey"))));
    let shipped = catches(own_app::trained().unwrap());
    let unhunted = catches((at_random(), own_app::trained().unwrap().1));
    assert!(
        trained >= 5 * random.max(10) && shipped >= 5 * unhunted.max(10),
        "{trained} {random} {shipped} {unhunted}"
    );
}

#[path = "../../examples/noughts.rs"]
#[allow(dead_code)]
mod noughts;

#[test]
fn noughts_and_crosses_is_rarely_lost() {
    assert!(noughts::learn_and_play(5000).unwrap().lost <= 50);
}

#[path = "../../examples/duelling.rs"]
#[allow(dead_code)]
mod duelling;

#[test]
fn the_duelling_network_learns_to_catch() {
    let mut trainer = Trainer::new(setup::<duelling::Catch>("default", ""), 1);
    assert_eq!(trainer.policy().config().get("network").as_str(), Some("own"));
    trainer.run().unwrap();
    assert!(evaluate(&trainer.best(), 50, 1, || ()).mean() > 19.0);
}
