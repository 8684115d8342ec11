//! The `llvm.matrix.*` intrinsics, a column at a time. A matrix is a vector that holds its columns one after another.

use lanewright_ir::{Access, BinOp, Builder, Flags, Inst, List, Op, Type, Value};

/// A larger matrix is refused, as the code grows faster than its size.
const MAX_ELEMENTS: u32 = 4096;

#[derive(Clone, Copy)]
pub(super) enum Operation {
    Transpose,
    Multiply,
    Load,
    Store,
}

fn column(b: &mut Builder, matrix: Value, rows: u32, index: u32) -> Value {
    b.swizzle(matrix, &Vec::from_iter(index * rows..(index + 1) * rows))
}

/// Joins halves, so that the shuffles together are not much longer than the result.
fn join(b: &mut Builder, columns: &[Value], rows: u32) -> Value {
    if let &[only] = columns {
        return only;
    }
    let (first, second) = columns.split_at(columns.len().div_ceil(2));
    let [long, short] = [first, second].map(|half| half.len() as u32 * rows);
    let [first, second] = [first, second].map(|half| join(b, half, rows));
    let padded =
        b.swizzle(second, &Vec::from_iter((0..long).map(|lane| if lane < short { lane } else { List::POISON_LANE })));
    b.shuffle(first, padded, &Vec::from_iter(0..long + short))
}

fn multiply(b: &mut Builder, flags: Flags, [left, right]: [Value; 2], [rows, inner, columns]: [u32; 3]) -> Value {
    let is_float = b.cx.float_kind(b.type_of(left)).is_some();
    let (add, multiply) = if is_float { (BinOp::FAdd, BinOp::FMul) } else { (BinOp::Add, BinOp::Mul) };
    let factors: Vec<Value> = (0..inner).map(|index| column(b, left, rows, index)).collect();
    let mut results = Vec::new();
    for index in 0..columns {
        let mut sum = None;
        for (lane, &factor) in (index * inner..).zip(&factors) {
            let scale = b.swizzle(right, &vec![lane; rows as usize]);
            let product = b.binary_with(multiply, flags, factor, scale);
            sum = Some(sum.map_or(product, |sum| b.binary_with(add, flags, sum, product)));
        }
        results.extend(sum);
    }
    join(b, &results, rows)
}

/// The address of each column, with its access. From `first` on, the arguments are the pointer, the stride and `volatile`.
fn accesses(b: &mut Builder, call: Inst, first: usize, element: Type, columns: u32) -> Option<Vec<(Value, Access)>> {
    let [pointer, stride, volatile] = [0, 1, 2].map(|index| b.body.operand(call, first + index));
    if !b.cx.is_pointer(b.type_of(pointer)) || b.cx.int_bits(b.type_of(stride)).is_none() {
        return None;
    }
    let is_stated = b
        .body
        .call_info(call)
        .is_some_and(|info| b.cx.has_attr(info.attrs.parameter(first), lanewright_ir::AttrKind::Align));
    let align = if is_stated { b.body.argument_align(call, first) } else { b.cx.abi_align(element) };
    let access =
        Access { volatile: volatile != Value::FALSE, ..Access::plain(align.at_offset(b.cx.alloc_size(element))) };
    let address = |index: u32| {
        let start = b.binary_int(BinOp::Mul, stride, index);
        (b.gep(Flags::NONE, element, pointer, &[start]), access)
    };
    Some((0..columns).map(address).collect())
}

/// What stands for the call. Nothing if its arguments do not describe its matrices.
pub(super) fn lower(b: &mut Builder, call: Inst, operation: Operation) -> Option<Value> {
    let (cx, ty, arguments) = (b.cx, b.type_of(call.into()), b.body.call_arguments(call).to_vec());
    let size = |value: Value| u32::try_from(cx.as_int(value)?).ok().filter(|size| (1..=MAX_ELEMENTS).contains(size));
    let shape = |ty: Type, rows: Value, columns: Value| {
        let (rows, columns) = size(rows).zip(size(columns))?;
        (cx.lanes(ty) == Some(rows * columns) && rows * columns <= MAX_ELEMENTS).then_some((rows, columns))
    };
    match (operation, &arguments[..]) {
        (Operation::Transpose, &[matrix, rows, columns]) => {
            let (rows, columns) = shape(b.type_of(matrix), rows, columns)?;
            Some(b.swizzle(
                matrix,
                &Vec::from_iter((0..rows * columns).map(|lane| lane % columns * rows + lane / columns)),
            ))
        }
        (Operation::Multiply, &[left, right, rows, inner, columns]) => {
            let ((rows, _), (inner, columns)) =
                shape(b.type_of(left), rows, inner).zip(shape(b.type_of(right), inner, columns))?;
            let is_uniform = cx.scalar_type(b.type_of(left)) == cx.scalar_type(b.type_of(right));
            let flags = b.body.flags(call);
            (is_uniform && cx.lanes(ty) == Some(rows * columns))
                .then(|| multiply(b, flags, [left, right], [rows, inner, columns]))
        }
        (Operation::Load, &[_, _, _, rows, columns]) => {
            let ((rows, columns), element) = (shape(ty, rows, columns)?, cx.scalar_type(ty));
            let accesses = accesses(b, call, 0, element, columns)?;
            let load = |(address, access)| b.insert(Op::Load(access), cx.vector_type(element, rows), &[address]).into();
            let columns: Vec<Value> = accesses.into_iter().map(load).collect();
            Some(join(b, &columns, rows))
        }
        (Operation::Store, &[matrix, _, _, _, rows, columns]) => {
            let (rows, columns) = shape(b.type_of(matrix), rows, columns)?;
            for (index, (address, access)) in
                (0..).zip(accesses(b, call, 1, cx.scalar_type(b.type_of(matrix)), columns)?)
            {
                let values = column(b, matrix, rows, index);
                b.insert(Op::Store(access), Type::VOID, &[values, address]);
            }
            Some(cx.poison(Type::VOID).into())
        }
        _ => None,
    }
}
