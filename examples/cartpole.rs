//! Gymnasium's CartPole-v1 as a [`Game`]. It gets the window and the whole command line:
//!
//! ```text
//! cargo run --release --example cartpole -- train cartpole --out runs/pole
//! cargo run --release --example cartpole -- eval cartpole --model runs/pole
//! ```

use bevy::prelude::*;
use qcade::prelude::*;
use rand::RngExt;

fn main() -> std::process::ExitCode {
    Arcade::new().game::<CartPole>().run()
}

const GRAVITY: f64 = 9.8;
const CART_MASS: f64 = 1.0;
const POLE_MASS: f64 = 0.1;
const HALF_POLE: f64 = 0.5;
const PUSH: f64 = 10.0;
const SECONDS_A_TICK: f64 = 0.02;
const TRACK_END: f64 = 2.4;
const STEEPEST: f64 = 12f64.to_radians();

/// The ticks after which an agent's game is cut.
pub const LONGEST_GAME: u64 = 500;

/// The names of the parts of a [`Cart`]'s state.
pub const SENSORS: [&str; 4] = ["position", "velocity", "angle", "spin"];

const DEFAULT: &str = "
steps = 1_200_000
learning_rate = { budget = [[0, 0.002], [1, 0.00002]] }
exploration = { budget = [[0, 1], [0.15, 0.1]] }
lookahead = 8
eval_games = 50
eval_share = 0.5
";

settings! {
    /// CartPole's settings.
    pub struct CartPoleSettings {
        /// The reward for each tick.
        reward_tick: f32 = 0.05, Kind::Real(0.0, 1.0), Scope::Live;
    }
}

/// Balance a pole by pushing the cart under it.
pub struct CartPole;

/// An arena's cart and pole, in metres, radians and seconds.
#[derive(Component)]
pub struct Cart {
    /// Position, velocity, angle and spin.
    pub state: [f64; 4],
}

impl Cart {
    /// The cart that a game starts with.
    pub fn nearly_upright(random: &mut Random) -> Self {
        Self { state: [(); 4].map(|()| random.random_range(-0.05..0.05)) }
    }

    /// One Euler step of the equations of Barto, Sutton and Anderson.
    pub fn push(&mut self, action: usize) {
        let [_, velocity, angle, spin] = self.state;
        let (sin, cos) = angle.sin_cos();
        let mass = CART_MASS + POLE_MASS;
        let thrust = ([-PUSH, PUSH][action] + POLE_MASS * HALF_POLE * spin * spin * sin) / mass;
        let twist = (GRAVITY * sin - cos * thrust) / (HALF_POLE * (4.0 / 3.0 - POLE_MASS * cos * cos / mass));
        let rates = [velocity, thrust - POLE_MASS * HALF_POLE * twist * cos / mass, spin, twist];
        self.state = std::array::from_fn(|i| self.state[i] + SECONDS_A_TICK * rates[i]);
    }

    /// How the game is lost, if it is.
    pub fn failure(&self) -> Option<Ending> {
        let [position, _, angle, _] = self.state;
        if angle.abs() > STEEPEST {
            Some(Ending::Lost("dropped the pole"))
        } else {
            (position.abs() > TRACK_END).then_some(Ending::Lost("left the track"))
        }
    }
}

impl Game for CartPole {
    const NAME: &str = "cartpole";
    const ACTIONS: &[&str] = &["push left", "push right"];
    const PRESETS: &[Preset] = &[Preset { name: "default", settings: DEFAULT }];

    type Settings = CartPoleSettings;

    fn sensors(_: &CartPoleSettings) -> Vec<Sensor> {
        SENSORS.map(Sensor::number).into()
    }

    fn start(arena: &mut Arena, mut entity: EntityCommands, _: &CartPoleSettings) {
        entity.insert(Cart::nearly_upright(&mut arena.random));
    }

    fn rules(app: &mut App) {
        app.add_systems(Tick, (push.in_set(TickSet::Move), judge.in_set(TickSet::Score))).add_systems(Observe, observe);
    }

    #[cfg(feature = "window")]
    fn look(app: &mut App) {
        app.add_plugins(look::plugin);
    }
}

fn push(mut carts: Query<(&Control, &mut Cart)>) {
    for (control, mut cart) in &mut carts {
        cart.push(control.action);
    }
}

/// Every tick scores. The time limit is a cut, because the agent cannot see the clock.
fn judge(
    mut carts: Query<(&mut Arena, &Cart)>,
    settings: Res<CartPoleSettings>,
    mut rewards: MessageWriter<Reward>,
    mut endings: MessageWriter<GameOver>,
) {
    for (mut arena, cart) in &mut carts {
        arena.score += 1;
        rewards.write(arena.reward(settings.reward_tick));
        if let Some(ending) = cart.failure() {
            endings.write(arena.end(ending));
        } else if arena.ticks >= LONGEST_GAME && arena.player == Player::Agent {
            endings.write(arena.end(Ending::Cut("balanced to the end")));
        }
    }
}

fn observe(carts: Query<(&Arena, &Cart)>, mut observations: ResMut<Observations>) {
    for (arena, cart) in &carts {
        let [position, velocity, angle, spin] = cart.state;
        observations
            .set(arena.index, &[position / TRACK_END, velocity, angle / STEEPEST, spin].map(|value| value as f32));
    }
}

#[cfg(feature = "window")]
mod look {
    use qcade::window::{Draw, Look, PersonInput, Steer, palette};

    use super::*;

    pub fn plugin(app: &mut App) {
        let (goal, controls) = ("Keep the pole up.", "Arrows: push");
        Look { field: |_| Vec2::new(5.6, 3.0), goal, controls, person_rate: 15.0, agent_rate: 50.0, reference: None }
            .add_to::<CartPole>(app);
        app.add_systems(Tick, steer.in_set(Steer)).add_systems(Update, (dress, draw).chain().in_set(Draw));
    }

    /// The cart cannot coast, so with no key down it is pushed each way in turn.
    fn steer(mut cart: Single<(&Arena, &mut Control), With<Cart>>, input: Res<PersonInput>) {
        cart.1.action = if input.held.x == 0 { cart.0.ticks as usize % 2 } else { usize::from(input.held.x > 0) };
    }

    fn dress(arena: Single<Entity, (With<Cart>, Without<Sprite>)>, mut commands: Commands) {
        let pole = (Sprite::from_color(palette::ORANGE, Vec2::new(0.07, 1.0)), bevy::sprite::Anchor::BOTTOM_CENTER);
        commands.entity(*arena).insert(Sprite::from_color(palette::SKY, Vec2::new(0.6, 0.3))).with_child(pole);
    }

    fn draw(
        mut cart: Single<(&Cart, &mut Transform)>,
        mut pole: Single<&mut Transform, (With<ChildOf>, Without<Cart>)>,
    ) {
        let [position, _, angle, _] = cart.0.state.map(|value| value as f32);
        cart.1.translation = Vec3::new(2.8 + position, -2.2, 1.0);
        **pole = Transform::from_xyz(0.0, 0.0, 1.0).with_rotation(Quat::from_rotation_z(-angle));
    }
}
