//! Metadata nodes, source locations, and the lists that attach nodes to instructions.

use crate::{Constant, Context, Name};
use std::num::NonZeroU32;
use std::sync::OnceLock;

/// A metadata node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Md(NonZeroU32);

impl Md {
    /// For side tables only: the number differs from run to run.
    pub fn index(self) -> usize {
        self.0.get() as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MdValue {
    Null,
    Node(Md),
    String(Name),
    Constant(Constant),
    /// A bare number in a specialized node.
    Number(i64),
    /// Any other bare text in a specialized node, such as `true`, `DW_TAG_member` or `DIFlagA | DIFlagB`.
    Word(Name),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location {
    pub line: u32,
    pub column: u32,
    /// With no scope the location serves only our own messages, and is not printed.
    pub scope: Option<Md>,
    /// The source file of a location that has no scope.
    pub file: Name,
    pub inlined_at: Option<Md>,
    pub distinct: bool,
    pub implicit_code: bool,
    pub atom_group: u32,
    pub atom_rank: u8,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MdNode {
    Tuple {
        distinct: bool,
        items: Box<[MdValue]>,
    },
    Location(Location),
    /// Such as `!DIFile(filename: "a.c")`. Fields without a label, as in `!DIExpression`, have an empty one.
    Specialized {
        kind: Name,
        distinct: bool,
        fields: Box<[(Name, MdValue)]>,
    },
}

impl MdNode {
    pub fn is_distinct(&self) -> bool {
        match *self {
            MdNode::Tuple { distinct, .. } | MdNode::Specialized { distinct, .. } => distinct,
            MdNode::Location(location) => location.distinct,
        }
    }
}

/// An interned list of metadata kinds, each with its node. The default is the empty list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attachments(u32);

impl Attachments {
    pub const NONE: Attachments = Attachments(0);
}

fn node_id(id: u32) -> Md {
    Md(NonZeroU32::new(id).unwrap_or(NonZeroU32::MAX))
}

impl Context {
    /// Equal nodes made here get one id, unless they are distinct.
    pub fn node(&self, node: MdNode) -> Md {
        if node.is_distinct() {
            return node_id(self.nodes.push_distinct(node.into()));
        }
        node_id(self.nodes.intern_with(node, |node, slot| slot.get() == Some(node), OnceLock::from))
    }

    pub fn tuple(&self, items: &[MdValue]) -> Md {
        self.node(MdNode::Tuple { distinct: false, items: items.into() })
    }

    /// An id for a node that is defined later, as a forward reference or a cycle needs.
    pub fn reserve_node(&self) -> Md {
        node_id(self.nodes.push_distinct(OnceLock::new()))
    }

    /// False if the node was defined already.
    pub fn define_node(&self, reserved: Md, node: MdNode) -> bool {
        self.nodes.get(reserved.0.get()).set(node).is_ok()
    }

    /// Nothing for a node that is only reserved.
    #[inline]
    pub fn node_data(&self, node: Md) -> Option<&MdNode> {
        self.nodes.get(node.0.get()).get()
    }

    /// A tuple's items. Other nodes have none.
    #[inline]
    pub fn node_items(&self, node: Md) -> &[MdValue] {
        if let Some(MdNode::Tuple { items, .. }) = self.node_data(node) { items } else { &[] }
    }

    /// A specialized node's field.
    pub fn node_field(&self, node: Md, label: &str) -> Option<MdValue> {
        let MdNode::Specialized { fields, .. } = self.node_data(node)? else { return None };
        fields.iter().find(|(name, _)| self.name_bytes(*name) == label.as_bytes()).map(|&(_, value)| value)
    }

    pub fn location(&self, node: Md) -> Option<&Location> {
        if let MdNode::Location(location) = self.node_data(node)? { Some(location) } else { None }
    }

    pub fn attachments(&self, items: impl IntoIterator<Item = (Name, Md)>) -> Attachments {
        let items: smallvec::SmallVec<[(Name, Md); 4]> = items.into_iter().collect();
        Attachments(self.attachments.intern_borrowed(&items[..]))
    }

    #[inline]
    pub fn attachment_items(&self, attachments: Attachments) -> &[(Name, Md)] {
        if attachments == Attachments::NONE { &[] } else { self.attachments.get(attachments.0) }
    }
}
