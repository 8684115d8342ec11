; passes: ipsccp
; CHECK: @scale(
; CHECK-NEXT: ret i32 42
; CHECK: @caller(
; CHECK: ret i32 42
define internal i32 @scale(i32 %x) {
  %y = mul i32 %x, 6
  ret i32 %y
}
define i32 @caller() {
  %a = call i32 @scale(i32 7)
  ret i32 %a
}
; -----
; passes: ipsccp
; Callers that differ, callers that are not seen, and a function that returns again with another value.
; CHECK: @differs(
; CHECK-NEXT: ret i32 %x
; CHECK: @public(
; CHECK-NEXT: ret i32 %x
; CHECK: @escapes(
; CHECK-NEXT: ret i32 %x
; CHECK: ret i32 %again
@pointer = global ptr @escapes
define internal i32 @differs(i32 %x) { ret i32 %x }
define i32 @public(i32 %x) { ret i32 %x }
define internal i32 @escapes(i32 %x) { ret i32 %x }
define internal i32 @checkpoint() returns_twice { ret i32 0 }
define i32 @caller() {
  %a = call i32 @differs(i32 1)
  %b = call i32 @differs(i32 2)
  %c = call i32 @public(i32 1)
  %d = call i32 @escapes(i32 1)
  %again = call i32 @checkpoint()
  ret i32 %again
}
; -----
; passes: deadargelim
; CHECK: @local(i32 signext %used)
; CHECK: @public(i32 %unused)
; CHECK: @variadic(i32 %unused, ...)
; CHECK: @forwards(i32 %unused)
; CHECK: @local(i32 signext 2)
declare void @other(i32)
define internal i32 @local(i32 zeroext %unused, i32 signext %used) { ret i32 %used }
define void @public(i32 %unused) { ret void }
define internal void @variadic(i32 %unused, ...) { ret void }
define internal void @forwards(i32 %unused) {
  musttail call void @other(i32 0)
  ret void
}
define void @caller() {
  %a = call i32 @local(i32 zeroext 1, i32 signext 2)
  call void @public(i32 1)
  call void (i32, ...) @variadic(i32 1)
  call void @forwards(i32 1)
  ret void
}
