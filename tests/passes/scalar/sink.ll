; passes: sink
; CHECK: br i1 %c
; CHECK: then:
; CHECK-NEXT: load i32
; CHECK-NEXT: udiv
define i32 @one_side(i1 %c, ptr %p) {
  %x = load i32, ptr %p
  %quotient = udiv i32 %x, 7
  br i1 %c, label %then, label %else
then:
  ret i32 %quotient
else:
  ret i32 0
}
; -----
; Not past a write, and not into a loop.
; CHECK: load i32
; CHECK-NEXT: mul i32
; CHECK-NEXT: store i32
define i32 @stay(i1 %c, ptr %p, ptr %q, i32 %n) {
  %x = load i32, ptr %p
  %square = mul i32 %n, %n
  store i32 0, ptr %q
  br i1 %c, label %then, label %loop
then:
  ret i32 %x
loop:
  store volatile i32 %square, ptr %q
  br label %loop
}
; -----
; A call in a funclet needs its bundle.
; CHECK: call i32 @pure()
; CHECK-NEXT: invoke
declare i32 @pure() memory(none) nounwind willreturn
declare void @throws()
declare i32 @__CxxFrameHandler3(...)
define void @funclet(ptr %p) personality ptr @__CxxFrameHandler3 {
  %x = call i32 @pure()
  invoke void @throws() to label %done unwind label %cleanup
cleanup:
  %pad = cleanuppad within none []
  store i32 %x, ptr %p
  cleanupret from %pad unwind to caller
done:
  ret void
}
; -----
; A quotient that one edge alone carries is computed on that edge.
; CHECK: br i1 %c
; CHECK: udiv
define i32 @f(i1 %c, i32 %a, i32 %b, ptr %p) {
entry:
  %q = udiv i32 %a, %b
  br i1 %c, label %join, label %other
other:
  store i32 0, ptr %p
  br label %join
join:
  %r = phi i32 [ %q, %entry ], [ 0, %other ]
  ret i32 %r
}
; -----
; passes: sink
; Past a call, if what it needs is kept anyway. A sum of two values that nothing else needs stays.
; CHECK: %sum = add
; CHECK: join:
; CHECK-NEXT: %field = lshr
; CHECK-NEXT: %at = getelementptr
declare void @slow()
define ptr @past_a_join(i1 %c, ptr %base, i64 %word, i64 %a, i64 %b) {
  %field = lshr i64 %word, 7
  %at = getelementptr i64, ptr %base, i64 %field
  %sum = add i64 %a, %b
  br i1 %c, label %then, label %join
then:
  call void @slow()
  br label %join
join:
  store i64 %sum, ptr %at
  ret ptr %base
}
; -----
; passes: sink
; A pad's operand stays before it.
; CHECK: getelementptr
; CHECK-NEXT: invoke
declare void @throws()
declare i32 @__CxxFrameHandler3(...)
define void @operand_of_pad(ptr %p) personality ptr @__CxxFrameHandler3 {
  %member = getelementptr i8, ptr %p, i64 8
  invoke void @throws() to label %done unwind label %cleanup
cleanup:
  %pad = cleanuppad within none [ptr %member]
  cleanupret from %pad unwind to caller
done:
  ret void
}
