; passes: loop-distribute
; The walk down the columns of `a` goes first, without the store to `b`.
; CHECK: store float %
; CHECK-NOT: store i32
; CHECK: icmp ult i64 %i.next
; CHECK: store i32 1
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr noalias %a, ptr noalias %b) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %foot ]
  br label %down
down:
  %j = phi i64 [ 0, %outer ], [ %j.next, %down ]
  %p = getelementptr inbounds [64 x float], ptr %a, i64 %j, i64 %i
  %x = load float, ptr %p
  %y = fadd float %x, 1.0
  store float %y, ptr %p
  %j.next = add nuw nsw i64 %j, 1
  %j.more = icmp ult i64 %j.next, 64
  br i1 %j.more, label %down, label %along
along:
  %k = phi i64 [ 0, %down ], [ %k.next, %along ]
  %q = getelementptr inbounds [64 x i32], ptr %b, i64 %i, i64 %k
  store i32 1, ptr %q
  %k.next = add nuw nsw i64 %k, 1
  %k.more = icmp ult i64 %k.next, 64
  br i1 %k.more, label %along, label %foot
foot:
  %i.next = add nuw nsw i64 %i, 1
  %i.more = icmp ult i64 %i.next, 64
  br i1 %i.more, label %outer, label %done
done:
  ret void
}
; -----
; passes: loop-distribute
; The arrays may be one.
; CHECK: store float %
; CHECK-NOT: icmp ult i64 %i.next
; CHECK: store i32 1
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %a, ptr %b) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %foot ]
  br label %down
down:
  %j = phi i64 [ 0, %outer ], [ %j.next, %down ]
  %p = getelementptr inbounds [64 x float], ptr %a, i64 %j, i64 %i
  %x = load float, ptr %p
  %y = fadd float %x, 1.0
  store float %y, ptr %p
  %j.next = add nuw nsw i64 %j, 1
  %j.more = icmp ult i64 %j.next, 64
  br i1 %j.more, label %down, label %along
along:
  %k = phi i64 [ 0, %down ], [ %k.next, %along ]
  %q = getelementptr inbounds [64 x i32], ptr %b, i64 %i, i64 %k
  store i32 1, ptr %q
  %k.next = add nuw nsw i64 %k, 1
  %k.more = icmp ult i64 %k.next, 64
  br i1 %k.more, label %along, label %foot
foot:
  %i.next = add nuw nsw i64 %i, 1
  %i.more = icmp ult i64 %i.next, 64
  br i1 %i.more, label %outer, label %done
done:
  ret void
}
