//! Opcodes. One of a vector operation serves its SSE, VEX and EVEX forms, and every size of register.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Opcode {
    pub prefix: u8,
    /// 1 for `0F`, 2 for `0F 38`, 3 for `0F 3A`.
    pub map: u8,
    pub byte: u8,
    /// What stands in the place of the first register.
    pub digit: Option<u8>,
    pub traits: u16,
}

/// On general registers: the size is the operands', and the form for bytes is the even opcode.
pub(crate) const SIZED: u16 = 1;
/// The W bit is set.
pub(crate) const W: u16 = 1 << 1;
/// The W bit is set in the EVEX form alone.
pub(crate) const EW: u16 = 1 << 2;
pub(crate) const EVEX: u16 = 1 << 3;
pub(crate) const VEX: u16 = 1 << 4;
/// A memory operand is a whole register, which EVEX counts short displacements in.
pub(crate) const WHOLE: u16 = 1 << 5;
pub(crate) const NO_MEMORY: u16 = 1 << 6;
/// The result is the operand that may be in memory.
pub(crate) const STORES: u16 = 1 << 7;
/// The immediate is as large as the operands, up to 4 bytes.
pub(crate) const LONG_IMMEDIATE: u16 = 1 << 8;
/// The register is added to the opcode.
pub(crate) const PLUS_REGISTER: u16 = 1 << 9;
pub(crate) const BYTE_SOURCE: u16 = 1 << 10;
pub(crate) const LOCKED: u16 = 1 << 11;
/// The L bit is set, as operations on two masks have it.
pub(crate) const L: u16 = 1 << 12;
/// The mask is a vector register, named in the immediate.
pub(crate) const MASK_IN_IMMEDIATE: u16 = 1 << 13;
/// The memory operand is one lane, which stands for all.
pub(crate) const BROADCASTS: u16 = 1 << 14;

impl Opcode {
    pub const fn has(self, traits: u16) -> bool {
        self.traits & traits != 0
    }

    pub const fn with(self, traits: u16) -> Opcode {
        Opcode { traits: self.traits | traits, ..self }
    }

    pub const fn with_if(self, condition: bool, traits: u16) -> Opcode {
        if condition { self.with(traits) } else { self }
    }

    pub const fn plus(self, offset: u8) -> Opcode {
        Opcode { byte: self.byte + offset, ..self }
    }

    pub const fn digit(self, digit: u8) -> Opcode {
        Opcode { digit: Some(digit), ..self }
    }
}

/// `code` is the opcode with its escape bytes, as manuals print it.
pub(crate) const fn opcode(prefix: u8, code: u32) -> Opcode {
    let map = match code >> 8 {
        0 => 0,
        0x0f => 1,
        0x0f38 => 2,
        _ => 3,
    };
    Opcode { prefix, map, byte: code as u8, digit: None, traits: 0 }
}

pub(crate) const fn general(code: u32) -> Opcode {
    opcode(0, code).with(SIZED)
}

pub(crate) const fn packed(code: u32) -> Opcode {
    opcode(0x66, code).with(WHOLE)
}

/// One of the four forms of float arithmetic.
pub(crate) const fn float(code: u32, lane: u32, is_scalar: bool) -> Opcode {
    let prefix = [[0, 0x66], [0xf3, 0xf2]][is_scalar as usize][lane as usize / 8];
    opcode(prefix, code).with_if(lane == 8, EW).with_if(!is_scalar, WHOLE)
}

/// AVX-512 has one opcode for bytes and words and one for larger lanes. The W bit picks the larger of each two.
pub(crate) const fn by_lane(prefix: u8, [small, large]: [u32; 2], lane: u32) -> Opcode {
    opcode(prefix, if lane < 4 { small } else { large }).with(EVEX | WHOLE).with_if(lane == 2 || lane == 8, W)
}

/// `vmovdqu` for lanes of a width. Sixteen more is the store.
pub(crate) const fn masked_move(lane: u32) -> Opcode {
    by_lane(if lane < 4 { 0xf2 } else { 0xf3 }, [0x0f6f; 2], lane)
}

/// The operations that share the first rows of the opcode map, by their digits.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Alu {
    Add = 0,
    Or = 1,
    AddWithCarry = 2,
    SubWithBorrow = 3,
    And = 4,
    Sub = 5,
    Xor = 6,
    Compare = 7,
}

impl Alu {
    pub const fn opcode(self) -> Opcode {
        general(self as u32 * 8 + 3)
    }

    pub const fn with_immediate(self, immediate: i32, size: u32) -> Opcode {
        let is_short = immediate as i8 as i32 == immediate && size > 1;
        (if is_short { general(0x83) } else { general(0x81).with(LONG_IMMEDIATE) }).digit(self as u8)
    }
}

/// Condition codes. The lowest bit inverts one.
pub(crate) mod code {
    pub const BELOW: u8 = 2;
    pub const EQUAL: u8 = 4;
    pub const NOT_EQUAL: u8 = 5;
    pub const ABOVE: u8 = 7;
    pub const PARITY: u8 = 10;
    pub const LESS: u8 = 12;
    pub const GREATER: u8 = 15;
}

