; passes: loop-unroll
; Four rounds at a time, then the loop as it was.
; CHECK: store volatile
; CHECK-NOT: br i1
; CHECK: store volatile
; CHECK-NOT: br i1
; CHECK: store volatile
; CHECK-NOT: br i1
; CHECK: store volatile
; CHECK: br i1
; CHECK: store volatile
define void @f(ptr %p, i64 %n) {
entry:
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
; Not for size.
; CHECK: store volatile
; CHECK-NOT: store volatile
define void @f(ptr %p, i64 %n) optsize {
entry:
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
; No counter decides the exit.
; CHECK: store volatile
; CHECK-NOT: store volatile
define void @f(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store volatile i64 %i, ptr %p
  %next = load volatile i64, ptr %p
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; The counter wraps in the first round, so there are three.
; passes: loop-unroll-full,instcombine
; CHECK: i8 -1
; CHECK: i8 0
; CHECK: i8 1
; CHECK-NOT: store
define void @f(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ -1, %entry ], [ %next, %loop ]
  store volatile i8 %i, ptr %p
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 2
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; Too many rounds.
; passes: loop-unroll-full
; CHECK: phi
define void @f(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store volatile i64 %i, ptr %p
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 1000
  br i1 %more, label %loop, label %done
done:
  ret void
}
