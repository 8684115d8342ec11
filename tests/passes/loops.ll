; passes: licm
; A place that only this loop touches lives in a register, and is stored at the exit.
; CHECK: load i64, ptr %total
; CHECK: loop:
; CHECK-NOT: store
; CHECK: done:
; CHECK-NEXT: store i64
define void @promoted(ptr %total, i64 %n) "target-features"="+sse2" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %old = load i64, ptr %total
  %new = add i64 %old, %i
  store i64 %new, ptr %total
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: loop-unroll-full,instcombine,simplifycfg
; CHECK: ret i64 6
define i64 @unrolled() "target-features"="+sse2" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %new, %loop ]
  %new = add i64 %sum, %i
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 4
  br i1 %more, label %loop, label %done
done:
  ret i64 %new
}
; -----
; passes: loop-idiom,loop-deletion
; CHECK: llvm.memset
; CHECK-NOT: phi
target datalayout = "e-i64:64-n8:16:32:64"
target triple = "x86_64-unknown-linux-gnu"
define void @cleared(ptr %p, i64 %n) "target-features"="+sse2" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: loop-vectorize
; CHECK: @summed
; CHECK: load <8 x i32>
; CHECK: llvm.vector.reduce.add
; Each round of the second loop reads what the round before wrote.
; CHECK: @carried
; CHECK-NOT: x i32>
; CHECK: ret void
target datalayout = "e-i64:64-n8:16:32:64"
target triple = "x86_64-unknown-linux-gnu"
define i32 @summed(ptr %p, i64 %n) "target-features"="+sse2" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %new, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  %value = load i32, ptr %at
  %new = add nsw i32 %sum, %value
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %new
}
define void @carried(ptr %p, i64 %n) "target-features"="+sse2" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  %value = load i32, ptr %at
  %new = add i32 %value, 1
  %after = getelementptr inbounds i32, ptr %at, i64 1
  store i32 %new, ptr %after
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: loop-simplify
; The hints stay with the inner loop, whose latch is also one of the outer loop's.
; CHECK: inner:
; CHECK-NEXT: !llvm.loop
define void @f(i1 %skip, i1 %again) {
entry:
  br label %outer
outer:
  br i1 %skip, label %outer, label %inner
inner:
  br i1 %again, label %inner, label %outer, !llvm.loop !0
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
