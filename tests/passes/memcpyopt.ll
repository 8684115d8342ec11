; passes: memcpyopt
; CHECK: @moved
; CHECK-NOT: memcpy
; CHECK: @touch(ptr %old)
; CHECK-NEXT: @touch(ptr %old)
; CHECK: @both_live
; CHECK: call void @llvm.memcpy
declare void @touch(ptr captures(none))
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
define void @moved() {
  %old = alloca [32 x i8]
  %new = alloca [32 x i8]
  call void @touch(ptr %old)
  call void @llvm.memcpy.p0.p0.i64(ptr %new, ptr %old, i64 32, i1 false)
  call void @touch(ptr %new)
  ret void
}
define void @both_live() {
  %old = alloca [32 x i8]
  %new = alloca [32 x i8]
  call void @touch(ptr %old)
  call void @llvm.memcpy.p0.p0.i64(ptr %new, ptr %old, i64 32, i1 false)
  call void @touch(ptr %new)
  call void @touch(ptr %old)
  ret void
}
; -----
; CHECK: @fills_the_result
; CHECK: @make(ptr %out)
; CHECK-NEXT: ret void
; CHECK: @seen_after_unwinding
; CHECK: @make(ptr %temporary)
declare void @make(ptr captures(none))
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
define void @fills_the_result(ptr noalias writable dead_on_unwind dereferenceable(32) %out) {
  %temporary = alloca [32 x i8]
  call void @make(ptr %temporary)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %temporary, i64 32, i1 false)
  ret void
}
define void @seen_after_unwinding(ptr noalias writable dereferenceable(32) %out) {
  %temporary = alloca [32 x i8]
  call void @make(ptr %temporary)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %temporary, i64 32, i1 false)
  ret void
}
; -----
; CHECK-NOT: store
; CHECK: %p, i8 0, i64 24, i1 false)
; CHECK: @may_overlap
; CHECK-NEXT: @llvm.memmove
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
define void @grows_a_fill(ptr %p) {
  store i32 0, ptr %p
  %rest = getelementptr i8, ptr %p, i64 4
  call void @llvm.memset.p0.i64(ptr %rest, i8 0, i64 20, i1 false)
  ret void
}
define void @may_overlap(ptr %to, ptr %from) {
  %whole = load [9 x i32], ptr %from
  store [9 x i32] %whole, ptr %to
  ret void
}
; -----
; Streaming stores stay.
; CHECK-NOT: memset
define void @f(ptr %p) {
  %p0 = getelementptr i8, ptr %p, i64 0
  store i64 0, ptr %p0, !nontemporal !0
  %p1 = getelementptr i8, ptr %p, i64 8
  store i64 0, ptr %p1, !nontemporal !0
  %p2 = getelementptr i8, ptr %p, i64 16
  store i64 0, ptr %p2, !nontemporal !0
  %p3 = getelementptr i8, ptr %p, i64 24
  store i64 0, ptr %p3, !nontemporal !0
  %p4 = getelementptr i8, ptr %p, i64 32
  store i64 0, ptr %p4, !nontemporal !0
  %p5 = getelementptr i8, ptr %p, i64 40
  store i64 0, ptr %p5, !nontemporal !0
  %p6 = getelementptr i8, ptr %p, i64 48
  store i64 0, ptr %p6, !nontemporal !0
  %p7 = getelementptr i8, ptr %p, i64 56
  store i64 0, ptr %p7, !nontemporal !0
  ret void
}
!0 = !{i32 1}
; -----
; passes: memcpyopt
; The source lives a little longer, as after Rust's `?`.
; CHECK-NOT: lifetime.end
; CHECK: %to, ptr align 1 %made
; CHECK: lifetime.end
define void @f(ptr noalias %to, i1 %c) {
entry:
  %made = alloca [64 x i8]
  %kept = alloca [64 x i8]
  call void @llvm.lifetime.start.p0(ptr %made)
  call void @fill(ptr %made)
  call void @llvm.memcpy.p0.p0.i64(ptr %kept, ptr %made, i64 48, i1 false)
  call void @llvm.lifetime.end.p0(ptr %made)
  br i1 %c, label %use, label %done
use:
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %kept, i64 48, i1 false)
  br label %done
done:
  ret void
}
declare void @fill(ptr)
; -----
; passes: memcpyopt
; In a loop it would end before its second read.
; CHECK: %to, ptr %kept
define void @f(ptr noalias %to, i1 %c) {
entry:
  %made = alloca [64 x i8]
  %kept = alloca [64 x i8]
  call void @llvm.lifetime.start.p0(ptr %made)
  call void @fill(ptr %made)
  call void @llvm.memcpy.p0.p0.i64(ptr %kept, ptr %made, i64 48, i1 false)
  call void @llvm.lifetime.end.p0(ptr %made)
  br i1 %c, label %use, label %done
use:
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %kept, i64 48, i1 false)
  br i1 %c, label %use, label %done
done:
  ret void
}
declare void @fill(ptr)
