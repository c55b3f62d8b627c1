//! Breakout's settings.

use crate::games::SensorSet;
use crate::prelude::*;

const REWARD: Kind = Kind::Real(-20.0, 20.0);

settings! {
    /// Breakout's bricks, sensors and rewards.
    pub struct BreakoutSettings {
        /// What the agent sees: `full`, the ball, the bat and where the bricks are; `tutorial`,
        /// 5 yes-or-no inputs on where the ball is from the bat; or `board`, only what is on the screen.
        sensors: SensorSet = "full", Kind::Choice(&["full", "tutorial", "board"]), Scope::Model;
        /// How fast the rows of bricks slide sideways, in units a tick.
        brick_speed: f32 = 0.0, Kind::Real(0.0, 5.0), Scope::Run;
        /// Steps are learned from only while the ball is within this height of the bat.
        learn_within: f32 = 600.0, Kind::Real(50.0, 600.0), Scope::Live, label = "Learn within height";
        /// The reward for breaking a brick.
        reward_brick: f32 = 1.0, REWARD, Scope::Live, label = "Brick", slider = (0.0, 2.0);
        /// The reward for returning the ball.
        reward_bat: f32 = 0.0, REWARD, Scope::Live, label = "Return", slider = (0.0, 10.0);
        /// The reward for missing the ball.
        reward_miss: f32 = -10.0, REWARD, Scope::Live, label = "Miss", slider = (-10.0, 0.0);
        /// The reward for clearing the board.
        reward_win: f32 = 0.0, REWARD, Scope::Live, label = "Cleared board", slider = (0.0, 10.0);
    }
}
