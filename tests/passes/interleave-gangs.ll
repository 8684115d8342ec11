; passes: interleave-gangs
; Each gang waits for its own products, so several start together.
; CHECK: load <8 x float>
; CHECK-NEXT: load <8 x float>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, i32 %n) "lanewright-mask-bits"="32" "target-features"="+avx2" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr float, ptr %p, i32 %i
  %x0 = load <8 x float>, ptr %at
  %x1 = fmul <8 x float> %x0, %x0
  %x2 = fmul <8 x float> %x1, %x1
  %x3 = fmul <8 x float> %x2, %x2
  %x4 = fmul <8 x float> %x3, %x3
  %x5 = fmul <8 x float> %x4, %x4
  %x6 = fmul <8 x float> %x5, %x5
  %x7 = fmul <8 x float> %x6, %x6
  %x8 = fmul <8 x float> %x7, %x7
  %x9 = fmul <8 x float> %x8, %x8
  %x10 = fmul <8 x float> %x9, %x9
  %x11 = fmul <8 x float> %x10, %x10
  %x12 = fmul <8 x float> %x11, %x11
  %x13 = fmul <8 x float> %x12, %x12
  %x14 = fmul <8 x float> %x13, %x13
  %x15 = fmul <8 x float> %x14, %x14
  %x16 = fmul <8 x float> %x15, %x15
  %x17 = fmul <8 x float> %x16, %x16
  %x18 = fmul <8 x float> %x17, %x17
  %x19 = fmul <8 x float> %x18, %x18
  %x20 = fmul <8 x float> %x19, %x19
  %x21 = fmul <8 x float> %x20, %x20
  %x22 = fmul <8 x float> %x21, %x21
  %x23 = fmul <8 x float> %x22, %x22
  %x24 = fmul <8 x float> %x23, %x23
  %to = getelementptr float, ptr %at, i32 0
  store <8 x float> %x24, ptr %to
  %next = add nsw i32 %i, 8
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; Each gang reads what the one before wrote.
; CHECK: load <8 x float>
; CHECK-NOT: load <8 x float>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, i32 %n) "lanewright-mask-bits"="32" "target-features"="+avx2" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr float, ptr %p, i32 %i
  %x0 = load <8 x float>, ptr %at
  %x1 = fmul <8 x float> %x0, %x0
  %x2 = fmul <8 x float> %x1, %x1
  %x3 = fmul <8 x float> %x2, %x2
  %x4 = fmul <8 x float> %x3, %x3
  %x5 = fmul <8 x float> %x4, %x4
  %x6 = fmul <8 x float> %x5, %x5
  %x7 = fmul <8 x float> %x6, %x6
  %x8 = fmul <8 x float> %x7, %x7
  %x9 = fmul <8 x float> %x8, %x8
  %x10 = fmul <8 x float> %x9, %x9
  %x11 = fmul <8 x float> %x10, %x10
  %x12 = fmul <8 x float> %x11, %x11
  %x13 = fmul <8 x float> %x12, %x12
  %x14 = fmul <8 x float> %x13, %x13
  %x15 = fmul <8 x float> %x14, %x14
  %x16 = fmul <8 x float> %x15, %x15
  %x17 = fmul <8 x float> %x16, %x16
  %x18 = fmul <8 x float> %x17, %x17
  %x19 = fmul <8 x float> %x18, %x18
  %x20 = fmul <8 x float> %x19, %x19
  %x21 = fmul <8 x float> %x20, %x20
  %x22 = fmul <8 x float> %x21, %x21
  %x23 = fmul <8 x float> %x22, %x22
  %x24 = fmul <8 x float> %x23, %x23
  %to = getelementptr float, ptr %at, i32 8
  store <8 x float> %x24, ptr %to
  %next = add nsw i32 %i, 8
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; The gangs store down their own columns if the rows are long enough, and none looks at what the one before left in %kept.
; CHECK: icmp ule i64
; CHECK: fmul <8 x float>
; CHECK-NEXT: fmul <8 x float>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <8 x float> @f(ptr %p, i64 %n, i64 %row, i1 %has_rows) "lanewright-mask-bits"="32" "target-features"="+avx2" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %kept = phi <8 x float> [ zeroinitializer, %entry ], [ %last, %latch ]
  %column = getelementptr inbounds float, ptr %p, i64 %i
  %first = load <8 x float>, ptr %column
  br i1 %has_rows, label %rows, label %latch
rows:
  %r = phi i64 [ 0, %loop ], [ %next_r, %rows ]
  %x = phi <8 x float> [ %first, %loop ], [ %z, %rows ]
  %y = fmul <8 x float> %x, %x
  %z = fmul <8 x float> %y, %y
  %down = mul nsw i64 %r, %row
  %at = getelementptr inbounds float, ptr %column, i64 %down
  store <8 x float> %z, ptr %at
  %next_r = add nsw i64 %r, 1
  %repeats = icmp slt i64 %next_r, 100
  br i1 %repeats, label %rows, label %latch
latch:
  %last = phi <8 x float> [ %kept, %loop ], [ %z, %rows ]
  %next = add nsw i64 %i, 8
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret <8 x float> %last
}
