; passes: instcombine
; One value in every lane.
; CHECK: shufflevector
define <4 x i32> @f(i32 %x) {
  %a = insertelement <4 x i32> poison, i32 %x, i32 0
  %b = insertelement <4 x i32> %a, i32 %x, i32 1
  %c = insertelement <4 x i32> %b, i32 %x, i32 2
  %r = insertelement <4 x i32> %c, i32 %x, i32 3
  ret <4 x i32> %r
}
; -----
; A blend of an operation and its operand.
; CHECK: add <4 x i32> %x, <i32 1, i32 0, i32 3, i32 0>
; CHECK-NOT: shufflevector
define <4 x i32> @f(<4 x i32> %x) {
  %a = add <4 x i32> %x, <i32 1, i32 2, i32 3, i32 4>
  %r = shufflevector <4 x i32> %a, <4 x i32> %x, <4 x i32> <i32 0, i32 5, i32 2, i32 7>
  ret <4 x i32> %r
}
; -----
; A lane that nothing looks at.
; CHECK-NOT: insertelement
; CHECK: mul <4 x i32> %x, %y
define <2 x i32> @f(<4 x i32> %x, <4 x i32> %y, i32 %z) {
  %a = insertelement <4 x i32> %y, i32 %z, i32 3
  %b = mul <4 x i32> %x, %a
  %r = shufflevector <4 x i32> %b, <4 x i32> poison, <2 x i32> <i32 0, i32 1>
  ret <2 x i32> %r
}
; -----
; But any lane of a divisor can trap.
; CHECK: insertelement
define <2 x i32> @f(<4 x i32> %x, <4 x i32> %y, i32 %z) {
  %a = insertelement <4 x i32> %y, i32 %z, i32 3
  %b = udiv <4 x i32> %x, %a
  %r = shufflevector <4 x i32> %b, <4 x i32> poison, <2 x i32> <i32 0, i32 1>
  ret <2 x i32> %r
}
; -----
; The first lane is the low byte.
; CHECK: trunc i32 %x to i8
define i8 @f(i32 %x) {
  %a = bitcast i32 %x to <4 x i8>
  %r = extractelement <4 x i8> %a, i32 0
  ret i8 %r
}
; -----
; Not on a big-endian machine.
; CHECK: extractelement
target datalayout = "E"
define i8 @f(i32 %x) {
  %a = bitcast i32 %x to <4 x i8>
  %r = extractelement <4 x i8> %a, i32 0
  ret i8 %r
}
; -----
; passes: instcombine
; Eight lanes from a multiple of eight are in one byte of a bitmap.
; CHECK-NOT: lshr <8 x i32>
define <8 x i32> @f(i32 %row) {
  %k = shl i32 %row, 3
  %first.one = insertelement <8 x i32> poison, i32 %k, i64 0
  %first = shufflevector <8 x i32> %first.one, <8 x i32> poison, <8 x i32> zeroinitializer
  %index = add nsw <8 x i32> %first, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %byte = lshr <8 x i32> %index, splat (i32 3)
  ret <8 x i32> %byte
}
; -----
; passes: instcombine
; CHECK: lshr <8 x i32>
define <8 x i32> @f(i32 %row) {
  %k = shl i32 %row, 2
  %first.one = insertelement <8 x i32> poison, i32 %k, i64 0
  %first = shufflevector <8 x i32> %first.one, <8 x i32> poison, <8 x i32> zeroinitializer
  %index = add nsw <8 x i32> %first, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %byte = lshr <8 x i32> %index, splat (i32 3)
  ret <8 x i32> %byte
}
