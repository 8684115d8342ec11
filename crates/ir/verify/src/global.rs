//! Variables, aliases, the headers of functions, and constants.

use crate::{Checked, Verifier};
use lanewright_ir::{
    AttrKind, Constant, ConstantKind, DllStorage, FunctionInfo, Global, GlobalId, GlobalKind, Linkage, Op, Type,
    TypeKind, Variable, Visibility,
};
use rustc_hash::FxHashSet;

impl Verifier<'_> {
    pub(crate) fn global(&mut self, id: GlobalId) -> Checked {
        let global = &self.globals[id];
        if global.is_declaration() {
            require!(
                matches!(global.linkage, Linkage::External | Linkage::ExternWeak),
                "a declaration must be external"
            );
            require!(global.comdat.is_none(), "a declaration cannot be in a comdat");
        } else {
            require!(global.linkage != Linkage::ExternWeak, "a definition cannot be `extern_weak`");
            let may_be_imported = global.linkage == Linkage::AvailableExternally;
            require!(global.dll_storage != DllStorage::Import || may_be_imported, "a definition cannot be `dllimport`");
        }
        let is_default = global.visibility == Visibility::Default && global.dll_storage == DllStorage::Default;
        require!(is_default || !global.linkage.is_local(), "a local symbol has no visibility or DLL storage");
        let is_for_variables = matches!(global.linkage, Linkage::Appending | Linkage::Common);
        require!(!is_for_variables || global.variable().is_some(), "only a variable can have this linkage");
        global.constants().try_for_each(|constant| self.constant(constant))?;
        match &global.kind {
            GlobalKind::Variable(variable) => self.variable(global, variable),
            GlobalKind::Function(function) => self.header(id, function),
            GlobalKind::Alias(_) => self.alias(id),
            GlobalKind::IFunc(resolver) => {
                let resolver = self.cx.as_global(*resolver).map(|id| &self.globals[id]);
                require!(
                    resolver.is_none_or(|global| global.variable().is_none() && !global.is_declaration()),
                    "the resolver must be a defined function"
                );
                Ok(())
            }
        }
    }

    fn variable(&self, global: &Global, variable: &Variable) -> Checked {
        let cx = self.cx;
        let is_array = matches!(cx.type_kind(global.ty), TypeKind::Array { .. });
        require!(![Type::LABEL, Type::METADATA, Type::TOKEN].contains(&global.ty), "no variable has this type");
        require!(global.linkage != Linkage::Appending || is_array, "only an array can be `appending`");
        let Some(initializer) = variable.initializer else { return Ok(()) };
        require!(cx.constant_type(initializer) == global.ty, "the initializer does not have the variable's type");
        require!(cx.is_sized(global.ty), "the type has no size");
        require!(!cx.vector_shape(global.ty).is_some_and(|shape| shape.1), "a variable cannot be scalable");
        let is_blank = cx.is_zero(initializer) && !variable.is_constant && global.comdat.is_none();
        require!(
            global.linkage != Linkage::Common || is_blank,
            "a `common` variable is zero, writable and in no comdat"
        );
        let is_list = matches!(
            cx.name_bytes(global.name),
            b"llvm.used" | b"llvm.compiler.used" | b"llvm.global_ctors" | b"llvm.global_dtors"
        );
        require!(!is_list || global.linkage == Linkage::Appending, "this list must be `appending`");
        Ok(())
    }

    pub(crate) fn is_intrinsic(&self, id: GlobalId) -> bool {
        self.globals[id].function().is_some() && self.cx.name_bytes(self.globals[id].name).starts_with(b"llvm.")
    }

    fn header(&mut self, id: GlobalId, function: &FunctionInfo) -> Checked {
        let cx = self.cx;
        let TypeKind::Function { result, ref parameters, .. } = *cx.type_kind(self.globals[id].ty) else {
            return Err("a function must have a function type".into());
        };
        self.attribute_list(&function.attrs, result, parameters)?;
        require!(!cx.has_attr(function.attrs.function, AttrKind::Builtin), "`builtin` belongs on a call");
        let has = |kind| function.attrs.parameters().iter().any(|&attrs| cx.has_attr(attrs, kind));
        require!(!has(AttrKind::StructRet) || result == Type::VOID, "a function with `sret` returns nothing");
        require!(function.is_defined || function.personality.is_none(), "a declaration has no personality");
        if self.is_intrinsic(id) {
            require!(!function.is_defined, "an intrinsic cannot be defined");
        } else {
            let is_special = |ty: &Type| matches!(*ty, Type::METADATA | Type::TOKEN | Type::LABEL);
            require!(!parameters.iter().chain([&result]).any(is_special), "only an intrinsic takes or gives this type");
            require!(
                !has(AttrKind::ImmArg) && !has(AttrKind::ElementType),
                "`immarg` and `elementtype` are for intrinsics"
            );
        }
        Ok(())
    }

    /// Follows an alias to what it finally names.
    fn alias(&mut self, id: GlobalId) -> Checked {
        let may_be_external = self.globals[id].linkage == Linkage::AvailableExternally;
        let (mut path, mut next) = (FxHashSet::default(), Some(id));
        while let Some(id) = next.filter(|id| !self.aliases.contains(id)) {
            require!(may_be_external || !self.globals[id].is_declaration(), "an alias must name a definition");
            let GlobalKind::Alias(target) = self.globals[id].kind else { break };
            require!(path.insert(id), "aliases form a cycle");
            let first_operand = |&constant: &Constant| self.cx.constant_operands(constant).first().copied();
            next = std::iter::successors(Some(target), first_operand).find_map(|part| self.cx.as_global(part));
        }
        self.aliases.extend(path);
        Ok(())
    }

    pub(crate) fn global_reference(&self, id: GlobalId, ty: Type) -> Checked {
        let name = || self.cx.name_text(self.globals[id].name);
        require!(self.globals.contains(id), "it names a global that is gone, or an outdated intrinsic outside a call");
        let space = self.globals[id].address_space;
        require!(self.cx.address_space(ty) == Some(space), "`@{}` is in address space {space}", name());
        Ok(())
    }

    #[inline]
    pub(crate) fn constant(&mut self, constant: Constant) -> Checked {
        if self.is_new(constant) { self.new_constant(constant) } else { Ok(()) }
    }

    fn new_constant(&mut self, constant: Constant) -> Checked {
        let (cx, mut pending) = (self.cx, smallvec::SmallVec::<[Constant; 8]>::from_elem(constant, 1));
        while let Some(constant) = pending.pop() {
            let ty = cx.constant_type(constant);
            match *cx.constant_kind(constant) {
                ConstantKind::Global(id) => {
                    self.global_reference(id, ty)?;
                    require!(!self.is_intrinsic(id) || self.may_be_named(id), "an intrinsic has no address");
                }
                ConstantKind::Asm(_) => return Err("inline assembly can only be called".into()),
                ConstantKind::Expression { op: Op::Cast(cast), ref operands, .. } => {
                    cx.check_cast(cast, cx.constant_type(operands[0]), ty)?;
                }
                ConstantKind::Aggregate(ref members) => {
                    let fits = |(index, &member)| cx.member_type(ty, index) == Some(cx.constant_type(member));
                    let is_whole = cx.member_count(ty) == Some(members.len() as u64) && (0..).zip(members).all(fits);
                    require!(is_whole, "the members of a constant do not fit `{}`", self.show(ty));
                }
                ConstantKind::Metadata(_) => continue,
                _ => {}
            }
            pending.extend(cx.constant_operands(constant).iter().copied().filter(|&part| self.is_new(part)));
        }
        Ok(())
    }

    /// Objective-C's bundles name these.
    fn may_be_named(&self, intrinsic: GlobalId) -> bool {
        self.cx.name_bytes(self.globals[intrinsic].name).starts_with(b"llvm.objc.")
    }
}
