//! Tasks, and races between them. A task runs to its end when it is launched. It then counts as running in parallel
//! with all that follows, until its launcher syncs: Feng and Leiserson's SP-bags. An atomic access races only with
//! a plain write, and orders nothing.
//!
//! Two tasks on one thread never run at once. A program can rely on that only through `threadIndex`, so it is granted
//! only to tasks that read it.

use crate::access::Intent;
use crate::code::Cell;
use crate::machine::{Machine, Run, fail};
use crate::memory::{Region, split};
use lanewright_ir::Value;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// What the program sees as `threadCount` and as the number of cores.
pub const THREADS: u32 = 4;

/// The task that last wrote a byte, one that read it, and one that used it atomically. Task 0 is the program itself.
#[derive(Clone, Copy, Default)]
struct Uses {
    writer: u32,
    reader: u32,
    atomic: u32,
}

#[derive(Default)]
pub struct History(Vec<Uses>);

struct Task {
    group: usize,
    index: u32,
    /// None unless it reads `threadIndex`.
    thread: Option<u8>,
    is_running: bool,
}

/// The tasks behind one handle.
struct Group {
    launcher: u32,
    is_synced: bool,
    arguments: Vec<usize>,
}

pub struct Tasks {
    tasks: Vec<Task>,
    groups: Vec<Group>,
    by_handle: FxHashMap<u64, usize>,
    current: u32,
}

impl Default for Tasks {
    fn default() -> Tasks {
        let program = Task { group: 0, index: 0, thread: None, is_running: true };
        Tasks { tasks: vec![program], groups: Vec::new(), by_handle: FxHashMap::default(), current: 0 }
    }
}

impl Tasks {
    #[inline(always)]
    pub fn may_race(&self) -> bool {
        !self.by_handle.is_empty()
    }

    pub fn has_launched(&self) -> bool {
        !self.groups.is_empty()
    }

    fn is_parallel(&self, mut task: u32) -> bool {
        while !self.tasks[task as usize].is_running {
            let group = &self.groups[self.tasks[task as usize].group];
            if !group.is_synced {
                return true;
            }
            task = group.launcher;
        }
        false
    }

    /// Whether an earlier access by `task` may be at the same time as one by the current task.
    fn may_overlap(&self, task: u32) -> bool {
        let thread = |task: u32| self.tasks[task as usize].thread;
        self.is_parallel(task) && (thread(task).is_none() || thread(task) != thread(self.current))
    }

    /// An earlier access of a byte that races with one now, and what it did.
    fn rival(&self, uses: &Uses, intent: Intent) -> Option<(u32, &'static str)> {
        let earlier = [(uses.writer, "wrote"), (uses.reader, "read"), (uses.atomic, "used atomically")];
        let rivals = if intent == Intent::Write { &earlier[..] } else { &earlier[..1] };
        rivals.iter().copied().find(|&(task, _)| self.may_overlap(task))
    }

    fn describe(&self, verb: &str, (task, past): (u32, &str)) -> String {
        let name = |task: u32| match task {
            0 => "the launcher".to_owned(),
            _ => format!("task {}", self.tasks[task as usize].index),
        };
        format!("{} {verb} what {} {past}, with no sync between", name(self.current), name(task))
    }

    /// Records an access. If it races, gives the first such byte and says with what.
    pub fn touch(
        &self,
        history: &mut History,
        size: usize,
        bytes: Range<usize>,
        intent: Intent,
    ) -> Option<(usize, String)> {
        if self.current == 0 && history.0.is_empty() {
            return None;
        }
        history.0.resize(size, Uses::default());
        let mut race = None;
        for (offset, uses) in history.0[bytes].iter_mut().enumerate() {
            race = race.or_else(|| self.rival(uses, intent).map(|rival| (offset, rival)));
            match intent {
                Intent::Write => uses.writer = self.current,
                Intent::Read if !self.is_parallel(uses.reader) => uses.reader = self.current,
                Intent::Atomic if !self.is_parallel(uses.atomic) => uses.atomic = self.current,
                _ => {}
            }
        }
        let verb = match intent {
            Intent::Write => "writes",
            Intent::Read => "reads",
            Intent::Atomic => "uses atomically",
        };
        race.map(|(offset, rival)| (offset, self.describe(verb, rival)))
    }

    /// Says with what the end of a block races, if it does.
    pub fn last_use(&self, history: &History, verb: &str) -> Option<String> {
        history.0.iter().find_map(|uses| self.rival(uses, Intent::Write)).map(|rival| self.describe(verb, rival))
    }
}

impl Machine<'_, '_> {
    /// The group of the handle in `slot`, which gets one if it is null.
    fn group(&mut self, slot: Cell) -> Run<usize> {
        let handle = self.read_word(slot)?;
        if let Some(&group) = self.tasks.by_handle.get(&handle) {
            return Ok(group);
        }
        self.tasks.groups.push(Group { launcher: self.tasks.current, is_synced: false, arguments: Vec::new() });
        let count = self.tasks.groups.len();
        self.tasks.by_handle.insert(count as u64, count - 1);
        self.write_bytes(slot, &(count as u64).to_le_bytes()).map(|()| count - 1)
    }

    pub fn task_allocate(&mut self, slot: Cell, size: u64) -> Run<u64> {
        let (group, origin) = (self.group(slot)?, self.origin_here("the arguments of a task"));
        let address = self.allocate(Region::Stack, size, origin)?;
        self.tasks.groups[group].arguments.push(split(address).0);
        Ok(address)
    }

    pub fn launch(&mut self, slot: Cell, function: u64, data: u64, counts: [i32; 3]) -> Run {
        let (group, launcher) = (self.group(slot)?, self.tasks.current);
        let [x, y, z] = counts.map(|count| count.max(0) as u64);
        let Some(total) = (x * y).checked_mul(z).filter(|&total| total <= 1 << 26) else {
            return fail("the launch has more than the limit of 67108864 tasks");
        };
        let body = self.functions[self.function_at(function)?].body;
        let reads_thread = body.is_some_and(|body| body.argument_count() > 1 && !body.is_unused(Value::argument(1)));
        for index in 0..total {
            // The shift from one round to the next puts tasks at every small distance on different threads somewhere.
            let number = self.tasks.tasks.len() as u32 - 1;
            let thread = (number + number / THREADS + number / (THREADS * THREADS)) % THREADS;
            self.tasks.current = self.tasks.tasks.len() as u32;
            self.tasks.tasks.push(Task {
                group,
                index: index as u32,
                thread: reads_thread.then_some(thread as u8),
                is_running: true,
            });
            let [i, j, k] = [index % x, index / x % y, index / (x * y)];
            self.call_back(function, &[data, thread.into(), THREADS.into(), index, total, i, j, k, x, y, z])?;
            self.tasks.tasks[self.tasks.current as usize].is_running = false;
        }
        self.tasks.current = launcher;
        Ok(())
    }

    pub fn sync(&mut self, handle: u64) {
        if let Some(group) = self.tasks.by_handle.remove(&handle) {
            let group = &mut self.tasks.groups[group];
            group.is_synced = true;
            std::mem::take(&mut group.arguments).into_iter().for_each(|block| self.memory.release(block, 0));
        }
    }
}
