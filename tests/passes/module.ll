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
; -----
; passes: ipsccp,instcombine,function-attrs
; All callers pass a negative index, and the result is then small.
; CHECK: range(i32 0, 4) i32 @slot(i32 range(i32 -3, 0) %index)
; CHECK-NOT: select
define internal i32 @slot(i32 %index) {
  %is_absolute = icmp sgt i32 %index, 0
  %low = and i32 %index, 3
  %x = select i1 %is_absolute, i32 100, i32 %low
  ret i32 %x
}
define i32 @f() {
  %a = call i32 @slot(i32 -1)
  %b = call i32 @slot(i32 -3)
  %sum = add i32 %a, %b
  ret i32 %sum
}
; -----
; passes: ipsccp
; The recursion leaves the range of the first calls.
; CHECK-NOT: range
define internal void @count(i32 %n) {
  %next = add nsw i32 %n, 1
  call void @count(i32 %next)
  ret void
}
define void @f() {
  call void @count(i32 1)
  call void @count(i32 2)
  ret void
}
; -----
; passes: inline
; What is seldom run does not keep a function with a hint from being inlined.
; CHECK: define void @f
; CHECK-NOT: call void @check
declare void @report(i32)
define void @check(i1 %fails) inlinehint {
  br i1 %fails, label %slow, label %done, !prof !0
slow:
  call void @report(i32 0)
  call void @report(i32 1)
  call void @report(i32 2)
  call void @report(i32 3)
  call void @report(i32 4)
  call void @report(i32 5)
  call void @report(i32 6)
  call void @report(i32 7)
  call void @report(i32 8)
  call void @report(i32 9)
  call void @report(i32 10)
  call void @report(i32 11)
  call void @report(i32 12)
  call void @report(i32 13)
  call void @report(i32 14)
  call void @report(i32 15)
  call void @report(i32 16)
  call void @report(i32 17)
  call void @report(i32 18)
  call void @report(i32 19)
  br label %done
done:
  ret void
}
define void @f(i1 %fails) {
  call void @check(i1 %fails)
  ret void
}
!0 = !{!"branch_weights", i32 1, i32 2000}
; -----
; passes: inline
; The cold call is all that keeps the variable in memory.
; CHECK: define void @f
; CHECK-NOT: call void @drop
declare void @report(i32)
define void @drop(ptr %p) {
  %x = load i32, ptr %p
  call void @report(i32 %x)
  call void @report(i32 %x)
  call void @report(i32 %x)
  ret void
}
define void @f(i32 %x) {
  %variable = alloca i32
  store i32 %x, ptr %variable
  call void @drop(ptr %variable)
  unreachable
}
; -----
; passes: inline
; CHECK: define void @f
; CHECK: call void @drop
declare void @keep(ptr)
declare void @report(i32)
define void @drop(ptr %p) {
  %x = load i32, ptr %p
  call void @report(i32 %x)
  call void @report(i32 %x)
  call void @report(i32 %x)
  ret void
}
define void @f(i32 %x) {
  %variable = alloca i32
  call void @keep(ptr %variable)
  call void @drop(ptr %variable)
  unreachable
}
