//! How types and constants are cut into cells.

use crate::arithmetic::apply;
use crate::code::{Arithmetic, Cell, Folded, Shape, mask};
use lanewright_ir::{CastOp, Constant, ConstantKind, Context, Entity, Flags, Intrinsic, Op, Type, TypeKind};

/// In one value.
const MAX_CELLS: usize = 1 << 20;

pub fn shape(cx: &Context, ty: Type) -> Result<Shape, String> {
    let mut pieces = Vec::new();
    add_pieces(cx, ty, 0, &mut pieces)?;
    let bits = pieces.first().map_or(0, |piece| piece.1);
    let is_regular = matches!(bits, 8 | 16 | 32 | 64)
        && (0..).zip(&pieces).all(|(index, &piece)| piece == (index * u64::from(bits), bits));
    let stride = if is_regular { bits as usize / 8 } else { 0 };
    Ok(Shape { size: cx.store_size(ty), pieces, stride, is_vector: cx.is_vector(ty) })
}

fn add_pieces(cx: &Context, ty: Type, offset: u64, pieces: &mut Vec<(u64, u32)>) -> Result<(), String> {
    if cx.is_scalable(ty) {
        return Err("scalable vectors and target types cannot be run".into());
    }
    if pieces.len() > MAX_CELLS || cx.member_count(ty).is_some_and(|count| count > MAX_CELLS as u64) {
        return Err(format!("a value has more than the limit of {MAX_CELLS} parts"));
    }
    let Some(count) = cx.member_count(ty) else {
        let bits = cx.size_in_bits(ty);
        pieces.extend((0..bits).step_by(64).map(|start| (offset + start, (bits - start).min(64) as u32)));
        return Ok(());
    };
    (0..count).filter(|_| cx.size_in_bits(ty) != 0).try_for_each(|index| {
        let member = cx.member_type(ty, index).unwrap_or_default();
        let start = if cx.is_vector(ty) { index * cx.size_in_bits(member) } else { 8 * cx.member_offset(ty, index) };
        add_pieces(cx, member, offset + start, pieces)
    })
}

/// Appends a constant's cells. `symbols` has the address of each global; past its end each has the block after its id.
pub fn constant_cells(cx: &Context, symbols: &[u64], constant: Constant, cells: &mut Vec<Cell>) -> Result<(), String> {
    let ty = cx.constant_type(constant);
    let words = cx.size_in_bits(ty).div_ceil(64) as usize;
    let address = |id: lanewright_ir::GlobalId| {
        symbols.get(id.index()).copied().unwrap_or(crate::memory::address_of(id.index() + 1))
    };
    match *cx.constant_kind(constant) {
        ConstantKind::Int(bits) | ConstantKind::Float(bits) => {
            cells.extend([bits as u64, (bits >> 64) as u64].map(Cell::of).into_iter().take(words));
        }
        ConstantKind::WideInt(ref given) => {
            cells.extend((0..words).map(|index| Cell::of(given.get(index).copied().unwrap_or(0))))
        }
        ConstantKind::Zero => cells.extend(shape(cx, ty)?.pieces.iter().map(|_| Cell::of(0))),
        ConstantKind::Undef | ConstantKind::Poison => {
            cells
                .extend(shape(cx, ty)?.pieces.iter().map(|piece| Cell { undefined: mask(piece.1), ..Cell::default() }));
        }
        ConstantKind::Splat(_) | ConstantKind::Aggregate(_) | ConstantKind::Bytes(_) => {
            shape(cx, ty)?;
            let mut members = (0..).map_while(|index| cx.member(constant, index));
            members.try_for_each(|member| constant_cells(cx, symbols, member, cells))?;
        }
        ConstantKind::Global(id) => cells.push(Cell::of(address(id))),
        ConstantKind::BlockAddress(id, block) => cells.push(Cell::of(address(id) + 1 + block.index() as u64)),
        ConstantKind::Wrapper(_, ref operands) => constant_cells(cx, symbols, operands[0], cells)?,
        ConstantKind::Metadata(_) => {}
        ConstantKind::Asm(_) => return Err("inline assembly cannot be run".into()),
        ConstantKind::Expression { op, ref operands, .. } => {
            let mut inputs = Vec::new();
            operands.iter().try_for_each(|&operand| constant_cells(cx, symbols, operand, &mut inputs))?;
            let width = |ty| cx.size_in_bits(cx.scalar_type(ty)) as u32;
            let (lanes, from) = (cx.lanes(ty).unwrap_or(1) as usize, width(cx.constant_type(operands[0])));
            let is_lanewise = inputs.len() == lanes * operands.len() && from <= 64 && width(ty) <= 64;
            for lane in 0..lanes {
                let operation = match op {
                    Op::Gep(element) => {
                        let of_lane = |&part: &Constant| {
                            if cx.is_vector(cx.constant_type(part)) {
                                cx.member(part, lane as u64).unwrap_or(part)
                            } else {
                                part
                            }
                        };
                        let offset = cx.gep_offset(element, operands[1..].iter().map(of_lane).map(Into::into));
                        let base = inputs[if cx.is_vector(cx.constant_type(operands[0])) { lane } else { 0 }];
                        cells.push(Cell::of(
                            base.bits.wrapping_add_signed(offset.ok_or("a constant address cannot be computed")?),
                        ));
                        continue;
                    }
                    Op::Cast(cast) if is_lanewise => Arithmetic::Cast(cast, width(ty)),
                    Op::Binary(op) if is_lanewise => Arithmetic::Binary(op),
                    _ => return Err("a constant expression cannot be computed".into()),
                };
                cells.push(apply(operation, from, [inputs[lane], inputs[inputs.len() - lanes + lane], inputs[lane]]));
            }
        }
    }
    Ok(())
}

