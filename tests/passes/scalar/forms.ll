; passes: lcssa
; CHECK: done:
; CHECK-NEXT: phi i32 [ %next, %loop ]
define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 3
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}
; -----
; passes: reg2mem
; CHECK: %i.reg2mem = alloca
; CHECK-NOT: phi
define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 3
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}
; -----
; passes: reg2mem,mem2reg
; CHECK: phi i32
; CHECK-NOT: load
define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 3
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}
; -----
; passes: break-crit-edges
; CHECK-NOT: label %loop, label %done
define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 3
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}
; -----
; passes: instnamer
; CHECK: define i32 @f(i32 %arg, i32 %kept)
; CHECK-NEXT: bb:
; CHECK-NEXT: %i = add
define i32 @f(i32 %0, i32 %kept) {
  %2 = add i32 %0, %kept
  ret i32 %2
}
; -----
; passes: lower-switch
; CHECK-NOT: switch
; CHECK: icmp slt i32 %x, 1
; CHECK: icmp eq i32 %x, -4
define i32 @f(i32 noundef %x) {
entry:
  switch i32 %x, label %done [ i32 7, label %done
                               i32 -4, label %other
                               i32 1, label %other ]
other:
  br label %done
done:
  %r = phi i32 [ 1, %entry ], [ 1, %entry ], [ 2, %other ]
  ret i32 %r
}
; -----
; passes: mergereturn
; CHECK-NOT: ret i32 1
; CHECK: phi i32 [ 1, %a ], [ 2, %b ]
define i32 @f(i1 %c) {
  br i1 %c, label %a, label %b
a:
  ret i32 1
b:
  ret i32 2
}
; -----
; passes: unreachableblockelim
; CHECK-NOT: never
define void @f() {
  ret void
never:
  ret void
}
