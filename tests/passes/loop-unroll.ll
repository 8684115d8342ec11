; passes: loop-unroll
; Four rounds at a time, then the loop as it was.
; CHECK: store volatile
; CHECK-NOT: br i1
; CHECK: store volatile
; CHECK-NOT: br i1
; CHECK: store volatile
; CHECK-NOT: br i1
; CHECK: store volatile
; CHECK: br i1
; CHECK: store volatile
define void @f(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store volatile i64 %i, ptr %p
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; Not for size.
; CHECK: store volatile
; CHECK-NOT: store volatile
define void @f(ptr %p, i64 %n) optsize {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store volatile i64 %i, ptr %p
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; No counter decides the exit.
; CHECK: store volatile
; CHECK-NOT: store volatile
define void @f(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store volatile i64 %i, ptr %p
  %next = load volatile i64, ptr %p
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; The counter wraps in the first round, so there are three.
; passes: loop-unroll-full,instcombine
; CHECK: i8 -1
; CHECK: i8 0
; CHECK: i8 1
; CHECK-NOT: store
define void @f(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ -1, %entry ], [ %next, %loop ]
  store volatile i8 %i, ptr %p
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 2
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; Too many rounds.
; passes: loop-unroll-full
; CHECK: phi
define void @f(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store volatile i64 %i, ptr %p
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 1000
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: loop-unroll-full,simplifycfg
; What only the first round does comes before the loop.
; CHECK: call void @g
; CHECK: phi i64
; CHECK-NOT: call void @g
; CHECK: ret void
declare void @g()
define void @f(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %foot ]
  %first = phi i1 [ true, %entry ], [ false, %foot ]
  br i1 %first, label %once, label %foot
once:
  call void @g()
  br label %foot
foot:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: loop-unroll-full,simplifycfg
; CHECK: phi i1
; CHECK: call void @g
declare void @g()
define void @f(i64 %n, i1 %again) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %foot ]
  %first = phi i1 [ true, %entry ], [ %again, %foot ]
  br i1 %first, label %once, label %foot
once:
  call void @g()
  br label %foot
foot:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: loop-unroll,simplifycfg
; 7 divides the count, so no loop does a rest.
; CHECK: store
; CHECK: store
; CHECK: store
; CHECK: store
; CHECK: store
; CHECK: store
; CHECK: store
; CHECK-NOT: store
; CHECK: ret void
define void @f(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %foot ]
  %at = getelementptr i64, ptr %p, i64 %i
  store i64 %i, ptr %at
  br label %foot
foot:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 343
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: loop-unroll-full,simplifycfg,instsimplify
; An exit before the latch bounds the rounds.
; CHECK: call void @g(i64 0)
; CHECK: call void @g(i64 1)
; CHECK: call void @g(i64 2)
declare void @g(i64)
declare i1 @more()
define void @f() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %stays = icmp ne i64 %i, 3
  br i1 %stays, label %latch, label %done
latch:
  call void @g(i64 %i)
  %next = add i64 %i, 1
  %again = call i1 @more()
  br i1 %again, label %loop, label %done
done:
  ret void
}
; -----
; passes: loop-unroll-full,instsimplify
; The step is a constant from the second round on.
; CHECK: call i1 @more(i32 0)
; CHECK: call i1 @more(i32 6)
declare i1 @more(i32)
define void @f() {
entry:
  br label %loop
loop:
  %step = phi i32 [ 0, %entry ], [ 6, %loop ]
  %again = call i1 @more(i32 %step)
  br i1 %again, label %loop, label %done
done:
  ret void
}
; -----
; passes: default<O2>
; The inner loops have constant counts once the outer one is unrolled, and the array then leaves memory.
; CHECK-NOT: alloca
declare i32 @next(i32)
define i32 @f() {
entry:
  %v = alloca [4 x i32]
  store <4 x i32> zeroinitializer, ptr %v
  br label %outer
outer:
  %a = phi i64 [ 0, %entry ], [ %a.next, %latch ]
  br label %inner
inner:
  %b = phi i64 [ %a, %outer ], [ %b.next, %inner ]
  %at = getelementptr inbounds i32, ptr %v, i64 %b
  %old = load i32, ptr %at
  %new = call i32 @next(i32 %old)
  store i32 %new, ptr %at
  %b.next = add nsw i64 %b, 1
  %more = icmp slt i64 %b.next, 4
  br i1 %more, label %inner, label %latch
latch:
  %a.next = add nsw i64 %a, 1
  %again = icmp slt i64 %a.next, 3
  br i1 %again, label %outer, label %done
done:
  ret i32 %new
}
; -----
; passes: loop-unroll-full
; The index of the corner before is a counter from the second round on.
; CHECK: getelementptr float, ptr %p, i64 %last
; CHECK: phi i64
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, ptr %q, i64 %n, i64 %last) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = phi i64 [ %last, %entry ], [ %i, %loop ]
  %from = getelementptr float, ptr %p, i64 %j
  %x = load float, ptr %from
  %at = getelementptr float, ptr %q, i64 %i
  store float %x, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: loop-unroll
; The least of few numbers is hard to predict.
; CHECK: !unpredictable
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %best = phi i32 [ 99, %entry ], [ %less, %loop ]
  %from = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %is_less = icmp slt i32 %x, %best
  %less = select i1 %is_less, i32 %x, i32 %best
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 60
  br i1 %more, label %loop, label %done
done:
  ret i32 %less
}
; -----
; passes: loop-unroll
; That of many is not.
; CHECK-NOT: !unpredictable
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %best = phi i32 [ 99, %entry ], [ %less, %loop ]
  %from = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %is_less = icmp slt i32 %x, %best
  %less = select i1 %is_less, i32 %x, i32 %best
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 6000
  br i1 %more, label %loop, label %done
