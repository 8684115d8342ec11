; passes: blend-stack-stores
; CHECK: select <8 x i1>
; CHECK-NOT: call void @llvm.masked.store
declare void @use(ptr)
define void @f(ptr %p, <8 x float> %x, <8 x i1> %mask) "lanewright-mask-bits"="32" {
  %slot = alloca <8 x float>
  call void @llvm.masked.store.v8f32.p0(<8 x float> %x, ptr align 4 %slot, <8 x i1> %mask)
  call void @use(ptr %slot)
  ret void
}
; -----
; Other lanes of this memory may belong to another task.
; CHECK: masked.store
define void @f(ptr %p, <8 x float> %x, <8 x i1> %mask) "lanewright-mask-bits"="32" {
  call void @llvm.masked.store.v8f32.p0(<8 x float> %x, ptr align 4 %p, <8 x i1> %mask)
  ret void
}
; -----
; Every caller passes a varying variable.
; passes: stack-arguments,blend-stack-stores
; CHECK: "lanewright-stack"
; CHECK-NOT: call void @llvm.masked.store
define internal void @f(ptr %p, <8 x float> %x, <8 x i1> %mask) "lanewright-mask-bits"="32" {
  call void @llvm.masked.store.v8f32.p0(<8 x float> %x, ptr align 4 %p, <8 x i1> %mask)
  ret void
}
declare void @use(ptr)
define void @g(<8 x float> %x, <8 x i1> %mask) "lanewright-mask-bits"="32" {
  %slot = alloca <8 x float>
  call void @f(ptr %slot, <8 x float> %x, <8 x i1> %mask)
  call void @use(ptr %slot)
  ret void
}
; -----
; This one does not.
; passes: stack-arguments,blend-stack-stores
; CHECK-NOT: "lanewright-stack"
; CHECK: masked.store
define internal void @f(ptr %p, <8 x float> %x, <8 x i1> %mask) "lanewright-mask-bits"="32" {
  call void @llvm.masked.store.v8f32.p0(<8 x float> %x, ptr align 4 %p, <8 x i1> %mask)
  ret void
}
define void @g(ptr %p, <8 x float> %x, <8 x i1> %mask) "lanewright-mask-bits"="32" {
  call void @f(ptr %p, <8 x float> %x, <8 x i1> %mask)
  ret void
}
; -----
; passes: blend-stack-stores
; A load has shown that the element is there.
; CHECK-NOT: call void @llvm.masked.store
declare void @use(ptr)
define void @f(i64 %i, <8 x float> %x, <8 x i1> %mask) "lanewright-mask-bits"="32" {
  %array = alloca [4 x <8 x float>]
  call void @use(ptr %array)
  %at = getelementptr <8 x float>, ptr %array, i64 %i
  %old = load <8 x float>, ptr %at
  %new = fadd <8 x float> %old, %x
  call void @llvm.masked.store.v8f32.p0(<8 x float> %new, ptr align 4 %at, <8 x i1> %mask)
  call void @use(ptr %array)
  ret void
}
