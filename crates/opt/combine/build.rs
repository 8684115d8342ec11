//! Compiles `rules/*.rules` to the tables that `src/rules` runs. `rules/README.md` describes the language.
//!
//! Each line is expanded over its braces, parsed, typed, and written once for each way of commuting its pattern.

use std::collections::HashMap;
use std::fmt::Write;

#[derive(Clone, PartialEq)]
enum Tree {
    Atom(String),
    Apply(String, Vec<Tree>),
}

const BINARY: &str = "Add Sub Mul UDiv SDiv URem SRem Shl LShr AShr And Or Xor FAdd FSub FMul FDiv FRem";
const CASTS: &str = "Trunc ZExt SExt FPTrunc FPExt FPToUI FPToSI UIToFP SIToFP PtrToInt IntToPtr BitCast";
const INTRINSICS: &str = "Abs SMin SMax UMin UMax SCmp UCmp Ctpop Ctlz Cttz Bswap BitReverse Fshl Fshr SAddSat UAddSat \
    SSubSat USubSat Sqrt Fabs Floor Ceil Round RoundEven Rint NearbyInt CopySign MinNum MaxNum Minimum Maximum Fma \
    FMulAdd";
const TESTS: &str =
    "NonNegative NonZero ZeroBits IsBool SameType Narrower Scalar Vector Native WellDefined Variable SameLanes Ieee";
const COMMUTATIVE: &str =
    "add mul and or xor fadd fmul smin smax umin umax saddsat uaddsat minnum maxnum minimum maximum";
#[rustfmt::skip]
const SWAPPED: &[(&str, &str)] = &[
    ("eq", "eq"), ("ne", "ne"), ("ult", "ugt"), ("ule", "uge"), ("slt", "sgt"), ("sle", "sge"),
    ("f-oeq", "f-oeq"), ("f-one", "f-one"), ("f-ueq", "f-ueq"), ("f-une", "f-une"), ("f-ord", "f-ord"),
    ("f-uno", "f-uno"), ("f-olt", "f-ogt"), ("f-ole", "f-oge"), ("f-ult", "f-ugt"), ("f-ule", "f-uge"),
];

fn find<'a>(list: &'a str, name: &str) -> Option<&'a str> {
    list.split_whitespace().find(|item| item.eq_ignore_ascii_case(&name.replace('-', "")))
}

fn capitalized(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}

/// The operation's name in a head such as `add.nsw!`.
fn name_of(head: &str) -> &str {
    head.split(['.', '!']).next().unwrap_or(head)
}

fn swapped(name: &str) -> Option<&'static str> {
    SWAPPED.iter().find_map(|&(a, b)| (name == a).then_some(b).or((name == b).then_some(a)))
}

fn is_comparison(name: &str) -> bool {
    swapped(name).is_some() || name.starts_with("f-")
}

/// Whether the result's type is not that of the operands.
fn changes_type(name: &str) -> bool {
    find(CASTS, name).is_some() || matches!(name, "scmp" | "ucmp" | "width")
}

fn operation(name: &str) -> String {
    let listed = |list, form: &str| find(list, name).map(|found| form.replace('%', found));
    listed(BINARY, "Op::Binary(BinOp::%)")
        .or_else(|| listed(CASTS, "Op::Cast(CastOp::%)"))
        .or_else(|| listed(INTRINSICS, "Op::Intrinsic(Intrinsic::%, Call::PLAIN)"))
        .or_else(|| listed("FNeg Select Freeze", "Op::%"))
        .or_else(|| (name == "ftrunc").then(|| "Op::Intrinsic(Intrinsic::Trunc, Call::PLAIN)".to_owned()))
        .or_else(|| name.strip_prefix("f-").map(|pred| format!("Op::FCmp(FloatPred::{})", capitalized(pred))))
        .or_else(|| swapped(name).map(|_| format!("Op::ICmp(IntPred::{})", capitalized(name))))
        .unwrap_or_else(|| panic!("unknown operation `{name}`"))
}

fn parse(text: &str) -> Vec<Tree> {
    let mut stack = vec![Vec::new()];
    for token in text.replace('(', " ( ").replace(')', " ) ").split_whitespace() {
        let tree = match token {
            "(" => {
                stack.push(Vec::new());
                continue;
            }
            ")" => match stack.pop().expect("balanced parentheses").split_first() {
                Some((Tree::Atom(head), operands)) => Tree::Apply(head.clone(), operands.to_vec()),
                _ => panic!("a list starts with an operation: {text}"),
            },
            atom => Tree::Atom(atom.to_owned()),
        };
        stack.last_mut().expect("balanced parentheses").push(tree);
    }
    assert!(stack.len() == 1, "unbalanced parentheses: {text}");
    stack.remove(0)
}

