; passes: loop-vectorize
; The triple alone promises SSE2. The distance is tested before the loop, if it has rounds enough.
; CHECK: br i1
; CHECK: ptrtoint ptr %q
; CHECK: load <8 x i32>
; CHECK: store <4 x i32>
; CHECK: getelementptr i8, ptr
; CHECK: store <4 x i32>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, ptr %q, i64 %n, i64 %k) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %q, i64 %i
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 %y, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; The processor's name says how wide.
; CHECK: load <32 x i32>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, ptr %q, i64 %n, i64 %k) "target-cpu"="x86-64-v3" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 %y, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; Each round reads what the one before wrote.
; CHECK-NOT: x i32>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, ptr %q, i64 %n, i64 %k) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %ahead = add i64 %i, 1
  %from = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  %at = getelementptr i32, ptr %p, i64 %ahead
  store i32 %y, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; Reading ahead is fine.
; CHECK-NOT: ptrtoint
; CHECK: store <4 x i32>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, ptr %q, i64 %n, i64 %k) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %ahead = add i64 %i, 1
  %from = getelementptr i32, ptr %p, i64 %ahead
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 %y, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; Backwards, and from one address.
; CHECK: shufflevector <8 x i32>
; CHECK: store <4 x i32>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, ptr %q, i64 %n, i64 %k) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %back = sub i64 %n, %i
  %from = getelementptr i32, ptr %q, i64 %k
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  %at = getelementptr i32, ptr %p, i64 %back
  store i32 %y, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; A run-time stride is tested for 1.
; CHECK: icmp eq i64 %k, 1
; CHECK: load <8 x i32>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, ptr %q, i64 %n, i64 %k) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %far = mul i64 %i, %k
  %from = getelementptr i32, ptr %q, i64 %far
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 %y, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; A narrow index is tested for wrapping.
; CHECK: zext i32 %first
; CHECK: load <8 x i32>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr noalias %p, ptr %q, i32 %n, i32 %first) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = add i32 %i, %first
  %a = zext i32 %sum to i64
  %b = zext i32 %i to i64
  %from = getelementptr i32, ptr %q, i64 %a
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  %at = getelementptr i32, ptr %p, i64 %b
  store i32 %y, ptr %at
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; A bounds check stays in the loop that does the last rounds.
; CHECK: llvm.umin
; CHECK: store <4 x i32>
; CHECK: %ok = icmp
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, ptr %q, i64 %n, i64 %k) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %ok = icmp ult i64 %i, %k
  br i1 %ok, label %body, label %done
body:
  %from = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 %y, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; Floats are added in order.
; CHECK-NOT: x float>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define float @f(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %new, %loop ]
  %at = getelementptr float, ptr %p, i64 %i
  %x = load float, ptr %at
  %new = fadd float %sum, %x
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret float %new
}
; -----
; The kernel may not use vector registers.
; CHECK-NOT: x i32>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, ptr %q, i64 %n, i64 %k) "target-features"="-sse" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 %y, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; A branch becomes a mask.
; CHECK: call void @llvm.masked.store
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, ptr %q, i64 %n) "target-cpu"="x86-64-v3" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %at
  %c = icmp sgt i32 %x, 5
  br i1 %c, label %then, label %latch
then:
  %to = getelementptr i32, ptr %q, i64 %i
  store i32 %x, ptr %to
  br label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; SSE2 has no masked store, so the lanes are tested one by one, but only where they disagree.
; CHECK: switch i8
; CHECK: llvm.masked.store
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, ptr %q, i64 %n)  {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %at
  %c = icmp sgt i32 %x, 5
  br i1 %c, label %then, label %latch
then:
  %to = getelementptr i32, ptr %q, i64 %i
  store i32 %x, ptr %to
  br label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; A value of the round before.
; CHECK: shufflevector <32 x i32>
; CHECK: sub <32 x i32>
; CHECK: sub <4 x i32>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, ptr %q, i64 %n) "target-cpu"="x86-64-v3" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %last = phi i32 [ 0, %entry ], [ %x, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %at
  %d = sub i32 %x, %last
  %to = getelementptr i32, ptr %q, i64 %i
  store i32 %d, ptr %to
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; Records of two.
; CHECK: store <8 x i32>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, ptr %q, i64 %n) "target-cpu"="x86-64-v3" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %at
  %y = mul i32 %x, %x
  %to = getelementptr [2 x i32], ptr %q, i64 %i
  store i32 %x, ptr %to
  %second = getelementptr i32, ptr %to, i64 1
  store i32 %y, ptr %second
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; Whether any element is large.
; CHECK: reduce.or
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(ptr %p, i64 %n) "target-cpu"="x86-64-v3" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %found = phi i32 [ 0, %entry ], [ %now, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %at
  %c = icmp sgt i32 %x, 5
  %now = select i1 %c, i32 1, i32 %found
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %now
}
; -----
; The sum so far is stored, so it is no reduction.
; CHECK-NOT: x i32>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, i64 %n) "target-cpu"="x86-64-v3" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %now, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %at
  %now = add i32 %sum, %x
  store i32 %now, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; A division has no vector form, and there is nothing else to gain.
