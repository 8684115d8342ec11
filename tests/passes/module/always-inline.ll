; passes: always-inline
; CHECK: @caller(
; CHECK-NOT: call void @
; CHECK: callbr void asm
; CHECK-NOT: call void @
; CHECK: call void @small()
; CHECK-NEXT: call void @sanitized() #
; CHECK-NEXT: call void @calls_setjmp(
; CHECK-NEXT: ret void
declare i32 @setjmp(ptr) returns_twice
define void @sanitized() alwaysinline sanitize_address "from-the-future" { ret void }
define void @reluctant() noinline { ret void }
define void @small() { ret void }
define void @jumps() alwaysinline {
  callbr void asm "", "!i"() to label %next [label %other]
next:
  ret void
other:
  ret void
}
define void @calls_setjmp(ptr %buffer) alwaysinline {
  %again = call i32 @setjmp(ptr %buffer)
  ret void
}
define void @caller(ptr %buffer) {
  call void @sanitized()
  call void @reluctant() alwaysinline
  call void @jumps()
  call void @small()
  call void @sanitized() noinline
  call void @calls_setjmp(ptr %buffer)
  ret void
}
; -----
; CHECK: define i1 @caller(
; CHECK-NEXT: @llvm.experimental.constrained.fadd.f64(double %x, double %x, metadata !"round.tonearest", metadata !"fpexcept.ignore")
; CHECK-NEXT: @llvm.experimental.constrained.fptrunc.f32.f64(
; CHECK-NEXT: @llvm.experimental.constrained.sqrt.f32(
; CHECK-NEXT: @llvm.experimental.constrained.fcmp.f32(float %root, float 1.000000e+00, metadata !"olt", metadata !"fpexcept.ignore")
define internal i1 @callee(double %x) alwaysinline {
  %sum = fadd double %x, %x
  %short = fptrunc double %sum to float
  %root = call float @llvm.sqrt.f32(float %short)
  %is_less = fcmp olt float %root, 1.0
  ret i1 %is_less
}
define i1 @caller(double %x) strictfp {
  %result = call i1 @callee(double %x) strictfp
  ret i1 %result
}
declare float @llvm.sqrt.f32(float)
; -----
; The callee's cleanup joins the handler's funclet, and goes on to the pad of the invoke.
; CHECK: @caller(
; CHECK: %handler = catchpad
; CHECK: invoke void @work() [ "funclet"(token %handler) ]
; CHECK: %inner = cleanuppad within %handler []
; CHECK: invoke void @work() [ "funclet"(token %inner) ]
; CHECK: cleanupret from %inner unwind label %cleanup
; CHECK: invoke void @work() [ "funclet"(token %handler) ]
declare void @work()
declare i32 @__CxxFrameHandler3(...)
define internal void @callee() alwaysinline personality ptr @__CxxFrameHandler3 {
  invoke void @work() to label %done unwind label %pad
pad:
  %inner = cleanuppad within none []
  call void @work() [ "funclet"(token %inner) ]
  cleanupret from %inner unwind to caller
done:
  call void @work()
  ret void
}
define void @caller() personality ptr @__CxxFrameHandler3 {
  invoke void @work() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %catch] unwind label %cleanup
catch:
  %handler = catchpad within %switch [ptr null, i32 64, ptr null]
  invoke void @callee() [ "funclet"(token %handler) ] to label %caught unwind label %cleanup
caught:
  catchret from %handler to label %done
cleanup:
  %outer = cleanuppad within none []
  cleanupret from %outer unwind to caller
done:
  ret void
}
