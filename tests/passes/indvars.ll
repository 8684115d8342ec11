; passes: indvars,dce
; A counter that cannot wrap becomes as wide as its extension.
; CHECK: phi i64
; CHECK-NOT: sext i32 %i
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %wide = sext i32 %i to i64
  %at = getelementptr i8, ptr %p, i64 %wide
  store i8 1, ptr %at
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; Also unsigned, and with a run-time step.
; CHECK: phi i64
; CHECK-NOT: phi i32
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, i32 %n, i32 %step) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %wide = zext i32 %i to i64
  %at = getelementptr i8, ptr %p, i64 %wide
  store i8 1, ptr %at
  %next = add nuw i32 %i, %step
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; The flag is for the other extension.
; CHECK: phi i32
; CHECK-NOT: phi i64
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %wide = zext i32 %i to i64
  %at = getelementptr i8, ptr %p, i64 %wide
  store i8 1, ptr %at
  %next = add nsw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; A counter that serves only the code after the loop leaves it.
; CHECK: loop:
; CHECK-NEXT: %i = phi
; CHECK-NEXT: store
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i64 @f(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %count = phi i64 [ 0, %entry ], [ %new, %loop ]
  store volatile i8 0, ptr %p
  %new = add i64 %count, 3
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %new
}
; -----
; passes: indvars
; CHECK: icmp ne i64 %next, 100
define void @f(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store volatile i64 %i, ptr %p
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %i, 99
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; What is left of the narrow counter says that it fits.
; CHECK: trunc nsw i64
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
define void @f(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %wide = sext i32 %i to i64
  %at = getelementptr i32, ptr %p, i64 %wide
  store i32 %i, ptr %at
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: indvars
; What the inner loop adds to the outer one's counter is known.
; CHECK: add nsw i32 %k, 30
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
declare i1 @use(i32)
define void @f() {
entry:
  br label %outer
outer:
  %k = phi i32 [ 0, %entry ], [ %own.next, %foot ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  %own = phi i32 [ %k, %outer ], [ %own.next, %inner ]
  %again = call i1 @use(i32 %own)
  %own.next = add nsw i32 %own, 3
  %j.next = add nsw i32 %j, 1
  %more = icmp slt i32 %j.next, 10
  br i1 %more, label %inner, label %foot
foot:
  br i1 %again, label %outer, label %done
done:
  ret void
}
