; passes: choose-vectors
; The array has only three.
; CHECK: load <8 x i32>
; CHECK: load <8 x i32>
; CHECK: load <8 x i32>
; CHECK-NOT: = call
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <8 x i32> @f(<8 x i32> %any) "lanewright-mask-bits"="32" "target-features"="+avx2" {
  %p = alloca [3 x <8 x i32>]
  %index = and <8 x i32> %any, splat (i32 255)
  %row = getelementptr <8 x i32>, ptr %p, <8 x i32> %index
  %at = getelementptr i32, <8 x ptr> %row, <8 x i64> <i64 0, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7>
  %x = call <8 x i32> @llvm.masked.gather(<8 x ptr> align 4 %at, <8 x i1> splat (i1 true), <8 x i32> poison)
  ret <8 x i32> %x
}
; -----
; Not all four need exist.
; CHECK: masked.load
; CHECK-NOT: = call <8 x i32> @llvm.masked.gather
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <8 x i32> @f(ptr %p, <8 x i32> %any) "lanewright-mask-bits"="32" "target-features"="+avx2" {
  %index = and <8 x i32> %any, splat (i32 3)
  %row = getelementptr <8 x i32>, ptr %p, <8 x i32> %index
  %at = getelementptr i32, <8 x ptr> %row, <8 x i64> <i64 0, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7>
  %x = call <8 x i32> @llvm.masked.gather(<8 x ptr> align 4 %at, <8 x i1> splat (i1 true), <8 x i32> poison)
  ret <8 x i32> %x
}
; -----
; CHECK: = call <8 x i32> @llvm.masked.gather
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <8 x i32> @f(ptr %p, <8 x i32> %any) "lanewright-mask-bits"="32" "target-features"="+avx2" {
  %index = and <8 x i32> %any, splat (i32 15)
  %row = getelementptr <8 x i32>, ptr %p, <8 x i32> %index
  %at = getelementptr i32, <8 x ptr> %row, <8 x i64> <i64 0, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7>
  %x = call <8 x i32> @llvm.masked.gather(<8 x ptr> align 4 %at, <8 x i1> splat (i1 true), <8 x i32> poison)
  ret <8 x i32> %x
}
