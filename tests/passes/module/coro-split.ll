; passes: coro-split
; The frame has two pointers, `%kept`, `%later` and the index. What does not outlive the suspension takes no room.
; CHECK: define ptr @f(
; CHECK: %brief = alloca [100 x i8]
; CHECK: @malloc(i64 64)
; CHECK: store ptr @f.resume
; CHECK: define internal fastcc void @f.resume(
; CHECK-NOT: llvm.coro
; CHECK: define internal fastcc void @f.destroy(
; CHECK-NOT: call
; CHECK-NOT: presplitcoroutine
target datalayout = "e-i64:64"
define ptr @f(i64 %early, i64 %later) presplitcoroutine {
  %kept = alloca [32 x i8]
  %brief = alloca [100 x i8]
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  call void @llvm.lifetime.start.p0(ptr %brief)
  call void @use(ptr %brief, i64 %early)
  call void @llvm.lifetime.end.p0(ptr %brief)
  call void @use(ptr %kept, i64 %early)
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %how, label %suspend [ i8 0, label %resumed ]
resumed:
  call void @use(ptr null, i64 %later)
  br label %suspend
suspend:
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  ret ptr %handle
}
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare void @llvm.coro.end(ptr, i1, token)
declare ptr @malloc(i64)
declare void @use(ptr, i64)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
; -----
; ERROR: in `@f`: an `alloca` whose size is not constant is live across `llvm.coro.suspend`
define ptr @f(i64 %count) presplitcoroutine {
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  %buffer = alloca i8, i64 %count
  call void @use(ptr %buffer, i64 0)
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %how, label %suspend [ i8 0, label %resumed ]
resumed:
  br label %suspend
suspend:
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  ret ptr %handle
}
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare void @llvm.coro.end(ptr, i1, token)
declare ptr @malloc(i64)
declare void @use(ptr, i64)
; -----
; passes: default<O0>
; ERROR: in `@f`: `llvm.coro.suspend.retcon.i1` is not supported
define void @f() presplitcoroutine {
  %unwinds = call i1 (...) @llvm.coro.suspend.retcon.i1()
  ret void
}
declare i1 @llvm.coro.suspend.retcon.i1(...)
; -----
; ERROR: `llvm.coro.done` is called with the wrong arguments
define void @f() {
  call void @llvm.coro.done()
  ret void
}
declare void @llvm.coro.done()
