//! Living within `ulimit -v`, which counts the addresses that threads reserve and never touch.

/// With room for two deep stacks, libLLVM and a heap.
const BYTES_PER_TARGET: usize = 1 << 30;

#[cfg(target_os = "linux")]
fn limit() -> Option<usize> {
    let mut limits = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the pointer is to a live `rlimit`.
    let is_known = unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limits) } == 0;
    usize::try_from(limits.rlim_cur).ok().filter(|_| is_known && limits.rlim_cur != libc::RLIM_INFINITY)
}

#[cfg(not(target_os = "linux"))]
fn limit() -> Option<usize> {
    None
}

pub(crate) fn targets_at_once() -> usize {
    limit().map_or(usize::MAX, |bytes| (bytes / BYTES_PER_TARGET).max(1))
}

/// Under a limit, stops glibc from reserving 64 MiB for each thread. It holds for the process, so call it from `main`.
pub fn spare_address_space() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if limit().is_some() {
        // SAFETY: `mallopt` takes two integers, and locks what it changes.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    }
}
