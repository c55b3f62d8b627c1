//! Whether a run fits in a browser's tab, judged before its replay and its copies are made.

use anyhow::{Result, ensure};

use super::settings::{AgentSettings, LearnerKind, NetworkKind};
use crate::network::Interface;
use crate::platform::Limits;

/// The networks that learn and act, Adam's, the gradient, the tested ones and a checkpoint's bytes.
const COPIES: u64 = 20;

/// What the replay keeps of a step beside its row.
const SLOT_BYTES: u64 = 20;

/// A game's entities, with room for a long snake.
const ARENA_BYTES: u64 = 64 << 10;

/// How many numbers a pass keeps for each input of a convolution.
const UNFOLDED: u64 = 32;

/// Refuses `settings` that need more than `limits`, and names the setting that needs most.
pub(super) fn check(settings: &AgentSettings, interface: &Interface, parameters: usize, limits: &Limits) -> Result<()> {
    let [replay, arenas, batch, population, parameters, inputs] =
        [settings.replay, settings.arenas, settings.batch_size, settings.population, parameters, interface.width()]
            .map(|count| count as u64);
    let unfolded = if settings.network == NetworkKind::Dense { inputs } else { UNFOLDED * inputs };
    let pass = 3 * 4 * (unfolded + settings.hidden.iter().sum::<usize>() as u64);
    let shares = match settings.learner {
        // Parents and children.
        LearnerKind::Evolution => vec![("population", 2 * population * 4 * parameters)],
        LearnerKind::Dqn | LearnerKind::Table => vec![
            ("replay", replay * (interface.stored_bytes() as u64 + SLOT_BYTES)),
            ("arenas", arenas * (ARENA_BYTES + pass)),
            ("batch_size", batch * pass),
        ],
    };
    let shares = shares.into_iter().chain([("hidden", COPIES * 4 * parameters)]);
    let total: u64 = shares.clone().map(|(_, bytes)| bytes).sum();
    let largest = shares.max_by_key(|&(_, bytes)| bytes).map_or("", |(key, _)| key);
    ensure!(
        total <= limits.bytes,
        "these settings need about {} MB, and a run in a browser may have {}: make `{largest}` smaller",
        total >> 20,
        limits.bytes >> 20
    );
    let (key, rows) = if batch >= arenas { ("batch_size", batch) } else { ("arenas", arenas) };
    ensure!(
        settings.learner != LearnerKind::Dqn || rows * parameters <= limits.products,
        "{key} = {rows} with {parameters} parameters would freeze a browser: make `{key}` or `hidden` smaller"
    );
    Ok(())
}
