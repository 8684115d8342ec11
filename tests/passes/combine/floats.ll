; passes: instcombine
; A magnitude is not negative, and nothing is above infinity.
; CHECK: ret i1 false
declare double @llvm.fabs.f64(double)
define i1 @f(double %x) {
  %m = call double @llvm.fabs.f64(double %x)
  %a = fcmp olt double %m, 0.0
  %b = fcmp ogt double %x, 0x7FF0000000000000
  %r = or i1 %a, %b
  ret i1 %r
}
; -----
; A converted integer compares as the integer.
; CHECK: icmp slt i32 %x, 3
define i1 @f(i32 %x) {
  %a = sitofp i32 %x to float
  %r = fcmp olt float %a, 2.5
  ret i1 %r
}
; -----
; A round trip that is exact.
; CHECK: sext i16 %x to i32
define i32 @f(i16 %x) {
  %a = sitofp i16 %x to float
  %r = fptosi float %a to i32
  ret i32 %r
}
; -----
; And one that rounds.
; CHECK: fptosi
define i32 @f(i32 %x) {
  %a = sitofp i32 %x to float
  %r = fptosi float %a to i32
  ret i32 %r
}
; -----
; A sum of floats needs no doubles.
; CHECK: fadd float %x, %y
define float @f(float %x, float %y) {
  %a = fpext float %x to double
  %b = fpext float %y to double
  %c = fadd double %a, %b
  %r = fptrunc double %c to float
  ret float %r
}
; -----
; A sum of doubles would be rounded twice.
; CHECK: fadd x86_fp80
define double @f(double %x, double %y) {
  %a = fpext double %x to x86_fp80
  %b = fpext double %y to x86_fp80
  %c = fadd x86_fp80 %a, %b
  %r = fptrunc x86_fp80 %c to double
  ret double %r
}
; -----
; Multiplying by one may flush.
; CHECK: fmul float
define float @f(float %x) "denormal-fp-math"="preserve-sign" {
  %r = fmul float %x, 1.0
  ret float %r
}
; -----
; A sum of squares and a constant is no less than that constant.
; CHECK: ret i1 false
define i1 @f(float %x, float %y) {
  %a = fmul float %x, %x
  %b = call float @llvm.fma.f32(float %y, float %y, float %a)
  %c = fadd float %b, 0.5
  %r = fcmp ole float %c, 0.25
  ret i1 %r
}
; -----
; It may equal it, and it may be a NaN.
; CHECK: fcmp ole
; CHECK: fcmp u
define i1 @f(float %x, ptr %p) {
  %a = fmul float %x, %x
  %c = fadd float %a, 0.5
  %r = fcmp ole float %c, 0.5
  %s = fcmp ult float %c, 0.25
  store i1 %s, ptr %p
  ret i1 %r
}