; CHECK-NOT: x i32>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, i32 %k, i64 %n) "target-cpu"="x86-64-v3" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %at
  %y = sdiv i32 %k, %x
  store i32 %y, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; The last index at which something holds is the greatest.
; CHECK: llvm.vector.reduce.smax
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %foot ]
  %old = phi i32 [ -7, %entry ], [ %last, %foot ]
  %at = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %at
  %hit = icmp slt i32 %x, 0
  %index = trunc i64 %i to i32
  %last = select i1 %hit, i32 %index, i32 %old
  br label %foot
foot:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 1000
  br i1 %more, label %loop, label %done
done:
  ret i32 %last
}
; -----
; Not if the index may wrap.
; CHECK-NOT: x i32>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %foot ]
  %old = phi i32 [ -7, %entry ], [ %last, %foot ]
  %at = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %at
  %hit = icmp slt i32 %x, 0
  %index = trunc i64 %i to i32
  %last = select i1 %hit, i32 %index, i32 %old
  br label %foot
foot:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %last
}
; -----
; passes: loop-vectorize
; Five rounds down a column are left to unrolling.
; CHECK-NOT: x i32>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(ptr %p) "target-cpu"="x86-64-v3" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %at = getelementptr inbounds [192 x i32], ptr %p, i64 %i
  %x = load i32, ptr %at
  %a = xor i32 %x, 5
  %b = add i32 %a, %x
  %c = lshr i32 %b, 3
  %d = xor i32 %c, %b
  %e = call i32 @llvm.smax.i32(i32 %d, i32 %x)
  %more = add i32 %sum, %e
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, 5
  br i1 %again, label %loop, label %done
done:
  ret i32 %more
}
; -----
; A search reads ahead within its object.
; CHECK: icmp eq <8 x i32>
; CHECK: @llvm.vector.reduce.or.v8i1
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
@table = global [100 x i32] zeroinitializer
define i64 @f(i32 %wanted) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr inbounds i32, ptr @table, i64 %i
  %x = load i32, ptr %at
  %is_found = icmp eq i32 %x, %wanted
  br i1 %is_found, label %found, label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 100
  br i1 %more, label %loop, label %missing
found:
  ret i64 %i
missing:
  ret i64 -1
}
; -----
; It may end before it passes the end of the object, so it does not.
; CHECK-NOT: x i1>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
@table = global [50 x i32] zeroinitializer
define i64 @f(i32 %wanted) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr inbounds i32, ptr @table, i64 %i
  %x = load i32, ptr %at
  %is_found = icmp eq i32 %x, %wanted
  br i1 %is_found, label %found, label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 100
  br i1 %more, label %loop, label %missing
found:
  ret i64 %i
missing:
  ret i64 -1
}
; -----
; Columns are summed side by side, each in its order, if the results lie elsewhere.
; CHECK: ptrtoint ptr %out
; CHECK: fadd <8 x float>
; CHECK: store <8 x float>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %out, ptr %in, i64 %n) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %next_i, %foot ]
  %column = getelementptr inbounds float, ptr %in, i64 %i
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %next_j, %inner ]
  %sum = phi float [ 0.0, %outer ], [ %more, %inner ]
  %from = getelementptr inbounds [100 x float], ptr %column, i64 %j
  %x = load float, ptr %from
  %more = fadd float %sum, %x
  %next_j = add nuw nsw i64 %j, 1
  %repeats = icmp ne i64 %next_j, %n
  br i1 %repeats, label %inner, label %foot
foot:
  %at = getelementptr inbounds float, ptr %out, i64 %i
  store float %more, ptr %at
  %next_i = add nuw nsw i64 %i, 1
  %goes_on = icmp ne i64 %next_i, 96
  br i1 %goes_on, label %outer, label %done
done:
  ret void
}
; -----
; The lanes would take different ways.
; CHECK-NOT: fadd <
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %out, ptr %in, i64 %n) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %next_i, %foot ]
  %column = getelementptr inbounds float, ptr %in, i64 %i
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %next_j, %inner ]
  %sum = phi float [ 0.0, %outer ], [ %more, %inner ]
  %from = getelementptr inbounds [100 x float], ptr %column, i64 %j
  %x = load float, ptr %from
  %more = fadd float %sum, %x
  %next_j = add nuw nsw i64 %j, 1
  %repeats = icmp ne i64 %next_j, %i
  br i1 %repeats, label %inner, label %foot
