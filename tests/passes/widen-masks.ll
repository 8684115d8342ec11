; passes: widen-masks
; CHECK: and <8 x i32>
define <8 x i1> @f(<8 x i32> %a, <8 x i32> %b) "lanewright-mask-bits"="32" {
  %c = icmp slt <8 x i32> %a, %b
  %d = icmp ne <8 x i32> %a, zeroinitializer
  %both = and <8 x i1> %c, %d
  ret <8 x i1> %both
}
; -----
; There are mask registers.
; CHECK: and <8 x i1>
define <8 x i1> @f(<8 x i32> %a, <8 x i32> %b) "lanewright-mask-bits"="1" {
  %c = icmp slt <8 x i32> %a, %b
  %d = icmp ne <8 x i32> %a, zeroinitializer
  %both = and <8 x i1> %c, %d
  ret <8 x i1> %both
}
