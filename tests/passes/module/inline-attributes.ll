; passes: inline, simplifycfg
; What the caller promises and demands afterwards.
; CHECK: @caller() #1
; CHECK-NEXT: ret void
; CHECK: #1 = { noimplicitfloat speculative_load_hardening sspstrong "min-legal-vector-width"="512" "no-jump-tables"="true" "no-nans-fp-math"="true" "probe-stack"="inline-asm" "stack-probe-size"="1024" }
define void @callee() noimplicitfloat speculative_load_hardening sspstrong "min-legal-vector-width"="512" "no-infs-fp-math"="false" "no-jump-tables"="true" "no-nans-fp-math"="true" "probe-stack"="inline-asm" "stack-probe-size"="1024" {
  ret void
}
define void @caller() mustprogress ssp "min-legal-vector-width"="128" "no-infs-fp-math"="true" "no-nans-fp-math"="true" "stack-probe-size"="4096" {
  call void @callee()
  ret void
}
; -----
; A callee that states no vector width may need any.
; CHECK: @caller()
; CHECK-NEXT: ret void
; CHECK-NOT: min-legal-vector-width
define void @callee() {
  ret void
}
define void @caller() "min-legal-vector-width"="0" {
  call void @callee()
  ret void
}
; -----
; CHECK: @caller()
; CHECK-NEXT: @sanitized()
; CHECK-NEXT: @safe_stack()
; CHECK-NEXT: @strict()
; CHECK-NEXT: @flushing()
; CHECK-NEXT: @null_is_valid()
; CHECK-NEXT: @freestanding()
; CHECK-NEXT: @protected()
; CHECK-NEXT: @unheard_of()
; CHECK-NEXT: @replaceable()
; CHECK-NEXT: ret void
; CHECK: @alike()
; CHECK-NEXT: ret void
define void @sanitized() sanitize_address { ret void }
define void @safe_stack() safestack { ret void }
define void @strict() strictfp { ret void }
define void @flushing() "denormal-fp-math"="preserve-sign,preserve-sign" { ret void }
define void @any_mode() "denormal-fp-math"="dynamic,dynamic" { ret void }
define void @null_is_valid() null_pointer_is_valid { ret void }
define void @freestanding() "no-builtins" { ret void }
define void @protected() sspreq { ret void }
define void @unheard_of() "from-the-future" { ret void }
define weak void @replaceable() { ret void }
define void @caller() {
  call void @sanitized()
  call void @safe_stack()
  call void @strict()
  call void @flushing()
  call void @any_mode()
  call void @null_is_valid()
  call void @freestanding()
  call void @protected()
  call void @unheard_of()
  call void @replaceable()
  ret void
}
define void @alike() "from-the-future" {
  call void @unheard_of()
  ret void
}
; -----
; CHECK: @caller()
; CHECK-NEXT: call void @interposable()
; CHECK-NEXT: ret void
define void @interposable() { ret void }
define dso_local void @own() { ret void }
define void @insists() alwaysinline { ret void }
define void @caller() {
  call void @interposable()
  call void @own()
  call void @insists()
  ret void
}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"SemanticInterposition", i32 1}
; -----
; A processor's name implies its features. A helper's own call is judged again where the helper is inlined.
; CHECK: @baseline()
; CHECK-NEXT: call void @avx2()
; CHECK-NEXT: ret void
; CHECK: @wide()
; CHECK-NEXT: ret void
target triple = "x86_64-unknown-linux-gnu"
define void @sse2() "target-cpu"="x86-64" "target-features"="+sse,+sse2" { ret void }
define void @avx2() "target-cpu"="x86-64" "target-features"="+avx2" { ret void }
define void @helper() alwaysinline "target-cpu"="x86-64" {
  call void @avx2()
  ret void
}
define void @baseline() "target-cpu"="x86-64" {
  call void @sse2()
  call void @helper()
  ret void
}
define void @wide() "target-cpu"="haswell" {
  call void @helper()
  ret void
}
; -----
; With AVX the wide vector would be passed in one register, and not in two.
; CHECK: @caller(
; CHECK-NEXT: call void @passes_wide()
; CHECK-NEXT: call void @narrow(
target triple = "x86_64-unknown-linux-gnu"
declare void @wide(<8 x float>)
declare void @narrow(<4 x float>)
define void @passes_wide() {
  call void @wide(<8 x float> zeroinitializer)
  ret void
}
define void @passes_narrow() {
  call void @narrow(<4 x float> zeroinitializer)
  ret void
}
define void @caller() "target-features"="+avx" {
  call void @passes_wide()
  call void @passes_narrow()
  ret void
}
; -----
; CHECK: @caller(
; CHECK: invoke void asm sideeffect unwind "throws"
; CHECK: call void asm sideeffect "quiet"
declare i32 @__gxx_personality_v0(...)
define void @callee() {
  call void asm sideeffect unwind "throws", ""()
  call void asm sideeffect "quiet", ""()
  ret void
}
define void @caller() personality ptr @__gxx_personality_v0 {
  invoke void @callee() to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } catch ptr null
  ret void
done:
  ret void
}
