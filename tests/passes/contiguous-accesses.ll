; passes: contiguous-accesses
; The flag rules out a wrap between two lanes.
; CHECK: load <8 x float>
; CHECK-NOT: = call <8 x float> @llvm.masked.gather
define <8 x float> @f(ptr %p, i32 %k) "lanewright-mask-bits"="32" {
  %first.one = insertelement <8 x i32> poison, i32 %k, i64 0
  %first = shufflevector <8 x i32> %first.one, <8 x i32> poison, <8 x i32> zeroinitializer
  %index = add nsw <8 x i32> %first, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %at = getelementptr float, ptr %p, <8 x i32> %index
  %x = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> splat (i1 true), <8 x float> poison)
  ret <8 x float> %x
}
; -----
; So does the promise of 32-bit offsets.
; CHECK: load <8 x float>
; CHECK-NOT: = call <8 x float> @llvm.masked.gather
define <8 x float> @f(ptr %p, i32 %k) "lanewright-mask-bits"="32" "lanewright-addressing"="32" {
  %first.one = insertelement <8 x i32> poison, i32 %k, i64 0
  %first = shufflevector <8 x i32> %first.one, <8 x i32> poison, <8 x i32> zeroinitializer
  %index = add <8 x i32> %first, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %at = getelementptr float, ptr %p, <8 x i32> %index
  %x = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> splat (i1 true), <8 x float> poison)
  ret <8 x float> %x
}
; -----
; Nothing does.
; CHECK: gather
define <8 x float> @f(ptr %p, i32 %k) "lanewright-mask-bits"="32" {
  %first.one = insertelement <8 x i32> poison, i32 %k, i64 0
  %first = shufflevector <8 x i32> %first.one, <8 x i32> poison, <8 x i32> zeroinitializer
  %index = add <8 x i32> %first, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %at = getelementptr float, ptr %p, <8 x i32> %index
  %x = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> splat (i1 true), <8 x float> poison)
  ret <8 x float> %x
}
; -----
; The promise says nothing of an unsigned index.
; CHECK: gather
define <8 x float> @f(ptr %p, i32 %k) "lanewright-mask-bits"="32" "lanewright-addressing"="32" {
  %first.one = insertelement <8 x i32> poison, i32 %k, i64 0
  %first = shufflevector <8 x i32> %first.one, <8 x i32> poison, <8 x i32> zeroinitializer
  %index = add <8 x i32> %first, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %wide = zext <8 x i32> %index to <8 x i64>
  %at = getelementptr float, ptr %p, <8 x i64> %wide
  %x = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> splat (i1 true), <8 x float> poison)
  ret <8 x float> %x
}
; -----
; Code from other languages is left alone.
; CHECK: gather
define <8 x float> @f(ptr %p, i32 %k) {
  %first.one = insertelement <8 x i32> poison, i32 %k, i64 0
  %first = shufflevector <8 x i32> %first.one, <8 x i32> poison, <8 x i32> zeroinitializer
  %index = add nsw <8 x i32> %first, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %at = getelementptr float, ptr %p, <8 x i32> %index
  %x = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> splat (i1 true), <8 x float> poison)
  ret <8 x float> %x
}
