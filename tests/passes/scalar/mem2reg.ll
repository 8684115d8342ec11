; passes: mem2reg
; CHECK: @choose(
; CHECK-NOT: alloca
; CHECK: phi i32 [ 1, %entry ], [ 2, %then ]
; CHECK-NOT: load
define i32 @choose(i1 %c) {
entry:
  %x = alloca i32
  store i32 1, ptr %x
  br i1 %c, label %then, label %join
then:
  store i32 2, ptr %x
  br label %join
join:
  %value = load i32, ptr %x
  ret i32 %value
}
; -----
; Volatile, escaping, and read as another type.
; UNCHANGED
declare void @keep(ptr)

define i32 @stay() {
  %volatile = alloca i32, align 4
  %escapes = alloca i32, align 4
  %punned = alloca i32, align 4
  store volatile i32 1, ptr %volatile, align 4
  call void @keep(ptr %escapes)
  store float 1.000000e+00, ptr %punned, align 4
  %bits = load i32, ptr %punned, align 4
  ret i32 %bits
}
