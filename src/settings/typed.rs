//! Structs of settings, and how one stays the same as the [`Config`] that is saved.

use bevy::ecs::component::Mutable;
use bevy::prelude::*;
use serde::de::DeserializeOwned;
use toml::Value;

use super::config::Config;
use super::key::Key;
use super::schedule::Progress;

/// A struct of settings, declared with [`settings!`](crate::settings!).
///
/// It holds the values in force: a scheduled value moves as the run goes. Writing to a field of
/// [`Scope::Live`](crate::settings::Scope) changes the setting, in place of its schedule, and is saved.
pub trait Settings: Resource + Component<Mutability = Mutable> + Clone {
    /// Every field's name, help, range and default.
    fn keys() -> Vec<Key>;

    /// The values that `config` gives at `progress`.
    fn read(config: &Config, progress: Progress) -> Self;

    /// Sets the field called `key`, if this struct has one.
    fn put(&mut self, key: &str, value: Value);

    /// Every field's name, and its value as a user would type it.
    fn typed(&self) -> Vec<(&'static str, Value)>;
}

/// Declares a struct of [`Settings`](crate::settings::Settings).
///
/// Each field reads `name: Type = default, kind, scope;`. Its doc comment is the tooltip and the
/// `--help` text, and its default is written as a user would type it. Any other field of
/// [`Key`](crate::settings::Key), such as `label`, `group` or `slider`, may follow the scope.
///
/// ```
/// use qcade::prelude::*;
///
/// settings! {
///     /// The settings of a lunar lander.
///     pub struct LanderSettings {
///         /// Downward pull, in metres a second squared.
///         gravity: f32 = 1.6, Kind::Real(0.1, 20.0), Scope::Run;
///         /// The reward for a soft landing.
///         prize: f32 = 1.0, Kind::Real(-100.0, 100.0), Scope::Live, group = Group::Rewards, slider = (0.0, 5.0);
///     }
/// }
/// ```
#[macro_export]
macro_rules! settings {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident {
            $(
                $(#[doc = $help:literal])+
                $key:ident: $type:ty = $default:expr, $kind:expr, $scope:expr $(, $detail:ident = $value:expr)*;
            )*
        }
    ) => {
        $(#[$meta])*
        #[derive(::bevy::prelude::Resource, Clone, Debug)]
        $vis struct $name {
            $( $(#[doc = $help])+ pub $key: $type, )*
        }

        impl $crate::settings::Settings for $name {
            fn keys() -> Vec<$crate::settings::Key> {
                vec![$({
                    let (name, help) = (stringify!($key), concat!($($help),+));
                    #[allow(unused_mut)]
                    let mut key = $crate::settings::Key::new::<$type>(name, help, $default, $kind, $scope);
                    $( key.$detail = $value.into(); )*
                    key
                },)*]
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

            fn typed(&self) -> Vec<(&'static str, $crate::settings::Value)> {
                vec![$( (stringify!($key), $crate::settings::Key::typed(&self.$key, $kind)), )*]
            }
        }
    };
}

/// Turns a checked value into a field of a [`settings!`](crate::settings!) struct.
#[doc(hidden)]
pub fn field<T: DeserializeOwned>(value: Value) -> T {
    value.try_into().expect("the value was checked against this type")
}

/// What a struct of settings held when it and its config last agreed.
#[derive(Resource)]
pub(crate) struct Agreed<S: Settings> {
    settings: S,
    revision: u64,
}

impl<S: Settings> Agreed<S> {
    pub fn new(config: &Config, progress: Progress) -> Self {
        Self { settings: S::read(config, progress), revision: config.revision() }
    }

    pub fn settings(&self) -> &S {
        &self.settings
    }

    /// The fields of `edited` that someone has changed since.
    pub fn edits(&self, edited: &S) -> Vec<(&'static str, Value)> {
        let fields = edited.typed().into_iter().zip(self.settings.typed());
        fields.filter(|(now, before)| now != before).map(|(now, _)| now).collect()
    }

    /// Moves `settings` to what `config` gives at `progress`.
    pub fn follow(&mut self, settings: &mut S, config: &Config, progress: Progress) {
        if self.revision != config.revision() {
            *self = Self::new(config, progress);
        }
        for (key, value) in config.scheduled(progress) {
            self.settings.put(key, Value::Float(value));
        }
        settings.clone_from(&self.settings);
    }
}