done:
  ret i32 %less
}
; -----
; passes: loop-unroll-full
; The bits of a constant mask fold, so little is left of a round of `foreach_active`.
; CHECK-NOT: br i1
define float @f(<16 x float> %x) "lanewright-mask-bits"="1" "lanewright-addressing"="32" {
entry:
  br label %start
start:
  %sum = phi float [ 0.0, %entry ], [ %next, %start ]
  %lanes = phi i64 [ 65535, %entry ], [ %rest, %start ]
  %first = call i64 @llvm.cttz.i64(i64 %lanes, i1 false)
  %low = and i64 %first, 15
  %lane = xor i64 %low, 1
  %term = extractelement <16 x float> %x, i64 %lane
  %next = fadd float %sum, %term
  %below = add i64 %lanes, -1
  %rest = and i64 %lanes, %below
  %more = icmp ne i64 %rest, 0
  br i1 %more, label %start, label %done
done:
  ret float %next
}
; -----
; passes: loop-unroll
; A gang's rare path does not keep its loop from being unrolled.
; CHECK: fdiv
; CHECK: fdiv
; CHECK: fdiv
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %a, i64 %n) "lanewright-mask-bits"="32" "lanewright-width"="4" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %foot ]
  %p = getelementptr inbounds float, ptr %a, i64 %i
  %x = load float, ptr %p
  %is_odd = fcmp olt float %x, 0.0
  br i1 %is_odd, label %mend, label %foot, !prof !0
mend:
  %mended = fdiv float 1.0, %x
  br label %foot
