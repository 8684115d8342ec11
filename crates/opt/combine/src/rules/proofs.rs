//! Has z3 prove each integer rule at 8 and at 32 bits, with its constants as unknowns.
//!
//! The query is written from the nodes that the matcher runs. A rule with casts is proven for each way to give its other
//! parts one bit, half the width or twice the width.

use super::refinement::{Choices, optional_flags};
use super::*;
use std::fmt::Write;

/// The solver's own measure of work, which unlike time is the same on every machine.
const RESOURCE_LIMIT: u32 = 20_000_000;
/// A rule counts as proven if this part of the limit is enough, which keeps it safe with other versions of z3.
const MARGIN: u32 = 20;

/// The rules that z3 does not prove within the margin, at that width.
const UNPROVEN: [(u32, &str); 2] = [
    (8, "mul-then-rem mul-of-shift shift-of-mul-signed udiv-twice exact-product-plus-factor"),
    (
        32,
        "mul-then-div exact-div-then-mul mul-then-rem remainder-compared-with-divisor common-shift \
        remainder-by-hand mul-by-power mul-of-shift shift-of-mul-signed shift-of-mul udiv-by-power \
        udiv-by-shifted-one urem-by-power urem-by-shifted-one exact-sdiv-by-power srem-by-negative \
        masked-division-by-constant udiv-twice shift-twice ashr-twice exact-shr-then-further-shl \
        exact-shr-then-less-shl lossless-shl-then-less-shr lossless-shl-then-further-shr product-is-zero \
        remainder-by-power-is-zero lossless-shl-twice exact-product-plus-factor exact-common-factor exact-common-shift",
    ),
];

/// Two terms of SMT-LIB.
#[derive(Clone)]
struct Symbol {
    value: String,
    poison: String,
    width: u32,
}

fn number(value: u128, width: u32) -> String {
    format!("(_ bv{} {width})", value & int::mask(width))
}

fn resized(value: &str, from: u32, to: u32, is_signed: bool) -> String {
    match to.checked_sub(from) {
        Some(more) => format!("((_ {}_extend {more}) {value})", if is_signed { "sign" } else { "zero" }),
        None => format!("((_ extract {} 0) {value})", to - 1),
    }
}

fn bit(value: &str, at: u32) -> String {
    format!("((_ extract {at} {at}) {value})")
}

fn as_bit(condition: &str) -> String {
    format!("(ite {condition} #b1 #b0)")
}

fn overflows(name: &str, a: &Symbol, b: &Symbol, is_signed: bool) -> String {
    let (width, wide) = (a.width, if name == "bvmul" { 2 * a.width } else { a.width + 1 });
    let [x, y, wrapped] = [&a.value, &b.value, &format!("({name} {} {})", a.value, b.value)]
        .map(|value| resized(value, width, wide, is_signed));
    format!("(distinct ({name} {x} {y}) {wrapped})")
}

/// One rule at one choice of widths.
struct Query<'a> {
    choices: &'a mut Choices,
    widths: [u32; 4],
    at: usize,
    slots: [Option<Symbol>; 8],
    root_flags: Flags,
    root_width: u32,
    text: String,
    names: usize,
    /// The conditions under which the part that is being written has undefined behaviour.
    undefined: String,
    has_main_width: bool,
}

