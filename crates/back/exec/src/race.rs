//! Tasks, and races between them. A task runs to its end when it is launched. It then counts as running in parallel
//! with all that follows, until its launcher syncs: Feng and Leiserson's SP-bags. Atomic accesses take no part, and
//! order nothing.

use crate::code::Cell;
use crate::machine::{Machine, Run, fail};
use crate::memory::{Region, split};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// For each byte, the task that last wrote it and one that read it. Task 0 is the program itself.
#[derive(Default)]
pub struct History(Vec<[u32; 2]>);

struct Task {
    group: usize,
    index: u32,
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
        let program = Task { group: 0, index: 0, is_running: true };
        Tasks { tasks: vec![program], groups: Vec::new(), by_handle: FxHashMap::default(), current: 0 }
    }
}

impl Tasks {
    #[inline(always)]
    pub fn may_race(&self) -> bool {
        !self.by_handle.is_empty()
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

    /// Records an access. If it races, gives the first such byte and says with what.
    pub fn touch(
        &self,
        history: &mut History,
        size: usize,
        bytes: Range<usize>,
        is_write: bool,
    ) -> Option<(usize, String)> {
        if self.current == 0 && history.0.is_empty() {
            return None;
        }
        history.0.resize(size, [0; 2]);
        let mut race = None;
        for (offset, [writer, reader]) in history.0[bytes].iter_mut().enumerate() {
            let has_parallel_reader = self.is_parallel(*reader);
            let other = match self.is_parallel(*writer) {
                true => Some((*writer, "wrote")),
                false => (is_write && has_parallel_reader).then_some((*reader, "read")),
            };
            race = race.or(other.map(|other| (offset, other)));
            if is_write {
                *writer = self.current;
            } else if !has_parallel_reader {
                *reader = self.current;
            }
        }
        let name = |task: u32| match task {
            0 => "the launcher".to_owned(),
            _ => format!("task {}", self.tasks[task as usize].index),
        };
        let verb = if is_write { "writes" } else { "reads" };
        race.map(|(offset, (task, past))| {
            (offset, format!("{} {verb} what {} {past}, with no sync between", name(self.current), name(task)))
        })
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
        for index in 0..total {
            self.tasks.current = self.tasks.tasks.len() as u32;
            self.tasks.tasks.push(Task { group, index: index as u32, is_running: true });
            self.call_back(function, &[data, 0, 1, index, total, index % x, index / x % y, index / (x * y), x, y, z])?;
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
