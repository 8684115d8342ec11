; passes: test-strides,contiguous-accesses,strided-accesses
; The likely stride is the size of the record.
; CHECK: icmp eq i64 %stride, 8
; CHECK: load <16 x i32>
; CHECK: gather
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <8 x i32> @f(ptr %p, i64 %stride) "lanewright-mask-bits"="32" "target-features"="+avx2" {
  %s.one = insertelement <8 x i64> poison, i64 %stride, i64 0
  %s = shufflevector <8 x i64> %s.one, <8 x i64> poison, <8 x i32> zeroinitializer
  %o = mul <8 x i64> %s, <i64 0, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7>
  %at = getelementptr i8, ptr %p, <8 x i64> %o
  %other = getelementptr i8, <8 x ptr> %at, i32 4
  %a = call <8 x i32> @llvm.masked.gather(<8 x ptr> align 1 %at, <8 x i1> splat (i1 true), <8 x i32> poison)
  %b = call <8 x i32> @llvm.masked.gather(<8 x ptr> align 1 %other, <8 x i1> splat (i1 true), <8 x i32> poison)
  %x = add <8 x i32> %a, %b
  ret <8 x i32> %x
}
; -----
; An unsigned index likely does not wrap.
; CHECK: br i1
; CHECK: load <8 x i32>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <8 x i32> @f(ptr %p, i32 %first) "lanewright-mask-bits"="32" "target-features"="+avx2" {
  %s.one = insertelement <8 x i32> poison, i32 %first, i64 0
  %s = shufflevector <8 x i32> %s.one, <8 x i32> poison, <8 x i32> zeroinitializer
  %i = add <8 x i32> %s, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %o = zext <8 x i32> %i to <8 x i64>
  %at = getelementptr i32, ptr %p, <8 x i64> %o
  %other = getelementptr i8, <8 x ptr> %at, i32 4000
  %a = call <8 x i32> @llvm.masked.gather(<8 x ptr> align 1 %at, <8 x i1> splat (i1 true), <8 x i32> poison)
  %b = call <8 x i32> @llvm.masked.gather(<8 x ptr> align 1 %other, <8 x i1> splat (i1 true), <8 x i32> poison)
  %x = add <8 x i32> %a, %b
  ret <8 x i32> %x
}
; -----
; No test on scalars says where these are.
; CHECK-NOT: br i1
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <8 x i32> @f(ptr %p, <8 x i32> %index) "lanewright-mask-bits"="32" "target-features"="+avx2" {
  %at = getelementptr [8 x i8], ptr %p, <8 x i32> %index
  %other = getelementptr i8, <8 x ptr> %at, i32 4
  %a = call <8 x i32> @llvm.masked.gather(<8 x ptr> align 1 %at, <8 x i1> splat (i1 true), <8 x i32> poison)
  %b = call <8 x i32> @llvm.masked.gather(<8 x ptr> align 1 %other, <8 x i1> splat (i1 true), <8 x i32> poison)
  %x = add <8 x i32> %a, %b
  ret <8 x i32> %x
}
