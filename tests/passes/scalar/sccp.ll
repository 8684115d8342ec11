; passes: sccp
; CHECK: @round_a_loop(
; CHECK: ret i32 1
; CHECK: @changes(
; CHECK: ret i32 %x
define i32 @round_a_loop(i1 %c) {
entry:
  br label %loop
loop:
  %x = phi i32 [ 1, %entry ], [ %square, %loop ]
  %square = mul i32 %x, %x
  br i1 %c, label %loop, label %done
done:
  ret i32 %x
}
define i32 @changes(i1 %c) {
entry:
  br label %loop
loop:
  %x = phi i32 [ 2, %entry ], [ %square, %loop ]
  %square = mul i32 %x, %x
  br i1 %c, label %loop, label %done
done:
  ret i32 %x
}
; -----
; A volatile load, and a constant that the linker may replace.
; CHECK: load volatile i32, ptr @fixed
; CHECK-NEXT: load i32, ptr @replaceable
; CHECK-NEXT: add i32 %a, %b
@fixed = constant i32 1
@replaceable = weak constant i32 2
define i32 @loads() {
  %a = load volatile i32, ptr @fixed
  %b = load i32, ptr @replaceable
  %sum = add i32 %a, %b
  ret i32 %sum
}
