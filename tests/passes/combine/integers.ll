; passes: instcombine
; A bit that the mask hides.
; CHECK-NOT: or i32
; CHECK: lshr i32 %x, 2
define i32 @f(i32 %x) {
  %a = or i32 %x, 3
  %b = lshr i32 %a, 2
  %r = and i32 %b, 7
  ret i32 %r
}
; -----
; A carry can still reach the bits that are kept.
; CHECK: add i32 %x, 3
define i32 @f(i32 %x) {
  %a = add i32 %x, 3
  %r = lshr i32 %a, 2
  ret i32 %r
}
; -----
; Narrowing, with one operand left to truncate.
; CHECK-NOT: zext
; CHECK: add i32
define i32 @f(i32 %x, i64 %y) {
  %a = zext i32 %x to i64
  %b = add i64 %a, %y
  %r = trunc i64 %b to i32
  ret i32 %r
}
; -----
; Widening.
; CHECK-NOT: trunc
; CHECK: and i64 %x, 15
; CHECK-NOT: zext
define i64 @f(i64 %x) {
  %a = trunc i64 %x to i32
  %b = and i32 %a, 15
  %r = zext i32 %b to i64
  ret i64 %r
}
; -----
; A sum that may wrap is not widened.
; CHECK: i32 %a, -5
; CHECK: zext i32
define i64 @f(i16 %x) {
  %a = zext i16 %x to i32
  %b = add i32 %a, -5
  %r = zext i32 %b to i64
  ret i64 %r
}
; -----
; A quotient is monotone.
; CHECK-NOT: udiv
; CHECK: icmp ult i32 %x, 50
define i1 @f(i32 %x) {
  %a = udiv i32 %x, 10
  %r = icmp ult i32 %a, 5
  ret i1 %r
}
; -----
; A product that may wrap is not.
; CHECK: mul i32
define i1 @f(i32 %x) {
  %a = mul i32 %x, 10
  %r = icmp ult i32 %a, 500
  ret i1 %r
}
; -----
; No rule names this, so the search finds it.
; CHECK: define
; CHECK-NOT: shl
; CHECK: @llvm.bswap.i32(i32 %x)
define i32 @f(i32 %x) {
  %a = shl i32 %x, 24
  %b = lshr i32 %x, 24
  %c = and i32 %x, 65280
  %d = shl i32 %c, 8
  %e = lshr i32 %x, 8
  %g = and i32 %e, 65280
  %h = or i32 %a, %b
  %i = or i32 %d, %g
  %r = or i32 %h, %i
  ret i32 %r
}
; -----
; An entry of a table.
; CHECK: define
; CHECK-NOT: load
; CHECK: icmp eq i64 %i, 2
@t = constant [4 x i8] c"\01\02\07\03"
define i1 @f(i64 %i) {
  %p = getelementptr inbounds i8, ptr @t, i64 %i
  %v = load i8, ptr %p
  %r = icmp eq i8 %v, 7
  ret i1 %r
}
; -----
; The linker may choose another table.
; CHECK: load i8
@t = weak constant [4 x i8] c"\01\02\07\03"
define i1 @f(i64 %i) {
  %p = getelementptr inbounds i8, ptr @t, i64 %i
  %v = load i8, ptr %p
  %r = icmp eq i8 %v, 7
  ret i1 %r
}
; -----
; A volatile load stays.
; CHECK: load volatile i8
; CHECK: icmp eq i8
@t = constant [4 x i8] c"\01\02\07\03"
define i1 @f(i64 %i) {
  %p = getelementptr inbounds i8, ptr @t, i64 %i
  %v = load volatile i8, ptr %p
  %r = icmp eq i8 %v, 7
  ret i1 %r
}
; -----
; A `not` goes into comparisons, whatever joins them.
; CHECK: icmp ne i32 %x, %y
; CHECK: icmp uge i32 %z, %w
; CHECK-NOT: xor
define i1 @f(i32 %x, i32 %y, i32 %z, i32 %w) {
  %a = icmp eq i32 %x, %y
  %b = icmp ult i32 %z, %w
  %c = select i1 %a, i1 %b, i1 false
  %r = xor i1 %c, true
  ret i1 %r
}
; -----
; passes: instcombine
; The two cases of letters differ in one bit.
; CHECK: and i8 %c, -33
; CHECK-NOT: or i1
define i1 @f(i8 %c) {
  %upper = add i8 %c, -65
  %is_upper = icmp ult i8 %upper, 26
  %lower = add i8 %c, -97
  %is_lower = icmp ult i8 %lower, 26
  %is_letter = or i1 %is_upper, %is_lower
  ret i1 %is_letter
}
; -----
; passes: instcombine
; These ranges cross the bit in which their starts differ.
; CHECK: or i1
define i1 @f(i8 %c) {
  %one = add i8 %c, -90
  %is_one = icmp ult i8 %one, 10
  %other = add i8 %c, -122
  %is_other = icmp ult i8 %other, 10
  %is_either = or i1 %is_one, %is_other
  ret i1 %is_either
}
; -----
; passes: instcombine
; CHECK-NOT: call { i64, i1 }
define i64 @f(i64 %count) {
  %both = call { i64, i1 } @llvm.umul.with.overflow.i64(i64 %count, i64 32)
  %overflows = extractvalue { i64, i1 } %both, 1
  %bytes = extractvalue { i64, i1 } %both, 0
  %r = select i1 %overflows, i64 -1, i64 %bytes
  ret i64 %r
}
; -----
; passes: instcombine
; CHECK: icmp ne i64 %x, 0
; CHECK-NEXT: ret i1
define i1 @f(i64 %x) {
  %at.most.one = call i64 @llvm.umin.i64(i64 %x, i64 1)
  %any = trunc nuw i64 %at.most.one to i1
  ret i1 %any
}
