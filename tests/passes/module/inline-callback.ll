; passes: inline
; A large function is inlined where that makes its call of a callback direct, and not elsewhere.
; CHECK: define void @known
; CHECK-NOT: call void @each
; CHECK: define void @unknown
; CHECK-NEXT: call void @each
define void @each(ptr %p, ptr %callback) {
  call void @work(ptr %p)
  call void @work(ptr %p)
  call void @work(ptr %p)
  call void @work(ptr %p)
  call void @work(ptr %p)
  call void @work(ptr %p)
  call void @work(ptr %p)
  call void @work(ptr %p)
  call void @work(ptr %p)
  call void @work(ptr %p)
  call void @work(ptr %p)
  call void @work(ptr %p)
  call void %callback()
  ret void
}
declare void @work(ptr)
define void @nothing() {
  ret void
}
define void @known(ptr %p) {
  call void @each(ptr %p, ptr @nothing)
  ret void
}
define void @unknown(ptr %p, ptr %callback) {
  call void @each(ptr %p, ptr %callback)
  ret void
}
