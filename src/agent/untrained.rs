//! The values that a new run starts from, and the limits on its size.

use anyhow::{Result, ensure};

use super::footprint;
use super::settings::{AgentSettings, LearnerKind, NetworkKind};
use crate::network::{Blueprint, Interface, OwnNetwork, Scaling, Values};
use crate::platform::LIMITS;
use crate::random::Stream;
use crate::settings::SettingsError;

/// The most bytes that the replay may take.
const LARGEST_REPLAY: usize = 1 << 31;

/// The most parameters that a checkpoint may hold, with all their copies.
pub(super) const MOST_PARAMETERS: usize = 90_000_000;

/// The online network, the target network, their average, and Adam's two.
const COPIES: usize = 5;

impl AgentSettings {
    /// Values that know nothing yet, or why these settings cannot learn through `interface`.
    pub(crate) fn untrained(&self, interface: &Interface, own: Option<&OwnNetwork>) -> Result<Values, SettingsError> {
        self.draw_values(interface, own).map_err(|error| SettingsError(format!("{error:#}")))
    }

    fn draw_values(&self, interface: &Interface, own: Option<&OwnNetwork>) -> Result<Values> {
        let blueprint = match (self.learner, self.network) {
            (LearnerKind::Table, _) => Blueprint::Table,
            (_, NetworkKind::Dense) => Blueprint::Dense(self.hidden.clone()),
            (_, NetworkKind::Conv) => Blueprint::Convolutional(self.hidden.clone()),
            (_, NetworkKind::Own) => Blueprint::Own(own.cloned()),
        };
        let function = blueprint.build(interface)?;
        let bytes = interface.stored_bytes();
        ensure!(
            self.replay as u64 * bytes as u64 <= LARGEST_REPLAY as u64,
            "replay = {} with {} inputs is over 2 GB: use at most {}",
            self.replay,
            interface.width(),
            LARGEST_REPLAY / bytes
        );
        let mut values = Values::untrained(function, &mut Stream::Weights.generator(self.seed, 0));
        let (parameters, most) = (values.parameters.tensor().elem_count(), MOST_PARAMETERS / COPIES);
        ensure!(parameters <= most, "the network has {parameters} parameters, and at most {most} can be saved");
        LIMITS.iter().try_for_each(|limits| footprint::check(self, interface, parameters, limits))?;
        if self.scale && self.learner == LearnerKind::Dqn {
            values.scaling = Some(Scaling::identity(interface.width()).into());
        }
        Ok(values)
    }
}
