//! Typed settings that share one namespace, with each key's default, range and help written once.
//!
//! [`settings!`](crate::settings!) declares a struct of them. A [`Config`] holds every key's value
//! as it was typed, checked, and the struct follows it.

mod config;
mod key;
mod schedule;

use bevy::ecs::component::Mutable;
use bevy::prelude::*;
use serde::de::DeserializeOwned;

pub use config::{Config, SettingsError};
pub use key::{Key, Kind, Scope};
pub use schedule::Progress;
pub use toml::Value;

/// A struct of settings, declared with [`settings!`](crate::settings!).
///
/// As a resource it holds the values in force: a scheduled value moves as the run goes.
pub trait Settings: Resource + Component<Mutability = Mutable> + Clone {
    /// Every field's name, help, range and default.
    fn keys() -> Vec<Key>;

    /// The values that `config` gives at `progress`.
    fn read(config: &Config, progress: Progress) -> Self;

    /// Sets the field called `key`, if this struct has one.
    fn put(&mut self, key: &str, value: Value);
}

/// Declares a struct of [`Settings`](crate::settings::Settings).
///
/// Each field reads `name: Type = default, kind, scope;`. Its doc comment is the tooltip and the
/// `--help` text, and its default is written as a user would type it.
///
/// ```
/// use qcade::prelude::*;
///
/// settings! {
///     /// The settings of a lunar lander.
///     pub struct LanderSettings {
///         /// Downward pull, in metres a second squared.
///         gravity: f32 = 1.6, Kind::Real(0.1, 20.0), Scope::Run;
///     }
/// }
/// ```
#[macro_export]
macro_rules! settings {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident {
            $( $(#[doc = $help:literal])+ $key:ident: $type:ty = $default:expr, $kind:expr, $scope:expr; )*
        }
    ) => {
        $(#[$meta])*
        #[derive(::bevy::prelude::Resource, Clone, Debug)]
        $vis struct $name {
            $( $(#[doc = $help])+ pub $key: $type, )*
        }

        impl $crate::settings::Settings for $name {
            fn keys() -> Vec<$crate::settings::Key> {
                vec![$(
                    $crate::settings::Key::new(stringify!($key), concat!($($help),+), $default, $kind, $scope),
                )*]
            }

            fn read(config: &$crate::settings::Config, progress: $crate::settings::Progress) -> Self {
                Self { $(
                    $key: $crate::settings::field(config.in_force(stringify!($key), progress)),
                )* }
            }

            fn put(&mut self, key: &str, value: $crate::settings::Value) {
                match key {
                    $( stringify!($key) => self.$key = $crate::settings::field(value), )*
                    _ => {}
                }
            }
        }
    };
}

/// Turns a checked value into a field of a [`settings!`](crate::settings!) struct.
#[doc(hidden)]
pub fn field<T: DeserializeOwned>(value: Value) -> T {
    value.try_into().expect("a setting's kind matches its field's type")
}

/// Keeps the resource `S` at the values in force.
pub(crate) fn follow<S: Settings>(config: Res<Config>, progress: Res<Progress>, mut settings: ResMut<S>) {
    if config.is_changed() {
        *settings = S::read(&config, *progress);
    } else if progress.is_changed() {
        for (key, value) in config.scheduled(*progress) {
            settings.put(key, Value::Float(value));
        }
    }
}
