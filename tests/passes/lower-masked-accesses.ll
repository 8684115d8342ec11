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
; -----
; A load that stays in its page cannot fault.
; CHECK: 4095
; CHECK: load volatile <8 x i16>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <8 x i16> @f(ptr %p, <8 x i1> %mask) "lanewright-mask-bits"="32" {
  %x = call <8 x i16> @llvm.masked.load.v8i16.p0(ptr align 2 %p, <8 x i1> %mask, <8 x i16> poison)
  ret <8 x i16> %x
}
; -----
; Memory may be guarded more finely than by pages.
; CHECK-NOT: volatile
target triple = "aarch64-unknown-linux-gnu"
define <8 x i16> @f(ptr %p, <8 x i1> %mask) "lanewright-mask-bits"="32" {
  %x = call <8 x i16> @llvm.masked.load.v8i16.p0(ptr align 2 %p, <8 x i1> %mask, <8 x i16> poison)
  ret <8 x i16> %x
}
; -----
; A mask that only bounds an index is nearly always full.
; CHECK: store <8 x float> %x, ptr %p
; CHECK: masked.store
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, <8 x float> %x, i32 %k, i32 %n) "lanewright-mask-bits"="32" "target-features"="+avx2" {
  %first.one = insertelement <8 x i32> poison, i32 %k, i64 0
  %first = shufflevector <8 x i32> %first.one, <8 x i32> poison, <8 x i32> zeroinitializer
  %index = add nsw <8 x i32> %first, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %count.one = insertelement <8 x i32> poison, i32 %n, i64 0
  %count = shufflevector <8 x i32> %count.one, <8 x i32> poison, <8 x i32> zeroinitializer
  %mask = icmp slt <8 x i32> %index, %count
  call void @llvm.masked.store.v8f32.p0(<8 x float> %x, ptr align 4 %p, <8 x i1> %mask)
  ret void
}
