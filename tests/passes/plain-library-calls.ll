; passes: plain-library-calls
; CHECK: c"hi\00"
; CHECK: @putchar(i32 %c)
; CHECK-NEXT: @puts(ptr @line)
; CHECK-NEXT: @fputs(ptr %s, ptr %file)
; CHECK-NEXT: @strcpy(ptr %buffer, ptr %s)
; The count is wanted, and a line has no end.
; CHECK-NEXT: @printf(ptr @character
; CHECK-NEXT: @printf(ptr @string
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
@character = constant [3 x i8] c"%c\00"
@string = constant [3 x i8] c"%s\00"
@greeting = constant [4 x i8] c"hi\0A\00"
declare i32 @printf(ptr, ...)
declare i32 @fprintf(ptr, ptr, ...)
declare i32 @sprintf(ptr, ptr, ...)
define i32 @f(ptr %file, ptr %buffer, ptr %s, i32 %c) {
  call i32 (ptr, ...) @printf(ptr @character, i32 %c)
  call i32 (ptr, ...) @printf(ptr @greeting)
  call i32 (ptr, ptr, ...) @fprintf(ptr %file, ptr @string, ptr %s)
  call i32 (ptr, ptr, ...) @sprintf(ptr %buffer, ptr @string, ptr %s)
  %count = call i32 (ptr, ...) @printf(ptr @character, i32 %c)
  call i32 (ptr, ...) @printf(ptr @string, ptr %s)
  ret i32 %count
}
; -----
; passes: plain-library-calls
; CHECK: @calloc(i64 1, i64 %n)
; CHECK-NOT: memset
; CHECK: @written_first(
; CHECK-NEXT: @malloc
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
declare ptr @malloc(i64)
define ptr @cleared(i64 %n) {
entry:
  %p = call ptr @malloc(i64 %n)
  %failed = icmp eq ptr %p, null
  br i1 %failed, label %done, label %clear
clear:
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)
  br label %done
done:
  ret ptr %p
}
define ptr @written_first(i64 %n) {
  %p = call ptr @malloc(i64 %n)
  store i8 1, ptr %p
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)
  ret ptr %p
}
; -----
; passes: plain-library-calls
; A `calloc` must not call itself.
; CHECK: call ptr @malloc
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
declare ptr @malloc(i64)
define ptr @calloc(i64 %count, i64 %size) {
  %n = mul i64 %count, %size
  %p = call ptr @malloc(i64 %n)
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)
  ret ptr %p
}
