; passes: scalarize-uniform,dce
; CHECK: mul i32 %k, %k
; CHECK-NOT: mul <8 x i32>
define <8 x i32> @f(i32 %k) "lanewright-mask-bits"="32" {
  %all.one = insertelement <8 x i32> poison, i32 %k, i64 0
  %all = shufflevector <8 x i32> %all.one, <8 x i32> poison, <8 x i32> zeroinitializer
  %x = mul <8 x i32> %all, %all
  ret <8 x i32> %x
}
; -----
; A counter whose lanes differ by constants goes round as a scalar.
; CHECK: phi i32
; CHECK-NOT: phi <8 x i32>
define void @f(ptr %p, i64 %n) "lanewright-mask-bits"="32" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %lanes = phi <8 x i32> [ <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>, %entry ], [ %later, %loop ]
  store <8 x i32> %lanes, ptr %p
  %later = add <8 x i32> %lanes, splat (i32 8)
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; Doubling changes the differences.
; CHECK: phi <8 x i32>
define void @f(ptr %p, i64 %n) "lanewright-mask-bits"="32" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %lanes = phi <8 x i32> [ <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>, %entry ], [ %later, %loop ]
  store <8 x i32> %lanes, ptr %p
  %later = add <8 x i32> %lanes, %lanes
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: scalarize-uniform,instsimplify
; All lanes leave together, so the mask stays as it is.
; CHECK: @work(<8 x i1> %entry.mask)
; CHECK: br i1 %more
declare void @work(<8 x i1>)
define void @f(<8 x i1> %entry.mask, i32 %n) "lanewright-mask-bits"="32" {
entry:
  %any = call i1 @llvm.vector.reduce.or.v8i1(<8 x i1> %entry.mask)
  br i1 %any, label %loop, label %done
loop:
  %mask = phi <8 x i1> [ %entry.mask, %entry ], [ %narrowed, %loop ]
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @work(<8 x i1> %mask)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  %all.one = insertelement <8 x i1> poison, i1 %more, i64 0
  %all = shufflevector <8 x i1> %all.one, <8 x i1> poison, <8 x i32> zeroinitializer
  %narrowed = and <8 x i1> %mask, %all
  %again = call i1 @llvm.vector.reduce.or.v8i1(<8 x i1> %narrowed)
  br i1 %again, label %loop, label %done
done:
  ret void
}
; -----
; With no lane on, it runs only once.
; CHECK-NOT: br i1 %more
; CHECK: select i1
declare void @work(<8 x i1>)
define void @f(<8 x i1> %entry.mask, i32 %n) "lanewright-mask-bits"="32" {
entry:
  %any = call i1 @llvm.vector.reduce.or.v8i1(<8 x i1> %entry.mask)
  br i1 true, label %loop, label %done
loop:
  %mask = phi <8 x i1> [ %entry.mask, %entry ], [ %narrowed, %loop ]
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @work(<8 x i1> %mask)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  %all.one = insertelement <8 x i1> poison, i1 %more, i64 0
  %all = shufflevector <8 x i1> %all.one, <8 x i1> poison, <8 x i32> zeroinitializer
  %narrowed = and <8 x i1> %mask, %all
  %again = call i1 @llvm.vector.reduce.or.v8i1(<8 x i1> %narrowed)
  br i1 %again, label %loop, label %done
done:
  ret void
}
; -----
; Each lane walks a strip of its own, and all strips are of one length.
; CHECK-NOT: icmp slt <8 x i32>
; CHECK: icmp slt i64
define void @f(ptr %out, i32 %n) "lanewright-mask-bits"="32" {
entry:
  %one = insertelement <8 x i32> poison, i32 %n, i64 0
  %all = shufflevector <8 x i32> %one, <8 x i32> poison, <8 x i32> zeroinitializer
  %start = mul nsw <8 x i32> %all, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %end = mul nsw <8 x i32> %all, <i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8>
  br label %loop
loop:
  %k = phi <8 x i32> [ %start, %entry ], [ %next, %loop ]
  store volatile <8 x i32> %k, ptr %out
  %next = add nsw <8 x i32> %k, splat (i32 1)
  %more = icmp slt <8 x i32> %next, %end
  %bits = bitcast <8 x i1> %more to i8
  %any = icmp ne i8 %bits, 0
  br i1 %any, label %loop, label %done
done:
  ret void
}
