; passes: transpose-gathers
; Two members of one record.
; CHECK: load <2 x float>
; CHECK-NOT: = call <8 x float> @llvm.masked.gather
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <8 x float> @f(ptr %p, <8 x i32> %index, <8 x i1> %mask) "lanewright-mask-bits"="32" "lanewright-addressing"="32" "target-features"="+avx2" {
  %at = getelementptr [8 x float], ptr %p, <8 x i32> %index
  %a = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> splat (i1 true), <8 x float> poison)
  %other = getelementptr float, <8 x ptr> %at, i32 1
  %b = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %other, <8 x i1> splat (i1 true), <8 x float> poison)
  %x = fadd <8 x float> %a, %b
  ret <8 x float> %x
}
; -----
; They are too far apart for one row.
; CHECK: gather
; CHECK: gather
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <8 x float> @f(ptr %p, <8 x i32> %index, <8 x i1> %mask) "lanewright-mask-bits"="32" "lanewright-addressing"="32" "target-features"="+avx2" {
  %at = getelementptr [8 x float], ptr %p, <8 x i32> %index
  %a = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> splat (i1 true), <8 x float> poison)
  %other = getelementptr float, <8 x ptr> %at, i32 4
  %b = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %other, <8 x i1> splat (i1 true), <8 x float> poison)
  %x = fadd <8 x float> %a, %b
  ret <8 x float> %x
}
; -----
; The store may change the second.
; CHECK: gather
; CHECK: store
; CHECK: gather
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <8 x float> @f(ptr %p, <8 x i32> %index, <8 x i1> %mask) "lanewright-mask-bits"="32" "lanewright-addressing"="32" "target-features"="+avx2" {
  %at = getelementptr [8 x float], ptr %p, <8 x i32> %index
  %a = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> splat (i1 true), <8 x float> poison)
  store float 0.0, ptr %p
  %other = getelementptr float, <8 x ptr> %at, i32 1
  %b = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %other, <8 x i1> splat (i1 true), <8 x float> poison)
  %x = fadd <8 x float> %a, %b
  ret <8 x float> %x
}
; -----
; Each lane has a pointer of its own.
; CHECK: load <2 x float>
; CHECK-NOT: = call <8 x i32> @llvm.masked.gather
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <8 x i32> @f(ptr %p, <8 x ptr> %at) "lanewright-mask-bits"="32" "target-features"="+avx2" {
  %other = getelementptr i8, <8 x ptr> %at, i32 4
  %a = call <8 x i32> @llvm.masked.gather(<8 x ptr> align 1 %at, <8 x i1> splat (i1 true), <8 x i32> poison)
  %b = call <8 x i32> @llvm.masked.gather(<8 x ptr> align 1 %other, <8 x i1> splat (i1 true), <8 x i32> poison)
  %x = add <8 x i32> %a, %b
  ret <8 x i32> %x
}
; -----
; CHECK: store <2 x float>
; CHECK-NOT: call void @llvm.masked.scatter
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, <8 x i32> %index, <8 x i32> %a, <8 x i32> %b) "lanewright-mask-bits"="32" "target-features"="+avx2" {
  %at = getelementptr [3 x i32], ptr %p, <8 x i32> %index
  %other = getelementptr i8, <8 x ptr> %at, i32 4
  call void @llvm.masked.scatter(<8 x i32> %a, <8 x ptr> align 1 %at, <8 x i1> splat (i1 true))
  call void @llvm.masked.scatter(<8 x i32> %b, <8 x ptr> align 1 %other, <8 x i1> splat (i1 true))
  ret void
}
; -----
; The rows of two lanes may overlap.
; CHECK-NOT: store <2 x float>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, <8 x i32> %index, <8 x i32> %a, <8 x i32> %b) "lanewright-mask-bits"="32" "target-features"="+avx2" {
  %at = getelementptr i32, ptr %p, <8 x i32> %index
  %other = getelementptr i8, <8 x ptr> %at, i32 4
  call void @llvm.masked.scatter(<8 x i32> %a, <8 x ptr> align 1 %at, <8 x i1> splat (i1 true))
  call void @llvm.masked.scatter(<8 x i32> %b, <8 x ptr> align 1 %other, <8 x i1> splat (i1 true))
  ret void
}
; -----
; Inactive lanes read zeros.
; CHECK: store <4 x i32> zeroinitializer
; CHECK: load <2 x float>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <8 x i32> @f(ptr %p, <8 x i32> %index, <8 x i1> %mask) "lanewright-mask-bits"="32" "target-features"="+avx2" {
  %at = getelementptr [8 x i8], ptr %p, <8 x i32> %index
  %other = getelementptr i8, <8 x ptr> %at, i32 4
  %a = call <8 x i32> @llvm.masked.gather(<8 x ptr> align 1 %at, <8 x i1> %mask, <8 x i32> poison)
  %b = call <8 x i32> @llvm.masked.gather(<8 x ptr> align 1 %other, <8 x i1> %mask, <8 x i32> poison)
  %x = add <8 x i32> %a, %b
  ret <8 x i32> %x
}
