//! Interned byte strings: the names of values, sections and metadata kinds, and metadata strings.

use crate::Context;
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Name(u32);

macro_rules! fixed_names {
    ($($constant:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Fixed { $($constant),* }

        impl Name { $(pub const $constant: Name = Name(Fixed::$constant as u32);)* }

        impl Context {
            pub(crate) fn intern_fixed_names(&self) { $(self.name($text);)* }
        }
    };
}

fixed_names! {
    EMPTY "" DBG "dbg" TBAA "tbaa" PROF "prof" FPMATH "fpmath" RANGE "range" TBAA_STRUCT "tbaa.struct"
    INVARIANT_LOAD "invariant.load" ALIAS_SCOPE "alias.scope" NOALIAS "noalias" NONTEMPORAL "nontemporal"
    NONNULL "nonnull" DEREFERENCEABLE "dereferenceable" DEREFERENCEABLE_OR_NULL "dereferenceable_or_null"
    UNPREDICTABLE "unpredictable" ALIGN "align" LOOP "llvm.loop" TYPE "type" NOUNDEF "noundef" ASSIGN_ID "DIAssignID"
}

impl Context {
    pub fn name(&self, text: impl AsRef<[u8]>) -> Name {
        Name(self.names.intern_borrowed(text.as_ref()))
    }

    #[inline]
    pub fn name_bytes(&self, name: Name) -> &[u8] {
        self.names.get(name.0)
    }

    pub fn name_text(&self, name: Name) -> Cow<'_, str> {
        String::from_utf8_lossy(self.name_bytes(name))
    }
}
