//! Two settings of the whole process, without which candle's own ops are several times slower.

/// Just under the largest block that glibc will learn to keep.
const LARGE_BLOCK: usize = 31 << 20;

/// Each op allocates its result. glibc gives large blocks back to the system as they are freed, and
/// then every update faults their pages in again. Once it has freed one this large, it keeps them.
pub(super) fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(LARGE_BLOCK)));
}

/// Unless its threads are counted for it, candle counts the cores anew for each product. It also
/// splits ops that are too small to gain by that, among cores that our own threads are using.
///
/// This is for the start of a program that is ours, since the variable is also rayon's.
#[expect(unsafe_code, reason = "the environment is the only way to tell candle")]
pub(crate) fn keep_candle_on_one_thread() {
    const THREADS: &str = "RAYON_NUM_THREADS";
    let is_only_thread = || std::fs::read_dir("/proc/self/task").is_ok_and(|threads| threads.count() == 1);
    if std::env::var_os(THREADS).is_none() && (cfg!(windows) || is_only_thread()) {
        // SAFETY: Windows locks the environment, and elsewhere there is no other thread to be reading it.
        unsafe { std::env::set_var(THREADS, "1") };
    }
}
