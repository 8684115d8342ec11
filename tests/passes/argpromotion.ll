; passes: argpromotion
; CHECK: define internal i32 @sum(i32 %0, i32 %1)
; CHECK-NEXT: add i32 %0, %1
; CHECK: define internal i32 @outer(i32 %0, i32 %1)
; CHECK: define i32 @caller
; CHECK-NEXT: load i32, ptr %p, align 4
define internal i32 @sum(ptr %p) {
  %a = load i32, ptr %p
  %q = getelementptr i8, ptr %p, i64 4
  %b = load i32, ptr %q
  %s = add i32 %a, %b
  ret i32 %s
}
define internal i32 @outer(ptr %p) {
  %r = call i32 @sum(ptr %p)
  ret i32 %r
}
define i32 @caller(ptr %p) {
  %r = call i32 @outer(ptr %p)
  ret i32 %r
}
; -----
; CHECK: @written_first(ptr %p, ptr %q)
; CHECK: @perhaps_null(ptr %p, i1 %c)
; CHECK: @is_volatile(ptr %p)
define internal i32 @written_first(ptr %p, ptr %q) {
  store i32 1, ptr %q
  %a = load i32, ptr %p
  ret i32 %a
}
define internal i32 @perhaps_null(ptr %p, i1 %c) {
  br i1 %c, label %read, label %skip
read:
  %a = load i32, ptr %p
  ret i32 %a
skip:
  ret i32 0
}
define internal i32 @is_volatile(ptr %p) {
  %a = load volatile i32, ptr %p
  ret i32 %a
}
define void @caller(ptr %p, ptr %q, i1 %c) {
  call i32 @written_first(ptr %p, ptr %q)
  call i32 @perhaps_null(ptr %p, i1 %c)
  call i32 @is_volatile(ptr %p)
  ret void
}
; -----
; A pointer that was loaded is now an argument, and what is done through it is done to argument memory.
; CHECK: define internal void @through(ptr %0) #0
; CHECK: #0 = { memory(readwrite) }
define internal void @through(ptr %p) memory(readwrite, argmem: read) {
  %q = load ptr, ptr %p
  store i8 0, ptr %q
  ret void
}
define void @caller(ptr %p) {
  call void @through(ptr %p)
  ret void
}
; -----
; A write later in a loop, an acquire, and a call that may not return all come before the load.
; CHECK: @looping(ptr %p, ptr %q)
; CHECK: @acquiring(ptr %p)
; CHECK: @after_call(ptr %p)
declare void @may_exit() memory(none)
define internal void @looping(ptr %p, ptr %q) {
entry:
  %first = load i1, ptr %p
  br label %loop
loop:
  %again = load i1, ptr %p
  store i1 false, ptr %q
  br i1 %again, label %loop, label %done
done:
  ret void
}
define internal i8 @acquiring(ptr %p) {
  fence acquire
  %x = load i8, ptr %p
  ret i8 %x
}
define internal i8 @after_call(ptr %p) {
  call void @may_exit()
  %x = load i8, ptr %p
  ret i8 %x
}
define void @caller(ptr %p) {
  call void @looping(ptr %p, ptr %p)
  call i8 @acquiring(ptr %p)
  call i8 @after_call(ptr %p)
  ret void
}
; -----
; passes: default<O3>
; CHECK-NOT: alloca
define internal i32 @inner(ptr %p) noinline {
  %x = load i32, ptr %p
  ret i32 %x
}
define i32 @outer(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %r = call i32 @inner(ptr %slot)
  ret i32 %r
}
