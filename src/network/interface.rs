//! What an agent sees and what it can do, by name.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// One number that the agent sees, or one grid of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sensor {
    /// The name shown in the panel, by which a saved model finds it.
    pub name: String,
    /// Whether it is only ever 0 or 1. A table can learn only from such sensors.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_flag: bool,
    /// Its shape, if it is more than one number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grid: Option<Grid>,
    /// The heading that the panel puts it under.
    #[serde(skip)]
    pub group: Option<String>,
    /// Its column and row, if the panel draws its group as a picture.
    #[serde(skip)]
    pub place: Option<(usize, usize)>,
}

/// The shape of a picture. A row holds it channel after channel, each line after line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    /// The name of each channel.
    pub channels: Vec<String>,
    /// How many lines a channel has.
    pub height: usize,
    /// How many cells a line has.
    pub width: usize,
    /// Cells go from 0 to this. The replay keeps each as one of 256 levels.
    pub highest: f32,
}

impl Sensor {
    /// A sensor with any value, in any unit.
    pub fn number(name: impl Into<String>) -> Self {
        Self { name: name.into(), is_flag: false, grid: None, group: None, place: None }
    }

    /// A sensor that is 0 or 1.
    pub fn flag(name: impl Into<String>) -> Self {
        Self { is_flag: true, ..Self::number(name) }
    }

    /// A picture whose cells go from 0 to 1. It takes `channels` x `height` x `width` places in a row.
    pub fn grid(
        name: impl Into<String>,
        channels: impl IntoIterator<Item: Into<String>>,
        height: usize,
        width: usize,
    ) -> Self {
        let channels = channels.into_iter().map(Into::into).collect();
        Self { grid: Some(Grid { channels, height, width, highest: 1.0 }), ..Self::number(name) }
    }

    /// Makes a grid's cells go from 0 to `highest`, such as 255.
    #[must_use]
    pub fn up_to(self, highest: f32) -> Self {
        Self { grid: self.grid.map(|grid| Grid { highest, ..grid }), ..self }
    }

    /// Puts it under a heading in the panel.
    #[must_use]
    pub fn in_group(self, group: impl Into<String>) -> Self {
        Self { group: Some(group.into()), ..self }
    }

    /// Gives it a place in the picture of its group.
    #[must_use]
    pub fn at(self, column: usize, row: usize) -> Self {
        Self { place: Some((column, row)), ..self }
    }

    /// How many places it takes in a row.
    pub fn width(&self) -> usize {
        self.grid.as_ref().map_or(1, |grid| grid.channels.len().saturating_mul(grid.height).saturating_mul(grid.width))
    }
}

impl From<&str> for Sensor {
    fn from(name: &str) -> Self {
        Self::number(name)
    }
}

impl From<String> for Sensor {
    fn from(name: String) -> Self {
        Self::number(name)
    }
}

/// What tells a good game from a bad one, on the plots and in the choice of a best model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    /// Its score.
    #[default]
    Score,
    /// The sum of its rewards, which may be negative or a fraction.
    Return,
}

impl Measure {
    /// `score` or `return`.
    pub fn name(self) -> &'static str {
        self.of("score", "return")
    }

    /// Whichever of the two it goes by.
    pub fn of<T>(self, score: T, total_reward: T) -> T {
        match self {
            Self::Score => score,
            Self::Return => total_reward,
        }
    }
}

/// The names of what the agent sees and what it can do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interface {
    /// The sensors, in the order of a row.
    pub sensors: Vec<Sensor>,
    /// The actions, in the order of their numbers.
    pub actions: Vec<String>,
    /// What its games are judged by.
    #[serde(default)]
    pub judged_by: Measure,
}

impl Interface {
    /// How many numbers a row has.
    pub fn width(&self) -> usize {
        self.sensors.iter().map(Sensor::width).fold(0, usize::saturating_add)
    }

    /// How many bytes a row takes in the replay.
    pub(crate) fn stored_bytes(&self) -> usize {
        self.sensors.iter().map(|sensor| sensor.grid.as_ref().map_or(4, |_| sensor.width())).sum()
    }

    /// Each sensor, and where in a row it is.
    pub fn spans(&self) -> impl Iterator<Item = (&Sensor, Range<usize>)> {
        self.sensors.iter().scan(0, |end, sensor| {
            let start = std::mem::replace(end, *end + sensor.width());
            Some((sensor, start..*end))
        })
    }

    /// The name of the sensor at `place` in a row.
    pub(crate) fn name_at(&self, place: usize) -> &str {
        self.spans().find(|(_, span)| span.contains(&place)).map_or("", |(sensor, _)| &sensor.name)
    }

    /// For a model that has no names.
    pub(crate) fn numbered(inputs: usize, actions: usize) -> Self {
        Self {
            sensors: (0..inputs).map(|number| Sensor::flag(format!("input {number}"))).collect(),
            actions: (0..actions).map(|number| format!("action {number}")).collect(),
            judged_by: Measure::Score,
        }
    }
}
