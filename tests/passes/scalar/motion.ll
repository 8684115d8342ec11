; passes: div-rem-pairs
; CHECK: sdiv
; CHECK-NEXT: srem
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(i32 noundef %a, i32 noundef %b, i1 %c) {
  %q = sdiv i32 %a, %b
  br i1 %c, label %more, label %done
more:
  %r = srem i32 %a, %b
  ret i32 %r
done:
  ret i32 %q
}
; -----
; passes: div-rem-pairs
; CHECK: mul i32 %q, %b
; CHECK-NOT: srem
target triple = "aarch64-unknown-linux-gnu"
define i32 @f(i32 noundef %a, i32 noundef %b, i1 %c) {
  %q = sdiv i32 %a, %b
  br i1 %c, label %more, label %done
more:
  %r = srem i32 %a, %b
  ret i32 %r
done:
  ret i32 %q
}
; -----
; passes: speculative-execution
; CHECK: add
; CHECK-NEXT: br i1
define i32 @f(i32 %a, i1 %c) {
  br i1 %c, label %arm, label %done
arm:
  %sum = add i32 %a, 1
  br label %done
done:
  %r = phi i32 [ %sum, %arm ], [ 0, %0 ]
  ret i32 %r
}
; -----
; passes: speculative-execution<only-if-divergent-target>
; CHECK: arm:
; CHECK-NEXT: add
define i32 @f(i32 %a, i1 %c) {
  br i1 %c, label %arm, label %done
arm:
  %sum = add i32 %a, 1
  br label %done
done:
  %r = phi i32 [ %sum, %arm ], [ 0, %0 ]
  ret i32 %r
}
; -----
; passes: loop-sink
; CHECK: rare:
; CHECK-NEXT: mul
declare void @report(i32)
define void @f(i32 %a, i32 %n) {
entry:
  %code = mul i32 %a, %a
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %bad = icmp eq i32 %i, %a
  br i1 %bad, label %rare, label %latch, !prof !0
rare:
  call void @report(i32 %code)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
!0 = !{!"branch_weights", i32 1, i32 2000}
; -----
; passes: loop-sink
; CHECK: entry:
; CHECK-NEXT: mul
declare void @report(i32)
define void @f(i32 %a, i32 %n) {
entry:
  %code = mul i32 %a, %a
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %bad = icmp eq i32 %i, %a
  br i1 %bad, label %rare, label %latch, !prof !0
rare:
  call void @report(i32 %code)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
!0 = !{!"branch_weights", i32 1, i32 3}
; -----
; passes: move-auto-init
; CHECK: used:
; CHECK-NEXT: store
declare void @use(ptr)
define void @f(i1 %c) {
  %x = alloca i32
  store i32 0, ptr %x, !annotation !0
  br i1 %c, label %used, label %done
used:
  call void @use(ptr %x)
  br label %done
done:
  ret void
}
!0 = !{!"auto-init"}
; -----
; passes: move-auto-init
; In a loop it would be written again.
; CHECK: store
; CHECK: used:
declare void @use(ptr)
define void @f(i1 %c) {
  %x = alloca i32
  store i32 0, ptr %x, !annotation !0
  br i1 %c, label %used, label %done
used:
  call void @use(ptr %x)
  br i1 %c, label %used, label %done
done:
  ret void
}
!0 = !{!"auto-init"}
; -----
; passes: mldst-motion
; CHECK-NOT: store
; CHECK: join:
; CHECK: store
declare i32 @unknown(i32)
define i32 @f(ptr %p, i32 %a, i1 %c) {
  br i1 %c, label %left, label %right
left:
  store i32 1, ptr %p
  %x = add i32 %a, 1
  br label %join
right:
  store i32 2, ptr %p
  br label %join
join:
  %r = phi i32 [ %x, %left ], [ 0, %right ]
  ret i32 %r
}
; -----
; passes: mldst-motion
; CHECK: left:
; CHECK-NEXT: store
declare i32 @unknown(i32)
define i32 @f(ptr %p, i32 %a, i1 %c) {
  br i1 %c, label %left, label %right
left:
  store i32 1, ptr %p
  %x = call i32 @unknown(i32 %a)
  br label %join
right:
  store i32 2, ptr %p
  br label %join
join:
  %r = phi i32 [ %x, %left ], [ 0, %right ]
  ret i32 %r
}
; -----
; passes: div-rem-pairs
; A constant divisor becomes a product, which the two share as well. A power of two costs too little to matter.
; CHECK: udiv i32 %a, 10
; CHECK-NEXT: urem i32 %a, 10
; CHECK: more:
; CHECK-NEXT: srem i32 %a, 8
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(i32 noundef %a, i1 %c) {
  %tens = udiv i32 %a, 10
  %eights = sdiv i32 %a, 8
  %q = add i32 %tens, %eights
  br i1 %c, label %more, label %done
more:
  %ones = urem i32 %a, 10
  %rest = srem i32 %a, 8
  %r = add i32 %ones, %rest
  ret i32 %r
done:
  ret i32 %q
}
