; passes: called-value-propagation
; CHECK: call void %callee(), !callees
; CHECK: !{ptr @a, ptr @b}
@hook = internal global ptr @a
declare void @a()
declare void @b()
define void @set() {
  store ptr @b, ptr @hook
  ret void
}
define void @f() {
  %callee = load ptr, ptr @hook
  call void %callee()
  ret void
}
; -----
; passes: called-value-propagation
; CHECK-NOT: !callees
@hook = dso_local global ptr @a
declare void @a()
declare void @b()
define void @set() {
  store ptr @b, ptr @hook
  ret void
}
define void @f() {
  %callee = load ptr, ptr @hook
  call void %callee()
  ret void
}
; -----
; passes: rpo-function-attrs
; CHECK: define internal void @helper() #0
declare void @unknown()
define internal void @helper() {
  call void @unknown()
  ret void
}
define void @f() norecurse {
  call void @helper()
  ret void
}
; -----
; passes: rpo-function-attrs
; CHECK-NOT: norecurse
declare void @unknown()
define internal void @helper() {
  call void @unknown()
  ret void
}
define void @f()  {
  call void @helper()
  ret void
}
