; passes: inline
; A call that stays is known to leave its argument in the result, also through a copy, unless some path writes over it.
; CHECK: call void @make(
; CHECK-NEXT: getelementptr i8, ptr %vector, i64 8
; CHECK-NEXT: store i64 %count
; CHECK-NEXT: call void @spoil(
; CHECK-NEXT: ret void
declare void @work()
define void @make(ptr sret([16 x i8]) %result, i64 %length, i1 %is_direct) {
  %own = alloca [16 x i8]
  call void @work()
  call void @work()
  call void @work()
  call void @work()
  call void @work()
  call void @work()
  call void @work()
  call void @work()
  call void @work()
  call void @work()
  call void @work()
  call void @work()
  br i1 %is_direct, label %direct, label %copied
direct:
  %field = getelementptr i8, ptr %result, i64 8
  store i64 %length, ptr %field
  ret void
copied:
  %own_field = getelementptr i8, ptr %own, i64 8
  store i64 %length, ptr %own_field
  store i64 0, ptr %own
  call void @llvm.memcpy.p0.p0.i64(ptr %result, ptr %own, i64 16, i1 false)
  ret void
}
define void @spoil(ptr sret([16 x i8]) %result, i64 %length, i1 %is_direct) {
  %own = alloca [16 x i8]
  call void @work()
  call void @work()
  call void @work()
  call void @work()
  call void @work()
  call void @work()
  call void @work()
  call void @work()
  call void @work()
  call void @work()
  call void @work()
  call void @work()
  br i1 %is_direct, label %direct, label %copied
direct:
  %field = getelementptr i8, ptr %result, i64 8
  store i64 %length, ptr %field
  ret void
copied:
  %own_field = getelementptr i8, ptr %own, i64 8
  store i64 %length, ptr %own_field
  store i96 0, ptr %own
  call void @llvm.memcpy.p0.p0.i64(ptr %result, ptr %own, i64 16, i1 false)
  ret void
}
define void @caller(i64 %count, i1 %c) {
  %vector = alloca [16 x i8]
  call void @make(ptr sret([16 x i8]) %vector, i64 %count, i1 %c)
  call void @spoil(ptr sret([16 x i8]) %vector, i64 %count, i1 %c)
  ret void
}
