//! The oracle catches rewrites that are unsound, and lets their sound twins pass.

use lanewright_exec::{Verdict, validate};

const CALLEES: &str = "declare void @g() declare void @fill(ptr) declare void @show(double)
    declare double @any() declare double @pow(double, double)\n";

fn judge(signature: &str, before: &str, after: &str) -> Verdict {
    let text = format!(
        "{CALLEES}define {signature} {{\n{before}\n}}\ndefine {} {{\n{after}\n}}",
        signature.replace("@f", "@h")
    );
    let module = lanewright_text::parse(text.as_bytes()).unwrap().module;
    let [f, h] = ["f", "h"].map(|name| module.find(name).unwrap());
    validate(&module.globals, f, module.bodies.get(f).unwrap(), module.bodies.get(h).unwrap())
}

#[track_caller]
fn tells_apart(signature: &str, before: &str, sound: &str, unsound: &str, difference: &str) {
    assert!(matches!(judge(signature, before, sound), Verdict::Refined));
    let Verdict::Unsound(message) = judge(signature, before, unsound) else { panic!("it is not caught") };
    assert!(message.starts_with("on the input (") && message.contains(difference), "{message}");
}

#[test]
fn a_wrong_value() {
    let [divide, shift] = ["%y = sdiv i8 %x, 2 ret i8 %y", "%y = ashr i8 %x, 1 ret i8 %y"];
    tells_apart("i8 @f(i8 %x)", divide, divide, shift, "now gives");
}

#[test]
fn new_poison() {
    let add = |flag| format!("%y = add {flag} i32 %x, 1 ret i32 %y");
    tells_apart("i32 @f(i32 %x)", &add("nuw"), &add(""), &add("nsw"), "now gives `i32 poison`");
}

#[test]
fn a_division_moved_out_of_its_guard() {
    let guarded = "%z = icmp eq i8 %x, 0 br i1 %z, label %a, label %b a: ret i8 0 b: %q = udiv i8 9, %x ret i8 %q";
    tells_apart("i8 @f(i8 %x)", guarded, guarded, &format!("%early = udiv i8 9, %x {guarded}"), "divides by zero");
}

#[test]
fn a_lost_store() {
    let [first, second] = ["store i32 1, ptr %p ", "store i16 2, ptr %p "];
    let before = format!("{second}{first}{second}ret void");
    tells_apart(
        "void @f(ptr %p)",
        &before,
        &format!("{first}{second}ret void"),
        &format!("{second}ret void"),
        "memory",
    );
}

#[test]
fn a_lost_call() {
    tells_apart("void @f()", "call void @g() ret void", "call void @g() ret void", "ret void", "other calls");
}

#[test]
fn a_call_through_a_pointer_is_not_run() {
    assert!(matches!(judge("void @f(ptr %p)", "call void %p() ret void", "ret void"), Verdict::NotRun));
}

#[test]
fn the_padding_of_a_stored_struct_may_change() {
    let store = "store { i8, i32 } zeroinitializer, ptr %p ret void";
    assert!(matches!(judge("void @f(ptr %p)", &format!("store i64 -1, ptr %p {store}"), store), Verdict::Refined));
}

#[test]
fn a_broken_promise_allows_any_result() {
    let compare = |how| format!("%c = icmp {how} i8 %x, %y ret i1 %c");
    tells_apart("i1 @f(i8 %x, i8 %y)", &compare("samesign ult"), &compare("slt"), &compare("sgt"), "now gives");
    let compare = |how| format!("%c = fcmp {how} float %x, 1.0 ret i1 %c");
    tells_apart("i1 @f(float %x)", &compare("nnan ult"), &compare("olt"), &compare("ogt"), "now gives");
}

#[test]
fn a_call_may_fill_the_destination_of_a_copy() {
    let copied = "%t = alloca i32 call void @fill(ptr %t) %v = load i32, ptr %t store i32 %v, ptr %p ret void";
    let direct = "call void @fill(ptr %p) ret void";
    tells_apart("void @f(ptr noalias %p)", copied, direct, "ret void", "other calls");
    tells_apart("void @f(ptr noalias %p)", direct, direct, copied, "other calls");
}

#[test]
fn a_number_is_no_address_of_a_local() {
    let show = |number| format!("call void @show(double {number}) ret void");
    tells_apart("void @f()", &format!("%t = alloca i32 {}", show("2.0")), &show("2.0"), &show("0.0"), "other calls");
}

#[test]
fn what_a_pass_may_know_of_a_call_raises_no_alarm() {
    let power = "%y = call double @pow(double 1.0, double %x) ret double %y";
    assert!(matches!(judge("double @f(double %x)", power, "ret double 1.0"), Verdict::NotRun));
    let test = |flag, result| format!("%y = call {flag} double @any() %c = fcmp ord double %y, 0.0 ret i1 {result}");
    assert!(matches!(judge("i1 @f()", &test("nnan", "%c"), &test("nnan", "true")), Verdict::NotRun));
    tells_apart("i1 @f()", &test("", "%c"), &test("", "%c"), &test("", "true"), "now gives");
}
