; passes: prefetch-heaps,prefetch-heaps
; Two levels on, the loads are of the elements from 4 * left + 3 to 4 * left + 10. A second run adds nothing.
; CHECK: mul i64 %left, 32
; CHECK: i64 24
; CHECK-NEXT: call void @llvm.prefetch
; CHECK-NEXT: i64 80
; CHECK-NEXT: call void @llvm.prefetch
; CHECK-NEXT: %at_left =
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i64 @f(ptr %heap, i64 %n) {
entry:
  br label %loop
loop:
  %left = phi i64 [ 1, %entry ], [ %next, %loop ]
  %at_left = getelementptr i64, ptr %heap, i64 %left
  %at_right = getelementptr i8, ptr %at_left, i64 8
  %x = load i64, ptr %at_left
  %y = load i64, ptr %at_right
  %is_right = icmp ult i64 %x, %y
  %step = zext i1 %is_right to i64
  %child = add i64 %left, %step
  %twice = shl i64 %child, 1
  %next = or disjoint i64 %twice, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %child
}
; -----
; passes: prefetch-heaps
; The CPU itself fetches ahead of an index that only creeps on.
; CHECK-NOT: prefetch
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i64 @f(ptr %heap, i64 %n) {
entry:
  br label %loop
loop:
  %left = phi i64 [ 1, %entry ], [ %next, %loop ]
  %at_left = getelementptr i64, ptr %heap, i64 %left
  %at_right = getelementptr i8, ptr %at_left, i64 8
  %x = load i64, ptr %at_left
  %y = load i64, ptr %at_right
  %is_right = icmp ult i64 %x, %y
  %step = zext i1 %is_right to i64
  %child = add i64 %left, %step
  %next = add i64 %child, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %child
}
