; passes: loop-idiom
; CHECK: llvm.memset
; CHECK-NOT: store
define void @f(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 0, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; Backwards.
; CHECK: llvm.memset
; CHECK-NOT: store
define void @f(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %n, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 0, ptr %at
  %next = add nsw i64 %i, -1
  %more = icmp ne i64 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; CHECK: llvm.memcpy
; CHECK-NOT: store
define void @f(ptr noalias %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %q, i64 %i
  %x = load i32, ptr %from
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 %x, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; The arrays may overlap.
; CHECK-NOT: llvm.mem
; CHECK: store
define void @f(ptr %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %q, i64 %i
  %x = load i32, ptr %from
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 %x, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; There are gaps.
; CHECK-NOT: llvm.mem
; CHECK: store
define void @f(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 0, ptr %at
  %next = add nuw nsw i64 %i, 2
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; The library may not be called.
; CHECK-NOT: llvm.mem
; CHECK: store
define void @f(ptr %p, i64 %n) "no-builtin-memset" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 0, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; The bytes of such a pointer mean nothing.
; CHECK-NOT: llvm.mem
; CHECK: store
target datalayout = "ni:1"
define void @f(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr ptr addrspace(1), ptr %p, i64 %i
  store ptr addrspace(1) null, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: loop-idiom
; It reads ahead of what it writes.
; CHECK: call void @llvm.memmove
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, i64 %n) "target-cpu"="x86-64-v3" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  %from = getelementptr i32, ptr %at, i64 1
  %x = load i32, ptr %from
  store i32 %x, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: loop-idiom
; It reads what it wrote.
; CHECK-NOT: call void
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, i64 %n) "target-cpu"="x86-64-v3" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  %from = getelementptr i32, ptr %at, i64 -1
  %x = load i32, ptr %from
  store i32 %x, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: loop-idiom
; CHECK: call void @llvm.memset
; CHECK: call void @llvm.memset
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr noalias %p, ptr %q, i64 %n) "target-cpu"="x86-64-v3" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  %to = getelementptr i32, ptr %q, i64 %i
  store i32 0, ptr %at
  store i32 -1, ptr %to
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: loop-idiom,adce,loop-deletion
; CHECK: llvm.ctlz
; CHECK-NOT: br i1
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(i32 %start) "target-features"="+popcnt" {
entry:
  br label %loop
loop:
  %x = phi i32 [ %start, %entry ], [ %rest, %loop ]
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %rest = lshr i32 %x, 7
  %next = add i32 %count, 1
  %more = icmp ne i32 %rest, 0
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}
; -----
; passes: loop-idiom,adce,loop-deletion
; CHECK: llvm.ctpop
; CHECK-NOT: br i1
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(i32 %start) "target-features"="+popcnt" {
entry:
  br label %loop
loop:
  %x = phi i32 [ %start, %entry ], [ %rest, %loop ]
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %less = add i32 %x, -1
  %rest = and i32 %x, %less
  %next = add i32 %count, 1
  %more = icmp ne i32 %rest, 0
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}
; -----
; passes: default<O2>
; Nothing but the count is left of the loop and its guard.
; CHECK: call i32 @llvm.ctpop
; CHECK-NEXT: ret i32
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(i32 %bits) "target-cpu"="x86-64-v3" {
entry:
  br label %test
test:
  %left = phi i32 [ %bits, %entry ], [ %fewer, %round ]
  %count = phi i32 [ 0, %entry ], [ %more, %round ]
  %any = icmp ne i32 %left, 0
  br i1 %any, label %round, label %done
round:
  %less = add i32 %left, -1
  %fewer = and i32 %left, %less
  %more = add i32 %count, 1
  br label %test
done:
  ret i32 %count
}