fn is_variable(atom: &str) -> bool {
    atom.len() == 1 && atom != "W" && atom.starts_with(char::is_alphabetic)
}

fn is_constant(tree: &Tree) -> bool {
    match tree {
        Tree::Atom(atom) => !is_variable(atom) || atom.starts_with(char::is_uppercase),
        Tree::Apply(head, operands) => head == "width" || operands.iter().all(is_constant),
    }
}

/// Every way to write a pattern. A constant stays on the right, where the combiner puts it.
fn commutations(tree: &Tree) -> Vec<Tree> {
    let Tree::Apply(head, operands) = tree else { return vec![tree.clone()] };
    let mut lists = vec![Vec::new()];
    for choices in operands.iter().map(commutations) {
        lists = lists
            .iter()
            .flat_map(|list| choices.iter().map(|choice| [&list[..], std::slice::from_ref(choice)].concat()))
            .collect();
    }
    let name = name_of(head);
    let mirrored = swapped(name).or(find(COMMUTATIVE, name)).filter(|_| !operands.iter().any(is_constant));
    let mut all: Vec<Tree> = lists.iter().map(|list| Tree::Apply(head.clone(), list.clone())).collect();
    if let Some(mirrored) = mirrored {
        all.extend(
            lists
                .into_iter()
                .map(|list| Tree::Apply(head.replacen(name, mirrored, 1), list.into_iter().rev().collect())),
        );
    }
    all
}

/// Writes the nodes of one rule. Slot 0 holds the root, and each variable has a slot; a type is named by a slot.
#[derive(Default)]
struct Writer {
    nodes: Vec<String>,
    slots: HashMap<String, usize>,
}

const BOOL: &str = "Like::Bool";

impl Writer {
    /// The type of a result's part, if it does not depend on where the part stands.
    fn own_type(&self, tree: &Tree) -> Option<String> {
        match tree {
            Tree::Atom(atom) if atom == "true" || atom == "false" => Some(BOOL.to_owned()),
            Tree::Atom(atom) => self.slots.get(atom).map(|slot| format!("Like::Slot({slot})")),
            Tree::Apply(head, _) if is_comparison(name_of(head)) => Some(BOOL.to_owned()),
            Tree::Apply(head, _) if changes_type(name_of(head)) => None,
            Tree::Apply(head, operands) => {
                operands.iter().skip(usize::from(name_of(head) == "select")).find_map(|operand| self.own_type(operand))
            }
        }
    }

    fn write(&mut self, tree: &Tree, ty: &str, is_pattern: bool) {
        let (head, operands) = match tree {
            Tree::Apply(head, operands) => (head, operands),
            Tree::Atom(atom) => {
                let node = self.atom(atom, ty, is_pattern);
                return self.nodes.push(node);
            }
        };
        let name = name_of(head);
        let own = self.own_type(tree);
        let ty = own.as_deref().unwrap_or(ty);
        let modifiers: Vec<&str> = head.trim_end_matches('!').split('.').skip(1).collect();
        let flags: Vec<String> = modifiers
            .iter()
            .filter(|word| !["keep", "common"].contains(word))
            .map(|word| format!("Flags::{}", word.to_uppercase()))
            .collect();
        let inherits = [("keep", "Root"), ("common", "Common")].into_iter().find(|row| modifiers.contains(&row.0));
        let test = find(TESTS, name);
        self.nodes.push(match test {
            Some(test) => format!("Node::Test(Test::{test}, {})", operands.len()),
            None if name == "width" => format!("Node::WidthOf({ty})"),
            None => format!(
                "Node::Apply {{ op: {}, arity: {}, flags: all_of(&[{}]), inherits: Inherit::{}, one_use: {}, ty: {ty} }}",
                operation(name),
                operands.len(),
                flags.join(", "),
                inherits.map_or("Nothing", |row| row.1),
                head.ends_with('!'),
            ),
        });
        let is_free = test.is_some() || is_comparison(name) || changes_type(name);
        let shared = operands.iter().find_map(|operand| self.own_type(operand)).filter(|_| is_free);
        for (index, operand) in operands.iter().enumerate() {
            let fallback = if is_free { "Like::Slot(0)" } else { ty };
            let ty = match (name, index) {
                ("select", 0) => BOOL,
                ("abs" | "ctlz" | "cttz", 1) => "Like::Flag",
                _ => shared.as_deref().unwrap_or(fallback),
            };
            self.write(operand, ty, is_pattern);
        }
    }