pub(crate) const LOAD: Opcode = general(0x8b);
pub(crate) const STORE: Opcode = general(0x89);
pub(crate) const STORE_IMMEDIATE: Opcode = general(0xc7).digit(0).with(LONG_IMMEDIATE);
pub(crate) const LOAD_IMMEDIATE: Opcode = general(0xb8).with(PLUS_REGISTER | LONG_IMMEDIATE);
pub(crate) const LEA: Opcode = general(0x8d);
pub(crate) const TEST: Opcode = general(0x85);
pub(crate) const TEST_IMMEDIATE: Opcode = general(0xf7).digit(0).with(LONG_IMMEDIATE);
pub(crate) const IMUL: Opcode = general(0x0faf);
pub(crate) const IMUL_IMMEDIATE: Opcode = general(0x69).with(LONG_IMMEDIATE);
pub(crate) const NEG: Opcode = general(0xf7).digit(3);
pub(crate) const MUL_WIDE: Opcode = general(0xf7).digit(4);
pub(crate) const IMUL_WIDE: Opcode = general(0xf7).digit(5);
pub(crate) const DIV: Opcode = general(0xf7).digit(6);
pub(crate) const IDIV: Opcode = general(0xf7).digit(7);
pub(crate) const CMOV: Opcode = general(0x0f40);
pub(crate) const SET: Opcode = general(0x0f90).digit(0).with(BYTE_SOURCE | STORES);
pub(crate) const MOVZX_BYTE: Opcode = general(0x0fb6).with(BYTE_SOURCE);
pub(crate) const PUSH: Opcode = general(0x50).with(PLUS_REGISTER);
pub(crate) const POP: Opcode = general(0x58).with(PLUS_REGISTER);
pub(crate) const CALL_INDIRECT: Opcode = general(0xff).digit(2);
pub(crate) const XCHG: Opcode = general(0x87);

pub(crate) const MOVUPS: Opcode = float(0x0f10, 4, false);
pub(crate) const MOVUPS_STORE: Opcode = MOVUPS.plus(1);
pub(crate) const MOVAPS: Opcode = float(0x0f28, 4, false);
pub(crate) const MOVD: Opcode = opcode(0x66, 0x0f6e);
pub(crate) const MOVD_OUT: Opcode = opcode(0x66, 0x0f7e).with(STORES);
pub(crate) const MOVQ: Opcode = opcode(0xf3, 0x0f7e).with(EW);
pub(crate) const MOVQ_STORE: Opcode = opcode(0x66, 0x0fd6).with(EW);
pub(crate) const XORPS: Opcode = float(0x0f57, 4, false);
pub(crate) const PAND: Opcode = packed(0x0fdb);
pub(crate) const PANDN: Opcode = packed(0x0fdf);
pub(crate) const POR: Opcode = packed(0x0feb);
pub(crate) const PXOR: Opcode = packed(0x0fef);
pub(crate) const PADDD: Opcode = packed(0x0ffe);
pub(crate) const PADDQ: Opcode = packed(0x0fd4).with(EW);
pub(crate) const PSUBQ: Opcode = packed(0x0ffb).with(EW);
pub(crate) const PMULLD: Opcode = packed(0x0f3840);
pub(crate) const PMADDWD: Opcode = packed(0x0ff5);
pub(crate) const PMULUDQ: Opcode = packed(0x0ff4).with(EW);
pub(crate) const PMULDQ: Opcode = packed(0x0f3828).with(EW);
pub(crate) const PSHUFD: Opcode = packed(0x0f70);
pub(crate) const PSHUFB: Opcode = packed(0x0f3800);
pub(crate) const SHUFPS: Opcode = float(0x0fc6, 4, false);
pub(crate) const PSRLDQ: Opcode = packed(0x0f73).digit(3).with(NO_MEMORY);
pub(crate) const VPERMD: Opcode = packed(0x0f3836);
pub(crate) const VPERMQ: Opcode = packed(0x0f3a00).with(W);
pub(crate) const VINSERT_128: Opcode = opcode(0x66, 0x0f3a18);
pub(crate) const VINSERT_256: Opcode = opcode(0x66, 0x0f3a1a).with(EVEX | W);
pub(crate) const VEXTRACT_128: Opcode = VINSERT_128.plus(1).with(STORES);
pub(crate) const VEXTRACT_256: Opcode = VINSERT_256.plus(1).with(STORES);

/// Interleaves the lower or upper halves of each chunk.
pub(crate) const fn unpack(lane: u32, is_upper: bool) -> Opcode {
    let codes = [[0x0f60, 0x0f68], [0x0f61, 0x0f69], [0x0f62, 0x0f6a], [0x0f6c, 0x0f6d]];
    packed(codes[lane.ilog2() as usize][is_upper as usize]).with_if(lane == 8, EW)
}

pub(crate) const KMOV: Opcode = opcode(0, 0x0f90).with(VEX | W);
pub(crate) const KMOV_IN: Opcode = opcode(0xf2, 0x0f92).with(VEX | W | NO_MEMORY);
pub(crate) const KMOV_OUT: Opcode = KMOV_IN.plus(1);
pub(crate) const KAND: Opcode = opcode(0, 0x0f41).with(VEX | W | L | NO_MEMORY);
pub(crate) const KANDN: Opcode = KAND.plus(1);
pub(crate) const KOR: Opcode = KAND.plus(4);
pub(crate) const KXOR: Opcode = KAND.plus(6);
pub(crate) const KNOT: Opcode = opcode(0, 0x0f44).with(VEX | W | NO_MEMORY);
pub(crate) const KSHIFT_RIGHT: Opcode = opcode(0x66, 0x0f3a31).with(VEX | W | NO_MEMORY);
pub(crate) const KSHIFT_LEFT: Opcode = KSHIFT_RIGHT.plus(2);
/// Of the predicates of `vcmp` and `vpcmp`.
pub(crate) const OPPOSITE_PREDICATE: i64 = 4;
