; passes: gvn
; Poison in another lane stays out of the bytes that are read.
; CHECK-NOT: i128
; CHECK: bitcast <4 x i32> %v to <8 x i16>
; CHECK-NEXT: extractelement <8 x i16>
define i16 @half_a_lane(ptr %p, <4 x i32> %v) {
  store <4 x i32> %v, ptr %p
  %q = getelementptr i8, ptr %p, i64 6
  %r = load i16, ptr %q
  ret i16 %r
}
; -----
; CHECK: @past_release
; CHECK: ret i32 7
; CHECK: @not_past_acquire
; CHECK: ret i32 %r
; CHECK: @atomic_needs_atomic
; CHECK: ret i32 %r
define i32 @past_release(ptr %p) {
  store i32 7, ptr %p
  fence release
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @not_past_acquire(ptr %p, ptr %flag) {
  store i32 7, ptr %p
  %seen = load atomic i32, ptr %flag acquire, align 4
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @atomic_needs_atomic(ptr %p) {
  store i32 7, ptr %p
  %r = load atomic i32, ptr %p unordered, align 4
  ret i32 %r
}
; -----
; CHECK: @repeated
; CHECK: add i32 %a, %a
; CHECK: @written_on_one_path
; CHECK: add i32 %a, %b
declare i32 @peek(ptr) memory(read)
define i32 @repeated(ptr %p) {
  %a = call i32 @peek(ptr %p)
  %b = call i32 @peek(ptr %p)
  %r = add i32 %a, %b
  ret i32 %r
}
define i32 @written_on_one_path(ptr %p, i1 %c) {
  %a = call i32 @peek(ptr %p)
  br i1 %c, label %write, label %join
write:
  store i32 0, ptr %p
  br label %join
join:
  %b = call i32 @peek(ptr %p)
  %r = add i32 %a, %b
  ret i32 %r
}
; -----
; CHECK: @cleared
; CHECK: ret i64 0
; CHECK: @above_the_branch
; CHECK-NEXT: load i32, ptr %p
; CHECK-NOT: load
declare noalias ptr @calloc(i64, i64)
declare void @show(i32) memory(inaccessiblemem: readwrite) nounwind willreturn
define i64 @cleared() {
  %p = call ptr @calloc(i64 2, i64 8)
  %r = load i64, ptr %p
  ret i64 %r
}
define i32 @above_the_branch(ptr %p, i1 %c) {
  br i1 %c, label %side, label %join
side:
  %a = load i32, ptr %p
  call void @show(i32 %a)
  br label %join
join:
  %b = load i32, ptr %p
  ret i32 %b
}
; -----
; An address made from a number may be that of an `alloca` whose address was taken.
; CHECK: ret i8 %r
define i8 @through_a_number() {
  %slot = alloca i8
  store i8 1, ptr %slot
  %number = ptrtoint ptr %slot to i64
  %next = add i64 %number, 2
  %same = getelementptr i8, ptr inttoptr (i64 -2 to ptr), i64 %next
  store i8 2, ptr %same
  %r = load i8, ptr %slot
  ret i8 %r
}
; -----
; One of two tests holds, and either decides the first question. Neither decides the second.
; CHECK: call void @use(i1 false, i1 %second)
declare void @use(i1, i1)
declare void @llvm.assume(i1)
define void @f(i32 %x) {
  %zero = icmp eq i32 %x, 0
  %two = icmp eq i32 %x, 2
  %either = or i1 %zero, %two
  call void @llvm.assume(i1 %either)
  %first = icmp eq i32 %x, 1
  %second = icmp sgt i32 %x, 1
  call void @use(i1 %first, i1 %second)
  ret void
}
; -----
; A sanitizer is to see a load of memory that nothing has written.
; CHECK: load
define i32 @f(i64 %i) sanitize_address {
  %array = alloca [4 x i32]
  %p = getelementptr i32, ptr %array, i64 %i
  %x = load i32, ptr %p
  ret i32 %x
}
; -----
; passes: gvn
; The round before has stored what only some rounds load.
; CHECK: phi i16
; CHECK-NOT: load i16
define void @f(ptr noalias %row, ptr %flags, i64 %n) {
entry:
  store i16 0, ptr %row
  br label %loop
loop:
  %j = phi i64 [ 0, %entry ], [ %next, %latch ]
  %next = add i64 %j, 1
  %flag = load volatile i1, ptr %flags
  br i1 %flag, label %carry, label %latch
carry:
  %from = getelementptr i16, ptr %row, i64 %j
  %left = load i16, ptr %from
  %more = add i16 %left, 1
  br label %latch
latch:
  %new = phi i16 [ %more, %carry ], [ 7, %loop ]
  %to = getelementptr i16, ptr %row, i64 %next
  store i16 %new, ptr %to
  %goes_on = icmp ne i64 %next, %n
  br i1 %goes_on, label %loop, label %done
done:
  ret void
}
; -----
; passes: gvn
; A call cannot reach a variable that escapes only later.
; CHECK: ret i32 1
declare void @g()
declare void @keep(ptr)
define i32 @f(i1 %c) {
  %v = alloca i32
  store i32 1, ptr %v
  call void @g()
  %r = load i32, ptr %v
  br i1 %c, label %later, label %done
later:
  call void @keep(ptr %v)
  br label %done
done:
  ret i32 %r
}
; -----
; passes: gvn
; A loop, or a second return, leads from there back to the call.
; CHECK: load i32
; CHECK: load i32
declare void @g()
declare void @keep(ptr)
declare i1 @setjmp(ptr) returns_twice
define i32 @round(i1 %c) {
  %v = alloca i32
  br label %loop
loop:
  store i32 1, ptr %v
  call void @g()
  %r = load i32, ptr %v
  br i1 %c, label %later, label %done
later:
  call void @keep(ptr %v)
  br label %loop
done:
  ret i32 %r
}
define i32 @twice(ptr %buffer) {
  %v = alloca i32
  %again = call i1 @setjmp(ptr %buffer)
  br i1 %again, label %second, label %first
second:
  store i32 1, ptr %v
  call void @g()
  %r = load i32, ptr %v
  ret i32 %r
first:
  call void @keep(ptr %v)
  unreachable
}
; -----
; passes: gvn
; Past the check of its last index, a chunk is known to be whole. Before it, it is not.
; CHECK: ret i64 3
; CHECK: ret i64 %length
define i64 @f(i64 %rest) {
  %length = call i64 @llvm.umin.i64(i64 %rest, i64 3)
  %fits = icmp ugt i64 %length, 2
  br i1 %fits, label %whole, label %short
whole:
  ret i64 %length
short:
  ret i64 %length
}
; -----
; passes: gvn
; The arm loads it too, after another load, so that load moves above the branch and serves the join.
; CHECK: load i32, ptr %p
; CHECK: br i1 %c
; CHECK: join:
; CHECK-NOT: load
define i32 @f(ptr %a, ptr %b, i64 %i, i1 %c) {
entry:
  br i1 %c, label %arm, label %join
arm:
  %step = load i32, ptr %b
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %old = load i32, ptr %p
  %new = add i32 %old, %step
  store i32 %new, ptr %p
  br label %join
join:
  %q = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %q
  ret i32 %x
}
; -----
; passes: gvn
; No way divides twice.
; CHECK: right:
; CHECK: sdiv
; CHECK: join:
; CHECK-NOT: sdiv
define i32 @f(i32 %a, i32 %b, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %x = sdiv i32 %a, %b
  call void @use(i32 %x)
  br label %join
right:
  call void @use(i32 0)
  br label %join
join:
  %y = sdiv i32 %a, %b
  ret i32 %y
}
declare void @use(i32)
; -----
; passes: gvn
; The call may end the program before a division by 0.
; CHECK: join:
; CHECK: sdiv
define i32 @f(i32 %a, i32 %b, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %x = sdiv i32 %a, %b
  call void @use(i32 %x)
  br label %join
right:
  call void @use(i32 0)
  br label %join
join:
  call void @use(i32 1)
  %y = sdiv i32 %a, %b
  ret i32 %y
}
declare void @use(i32)
; -----
; passes: gvn
; The two are one counter, which promises what both did.
; CHECK: phi
; CHECK-NOT: phi
; CHECK-NOT: nsw
define i64 @f(i64 %start, i64 %n) {
entry:
  br label %head
head:
  %a = phi i64 [ %start, %entry ], [ %a.next, %head ]
  %b = phi i64 [ %start, %entry ], [ %b.next, %head ]
  %a.next = add nsw i64 %a, 3
  %b.next = add i64 %b, 3
  %more = icmp ult i64 %a.next, %n
  br i1 %more, label %head, label %done
done:
  ret i64 %b
}
; -----
; passes: gvn
; CHECK: phi
; CHECK: phi
define i64 @f(i64 %start, i64 %n) {
entry:
  br label %head
head:
  %a = phi i64 [ %start, %entry ], [ %a.next, %head ]
  %b = phi i64 [ %start, %entry ], [ %b.next, %head ]
  %a.next = add nsw i64 %a, 3
  %b.next = add i64 %b, 4
  %more = icmp ult i64 %a.next, %n
  br i1 %more, label %head, label %done
done:
  ret i64 %b
}
; -----
; passes: gvn
; A pointer that was written through is not null.
; CHECK: ret i1 false
define i1 @f(ptr %p, i1 %c) {
entry:
  %member = getelementptr inbounds i8, ptr %p, i64 8
  store i32 1, ptr %member
  br i1 %c, label %test, label %other
test:
  %is.null = icmp eq ptr %p, null
  ret i1 %is.null
other:
  ret i1 true
}
; -----
; passes: gvn
; It may be, where the offset can leave the object.
; CHECK: ret i1 %is.null
define i1 @f(ptr %p, i1 %c) {
entry:
  %member = getelementptr i8, ptr %p, i64 8
  store i32 1, ptr %member
  br i1 %c, label %test, label %other
test:
  %is.null = icmp eq ptr %p, null
  ret i1 %is.null
other:
  ret i1 true
}
; -----
; passes: gvn
; Or where null is an address.
; CHECK: ret i1 %is.null
define i1 @f(ptr %p, i1 %c) null_pointer_is_valid {
entry:
  %member = getelementptr inbounds i8, ptr %p, i64 8
  store i32 1, ptr %member
  br i1 %c, label %test, label %other
test:
  %is.null = icmp eq ptr %p, null
  ret i1 %is.null
other:
  ret i1 true
}
; -----
; passes: gvn
; Each edge tests what it gives a phi.
; CHECK: ret i1 false
declare i1 @more()
define i1 @f(ptr %first) {
entry:
  %any = icmp ne ptr %first, null
  br i1 %any, label %walk, label %none
walk:
  %node = phi ptr [ %first, %entry ], [ %next, %step ]
  %more = call i1 @more()
  br i1 %more, label %step, label %found
step:
  %next = load ptr, ptr %node
  %goes.on = icmp ne ptr %next, null
  br i1 %goes.on, label %walk, label %none
found:
  %is.null = icmp eq ptr %node, null
  ret i1 %is.null
none:
  ret i1 true
}
; -----
; passes: gvn
; One edge gives null.
; CHECK: ret i1 %is.null
declare i1 @more()
define i1 @f(ptr %first) {
entry:
  %any = icmp ne ptr %first, null
  br i1 %any, label %walk, label %none
walk:
  %node = phi ptr [ %first, %entry ], [ %next, %step ]
  %more = call i1 @more()
  br i1 %more, label %step, label %found
step:
  %next = load ptr, ptr %node
  %goes.on = icmp eq ptr %next, null
  br i1 %goes.on, label %walk, label %none
found:
  %is.null = icmp eq ptr %node, null
  ret i1 %is.null
none:
  ret i1 true
}
; -----
; passes: gvn
; The same for bounds.
; CHECK: ret i1 false
declare i32 @get()
define i1 @f(i32 %first) {
entry:
  %any = icmp sgt i32 %first, 0
  br i1 %any, label %loop, label %none
loop:
  %n = phi i32 [ %first, %entry ], [ %next, %loop ]
  %next = call i32 @get()
  %goes.on = icmp sgt i32 %next, 5
  br i1 %goes.on, label %loop, label %done
done:
  %is.low = icmp slt i32 %n, 1
  ret i1 %is.low
none:
  ret i1 true
}
; -----
; passes: gvn
; A bound holds through a shift.
; CHECK: ret i1 false
define i1 @f(i64 %bytes) {
entry:
  %count = ashr i64 %bytes, 5
  %fits = icmp sgt i64 %bytes, -1
  br i1 %fits, label %test, label %other
test:
  %is.huge = icmp ugt i64 %count, 576460752303423487
  ret i1 %is.huge
other:
  ret i1 true
}
; -----
; passes: gvn
; The step after a chunk that proves whole is a constant.
; CHECK: %rest = sub i64 %left, 4
define i64 @f(i64 %left) {
entry:
  %length = call i64 @llvm.umin.i64(i64 %left, i64 4)
  %rest = sub i64 %left, %length
  %is.whole = icmp ugt i64 %length, 3
  br i1 %is.whole, label %whole, label %short
whole:
  ret i64 %rest
short:
  ret i64 0
}
; -----
; passes: gvn
; Not if a short chunk takes it too.
; CHECK: %rest = sub i64 %left, %length
define i64 @f(i64 %left) {
entry:
  %length = call i64 @llvm.umin.i64(i64 %left, i64 4)
  %rest = sub i64 %left, %length
  %is.whole = icmp ugt i64 %length, 3
  br i1 %is.whole, label %whole, label %short
whole:
  ret i64 %rest
short:
  ret i64 %rest
}
; -----
; passes: gvn
; Phis that only pass one value round.
; CHECK-NOT: phi
; CHECK: ret i32 %x
declare i1 @more()
define i32 @f(i32 %x) {
entry:
  br label %loop
loop:
  %a = phi i32 [ %x, %entry ], [ %b, %loop ]
  %b = phi i32 [ %x, %entry ], [ %c, %loop ]
  %c = phi i32 [ %x, %entry ], [ %a, %loop ]
  %more = call i1 @more()
  br i1 %more, label %loop, label %done
done:
  ret i32 %a
}
; -----
; passes: gvn
; A clamped index is within bounds.
; CHECK: ret i1 false
define i1 @f(i64 %length, i64 %i) {
entry:
  %is.empty = icmp eq i64 %length, 0
  br i1 %is.empty, label %other, label %test
test:
  %last = add i64 %length, -1
  %index = call i64 @llvm.umin.i64(i64 %i, i64 %last)
  %is.out = icmp uge i64 %index, %length
  ret i1 %is.out
other:
  ret i1 true
}
; -----
; passes: gvn
; Not if the length may be 0.
; CHECK: ret i1 %is.out
define i1 @f(i64 %length, i64 %i) {
entry:
  %is.empty = icmp eq i64 %length, 1
  br i1 %is.empty, label %other, label %test
test:
  %last = add i64 %length, -1
  %index = call i64 @llvm.umin.i64(i64 %i, i64 %last)
  %is.out = icmp uge i64 %index, %length
  ret i1 %is.out
other:
  ret i1 true
}
; -----
; passes: gvn
; The length of Rust's `vec![x; n]`, and one that is wrong for 2.
; CHECK: ret i64 %n
; CHECK: ret i64 %length
define i64 @filled(i64 %n) {
entry:
  %is_long = icmp ugt i64 %n, 1
  br i1 %is_long, label %long, label %rest
long:
  %most = add i64 %n, -1
  br label %rest
rest:
  %so_far = phi i64 [ %most, %long ], [ 0, %entry ]
  %has_last = icmp ne i64 %n, 0
  br i1 %has_last, label %last, label %done
last:
  %all = add i64 %so_far, 1
  br label %done
done:
  %length = phi i64 [ %all, %last ], [ %so_far, %rest ]
  ret i64 %length
}
define i64 @one_short(i64 %n) {
entry:
  %is_long = icmp ugt i64 %n, 2
  br i1 %is_long, label %long, label %rest
long:
  %most = add i64 %n, -1
  br label %rest
rest:
  %so_far = phi i64 [ %most, %long ], [ 0, %entry ]
  %has_last = icmp ne i64 %n, 0
  br i1 %has_last, label %last, label %done
last:
  %all = add i64 %so_far, 1
  br label %done
done:
  %length = phi i64 [ %all, %last ], [ %so_far, %rest ]
  ret i64 %length
}
