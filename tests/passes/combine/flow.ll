; passes: instcombine
; A branch shows bits, but only on its own side.
; CHECK: yes:
; CHECK: ret i32 0
; CHECK: no:
; CHECK: and i32 %x, 1
define i32 @f(i32 %x) {
  %m = and i32 %x, 3
  %c = icmp eq i32 %m, 0
  br i1 %c, label %yes, label %no
yes:
  %a = and i32 %x, 1
  ret i32 %a
no:
  %b = and i32 %x, 1
  ret i32 %b
}
; -----
; An assumption decides a later test, and not its own.
; CHECK: icmp ult i32 %x, 10
; CHECK: ret i1 true
declare void @llvm.assume(i1)
define i1 @f(i32 %x) {
  %c = icmp ult i32 %x, 10
  call void @llvm.assume(i1 %c)
  %r = icmp ult i32 %x, 20
  ret i1 %r
}
; -----
; A `select` whose users have tested its condition.
; CHECK-NOT: select
; CHECK: ret i32 %x
; CHECK: ret i32 %y
define i32 @f(i1 %c, i32 %x, i32 %y) {
  %s = select i1 %c, i32 %x, i32 %y
  br i1 %c, label %yes, label %no
yes:
  ret i32 %s
no:
  ret i32 %s
}
; -----
; A branch on a constant.
; CHECK-NOT: phi
; CHECK: ret i32 1
define i32 @f() {
  br i1 true, label %a, label %b
a:
  br label %c
b:
  br label %c
c:
  %r = phi i32 [ 1, %a ], [ 2, %b ]
  ret i32 %r
}
; -----
; Two phis that are one.
; CHECK-NOT: phi
; CHECK: ret i32 0
define i32 @f(i1 %c, i32 %x, i32 %y) {
  br i1 %c, label %a, label %b
a:
  br label %j
b:
  br label %j
j:
  %p = phi i32 [ %x, %a ], [ %y, %b ]
  %q = phi i32 [ %y, %b ], [ %x, %a ]
  %r = mul i32 %p, 3
  %s = mul i32 %q, 3
  %t = sub i32 %r, %s
  ret i32 %t
}
; -----
; A phi that repeats a condition.
; CHECK-NOT: phi
; CHECK: ret i1 %c
define i1 @f(i1 %c) {
  br i1 %c, label %a, label %b
a:
  br label %j
b:
  br label %j
j:
  %r = phi i1 [ true, %a ], [ false, %b ]
  ret i1 %r
}
; -----
; Loads meet after the join.
; CHECK: phi ptr
; CHECK: load i32
define i32 @f(i1 %c, ptr %p, ptr %q) {
  br i1 %c, label %a, label %b
a:
  %x = load i32, ptr %p
  br label %j
b:
  %y = load i32, ptr %q
  br label %j
j:
  %r = phi i32 [ %x, %a ], [ %y, %b ]
  ret i32 %r
}
; -----
; Not past a store.
; CHECK: phi i32
define i32 @f(i1 %c, ptr %p, ptr %q) {
  br i1 %c, label %a, label %b
a:
  %x = load i32, ptr %p
  store i32 0, ptr %q
  br label %j
b:
  %y = load i32, ptr %q
  br label %j
j:
  %r = phi i32 [ %x, %a ], [ %y, %b ]
  ret i32 %r
}
; -----
; Nor if one is atomic.
; CHECK: phi i32
define i32 @f(i1 %c, ptr %p, ptr %q) {
  br i1 %c, label %a, label %b
a:
  %x = load atomic i32, ptr %p acquire, align 4
  br label %j
b:
  %y = load i32, ptr %q
  br label %j
j:
  %r = phi i32 [ %x, %a ], [ %y, %b ]
  ret i32 %r
}
; -----
; A pair that is taken apart before a join and put together after it.
; CHECK-NOT: extractvalue
; CHECK: phi { ptr, i32 }
; CHECK-NOT: insertvalue
define { ptr, i32 } @f(i1 %c, { ptr, i32 } %x, { ptr, i32 } %y) {
  br i1 %c, label %a, label %b
a:
  %x0 = extractvalue { ptr, i32 } %x, 0
  %x1 = extractvalue { ptr, i32 } %x, 1
  br label %j
b:
  %y0 = extractvalue { ptr, i32 } %y, 0
  %y1 = extractvalue { ptr, i32 } %y, 1
  br label %j
j:
  %p = phi ptr [ %x0, %a ], [ %y0, %b ]
  %q = phi i32 [ %x1, %a ], [ %y1, %b ]
  %h = insertvalue { ptr, i32 } poison, ptr %p, 0
  %r = insertvalue { ptr, i32 } %h, i32 %q, 1
  ret { ptr, i32 } %r
}
; -----
; passes: default<O2>
; What is assumed of the result of a switch holds when it is asked again.
; CHECK-NOT: call void @three
declare void @three()
declare void @llvm.assume(i1)
define internal i32 @channels(i32 %format) {
  switch i32 %format, label %none [ i32 0, label %four
                                    i32 2, label %four
                                    i32 1, label %three
                                    i32 3, label %three ]
four:
  ret i32 4
three:
  ret i32 3
none:
  ret i32 0
}
define void @f(i32 %format) {
  %count = call i32 @channels(i32 %format)
  %is_four = icmp eq i32 %count, 4
  call void @llvm.assume(i1 %is_four)
  %again = call i32 @channels(i32 %format)
  %is_three = icmp eq i32 %again, 3
  br i1 %is_three, label %call, label %done
call:
  call void @three()
  br label %done
done:
  ret void
}
; -----
; passes: instcombine
; `(a, c) < (b, d)` needs no three-way comparison.
; CHECK-NOT: @llvm.ucmp
; CHECK: phi i1
define i1 @f(i32 %a, i32 %b, i16 %c, i16 %d) {
entry:
  %first = call i8 @llvm.ucmp.i8.i32(i32 %a, i32 %b)
  %is.tie = icmp eq i32 %a, %b
  br i1 %is.tie, label %tie, label %done
tie:
  %second = call i8 @llvm.ucmp.i8.i16(i16 %c, i16 %d)
  br label %done
done:
  %order = phi i8 [ %first, %entry ], [ %second, %tie ]
  %is.less = icmp slt i8 %order, 0
  ret i1 %is.less
}
; -----
; passes: instcombine
; One ordering that comes from elsewhere takes the test that the phi had.
; CHECK-NOT: @llvm.ucmp
; CHECK: icmp slt i8 %second, 0
; CHECK: phi i1
declare i8 @compare_rest()
define i1 @f(i32 %a, i32 %b) {
entry:
  %first = call i8 @llvm.ucmp.i8.i32(i32 %a, i32 %b)
  %is.tie = icmp eq i32 %a, %b
  br i1 %is.tie, label %tie, label %done
tie:
  %second = call i8 @compare_rest()
  br label %done
done:
  %order = phi i8 [ %first, %entry ], [ %second, %tie ]
  %is.less = icmp slt i8 %order, 0
  ret i1 %is.less
}
; -----
; passes: instcombine
; Round the loop the step is 1. The exit keeps its own.
; CHECK: %next = add i32 %i, %step
; CHECK-NEXT: add i32 %i, 1
; CHECK: ret i32 %next
define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %more = icmp ult i32 %i, %n
  %step = zext i1 %more to i32
  %next = add i32 %i, %step
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}
; -----
; passes: instcombine
; Rust's `for i in 1..=n`, with its flag, is a plain counted loop.
; CHECK: phi
; CHECK-NOT: select
; CHECK-NOT: zext
; CHECK: add i32 %i, 1
declare void @use(i32)
define void @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %was.last = phi i8 [ 0, %entry ], [ %flag, %loop ]
  %more = icmp ult i32 %i, %n
  %step = zext i1 %more to i32
  %next = add i32 %i, %step
  %flag = select i1 %more, i8 %was.last, i8 1
  call void @use(i32 %i)
  %is.last = trunc nuw i8 %flag to i1
  %is.within = icmp ule i32 %next, %n
  %is.not.last = xor i1 %is.last, true
  %goes.on = select i1 %is.not.last, i1 %is.within, i1 false
  br i1 %goes.on, label %loop, label %done
