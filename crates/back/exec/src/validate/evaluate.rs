//! Runs one function with exact poison, by computing each instruction. A pointer is held as an `i64` whose high half
//! names its block.
//!
//! Where the IR leaves a choice, the run before the pass takes poison or gives up, and the run after it takes zero. So
//! a difference between the two is always the pass's fault.

use super::Random;
use super::calls::Callee;
use super::compute::{byte_offset, compute, division_traps};
use crate::code::Cell;
use crate::memory::{address_of, split};
use crate::translate::{constant_cells, shape};
use lanewright_ir::{
    Align, Block, Body, CastOp, Constant, ConstantKind, Context, Entity, EntityMap, Flags, GlobalId, Globals, Inst,
    Intrinsic, Name, Op, Type, TypeKind, Value, ValueKind,
};
use std::collections::BTreeMap;

const MAX_STEPS: usize = 4000;
/// Larger indices and offsets might wrap, and are left alone.
const MAX_INDEX: u64 = 1 << 20;
const MAX_OFFSET: u64 = 1 << 30;
const MAX_BLOCK_BYTES: u64 = 1 << 14;
/// A pointer argument points to the middle of a block of this size.
pub const ARGUMENT_BYTES: u64 = 1024;
/// Blocks are numbered from 1 for the globals, and from these for the others.
const FIRST_ARGUMENT: usize = 1 << 29;
/// Not round, because a value is taken for a local's address by its bits, and those of `2.0` are round.
const FIRST_LOCAL: usize = 0x4d2b_71c3;

pub fn argument_address(index: usize) -> u64 {
    address_of(FIRST_ARGUMENT + index) + ARGUMENT_BYTES / 2
}

