//! What depends on the platform's threads and terminal.

use std::io::Write;

/// How many threads can run at once.
pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Does `work` on each of `items`, each on a thread of its own.
pub(crate) fn side_by_side<T: Send>(items: &mut [T], work: impl Fn(&mut T) + Sync) {
    let Some((first, others)) = items.split_first_mut() else { return };
    std::thread::scope(|scope| {
        for item in others {
            scope.spawn(|| work(item));
        }
        work(first);
    });
}

/// Prints to standard error. Unlike `eprintln`, it does not panic when the terminal is gone.
pub(crate) fn note(text: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{text}");
}
