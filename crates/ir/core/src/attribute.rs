//! Attributes of functions, results, parameters and calls, in interned sets.

use crate::{Align, Constant, Context, Name, Type, keywords};
use smallvec::SmallVec;

keywords! {
    AttrKind {
        AllocAlign "allocalign", AllocPtr "allocptr", AlwaysInline "alwaysinline", Builtin "builtin", Cold "cold",
        Convergent "convergent", CoroOnlyDestroyWhenComplete "coro_only_destroy_when_complete",
        CoroElideSafe "coro_elide_safe", DeadOnReturn "dead_on_return", DeadOnUnwind "dead_on_unwind",
        DisableSanitizerInstrumentation "disable_sanitizer_instrumentation", FnRetThunkExtern "fn_ret_thunk_extern",
        Hot "hot", HybridPatchable "hybrid_patchable", ImmArg "immarg", InReg "inreg", InlineHint "inlinehint",
        JumpTable "jumptable", MinSize "minsize", MustProgress "mustprogress", Naked "naked", Nest "nest",
        NoAlias "noalias", NoBuiltin "nobuiltin", NoCallback "nocallback", NoCfCheck "nocf_check",
        NoCreateUndefOrPoison "nocreateundeforpoison", NoDivergenceSource "nodivergencesource",
        NoDuplicate "noduplicate", NoExt "noext", NoFree "nofree", NoImplicitFloat "noimplicitfloat",
        NoInline "noinline", NoMerge "nomerge", NoProfile "noprofile", NoRecurse "norecurse", NoRedZone "noredzone",
        NoReturn "noreturn", NoSanitizeBounds "nosanitize_bounds", NoSanitizeCoverage "nosanitize_coverage",
        NoSync "nosync", NoUndef "noundef", NoUnwind "nounwind", NonLazyBind "nonlazybind", NonNull "nonnull",
        NullPointerIsValid "null_pointer_is_valid", OptForFuzzing "optforfuzzing", OptDebug "optdebug",
        OptSize "optsize", OptNone "optnone", PresplitCoroutine "presplitcoroutine", ReadNone "readnone",
        ReadOnly "readonly", Returned "returned", ReturnsTwice "returns_twice", SignExt "signext",
        SafeStack "safestack", SanitizeAddress "sanitize_address", SanitizeAllocToken "sanitize_alloc_token",
        SanitizeHwAddress "sanitize_hwaddress", SanitizeMemTag "sanitize_memtag", SanitizeMemory "sanitize_memory",
        SanitizeNumericalStability "sanitize_numerical_stability", SanitizeRealtime "sanitize_realtime",
        SanitizeRealtimeBlocking "sanitize_realtime_blocking", SanitizeThread "sanitize_thread",
        SanitizeType "sanitize_type", ShadowCallStack "shadowcallstack", SkipProfile "skipprofile",
        Speculatable "speculatable", SpeculativeLoadHardening "speculative_load_hardening", Ssp "ssp",
        SspReq "sspreq", SspStrong "sspstrong", StrictFp "strictfp", SwiftAsync "swiftasync", SwiftError "swifterror",
        SwiftSelf "swiftself", WillReturn "willreturn", Writable "writable", WriteOnly "writeonly", ZeroExt "zeroext",
        // With a type.
        ByRef "byref", ByVal "byval", ElementType "elementtype", InAlloca "inalloca", Preallocated "preallocated",
        StructRet "sret",
        // With a number. `Memory` holds `MemoryEffects`, and `Captures` holds `Captures`.
        Align "align", AllocKind "allockind", AllocSize "allocsize", Captures "captures",
        Dereferenceable "dereferenceable", DereferenceableOrNull "dereferenceable_or_null", Memory "memory",
        NoFpClass "nofpclass", AlignStack "alignstack", UwTable "uwtable", VScaleRange "vscale_range",
        // With a value of their own kind.
        Range "range", Initializes "initializes", Text "",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AttrValue {
    None,
    Int(u64),
    Type(Type),
    /// From the first up to the second, wrapping.
    Range(Constant, Constant),
    /// Of bytes.
    Ranges(Box<[(i64, i64)]>),
    /// A key and its value, which may be empty.
    Text(Name, Name),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attribute {
    pub kind: AttrKind,
    pub value: AttrValue,
}

impl From<AttrKind> for Attribute {
    fn from(kind: AttrKind) -> Attribute {
        Attribute { kind, value: AttrValue::None }
    }
}

impl Attribute {
    pub fn int(kind: AttrKind, value: u64) -> Attribute {
        Attribute { kind, value: AttrValue::Int(value) }
    }

    pub fn align(align: Align) -> Attribute {
        Attribute::int(AttrKind::Align, align.bytes())
    }

    pub fn text(cx: &Context, key: &str, value: &str) -> Attribute {
        Attribute { kind: AttrKind::Text, value: AttrValue::Text(cx.name(key), cx.name(value)) }
    }
}

/// An interned set of attributes. The default is the empty set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attrs(u32);

impl Attrs {
    pub const NONE: Attrs = Attrs(0);
}

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct AttrSet {
    kinds: u128,
    /// Sorted by kind, then by key.
    items: Box<[Attribute]>,
}

/// The attributes of a function or of a call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttrList {
    pub function: Attrs,
    pub result: Attrs,
    /// Never ends in an empty set.
    parameters: SmallVec<[Attrs; 4]>,
}

impl AttrList {
    #[inline]
    pub fn parameter(&self, index: usize) -> Attrs {
        self.parameters.get(index).copied().unwrap_or_default()
    }

    /// The sets up to the last that is not empty.
    pub fn parameters(&self) -> &[Attrs] {
        &self.parameters
    }

    pub fn set_parameter(&mut self, index: usize, attrs: Attrs) {
        if index >= self.parameters.len() {
            if attrs == Attrs::NONE {
                return;
            }
            self.parameters.resize(index + 1, Attrs::NONE);
        }
        self.parameters[index] = attrs;
        while self.parameters.last() == Some(&Attrs::NONE) {
            self.parameters.pop();
        }
    }
}

impl Context {
    /// Of two attributes of one kind, or with one key, the later stays.
    pub fn attrs(&self, items: impl IntoIterator<Item = Attribute>) -> Attrs {
        let key = |item: &Attribute| match item.value {
            AttrValue::Text(key, _) => (item.kind, self.name_bytes(key)),
            _ => (item.kind, &[][..]),
        };
        let mut items: Vec<Attribute> = items.into_iter().collect();
        items.reverse();
        items.sort_by_key(key);
        items.dedup_by_key(|item| key(item));
        let kinds = items.iter().fold(0, |kinds, item| kinds | 1 << item.kind as u32);
        Attrs(self.attrs.intern(AttrSet { kinds, items: items.into() }))
    }

    pub fn attr_items(&self, attrs: Attrs) -> &[Attribute] {
        &self.attrs.get(attrs.0).items
    }

    #[inline]
    pub fn has_attr(&self, attrs: Attrs, kind: AttrKind) -> bool {
        attrs != Attrs::NONE && self.attrs.get(attrs.0).kinds >> kind as u32 & 1 != 0
    }

    #[inline]
    pub fn attr(&self, attrs: Attrs, kind: AttrKind) -> Option<&AttrValue> {
        if !self.has_attr(attrs, kind) {
            return None;
        }
        let set = self.attrs.get(attrs.0);
        Some(&set.items[(set.kinds & ((1 << kind as u32) - 1)).count_ones() as usize].value)
    }

    #[inline]
    pub fn int_attr(&self, attrs: Attrs, kind: AttrKind) -> Option<u64> {
        if let AttrValue::Int(value) = *self.attr(attrs, kind)? { Some(value) } else { None }
    }

    pub fn type_attr(&self, attrs: Attrs, kind: AttrKind) -> Option<Type> {
        if let AttrValue::Type(ty) = *self.attr(attrs, kind)? { Some(ty) } else { None }
    }

    pub fn text_attr(&self, attrs: Attrs, key: &str) -> Option<&[u8]> {
        self.attr_items(attrs).iter().find_map(|item| match item.value {
            AttrValue::Text(name, value) if self.name_bytes(name) == key.as_bytes() => Some(self.name_bytes(value)),
            _ => None,
        })
    }

    pub fn with_attr(&self, attrs: Attrs, item: impl Into<Attribute>) -> Attrs {
        self.attrs(self.attr_items(attrs).iter().cloned().chain([item.into()]))
    }

    pub fn without_attrs(&self, attrs: Attrs, kinds: &[AttrKind]) -> Attrs {
        if !kinds.iter().any(|&kind| self.has_attr(attrs, kind)) {
            return attrs;
        }
        self.attrs(self.attr_items(attrs).iter().filter(|item| !kinds.contains(&item.kind)).cloned())
    }
}

/// Whether memory may be read (1) or written (2).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ModRef(pub u8);

impl ModRef {
    pub const NONE: ModRef = ModRef(0);
    pub const READ: ModRef = ModRef(1);
    pub const WRITE: ModRef = ModRef(2);
    pub const BOTH: ModRef = ModRef(3);

    pub fn reads(self) -> bool {
        self.0 & 1 != 0
    }

    pub fn writes(self) -> bool {
        self.0 & 2 != 0
    }
}

/// The value of `memory(...)`: a [`ModRef`] for each kind of place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryEffects(pub u64);

impl MemoryEffects {
    pub const ARGUMENTS: usize = 0;
    pub const INACCESSIBLE: usize = 1;
    pub const ERRNO: usize = 2;
    pub const OTHER: usize = 3;
    /// The keyword of each place. `OTHER` has none.
    pub const PLACES: [&str; 6] = ["argmem", "inaccessiblemem", "errnomem", "", "target_mem0", "target_mem1"];
    pub const NONE: MemoryEffects = MemoryEffects(0);
    pub const ANY: MemoryEffects = MemoryEffects::everywhere(ModRef::BOTH);

    pub const fn everywhere(effect: ModRef) -> MemoryEffects {
        MemoryEffects(effect.0 as u64 * 0x555)
    }

    pub fn only(place: usize, effect: ModRef) -> MemoryEffects {
        MemoryEffects::NONE.with(place, effect)
    }

    pub fn at(self, place: usize) -> ModRef {
        ModRef((self.0 >> (2 * place)) as u8 & 3)
    }

    pub fn with(self, place: usize, effect: ModRef) -> MemoryEffects {
        MemoryEffects(self.0 & !(3 << (2 * place)) | u64::from(effect.0) << (2 * place))
    }

    /// The effect on all places together.
    #[inline]
    pub fn overall(self) -> ModRef {
        ModRef(u8::from(self.0 & 0x555 != 0) | u8::from(self.0 & 0xaaa != 0) << 1)
    }
}

/// The value of `captures(...)`: components in the low four bits, and those captured by returning in the next four.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Captures(pub u64);

impl Captures {
    pub const NONE: Captures = Captures(0);
    /// These four are sets of components, whether captured by returning or otherwise.
    pub const ALL: Captures = Captures(0xff);
    pub const NULLNESS: Captures = Captures(0x11);
    pub const ADDRESS: Captures = Captures(0x33);
    pub const PROVENANCE: Captures = Captures(0xcc);
    /// A keyword comes before those that it implies.
    pub const COMPONENTS: [(&str, u64); 4] =
        [("address", 3), ("address_is_null", 1), ("provenance", 12), ("read_provenance", 4)];
}

macro_rules! bit_operators {
    ($($name:ident)*) => {$(
        impl std::ops::BitOr for $name {
            type Output = $name;

            fn bitor(self, other: $name) -> $name {
                $name(self.0 | other.0)
            }
        }

        impl std::ops::BitAnd for $name {
            type Output = $name;

            fn bitand(self, other: $name) -> $name {
                $name(self.0 & other.0)
            }
        }
    )*};
}
bit_operators!(ModRef MemoryEffects Captures);

#[test]
fn kinds_fit_the_bit_set() {
    assert!(AttrKind::ALL.len() <= 128);
}
