; passes: slp-vectorizer
; CHECK: load <2 x double>
; CHECK: fmul <2 x double>
; CHECK: store <2 x double>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr noalias %to, ptr %a, double %k) {
  %x = load double, ptr %a
  %y = fmul double %x, %k
  store double %y, ptr %to
  %a1 = getelementptr double, ptr %a, i64 1
  %x1 = load double, ptr %a1
  %y1 = fmul double %k, %x1
  %to1 = getelementptr double, ptr %to, i64 1
  store double %y1, ptr %to1
  ret void
}
; -----
; The first store may change the second load.
; CHECK-NOT: load <2 x double>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %to, ptr %a, double %k) {
  %x = load double, ptr %a
  %y = fmul double %x, %k
  store double %y, ptr %to
  %a1 = getelementptr double, ptr %a, i64 1
  %x1 = load double, ptr %a1
  %y1 = fmul double %k, %x1
  %to1 = getelementptr double, ptr %to, i64 1
  store double %y1, ptr %to1
  ret void
}
; -----
; CHECK: load <8 x i32>
; CHECK: reduce.add
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(ptr %p) {
  %s0 = load i32, ptr %p
  %p1 = getelementptr i32, ptr %p, i64 1
  %x1 = load i32, ptr %p1
  %s1 = add i32 %s0, %x1
  %p2 = getelementptr i32, ptr %p, i64 2
  %x2 = load i32, ptr %p2
  %s2 = add i32 %s1, %x2
  %p3 = getelementptr i32, ptr %p, i64 3
  %x3 = load i32, ptr %p3
  %s3 = add i32 %s2, %x3
  %p4 = getelementptr i32, ptr %p, i64 4
  %x4 = load i32, ptr %p4
  %s4 = add i32 %s3, %x4
  %p5 = getelementptr i32, ptr %p, i64 5
  %x5 = load i32, ptr %p5
  %s5 = add i32 %s4, %x5
  %p6 = getelementptr i32, ptr %p, i64 6
  %x6 = load i32, ptr %p6
  %s6 = add i32 %s5, %x6
  %p7 = getelementptr i32, ptr %p, i64 7
  %x7 = load i32, ptr %p7
  %s7 = add i32 %s6, %x7
  ret i32 %s7
}
; -----
; Two sums round a loop.
; CHECK: phi <2 x double>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define double @f(ptr %p, i64 %n) "target-cpu"="x86-64-v3" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %a = phi double [ 0.0, %entry ], [ %a1, %loop ]
  %b = phi double [ 0.0, %entry ], [ %b1, %loop ]
  %at = getelementptr [2 x double], ptr %p, i64 %i
  %x = load double, ptr %at
  %second = getelementptr double, ptr %at, i64 1
  %y = load double, ptr %second
  %a1 = fadd double %a, %x
  %b1 = fadd double %b, %y
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  %r = fdiv double %a1, %b1
  ret double %r
}
; -----
; A struct of two floats, as the ABI passes it.
; CHECK: fadd <2 x float> %a, %b
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <2 x float> @f(<2 x float> %a, <2 x float> %b) {
  %a0 = extractelement <2 x float> %a, i64 0
  %b0 = extractelement <2 x float> %b, i64 0
  %s0 = fadd float %a0, %b0
  %a1 = extractelement <2 x float> %a, i64 1
  %b1 = extractelement <2 x float> %b, i64 1
  %s1 = fadd float %a1, %b1
  %one = insertelement <2 x float> poison, float %s0, i64 0
  %both = insertelement <2 x float> %one, float %s1, i64 1
  ret <2 x float> %both
}
; -----
; Nothing is stored, so the adjacent loads are the seeds.
; CHECK: load <2 x double>
; CHECK: fdiv <2 x double>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define double @f(ptr %p, ptr %q) {
  %p1 = getelementptr double, ptr %p, i64 1
  %q1 = getelementptr double, ptr %q, i64 1
  %a0 = load double, ptr %p
  %a1 = load double, ptr %p1
  %b0 = load double, ptr %q
  %b1 = load double, ptr %q1
  %d0 = fdiv double %a0, %b0
  %d1 = fdiv double %a1, %b1
  %r = call double @g(double %d0, double %d1)
  ret double %r
}
declare double @g(double, double)
; -----
; Two divisions that are ready at once share the divider. One that needs the other does not.
; CHECK: fdiv <2 x double>
; CHECK: @chained
; CHECK-NOT: <2 x double>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define double @apart(double %a, double %b, double %c, double %d) {
  %x = fdiv double %a, %b
  %rest = fsub double 1.0, %x
  %y = fdiv double %c, %d
  %result = fsub double %rest, %y
  ret double %result
}
define double @chained(double %a, double %b, double %c) {
  %x = fdiv double %a, %b
  %y = fdiv double %c, %x
  ret double %y
}
; -----
; Neither pair of stores pays for the work that both share.
; CHECK: store <2 x double>
; CHECK: store <2 x double>
; CHECK-NOT: store double
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr noalias %to, ptr %from, double %k, double %l, double %m, double %n) {
  %x0 = load double, ptr %from
  %from1 = getelementptr double, ptr %from, i64 1
  %x1 = load double, ptr %from1
  %from2 = getelementptr double, ptr %from, i64 2
  %y0 = load double, ptr %from2
  %from3 = getelementptr double, ptr %from, i64 3
  %y1 = load double, ptr %from3
  %p0 = fmul double %x0, %k
  %q0 = fmul double %y0, %l
  %to0 = getelementptr double, ptr %to, i64 0
  %s0 = fadd double %p0, %q0
  store double %s0, ptr %to0
  %p1 = fmul double %x1, %k
  %q1 = fmul double %y1, %l
  %to1 = getelementptr double, ptr %to, i64 1
  %s1 = fadd double %p1, %q1
  store double %s1, ptr %to1
  %p2 = fmul double %x0, %m
  %q2 = fmul double %y0, %n
  %to2 = getelementptr double, ptr %to, i64 2
  %s2 = fadd double %p2, %q2
  store double %s2, ptr %to2
  %p3 = fmul double %x1, %m
  %q3 = fmul double %y1, %n
  %to3 = getelementptr double, ptr %to, i64 3
  %s3 = fadd double %p3, %q3
  store double %s3, ptr %to3
  ret void
}
; -----
; passes: slp-vectorizer
; Sums go round a loop with a bounds check as one vector.
; CHECK: phi <4 x float>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr noalias %to, ptr %a, i64 %n, i64 %length) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %sum0 = phi float [ 0.0, %entry ], [ %new0, %body ]
  %sum1 = phi float [ 0.0, %entry ], [ %new1, %body ]
  %sum2 = phi float [ 0.0, %entry ], [ %new2, %body ]
  %sum3 = phi float [ 0.0, %entry ], [ %new3, %body ]
  %fits = icmp ult i64 %i, %length
  br i1 %fits, label %body, label %done
