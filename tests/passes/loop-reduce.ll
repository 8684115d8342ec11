; passes: loop-reduce
; CHECK: loop:
; CHECK-NOT: mul
; CHECK: getelementptr [1 x i8]
define float @f(ptr %a, i64 %row, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %new, %loop ]
  %start = mul i64 %i, %n
  %index = add i64 %start, %row
  %p = getelementptr float, ptr %a, i64 %index
  %x = load float, ptr %p
  %new = fadd float %sum, %x
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret float %new
}
; -----
; The address is an addressing mode already.
; CHECK: getelementptr float, ptr %a, i64 %i
define void @f(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr float, ptr %a, i64 %i
  store float 0.0, ptr %p
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: hoist-arithmetic
; CHECK: %often = mul
; CHECK: loop:
; CHECK: %seldom = add
declare void @use(i64)
define void @f(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %often = mul i64 %n, %n
  %is_odd = icmp eq i64 %i, %often
  br i1 %is_odd, label %rare, label %latch, !prof !0
rare:
  %seldom = add i64 %n, 7
  call void @use(i64 %seldom)
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
!0 = !{!"branch_weights", i32 1, i32 100}
; -----
; The loop's own counter serves.
; CHECK: loop:
; CHECK: phi i64
; CHECK-NOT: phi
; CHECK-NOT: add nsw i64 %i, %row
; CHECK: foot:
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, i64 %n, i64 %row) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %foot ]
  %index = add nsw i64 %i, %row
  %at = getelementptr i32, ptr %p, i64 %index
  store i32 0, ptr %at
  br label %foot
foot:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; A counter that only ends the loop gives way to one that has other work.
; CHECK: loop:
; CHECK-NOT: icmp ne i64 %fewer, 0
; CHECK: icmp ne i64 %next
define void @f(ptr %a, i64 %first, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %first, %entry ], [ %next, %loop ]
  %left = phi i64 [ %n, %entry ], [ %fewer, %loop ]
  %p = getelementptr float, ptr %a, i64 %i
  store float 0.0, ptr %p
  %next = add i64 %i, 2
  %fewer = add i64 %left, -1
  %more = icmp ne i64 %fewer, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}
