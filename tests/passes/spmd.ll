; passes: dead-blends
; The old value of `%x` reaches only lanes that the next mask hides. That of `%count` is returned.
; CHECK: @divergent
; CHECK-NOT: select <4 x i1> %mask, <4 x float>
; CHECK: select <4 x i1> %mask, <4 x i32>
declare i1 @llvm.vector.reduce.or.v4i1(<4 x i1>)
define <4 x i32> @divergent(<4 x float> %start) "lanewright-mask-bits"="32" {
entry:
  br label %loop
loop:
  %mask = phi <4 x i1> [ splat (i1 true), %entry ], [ %still, %loop ]
  %x = phi <4 x float> [ %start, %entry ], [ %x.next, %loop ]
  %count = phi <4 x i32> [ zeroinitializer, %entry ], [ %count.next, %loop ]
  %square = fmul <4 x float> %x, %x
  %x.next = select <4 x i1> %mask, <4 x float> %square, <4 x float> %x
  %more = add <4 x i32> %count, splat (i32 2)
  %count.next = select <4 x i1> %mask, <4 x i32> %more, <4 x i32> %count
  %small = fcmp olt <4 x float> %x.next, splat (float 4.0)
  %still = select <4 x i1> %mask, <4 x i1> %small, <4 x i1> zeroinitializer
  %any = call i1 @llvm.vector.reduce.or.v4i1(<4 x i1> %still)
  br i1 %any, label %loop, label %done
done:
  ret <4 x i32> %count.next
}
; -----
; passes: contiguous-accesses,strided-accesses
; The wide load ends at the last element that a gather reads. A store with gaps stays a scatter.
; CHECK: load <4 x float>
; CHECK: load <11 x float>
; CHECK-NOT: gather
; CHECK: call void @llvm.masked.scatter
declare <4 x float> @llvm.masked.gather.v4f32.v4p0(<4 x ptr>, <4 x i1>, <4 x float>)
declare void @llvm.masked.scatter.v4f32.v4p0(<4 x float>, <4 x ptr>, <4 x i1>)
define void @records(ptr %p, ptr %q) "lanewright-mask-bits"="32" {
  %backwards = getelementptr float, ptr %q, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %a = call <4 x float> @llvm.masked.gather.v4f32.v4p0(<4 x ptr> %backwards, <4 x i1> splat (i1 true), <4 x float> poison)
  %xs = getelementptr [3 x float], ptr %p, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %x = call <4 x float> @llvm.masked.gather.v4f32.v4p0(<4 x ptr> %xs, <4 x i1> splat (i1 true), <4 x float> poison)
  %ys = getelementptr float, <4 x ptr> %xs, i32 1
  %y = call <4 x float> @llvm.masked.gather.v4f32.v4p0(<4 x ptr> %ys, <4 x i1> splat (i1 true), <4 x float> poison)
  %product = fmul <4 x float> %x, %y
  %sum = fadd <4 x float> %product, %a
  call void @llvm.masked.scatter.v4f32.v4p0(<4 x float> %sum, <4 x ptr> %xs, <4 x i1> splat (i1 true))
  ret void
}
; -----
; passes: flatten-masked
; A uniform store must not happen when no lane is on.
; CHECK: @cheap
; CHECK-NOT: br
; CHECK: @uniform_effect
; CHECK: br i1 %any
declare i1 @llvm.vector.reduce.or.v4i1(<4 x i1>)
define <4 x i32> @cheap(<4 x i1> %mask, <4 x i32> %x) "lanewright-mask-bits"="32" {
entry:
  %any = call i1 @llvm.vector.reduce.or.v4i1(<4 x i1> %mask)
  br i1 %any, label %then, label %join
then:
  %square = mul <4 x i32> %x, %x
  %blend = select <4 x i1> %mask, <4 x i32> %square, <4 x i32> %x
  br label %join
join:
  %r = phi <4 x i32> [ %blend, %then ], [ %x, %entry ]
  ret <4 x i32> %r
}
define void @uniform_effect(<4 x i1> %mask, ptr %p) "lanewright-mask-bits"="32" {
entry:
  %any = call i1 @llvm.vector.reduce.or.v4i1(<4 x i1> %mask)
  br i1 %any, label %then, label %join
then:
  store i32 1, ptr %p
  br label %join
join:
  ret void
}
; -----
; passes: unmask-loads
; Only the bytes at `%p` are known to be there.
; CHECK: load <4 x i32>, ptr %p
; CHECK: load <4 x i32>, ptr %p
; CHECK: masked.load
declare <4 x i32> @llvm.masked.load.v4i32.p0(ptr, <4 x i1>, <4 x i32>)
define <4 x i32> @again(ptr %p, ptr %q) "lanewright-mask-bits"="32" {
  %first = load <4 x i32>, ptr %p, align 4
  %mask = icmp sgt <4 x i32> %first, zeroinitializer
  %second = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 %p, <4 x i1> %mask, <4 x i32> splat (i32 7))
  %other = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 %q, <4 x i1> %mask, <4 x i32> %second)
  ret <4 x i32> %other
}
; -----
; passes: blend-arms
; The `else` reads `%old`. The division must not, as other lanes of that may be 0.
; CHECK: udiv <4 x i32> %b, %then
; CHECK: add <4 x i32> %old,
define <4 x i32> @arms(<4 x i1> %mask, <4 x i1> %test, <4 x i32> %old, <4 x i32> %a, <4 x i32> %b) "lanewright-mask-bits"="32" {
  %taken = select <4 x i1> %mask, <4 x i1> %test, <4 x i1> zeroinitializer
  %then = select <4 x i1> %taken, <4 x i32> %a, <4 x i32> %old
  %not = xor <4 x i1> %test, splat (i1 true)
  %left = select <4 x i1> %mask, <4 x i1> %not, <4 x i1> zeroinitializer
  %quotient = udiv <4 x i32> %b, %then
  %sum = add <4 x i32> %then, %quotient
  %else = select <4 x i1> %left, <4 x i32> %sum, <4 x i32> %then
  ret <4 x i32> %else
}
; -----
; passes: unmask-loads
; An earlier gather has read these lanes.
; CHECK: fadd <8 x float> %x, %x
define <8 x float> @f(<8 x ptr> %at, ptr %p, <8 x i1> %mask, <8 x i1> %other) "lanewright-mask-bits"="32" {
  %fewer = and <8 x i1> %mask, %other
  %x = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> %mask, <8 x float> poison)
  %y = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> %fewer, <8 x float> poison)
  %sum = fadd <8 x float> %x, %y
  ret <8 x float> %sum
}
; -----
; passes: unmask-loads
; It has read only some.
; CHECK: fadd <8 x float> %x, %y
define <8 x float> @f(<8 x ptr> %at, ptr %p, <8 x i1> %mask, <8 x i1> %other) "lanewright-mask-bits"="32" {
  %fewer = and <8 x i1> %mask, %other
  %x = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> %fewer, <8 x float> poison)
  %y = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> %mask, <8 x float> poison)
  %sum = fadd <8 x float> %x, %y
  ret <8 x float> %sum
}
; -----
; passes: unmask-loads
; They may have changed.
; CHECK: fadd <8 x float> %x, %y
define <8 x float> @f(<8 x ptr> %at, ptr %p, <8 x i1> %mask, <8 x i1> %other) "lanewright-mask-bits"="32" {
  %fewer = and <8 x i1> %mask, %other
  %x = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> %mask, <8 x float> poison)
  store float 0.0, ptr %p
  %y = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> %fewer, <8 x float> poison)
  %sum = fadd <8 x float> %x, %y
  ret <8 x float> %sum
}
