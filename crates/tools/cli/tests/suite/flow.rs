//! Random control flow. Each function is compiled twice, once varying and once uniform, and every lane of the first
//! must get what the second gets for that lane alone.

use crate::support::{Outcome, Random, Run, Scratch};
use libtest_mimic::Trial;

const FUNCTIONS: usize = 24;

/// `RATE` is `varying` or `uniform`. `EACH` runs its body once for each lane, and takes `continue`.
const VERSIONS: &str = "
#define RATE varying
#define EACH(name) foreach_active (name)
#define DISTINCT(name, value) foreach_unique (name in value)
#include \"functions.isph\"
#undef RATE
#undef EACH
#undef DISTINCT
#define RATE uniform
#define EACH(name) for (uniform int name = 0; name < 1; ++name)
#define DISTINCT(name, value) for (uniform uint name = value, once = 0; once < 1; ++once)
#include \"functions.isph\"
uniform uint rounds = 40;
#define COMPARE(f) \\
    for (uniform uint u = 0; u < rounds; ++u) { \\
        uint x = programIndex * (u / 4) + u, trace = 1, result = 7; \\
        if (x % 5 != 1) result = f(x, u, trace); \\
        for (uniform int lane = 0; lane < programCount; ++lane) { \\
            uniform uint one = extract(x, lane), one_trace = 1, one_result = 7; \\
            if (one % 5 != 1) one_result = f(one, u, one_trace); \\
            if (one_result != extract(result, lane) || one_trace != extract(trace, lane)) { \\
                print(#f \" differs for x = %, u = %\\n\", one, u); \\
                return 1; \\
            } \\
        } \\
    }
";

#[derive(Clone, Copy, Default)]
struct Within {
    depth: u32,
    may_break: bool,
    may_continue: bool,
    may_return: bool,
}

struct Generator {
    random: Random,
    names: u32,
}

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        self.random.below(bound)
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    /// A number from 0 to 3.
    fn small(&mut self) -> String {
        let source = ["x", "a", "trace", "u", "u"][self.below(5)];
        format!("(({source} >> {}) & 3)", self.below(3))
    }

    fn condition(&mut self) -> String {
        match self.below(9) {
            0 => format!("({} && {})", self.condition(), self.condition()),
            1 => format!("({} || {})", self.condition(), self.condition()),
            2 => "(++trace & 1)".to_owned(),
            3 => format!("({} ? {} : {} > 1)", self.condition(), self.condition(), self.small()),
            4 => "(x % 3 != 0 && a / (x % 3) % 2 == 0)".to_owned(),
            _ => format!("({} < {})", self.small(), self.below(3) + 1),
        }
    }

    fn block(&mut self, within: Within) -> String {
        let within = Within { depth: within.depth + 1, ..within };
        let statements: String = (0..=self.below(3)).map(|_| self.statement(within)).collect();
        format!("{{\n{statements}}}\n")
    }

    fn statement(&mut self, within: Within) -> String {
        let in_loop = Within { may_break: true, may_continue: true, ..within };
        let in_lanes = Within { depth: within.depth, may_continue: true, ..Within::default() };
        let (name, number) = (self.name(), self.below(100));
        let rate = ["RATE", "uniform"][self.below(2)];
        let limit = if rate == "uniform" { "(u & 3)".to_owned() } else { self.small() };
        match self.below(if within.depth > 3 { 7 } else { 19 }) {
            0 if within.may_break => "break;\n".to_owned(),
            1 if within.may_continue => "continue;\n".to_owned(),
            2 if within.may_return => format!("return a + {number};\n"),
            0..=4 => format!("a = a * 5 + {number};\n"),
            5 | 6 => format!("trace = trace * 3 + a + {number};\n"),
            7..=9 => format!("if {} {}", self.condition(), self.block(within)),
            10 | 11 => {
                let arms = (0..=self.below(3)).map(|_| format!("if {} {} else ", self.condition(), self.block(within)));
                arms.collect::<String>() + &if number < 50 { self.block(within) } else { ";".to_owned() }
            }
            12 | 13 => format!(
                "for ({rate} uint {name} = 0; {name} < {limit}; ++{name}) {{ a += {name}; {} }}",
                self.block(in_loop)
            ),
            14 => format!("{{ {rate} uint {name} = 0; do {} while (++{name} < {limit}); }}", self.block(in_loop)),
            15 => format!(
                "{{ {rate} uint {name} = 0; while (true) {{ if ({name}++ >= {limit}) break; {} }} }}",
                self.block(in_loop)
            ),
            16 | 17 => {
                let mut labels = vec!["case 0", "case 1", "case 2", "default"];
                labels.rotate_left(number % 4);
                labels.truncate(2 + self.below(3));
                let cases =
                    labels.iter().map(|label| format!("{label}: {}", self.block(Within { may_break: true, ..within })));
                let cases: String = cases.collect();
                format!("switch ({limit}) {{ {cases} }}\n")
            }
            _ if number < 50 => format!("EACH({name}) {}", self.block(in_lanes)),
            _ => format!("DISTINCT({name}, x % 3) {{ a += {name}; {} }}", self.block(in_lanes)),
        }
    }

    fn function(&mut self, index: usize) -> String {
        let [first, second, third] = [(); 3].map(|()| self.block(Within { may_return: true, ..Within::default() }));
        let body = match index % 4 {
            0 => format!(
                "uniform int turns = 0;\nagain: {first} if (u & 4) goto skip; {second} \
                 skip: {third} if (++turns < 2) goto again;"
            ),
            _ => first + &second + &third,
        };
        format!(
            "static RATE uint f{index}(RATE uint x, uniform uint u, RATE uint &trace) {{\n\
             RATE uint a = x;\n{body}\nreturn a;\n}}\n"
        )
    }
}

fn compare(seed: u64, flags: &str) -> Outcome {
    let (scratch, mut generator) = (Scratch::new(), Generator { random: Random(seed), names: 0 });
    scratch.write("functions.isph", (0..FUNCTIONS).map(|index| generator.function(index)).collect::<String>());
    let comparisons: String = (0..FUNCTIONS).map(|index| format!("COMPARE(f{index})\n")).collect();
    scratch.write("main.ispc", format!("{VERSIONS}export uniform int main() {{\n{comparisons}return 0;\n}}\n"));
    scratch.command(&format!("lanewright run --woff {flags} main.ispc")).succeeds().map(drop)
}

/// `LANEWRIGHT_SEEDS` asks for more programs.
pub fn trials() -> Vec<Trial> {
    let seeds = std::env::var("LANEWRIGHT_SEEDS").ok().and_then(|count| count.parse().ok()).unwrap_or(2);
    let settings =
        (0..seeds).flat_map(|seed| ["--target=generic-i32x4 -O0", "--target=host -O2"].map(|flags| (seed, flags)));
    settings.map(|(seed, flags)| Trial::test(format!("flow/{seed} {flags}"), move || compare(seed, flags))).collect()
}
