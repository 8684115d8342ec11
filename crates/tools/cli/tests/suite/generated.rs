//! Random SPMD programs with divergent control flow, strided and indexed memory, and integers of every width.
//!
//! Each is well defined, and each element of its output depends on no other, so the checksum that it prints is the same
//! in the interpreter, at every optimization level and width, and with ispc.

use crate::support::{Outcome, Random, Run, Scratch};
use libtest_mimic::Trial;

const PROGRAMS_PER_FILE: usize = 25;
const TYPES: [&str; 4] = ["uint8", "uint16", "uint32", "uint64"];

/// `N` elements are computed, and `data` has eight for each. `OPAQUE` is unknown to the optimizer.
const PRELUDE: &str = "
#define N 37
#define SIZE (8 * N + 64)
uniform int OPAQUE = 3;
struct Record { uint32 first, second; uint16 third, fourth; };
static uniform uint8 uint8_in[SIZE], uint8_out[SIZE];
static uniform uint16 uint16_in[SIZE], uint16_out[SIZE];
static uniform uint32 uint32_in[SIZE], uint32_out[SIZE];
static uniform uint64 uint64_in[SIZE], uint64_out[SIZE];
static uniform Record records[SIZE];
static const uniform uint32 small[8] = {3, 1, 4, 15, 92, 65, 35, 89};
static noinline void stir(uint32 &x, uint32 by) { if ((by & 1) != 0) x = x * 3 + by; }
static uint32 climb(uint32 x, uint32 steps) {
    for (uint32 k = 0; k < steps; ++k) { if ((x & 12) == 12) return x; x += small[k]; }
    return x ^ 1;
}
static noinline void reset() {
    uniform uint64 state = 1;
    for (uniform int i = 0; i < SIZE; ++i) {
        state = state * 6364136223846793005ull + 1442695040888963407ull;
        uint8_in[i] = state >> 56; uint16_in[i] = state >> 40; uint32_in[i] = state >> 32; uint64_in[i] = state;
        uint8_out[i] = 1; uint16_out[i] = 2; uint32_out[i] = 3; uint64_out[i] = 4;
        records[i].first = state >> 20; records[i].second = i; records[i].third = state >> 30; records[i].fourth = 9;
    }
}
static noinline void report(uniform int program) {
    uniform uint64 sum = 0;
    for (uniform int i = 0; i < SIZE; ++i) {
        sum = sum * 1000003ull + uint8_out[i] + 3ull * uint16_out[i] + 5ull * uint32_out[i] + 7ull * uint64_out[i];
        sum += records[i].first + 11ull * records[i].second + 13ull * records[i].third + 17ull * records[i].fourth;
    }
    print(\"% %\\n\", program, (uniform uint32)(sum ^ (sum >> 32)));
}
";

struct Generator {
    random: Random,
    /// The counters of the loops around, each from 0 to 3.
    counters: Vec<String>,
    /// Element `i` owns `stride` outputs from `stride * i`, or with `is_reversed` from the other end.
    stride: usize,
    is_reversed: bool,
    /// Whether to keep to small loops of arithmetic in registers, whose gangs the optimizer interleaves.
    is_lean: bool,
}

impl Generator {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.below(choices.len())]
    }

    /// From 0 to 3.
    fn small(&mut self, depth: u32) -> String {
        match self.random.below(5) {
            0 => self.random.below(4).to_string(),
            1 => "OPAQUE".to_owned(),
            2 | 3 if !self.counters.is_empty() => self.counters[self.random.below(self.counters.len())].clone(),
            _ => format!("(int)({} & 3)", self.value(depth)),
        }
    }

    fn input_index(&mut self, depth: u32) -> String {
        let (stride, offset) = (1 + self.random.below(5), self.small(depth));
        match self.random.below(7) {
            0 => format!("SIZE - 5 - {stride} * i + {offset}"),
            1 => format!("{} % SIZE", self.value(depth)),
            2 => format!("OPAQUE * i + {offset}"),
            3 => format!("(uint32)i * {stride}u + 7u"),
            4 => offset,
            _ => format!("{stride} * i + {offset}"),
        }
    }

    fn output(&mut self, ty: &str, member: usize) -> String {
        format!("{ty}_out[{} * {} + {member}]", self.stride, if self.is_reversed { "(N - 1 - i)" } else { "i" })
    }

    /// A varying `uint32`.
    fn value(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return self.pick(&["a", "b", "c", "(uint32)i", "same"]).to_owned();
        };
        let (ty, number) = (self.pick(&TYPES), 1 + self.random.below(30));
        match if self.is_lean {
            [0, 0, 0, 0, 3, 3, 4, 12, 15, 16][self.random.below(10)]
        } else {
            self.random.below(17)
        } {
            0..=2 => {
                format!("({} {} {})", self.value(depth), self.pick(&["+", "-", "*", "^", "&", "|"]), self.value(depth))
            }
            3 => format!("({} {} {number}u)", self.value(depth), self.pick(&["<<", ">>", "/", "%", "+"])),
            4 => format!("({} {} (({} & 1023) + 1))", self.value(depth), self.pick(&["/", "%"]), self.value(depth)),
            5 => format!("(uint32)((int){} {} (OPAQUE + {number}))", self.value(depth), self.pick(&["/", "%"])),
            6 | 7 => format!("(uint32){ty}_in[{}]", self.input_index(depth)),
            8 => format!("(uint32){}", self.output(ty, number % self.stride)),
            9 => format!("(uint32)records[i].{}", self.pick(&["first", "second", "third", "fourth"])),
            10 => format!("local[{}]", self.small(depth)),
            11 => format!("(uint32)small[{} & 7]", self.value(depth)),
            12 => format!("({} ? {} : {})", self.condition(depth), self.value(depth), self.value(depth)),
            13 => format!("{}({}, {} & 7)", self.pick(&["min", "max", "climb"]), self.value(depth), self.value(depth)),
            14 => format!("(uint32)({}){}", self.pick(&["int8", "uint8", "int16", "uint16"]), self.value(depth)),
            15 => format!("(varying uint32){}", self.small(depth)),
            _ => {
                let index = format!("{} & 255", self.value(depth));
                format!("( uint32_in[{index}] * uint32_in[({index}) + {}])", 1 + number % 4)
            }
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        match self.random.below(6) {
            0 if depth > 0 => {
                format!("({} {} {})", self.condition(depth - 1), self.pick(&["&&", "||"]), self.condition(depth - 1))
            }
            1 => format!("(i {} {})", self.pick(&["<", ">", "==", "!="]), self.random.below(37)),
            2 => format!("({} < {})", self.value(depth), self.value(depth)),
            _ => format!("({} {} {})", self.small(depth), self.pick(&["<", "==", "!="]), self.small(0)),
        }
    }

    fn block(&mut self, depth: u32) -> String {
        let statements: String = (0..=self.random.below(3)).map(|_| self.statement(depth)).collect();
        format!("{{\n{statements}}}\n")
    }

    fn statement(&mut self, depth: u32) -> String {
        let (variable, ty, member) = (self.pick(&["a", "b", "c"]), self.pick(&TYPES), self.random.below(self.stride));
        let kinds: &[usize] = if depth == 0 { &[0, 0, 0, 2, 7, 7] } else { &[0, 2, 7, 9, 11, 13, 14, 14, 15, 15] };
        match if self.is_lean {
            kinds[self.random.below(kinds.len())]
        } else {
            self.random.below(if depth == 0 { 9 } else { 16 })
        } {
            0 | 1 => format!("{variable} {} {};\n", self.pick(&["=", "+=", "^="]), self.value(2)),
            2 => format!("{} = {};\n", self.output(ty, member), self.value(2)),
            3 => (0..self.stride).map(|member| format!("{} = {};\n", self.output(ty, member), self.value(1))).collect(),
            4 => format!("records[i].{} = {};\n", self.pick(&["first", "second", "third"]), self.value(2)),
            5 => format!("local[{}] = {};\n", self.small(1), self.value(1)),
            6 => format!("stir({variable}, {});\n", self.value(1)),
            7 if !self.counters.is_empty() => {
                format!("if {} {};\n", self.condition(1), self.pick(&["break", "continue"]))
            }
            7 | 8 => format!("same = same * 3 + {};\n", self.small(0)),
            9 | 10 => format!("{} {} {}", self.pick(&["if", "if", "cif"]), self.condition(1), self.block(depth - 1)),
            11 => format!("if {} {} else {}", self.condition(1), self.block(depth - 1), self.block(depth - 1)),
            kind => {
                let (counter, limit) = (format!("k{depth}"), self.small(1));
                self.counters.push(counter.clone());
                let body = self.block(depth - 1);
                self.counters.pop();
                let step = format!("++{counter}, {variable} = ({variable} * {variable} + 1) * 69069u >> 3");
                match kind {
                    14 => format!("for (uniform int {counter} = 0; {counter} <= OPAQUE; {step}) {body}"),
                    15 => format!("for (int {counter} = 0; {counter} < 4 && ({variable} & 6) != 0; {step}) {body}"),
                    _ => format!(
                        "{{ int limit = {limit}; for (int {counter} = 0; {counter} <= limit; ++{counter}) {body} }}\n"
                    ),
                }
            }
        }
    }

    fn program(&mut self, number: usize) -> String {
        (self.stride, self.is_reversed) = (1 + self.random.below(4), self.random.below(4) == 0);
        self.is_lean = number % 3 == 2;
        let lanes = self.pick(&[
            "foreach (i = 0 ... N - 3 + OPAQUE)",
            "foreach (i = OPAQUE ... N)",
            "for (int i = programIndex; i < N; i += programCount)",
        ]);
        format!(
            "static noinline void program{number}() {{\n{lanes} {{\n\
             uint32 a = uint32_in[i], b = i, c = 5, same = OPAQUE;\nuint32 local[4] = {{1, a, 3, 4}};\n{}{}\
             uint32_out[4 * N + i] = a + 3 * b + 5 * c + 7 * same + local[0] + local[3];\n}}\n}}\n",
            if self.is_lean { self.statement(1) } else { self.block(2) },
            if self.is_lean { self.statement(2) } else { self.block(2) }
        )
    }
}

