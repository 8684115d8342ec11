; passes: test-adjacent
; A clamped index counts up, away from the edge.
; CHECK: icmp ne <8 x i32>
; CHECK: load <8 x float>
; CHECK: gather
define <8 x float> @f(ptr %p, i32 %k) "lanewright-mask-bits"="32" "lanewright-addressing"="32" {
  %first.one = insertelement <8 x i32> poison, i32 %k, i64 0
  %first = shufflevector <8 x i32> %first.one, <8 x i32> poison, <8 x i32> zeroinitializer
  %index = add nsw <8 x i32> %first, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %clamped = call <8 x i32> @llvm.smax.v8i32(<8 x i32> %index, <8 x i32> zeroinitializer)
  %at = getelementptr float, ptr %p, <8 x i32> %clamped
  %x = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> splat (i1 true), <8 x float> poison)
  ret <8 x float> %x
}
; -----
; So does one that may wrap. Only active lanes are compared.
; CHECK: select <8 x i1> %mask
; CHECK: masked.store
; CHECK: masked.scatter
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, i32 %k, <8 x float> %x, <8 x i1> %mask) "lanewright-mask-bits"="32" "lanewright-addressing"="32" {
  %first.one = insertelement <8 x i32> poison, i32 %k, i64 0
  %first = shufflevector <8 x i32> %first.one, <8 x i32> poison, <8 x i32> zeroinitializer
  %index = add <8 x i32> %first, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %wide = zext <8 x i32> %index to <8 x i64>
  %at = getelementptr float, ptr %p, <8 x i64> %wide
  call void @llvm.masked.scatter.v8f32.v8p0(<8 x float> %x, <8 x ptr> align 4 %at, <8 x i1> %mask)
  ret void
}
; -----
; Nothing suggests that these lanes are adjacent.
; CHECK-NOT: icmp
; CHECK: gather
define <8 x float> @f(ptr %p, <8 x i32> %index, <8 x i1> %mask) "lanewright-mask-bits"="32" "lanewright-addressing"="32" {
  %at = getelementptr float, ptr %p, <8 x i32> %index
  %x = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> splat (i1 true), <8 x float> poison)
  ret <8 x float> %x
}
; -----
; A setting chooses between clamping and wrapping.
; CHECK: load <8 x float>
define <8 x float> @f(ptr %p, i32 %k, i1 %wraps) "lanewright-mask-bits"="32" "lanewright-addressing"="32" {
  %first.one = insertelement <8 x i32> poison, i32 %k, i64 0
  %first = shufflevector <8 x i32> %first.one, <8 x i32> poison, <8 x i32> zeroinitializer
  %index = add nsw <8 x i32> %first, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %clamped = call <8 x i32> @llvm.smax.v8i32(<8 x i32> %index, <8 x i32> zeroinitializer)
  %wrapped = and <8 x i32> %index, splat (i32 1023)
  %chosen = select i1 %wraps, <8 x i32> %wrapped, <8 x i32> %clamped
  %at = getelementptr float, ptr %p, <8 x i32> %chosen
  %x = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> splat (i1 true), <8 x float> poison)
  ret <8 x float> %x
}
