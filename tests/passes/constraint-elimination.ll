; passes: constraint-elimination
; The loop's bound is below the length.
; CHECK: br i1 true, label %body
define void @f(i64 %n, i64 %length) {
entry:
  %some = icmp ne i64 %n, 0
  %fits = icmp ule i64 %n, %length
  %enter = and i1 %some, %fits
  br i1 %enter, label %loop, label %done
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %ok = icmp ult i64 %i, %length
  br i1 %ok, label %body, label %panic
panic:
  unreachable
body:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; Nothing relates the two.
; CHECK: %ok = icmp ult
define void @f(i64 %n, i64 %length) {
entry:
  %enter = icmp ne i64 %n, 0
  br i1 %enter, label %loop, label %done
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %ok = icmp ult i64 %i, %length
  br i1 %ok, label %body, label %panic
panic:
  unreachable
body:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; The first round is not tested before the loop.
; CHECK: %ok = icmp ult
define void @f(i64 %n, i64 %length) {
entry:
  %enter = icmp ule i64 %n, %length
  br i1 %enter, label %loop, label %done
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %ok = icmp ult i64 %i, %length
  br i1 %ok, label %body, label %panic
panic:
  unreachable
body:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; A counter that stops when it equals the bound stays below it.
; CHECK: br i1 true, label %body
define void @f(i64 %n, i64 %length) {
entry:
  %enter = icmp ne i64 %n, 0
  br i1 %enter, label %loop, label %done
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %ok = icmp ult i64 %i, %n
  br i1 %ok, label %body, label %panic
panic:
  unreachable
body:
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; With a step of 2 it may miss the bound.
; CHECK: %ok = icmp ult
define void @f(i64 %n, i64 %length) {
entry:
  %enter = icmp ne i64 %n, 0
  br i1 %enter, label %loop, label %done
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %ok = icmp ult i64 %i, %n
  br i1 %ok, label %body, label %panic
panic:
  unreachable
body:
  %next = add i64 %i, 2
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; Counting down, with no flag.
; CHECK: br i1 true, label %body
define void @f(i64 %n, i64 %length) {
entry:
  %enter = icmp ne i64 %n, 0
  br i1 %enter, label %loop, label %done
loop:
  %i = phi i64 [ %n, %entry ], [ %next, %body ]
  %at = add i64 %i, -1
  %ok = icmp ult i64 %at, %n
  br i1 %ok, label %body, label %panic
panic:
  unreachable
body:
  %next = add i64 %i, -1
  %more = icmp ne i64 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; The shorter of two lengths.
; CHECK: br i1 true, label %body
define void @f(i64 %other, i64 %length) {
entry:
  %n = call i64 @llvm.umin.i64(i64 %other, i64 %length)
  %enter = icmp ne i64 %n, 0
  br i1 %enter, label %loop, label %done
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %ok = icmp ult i64 %i, %length
  br i1 %ok, label %body, label %panic
panic:
  unreachable
body:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; Pairs, up to half the length.
; CHECK: br i1 true, label %body
define void @f(i64 %length) {
entry:
  %n = lshr i64 %length, 1
  %enter = icmp ne i64 %n, 0
  br i1 %enter, label %loop, label %done
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %even = shl i64 %i, 1
  %odd = or disjoint i64 %even, 1
  %ok = icmp ult i64 %odd, %length
  br i1 %ok, label %body, label %panic
panic:
  unreachable
body:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; The element after the last is out of bounds.
; CHECK: %ok = icmp ult
define void @f(i64 %n, i64 %length) {
entry:
  %enter = icmp ne i64 %n, 0
  br i1 %enter, label %loop, label %done
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %at = add nuw i64 %i, 1
  %ok = icmp ult i64 %at, %n
  br i1 %ok, label %body, label %panic
panic:
  unreachable
body:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; An unsigned counter below its bound does not wrap.
; CHECK: %next = add nuw i32
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, i32 %n) {
entry:
  %enter = icmp ne i32 %n, 0
  br i1 %enter, label %loop, label %done
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %wide = zext i32 %i to i64
  %at = getelementptr i8, ptr %p, i64 %wide
  store i8 1, ptr %at
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; One that may equal it does.
; CHECK: %next = add i32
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
  %next = add i32 %i, 1
  %more = icmp ule i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; A phi that lags behind the tested counter.
; CHECK: br i1 true, label %body
define void @f(i64 %n, i64 %length) {
entry:
  %enter = icmp ugt i64 %n, 1
  br i1 %enter, label %loop, label %done
loop:
  %i = phi i64 [ 1, %entry ], [ %next, %body ]
  %lag = phi i64 [ 0, %entry ], [ %i, %body ]
  %ok = icmp ult i64 %lag, %n
  br i1 %ok, label %body, label %panic
panic:
  unreachable
body:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: constraint-elimination
; CHECK: select
; CHECK: %far = srem
define void @ring(ptr %p, i32 %n) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i32 %i, 1
  %near = srem i32 %next, %n
  store volatile i32 %near, ptr %p
  %triple = mul nsw i32 %i, 3
  %far = srem i32 %triple, %n
  store volatile i32 %far, ptr %p
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
; -----
; The counters of two loops lead to one remainder.
; CHECK-NOT: urem
define void @f(ptr %p) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i1, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j1, %inner ]
  %sum = add nuw nsw i32 %i, %j
  %r = urem i32 %sum, 100
  store volatile i32 %r, ptr %p
  %j1 = add nuw nsw i32 %j, 1
  %more = icmp ult i32 %j1, 90
  br i1 %more, label %inner, label %latch
latch:
  %i1 = add nuw nsw i32 %i, 1
  %again = icmp ult i32 %i1, 90
  br i1 %again, label %outer, label %done
done:
  ret void
}
; -----
; passes: constraint-elimination
; If the counter wrapped, the loop would never end.
; CHECK: add nuw i32
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, i64 %size) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr %p
  %next = add i32 %i, 1
  %wide = zext i32 %next to i64
  %more = icmp ult i64 %wide, %size
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: constraint-elimination
; This one need not end.
; CHECK: add i32
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, i64 %size) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr %p
  %next = add i32 %i, 1
  %wide = zext i32 %next to i64
  %more = icmp ult i64 %wide, %size
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: constraint-elimination
; Nor this one, which does something for ever.
; CHECK: add i32
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, i64 %size) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %p
  %next = add i32 %i, 1
  %wide = zext i32 %next to i64
  %more = icmp ult i64 %wide, %size
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: constraint-elimination
; A `short` that counts up to an `int`.
; CHECK: add nsw i16
define void @f(ptr %p, i32 %size) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %next, %loop ]
  store i16 %i, ptr %p
  %next = add i16 %i, 1
  %wide = sext i16 %next to i32
  %more = icmp slt i32 %wide, %size
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: constraint-elimination
; The remainder is used only after the index has passed its check.
; CHECK-NOT: urem
define void @ring(ptr %place, i64 %length) {
entry:
  br label %loop
loop:
  %at = load volatile i64, ptr %place
  %after = add i64 %at, 1
  %following = urem i64 %after, %length
  %is_within = icmp ult i64 %at, %length
  br i1 %is_within, label %body, label %done
body:
  store volatile i64 %following, ptr %place
  br label %loop
done:
  ret void
}
; -----
; passes: constraint-elimination
; Two counters with constant counts bound an index into a picture, although no flag says that it does not wrap.
; CHECK: br i1 true, label %body
; CHECK: br i1 %is_one_short, label %latch
define void @picture(ptr %p) {
entry:
  br label %rows
rows:
  %y = phi i64 [ 0, %entry ], [ %next_y, %row_done ]
  %start = mul i64 %y, 640
  br label %columns
columns:
  %x = phi i64 [ 0, %rows ], [ %next_x, %latch ]
  %index = add i64 %start, %x
  %is_within = icmp ult i64 %index, 307200
  br i1 %is_within, label %body, label %done
body:
  %is_one_short = icmp ult i64 %index, 307199
  br i1 %is_one_short, label %latch, label %done
latch:
  store volatile i64 %index, ptr %p
  %next_x = add i64 %x, 1
  %more = icmp ult i64 %x, 639
  br i1 %more, label %columns, label %row_done
row_done:
  %next_y = add i64 %y, 1
  %more_rows = icmp ne i64 %next_y, 480
  br i1 %more_rows, label %rows, label %done
done:
  ret void
}
; -----
; passes: final-values,instcombine
; The length of what Rust's `(0..n).map(f).collect()` gives.
; CHECK: ret i64 %n
define i64 @length(ptr %p, i64 %n) {
entry:
  %has_any = icmp ne i64 %n, 0
  br i1 %has_any, label %loop, label %none
loop:
  %ahead = phi i64 [ 1, %entry ], [ %next, %loop ]
  %length = phi i64 [ 0, %entry ], [ %longer, %loop ]
  store volatile i64 %length, ptr %p
  %longer = add i64 %length, 1
  %more = icmp ult i64 %ahead, %n
  %next = add i64 %ahead, 1
  br i1 %more, label %loop, label %done
done:
  ret i64 %longer
none:
  ret i64 -1
}
