//! Debug info. From LLVM 4 on it can be brought up to date. Anything older, or malformed, is dropped whole.

use lanewright_ir::{Context, DebugRecord, DebugRecordKind, Md, MdNode, MdValue, Module, Name};

const CURRENT_VERSION: u128 = 3;

#[rustfmt::skip]
const NODE_KINDS: &[&str] = &[
    "Location", "DerivedType", "LocalVariable", "Subprogram", "Expression", "LexicalBlock", "SubroutineType",
    "CompositeType", "TemplateTypeParameter", "AssignID", "BasicType", "CommonBlock", "CompileUnit", "Enumerator",
    "File", "FixedPointType", "GenericSubrange", "GlobalVariable", "GlobalVariableExpression", "ImportedEntity",
    "Label", "LexicalBlockFile", "Macro", "MacroFile", "Module", "Namespace", "ObjCProperty", "StringType", "Subrange",
    "SubrangeType", "TemplateValueParameter",
];

pub fn is_node_kind(kind: &str) -> bool {
    let stem = kind.strip_prefix("DI").or(kind.strip_prefix("MD"));
    stem.is_some_and(|stem| NODE_KINDS.contains(&stem)) || kind == "GenericDINode"
}

/// Today's label for a field. Nothing for one that has no place in today's schema.
#[inline]
pub fn field_label<'a>(kind: &str, label: &'a str) -> Option<&'a str> {
    match (label, kind) {
        ("variables", "DISubprogram") => Some("retainedNodes"),
        ("function", "DISubprogram")
        | ("subprograms", "DICompileUnit")
        | ("tag", "DILocalVariable")
        | ("variable" | "expr", "DIGlobalVariable")
        | ("file" | "line", "DINamespace")
        | ("isysroot" | "sysroot", "DIModule") => None,
        _ => Some(label),
    }
}

fn kind_of(cx: &Context, node: Md) -> &[u8] {
    match cx.node_data(node) {
        Some(MdNode::Specialized { kind, .. }) => cx.name_bytes(*kind),
        _ => b"",
    }
}

/// What the reader has seen of a module's debug info.
#[derive(Default)]
pub struct DebugInfo {
    pub is_present: bool,
    is_unusable: bool,
}

impl DebugInfo {
    pub fn give_up(&mut self) {
        (self.is_present, self.is_unusable) = (true, true);
    }

    /// A specialized node in today's form. One that has none becomes an empty tuple.
    pub fn node(&mut self, cx: &Context, mut node: MdNode, mut is_current: bool) -> MdNode {
        let MdNode::Specialized { kind, distinct, ref mut fields } = node else { return node };
        let word = |value: MdValue| if let MdValue::Word(word) = value { cx.name_bytes(word) } else { b"" };
        let field = |label: &[u8]| fields.iter().find(|field| cx.name_bytes(field.0) == label).map(|field| field.1);
        match cx.name_bytes(kind) {
            b"DICompileUnit" => is_current &= distinct,
            b"DISubprogram" if !distinct && field(b"spFlags").is_none() => {
                is_current &= field(b"isDefinition").is_some_and(|value| word(value) == b"false");
            }
            b"DIGlobalVariableExpression" if field(b"expr").is_none() => {
                let empty = MdNode::Specialized { kind: cx.name("DIExpression"), distinct: false, fields: [].into() };
                *fields = fields.iter().copied().chain([(cx.name("expr"), MdValue::Node(cx.node(empty)))]).collect();
            }
            b"DIExpression" => {
                for index in 1..fields.len() {
                    let current = match (word(fields[index - 1].1), fields[index].1) {
                        (b"DW_OP_bit_piece", _) => "DW_OP_LLVM_fragment",
                        (b"DW_OP_plus", MdValue::Number(_)) => "DW_OP_plus_uconst",
                        _ => continue,
                    };
                    fields[index - 1].1 = MdValue::Word(cx.name(current));
                }
            }
            _ => {}
        }
        if is_current {
            return node;
        }
        self.give_up();
        MdNode::Tuple { distinct: false, items: [].into() }
    }

    #[inline]
    pub fn check_location(&mut self, cx: &Context, node: Md) {
        self.is_unusable |= cx.location(node).is_none();
    }

    pub fn check_record(&mut self, cx: &Context, record: &DebugRecord) {
        let variable: &[u8] = if record.kind == DebugRecordKind::Label { b"DILabel" } else { b"DILocalVariable" };
        self.is_present = true;
        self.check_location(cx, record.location);
        self.is_unusable |= kind_of(cx, record.variable) != variable
            || record.expression.is_some_and(|expression| kind_of(cx, expression) != b"DIExpression");
    }

    /// Drops the debug info if it cannot be used, and then gives a warning.
    pub fn settle(&self, module: &mut Module) -> Option<String> {
        let cx = module.cx.clone();
        let is_debug_list = |name: Name| cx.name_bytes(name).starts_with(b"llvm.dbg.");
        if !self.is_present && !module.named_metadata.iter().any(|list| is_debug_list(list.0)) {
            return None;
        }
        let (flags, key) = (cx.name("llvm.module.flags"), MdValue::String(cx.name("Debug Info Version")));
        let flags = module.named_metadata.iter().filter(|list| list.0 == flags).flat_map(|list| &list.1);
        let version = flags.map(|&flag| cx.node_items(flag)).find_map(|flag| match *flag {
            [_, name, MdValue::Constant(version)] if name == key => cx.as_int(version),
            _ => None,
        });
        if version == Some(CURRENT_VERSION) && !self.is_unusable {
            return None;
        }
        module.strip_debug_info();
        let cause = if version.is_none() { "it names no version" } else { "it is too old to upgrade, or malformed" };
        Some(format!("the debug info is dropped: {cause}"))
    }
}
