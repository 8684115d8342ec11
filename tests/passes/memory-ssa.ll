; passes: early-cse
; A store reaches a load past a join whose paths write other bytes.
; CHECK: ret i32 1
define i32 @f(ptr %p, ptr noalias %q, i1 %c) {
entry:
  store i32 1, ptr %p
  br i1 %c, label %then, label %join
then:
  store i32 2, ptr %q
  br label %join
join:
  %x = load i32, ptr %p
  ret i32 %x
}
; -----
; CHECK: ret i32 %x
define i32 @f(ptr %p, ptr %q, i1 %c) {
entry:
  store i32 1, ptr %p
  br i1 %c, label %then, label %join
then:
  store i32 2, ptr %q
  br label %join
join:
  %x = load i32, ptr %p
  ret i32 %x
}
; -----
; And past a loop.
; CHECK: ret i64 %before
define i64 @f(ptr %p, ptr noalias %q, i64 %n) {
entry:
  %before = load i64, ptr %p
  store i64 %before, ptr %q
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store i64 %i, ptr %q
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  %after = load i64, ptr %p
  ret i64 %after
}
; -----
; In the round before, the store had the address that the load has now.
; CHECK: %x = load
define void @f(ptr %out, i64 %n) {
entry:
  %slots = alloca [9 x i64]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i64, ptr %slots, i64 %i
  %x = load i64, ptr %at
  store volatile i64 %x, ptr %out
  %ahead = getelementptr i64, ptr %at, i64 1
  store i64 %i, ptr %ahead
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; A call that reads through its argument is not repeated for a write elsewhere.
; CHECK: call i64 @length
; CHECK-NOT: call i64 @length
declare i64 @length(ptr) memory(argmem: read)
define i64 @f(ptr %p, ptr noalias %q) {
  %a = call i64 @length(ptr %p)
  store i64 %a, ptr %q
  %b = call i64 @length(ptr %p)
  ret i64 %b
}
; -----
; One that may read anything is.
; CHECK: call i64 @any
; CHECK: call i64 @any
declare i64 @any() memory(read)
define i64 @f(ptr %q, i1 %c) {
entry:
  %a = call i64 @any()
  br i1 %c, label %then, label %join
then:
  store i64 %a, ptr %q
  br label %join
join:
  %b = call i64 @any()
  ret i64 %b
}
; -----
; A copy of a copy reads the original, past a join.
; passes: memcpyopt
; CHECK: %to, ptr align 1 %from
define void @f(ptr noalias %to, ptr noalias %from, ptr noalias %middle, ptr noalias %q, i1 %c) {
entry:
  call void @llvm.memcpy.p0.p0.i64(ptr %middle, ptr %from, i64 64, i1 false)
  br i1 %c, label %then, label %join
then:
  store i8 0, ptr %q
  br label %join
join:
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %middle, i64 64, i1 false)
  ret void
}
; -----
; The callee keeps the temporary's address, and it is later compared with the destination's.
; passes: memcpyopt
; CHECK: call void @make(ptr %temporary)
declare void @make(ptr) nounwind
define i1 @f() {
  %temporary = alloca [8 x ptr]
  %to = alloca [8 x ptr]
  call void @llvm.lifetime.start.p0(ptr %temporary)
  call void @make(ptr %temporary)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %temporary, i64 64, i1 false)
  call void @llvm.lifetime.end.p0(ptr %temporary)
  %self = load ptr, ptr %to
  %same = icmp eq ptr %self, %to
  ret i1 %same
}
; -----
; A test that a branch has made is not made again.
; passes: correlated-propagation
; CHECK: ret i1 true
define i1 @f(i32 %x) {
entry:
  %c = icmp ult i32 %x, 4
  br i1 %c, label %then, label %else
then:
  %d = icmp ult i32 %x, 9
  ret i1 %d
else:
  ret i1 false
}
; -----
; passes: correlated-propagation
; CHECK: ret i1 %d
define i1 @f(i32 %x) {
entry:
  %c = icmp ult i32 %x, 9
  br i1 %c, label %then, label %else
then:
  %d = icmp ult i32 %x, 4
  ret i1 %d
else:
  ret i1 false
}
