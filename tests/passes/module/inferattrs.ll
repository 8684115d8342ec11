; passes: inferattrs
; CHECK: declare i64 @strlen(ptr readonly captures(none)) #0
; CHECK: declare noalias ptr @malloc(i64)
; CHECK: #0 = { nounwind willreturn memory(argmem: read) }
declare i64 @strlen(ptr)
declare ptr @malloc(i64)
; -----
; Other prototypes, another convention, functions that are turned off, and one that reads the rounding mode.
; CHECK-NOT: nounwind
; CHECK-NOT: noalias
declare void @round(i32)
declare i32 @strlen(ptr)
declare float @sqrt(float)
declare i32 @printf(ptr)
declare fastcc double @floor(double)
declare double @ceil(double) nobuiltin
declare double @trunc(double) "no-builtins"
declare ptr @malloc(i64)
declare double @fabs(double)
declare double @rint(double)
define double @strict(double %x) strictfp {
  %whole = call double @rint(double %x) strictfp
  ret double %whole
}
define void @calls() "no-builtin-malloc" {
  %block = call ptr @malloc(i64 1)
  %size = call double @fabs(double 1.0) nobuiltin
  ret void
}
