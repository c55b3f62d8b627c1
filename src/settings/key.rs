//! One setting's description, and the check of a value against it.

use serde::Serialize;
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
    pub fn new(name: &'static str, help: &'static str, default: impl Serialize, kind: Kind, scope: Scope) -> Self {
        let default = Value::try_from(default).expect("a default is a TOML value");
        Self { name, help: help.trim(), default, kind, scope }
    }

    /// Returns `value` in its one spelling (`1.0` for `1`, `1000` for `1e3`), or what it must be.
    pub(super) fn check(&self, value: &Value) -> Result<Value, String> {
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
