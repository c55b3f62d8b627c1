//! The step that each arena is in: its action, the rewards that it has earned, and how it ends.

use bevy::prelude::*;

use super::Observations;

/// Pays the agent, or with a negative amount costs it.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
pub struct Reward {
    /// The arena's index; 0 when there is only one.
    pub arena: usize,
    /// How much.
    pub amount: f32,
}

/// Ends an arena's game. If one tick brings several, the first counts.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
pub struct GameOver {
    /// The arena's index; 0 when there is only one.
    pub arena: usize,
    /// How the game ended.
    pub ending: Ending,
    /// The score to plot, or none for a game that should stay off the plots.
    pub score: Option<u32>,
}

/// How a game ended, and why in a few words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// There is nothing left to win.
    Won(&'static str),
    /// The player lost.
    Lost(&'static str),
    /// A time limit that the agent cannot see stopped the game. That is not a death: the agent
    /// still counts on what would have followed.
    Cut(&'static str),
}

impl Ending {
    /// Why the game ended.
    pub fn reason(self) -> &'static str {
        let (Self::Won(reason) | Self::Lost(reason) | Self::Cut(reason)) = self;
        reason
    }
}

/// The action that the agent has chosen in each arena.
#[derive(Resource)]
pub struct Actions {
    pub(super) steps: Vec<Step>,
}

/// One decision in one arena, which lasts `repeat` ticks or until the game ends.
#[derive(Clone, Default)]
pub(super) struct Step {
    pub phase: Phase,
    /// The row that the action was chosen from.
    pub seen: Vec<f32>,
    pub worth_learning: bool,
    pub action: usize,
    pub reward: f32,
    pub game_over: Option<GameOver>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Phase {
    /// No step has begun.
    #[default]
    Waiting,
    Running {
        ticks_left: u32,
    },
    /// The step ended on this tick.
    Finished,
    /// The arena plays no more.
    Closed,
}

impl Actions {
    pub(super) fn new(arenas: usize) -> Self {
        Self { steps: vec![Step::default(); arenas] }
    }

    /// The number of the action chosen in `arena`.
    pub fn get(&self, arena: usize) -> usize {
        self.steps[arena].action
    }

    /// The games that ended on this tick, in the order of their arenas.
    pub(crate) fn endings(&self) -> impl Iterator<Item = GameOver> {
        self.finished().filter_map(|(_, step)| step.game_over)
    }

    /// Drops the step in progress, so that the next tick decides afresh.
    pub(crate) fn interrupt(&mut self, arena: usize) {
        self.steps[arena].phase = Phase::Waiting;
    }

    /// Stops deciding for `arena`.
    pub(crate) fn close(&mut self, arena: usize) {
        self.steps[arena].phase = Phase::Closed;
    }

    pub(super) fn finished(&self) -> impl Iterator<Item = (usize, &Step)> {
        self.steps.iter().enumerate().filter(|(_, step)| step.phase == Phase::Finished)
    }
}

/// Adds this tick's rewards to each step, and finishes the steps whose time or game is over.
pub(super) fn tally(
    mut rewards: MessageReader<Reward>,
    mut endings: MessageReader<GameOver>,
    mut actions: ResMut<Actions>,
    mut observations: ResMut<Observations>,
) {
    for reward in rewards.read() {
        actions.steps[reward.arena].reward += reward.amount;
    }
    for game_over in endings.read() {
        actions.steps[game_over.arena].game_over.get_or_insert(*game_over);
    }
    for (arena, step) in actions.steps.iter_mut().enumerate() {
        let Phase::Running { ticks_left } = &mut step.phase else { continue };
        *ticks_left -= 1;
        if *ticks_left == 0 || step.game_over.is_some() {
            step.phase = Phase::Finished;
            // Nothing follows a win or a loss, so there is nothing to observe.
            if matches!(step.game_over, None | Some(GameOver { ending: Ending::Cut(_), .. })) {
                observations.request(arena);
            }
        }
    }
}
