//! The heap, leaving the program, non-local jumps, variadic arguments and tasks.

use super::{Arguments, Table};
use crate::code::{Cell, Step};
use crate::finding::Kind;
use crate::machine::{Machine, Run, Stop, fail};
use crate::memory::{Region, split};
use crate::race::THREADS;
use lanewright_cpu::{Arch, Os, Triple};

const ENOMEM: u64 = 12;

#[rustfmt::skip]
pub const TABLE: Table = &[
    ("malloc _Znwm _Znam _ZnwmSt11align_val_t _ZnamSt11align_val_t _aligned_malloc __rust_alloc", |m, a| {
        Ok(m.malloc(a, 0))
    }),
    ("aligned_alloc memalign", |m, a| Ok(m.malloc(a, 1))),
    ("posix_memalign", |m, a| match m.malloc(a, 2) {
        0 => Ok(ENOMEM),
        address => m.write_bytes(a.cell(0), &address.to_le_bytes()).map(|()| 0),
    }),
    ("calloc", calloc),
    ("realloc", realloc),
    ("free _aligned_free _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm _ZdlPvSt11align_val_t _ZdlPvmSt11align_val_t", free),
    ("exit _exit _Exit", |m, a| Err(Stop::Exit(m.deciding(a, 0) as u8))),
    ("abort", |_, _| fail("the program aborts")),
    ("__assert_fail", |m, a| fail(format!("the assertion `{}` fails", m.read_string(a.cell(0))?.escape_ascii()))),
    (super::ASSERTION_FAILURE, |m, a| Err(Stop::Assertion(String::from_utf8_lossy(&m.read_string(a.cell(0))?).into()))),
    ("atexit __cxa_atexit", |m, a| { m.exit_handlers.push((a.word(0), a.word(1))); Ok(0) }),
    ("__cxa_guard_acquire", |m, a| Ok((m.read_word(a.cell(0))? & 1) ^ 1)),
    ("__cxa_guard_release", |m, a| m.write_bytes(a.cell(0), &[1]).map(|()| 0)),
    ("setjmp _setjmp __sigsetjmp", setjmp),
    ("longjmp _longjmp siglongjmp __longjmp_chk", longjmp),
    ("qsort", qsort),
    ("abs", |_, a| Ok(a.int(0).unsigned_abs().into())),
    ("labs llabs", |_, a| Ok((a.word(0) as i64).unsigned_abs())),
    ("srand srandom", |m, a| { m.libc.random = a.word(0); Ok(0) }),
    ("rand random", |m, _| {
        m.libc.random = m.libc.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        Ok(m.libc.random >> 33)
    }),
    // Time is a counter and the environment is empty, so that every run is the same.
    ("clock", |m, _| { m.libc.ticks += 1; Ok(m.libc.ticks) }),
    ("time", |m, a| if a.word(0) == 0 { Ok(0) } else { m.write_bytes(a.cell(0), &[0; 8]).map(|()| 0) }),
    ("clock_gettime", |m, a| m.write_bytes(a.cell(1), &[0; 16]).map(|()| 0)),
    ("gettimeofday", |m, a| m.write_bytes(a.cell(0), &[0; 16]).map(|()| 0)),
    ("getenv", |_, _| Ok(0)),
    ("sysconf", |_, a| {
        if matches!(a.int(0), 83 | 84) { Ok(THREADS.into()) } else { fail("`sysconf` knows only the number of CPUs") }
    }),
    ("__errno_location", |m, _| m.library_data("errno", |_| Ok(vec![0; 4]))),
    ("llvm.stacksave", |m, _| Ok(m.locals.len() as u64)),
    ("llvm.stackrestore", |m, a| {
        let own = m.frames.last().map_or(0, |frame| frame.first_local);
        m.release_locals(own.max(a.word(0) as usize));
        Ok(0)
    }),
    ("llvm.threadlocal.address llvm.expect.with.probability llvm.launder.invariant.group", |_, a| Ok(a.word(0))),
    ("llvm.invariant.start llvm.invariant.end llvm.donothing llvm.sideeffect", |_, _| Ok(0)),
    // Subnormals are never flushed.
    ("llvm.x86.sse.stmxcsr llvm.x86.sse.ldmxcsr", |_, _| Ok(0)),
    // The second result, which says whether a number came, is 0.
    ("llvm.x86.rdrand", |_, _| Ok(0)),
    ("llvm.va_start", va_start),
    ("llvm.va_copy", |m, a| m.copy(a.cell(0), a.cell(1), m.list_layout().0.len() as u64).map(|()| 0)),
    ("ISPCAlloc", |m, a| m.task_allocate(a.cell(0), a.word(1))),
    ("ISPCLaunch", |m, a| m.launch(a.cell(0), a.word(1), a.word(2), [3, 4, 5].map(|index| a.int(index))).map(|()| 0)),
    ("ISPCSync", |m, a| { m.sync(a.word(0)); Ok(0) }),
];

