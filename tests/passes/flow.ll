; passes: simplifycfg
; A diamond of cheap work becomes a select, and a chain of comparisons a switch.
; CHECK: @diamond
; CHECK-NOT: br
; CHECK: select i1 %c
define i32 @diamond(i1 %c, i32 %x) {
entry:
  br i1 %c, label %yes, label %no
yes:
  %a = add i32 %x, 1
  br label %join
no:
  %b = shl i32 %x, 2
  br label %join
join:
  %r = phi i32 [ %a, %yes ], [ %b, %no ]
  ret i32 %r
}
; A division that may trap stays behind its branch.
; CHECK: @guarded
; CHECK: br i1 %c
define i32 @guarded(i1 %c, i32 %x) {
entry:
  br i1 %c, label %yes, label %join
yes:
  %a = udiv i32 1, %x
  br label %join
join:
  %r = phi i32 [ %a, %yes ], [ 0, %entry ]
  ret i32 %r
}
; CHECK: @chain
; CHECK: switch i32 %x
; CHECK-NEXT: i32 1, label %one
; CHECK-NEXT: i32 5, label %five
declare void @work(i32)
define void @chain(i32 %x) {
entry:
  %is1 = icmp eq i32 %x, 1
  br i1 %is1, label %one, label %next
next:
  %is5 = icmp eq i32 %x, 5
  br i1 %is5, label %five, label %done
one:
  call void @work(i32 1)
  ret void
five:
  call void @work(i32 2)
  ret void
done:
  ret void
}
; -----
; passes: jump-threading,simplifycfg
; CHECK: call void @work(i32 1)
; CHECK-NEXT: br label %then
declare void @work(i32)
define void @decided_by_edge(i1 %c, i1 %d) {
entry:
  br i1 %c, label %first, label %test
first:
  call void @work(i32 1)
  br label %test
test:
  %flag = phi i1 [ true, %first ], [ %d, %entry ]
  br i1 %flag, label %then, label %else
then:
  call void @work(i32 3)
  ret void
else:
  ret void
}
; -----
; passes: sccp
; CHECK: ret i32 7
define i32 @round_a_loop(i1 %c) {
entry:
  br label %loop
loop:
  %x = phi i32 [ 7, %entry ], [ %y, %loop ]
  %y = or i32 %x, 3
  br i1 %c, label %loop, label %done
done:
  ret i32 %y
}
; -----
; passes: dse
; Only the store that is overwritten on every path, with nothing between that could read it, goes.
; CHECK-NOT: store i32 1
; CHECK: store i32 2
; CHECK: store volatile i32 3
; CHECK: store i32 4
declare void @may_unwind() memory(none)
define void @stores(ptr %p) {
  store i32 1, ptr %p
  store i32 2, ptr %p
  call void @may_unwind()
  store volatile i32 3, ptr %p
  store i32 4, ptr %p
  ret void
}
; -----
; passes: tailcallelim
; CHECK: phi i32
; CHECK-NOT: call
define i32 @count_down(i32 %n) {
entry:
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %again
again:
  %less = sub i32 %n, 1
  %r = call i32 @count_down(i32 %less)
  ret i32 %r
end:
  ret i32 0
}
; -----
; passes: switch-to-lookup
; CHECK: [4 x i8] c"\03\01\04\09"
; CHECK-NOT: switch i32
define i8 @digits(i32 %x) {
entry:
  switch i32 %x, label %join [ i32 2, label %a  i32 3, label %b  i32 4, label %c  i32 5, label %d ]
a:
  br label %join
b:
  br label %join
c:
  br label %join
d:
  br label %join
join:
  %r = phi i8 [ 0, %entry ], [ 3, %a ], [ 1, %b ], [ 4, %c ], [ 9, %d ]
  ret i8 %r
}
; -----
; passes: simplifycfg
; CHECK: call void (...) @llvm.experimental.deoptimize
; CHECK-NEXT: ret void
declare void @llvm.experimental.deoptimize.isVoid(...)
define void @deoptimizes_either_way(i1 %c) {
  br i1 %c, label %left, label %right
left:
  call void (...) @llvm.experimental.deoptimize.isVoid() [ "deopt"() ]
  ret void
right:
  call void (...) @llvm.experimental.deoptimize.isVoid() [ "deopt"() ]
  ret void
}
; -----
; passes: jump-threading
; The test of a counter stays in every round.
; CHECK: call void @low()
; CHECK-NOT: add i32
; CHECK: br label %latch
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
declare void @low()
define void @f() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_low = icmp ult i32 %i, 50
  br i1 %is_low, label %low, label %latch
