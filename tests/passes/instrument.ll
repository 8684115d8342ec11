; passes: flush-to-zero
; The mode is set at the start, and put back at the end.
; CHECK: stmxcsr
; CHECK: ldmxcsr
; CHECK: fmul
; CHECK: ldmxcsr
; CHECK-NEXT: ret
; CHECK-NOT: flush-to-zero
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define float @f(float %x) "lanewright-mask-bits"="32" "lanewright-flush-to-zero" {
  %y = fmul float %x, %x
  ret float %y
}
; -----
; CHECK-NOT: mxcsr
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define float @f(float %x) "lanewright-mask-bits"="32" {
  %y = fmul float %x, %x
  ret float %y
}
; -----
; passes: sanitize-accesses
; CHECK: load i16
; CHECK: load i32, ptr %p
; CHECK: call void @lanewright.sanitize
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(ptr %p) {
  %x = load i32, ptr %p
  ret i32 %x
}
; -----
; A local has no red zone.
; passes: sanitize-accesses
; CHECK-NOT: call void @lanewright.sanitize
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i32 @f() {
  %p = alloca i32
  %x = load i32, ptr %p
  ret i32 %x
}
