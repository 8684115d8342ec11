; passes: lower-intrinsics
; CHECK: @f(
; CHECK-NEXT: @show(i1 true, i1 true, i1 false)
; CHECK-NEXT: shufflevector <6 x i8> %m, <6 x i8> poison, <6 x i32> <i32 0, i32 2, i32 4, i32 1, i32 3, i32 5>
declare void @show(i1, i1, i1)
define <6 x i8> @f(<6 x i8> %m) sanitize_address {
  %wide = call i1 @llvm.experimental.widenable.condition()
  %address = call i1 @llvm.allow.sanitize.address()
  %thread = call i1 @llvm.allow.sanitize.thread()
  call void @show(i1 %wide, i1 %address, i1 %thread)
  %t = call <6 x i8> @llvm.matrix.transpose.v6i8(<6 x i8> %m, i32 2, i32 3)
  ret <6 x i8> %t
}
declare i1 @llvm.experimental.widenable.condition()
declare i1 @llvm.allow.sanitize.address()
declare i1 @llvm.allow.sanitize.thread()
declare <6 x i8> @llvm.matrix.transpose.v6i8(<6 x i8>, i32, i32)
; -----
; A type test waits for the link, and the code generator itself calls the hook that comes after inlining.
; CHECK-NOT: call void @mcount
; CHECK: call i1 @llvm.type.test
; CHECK: @early()
; CHECK-NEXT: call void @mcount()
; CHECK-NOT: "instrument-function-entry"=
define i1 @late(ptr %p) "instrument-function-entry-inlined"="mcount" {
  %is = call i1 @llvm.type.test(ptr %p, metadata !"T")
  ret i1 %is
}
define void @early() "instrument-function-entry"="mcount" {
  ret void
}
declare i1 @llvm.type.test(ptr, metadata)
