; passes: clone-all-lanes
; CHECK: call <8 x i32> @masked.all_on
; CHECK: define internal
; CHECK-NEXT: ret <8 x i32> %x
define <8 x i32> @masked(<8 x i32> %x, <8 x i1> %mask) "lanewright-mask-bits"="32" {
  %y = select <8 x i1> %mask, <8 x i32> %x, <8 x i32> zeroinitializer
  ret <8 x i32> %y
}
define <8 x i32> @f(<8 x i32> %x, <8 x i1> %some) "lanewright-mask-bits"="32" {
  %y = call <8 x i32> @masked(<8 x i32> %x, <8 x i1> splat (i1 true))
  ret <8 x i32> %y
}
; -----
; CHECK-NOT: all_on
define <8 x i32> @masked(<8 x i32> %x, <8 x i1> %mask) "lanewright-mask-bits"="32" {
  %y = select <8 x i1> %mask, <8 x i32> %x, <8 x i32> zeroinitializer
  ret <8 x i32> %y
}
define <8 x i32> @f(<8 x i32> %x, <8 x i1> %some) "lanewright-mask-bits"="32" {
  %y = call <8 x i32> @masked(<8 x i32> %x, <8 x i1> %some)
  ret <8 x i32> %y
}
