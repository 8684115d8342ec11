//! Seeded loops over 8-bit counters, where every wrap is near. Each runs natively after `-O2`, beside a model in Rust.
//!
//! The model also says which inputs make the loop undefined or endless. `LANEWRIGHT_SEEDS` asks for more seeds.

use crate::support::{Outcome, Random, Run, Scratch, requested_seeds};
use lanewright::ir::IntPred;
use libtest_mimic::Trial;
use std::fmt::Write;

const LOOPS: usize = 150;
const CALLS: usize = 300;
const EDGES: [i8; 14] = [0, 1, 2, 3, 7, 40, 100, 126, 127, -128, -127, -40, -2, -1];
const STEPS: [i8; 10] = [1, 1, 1, -1, -1, 2, 3, 4, -2, -5];
/// An index of either sign stays inside.
const CELLS: usize = 1024;
const MIDDLE: usize = 384;
const CHECK_FAILED: u32 = 1 << 20;

pub fn trials() -> Vec<Trial> {
    requested_seeds()
        .unwrap_or(1..3)
        .map(|seed| Trial::test(format!("counted-loops/{seed}"), move || compare(seed)))
        .collect()
}

/// An argument, or a constant.
#[derive(Clone, Copy)]
enum Operand {
    Argument(usize),
    Constant(i8),
}

impl Operand {
    fn value(self, arguments: [i8; 3]) -> i8 {
        match self {
            Operand::Argument(index) => arguments[index],
            Operand::Constant(constant) => constant,
        }
    }
}

impl std::fmt::Display for Operand {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Operand::Argument(index) => write!(f, "%a{index}"),
            Operand::Constant(constant) => write!(f, "{constant}"),
        }
    }
}

#[derive(Clone, Copy)]
enum Work {
    AddConstant,
    AddCounter,
    Fill,
    /// Reads this many cells from the one that it writes.
    Shift(isize),
}

struct Loop {
    guards: Vec<(IntPred, Operand, Operand)>,
    start: Operand,
    step: Operand,
    flags: &'static str,
    /// It goes on while `counter pred bound`.
    test: (IntPred, Operand),
    /// What the bound gains in each round, with the flags of that sum.
    approach: (i8, &'static str),
    tests_next: bool,
    /// It fails unless `counter + offset pred bound`.
    check: Option<(i8, IntPred, Operand)>,
    is_signed: bool,
    work: Work,
}

fn pick<T: Copy>(random: &mut Random, items: &[T]) -> T {
    items[random.below(items.len())]
}

fn holds(pred: IntPred, left: i8, right: i8) -> bool {
    pred.holds(left.cast_unsigned().into(), right.cast_unsigned().into(), 8)
}

fn wraps(flags: &str, value: i8, step: i8) -> bool {
    (flags.contains("nsw") && value.checked_add(step).is_none())
        || (flags.contains("nuw") && value.cast_unsigned().checked_add(step.cast_unsigned()).is_none())
}

impl Loop {
    fn new(r: &mut Random) -> Loop {
        let operand = |r: &mut Random, index| {
            if r.below(3) == 0 { Operand::Constant(pick(r, &EDGES)) } else { Operand::Argument(index) }
        };
        let (start, bound, limit, step) = (operand(r, 0), operand(r, 1), operand(r, 2), pick(r, &STEPS));
        let towards = if step > 0 {
            [IntPred::Ult, IntPred::Slt, IntPred::Ule, IntPred::Sle]
        } else {
            [IntPred::Ugt, IntPred::Sgt, IntPred::Uge, IntPred::Sge]
        };
        let pred = |r: &mut Random| if r.below(4) == 0 { pick(r, IntPred::ALL) } else { pick(r, &towards) };
        let test = if r.below(4) == 0 { IntPred::Ne } else { pred(r) };
        let guards = [(if r.below(2) == 0 { test } else { pred(r) }, start, bound), (pred(r), bound, limit)];
        Loop {
            guards: guards.into_iter().filter(|_| r.below(3) != 0).collect(),
            start,
            step: if r.below(10) == 0 { Operand::Argument(2) } else { Operand::Constant(step) },
            flags: pick(r, &["", "", "nsw", "nuw", "nuw nsw"]),
            test: (test, bound),
            approach: (-step.signum() * pick(r, &[0, 0, 0, 0, 0, 0, 1, 1, 3, -1]), pick(r, &["", "nsw", "nuw"])),
            tests_next: r.below(4) != 0,
            check: (r.below(2) == 0).then(|| (pick(r, &[0, 0, 1, -1, 3]), pred(r), pick(r, &[bound, limit]))),
            is_signed: r.below(2) == 0,
            work: pick(
                r,
                &[
                    Work::AddConstant,
                    Work::AddCounter,
                    Work::Fill,
                    Work::Shift(0),
                    Work::Shift(1),
                    Work::Shift(-3),
                    Work::Shift(-40),
                ],
            ),
        }
    }

