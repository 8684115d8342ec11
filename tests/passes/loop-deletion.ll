; passes: loop-deletion
; A loop that adds a constant is a product.
; CHECK: mul i64
; CHECK-NOT: phi
define i64 @f(i64 %n, i64 %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %new, %loop ]
  %new = add i64 %sum, 7
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %new
}
; -----
; So is one that adds a run-time value, or its counter.
; CHECK-NOT: phi
define i64 @f(i64 %n, i64 %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %new, %loop ]
  %new = add i64 %sum, %x
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %new
}
; -----
; CHECK: ret i64 4950
; passes: loop-deletion,instcombine
define i64 @f(i64 %n, i64 %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %new, %loop ]
  %new = add i64 %sum, %i
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret i64 %new
}
; -----
; The counter may jump over its bound, and then the loop never ends.
; CHECK: phi
define i64 @f(i64 %n, i64 %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %new, %loop ]
  %new = add i64 %sum, 7
  %next = add i64 %i, 2
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %new
}
; -----
; It may also wrap.
; CHECK: phi
define i64 @f(i64 %n, i64 %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %new, %loop ]
  %new = add i64 %sum, 7
  %next = add i64 %i, 1
  %more = icmp ule i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %new
}
; -----
; A product of the counter with itself has no closed form here.
; CHECK: phi
define i64 @f(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %product = phi i64 [ 1, %entry ], [ %new, %loop ]
  %new = mul i64 %product, %i
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %new
}
; -----
; A store is an effect.
; CHECK: phi
define void @f(i64 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store i64 %i, ptr %p
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; It adds a counter that lags behind another.
; passes: loop-deletion,instcombine
; CHECK: ret i64 4851
define i64 @f() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 1, %entry ], [ %next, %loop ]
  %lag = phi i64 [ 0, %entry ], [ %i, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %new, %loop ]
  %new = add i64 %sum, %lag
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret i64 %new
}
; -----
; passes: loop-deletion
; A pointer that may not wrap cannot go on for ever.
; CHECK-NOT: load
define void @f(ptr %from, ptr %to) {
entry:
  br label %loop
loop:
  %at = phi ptr [ %from, %entry ], [ %next, %loop ]
  %next = getelementptr nuw i8, ptr %at, i64 4
  %x = load i32, ptr %at
  %found = icmp eq i32 %x, 7
  %ends = icmp eq ptr %next, %to
  %stops = select i1 %found, i1 true, i1 %ends
  br i1 %stops, label %done, label %loop
done:
  ret void
}
; -----
; One that may wrap can.
; CHECK: load
define void @f(ptr %from, ptr %to) {
entry:
  br label %loop
loop:
  %at = phi ptr [ %from, %entry ], [ %next, %loop ]
  %next = getelementptr i8, ptr %at, i64 4
  %x = load i32, ptr %at
  %found = icmp eq i32 %x, 7
  %ends = icmp eq ptr %next, %to
  %stops = select i1 %found, i1 true, i1 %ends
  br i1 %stops, label %done, label %loop
done:
  ret void
}