fn write_programs(scratch: &Scratch, seed: u64) {
    let mut generator =
        Generator { random: Random(seed), counters: Vec::new(), stride: 1, is_reversed: false, is_lean: false };
    let programs: String = (0..PROGRAMS_PER_FILE).map(|number| generator.program(number)).collect();
    let calls: String =
        (0..PROGRAMS_PER_FILE).map(|number| format!("reset(); program{number}(); report({number});\n")).collect();
    scratch.write("main.ispc", format!("{PRELUDE}{programs}export uniform int main() {{\n{calls}return 0;\n}}\n"));
}

/// Three widths, as the CPU's own targets if it has them.
fn targets() -> [&'static str; 3] {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        return ["sse4-i32x4", "avx2-i32x8", "avx2-i32x16"];
    }
    ["generic-i32x4", "generic-i32x8", "generic-i32x16"]
}

/// Each way is a list of commands, of which the last prints the checksums.
fn compare(seed: u64, ways: &[Vec<String>]) -> Outcome {
    let scratch = Scratch::new();
    write_programs(&scratch, seed);
    let expected = scratch.command("lanewright check --woff --target=generic-i32x4 main.ispc").succeeds()?;
    for way in ways {
        let printed = way.iter().try_fold(String::new(), |_, command| scratch.command(command).succeeds())?;
        if printed != expected || printed.lines().count() != PROGRAMS_PER_FILE {
            let first = printed.lines().zip(expected.lines()).position(|(own, other)| own != other);
            return Err(format!(
                "{way:?} and the interpreter differ in program {first:?} of:\n{}",
                scratch.read("main.ispc")
            )
            .into());
        }
    }
    Ok(())
}

