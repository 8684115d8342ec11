; passes: lower-expect
; CHECK: @rare(
; CHECK-NOT: llvm.expect
; CHECK: label %yes, label %no, !prof
; CHECK: @unknown(
; CHECK-NOT: !prof
; CHECK: !"branch_weights", i32 1, i32 2000
define i32 @rare(i64 %x) {
  %hinted = call i64 @llvm.expect.i64(i64 %x, i64 0)
  %c = icmp ne i64 %hinted, 0
  br i1 %c, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 0
}
define i32 @unknown(i64 %x, i64 %y) {
  %hinted = call i64 @llvm.expect.i64(i64 %x, i64 0)
  %c = icmp ne i64 %hinted, %y
  br i1 %c, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 0
}
declare i64 @llvm.expect.i64(i64, i64)
; -----
; passes: lower-expect
; CHECK: @one_in_four(
; CHECK-NEXT: br i1 %c, label %yes, label %no, !prof
; CHECK: !"branch_weights", i32 250000001, i32 750000001
define i32 @one_in_four(i1 %c) {
  %hinted = call i1 @llvm.expect.with.probability.i1(i1 %c, i1 false, double 0.75)
  br i1 %hinted, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 0
}
declare i1 @llvm.expect.with.probability.i1(i1, i1, double)
; -----
; passes: drop-unnecessary-assumes
; What is computed only for the assumption goes with it, and what has an effect stays.
; CHECK: @assumes(
; CHECK-NEXT: load volatile
; CHECK-NEXT: ret void
define void @assumes(ptr %p) {
  %x = load volatile i32, ptr %p
  %c = icmp ne i32 %x, 0
  call void @llvm.assume(i1 %c)
  ret void
}
declare void @llvm.assume(i1)
; -----
; passes: lower-constant-intrinsics
; CHECK: @show(i64 9, i1 true)
; CHECK: @show(i64 12, i1 true)
; CHECK: @show(i64 4, i1 true)
; CHECK: @show(i64 20, i1 true)
declare ptr @malloc(i64)
declare ptr @grid(i32, i32) allocsize(0, 1)
declare void @show(i64, i1)
define void @sizes(i1 %c, ptr byval([20 x i8]) %copy) {
  %heap = call ptr @malloc(i64 10)
  %inside = getelementptr i8, ptr %heap, i64 1
  %a = call i64 @llvm.objectsize.i64.p0(ptr %inside, i1 false, i1 true, i1 false)
  %is_small = icmp ult i64 %a, 10
  %is_known = call i1 @llvm.is.constant.i1(i1 %is_small)
  call void @show(i64 %a, i1 %is_known)
  %cells = call ptr @grid(i32 3, i32 4)
  %stack = alloca i32
  %either = select i1 %c, ptr %cells, ptr %stack
  %most = call i64 @llvm.objectsize.i64.p0(ptr %either, i1 false, i1 true, i1 false)
  call void @show(i64 %most, i1 true)
  %least = call i64 @llvm.objectsize.i64.p0(ptr %either, i1 true, i1 true, i1 false)
  call void @show(i64 %least, i1 true)
  %passed = call i64 @llvm.objectsize.i64.p0(ptr %copy, i1 false, i1 true, i1 false)
  call void @show(i64 %passed, i1 true)
  ret void
}
declare i64 @llvm.objectsize.i64.p0(ptr, i1, i1, i1)
declare i1 @llvm.is.constant.i1(i1)
; -----
; passes: lower-constant-intrinsics
; The program's own `malloc`, and a variable that the linker may replace.
; CHECK: @show(i64 -1, i64 0, i1 false)
@replaceable = weak global [8 x i8] zeroinitializer
declare ptr @malloc(i64)
declare void @show(i64, i64, i1)
define void @unknown(i1 %c) "no-builtin-malloc" {
  %own = call ptr @malloc(i64 10)
  %most = call i64 @llvm.objectsize.i64.p0(ptr %own, i1 false, i1 true, i1 true)
  %least = call i64 @llvm.objectsize.i64.p0(ptr @replaceable, i1 true, i1 true, i1 false)
  %is_known = call i1 @llvm.is.constant.i1(i1 %c)
  call void @show(i64 %most, i64 %least, i1 %is_known)
  ret void
}
declare i64 @llvm.objectsize.i64.p0(ptr, i1, i1, i1)
declare i1 @llvm.is.constant.i1(i1)
; -----
; passes: lower-constant-intrinsics
; The answer decides the branch although it has been joined with another condition.
; CHECK: br i1 false
declare void @does_not_link()
define void @joined(i32 %x, i1 %c) {
  %is_known = call i1 @llvm.is.constant.i32(i32 %x)
  %both = and i1 %is_known, %c
  br i1 %both, label %wrong, label %done
wrong:
  call void @does_not_link()
  br label %done
done:
  ret void
}
declare i1 @llvm.is.constant.i32(i32)