body:
  %p0 = getelementptr [4 x float], ptr %a, i64 %i, i64 0
  %x0 = load float, ptr %p0
  %square0 = fmul float %x0, %x0
  %new0 = fadd float %sum0, %square0
  %p1 = getelementptr [4 x float], ptr %a, i64 %i, i64 1
  %x1 = load float, ptr %p1
  %square1 = fmul float %x1, %x1
  %new1 = fadd float %sum1, %square1
  %p2 = getelementptr [4 x float], ptr %a, i64 %i, i64 2
  %x2 = load float, ptr %p2
  %square2 = fmul float %x2, %x2
  %new2 = fadd float %sum2, %square2
  %p3 = getelementptr [4 x float], ptr %a, i64 %i, i64 3
  %x3 = load float, ptr %p3
  %square3 = fmul float %x3, %x3
  %new3 = fadd float %sum3, %square3
  %to0 = getelementptr float, ptr %to, i64 0
  store float %new0, ptr %to0
  %to1 = getelementptr float, ptr %to, i64 1
  store float %new1, ptr %to1
  %to2 = getelementptr float, ptr %to, i64 2
  store float %new2, ptr %to2
  %to3 = getelementptr float, ptr %to, i64 3
  store float %new3, ptr %to3
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; Three lanes of one factor are in the other, and are not loaded again.
; CHECK: load <4 x float>
; CHECK-NOT: load float
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr noalias %to, ptr %a, float %x0) {
  %p1 = getelementptr float, ptr %a, i64 1
  %x1 = load float, ptr %p1
  %p2 = getelementptr float, ptr %a, i64 2
  %x2 = load float, ptr %p2
  %p3 = getelementptr float, ptr %a, i64 3
  %x3 = load float, ptr %p3
  %p4 = getelementptr float, ptr %a, i64 4
  %x4 = load float, ptr %p4
  %y0 = fdiv float %x0, %x1
  %to0 = getelementptr float, ptr %to, i64 0
  store float %y0, ptr %to0
  %y1 = fdiv float %x1, %x2
  %to1 = getelementptr float, ptr %to, i64 1
  store float %y1, ptr %to1
  %y2 = fdiv float %x2, %x3
  %to2 = getelementptr float, ptr %to, i64 2
  store float %y2, ptr %to2
  %y3 = fdiv float %x3, %x4
  %to3 = getelementptr float, ptr %to, i64 3
  store float %y3, ptr %to3
  ret void
}
; -----
; passes: slp-vectorizer
; Four sums of rows run side by side, each in its order, and are then added in theirs.
; CHECK: load <4 x float>
; CHECK: fadd <4 x float>
; CHECK-NOT: load float
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define float @f(ptr %a, float %start) {
  %p00 = getelementptr inbounds float, ptr %a, i64 0
  %x00 = load float, ptr %p00
  %s00 = fadd float %start, %x00
  %p01 = getelementptr inbounds float, ptr %a, i64 1
  %x01 = load float, ptr %p01
  %s01 = fadd float %s00, %x01
  %p02 = getelementptr inbounds float, ptr %a, i64 2
  %x02 = load float, ptr %p02
  %s02 = fadd float %s01, %x02
  %p03 = getelementptr inbounds float, ptr %a, i64 3
  %x03 = load float, ptr %p03
  %s03 = fadd float %s02, %x03
  %p10 = getelementptr inbounds float, ptr %a, i64 8
  %x10 = load float, ptr %p10
  %s10 = fadd float %start, %x10
  %p11 = getelementptr inbounds float, ptr %a, i64 9
  %x11 = load float, ptr %p11
  %s11 = fadd float %s10, %x11
  %p12 = getelementptr inbounds float, ptr %a, i64 10
  %x12 = load float, ptr %p12
  %s12 = fadd float %s11, %x12
  %p13 = getelementptr inbounds float, ptr %a, i64 11
  %x13 = load float, ptr %p13
  %s13 = fadd float %s12, %x13
  %t1 = fadd float %s03, %s13
  %p20 = getelementptr inbounds float, ptr %a, i64 16
  %x20 = load float, ptr %p20
  %s20 = fadd float %start, %x20
  %p21 = getelementptr inbounds float, ptr %a, i64 17
  %x21 = load float, ptr %p21
  %s21 = fadd float %s20, %x21
  %p22 = getelementptr inbounds float, ptr %a, i64 18
  %x22 = load float, ptr %p22
  %s22 = fadd float %s21, %x22
  %p23 = getelementptr inbounds float, ptr %a, i64 19
  %x23 = load float, ptr %p23
  %s23 = fadd float %s22, %x23
  %t2 = fadd float %t1, %s23
  %p30 = getelementptr inbounds float, ptr %a, i64 24
  %x30 = load float, ptr %p30
  %s30 = fadd float %start, %x30
  %p31 = getelementptr inbounds float, ptr %a, i64 25
  %x31 = load float, ptr %p31
  %s31 = fadd float %s30, %x31
  %p32 = getelementptr inbounds float, ptr %a, i64 26
  %x32 = load float, ptr %p32
  %s32 = fadd float %s31, %x32
  %p33 = getelementptr inbounds float, ptr %a, i64 27
  %x33 = load float, ptr %p33
  %s33 = fadd float %s32, %x33
  %t3 = fadd float %t2, %s33
  ret float %t3
}
; -----
; passes: slp-vectorizer
; Tests that are joined. A later one may be poison where an earlier one decides.
; Only with nothing between the comparison and the join does the code generator test whole registers.
; CHECK: freeze <8 x i32>
; CHECK: icmp eq <8 x i32>
; CHECK-NEXT: llvm.vector.reduce.or
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i1 @contains(ptr %p, i32 %key) {
  %at0 = getelementptr i32, ptr %p, i64 0
  %x0 = load i32, ptr %at0
  %is0 = icmp eq i32 %x0, %key
  %at1 = getelementptr i32, ptr %p, i64 1
  %x1 = load i32, ptr %at1
  %is1 = icmp eq i32 %x1, %key
  %any1 = select i1 %is0, i1 true, i1 %is1
  %at2 = getelementptr i32, ptr %p, i64 2
  %x2 = load i32, ptr %at2
  %is2 = icmp eq i32 %x2, %key
  %any2 = select i1 %any1, i1 true, i1 %is2
  %at3 = getelementptr i32, ptr %p, i64 3
  %x3 = load i32, ptr %at3
  %is3 = icmp eq i32 %x3, %key
  %any3 = select i1 %any2, i1 true, i1 %is3
  %at4 = getelementptr i32, ptr %p, i64 4
  %x4 = load i32, ptr %at4
  %is4 = icmp eq i32 %x4, %key
  %any4 = select i1 %any3, i1 true, i1 %is4
  %at5 = getelementptr i32, ptr %p, i64 5
  %x5 = load i32, ptr %at5
  %is5 = icmp eq i32 %x5, %key
  %any5 = select i1 %any4, i1 true, i1 %is5
  %at6 = getelementptr i32, ptr %p, i64 6
  %x6 = load i32, ptr %at6
  %is6 = icmp eq i32 %x6, %key
  %any6 = select i1 %any5, i1 true, i1 %is6
  %at7 = getelementptr i32, ptr %p, i64 7
  %x7 = load i32, ptr %at7
  %is7 = icmp eq i32 %x7, %key
  %any7 = select i1 %any6, i1 true, i1 %is7
  ret i1 %any7
}
; -----
; passes: slp-vectorizer
; The next round waits for one quotient, which should not wait for the other.
; CHECK-NOT: x float>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr noalias %p, ptr noalias %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %level = phi float [ 0.0, %entry ], [ %new, %loop ]
  %at = getelementptr inbounds float, ptr %p, i64 %i
  %x = load float, ptr %at
  %gap = fsub float %x, %level
  %other = fadd float %x, %gap
  %first = fdiv float %gap, 3.0
  %second = fdiv float %other, 7.0
  %new = fadd float %level, %first
  store float %second, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: slp-vectorizer
