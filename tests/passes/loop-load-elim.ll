; passes: loop-load-elim
; CHECK: load i32
; CHECK: loop:
; CHECK-NOT: load i32
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, ptr %q, i64 %n) "target-cpu"="x86-64-v3" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  %before = getelementptr i32, ptr %at, i64 -1
  %x = load i32, ptr %before
  %y = mul i32 %x, 3
  store i32 %y, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; It was stored two rounds before.
; CHECK: loop:
; CHECK: load i32
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, ptr %q, i64 %n) "target-cpu"="x86-64-v3" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  %before = getelementptr i32, ptr %at, i64 -2
  %x = load i32, ptr %before
  %y = mul i32 %x, 3
  store i32 %y, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; Another store needs a test before the loop.
; CHECK: ptrtoint
; CHECK: phi i32
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, ptr %q, i64 %n) "target-cpu"="x86-64-v3" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  %before = getelementptr i32, ptr %at, i64 -1
  %x = load i32, ptr %before
  %y = mul i32 %x, 3
  store i32 %y, ptr %at
  %to = getelementptr i32, ptr %q, i64 %i
  store i32 0, ptr %to
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
