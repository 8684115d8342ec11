; passes: infer-address-spaces
; CHECK: phi ptr addrspace(1)
; CHECK: store i32 0, ptr addrspace(1)
; CHECK: store volatile i32 1, ptr %
; CHECK: icmp eq ptr addrspace(1)
; CHECK: store i32 2, ptr %mixed
; CHECK-NEXT: store ptr %shared, ptr addrspace(3) %s
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @kernel(ptr %first, ptr %last, ptr addrspace(3) %s, i1 %c) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %first, %entry ], [ %next, %loop ]
  store i32 0, ptr %p
  store volatile i32 1, ptr %p
  %next = getelementptr i32, ptr %p, i64 1
  %ends = icmp eq ptr %next, %last
  br i1 %ends, label %done, label %loop
done:
  %shared = addrspacecast ptr addrspace(3) %s to ptr
  %mixed = select i1 %c, ptr %shared, ptr %first
  store i32 2, ptr %mixed
  store ptr %shared, ptr %shared
  ret void
}
; -----
; Only a kernel's arguments are global, and an assumption holds from where it stands.
; CHECK: store i8 0, ptr addrspace(1)
; CHECK: store i8 1, ptr %p
; CHECK: store i8 2, ptr addrspace(3)
target triple = "nvptx64-nvidia-cuda"
declare i1 @llvm.nvvm.isspacep.shared(ptr)
declare void @llvm.assume(i1)
define ptx_kernel void @kernel(ptr %p) {
  store i8 0, ptr %p
  ret void
}
define void @device(ptr %p) {
  store i8 1, ptr %p
  %is = call i1 @llvm.nvvm.isspacep.shared(ptr %p)
  call void @llvm.assume(i1 %is)
  store i8 2, ptr %p
  ret void
}
