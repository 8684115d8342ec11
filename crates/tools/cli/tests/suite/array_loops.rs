//! Seeded C loops and blocks over arrays, for the vectorizers: overlapping pointers, strides, conditions, sums, values of
//! the round before, early exits, and nests. After `-O2` each must leave what it leaves unoptimized.
//!
//! `LANEWRIGHT_SEEDS` asks for more seeds.

use crate::support::{Outcome, Random, Run, Scratch, data, requested_seeds, runnable_targets};
use libtest_mimic::Trial;

const FUNCTIONS: usize = 60;
const TYPES: [&str; 9] =
    ["uint8_t", "int8_t", "uint16_t", "int16_t", "uint32_t", "int32_t", "uint64_t", "float", "double"];
const ARRAYS: [&str; 3] = ["a", "b", "c"];
const COUNTERS: [&str; 4] = ["int", "long", "unsigned", "size_t"];
const LOOPS: [&str; 7] = [
    "i = 0; i < n; i += step",
    "i = 0; i < n; i++",
    "i = 0; i < n; i++",
    "i = 1; i < n; i++",
    "i = n; i-- > 0;",
    "i = 0; i < n; i += 2",
    "i = 0; i < n; i++, n--",
];

const EXITS: [&str; 8] = [
    "",
    "",
    "",
    "",
    "if (i >= limit) return 1;",
    "if (index[i] == 3) break;",
    "if (haystack[i] == k) break;",
    "if (haystack[i] > 90 && haystack[i + 1] < k / 8) return i;",
];

pub fn trials() -> Vec<Trial> {
    let seeds = requested_seeds().unwrap_or(0..4);
    seeds.map(|seed| Trial::test(format!("peers/array loops/{seed}"), move || keeps_results(seed))).collect()
}

struct Writer {
    random: Random,
    types: [&'static str; 3],
    /// Each array is indexed by `stride * i + offset`.
    strides: [&'static str; 3],
    /// What the sums are computed in.
    number: &'static str,
}

impl Writer {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.below(choices.len())]
    }

    fn is_float(&self) -> bool {
        matches!(self.number, "float" | "double")
    }

    /// `#` stands for the column, in a statement that is repeated for each.
    fn element(&mut self, array: usize) -> String {
        let offset = self.pick(&["#", "#", "#", "# + 1", "# + 2", "0", "(# ^ 1)", "# + 8"]);
        match self.random.below(24) {
            0 => format!("{}[(uint8_t)index[i] % 16]", ARRAYS[array]),
            1 => format!("{}[{offset}]", ARRAYS[array]),
            2 => format!("{}[n - i + {offset}]", ARRAYS[array]),
            _ => format!("{}[{} * i + {offset}]", ARRAYS[array], self.strides[array]),
        }
    }

    fn value(&mut self, depth: usize) -> String {
        let number = self.number;
        if depth == 0 || self.random.below(4) == 0 {
            let array = self.random.below(ARRAYS.len());
            let leaf = match self.random.below(10) {
                0 => self.pick(&["i", "k", "3", "(# + 1)"]).to_owned(),
                1 => self.pick(&["before", "k", "5"]).to_owned(),
                _ => self.element(array),
            };
            return format!("({number}){leaf}");
        }
        let (left, right) = (self.value(depth - 1), self.value(depth - 1));
        match self.random.below(if self.is_float() { 6 } else { 11 }) {
            0..=2 => format!("({left} {} {right})", self.pick(&["+", "-", "+"])),
            3 => format!("({left} * 3)"),
            4 => format!("({} ? {left} : {right})", self.condition()),
            5 => format!("(# & 1 ? {left} + {right} : {left} - {right})"),
            6 | 7 => format!("({left} {} {right})", self.pick(&["&", "|", "^", "*"])),
            8 => format!("({left} {})", self.pick(&[">> 3", "<< 2", "/ 7", "% 5"])),
            _ => format!("{}({left}, {right})", self.pick(&["MIN", "MAX"])),
        }
    }

