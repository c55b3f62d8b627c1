//! How a step earns its rewards, and when it is over.

use bevy::prelude::*;

use super::actions::{Actions, Phase, Played, Presence};
use super::messages::{Ending, GameOver, Reward};
use super::observations::Observations;
use super::policies::Policies;

/// Adds this tick's rewards to each step, and notes its endings.
pub(super) fn tally(
    mut rewards: MessageReader<Reward>,
    mut endings: MessageReader<GameOver>,
    mut actions: ResMut<Actions>,
    mut observations: ResMut<Observations>,
    mut policies: ResMut<Policies>,
) {
    for &Reward { arena, amount } in rewards.read() {
        let agent = actions.agent_mut(arena);
        if amount.is_finite() {
            agent.step.reward += amount;
            agent.game.total_reward += f64::from(amount);
        } else {
            policies[agent.policy]
                .warn_once(format!("A reward was {amount}. Rewards that are not finite are dropped."));
        }
    }
    actions.ended.clear();
    for &game_over in endings.read() {
        let agent = actions.agent_mut(game_over.arena);
        if agent.presence == Presence::Gone || agent.step.game_over.is_some() {
            continue;
        }
        agent.step.game_over = Some(game_over);
        agent.hold = 0;
        let game = std::mem::take(&mut agent.game);
        let (total_reward, steps, helped, trial) = (game.total_reward, game.steps, game.helped, game.trial);
        actions.ended.push(Played { game_over, total_reward, steps, helped, trial });
        // Nothing follows a win or a loss, so there is nothing to observe.
        observations.rows[game_over.arena].wanted = matches!(game_over.ending, Ending::Cut(_));
    }
    actions.ended.sort_unstable_by_key(|played| played.game_over.arena);
}

/// Finishes each step that has reached a row that is due, or an ending.
pub(super) fn finish_steps(
    mut actions: ResMut<Actions>,
    mut observations: ResMut<Observations>,
    mut policies: ResMut<Policies>,
) {
    for (agent, row) in actions.agents.iter_mut().zip(&mut observations.rows) {
        if let Some(place) = row.dropped.take() {
            let sensor = row.interface.name_at(place);
            policies[agent.policy].warn_once(format!("The sensor `{sensor}` was not finite, and kept its last value."));
        }
        let step = &mut agent.step;
        let ending = step.game_over.map(|game_over| game_over.ending);
        if let Phase::Running { ticks_left } = step.phase {
            let is_due = ticks_left == 0 || row.forbidden >> agent.action & 1 == 1;
            step.phase = match ending {
                Some(Ending::Won(_) | Ending::Lost(_)) => Phase::Finished,
                Some(Ending::Cut(_)) if row.offers_a_move() => Phase::Finished,
                // With no last position, there is nothing to count on.
                Some(Ending::Cut(_)) => Phase::Waiting,
                None if is_due && row.offers_a_move() => Phase::Finished,
                None => continue,
            };
        }
        // The row written with a cut is that game's last, and begins nothing.
        row.fresh &= !matches!(ending, Some(Ending::Cut(_)));
    }
}
