//! Small pieces of IR that compute `%r` from `%a`, `%b` and `%c`, which are loaded from `%in`.
//!
//! `$T` is the type under test, `$E` its element and `$M` its mask. `$(3)` is a constant of type `$T`, and `$B` the bits of
//! an element. Operands are made safe first, so that no result is poison.

use crate::support::Random;

pub const INTEGERS: [&str; 4] = ["i8", "i16", "i32", "i64"];
pub const FLOATS: [&str; 3] = ["half", "float", "double"];

pub struct Case {
    pub result: String,
    pub text: String,
}

/// A scalar has no lanes.
#[derive(Clone, Copy)]
pub struct Subject {
    pub element: &'static str,
    pub lanes: usize,
}

pub fn bits_of(element: &str) -> usize {
    FLOATS.iter().position(|&name| name == element).map_or_else(|| element[1..].parse().unwrap(), |index| 16 << index)
}

impl Subject {
    pub fn of(self, element: &str) -> String {
        if self.lanes == 0 { element.into() } else { format!("<{} x {element}>", self.lanes) }
    }

    fn is_float(self) -> bool {
        FLOATS.contains(&self.element)
    }

    fn case(self, result: &str, text: &str) -> Case {
        let (element, bits) = (self.element, bits_of(self.element));
        let constant = if self.lanes == 0 { " (".into() } else { format!("splat ({element} ") };
        let expand = |text: &str| {
            let mut pieces = text.split("$(");
            let first = pieces.next().unwrap().to_owned();
            let text = pieces.fold(first, |text, piece| match self.lanes {
                0 => text + &piece.replacen(')', "", 1),
                _ => text + &constant + piece,
            });
            let names = [
                ("$T", self.of(element)),
                ("$E", element.into()),
                ("$M", self.of("i1")),
                ("$B", bits.to_string()),
                ("$N", self.lanes.to_string()),
                ("; ", "\n".into()),
            ];
            names.iter().fold(text, |text, (name, value)| text.replace(name, value))
        };
        Case { result: expand(result), text: expand(text) }
    }

    /// Which NaN an operation gives is not defined.
    fn float_case(self, result: &str, text: &str) -> Case {
        self.case(
            result,
            &format!(
                "{}; %nan = fcmp uno {result} %x, %x; %r = select $M %nan, {result} zeroinitializer, {result} %x",
                text.replace("%r", "%x")
            ),
        )
    }

    fn compare(self, name: &str, left: &str, right: &str) -> String {
        format!("%{name} = {} $T %{left}, %{right}", if self.is_float() { "fcmp olt" } else { "icmp slt" })
    }

