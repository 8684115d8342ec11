; passes: verify
; An unreachable block may break dominance.
; CHECK: %b = add i32 %a, 1
; CHECK-NEXT: %a = add i32 %b, %a
; CHECK-NOT: unreachable
define i32 @f() {
  ret i32 0
dead:
  %b = add i32 %a, 1
  %a = add i32 %b, %a
  ret i32 %a
}