impl Machine<'_, '_> {
    fn malloc(&mut self, arguments: Arguments, size_index: usize) -> u64 {
        let size = self.deciding(arguments, size_index);
        self.heap_block(size)
    }

    /// Null past the limit on memory.
    pub(super) fn heap_block(&mut self, size: u64) -> u64 {
        let origin = self.origin_here("a heap block, allocated");
        let address = self.memory.allocate(Region::Heap, size, origin);
        address.inspect(|&address| self.memory.blocks[split(address).0].lane = self.calling_lane).unwrap_or(0)
    }

    /// The block of a pointer that may be freed. Any other but null is a finding.
    fn freeable(&mut self, arguments: Arguments) -> Option<usize> {
        let (pointer, blame) = (arguments.cell(0), arguments.blame(0));
        let (index, offset) = split(pointer.bits);
        match self.memory.blocks.get(index).map(|block| (block.region, block.is_dead, block.origin, block.release)) {
            _ if pointer.undefined != 0 => {
                self.report_undefined(Kind::UninitialisedAddress, "the pointer to free is undefined", pointer, blame)
            }
            _ if pointer.bits == 0 => {}
            Some((Region::Heap, false, ..)) if offset == 0 => return Some(index),
            Some((Region::Heap, true, origin, release)) => {
                self.report(
                    Kind::DoubleFree,
                    blame,
                    |_| "a block is freed again".into(),
                    &[("the block is", origin), ("it was freed by", release)],
                );
            }
            block => {
                let message = |_: &Self| "the pointer to free is not the start of a heap block".into();
                self.report(Kind::InvalidFree, blame, message, &[("it points into", block.map_or(0, |block| block.2))]);
            }
        }
        None
    }

    /// A `va_list` whose registers are all used up, and the offset in it of the pointer to the other arguments.
    pub(super) fn list_layout(&self) -> (Vec<u8>, usize) {
        let Triple { arch, os, .. } = Triple::parse(&self.module.triple);
        match if self.module.triple.is_empty() { Arch::X86_64 } else { arch } {
            Arch::X86_64 if os != Os::Windows => {
                ([&48u32.to_le_bytes()[..], &304u32.to_le_bytes(), &[0; 16]].concat(), 8)
            }
            Arch::Aarch64 if !matches!(os, Os::Windows | Os::Apple) => (vec![0; 32], 0),
            _ => (vec![0; 8], 0),
        }
    }
}

fn va_start(machine: &mut Machine, arguments: Arguments) -> Run<u64> {
    let (mut list, offset) = machine.list_layout();
    list[offset..][..8].copy_from_slice(&machine.frames.last().map_or(0, |frame| frame.variadic).to_le_bytes());
    machine.write_bytes(arguments.cell(0), &list).map(|()| 0)
}

fn calloc(machine: &mut Machine, arguments: Arguments) -> Run<u64> {
    let size = machine.deciding(arguments, 0).saturating_mul(machine.deciding(arguments, 1));
    let address = machine.heap_block(size);
    machine.fill(Cell::of(address), Cell::of(0), if address == 0 { 0 } else { size }).map(|()| address)
}

