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
; -----
; passes: switch-to-lookup
; Addresses go in a table too, and a default that cannot be taken needs no entry.
; CHECK: constant [5 x ptr] [ptr @a, ptr @b, ptr @a, ptr null, ptr @b]
@a = global i8 0
@b = global i8 1
define ptr @f(i32 %x) {
entry:
  switch i32 %x, label %never [ i32 0, label %join
                                i32 1, label %second
                                i32 3, label %none
                                i32 4, label %second ]
never:
  unreachable
second:
  br label %join
none:
  br label %join
join:
  %p = phi ptr [ @a, %entry ], [ @b, %second ], [ null, %none ]
  ret ptr %p
}
