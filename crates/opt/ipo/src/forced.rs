//! `forceattrs`: gives functions the attributes that flags name, or takes them away.

use lanewright_ir::{AttrKind, Module};

/// Those that the verifier takes on any function, whatever else it has.
const KINDS: &[AttrKind] = {
    use AttrKind::*;
    &[
        AlwaysInline,
        Cold,
        Hot,
        InlineHint,
        MinSize,
        MustProgress,
        NoInline,
        NoRecurse,
        NoReturn,
        NoUnwind,
        OptNone,
        OptSize,
        WillReturn,
    ]
};

/// What each attribute cannot stand beside.
const CONFLICTS: [(AttrKind, AttrKind); 5] = {
    use AttrKind::*;
    [(AlwaysInline, NoInline), (AlwaysInline, OptNone), (OptNone, OptSize), (OptNone, MinSize), (Cold, Hot)]
};

pub struct ForcedAttribute {
    /// Nothing for all functions.
    function: Option<String>,
    kind: AttrKind,
    is_added: bool,
}

impl ForcedAttribute {
    /// From `FUNCTION:ATTRIBUTE` or `ATTRIBUTE`.
    pub fn parse(text: &str, is_added: bool) -> Result<ForcedAttribute, String> {
        let (function, name) =
            text.rsplit_once(':').map_or((None, text), |(function, name)| (Some(function.to_owned()), name));
        let kind = KINDS.iter().copied().find(|kind| kind.keyword() == name).ok_or_else(|| {
            format!(
                "`{name}` cannot be forced; these can: {}",
                Vec::from_iter(KINDS.iter().map(|kind| kind.keyword())).join(", ")
            )
        })?;
        Ok(ForcedAttribute { function, kind, is_added })
    }
}

pub fn force_attributes(module: &mut Module, forced: &[ForcedAttribute]) {
    let cx = module.cx.clone();
    for &ForcedAttribute { ref function, kind, is_added } in forced {
        let ids = function
            .as_ref()
            .map_or_else(|| module.bodies.iter().map(|(id, _)| id).collect(), |name| Vec::from_iter(module.find(name)));
        let others = CONFLICTS
            .iter()
            .filter_map(|&(first, second)| [(first, second), (second, first)].into_iter().find(|pair| pair.0 == kind));
        let conflicting: Vec<AttrKind> = others.map(|pair| pair.1).collect();
        for id in ids {
            let Some(info) = module.globals[id].function_mut() else { continue };
            let attrs = &mut info.attrs.function;
            *attrs = if is_added {
                cx.with_attr(cx.without_attrs(*attrs, &conflicting), kind)
            } else {
                cx.without_attrs(*attrs, &[kind])
            };
            if cx.has_attr(*attrs, AttrKind::OptNone) {
                *attrs = cx.with_attr(*attrs, AttrKind::NoInline);
            }
        }
    }
}
