; ERROR: in `@f`: the definition of operand 0 does not dominate
define void @f(ptr %p, i32 %x, i1 %c) {
  br i1 %c, label %a, label %b
a:
  %y = add i32 %x, 1
  br label %b
b:
  store i32 %y, ptr %p
  ret void
}
; -----
; ERROR: %y = add i32 %y, 1
define void @f(ptr %p, i32 %x, i1 %c) {
  %y = add i32 %y, 1
  ret void
}
; -----
; ERROR: does not dominate
declare i32 @g()
define i32 @f() personality ptr @g {
  %y = invoke i32 @g() to label %a unwind label %b
a:
  ret i32 0
b:
  %e = landingpad i8 cleanup
  ret i32 %y
}
; -----
; ERROR: one entry for each edge
define void @f(ptr %p, i32 %x, i1 %c) {
  br i1 %c, label %a, label %a
a:
  %y = phi i32 [ 1, %0 ]
  ret void
}
; -----
; ERROR: two values for one predecessor
define void @f(ptr %p, i32 %x, i1 %c) {
  br i1 %c, label %a, label %a
a:
  %y = phi i32 [ 1, %0 ], [ 2, %0 ]
  ret void
}
; -----
; ERROR: a phi comes after
define void @f(ptr %p, i32 %x, i1 %c) {
  br label %a
a:
  %z = add i32 1, 1
  %y = phi i32 [ 1, %0 ]
  ret void
}
; -----
; ERROR: the entry block has a predecessor
define void @f(ptr %p, i32 %x, i1 %c) {
a:
  br label %a
}
; -----
; ERROR: the function returns `void`
define void @f(ptr %p, i32 %x, i1 %c) {
  ret i32 %x
}
; -----
; ERROR: two cases have one value
define void @f(ptr %p, i32 %x, i1 %c) {
  switch i32 %x, label %a [ i32 1, label %a i32 1, label %a ]
a:
  ret void
}
; -----
; ERROR: cannot have this ordering
define void @f(ptr %p, i32 %x, i1 %c) {
  store atomic i32 %x, ptr %p acquire, align 4
  ret void
}
; -----
; ERROR: the address must be a pointer
define void @f(ptr %p, i32 %x, i1 %c) {
  store i32 %x, i32 %x
  ret void
}
; -----
; ERROR: must unwind to a pad
define void @f(ptr %p, i32 %x, i1 %c) {
  invoke void @f(ptr %p, i32 %x, i1 %c) to label %a unwind label %a
a:
  ret void
}
; -----
; ERROR: `llvm.smax` does not have these types
define void @f(ptr %p, i32 %x, i1 %c) {
  %y = call ptr @llvm.smax(ptr %p, ptr %p)
  ret void
}
; -----
; ERROR: must be a number
define void @f(ptr %p, i32 %x, i1 %c) {
  %y = call i32 @llvm.abs.i32(i32 %x, i1 %c)
  ret void
}
; -----
; ERROR: must name an alloca
define void @f(ptr %p, i32 %x, i1 %c) {
  call void @llvm.lifetime.start.p0(ptr %p)
  ret void
}
; -----
; ERROR: followed by a return
define void @f(ptr %p, i32 %x, i1 %c) {
  musttail call void @f(ptr %p, i32 %x, i1 %c)
  unreachable
}
; -----
; ERROR: its `!range` is malformed
define void @f(ptr %p, i32 %x, i1 %c) {
  %y = load i32, ptr %p, !range !{i8 0, i8 1}
  ret void
}
; -----
; ERROR: `nonnull` does not apply to `i32`
declare void @f(i32 nonnull)
; -----
; ERROR: `noinline` is not an attribute of a parameter
declare void @f(i32 noinline)
; -----
; ERROR: exclude each other
declare void @f(i32 zeroext signext)
; -----
; ERROR: aliases form a cycle
@a = alias i8, ptr @b
@b = alias i8, ptr @a
; -----
; ERROR: `@a` is in address space 1
@a = addrspace(1) global i8 0
@b = global ptr @a
