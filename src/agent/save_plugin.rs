//! Saves and resumes the policies of an app of your own.

use std::path::{Path, PathBuf};

use anyhow::Result;
use bevy::app::MainScheduleOrder;
use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;

use super::checkpoint::Checkpoint;
use super::policies::Policies;
use super::policy::{Mode, Policy};
use crate::files::RunFolder;

/// Keeps each policy in a run's folder: this one for an unnamed policy, and one of its name inside
/// it for each other. They resume from there at start-up, and are saved every ten seconds and on
/// exit. A policy that starts by playing a model is left alone.
///
/// A setting that your code gives anew has effect. All others stay as they were saved.
pub struct SavePlugin(pub PathBuf);

impl Plugin for SavePlugin {
    fn build(&self, app: &mut App) {
        let root = self.0.clone();
        let open = move |policies: Option<ResMut<Policies>>| {
            let mut policies: Vec<_> =
                policies.expect("SavePlugin needs an AgentPlugin").into_inner().iter_mut().collect();
            // The unnamed one's folder must be empty, and will hold the others'.
            policies.sort_by_key(|policy| !policy.name().is_empty());
            for policy in policies {
                let is_frozen = policy.mode == Mode::Play && policy.run.began_trained;
                if !is_frozen && let Err(error) = open(policy, &root.join(policy.name())) {
                    policy.warn_once(format!("The agent is not being saved: {error:#}"));
                }
            }
        };
        // A schedule after `Last` sees an exit whichever system asks for it.
        app.add_systems(PreStartup, open).add_systems(Save, save);
        app.world_mut().resource_mut::<MainScheduleOrder>().insert_after(Last, Save);
    }
}

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct Save;

fn open(policy: &mut Policy, path: &Path) -> Result<()> {
    let path = path.components().as_path();
    let code = &policy.run;
    if !RunFolder::exists(path) {
        let folder = RunFolder::create(path, &code.files()?)?;
        policy.keep_in(folder);
        return Ok(());
    }
    let (mut folder, own) = (RunFolder::open(path)?, policy.own_network.clone());
    let mut run = Checkpoint::read(path, &code.game, code.config.clone(), |_| (*code.interface).clone(), own.as_ref())?;
    run.read_rows(&mut folder)?;

    let saved = run.config.clone();
    run.config.adopt(&code.config, |key| code.from_code.get(key.name) != run.from_code.get(key.name));
    run.config.check_fits(&saved, &format!("the run in {}", path.display()))?;
    run.from_code.clone_from(&code.from_code);
    *policy = Policy::new(policy.name.clone(), run, policy.mode, policy.role, own);
    policy.keep_in(folder);
    Ok(())
}

fn save(exits: Res<Messages<AppExit>>, mut policies: ResMut<Policies>) {
    for policy in policies.iter_mut() {
        if exits.is_empty() {
            policy.save_if_due();
        } else if let Err(error) = policy.save_for_good() {
            policy.warn_once(format!("{error:#}"));
        }
    }
}
