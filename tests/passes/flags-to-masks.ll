; passes: flags-to-masks,instcombine
; CHECK-NOT: x i8>
; CHECK: phi <8 x i1>
; CHECK-NOT: x i8>
define <8 x i1> @f(ptr %p, <8 x i1> %active) "lanewright-mask-bits"="32" {
entry:
  br label %loop
loop:
  %found = phi <8 x i8> [ zeroinitializer, %entry ], [ %next, %loop ]
  %x = load volatile <8 x i32>, ptr %p
  %is_hit = icmp eq <8 x i32> %x, splat (i32 5)
  %bytes = sext <8 x i1> %is_hit to <8 x i8>
  %next = select <8 x i1> %active, <8 x i8> %bytes, <8 x i8> %found
  %flags = icmp ne <8 x i8> %next, zeroinitializer
  %is_done = call i1 @llvm.vector.reduce.or(<8 x i1> %flags)
  br i1 %is_done, label %done, label %loop
done:
  ret <8 x i1> %flags
}
; -----
; Bytes of other values stay.
; CHECK: select <8 x i1> %active, <8 x i8>
define <8 x i1> @f(<8 x i1> %active, <8 x i1> %some, <8 x i8> %old, ptr %p) "lanewright-mask-bits"="32" {
  %bytes = sext <8 x i1> %some to <8 x i8>
  %next = select <8 x i1> %active, <8 x i8> %bytes, <8 x i8> %old
  store <8 x i8> %next, ptr %p
  %flags = icmp ne <8 x i8> %next, zeroinitializer
  ret <8 x i1> %flags
}