    fn atom(&mut self, atom: &str, ty: &str, is_pattern: bool) -> String {
        if let Some(slot) = self.slots.get(atom) {
            return format!("Node::Bound({slot})");
        }
        let literal = match atom {
            _ if is_variable(atom) => {
                assert!(is_pattern, "`{atom}` is not in the pattern");
                let slot = self.slots.len() + 1;
                self.slots.insert(atom.to_owned(), slot);
                let class = if atom >= "a" {
                    "Any"
                } else if atom >= "K" {
                    "Immediate"
                } else {
                    "Integer"
                };
                return format!("Node::Bind({slot}, Class::{class})");
            }
            "true" | "false" if ty == "Like::Flag" => format!("Bool({atom})"),
            "true" | "false" => return format!("Node::Literal(Literal::Bool({atom}), {BOOL})"),
            "W" => "Width".to_owned(),
            "W-1" => "LastBit".to_owned(),
            "MIN" => "Min".to_owned(),
            "MAX" => "Max".to_owned(),
            "poison" => "Poison".to_owned(),
            _ if atom.contains('.') => format!("Float({atom})"),
            _ => format!("Int({atom})"),
        };
        format!("Node::Literal(Literal::{literal}, {ty})")
    }
}

/// The lines that a line's braces stand for. All braces of a line advance together.
fn alternatives(line: &str) -> Vec<String> {
    let parts: Vec<Vec<&str>> = line
        .split(['{', '}'])
        .enumerate()
        .map(|(i, part)| if i % 2 == 0 { vec![part] } else { part.split(',').collect() })
        .collect();
    let count = parts.iter().map(Vec::len).max().unwrap_or(1);
    assert!(parts.iter().all(|part| part.len() == 1 || part.len() == count), "braces of different lengths: {line}");
    (0..count).map(|index| parts.iter().map(|part| part[index % part.len()]).collect()).collect()
}

fn main() {
    println!("cargo::rerun-if-changed=rules");
    let mut files: Vec<_> =
        std::fs::read_dir("rules").expect("a rules folder").flatten().map(|entry| entry.path()).collect();
    files.retain(|path| path.extension().is_some_and(|extension| extension == "rules"));
    files.sort();
    let (mut nodes, mut rules, mut names, mut lists) =
        (Vec::new(), String::new(), Vec::new(), Vec::<(String, String)>::new());
    let text: String = files.iter().map(|path| std::fs::read_to_string(path).expect("a readable file")).collect();
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some((name, list)) = line.strip_prefix("let ").and_then(|rest| rest.split_once(" = ")) {
            lists.extend([' ', '.', '!'].map(|end| (format!("${name}{end}"), format!("{list}{end}"))));
            continue;
        }
        let (name, body) = line.split_once(": ").unwrap_or_else(|| panic!("a rule has a name: {line}"));
        assert!(!names.contains(&name), "two rules are named `{name}`");
        names.push(name);
        for body in alternatives(&lists.iter().fold(body.to_owned(), |body, (name, list)| body.replace(name, list))) {
            let (left, result) = body.split_once(" => ").unwrap_or_else(|| panic!("a rule has a result: {line}"));
            let (pattern, guards) = left.split_once(" if ").unwrap_or((left, ""));
            let (result, guards) = (parse(result).remove(0), parse(guards));
            let forms = commutations(&parse(pattern)[0]);
            for (index, pattern) in forms.iter().enumerate().filter(|(index, form)| !forms[..*index].contains(form)) {
                let mut writer = Writer::default();
                writer.write(pattern, "Like::Slot(0)", true);
                guards.iter().for_each(|guard| writer.write(guard, "Like::Slot(0)", false));
                writer.write(&result, "Like::Slot(0)", false);
                let creates = matches!(result, Tree::Apply(..)) && !is_constant(&result);
                let fields = format!("start: {}, guards: {}, creates: {creates}", nodes.len(), guards.len());
                writeln!(rules, "Rule {{ name: {}, {fields}, is_commuted: {} }},", names.len() - 1, index > 0)
                    .expect("a string");
                nodes.append(&mut writer.nodes);
            }
        }
    }
    let tables = format!(
        "static NODES: [Node; {}] = [{}];\nstatic RULES: &[Rule] = &[{rules}];\n#[cfg(test)]\nstatic NAMES: &[&str] = &{names:?};\n",
        nodes.len(),
        nodes.join(",\n")
    );
    std::fs::write(std::env::var("OUT_DIR").expect("Cargo sets it") + "/rules.rs", tables).expect("a writable folder");
}
