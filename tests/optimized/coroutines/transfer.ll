; Two coroutines resume each other five million times on one stack frame. Then one throws, which leaves it done.
declare ptr @malloc(i64)
declare void @expect(i32, i32)
declare void @throw_int(i32)
declare i32 @catch_int(ptr, ptr)
declare i32 @__gxx_personality_v0(...)

@players = global [2 x ptr] zeroinitializer
@hits = global i32 0

define internal ptr @opponent(ptr %slot, ptr %frame) {
  %handle = load ptr, ptr %slot
  ret ptr %handle
}

define ptr @play(ptr %slot) presplitcoroutine personality ptr @__gxx_personality_v0 {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  %first = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %first, label %suspend [ i8 0, label %hit ]
hit:
  %old = load i32, ptr @hits
  %new = add i32 %old, 1
  store i32 %new, ptr @hits
  %is_over = icmp eq i32 %new, 5000001
  br i1 %is_over, label %fail, label %pass
pass:
  %save = call token @llvm.coro.save(ptr null)
  invoke void @llvm.coro.await.suspend.handle(ptr %slot, ptr %handle, ptr @opponent) to label %wait unwind label %pad
wait:
  %how = call i8 @llvm.coro.suspend(token %save, i1 false)
  switch i8 %how, label %suspend [ i8 0, label %hit ]
fail:
  invoke void @throw_int(i32 7) to label %suspend unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup
  call void @llvm.coro.end(ptr null, i1 true, token none)
  %is_in_ramp = call i1 @llvm.coro.is_in_ramp()
  %flag = zext i1 %is_in_ramp to i32
  call void @expect(i32 %flag, i32 0)
  resume { ptr, i32 } %exception
suspend:
  call void @llvm.coro.end(ptr null, i1 false, token none)
  ret ptr %handle
}

define void @serve(ptr %handle) {
  %nobody = call ptr @llvm.coro.noop()
  call void @llvm.coro.resume(ptr %nobody)
  call void @llvm.coro.resume(ptr %handle)
  ret void
}

define void @expect_done(ptr %handle, i32 %expected) {
  %done = call i1 @llvm.coro.done(ptr %handle)
  %flag = zext i1 %done to i32
  call void @expect(i32 %flag, i32 %expected)
  ret void
}

define i32 @main() {
  %second_slot = getelementptr ptr, ptr @players, i64 1
  %first = call ptr @play(ptr %second_slot)
  %second = call ptr @play(ptr @players)
  store ptr %first, ptr @players
  store ptr %second, ptr %second_slot
  %thrown = call i32 @catch_int(ptr @serve, ptr %first)
  call void @expect(i32 %thrown, i32 7)
  call void @expect_done(ptr %first, i32 1)
  call void @expect_done(ptr %second, i32 0)
  ret i32 0
}

declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare token @llvm.coro.save(ptr)
declare void @llvm.coro.await.suspend.handle(ptr, ptr, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare void @llvm.coro.end(ptr, i1, token)
declare i1 @llvm.coro.is_in_ramp()
declare ptr @llvm.coro.noop()
declare i1 @llvm.coro.done(ptr)
declare void @llvm.coro.resume(ptr)
