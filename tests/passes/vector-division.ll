; passes: vector-division
; CHECK: fdiv <8 x double>
; CHECK-NOT: sdiv
define <8 x i32> @f(<8 x i32> %a, <8 x i32> %b) "lanewright-mask-bits"="32" {
  %x = sdiv <8 x i32> %a, %b
  ret <8 x i32> %x
}
; -----
; A divisor that is fixed in a loop becomes a multiplication.
; CHECK: loop:
; CHECK: mul <4 x i64>
; CHECK-NOT: div
define void @f(ptr %p, i64 %n, i32 %k) "lanewright-mask-bits"="32" {
entry:
  %all.one = insertelement <8 x i32> poison, i32 %k, i64 0
  %all = shufflevector <8 x i32> %all.one, <8 x i32> poison, <8 x i32> zeroinitializer
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %a = load <8 x i32>, ptr %p
  %x = sdiv <8 x i32> %a, %all
  store <8 x i32> %x, ptr %p
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; No float holds 64 bits.
; CHECK: sdiv <8 x i64>
define <8 x i64> @f(<8 x i64> %a, <8 x i64> %b) "lanewright-mask-bits"="32" {
  %x = sdiv <8 x i64> %a, %b
  ret <8 x i64> %x
}
; -----
; A small dividend takes one product, which the quotient and the remainder share.
; CHECK: mul <8 x i32> %x
; CHECK-NEXT: lshr <8 x i32>
; CHECK-NOT: lshr
; CHECK-NOT: urem
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <8 x i32> @f(<8 x i8> %bytes) "lanewright-mask-bits"="32" "target-features"="+avx2" {
  %x = zext <8 x i8> %bytes to <8 x i32>
  %quotient = udiv <8 x i32> %x, splat (i32 7)
  %remainder = urem <8 x i32> %x, splat (i32 7)
  %both = xor <8 x i32> %quotient, %remainder
  ret <8 x i32> %both
}
