; A value, an argument and a variable outlive suspensions; the last of them is final. The frame is aligned to 16 bytes,
; and the variable to 64.
declare ptr @malloc(i64)
declare void @free(ptr)
declare void @expect(i32, i32)
declare void @scribble()

@freed = global i32 0

define ptr @count(i32 %from, i32 %step) presplitcoroutine {
entry:
  %promise = alloca i32
  %table = alloca [4 x i32], align 64
  %second = getelementptr i32, ptr %table, i64 1
  store i32 100, ptr %second
  %id = call token @llvm.coro.id(i32 16, ptr %promise, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  br label %loop
loop:
  %n = phi i32 [ %from, %entry ], [ %next, %resumed ]
  %index = and i32 %n, 1
  %slot = getelementptr i32, ptr %table, i32 %index
  %extra = load i32, ptr %second
  %value = add i32 %n, %extra
  store i32 %value, ptr %promise
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %how, label %suspend [ i8 0, label %resumed
                                   i8 1, label %cleanup ]
resumed:
  store i32 200, ptr %slot
  %address = ptrtoint ptr %table to i32
  %misalignment = and i32 %address, 63
  call void @expect(i32 %misalignment, i32 0)
  %next = add i32 %n, %step
  %goes_on = icmp slt i32 %next, 9
  br i1 %goes_on, label %loop, label %final
final:
  %last = call i8 @llvm.coro.suspend(token none, i1 true)
  %is_destroyed = icmp eq i8 %last, 1
  br i1 %is_destroyed, label %cleanup, label %suspend
cleanup:
  store i32 %n, ptr @freed
  %frame = call ptr @llvm.coro.free(token %id, ptr %handle)
  call void @free(ptr %frame)
  br label %suspend
suspend:
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  ret ptr %handle
}

define void @expect_next(ptr %handle, i32 %expected) {
  %promise = call ptr @llvm.coro.promise(ptr %handle, i32 4, i1 false)
  %value = load i32, ptr %promise
  call void @expect(i32 %value, i32 %expected)
  %done = call i1 @llvm.coro.done(ptr %handle)
  %flag = zext i1 %done to i32
  call void @expect(i32 %flag, i32 0)
  call void @scribble()
  call void @llvm.coro.resume(ptr %handle)
  ret void
}

define i32 @main() {
  %a = call ptr @count(i32 2, i32 3)
  %b = call ptr @count(i32 0, i32 4)
  call void @expect_next(ptr %a, i32 102)
  call void @expect_next(ptr %b, i32 100)
  call void @expect_next(ptr %a, i32 105)
  call void @expect_next(ptr %a, i32 208)
  %done = call i1 @llvm.coro.done(ptr %a)
  %flag = zext i1 %done to i32
  call void @expect(i32 %flag, i32 1)
  call void @llvm.coro.destroy(ptr %a)
  %at_end = load i32, ptr @freed
  call void @expect(i32 %at_end, i32 8)
  call void @llvm.coro.destroy(ptr %b)
  %midway = load i32, ptr @freed
  call void @expect(i32 %midway, i32 4)
  ret i32 0
}

declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)
declare ptr @llvm.coro.promise(ptr, i32, i1)
declare i1 @llvm.coro.done(ptr)
declare void @llvm.coro.resume(ptr)
declare void @llvm.coro.destroy(ptr)
