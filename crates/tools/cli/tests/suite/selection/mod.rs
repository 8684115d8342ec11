//! Our code generator against the interpreter: every operation, type and width, on edge values and random ones.
//!
//! The IR is not optimized first, so each selection rule sees just what the case spells.

mod cases;

use crate::support::{Outcome, Random, Run, Scratch};
use cases::{FLOATS, INTEGERS, Subject, bits_of};
use lanewright_ir::Module;
use lanewright_x86::Settings;
use libtest_mimic::Trial;
use std::fmt::Write;

const LANE_COUNTS: [usize; 8] = [0, 2, 3, 4, 8, 16, 32, 64];
/// Unless `LANEWRIGHT_SWEEP` is set, vectors have at most so many bytes, and each type takes its turn with two lengths.
const USUAL_BYTES: usize = 128;
/// The bytes of the largest operand or result.
const SPAN: usize = 512;
/// Each starts one element further into the inputs. Narrow types get more, so that all see many values.
fn rounds(lanes: usize) -> usize {
    (64 / lanes.max(1)).max(2)
}

/// Processors, with what more they are given, that this machine can stand in for.
fn processors() -> Vec<(&'static str, &'static str)> {
    let narrow = r#""prefer-vector-width"="256""#;
    let all = [
        (true, "x86-64", ""),
        (is_x86_feature_detected!("sse4.1"), "penryn", ""),
        (is_x86_feature_detected!("avx"), "corei7-avx", ""),
        (is_x86_feature_detected!("avx2"), "core-avx2", ""),
        (is_x86_feature_detected!("avx512bw"), "skx", ""),
        (is_x86_feature_detected!("avx512bw"), "skx", narrow),
        (is_x86_feature_detected!("avx512bitalg"), "icelake-client", ""),
    ];
    all.into_iter().filter(|row| row.0).map(|row| (row.1, row.2)).collect()
}

/// The bits of an element: an edge of its type, a small number, or anything.
fn sample(element: &str, random: &mut Random) -> u64 {
    let (bits, any) = (bits_of(element), (0..4).fold(0, |any, _| any << 16 | random.below(1 << 16) as u64));
    let (sign, fraction) =
        (1u64 << (bits - 1), [(16, 10), (32, 23), (64, 52)].iter().find(|row| row.0 == bits).map_or(0, |row| row.1));
    let (one, infinity) = ((sign >> 1) - (1 << fraction), sign - (1 << fraction));
    match (FLOATS.contains(&element), random.below(3)) {
        (false, 0) => [0, 1, u64::MAX, sign, sign - 1, sign + 1, u64::MAX >> 32, 1 << 31][random.below(8)],
        (false, 1) => any >> random.below(64),
        (true, 0) => {
            any & sign
                | [0, 1, one, one - (1 << fraction), one + (1 << fraction >> 1), infinity - 1, infinity, sign - 1]
                    [random.below(8)]
        }
        (true, 1) => {
            any & (sign | ((1 << fraction) - 1))
                | (one + ((random.below(if bits == 16 { 15 } else { 66 }) as u64) << fraction))
        }
        _ if any & infinity == infinity => any | 1 << fraction >> 1,
        _ => any,
    }
}

/// A program that prints a hash of each case's results, and the text of each case.
fn program(element: &'static str, lane_counts: &[usize]) -> (String, Vec<String>) {
    let (mut random, bytes) = (Random(bits_of(element) as u64), bits_of(element) / 8);
    let inputs: String = (0..4 * SPAN / bytes)
        .flat_map(|_| sample(element, &mut random).to_le_bytes().into_iter().take(bytes))
        .map(|byte| format!("\\{byte:02x}"))
        .collect();
    let mut text = format!(
        "target triple = \"x86_64-unknown-linux-gnu\"\n@inputs = constant [{} x i8] c\"{inputs}\", align 64\n{DRIVER}",
        4 * SPAN
    );
    let (mut calls, mut texts) = (String::new(), Vec::new());
    for &lanes in lane_counts {
        let subject = Subject { element, lanes };
        text += &subject.callees();
        for case in subject.cases(&mut random) {
            let (number, ty) = (texts.len(), subject.of(element));
            writeln!(
                text,
                "define internal i64 @case{number}(ptr %in, ptr %out) #0 {{\n%word = load i64, ptr %in, align 1"
            )
            .unwrap();
            for (name, offset) in [("a", 0), ("b", SPAN), ("c", 2 * SPAN)] {
                writeln!(
                    text,
                    "%at.{name} = getelementptr i8, ptr %in, i64 {offset}\n%{name} = load {ty}, ptr %at.{name}, align 1"
                )
                .unwrap();
            }
            let size =
                format!("%end = getelementptr {}, ptr null, i64 1\n%bytes = ptrtoint ptr %end to i64", case.result);
            writeln!(text, "{}\nstore {} %r, ptr %out, align 1\n{size}\nret i64 %bytes\n}}", case.text, case.result)
                .unwrap();
            writeln!(calls, "call void @run(ptr @case{number}, i64 {}, i64 {bytes})", rounds(lanes)).unwrap();
            texts.push(case.text);
        }
    }
    (format!("{text}define i32 @main() #0 {{\n{calls}ret i32 0\n}}\n"), texts)
}

