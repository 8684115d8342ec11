; passes: jump-threading
; CHECK: @decided(
; CHECK-NOT: br i1 %flag
; CHECK: @pinned(
; CHECK: br i1 %flag
; CHECK: @twice(
; CHECK: br i1 %flag
declare void @work()
declare void @barrier() convergent
declare i32 @setjmp(ptr) returns_twice
define i32 @decided(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  call void @work()
  br label %join
join:
  %flag = phi i1 [ true, %then ], [ false, %entry ]
  call void @work()
  br i1 %flag, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 0
}
define i32 @pinned(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  call void @work()
  br label %join
join:
  %flag = phi i1 [ true, %then ], [ false, %entry ]
  call void @barrier()
  br i1 %flag, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 0
}
define i32 @twice(i1 %c, ptr %buffer) {
entry:
  br i1 %c, label %then, label %join
then:
  call void @work()
  br label %join
join:
  %flag = phi i1 [ true, %then ], [ false, %entry ]
  %again = call i32 @setjmp(ptr %buffer)
  br i1 %flag, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 0
}
; -----
; `%flag` may be true where the phi is undef, and then the branch must follow it.
; CHECK: br i1 %flag
declare void @work()
define i1 @frozen(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  call void @work()
  br label %join
join:
  %either = phi i1 [ undef, %then ], [ false, %entry ]
  %flag = freeze i1 %either
  br i1 %flag, label %yes, label %no
yes:
  ret i1 false
no:
  ret i1 %flag
}
; -----
; passes: jump-threading
; Each arm branches on its own comparison.
; CHECK-NOT: phi i1
; CHECK: br i1 %a
; CHECK: br i1 %b
declare void @g()
define void @f(ptr %p, i64 %n, i1 %c) {
  br i1 %c, label %left, label %right
left:
  %byte = load i8, ptr %p
  %a = icmp sgt i8 %byte, -65
  br label %join
right:
  %b = icmp eq i64 %n, 0
  br label %join
join:
  %is = phi i1 [ %a, %left ], [ %b, %right ]
  br i1 %is, label %more, label %done
more:
  call void @g()
  br label %done
done:
  ret void
}