done:
  ret void
}
; -----
; passes: instcombine
; A flag that keeps its loop going is set in every round, as the mask of lanes that all leave together is.
; CHECK-NOT: phi
; CHECK: @more(i1 true)
declare i1 @more(i1)
define void @f(i1 %starts) {
entry:
  br i1 %starts, label %loop, label %done
loop:
  %is.on = phi i1 [ %starts, %entry ], [ %stays, %loop ]
  %more = call i1 @more(i1 %is.on)
  %stays = select i1 %is.on, i1 %more, i1 false
  br i1 %stays, label %loop, label %done
done:
  ret void
}
; -----
; passes: instcombine
; Each coordinate takes one test, in whatever order its two stand.
; CHECK-NOT: icmp s
; CHECK: icmp ult
; CHECK: icmp ult
; CHECK-NOT: icmp
define i1 @is_inside(i32 %x, i32 %y) {
  %either = or i32 %x, %y
  %signs = icmp sgt i32 %either, -1
  %x_fits = icmp slt i32 %x, 640
  %three = and i1 %signs, %x_fits
  %y_fits = icmp slt i32 %y, 480
  %all = select i1 %three, i1 %y_fits, i1 false
  ret i1 %all
}
; -----
; passes: instcombine
; Two tests do not become one of a minimum.
; CHECK-NOT: umin
define i1 @f(i8 %a, i8 %b) {
  %no_a = icmp eq i8 %a, 0
  %no_b = icmp eq i8 %b, 0
  %either = or i1 %no_a, %no_b
  ret i1 %either
}
