; passes: inline
; A call that may unwind becomes an invoke where it lands, and an argument by value is still a copy.
; CHECK: define void @caller
; CHECK: llvm.memcpy
; CHECK: invoke void @may_throw
declare void @may_throw(ptr)
declare i32 @personality(...)
define internal void @callee(ptr byval([4 x i32]) %copy) {
  call void @may_throw(ptr %copy)
  ret void
}
define void @caller(ptr %p) personality ptr @personality {
entry:
  invoke void @callee(ptr byval([4 x i32]) %p) to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
done:
  ret void
}
; -----
; passes: inline,function-attrs
; Another definition may take the place of a weak one.
; CHECK: define weak i32 @replaceable() {
; CHECK: call i32 @replaceable()
define weak i32 @replaceable() {
  ret i32 1
}
define i32 @user() {
  %r = call i32 @replaceable()
  ret i32 %r
}
; -----
; passes: function-attrs
; CHECK: @reads(ptr readonly captures(none) %p)
; CHECK: @keeps(ptr %p)
; CHECK: memory(argmem: read)
@kept = global ptr null
define i32 @reads(ptr %p) {
  %r = load i32, ptr %p
  ret i32 %r
}
define void @keeps(ptr %p) {
  store ptr %p, ptr @kept
  ret void
}
; -----
; passes: globalopt,ipsccp,deadargelim,globaldce
; CHECK-NOT: @unread
; CHECK: @scaled(i32 %x)
; CHECK: mul i32 %x, 5
@unread = internal global i32 0
define internal i32 @scaled(i32 %by, i32 %x) {
  store i32 %x, ptr @unread
  %r = mul i32 %x, %by
  ret i32 %r
}
define i32 @entry(i32 %x) {
  %r = call i32 @scaled(i32 5, i32 %x)
  ret i32 %r
}