/// `LANEWRIGHT_SEEDS` asks for more files.
pub fn trials() -> Vec<Trial> {
    let seeds = std::env::var("LANEWRIGHT_SEEDS").ok().and_then(|count| count.parse().ok()).unwrap_or(2);
    let native = |target, level| vec![format!("lanewright run --woff {level} --target={target} main.ispc")];
    let mut ours: Vec<Vec<String>> =
        targets().iter().flat_map(|target| ["-O0", "-O2"].map(|level| native(target, level))).collect();
    let as_cpp = [
        "lanewright --woff --emit-c++ --target=generic-8 main.ispc -o main.cc",
        "c++ -std=c++17 main.cc -o main",
        "./main",
    ];
    ours.push(as_cpp.map(str::to_owned).into());
    let peer = ["ispc --woff --pic --target=generic-i32x4 main.ispc -o main.o", "cc main.o -o main", "./main"];
    let trial = |seed: u64, topic: &str, ways: Vec<Vec<String>>| {
        Trial::test(format!("{topic}/{seed}"), move || compare(seed, &ways))
    };
    let both = |seed| {
        [trial(seed, "generated", ours.clone()), trial(seed, "peers/generated", vec![peer.map(str::to_owned).into()])]
    };
    (0..seeds).flat_map(both).collect()
}
