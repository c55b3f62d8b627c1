//! Typed settings that share one namespace, with each key's default, range and help written once.
//!
//! [`settings!`](crate::settings!) declares a struct of them, which systems read and may edit. A
//! [`Config`] is the same settings as they are typed and saved, where a number may be a schedule.

mod config;
mod key;
mod schedule;
mod typed;

pub use config::{Config, SettingsError};
pub use key::{Counter, Group, Key, Kind, Scope};
pub use schedule::Progress;
pub(crate) use schedule::Schedule;
pub use toml::Value;
pub(crate) use typed::Agreed;
pub use typed::{Settings, field};
