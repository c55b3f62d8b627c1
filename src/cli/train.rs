//! `qcade train`.

use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::args::Train;
use super::{note, progress_bar, report, stop_requests};
use crate::agent::Learning;
use crate::arena::Cabinet;
use crate::training::{Metrics, Request, RunFolder, SavedRun, Setup, Trainer, cores};

/// Where runs go without `--out`.
const RUNS: &str = "runs";

const BAR_LENGTH: u64 = 1000;
const REDRAW: Duration = Duration::from_millis(100);

pub(super) fn run(game: Cabinet, args: Train) -> Result<()> {
    let began = Instant::now();
    let stop = stop_requests()?;
    let json = args.json;
    let mut trainer = start(game, args)?;
    let folder = trainer.folder().map(Path::to_path_buf).unwrap_or_default();
    let first_step = trainer.progress().steps;
    if trainer.spent() >= 1.0 {
        note("The run has spent its budget. To train on, give a larger --steps or --games.");
    }

    let bar = progress_bar(BAR_LENGTH);
    let (mut drawn, mut recoveries) = (began, 0);
    while trainer.spent() < 1.0 && !stop.load(Ordering::Relaxed) {
        trainer.tick();
        if trainer.is_save_due() {
            trainer.save()?;
        }
        if drawn.elapsed() >= REDRAW {
            drawn = Instant::now();
            bar.set_position((trainer.spent() * BAR_LENGTH as f64) as u64);
            bar.set_message(status(&trainer));
        }
        let before = std::mem::replace(&mut recoveries, trainer.world().resource::<Learning>().recoveries);
        if before == 0 && recoveries > 0 {
            bar.suspend(|| note(format_args!("warning: {}", Learning::RECOVERED)));
        }
    }
    let interrupted = trainer.spent() < 1.0;
    trainer.save()?;
    if !interrupted {
        trainer.conclude();
        trainer.save()?;
    }
    bar.finish_and_clear();

    let (progress, seconds) = (trainer.progress(), began.elapsed().as_secs_f64());
    let speed = (progress.steps - first_step) as f64 / seconds;
    let scores = &trainer.world().resource::<Metrics>().scores;
    if json {
        report(json!({
            "game": game.name,
            "steps": progress.steps,
            "updates": progress.updates,
            "games": progress.games,
            "seconds": seconds,
            "steps_per_second": speed.round(),
            "mean": scores.mean(),
            "record": scores.record,
            "best_mean": trainer.best_so_far().map(|best| best.mean),
            "recoveries": recoveries,
            "interrupted": interrupted,
            "out": folder.to_string_lossy(),
        }))?;
    } else {
        report(format_args!(
            "{}\n{seconds:.1} s, {speed:.0} steps a second. Saved in {}",
            status(&trainer),
            folder.display()
        ))?;
    }
    ensure!(!interrupted, "stopped early, and saved: go on with `--resume --out {}`", folder.display());
    Ok(())
}

fn start(game: Cabinet, args: Train) -> Result<Trainer> {
    let threads = args.threads.map_or_else(cores, usize::from);
    let mut request = Request::from(args.choices);
    if args.steps.or(args.games).is_some() {
        request.assignments.push(format!("steps={}", args.steps.unwrap_or(0)));
        request.assignments.push(format!("games={}", args.games.unwrap_or(0)));
    }
    if args.resume {
        let folder = args.out.or_else(|| RunFolder::newest_under(RUNS.as_ref(), game.name));
        let folder = folder
            .with_context(|| format!("there is no {} run under {RUNS}/ to resume: name one with --out", game.name))?;
        let mut trainer = Trainer::resume(game, &folder, &request, threads)?;
        // A folder that cannot be written is better found now than after training.
        trainer.save()?;
        return Ok(trainer);
    }
    let setup = Setup::new(game, &request)?;
    match args.out {
        Some(folder) => Trainer::create(setup, &folder, threads),
        None => {
            let mut run = SavedRun::new(setup);
            run.folder = Some(RunFolder::create_under(RUNS.as_ref(), game.name, &run.start)?);
            Ok(Trainer::from_run(run, threads))
        }
    }
}

fn status(trainer: &Trainer) -> String {
    let (progress, scores) = (trainer.progress(), &trainer.world().resource::<Metrics>().scores);
    let mean = scores.mean().map(|mean| format!(", mean {mean:.1}, record {}", scores.record)).unwrap_or_default();
    let best = trainer.best_so_far().map(|best| format!(", best greedy mean {:.1}", best.mean)).unwrap_or_default();
    format!("{} steps, {} games{mean}{best}", progress.steps, progress.games)
}
