; passes: reassociate
; Floats need leave, and subnormals are not added where they may be flushed.
; CHECK: @exact(
; CHECK-NEXT: fadd float %x, 1.0
; CHECK-NEXT: fadd float %a, 2.0
; CHECK: @loose(
; CHECK-NEXT: float %x, 3.0
; CHECK: @flushed(
; CHECK-NOT: 0x36B0000000000000
define float @exact(float %x) {
  %a = fadd float %x, 1.0
  %b = fadd float %a, 2.0
  ret float %b
}
define float @loose(float %x) {
  %a = fadd reassoc nsz float %x, 1.0
  %b = fadd reassoc nsz float %a, 2.0
  ret float %b
}
define float @flushed(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %a = fadd reassoc nsz float %x, 0x36A0000000000000
  %b = fadd reassoc nsz float %a, 0x36A0000000000000
  ret float %b
}