fn free(machine: &mut Machine, arguments: Arguments) -> Run<u64> {
    if let Some(block) = machine.freeable(arguments) {
        machine.check_last_use(block, "frees", arguments.blame(0));
        let release = machine.origin_here("a call");
        machine.memory.release(block, release);
    }
    Ok(0)
}

fn realloc(machine: &mut Machine, arguments: Arguments) -> Run<u64> {
    let (old, size) = (machine.freeable(arguments), machine.deciding(arguments, 1));
    let address = if size == 0 && old.is_some() { 0 } else { machine.heap_block(size) };
    if let Some(old) = old.filter(|_| address != 0 || size == 0) {
        machine.copy(Cell::of(address), arguments.cell(0), size.min(machine.memory.blocks[old].size))?;
        free(machine, arguments)?;
    }
    Ok(address)
}

fn setjmp(machine: &mut Machine, arguments: Arguments) -> Run<u64> {
    let Some(frame) = machine.frames.last() else { return Ok(0) };
    let state = [machine.frames.len() as u64, frame.serial, frame.next as u64];
    machine.write_bytes(arguments.cell(0), state.map(u64::to_le_bytes).as_flattened()).map(|()| 0)
}

fn longjmp(machine: &mut Machine, arguments: Arguments) -> Run<u64> {
    let mut word = |index: u64| machine.read_word(Cell::of(arguments.word(0).wrapping_add(8 * index)));
    let (depth, serial, next) = (word(0)? as usize, word(1)?, word(2)? as usize);
    let is_reachable = Some(&depth) > machine.floors.last();
    let frame = machine.frames.get_mut(depth.wrapping_sub(1)).filter(|frame| frame.serial == serial && is_reachable);
    let call = frame.as_ref().and_then(|frame| frame.code.steps.get(next.wrapping_sub(1)));
    let (Some(Step::Call(call)), Some(base)) = (call, frame.as_ref().map(|frame| frame.base)) else {
        return fail("`longjmp` goes to a function that has returned, or out of a callback");
    };
    machine.registers[base..][call.out.range()].fill(Cell::of(arguments.word(1).max(1)));
    machine.frames[depth - 1].next = next;
    machine.release_locals(machine.frames.get(depth).map_or(usize::MAX, |callee| callee.first_local));
    machine.frames.truncate(depth);
    Ok(0)
}

/// A merge sort of the indices, which no comparison can lead astray.
fn qsort(machine: &mut Machine, arguments: Arguments) -> Run<u64> {
    let [base, count, size, compare] = [0, 1, 2, 3].map(|index| arguments.word(index));
    let total = count.saturating_mul(size);
    if machine.resolve_for_call(arguments.cell(0), total, crate::access::Intent::Write)?.is_none() {
        return Ok(0);
    }
    let mut order: Vec<u64> = (0..count).map(|index| base + index * size).collect();
    for width in (0..).map(|power| 1usize << power).take_while(|&width| (width as u64) < count) {
        for run in order.chunks_mut(2 * width).filter(|run| run.len() > width) {
            let (copy, mut left, mut right) = (run.to_vec(), 0, width);
            for slot in run {
                let takes_right = left == width
                    || (right < copy.len() && machine.call_back(compare, &[copy[left], copy[right]])?.bits as i32 > 0);
                let taken = if takes_right { &mut right } else { &mut left };
                (*slot, *taken) = (copy[*taken], *taken + 1);
            }
        }
    }
    let scratch = machine.allocate(Region::Stack, total, 0)?;
    (0..)
        .zip(order)
        .try_for_each(|(index, from)| machine.copy(Cell::of(scratch + index * size), Cell::of(from), size))?;
    machine.copy(arguments.cell(0), Cell::of(scratch), total)?;
    machine.memory.release(split(scratch).0, 0);
    Ok(0)
}
