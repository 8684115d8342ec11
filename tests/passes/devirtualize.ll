; passes: wholeprogramdevirt
; Only what an assumption dominates is resolved, and an invoke for a constant becomes a jump.
; CHECK: call i8 %f(ptr %o)
; CHECK: br label %done
; CHECK: ret i8 1
@a = constant [1 x ptr] [ptr @one], !type !0, !vcall_visibility !{i64 1}
@b = constant [1 x ptr] [ptr @also_one], !type !0, !vcall_visibility !{i64 1}
@abstract = constant [1 x ptr] [ptr @__cxa_pure_virtual], !type !0, !vcall_visibility !{i64 1}
declare void @__cxa_pure_virtual()
declare i1 @llvm.type.test(ptr, metadata)
define i8 @one(ptr %this) {
  ret i8 1
}
define i8 @also_one(ptr %this) {
  ret i8 1
}
define i8 @caller(ptr %o) personality ptr @__cxa_pure_virtual {
  %vtable = load ptr, ptr %o
  %f = load ptr, ptr %vtable
  call i8 %f(ptr %o)
  %is = call i1 @llvm.type.test(ptr %vtable, metadata !"T")
  call void @llvm.assume(i1 %is)
  %r = invoke i8 %f(ptr %o) to label %done unwind label %pad
done:
  ret i8 %r
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}
declare void @llvm.assume(i1)
!0 = !{i64 0, !"T"}
; -----
; A weak function may give something else, so the check stays too.
; CHECK: getelementptr i8, ptr %vtable, i32 0
; CHECK-NEXT: load ptr
; CHECK-NEXT: call i1 @llvm.type.test(ptr %vtable, metadata !"T")
; CHECK-NEXT: call i8 %
@a = constant [1 x ptr] [ptr @one], !type !0, !vcall_visibility !{i64 1}
@b = constant [1 x ptr] [ptr @weak], !type !0, !vcall_visibility !{i64 1}
declare { ptr, i1 } @llvm.type.checked.load(ptr, i32, metadata)
define i8 @one(ptr %this) {
  ret i8 1
}
define weak i8 @weak(ptr %this) {
  ret i8 1
}
define i1 @caller(ptr %vtable) {
  %pair = call { ptr, i1 } @llvm.type.checked.load(ptr %vtable, i32 0, metadata !"T")
  %f = extractvalue { ptr, i1 } %pair, 0
  %is = extractvalue { ptr, i1 } %pair, 1
  call i8 %f(ptr null)
  ret i1 %is
}
!0 = !{i64 0, !"T"}
; -----
; passes: lowertypetests
; CHECK: @type.members = private unnamed_addr constant [9 x ptr]
; CHECK: call i1 @type.test(ptr %p)
; CHECK-NEXT: or i1 %1, false
@g = constant [9 x i8] zeroinitializer, !type !{i64 0, !"T"}, !type !{i64 1, !"T"}, !type !{i64 2, !"T"}, !type !{i64 3, !"T"}, !type !{i64 4, !"T"}, !type !{i64 5, !"T"}, !type !{i64 6, !"T"}, !type !{i64 7, !"T"}, !type !{i64 8, !"T"}
declare i1 @llvm.type.test(ptr, metadata)
define i1 @caller(ptr %p) {
  %many = call i1 @llvm.type.test(ptr %p, metadata !"T")
  %none = call i1 @llvm.type.test(ptr %p, metadata !"U")
  %r = or i1 %many, %none
  ret i1 %r
}
