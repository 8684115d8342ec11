//! `internalize`: makes every definition local but those that the world outside needs.

use crate::symbols::pinned;
use lanewright_ir::{DllStorage, GlobalId, Linkage, Module, Name, Visibility};
use rustc_hash::FxHashSet;

/// The code generator makes references to these after all passes have run.
const RUNTIME: &str = "__stack_chk_fail __stack_chk_guard __ssp_canary_word memcpy memmove memset memcmp bcmp";

/// In a pattern `*` stands for any text and `?` for any byte.
fn matches(pattern: &[u8], name: &[u8]) -> bool {
    let fits = |piece: &[u8], at: usize| {
        name.get(at..at + piece.len()).is_some_and(|text| piece.iter().zip(text).all(|(&p, &t)| p == b'?' || p == t))
    };
    let pieces: Vec<&[u8]> = pattern.split(|&byte| byte == b'*').collect();
    let [first, middle @ .., last] = &pieces[..] else { return pattern.len() == name.len() && fits(pattern, 0) };
    let after = |from, piece: &&[u8]| (from..=name.len()).find(|&at| fits(piece, at)).map(|at| at + piece.len());
    let end = middle.iter().try_fold(first.len(), after);
    fits(first, 0) && end.is_some_and(|end| end + last.len() <= name.len() && fits(last, name.len() - last.len()))
}

pub fn internalize(module: &mut Module, public: &[String]) {
    let (pinned, globals) = (pinned(module), &module.globals);
    let is_needed = |id: GlobalId| {
        let (global, name) = (&globals[id], module.cx.name_bytes(globals[id].name));
        global.is_declaration()
            || matches!(global.linkage, Linkage::AvailableExternally | Linkage::Appending)
            || global.dll_storage == DllStorage::Export
            || global.variable().is_some_and(|variable| variable.externally_initialized)
            || pinned.contains(&id)
            || name.starts_with(b"llvm.")
            || RUNTIME.split(' ').any(|known| known.as_bytes() == name)
            || public.iter().any(|pattern| matches(pattern.as_bytes(), name))
    };
    let (kept, hidden): (Vec<_>, Vec<_>) =
        globals.ids().partition(|&id| !globals[id].linkage.is_local() && is_needed(id));
    // The linker keeps or drops a comdat whole, so one public member keeps the others as they are.
    let shared: FxHashSet<Name> = kept.iter().filter_map(|&id| globals[id].comdat).collect();
    for id in hidden {
        let global = &mut module.globals[id];
        if global.comdat.is_none_or(|comdat| !shared.contains(&comdat)) {
            global.linkage = if global.linkage.is_local() { global.linkage } else { Linkage::Internal };
            (global.visibility, global.dso_local, global.comdat) = (Visibility::Default, true, None);
        }
    }
    module.comdats.retain(|comdat| shared.contains(&comdat.0));
}

#[test]
fn patterns_match_whole_names() {
    let cases = [("main", "main", true), ("main", "main2", false), ("a*", "a", true), ("a*a", "a", false)];
    for (pattern, name, expected) in cases.into_iter().chain([("*b?d*e", "abcdde", true), ("*b*c", "acb", false)]) {
        assert_eq!(matches(pattern.as_bytes(), name.as_bytes()), expected, "{pattern} {name}");
    }
}
