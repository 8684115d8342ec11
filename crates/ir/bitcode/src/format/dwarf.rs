//! The words of debug info, with their numbers in DWARF or in LLVM.

use super::Table;

macro_rules! words {
    ($($table:ident $prefix:literal { $($word:ident $number:literal),* $(,)? })*) => {
        $(pub const $table: Table<&str> = Table($prefix, &[$(($number, concat!($prefix, stringify!($word)))),*]);)*
    };
}

words! {
    TAGS "DW_TAG_" {
        member 0x0d, pointer_type 0x0f, structure_type 0x13, typedef 0x16, array_type 0x01, class_type 0x02,
        enumeration_type 0x04, imported_declaration 0x08, reference_type 0x10, string_type 0x12, union_type 0x17,
        variant 0x19, inheritance 0x1c, ptr_to_member_type 0x1f, set_type 0x20, base_type 0x24, const_type 0x26,
        friend 0x2a, namelist 0x2b, template_value_parameter 0x30, variant_part 0x33, variable 0x34, volatile_type 0x35,
        restrict_type 0x37, imported_module 0x3a, unspecified_type 0x3b, imported_unit 0x3d, rvalue_reference_type 0x42,
        template_alias 0x43, atomic_type 0x47, immutable_type 0x4b, GNU_template_template_param 0x4106,
        GNU_template_parameter_pack 0x4107,
    }
    ENCODINGS "DW_ATE_" {
        address 1, boolean 2, complex_float 3, float 4, signed 5, signed_char 6, unsigned 7, unsigned_char 8,
        imaginary_float 9, packed_decimal 10, numeric_string 11, edited 12, signed_fixed 13, unsigned_fixed 14,
        decimal_float 15, UTF 16, UCS 17, ASCII 18,
    }
    LANGUAGES "DW_LANG_" {
        C89 0x01, C 0x02, Ada83 0x03, C_plus_plus 0x04, Fortran77 0x07, Fortran90 0x08, C99 0x0c, Ada95 0x0d,
        Fortran95 0x0e, ObjC 0x10, ObjC_plus_plus 0x11, D 0x13, OpenCL 0x15, Go 0x16, Haskell 0x18, C_plus_plus_03 0x19,
        C_plus_plus_11 0x1a, OCaml 0x1b, Rust 0x1c, C11 0x1d, Swift 0x1e, Julia 0x1f, C_plus_plus_14 0x21,
        Fortran03 0x22, Fortran08 0x23, Kotlin 0x26, Zig 0x27, Crystal 0x28, C_plus_plus_17 0x2a, C_plus_plus_20 0x2b,
        C17 0x2c, HIP 0x30, Mips_Assembler 0x8001,
    }
    CONVENTIONS "DW_CC_" {
        normal 1, program 2, nocall 3, pass_by_reference 4, pass_by_value 5, BORLAND_stdcall 0xb1, BORLAND_pascal 0xb2,
        BORLAND_msfastcall 0xb3, BORLAND_thiscall 0xb5, LLVM_vectorcall 0xc0, LLVM_Win64 0xc1, LLVM_X86_64SysV 0xc2,
        LLVM_AAPCS 0xc3, LLVM_AAPCS_VFP 0xc4, LLVM_Swift 0xc8, LLVM_PreserveMost 0xc9, LLVM_PreserveAll 0xca,
        LLVM_X86RegCall 0xcb,
    }
    MACROS "DW_MACINFO_" { define 1, undef 2, start_file 3, end_file 4 }
    ENUM_KINDS "DW_APPLE_ENUM_KIND_" { Closed 0, Open 1 }
    CHECKSUMS "CSK_" { MD5 1, SHA1 2, SHA256 3 }
    // Flags are in the order of printing. One comes before those that it implies.
    FLAGS "DIFlag" {
        Public 3, Private 1, Protected 2, VirtualInheritance 0x30000, SingleInheritance 0x10000,
        MultipleInheritance 0x20000, IndirectVirtualBase 0x24, FwdDecl 4, AppleBlock 8, ReservedBit4 0x10, Virtual 0x20,
        Artificial 0x40, Explicit 0x80, Prototyped 0x100, ObjcClassComplete 0x200, ObjectPointer 0x400, Vector 0x800,
        StaticMember 0x1000, LValueReference 0x2000, RValueReference 0x4000, ExportSymbols 0x8000,
        IntroducedVirtual 0x40000, BitField 0x80000, NoReturn 0x100000, TypePassByValue 0x400000,
        TypePassByReference 0x800000, EnumClass 0x1000000, Thunk 0x2000000, NonTrivial 0x4000000, BigEndian 0x8000000,
        LittleEndian 0x10000000, AllCallsDescribed 0x20000000,
    }
    SUBPROGRAM_FLAGS "DISPFlag" {
        Virtual 1, PureVirtual 2, LocalToUnit 4, Definition 8, Optimized 0x10, Pure 0x20, Elemental 0x40,
        Recursive 0x80, MainSubprogram 0x100, Deleted 0x200, ObjCDirect 0x800,
    }
    OPERATIONS "DW_OP_" {
        deref 0x06, constu 0x10, consts 0x11, dup 0x12, over 0x14, swap 0x16, xderef 0x18, and 0x1a, div 0x1b,
        minus 0x1c, mod 0x1d, mul 0x1e, neg 0x1f, not 0x20, or 0x21, plus 0x22, plus_uconst 0x23, shl 0x24, shr 0x25,
        shra 0x26, xor 0x27, eq 0x29, ge 0x2a, gt 0x2b, le 0x2c, lt 0x2d, ne 0x2e, lit0 0x30, deref_size 0x94,
        push_object_address 0x97, stack_value 0x9f, LLVM_fragment 0x1000, LLVM_convert 0x1001, LLVM_tag_offset 0x1002,
        LLVM_entry_value 0x1003, LLVM_implicit_pointer 0x1004, LLVM_arg 0x1005, LLVM_extract_bits_sext 0x1006,
        LLVM_extract_bits_zext 0x1007,
    }
}

pub const EMISSIONS: Table<&str> =
    Table("kind of emission", &[(0, "NoDebug"), (1, "FullDebug"), (2, "LineTablesOnly"), (3, "DebugDirectivesOnly")]);

pub const NAME_TABLES: Table<&str> =
    Table("kind of name table", &[(0, "Default"), (1, "GNU"), (2, "None"), (3, "Apple")]);

pub const BOOLEANS: Table<&str> = Table("boolean", &[(0, "false"), (1, "true")]);

/// How many numbers follow an operation in an expression.
pub fn argument_count(operation: &str) -> usize {
    match operation.trim_start_matches("DW_OP_") {
        "LLVM_fragment" | "LLVM_convert" | "LLVM_extract_bits_sext" | "LLVM_extract_bits_zext" => 2,
        "constu" | "consts" | "plus_uconst" | "deref_size" | "LLVM_tag_offset" | "LLVM_entry_value" | "LLVM_arg" => 1,
        _ => 0,
    }
}
