; passes: licm
; Nothing in the loop writes what it reads.
; CHECK: load i64, ptr %q
; CHECK: loop:
define void @f(ptr noalias %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i64, ptr %q
  %at = getelementptr i64, ptr %p, i64 %i
  store i64 %x, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; The store may.
; CHECK: loop:
; CHECK: load i64, ptr %q
define void @f(ptr %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i64, ptr %q
  %at = getelementptr i64, ptr %p, i64 %i
  store i64 %x, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; The inner loop's store moves to its exit, where it still changes what the outer loop reads.
; CHECK: outer:
; CHECK: [ %i, %foot ]
; CHECK: store i64 %i, ptr %p
define void @f(ptr %p, ptr noalias %out, i64 %n) {
entry:
  br label %outer
outer:
  %j = phi i64 [ 0, %entry ], [ %k, %foot ]
  %seen = load i64, ptr %p
  store volatile i64 %seen, ptr %out
  br label %loop
loop:
  %i = phi i64 [ 0, %outer ], [ %next, %loop ]
  store i64 %i, ptr %p
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %j
  br i1 %more, label %loop, label %foot
foot:
  %k = add i64 %j, 1
  %again = icmp ult i64 %k, %n
  br i1 %again, label %outer, label %done
done:
  ret void
}
; -----
; A volatile load stays.
; CHECK: loop:
; CHECK: load volatile
define void @f(ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load volatile i64, ptr %q
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; The store may never happen, so it stays. The load need not.
; CHECK: load i32, ptr %p
; CHECK: loop:
; CHECK-NOT: load
; CHECK: store i32
; CHECK: foot:
define void @f(ptr dereferenceable(4) align 4 %p, i64 %n, i64 %m) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %foot ]
  %ok = icmp ult i64 %i, %m
  br i1 %ok, label %add, label %done
add:
  %x = load i32, ptr %p
  %y = add i32 %x, 3
  store i32 %y, ptr %p
  br label %foot
foot:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; A store of the loaded value leaves it as it is.
; CHECK: load i32
; CHECK: loop:
define void @f(ptr %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %foot ]
  %x = load i32, ptr %p, align 4
  %at = getelementptr i32, ptr %q, i64 %i
  store i32 %x, ptr %at, align 4
  br label %foot
foot:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; Not one that may overlap it in part.
; CHECK: loop:
; CHECK: load i32
define void @f(ptr %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %foot ]
  %x = load i32, ptr %p, align 4
  %at = getelementptr i32, ptr %q, i64 %i
  store i32 %x, ptr %at, align 1
  br label %foot
foot:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: licm
; The loop asks to be left alone.
; CHECK: loop:
; CHECK: load i64, ptr %q
define void @f(ptr noalias %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i64, ptr %q
  %at = getelementptr i64, ptr %p, i64 %i
  store i64 %x, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.licm.disable"}
; -----
; passes: licm
; A call that may not return is the first thing that the loop does.
; CHECK: call i64 @length
; CHECK: loop:
declare i64 @length(ptr) nounwind memory(read)
define void @f(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %n = call i64 @length(ptr %p)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: licm
; It may read what the loop writes.
; CHECK: loop:
; CHECK: call i64 @length
declare i64 @length(ptr) nounwind memory(read)
define void @f(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %n = call i64 @length(ptr %p)
  store i64 %i, ptr %q
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: licm
; No pointer can lead to a variable whose address nobody has taken.
; CHECK: load i64, ptr @step
; CHECK: loop:
@step = internal global i64 0
define ptr @other(i64 %x) {
  store i64 %x, ptr @step
  ret ptr null
}
define void @f(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i64, ptr @step
  %at = getelementptr i64, ptr %p, i64 %i
  store i64 %i, ptr %at
  %next = add i64 %i, %x
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: licm
; Here the caller may have it.
; CHECK: loop:
; CHECK: load i64, ptr @step
@step = internal global i64 0
define ptr @other(i64 %x) {
  store i64 %x, ptr @step
  ret ptr @step
}
define void @f(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i64, ptr @step
  %at = getelementptr i64, ptr %p, i64 %i
  store i64 %i, ptr %at
  %next = add i64 %i, %x
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
