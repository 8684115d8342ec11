; passes: align-arrays
; CHECK: @long = internal global [512 x float] zeroinitializer, align 64
; CHECK: @short = internal global [8 x float] zeroinitializer, align 16
; CHECK: @copied = global [512 x float] zeroinitializer, align 16
; CHECK: section "table", align 16
; CHECK: @page = internal global [512 x float] zeroinitializer, align 4096
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
@long = internal global [512 x float] zeroinitializer, align 16
@short = internal global [8 x float] zeroinitializer, align 16
@copied = global [512 x float] zeroinitializer, align 16
@listed = internal global [512 x float] zeroinitializer, section "table", align 16
@page = internal global [512 x float] zeroinitializer, align 4096
declare void @use(...)
define void @f() {
  call void (...) @use(ptr @long, ptr @short, ptr @copied, ptr @listed, ptr @page)
  ret void
}
