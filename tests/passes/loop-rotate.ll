; passes: loop-rotate
; CHECK: icmp ult i64 0, %n
; CHECK: %next = add
; CHECK-NEXT: icmp ult i64 %next, %n
define void @f(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i64 %i, %n
  br i1 %more, label %body, label %done
body:
  %next = add i64 %i, 1
  br label %loop
done:
  ret void
}
; -----
; A convergent call may not be copied.
; CHECK: call void @barrier
; CHECK-NOT: call void @barrier
declare void @barrier() convergent
define void @f(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  call void @barrier()
  %more = icmp ult i64 %i, %n
  br i1 %more, label %body, label %done
body:
  %next = add i64 %i, 1
  br label %loop
done:
  ret void
}
; -----
; passes: loop-simplify
; CHECK: br i1 %c, label %0
; CHECK: phi i64 [ %next, %loop ], [ 0, %0 ]
define void @f(i64 %n, i1 %c) {
entry:
  br i1 %c, label %loop, label %done
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; A simple loop stays as it is.
; passes: loop-simplify
; CHECK: entry:
; CHECK-NEXT: br label %loop
; CHECK: loop:
define void @f(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