const DRIVER: &str = r#"
@format = private constant [6 x i8] c"%llx\0A\00"
declare i32 @printf(ptr, ...)
define internal void @run(ptr %case, i64 %rounds, i64 %step) #0 {
entry:
  %out = alloca [1024 x i8]
  br label %round
round:
  %number = phi i64 [0, %entry], [%next, %summed]
  %before = phi i64 [0, %entry], [%hash, %summed]
  call void @llvm.memset.p0.i64(ptr %out, i8 0, i64 1024, i1 false)
  %offset = mul i64 %number, %step
  %in = getelementptr i8, ptr @inputs, i64 %offset
  %bytes = call i64 %case(ptr %in, ptr %out)
  br label %sum
sum:
  %at = phi i64 [0, %round], [%further, %sum]
  %old = phi i64 [%before, %round], [%hash, %sum]
  %pointer = getelementptr i8, ptr %out, i64 %at
  %word = load i64, ptr %pointer, align 1
  %mixed = xor i64 %old, %word
  %product = mul i64 %mixed, 6364136223846793005
  %hash = call i64 @llvm.fshl.i64(i64 %product, i64 %product, i64 29)
  %further = add i64 %at, 8
  %has_more = icmp ult i64 %further, %bytes
  br i1 %has_more, label %sum, label %summed
summed:
  %next = add i64 %number, 1
  %goes_on = icmp ult i64 %next, %rounds
  br i1 %goes_on, label %round, label %done
done:
  call i32 (ptr, ...) @printf(ptr @format, i64 %hash)
  ret void
}
"#;

fn parse(text: &str, (processor, attributes): (&str, &str)) -> Result<Module, String> {
    let text = format!("{text}attributes #0 = {{ \"target-cpu\"=\"{processor}\" {attributes} }}\n");
    lanewright_text::parse(text.as_bytes()).map(|parsed| parsed.module).map_err(|error| format!("{error:?}"))
}

fn interpret(module: &Module) -> Result<String, String> {
    let (mut output, mut errors, input) = (Vec::new(), Vec::new(), &mut std::io::empty());
    let host = lanewright_exec::Host {
        arguments: Vec::new(),
        input,
        output: &mut output,
        errors: &mut errors,
        limits: Default::default(),
    };
    lanewright_exec::check(module, host).status?;
    if errors.is_empty() {
        Ok(String::from_utf8_lossy(&output).into())
    } else {
        Err(String::from_utf8_lossy(&errors).into())
    }
}

fn compare(element: &'static str, lane_counts: &[usize]) -> Outcome {
    let ((text, cases), scratch) = (program(element, lane_counts), Scratch::new());
    let (expected, mut faults) = (interpret(&parse(&text, ("x86-64", ""))?)?, String::new());
    assert_eq!(expected.lines().count(), cases.len());
    for processor in processors() {
        let module = parse(&text, processor)?;
        // Only the allocation of registers differs.
        for optimizes in [true, false].into_iter().take(if processor.0 == "x86-64" { 2 } else { 1 }) {
            let object = lanewright_x86::object(
                &module,
                Settings { position_independent: true, optimizes, checks_allocation: true },
            );
            scratch.write("cases.o", object.map_err(|cause| format!("{processor:?}: {}", cause.0))?);
            scratch.command("cc cases.o -lm -o cases").succeeds()?;
            let printed = scratch
                .command("./cases")
                .succeeds()
                .map_err(|fault| format!("{processor:?}: {:.200}", fault.message().unwrap_or_default()))?;
            assert_eq!(printed.lines().count(), cases.len());
            for (_, case) in
                printed.lines().zip(expected.lines()).zip(&cases).filter(|pair| pair.0.0 != pair.0.1).take(5)
            {
                writeln!(faults, "{processor:?}, optimizing: {optimizes}: {}", case.replace('\n', "; "))?;
            }
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.into()) }
}

pub fn trials() -> Vec<Trial> {
    let is_full = std::env::var_os("LANEWRIGHT_SWEEP").is_some();
    let trial = |(turn, element): (usize, &'static str)| {
        let widest = (USUAL_BYTES * 8 / bits_of(element)).min(64);
        let mut lane_counts = if is_full { LANE_COUNTS.to_vec() } else { vec![0, LANE_COUNTS[1 + turn % 3], widest] };
        lane_counts.dedup();
        Trial::test(format!("selection/{element}"), move || compare(element, &lane_counts))
    };
    INTEGERS.into_iter().chain(FLOATS).enumerate().map(trial).collect()
}
