//! That a run survives kills, signals, full disks, second processes and later releases.

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use qcade::games::snake::Snake;
use qcade::prelude::*;
use qcade::training::{Request, Trainer};
use rand::{RngExt, SeedableRng};
use tempfile::tempdir;

use crate::product::{fixture, json, qcade, refused, setup, wait_for};

const ENDLESS: &str = "train snake --preset quick --steps 1000000000 --set replay=1000 --set eval_games=2 --set save_every=0.001 --out run";

fn resume(folder: &Path) -> Trainer {
    Trainer::resume(Cabinet::of::<Snake>(), folder, &Request::default(), 1).unwrap()
}

/// The steps of each row of the metrics, which must rise with no repeat and no gap.
fn check_metrics(folder: &Path) -> Vec<u64> {
    let rows = csv::Reader::from_path(folder.join("metrics.csv")).unwrap().into_records();
    let steps: Vec<u64> = rows.map(|row| row.unwrap()[0].parse().unwrap()).collect();
    for pair in steps.windows(2) {
        assert!(pair[0] < pair[1] && pair[1] - pair[0] <= 64 + 200.max(pair[0] / 200), "{pair:?}");
    }
    steps
}

fn saved_files(folder: &Path) -> [Vec<u8>; 4] {
    ["checkpoint.safetensors", "best.safetensors", "metrics.csv", "settings.toml"]
        .map(|file| fs::read(folder.join(file)).unwrap())
}

#[test]
fn after_each_of_a_hundred_kills_the_folder_resumes() {
    let (home, mut random) = (tempdir().unwrap(), Random::seed_from_u64(1));
    let folder = home.path().join("run");
    let mut steps = 0;
    for kill in 0..100 {
        let mut child =
            qcade(home.path(), if kill == 0 { ENDLESS } else { "train snake --resume --out run" }).spawn().unwrap();
        wait_for("the first save", || folder.join("checkpoint.safetensors").exists());
        std::thread::sleep(Duration::from_micros(random.random_range(0..120_000)));
        assert!(child.try_wait().unwrap().is_none());
        child.kill().unwrap();
        child.wait().unwrap();

        let now = resume(&folder).progress().steps;
        assert!(now >= steps);
        steps = now;
    }
    assert!(steps > 0 && !check_metrics(&folder).is_empty());
}

#[cfg(unix)]
#[test]
fn a_signal_saves_and_a_second_process_is_kept_out() {
    for signal in ["-INT", "-TERM"] {
        let home = tempdir().unwrap();
        let args = format!("{ENDLESS} --set save_every=3600 --json");
        let child = qcade(home.path(), &args).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        wait_for("the first save", || home.path().join("run/settings.toml").exists());
        refused(home.path(), "train snake --resume --out run", 1, &["another process"]);
        refused(home.path(), "train snake --out run", 1, &["never overwrites"]);
        std::thread::sleep(Duration::from_millis(200));
        std::process::Command::new("kill").args([signal, &child.id().to_string()]).status().unwrap();

        let report: serde_json::Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
        assert!(report["interrupted"] == true && report["steps"].as_u64() > Some(0));
        assert_eq!(resume(&home.path().join("run")).progress().steps, report["steps"]);
    }
}

#[test]
fn resuming_restores_everything_and_refills_the_replay_before_it_learns() {
    for preset in ["quick", "table"] {
        let folder = tempdir().unwrap();
        let mut trainer =
            Trainer::create(setup::<Snake>(preset, "eval_games=2 eval_share=10"), folder.path(), 2).unwrap();
        (0..500).for_each(|_| trainer.tick());
        trainer.save().unwrap();
        let (progress, files) = (trainer.progress(), saved_files(folder.path()));
        drop(trainer);

        let mut trainer = resume(folder.path());
        (0..500).for_each(|_| trainer.tick());
        trainer.save().unwrap();
        assert!(trainer.progress() == progress && saved_files(folder.path()) == files, "{preset}");
        (0..100).for_each(|_| trainer.tick());
        trainer.save().unwrap();
        assert_eq!(trainer.progress().updates, progress.updates + 100);
        assert!(check_metrics(folder.path()).last() > Some(&progress.steps));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_reported_and_leaves_the_last_save_whole() {
    let home = tempdir().unwrap();
    json(home.path(), "train snake --preset quick --steps 5000 --set eval_games=1 --out run");
    let files = saved_files(&home.path().join("run"));
    std::os::unix::fs::symlink("/dev/full", home.path().join("run/.checkpoint.safetensors.draft")).unwrap();
    refused(home.path(), "train snake --resume --out run", 1, &["checkpoint.safetensors", "No space left"]);
    assert!(saved_files(&home.path().join("run")) == files);
}

#[test]
fn a_run_saved_in_format_1_opens_whole_and_trains_on() {
    let home = tempdir().unwrap();
    fs::create_dir(home.path().join("run")).unwrap();
    for file in fs::read_dir(fixture("run-v1")).unwrap().flatten() {
        fs::copy(file.path(), home.path().join("run").join(file.file_name())).unwrap();
    }
    let rows = check_metrics(&home.path().join("run"));
    assert!(json(home.path(), "eval snake --model run")["mean"].as_f64() > Some(15.0));
    refused(home.path(), "train snake --resume --out run --set eval_games=0", 2, &["best model"]);
    refused(home.path(), "train snake --resume --out run --set hidden=[9]", 2, &["does not fit"]);

    let more = json(home.path(), "train snake --resume --out run --steps 70400");
    assert_eq!((more["steps"].as_u64(), more["updates"].as_u64()), (Some(70_400), Some(1100)));
    assert!(check_metrics(&home.path().join("run")).starts_with(&rows));
}
