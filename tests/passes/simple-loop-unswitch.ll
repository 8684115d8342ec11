; passes: simple-loop-unswitch
; The test may be poison where the loop never made it.
; CHECK: freeze i1 %c
; CHECK: br i1 true
; CHECK: br i1 false
define void @f(ptr %p, i64 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  br i1 %c, label %then, label %body
then:
  store i64 %i, ptr %p
  br label %body
body:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; CHECK-NOT: freeze
; CHECK: br i1 %odd
; CHECK-NOT: br i1 %odd
define void @f(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %odd = trunc i64 %i to i1
  br i1 %odd, label %then, label %body
then:
  store i64 %i, ptr %p
  br label %body
body:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; Not for size.
; CHECK-NOT: freeze
; CHECK: br i1 %c
; CHECK-NOT: br i1 %c
define void @f(ptr %p, i64 %n, i1 %c) optsize {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  br i1 %c, label %then, label %body
then:
  store i64 %i, ptr %p
  br label %body
body:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: simple-loop-unswitch
; CHECK: icmp eq i32
; CHECK: loop:
; CHECK-NEXT: phi
; CHECK-NEXT: getelementptr
; CHECK-NEXT: br label
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, i32 %mode, i64 %n) "target-cpu"="x86-64-v3" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr i32, ptr %p, i64 %i
  switch i32 %mode, label %latch [ i32 1, label %one i32 5, label %five ]
one:
  store i32 1, ptr %at
  br label %latch
five:
  store i32 5, ptr %at
  br label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; A copy is marked, and is copied again only if it is small.
; CHECK: !"lanewright.loop.unswitched"
declare void @g()
define void @f(i1 %is_wanted, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %is_wanted, label %call, label %latch
call:
  call void @g()
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
