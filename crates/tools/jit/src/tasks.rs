//! The threads that run a module's tasks, from one stack of launches.
//!
//! A thread that waits in `sync` runs its own group's tasks meanwhile, so nested launches cannot deadlock. Threads start
//! at a launch, and end when they have been idle for a second or when the pool is dropped.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

const STACK_BYTES: usize = 64 << 20;
const BATCHES_PER_THREAD: u32 = 8;
const IDLE_TIME: Duration = Duration::from_secs(1);

/// Runs some of a launch's tasks. It takes the thread's index, which is 0 only for a thread that is not the pool's.
pub type Work = Arc<dyn Fn(Range<u32>, u32) + Send + Sync>;

/// Counts the tasks that one `sync` waits for. It changes only under the pool's lock.
pub type Unfinished = Arc<AtomicU64>;

struct Launch {
    work: Work,
    waiting: Range<u32>,
    group: Unfinished,
}

#[derive(Default)]
struct Worker {
    thread: Option<JoinHandle<()>>,
    is_working: bool,
}

#[derive(Default)]
struct State {
    launches: Vec<Launch>,
    workers: Vec<Worker>,
    is_closing: bool,
}

struct Shared {
    state: Mutex<State>,
    has_launches: Condvar,
    has_finished: Condvar,
    thread_count: u32,
}

/// A child of `fork` has none of its parent's threads, so it goes on to a pool of its own.
struct Generation {
    process: u32,
    shared: Arc<Shared>,
    next: Pool,
}

#[derive(Default)]
pub struct Pool(OnceLock<Box<Generation>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs some tasks of the launch at `index`, without the lock.
    fn run_batch<'a>(&'a self, mut state: MutexGuard<'a, State>, index: usize, thread: u32) -> MutexGuard<'a, State> {
        let Launch { work, waiting, group } = &mut state.launches[index];
        let count = (waiting.end - waiting.start).div_ceil(self.thread_count * BATCHES_PER_THREAD);
        let (batch, work, group) = (waiting.start..waiting.start + count, Arc::clone(work), Arc::clone(group));
        waiting.start = batch.end;
        if waiting.start == waiting.end {
            state.launches.remove(index);
        }
        drop(state);
        work(batch, thread);
        let state = self.lock();
        if group.fetch_sub(count.into(), Ordering::Relaxed) == u64::from(count) {
            self.has_finished.notify_all();
        }
        state
    }

    fn serve(&self, worker: usize) {
        let mut state = self.lock();
        loop {
            if let Some(last) = state.launches.len().checked_sub(1) {
                state = self.run_batch(state, last, worker as u32 + 1);
                continue;
            }
            let is_idle = |state: &mut State| state.launches.is_empty() && !state.is_closing;
            state = self
                .has_launches
                .wait_timeout_while(state, IDLE_TIME, is_idle)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
            if state.launches.is_empty() {
                state.workers[worker].is_working = false;
                return;
            }
        }
    }
}

impl Pool {
    fn shared(&self) -> &Arc<Shared> {
        let generation = self.0.get_or_init(|| {
            let thread_count = thread::available_parallelism().map_or(1, |count| count.get() as u32);
            let state = State { workers: (1..thread_count).map(|_| Worker::default()).collect(), ..State::default() };
            let (has_launches, has_finished) = Default::default();
            let shared = Arc::new(Shared { state: Mutex::new(state), has_launches, has_finished, thread_count });
            Box::new(Generation { process: std::process::id(), shared, next: Pool::default() })
        });
        if generation.process == std::process::id() { &generation.shared } else { generation.next.shared() }
    }

    /// `work` takes the count of threads, and gives what runs the tasks.
    pub fn launch(&self, group: &Unfinished, count: u32, work: impl FnOnce(u32) -> Work) {
        let shared = self.shared();
        let launch = Launch { work: work(shared.thread_count), waiting: 0..count, group: Arc::clone(group) };
        let mut state = shared.lock();
        group.fetch_add(count.into(), Ordering::Relaxed);
        state.launches.push(launch);
        let resting = state.workers.iter_mut().enumerate().filter(|(_, worker)| !worker.is_working);
        for (index, worker) in resting.take(count as usize) {
            let shared = Arc::clone(shared);
            // With no more threads to be had, those that wait in `sync` do the work.
            worker.thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || shared.serve(index)).ok();
            worker.is_working = worker.thread.is_some();
        }
        drop(state);
        if count == 1 { shared.has_launches.notify_one() } else { shared.has_launches.notify_all() }
    }

    pub fn wait(&self, group: &Unfinished, thread: u32) {
        let shared = self.shared();
        let mut state = shared.lock();
        while group.load(Ordering::Relaxed) != 0 {
            state = match state.launches.iter().rposition(|launch| Arc::ptr_eq(&launch.group, group)) {
                Some(index) => shared.run_batch(state, index, thread),
                None => shared.has_finished.wait(state).unwrap_or_else(PoisonError::into_inner),
            };
        }
    }
}

impl Drop for Generation {
    fn drop(&mut self) {
        if self.process != std::process::id() {
            // Its lock may be held, and its threads cannot be joined or detached.
            return std::mem::forget(Arc::clone(&self.shared));
        }
        let mut state = self.shared.lock();
        state.is_closing = true;
        let threads: Vec<_> = state.workers.iter_mut().filter_map(|worker| worker.thread.take()).collect();
        drop(state);
        self.shared.has_launches.notify_all();
        threads.into_iter().for_each(|thread| drop(thread.join()));
    }
}