pub enum Halt {
    /// What the function does, to follow "it now".
    Undefined(&'static str),
    Unknown,
}

type Evaluated<T = ()> = Result<T, Halt>;

fn known<T>(value: Option<T>) -> Evaluated<T> {
    value.ok_or(Halt::Unknown)
}

fn require(holds: bool) -> Evaluated {
    if holds { Ok(()) } else { Err(Halt::Unknown) }
}

/// Bytes, and which of their bits are poison.
type Contents = (Vec<u8>, Vec<u8>);

pub struct Evaluator<'a> {
    cx: &'a Context,
    globals: &'a Globals,
    /// The function that is run. A pass knows what a call to it does.
    id: GlobalId,
    body: &'a Body,
    arguments: &'a [Constant],
    seed: u64,
    is_source: bool,
    results: EntityMap<Inst, Option<Constant>>,
    memory: BTreeMap<usize, Contents>,
    locals: usize,
    /// The calls that may write, each with its callee and arguments, in order.
    pub calls: Vec<(GlobalId, Vec<Cell>)>,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        globals: &'a Globals,
        id: GlobalId,
        body: &'a Body,
        arguments: &'a [Constant],
        seed: u64,
        is_source: bool,
    ) -> Self {
        Evaluator {
            cx: body.cx(),
            globals,
            id,
            body,
            arguments,
            seed,
            is_source,
            results: EntityMap::default(),
            memory: BTreeMap::new(),
            locals: 0,
            calls: Vec::new(),
        }
    }

    pub fn cells(&self, value: Option<Constant>) -> Vec<Cell> {
        let mut cells = Vec::new();
        value.and_then(|value| constant_cells(self.cx, &[], value, &mut cells).ok());
        cells
    }

    /// Each block that the caller can see and either run has touched, as the two runs left it.
    pub fn visible_memory(&mut self, other: &mut Self) -> Vec<(Vec<Cell>, Vec<Cell>)> {
        let touched: Vec<usize> =
            self.memory.keys().chain(other.memory.keys()).copied().filter(|&block| block < FIRST_LOCAL).collect();
        let cells = |run: &mut Self, block| {
            let bytes = run.block(block).into_iter().flat_map(|(bytes, shadow)| bytes.iter().zip(&*shadow));
            bytes.map(|(&byte, &shadow)| Cell { undefined: shadow.into(), ..Cell::of(byte.into()) }).collect()
        };
        touched.into_iter().map(|block| (cells(self, block), cells(other, block))).collect()
    }

    /// The type with `i64` in place of each pointer.
    fn plain(&self, ty: Type) -> Evaluated<Type> {
        let cx = self.cx;
        match *cx.shape(ty) {
            _ if cx.fixed_size(ty).is_none_or(|size| size > MAX_BLOCK_BYTES) => Err(Halt::Unknown),
            _ if cx.address_space(ty).is_some() => {
                known((cx.address_space(ty) == Some(0)).then(|| cx.with_scalar(ty, Type::I64)))
            }
            TypeKind::Array { element, count } if count <= MAX_BLOCK_BYTES => {
                Ok(cx.array_type(self.plain(element)?, count))
            }
            TypeKind::Struct { ref fields, packed } => Ok(
                cx.struct_type(&fields.iter().map(|&field| self.plain(field)).collect::<Evaluated<Vec<_>>>()?, packed)
            ),
            _ => known((cx.size_in_bits(cx.scalar_type(ty)) <= 128 && !cx.is_aggregate(ty)).then_some(ty)),
        }
    }

    fn assemble(&self, ty: Type, cells: &mut dyn Iterator<Item = Cell>) -> Constant {
        let cx = self.cx;
        if let Some(count) = cx.member_count(ty) {
            let types = (0..count).filter_map(|index| cx.member_type(ty, index));
            return cx.aggregate(ty, &types.map(|member| self.assemble(member, cells)).collect::<Vec<_>>());
        }
        let words = cells.take(cx.size_in_bits(ty).div_ceil(64) as usize).zip([0, 64]);
        match words.fold((0, 0), |(bits, undefined), (cell, at)| {
            (bits | u128::from(cell.bits) << at, undefined | cell.undefined)
        }) {
            (bits, 0) if cx.float_kind(ty).is_some() => cx.float_from_bits(ty, bits),
            (bits, 0) => cx.int(ty, bits as i128),
            _ => cx.poison(ty),
        }
    }

    fn value(&self, value: Value) -> Evaluated<Constant> {
        let constant = match value.kind() {
            ValueKind::Inst(inst) => return known(self.results[inst]),
            ValueKind::Argument(index) => return Ok(self.arguments[index]),
            ValueKind::Constant(constant) => constant,
        };
        let (cx, ty) = (self.cx, self.plain(self.cx.constant_type(constant))?);
        if cx.is_undef_or_poison(constant) {
            return Ok(if self.is_source || cx.is_poison(constant) { cx.poison(ty) } else { cx.zero(ty) });
        }
        if let Some(members) = cx.members(constant) {
            return Ok(cx.aggregate(
                ty,
                &members.into_iter().map(|member| self.value(member.into())).collect::<Evaluated<Vec<_>>>()?,
            ));
        }
        if let &ConstantKind::Expression { op, flags, ref operands, .. } = cx.constant_kind(constant) {
            let operands = operands.iter().map(|&operand| self.value(operand.into())).collect::<Evaluated<Vec<_>>>()?;
            let offset = |element| {
                Some((cx.as_int(operands[0])? as u64).wrapping_add_signed(byte_offset(cx, element, &operands[1..])?))
            };
            return known(match op {
                Op::Gep(element) => offset(element).map(|address| cx.int(ty, address)),
                Op::Cast(_) if cx.constant_type(operands[0]) == ty => Some(operands[0]),
                _ => compute(cx, op, flags, ty, &operands),
            });
        }
        let mut cells = Vec::new();
        known(constant_cells(cx, &[], constant, &mut cells).ok())?;
        Ok(self.assemble(ty, &mut cells.into_iter()))
    }

    fn block(&mut self, index: usize) -> Evaluated<&mut Contents> {
        if !self.memory.contains_key(&index) {
            let id = (1..=self.globals.id_bound()).contains(&index).then(|| GlobalId::new(index - 1));
            let (size, constant) = match id.map(|id| &self.globals[id]) {
                Some(global) => {
                    let variable = known(global.variable().filter(|_| !global.linkage.is_interposable()))?;
                    (
                        known(self.cx.fixed_size(self.plain(global.ty)?))?,
                        variable.initializer.filter(|_| variable.is_constant),
                    )
                }
                None if (FIRST_ARGUMENT..FIRST_ARGUMENT + self.arguments.len()).contains(&index) => {
                    (ARGUMENT_BYTES, None)
                }
                // The program made this address from a number, and may know better than we do what is there.
                None => return Err(Halt::Unknown),
            };
            let mut random = Random(self.seed ^ (index as u64) << 8);
            let byte = |offset: u64| {
                if offset.is_multiple_of(4) || self.seed % 4 == 3 { random.next() as u8 >> (self.seed % 8) } else { 0 }
            };
            let mut contents: Contents = ((0..size).map(byte).collect(), vec![0; size as usize]);
            if let Some(constant) = constant {
                let value = self.value(constant.into())?;
                contents = (vec![0; size as usize], vec![if self.is_source { 0xff } else { 0 }; size as usize]);
                known(shape(self.cx, self.cx.constant_type(value)).ok())?.encode(
                    &self.cells(Some(value)),
                    &mut contents.0,
                    &mut contents.1,
                );
            }
            self.memory.insert(index, contents);
        }
        known(self.memory.get_mut(&index))
    }

    fn bytes(&mut self, address: Constant, size: u64, align: Align) -> Evaluated<(&mut [u8], &mut [u8])> {
        let address = self.cx.as_int(address).ok_or(Halt::Undefined("accesses a poison address"))? as u64;
        let (index, offset) = split(address);
        let (bytes, shadow) = self.block(index)?;
        let range = offset as usize..(offset as usize).saturating_add(size as usize);
        let found =
            bytes.get_mut(range.clone()).zip(shadow.get_mut(range)).filter(|_| address.is_multiple_of(align.bytes()));
        found.ok_or(Halt::Undefined("accesses memory out of bounds, or misaligned"))
    }

    fn load(&mut self, ty: Type, address: Constant, align: Align) -> Evaluated<Constant> {
        let shape = known(shape(self.cx, ty).ok())?;
        let mut cells = vec![Cell::default(); shape.pieces.len()];
        let (bytes, shadow) = self.bytes(address, shape.size, align)?;
        shape.decode(bytes, shadow, &mut cells);
        // A pass may widen a load over bytes that are poison, if it uses only the others.
        if !self.is_source
            && cells
                .iter()
                .zip(&shape.pieces)
                .any(|(cell, piece)| ![0, crate::code::mask(piece.1)].contains(&cell.undefined))
        {
            return Err(Halt::Unknown);
        }
        Ok(self.assemble(ty, &mut cells.into_iter()))
    }

    fn store(&mut self, value: Constant, address: Constant, align: Align) -> Evaluated {
        let (shape, cells) = (known(shape(self.cx, self.cx.constant_type(value)).ok())?, self.cells(Some(value)));
        let block = split(self.cx.as_int(address).unwrap_or(0) as u64).0;
        let global = (1..=self.globals.id_bound()).contains(&block).then(|| &self.globals[GlobalId::new(block - 1)]);
        if global.and_then(|global| global.variable()).is_some_and(|variable| variable.is_constant) {
            return Err(Halt::Undefined("writes to a constant"));
        }
        // What a store leaves in the rest of a byte that it begins is not specified.
        let fills_bytes = shape.pieces.iter().map(|piece| piece.1).sum::<u32>().is_multiple_of(8);
        require(block >= FIRST_LOCAL || (fills_bytes && !self.holds_local(value)))?;
        let padding = if self.is_source { 0xff } else { 0 };
        let (bytes, shadow) = self.bytes(address, shape.size, align)?;
        shadow.fill(padding);
        shape.encode(&cells, bytes, shadow);
        Ok(())
    }

    /// The address of a local is the pass's to change.
    fn holds_local(&self, value: Constant) -> bool {
        self.cells(Some(value))
            .iter()
            .any(|cell| (FIRST_LOCAL..FIRST_LOCAL + self.locals).contains(&split(cell.bits).0))
    }

    pub fn run(&mut self) -> Evaluated<Option<Constant>> {
        let (cx, body) = (self.cx, self.body);
        let (mut block, mut previous, mut steps) = (body.entry(), None::<Block>, 0);
        loop {
            let incoming = |phi| Ok((phi, self.value(known(body.incoming_from(phi, known(previous)?))?)?));
            for (phi, value) in body.phis(block).map(incoming).collect::<Evaluated<Vec<_>>>()? {
                self.results[phi] = Some(value);
            }
            for inst in body.insts(block).filter(|&inst| !body.is_phi(inst)) {
                steps += 1;
                require(steps < MAX_STEPS)?;
                if body.callee(inst).is_some() {
                    self.results[inst] = self.call(inst)?;
                    if body.op(inst).is_terminator() {
                        (previous, block) = (Some(block), body.targets(inst)[0]);
                    }
                    continue;
                }
                let operands =
                    body.operands(inst).iter().map(|&operand| self.value(operand)).collect::<Evaluated<Vec<_>>>()?;
                let target = match body.op(inst) {
                    Op::Ret if operands.iter().any(|&value| self.holds_local(value)) => return Err(Halt::Unknown),
                    Op::Ret => return Ok(operands.first().copied()),
                    Op::Unreachable => return Err(Halt::Undefined("reaches `unreachable`")),
                    Op::Br => 0,
                    Op::CondBr | Op::Switch if cx.is_poison(operands[0]) => {
                        return Err(Halt::Undefined("branches on poison"));
                    }
                    Op::CondBr => usize::from(cx.is_zero(operands[0])),
                    Op::Switch => {
                        operands.iter().skip(1).position(|&case| case == operands[0]).map_or(0, |case| case + 1)
                    }
                    _ => {
                        self.results[inst] = self.instruction(inst, &operands)?;
                        continue;
                    }
                };
                (previous, block) = (Some(block), body.targets(inst)[target]);
            }
        }
    }

    /// The callee is taken to touch no memory and to return a seeded value, which is one of the things it might do.
    fn call(&mut self, inst: Inst) -> Evaluated<Option<Constant>> {
        let (cx, body) = (self.cx, self.body);
        let callee = known(Callee::of(self.globals, body, inst).filter(|callee| callee.id != self.id))?;
        let mut cells = Vec::new();
        for (index, &argument) in body.call_arguments(inst).iter().enumerate() {
            let value = self.value(argument)?;
            let own = self.cells(Some(value));
            require(!self.is_source || callee.accepts(index, &own))?;
            // A pass may give the callee other memory in place of a local, such as that to which the local is copied.
            let anywhere = Cell { undefined: if self.is_source { u64::MAX } else { 0 }, ..Cell::default() };
            let is_local = self.holds_local(value);
            cells.extend(own.into_iter().map(|cell| if is_local { anywhere } else { cell }));
        }
        let turn = if callee.may_write { self.calls.len() + 1 } else { 0 };
        self.calls.extend(callee.may_write.then_some((callee.id, cells)));
        let mut random = Random(self.seed ^ (callee.id.index() as u64) << 20 ^ (turn as u64) << 40);
        match body.type_of(inst) {
            _ if body.is_unused(inst) => Ok(None),
            ty => known(random.value(cx, ty, &[], false).filter(|_| callee.has_free_result)).map(Some),
        }
    }

    fn instruction(&mut self, inst: Inst, operands: &[Constant]) -> Evaluated<Option<Constant>> {
        let (cx, body, op) = (self.cx, self.body, self.body.op(inst));
        let promises =
            [Name::RANGE, Name::NONNULL, Name::ALIGN, Name::NOUNDEF, Name::INVARIANT_LOAD, Name::DEREFERENCEABLE];
        let is_inexact = body.flags(inst).has_any(Flags::REASSOC | Flags::NSZ | Flags::ARCP | Flags::AFN);
        let is_promise = |kind: Name| promises.contains(&kind) || cx.name_bytes(kind) == b"invariant.group";
        let has_promise = cx.attachment_items(body.attachments(inst)).iter().any(|item| is_promise(item.0))
            || body.call_info(inst).is_some_and(|info| info.attrs.result != Default::default());
        require(!is_inexact && !has_promise)?;
        let number = |index: usize| {
            cx.as_int(operands[index]).map(|number| number as u64).ok_or(Halt::Undefined("uses a poison size"))
        };
        match op {
            Op::Store(access) if access.is_plain() => self.store(operands[0], operands[1], access.align)?,
            Op::Intrinsic(Intrinsic::Assume, _) if operands.len() == 1 && operands[0] == Constant::TRUE => {}
            Op::Intrinsic(Intrinsic::Assume, _) if operands.len() == 1 => {
                return Err(Halt::Undefined("assumes what is false"));
            }
            Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, _) => {
                let (index, shadow) =
                    (split(number(0).map_err(|_| Halt::Unknown)?).0, if self.is_source { 0xff } else { 0 });
                self.block(index)?.1.fill(shadow);
            }
            Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset, _) if number(2)? == 0 => {}
            Op::Intrinsic(Intrinsic::Memset, _) => {
                let (bytes, shadow) = self.bytes(operands[0], number(2)?, body.argument_align(inst, 0))?;
                bytes.fill(cx.as_int(operands[1]).unwrap_or(0) as u8);
                shadow.fill(if cx.is_poison(operands[1]) { 0xff } else { 0 });
            }
            Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove, _) => {
                let (bytes, shadow) = self.bytes(operands[1], number(2)?, body.argument_align(inst, 1))?;
                let copy = (bytes.to_vec(), shadow.to_vec());
                let (bytes, shadow) = self.bytes(operands[0], number(2)?, body.argument_align(inst, 0))?;
                bytes.copy_from_slice(&copy.0);
                shadow.copy_from_slice(&copy.1);
            }
            Op::Intrinsic(Intrinsic::MaskedStore | Intrinsic::Scatter, _) => {
                for (lane, address) in self.active_lanes(operands[0], operands[1], operands[2])? {
                    self.store(known(cx.member(operands[0], lane))?, address, Align::ONE)?;
                }
            }
            _ => return self.result(inst, operands).map(Some),
        }
        Ok(None)
    }

    /// Each with its address.
    fn active_lanes(&self, values: Constant, addresses: Constant, mask: Constant) -> Evaluated<Vec<(u64, Constant)>> {
        let cx = self.cx;
        let (lanes, size) = (known(cx.members(mask))?, cx.size_in_bits(cx.scalar_type(cx.constant_type(values))));
        require(size.is_multiple_of(8) && !lanes.iter().any(|&lane| cx.is_poison(lane)))?;
        let address = |lane: u64| match cx.as_int(addresses).filter(|_| !cx.is_vector(cx.constant_type(addresses))) {
            Some(first) => cx.int(Type::I64, (first as u64).wrapping_add(lane * size / 8)),
            None => cx.member(addresses, lane).unwrap_or(addresses),
        };
        Ok((0..).zip(lanes).filter(|&(_, on)| on == Constant::TRUE).map(|(lane, _)| (lane, address(lane))).collect())
    }

    fn result(&mut self, inst: Inst, operands: &[Constant]) -> Evaluated<Constant> {
        let (cx, body, op, flags) = (self.cx, self.body, self.body.op(inst), self.body.flags(inst));
        let ty = self.plain(body.type_of(inst))?;
        let lanes = |value: Constant| cx.members(value).unwrap_or_else(|| vec![value]);
        let has_poison = |value| self.cells(Some(value)).iter().any(|cell| cell.undefined != 0);
        let op = match op {
            Op::Alloca { ty: allocated, .. } => {
                let size = cx
                    .fixed_size(allocated)
                    .zip(cx.as_int(operands[0]))
                    .and_then(|(size, count)| size.checked_mul(count as u64));
                let size = known(size.filter(|&size| size <= MAX_BLOCK_BYTES))? as usize;
                self.locals += 1;
                self.memory.insert(
                    FIRST_LOCAL + self.locals - 1,
                    (vec![0; size], vec![if self.is_source { 0xff } else { 0 }; size]),
                );
                return Ok(cx.int(Type::I64, address_of(FIRST_LOCAL + self.locals - 1)));
            }
            Op::Load(access) if access.is_plain() => return self.load(ty, operands[0], access.align),
            Op::Intrinsic(Intrinsic::MaskedLoad | Intrinsic::Gather, _) => {
                let mut members = known(cx.members(operands[2]))?;
                for (lane, address) in self.active_lanes(operands[2], operands[0], operands[1])? {
                    members[lane as usize] = self.load(cx.scalar_type(ty), address, Align::ONE)?;
                }
                return Ok(cx.aggregate(ty, &members));
            }
            Op::Gep(element) => {
                let of_lane = |lane| {
                    operands.iter().map(move |&operand| cx.member(operand, lane).unwrap_or(operand)).collect::<Vec<_>>()
                };
                let addresses =
                    (0..cx.member_count(ty).unwrap_or(1)).map(|lane| self.address(element, flags, &of_lane(lane)));
                let addresses = addresses.collect::<Evaluated<Vec<_>>>()?;
                return Ok(if cx.is_vector(ty) { cx.aggregate(ty, &addresses) } else { addresses[0] });
            }
            Op::Freeze if self.is_source && has_poison(operands[0]) => return Err(Halt::Unknown),
            Op::Cast(CastOp::PtrToInt | CastOp::PtrToAddr) if self.holds_local(operands[0]) => {
                return Err(Halt::Unknown);
            }
            Op::Cast(_) if cx.constant_type(operands[0]) == ty => return Ok(operands[0]),
            Op::Cast(CastOp::BitCast) => {
                let (from, to) = (known(shape(cx, cx.constant_type(operands[0])).ok())?, known(shape(cx, ty).ok())?);
                let (mut bytes, mut shadow) = (vec![0; from.size as usize], vec![0; from.size as usize]);
                let mut cells = vec![Cell::default(); to.pieces.len()];
                from.encode(&self.cells(Some(operands[0])), &mut bytes, &mut shadow);
                to.decode(&bytes, &shadow, &mut cells);
                return Ok(self.assemble(ty, &mut cells.into_iter()));
            }
            Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr)
                if cx.int_bits(ty) < cx.int_bits(cx.constant_type(operands[0])) =>
            {
                Op::Cast(CastOp::Trunc)
            }
            Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr) => Op::Cast(CastOp::ZExt),
            Op::Binary(operation) if operation.is_division() => {
                let traps = |(a, b): (Constant, Constant)| division_traps(cx, operation, a, b);
                if lanes(operands[0]).into_iter().zip(lanes(operands[1])).any(traps) {
                    return Err(Halt::Undefined("divides by zero, or overflows in a division"));
                }
                op
            }
            Op::Intrinsic(Intrinsic::IsConstant | Intrinsic::ObjectSize, _) => return Err(Halt::Unknown),
            _ => op,
        };
        let result = known(compute(cx, op, flags, ty, operands))?;
        // A run that breaks the promise of these flags is given up.
        let is_forbidden = |lane: Constant| {
            cx.as_f64(lane)
                .is_some_and(|x| (flags.has(Flags::NNAN) && x.is_nan()) || (flags.has(Flags::NINF) && x.is_infinite()))
        };
        let mut all = operands.iter().chain([&result]).flat_map(|&value| lanes(value));
        require(!flags.has_any(Flags::NNAN | Flags::NINF) || !all.any(is_forbidden))?;
        // Arithmetic may give any NaN, and `minnum` either zero.
        let is_nan = |lane: Constant| {
            cx.float_kind(ty).is_some() && !cx.is_poison(lane) && cx.as_f64(lane).is_none_or(f64::is_nan)
        };
        let computes = matches!(op, Op::Binary(_) | Op::Intrinsic(..) | Op::Cast(CastOp::FPExt | CastOp::FPTrunc));
        let picks_zero = matches!(op.intrinsic(), Some(Intrinsic::MinNum | Intrinsic::MaxNum))
            && lanes(result).into_iter().any(|lane| cx.as_f64(lane) == Some(0.0));
        known((!(picks_zero || computes && lanes(result).into_iter().any(is_nan))).then_some(result))
    }

    fn address(&mut self, element: Type, flags: Flags, operands: &[Constant]) -> Evaluated<Constant> {
        let cx = self.cx;
        let poison = cx.poison(Type::I64);
        let Some(base) = cx.as_int(operands[0]).filter(|_| !operands.iter().any(|&operand| cx.is_poison(operand)))
        else {
            return Ok(poison);
        };
        require(
            operands[1..].iter().all(|&index| cx.as_i64(index).is_some_and(|index| index.unsigned_abs() < MAX_INDEX)),
        )?;
        let offset =
            known(byte_offset(cx, element, &operands[1..]).filter(|offset| offset.unsigned_abs() < MAX_OFFSET))?;
        let (index, start) = split(base as u64);
        let goes_back = operands[1..].iter().any(|&index| cx.as_i64(index) < Some(0));
        let mut is_poison = flags.has(Flags::NUW) && goes_back;
        if flags.has(Flags::INBOUNDS) && offset != 0 {
            let inside = 0..=self.block(index)?.0.len() as i64;
            is_poison |= !inside.contains(&start) || !inside.contains(&(start + offset));
        }
        Ok(if is_poison { poison } else { cx.int(Type::I64, (base as u64).wrapping_add_signed(offset)) })
    }
}
