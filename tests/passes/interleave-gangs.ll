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
; -----
; Four fused sums do not fill the cycles that they wait, so two tiles run side by side. A prefetch is no hindrance.
; CHECK: phi <8 x float>
; CHECK: phi <8 x float>
; CHECK: phi <8 x float>
; CHECK: phi <8 x float>
; CHECK: phi <8 x float>
; CHECK: phi <8 x float>
; CHECK: phi <8 x float>
; CHECK: phi <8 x float>
; CHECK: phi <8 x float>
; CHECK: phi <8 x float>
; CHECK: phi <8 x float>
; CHECK: phi <8 x float>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr noalias %p, ptr noalias %q, <8 x float> %k, i64 %n) #0 {
entry:
  br label %outer
outer:
  %tile = phi i64 [ 0, %entry ], [ %next.tile, %foot ]
  %from = getelementptr inbounds [128 x i8], ptr %p, i64 %tile
  br label %inner
inner:
  %row = phi i64 [ 0, %outer ], [ %next.row, %inner ]
  %sum0 = phi <8 x float> [ zeroinitializer, %outer ], [ %next0, %inner ]
  %sum1 = phi <8 x float> [ zeroinitializer, %outer ], [ %next1, %inner ]
  %sum2 = phi <8 x float> [ zeroinitializer, %outer ], [ %next2, %inner ]
  %sum3 = phi <8 x float> [ zeroinitializer, %outer ], [ %next3, %inner ]
  %at = getelementptr inbounds [4096 x i8], ptr %from, i64 %row
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 0, i32 1)
  %at0 = getelementptr inbounds i8, ptr %at, i64 0
  %x0 = load <8 x float>, ptr %at0, align 4
  %product0 = fmul contract <8 x float> %x0, %k
  %next0 = fadd contract <8 x float> %sum0, %product0
  %at1 = getelementptr inbounds i8, ptr %at, i64 32
  %x1 = load <8 x float>, ptr %at1, align 4
  %product1 = fmul contract <8 x float> %x1, %k
  %next1 = fadd contract <8 x float> %sum1, %product1
  %at2 = getelementptr inbounds i8, ptr %at, i64 64
  %x2 = load <8 x float>, ptr %at2, align 4
  %product2 = fmul contract <8 x float> %x2, %k
  %next2 = fadd contract <8 x float> %sum2, %product2
  %at3 = getelementptr inbounds i8, ptr %at, i64 96
  %x3 = load <8 x float>, ptr %at3, align 4
  %product3 = fmul contract <8 x float> %x3, %k
  %next3 = fadd contract <8 x float> %sum3, %product3
  %next.row = add nuw i64 %row, 1
  %more.rows = icmp ult i64 %next.row, %n
  br i1 %more.rows, label %inner, label %foot
foot:
  %to = getelementptr inbounds [128 x i8], ptr %q, i64 %tile
  %to0 = getelementptr inbounds i8, ptr %to, i64 0
  store <8 x float> %next0, ptr %to0, align 4
  %to1 = getelementptr inbounds i8, ptr %to, i64 32
  store <8 x float> %next1, ptr %to1, align 4
  %to2 = getelementptr inbounds i8, ptr %to, i64 64
  store <8 x float> %next2, ptr %to2, align 4
  %to3 = getelementptr inbounds i8, ptr %to, i64 96
  store <8 x float> %next3, ptr %to3, align 4
  %next.tile = add nuw i64 %tile, 1
  %more.tiles = icmp ult i64 %next.tile, %n
  br i1 %more.tiles, label %outer, label %done
done:
  ret void
}
attributes #0 = { "lanewright-mask-bits"="32" "lanewright-addressing"="32" "target-features"="+avx2,+fma" }
