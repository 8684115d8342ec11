//! The data layout: the sizes and alignments of types on a target.

use crate::{Context, Type, TypeKind};

/// A power of two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Align(u8);

impl Align {
    pub const ONE: Align = Align(0);
    pub const MAX: Align = Align(32);

    /// The largest power of two that divides `bytes`.
    pub fn of(bytes: u64) -> Align {
        Align(bytes.trailing_zeros().min(32) as u8)
    }

    pub fn bytes(self) -> u64 {
        1 << self.0
    }

    /// What is known of an address `offset` bytes from one with this alignment.
    pub fn at_offset(self, offset: u64) -> Align {
        self.min(Align::of(offset))
    }

    pub fn round_up(self, size: u64) -> u64 {
        size.saturating_add(self.bytes() - 1) & !(self.bytes() - 1)
    }
}

/// The required and the preferred alignment of types of some width.
#[derive(Clone, Copy, Debug)]
struct Rule {
    class: char,
    bits: u32,
    required: Align,
    preferred: Align,
}

#[derive(Clone, Copy, Debug)]
struct PointerRule {
    space: u32,
    bits: u32,
    index_bits: u32,
    align: Align,
}

#[derive(Clone, Debug)]
pub struct DataLayout {
    text: String,
    big_endian: bool,
    /// Later rules override earlier ones.
    rules: Vec<Rule>,
    pointers: Vec<PointerRule>,
    native_widths: Vec<u32>,
    non_integral: Vec<u32>,
    pub alloca_space: u32,
    pub program_space: u32,
    pub global_space: u32,
}

const DEFAULTS: &str = "p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128-a:0:64";

impl Default for DataLayout {
    fn default() -> Self {
        DataLayout::parse("").expect("the defaults are well formed")
    }
}

impl DataLayout {
    /// Reads the text of a `target datalayout`. The error is the part that is malformed.
    pub fn parse(text: &str) -> Result<DataLayout, String> {
        let mut layout = DataLayout {
            text: text.to_owned(),
            big_endian: false,
            rules: Vec::new(),
            pointers: Vec::new(),
            native_widths: Vec::new(),
            non_integral: Vec::new(),
            alloca_space: 0,
            program_space: 0,
            global_space: 0,
        };
        for part in DEFAULTS.split('-').chain(text.split('-')).filter(|part| !part.is_empty()) {
            if !layout.apply(part) {
                return Err(part.to_owned());
            }
        }
        Ok(layout)
    }

    /// False if the part, which is not empty, is malformed.
    fn apply(&mut self, part: &str) -> bool {
        let class = part.chars().next().unwrap_or_default();
        if matches!(class, 'm' | 'F' | 'S' | 's') {
            return true;
        }
        let fields = part.trim_start_matches(|c: char| c.is_ascii_alphabetic()).split(':');
        let numbers = fields.map(|text| if text.is_empty() { Ok(0) } else { text.parse() });
        let Ok(numbers) = numbers.collect::<Result<Vec<u32>, _>>() else { return false };
        let align = |bits: u32| Align::of(u64::from(bits / 8).max(1));
        match (class, &numbers[..]) {
            ('e' | 'E', _) => self.big_endian = class == 'E',
            ('A', &[space, ..]) => self.alloca_space = space,
            ('P', &[space, ..]) => self.program_space = space,
            ('G', &[space, ..]) => self.global_space = space,
            ('n', [_, spaces @ ..]) if part.starts_with("ni") => self.non_integral.extend(spaces),
            ('n', _) => self.native_widths = numbers,
            ('p', &[space, bits, required, ..]) if bits > 0 => {
                let index_bits = numbers.get(4).copied().filter(|&bits| bits > 0).unwrap_or(bits);
                self.pointers.push(PointerRule { space, bits, index_bits, align: align(required) });
            }
            ('i' | 'f' | 'v' | 'a', &[bits, required, ..]) => {
                let preferred = align(numbers.get(2).copied().unwrap_or(required));
                self.rules.push(Rule { class, bits, required: align(required), preferred });
            }
            _ => return false,
        }
        true
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_big_endian(&self) -> bool {
        self.big_endian
    }

    fn pointer(&self, space: u32) -> &PointerRule {
        let find = |space| self.pointers.iter().rev().find(|rule| rule.space == space);
        find(space).or_else(|| find(0)).expect("the defaults cover address space 0")
    }

    pub fn pointer_bits(&self, space: u32) -> u32 {
        self.pointer(space).bits
    }

    /// The width in which `getelementptr` computes offsets.
    pub fn index_bits(&self, space: u32) -> u32 {
        self.pointer(space).index_bits
    }

    pub fn is_non_integral(&self, space: u32) -> bool {
        self.non_integral.contains(&space)
    }

    /// Whether the CPU has registers of this width.
    pub fn is_native_width(&self, bits: u32) -> bool {
        self.native_widths.contains(&bits)
    }

    /// The required and the preferred alignment.
    fn aligns(&self, class: char, bits: u64) -> (Align, Align) {
        let of_class = || self.rules.iter().rev().filter(move |rule| rule.class == class);
        let rule = match class {
            'i' => of_class()
                .filter(|rule| u64::from(rule.bits) >= bits)
                .min_by_key(|rule| rule.bits)
                .or_else(|| of_class().min_by_key(|rule| std::cmp::Reverse(rule.bits))),
            _ => of_class().find(|rule| u64::from(rule.bits) == bits),
        };
        let natural = Align::of(bits.div_ceil(8).next_power_of_two());
        rule.map_or((natural, natural), |rule| (rule.required, rule.preferred))
    }
}

/// For a scalable type these are the sizes when `vscale` is 1.
#[derive(Default)]
pub(crate) struct TypeLayout {
    bits: u64,
    required: Align,
    preferred: Align,
    sized: bool,
    scalable: bool,
    offsets: Box<[u64]>,
}

impl Context {
    #[inline]
    fn type_layout(&self, ty: Type) -> &TypeLayout {
        self.type_data(ty).layout.get_or_init(|| self.compute_layout(ty))
    }

