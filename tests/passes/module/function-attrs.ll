; passes: function-attrs
; CHECK: @reads(ptr readonly captures(none) %p)
; CHECK: @tests(ptr readonly captures(address_is_null) %p)
; CHECK: @reveals(ptr readonly captures(address) %p, i64 %guess)
; CHECK: @keeps(ptr %p,
define i32 @reads(ptr %p) {
  %x = load i32, ptr %p
  ret i32 %x
}
define i1 @tests(ptr %p) {
  %is_null = icmp eq ptr %p, null
  ret i1 %is_null
}
define i1 @reveals(ptr %p, i64 %guess) {
  %moved = getelementptr i8, ptr %p, i64 %guess
  %is_null = icmp eq ptr %moved, null
  ret i1 %is_null
}
define void @keeps(ptr %p, ptr %home) {
  store ptr %p, ptr %home
  ret void
}
; -----
; The search for a handler passes a cleanup, and stops at a pad that catches everything.
; CHECK: @cleans_up() #0
; CHECK: @catches() #1
; CHECK: #0 = { memory(
; CHECK: #1 = { nounwind memory(
declare void @throws()
declare i32 @__gxx_personality_v0(...)
define void @cleans_up() personality ptr @__gxx_personality_v0 {
  invoke void @throws() to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup
  br label %done
done:
  ret void
}
define void @catches() personality ptr @__gxx_personality_v0 {
  invoke void @throws() to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } catch ptr null
  br label %done
done:
  ret void
}
; -----
; A caller's promise of progress says nothing of a callee that made none.
; CHECK-NOT: willreturn
define void @halt() {
  br label %loop
loop:
  br label %loop
}
define void @caller() mustprogress {
  call void @halt()
  ret void
}
; -----
; passes: function-attrs, attributor
; Another definition may run in the place of the first two.
; CHECK: @inexact(ptr %p) {
; CHECK: @interposable(ptr %p) {
; CHECK: captures(none) %p) #0 {
define linkonce_odr void @inexact(ptr %p) { ret void }
define void @interposable(ptr %p) { ret void }
define dso_local void @own(ptr %p) { ret void }
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"SemanticInterposition", i32 1}
; -----
; passes: attributor
; The caller has freed the block, and a subnormal may be flushed.
; CHECK-NOT: dereferenceable(4) %p
; CHECK: %x = load
; CHECK: @caller(
; CHECK: @flushed(
; CHECK-NEXT: fcmp
declare dereferenceable(4) ptr @make()
declare void @release(ptr)
define internal i32 @peek(i1 %c, ptr %p) {
  br i1 %c, label %read, label %skip
read:
  %x = load i32, ptr %p
  ret i32 %x
skip:
  ret i32 0
}
define i32 @caller(i1 %c) {
  %p = call ptr @make()
  call void @release(ptr %p)
  %x = call i32 @peek(i1 %c, ptr %p)
  ret i32 %x
}
define i1 @flushed() "denormal-fp-math"="preserve-sign,preserve-sign" {
  %is_zero = fcmp oeq float 0x36A0000000000000, 0.0
  ret i1 %is_zero
}
; -----
; passes: function-attrs
; A call of itself does nothing that the rest of a function does not.
; CHECK: define i32 @sum(ptr readonly captures(none) %p, i32 %n) #0
; CHECK: attributes #0 = { nounwind memory(argmem: read) }
define i32 @sum(ptr %p, i32 %n) {
entry:
  %is.done = icmp eq i32 %n, 0
  br i1 %is.done, label %done, label %more
more:
  %rest = getelementptr inbounds i32, ptr %p, i64 1
  %fewer = sub i32 %n, 1
  %others = call i32 @sum(ptr %rest, i32 %fewer)
  %own = load i32, ptr %p
  %all = add i32 %own, %others
  ret i32 %all
done:
  ret i32 0
}
; -----
; passes: function-attrs
; CHECK: define noalias ptr @wrapper(
; CHECK: define ptr @remembers(
@last = global ptr null
declare noalias ptr @allocate()
define ptr @wrapper(i1 %fails) {
  %p = call ptr @allocate()
  %result = select i1 %fails, ptr null, ptr %p
  ret ptr %result
}
define ptr @remembers() {
  %p = call ptr @allocate()
  store ptr %p, ptr @last
  ret ptr %p
}
