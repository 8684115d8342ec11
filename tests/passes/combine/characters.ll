; passes: inferattrs,instcombine
; CHECK-NOT: call
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
@empty = constant [1 x i8] zeroinitializer
@vowels = constant [6 x i8] c"aeiou\00"
declare i32 @isdigit(i32)
declare i64 @strlen(ptr)
declare i32 @strcmp(ptr, ptr)
declare ptr @strchr(ptr, i32)
define i32 @digit(i32 %c) {
  %r = call i32 @isdigit(i32 %c)
  ret i32 %r
}
define i1 @no_length(ptr %s) {
  %n = call i64 @strlen(ptr %s)
  %r = icmp eq i64 %n, 0
  ret i1 %r
}
define i32 @order(ptr %s) {
  %r = call i32 @strcmp(ptr @empty, ptr %s)
  ret i32 %r
}
define i1 @vowel(i32 %c) {
  %at = call ptr @strchr(ptr @vowels, i32 %c)
  %r = icmp ne ptr %at, null
  ret i1 %r
}
; -----
; The place matters.
; passes: inferattrs,instcombine
; CHECK: call ptr @strchr
target triple = "x86_64-unknown-linux-gnu"
@vowels = constant [6 x i8] c"aeiou\00"
declare ptr @strchr(ptr, i32)
define ptr @vowel(i32 %c) {
  %at = call ptr @strchr(ptr @vowels, i32 %c)
  ret ptr %at
}
