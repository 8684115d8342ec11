; passes: attributor
; Facts hold through recursion, but it need not end.
; CHECK: define noundef nonnull align 16 dereferenceable(4) ptr @skip(ptr nofree noundef nonnull readonly align 16 dereferenceable(4) %p) #0
; CHECK-NEXT: load i32, ptr %p, align 16
; CHECK: #0 = { nofree nosync nounwind memory(argmem: read) }
define ptr @skip(ptr align 16 %p) {
  %x = load i32, ptr %p
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %more, label %done
more:
  %next = getelementptr inbounds i32, ptr %p, i64 4
  %r = call ptr @skip(ptr %next)
  ret ptr %r
done:
  ret ptr %p
}
; -----
; Constants, ranges and liveness help each other.
; CHECK-NOT: @never
; CHECK: @caller
; CHECK-NOT: call
; CHECK: ret i1 true
@flag = internal global i1 false
define internal void @never() {
  store i1 true, ptr @flag
  ret void
}
define internal i32 @low(i32 %x) {
  %set = load i1, ptr @flag
  br i1 %set, label %odd, label %usual
odd:
  call void @never()
  ret i32 %x
usual:
  %low = and i32 %x, 63
  ret i32 %low
}
define i1 @caller(i32 %x) {
  %low = call i32 @low(i32 %x)
  %small = icmp slt i32 %low, 64
  ret i1 %small
}
; -----
; Nothing follows from a body that the linker may exchange.
; CHECK: define weak i32 @weak() {
; CHECK: define linkonce_odr i32 @odr() {
; CHECK: define i32 @caller() {
; CHECK: add i32 %a, %b
define weak i32 @weak() {
  ret i32 1
}
define linkonce_odr i32 @odr() {
  ret i32 1
}
define i32 @caller() {
  %a = call i32 @weak()
  %b = call i32 @odr()
  %r = add i32 %a, %b
  ret i32 %r
}
; -----
; CHECK: @is_volatile(ptr nofree %p) #0
; CHECK: @acquires(
; CHECK: #0 = { nofree norecurse nounwind memory(argmem: readwrite, inaccessiblemem: readwrite) }
; CHECK-NEXT: #1 = { nofree norecurse nounwind willreturn }
define void @is_volatile(ptr %p) {
  store volatile i8 0, ptr %p
  ret void
}
define i8 @acquires(ptr %p) {
  %x = load atomic i8, ptr %p acquire, align 1
  ret i8 %x
}
; -----
; An access says nothing if it may not be reached, or lasts only until a `free`. Poison is no undefined behaviour.
; CHECK: @late(ptr nofree readonly captures(none) %p)
; CHECK: @frees(ptr noundef nonnull %p)
; CHECK: @passes(ptr %p)
; CHECK-NOT: define noundef
; CHECK: @may_overflow(
; CHECK: define ptr @may_be_undef(
declare void @unknown(ptr)
define i8 @late(ptr %p) {
  call void @unknown(ptr null)
  %x = load i8, ptr %p
  ret i8 %x
}
define void @frees(ptr %p) {
  store i8 0, ptr %p
  call void @unknown(ptr %p)
  ret void
}
define void @passes(ptr %p) {
  call void @unknown(ptr nonnull %p)
  ret void
}
define i32 @may_overflow(i32 noundef %x) {
  %r = add nsw i32 %x, 1
  ret i32 %r
}
define ptr @may_be_undef(i1 %c, ptr nonnull %p) {
  %r = select i1 %c, ptr %p, ptr undef
  ret ptr %r
}
; -----
; An exception that no clause names passes through.
; CHECK: define void @picky() personality
; CHECK: define void @catches_all() #
; CHECK: @cannot_throw
; CHECK-NOT: landingpad
declare void @throws()
declare i32 @personality(...)
define void @picky() personality ptr @personality {
  invoke void @throws() to label %done unwind label %pad
pad:
  landingpad { ptr, i32 } catch ptr @throws
  br label %done
done:
  ret void
}
define void @catches_all() personality ptr @personality {
  invoke void @throws() to label %done unwind label %pad
pad:
  landingpad { ptr, i32 } catch ptr null
  br label %done
done:
  ret void
}
define void @cannot_throw() personality ptr @personality {
  invoke void @catches_all() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
done:
  ret void
}
; -----
; CHECK: define noalias ptr @fresh()
; CHECK: define ptr @kept()
; CHECK: @apart(ptr noalias
; CHECK: @twice(ptr nofree
@g = global ptr null
declare noalias ptr @allocate()
define ptr @fresh() {
  %p = call ptr @allocate()
  ret ptr %p
}
define ptr @kept() {
  %p = call ptr @allocate()
  store ptr %p, ptr @g
  ret ptr %p
}
define internal ptr @apart(ptr %p) {
  store i8 0, ptr %p
  ret ptr %p
}
define internal void @twice(ptr %p, ptr %q) {
  store i8 0, ptr %p
  store i8 1, ptr %q
  ret void
}
define void @caller() {
  %a = alloca i8
  %same = call ptr @apart(ptr %a)
  call void @twice(ptr %a, ptr %same)
  ret void
}
; -----
; passes: attributor, deadargelim, gvn
; An argument that becomes a global takes its effects along.
; CHECK: ret i8 %x
@g = global i8 0
define internal void @set(ptr %p) memory(argmem: write) {
  store i8 2, ptr %p
  ret void
}
define i8 @caller() {
  store i8 1, ptr @g
  call void @set(ptr @g) memory(argmem: write)
  %x = load i8, ptr @g
  ret i8 %x
}
; -----
; passes: function-attrs, ipsccp, deadargelim, gvn
; CHECK: ret i8 %x
@g = global i8 0
define internal void @set(ptr %p) {
  store i8 2, ptr %p
  ret void
}
define i8 @caller() {
  store i8 1, ptr @g
  call void @set(ptr @g)
  %x = load i8, ptr @g
  ret i8 %x
}
; -----
; passes: attributor-cgscc
; CHECK: define internal i8 @same(i8 returned %x)
; CHECK-NEXT: ret i8 %x
; CHECK: ret i8 3
define internal i8 @same(i8 %x) {
  ret i8 %x
}
define i8 @caller() {
  %r = call i8 @same(i8 3)
  ret i8 %r
}
; -----
; A broker passes values on to its callback, but may run it later and on many threads.
; CHECK: define internal noundef i32 @work(ptr nofree noundef nonnull writeonly align 4 captures(none) %p,
; CHECK-NEXT: store i32 7, ptr %p
; CHECK-NEXT: store i32 %id, ptr %p
declare !callback !{!0} void @spawn(ptr, ptr, ...)
define internal i32 @work(ptr %p, i32 %id, i32 %n) {
  store i32 %n, ptr %p
  store i32 %id, ptr %p
  ret i32 %n
}
define void @caller() {
  %a = alloca i32
  call void (ptr, ptr, ...) @spawn(ptr @work, ptr %a, i32 7)
  ret void
}
!0 = !{i64 0, i64 1, i64 -1, i1 true}
