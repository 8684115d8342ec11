; passes: guess-branches
; Only the first branch has a call on one way alone.
; CHECK: label %grow, label %ready, !prof
; CHECK-NOT: !prof
; CHECK: !"branch_weights", i32 1, i32 3
declare void @work()
define void @f(i1 %is_full, i1 %c) {
entry:
  br i1 %is_full, label %grow, label %ready
grow:
  call void @work()
  br label %ready
ready:
  br i1 %c, label %left, label %right
left:
  call void @work()
  ret void
right:
  call void @work()
  ret void
}
