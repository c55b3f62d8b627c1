//! What differs between a computer and a browser's tab, beside storage: threads, limits and the terminal.

#[cfg_attr(target_family = "wasm", path = "browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "native.rs")]
mod host;

pub(crate) use host::{HAS_THREADS, LIMITS, StopRequests, note};

/// What one run may ask of a tab.
pub(crate) struct Limits {
    pub bytes: u64,
    /// Parameters times rows, in one pass of the network. Nothing is drawn during a pass.
    pub products: u64,
}

/// How many threads can run at once.
pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Does `work` on each of `items`, each on a thread of its own if there are threads.
pub(crate) fn side_by_side<T: Send>(items: &mut [T], work: impl Fn(&mut T) + Sync) {
    let (here, elsewhere) = items.split_at_mut(if HAS_THREADS { items.len().min(1) } else { items.len() });
    std::thread::scope(|scope| {
        for item in elsewhere {
            scope.spawn(|| work(item));
        }
        here.iter_mut().for_each(&work);
    });
}
