//! The bytes of a constant, for a little-endian machine.

use crate::Unsupported;
use lanewright_ir::{CastOp, Constant, ConstantKind, Context, GlobalId, GlobalKind, Linkage, Module, Name, Op};

/// Eight bytes at an offset that are the address of a global, plus a number.
pub(crate) type Address = (u64, GlobalId, i64);

fn write(cx: &Context, constant: Constant, out: &mut [u8], offset: u64, addresses: &mut Vec<Address>) -> bool {
    let ty = cx.constant_type(constant);
    let mut put = |bytes: &[u8]| {
        let size = bytes.len().min(cx.store_size(ty) as usize);
        out[offset as usize..][..size].copy_from_slice(&bytes[..size]);
        true
    };
    match cx.constant_kind(constant) {
        ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => true,
        ConstantKind::Int(bits) | ConstantKind::Float(bits) => put(&bits.to_le_bytes()),
        ConstantKind::WideInt(words) => put(&Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()))),
        ConstantKind::Bytes(bytes) => put(bytes),
        ConstantKind::Splat(_) | ConstantKind::Aggregate(_) => (0..cx.member_count(ty).unwrap_or(0)).all(|index| {
            let Some(member) = cx.member(constant, index) else { return false };
            if cx.is_vector(ty) && cx.int_bits(ty) == Some(1) {
                out[(offset + index / 8) as usize] |= u8::from(cx.is_all_ones(member)) << (index % 8);
                return true;
            }
            write(cx, member, out, offset + cx.member_offset(ty, index), addresses)
        }),
        ConstantKind::Expression {
            op: Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr | CastOp::BitCast),
            operands,
            ..
        } => {
            cx.store_size(ty) == cx.store_size(cx.constant_type(operands[0]))
                && write(cx, operands[0], out, offset, addresses)
        }
        _ => {
            let (base, addend, _) = cx.constant_base(constant);
            match cx.as_global(base) {
                Some(id) => addresses.push((offset, id, addend)),
                None if cx.is_zero(base) => return put(&addend.to_le_bytes()),
                None => return false,
            }
            true
        }
    }
}

/// Nothing if some part is neither a number nor an address.
fn bytes_and_addresses(cx: &Context, constant: Constant) -> Option<(Vec<u8>, Vec<Address>)> {
    let (mut bytes, mut addresses) = (vec![0; cx.alloc_size(cx.constant_type(constant)) as usize], Vec::new());
    write(cx, constant, &mut bytes, 0, &mut addresses).then_some((bytes, addresses))
}

/// Nothing if some part is known only to the linker.
pub fn constant_bytes(cx: &Context, constant: Constant) -> Option<Vec<u8>> {
    bytes_and_addresses(cx, constant).filter(|pair| pair.1.is_empty()).map(|pair| pair.0)
}

/// What a variable starts as.
pub(crate) struct Contents {
    pub size: u64,
    pub align: u64,
    pub is_constant: bool,
    /// None for zeros that need no room in the file.
    pub bytes: Vec<u8>,
    pub addresses: Vec<Address>,
}

/// Nothing for a function or a declaration.
pub(crate) fn contents(module: &Module, id: GlobalId) -> Result<Option<Contents>, Unsupported> {
    let (cx, global) = (&module.cx, &module.globals[id]);
    let refusal = |what: &str| Unsupported(format!("{what} `{}`", cx.name_text(global.name)));
    if matches!(global.kind, GlobalKind::Alias(_) | GlobalKind::IFunc(_))
        || global.thread_local.is_some()
        || global.linkage == Linkage::Appending
    {
        return Err(refusal("the kind of the symbol"));
    }
    let Some((is_constant, value)) =
        global.variable().and_then(|variable| Some((variable.is_constant, variable.initializer?)))
    else {
        return Ok(None);
    };
    let is_blank = !is_constant && global.section == Name::EMPTY && (cx.is_zero(value) || cx.is_undef_or_poison(value));
    let (bytes, addresses) = if is_blank {
        Default::default()
    } else {
        bytes_and_addresses(cx, value).ok_or_else(|| refusal("the initializer of"))?
    };
    let align = global.align.unwrap_or_else(|| cx.preferred_align(global.ty)).bytes();
    Ok(Some(Contents { size: cx.alloc_size(global.ty), align, is_constant, bytes, addresses }))
}
