//! An ordinary Bevy Flappy Bird, and below the line all that it takes to give it a learning player.
//!
//! `cargo run --release --example own_app`, then tick Fast-forward. The agent is kept in
//! `runs/flappy`. Take `learning_player` out of `main` to play it yourself, with Space.

use bevy::prelude::*;

fn main() {
    App::new().add_plugins((DefaultPlugins, game, learning_player)).run();
}

/// The game. Distances are in pixels, and speeds in pixels a tick.
pub fn game(app: &mut App) {
    app.add_message::<Passed>()
        .add_message::<Crashed>()
        .insert_resource(ClearColor(Color::srgb_u8(27, 33, 46)))
        .add_systems(Startup, spawn)
        .add_systems(Update, press_space)
        .add_systems(FixedUpdate, (fly, scroll, crash).chain());
}

const SKY: f32 = 360.0;
const BIRD: Vec2 = Vec2::new(30.0, 24.0);
const BIRD_X: f32 = -450.0;
const GRAVITY: f32 = 0.5;
const FLAP: f32 = 8.0;
const PIPE: Vec2 = Vec2::new(70.0, 720.0);
const PIPES: u32 = 5;
const SPACING: f32 = 280.0;
const SPEED: f32 = 4.0;

#[derive(Component, Default)]
struct Bird {
    climb: f32,
    flapping: bool,
    score: u32,
}

/// The opening between two pipes, at its transform. Later ones are narrower.
#[derive(Component)]
struct Gate {
    number: u32,
}

impl Gate {
    fn half_gap(&self) -> f32 {
        80.0 - 0.2 * self.number as f32
    }
}

#[derive(Message)]
struct Passed;

#[derive(Message)]
struct Crashed {
    score: u32,
}

fn spawn(mut commands: Commands) {
    commands.spawn(Camera2d);
    commands.spawn((
        Bird::default(),
        Sprite::from_color(Color::srgb_u8(240, 228, 66), BIRD),
        Transform::from_xyz(BIRD_X, 0.0, 1.0),
    ));
    spawn_course(&mut commands);
}

fn spawn_course(commands: &mut Commands) {
    (0..PIPES).for_each(|number| spawn_gate(commands, number, BIRD_X + SPACING * (number + 1) as f32));
}

fn spawn_gate(commands: &mut Commands, number: u32, x: f32) {
    let gate = Gate { number };
    let reach = gate.half_gap() + PIPE.y / 2.0;
    let pipe = |y| (Sprite::from_color(Color::srgb_u8(0, 158, 115), PIPE), Transform::from_xyz(0.0, y, 0.0));
    let place = Transform::from_xyz(x, rand::random_range(-130.0..130.0), 0.0);
    commands.spawn((gate, place, Visibility::default(), children![pipe(reach), pipe(-reach)]));
}

fn press_space(keys: Res<ButtonInput<KeyCode>>, mut bird: Single<&mut Bird>) {
    bird.flapping |= keys.just_pressed(KeyCode::Space);
}

fn fly(bird: Single<(&mut Bird, &mut Transform)>) {
    let (mut bird, mut place) = bird.into_inner();
    bird.climb = if std::mem::take(&mut bird.flapping) { FLAP } else { bird.climb - GRAVITY };
    place.translation.y += bird.climb;
}

fn scroll(
    mut bird: Single<&mut Bird>,
    mut gates: Query<(Entity, &Gate, &mut Transform)>,
    mut passes: MessageWriter<Passed>,
    mut commands: Commands,
) {
    for (entity, gate, mut place) in &mut gates {
        place.translation.x -= SPEED;
        if gate.number == bird.score && place.translation.x < BIRD_X - (PIPE.x + BIRD.x) / 2.0 {
            bird.score += 1;
            passes.write(Passed);
        } else if place.translation.x < BIRD_X - SPACING {
            commands.entity(entity).despawn();
            spawn_gate(&mut commands, gate.number + PIPES, place.translation.x + SPACING * PIPES as f32);
        }
    }
}

fn crash(
    bird: Single<(&mut Bird, &mut Transform)>,
    gates: Query<(Entity, &Gate, &Transform), Without<Bird>>,
    mut crashes: MessageWriter<Crashed>,
    mut commands: Commands,
) {
    let (mut bird, mut place) = bird.into_inner();
    let hits = |(_, gate, at): (Entity, &Gate, &Transform)| {
        let apart = (at.translation - place.translation).abs();
        apart.x < (PIPE.x + BIRD.x) / 2.0 && apart.y > gate.half_gap() - BIRD.y / 2.0
    };
    if place.translation.y.abs() > SKY || gates.iter().any(hits) {
        crashes.write(Crashed { score: bird.score });
        (*bird, place.translation.y) = (Bird::default(), 0.0);
        gates.iter().for_each(|(entity, ..)| commands.entity(entity).despawn());
        spawn_course(&mut commands);
    }
}

// ------------------------------------------------------------------------------------------------

use qcade::prelude::*;

fn learning_player(app: &mut App) {
    app.add_plugins((agent, SavePlugin("runs/flappy".into()), PanelPlugin));
}

/// The agent, wired to the game.
pub fn agent(app: &mut App) {
    let settings = "repeat = 3 \n update_every = 1 \n batch_size = 64 \n gamma = 0.98 \n advantage = 0.5
        learning_rate = { steps = [[0, 0.001], [100_000, 0.0001]] }
        exploration = { steps = [[0, 0.1], [20_000, 0.01], [50_000, 0]] }";
    let agent = AgentPlugin::new(["climb", "gate ahead", "gate above", "gap"], ["glide", "flap"]);
    app.add_plugins(agent.with(settings).expect("valid settings"))
        .add_systems(FixedUpdate, (act.before(fly), (observe, reward).after(crash)));
}

fn act(actions: Res<Actions>, mut bird: Single<&mut Bird>) {
    bird.flapping = actions.get(0) == 1;
}

fn observe(bird: Single<(&Bird, &Transform)>, gates: Query<(&Gate, &Transform)>, mut state: ResMut<Observations>) {
    if let Some((gate, place)) = gates.iter().find(|(gate, _)| gate.number == bird.0.score) {
        let offset = place.translation - bird.1.translation;
        state.set(0, &[bird.0.climb / FLAP, offset.x / 140.0, offset.y / 80.0, gate.half_gap() / 80.0]);
    }
}

fn reward(mut passes: MessageReader<Passed>, mut crashes: MessageReader<Crashed>, mut commands: Commands) {
    commands.write_message(Reward { arena: 0, amount: passes.read().count() as f32 - crashes.len() as f32 });
    for crash in crashes.read() {
        commands.write_message(GameOver { arena: 0, ending: Ending::Lost("crashed"), score: Some(crash.score) });
    }
}
