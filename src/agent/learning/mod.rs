//! Learning: the trait that both learners implement, and all that they learn from.

mod dqn;
mod evolution;
mod imitation;
mod q_learner;
mod replay;
mod rows;
mod scaler;
#[cfg(test)]
mod tests;
mod trace;
mod traits;
mod worker;
#[doc(hidden)]
pub mod workloads;

pub(super) use evolution::Evolution;
pub use imitation::Demonstrations;
pub(super) use q_learner::QLearner;
pub(super) use replay::Replay;
pub use replay::{Census, Replays};
pub(super) use scaler::Scaler;
pub use trace::UpdateTrace;
pub(super) use traits::{Figures, Learner, Turn};
pub(crate) use traits::{Learned, Trial};
