//! A game and its settings as the parts of a link, each a `KEY=VALUE`, and back.

use anyhow::{Context, Result, ensure};

use crate::arena::Cabinet;
use crate::settings::Config;
use crate::training::{Request, Setup};

/// Every setting together takes about a thousand.
const LONGEST: usize = 4000;

const ORIGIN: &str = "the link";

/// The parts of the link that starts a run with exactly `config`.
pub fn to(game: Cabinet, config: &Config) -> Vec<String> {
    let (preset, base) = game.nearest_preset(config);
    let parts = |is_stated: &dyn Fn(&str) -> bool| {
        let stated = config.keys().iter().filter(|key| is_stated(key.name));
        stated.map(|key| config.assignment(key.name)).collect::<Vec<_>>()
    };
    let is_changed = |key: &str| key == "seed" || config.get(key) != base.get(key);
    // A small budget changes other settings by itself, unless they are stated.
    let request = Request { preset: Some(preset.into()), assignments: parts(&is_changed), ..Request::default() };
    let unaided = Setup::new(game, &request).map_or(base.clone(), |setup| setup.config);
    let assignments = parts(&|key| is_changed(key) || config.get(key) != unaided.get(key));
    [format!("game={}", game.name), format!("preset={preset}")].into_iter().chain(assignments).collect()
}

/// What a link asks for, once it is certain that a run can start from it.
pub fn read(games: &[Cabinet], parts: &[String]) -> Result<(Option<Cabinet>, Request)> {
    if parts.is_empty() {
        return Ok((None, Request::default()));
    }
    ensure!(parts.iter().map(String::len).sum::<usize>() <= LONGEST, "it is over {LONGEST} characters long");
    let (mut name, mut request) = (None, Request::default());
    for part in parts {
        match part.split_once('=') {
            Some(("game", game)) => name = Some(game),
            Some(("preset", preset)) => request.preset = Some(preset.into()),
            _ => request.assignments.push(part.clone()),
        }
    }
    let game = Cabinet::find(games, name.context("it names no game: begin it with #game=NAME")?, ORIGIN)?;
    let mut config = game.defaults()?;
    request.assignments.iter().try_for_each(|assignment| config.assign(assignment, ORIGIN))?;
    Setup::new(game, &request)?;
    Ok((Some(game), request))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::{breakout::Breakout, snake::Snake};

    fn games() -> [Cabinet; 2] {
        [Cabinet::of::<Snake>(), Cabinet::of::<Breakout>()]
    }

    #[test]
    fn a_link_starts_the_very_settings_that_it_was_copied_from() {
        let changes =
            ["", "seed = 7 \n hidden = [8, 8] \n exploration = { steps = [[0, 1], [99, 0]] }", "steps = 50000"];
        for game in games() {
            for (preset, change) in game.presets.iter().flat_map(|preset| changes.map(|change| (preset, change))) {
                let mut config = game.preset(preset.name).unwrap();
                config.apply(change, "the test").unwrap();
                let (linked, request) = read(&games(), &to(game, &config)).unwrap();
                assert_eq!(Setup::new(linked.unwrap(), &request).unwrap().config().to_toml(), config.to_toml());
            }
        }
    }

    #[test]
    fn a_bad_link_is_refused_by_its_cause() {
        let long = format!("game=snake&seed={}", "1".repeat(LONGEST));
        for (link, cause) in [
            ("seed=3", "names no game"),
            ("game=snek", "unknown game `snek` in the link"),
            ("game=snake&preset=best", "unknown preset `best`"),
            ("game=snake&gama=0.5", "Did you mean `gamma`"),
            ("game=snake&gamma=7", "gamma = 7 in the link"),
            ("game=snake&model=secret.pth", "unknown setting `model`"),
            (&long, "characters long"),
        ] {
            let parts: Vec<String> = link.split('&').map(String::from).collect();
            let error = read(&games(), &parts).err().unwrap().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