    fn write(&self, out: &mut String, name: usize) -> std::fmt::Result {
        let Loop { start, step, flags, test: (pred, bound), .. } = self;
        writeln!(out, "define i32 @f{name}(i8 %a0, i8 %a1, i8 %a2, ptr %cells) {{\nentry:\n br label %g0")?;
        for (index, (pred, left, right)) in self.guards.iter().enumerate() {
            let next = index + 1;
            writeln!(
                out,
                "g{index}:\n %t{index} = icmp {} i8 {left}, {right}\n br i1 %t{index}, label %g{next}, label %none",
                pred.keyword()
            )?;
        }
        let before = self.guards.len();
        writeln!(out, "g{before}:\n br label %loop\nloop:\n %i = phi i8 [{start}, %g{before}], [%next, %body]")?;
        writeln!(out, " %sum = phi i32 [5, %g{before}], [%new, %body]")?;
        writeln!(out, " %bound = phi i8 [{bound}, %g{before}], [%next_bound, %body]")?;
        match self.check {
            Some((offset, pred, limit)) => {
                writeln!(out, " %at = add i8 %i, {offset}\n %ok = icmp {} i8 %at, {limit}", pred.keyword())?
            }
            None => writeln!(out, " %ok = or i1 true, true")?,
        }
        let extend = if self.is_signed { "sext" } else { "zext" };
        writeln!(
            out,
            " br i1 %ok, label %body, label %failed\nbody:\n %wide = {extend} i8 %i to i64\n %term = {extend} i8 %i to i32"
        )?;
        writeln!(out, " %to = getelementptr i32, ptr %cells, i64 %wide")?;
        match self.work {
            Work::AddConstant => writeln!(out, " %new = add i32 %sum, 3")?,
            Work::AddCounter => writeln!(out, " %new = add i32 %sum, %term")?,
            Work::Fill => writeln!(out, " store i32 0, ptr %to\n %new = add i32 %sum, 0")?,
            Work::Shift(by) => {
                writeln!(out, " %from = getelementptr i32, ptr %to, i64 {by}\n %cell = load i32, ptr %from")?;
                writeln!(out, " %more = add i32 %cell, %term\n store i32 %more, ptr %to\n %new = add i32 %sum, %cell")?
            }
        }
        let tested = if self.tests_next { "%next, %next_bound" } else { "%i, %bound" };
        writeln!(out, " %next_bound = add {} i8 %bound, {}", self.approach.1, self.approach.0)?;
        writeln!(out, " %next = add {flags} i8 %i, {step}\n %stays = icmp {} i8 {tested}", pred.keyword())?;
        writeln!(
            out,
            " br i1 %stays, label %loop, label %done\ndone:\n %result = xor i32 %new, %term\n ret i32 %result"
        )?;
        writeln!(out, "failed:\n ret i32 {CHECK_FAILED}\nnone:\n ret i32 0\n}}")
    }

    fn model(&self, arguments: [i8; 3], cells: &mut [u32]) -> Option<u32> {
        let value = |operand: Operand| operand.value(arguments);
        if !self.guards.iter().all(|&(pred, left, right)| holds(pred, value(left), value(right))) {
            return Some(0);
        }
        let (mut counter, step, mut sum) = (value(self.start), value(self.step), 5u32);
        let (mut bound, (approach, bound_flags)) = (value(self.test.1), self.approach);
        for _ in 0..=u8::MAX {
            if self.check.is_some_and(|(offset, pred, limit)| !holds(pred, counter.wrapping_add(offset), value(limit)))
            {
                return Some(CHECK_FAILED);
            }
            let index = if self.is_signed { isize::from(counter) } else { isize::from(counter.cast_unsigned()) };
            let (to, term) = (MIDDLE.wrapping_add_signed(index), index as u32);
            sum = sum.wrapping_add(match self.work {
                Work::AddConstant => 3,
                Work::AddCounter => term,
                Work::Fill => {
                    cells[to] = 0;
                    0
                }
                Work::Shift(by) => {
                    let cell = cells[to.wrapping_add_signed(by)];
                    cells[to] = cell.wrapping_add(term);
                    cell
                }
            });
            let is_poison = wraps(self.flags, counter, step) || wraps(bound_flags, bound, approach);
            let next = (counter.wrapping_add(step), bound.wrapping_add(approach));
            let tested = if self.tests_next { next } else { (counter, bound) };
            let stays = holds(self.test.0, tested.0, tested.1);
            match (is_poison && (self.tests_next || stays), stays) {
                (true, _) => return None,
                (false, false) => return Some(sum ^ term),
                (false, true) => (counter, bound) = next,
            }
        }
        None
    }
}

fn compare(seed: u64) -> Outcome {
    let (scratch, mut random, mut text) = (Scratch::new(), Random(seed), String::new());
    let loops: Vec<Loop> = (0..LOOPS).map(|_| Loop::new(&mut random)).collect();
    loops.iter().enumerate().try_for_each(|(name, each)| each.write(&mut text, name))?;
    scratch.write("loops.ll", text);
    scratch.command("lanewright loops.ll -O2 --pic -o loops.o").succeeds()?;
    scratch.command("cc -shared loops.o -o loops.so").succeeds()?;
    // SAFETY: the library has no initializers.
    let library = unsafe { libloading::Library::new(scratch.path("loops.so")) }?;
    let initial: Vec<u32> = (0..CELLS as u32).map(|cell| cell * cell + 1).collect();
    for (name, each) in loops.iter().enumerate() {
        // SAFETY: this is the signature that `write` gives each function.
        let function =
            unsafe { library.get::<extern "C" fn(i8, i8, i8, *mut u32) -> u32>(format!("f{name}").as_bytes()) }?;
        for _ in 0..CALLS {
            let (arguments, mut expected, mut cells) =
                ([(); 3].map(|()| pick(&mut random, &EDGES)), initial.clone(), initial.clone());
            let Some(result) = each.model(arguments, &mut expected) else { continue };
            if function(arguments[0], arguments[1], arguments[2], cells.as_mut_ptr().wrapping_add(MIDDLE)) != result
                || cells != expected
            {
                let mut source = String::new();
                each.write(&mut source, name)?;
                return Err(format!("wrong for {arguments:?}, where it should give {result}:\n{source}").into());
            }
        }
    }
    Ok(())
}