    /// A value that each column of a record computes alike.
    fn member(&mut self, depth: usize) -> String {
        if depth > 0 && self.random.below(4) != 0 {
            let (left, right) = (self.member(depth - 1), self.member(depth - 1));
            return match self.random.below(5) {
                0 => format!("MAX({left}, {right})"),
                1 => format!("(# & 1 ? {left} + {right} : {right} + {left})"),
                _ => format!("({left} {} {right})", self.pick(&["+", "-"])),
            };
        }
        let (array, offset) = (self.random.below(ARRAYS.len()), self.pick(&["#", "#", "#", "(# ^ 1)", "0", "# + 8"]));
        let element = format!("{}[{} * i + {offset}]", ARRAYS[array], self.strides[array]);
        let leaf = self.pick(&[&element, &element, &element, "(# + 1)", "(k + #)", "c[i]", "c[#]"]);
        format!("({}){leaf}", self.number)
    }

    fn condition(&mut self) -> String {
        format!("{} {} {}", self.value(0), self.pick(&["<", ">", "!="]), self.pick(&["40", "k", "100"]))
    }

    fn statement(&mut self, depth: usize) -> String {
        let (array, value) = (self.pick(&[0, 0, 0, 1]), self.value(2));
        match self.random.below(20) {
            0 | 1 if depth > 0 => format!("if ({}) {{ {} }}", self.condition(), self.statement(depth - 1)),
            2 if depth > 0 => {
                format!(
                    "if ({}) {{ {} }} else {{ {} }}",
                    self.condition(),
                    self.statement(depth - 1),
                    self.statement(depth - 1)
                )
            }
            3 => {
                let (target, condition) = (self.element(array), self.condition());
                format!("if ({condition}) {target} = {value}; else {target} = {};", self.value(1))
            }
            4 | 5 => format!("sums[# & 3] {} {value};", self.pick(&["+=", "-="])),
            6 => format!("most = MAX(most, {value});"),
            7 => format!("if ({}) found = 7;", self.condition()),
            8 => format!("before = {value};"),
            9 => format!("*total += {value};"),
            10 => format!("{} = {};", self.element(array), self.element(array)),
            11 => format!("if ({}) last = i;", self.condition()),
            12 => format!("if ({}) before = {value}; else started = 1;", self.pick(&["started", "i == 0"])),
            13 if depth > 0 => {
                let [first, second, third] = [(); 3].map(|()| self.statement(0));
                format!(
                    "switch (index[i] & 7) {{ case 0: {first} case 5: {second} break; case 1: case 2: break; default: {third} }}"
                )
            }
            14..=17 => {
                let member = self.member(2);
                format!("{}[{} * i + #] = {member};", ARRAYS[array], self.strides[array])
            }
            _ => format!("{} = {value};", self.element(array)),
        }
    }

    fn cell(&mut self, array: &str) -> String {
        let index = self.pick(&[
            "i + 128 * j",
            "i + 128 * j",
            "i + 128 * j",
            "i + 130 * j + 1",
            "i + j",
            "8 * i + j",
            "j",
            "j",
            "i",
            "i * step + j",
        ]);
        format!("({}){array}[{index}]", self.number)
    }

    /// The body of an outer loop, around one or two short inner ones.
    fn nest(&mut self) -> String {
        let start = self.pick(&["0", "a[i]", "i", "c[3]"]);
        let mut body = format!("{} sum = {start};", self.number);
        for _ in 0..=self.random.below(4) / 3 {
            let (first, second) = (self.cell("b"), self.pick(&["c", "c", "c", "a"]));
            let (second, scale) = (self.cell(second), if self.is_float() { "0.5f" } else { "3" });
            let step = match self.random.below(5) {
                0 => format!("sum = sum * {scale} + {first};"),
                1 => format!("if (j != k % 4) sum = sum * {scale} + {first}; else sum -= {second};"),
                2 => format!("sum = MAX(sum, {first}) - {second};"),
                _ => format!("sum = sum * {scale} + {first} * {second};"),
            };
            let store =
                self.pick(&["", "", "a[i] = sum;", "a[i + 128 * j] = sum;", "a[i + j] = sum;", "a[i + 1] = sum;"]);
            let head =
                self.pick(&["j = 0; j < 3 * step; j++", "j = 2 * step; j >= 0; j--", "j = 3; j < 3 * step; j += 2"]);
            body += &format!("\n        for (int {head}) {{ {step} {store} }}");
        }
        body + self.pick(&[
            "a[i] = sum;",
            "a[i] = sum + i;",
            "a[2 * i] = sum;",
            "if (k > 40) a[i] += sum;",
            "a[i * step] = sum;",
        ])
    }

