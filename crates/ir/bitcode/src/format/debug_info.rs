//! Where each field of a debug node stands in its record.
//!
//! The IR holds a node as its text has it, so the rows are in the order of LLVM's text, and say when it leaves a field
//! out. Newer versions add fields at the end of a record, and one that is not there has its default.

use super::Table;
use super::dwarf::*;

pub struct Schema {
    pub code: u64,
    pub kind: &'static str,
    /// The bits of the first word that say which layout the record has. Its lowest bit means `distinct`.
    pub layout: u64,
    /// One more such bit, from LLVM 21 on: sizes and offsets are metadata, not numbers.
    pub sizes_are_metadata: u64,
    pub fields: &'static [Field],
}

/// A label, the index in the record, what is there, and when the text shows it.
pub struct Field(pub &'static str, pub usize, pub Form, pub Shown);

#[derive(Clone, Copy)]
pub enum Form {
    /// One more than the number of a string, or 0.
    Text,
    /// Likewise, of any metadata.
    Item,
    /// An item, of which an integer constant is shown as a bare signed number.
    Bound,
    /// A number, or an item that is shown as one if it is a constant.
    Size,
    Unsigned,
    Signed,
    /// One more than the number, or 0.
    Successor,
    Word(&'static Table<&'static str>),
    Flags(&'static Table<&'static str>),
    /// A boolean in the second bit of the first word.
    Bit,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shown {
    Always,
    /// Unless it has this default.
    Unless(u64),
    /// If it is not 0, or the word at this index has one of these bits.
    WithBits(usize, u64),
    /// The record must hold this number.
    Never(u64),
}

impl Shown {
    pub fn default_word(self) -> u64 {
        if let Unless(word) | Never(word) = self { word } else { 0 }
    }
}

use Form::*;
use Shown::*;

const SET: Shown = Unless(0);
const BOOLEAN: Form = Word(&BOOLEANS);

const fn schema(code: u64, kind: &'static str, layout: u64, fields: &'static [Field]) -> Schema {
    Schema { code, kind, layout, sizes_are_metadata: 0, fields }
}

macro_rules! fields {
    ($($label:ident $index:literal $form:expr, $shown:expr;)*) => {
        &[$(Field(stringify!($label), $index, $form, $shown)),*]
    };
}

#[rustfmt::skip]
pub const SCHEMAS: &[Schema] = &[
    schema(28, "DILocalVariable", 2, fields! {
        name 2 Text, SET; arg 6 Unsigned, SET; scope 1 Item, Always; file 3 Item, SET; line 4 Unsigned, SET;
        type 5 Item, SET; flags 7 Flags(&FLAGS), SET; align 8 Unsigned, SET; annotations 9 Item, SET;
    }),
    Schema { sizes_are_metadata: 2, ..schema(17, "DIDerivedType", 0, fields! {
        tag 1 Word(&TAGS), Always; name 2 Text, SET; scope 5 Item, SET; file 3 Item, SET; line 4 Unsigned, SET;
        baseType 6 Item, Always; size 7 Size, SET; align 8 Unsigned, SET; offset 9 Size, SET;
        flags 10 Flags(&FLAGS), SET; extraData 11 Item, SET; dwarfAddressSpace 12 Successor, SET;
        annotations 13 Item, SET; ptrAuthKey 14 Unsigned, Never(0);
    })},
    schema(21, "DISubprogram", 6, fields! {
        name 2 Text, SET; linkageName 3 Text, SET; scope 1 Item, Always; file 4 Item, SET; line 5 Unsigned, SET;
        type 6 Item, SET; scopeLine 7 Unsigned, SET; containingType 8 Item, SET;
        virtualIndex 10 Unsigned, WithBits(9, 3); thisAdjustment 16 Signed, SET; flags 11 Flags(&FLAGS), SET;
        spFlags 9 Flags(&SUBPROGRAM_FLAGS), Always; unit 12 Item, SET; templateParams 13 Item, SET;
        declaration 14 Item, SET; retainedNodes 15 Item, SET; thrownTypes 17 Item, SET; annotations 18 Item, SET;
        targetFuncName 19 Text, SET; keyInstructions 20 BOOLEAN, SET;
    }),
    schema(22, "DILexicalBlock", 0, fields! {
        scope 1 Item, Always; file 2 Item, SET; line 3 Unsigned, SET; column 4 Unsigned, SET;
    }),
    schema(19, "DISubroutineType", 2, fields! {
        flags 1 Flags(&FLAGS), SET; cc 3 Word(&CONVENTIONS), SET; types 2 Item, Always;
    }),
    Schema { sizes_are_metadata: 4, ..schema(18, "DICompositeType", 2, fields! {
        tag 1 Word(&TAGS), Always; name 2 Text, SET; scope 5 Item, SET; file 3 Item, SET; line 4 Unsigned, SET;
        baseType 6 Item, SET; size 7 Size, SET; align 8 Unsigned, SET; offset 9 Size, SET;
        num_extra_inhabitants 22 Unsigned, SET; flags 10 Flags(&FLAGS), SET; elements 11 Item, SET;
        runtimeLang 12 Word(&LANGUAGES), SET; vtableHolder 13 Item, SET; templateParams 14 Item, SET;
        identifier 15 Text, SET; discriminator 16 Item, SET; dataLocation 17 Item, SET; associated 18 Item, SET;
        allocated 19 Item, SET; rank 20 Bound, SET; annotations 21 Item, SET; specification 23 Item, SET;
        enumKind 24 Word(&ENUM_KINDS), Unless(u32::MAX as u64); bitStride 25 Item, SET;
    })},
    schema(25, "DITemplateTypeParameter", 0, fields! {
        name 1 Text, SET; type 2 Item, Always; defaulted 3 BOOLEAN, SET;
    }),
    schema(26, "DITemplateValueParameter", 0, fields! {
        tag 1 Word(&TAGS), Unless(0x30); name 2 Text, SET; type 3 Item, SET; defaulted 4 BOOLEAN, SET;
        value 5 Item, Always;
    }),
    schema(13, "DISubrange", 4, fields! {
        count 1 Bound, SET; lowerBound 2 Bound, SET; upperBound 3 Bound, SET; stride 4 Bound, SET;
    }),
    Schema { sizes_are_metadata: 2, ..schema(15, "DIBasicType", 0, fields! {
        tag 1 Word(&TAGS), Unless(0x24); name 2 Text, SET; size 3 Size, SET; align 4 Unsigned, SET;
        dataSize 8 Unsigned, SET; encoding 5 Word(&ENCODINGS), SET; num_extra_inhabitants 7 Unsigned, SET;
        flags 6 Flags(&FLAGS), SET;
    })},
    schema(16, "DIFile", 0, fields! {
        filename 1 Text, Always; directory 2 Text, Always; checksumkind 3 Word(&CHECKSUMS), SET; checksum 4 Text, SET;
        source 5 Text, SET;
    }),
    schema(20, "DICompileUnit", 0, fields! {
        language 1 Word(&LANGUAGES), Always; file 2 Item, Always; producer 3 Text, SET; isOptimized 4 BOOLEAN, Always;
        flags 5 Text, SET; runtimeVersion 6 Unsigned, Always; splitDebugFilename 7 Text, SET;
        emissionKind 8 Word(&EMISSIONS), Always; enums 9 Item, SET; retainedTypes 10 Item, SET;
        subprograms 11 Unsigned, Never(0); globals 12 Item, SET; imports 13 Item, SET; macros 15 Item, SET;
        dwoId 14 Unsigned, SET; splitDebugInlining 16 BOOLEAN, Unless(1); debugInfoForProfiling 17 BOOLEAN, SET;
        nameTableKind 18 Word(&NAME_TABLES), SET; rangesBaseAddress 19 BOOLEAN, SET; sysroot 20 Text, SET;
        sdk 21 Text, SET; sourceLanguageVersion 22 Unsigned, Never(0);
    }),
    schema(23, "DILexicalBlockFile", 0, fields! {
        scope 1 Item, Always; file 2 Item, SET; discriminator 3 Unsigned, Always;
    }),
    schema(24, "DINamespace", 0, fields! { name 2 Text, SET; scope 1 Item, Always; exportSymbols 0 Bit, SET; }),
    schema(27, "DIGlobalVariable", 4, fields! {
        name 2 Text, SET; linkageName 3 Text, SET; scope 1 Item, Always; file 4 Item, SET; line 5 Unsigned, SET;
        type 6 Item, SET; isLocal 7 BOOLEAN, Always; isDefinition 8 BOOLEAN, Always; declaration 9 Item, SET;
        templateParams 10 Item, SET; align 11 Unsigned, SET; annotations 12 Item, SET;
    }),
    schema(31, "DIImportedEntity", 0, fields! {
        tag 1 Word(&TAGS), Always; name 5 Text, SET; scope 2 Item, Always; entity 3 Item, SET; file 6 Item, SET;
        line 4 Unsigned, SET; elements 7 Item, SET;
    }),
    schema(32, "DIModule", 0, fields! {
        scope 2 Item, Always; name 3 Text, SET; configMacros 4 Text, SET; includePath 5 Text, SET; apinotes 6 Text, SET;
        file 1 Item, SET; line 7 Unsigned, SET; isDecl 8 BOOLEAN, SET;
    }),
    schema(33, "DIMacro", 0, fields! {
        type 1 Word(&MACROS), Always; line 2 Unsigned, SET; name 3 Text, SET; value 4 Text, SET;
    }),
    schema(34, "DIMacroFile", 0, fields! {
        type 1 Unsigned, Never(3); line 2 Unsigned, SET; file 3 Item, Always; nodes 4 Item, SET;
    }),
    schema(37, "DIGlobalVariableExpression", 0, fields! { var 1 Item, SET; expr 2 Item, SET; }),
    schema(40, "DILabel", 0, fields! {
        scope 1 Item, Always; name 2 Text, SET; file 3 Item, SET; line 4 Unsigned, Always; column 5 Unsigned, SET;
        isArtificial 0 Bit, SET; coroSuspendIdx 6 Unsigned, Unless(u64::MAX);
    }),
    schema(47, "DIAssignID", 0, &[]),
];

/// The first words of the two records that have no schema, without `distinct`.
pub const EXPRESSION_LAYOUT: u64 = 6;
pub const ENUMERATOR_LAYOUT: u64 = 4;
pub const ENUMERATOR_IS_UNSIGNED: u64 = 2;
