; passes: dce
; CHECK: @unused(
; CHECK-NEXT: ret void
declare i32 @pure(i32) memory(none) nounwind willreturn
define void @unused(ptr %p) {
  %x = load i32, ptr %p
  %y = call i32 @pure(i32 %x)
  ret void
}
; -----
; passes: adce
; CHECK-NOT: %sum
; CHECK: br i1 %c
define void @cycle(i1 %c) {
entry:
  br label %loop
loop:
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  %sum.next = add i32 %sum, 1
  br i1 %c, label %loop, label %done
done:
  ret void
}
; -----
; passes: dce, adce
; CHECK: load volatile
; CHECK-NEXT: load atomic
; CHECK-NEXT: @may_not_return
; CHECK-NEXT: @may_throw
; CHECK-NEXT: asm sideeffect
define void @effects(ptr %p) {
  %volatile = load volatile i32, ptr %p
  %ordered = load atomic i32, ptr %p acquire, align 4
  %endless = call i32 @may_not_return()
  %throws = call i32 @may_throw()
  %asm = call i32 asm sideeffect "", "=r"()
  ret void
}
declare i32 @may_not_return() memory(none) nounwind
declare i32 @may_throw() memory(none) willreturn
; -----
; passes: adce
; The second scope separates no two accesses.
; CHECK: call void @llvm.experimental.noalias.scope.decl
; CHECK-NEXT: store
define void @f(ptr %p, ptr %q) {
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  call void @llvm.experimental.noalias.scope.decl(metadata !1)
  store i32 0, ptr %p, !alias.scope !0, !noalias !1
  store i32 1, ptr %q, !noalias !0
  ret void
}
!0 = !{!2}
!1 = !{!3}
!2 = distinct !{!2, !4}
!3 = distinct !{!3, !4}
!4 = distinct !{!4}
