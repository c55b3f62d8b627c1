//! Matches a model's sensors and actions to a game's, by name.

use anyhow::{Result, bail};

use super::interface::Interface;

/// Where a game has each of a model's inputs and outputs.
pub(crate) struct Order {
    /// The names as the model has them.
    pub model: Interface,
    /// For each of the model's inputs, its place in the game's row.
    pub inputs: Vec<usize>,
    /// For each of the game's actions, the model's output.
    pub outputs: Vec<usize>,
}

impl Order {
    /// None if both have the same order. Other names are refused, with the difference.
    pub fn between(model: &Interface, game: &Interface) -> Result<Option<Self>> {
        let sensor_names = |interface: &Interface| -> Vec<String> {
            let names = interface.sensors.iter().map(|sensor| match &sensor.grid {
                Some(grid) => {
                    format!("{} ({}; {} x {})", sensor.name, grid.channels.join(", "), grid.height, grid.width)
                }
                None => sensor.name.clone(),
            });
            names.collect()
        };
        let sensors = pair_up("sensors", &sensor_names(model), &sensor_names(game))?;
        let actions = pair_up("actions", &model.actions, &game.actions)?;
        if sensors.is_sorted() && actions.is_sorted() {
            return Ok(None);
        }
        let spans: Vec<_> = game.spans().map(|(_, span)| span).collect();
        let inputs = sensors.into_iter().flat_map(|sensor| spans[sensor].clone()).collect();
        let mut outputs: Vec<usize> = (0..actions.len()).collect();
        outputs.sort_by_key(|&output| actions[output]);
        Ok(Some(Self { model: model.clone(), inputs, outputs }))
    }
}

/// For each of the model's names, its place among the game's.
fn pair_up(what: &str, model: &[String], game: &[String]) -> Result<Vec<usize>> {
    let mut free: Vec<Option<&String>> = game.iter().map(Some).collect();
    let (mut places, mut strays) = (Vec::new(), Vec::new());
    for name in model {
        match free.iter().position(|&other| other == Some(name)) {
            Some(place) => {
                free[place] = None;
                places.push(place);
            }
            None => strays.push(name),
        }
    }
    let list = |whose: &str, names: Vec<&String>| {
        let names: Vec<String> = names.iter().map(|name| format!("`{}`", name.escape_debug())).collect();
        (!names.is_empty()).then(|| format!("only the {whose} has {}", names.join(", ")))
    };
    let differences: Vec<String> =
        [list("model", strays), list("game", free.into_iter().flatten().collect())].into_iter().flatten().collect();
    if !differences.is_empty() {
        bail!("its {what} are not the game's: {}", differences.join(", and "));
    }
    Ok(places)
}
