; passes: inline
; CHECK: call void @llvm.experimental.noalias.scope.decl
; CHECK: !noalias
; CHECK: !alias.scope
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define internal void @add(ptr noalias %total, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %p
  %old = load i32, ptr %total
  %new = add i32 %old, %x
  store i32 %new, ptr %total
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
define void @f(ptr %total, ptr %from, i64 %n) {
  call void @add(ptr %total, ptr %from, i64 %n)
  ret void
}
; -----
; passes: inline,licm
; The total stays in a register, as it would have in the callee.
; CHECK: br i1
; CHECK: store i32
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define internal void @add(ptr noalias %total, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %p
  %old = load i32, ptr %total
  %new = add i32 %old, %x
  store i32 %new, ptr %total
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
define void @f(ptr %total, ptr %from, i64 %n) {
  call void @add(ptr %total, ptr %from, i64 %n)
  ret void
}
; -----
; passes: inline,licm
; CHECK: store i32
; CHECK: br i1
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define internal void @add(ptr  %total, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %p
  %old = load i32, ptr %total
  %new = add i32 %old, %x
  store i32 %new, ptr %total
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
define void @f(ptr %total, ptr %from, i64 %n) {
  call void @add(ptr %total, ptr %from, i64 %n)
  ret void
}
; -----
; passes: inline,licm
; What is loaded may be the parameter itself.
; CHECK: store i32
; CHECK: br i1
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define internal void @add(ptr noalias %total, ptr %from, i64 %n) {
entry:
  store ptr %total, ptr %from
  %alias = load volatile ptr, ptr %from
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %alias, i64 %i
  %x = load i32, ptr %p
  %old = load i32, ptr %total
  %new = add i32 %old, %x
  store i32 %new, ptr %total
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
define void @f(ptr %total, ptr %from, i64 %n) {
  call void @add(ptr %total, ptr %from, i64 %n)
  ret void
}
