//! One setting's description, and the check of a value against it.

use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::Value;

use super::schedule::Schedule;

/// What a setting is called, what it does and what it accepts.
#[derive(Clone, Debug)]
pub struct Key {
    /// The name in files and in `--set`.
    pub name: &'static str,
    /// What it does, in plain words.
    pub help: &'static str,
    /// The value when nothing sets it.
    pub default: Value,
    /// The values that it accepts.
    pub kind: Kind,
    /// When a new value can take effect.
    pub scope: Scope,
    /// The name in the panel, if it is not `name` in plain words.
    pub label: Option<&'static str>,
    /// Where it stands in the panel.
    pub group: Group,
    /// The part of the range that a slider covers, if not all. Any other value can still be typed.
    pub slider: Option<(f64, f64)>,
    /// The values of `learner` that read it. Empty means all.
    pub learners: &'static [&'static str],
    /// What it counts, if it is a budget.
    pub budget: Option<Counter>,
    /// The field's type, and whether it can hold a value.
    field: (&'static str, fn(&Value) -> bool),
}

/// Where a setting stands in the panel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// Always in view.
    Main,
    /// Folded away with most others.
    Learning,
    /// With the rewards. This is the default for a name that starts with `reward_`.
    Rewards,
}

/// What a budget counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counter {
    /// Decisions.
    Steps,
    /// Games played to their end.
    Games,
}

/// The values that a setting accepts. Ranges include both ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// A number. With [`Scope::Live`] it may also be a schedule.
    Real(f64, f64),
    /// Like `Real`, for a number that spans orders of magnitude: its slider is logarithmic.
    Magnitude(f64, f64),
    /// A whole number.
    Count(i64, i64),
    /// A list of whole numbers.
    List {
        /// The fewest and the most entries.
        length: (usize, usize),
        /// The range of each entry.
        each: (i64, i64),
    },
    /// True or false.
    Flag,
    /// One of these words.
    Choice(&'static [&'static str]),
}

/// When a new value of a setting can take effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// On the next tick.
    Live,
    /// When a run starts or resumes. Anything that changes how a game plays out belongs here.
    Run,
    /// Only with a new network. A saved model brings these settings with it.
    Model,
}

impl Key {
    #[doc(hidden)]
    pub fn new<Field: DeserializeOwned>(
        name: &'static str,
        help: &'static str,
        default: impl Serialize,
        kind: Kind,
        scope: Scope,
    ) -> Self {
        Self {
            name,
            help: help.trim(),
            default: Value::try_from(default).unwrap_or_else(|error| panic!("the default of `{name}`: {error}")),
            kind,
            scope,
            label: None,
            group: if name.starts_with("reward_") { Group::Rewards } else { Group::Learning },
            slider: None,
            learners: &[],
            budget: None,
            field: (std::any::type_name::<Field>(), |value| value.clone().try_into::<Field>().is_ok()),
        }
    }

    /// A field's value as a user would type it. Fields need only be `Debug`, which for numbers,
    /// flags and lists is TOML, and for a choice is matched with what each word gives.
    #[doc(hidden)]
    pub fn typed<Field: DeserializeOwned + Debug>(field: &Field, kind: Kind) -> Value {
        let text = format!("{field:?}");
        let gives_it = |word: &Value| word.clone().try_into().is_ok_and(|other: Field| format!("{other:?}") == text);
        let value = match kind {
            Kind::Choice(words) => words.iter().map(|&word| Value::from(word)).find(gives_it),
            _ => text.parse().ok(),
        };
        value.unwrap_or(Value::String(text))
    }

    /// Returns `value` in its one spelling (`1.0` for `1`, `1000` for `1e3`), or what it must be.
    pub(super) fn check(&self, value: &Value) -> Result<Value, String> {
        let checked = self.check_kind(value)?;
        let (type_name, holds) = self.field;
        let fits = if checked.is_table() { holds(&Value::Float(0.5)) } else { holds(&checked) };
        fits.then_some(checked).ok_or_else(|| format!("does not fit `{type_name}`, the type that the game gave it"))
    }

    fn check_kind(&self, value: &Value) -> Result<Value, String> {
        let checked = match (self.kind, value) {
            (Kind::Real(low, high) | Kind::Magnitude(low, high), Value::Table(_)) if self.scope == Scope::Live => {
                Schedule::parse(value)?.stays_within(low, high).then(|| value.clone())
            }
            (Kind::Real(low, high) | Kind::Magnitude(low, high), _) => {
                number(value).filter(|number| (low..=high).contains(number)).map(Value::Float)
            }
            (Kind::Count(low, high), _) => count(value, (low, high)),
            (Kind::List { length, each }, Value::Array(entries)) if (length.0..=length.1).contains(&entries.len()) => {
                entries.iter().map(|entry| count(entry, each)).collect::<Option<_>>().map(Value::Array)
            }
            (Kind::Flag, Value::Boolean(_)) => Some(value.clone()),
            (Kind::Choice(words), Value::String(word)) => {
                words.iter().find(|known| known.eq_ignore_ascii_case(word)).map(|&known| known.into())
            }
            _ => None,
        };
        checked.ok_or_else(|| match value.as_str().and_then(|text| text.parse().ok()) {
            Some(unquoted) if self.check(&unquoted).is_ok() => format!("must be {}, without quotes", self.kind),
            _ => format!("must be {}", self.kind),
        })
    }
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Self::Real(low, high) | Self::Magnitude(low, high) => write!(f, "a number between {low} and {high}"),
            Self::Count(low, high) => write!(f, "a whole number between {low} and {high}"),
            Self::List { length: (fewest, most), each: (low, high) } => {
                let entries = if fewest == most { most.to_string() } else { format!("{fewest} to {most}") };
                write!(f, "a list in square brackets of {entries} whole numbers between {low} and {high}")
            }
            Self::Flag => write!(f, "true or false"),
            Self::Choice(words) => write!(f, "one of {}", words.join(", ")),
        }
    }
}

fn number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

fn count(value: &Value, (low, high): (i64, i64)) -> Option<Value> {
    let exact = |number: &f64| number.fract() == 0.0 && number.abs() < 2f64.powi(53);
    let whole = value.as_integer().or(value.as_float().filter(exact).map(|number| number as i64))?;
    (low..=high).contains(&whole).then_some(Value::Integer(whole))
}
