; passes: sroa
; Poison in one half of a lane does not reach the other lane.
; CHECK-NOT: i128
; CHECK: insertelement <4 x i32>
; CHECK: to <2 x i64>
define <2 x i64> @lanes_from_halves(<2 x i64> %v, i32 %x) {
  %slot = alloca <2 x i64>
  store <2 x i64> %v, ptr %slot
  store i32 %x, ptr %slot
  %r = load <2 x i64>, ptr %slot
  ret <2 x i64> %r
}
; -----
; CHECK-NOT: alloca
; CHECK: select i1 %c, i32 %x, i32 %y
define i32 @field_of_a_choice(i1 %c, i32 %x, i32 %y) {
  %a = alloca [2 x i32]
  %b = alloca [2 x i32]
  %a1 = getelementptr i32, ptr %a, i64 1
  %b1 = getelementptr i32, ptr %b, i64 1
  store i32 %x, ptr %a1
  store i32 %y, ptr %b1
  %chosen = select i1 %c, ptr %a, ptr %b
  %field = getelementptr i32, ptr %chosen, i64 1
  %r = load i32, ptr %field
  ret i32 %r
}
; -----
; CHECK: br i1 %c
; CHECK: load i32, ptr %p
; CHECK: phi i32 [ 1,
define i32 @other_arm_may_be_null(i1 %c, ptr %p) {
  %slot = alloca i32
  store i32 1, ptr %slot
  %chosen = select i1 %c, ptr %slot, ptr %p
  %r = load i32, ptr %chosen
  ret i32 %r
}
; -----
; CHECK: @only_read
; CHECK: store i32 %x, ptr %slot
; CHECK: ret i32 %x
; CHECK: @kept_for_later
; CHECK: ret i32 %r
declare void @read(ptr readonly captures(none))
declare void @keep(ptr readonly)
declare void @later()
define i32 @only_read(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  call void @read(ptr %slot)
  %r = load i32, ptr %slot
  ret i32 %r
}
define i32 @kept_for_later(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  call void @keep(ptr %slot)
  call void @later()
  %r = load i32, ptr %slot
  ret i32 %r
}
; -----
; CHECK: alloca i32
; CHECK: store volatile i32 1
; CHECK-NEXT: ret i32 %x
define i32 @one_volatile_field(i32 %x) {
  %pair = alloca [2 x i32]
  %second = getelementptr i32, ptr %pair, i64 1
  store i32 %x, ptr %pair
  store volatile i32 1, ptr %second
  %r = load i32, ptr %pair
  ret i32 %r
}
; -----
; More bits than an integer type can have stay in memory.
; CHECK: store i32 %x
; CHECK: i64 17179869180, i1 false)
define void @huge_copy(ptr %to, ptr %from, i32 %x) {
  %all = alloca [17179869184 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %all, ptr %from, i64 17179869184, i1 false)
  store i32 %x, ptr %all
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %all, i64 17179869184, i1 false)
  ret void
}
; -----
; passes: sroa
; A piece of a copy has the type of its fields, if they have only one.
; CHECK: store <2 x float> %xy, ptr %to, align 1, !tbaa
; CHECK: store i64 %mixed
; CHECK-NOT: !tbaa
define void @f(ptr %to, <2 x float> %xy, i64 %mixed) {
  %v = alloca [16 x i8], align 8
  store <2 x float> %xy, ptr %v
  %rest = getelementptr i8, ptr %v, i64 8
  store i64 %mixed, ptr %rest
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %v, i64 16, i1 false), !tbaa.struct !0
  ret void
}
!0 = !{i64 0, i64 4, !1, i64 4, i64 4, !1, i64 8, i64 4, !1, i64 12, i64 4, !2}
!1 = !{!3, !3, i64 0}
!2 = !{!4, !4, i64 0}
!3 = !{!"float", !5, i64 0}
!4 = !{!"int", !5, i64 0}
!5 = !{!"root"}
; -----
; passes: sroa
; A store to one of two variables.
; CHECK-NOT: alloca
; CHECK: phi i32
define i32 @either(i1 %c, i32 %x) {
  %a = alloca i32
  %b = alloca i32
  store i32 1, ptr %a
  store i32 2, ptr %b
  %chosen = select i1 %c, ptr %a, ptr %b
  %old = load i32, ptr %chosen
  %new = add i32 %old, %x
  store i32 %new, ptr %chosen
  %first = load i32, ptr %a
  %second = load i32, ptr %b
  %difference = sub i32 %first, %second
  ret i32 %difference
}
