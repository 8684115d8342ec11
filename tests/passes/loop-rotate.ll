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
; -----
; passes: loop-rotate
; A search tests its counter last, although its foot may leave too.
; CHECK: entry:
; CHECK: icmp eq ptr %p, %end
define i1 @f(ptr %p, ptr %end) {
entry:
  br label %head
head:
  %at = phi ptr [ %p, %entry ], [ %next, %body ]
  %is_end = icmp eq ptr %at, %end
  br i1 %is_end, label %done, label %body
body:
  %next = getelementptr i8, ptr %at, i64 1
  %x = load i8, ptr %at
  %is_zero = icmp eq i8 %x, 0
  br i1 %is_zero, label %done, label %head
done:
  ret i1 %is_end
}