; The area in which two boxes overlap.
; CHECK: @llvm.smin.v2i32
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(ptr %a, ptr %b) "target-cpu"="haswell" {
  %at_a_low0 = getelementptr i32, ptr %a, i64 0
  %a_low0 = load i32, ptr %at_a_low0
  %at_a_size0 = getelementptr i32, ptr %a, i64 2
  %a_size0 = load i32, ptr %at_a_size0
  %a_high0 = add i32 %a_low0, %a_size0
  %at_b_low0 = getelementptr i32, ptr %b, i64 0
  %b_low0 = load i32, ptr %at_b_low0
  %at_b_size0 = getelementptr i32, ptr %b, i64 2
  %b_size0 = load i32, ptr %at_b_size0
  %b_high0 = add i32 %b_low0, %b_size0
  %high0 = call i32 @llvm.smin.i32(i32 %a_high0, i32 %b_high0)
  %low0 = call i32 @llvm.smax.i32(i32 %a_low0, i32 %b_low0)
  %gap0 = sub i32 %high0, %low0
  %side0 = call i32 @llvm.smax.i32(i32 %gap0, i32 0)
  %at_a_low1 = getelementptr i32, ptr %a, i64 1
  %a_low1 = load i32, ptr %at_a_low1
  %at_a_size1 = getelementptr i32, ptr %a, i64 3
  %a_size1 = load i32, ptr %at_a_size1
  %a_high1 = add i32 %a_low1, %a_size1
  %at_b_low1 = getelementptr i32, ptr %b, i64 1
  %b_low1 = load i32, ptr %at_b_low1
  %at_b_size1 = getelementptr i32, ptr %b, i64 3
  %b_size1 = load i32, ptr %at_b_size1
  %b_high1 = add i32 %b_low1, %b_size1
  %high1 = call i32 @llvm.smin.i32(i32 %a_high1, i32 %b_high1)
  %low1 = call i32 @llvm.smax.i32(i32 %a_low1, i32 %b_low1)
  %gap1 = sub i32 %high1, %low1
  %side1 = call i32 @llvm.smax.i32(i32 %gap1, i32 0)
  %area = mul i32 %side0, %side1
  ret i32 %area
}
