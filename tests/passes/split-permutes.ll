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
; -----
; A rotation takes one permutation for each register.
; CHECK: select
; CHECK: call <8 x float> @lanewright.permute
; CHECK: call <8 x float> @lanewright.permute
; CHECK-NOT: call <8 x float>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <16 x float> @f(<16 x float> %v, i32 %k) "lanewright-mask-bits"="32" "target-features"="+avx2" {
  %one = insertelement <16 x i32> poison, i32 %k, i64 0
  %all = shufflevector <16 x i32> %one, <16 x i32> poison, <16 x i32> zeroinitializer
  %i = add <16 x i32> %all, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %x = call <16 x float> @lanewright.permute.v16f32(<16 x float> %v, <16 x i32> %i)
  ret <16 x float> %x
}
declare <16 x float> @lanewright.permute.v16f32(<16 x float>, <16 x i32>)
; -----
; CHECK: store <8 x float>
; CHECK: load <8 x float>
; CHECK: call <8 x float> @lanewright.permute
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <32 x float> @f(<32 x float> %v, i32 %k) "lanewright-mask-bits"="32" "target-features"="+avx2" {
  %one = insertelement <32 x i32> poison, i32 %k, i64 0
  %all = shufflevector <32 x i32> %one, <32 x i32> poison, <32 x i32> zeroinitializer
  %i = add <32 x i32> %all, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %x = call <32 x float> @lanewright.permute.v32f32(<32 x float> %v, <32 x i32> %i)
  ret <32 x float> %x
}
declare <32 x float> @lanewright.permute.v32f32(<32 x float>, <32 x i32>)