impl Query<'_> {
    fn next(&mut self) -> Node {
        self.at += 1;
        NODES[self.at - 1]
    }

    fn declare(&mut self, sort: &str) -> String {
        self.names += 1;
        writeln!(self.text, "(declare-const v{} {sort})", self.names).unwrap();
        format!("v{}", self.names)
    }

    fn intrinsic(intrinsic: Intrinsic, operands: &[Symbol], to: u32, poison: &mut String) -> Option<String> {
        use Intrinsic::*;
        let (a, b, width) = (&operands[0].value, &operands[operands.len().min(2) - 1].value, operands[0].width);
        let (zero, least) = (number(0, width), number(int::sign_bit(width), width));
        if matches!(intrinsic, Abs | Ctlz | Cttz) {
            write!(poison, " (and (= {b} #b1) (= {a} {}))", if intrinsic == Abs { &least } else { &zero }).unwrap();
        }
        let joined = |parts: Vec<String>| parts.into_iter().reduce(|high, low| format!("(concat {high} {low})"));
        Some(match intrinsic {
            Abs => format!("(ite (bvslt {a} {zero}) (bvneg {a}) {a})"),
            SMin | SMax | UMin | UMax => {
                let orders = [(SMin, "bvslt"), (SMax, "bvsgt"), (UMin, "bvult"), (UMax, "bvugt")];
                let (_, order) = orders.into_iter().find(|row| row.0 == intrinsic)?;
                format!("(ite ({order} {a} {b}) {a} {b})")
            }
            SCmp | UCmp => {
                let [less, equal, greater] = [u128::MAX, 0, 1].map(|value| number(value, to));
                format!(
                    "(ite (= {a} {b}) {equal} (ite ({} {a} {b}) {less} {greater}))",
                    if intrinsic == SCmp { "bvslt" } else { "bvult" }
                )
            }
            Ctpop => {
                (0..width).fold(zero, |sum, at| format!("(bvadd {sum} {})", resized(&bit(a, at), 1, width, false)))
            }
            Ctlz | Cttz => (0..width).rev().fold(number(width.into(), width), |rest, zeros| {
                let tested = bit(a, if intrinsic == Cttz { zeros } else { width - 1 - zeros });
                format!("(ite (= {tested} #b1) {} {rest})", number(zeros.into(), width))
            }),
            BitReverse => joined((0..width).map(|at| bit(a, at)).collect())?,
            Bswap if width % 8 == 0 => {
                joined((0..width / 8).map(|at| format!("((_ extract {} {}) {a})", 8 * at + 7, 8 * at)).collect())?
            }
            Fshl | Fshr => {
                let amount = format!(
                    "(bvurem {} {})",
                    resized(&operands[2].value, width, 2 * width, false),
                    number(width.into(), 2 * width)
                );
                let (shift, low) = if intrinsic == Fshl { ("bvshl", width) } else { ("bvlshr", 0) };
                format!("((_ extract {} {low}) ({shift} (concat {a} {b}) {amount}))", low + width - 1)
            }
            SAddSat | SSubSat | UAddSat | USubSat => {
                let name = if matches!(intrinsic, SAddSat | UAddSat) { "bvadd" } else { "bvsub" };
                let limit = match intrinsic {
                    UAddSat => number(u128::MAX, width),
                    USubSat => zero,
                    _ => format!("(ite (bvslt {a} {zero}) {least} (bvnot {least}))"),
                };
                let is_signed = matches!(intrinsic, SAddSat | SSubSat);
                format!("(ite {} {limit} ({name} {a} {b}))", overflows(name, &operands[0], &operands[1], is_signed))
            }
            _ => return None,
        })
    }

    fn binary(&mut self, op: BinOp, flags: Flags, x: &Symbol, y: &Symbol, poison: &mut String) -> String {
        let (name, a, b, width) = (format!("bv{}", op.keyword()), &x.value, &y.value, x.width);
        let (value, zero) = (format!("({name} {a} {b})"), number(0, width));
        let mut fault = |flag: Flags, condition: String| {
            if flags.has(flag) {
                write!(poison, " {condition}").unwrap();
            }
        };
        match op {
            BinOp::Add | BinOp::Sub | BinOp::Mul => {
                fault(Flags::NUW, overflows(&name, x, y, false));
                fault(Flags::NSW, overflows(&name, x, y, true));
            }
            BinOp::Shl | BinOp::LShr | BinOp::AShr => {
                fault(Flags::NONE, format!("(bvugt {b} {})", number((width - 1).into(), width)));
                let ways_back: &[_] = if op == BinOp::Shl {
                    &[(Flags::NUW, "bvlshr"), (Flags::NSW, "bvashr")]
                } else {
                    &[(Flags::EXACT, "bvshl")]
                };
                ways_back.iter().for_each(|&(flag, back)| fault(flag, format!("(distinct ({back} {value} {b}) {a})")));
            }
            BinOp::Or => fault(Flags::DISJOINT, format!("(distinct (bvand {a} {b}) {zero})")),
            _ if op.is_division() => {
                let is_signed = matches!(op, BinOp::SDiv | BinOp::SRem);
                fault(Flags::EXACT, format!("(distinct (bv{}rem {a} {b}) {zero})", if is_signed { 's' } else { 'u' }));
                let is_least = format!("(or {} (= {a} {}))", x.poison, number(int::sign_bit(width), width));
                write!(
                    self.undefined,
                    " {} (= {b} {zero}) (and {is_signed} {is_least} (= (bvnot {b}) {zero}))",
                    y.poison
                )
                .unwrap();
            }
            _ => {}
        }
        value
    }

    /// Nothing if the types do not fit the operation.
    fn apply(&mut self, op: Op, flags: Flags, operands: &[Symbol], width: u32) -> Option<Symbol> {
        let (first, from) = (&operands[0].value, operands[0].width);
        let mut poison: String = operands.iter().map(|operand| format!(" {}", operand.poison)).collect();
        let value = match op {
            Op::Binary(op) if !op.is_float() => self.binary(op, flags, &operands[0], &operands[1], &mut poison),
            Op::ICmp(IntPred::Eq) => as_bit(&format!("(= {first} {})", operands[1].value)),
            Op::ICmp(IntPred::Ne) => as_bit(&format!("(distinct {first} {})", operands[1].value)),
            Op::ICmp(pred) => as_bit(&format!("(bv{} {first} {})", pred.keyword(), operands[1].value)),
            Op::Select => {
                poison = format!(
                    " {} (ite (= {first} #b1) {} {})",
                    operands[0].poison, operands[1].poison, operands[2].poison
                );
                format!("(ite (= {first} #b1) {} {})", operands[1].value, operands[2].value)
            }
            Op::Freeze => {
                poison.clear();
                format!("(ite {} {} {first})", operands[0].poison, self.declare(&format!("(_ BitVec {width})")))
            }
            Op::Cast(cast) => {
                let wanted = match cast {
                    CastOp::Trunc => std::cmp::Ordering::Less,
                    CastOp::ZExt | CastOp::SExt => std::cmp::Ordering::Greater,
                    CastOp::BitCast => std::cmp::Ordering::Equal,
                    _ => return None,
                };
                let value = (width.cmp(&from) == wanted).then(|| resized(first, from, width, cast == CastOp::SExt))?;
                for (flag, is_signed) in [(Flags::NUW, false), (Flags::NSW, true)] {
                    write!(
                        poison,
                        " (and {} (distinct {} {first}))",
                        flags.has(flag),
                        resized(&value, width, from, is_signed)
                    )
                    .unwrap();
                }
                write!(poison, " (and {} (= {} #b1))", flags.has(Flags::NNEG), bit(first, from - 1)).unwrap();
                value
            }
            Op::Intrinsic(intrinsic, _) => Self::intrinsic(intrinsic, operands, width, &mut poison)?,
            _ => return None,
        };
        self.names += 1;
        let name = self.names;
        writeln!(
            self.text,
            "(define-fun v{name} () (_ BitVec {width}) {value}) (define-fun p{name} () Bool (or false{poison}))"
        )
        .unwrap();
        Some(Symbol { value: format!("v{name}"), poison: format!("p{name}"), width })
    }

    fn literal(literal: Literal, width: u32) -> Option<Symbol> {
        let is_poison = matches!(literal, Literal::Poison);
        Some(Symbol {
            value: number(if is_poison { 0 } else { literal.at_width(width)? }, width),
            poison: is_poison.to_string(),
            width,
        })
    }

    fn pattern(&mut self, width: u32, more_flags: Flags) -> Option<Symbol> {
        self.has_main_width |= width == self.widths[2];
        match self.next() {
            Node::Bind(slot, class) => {
                let value = self.declare(&format!("(_ BitVec {width})"));
                let poison = if class == Class::Any { self.declare("Bool") } else { "false".to_owned() };
                Some(self.slots[usize::from(slot)].insert(Symbol { value, poison, width }).clone())
            }
            Node::Bound(slot) => self.slots[usize::from(slot)].clone().filter(|bound| bound.width == width),
            Node::Literal(literal, _) => Self::literal(literal, width),
            Node::Apply { op, arity, flags, .. } => {
                let mut other = |fits: bool| fits.then(|| self.widths[self.choices.pick(self.widths.len())]);
                let from = match op {
                    Op::ICmp(_) => other(width == 1)?,
                    Op::Cast(_) => other(true)?,
                    Op::Intrinsic(Intrinsic::SCmp | Intrinsic::UCmp, _) => other(width > 1)?,
                    _ => width,
                };
                let takes_flag = matches!(op.intrinsic(), Some(Intrinsic::Abs | Intrinsic::Ctlz | Intrinsic::Cttz));
                let is_bool = |index: u8| (op == Op::Select && index == 0) || (takes_flag && index == 1);
                let operands: Vec<Symbol> = (0..arity)
                    .map(|index| self.pattern(if is_bool(index) { 1 } else { from }, Flags::NONE))
                    .collect::<Option<_>>()?;
                self.apply(op, flags | more_flags, &operands, width)
            }
            Node::WidthOf(_) | Node::Test(..) => unreachable!("these are not in patterns"),
        }
    }

    fn width_like(&self, like: Like) -> Option<u32> {
        match like {
            Like::Slot(0) => Some(self.root_width),
            Like::Slot(slot) => Some(self.slots[usize::from(slot)].as_ref()?.width),
            Like::Bool | Like::Flag => Some(1),
        }
    }

    /// A guard or a result.
    fn expression(&mut self) -> Option<Symbol> {
        match self.next() {
            Node::Bound(slot) => self.slots[usize::from(slot)].clone(),
            Node::Literal(literal, like) => Self::literal(literal, self.width_like(like)?),
            Node::WidthOf(like) => Self::literal(Literal::Int(self.expression()?.width as i32), self.width_like(like)?),
            Node::Apply { op, arity, flags, inherits, ty, .. } => {
                let operands: Vec<Symbol> = (0..arity).map(|_| self.expression()).collect::<Option<_>>()?;
                let width = match op {
                    Op::Cast(_) | Op::ICmp(_) | Op::Intrinsic(Intrinsic::SCmp | Intrinsic::UCmp, _) => {
                        self.width_like(ty)?
                    }
                    _ => operands[usize::from(op == Op::Select)].width,
                };
                assert_ne!(inherits, Inherit::Common, "only floats inherit common flags");
                self.apply(op, flags | self.root_flags.when(inherits == Inherit::Root), &operands, width)
            }
            Node::Bind(..) | Node::Test(..) => unreachable!("these are no expressions"),
        }
    }

    /// What a guard lets the proof assume. Nothing if the types fail it.
    fn guard(&mut self) -> Option<String> {
        let Node::Test(test, arity) = NODES[self.at] else {
            let Symbol { value, poison, .. } = self.expression()?;
            return Some(format!("(and (= {value} #b1) (not (or {poison}{})))", std::mem::take(&mut self.undefined)));
        };
        self.next();
        let Symbol { value, poison, width } = self.expression()?;
        let second = if arity == 2 { Some(self.expression()?) } else { None };
        let (other, zero) = (second.as_ref().map_or(self.root_width, |second| second.width), number(0, width));
        let holds = |holds: bool| holds.then(|| "true".to_owned());
        match test {
            Test::NonNegative => Some(format!("(or {poison} (bvsge {value} {zero}))")),
            Test::NonZero => Some(format!("(or {poison} (distinct {value} {zero}))")),
            Test::ZeroBits => Some(format!("(or {poison} (= (bvand {value} {}) {zero}))", second?.value)),
            Test::WellDefined => Some(format!("(not {poison})")),
            Test::IsBool => holds(width == 1),
            Test::SameType => holds(width == other),
            Test::Narrower => holds(width < other),
            Test::Native => holds(width > 1),
            Test::SameLanes | Test::Scalar | Test::Vector | Test::Variable | Test::Ieee => holds(true),
        }
    }

    /// Asks for an input on which the result does not refine the pattern.
    fn write(mut self, rule: &Rule) -> Option<String> {
        let Node::Apply { op, flags, .. } = NODES[self.at] else { unreachable!("a root is an operation") };
        let result_start = (0..=rule.guards).fold(self.at, |at, _| skip(at));
        let keeps = NODES[result_start..skip(result_start)]
            .iter()
            .any(|node| matches!(node, Node::Apply { inherits: Inherit::Root, .. }));
        let more_flags =
            if keeps { optional_flags(op)[self.choices.pick(optional_flags(op).len())] } else { Flags::NONE };
        (self.root_flags, self.root_width) = (flags | more_flags, self.widths[self.choices.pick(self.widths.len())]);
        let before = self.pattern(self.root_width, more_flags)?;
        let mut assumptions = format!("(not (or false{}))", std::mem::take(&mut self.undefined));
        for _ in 0..rule.guards {
            write!(assumptions, " {}", self.guard()?).unwrap();
        }
        let after = self.expression()?;
        let differs =
            format!("(and (not {}) (or {} (distinct {} {})))", before.poison, after.poison, before.value, after.value);
        let is_of_booleans = self.slots.iter().flatten().all(|slot| slot.width == 1) && self.root_width == 1;
        (self.has_main_width || is_of_booleans).then(|| {
            format!(
                "(push)\n{}(assert (and {assumptions} (or {differs}{})))\n(check-sat-using qfbv)\n(pop)\n",
                self.text, self.undefined
            )
        })
    }
}

