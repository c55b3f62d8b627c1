//! Model files: safetensors laid out as a PyTorch `nn.Sequential`, with a header of our own.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use candle_core::{DType, Tensor};
use candle_nn::Linear;
use serde::{Deserialize, Serialize};

use super::checkpoint::Counters;
use super::folder;
use crate::agent::{Interface, Network, Table, Values};
use crate::files::formats::{self, HEADER_KEY, LARGEST_FILE, Tensors};
use crate::settings::{Config, Value};

/// The version of the files that this release writes. docs/files.md describes it.
const FORMAT: u64 = 1;

/// Learned values, read from a file.
pub struct Model {
    pub(crate) name: String,
    pub(crate) values: Values,
    /// None for a file that another program wrote.
    pub(super) header: Option<Header>,
    /// Everything in a file of ours, the values included.
    pub(super) tensors: Tensors,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Header {
    format: u64,
    game: String,
    /// The text of a settings file.
    settings: String,
    /// A best model's greedy mean.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mean: Option<f64>,
    /// A checkpoint's counters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counters: Option<Counters>,
}

impl Header {
    pub fn new(game: &str, config: &Config) -> Self {
        Self { format: FORMAT, game: game.into(), settings: config.to_toml(), mean: None, counters: None }
    }

    fn parse(json: &str) -> Result<Self> {
        let header: serde_json::Value = serde_json::from_str(json).context("its header is damaged")?;
        if let Some(format) = header["format"].as_u64().filter(|&format| format > FORMAT) {
            bail!("it comes from a newer release (format {format}, and this one reads {FORMAT}), so update qcade");
        }
        serde_json::from_value(header).context("its header is damaged")
    }
}

impl Model {
    /// Reads a run's folder (its best model), a `.safetensors` or a PyTorch `.pth`.
    pub fn open(path: &Path) -> Result<Self> {
        let path = if path.is_dir() { &folder::model_in(path)? } else { path };
        let name = path.display().to_string();
        let read = || {
            let file = File::open(path)?;
            ensure!(file.metadata()?.len() <= LARGEST_FILE, "it is over the limit of {} MB", LARGEST_FILE >> 20);
            let mut bytes = Vec::new();
            file.take(LARGEST_FILE).read_to_end(&mut bytes)?;
            Ok(bytes)
        };
        Self::from_bytes(&read().with_context(|| format!("cannot read {name}"))?, &name)
    }

    /// Reads a model file's contents. Errors call it `name`.
    pub fn from_bytes(bytes: &[u8], name: &str) -> Result<Self> {
        Self::parse(bytes, name).with_context(|| format!("cannot use {name}"))
    }

    /// What it has learned.
    pub fn values(&self) -> &Values {
        &self.values
    }

    fn parse(bytes: &[u8], name: &str) -> Result<Self> {
        let (header, tensors) = formats::read(bytes)?;
        let header = header.as_deref().map(Header::parse).transpose()?;
        Ok(Self { name: name.into(), values: values_in(&tensors, "")?, header, tensors })
    }

    /// `config` with the settings that the model was saved with, if it is one of ours for `game`.
    pub(super) fn saved_settings(&self, game: &str, mut config: Config) -> Result<Config> {
        let header = self.header.as_ref().context("qcade did not write it")?;
        ensure!(header.game == game, "it is a model for {}, not for {game}", header.game.escape_debug());
        config.apply(&header.settings, "its header").map_err(|error| anyhow!("{error}"))?;
        Ok(config)
    }

    /// Writes the model's kind and size into `config`, and checks that it fits the game.
    pub(super) fn fit(&self, config: &mut Config, interface: impl Fn(&Config) -> Interface) -> Result<()> {
        match &self.values {
            Values::Table(_) => config.set("learner", "table")?,
            Values::Network(network) => {
                let hidden = &network.widths()[1..network.widths().len() - 1];
                config.set("learner", "dqn")?;
                config
                    .set("hidden", Value::try_from(hidden)?)
                    .map_err(|error| anyhow!("its network is too large: {error}"))?;
            }
        }
        let Interface { sensors, actions } = interface(config);
        let (inputs, outputs) = (self.values.sensors(), self.values.actions());
        ensure!(inputs == sensors.len(), "it takes {inputs} inputs, but the game has {} sensors", sensors.len());
        ensure!(outputs == actions.len(), "it has {outputs} outputs, but the game has {} actions", actions.len());
        Ok(())
    }
}

/// The values whose tensors' names start with `prefix`.
pub(super) fn values_in(tensors: &Tensors, prefix: &str) -> Result<Values> {
    let get = |name: &str| tensors.get(&format!("{prefix}{name}")).map(finite).transpose();
    if let Some(entries) = get("table")? {
        return Ok(Values::Table(Table::from_entries(&entries).map_err(plain)?));
    }
    let mut layers = Vec::new();
    while let Some(weight) = get(&format!("{}.weight", 2 * layers.len()))? {
        layers.push(Linear::new(weight, get(&format!("{}.bias", 2 * layers.len()))?));
    }
    ensure!(!layers.is_empty(), "it has no `{prefix}0.weight`, the first layer of an nn.Sequential");
    let next = format!("{prefix}{}.", 2 * layers.len());
    let known = |name: &str| name.strip_prefix(prefix).and_then(|name| name.split_once('.')?.0.parse::<usize>().ok());
    if let Some(stray) =
        tensors.keys().find(|name| known(name).is_some_and(|index| index % 2 == 1 || index >= 2 * layers.len()))
    {
        bail!("`{stray}` is not part of linear layers at 0, 2, 4 and so on, which end before `{next}`");
    }
    Ok(Values::Network(Network::from_layers(&layers).map_err(plain)?))
}

/// Adds `values` to `tensors`, named as in an `nn.Sequential` with a ReLU between the layers.
pub(super) fn add_values(tensors: &mut Tensors, prefix: &str, values: &Values) -> Result<()> {
    match values {
        Values::Table(table) => tensors.extend([(format!("{prefix}table"), table.entries().clone())]),
        Values::Network(network) => {
            for (index, layer) in network.to_layers()?.iter().enumerate() {
                tensors.insert(format!("{prefix}{}.weight", 2 * index), layer.weight().clone());
                tensors.extend(layer.bias().map(|bias| (format!("{prefix}{}.bias", 2 * index), bias.clone())));
            }
        }
    }
    Ok(())
}

/// The bytes of a model file.
pub(super) fn encode(header: &Header, tensors: &Tensors) -> Result<Vec<u8>> {
    let metadata = HashMap::from([(HEADER_KEY.to_string(), serde_json::to_string(header)?)]);
    Ok(safetensors::serialize(tensors, Some(metadata))?)
}

fn finite(tensor: &Tensor) -> Result<Tensor> {
    ensure!(tensor.dtype().is_float() && tensor.elem_count() > 0, "it has a tensor that holds no real numbers");
    let tensor = tensor.to_dtype(DType::F32).map_err(plain)?;
    let numbers = tensor.flatten_all()?.to_vec1::<f32>()?;
    ensure!(numbers.iter().all(|number| number.is_finite()), "some of its weights are not finite numbers");
    Ok(tensor)
}

/// A candle error without the backtrace that it may carry.
fn plain(error: candle_core::Error) -> anyhow::Error {
    anyhow!("{}", error.to_string().lines().next().unwrap_or_default())
}
