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
; CHECK: load i64, ptr %p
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
