; passes: float2int
; CHECK: mul i64
; CHECK-NOT: fadd
define i32 @f(i8 %a, i8 %b) {
  %x = sitofp i8 %a to float
  %y = uitofp i8 %b to float
  %p = fmul float %x, %y
  %s = fadd float %p, 3.0
  %r = fptosi float %s to i32
  ret i32 %r
}
; -----
; passes: float2int
; The product may be rounded.
; CHECK: fmul
define i32 @f(i16 %a, i16 %b) {
  %x = sitofp i16 %a to float
  %y = uitofp i16 %b to float
  %p = fmul float %x, %y
  %s = fadd float %p, 3.0
  %r = fptosi float %s to i32
  ret i32 %r
}
; -----
; passes: bdce
; CHECK: mul i32
; CHECK-NOT: xor
define i8 @f(i32 %n) {
entry:
  br label %loop
loop:
  %h = phi i32 [ 1, %entry ], [ %marked, %loop ]
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %mixed = mul nuw i32 %h, 33
  %marked = xor i32 %mixed, 65536
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %r = trunc i32 %marked to i8
  ret i8 %r
}
; -----
; passes: bdce
; CHECK: xor
define i8 @f(i32 %n) {
entry:
  br label %loop
loop:
  %h = phi i32 [ 1, %entry ], [ %marked, %loop ]
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %mixed = mul nuw i32 %h, 33
  %marked = xor i32 %mixed, 65537
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %r = trunc i32 %marked to i8
  ret i8 %r
}
; -----
; passes: libcalls-shrinkwrap
; CHECK: fcmp olt double %x, 0.0
; CHECK: br i1
; CHECK: @sqrt
declare double @sqrt(double)
define void @f(double noundef %x) {
  %unused = call double @sqrt(double %x)
  ret void
}
; -----
; passes: libcalls-shrinkwrap
; CHECK-NOT: fcmp
declare double @sqrt(double)
define double @f(double %x) {
  %root = call double @sqrt(double %x)
  ret double %root
}
; -----
; passes: aggressive-instcombine
; CHECK: add i16
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i16 @f(i16 %a, i16 %b) {
  %x = zext i16 %a to i64
  %y = zext i16 %b to i64
  %sum = add i64 %x, %y
  %r = trunc i64 %sum to i16
  ret i16 %r
}
; -----
; passes: share-reciprocals
; Only the divisions that allow it share a reciprocal, and a lone one stays.
; CHECK: fdiv arcp float 1.000000e+00, %d
; CHECK: fmul arcp float %x
; CHECK: fmul arcp float %y
; CHECK: fdiv float %z, %d
; CHECK: fdiv arcp float %d, %z
define void @f(float %x, float %y, float %z, float %d, ptr %to) {
  %first = fdiv arcp float %x, %d
  %second = fdiv arcp float %y, %d
  %exact = fdiv float %z, %d
  %lone = fdiv arcp float %d, %z
  store volatile float %first, ptr %to
  store volatile float %second, ptr %to
  store volatile float %exact, ptr %to
  store volatile float %lone, ptr %to
  ret void
}
; -----
; passes: share-reciprocals,licm
; CHECK: fdiv arcp float 1.000000e+00, %d
; CHECK: loop:
; CHECK-NOT: fdiv
define void @f(float %d, ptr %to, i1 %again) {
entry:
  br label %loop
loop:
  %x = load volatile float, ptr %to
  %quotient = fdiv arcp float %x, %d
  store volatile float %quotient, ptr %to
  br i1 %again, label %loop, label %done
done:
  ret void
}
