//! Constants, and operands in general.

use super::names::{Locals, Quoted};
use super::{Commas, Piece, Printer, when};
use lanewright_ir::{
    Block, CastOp, Constant, ConstantKind, Flags, FloatKind, GlobalId, List, Op, Type, TypeKind, Value, ValueKind, int,
};
use num_bigint::BigInt;

/// An operand after its type.
pub struct Typed<T>(pub T);

impl Piece for Typed<Constant> {
    fn put(self, printer: &mut Printer) {
        put!(printer, printer.cx.constant_type(self.0), " ", self.0);
    }
}

impl Piece for Typed<Value> {
    fn put(self, printer: &mut Printer) {
        put!(printer, printer.body.map(|body| body.type_of(self.0)), " ", self.0);
    }
}

impl Piece for Value {
    fn put(self, printer: &mut Printer) {
        match self.kind() {
            ValueKind::Inst(inst) => put!(printer, "%", printer.locals.insts[inst]),
            ValueKind::Argument(index) => put!(printer, "%", printer.locals.arguments.get(index).copied()),
            ValueKind::Constant(constant) => constant.put(printer),
        }
    }
}

/// Each flag with a space before it.
impl Piece for Flags {
    #[inline]
    fn put(mut self, printer: &mut Printer) {
        if self == Flags::NONE {
            return;
        }
        for (keyword, flags) in Flags::KEYWORDS {
            if self.has(flags) {
                put!(printer, " ", keyword);
                self = self.without(flags);
            }
        }
    }
}

impl Piece for Constant {
    fn put(self, printer: &mut Printer) {
        let cx = printer.cx;
        let ty = cx.constant_type(self);
        match *cx.constant_kind(self) {
            ConstantKind::Int(value) if ty == Type::I1 => put!(printer, if value == 0 { "false" } else { "true" }),
            ConstantKind::Int(_) | ConstantKind::WideInt(_) => printer.integer(self),
            ConstantKind::Float(bits) => printer.float(cx.float_kind(ty).unwrap_or(FloatKind::Double), bits),
            ConstantKind::Zero if cx.is_pointer(ty) => put!(printer, "null"),
            ConstantKind::Zero if ty == Type::TOKEN => put!(printer, "none"),
            ConstantKind::Splat(element) if !cx.is_zero(element) => put!(printer, "splat (", Typed(element), ")"),
            ConstantKind::Zero | ConstantKind::Splat(_) => put!(printer, "zeroinitializer"),
            ConstantKind::Undef => put!(printer, "undef"),
            ConstantKind::Poison => put!(printer, "poison"),
            ConstantKind::Aggregate(ref members) => {
                let (open, close) = match cx.shape(ty) {
                    TypeKind::Vector { .. } => ("<", ">"),
                    TypeKind::Array { .. } => ("[", "]"),
                    TypeKind::Struct { packed: true, .. } => ("<{ ", " }>"),
                    _ => ("{ ", " }"),
                };
                put!(printer, open, Commas(members.iter().copied().map(Typed)), close);
            }
            ConstantKind::Bytes(ref bytes) => {
                put!(printer, "c");
                printer.string(bytes);
            }
            ConstantKind::Global(id) if printer.globals.contains(id) => put!(printer, id),
            ConstantKind::Global(_) => put!(printer, "poison"),
            ConstantKind::Expression { op, flags, ref operands, in_range } => {
                put!(printer, printer.opcode(op), flags);
                put!(printer, in_range.map(|(start, end)| (" inrange(", (start, ", ", end), ")")), " (");
                if let Op::Gep(element) = op {
                    put!(printer, element, ", ");
                }
                put!(printer, Commas(operands.iter().copied().map(Typed)));
                match op {
                    Op::Cast(_) => put!(printer, " to ", ty),
                    Op::Shuffle(lanes) => printer.shuffle_mask(ty, lanes),
                    _ => {}
                }
                put!(printer, ")");
            }
            ConstantKind::BlockAddress(function, block) => printer.block_address(ty, function, block),
            ConstantKind::Wrapper("ptrauth", ref operands) => {
                put!(printer, "ptrauth (", Commas(operands.iter().copied().map(Typed)), ")");
            }
            ConstantKind::Wrapper(keyword, ref operands) => put!(printer, keyword, " ", operands.first().copied()),
            ConstantKind::Asm(ref asm) => {
                put!(printer, "asm ", when(asm.side_effect, "sideeffect "), when(asm.align_stack, "alignstack "));
                put!(printer, when(asm.intel_dialect, "inteldialect "), when(asm.can_unwind, "unwind "));
                put!(printer, Quoted(asm.code), ", ", Quoted(asm.constraints));
            }
            ConstantKind::Metadata(value) => put!(printer, value),
        }
    }
}

/// The double that has a float's value. A NaN keeps its payload, and stays signalling.
fn widen(bits: u32) -> u64 {
    let value = f32::from_bits(bits);
    let nan = u64::from(bits >> 31) << 63 | 0x7ff << 52 | u64::from(bits & 0x7f_ffff) << 29;
    if value.is_nan() { nan } else { f64::from(value).to_bits() }
}

