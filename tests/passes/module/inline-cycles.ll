; passes: inline,globaldce
; In a cycle, a chain of functions with one caller each ends up in its head, although the outer ones are the smaller.
; CHECK-NOT: define internal
; CHECK: call i32 @search
; CHECK-NOT: define internal
declare void @work(...)

define internal i32 @visit(i32 %x) {
  call void (...) @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void (...) @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void (...) @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void (...) @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void (...) @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void (...) @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void (...) @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void (...) @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  %found = call i32 @search(i32 %x)
  ret i32 %found
}

define internal i32 @adapter(i32 %x) {
  %found = call i32 @visit(i32 %x)
  ret i32 %found
}

define i32 @search(i32 %x) {
  %is_leaf = icmp eq i32 %x, 0
  br i1 %is_leaf, label %leaf, label %deeper
deeper:
  %found = call i32 @adapter(i32 %x)
  ret i32 %found
leaf:
  ret i32 1
}