foot:
  %y = phi float [ %x, %loop ], [ %mended, %mend ]
  store float %y, ptr %p
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
!0 = !{!"branch_weights", i32 1, i32 2000}
; -----
; passes: loop-unroll
; Each round waits for the last, so more of them at a time would gain nothing.
; CHECK: mul i32
; CHECK-NOT: mul i32
define i32 @hash(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %hash = phi i32 [ 1, %entry ], [ %new, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %at
  %mixed = xor i32 %hash, %x
  %new = mul i32 %mixed, 16777619
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %new
}
; -----
; passes: loop-unroll
; Where no round is left over, the old loop is skipped.
; CHECK: label %done, label %loop
define void @f(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store volatile i64 %i, ptr %p
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: default<O2>
; The inner count is known only when `gvn` has found it in memory. Then the outer loop can still be vectorized.
; CHECK: llvm.loop.unroll.runtime.disable
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr noalias %pixels, i64 %n) {
entry:
  %iterator = alloca [4 x i64]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  call void @llvm.memset.p0.i64(ptr %iterator, i8 0, i64 32, i1 false)
  br label %inner
inner:
  %j = load i64, ptr %iterator
  %at = getelementptr inbounds [2 x i64], ptr %pixels, i64 %i, i64 %j
  %x = load i64, ptr %at
  %following = add nuw nsw i64 %j, 1
  %at_term = getelementptr inbounds i64, ptr %iterator, i64 %following
  %term = load i64, ptr %at_term
  %sum = add i64 %x, %term
  %y = add i64 %sum, 7
  store i64 %y, ptr %at
  store i64 %following, ptr %iterator
  %again = icmp ult i64 %following, 2
  br i1 %again, label %inner, label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: loop-unroll
; The index of a ring seldom wraps.
; CHECK: !"branch_weights", i32 1, i32 1000
define void @ring(ptr %cells, i64 %length, ptr %goes_on) {
entry:
  br label %loop
loop:
  %at = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr i8, ptr %cells, i64 %at
  store i8 0, ptr %cell
  %after = add i64 %at, 1
  %is_end = icmp eq i64 %after, %length
  %next = select i1 %is_end, i64 0, i64 %after
  %more = load volatile i1, ptr %goes_on
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: loop-unroll
; A bounds check does not make a choice easier to predict.
; CHECK: !unpredictable
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, ptr %counts, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %count ]
  %from = getelementptr i64, ptr %p, i64 %i
  %x = load i64, ptr %from
  %is_large = icmp sgt i64 %x, 99
  %bin = select i1 %is_large, i64 7, i64 %x
  %fits = icmp ult i64 %bin, 50
  br i1 %fits, label %count, label %done
count:
  %to = getelementptr i8, ptr %counts, i64 %bin
  store i8 1, ptr %to
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: loop-unroll-full
; After one round there is a best so far.
; CHECK: xor i1 true, true
define i32 @f(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %tag = phi i64 [ 0, %entry ], [ %new_tag, %loop ]
  %best = phi i32 [ 0, %entry ], [ %new_best, %loop ]
  %from = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %is_some = trunc nuw i64 %tag to i1
  %is_none = xor i1 %is_some, true
  %is_less = icmp slt i32 %x, %best
  %takes = select i1 %is_none, i1 true, i1 %is_less
  %new_tag = select i1 %takes, i64 1, i64 %tag
  %new_best = select i1 %takes, i32 %x, i32 %best
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %new_best
}
; -----
; passes: loop-unroll-full
; The same where its index is negative until then.
; CHECK: or i1 false,
define i64 @f(ptr %p, i16 %n) {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %next, %latch ]
  %best = phi i64 [ -1, %entry ], [ %new_best, %latch ]
  %wide = zext i16 %i to i64
  %from = getelementptr i8, ptr %p, i64 %wide
  %is_better = load i1, ptr %from
  %is_none = icmp slt i64 %best, 0
  %takes = or i1 %is_none, %is_better
  br i1 %takes, label %take, label %latch
take:
  br label %latch
latch:
  %new_best = phi i64 [ %wide, %take ], [ %best, %loop ]
  %next = add i16 %i, 1
  %more = icmp ult i16 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %new_best
}
; -----
; passes: loop-unroll-full,instcombine,sroa
; A pointer that steps through a local array frees it as an index does.
; CHECK-NOT: alloca
define i32 @f(i32 %x) {
entry:
  %array = alloca [16 x i32]
  %end = getelementptr inbounds i8, ptr %array, i64 64
  br label %loop
loop:
  %at = phi ptr [ %array, %entry ], [ %next, %loop ]
  %v0 = phi i32 [ %x, %entry ], [ %v12, %loop ]
  %v1 = mul i32 %v0, %x
  %v2 = mul i32 %v1, %x
  %v3 = mul i32 %v2, %x
  %v4 = mul i32 %v3, %x
  %v5 = mul i32 %v4, %x
  %v6 = mul i32 %v5, %x
  %v7 = mul i32 %v6, %x
  %v8 = mul i32 %v7, %x
  %v9 = mul i32 %v8, %x
  %v10 = mul i32 %v9, %x
  %v11 = mul i32 %v10, %x
  %v12 = mul i32 %v11, %x
  store i32 %v12, ptr %at
  %next = getelementptr inbounds i8, ptr %at, i64 4
  %more = icmp ne ptr %next, %end
  br i1 %more, label %loop, label %done
done:
  %first = load i32, ptr %array
  ret i32 %first
}
; -----
; passes: loop-unroll-full
; Unrolling would only copy the inner loop.
; CHECK: br i1 %again
define void @f(ptr %p, i32 %x, i64 %n) {
entry:
  br label %outer
outer:
  %row = phi i64 [ 0, %entry ], [ %next_row, %latch ]
  br label %loop
loop:
  %i = phi i64 [ 0, %outer ], [ %next, %loop ]
  %v0 = load volatile i32, ptr %p
  %v1 = mul i32 %v0, %x
  %v2 = mul i32 %v1, %x
  %v3 = mul i32 %v2, %x
  %v4 = mul i32 %v3, %x
  %v5 = mul i32 %v4, %x
  %v6 = mul i32 %v5, %x
  store volatile i32 %v6, ptr %p
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %latch
latch:
  %next_row = add nuw nsw i64 %row, 1
  %again = icmp ult i64 %next_row, 8
  br i1 %again, label %outer, label %done
done:
  ret void
}