low:
  call void @low()
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, 99
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: jump-threading,instcombine,simplifycfg
; The way in decides the choice.
; CHECK-NOT: select
declare void @use()
define ptr @f(i1 %c, ptr %p, i64 %i) {
entry:
  br i1 %c, label %search, label %done
search:
  %x = load volatile i1, ptr %p
  br i1 %x, label %hit, label %join
hit:
  call void @use()
  br label %join
join:
  %found = phi i1 [ true, %hit ], [ false, %search ]
  %entry.address = getelementptr i64, ptr %p, i64 %i
  %some = select i1 %found, ptr %entry.address, ptr null
  br label %done
done:
  %result = phi ptr [ null, %entry ], [ %some, %join ]
  ret ptr %result
}
; -----
; passes: jump-threading,simplifycfg
; Once the first way is threaded, the join before decides the others.
; CHECK-NOT: phi
declare void @use(i32)
define void @f(i1 %c, i1 %d) {
entry:
  br i1 %c, label %test, label %slow
slow:
  br i1 %d, label %good, label %bad
good:
  call void @use(i32 0)
  br label %join
bad:
  call void @use(i32 1)
  br label %join
join:
  %inner = phi i1 [ false, %good ], [ true, %bad ]
  call void @use(i32 2)
  br label %test
test:
  %failed = phi i1 [ false, %entry ], [ %inner, %join ]
  br i1 %failed, label %error, label %done
error:
  call void @use(i32 3)
  ret void
done:
  call void @use(i32 4)
  ret void
}
; -----
; passes: jump-threading,simplifycfg
; Where the flag says that nothing is to be dropped, the call needs no pad.
; CHECK: invoke void @first
; CHECK: call void @second
; CHECK-NOT: phi i1
declare void @first()
declare void @second()
declare void @drop()
declare i32 @personality(...)
define void @f() personality ptr @personality {
entry:
  invoke void @first() to label %moved unwind label %pad
moved:
  invoke void @second() to label %done unwind label %pad
done:
  ret void
pad:
  %is_owned = phi i1 [ true, %entry ], [ false, %moved ]
  %error = landingpad { ptr, i32 } cleanup
  br i1 %is_owned, label %release, label %leave
release:
  call void @drop()
  br label %leave
leave:
  resume { ptr, i32 } %error
}
; -----
; passes: jump-threading
; Both ways to the head have shown that something is left.
; CHECK-NOT: call void @fail
declare i64 @step(i64)
declare void @fail()
define void @f(i64 %n) {
entry:
  %any = icmp ne i64 %n, 0
  br i1 %any, label %head, label %done
head:
  %i = phi i64 [ 0, %entry ], [ %next, %foot ]
  %left = sub i64 %n, %i
  %has_more = icmp ne i64 %left, 0
  br i1 %has_more, label %foot, label %empty
foot:
  %next = call i64 @step(i64 %left)
  %more = icmp ult i64 %next, %n
  br i1 %more, label %head, label %done
empty:
  call void @fail()
  ret void
done:
  ret void
}
; -----
; passes: jump-threading
; CHECK: call void @fail
declare i64 @step(i64)
declare void @fail()
define void @f(i64 %n) {
entry:
  %any = icmp ne i64 %n, 0
  br i1 %any, label %head, label %done
head:
  %i = phi i64 [ 0, %entry ], [ %next, %foot ]
  %left = sub i64 %n, %i
  %has_more = icmp ne i64 %left, 0
  br i1 %has_more, label %foot, label %empty
foot:
  %next = call i64 @step(i64 %left)
  %more = icmp ule i64 %next, %n
  br i1 %more, label %head, label %done
empty:
  call void @fail()
  ret void
done:
  ret void
}
