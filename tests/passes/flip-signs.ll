; passes: flip-signs
; CHECK: xor i1 %keeps, true
; CHECK: shl i64
; CHECK-NOT: select
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define double @f(double %x, i32 %hash) {
  %keeps = icmp ult i32 %hash, 8
  %negated = fneg double %x
  %y = select i1 %keeps, double %x, double %negated
  ret double %y
}
; -----
; passes: flip-signs
; A comparison of floats gives a mask.
; CHECK: select
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define double @f(double %x, i32 %hash) {
  %keeps = fcmp olt double %x, 8.0
  %negated = fneg double %x
  %y = select i1 %keeps, double %x, double %negated
  ret double %y
}
