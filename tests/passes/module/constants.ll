; passes: constmerge
; CHECK: @a = private unnamed_addr constant i32 5, align 16
; CHECK-NOT: @b =
; CHECK: @named = private constant
; CHECK: [ptr @a, ptr @a, ptr @named]
@a = private unnamed_addr constant i32 5
@b = private unnamed_addr constant i32 5, align 16
@named = private constant i32 5
@all = global [3 x ptr] [ptr @a, ptr @b, ptr @named]
; -----
; passes: rel-lookup-table-converter
; CHECK: @names = private unnamed_addr constant [2 x i32]
; CHECK: call ptr @llvm.load.relative.i32(ptr @names
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
@a = private unnamed_addr constant [2 x i8] c"a\00"
@b = private unnamed_addr constant [2 x i8] c"b\00"
@names = private unnamed_addr constant [2 x ptr] [ptr @a, ptr @b]
define ptr @f(i64 %i) {
  %p = getelementptr inbounds [2 x ptr], ptr @names, i64 0, i64 %i
  %name = load ptr, ptr %p
  ret ptr %name
}
!llvm.module.flags = !{!0}
!0 = !{i32 8, !"PIC Level", i32 2}
; -----
; passes: rel-lookup-table-converter
; CHECK: load ptr
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
@a = private unnamed_addr constant [2 x i8] c"a\00"
@b = private unnamed_addr constant [2 x i8] c"b\00"
@names = private unnamed_addr constant [2 x ptr] [ptr @a, ptr @b]
define ptr @f(i64 %i) {
  %p = getelementptr inbounds [2 x ptr], ptr @names, i64 0, i64 %i
  %name = load ptr, ptr %p
  ret ptr %name
}
; -----
; passes: strip
; CHECK: @0 = internal global
; CHECK: define i32 @f(i32 %0)
; CHECK-NOT: %sum
@hidden = internal global i32 0
define i32 @f(i32 %x) {
  %sum = load i32, ptr @hidden
  ret i32 %sum
}
; -----
; passes: memprof-remove-attributes
; CHECK-NOT: memprof
declare ptr @make()
define ptr @f() {
  %p = call ptr @make() "memprof"="cold"
  ret ptr %p
}