foot:
  %at = getelementptr inbounds float, ptr %out, i64 %i
  store float %more, ptr %at
  %next_i = add nuw nsw i64 %i, 1
  %goes_on = icmp ne i64 %next_i, 96
  br i1 %goes_on, label %outer, label %done
done:
  ret void
}
; -----
; A later column may hold an earlier result.
; CHECK-NOT: fadd <
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %out, ptr %in, i64 %n) {
entry:
  %later = getelementptr inbounds float, ptr %in, i64 1
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %next_i, %foot ]
  %column = getelementptr inbounds float, ptr %in, i64 %i
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %next_j, %inner ]
  %sum = phi float [ 0.0, %outer ], [ %more, %inner ]
  %from = getelementptr inbounds [100 x float], ptr %column, i64 %j
  %x = load float, ptr %from
  %more = fadd float %sum, %x
  %next_j = add nuw nsw i64 %j, 1
  %repeats = icmp ne i64 %next_j, %n
  br i1 %repeats, label %inner, label %foot
foot:
  %at = getelementptr inbounds float, ptr %later, i64 %i
  store float %more, ptr %at
  %next_i = add nuw nsw i64 %i, 1
  %goes_on = icmp ne i64 %next_i, 96
  br i1 %goes_on, label %outer, label %done
done:
  ret void
}
; -----
; A step of 1 gets a loop of its own.
; CHECK: icmp eq i64 %step, 1
; CHECK: store <4 x i32>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, i64 %n, i64 noundef %step) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %at
  %y = add i32 %x, 1
  store i32 %y, ptr %at
  %next = add nsw i64 %i, %step
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; Cases become masks. Where masked stores may be slow, all lanes on and none are tested first.
; CHECK: icmp eq <32 x i32>
; CHECK: switch i32
; CHECK: @llvm.masked.store
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr noalias %p, ptr %q, i64 %n) "target-cpu"="x86-64-v3" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %from = getelementptr inbounds i32, ptr %q, i64 %i
  %x = load i32, ptr %from
  switch i32 %x, label %latch [ i32 3, label %write
                                i32 9, label %write ]
write:
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 %x, ptr %at
  br label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; A pointer that is one round behind another is a recurrence too.
; CHECK: load <8 x i32>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 1, %entry ], [ %next, %loop ]
  %before = phi ptr [ %p, %entry ], [ %at, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %new, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %before
  %new = add i32 %sum, %x
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %new
}
; -----
; passes: default<O2>
; The vectors of an aligned array are aligned, which lets SSE read them as operands.
; CHECK: load <
; CHECK-NOT: align 4
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
@numbers = global [1024 x float] zeroinitializer, align 16
define void @f() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds float, ptr @numbers, i64 %i
  %x = load float, ptr %p
  %y = fadd float %x, 1.0
  store float %y, ptr %p
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 1024
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: loop-vectorize
; Seven arrays need 21 tests, which a round of seven loads and stores pays for.
; CHECK: store <
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p0, ptr %p1, ptr %p2, ptr %p3, ptr %p4, ptr %p5, ptr %p6, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at0 = getelementptr inbounds float, ptr %p0, i64 %i
  %x0 = load float, ptr %at0
  %y0 = fadd float %x0, 1.0
  store float %y0, ptr %at0
  %at1 = getelementptr inbounds float, ptr %p1, i64 %i
  %x1 = load float, ptr %at1
  %y1 = fadd float %x1, 1.0
  store float %y1, ptr %at1
  %at2 = getelementptr inbounds float, ptr %p2, i64 %i
  %x2 = load float, ptr %at2
  %y2 = fadd float %x2, 1.0
  store float %y2, ptr %at2
  %at3 = getelementptr inbounds float, ptr %p3, i64 %i
  %x3 = load float, ptr %at3
  %y3 = fadd float %x3, 1.0
  store float %y3, ptr %at3
  %at4 = getelementptr inbounds float, ptr %p4, i64 %i
  %x4 = load float, ptr %at4
  %y4 = fadd float %x4, 1.0
  store float %y4, ptr %at4
  %at5 = getelementptr inbounds float, ptr %p5, i64 %i
  %x5 = load float, ptr %at5
  %y5 = fadd float %x5, 1.0
  store float %y5, ptr %at5
  %at6 = getelementptr inbounds float, ptr %p6, i64 %i
  %x6 = load float, ptr %at6
  %y6 = fadd float %x6, 1.0
  store float %y6, ptr %at6
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: loop-vectorize
; A cast that saturates becomes a clamp and a plain cast.
; CHECK: fptosi <
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr noalias %from, ptr noalias %to, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr inbounds float, ptr %from, i64 %i
  %x = load float, ptr %source
  %byte = call i8 @llvm.fptoui.sat.i8.f32(float %x)
  %target = getelementptr inbounds i8, ptr %to, i64 %i
  store i8 %byte, ptr %target
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: default<O2>
; Rust's `(0..n).map(f).sum()`, whose counter steps by its own test.
; CHECK: xor <
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %new, %body ]
  %more = icmp ult i32 %i, %n
  %step = zext i1 %more to i32
  %next = add i32 %i, %step
  br i1 %more, label %body, label %done
