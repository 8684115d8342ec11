//! `print`, sent to the host's own stream in the place of the C library's.

use lanewright_ir::{Align, Builder, CastOp, Flags, Module, Type};
use std::ffi::{CStr, c_char};
use std::io::Write;

/// Takes the format, and the arguments as an array of words.
pub const PRINT: &str = "__lanewright_print";

/// Only lowering can call a variadic function, so these are all that `print` made, each with its `fflush`.
pub fn redirect(module: &mut Module) {
    let (Some(printf), cx) = (module.find("printf"), module.cx.clone()) else { return };
    let ty = cx.function_type(Type::VOID, &[Type::PTR; 2], false);
    let print = module.declare_function(PRINT, ty);
    let print = module.address(print).into();
    for (_, body) in module.bodies.iter_mut() {
        let calls = body.all_insts().filter(|&inst| body.called_global(inst) == Some(printf));
        let calls = calls.filter(|&call| body.call_info(call).is_some_and(|info| cx.signature(info.ty).2));
        for call in calls.collect::<Vec<_>>() {
            let (arguments, flush) = (body.call_arguments(call).to_vec(), body.next_inst(call));
            let mut b = Builder::before(&cx, body, call);
            let words = b.entry_alloca(cx.array_type(Type::I64, arguments.len() as u64), Align::of(8));
            for (index, &argument) in (0..).zip(&arguments[1..]) {
                let word = b.offset(Flags::INBOUNDS, words, 8 * index);
                let is_short = b.type_of(argument) == Type::I32;
                let argument = if is_short { b.cast(CastOp::ZExt, argument, Type::I64) } else { argument };
                b.store(argument, word, Align::of(8));
            }
            b.call(ty, print, &[arguments[0], words]);
            [call].into_iter().chain(flush).for_each(|inst| body.erase(inst));
        }
    }
}

/// What glibc's `printf` makes of the conversions that `print` uses.
///
/// # Safety
/// The format and the words are those of a call that [`redirect`] made.
pub unsafe fn format(format: *const c_char, words: *const u64) -> Vec<u8> {
    let mut words = (0..).map(|index| words.wrapping_add(index));
    // SAFETY: there is a word for each that the format takes.
    let mut next = || unsafe { *words.next().expect("the range has no end") };
    let mut text = Vec::new();
    // SAFETY: the format is a C string.
    let mut rest = unsafe { CStr::from_ptr(format) }.to_bytes();
    while let [first, after @ ..] = rest {
        let written;
        (written, rest) = match rest {
            [b'%', b'.', b'*', b's', rest @ ..] => {
                let length = next() as usize;
                // SAFETY: this is a piece of the user's format, with its length.
                (text.write_all(unsafe { std::slice::from_raw_parts(next() as usize as *const u8, length) }), rest)
            }
            [b'%', b's', rest @ ..] => {
                // SAFETY: this is a constant C string.
                (text.write_all(unsafe { CStr::from_ptr(next() as usize as *const c_char) }.to_bytes()), rest)
            }
            [b'%', b'p', rest @ ..] => match next() as usize {
                0 => (write!(text, "(nil)"), rest),
                address => (write!(text, "{address:#x}"), rest),
            },
            [b'%', b'f', rest @ ..] => match f64::from_bits(next()) {
                nan if nan.is_nan() => (write!(text, "{}nan", if nan.is_sign_negative() { "-" } else { "" }), rest),
                number => (write!(text, "{number:.6}"), rest),
            },
            [b'%', b'l', b'l', b'd', rest @ ..] => (write!(text, "{}", next() as i64), rest),
            [b'%', b'l', b'l', b'u', rest @ ..] => (write!(text, "{}", next()), rest),
            _ => (text.write_all(&[*first]), after),
        };
        written.expect("a vector takes all that is written");
    }
    text
}
