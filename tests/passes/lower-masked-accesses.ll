; passes: lower-masked-accesses
; CHECK: llvm.cttz
; CHECK-NOT: call void @llvm.masked.store
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, <8 x float> %x, <8 x i1> %mask) "lanewright-mask-bits"="32" {
  call void @llvm.masked.store.v8f32.p0(<8 x float> %x, ptr align 4 %p, <8 x i1> %mask)
  ret void
}
; -----
; AVX has the instruction.
; CHECK: masked.store
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, <8 x float> %x, <8 x i1> %mask) "lanewright-mask-bits"="32" "target-features"="+avx2" {
  call void @llvm.masked.store.v8f32.p0(<8 x float> %x, ptr align 4 %p, <8 x i1> %mask)
  ret void
}
