; A 2x3 matrix with a stride of 3, times its transpose, stored with a stride of 4.
@source = global [9 x i32] [i32 1, i32 4, i32 0, i32 2, i32 5, i32 0, i32 3, i32 6, i32 0]
@result = global [6 x i32] [i32 -1, i32 -1, i32 -1, i32 -1, i32 -1, i32 -1]

define i32 @main() {
  %a = call <6 x i32> @llvm.matrix.column.major.load.v6i32.i64(ptr @source, i64 3, i1 false, i32 2, i32 3)
  %t = call <6 x i32> @llvm.matrix.transpose.v6i32(<6 x i32> %a, i32 2, i32 3)
  %p = call <4 x i32> @llvm.matrix.multiply.v4i32.v6i32.v6i32(<6 x i32> %a, <6 x i32> %t, i32 2, i32 3, i32 2)
  call void @llvm.matrix.column.major.store.v4i32.i64(<4 x i32> %p, ptr @result, i64 4, i1 false, i32 2, i32 2)
  %all = load <6 x i32>, ptr @result, align 4
  %differ = icmp ne <6 x i32> %all, <i32 14, i32 32, i32 -1, i32 -1, i32 32, i32 77>
  %bits = bitcast <6 x i1> %differ to i6
  %status = zext i6 %bits to i32
  ret i32 %status
}

declare <6 x i32> @llvm.matrix.column.major.load.v6i32.i64(ptr, i64, i1, i32, i32)
declare <6 x i32> @llvm.matrix.transpose.v6i32(<6 x i32>, i32, i32)
declare <4 x i32> @llvm.matrix.multiply.v4i32.v6i32.v6i32(<6 x i32>, <6 x i32>, i32, i32, i32)
declare void @llvm.matrix.column.major.store.v4i32.i64(<4 x i32>, ptr, i64, i1, i32, i32)
