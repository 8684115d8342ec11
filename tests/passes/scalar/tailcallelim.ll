; passes: tailcallelim
; CHECK: @loops(
; CHECK-NOT: call
; CHECK: @marked(
; CHECK-NEXT: tail call void @other
; CHECK: @lends_its_frame(
; CHECK-NOT: tail call
; CHECK: @may_be_entered_again(
; CHECK-NOT: tail call
declare void @other(ptr)
declare i32 @setjmp(ptr) returns_twice
define void @loops(ptr %p) {
  %next = load volatile ptr, ptr %p
  call void @loops(ptr %next)
  ret void
}
define void @marked(ptr %p) {
  call void @other(ptr %p)
  ret void
}
define void @lends_its_frame() {
  %local = alloca i32
  call void @other(ptr %local)
  ret void
}
define void @may_be_entered_again(ptr %p) {
  %again = call i32 @setjmp(ptr %p)
  call void @other(ptr %p)
  ret void
}
; -----
; The loader may bind the first name to another function.
; CHECK: call void @interposable(
; CHECK: @own(
; CHECK-NOT: call
define void @interposable(ptr %p) {
  %next = load volatile ptr, ptr %p
  call void @interposable(ptr %next)
  ret void
}
define dso_local void @own(ptr %p) {
  %next = load volatile ptr, ptr %p
  call void @own(ptr %next)
  ret void
}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"SemanticInterposition", i32 1}
; -----
; passes: default<O2>
; The loop comes early enough to be improved.
; CHECK: mul i64 %a, %b
; CHECK: phi
; CHECK-NOT: call
define void @f(ptr %p, ptr %end, i64 %a, i64 %b) {
entry:
  %product = mul i64 %a, %b
  store volatile i64 %product, ptr %p
  %is.last = icmp eq ptr %p, %end
  br i1 %is.last, label %done, label %more
more:
  %next = getelementptr i64, ptr %p, i64 1
  call void @f(ptr %next, ptr %end, i64 %a, i64 %b)
  br label %done
done:
  ret void
}
