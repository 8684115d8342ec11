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
; -----
; passes: test-adjacent,transpose-gathers
; Away from the edge, each lane reads two neighbours.
; CHECK: load <2 x float>
; CHECK: gather
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <8 x float> @f(ptr %p, <8 x i32> %x) "lanewright-mask-bits"="32" "lanewright-addressing"="32" {
  %next = add <8 x i32> %x, splat (i32 1)
  %clamped = call <8 x i32> @llvm.smin.v8i32(<8 x i32> %next, <8 x i32> splat (i32 255))
  %left = getelementptr float, ptr %p, <8 x i32> %x
  %a = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %left, <8 x i1> splat (i1 true), <8 x float> poison)
  %right = getelementptr float, ptr %p, <8 x i32> %clamped
  %b = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %right, <8 x i1> splat (i1 true), <8 x float> poison)
  %sum = fadd <8 x float> %a, %b
  ret <8 x float> %sum
}
; -----
; In a short table some lane is always at the edge.
; CHECK-NOT: load <2 x float>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <8 x float> @f(ptr %p, <8 x i32> %x) "lanewright-mask-bits"="32" "lanewright-addressing"="32" {
  %next = add <8 x i32> %x, splat (i32 1)
  %clamped = call <8 x i32> @llvm.smin.v8i32(<8 x i32> %next, <8 x i32> splat (i32 7))
  %left = getelementptr float, ptr %p, <8 x i32> %x
  %a = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %left, <8 x i1> splat (i1 true), <8 x float> poison)
  %right = getelementptr float, ptr %p, <8 x i32> %clamped
  %b = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %right, <8 x i1> splat (i1 true), <8 x float> poison)
  %sum = fadd <8 x float> %a, %b
  ret <8 x float> %sum
}
