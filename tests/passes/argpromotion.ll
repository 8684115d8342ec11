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
