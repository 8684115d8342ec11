; Typed pointers, and the types that they used to imply.
%list = type { %list*, i32 }
%handle = type %list addrspace(1)*
; CHECK: @first = private global %list zeroinitializer
@first = linker_private global %list zeroinitializer
; CHECK: @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @getter, ptr null }]
@llvm.global_ctors = appending global [1 x { i32, void ()* }] [{ i32, void ()* } { i32 1, void ()* bitcast (void ()* ()* @getter to void ()*) }]
; CHECK: @second = weak alias %list, ptr @first
@second = alias weak %list* @first
declare void ()* @getter()
; CHECK: declare void @copy(ptr sret(%list), ptr byval(i32) captures(none), ...) #0
declare void @copy(%list* sret, i32* nocapture byval, ...) readonly argmemonly
define i32 @f(%handle %h) {
; CHECK: %l = addrspacecast ptr addrspace(1) %h to ptr
  %l = bitcast %handle %h to %list*
; CHECK-NEXT: %p = getelementptr %list, ptr %l, i32 0, i32 1
  %p = getelementptr %list* %l, i32 0, i32 1
; CHECK-NEXT: %v = load volatile i32, ptr %p, align 4, !tbaa !0
  %v = volatile load i32* %p, !tbaa !0
; CHECK-NEXT: call void (ptr, ptr, ...) @copy(ptr sret(%list) %l, ptr byval(i32) %p)
  call void (%list*, i32*, ...)* @copy(%list* sret %l, i32* byval %p)
; CHECK-NEXT: %g = call ptr @getter()
  %g = call void ()* @getter()
; CHECK-NEXT: "=*m"(ptr elementtype(i32) %p)
  call void asm "", "=*m"(i32* %p)
; CHECK-NEXT: %1 = cmpxchg ptr %p, i32 0, i32 1 acq_rel acquire, align 4
; CHECK-NEXT: %old = extractvalue { i32, i1 } %1, 0
  %old = cmpxchg i32* %p, i32 0, i32 1 acq_rel
  ret i32 %old
}
; CHECK: attributes #0 = { memory(argmem: read) }
; CHECK: !0 = !{!1, !1, i64 0}
; CHECK-NEXT: !1 = !{!"int", !2}
; CHECK-NEXT: !2 = !{!"root"}
!0 = metadata !{metadata !"int", metadata !1}
!1 = metadata !{metadata !"root", null}
; -----
; Intrinsics.
declare void @llvm.memcpy.p0i8.p0i8.i32(i8*, i8*, i32, i32, i1)
declare void @llvm.lifetime.start(i64, i8*)
declare i32 @llvm.ctlz.i32(i32)
declare i32 @llvm.experimental.vector.reduce.add.i32.v2i32(<2 x i32>)
declare <2 x i32> @llvm.masked.load.v2i32(<2 x i32>*, i32, <2 x i1>, <2 x i32>)
declare i8* @llvm.init.trampoline(i8*, i8*, i8*)
define i8* @f(i8* %p, <2 x i32>* %q) {
  %slot = alloca i32
  %bytes = bitcast i32* %slot to i8*
; CHECK: call void @llvm.lifetime.start.p0(ptr %slot)
  call void @llvm.lifetime.start(i64 4, i8* %bytes)
  call void @llvm.lifetime.start(i64 4, i8* %p)
; CHECK-NEXT: call void @llvm.memcpy.p0.p0.i32(ptr align 4 %bytes, ptr align 4 %p, i32 4, i1 false)
  call void @llvm.memcpy.p0i8.p0i8.i32(i8* %bytes, i8* %p, i32 4, i32 4, i1 false)
; CHECK-NEXT: @llvm.masked.load.v2i32.p0(ptr align 8 %q, <2 x i1> splat (i1 true), <2 x i32> undef)
  %v = call <2 x i32> @llvm.masked.load.v2i32(<2 x i32>* %q, i32 8, <2 x i1> <i1 1, i1 1>, <2 x i32> undef)
; CHECK-NEXT: @llvm.vector.reduce.add.v2i32(<2 x i32> %v)
  %sum = call i32 @llvm.experimental.vector.reduce.add.i32.v2i32(<2 x i32> %v)
; CHECK-NEXT: @llvm.ctlz.i32(i32 %sum, i1 false)
  %zeros = call i32 @llvm.ctlz.i32(i32 %sum)
; CHECK-NEXT: call void @llvm.init.trampoline(ptr %p, ptr @f, ptr null)
; CHECK-NEXT: %code = call ptr @llvm.adjust.trampoline(ptr %p)
  %code = call i8* @llvm.init.trampoline(i8* %p, i8* bitcast (i8* (i8*, <2 x i32>*)* @f to i8*), i8* null)
  ret i8* %code
}
; -----
; Removed constant expressions fold, or become instructions.
; CHECK: @size = global i64 24
@size = global i64 mul (i64 ptrtoint (i32* getelementptr (i32, i32* null, i32 2) to i64), i64 3)
define i64 @f(i1 %c) {
; CHECK: entry:
; CHECK-NEXT: %0 = udiv i64 ptrtoint (ptr @size to i64), 3
; CHECK-NEXT: %1 = add i64 %0, 1
; CHECK: phi i64 [ %1, %entry ], [ %1, %entry ]
entry:
  br i1 %c, label %next, label %next
next:
  %v = phi i64 [ add (i64 udiv (i64 ptrtoint (i64* @size to i64), i64 3), i64 1), %entry ], [ add (i64 udiv (i64 ptrtoint (i64* @size to i64), i64 3), i64 1), %entry ]
  ret i64 %v
}
; -----
; Exceptions without landing pads.
; CHECK: define void @f() personality ptr @__gxx_personality_v0
; CHECK: landingpad { ptr, i32 }
; CHECK: resume
define void @f() {
  invoke void @f() to label %fine unwind label %failed
fine:
  ret void
failed:
  unwind
}
; -----
; Debug intrinsics become records.
; CHECK-NOT: llvm.dbg.value
declare void @llvm.dbg.value(metadata, i64, metadata, metadata)
define void @f(i8* %x) !dbg !0 {
; CHECK: #dbg_value(ptr %x, !1, !DIExpression(DW_OP_plus_uconst, 4), !2)
  call void @llvm.dbg.value(metadata i8* %x, i64 0, metadata !1, metadata !DIExpression(DW_OP_plus, 4)), !dbg !2
  ret void
}
!llvm.dbg.cu = !{!3}
!llvm.module.flags = !{!4}
; CHECK: retainedNodes: !
!0 = distinct !DISubprogram(name: "f", isDefinition: true, unit: !3, variables: !{!1})
!1 = !DILocalVariable(name: "x", scope: !0)
!2 = !DILocation(line: 1, scope: !0)
!3 = distinct !DICompileUnit(language: DW_LANG_C99, file: !DIFile(filename: "a.c", directory: "/"))
!4 = !{i32 2, !"Debug Info Version", i32 3}
; -----
; WARNING: the debug info is dropped
; CHECK-NOT: dbg
declare void @llvm.dbg.declare(metadata, metadata)
define void @f(i32* %x) {
  call void @llvm.dbg.declare(metadata !{i32* %x}, metadata !0), !dbg !1
  ret void, !dbg !1
}
!0 = metadata !{i32 590080, metadata !"x"}
!1 = metadata !{i32 3, i32 0, metadata !0, null}
