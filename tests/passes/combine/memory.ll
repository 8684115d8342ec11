; passes: instcombine
; A block that nothing reads.
; CHECK: define
; CHECK-NOT: call
; CHECK: ret i1 false
declare ptr @malloc(i64)
declare void @free(ptr)
define i1 @f() {
  %p = call ptr @malloc(i64 8)
  store i32 1, ptr %p
  %r = icmp eq ptr %p, null
  call void @free(ptr %p)
  ret i1 %r
}
; -----
; Not if `malloc` is the program's own.
; CHECK: call ptr @malloc
declare ptr @malloc(i64)
declare void @free(ptr)
define i1 @f() "no-builtins" {
  %p = call ptr @malloc(i64 8)
  store i32 1, ptr %p
  %r = icmp eq ptr %p, null
  call void @free(ptr %p)
  ret i1 %r
}
; -----
; Nor if a store is volatile.
; CHECK: call ptr @malloc
declare ptr @malloc(i64)
declare void @free(ptr)
define i1 @f() {
  %p = call ptr @malloc(i64 8)
  store volatile i32 1, ptr %p
  %r = icmp eq ptr %p, null
  call void @free(ptr %p)
  ret i1 %r
}
; -----
; The distance between two steps from one base.
; CHECK-NOT: ptrtoint
; CHECK: sub nsw i64 %i, %j
define i64 @f(ptr addrspace(1) %p, i64 %i, i64 %j) {
  %a = getelementptr inbounds i32, ptr addrspace(1) %p, i64 %i
  %b = getelementptr inbounds i32, ptr addrspace(1) %p, i64 %j
  %x = ptrtoint ptr addrspace(1) %a to i64
  %y = ptrtoint ptr addrspace(1) %b to i64
  %r = sub i64 %x, %y
  ret i64 %r
}
; -----
; A non-integral pointer may move between two casts.
; CHECK: ptrtoint
target datalayout = "ni:1"
define i64 @f(ptr addrspace(1) %p, i64 %i, i64 %j) {
  %a = getelementptr inbounds i32, ptr addrspace(1) %p, i64 %i
  %b = getelementptr inbounds i32, ptr addrspace(1) %p, i64 %j
  %x = ptrtoint ptr addrspace(1) %a to i64
  %y = ptrtoint ptr addrspace(1) %b to i64
  %r = sub i64 %x, %y
  ret i64 %r
}
; -----
; Steps that may wrap are not in the order of their indices.
; CHECK: icmp ult ptr
define i1 @f(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr i32, ptr %p, i64 %i
  %b = getelementptr i32, ptr %p, i64 %j
  %r = icmp ult ptr %a, %b
  ret i1 %r
}
; -----
; Null is not loaded from.
; CHECK: load i32, ptr %p
define i32 @f(i1 %c, ptr %p) {
  %s = select i1 %c, ptr null, ptr %p
  %r = load i32, ptr %s
  ret i32 %r
}
; -----
; Unless the function says that it may be.
; CHECK: load i32, ptr %s
define i32 @f(i1 %c, ptr %p) null_pointer_is_valid {
  %s = select i1 %c, ptr null, ptr %p
  %r = load i32, ptr %s
  ret i32 %r
}
; -----
; The first of a letter.
; CHECK: ret ptr @s
@s = constant [4 x i8] c"aba\00"
declare ptr @strchr(ptr, i32)
declare ptr @strrchr(ptr, i32)
define ptr @f() {
  %r = call ptr @strchr(ptr @s, i32 97)
  ret ptr %r
}
; -----
; The last of it.
; CHECK: ret ptr getelementptr inbounds (i8, ptr @s, i64 2)
@s = constant [4 x i8] c"aba\00"
declare ptr @strchr(ptr, i32)
declare ptr @strrchr(ptr, i32)
define ptr @f() {
  %r = call ptr @strrchr(ptr @s, i32 97)
  ret ptr %r
}
; -----
; A function that is turned off.
; CHECK: call ptr @strchr
@s = constant [4 x i8] c"aba\00"
declare ptr @strchr(ptr, i32)
declare ptr @strrchr(ptr, i32)
define ptr @f() "no-builtin-strchr" {
  %r = call ptr @strchr(ptr @s, i32 97)
  ret ptr %r
}
; -----
; passes: instcombine
; No object is at null, so a field past the start of one is not either.
; CHECK: ret i1 true
; CHECK: icmp
define i1 @field(ptr %p) {
  %at = getelementptr inbounds i8, ptr %p, i64 8
  %is = icmp ne ptr %at, null
  ret i1 %is
}
define i1 @anywhere(ptr %p) {
  %at = getelementptr i8, ptr %p, i64 8
  %is = icmp ne ptr %at, null
  ret i1 %is
}
; -----
; passes: instcombine
; An aligned pointer has no tag, and a slice's length comes back from its ends.
; CHECK: ret i64 0
; CHECK: ret i64 %count
define i64 @tag(ptr align 8 %p) {
  %address = ptrtoint ptr %p to i64
  %tag = and i64 %address, 7
  ret i64 %tag
}
define i64 @length(ptr %start, i64 %count) {
  %end = getelementptr inbounds nuw [12 x i8], ptr %start, i64 %count
  %high = ptrtoint ptr %end to i64
  %low = ptrtoint ptr %start to i64
  %bytes = sub i64 %high, %low
  %length = udiv exact i64 %bytes, 12
  ret i64 %length
}
; -----
; passes: inferattrs,instcombine
; A copy of a constant is not needed by calls that only read it. The library needs no alignment, but `@sum` may.
; CHECK: ret i64 2
; CHECK: call i64 @sum(ptr @aligned)
; CHECK: call i64 @sum(ptr %copy)
; CHECK: call i64 @change(ptr %copy)
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
@text = private constant [3 x i8] c"ab\00", align 1
@aligned = private constant [3 x i8] c"ab\00", align 16
declare i64 @strlen(ptr)
declare i64 @sum(ptr readonly captures(none))
declare i64 @change(ptr captures(none))
define i64 @by_library() {
  %copy = alloca [3 x i8], align 16
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr @text, i64 3, i1 false)
  %result = call i64 @strlen(ptr %copy)
  ret i64 %result
}
define i64 @by_reader() {
  %copy = alloca [3 x i8], align 16
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr @aligned, i64 3, i1 false)
  %result = call i64 @sum(ptr %copy)
  ret i64 %result
}
define i64 @by_stricter_reader() {
  %copy = alloca [3 x i8], align 16
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr @text, i64 3, i1 false)
  %result = call i64 @sum(ptr %copy)
  ret i64 %result
}
define i64 @by_writer() {
  %copy = alloca [3 x i8], align 16
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr @aligned, i64 3, i1 false)
  %result = call i64 @change(ptr %copy)
  ret i64 %result
}
; -----
; passes: default<O2>
; `MIN(p[i], p[j])`: the arms reuse what the test has loaded.
; CHECK: @llvm.smin.i32
; CHECK-NEXT: ret i32
define i32 @f(ptr %p, i64 %i, i64 %j) {
entry:
  %at.a = getelementptr i32, ptr %p, i64 %i
  %a = load i32, ptr %at.a
  %at.b = getelementptr i32, ptr %p, i64 %j
  %b = load i32, ptr %at.b
  %is.less = icmp slt i32 %a, %b
  br i1 %is.less, label %first, label %second
first:
  %at.c = getelementptr i32, ptr %p, i64 %i
  %c = load i32, ptr %at.c
  br label %done
second:
  %at.d = getelementptr i32, ptr %p, i64 %j
  %d = load i32, ptr %at.d
  br label %done
done:
  %least = phi i32 [ %c, %first ], [ %d, %second ]
  ret i32 %least
}
; -----
; passes: instcombine
; `std::min` within `std::min` loads nothing again.
; CHECK: fcmp
; CHECK-NOT: load
; CHECK: ret double
define double @f(ptr %p, ptr %q, ptr %r, ptr %other) {
  %a = load double, ptr %p
  %b = load double, ptr %q
  %c = load double, ptr %r
  %first = fcmp olt double %a, %b
  %inner = select i1 %first, ptr %p, ptr %q
  %lesser = load double, ptr %inner
  %second = fcmp olt double %c, %lesser
  %outer = select i1 %second, ptr %r, ptr %inner
  %least = load double, ptr %outer
  ret double %least
}
; -----
; passes: instcombine
; Unless something may have written there.
; CHECK: store
; CHECK-NEXT: load
define double @f(ptr %p, ptr %q, ptr %r, ptr %other) {
  %a = load double, ptr %p
  %b = load double, ptr %q
  %c = load double, ptr %r
  %first = fcmp olt double %a, %b
  %inner = select i1 %first, ptr %p, ptr %q
  %lesser = load double, ptr %inner
  %second = fcmp olt double %c, %lesser
  %outer = select i1 %second, ptr %r, ptr %inner
  store i8 0, ptr %other
  %least = load double, ptr %outer
  ret double %least
}
