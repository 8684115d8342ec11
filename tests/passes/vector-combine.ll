; passes: vector-combine
; CHECK: mul <8 x i16>
define <8 x i8> @f(<8 x i8> %a) {
  %w = zext <8 x i8> %a to <8 x i32>
  %x = mul <8 x i32> %w, splat (i32 77)
  %y = lshr <8 x i32> %x, splat (i32 8)
  %z = trunc <8 x i32> %y to <8 x i8>
  ret <8 x i8> %z
}
; -----
; The product needs more than 16 bits before it is shifted.
; CHECK: mul <8 x i32>
define <8 x i8> @f(<8 x i8> %a) {
  %w = zext <8 x i8> %a to <8 x i32>
  %x = mul <8 x i32> %w, splat (i32 777)
  %y = lshr <8 x i32> %x, splat (i32 8)
  %z = trunc <8 x i32> %y to <8 x i8>
  ret <8 x i8> %z
}