    fn integer_cases(self, cases: &mut Vec<Case>) {
        let mut add = |text: String| cases.push(self.case("$T", &text));
        for op in ["add", "sub", "mul", "and", "or", "xor"] {
            ["%b", "$(1)", "$(5)", "$(-64)", "$(127)"]
                .iter()
                .for_each(|right| add(format!("%r = {op} $T %a, {right}")));
        }
        for op in ["shl", "lshr", "ashr"] {
            add(format!("%n = urem $T %b, $($B); %r = {op} $T %a, %n"));
            [1, bits_of(self.element) - 1].iter().for_each(|count| add(format!("%r = {op} $T %a, $({count})")));
            if self.lanes > 0 {
                add(format!(
                    "%e = load $E, ptr %in; %n = urem $E %e, $B; %i = insertelement $T poison, $E %n, i32 0; \
                        %s = shufflevector $T %i, $T poison, <$N x i32> zeroinitializer; %r = {op} $T %b, %s"
                ));
            }
        }
        for op in ["udiv", "sdiv", "urem", "srem"] {
            add(format!("%e = and $T %b, $(-4); %d = or $T %e, $(2); %r = {op} $T %a, %d"));
            [3, 7, 8, 10, -5, -16].iter().for_each(|divisor| add(format!("%r = {op} $T %a, $({divisor})")));
        }
        for name in ["smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"] {
            add(format!("%r = call $T @llvm.{name}($T %a, $T %b)"));
        }
        ["abs", "ctlz", "cttz"].iter().for_each(|name| add(format!("%r = call $T @llvm.{name}($T %a, i1 false)")));
        let reversal = if bits_of(self.element).is_multiple_of(16) { "bswap" } else { "bitreverse" };
        ["ctpop", reversal].iter().for_each(|name| add(format!("%r = call $T @llvm.{name}($T %a)")));
        for name in ["fshl", "fshr"] {
            ["$T %b, $T %c", "$T %a, $T $(3)"]
                .iter()
                .for_each(|rest| add(format!("%r = call $T @llvm.{name}($T %a, {rest})")));
        }
        add("%n = xor $T %a, $(-1); %r = and $T %b, %n".into());
        add("%n = xor $T %a, $(-1); %m = or $T %n, %c; %k = and $T %b, %m; %r = xor $T %k, %a".into());
        add("%n = and $T %a, $(85); %r = xor $T %b, %n".into());
        add("%m = icmp ult $T %a, %c; %y = sub $T %a, %b; %r = select $M %m, $T %y, $T %c".into());
        add("%n = and $T %a, $(127); %r = mul $T %n, $(77)".into());
        for count in [3, bits_of(self.element) / 2] {
            add(format!(
                "%n = shl $T %a, $({count}); %m = lshr $T %a, $({}); %r = or $T %m, %n",
                bits_of(self.element) - count
            ));
        }
        if self.element == "i64" {
            add("%n = and $T %a, $(4294967295); %m = lshr $T %b, $(32); %r = mul $T %n, %m".into());
        }
        add("%n = shl $T %a, $(2); %r = add $T %b, %n".into());
        add("%n = lshr $T %a, $(3); %m = and $T %b, $(15); %r = mul $T %n, %m".into());
        add("%n = and $T %a, $(6); %m = icmp eq $T %n, $(0); %r = select $M %m, $T %b, $T %c".into());
        for pred in ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"] {
            ["%b", "$(0)", "$(-1)"]
                .iter()
                .for_each(|right| add(format!("%m = icmp {pred} $T %a, {right}; %r = sext $M %m to $T")));
        }
        for other in INTEGERS.into_iter().filter(|&other| bits_of(other) != bits_of(self.element)) {
            let casts = if bits_of(other) > bits_of(self.element) { &["zext", "sext"][..] } else { &["trunc"] };
            cases.extend(
                casts
                    .iter()
                    .map(|cast| self.case(&self.of(other), &format!("%r = {cast} $T %a to {}", self.of(other)))),
            );
        }
        for (cast, other) in
            ["sitofp", "uitofp"].into_iter().flat_map(|cast| FLOATS.map(|other| (cast, self.of(other))))
        {
            cases.push(self.case(&other, &format!("%r = {cast} $T %a to {other}")));
        }
        for name in ["add", "mul", "and", "or", "xor", "smin", "umax"].into_iter().filter(|_| self.lanes > 0) {
            cases.push(self.case("$E", &format!("%r = call $E @llvm.vector.reduce.{name}($T %a)")));
        }
        for cast in ["zext", "sext"].into_iter().filter(|_| self.lanes > 0 && self.element == "i8") {
            let wide = self.of("i32");
            let sum = format!("%y = {cast} $T %a to {wide}; %r = call i32 @llvm.vector.reduce.add({wide} %y)");
            cases.push(self.case("i32", &sum));
        }
    }

    fn float_cases(self, cases: &mut Vec<Case>) {
        let mut add = |text: String| cases.push(self.float_case("$T", &text));
        ["fadd", "fmul"].iter().for_each(|op| {
            add(format!("%m = fcmp olt $T %a, %c; %y = {op} $T %a, %b; %r = select $M %m, $T %y, $T %c"))
        });
        ["fadd", "fsub", "fmul", "fdiv", "frem"].iter().for_each(|op| add(format!("%r = {op} $T %a, %b")));
        for name in ["sqrt", "fabs", "floor", "ceil", "trunc", "round", "roundeven", "rint"] {
            add(format!("%r = call $T @llvm.{name}($T %a)"));
        }
        add("%r = fneg $T %a".into());
        add("%r = call $T @llvm.copysign($T %a, $T %b)".into());
        // The sum takes away the sign of a zero, which is not defined.
        ["minnum", "maxnum"]
            .iter()
            .for_each(|name| add(format!("%m = call $T @llvm.{name}($T %a, $T %b); %r = fadd $T %m, $(0.0)")));
        ["%a, $T %b, $T %c", "%n, $T %b, $T %a", "%b, $T %b, $T %n"]
            .iter()
            .for_each(|rest| add(format!("%n = fneg $T %c; %r = call $T @llvm.fma($T {rest})")));
        // The product is exact, so it does not matter whether it is fused.
        for sum in ["fadd contract $T %p, %b", "fsub contract $T %p, %b", "fsub contract $T %b, %p"] {
            add(format!(
                "%k = fcmp olt $T %a, %c; %f = select $M %k, $T $(1.0), $T $(-1.0); %p = fmul contract $T %f, %c; \
                    %r = {sum}"
            ));
        }
        for pred in ["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une"] {
            ["%a, $T %b", "%b, $T %a", "%c, $T %a"]
                .iter()
                .for_each(|arms| add(format!("%m = fcmp {pred} $T %a, %b; %r = select $M %m, $T {arms}")));
        }
        for pred in ["oeq", "ogt", "ole", "one", "ord", "ueq", "uge", "ult", "une"] {
            cases.push(
                self.case(&self.of("i8"), &format!("%m = fcmp {pred} $T %a, %b; %r = zext $M %m to {}", self.of("i8"))),
            );
        }
        for other in FLOATS.into_iter().filter(|&other| other != self.element) {
            let cast = if bits_of(other) > bits_of(self.element) { "fpext" } else { "fptrunc" };
            cases.push(self.float_case(&self.of(other), &format!("%r = {cast} $T %a to {}", self.of(other))));
        }
        for (cast, other, operand) in
            INTEGERS.into_iter().flat_map(|other| [("fptosi", other, "%a"), ("fptoui", other, "%size")])
        {
            let bits =
                (bits_of(other) - usize::from(cast == "fptosi")).min(if self.element == "half" { 15 } else { 64 });
            let fitting = format!(
                "%n = fneg $T %a; %k = fcmp olt $T %a, %n; %size = select $M %k, $T %n, $T %a; \
                    %m = fcmp olt $T %size, $({}.0); %v = select $M %m, $T {operand}, $T $(1.0)",
                1u128 << bits
            );
            cases.push(self.case(&self.of(other), &format!("{fitting}; %r = {cast} $T %v to {}", self.of(other))));
        }
    }

    fn choices(self, cases: &mut Vec<Case>) {
        let masks = format!(
            "{}; {}; %n = xor $M %k, %k; %t = icmp eq $M %n, %n; %not = xor $M %m, %t",
            self.compare("m", "a", "b"),
            self.compare("k", "c", "a")
        );
        let conditions = [
            "and $M %m, %k",
            "or $M %not, %k",
            "and $M %k, %not",
            "select $M %m, $M %k, $M %not",
            "select $M %k, $M zeroinitializer, $M %m",
        ];
        for (condition, arms) in conditions
            .into_iter()
            .zip(["%b, $T %c", "zeroinitializer, $T %c", "%c, $T zeroinitializer"].into_iter().cycle())
        {
            cases.push(self.case("$T", &format!("{masks}; %q = {condition}; %r = select $M %q, $T {arms}")));
        }
        cases.push(self.case("$T", "%y = load i8, ptr %in; %q = trunc i8 %y to i1; %r = select i1 %q, $T %b, $T %c"));
        let mask = self.compare("m", "a", "b");
        cases.push(self.case(
            "$T",
            &format!(
                "{mask}; \
            %r = call $T @choose$N$E($T %a, $M %m, i8 1, $T %b, $T %a, $T %a, double 1.0, $T %b, $T %a, $T %b, $T %c)"
            ),
        ));
        for other in INTEGERS.map(|other| self.of(other)) {
            cases.push(self.case(&other, &format!("{mask}; %r = sext $M %m to {other}")));
        }
    }

    fn vector_cases(self, random: &mut Random, cases: &mut Vec<Case>) {
        let (lanes, mask) = (self.lanes, self.compare("m", "a", "b"));
        let pointers = "%y = load <$N x i8>, ptr %in, align 1; %z = and <$N x i8> %y, splat (i8 63)";
        let mut add = |result: &str, text: String| cases.push(self.case(result, &format!("{mask}; {text}")));
        add(
            "i64",
            "%y = bitcast $M %m to i$N; %r = zext i$N %y to i64"
                .replace("zext i$N %y to i64", if lanes == 64 { "add i64 %y, 0" } else { "zext i$N %y to i64" }),
        );
        add(
            "$T",
            "%y = load i$N, ptr %in, align 1; %q = bitcast i$N %y to $M; %r = select $M %q, $T %b, $T %c".replace(
                "load i$N, ptr %in, align 1",
                if lanes == 64 { "load i64, ptr %in, align 1" } else { "trunc i64 %word to i$N" },
            ),
        );
        for (name, source) in [("or", "%m"), ("and", "%m"), ("or", "%same"), ("and", "%all")] {
            add(
                "i8",
                format!(
                    "%same = xor $M %m, %m; %all = xor $M %same, splat (i1 true); \
                        %y = call i1 @llvm.vector.reduce.{name}($M {source}); %r = zext i1 %y to i8"
                ),
            );
        }
        // Addresses that fold to constant expressions.
        add(
            "$E",
            "%p = getelementptr i8, ptr @inputs, <$N x i32> splat (i32 3); %q = extractelement <$N x ptr> %p, i32 1; \
            %r = load $E, ptr %q, align 1"
                .into(),
        );
        add("$T", "%r = call $T @llvm.masked.load(ptr align 1 %in, $M %m, $T %c)".into());
        add(
            "$T",
            "store $T %c, ptr %out, align 1; call void @llvm.masked.store($T %b, ptr align 1 %out, $M %m); \
            %r = load $T, ptr %out, align 1"
                .into(),
        );
        for (index, stride) in [("i32", "$E"), ("i64", "$E"), ("i32", "[3 x i8]")] {
            let indices = format!("{pointers}; %i = zext <$N x i8> %z to <$N x {index}>");
            let addresses =
                |base: &str| format!("{indices}; %p = getelementptr {stride}, ptr {base}, <$N x {index}> %i");
            add(
                "$T",
                format!("{}; %r = call $T @llvm.masked.gather(<$N x ptr> align 1 %p, $M %m, $T %c)", addresses("%in")),
            );
            add(
                "$T",
                format!(
                    "{}; call void @llvm.masked.scatter($T %b, <$N x ptr> align 1 %p, $M %m); \
                        %r = load $T, ptr %out, align 1",
                    addresses("%out")
                ),
            );
        }
        add(
            "$T",
            format!(
                "{pointers}; %i = zext <$N x i8> %z to <$N x i32>; \
                    %r = call $T @lanewright.permute.v$N$E($T %b, <$N x i32> %i)"
            ),
        );
        add(
            "$E",
            "%q = insertelement $M %m, i1 true, i32 1; %y = call $T @lanewright.compress.v$N$E($T %c, $M %q); \
            %r = extractelement $T %y, i32 0"
                .into(),
        );
        add(
            "$T",
            "%i = urem i64 %word, $N; %y = extractelement $T %b, i64 %i; %j = urem i64 %i, 2; \
            %r = insertelement $T %c, $E %y, i64 %j"
                .into(),
        );
        add(
            "$T",
            "%i = urem i64 %word, $N; %y = extractelement $T %b, i64 %i; %z = insertelement $T poison, $E %y, i64 0; \
            %r = shufflevector $T %z, $T poison, <$N x i32> zeroinitializer"
                .into(),
        );
        for _ in 0..4 {
            let [from, to] = [(); 2].map(|()| random.below(lanes));
            add("$T", format!("%y = extractelement $T %b, i32 {from}; %r = insertelement $T %c, $E %y, i32 {to}"));
        }
        let inserts = (0..lanes).map(|lane| {
            format!(
                "; %p{lane} = getelementptr $E, ptr %in, i32 {}; \
            %e{lane} = load $E, ptr %p{lane}, align 1; %v{} = insertelement $T %v{lane}, $E %e{lane}, i32 {lane}",
                random.below(64),
                lane + 1
            )
        });
        add("$T", format!("%v0 = freeze $T %c{}; %r = freeze $T %v$N", inserts.collect::<String>()));
        let rules: [fn(usize, usize, usize) -> usize; 9] = [
            |_, _, any| any,
            |_, lanes, any| any % lanes,
            |lane, _, _| lane,
            |lane, lanes, _| lane + lanes / 2,
            |lane, _, _| lane ^ 1,
            |lane, _, _| 2 * lane + 1,
            |lane, lanes, any| lane + any % 2 * lanes,
            |lane, lanes, _| lane / 2 + lane % 2 * lanes,
            |_, _, _| 0,
        ];
        for (rule, length) in
            rules.into_iter().flat_map(|rule| [lanes, lanes / 2, (2 * lanes).min(64)].map(|length| (rule, length)))
        {
            let picks: Vec<_> = (0..length)
                .map(|lane| format!("i32 {}", rule(lane, lanes, random.below(2 * lanes)) % (2 * lanes)))
                .collect();
            add(
                &format!("<{length} x $E>"),
                format!("%r = shufflevector $T %b, $T %c, <{length} x i32> <{}>", picks.join(", ")),
            );
        }
    }

    pub fn cases(self, random: &mut Random) -> Vec<Case> {
        let mut cases = Vec::new();
        if self.is_float() {
            self.float_cases(&mut cases)
        } else {
            self.integer_cases(&mut cases)
        }
        self.choices(&mut cases);
        if self.lanes > 0 {
            self.vector_cases(random, &mut cases);
        }
        cases
    }

    /// What the cases call. The function has more arguments than there are registers.
    pub fn callees(self) -> String {
        let parameters = "$T %a, $M %m, i8 %b, $T %c, $T %d, $T %e, double %f, $T %g, $T %h, $T %i, $T %j";
        let function = format!(
            "define internal $T @choose$N$E({parameters}) #0 {{; %r = select $M %m, $T %c, $T %j; ret $T %r; }}; "
        );
        let ours =
            "declare $T @lanewright.permute.v$N$E($T, <$N x i32>); declare $T @lanewright.compress.v$N$E($T, $M); ";
        self.case("", &(function + if self.lanes > 0 { ours } else { "" })).text
    }
}
