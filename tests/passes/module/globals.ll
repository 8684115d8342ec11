; passes: globalopt
; CHECK: @only_read = internal unnamed_addr constant
; CHECK: @changed = internal unnamed_addr global
; CHECK: @volatile = internal global
; CHECK: @atomic = internal unnamed_addr global
; CHECK: @escapes = internal global
; CHECK: @public = global
; CHECK: define internal fastcc void @local()
; CHECK: define internal void @called_back()
; CHECK-NOT: ptr @only_written
; CHECK: ptr @changed
@only_read = internal global i32 1
@only_written = internal global i32 1
@changed = internal global i32 1
@volatile = internal global i32 1
@atomic = internal global i128 1
@escapes = internal global i32 1
@public = global i32 1
declare void @keep(ptr, ptr)
define internal void @local() { ret void }
define internal void @called_back() { ret void }
define void @uses() {
  store i32 2, ptr @only_written
  store i32 2, ptr @changed
  %a = load i32, ptr @only_read
  %b = load i32, ptr @changed
  %c = load volatile i32, ptr @volatile
  %d = load atomic i128, ptr @atomic seq_cst, align 16
  %e = load i32, ptr @public
  call void @local()
  call void @keep(ptr @escapes, ptr @called_back)
  ret void
}
; -----
; passes: globalopt
; A leak checker finds the block through the variable.
; CHECK: store ptr %block, ptr @root
; CHECK-NOT: store
@root = internal global ptr null
@label = internal global ptr null
define void @keep(ptr %block) {
  store ptr %block, ptr @root
  store ptr @keep, ptr @label
  ret void
}
; -----
; passes: globaldce
; CHECK-NOT: unused
; CHECK: @pinned =
; CHECK-NOT: unused
; CHECK: @companion =
; CHECK-NOT: unused
; CHECK: define weak_odr void @group()
; CHECK-NOT: unused
$group = comdat any
@unused = internal global ptr @unused_too
@pinned = internal global i32 0
@companion = internal global i32 0, comdat($group)
@llvm.used = appending global [1 x ptr] [ptr @pinned], section "llvm.metadata"
define linkonce_odr void @unused_too() {
  store i32 0, ptr @unused
  ret void
}
define weak_odr void @group() comdat { ret void }
; -----
; passes: elim-avail-extern
; CHECK: @lent_table = external constant i32
; CHECK: declare void @lent()
; CHECK: define linkonce_odr void @own()
@lent_table = available_externally constant i32 1
define available_externally void @lent() { ret void }
define linkonce_odr void @own() { ret void }
; -----
; passes: internalize
; CHECK: @pinned = global
; CHECK: define internal void @defined()
; CHECK: declare void @declared()
; CHECK: define dllexport void @exported()
; CHECK: define ptr @memset(
@pinned = global i32 0
@llvm.used = appending global [1 x ptr] [ptr @pinned], section "llvm.metadata"
define void @defined() { ret void }
declare void @declared()
define dllexport void @exported() { ret void }
define ptr @memset(ptr %p, i32 %byte, i64 %size) { ret ptr %p }
; -----
; passes: globalopt
; A table that is only read, also through a choice, is constant. Its address still matters.
; CHECK: @table = internal constant
; CHECK: add i32 %y, 3
@table = internal global [2 x i32] [i32 3, i32 4]
define i32 @f(i1 %c, ptr %other) {
  %p = select i1 %c, ptr @table, ptr %other
  %is.table = icmp eq ptr %other, @table
  %x = load i32, ptr @table
  %y = load i32, ptr %p
  %sum = add i32 %x, %y
  %result = select i1 %is.table, i32 0, i32 %sum
  ret i32 %result
}
; -----
; passes: globalopt
; CHECK: @table = internal global
; CHECK: store
@table = internal global [2 x i32] [i32 3, i32 4]
define i32 @f(i1 %c, ptr %other) {
  %p = select i1 %c, ptr @table, ptr %other
  %is.table = icmp eq ptr %other, @table
  %x = load i32, ptr @table
  store i32 3, ptr %p
  %y = load i32, ptr %p
  %sum = add i32 %x, %y
  %result = select i1 %is.table, i32 0, i32 %sum
  ret i32 %result
}
