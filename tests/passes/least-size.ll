; passes: loop-rotate
; Where size matters most, a loop's test is not copied.
; CHECK: icmp slt i32 %i, %n
; CHECK-NOT: icmp
define void @f(ptr %p, i32 %n) minsize {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  store volatile i32 %i, ptr %p
  %next = add i32 %i, 1
  br label %head
done:
  ret void
}
; -----
; Unless the copy folds,
; CHECK: icmp slt i32 %next, 100
define void @f(ptr %p, i32 %n) minsize {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, 100
  br i1 %more, label %body, label %done
body:
  store volatile i32 %i, ptr %p
  %next = add i32 %i, 1
  br label %head
done:
  ret void
}
; -----
; or the loop is to be unrolled.
; CHECK: icmp slt i32 0, %n
define void @f(ptr %p, i32 %n) minsize {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  store volatile i32 %i, ptr %p
  %next = add i32 %i, 1
  br label %head, !llvm.loop !0
done:
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.count", i32 2}
; -----
; passes: jump-threading
; Nor is work copied to save a branch.
; CHECK: @small(
; CHECK: store volatile i32 1
; CHECK-NOT: store volatile i32 1
; CHECK: @quick(
; CHECK: store volatile i32 1
; CHECK: store volatile i32 1
declare i1 @g()
define i32 @small(i1 %c, ptr %p) minsize {
entry:
  br i1 %c, label %ask, label %join
ask:
  %answer = call i1 @g()
  br label %join
join:
  %known = phi i1 [ true, %entry ], [ %answer, %ask ]
  store volatile i32 1, ptr %p
  store volatile i32 2, ptr %p
  store volatile i32 3, ptr %p
  br i1 %known, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 0
}
define i32 @quick(i1 %c, ptr %p) {
entry:
  br i1 %c, label %ask, label %join
ask:
  %answer = call i1 @g()
  br label %join
join:
  %known = phi i1 [ true, %entry ], [ %answer, %ask ]
  store volatile i32 1, ptr %p
  store volatile i32 2, ptr %p
  store volatile i32 3, ptr %p
  br i1 %known, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 0
}
; -----
; passes: gvn
; A load stays below a join that has its value from one side only.
; CHECK: @small(
; CHECK-NOT: phi
; CHECK: @quick(
; CHECK: phi i32
declare void @g()
define i32 @small(i1 %c, ptr %p) minsize {
entry:
  store i32 1, ptr %p
  br i1 %c, label %other, label %join
other:
  call void @g()
  br label %join
join:
  %x = load i32, ptr %p
  ret i32 %x
}
define i32 @quick(i1 %c, ptr %p) {
entry:
  store i32 1, ptr %p
  br i1 %c, label %other, label %join
other:
  call void @g()
  br label %join
join:
  %x = load i32, ptr %p
  ret i32 %x
}
