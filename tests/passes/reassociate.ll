; passes: reassociate, early-cse, instsimplify
; CHECK: @same_sum
; CHECK: ret i1 true
define i1 @same_sum(i32 %a, i32 %b, i32 %c) {
  %ab = add nsw i32 %a, %b
  %first = add nsw i32 %ab, %c
  %cb = add i32 %c, %b
  %second = add i32 %cb, %a
  %r = icmp eq i32 %first, %second
  ret i1 %r
}
; -----
; passes: reassociate
; CHECK: @cancels
; CHECK-NEXT: add i32 %b, 7
; CHECK-NEXT: ret
; CHECK: @exact_floats
; CHECK-NEXT: fadd float %c, %b
define i32 @cancels(i32 %a, i32 %b) {
  %s = add nsw i32 %a, 3
  %t = add nsw i32 %s, %b
  %u = sub nsw i32 %t, %a
  %r = add nsw i32 %u, 4
  ret i32 %r
}
define float @exact_floats(float %a, float %b, float %c) {
  %s = fadd float %c, %b
  %r = fadd float %s, %a
  ret float %r
}
