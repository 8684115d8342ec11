//! The walk over expressions.

use crate::emitter::Emitter;
use crate::memory::Address;
use crate::shape::{Parts, Val};
use lanewright_ir::{self as ir, Align, BinOp, CastOp, Flags, Op};
use lanewright_sema::BinaryOp;
use lanewright_sema::tree::{Assignment, Constant, Expr, ExprKind};
use lanewright_sema::types::{Kind, Rate, Slice, Type};

impl Emitter<'_, '_> {
    /// Evaluates operands, and returns to the place of the operation that takes them.
    pub fn operands<const N: usize>(&mut self, operands: &[Expr; N], operation: &Expr) -> [Val; N] {
        let values = operands.each_ref().map(|operand| self.value(operand));
        self.locate(operation.span);
        values
    }

    fn operand(&mut self, operand: &Expr, operation: &Expr) -> Val {
        let [value] = self.operands(std::array::from_ref(operand), operation);
        value
    }

    pub fn value(&mut self, source: &Expr) -> Val {
        let ty = source.ty;
        match &source.kind {
            ExprKind::Constant(constant) => self.constant(constant, ty),
            ExprKind::String(text) => Val::One(self.unit.string(text).into()),
            ExprKind::Mask => Val::One(self.mask()),
            ExprKind::Function(id) => Val::One(self.unit.function_address(*id).into()),
            ExprKind::Overloads(..) => unreachable!("overloads are resolved"),
            ExprKind::Load(place) => self.read(place, source.span),
            ExprKind::AddressOf(place) => {
                let address = self.address(place);
                self.pointer_to(address, ty)
            }
            ExprKind::Convert(inner) => {
                let value = self.value(inner);
                self.convert(value, inner.ty, ty)
            }
            ExprKind::Unary(op, inner) => self.operand(inner, source).map(&mut |leaf| self.unary(*op, leaf, ty)),
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), operands) => self.logical(*op, operands),
            ExprKind::Binary(op, operands) => {
                let [left, right] = self.operands(operands, source);
                self.binary(*op, &left, &right, operands[0].ty)
            }
            ExprKind::Offset(operands) => {
                let [pointer, index] = self.operands(operands, source);
                self.offset(&pointer, ty, index.one())
            }
            ExprKind::Distance(operands) => {
                let values = self.operands(operands, source);
                self.distance(values, operands[0].ty, ty)
            }
            ExprKind::Conditional(operands) => self.conditional(operands, ty),
            ExprKind::Assign(assignment) => self.assign(assignment, source),
            ExprKind::Initialize(local, inner) => {
                let value = self.value(inner);
                self.bind(*local, value);
                Val::VOID
            }
            ExprKind::Sequence(operands) => {
                operands.iter().map(|operand| self.value(operand)).last().filter(|_| !ty.is_void()).unwrap_or(Val::VOID)
            }
            ExprKind::Aggregate(members) => self.aggregate(members, source),
            ExprKind::Lanes(lanes) => self.lanes(lanes, ty),
            ExprKind::Swizzle(inner, positions) => {
                let value = self.operand(inner, source);
                self.swizzle(value, inner.ty, positions, ty)
            }
            ExprKind::Call(call) => self.call(call, source),
            ExprKind::Primitive(primitive, arguments) => self.primitive(*primitive, arguments, ty),
            ExprKind::Intrinsic(name, arguments) => self.intrinsic(name, arguments, ty),
            ExprKind::Tiles(name, sources) => {
                let operands: Vec<_> = sources.iter().map(|source| self.value(source).one()).collect();
                self.tile_instruction(name, &operands);
                Val::VOID
            }
            ExprKind::Launch(call, counts) => self.launch(call, counts, source),
            ExprKind::Sync => {
                self.sync();
                Val::VOID
            }
            ExprKind::New { count, initializer } => self.allocate(count, initializer.as_deref(), source),
            ExprKind::Delete(pointer) => {
                self.operand(pointer, source).leaves().first().map_or(Val::VOID, |&pointer| self.delete(pointer))
            }
            ExprKind::Alloca(size) => {
                let size = self.operand(size, source).one();
                Val::One(self.b.insert(Op::alloca(ir::Type::I8, Align::of(16)), ir::Type::PTR, &[size]).into())
            }
            ExprKind::Assert(text, condition) => self.assert(text, condition, source.span),
        }
    }

    fn constant(&mut self, constant: &Constant, ty: Type) -> Val {
        let types = self.unit.types;
        let Some(count) = types.part_count(ty).filter(|_| !types.is_packed(ty)) else {
            return Val::One(self.unit.constant(constant, self.unit.register_type(ty)).into());
        };
        let parts = (0..count).map(|index| match constant {
            Constant::Lanes(lanes) if ty.is_soa() => {
                self.constant(&Constant::Splat(lanes[index]), types.part(ty, index))
            }
            _ if types.is_slice(ty) && index > 0 => self.constant(&Constant::Splat(0), types.part(ty, index)),
            _ => self.constant(constant, types.part(ty, index)),
        });
        Val::Parts(parts.collect())
    }

    fn aggregate(&mut self, members: &[Expr], source: &Expr) -> Val {
        let (types, ty) = (self.unit.types, source.ty);
        if self.unit.is_large(ty) {
            let address = self.temporary(ty);
            self.initialize(address, source);
            return Val::At(address);
        }
        let parts = (0..types.part_count(ty).unwrap_or(0)).map(|index| match members.get(index) {
            Some(member) => self.value(member),
            None => self.constant(&Constant::Splat(0), types.part(ty, index)),
        });
        let parts = parts.collect();
        self.join_parts(parts, ty)
    }

    fn lanes(&mut self, lanes: &[Expr], ty: Type) -> Val {
        let values: Vec<Val> = lanes.iter().map(|lane| self.value(lane)).collect();
        if ty.is_soa() {
            return Val::Parts(values);
        }
        let empty = self.b.cx.poison(self.unit.register_type(ty)).into();
        Val::One((0..).zip(values).fold(empty, |whole, (lane, value)| self.b.insert_lane(whole, value.one(), lane)))
    }

    fn swizzle(&mut self, value: Val, from: Type, positions: &[usize], ty: Type) -> Val {
        if let (Val::One(packed), true) = (&value, self.unit.types.is_packed(ty)) {
            return Val::One(self.b.swizzle(*packed, &positions.iter().map(|&at| at as u32).collect::<Vec<_>>()));
        }
        let parts = self.split(value, self.unit.types.part_count(from).unwrap_or(0).min(4));
        self.join_parts(positions.iter().map(|&at| parts[at].clone()).collect(), ty)
    }

    fn assign(&mut self, assignment: &Assignment, source: &Expr) -> Val {
        let Assignment { target, op, value, yields_old_value } = assignment;
        let (address, operand) = (self.address(target), self.value(value));
        self.locate(source.span);
        self.note_assignment(target);
        let Some(op) = *op else {
            self.store(address, operand.clone());
            return operand;
        };
        let old = self.load(address);
        let new = if self.unit.types.is_pointer(source.ty) {
            let (index, zero) = (operand.one(), self.b.int(self.b.type_of(operand.one()), 0));
            let index = if op == BinaryOp::Subtract { self.b.binary(BinOp::Sub, zero, index) } else { index };
            self.offset(&old, source.ty, index)
        } else {
            self.binary(op, &old, &operand, source.ty)
        };
        self.store(address, new.clone());
        if *yields_old_value { old } else { new }
    }

    fn distance(&mut self, pointers: [Val; 2], pointer_type: Type, ty: Type) -> Val {
        let Kind::Pointer(target, slice) = self.unit.types.kind(pointer_type) else {
            unreachable!("they are pointers")
        };
        let [a, b] = pointers.map(|pointer| Address::behind(&pointer, target));
        let [first, second] =
            [a, b].map(|address| self.b.cast(CastOp::PtrToInt, address.pointer, self.address_type(address.pointer)));
        let bytes = self.b.binary(BinOp::Sub, first, second);
        let size = self.b.int(self.b.type_of(bytes), self.unit.types.layout(target).size.max(1));
        let blocks = self.b.binary_with(BinOp::SDiv, Flags::NONE, bytes, size);
        let mut count = self.b.resize(blocks, self.unit.register_type(ty), true);
        if let (Some((a, b)), Rate::Soa(width), Slice::Yes) = (a.position.zip(b.position), target.rate, slice) {
            let within = self.b.binary(BinOp::Sub, a, b);
            let (whole, within) =
                (self.b.binary_int(BinOp::Mul, count, width), self.b.resize(within, self.b.type_of(count), true));
            count = self.b.binary(BinOp::Add, whole, within);
        }
        Val::One(count)
    }
}
