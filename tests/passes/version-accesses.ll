; passes: version-accesses,contiguous-accesses
; One loop loads, and the other gathers where the index wraps.
; CHECK: zext i32 %k
; CHECK: load <8 x float>
; CHECK: gather
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr noalias %p, ptr noalias %q, i32 %n, i32 %k) "lanewright-mask-bits"="32" "lanewright-addressing"="32" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = add i32 %i, %k
  %first.one = insertelement <8 x i32> poison, i32 %sum, i64 0
  %first = shufflevector <8 x i32> %first.one, <8 x i32> poison, <8 x i32> zeroinitializer
  %index = add <8 x i32> %first, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %wide = zext <8 x i32> %index to <8 x i64>
  %at = getelementptr float, ptr %p, <8 x i64> %wide
  %x = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> splat (i1 true), <8 x float> poison)
  %to = getelementptr float, ptr %q, i32 %i
  store <8 x float> %x, ptr %to
  %next = add nsw i32 %i, 8
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; No test before the loop can tell what it will load.
; CHECK: gather
; CHECK-NOT: load <8 x float>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr noalias %p, ptr noalias %q, i32 %n, i32 %k) "lanewright-mask-bits"="32" "lanewright-addressing"="32" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %p, i32 %i
  %sum = load i32, ptr %from
  %first.one = insertelement <8 x i32> poison, i32 %sum, i64 0
  %first = shufflevector <8 x i32> %first.one, <8 x i32> poison, <8 x i32> zeroinitializer
  %index = add <8 x i32> %first, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %wide = zext <8 x i32> %index to <8 x i64>
  %at = getelementptr float, ptr %p, <8 x i64> %wide
  %x = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> splat (i1 true), <8 x float> poison)
  %to = getelementptr float, ptr %q, i32 %i
  store <8 x float> %x, ptr %to
  %next = add nsw i32 %i, 8
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: version-accesses,contiguous-accesses
; One test serves a nest, though its outer counter may step over the bound.
; CHECK: entry:
; CHECK: br i1
; CHECK: outer:
; CHECK-NOT: br i1
; CHECK: inner:
; CHECK: load <8 x float>
; CHECK: foot:
; CHECK: store <8 x float>
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr noalias %p, ptr noalias %q, i32 %rows, i32 %width) "lanewright-mask-bits"="32" "lanewright-addressing"="32" {
entry:
  br label %outer
outer:
  %column = phi i32 [ 0, %entry ], [ %next.column, %foot ]
  %column.one = insertelement <8 x i32> poison, i32 %column, i64 0
  %column.all = shufflevector <8 x i32> %column.one, <8 x i32> poison, <8 x i32> zeroinitializer
  %columns = add <8 x i32> %column.all, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  br label %inner
inner:
  %row = phi i32 [ 0, %outer ], [ %next.row, %inner ]
  %sum = phi <8 x float> [ zeroinitializer, %outer ], [ %next.sum, %inner ]
  %start = mul i32 %row, %width
  %start.one = insertelement <8 x i32> poison, i32 %start, i64 0
  %start.all = shufflevector <8 x i32> %start.one, <8 x i32> poison, <8 x i32> zeroinitializer
  %index = add <8 x i32> %start.all, %columns
  %wide = zext <8 x i32> %index to <8 x i64>
  %at = getelementptr float, ptr %p, <8 x i64> %wide
  %x = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> splat (i1 true), <8 x float> poison)
  %next.sum = fadd <8 x float> %sum, %x
  %next.row = add nuw i32 %row, 1
  %more.rows = icmp ult i32 %next.row, %rows
  br i1 %more.rows, label %inner, label %foot
foot:
  %wide.columns = zext <8 x i32> %columns to <8 x i64>
  %to = getelementptr float, ptr %q, <8 x i64> %wide.columns
  call void @llvm.masked.scatter.v8f32.v8p0(<8 x float> %next.sum, <8 x ptr> align 4 %to, <8 x i1> splat (i1 true))
  %next.column = add i32 %column, 8
  %more.columns = icmp ult i32 %next.column, %width
  br i1 %more.columns, label %outer, label %done
done:
  ret void
}
