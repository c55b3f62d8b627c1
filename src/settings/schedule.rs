//! Values that move as a run goes. They count steps or games, never seconds, so that a seed gives
//! the same run on a busy machine.

use serde::{Deserialize, Serialize};
use toml::Value;

/// The share of a `budget` schedule that a trained agent has behind it.
const HEAD_START: f64 = 0.9;

/// How far a run has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// Decisions made, summed over arenas.
    pub steps: u64,
    /// Games played to their end.
    pub games: u64,
    /// Updates of the values.
    pub updates: u64,
}

/// Points `[when, value]` joined by straight lines, and level outside them.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Schedule {
    Steps(Vec<[f64; 2]>),
    Games(Vec<[f64; 2]>),
    /// `when` is the share of the run's budget that is spent.
    Budget(Vec<[f64; 2]>),
}

impl Schedule {
    pub fn parse(value: &Value) -> Result<Self, String> {
        let in_order = |schedule: &Self| {
            let points = schedule.points();
            !points.is_empty()
                && points.iter().all(|[when, _]| (0.0..1e18).contains(when))
                && points.is_sorted_by(|a, b| a[0] < b[0])
        };
        value.clone().try_into().ok().filter(in_order).ok_or_else(|| {
            "a schedule is `steps`, `games` or `budget` with points [when, value] in rising order, \
             such as { budget = [[0, 0.5], [1, 0.01]] }"
                .into()
        })
    }

    pub fn stays_within(&self, low: f64, high: f64) -> bool {
        self.points().iter().all(|[_, value]| (low..=high).contains(value))
    }

    /// The value at `progress`, when `spent` is the share of the budget that is gone.
    pub fn at(&self, progress: Progress, spent: f64) -> f64 {
        let now = match self {
            Self::Steps(_) => progress.steps as f64,
            Self::Games(_) => progress.games as f64,
            Self::Budget(_) => spent,
        };
        let points = self.points();
        match points.partition_point(|&[when, _]| when <= now) {
            0 => points[0][1],
            next if next == points.len() => points[next - 1][1],
            next => {
                let ([start, from], [end, to]) = (points[next - 1], points[next]);
                from + (to - from) * (now - start) / (end - start)
            }
        }
    }

    /// What is left of it for an agent that is already trained: the end of a `budget` schedule,
    /// stretched over a whole budget, or the last value of any other.
    pub fn tail(&self) -> Value {
        let last = self.points()[self.points().len() - 1][1];
        let first = match self {
            Self::Budget(_) => self.at(Progress::default(), HEAD_START),
            Self::Steps(_) | Self::Games(_) => last,
        };
        if first == last {
            return last.into();
        }
        Self::by_budget([[0.0, first], [1.0, last]])
    }

    /// A `budget` schedule for a budget of games. Those grow longer as an agent learns, so the
    /// first half of them has only about an eighth of the steps.
    pub fn over_games(&self) -> Option<Value> {
        let Self::Budget(points) = self else { return None };
        let mut shares: Vec<f64> = points.iter().map(|[when, _]| when.cbrt()).chain([0.4, 0.6, 0.8]).collect();
        shares.sort_by(f64::total_cmp);
        let mut points: Vec<[f64; 2]> = shares
            .iter()
            .map(|&share| [(share * 100.0).round() / 100.0, self.at(Progress::default(), share.powi(3))])
            .collect();
        points.dedup_by_key(|&mut [when, _]| when);
        Some(Self::by_budget(points))
    }

    /// As a user would type it, to four figures.
    pub fn by_budget(points: impl IntoIterator<Item = [f64; 2]>) -> Value {
        let short = |number: f64| format!("{number:.3e}").parse().unwrap_or(number);
        let points: Vec<Vec<f64>> = points.into_iter().map(|point| point.map(short).into()).collect();
        Value::Table(toml::Table::from_iter([("budget".into(), points.into())]))
    }

    fn points(&self) -> &[[f64; 2]] {
        let (Self::Steps(points) | Self::Games(points) | Self::Budget(points)) = self;
        points
    }
}
