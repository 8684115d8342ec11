; passes: extract-from-memory
; CHECK: store <8 x float> %v
; CHECK: loop:
; CHECK: load float
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(<8 x float> %v, ptr %p, i32 %n) "lanewright-mask-bits"="32" "target-features"="+avx2" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = extractelement <8 x float> %v, i32 %i
  store volatile float %x, ptr %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; The lane is read before the store that may change it.
; CHECK: getelementptr i8, ptr %p, i64 12
; CHECK-NEXT: load float
; CHECK: store float
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <4 x float> @f(ptr %p, ptr %q) "lanewright-mask-bits"="32" "target-features"="+avx2" {
  %v = load <4 x float>, ptr %p
  store float 0.0, ptr %q
  %last = shufflevector <4 x float> %v, <4 x float> poison, <4 x i32> splat (i32 3)
  ret <4 x float> %last
}
; -----
; The vector is needed too, and its lane is still loaded.
; CHECK: load float
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <8 x float> @f(ptr %p) "lanewright-mask-bits"="32" "target-features"="+avx2" {
  %v = load <8 x float>, ptr %p
  %third = shufflevector <8 x float> %v, <8 x float> poison, <8 x i32> splat (i32 2)
  %product = fmul <8 x float> %v, %third
  ret <8 x float> %product
}
; -----
; passes: extract-from-memory
; CHECK: load <4 x float>
; CHECK: load <4 x float>
; CHECK-NOT: shufflevector
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <4 x float> @f(ptr %p) "lanewright-mask-bits"="32" "target-features"="+avx2" {
  %v = load <8 x float>, ptr %p
  %low = shufflevector <8 x float> %v, <8 x float> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %high = shufflevector <8 x float> %v, <8 x float> poison, <4 x i32> <i32 4, i32 5, i32 6, i32 7>
  %sum = fadd <4 x float> %low, %high
  ret <4 x float> %sum
}