body:
  %high = lshr i32 %i, 3
  %term = xor i32 %i, %high
  %new = add i32 %sum, %term
  br label %head
done:
  ret i32 %sum
}
; -----
; passes: loop-vectorize,adce,early-cse
; Members that are computed alike stay in the order of memory.
; CHECK-NOT: shufflevector
; CHECK: fmul <4 x float>
; CHECK-NOT: shufflevector
; CHECK: ret void
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %points, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at_x = getelementptr inbounds [2 x float], ptr %points, i64 %i, i64 0
  %at_y = getelementptr inbounds [2 x float], ptr %points, i64 %i, i64 1
  %x = load float, ptr %at_x
  %y = load float, ptr %at_y
  %new_x = fmul float %x, 2.0
  %new_y = fmul float 3.0, %y
  store float %new_x, ptr %at_x
  store float %new_y, ptr %at_y
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; Two pointers that meet.
; CHECK: store <
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @reverse(ptr %first, ptr %last) {
entry:
  br label %loop
loop:
  %low = phi ptr [ %first, %entry ], [ %higher, %loop ]
  %high = phi ptr [ %last, %entry ], [ %lower, %loop ]
  %a = load i32, ptr %low
  %b = load i32, ptr %high
  store i32 %b, ptr %low
  store i32 %a, ptr %high
  %higher = getelementptr inbounds i8, ptr %low, i64 4
  %lower = getelementptr inbounds i8, ptr %high, i64 -4
  %more = icmp ult ptr %higher, %lower
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; `fmaxf` skips a NaN in any order.
; CHECK: call float @llvm.vector.reduce.fmax
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define float @f(ptr %p, float %start, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %most = phi float [ %start, %entry ], [ %new, %loop ]
  %at = getelementptr inbounds float, ptr %p, i64 %i
  %x = load float, ptr %at
  %new = call float @llvm.maxnum.f32(float %most, float %x)
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret float %new
}
; -----
; Without SSE4, rounding needs no call.
; CHECK-NOT: @llvm.floor.v
; CHECK: fadd <
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds float, ptr %p, i64 %i
  %x = load float, ptr %at
  %whole = call float @llvm.floor.f32(float %x)
  store float %whole, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; After many bytes at a time come eight, so that few are left.
; CHECK: add <128 x i8>
; CHECK: add <8 x i8>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, i64 %n) "target-cpu"="haswell" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i8, ptr %p, i64 %i
  %x = load i8, ptr %at
  %y = add i8 %x, 3
  store i8 %y, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; No more lanes than the array has elements.
; CHECK-NOT: <32 x i32>
; CHECK: store <8 x i32>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
declare void @use(ptr)
define void @f(i64 %n) "target-cpu"="haswell" {
entry:
  %array = alloca [12 x i32]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %array, i64 %i
  store i32 7, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  call void @use(ptr %array)
  ret void
}
; -----
; With SSE2 each of two arms would test every lane.
; CHECK-NOT: x i32>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr noalias %p, ptr noalias %q, ptr noalias %r, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %at
  %y = add i32 %x, 3
  %z = xor i32 %y, 9
  %c = icmp sgt i32 %z, 5
  br i1 %c, label %then, label %else
then:
  %in_q = getelementptr i32, ptr %q, i64 %i
  store i32 %y, ptr %in_q
  br label %latch
else:
  %in_r = getelementptr i32, ptr %r, i64 %i
  store i32 %z, ptr %in_r
  br label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; A stride that an outer loop steps is 1 at most once, and gets no copy for that.
; CHECK-NOT: x i8>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, i64 %n) {
entry:
  br label %outer
outer:
  %stride = phi i64 [ 1, %entry ], [ %longer, %latch ]
  br label %loop
loop:
  %i = phi i64 [ 0, %outer ], [ %next, %loop ]
  %index = mul nuw nsw i64 %i, %stride
  %at = getelementptr inbounds i8, ptr %p, i64 %index
  store i8 0, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %latch
latch:
  %longer = add nuw nsw i64 %stride, 1
  %again = icmp ult i64 %longer, %n
  br i1 %again, label %outer, label %done
done:
  ret void
}
; -----
; A choice that no round changes keeps its one condition.
; CHECK: select i1 %is_negated, <
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, i64 %n, i1 %is_negated) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %at
  %negated = sub i32 0, %x
  %chosen = select i1 %is_negated, i32 %negated, i32 %x
  store i32 %chosen, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