    fn function(&mut self, index: usize) -> String {
        let is_nest = index.is_multiple_of(3);
        let first = self.pick(&TYPES[if is_nest { 4 } else { 0 }..]);
        let is_float = matches!(first, "float" | "double");
        let family = if is_float { &TYPES[7..] } else { &TYPES[..7] };
        self.types = [first, first, if self.random.below(2) == 0 { first } else { self.pick(family) }];
        self.number = if is_float { first } else { self.pick(&["uint32_t", "uint32_t", "uint64_t"]) };
        let (columns, stride) =
            self.pick(&[(1, "1"), (1, "1"), (1, "1"), (1, "2"), (1, "step"), (2, "2"), (3, "3"), (4, "4"), (8, "8")]);
        self.strides = [stride, stride, self.pick(&["1", stride])];
        let statements: Vec<String> = (0..=self.random.below(3)).map(|_| self.statement(2)).collect();
        let repeated = |statement: &String| {
            (0..columns).map(|column| statement.replace('#', &column.to_string())).collect::<String>()
        };
        let body: Vec<String> = if is_nest { vec![self.nest()] } else { statements.iter().map(repeated).collect() };
        let (head, exit) = (
            self.pick(&LOOPS[if is_nest { 1..5 } else { 0..LOOPS.len() }]),
            if is_nest { "" } else { self.pick(&EXITS) },
        );
        let (apart, counter, [a, b, c], number) = (
            self.pick(&["", "restrict"]),
            self.pick(&COUNTERS[..if is_nest { 2 } else { COUNTERS.len() }]),
            self.types,
            self.number,
        );
        let end = if is_nest { "0" } else { "i" };
        let bound = self.pick(&["count", "count", "count", "37", "64"][3 * usize::from(exit.contains("haystack"))..]);
        format!(
            "NOINLINE static double loop{index}({a} *{apart} a, {b} *b, {c} *c, {number} *total, ARGUMENTS) {{
    {counter} i, n = {bound};
    {number} sums[4] = {{1, 2, 3, 4}}, most = 9, before = 5, found = 0;
    int last = -3, started = 0;
    for ({head}) {{
        {exit}
        {}
    }}
    return (double)sums[0] + 2 * (double)sums[1] + 3 * (double)sums[2] + 5 * (double)sums[3] + most + before + found + last + {end};
}}
CASE({index}, {a}, {b}, {c}, {number}, {})
",
            body.join("\n        "),
            u8::from(apart.is_empty() && a == c)
        )
    }
}

fn keeps_results(seed: u64) -> Outcome {
    let mut writer = Writer { random: Random(seed), types: [""; 3], strides: [""; 3], number: "" };
    let functions: String = (0..FUNCTIONS).map(|index| writer.function(index)).collect();
    let calls: String = (0..FUNCTIONS).map(|index| format!("case{index}(); ")).collect();
    let (scratch, source) =
        (Scratch::new(), format!("#include \"array_loops.h\"\n{functions}int main(void) {{ {calls}}}\n"));
    scratch.write("a.c", &source);
    let has_avx2 = runnable_targets().iter().any(|target| target.starts_with("avx2"));
    let cpu = if has_avx2 && seed % 2 == 1 { "-march=x86-64-v3" } else { "" };
    let clang = format!("clang-22 -w -fPIC -ffp-contract=off {cpu} a.c -I");
    scratch.command(&clang).arg(data().join("generated")).args(["-O0", "-o", "plain"]).succeeds()?;
    let unoptimized = ["-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm"];
    scratch.command(&clang).arg(data().join("generated")).args(unoptimized).succeeds()?;
    scratch.command("lanewright opt -O2 -verify-each -S a.ll -o b.ll").succeeds()?;
    assert!(scratch.read("b.ll").contains("llvm.loop.isvectorized"), "no loop is vectorized");
    scratch.command("llc-22 -O1 -relocation-model=pic -filetype=obj b.ll -o b.o").succeeds()?;
    scratch.command("cc b.o -o optimized").succeeds()?;
    let [expected, found] = ["./plain", "./optimized"].map(|program| scratch.command(program).succeeds());
    let (expected, found) = (expected?, found?);
    match expected.lines().zip(found.lines()).position(|(expected, found)| expected != found) {
        None => Ok(()),
        Some(index) => {
            Err(format!("the results differ for\n{}", source.split("NOINLINE").nth(index + 1).unwrap_or_default())
                .into())
        }
    }
}
