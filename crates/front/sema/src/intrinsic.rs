//! Calls of the form `@llvm.name(...)`.

use crate::Scalar;
use crate::checker::{Checked, Checker};
use crate::tree::{Expr, ExprKind, TILE_COUNT};
use crate::types::{Rate, Type};
use lanewright_source::Span;
use lanewright_target::{Arch, ISAS};

const FAMILIES: [(&str, &[Arch]); 4] = [
    ("llvm.x86.", &[Arch::X86, Arch::X86_64]),
    ("llvm.aarch64.", &[Arch::Aarch64]),
    ("llvm.arm.", &[Arch::Arm]),
    ("llvm.wasm.", &[Arch::Wasm32, Arch::Wasm64]),
];

/// The least instruction set that has each family of x86 intrinsics.
const X86_FAMILIES: [(&str, &str); 8] = [
    ("llvm.x86.sse3.", "sse4.1"),
    ("llvm.x86.ssse3.", "sse4.1"),
    ("llvm.x86.sse41.", "sse4.1"),
    ("llvm.x86.sse42.", "sse4.2"),
    ("llvm.x86.avx.", "avx1"),
    ("llvm.x86.avx2.", "avx2"),
    ("llvm.x86.fma.", "avx2"),
    ("llvm.x86.avx512.mask", "avx512skx"),
];

/// Parts of the names of ispc's and LLVM's private intrinsics, and of the rest of AMX.
const UNSUPPORTED: &str =
    "llvm.ispc. llvm.genx. .x86.seh. .x86.atomic. .x86.cast. tilecfg. .x86.tile .x86.tc .x86.td .x86.tm .x86.t2";

#[derive(Clone, Copy, PartialEq, Eq)]
enum TileOperand {
    Tile,
    Memory,
    Stride,
}

/// The instructions of AMX, each with the feature that has it. `amx.isph` is made of them, so they need no flag.
const TILE_INTRINSICS: [(&str, &str, &[TileOperand]); 13] = {
    use TileOperand::*;
    [
        ("ldtilecfg", "amx-tile", &[Memory]),
        ("sttilecfg", "amx-tile", &[Memory]),
        ("tilerelease", "amx-tile", &[]),
        ("tilezero", "amx-tile", &[Tile]),
        ("tileloadd64", "amx-tile", &[Tile, Memory, Stride]),
        ("tileloaddt164", "amx-tile", &[Tile, Memory, Stride]),
        ("tilestored64", "amx-tile", &[Tile, Memory, Stride]),
        ("tdpbssd", "amx-int8", &[Tile; 3]),
        ("tdpbsud", "amx-int8", &[Tile; 3]),
        ("tdpbusd", "amx-int8", &[Tile; 3]),
        ("tdpbuud", "amx-int8", &[Tile; 3]),
        ("tdpbf16ps", "amx-bf16", &[Tile; 3]),
        ("tdpfp16ps", "amx-fp16", &[Tile; 3]),
    ]
};

impl Checker<'_> {
    fn tile_intrinsic(
        &mut self,
        name: &str,
        feature: &str,
        parameters: &[TileOperand],
        arguments: Vec<Expr>,
        span: Span,
    ) -> Checked<Expr> {
        let target = self.options.target;
        if target.arch != Arch::X86_64 || !target.features().contains(feature) {
            return self.fail(span, format!("the intrinsic `{name}` needs a 64-bit target with `{feature}`"));
        }
        if arguments.len() != parameters.len() {
            return self.fail(span, format!("`{name}` takes {} arguments, not {}", parameters.len(), arguments.len()));
        }
        let (mut operands, mut tiles) = (Vec::new(), Vec::new());
        for (argument, parameter) in arguments.into_iter().zip(parameters) {
            let argument = self.operand(argument)?;
            if let (TileOperand::Tile, Some(tile)) = (parameter, argument.as_splat()) {
                if tile >= TILE_COUNT.into() || tiles.contains(&tile) {
                    return self.fail(argument.span, "the tiles of an instruction must differ, and be from 0 to 7");
                }
                tiles.push(tile);
            }
            let ty = match parameter {
                TileOperand::Tile => Type::uniform(Scalar::Uint8),
                TileOperand::Memory => self.types.pointer(Type::VOID.with_const(true), Rate::Uniform),
                TileOperand::Stride => Type::uniform(Scalar::Int64),
            };
            operands.push(self.convert(argument, ty, "the argument")?);
        }
        Ok(Expr::new(ExprKind::Tiles(name.to_owned(), operands), Type::VOID, span))
    }

    pub fn intrinsic(&mut self, name: &str, arguments: Vec<Expr>, span: Span) -> Checked<Expr> {
        if let Some(&(_, feature, parameters)) =
            TILE_INTRINSICS.iter().find(|row| name.strip_prefix("llvm.x86.") == Some(row.0))
        {
            return self.tile_intrinsic(name, feature, parameters, arguments, span);
        }
        if !self.options.llvm_intrinsics {
            return self.fail(span, "calling an LLVM intrinsic needs `--enable-llvm-intrinsics`");
        }
        let arch = self.options.target.arch;
        if FAMILIES.iter().any(|(prefix, archs)| name.starts_with(prefix) && !archs.contains(&arch)) {
            return self.fail(span, format!("the intrinsic `{name}` does not exist on `{}`", arch.name()));
        }
        let isa = self.options.target.isa;
        let least = X86_FAMILIES.iter().find(|row| name.starts_with(row.0)).map(|row| row.1);
        if let Some(needed) = ISAS.iter().find(|other| Some(other.name) == least && other.rank > isa.rank)
            && !isa.is_generic()
        {
            return self.fail(span, format!("the intrinsic `{name}` needs a target with `{}`", needed.name));
        }
        if UNSUPPORTED.split(' ').any(|part| name.contains(part)) {
            return self.fail(span, format!("the intrinsic `{name}` is not supported"));
        }
        let arguments = arguments.into_iter().map(|argument| self.operand(argument)).collect::<Checked<Vec<_>>>()?;
        let is_passable = |ty: Type| match self.types.vector_length(ty) {
            Some(length) => ty.rate == Rate::Uniform && length >= 4,
            None => self.types.member_count(ty).is_none() && !ty.is_void() && !ty.is_soa() && !self.types.is_slice(ty),
        };
        if let Some(bad) = arguments.iter().find(|argument| !is_passable(argument.ty)) {
            return self.fail(bad.span, format!("an LLVM intrinsic cannot take `{}`", self.show(bad.ty)));
        }
        let types: Vec<Type> = arguments.iter().map(|argument| argument.ty).collect();
        let Some(ty) = self.intrinsic_result(name, &types) else {
            return self.fail(span, format!("no type holds the result of `{name}` for these arguments"));
        };
        Ok(Expr::new(ExprKind::Intrinsic(name.to_owned(), arguments), ty, span))
    }
}
