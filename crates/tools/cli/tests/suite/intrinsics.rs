//! Every x86 intrinsic that ISPC's types can call gives the type that LLVM declares, or an error that names it.

use crate::support::{Outcome, Run, Scratch, named, scenarios};
use libtest_mimic::{Failed, Trial};
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};

type Handle = *mut c_void;

const SCALARS: [(&str, &str); 9] = [
    ("i1", "bool"),
    ("i8", "int8"),
    ("i16", "int16"),
    ("i32", "int32"),
    ("i64", "int64"),
    ("half", "float16"),
    ("float", "float"),
    ("double", "double"),
    ("ptr", "int8 *uniform"),
];

pub fn trials() -> Vec<Trial> {
    scenarios("peers/intrinsics", named![results_are_those_of_llvm])
}

/// Each name with its type as text. Those that take any of several types are left out.
fn x86_intrinsics() -> Result<Vec<(String, String)>, Failed> {
    const FIRST: &str = "llvm.x86.aadd32";
    // SAFETY: the signatures are those of LLVM's C interface, which gives C strings. Other intrinsics follow x86's.
    unsafe {
        let library = Box::leak(Box::new(libloading::Library::new("libLLVM.so.22.1")?));
        let context = library.get::<extern "C" fn() -> Handle>(b"LLVMContextCreate")?();
        let find = library.get::<extern "C" fn(*const u8, usize) -> c_uint>(b"LLVMLookupIntrinsicID")?;
        let name = library.get::<extern "C" fn(c_uint, &mut usize) -> *const c_char>(b"LLVMIntrinsicGetName")?;
        let is_overloaded = library.get::<extern "C" fn(c_uint) -> c_int>(b"LLVMIntrinsicIsOverloaded")?;
        let ty = library.get::<extern "C" fn(Handle, c_uint, Handle, usize) -> Handle>(b"LLVMIntrinsicGetType")?;
        let print = library.get::<extern "C" fn(Handle) -> *const c_char>(b"LLVMPrintTypeToString")?;
        let text = |pointer| CStr::from_ptr(pointer).to_string_lossy().into_owned();
        let named = (find(FIRST.as_ptr(), FIRST.len())..).map(|id| (id, text(name(id, &mut 0))));
        let own = named.take_while(|pair| pair.1.starts_with("llvm.x86.")).filter(|pair| is_overloaded(pair.0) == 0);
        Ok(own.map(|(id, name)| (name, text(print(ty(context, id, std::ptr::null_mut(), 0))))).collect())
    }
}

fn ispc_type(ty: &str) -> Option<String> {
    let scalar = |name: &str| SCALARS.iter().find(|row| row.0 == name).map(|row| row.1);
    match ty.trim_matches(['<', '>']).split_once(" x ") {
        Some(("1" | "2", _)) => None,
        Some((lanes, element)) => Some(format!("uniform {}<{lanes}>", scalar(element)?)),
        None => Some(format!("uniform {}", scalar(ty)?)),
    }
}

fn results_are_those_of_llvm(scratch: &Scratch) -> Outcome {
    let (intrinsics, mut calls) = (x86_intrinsics()?, Vec::new());
    for (number, (name, ty)) in intrinsics.iter().enumerate() {
        let (result, parameters) = ty.trim_end_matches(')').split_once(" (").unwrap();
        let types = parameters.split(", ").filter(|ty| !ty.is_empty()).map(ispc_type);
        let Some(types) = types.collect::<Option<Vec<_>>>() else { continue };
        let (parameters, arguments): (Vec<_>, Vec<_>) =
            types.iter().enumerate().map(|(index, ty)| (format!("{ty} p{index}"), format!("p{index}"))).unzip();
        let call = format!("void f{number}({}) {{ @{name}({}); }}\n", parameters.join(", "), arguments.join(", "));
        calls.push((name, result, call));
    }
    let mut compile = scratch.command("lanewright a.ispc --target=avx10.2dmr-x16 --enable-llvm-intrinsics -O0 -o -");
    compile.args(["--emit-llvm-text", "--error-limit=1000"]);
    scratch.write("a.ispc", String::from_iter(calls.iter().map(|call| call.2.as_str())));
    let errors = compile.fails()?;
    let (refused, accepted): (Vec<_>, Vec<_>) =
        calls.iter().partition(|call| errors.contains(&format!("`{}`", call.0)));
    scratch.write("a.ispc", String::from_iter(accepted.iter().map(|call| call.2.as_str())));
    let text = compile.succeeds()?;
    let wrong = accepted.iter().filter(|(name, result, _)| !text.contains(&format!("declare {result} @{name}(")));
    let needless = refused.iter().filter(|(name, result, _)| {
        (*result == "void" || ispc_type(result).is_some()) && !errors.contains(&format!("`{name}` is not supported"))
    });
    assert_eq!(Vec::from_iter(wrong.chain(needless).map(|call| call.0)), [""; 0]);
    assert!(accepted.len() > 1000, "{} are accepted", accepted.len());
    Ok(())
}
