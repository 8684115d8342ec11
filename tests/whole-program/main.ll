@triangle = external global ptr
@square = external global ptr
@circle = external global ptr
@format = private constant [19 x i8] c"%d %d %d %d %d %d\0A\00"

declare i32 @printf(ptr, ...)
declare i1 @llvm.type.test(ptr, metadata)
declare { ptr, i1 } @llvm.type.checked.load(ptr, i32, metadata)
declare void @llvm.assume(i1)

; It has the name of a local function of the other file.
define internal void @size(ptr %shape) {
  %vtable = load ptr, ptr %shape
  %is.shape = call i1 @llvm.type.test(ptr %vtable, metadata !"Shape")
  call void @llvm.assume(i1 %is.shape)
  %f0 = load ptr, ptr %vtable
  %version = call i32 %f0(ptr %shape)
  %slot1 = getelementptr ptr, ptr %vtable, i64 1
  %f1 = load ptr, ptr %slot1
  %corners = call i32 %f1(ptr %shape)
  %slot2 = getelementptr ptr, ptr %vtable, i64 2
  %f2 = load ptr, ptr %slot2
  %is.square = call i1 %f2(ptr %shape)
  %slot3 = getelementptr ptr, ptr %vtable, i64 3
  %f3 = load ptr, ptr %slot3
  %uniform = call i32 %f3(ptr %shape, i32 5)
  %pair = call { ptr, i1 } @llvm.type.checked.load(ptr %vtable, i32 32, metadata !"Shape")
  %passes = extractvalue { ptr, i1 } %pair, 1
  br i1 %passes, label %print, label %end
print:
  %f4 = extractvalue { ptr, i1 } %pair, 0
  %area = call i32 %f4(ptr %shape)
  %is.polygon = call i1 @llvm.type.test(ptr %vtable, metadata !"Polygon")
  %square = zext i1 %is.square to i32
  %polygon = zext i1 %is.polygon to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %version, i32 %corners, i32 %square, i32 %uniform, i32 %area, i32 %polygon)
  br label %end
end:
  ret void
}

define i32 @main() {
  call void @size(ptr @triangle)
  call void @size(ptr @square)
  call void @size(ptr @circle)
  ret i32 0
}
