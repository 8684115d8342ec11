; passes: tailcallelim
; CHECK-NOT: call i64
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i64 @f(i64 %n) {
entry:
  %is_last = icmp eq i64 %n, 0
  br i1 %is_last, label %last, label %more
last:
  ret i64 1
more:
  %less = add i64 %n, -1
  %rest = call i64 @f(i64 %less)
  %all = mul i64 %n, %rest
  ret i64 %all
}
; -----
; A difference does not regroup.
; CHECK: call i64 @f
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i64 @f(i64 %n) {
entry:
  %is_last = icmp eq i64 %n, 0
  br i1 %is_last, label %last, label %more
last:
  ret i64 1
more:
  %less = add i64 %n, -1
  %rest = call i64 @f(i64 %less)
  %all = sub i64 %n, %rest
  ret i64 %all
}
