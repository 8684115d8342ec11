; passes: dse
; It is overwritten on both paths.
; CHECK-NOT: store i32 1
; CHECK: store i32 2
define void @f(ptr %p, i1 %c) {
entry:
  store i32 1, ptr %p
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  store i32 2, ptr %p
  ret void
}
; -----
; One path reads it.
; CHECK: store i32 1
declare void @g()
define void @f(ptr %p, i1 %c) {
entry:
  store i32 1, ptr %p
  br i1 %c, label %then, label %join
then:
  call void @g()
  br label %join
join:
  store i32 2, ptr %p
  ret void
}
; -----
; A local that is never read again, although a loop follows.
; CHECK-NOT: store i32 1
define void @f(ptr %p, i64 %n) {
entry:
  %slot = alloca i32
  store i32 1, ptr %slot
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store volatile i64 %i, ptr %p
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; The next round reads it.
; CHECK: store i64 %i, ptr %slot
define void @f(ptr %p, i64 %n) {
entry:
  %slot = alloca i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i64, ptr %slot
  store volatile i64 %x, ptr %p
  store i64 %i, ptr %slot
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; Memory holds the value already.
; CHECK-NOT: store i32 %x
define void @f(ptr %p, ptr noalias %q, i1 %c) {
entry:
  %x = load i32, ptr %p
  br i1 %c, label %then, label %join
then:
  store i32 0, ptr %q
  br label %join
join:
  store i32 %x, ptr %p
  ret void
}
; -----
; Perhaps no longer.
; CHECK: store i32 %x
define void @f(ptr %p, ptr %q, i1 %c) {
entry:
  %x = load i32, ptr %p
  br i1 %c, label %then, label %join
then:
  store i32 0, ptr %q
  br label %join
join:
  store i32 %x, ptr %p
  ret void
}
; -----
; The call may unwind, and the caller then sees the first store.
; CHECK: store i32 1
declare void @g() memory(none)
define void @f(ptr %p) {
  store i32 1, ptr %p
  call void @g()
  store i32 2, ptr %p
  ret void
}
; -----
; passes: dse
; Nobody reads what is freed, but `realloc` copies it.
; CHECK-NOT: store i32 1
; CHECK: store i32 2
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
declare void @free(ptr)
declare ptr @realloc(ptr, i64)
define ptr @f(ptr %p, ptr %q) {
  %member = getelementptr inbounds i8, ptr %p, i64 4
  store i32 1, ptr %member
  call void @free(ptr %p)
  store i32 2, ptr %q
  %moved = call ptr @realloc(ptr %q, i64 64)
  ret ptr %moved
}
