; passes: merge-masked-stores
; CHECK-NOT: call void @llvm.masked.store
; CHECK: join:
; CHECK: store <8 x i32>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, <8 x i1> %c, <8 x i32> %a, <8 x i32> %b) "lanewright-mask-bits"="32" "target-features"="+avx2" {
entry:
  call void @llvm.masked.store(<8 x i32> %a, ptr align 4 %p, <8 x i1> %c)
  %else = xor <8 x i1> %c, splat (i1 true)
  %any = call i1 @llvm.vector.reduce.or(<8 x i1> %else)
  br i1 %any, label %arm, label %join
arm:
  %x = mul <8 x i32> %b, %b
  call void @llvm.masked.store(<8 x i32> %x, ptr align 4 %p, <8 x i1> %else)
  br label %join
join:
  ret void
}
; -----
; The second arm reads what the first has stored.
; CHECK: call void @llvm.masked.store
; CHECK: arm:
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, <8 x i1> %c, <8 x i32> %a, <8 x i32> %b) "lanewright-mask-bits"="32" "target-features"="+avx2" {
entry:
  call void @llvm.masked.store(<8 x i32> %a, ptr align 4 %p, <8 x i1> %c)
  %else = xor <8 x i1> %c, splat (i1 true)
  %any = call i1 @llvm.vector.reduce.or(<8 x i1> %else)
  br i1 %any, label %arm, label %join
arm:
  %x = load <8 x i32>, ptr %p
  call void @llvm.masked.store(<8 x i32> %x, ptr align 4 %p, <8 x i1> %else)
  br label %join
join:
  ret void
}
