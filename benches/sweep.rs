//! Times each family of library functions, on each element type that it takes, beside `ispc`.

use crate::{best_of, execute};
use libloading::Library;
use std::fmt::Write;
use std::process::Command;

const ELEMENTS: usize = 2048;
/// Each pass over the cases has arrays of its own, as their place in the caches can halve the speed of either side.
const PASSES: usize = 6;
const ROUNDS: usize = 30;
/// Calls in a round. One is too short for the clock.
const CALLS: usize = 16;
/// Only what is slower than this is listed.
const SHOWN_BELOW: f64 = 0.95;

const INTEGERS: &[&str] = &["int8", "int16", "int32", "int64"];
const WORDS: &[&str] = &["int32", "int64"];
const FLOATS: &[&str] = &["float", "double"];
const FLOAT: &[&str] = &["float"];
const NUMBERS: &[&str] = &["int8", "int16", "int32", "int64", "float", "double"];
const WIDE: &[&str] = &["int32", "int64", "float", "double"];

/// Expressions of `x` and `y`, which are from 1 to 100 or else from 0 to 1, and of the uniform `k`.
#[rustfmt::skip]
const FAMILIES: &[(&[&str], &[&str])] = &[
    (FLOATS, &[
        "sin(x)", "cos(x)", "tan(x)", "asin(x)", "acos(x)", "atan(x)", "atan2(x, y)", "exp(x)", "log(x)", "pow(x, y)",
        "sqrt(x)", "rsqrt(x)", "rcp(x)", "floor(9 * x)", "ceil(9 * x)", "round(9 * x)", "trunc(9 * x)", "fmod(9 * x, y)",
        "ldexp(x, k)", "(int)(99 * x)", "(uint32)(99 * x)", "(int64)(99 * x)",
    ]),
    (FLOAT, &["half_to_float(float_to_half(x))", "float_to_srgb8(x)", "rcp_fast(x)", "rsqrt_fast(x)"]),
    (NUMBERS, &[
        "abs(x - y)", "min(x, y)", "clamp(x, y, y + y)", "select(x < y, x, y + y)", "x / y", "broadcast(x, k)", "rotate(x, k)",
        "rotate(x, 1)", "shift(x, k)", "shuffle(x, lanes)", "shuffle(x, y, 2 * lanes + 1)", "insert(x, k, extract(y, k))",
        "reduce_add(x)",
    ]),
    (WIDE, &["reduce_min(x)", "exclusive_scan_add(x)", "reduce_equal(x) ? x : y"]),
    (INTEGERS, &["saturating_add(x, y)", "saturating_sub(x, y)", "saturating_mul(x, y)", "x % y", "x << (y & 3)", "(float)x / 3"]),
    (WORDS, &["popcnt(x)", "count_leading_zeros(x)", "count_trailing_zeros(x)", "exclusive_scan_or(x)"]),
];

type Function = unsafe extern "C" fn(*mut u64, *const u64, i32, i32);

/// Where the allocator happens to put them would decide how many accesses span two cache lines.
#[repr(C, align(4096))]
struct Arrays {
    from: [u64; 2 * ELEMENTS],
    to: [u64; ELEMENTS],
}

fn source(cases: &[(&str, &str)]) -> String {
    let mut text = String::new();
    for ty in NUMBERS {
        let scale = if FLOATS.contains(ty) { "/ 101.0f" } else { "" };
        let fill = format!("foreach (i = 0 ... 2 * n) to[i] = ({ty})((i * 37 % 100 + 1) {scale});");
        writeln!(
            text,
            "export void fill_{ty}(uniform {ty} to[], uniform {ty} from[], uniform int n, uniform int k) {{ {fill} }}"
        )
        .unwrap();
    }
    for (index, (ty, expression)) in cases.iter().enumerate() {
        writeln!(
            text,
            "export void case{index}(uniform {ty} to[], uniform {ty} from[], uniform int n, uniform int k) {{
    for (uniform int i = 0; i < n; i += programCount) {{
        {ty} x = from[i + programIndex], y = from[n + i + programIndex];
        int lanes = (programIndex * k + i / programCount) & (programCount / 2 - 1);
        to[i + programIndex] = ({ty})({expression});
    }}
}}"
        )
        .unwrap();
    }
    text
}

/// Prints the slow cases and the geometric mean. A ratio above 1 means that Lanewright is faster.
pub fn run(compilers: [&str; 2], target: &str) {
    let family = |&(types, expressions): &(&'static [&'static str], &'static [&'static str])| {
        expressions.iter().flat_map(move |&expression| types.iter().map(move |&ty| (ty, expression)))
    };
    let (cases, folder) = (Vec::from_iter(FAMILIES.iter().flat_map(family)), tempfile::tempdir().unwrap());
    let file = |name: String| folder.path().join(name);
    std::fs::write(file("sweep.ispc".into()), source(&cases)).unwrap();
    let libraries = [0, 1].map(|side| {
        let (object, library) = (file(format!("{side}.o")), file(format!("{side}.so")));
        let flags = ["-O2", "--pic", "--woff", &format!("--target={target}"), "-o"];
        execute(Command::new(compilers[side]).arg(file("sweep.ispc".into())).args(flags).arg(&object));
        execute(Command::new("cc").arg("-shared").arg(object).args(["-lm", "-o"]).arg(&library));
        // SAFETY: the library has no initializers.
        unsafe { Library::new(library) }.unwrap()
    });
    // SAFETY: every function of the source has this signature.
    let find = |side: usize, name: String| *unsafe { libraries[side].get::<Function>(name.as_bytes()) }.unwrap();
    let mut best = vec![[f64::INFINITY; 2]; cases.len()];
    for mut arrays in
        Vec::from_iter((0..PASSES).map(|_| Box::new(Arrays { from: [0; 2 * ELEMENTS], to: [0; ELEMENTS] })))
    {
        let Arrays { from, to } = &mut *arrays;
        for (index, (ty, _)) in cases.iter().enumerate() {
            // SAFETY: `from` has room for twice the elements, of any type.
            unsafe { find(0, format!("fill_{ty}"))(from.as_mut_ptr(), std::ptr::null(), ELEMENTS as i32, 0) };
            let functions = [0, 1].map(|side| find(side, format!("case{index}")));
            // SAFETY: as above, and `to` has room for the elements.
            let mut call = |side: usize| unsafe { functions[side](to.as_mut_ptr(), from.as_ptr(), ELEMENTS as i32, 3) };
            let times = best_of(ROUNDS, |side| (0..CALLS).for_each(|_| call(side)));
            best[index] = [0, 1].map(|side| best[index][side].min(times[side] / CALLS as f64));
        }
    }
    let mut ratios = Vec::new();
    for ((ty, expression), [ours, peer]) in cases.iter().zip(best) {
        ratios.push(peer / ours);
        if peer / ours < SHOWN_BELOW {
            println!("{ty:7} {expression:32} {:6.2} us vs {:6.2} us {:5.2}x", ours * 1e6, peer * 1e6, peer / ours);
        }
    }
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    println!(
        "{target}: {} cases, geomean {mean:.2}, {} under 0.9",
        ratios.len(),
        ratios.iter().filter(|&&ratio| ratio < 0.9).count()
    );
}