/// The inverse of [`constant_cells`], with a pointer as its number.
fn cells_constant(cx: &Context, ty: Type, cells: &mut dyn Iterator<Item = u64>) -> Constant {
    let words = cx.size_in_bits(ty).div_ceil(64) as usize;
    match cx.type_kind(ty) {
        TypeKind::Int(_) => cx.wide_int(ty, cells.take(words).collect()),
        TypeKind::Float(_) => {
            cx.float_from_bits(ty, cells.take(words).zip([0, 64]).map(|(word, at)| u128::from(word) << at).sum())
        }
        _ => {
            let types = (0..cx.member_count(ty).unwrap_or(0)).filter_map(|index| cx.member_type(ty, index));
            cx.aggregate(ty, &types.map(|member| cells_constant(cx, member, cells)).collect::<Vec<_>>())
        }
    }
}

/// The roots and estimates of `half`, which constant folding leaves alone. A double holds enough bits to round them once.
fn root_of_half(cx: &Context, op: Op, ty: Type, operand: Constant) -> Option<Constant> {
    let compute: fn(f64) -> f64 = match op.intrinsic().filter(|_| cx.scalar_type(ty) == Type::HALF)? {
        Intrinsic::Sqrt => f64::sqrt,
        Intrinsic::RcpEstimate => f64::recip,
        Intrinsic::RsqrtEstimate => |x| x.sqrt().recip(),
        _ => return None,
    };
    let of_lane = |lane: Constant| cx.float(Type::HALF, compute(cx.as_f64(lane).unwrap_or(f64::NAN)));
    Some(
        cx.members(operand).map_or_else(
            || of_lane(operand),
            |lanes| cx.aggregate(ty, &Vec::from_iter(lanes.into_iter().map(of_lane))),
        ),
    )
}

/// A lane of the result is wholly undefined if that lane of an operand is at all.
pub fn fold(cx: &Context, folded: &Folded, registers: &mut [Cell]) -> Result<(), String> {
    let Folded { op, ref operands, out: (out, ty) } = *folded;
    let constant = |&(span, ty): &(crate::code::Span, Type)| {
        cells_constant(cx, ty, &mut registers[span.range()].iter().map(|cell| cell.bits))
    };
    let constants: Vec<Constant> = operands.iter().map(constant).collect();
    let result = cx
        .fold(op, Flags::NONE, ty, &constants)
        .or_else(|| root_of_half(cx, op, ty, constants[0]))
        .ok_or_else(|| format!("`{op:?}` cannot be run on these types"))?;
    let mut cells = Vec::new();
    constant_cells(cx, &[], result, &mut cells)?;
    let lanes =
        cx.lanes(ty).filter(|_| !matches!(op, Op::Shuffle(_) | Op::Cast(CastOp::BitCast))).unwrap_or(1) as usize;
    let (per_lane, pieces) = (cells.len() / lanes, shape(cx, ty)?.pieces);
    for (index, cell) in cells.iter_mut().enumerate() {
        let of_lane = |&(span, _): &(crate::code::Span, Type)| {
            let (cells, width) = (&registers[span.range()], span.count as usize / lanes);
            if width == 0 { cells } else { &cells[index / per_lane * width..][..width] }
        };
        let cause = operands.iter().flat_map(of_lane).find(|cell| cell.undefined != 0);
        *cell = cause.map_or(Cell::of(cell.bits), |cause| Cell {
            bits: cell.bits,
            undefined: mask(pieces[index].1),
            origin: cause.origin,
        });
    }
    registers[out.range()].copy_from_slice(&cells);
    Ok(())
}