    fn compute_layout(&self, ty: Type) -> TypeLayout {
        let by_rule = |class, bits| {
            let (required, preferred) = self.layout.aligns(class, bits);
            TypeLayout { bits, required, preferred, sized: true, ..TypeLayout::default() }
        };
        match *self.shape(ty) {
            TypeKind::Int(bits) => by_rule('i', bits.into()),
            TypeKind::Float(kind) => by_rule('f', kind.bits().into()),
            TypeKind::X86Amx => TypeLayout { required: Align::of(64), preferred: Align::of(64), ..by_rule('v', 8192) },
            TypeKind::Pointer(space) => {
                let PointerRule { bits, align, .. } = *self.layout.pointer(space);
                TypeLayout { bits: bits.into(), required: align, preferred: align, sized: true, ..Default::default() }
            }
            TypeKind::Vector { element, count, scalable } => {
                TypeLayout { scalable, ..by_rule('v', self.size_in_bits(element) * u64::from(count)) }
            }
            TypeKind::Array { element, count } => TypeLayout {
                bits: self.alloc_size(element).saturating_mul(count).saturating_mul(8),
                offsets: Box::default(),
                ..*self.type_layout(element)
            },
            TypeKind::Struct { ref fields, packed } => self.struct_layout(fields, packed),
            // Its size is the target's secret, so it is treated like a scalable type.
            TypeKind::Target { .. } => TypeLayout { scalable: true, ..by_rule('v', 64) },
            _ => TypeLayout::default(),
        }
    }

    fn struct_layout(&self, fields: &[Type], packed: bool) -> TypeLayout {
        let mut result = TypeLayout { sized: true, ..TypeLayout::default() };
        let mut end = 0u64;
        let place = |&field: &Type| {
            let layout = self.type_layout(field);
            let align = if packed { Align::ONE } else { layout.required };
            result.required = result.required.max(align);
            result.sized &= layout.sized;
            result.scalable |= layout.scalable;
            let offset = align.round_up(end);
            end = offset.saturating_add(self.alloc_size(field));
            offset
        };
        let offsets = fields.iter().map(place).collect();
        let (least, preferred) = self.layout.aligns('a', 0);
        let bits = result.required.round_up(end).saturating_mul(8);
        let required = if packed { Align::ONE } else { result.required.max(least) };
        TypeLayout { bits, offsets, required, preferred: preferred.max(required), ..result }
    }

    /// Whether this is, or holds, a pointer that has no stable bits. No pass may turn one into an integer, make one of
    /// an integer, or move it as bytes.
    pub fn is_non_integral(&self, ty: Type) -> bool {
        if self.layout.non_integral.is_empty() {
            return false;
        }
        match *self.shape(ty) {
            TypeKind::Pointer(space) => self.layout.is_non_integral(space),
            TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => self.is_non_integral(element),
            TypeKind::Struct { ref fields, .. } => fields.iter().any(|&field| self.is_non_integral(field)),
            _ => false,
        }
    }

    pub fn is_sized(&self, ty: Type) -> bool {
        self.type_layout(ty).sized
    }

    /// Whether the size is known only at run time.
    pub fn is_scalable(&self, ty: Type) -> bool {
        self.type_layout(ty).scalable
    }

    /// The bytes that a store writes, if that is known when compiling.
    #[inline]
    pub fn fixed_size(&self, ty: Type) -> Option<u64> {
        let layout = self.type_layout(ty);
        (layout.sized && !layout.scalable).then_some(layout.bits.div_ceil(8))
    }

    #[inline]
    pub fn size_in_bits(&self, ty: Type) -> u64 {
        self.type_layout(ty).bits
    }

    /// The bytes that a store writes.
    #[inline]
    pub fn store_size(&self, ty: Type) -> u64 {
        self.size_in_bits(ty).div_ceil(8)
    }

    /// The distance between the elements of an array.
    #[inline]
    pub fn alloc_size(&self, ty: Type) -> u64 {
        let layout = self.type_layout(ty);
        layout.required.round_up(layout.bits.div_ceil(8))
    }

    pub fn abi_align(&self, ty: Type) -> Align {
        self.type_layout(ty).required
    }

    pub fn preferred_align(&self, ty: Type) -> Align {
        self.type_layout(ty).preferred
    }

    /// The byte offset of each field of a struct.
    pub fn field_offsets(&self, ty: Type) -> &[u64] {
        &self.type_layout(ty).offsets
    }

    /// The byte offset of a member of a struct, an array or a vector.
    pub fn member_offset(&self, ty: Type, index: u64) -> u64 {
        match *self.shape(ty) {
            TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => {
                self.alloc_size(element).wrapping_mul(index)
            }
            _ => self.field_offsets(ty)[index as usize],
        }
    }

    /// The scalar integer type of offsets from a pointer, or from a vector of them.
    pub fn index_type(&self, pointer: Type) -> Type {
        self.int_type(self.layout.index_bits(self.address_space(pointer).unwrap_or(0)))
    }
}
