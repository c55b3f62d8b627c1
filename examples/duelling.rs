//! A game that brings its own candle network: a duelling one, with layer normalisation.
//!
//! ```text
//! cargo run --release --example duelling -- train catch --out runs/catch
//! cargo run --release --example duelling -- compare catch --vary network=own,dense,conv
//! ```

use bevy::prelude::*;
use qcade::candle_core::{Module, Result, Tensor};
use qcade::candle_nn::VarBuilder;
use qcade::network::layers::{LayerNorm, Linear};
use qcade::prelude::*;
use rand::RngExt;

fn main() -> std::process::ExitCode {
    Arcade::new().game::<Catch>().run()
}

const WIDTH: usize = 64;

/// Q(s, a) = V(s) + A(s, a) - the mean of A(s, ·). What the position is worth is learned from every
/// step, whichever action it took (Wang et al., 2016).
fn duelling(interface: &Interface, weights: VarBuilder) -> Result<Box<dyn Module>> {
    let hidden = Linear::new(interface.width(), WIDTH, weights.pp("hidden"))?;
    let norm = LayerNorm::new(WIDTH, weights.pp("norm"))?;
    let value = Linear::new(WIDTH, 1, weights.pp("value"))?;
    let advantage = Linear::new(WIDTH, interface.actions.len(), weights.pp("advantage"))?;
    Ok(Box::new(move |rows: &Tensor| {
        let features = rows.apply(&hidden)?.apply(&norm)?.relu()?;
        let advantages = features.apply(&advantage)?;
        advantages.broadcast_add(&(features.apply(&value)? - advantages.mean_keepdim(1)?)?)
    }))
}

const SIDE: usize = 7;
const BALLS_A_GAME: u32 = 20;

settings! {
    /// Catch's settings.
    pub struct CatchSettings {
        /// The reward for each ball that is caught.
        reward_catch: f32 = 1.0, Kind::Real(0.0, 10.0), Scope::Live;
    }
}

/// Move a basket under each ball that falls.
pub struct Catch;

/// The basket is on the last line.
#[derive(Component)]
struct Field {
    basket: usize,
    ball_column: usize,
    ball_line: usize,
}

impl Game for Catch {
    const NAME: &str = "catch";
    const ACTIONS: &[&str] = &["left", "stay", "right"];
    const PRESETS: &[Preset] = &[Preset { name: "default", settings: "steps = 200_000\nupdate_every = 64" }];
    const NETWORK: Option<BuildNetwork> = Some(duelling);

    type Settings = CatchSettings;

    fn sensors(_: &CatchSettings) -> Vec<Sensor> {
        vec![Sensor::grid("field", ["ball", "basket"], SIDE, SIDE)]
    }

    fn start(arena: &mut Arena, mut entity: EntityCommands, _: &CatchSettings) {
        entity.insert(Field { basket: SIDE / 2, ball_column: arena.random.random_range(0..SIDE), ball_line: 0 });
    }

    fn rules(app: &mut App) {
        app.add_systems(Tick, (move_pieces.in_set(TickSet::Move), catch_balls.in_set(TickSet::Score)))
            .add_systems(Observe, observe);
    }
}

fn move_pieces(mut fields: Query<(&Control, &mut Field)>) {
    for (control, mut field) in &mut fields {
        field.basket = (field.basket + control.action).saturating_sub(1).min(SIDE - 1);
        field.ball_line += 1;
    }
}

fn catch_balls(
    mut fields: Query<(&mut Arena, &mut Field)>,
    settings: Res<CatchSettings>,
    mut rewards: MessageWriter<Reward>,
    mut endings: MessageWriter<GameOver>,
) {
    for (mut arena, mut field) in fields.iter_mut().filter(|(_, field)| field.ball_line == SIDE - 1) {
        if field.ball_column != field.basket {
            endings.write(arena.end(Ending::Lost("dropped a ball")));
            continue;
        }
        arena.score += 1;
        rewards.write(arena.reward(settings.reward_catch));
        field.ball_column = arena.random.random_range(0..SIDE);
        field.ball_line = 0;
        // A cut, because the agent cannot see its score.
        if arena.score == BALLS_A_GAME {
            endings.write(arena.end(Ending::Cut("caught them all")));
        }
    }
}

fn observe(fields: Query<(&Arena, &Field)>, mut observations: ResMut<Observations>) {
    for (arena, field) in &fields {
        let mut picture = [[[0.0; SIDE]; SIDE]; 2];
        picture[0][field.ball_line][field.ball_column] = 1.0;
        picture[1][SIDE - 1][field.basket] = 1.0;
        observations.set(arena.index, picture.as_flattened().as_flattened());
    }
}
