; passes: inferattrs,instcombine
; CHECK: call double @llvm.sqrt
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
declare double @sqrt(double)
define double @f(double %x) {
  %s = fmul double %x, %x
  %y = call double @sqrt(double %s)
  ret double %y
}
; -----
; It may set `errno`.
; CHECK: call double @sqrt
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
declare double @sqrt(double)
define double @f(double %x) {
  %y = call double @sqrt(double %x)
  ret double %y
}
; -----
; CHECK: ret double 0x3FE62E42FEFA39EF
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
declare double @log(double)
define double @f(double %x) {
  %y = call double @log(double 2.0)
  ret double %y
}
; -----
; CHECK: call double @log
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
declare double @log(double)
define double @f(double %x) {
  %y = call double @log(double 0.0)
  ret double %y
}
; -----
; It underflows.
; CHECK: call double @exp
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
declare double @exp(double)
define double @f(double %x) {
  %y = call double @exp(double -800.0)
  ret double %y
}
; -----
; CHECK: ret x86_fp80 0xK4003B17217F7D1CF79AC
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
declare x86_fp80 @logl(x86_fp80)
define x86_fp80 @f(x86_fp80 %x) {
  %y = call x86_fp80 @logl(x86_fp80 0xK401F8000000000000000)
  ret x86_fp80 %y
}
; -----
; passes: inferattrs,instcombine
; CHECK-NOT: call double @pow
; CHECK-NOT: call double @llvm.pow
target triple = "x86_64-unknown-linux-gnu"
declare double @pow(double, double)
define double @powers(double %x) {
  %square = call double @pow(double %x, double 2.0)
  %root = call double @llvm.pow.f64(double %square, double 0.5)
  %reciprocal = call double @llvm.pow.f64(double %root, double -1.0)
  %fifth = call afn double @llvm.pow.f64(double %reciprocal, double 5.0)
  ret double %fifth
}
; -----
; Products would round twice, and a root may set `errno`.
; passes: inferattrs,instcombine
; CHECK: call double @llvm.pow
; CHECK: call double @pow
target triple = "x86_64-unknown-linux-gnu"
declare double @pow(double, double)
define double @powers(double %x) {
  %cube = call double @llvm.pow.f64(double %x, double 3.0)
  %root = call double @pow(double %cube, double 0.5)
  ret double %root
}
; -----
; passes: instcombine
; CHECK: fmul float %x, %x
; CHECK-NEXT: fmul float
; CHECK-NEXT: fdiv float 1.0
define float @inverse_cube(float %x) {
  %power = call float @llvm.powi.f32.i32(float %x, i32 -3)
  ret float %power
}
declare float @llvm.powi.f32.i32(float, i32)
