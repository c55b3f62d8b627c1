//! Play in turns, with forbidden moves: an agent learns noughts and crosses against a random player.
//!
//! `cargo run --release --example noughts`

use bevy::prelude::*;
use qcade::prelude::*;
use rand::SeedableRng;
use rand::seq::IteratorRandom;

fn main() -> anyhow::Result<()> {
    let Tally { won, drawn, lost } = learn_and_play(10_000)?;
    println!("Of 10,000 games it won {won}, drew {drawn} and lost {lost}.");
    Ok(())
}

/// Trains an agent, and lets it play `games` more.
pub fn learn_and_play(games: u32) -> anyhow::Result<Tally> {
    let squares = || (1..=9).map(|square| format!("square {square}"));
    let agent = AgentPlugin::new(squares(), squares()).judged_by(Measure::Return);
    let mut app = App::new();
    app.add_plugins(agent.with("update_every = 8 \n lookahead = 1 \n eval_games = 1000")?)
        .insert_resource(Board { squares: [EMPTY; 9], agents_turn: false, chance: Random::seed_from_u64(1) })
        .init_resource::<Tally>()
        .add_systems(FixedUpdate, take_turn);
    qcade::training::train(&mut app, 300_000)?;

    app.insert_resource(Tally::default());
    while app.world().resource::<Tally>().games() < games {
        app.update();
    }
    Ok(*app.world().resource())
}

const AGENT: f32 = 1.0;
const RIVAL: f32 = -1.0;
const EMPTY: f32 = 0.0;
const LINES: [[usize; 3]; 8] = [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]];

#[derive(Resource)]
struct Board {
    squares: [f32; 9],
    agents_turn: bool,
    chance: Random,
}

/// How the agent's games have ended.
#[derive(Resource, Clone, Copy, Default)]
pub struct Tally {
    won: u32,
    drawn: u32,
    /// The games that the random player won.
    pub lost: u32,
}

impl Tally {
    fn games(&self) -> u32 {
        self.won + self.drawn + self.lost
    }
}

/// The agent's row is written once a turn, so its step lasts through the rival's answer.
fn take_turn(
    board: ResMut<Board>,
    mut tally: ResMut<Tally>,
    mut actions: ResMut<Actions>,
    mut observations: ResMut<Observations>,
    mut commands: Commands,
) {
    let Board { squares, agents_turn, chance } = board.into_inner();
    let player = if *agents_turn { AGENT } else { RIVAL };
    let choice =
        if *agents_turn { actions.take(0) } else { (0..9).filter(|&square| squares[square] == EMPTY).choose(chance) };
    let Some(square) = choice else { return };
    assert_eq!(squares[square], EMPTY, "a forbidden square was chosen");
    squares[square] = player;
    *agents_turn = !*agents_turn;

    let has_line = LINES.iter().any(|line| line.iter().all(|&square| squares[square] == player));
    if has_line || !squares.contains(&EMPTY) {
        let (count, amount, ending) = match (has_line, player) {
            (true, AGENT) => (&mut tally.won, 1.0, Ending::Won("made a line")),
            (true, _) => (&mut tally.lost, -3.0, Ending::Lost("allowed a line")),
            (false, _) => (&mut tally.drawn, 0.0, Ending::Lost("drew")),
        };
        *count += 1;
        commands.write_message(Reward { arena: 0, amount });
        commands.write_message(GameOver { arena: 0, ending, score: Some(u32::from(amount > 0.0)) });
        // They take turns to begin.
        (*squares, *agents_turn) = ([EMPTY; 9], tally.games().is_multiple_of(2));
    }
    if *agents_turn {
        observations.set(0, squares);
        (0..9).filter(|&square| squares[square] != EMPTY).for_each(|square| observations.forbid(0, square));
    }
}
