; passes: sroa
; A pointer without stable bits is never read as an integer.
; CHECK: alloca
; CHECK-NOT: ptrtoint
; CHECK: @plain(
; CHECK-NEXT: ptrtoint
target datalayout = "e-ni:1"
define i64 @managed(ptr addrspace(1) %p) {
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %p, ptr %slot
  %bits = load i64, ptr %slot
  ret i64 %bits
}
define i64 @plain(ptr %p) {
  %slot = alloca ptr
  store ptr %p, ptr %slot
  %bits = load i64, ptr %slot
  ret i64 %bits
}
; -----
; The first byte is the highest.
; CHECK: ret i8 18
target datalayout = "E"
define i8 @big_endian() {
  %slot = alloca i32
  store i32 u0x12345678, ptr %slot
  %byte = load i8, ptr %slot
  ret i8 %byte
}
; -----
; A sanitizer would report the load that was not chosen.
; CHECK: select i1 %c, ptr
define i32 @sanitized(i1 %c, ptr dereferenceable(4) align 4 %p) sanitize_thread {
  %slot = alloca i32
  store i32 1, ptr %slot
  %either = select i1 %c, ptr %slot, ptr %p
  %value = load i32, ptr %either
  ret i32 %value
}
; -----
; Nor are two of them copied as one integer.
; CHECK-NOT: load i64
target datalayout = "e-p1:32:32-ni:1"
define void @pair(ptr %to, ptr %from) {
  %slot = alloca [2 x ptr addrspace(1)]
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %from, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %slot, i64 8, i1 false)
  ret void
}
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
