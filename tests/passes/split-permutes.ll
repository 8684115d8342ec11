; passes: split-permutes
; CHECK: call <8 x float> @lanewright.permute
; CHECK: select
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <16 x float> @f(<16 x float> %v, <16 x i32> %i) "lanewright-mask-bits"="32" "target-features"="+avx2" {
  %x = call <16 x float> @lanewright.permute.v16f32(<16 x float> %v, <16 x i32> %i)
  ret <16 x float> %x
}
declare <16 x float> @lanewright.permute.v16f32(<16 x float>, <16 x i32>)
; -----
; CHECK: call <16 x i8> @lanewright.permute
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <8 x i16> @f(<8 x i16> %v, <8 x i32> %i) "lanewright-mask-bits"="32" "target-features"="+avx2" {
  %x = call <8 x i16> @lanewright.permute.v8i16(<8 x i16> %v, <8 x i32> %i)
  ret <8 x i16> %x
}
declare <8 x i16> @lanewright.permute.v8i16(<8 x i16>, <8 x i32>)
; -----
; It is one instruction already.
; CHECK-NOT: shufflevector
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <8 x float> @f(<8 x float> %v, <8 x i32> %i) "lanewright-mask-bits"="32" "target-features"="+avx2" {
  %x = call <8 x float> @lanewright.permute.v8f32(<8 x float> %v, <8 x i32> %i)
  ret <8 x float> %x
}
declare <8 x float> @lanewright.permute.v8f32(<8 x float>, <8 x i32>)
