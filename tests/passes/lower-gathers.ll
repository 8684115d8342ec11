; passes: lower-gathers
; The lanes share a base, and have 32-bit indices.
; CHECK: mul <8 x i32> %index, splat (i32 3)
; CHECK: getelementptr i32, ptr %p, <8 x i32>
; CHECK: gather
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <8 x float> @f(ptr %p, <8 x i32> %index, <8 x i1> %mask) "lanewright-mask-bits"="32" "lanewright-addressing"="32" "target-features"="+avx2" {
  %at = getelementptr [3 x float], ptr %p, <8 x i32> %index
  %x = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> splat (i1 true), <8 x float> poison)
  ret <8 x float> %x
}
; -----
; An unsigned index counts from the middle of its range.
; CHECK: xor <8 x i32> %index, splat (i32 -2147483648)
; CHECK: ptr %p, i64 8589934592
; CHECK: gather
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <8 x float> @f(ptr %p, <8 x i32> %index, <8 x i1> %mask) "lanewright-mask-bits"="32" "lanewright-addressing"="32" "target-features"="+avx2" {
  %wide = zext <8 x i32> %index to <8 x i64>
  %at = getelementptr float, ptr %p, <8 x i64> %wide
  %x = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> splat (i1 true), <8 x float> poison)
  ret <8 x float> %x
}
; -----
; An index that the program made 64 bits wide is not cut.
; CHECK-NOT: mul <8 x i32>
; CHECK: [12 x i8]
; CHECK: gather
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <8 x float> @f(ptr %p, <8 x i32> %index, <8 x i1> %mask) "lanewright-mask-bits"="32" "lanewright-addressing"="32" "target-features"="+avx2" {
  %wide = sext <8 x i32> %index to <8 x i64>
  %at = getelementptr [3 x float], ptr %p, <8 x i64> %wide
  %x = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> splat (i1 true), <8 x float> poison)
  ret <8 x float> %x
}
; -----
; The CPU has no gather.
; CHECK: load float
; CHECK-NOT: = call <8 x float> @llvm.masked.gather
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <8 x float> @f(ptr %p, <8 x i32> %index, <8 x i1> %mask) "lanewright-mask-bits"="32" "lanewright-addressing"="32" {
  %at = getelementptr float, ptr %p, <8 x i32> %index
  %x = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> %mask, <8 x float> poison)
  ret <8 x float> %x
}
; -----
; A small table is permuted.
; CHECK: lanewright.permute
; CHECK-NOT: = call <8 x float> @llvm.masked.gather
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
@table = global [8 x float] zeroinitializer
define <8 x float> @f(ptr %p, <8 x i32> %index, <8 x i1> %mask) "lanewright-mask-bits"="32" "lanewright-addressing"="32" "target-features"="+avx2" {
  %at = getelementptr float, ptr @table, <8 x i32> %index
  %x = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> splat (i1 true), <8 x float> poison)
  ret <8 x float> %x
}
; -----
; passes: index-gathers
; CHECK: getelementptr i32, ptr %p, <8 x i32>
; CHECK: gather
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <8 x float> @f(ptr %p, <8 x i32> %index, <8 x i1> %mask) "lanewright-mask-bits"="32" "lanewright-addressing"="32" {
  %at = getelementptr [3 x float], ptr %p, <8 x i32> %index
  %x = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> splat (i1 true), <8 x float> poison)
  ret <8 x float> %x
}
; -----
; The lanes have pointers of their own.
; passes: index-gathers
; CHECK-NOT: getelementptr
; CHECK: gather
define <8 x float> @f(<8 x ptr> %at) "lanewright-mask-bits"="32" "lanewright-addressing"="32" {
  %x = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> splat (i1 true), <8 x float> poison)
  ret <8 x float> %x
}
; -----
; An index that may come from NaN is scaled in 32 bits, so that the least integer names the first element.
; CHECK: mul <8 x i32> %index, splat (i32 8)
; CHECK: getelementptr i8, ptr %table
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <8 x i64> @f(ptr %table, <8 x float> %level) "lanewright-mask-bits"="32" "lanewright-addressing"="32" "target-features"="+avx2" {
  %index = fptosi <8 x float> %level to <8 x i32>
  %p = getelementptr i64, ptr %table, <8 x i32> %index
  %x = call <8 x i64> @llvm.masked.gather.v8i64.v8p0(<8 x ptr> align 8 %p, <8 x i1> splat (i1 true), <8 x i64> poison)
  ret <8 x i64> %x
}
; -----
; passes: lower-gathers
; One lane is on, so there is one store.
; CHECK: store float
; CHECK-NOT: store float
; CHECK-NOT: call void @llvm.masked.scatter
define void @f(<8 x ptr> %at, <8 x float> %x, i32 %lane) "lanewright-mask-bits"="32" {
  %all.one = insertelement <8 x i32> poison, i32 %lane, i64 0
  %all = shufflevector <8 x i32> %all.one, <8 x i32> poison, <8 x i32> zeroinitializer
  %mask = icmp eq <8 x i32> %all, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  call void @llvm.masked.scatter.v8f32.v8p0(<8 x float> %x, <8 x ptr> align 4 %at, <8 x i1> %mask)
  ret void
}
; -----
; passes: lower-gathers,dce
; What goes from a gather straight to a scalar scatter never enters a vector.
; CHECK-NOT: masked.gather
; CHECK-NOT: insertelement <8 x float>
; CHECK: store float
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %from, ptr %to, <8 x i32> %i, <8 x i32> %j) "lanewright-mask-bits"="32" "lanewright-addressing"="32" "target-features"="+avx2" {
  %p = getelementptr float, ptr %from, <8 x i32> %i
  %q = getelementptr float, ptr %to, <8 x i32> %j
  %x = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %p, <8 x i1> splat (i1 true), <8 x float> poison)
  call void @llvm.masked.scatter.v8f32.v8p0(<8 x float> %x, <8 x ptr> align 4 %q, <8 x i1> splat (i1 true))
  ret void
}
