; passes: infer-alignment
; CHECK: load i32, ptr %p, align 8
define i32 @f(ptr align 16 %base) {
  %p = getelementptr i8, ptr %base, i64 8
  %x = load i32, ptr %p, align 1
  ret i32 %x
}
; -----
; passes: alignment-from-assumptions
; CHECK: %early = load i32, ptr %base, align 4
; CHECK: %x = load i32, ptr %p, align 16
; CHECK: %y = load i32, ptr %q, align 8
define void @f(ptr %base, ptr %other, i64 %i) {
  %early = load i32, ptr %base, align 4
  call void @llvm.assume(i1 true) [ "align"(ptr %base, i64 32), "align"(ptr %other, i64 32, i64 4) ]
  %p = getelementptr [4 x i32], ptr %base, i64 %i
  %x = load i32, ptr %p, align 4
  %q = getelementptr i8, ptr %other, i64 4
  %y = load i32, ptr %q, align 4
  ret void
}
declare void @llvm.assume(i1)
