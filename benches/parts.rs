//! Times each part of the loop, over many sizes: `cargo bench --bench parts`.

use divan::Bencher;
use qcade::agent::workloads;
use qcade::games::breakout::Breakout;
use qcade::games::snake::Snake;
use qcade::prelude::*;
use qcade::training::{Request, Setup, Trainer, evaluate};

fn main() {
    divan::main();
}

const SHAPES: [(&[usize], usize); 9] = [
    (&[11, 256, 3], 1),
    (&[11, 256, 3], 1000),
    (&[5, 10, 3], 256),
    (&[67, 64, 64, 3], 1),
    (&[67, 64, 64, 3], 128),
    (&[67, 64, 64, 3], 4096),
    (&[37, 100, 50, 100, 50, 3], 64),
    (&[67, 512, 512, 3], 8),
    (&[67, 512, 512, 512, 512, 3], 256),
];

#[derive(Clone, Copy, Debug)]
struct Shape(&'static [usize], usize);

/// The game's bundled agent, or with the tutorial's sensors an untrained one.
fn setup(case: &str) -> Setup {
    let mut words = case.split(' ');
    let game = if words.next() == Some("snake") { Cabinet::of::<Snake>() } else { Cabinet::of::<Breakout>() };
    let request =
        Request { assignments: words.chain(["eval_games=0"]).map(String::from).collect(), ..Request::default() };
    Setup::bundled(game, &request).or_else(|_| Setup::new(game, &request)).expect("valid settings")
}

#[divan::bench(args = SHAPES.map(|(widths, batch)| Shape(widths, batch)))]
fn update(bencher: Bencher, Shape(widths, batch): Shape) {
    bencher.bench_local(workloads::update(workloads::network(widths, batch)));
}

#[divan::bench(args = SHAPES.map(|(widths, batch)| Shape(widths, batch)))]
fn forward(bencher: Bencher, Shape(widths, batch): Shape) {
    let (values, rows) = workloads::network(widths, batch);
    bencher.bench_local(|| values.of(&rows));
}

/// Steps kept, sensors, lookahead.
#[divan::bench(args = [(5_000, 5, 1), (131_072, 11, 1), (262_144, 67, 12), (262_144, 67, 1000), (2_000_000, 67, 12)], sample_count = 1000)]
fn replay_sample(bencher: Bencher, (capacity, sensors, lookahead): (usize, usize, usize)) {
    bencher.bench_local(workloads::sample(capacity, sensors, lookahead));
}

/// A tick of all arenas with sensors and acting, after so many ticks of good play, without updates.
#[divan::bench(sample_count = 2000, args = [
    ("snake sensors=tutorial", 100),
    ("snake arenas=1", 100),
    ("snake", 100),
    ("snake", 40_000),
    ("snake arenas=1024", 100),
    ("snake board=[6,6]", 100),
    ("snake board=[64,64]", 40_000),
    ("breakout sensors=tutorial", 100),
    ("breakout", 2000),
    ("breakout brick_speed=2", 2000),
    ("breakout arenas=1024", 100),
])]
fn tick(bencher: Bencher, (case, played): (&str, usize)) {
    let mut trainer = Trainer::new(setup(&format!("{case} update_every=0 exploration=0 practice=0")), 1);
    (0..played).for_each(|_| trainer.tick());
    bencher.bench_local(|| trainer.tick());
}

/// Twenty whole games on one thread.
#[divan::bench(args = ["snake board=[10,10]", "snake", "breakout"], sample_count = 3)]
fn evaluation(bencher: Bencher, case: &str) {
    let setup = setup(case);
    bencher.bench_local(|| evaluate(&setup, 20, 1, || ()));
}

/// A tick of so many frozen agents with the bundled Snake network, their rows written and valued.
#[divan::bench(args = [1, 1000], sample_count = 500)]
fn frozen_agents(bencher: Bencher, agents: usize) {
    use bevy::prelude::{App, FixedPostUpdate};
    let mut app = App::new();
    app.add_plugins(AgentPlugin::frozen(Snake::BUNDLED.expect("Snake has one")).expect("it is whole").named("snake"));
    let world = app.world_mut();
    world.spawn_batch((0..agents).map(|_| Agent::of("snake")));
    bencher.bench_local(|| {
        (0..agents).for_each(|agent| world.resource_mut::<Observations>().set(agent, &[0.5; 67]));
        world.run_schedule(FixedPostUpdate);
    });
}
