; passes: mergefunc
; A hint does not keep functions apart, and holds only if both had it.
; CHECK: @first(i32 %x) unnamed_addr {
; CHECK: @second(
; CHECK-NEXT: tail call i32 @first(
define i32 @first(i32 %x) unnamed_addr cold {
  %y = mul i32 %x, %x
  %z = add i32 %y, 1
  ret i32 %z
}
define i32 @second(i32 %x) unnamed_addr {
  %y = mul i32 %x, %x
  %z = add i32 %y, 1
  ret i32 %z
}
; -----
; Another mode, an entry that is patched, and an attribute that has no row.
; CHECK-NOT: call
define i32 @plain(i32 %x) unnamed_addr {
  %y = mul i32 %x, %x
  %z = add i32 %y, 1
  ret i32 %z
}
define i32 @sanitized(i32 %x) unnamed_addr sanitize_address {
  %y = mul i32 %x, %x
  %z = add i32 %y, 1
  ret i32 %z
}
define i32 @patched(i32 %x) unnamed_addr "patchable-function-entry"="4" {
  %y = mul i32 %x, %x
  %z = add i32 %y, 1
  ret i32 %z
}
define i32 @patched_too(i32 %x) unnamed_addr "patchable-function-entry"="4" {
  %y = mul i32 %x, %x
  %z = add i32 %y, 1
  ret i32 %z
}
define i32 @unheard_of(i32 %x) unnamed_addr "from-the-future" {
  %y = mul i32 %x, %x
  %z = add i32 %y, 1
  ret i32 %z
}
define i32 @unheard_of_too(i32 %x) unnamed_addr "from-the-future" {
  %y = mul i32 %x, %x
  %z = add i32 %y, 1
  ret i32 %z
}
; -----
; The loader may replace either, so neither calls the other.
; CHECK: @first(
; CHECK-NEXT: @first.merged(
; CHECK: @second(
; CHECK-NEXT: @first.merged(
define i32 @first(i32 %x) unnamed_addr {
  %y = mul i32 %x, %x
  %z = add i32 %y, 1
  ret i32 %z
}
define i32 @second(i32 %x) unnamed_addr {
  %y = mul i32 %x, %x
  %z = add i32 %y, 1
  ret i32 %z
}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"SemanticInterposition", i32 1}
