//! Writes random SPMD programs: divergent control flow; strided, indexed and guarded memory; numbers of every width.
//!
//! Each is well defined. In most, each element of the output depends on no other, so the checksum is the same at every
//! width. The rest also use constant masks and operations across lanes.

use crate::support::Random;

const TYPES: [&str; 4] = ["uint8", "uint16", "uint32", "uint64"];

struct Generator {
    random: Random,
    /// The counters of the loops around, each from 0 to 3.
    counters: Vec<String>,
    /// Element `i` owns `stride` outputs from `stride * i`, or with `is_reversed` from the other end.
    stride: usize,
    is_reversed: bool,
    /// Whether to keep to small loops of arithmetic in registers, whose gangs the optimizer interleaves.
    is_lean: bool,
    /// Whether the result may depend on which elements share a gang.
    sees_lanes: bool,
    /// The one type that is written before the guard page.
    sink_type: &'static str,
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
        match self.random.below(9) {
            5 => format!("(int64)i * {stride} + {offset}"),
            6 => format!("(uint8){}", self.value(depth)),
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

    /// An element near a page that cannot be touched, into which an inactive lane's would fall.
    fn guarded_input(&mut self, ty: &str) -> String {
        let (stride, distance) = (1 + self.random.below(4), 1 + self.random.below(9));
        let member = self.random.below(stride);
        let [start, end] = ["start", "end"].map(|edge| format!("(uint32)((uniform {ty} *uniform){edge})"));
        match self.random.below(5) {
            0 => format!("(i + {distance} < N ? {end}[i + {distance} - N] : 1u)"),
            1 => format!("(i >= {distance} ? {start}[i - {distance}] : 1u)"),
            2 => format!("{start}[{stride} * (N - 1 - i) + {member}]"),
            3 => format!("{end}[min(i + {distance}, N - 1) - N]"),
            _ => format!("{end}[{stride} * (i - N) + {member}]"),
        }
    }

    /// Arithmetic in a type other than `uint32`.
    fn typed_value(&mut self, depth: u32) -> String {
        let (a, b, count) = (self.value(depth), self.value(depth), self.random.below(8));
        let (narrow, unsigned) = (self.pick(&["int8", "uint8", "int16", "uint16"]), self.pick(&TYPES[..2]));
        match self.random.below(7) {
            0 => format!("(uint32)(({unsigned}){a} {} ({unsigned}){b})", self.pick(&["+", "-", "*"])),
            1 => {
                let function = self.pick(&["min", "max", "saturating_add", "saturating_sub", "avg_up"]);
                format!("(uint32){function}(({narrow}){a}, ({narrow}){b})")
            }
            2 => format!("(uint32)(({narrow}){a} {} ({narrow}){})", self.pick(&[">>", "/", "%"]), count.max(1)),
            3 => format!("(uint32)((wide {} {a}) >> {})", self.pick(&["+", "*", "^", "-"]), 5 * count),
            4 => format!("(uint32)(((int64)(int){a} * (int){b}) >> {})", 5 * count),
            5 => format!("(uint32)((wide {} ((uint64){a} + 1)) >> {count})", self.pick(&["/", "%"])),
            _ => format!("(uint32)(int)(({0})({a} & 1023) * ({0})(int8){b})", self.pick(&["float", "double"])),
        }
    }

    fn value_across_lanes(&mut self, depth: u32) -> String {
        let ty = self.pick(&TYPES[2..]);
        let whole = match self.random.below(5) {
            0 | 1 => {
                let function = self.pick(&["reduce_add", "reduce_min", "reduce_max", "exclusive_scan_add"]);
                format!("{function}(({ty}){})", self.value(depth))
            }
            2 => {
                format!("{}((varying bool){})", self.pick(&["popcnt", "packmask", "any", "all"]), self.condition(depth))
            }
            3 => "(lanemask() % 251)".to_owned(),
            _ => "programIndex".to_owned(),
        };
        format!("(varying uint32){whole}")
    }

    fn constant_mask(&mut self) -> String {
        let (lane, bits) = (self.random.below(64), self.random.below(1 << 30) as u64 * 0x4_0000_0005);
        match self.random.below(4) {
            0 => format!("(((varying uint64){bits}ull >> programIndex & 1) != 0)"),
            1 => format!("(programIndex % {} == 1)", 2 + lane % 19),
            _ => format!("(programIndex {} {lane} % programCount)", self.pick(&["==", "==", "<", ">=", "!="])),
        }
    }

    fn statement_across_lanes(&mut self, variable: &str, ty: &str) -> String {
        let (value, amount) = (self.value(1), self.random.below(9));
        match self.random.below(7) {
            0 => format!("packed_count += packed_store_active(&{ty}_out[packed_count & 255], ({ty}){value});\n"),
            1 => format!("{{ {ty} t; packed_load_active(&{ty}_in[{amount}], &t); {variable} += t; }}\n"),
            2 => format!("foreach_active (lane) {{ {variable} += (uint32)lane + (packed_count++ & 7); }}\n"),
            3 => format!("foreach_unique (one in {value} & 3) {{ {variable} += one + (uint32)popcnt(c != 0); }}\n"),
            4 => format!("if {} {} = {value};\n", self.constant_mask(), self.output(ty, amount % self.stride)),
            _ => {
                let moved = match self.random.below(4) {
                    0 => format!("{}(t, {amount} - 4)", self.pick(&["rotate", "shift"])),
                    1 => "broadcast(t, OPAQUE)".to_owned(),
                    2 => format!("shuffle(t, (int){} & (programCount - 1))", self.value(0)),
                    _ => format!("shuffle(t, t, (programIndex * {amount} + 1) & (2 * programCount - 1))"),
                };
                format!("{{ {ty} t; unmasked {{ t = 7; }} t = {value}; {variable} += {moved}; }}\n")
            }
        }
    }

    /// A varying `uint32`.
    fn value(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return self.pick(&["a", "b", "c", "(uint32)i", "same"]).to_owned();
        };
        let (ty, number) = (self.pick(&TYPES), 1 + self.random.below(30));
        match self.random.below(12) {
            0 | 1 if !self.is_lean => return self.typed_value(depth),
            2 if !self.is_lean => return self.guarded_input(ty),
            3 if self.sees_lanes => return self.value_across_lanes(depth),
            _ => {}
        }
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
        if self.sees_lanes && self.random.below(3) == 0 {
            return self.constant_mask();
        }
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
        match self.random.below(14) {
            0 if !self.is_lean => {
                let (ty, stride) = (self.sink_type, self.stride);
                return format!("((uniform {ty} *uniform)sink)[{stride} * (i - N) + {member}] = {};\n", self.value(1));
            }
            1 if !self.is_lean => {
                return format!("{} = wide = wide * 5 + {};\n", self.output(ty, member), self.value(1));
            }
            2..=4 if self.sees_lanes => return self.statement_across_lanes(variable, ty),
            _ => {}
        }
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
        (self.is_lean, self.sees_lanes, self.sink_type) =
            (number % 3 == 2, depends_on_width(number), self.pick(&TYPES));
        let lanes = self.pick(&[
            "foreach (i = 0 ... N - 3 + OPAQUE)",
            "foreach (i = OPAQUE ... N)",
            "for (int i = programIndex; i < N; i += programCount)",
        ]);
        format!(
            "static noinline void program{number}(PAGES) {{\n{lanes} {{\n\
             uint32 a = uint32_in[i], b = i, c = 5, same = OPAQUE;\nuint64 wide = uint64_in[i];\n\
             uint32 local[4] = {{1, a, 3, 4}};\n{}{}\
             uint32_out[4 * N + i] = a + 3 * b + 5 * c + 7 * same + local[0] + local[3];\n}}\n}}\n",
            if self.is_lean { self.statement(1) } else { self.block(2) },
            if self.is_lean { self.statement(2) } else { self.block(2) }
        )
    }
}

pub fn depends_on_width(number: usize) -> bool {
    number % 2 == 1 && number % 3 != 2
}

/// A source whose `main` prints a line for each of `count` programs.
pub fn source(seed: u64, count: usize) -> String {
    let mut generator = Generator {
        random: Random(seed),
        counters: Vec::new(),
        stride: 1,
        is_reversed: false,
        is_lean: false,
        sees_lanes: false,
        sink_type: TYPES[0],
    };
    let programs: String = (0..count).map(|number| generator.program(number)).collect();
    let calls: String = (0..count).map(|number| format!("RUN({number})\n")).collect();
    format!(
        "#include \"generated/prelude.isph\"\n{programs}\
         export uniform int main() {{\nmap_pages();\n{calls}return 0;\n}}\n"
    )
}
