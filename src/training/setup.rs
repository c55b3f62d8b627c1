//! Turns what a user asks for (preset, model, file, assignments) into settings and values.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::{Model, RunSettings};
use crate::agent::{AgentSettings, Values};
use crate::arena::Cabinet;
use crate::settings::{Config, Progress, Scope, Settings, SettingsError};

/// Settings and a model as a user names them. Later fields win over earlier ones.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The name of a preset.
    pub preset: Option<String>,
    /// A run's folder, a `.safetensors` or a `.pth`. It brings the settings that it needs.
    pub model: Option<PathBuf>,
    /// A settings file.
    pub file: Option<PathBuf>,
    /// Any number of `KEY=VALUE`.
    pub assignments: Vec<String>,
}

/// A game, its settings, and values that fit both: all that training or evaluation starts from.
#[derive(Clone)]
pub struct Setup {
    pub(crate) game: Cabinet,
    pub(crate) config: Config,
    pub(crate) values: Values,
}

impl Setup {
    /// Checks `request`. Without a model the values are untrained.
    pub fn new(game: Cabinet, request: &Request) -> Result<Self> {
        let model = request.model.as_deref().map(Model::open).transpose()?;
        Self::with_model(game, request, model)
    }

    /// Like [`new`](Self::new), but without a model the values are the game's bundled agent.
    pub fn bundled(game: Cabinet, request: &Request) -> Result<Self> {
        if request.model.is_some() {
            return Self::new(game, request);
        }
        let missing = || {
            SettingsError(format!(
                "{0} has no bundled agent: train one with `train {0}`, and give its folder as --model",
                game.name
            ))
        };
        Self::with_model(
            game,
            request,
            Some(Model::from_bytes(game.bundled.ok_or_else(missing)?, "the bundled agent")?),
        )
    }

    /// The settings.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The values to start from.
    pub fn values(&self) -> &Values {
        &self.values
    }

    pub(crate) fn untrained(game: Cabinet, config: Config) -> Result<Self, SettingsError> {
        let values = Values::untrained(&AgentSettings::read(&config, Progress::default()), &(game.interface)(&config))?;
        Ok(Self { game, config, values })
    }

    fn with_model(game: Cabinet, request: &Request, model: Option<Model>) -> Result<Self> {
        let chosen = request.preset.as_deref().map(|name| preset(&game, name)).transpose()?;
        let Some(model) = model else {
            let config = request.apply(chosen.map_or_else(|| preset(&game, game.presets[0].name), Ok)?)?;
            return Ok(Self::untrained(game, config)?);
        };
        let needs = settings_for(&game, &model).with_context(|| format!("cannot use {}", model.name))?;
        let mut config = chosen.unwrap_or_else(|| needs.clone());
        config.adopt_model_settings(&needs);
        let config = request.apply(config)?;
        refuse_changed_model(&config, &needs, &model.name)?;
        Ok(Self { values: model.values, ..Self::untrained(game, config)? })
    }
}

impl Request {
    /// Whether it names a preset, a file or an assignment.
    pub fn changes_settings(&self) -> bool {
        self.preset.is_some() || self.file.is_some() || !self.assignments.is_empty()
    }

    /// Applies the file and then the assignments.
    pub(crate) fn apply(&self, mut config: Config) -> Result<Config, SettingsError> {
        if let Some(file) = &self.file {
            config.apply_file(file)?;
        }
        for assignment in &self.assignments {
            config.assign(assignment, "the arguments")?;
        }
        Ok(config)
    }
}

/// The settings of one of `game`'s presets.
pub(crate) fn preset(game: &Cabinet, name: &str) -> Result<Config, SettingsError> {
    let chosen = game.presets.iter().find(|preset| preset.name == name).ok_or_else(|| {
        let known: Vec<_> = game.presets.iter().map(|preset| preset.name).collect();
        SettingsError::unknown("preset", name, game.name, &known)
    })?;
    let mut config = Config::new([AgentSettings::keys(), (game.keys)(), RunSettings::keys()].concat())?;
    for preset in [&game.presets[0], chosen] {
        config.apply(preset.settings, &format!("the preset `{}`", preset.name))?;
    }
    Ok(config)
}

/// The preset that differs least from `config`.
#[cfg(feature = "window")]
pub(crate) fn nearest_preset(game: &Cabinet, config: &Config) -> (&'static str, Config) {
    let presets = game.presets.iter().filter_map(|each| Some((each.name, preset(game, each.name).ok()?)));
    presets.min_by_key(|(_, preset)| preset.differences(config).count()).expect("`config` was made from a preset")
}

/// Refuses settings that differ from those that a model `needs`.
pub(crate) fn refuse_changed_model(config: &Config, needs: &Config, model: &str) -> Result<(), SettingsError> {
    match config.differences(needs).find(|key| key.scope == Scope::Model) {
        Some(key) => Err(SettingsError(format!(
            "{0} = {1} does not fit {model}, which has {0} = {2}: leave it out, or train a new agent",
            key.name,
            config.get(key.name),
            needs.get(key.name)
        ))),
        None => Ok(()),
    }
}

/// The preset whose model is most like `model`, with what that needs. A model from elsewhere gets
/// the first preset with its inputs.
fn settings_for(game: &Cabinet, model: &Model) -> Result<Config> {
    let presets: Vec<Config> = game.presets.iter().map(|each| preset(game, each.name)).collect::<Result<_, _>>()?;
    let sensors = |config: &Config| (game.interface)(config).sensors.len();
    let mut config = presets[0].clone();
    if model.header.is_some() {
        let saved = model.saved_settings(game.name, config.clone())?;
        let misfits = |preset: &&Config| preset.differences(&saved).filter(|key| key.scope == Scope::Model).count();
        // Other sensors mean other rewards, which the model's values must go on meaning.
        let nearest = presets.iter().min_by_key(|preset| (sensors(preset) != model.values.sensors(), misfits(preset)));
        config = nearest.unwrap_or(&config).clone();
        config.adopt_model_settings(&saved);
    } else if let Some(matching) = presets.iter().find(|preset| sensors(preset) == model.values.sensors()) {
        config = matching.clone();
    } else {
        let mut counts: Vec<String> = presets.iter().map(|preset| sensors(preset).to_string()).collect();
        counts.sort();
        counts.dedup();
        bail!("it takes {} inputs, but {}'s sensors give {}", model.values.sensors(), game.name, counts.join(" or "));
    }
    model.fit(&mut config, game.interface)?;
    Ok(config)
}
