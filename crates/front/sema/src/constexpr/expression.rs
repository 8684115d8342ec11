//! Expressions, in the interpreter. The mask always has a lane on.

use super::machine::{Evaluated, Frame, Location, Machine, Mask, Value, lanes_of};
use crate::tree::*;
use crate::types::{Kind, Type};
use crate::{BinaryOp, Scalar, fold};

impl Machine<'_, '_> {
    pub fn value(&mut self, source: &Expr, mask: Mask) -> Evaluated<Value> {
        self.nested(source.span, |machine| machine.value_by_kind(source, mask))
    }

    pub fn number(&mut self, source: &Expr, mask: Mask) -> Evaluated<Constant> {
        match self.value(source, mask)? {
            Value::Number(constant) => Ok(constant),
            _ => self.stop("it computes with an address"),
        }
    }

    /// The lanes of `mask` in which the condition holds.
    pub fn lanes_where(&mut self, condition: &Expr, mask: Mask) -> Evaluated<Mask> {
        let test = self.number(condition, mask)?;
        Ok(lanes_of(mask).filter(|&lane| test.lane(lane) != 0).fold(0, |lanes, lane| lanes | 1 << lane))
    }

    fn value_by_kind(&mut self, source: &Expr, mask: Mask) -> Evaluated<Value> {
        let (types, ty) = (&self.checker.types, source.ty);
        match &source.kind {
            ExprKind::Constant(constant) => self.filled(ty, &Value::Number(constant.clone())),
            ExprKind::Mask => Ok(Value::Number(self.by_lane(|lane| mask >> lane & 1))),
            ExprKind::Function(id) => Ok(Value::Function(*id)),
            ExprKind::Load(place) => self.location(place, mask).and_then(|location| self.load(&location, place, mask)),
            ExprKind::AddressOf(place) => self.address(place, ty, mask),
            ExprKind::Convert(inner) => self.value(inner, mask).and_then(|value| self.convert(value, inner.ty, ty)),
            ExprKind::Unary(op, inner) => {
                let (value, scalar) = (self.value(inner, mask)?, types.representation(ty).unwrap_or(Scalar::Uint64));
                self.lanewise([&value], mask, &|[bits]| Some(fold::unary(*op, bits, scalar)))
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), operands) => self.logical(*op, operands, mask),
            ExprKind::Binary(op, operands) => self.binary_expression(*op, operands, mask),
            ExprKind::Distance(operands) => self.binary_expression(BinaryOp::Subtract, operands, mask),
            ExprKind::Offset(operands) => {
                let (pointer, index) = (self.value(&operands[0], mask)?, self.number(&operands[1], mask)?);
                self.offset(pointer, BinaryOp::Add, &index)
            }
            ExprKind::Conditional(operands) => self.conditional(operands, ty, mask),
            ExprKind::Assign(assignment) => self.assign(assignment, ty, mask),
            ExprKind::Initialize(id, inner) => {
                self.value(inner, mask).and_then(|value| self.declare(*id, value)).map(|_| Value::Unset)
            }
            ExprKind::Sequence(operands) => {
                operands.iter().try_fold(Value::Unset, |_, operand| self.value(operand, mask))
            }
            ExprKind::Aggregate(members) => self.aggregate(members, ty, mask),
            ExprKind::Lanes(sources) => {
                let lanes = sources.iter().map(|lane| self.number(lane, mask)).collect::<Evaluated<Vec<_>>>()?;
                Ok(Value::Number(self.by_lane(|lane| lanes[lane % lanes.len()].lane(0))))
            }
            ExprKind::Swizzle(inner, positions) => match self.value(inner, mask)? {
                Value::Members(elements) => {
                    Ok(Value::Members(positions.iter().map(|&at| elements[at].clone()).collect()))
                }
                _ => self.stop("it reads a variable that has no value"),
            },
            ExprKind::Call(call) => self.call(call, mask),
            ExprKind::Primitive(primitive, arguments) => self.primitive(*primitive, arguments, ty, mask),
            ExprKind::Assert(text, condition) if self.lanes_where(condition, mask)? != mask => {
                self.stop(format!("the assertion `{}` fails", String::from_utf8_lossy(text)))
            }
            ExprKind::Assert(..) => Ok(Value::Unset),
            ExprKind::New { .. } | ExprKind::Delete(_) | ExprKind::Alloca(_) => {
                self.stop("it allocates or frees memory")
            }
            ExprKind::Launch(..) | ExprKind::Sync => self.stop("it uses tasks"),
            ExprKind::Intrinsic(..) | ExprKind::Tiles(..) | ExprKind::String(_) | ExprKind::Overloads(..) => {
                self.stop("it needs the processor")
            }
        }
    }

    fn location(&mut self, place: &Place, mask: Mask) -> Evaluated<Location> {
        let object = match &place.kind {
            PlaceKind::Local(id) => self.local(*id)?,
            PlaceKind::Global(id) => self.global(*id)?,
            PlaceKind::Temporary(value) => self.value(value, mask).and_then(|value| self.temporary(value))?,
            PlaceKind::Dereference(pointer) => match self.value(pointer, mask)? {
                Value::Pointer(location) => return Ok(location),
                _ => return self.stop("it follows a pointer that leads to no object"),
            },
            PlaceKind::Member(whole, _) | PlaceKind::Element(whole, _) => {
                let mut location = self.nested(self.span, |machine| machine.location(whole, mask))?;
                location.is_element = matches!(place.kind, PlaceKind::Element(..));
                location.path.push(match &place.kind {
                    PlaceKind::Element(_, index) => self.number(index, mask)?,
                    PlaceKind::Member(_, index) => Constant::Splat(*index as u64),
                    _ => unreachable!("it is a part"),
                });
                return Ok(location);
            }
        };
        Ok(Location { object, path: Vec::new(), is_element: false })
    }

    /// An array may stand for the address of its first element.
    fn address(&mut self, place: &Place, ty: Type, mask: Mask) -> Evaluated<Value> {
        let (types, mut location) = (&self.checker.types, self.location(place, mask)?);
        let target = types.target(ty).map(|target| target.core);
        if matches!(types.kind(place.stored), Kind::Array(element, _) if target == Some(element)) {
            location.path.push(Constant::Splat(0));
            location.is_element = true;
        }
        Ok(Value::Pointer(location))
    }

    fn offset(&mut self, pointer: Value, op: BinaryOp, index: &Constant) -> Evaluated<Value> {
        let Value::Pointer(mut location) = pointer else {
            return self.stop("it moves a pointer that leads to no object");
        };
        match location.path.last_mut() {
            Some(last) if location.is_element => {
                *last = self
                    .by_lane(|lane| fold::binary(op, last.lane(lane), index.lane(lane), Scalar::Int64).unwrap_or(0));
            }
            _ if *index == Constant::Splat(0) => {}
            _ => return self.stop("it moves a pointer that is in no array"),
        }
        Ok(Value::Pointer(location))
    }

    /// Applies `operation` to each lane of numbers, or of the elements of short vectors. Only a division gives nothing.
    pub fn lanewise<const N: usize>(
        &mut self,
        operands: [&Value; N],
        mask: Mask,
        operation: &dyn Fn([u64; N]) -> Option<u64>,
    ) -> Evaluated<Value> {
        if let Value::Members(first) = operands[0] {
            let element = |index: usize| {
                let elements =
                    operands.map(|operand| if let Value::Members(all) = operand { &all[index] } else { operand });
                self.lanewise(elements, mask, operation)
            };
            return (0..first.len()).map(element).collect::<Evaluated<_>>().map(Value::Members);
        }
        let numbers = operands.map(|operand| if let Value::Number(number) = operand { Some(number) } else { None });
        if numbers.contains(&None) {
            return self.stop("it computes with an address, or with what has no value");
        }
        let at = |lane: usize| operation(numbers.map(|number| number.map_or(0, |number| number.lane(lane))));
        let is_splat = numbers.iter().all(|number| matches!(number, Some(Constant::Splat(_))));
        self.spend(if is_splat { 1 } else { self.all_lanes.count_ones().into() })?;
        let result = match is_splat {
            true => at(0).map(Constant::Splat),
            false => lanes_of(mask).all(|lane| at(lane).is_some()).then(|| self.by_lane(|lane| at(lane).unwrap_or(0))),
        };
        result.map_or_else(|| self.stop("it divides by zero"), |number| Ok(Value::Number(number)))
    }

    fn convert(&mut self, value: Value, from: Type, to: Type) -> Evaluated<Value> {
        let types = &self.checker.types;
        let core_of_target = |ty| types.target(ty).map(|target| target.core);
        match (types.representation(from), types.representation(to), &value) {
            (Some(source), Some(target), _) => {
                let converted =
                    self.lanewise([&value], self.all_lanes, &|[bits]| Some(fold::convert(bits, source, target)))?;
                if types.vector_length(from).is_none() { self.filled(to, &converted) } else { Ok(converted) }
            }
            (None, Some(Scalar::Bool), Value::Number(address)) => {
                Ok(Value::Number(self.by_lane(|lane| (address.lane(lane) != 0).into())))
            }
            (None, Some(Scalar::Bool), _) => Ok(Value::Number(Constant::Splat(1))),
            (None, None, _) if core_of_target(from) == core_of_target(to) => Ok(value),
            _ => self.stop("it reinterprets an address"),
        }
    }

    fn logical(&mut self, op: BinaryOp, [left, right]: &[Expr; 2], mask: Mask) -> Evaluated<Value> {
        let first = self.lanes_where(left, mask)?;
        let (decided, open) = if op == BinaryOp::And { (0, first) } else { (first, mask & !first) };
        let holds = decided | if open == 0 { 0 } else { self.lanes_where(right, open)? };
        Ok(Value::Number(if holds == mask { Constant::Splat(1) } else { self.by_lane(|lane| holds >> lane & 1) }))
    }

    fn binary_expression(&mut self, op: BinaryOp, [left, right]: &[Expr; 2], mask: Mask) -> Evaluated<Value> {
        let operands = [self.value(left, mask)?, self.value(right, mask)?];
        self.binary(op, operands, left.ty, mask)
    }

    /// Pointers into one array stand for their positions in it.
    fn binary(&mut self, op: BinaryOp, operands: [Value; 2], ty: Type, mask: Mask) -> Evaluated<Value> {
        let position = |at: &Location| Value::Number(at.path.last().cloned().unwrap_or(Constant::Splat(0)));
        let is_one_array = |a: &Location, b: &Location| {
            a.object == b.object && a.path.split_last().map(|parts| parts.1) == b.path.split_last().map(|parts| parts.1)
        };
        let [a, b] = match &operands {
            [Value::Pointer(a), Value::Pointer(b)] if is_one_array(a, b) => [position(a), position(b)],
            [Value::Pointer(_), Value::Number(_)] | [Value::Number(_), Value::Pointer(_)]
                if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) =>
            {
                return Ok(Value::Number(Constant::Splat((op == BinaryOp::NotEqual).into())));
            }
            _ => operands,
        };
        let scalar = self.checker.types.representation(ty).unwrap_or(Scalar::Int64);
        let kept = if scalar == Scalar::Bool { 1 } else { u64::MAX };
        self.lanewise([&a, &b], mask, &|[a, b]| fold::binary(op, a, b, scalar).map(|bits| bits & kept))
    }

    fn conditional(&mut self, [test, a, b]: &[Expr; 3], ty: Type, mask: Mask) -> Evaluated<Value> {
        if self.checker.types.vector_length(test.ty).is_some() {
            let [test, a, b] = [self.value(test, mask)?, self.value(a, mask)?, self.value(b, mask)?];
            return self.lanewise([&test, &a, &b], mask, &|[test, a, b]| Some(if test != 0 { a } else { b }));
        }
        match self.lanes_where(test, mask)? {
            0 => self.value(b, mask),
            chosen if chosen == mask => self.value(a, mask),
            chosen => {
                let (a, b) = (self.value(a, chosen)?, self.value(b, mask & !chosen)?);
                self.merged(b, a, ty, chosen)
            }
        }
    }

    fn assign(&mut self, assignment: &Assignment, ty: Type, mask: Mask) -> Evaluated<Value> {
        let Assignment { target, op, value, yields_old_value } = assignment;
        let (location, operand) = (self.location(target, mask)?, self.value(value, mask)?);
        let Some(op) = *op else { return self.store(&location, target, &operand, mask).map(|()| operand) };
        let old = self.load(&location, target, mask)?;
        let new = match operand {
            Value::Number(index) if self.checker.types.is_pointer(ty) => self.offset(old.clone(), op, &index)?,
            operand => self.binary(op, [old.clone(), operand], ty, mask)?,
        };
        self.store(&location, target, &new, mask)?;
        Ok(if *yields_old_value { old } else { new })
    }

    fn aggregate(&mut self, members: &[Expr], ty: Type, mask: Mask) -> Evaluated<Value> {
        let mut whole = self.zero(ty)?;
        if let Value::Members(parts) = &mut whole {
            for (part, member) in parts.iter_mut().zip(members) {
                *part = self.value(member, mask)?;
            }
        }
        Ok(whole)
    }

    fn call(&mut self, call: &Call, mask: Mask) -> Evaluated<Value> {
        let id = match &call.callee {
            Callee::Direct(id) => *id,
            Callee::Pointer(pointer) => match self.value(pointer, mask)? {
                Value::Function(id) => id,
                _ => return self.stop("it calls through a pointer that leads to no function"),
            },
        };
        let function = &self.checker.functions[id.0];
        if !function.is_constexpr && !function.is_library {
            return self.stop(format!("it calls `{}`, which is not `constexpr`", function.name));
        }
        let Some(body) = &function.body else {
            return self.stop(format!("it calls `{}` before the end of its definition", function.name));
        };
        let arguments =
            call.arguments.iter().map(|argument| self.value(argument, mask)).collect::<Evaluated<Vec<_>>>()?;
        let result = Some((Value::Unset, function.signature.result));
        let caller = std::mem::replace(&mut self.frame, Frame { body: Some(body), result, ..Frame::default() });
        for (index, argument) in arguments.into_iter().enumerate() {
            self.declare(LocalId(index), argument)?;
        }
        let unreturned =
            self.statement(&body.statement, if function.signature.takes_mask { mask } else { self.all_lanes })?;
        let frame = std::mem::replace(&mut self.frame, caller);
        frame.objects.iter().for_each(|object| drop(self.objects.remove(object)));
        if unreturned != 0 && !function.signature.result.is_void() {
            return self.stop(format!("`{}` ends without a result", function.name));
        }
        Ok(frame.result.map_or(Value::Unset, |result| result.0))
    }
}