impl Printer<'_> {
    pub(super) fn opcode(&self, op: Op) -> &'static str {
        match op {
            Op::Ret => "ret",
            Op::Br | Op::CondBr => "br",
            Op::Switch => "switch",
            Op::IndirectBr => "indirectbr",
            Op::Invoke(_) => "invoke",
            Op::CallBr(_) => "callbr",
            Op::Resume => "resume",
            Op::CatchSwitch { .. } => "catchswitch",
            Op::CatchRet => "catchret",
            Op::CleanupRet => "cleanupret",
            Op::Unreachable => "unreachable",
            Op::FNeg => "fneg",
            Op::Binary(op) => op.keyword(),
            Op::Cast(CastOp::PtrToAddr) if self.version < 22 => "ptrtoint",
            Op::Cast(op) => op.keyword(),
            Op::ICmp(_) => "icmp",
            Op::FCmp(_) => "fcmp",
            Op::Select => "select",
            Op::Freeze => "freeze",
            Op::Phi => "phi",
            Op::ExtractElement => "extractelement",
            Op::InsertElement => "insertelement",
            Op::Shuffle(_) => "shufflevector",
            Op::ExtractValue(_) => "extractvalue",
            Op::InsertValue(_) => "insertvalue",
            Op::Gep(_) => "getelementptr",
            Op::Alloca { .. } => "alloca",
            Op::Load(_) => "load",
            Op::Store(_) => "store",
            Op::Fence(_) => "fence",
            Op::CmpXchg { .. } => "cmpxchg",
            Op::AtomicRmw(..) => "atomicrmw",
            Op::VaArg => "va_arg",
            Op::Call(_) | Op::Intrinsic(..) => "call",
            Op::LandingPad { .. } => "landingpad",
            Op::CatchPad => "catchpad",
            Op::CleanupPad => "cleanuppad",
        }
    }

    /// A scalar integer as a signed number.
    pub(super) fn integer(&mut self, constant: Constant) {
        let bits = self.cx.int_bits(self.cx.constant_type(constant)).unwrap_or(128);
        match *self.cx.constant_kind(constant) {
            ConstantKind::Int(value) => match i64::try_from(int::signed(value, bits)) {
                Ok(small) => put!(self, small),
                Err(_) => put!(self, &*int::signed(value, bits).to_string()),
            },
            ConstantKind::WideInt(ref words) => {
                let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
                let mut value = BigInt::from_bytes_le(num_bigint::Sign::Plus, &bytes);
                if value.bit(u64::from(bits - 1)) {
                    value -= BigInt::from(1) << bits;
                }
                put!(self, &*value.to_string());
            }
            _ => put!(self, constant),
        }
    }

    fn float(&mut self, kind: FloatKind, bits: u128) {
        let (low, high) = (bits as u64, (bits >> 64) as u64);
        let text = match kind {
            FloatKind::Half => format!("0xH{low:04X}"),
            FloatKind::BFloat => format!("0xR{low:04X}"),
            FloatKind::X86Fp80 => format!("0xK{bits:020X}"),
            FloatKind::Fp128 => format!("0xL{low:016X}{high:016X}"),
            FloatKind::PpcFp128 => format!("0xM{low:016X}{high:016X}"),
            FloatKind::Float | FloatKind::Double => {
                let bits = if kind == FloatKind::Float { widen(low as u32) } else { low };
                let value = f64::from_bits(bits);
                let decimal = format!("{value:.6e}");
                match decimal.split_once('e').filter(|_| decimal.parse() == Ok(value)) {
                    Some((digits, exponent)) => match exponent.strip_prefix('-') {
                        Some(size) => format!("{digits}e-{size:0>2}"),
                        None => format!("{digits}e+{exponent:0>2}"),
                    },
                    None => format!("0x{bits:X}"),
                }
            }
        };
        put!(self, &*text);
    }

    /// The last operand of a shuffle whose result has type `ty`.
    pub(super) fn shuffle_mask(&mut self, ty: Type, lanes: List) {
        let lanes = self.cx.list_items(lanes);
        put!(self, ", ", self.cx.with_scalar(ty, Type::I32), " ");
        if lanes.iter().all(|&lane| lane == 0) {
            put!(self, "zeroinitializer");
        } else if lanes.iter().all(|&lane| lane == List::POISON_LANE) {
            put!(self, "poison");
        } else {
            let lane =
                |&lane| ("i32 ", when(lane != List::POISON_LANE, lane), when(lane == List::POISON_LANE, "poison"));
            put!(self, "<", Commas(lanes.iter().map(lane)), ">");
        }
    }

    fn block_address(&mut self, ty: Type, function: GlobalId, block: Block) {
        let body = self.bodies.map_or(self.body, |bodies| bodies.get(function));
        match body.filter(|body| lanewright_ir::Entity::index(block) < body.block_bound() && body.has_block(block)) {
            Some(body) => {
                let label = self.other_locals.entry(function).or_insert_with(|| Locals::of(body)).blocks[block];
                put!(self, "blockaddress(", function, ", %", label, ")");
            }
            // As in LLVM, the address of a block that is gone is still not null.
            None => put!(self, "inttoptr (i32 1 to ", ty, ")"),
        }
    }
}
