; ERROR: holds itself
%a = type { %b }
%b = type { [2 x %a] }
; -----
; ERROR: `%a` is not defined
%a = type %a
@g = external global %a
; -----
; ERROR: `@g` is defined twice
@g = global i8 0
@g = global i8 1
; -----
; ERROR: `@h` is not defined
@g = global ptr @h
; -----
; ERROR: `!1` is not defined
!0 = !{!1}
; -----
; ERROR: has 1 members, but its type has 2
@g = global [2 x i8] [i8 1]
; -----
; ERROR: not exactly a value of type `float`
@g = global float 0.1
; -----
; ERROR: power of two
@g = global i8 0, align 3
; -----
; ERROR: never closed
@g = global [1 x i8] c"a
; -----
; ERROR: removed this kind of constant expression
@g = global i64 mul (i64 ptrtoint (ptr @g to i64), i64 2)
; -----
; ERROR: the comdat `$g` is not defined
@g = global i8 0, comdat
; -----
; ERROR: `%no` is not defined
@g = global ptr blockaddress(@f, %no)
define void @f(ptr %p, i32 %x, i1 %c) {
  ret void
}
; -----
; ERROR: `%x` has type `i32`, but `i64` is expected
define void @f(ptr %p, i32 %x, i1 %c) {
  %y = add i64 %x, 1
  ret void
}
; -----
; ERROR: `%z` has type `i32`, but `i8` is expected
define void @f(ptr %p, i32 %x, i1 %c) {
  %y = add i8 %z, 1
  %z = add i32 1, 1
  ret void
}
; -----
; ERROR: `%x` is defined twice
define void @f(ptr %p, i32 %x, i1 %c) {
  %x = add i32 1, 1
  ret void
}
; -----
; ERROR: numbers must rise
define void @f(ptr %p, i32 %x, i1 %c) {
  %0 = add i32 1, 1
  ret void
}
; -----
; ERROR: the operands must be floats
define void @f(ptr %p, i32 %x, i1 %c) {
  %y = fadd i32 %x, %x
  ret void
}
; -----
; ERROR: cannot have these flags
define void @f(ptr %p, i32 %x, i1 %c) {
  %y = xor nsw i32 %x, %x
  ret void
}
; -----
; ERROR: `i32` to `i64`
define void @f(ptr %p, i32 %x, i1 %c) {
  %y = trunc i32 %x to i64
  ret void
}
; -----
; ERROR: selects no member
define void @f(ptr %p, i32 %x, i1 %c) {
  %y = getelementptr { i8 }, ptr %p, i32 0, i32 1
  ret void
}
; -----
; ERROR: the mask of scalable vectors must be zero or poison
define void @f(<vscale x 4 x i8> %s) {
  %r = shufflevector <vscale x 4 x i8> %s, <vscale x 4 x i8> poison, <2 x i32> <i32 2, i32 poison>
  ret void
}
; -----
; ERROR: an intrinsic cannot be defined
define i8 @llvm.ctpop(i8 %x) {
  ret i8 %x
}
; -----
; ERROR: an intrinsic cannot be defined
define i8 @llvm.dbg.value(i8 %x) {
  ret i8 %x
}
; -----
; ERROR: an intrinsic cannot be defined
define i8 @llvm.ctpop.i8(i8 %x) {
  ret i8 %x
}
; -----
; ERROR: an intrinsic cannot be defined
define i1 @llvm.coro.end(ptr %frame, i1 %unwinds) {
  ret i1 %unwinds
}
; -----
; ERROR: an intrinsic cannot be defined
define i8 @lanewright.permute(i8 %x) {
  ret i8 %x
}
