; passes: mergefunc
; Equal offsets are equal, and merging callees makes callers equal.
; CHECK-NOT: @get_b
; CHECK: define i32 @b(
; CHECK-NEXT: tail call i32 @a(
define internal i32 @get_a(ptr %p) {
  %q = getelementptr { i64, i32 }, ptr %p, i64 0, i32 1
  %x = load i32, ptr %q
  ret i32 %x
}
define internal i32 @get_b(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 8
  %x = load i32, ptr %q
  ret i32 %x
}
define i32 @a(ptr %p) {
  %x = call i32 @get_a(ptr %p)
  ret i32 %x
}
define i32 @b(ptr %p) {
  %x = call i32 @get_b(ptr %p)
  ret i32 %x
}
; -----
; A significant address stays, and calls of a weak function still go to it.
; CHECK: [ptr @a, ptr @named, ptr @a]
; CHECK: define weak i8 @weak(
; CHECK-NEXT: tail call i8 @a(
; CHECK: call i8 @weak(i8 1)
; CHECK-NEXT: call i8 @a(i8 2)
@table = global [3 x ptr] [ptr @a, ptr @named, ptr @unnamed]
define i8 @a(i8 %x) {
  %y = add i8 %x, 1
  ret i8 %y
}
define internal i8 @named(i8 %x) {
  %y = add i8 %x, 1
  ret i8 %y
}
define internal i8 @unnamed(i8 %x) unnamed_addr {
  %y = add i8 %x, 1
  ret i8 %y
}
define weak i8 @weak(i8 %x) {
  %y = add i8 %x, 1
  ret i8 %y
}
define void @caller() {
  call i8 @weak(i8 1)
  call i8 @named(i8 2)
  ret void
}
; -----
; Flags, metadata, orderings and a function's own address all tell functions apart.
; CHECK-NOT: call
define i8 @plain(ptr %p) {
  %x = load i8, ptr %p
  %y = add i8 %x, 1
  ret i8 %y
}
define i8 @flagged(ptr %p) {
  %x = load i8, ptr %p
  %y = add nsw i8 %x, 1
  ret i8 %y
}
define i8 @ranged(ptr %p) {
  %x = load i8, ptr %p, !range !{i8 0, i8 2}
  %y = add i8 %x, 1
  ret i8 %y
}
define i8 @ordered(ptr %p) {
  %x = load atomic i8, ptr %p acquire, align 1
  %y = add i8 %x, 1
  ret i8 %y
}
define void @first(ptr %p) {
  store ptr @first, ptr %p
  ret void
}
define void @second(ptr %p) {
  store ptr @second, ptr %p
  ret void
}
