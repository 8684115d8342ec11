; passes: simplifycfg
; CHECK: @cheap(
; CHECK: select i1 %c, i32 %sum, i32 %x
; CHECK: @traps(
; CHECK-NOT: select
; CHECK: @unknown_address(
; CHECK-NOT: select
define i32 @cheap(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %join
then:
  %sum = add i32 %x, 1
  br label %join
join:
  %result = phi i32 [ %sum, %then ], [ %x, %entry ]
  ret i32 %result
}
define i32 @traps(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %join
then:
  %quotient = udiv i32 9, %x
  br label %join
join:
  %result = phi i32 [ %quotient, %then ], [ %x, %entry ]
  ret i32 %result
}
define i32 @unknown_address(i1 %c, ptr %p) {
entry:
  br i1 %c, label %then, label %join
then:
  %x = load i32, ptr %p
  br label %join
join:
  %result = phi i32 [ %x, %then ], [ 0, %entry ]
  ret i32 %result
}
; -----
; What both arms do is done once, unless it is volatile or must not be merged.
; CHECK: @common(
; CHECK-NEXT: call void @work()
; CHECK-NOT: @work
; CHECK: store i32
; CHECK-NOT: store
; CHECK: @apart(
; CHECK: br i1 %c
; CHECK: call void @work()
; CHECK: store volatile
; CHECK: call void @work()
; CHECK: store volatile
declare void @work()
define void @common(i1 %c, ptr %p) {
  br i1 %c, label %then, label %else
then:
  call void @work()
  store i32 1, ptr %p
  br label %join
else:
  call void @work()
  store i32 2, ptr %p
  br label %join
join:
  ret void
}
define void @apart(i1 %c, ptr %p) {
  br i1 %c, label %then, label %else
then:
  call void @work() nomerge
  store volatile i32 1, ptr %p
  br label %join
else:
  call void @work() nomerge
  store volatile i32 2, ptr %p
  br label %join
join:
  ret void
}
; -----
; CHECK: @null(
; CHECK-NEXT: unreachable
; CHECK: @volatile(
; CHECK-NEXT: store volatile
; CHECK: @other_space(
; CHECK-NEXT: store
; CHECK: @valid(
; CHECK-NEXT: store
define void @null() {
  store i32 1, ptr null
  ret void
}
define void @volatile() {
  store volatile i32 1, ptr null
  ret void
}
define void @other_space() {
  store i32 1, ptr addrspace(3) null
  ret void
}
define void @valid() null_pointer_is_valid {
  store i32 1, ptr null
  ret void
}
; -----
; Only what cannot throw stops being invoked.
; CHECK: call void @quiet()
; CHECK: invoke void asm sideeffect unwind
declare void @quiet() nounwind
declare void @report()
declare i32 @__gxx_personality_v0(...)
define void @invokes() personality ptr @__gxx_personality_v0 {
  invoke void @quiet() to label %next unwind label %pad
next:
  invoke void asm sideeffect unwind "", ""() to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup
  call void @report()
  resume { ptr, i32 } %exception
done:
  ret void
}
; -----
; passes: simplifycfg
; No program takes the edge that brings null to the load.
; CHECK-NOT: phi
; CHECK-NOT: select
; CHECK: load i8
define i8 @f(ptr %p, i1 %c) {
  br i1 %c, label %join, label %some
some:
  store i8 0, ptr %p
  br label %join
join:
  %at = phi ptr [ null, %0 ], [ %p, %some ]
  %field = getelementptr inbounds i8, ptr %at, i64 4
  %r = load i8, ptr %field
  ret i8 %r
}
; -----
; passes: simplifycfg
; The call may end the program first, and a volatile load may be meant to fault.
; CHECK: phi ptr [ null
; CHECK: phi ptr [ null
declare void @g()
define i8 @f(ptr %p, i1 %c) {
  br i1 %c, label %join, label %some
some:
  call void @g()
  br label %join
join:
  %at = phi ptr [ null, %0 ], [ %p, %some ]
  call void @g()
  %r = load i8, ptr %at
  ret i8 %r
}
define i8 @h(ptr %p, i1 %c) {
  br i1 %c, label %join, label %some
some:
  call void @g()
  br label %join
join:
  %at = phi ptr [ null, %0 ], [ %p, %some ]
  %r = load volatile i8, ptr %at
  ret i8 %r
}
; -----
; passes: simplifycfg<sink-common-insts>
; Stores through like addresses become one, though the addresses have other users.
; CHECK-NOT: store float %x
; CHECK: phi float
; CHECK: store float
define void @f(i1 %c, ptr %a, i64 %i) {
entry:
  br i1 %c, label %one, label %two
one:
  %p = getelementptr float, ptr %a, i64 %i
  %u = load float, ptr %p
  %x = call float @g(float %u)
  store float %x, ptr %p
  br label %join
two:
  call float @h(float 0.0)
  %q = getelementptr float, ptr %a, i64 %i
  %v = load float, ptr %q
  %y = fmul float %v, %v
  store float %y, ptr %q
  br label %join
join:
  ret void
}
declare float @g(float)
declare float @h(float)
; -----
; passes: simplifycfg
; Only the check stays a branch, as in `a.partial_cmp(&b).unwrap()`.
; CHECK: select i1 %a, i32 1, i32 2
; CHECK: br i1
; CHECK-NOT: br i1
declare void @fail() noreturn
define i32 @past_a_check(i1 %a, i1 %b) {
  br i1 %a, label %join, label %check
check:
  br i1 %b, label %join, label %failure
failure:
  call void @fail()
  unreachable
join:
  %x = phi i32 [ 1, %0 ], [ 2, %check ]
  ret i32 %x
}
; -----
; passes: simplifycfg
; CHECK-NOT: call i8
; CHECK: icmp sgt i32 %a, %b
; CHECK: icmp eq i32 %a, %b
declare void @use(i32)
declare void @other()
define void @three_ways(i32 %a, i32 %b) {
  %order = call i8 @llvm.scmp.i8.i32(i32 %a, i32 %b)
  switch i8 %order, label %less [ i8 0, label %done  i8 1, label %greater ]
less:
  call void @use(i32 %a)
  br label %done
greater:
  call void @other()
  br label %done
done:
  ret void
}
