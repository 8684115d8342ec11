//! Constants. Each value has one form, so two constants are equal exactly when their ids are.

use crate::{Block, Context, Flags, GlobalId, MdValue, Name, Op, Type, TypeKind, Value, int};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Constant(pub(crate) u32);

impl Constant {
    pub const FALSE: Constant = Constant(0);
    pub const TRUE: Constant = Constant(1);

    /// For side tables only: the number differs from run to run.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    pub code: Name,
    pub constraints: Name,
    pub side_effect: bool,
    pub align_stack: bool,
    pub intel_dialect: bool,
    pub can_unwind: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstantKind {
    /// An integer of up to 128 bits, zero-extended.
    Int(u128),
    /// A wider integer: the least word first, with no zero word at the end. These are not folded.
    WideInt(Box<[u64]>),
    /// The float's bits.
    Float(u128),
    /// The null pointer, the `none` token, or an array, struct or target type of zeros.
    Zero,
    Undef,
    Poison,
    /// A vector with one value in all lanes, be it zero; but not undef or poison.
    Splat(Constant),
    /// The members of a vector, an array or a struct that has no other form.
    Aggregate(Box<[Constant]>),
    /// An array of `i8` that is not all zeros.
    Bytes(Box<[u8]>),
    /// The address of a global.
    Global(GlobalId),
    /// `in_range` belongs to a `getelementptr`.
    Expression {
        op: Op,
        flags: Flags,
        operands: Box<[Constant]>,
        in_range: Option<(i64, i64)>,
    },
    BlockAddress(GlobalId, Block),
    /// `dso_local_equivalent`, `no_cfi` or `ptrauth`, with its operands.
    Wrapper(&'static str, Box<[Constant]>),
    Asm(InlineAsm),
    /// An argument of type `metadata`.
    Metadata(MdValue),
}

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct ConstantData {
    ty: Type,
    kind: ConstantKind,
}

impl Context {
    /// `kind` must be the value's one form. The other constructors see to that.
    pub fn constant(&self, ty: Type, kind: ConstantKind) -> Constant {
        Constant(self.constants.intern(ConstantData { ty, kind }))
    }

    #[inline]
    pub fn constant_kind(&self, constant: Constant) -> &ConstantKind {
        &self.constants.get(constant.0).kind
    }

    #[inline]
    pub fn constant_type(&self, constant: Constant) -> Type {
        self.constants.get(constant.0).ty
    }

    pub fn bool(&self, value: bool) -> Constant {
        if value { Constant::TRUE } else { Constant::FALSE }
    }

    /// An integer, or a vector with it in every lane. The value is truncated or sign-extended to fit.
    pub fn int(&self, ty: Type, value: impl Into<i128>) -> Constant {
        let (scalar, value) = (self.scalar_type(ty), value.into());
        let bits = self.int_bits(scalar).expect("an integer type");
        let element = if bits <= 128 {
            self.constant(scalar, ConstantKind::Int(value as u128 & int::mask(bits)))
        } else {
            let word = |index: u32| (value >> (64 * index).min(127)) as u64;
            self.wide_int(scalar, (0..bits.div_ceil(64)).map(word).collect())
        };
        self.broadcast(ty, element)
    }

    /// A scalar integer of any width, from its words, the least first.
    pub fn wide_int(&self, ty: Type, mut words: Vec<u64>) -> Constant {
        let bits = self.int_bits(ty).expect("an integer type");
        words.resize(bits.div_ceil(64).max(2) as usize, 0);
        if bits <= 128 {
            return self.int(ty, (u128::from(words[0]) | u128::from(words[1]) << 64) as i128);
        }
        if !bits.is_multiple_of(64) {
            words[bits as usize / 64] &= (1 << (bits % 64)) - 1;
        }
        while words.last() == Some(&0) {
            words.pop();
        }
        self.constant(ty, ConstantKind::WideInt(words.into()))
    }

    /// A float, or a vector with it in every lane, from its bits.
    pub fn float_from_bits(&self, ty: Type, bits: u128) -> Constant {
        self.broadcast(ty, self.constant(self.scalar_type(ty), ConstantKind::Float(bits)))
    }

    pub fn poison(&self, ty: Type) -> Constant {
        self.constant(ty, ConstantKind::Poison)
    }

    pub fn undef(&self, ty: Type) -> Constant {
        self.constant(ty, ConstantKind::Undef)
    }

    /// The value of any type whose bits are all zero.
    pub fn zero(&self, ty: Type) -> Constant {
        match *self.type_kind(ty) {
            TypeKind::Int(_) => self.int(ty, 0),
            TypeKind::Float(_) => self.float_from_bits(ty, 0),
            TypeKind::Vector { element, .. } => self.broadcast(ty, self.zero(element)),
            _ => self.constant(ty, ConstantKind::Zero),
        }
    }

    /// `element` in every lane of `ty`, or `element` itself if `ty` is no vector.
    pub fn broadcast(&self, ty: Type, element: Constant) -> Constant {
        match self.constant_kind(element) {
            _ if !self.is_vector(ty) => element,
            kind @ (ConstantKind::Undef | ConstantKind::Poison) => self.constant(ty, kind.clone()),
            _ => self.constant(ty, ConstantKind::Splat(element)),
        }
    }

    /// A vector, an array or a struct.
    pub fn aggregate(&self, ty: Type, members: &[Constant]) -> Constant {
        if self.is_vector(ty) && members.iter().all(|&member| member == members[0]) {
            return self.broadcast(ty, members[0]);
        }
        if members.iter().all(|&member| self.is_zero(member)) {
            return self.zero(ty);
        }
        for kind in [ConstantKind::Poison, ConstantKind::Undef] {
            if members.iter().all(|&member| *self.constant_kind(member) == kind) {
                return self.constant(ty, kind);
            }
        }
        if let TypeKind::Array { element: Type::I8, .. } = self.type_kind(ty)
            && let Some(bytes) = members.iter().map(|&member| Some(self.as_int(member)? as u8)).collect()
        {
            return self.constant(ty, ConstantKind::Bytes(bytes));
        }
        self.constant(ty, ConstantKind::Aggregate(members.into()))
    }

    /// A vector of integers of type `element`.
    pub fn int_vector(&self, element: Type, values: impl IntoIterator<Item = i64>) -> Constant {
        let members: Vec<Constant> = values.into_iter().map(|value| self.int(element, value)).collect();
        self.aggregate(self.vector_type(element, members.len() as u32), &members)
    }

    /// An array of `i8`.
    pub fn bytes(&self, bytes: &[u8]) -> Constant {
        let ty = self.array_type(Type::I8, bytes.len() as u64);
        let is_zero = bytes.iter().all(|&byte| byte == 0);
        self.constant(ty, if is_zero { ConstantKind::Zero } else { ConstantKind::Bytes(bytes.into()) })
    }

    /// An expression as it stands. [`fold`](Self::fold) simplifies first.
    pub fn expression(&self, op: Op, flags: Flags, ty: Type, operands: &[Constant]) -> Constant {
        self.constant(ty, ConstantKind::Expression { op, flags, operands: operands.into(), in_range: None })
    }

    /// The kind of a constant value; for a splat, that of its element.
    #[inline]
    pub fn lane_kind(&self, value: impl Into<Value>) -> Option<&ConstantKind> {
        match self.constant_kind(value.into().as_constant()?) {
            ConstantKind::Splat(element) => Some(self.constant_kind(*element)),
            kind => Some(kind),
        }
    }

    /// An integer constant or a splat of one, zero-extended.
    #[inline]
    pub fn as_int(&self, value: impl Into<Value>) -> Option<u128> {
        if let ConstantKind::Int(bits) = *self.lane_kind(value)? { Some(bits) } else { None }
    }

    /// An integer constant or a splat of one, sign-extended, if that fits.
    #[inline]
    pub fn as_i64(&self, value: impl Into<Value>) -> Option<i64> {
        let constant = value.into().as_constant()?;
        int::signed(self.as_int(constant)?, self.int_bits(self.constant_type(constant))?).try_into().ok()
    }

    pub fn as_global(&self, value: impl Into<Value>) -> Option<GlobalId> {
        if let ConstantKind::Global(id) = *self.constant_kind(value.into().as_constant()?) { Some(id) } else { None }
    }

    /// Whether this is a constant whose bits are all zero.
    #[inline]
    pub fn is_zero(&self, value: impl Into<Value>) -> bool {
        match self.lane_kind(value) {
            Some(ConstantKind::Int(0) | ConstantKind::Float(0) | ConstantKind::Zero) => true,
            Some(ConstantKind::WideInt(words)) => words.is_empty(),
            _ => false,
        }
    }

    /// Whether this is the integer -1, or `true`, in every lane.
    #[inline]
    pub fn is_all_ones(&self, value: impl Into<Value>) -> bool {
        self.as_i64(value) == Some(-1)
    }

    #[inline]
    pub fn is_poison(&self, value: impl Into<Value>) -> bool {
        matches!(self.lane_kind(value), Some(ConstantKind::Poison))
    }

    #[inline]
    pub fn is_undef_or_poison(&self, value: impl Into<Value>) -> bool {
        matches!(self.lane_kind(value), Some(ConstantKind::Poison | ConstantKind::Undef))
    }

    /// A lane of a vector, or a member of an array or struct. Nothing for an expression, or past the end.
    pub fn member(&self, constant: Constant, index: u64) -> Option<Constant> {
        let ty = self.constant_type(constant);
        if self.member_count(ty).is_some_and(|count| index >= count) {
            return None;
        }
        match self.constant_kind(constant) {
            ConstantKind::Splat(element) => Some(*element),
            ConstantKind::Aggregate(members) => Some(members[index as usize]),
            ConstantKind::Bytes(bytes) => Some(self.int(Type::I8, bytes[index as usize])),
            ConstantKind::Zero => Some(self.zero(self.member_type(ty, index)?)),
            kind @ (ConstantKind::Undef | ConstantKind::Poison) => {
                Some(self.constant(self.member_type(ty, index)?, kind.clone()))
            }
            _ => None,
        }
    }

    /// The constants that this one is made of.
    #[inline]
    pub fn constant_operands(&self, constant: Constant) -> &[Constant] {
        match self.constant_kind(constant) {
            ConstantKind::Splat(inner) | ConstantKind::Metadata(MdValue::Constant(inner)) => {
                std::slice::from_ref(inner)
            }
            ConstantKind::Aggregate(operands)
            | ConstantKind::Expression { operands, .. }
            | ConstantKind::Wrapper(_, operands) => operands,
            _ => &[],
        }
    }

    /// The same constant over other [`constant_operands`](Self::constant_operands) of the same types.
    pub fn with_constant_operands(&self, constant: Constant, operands: &[Constant]) -> Constant {
        let ty = self.constant_type(constant);
        let kind = match *self.constant_kind(constant) {
            ConstantKind::Splat(_) => return self.broadcast(ty, operands[0]),
            ConstantKind::Aggregate(_) => return self.aggregate(ty, operands),
            ConstantKind::Metadata(MdValue::Constant(_)) => ConstantKind::Metadata(MdValue::Constant(operands[0])),
            ConstantKind::Expression { op, flags, in_range, .. } => {
                ConstantKind::Expression { op, flags, operands: operands.into(), in_range }
            }
            ConstantKind::Wrapper(keyword, _) => ConstantKind::Wrapper(keyword, operands.into()),
            _ => return constant,
        };
        self.constant(ty, kind)
    }
}
