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
; -----
; A task finds its mask among its arguments.
; CHECK: @ISPCLaunch(ptr null, ptr @task.all_on,
; CHECK: @ISPCLaunch(ptr null, ptr @task,
; CHECK: define internal
; CHECK: store <8 x i32> splat (i32 -1), ptr @seen
@seen = global <8 x i32> zeroinitializer
declare void @ISPCLaunch(ptr, ptr, ptr)
define void @task(ptr %block, i32 %index) "lanewright-mask-bits"="32" {
  %at = getelementptr i8, ptr %block, i64 32
  %mask = load <8 x i32>, ptr %at
  store <8 x i32> %mask, ptr @seen
  ret void
}
define void @f(ptr %first, ptr %second, <8 x i32> %some) "lanewright-mask-bits"="32" {
  %at = getelementptr i8, ptr %first, i64 32
  store <8 x i32> splat (i32 -1), ptr %at
  call void @ISPCLaunch(ptr null, ptr @task, ptr %first)
  %other = getelementptr i8, ptr %second, i64 32
  store <8 x i32> %some, ptr %other
  call void @ISPCLaunch(ptr null, ptr @task, ptr %second)
  ret void
}
