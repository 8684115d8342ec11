; passes: merge-narrow-accesses
; The first and the last byte of a word.
; CHECK: call <8 x i32> @llvm.masked.gather
; CHECK-NOT: call <8 x i8>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <8 x i8> @f(ptr %p, <8 x i32> %index) "lanewright-mask-bits"="32" "target-features"="+avx2" {
  %at = getelementptr [8 x i8], ptr %p, <8 x i32> %index
  %other = getelementptr i8, <8 x ptr> %at, i32 3
  %a = call <8 x i8> @llvm.masked.gather(<8 x ptr> align 1 %at, <8 x i1> splat (i1 true), <8 x i8> poison)
  %b = call <8 x i8> @llvm.masked.gather(<8 x ptr> align 1 %other, <8 x i1> splat (i1 true), <8 x i8> poison)
  %x = add <8 x i8> %a, %b
  ret <8 x i8> %x
}
; -----
; The fourth byte may not be there.
; CHECK-NOT: call <8 x i32>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <8 x i8> @f(ptr %p, <8 x i32> %index) "lanewright-mask-bits"="32" "target-features"="+avx2" {
  %at = getelementptr [8 x i8], ptr %p, <8 x i32> %index
  %other = getelementptr i8, <8 x ptr> %at, i32 2
  %a = call <8 x i8> @llvm.masked.gather(<8 x ptr> align 1 %at, <8 x i1> splat (i1 true), <8 x i8> poison)
  %b = call <8 x i8> @llvm.masked.gather(<8 x ptr> align 1 %other, <8 x i1> splat (i1 true), <8 x i8> poison)
  %x = add <8 x i8> %a, %b
  ret <8 x i8> %x
}
; -----
; CHECK: scatter.v8i32
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, <8 x i32> %index, <8 x i16> %a, <8 x i16> %b) "lanewright-mask-bits"="32" "target-features"="+avx2" {
  %at = getelementptr i32, ptr %p, <8 x i32> %index
  %other = getelementptr i8, <8 x ptr> %at, i32 2
  call void @llvm.masked.scatter(<8 x i16> %a, <8 x ptr> align 1 %at, <8 x i1> splat (i1 true))
  call void @llvm.masked.scatter(<8 x i16> %b, <8 x ptr> align 1 %other, <8 x i1> splat (i1 true))
  ret void
}
; -----
; One lane's second half may be another's first.
; CHECK-NOT: scatter.v8i32
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, <8 x i32> %index, <8 x i16> %a, <8 x i16> %b) "lanewright-mask-bits"="32" "target-features"="+avx2" {
  %at = getelementptr i16, ptr %p, <8 x i32> %index
  %other = getelementptr i8, <8 x ptr> %at, i32 2
  call void @llvm.masked.scatter(<8 x i16> %a, <8 x ptr> align 1 %at, <8 x i1> splat (i1 true))
  call void @llvm.masked.scatter(<8 x i16> %b, <8 x ptr> align 1 %other, <8 x i1> splat (i1 true))
  ret void
}
