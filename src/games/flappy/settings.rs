//! Flappy's settings.

use crate::prelude::*;

const REWARD: Kind = Kind::Real(-20.0, 20.0);

settings! {
    /// Flappy's rewards.
    pub struct FlappySettings {
        /// The reward for passing a gate.
        reward_gate: f32 = 1.0, REWARD, Scope::Live, label = "Gate", slider = (0.0, 5.0);
        /// The reward for each tick spent level with the next gap.
        reward_level: f32 = 0.0, REWARD, Scope::Live, label = "Level with the gap", slider = (0.0, 0.2);
        /// The reward for touching a gate, the ground or the top.
        reward_crash: f32 = -1.0, REWARD, Scope::Live, label = "Crash", slider = (-10.0, 0.0);
    }
}
