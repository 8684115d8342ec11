; passes: instcombine
; The flag of a vector `abs` or `ctlz` is one boolean.
; CHECK: @llvm.abs.v2i8(<2 x i8> %x, i1 false)
; CHECK: @llvm.ctlz.v2i8(<2 x i8> %x, i1 false)
define <2 x i8> @magnitude(<2 x i8> %x) {
  %negative = icmp slt <2 x i8> %x, zeroinitializer
  %negated = sub <2 x i8> zeroinitializer, %x
  %r = select <2 x i1> %negative, <2 x i8> %negated, <2 x i8> %x
  ret <2 x i8> %r
}
define <2 x i8> @guarded_count(<2 x i8> %x) {
  %is_zero = icmp eq <2 x i8> %x, zeroinitializer
  %count = call <2 x i8> @llvm.ctlz.v2i8(<2 x i8> %x, i1 true)
  %r = select <2 x i1> %is_zero, <2 x i8> splat (i8 8), <2 x i8> %count
  ret <2 x i8> %r
}
declare <2 x i8> @llvm.ctlz.v2i8(<2 x i8>, i1)
; -----
; CHECK: @dangling()
; CHECK-NEXT: ret i1 true
; CHECK: @cut_to_null()
; CHECK-NEXT: ret i1 false
define i1 @dangling() {
  %r = icmp ne ptr inttoptr (i64 4 to ptr), null
  ret i1 %r
}
define i1 @cut_to_null() {
  %r = icmp ne ptr inttoptr (i128 18446744073709551616 to ptr), null
  ret i1 %r
}
; -----
; CHECK: @too_far
; CHECK-NEXT: ret i65 poison
define i65 @too_far() {
  %r = lshr i65 6, 18446744073709551617
  ret i65 %r
}
; -----
; No rule names these.
; CHECK: @bit_of_power
; CHECK-NEXT: icmp eq i32 %n, 5
; CHECK: @majority_of_two
; CHECK-NEXT: ret i16 %a
; CHECK: @not_finite
; CHECK-NEXT: @llvm.is.fpclass.f32(float %x, i32 519)
define i1 @bit_of_power(i32 %n) {
  %power = shl i32 1, %n
  %bit = and i32 %power, 32
  %r = icmp ne i32 %bit, 0
  ret i1 %r
}
define i16 @majority_of_two(i16 %a, i16 %b) {
  %both = and i16 %a, %b
  %either = xor i16 %a, %b
  %own = and i16 %either, %a
  %r = add i16 %both, %own
  ret i16 %r
}
define i1 @not_finite(float %x) {
  %high = fcmp ueq float %x, 0x7FF0000000000000
  %low = fcmp oeq float %x, 0xFFF0000000000000
  %r = or i1 %high, %low
  ret i1 %r
}
; -----
; The first is wrong for one input in 2^64, and the second would let out the poison that the `select` hides.
; CHECK: @almost_always
; CHECK-NEXT: icmp ne i64 %x, 81985529216486895
; CHECK: @hides_poison
; CHECK-NEXT: select i1 %a, i1 %b, i1 false
define i1 @almost_always(i64 %x) {
  %mixed = xor i64 %x, 81985529216486895
  %count = call i64 @llvm.ctlz.i64(i64 %mixed, i1 false)
  %r = icmp ult i64 %count, 64
  ret i1 %r
}
define i1 @hides_poison(i1 %a, i1 %b) {
  %both = and i1 %a, %b
  %r = select i1 %a, i1 %both, i1 false
  ret i1 %r
}
declare i64 @llvm.ctlz.i64(i64, i1)
; -----
; CHECK: @members_come_back
; CHECK-NOT: load
; CHECK: @overlapped
; CHECK: load i32
define { i32, i32 } @members_come_back(ptr %p) {
  store { i32, i32 } { i32 1, i32 2 }, ptr %p
  %r = load { i32, i32 }, ptr %p
  ret { i32, i32 } %r
}
define i32 @overlapped(ptr %p) {
  store i32 1, ptr %p
  %inside = getelementptr i8, ptr %p, i64 3
  store i8 2, ptr %inside
  %r = load i32, ptr %p
  ret i32 %r
}
; -----
; passes: instcombine
; A sign is known by induction.
; CHECK: urem
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %seed = phi i32 [ 1325, %entry ], [ %next, %loop ]
  %product = mul nsw i32 %seed, 3125
  %next = srem i32 %product, 65537
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %product
}
; -----
; passes: instcombine
; CHECK: srem
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %seed = phi i32 [ -1325, %entry ], [ %next, %loop ]
  %product = mul nsw i32 %seed, 3125
  %next = srem i32 %product, 65537
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %product
}
; -----
; passes: instcombine
; One less than a power of two is never negative.
; CHECK: zext nneg
define i64 @f(i32 %hash, i32 %bits) {
  %size = shl i32 1, %bits
  %mask = add i32 %size, -1
  %slot = and i32 %hash, %mask
  %index = sext i32 %slot to i64
  ret i64 %index
}