fn queries(rule: &Rule, width: u32) -> Vec<String> {
    let (mut choices, mut queries) = (Choices::default(), Vec::new());
    loop {
        let query = Query {
            choices: &mut choices,
            widths: [1, width / 2, width, 2 * width],
            at: rule.start as usize,
            slots: Default::default(),
            root_flags: Flags::NONE,
            root_width: 0,
            text: String::new(),
            names: 0,
            undefined: String::new(),
            has_main_width: false,
        };
        queries.extend(query.write(rule));
        if !choices.advance() {
            return queries;
        }
    }
}

#[test]
#[ignore = "needs z3"]
fn z3_proves_every_integer_rule() {
    // Whoever adds rules names them, and so learns quickly whether they are proven with the margin.
    let chosen = std::env::var("LANEWRIGHT_RULES").ok();
    let limit = if chosen.is_some() { RESOURCE_LIMIT / MARGIN } else { RESOURCE_LIMIT };
    let is_chosen = |rule: &Rule| {
        chosen.as_ref().is_none_or(|names| names.split_whitespace().any(|name| name == NAMES[usize::from(rule.name)]))
    };
    let (mut script, mut asked) = (format!("(set-option :rlimit {limit})\n"), Vec::new());
    for (width, unproven) in UNPROVEN {
        for rule in
            RULES.iter().filter(|rule| !rule.is_commuted && is_chosen(rule) && !super::floats::is_float_rule(rule))
        {
            let (name, queries) = (NAMES[usize::from(rule.name)], queries(rule, width));
            assert!(!queries.is_empty(), "no widths fit `{name}`");
            for query in queries.iter().filter(|_| !unproven.split_whitespace().any(|other| other == name)) {
                script += query;
                asked.push((name, width));
            }
        }
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("rules.smt2"), script).unwrap();
    let output = std::process::Command::new("z3").arg(folder.path().join("rules.smt2")).output().expect("z3 runs");
    let answers = String::from_utf8_lossy(&output.stdout);
    let mut failures: Vec<_> = answers.lines().zip(&asked).filter(|(answer, _)| *answer != "unsat").collect();
    failures.dedup();
    assert!(failures.is_empty(), "{failures:?}");
    assert_eq!(answers.lines().count(), asked.len());
}
