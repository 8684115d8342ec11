; passes: default<O2>
; The call becomes direct only when the caller is optimized.
; CHECK: define i32 @f
; CHECK-NOT: call i32
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define internal i32 @twice(i32 %x) {
  %y = mul i32 %x, %x
  ret i32 %y
}
define i32 @f(ptr %slot, ptr noalias %other, i32 %x) {
  call void @fill(ptr %slot)
  %callee = load ptr, ptr %slot
  %y = call i32 %callee(i32 %x)
  ret i32 %y
}
define void @fill(ptr %slot) {
  store ptr @twice, ptr %slot
  ret void
}
