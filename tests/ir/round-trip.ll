; UNCHANGED
; Globals and constants.
module asm "nop"
%pair = type { i32, %inner }
%0 = type opaque
%inner = type <{ i8, [2 x ptr] }>
$group = comdat any
@a = internal thread_local(initialexec) unnamed_addr global %pair zeroinitializer, section "s", comdat($group), align 8
@0 = external hidden addrspace(1) constant %0
@"b c" = weak_odr dso_local constant [3 x i8] c"a\22\00", no_sanitize_address, !note !0 #0
@floats = global { half, bfloat, float, float, double } { half 0xH3C00, bfloat 0xR3F80, float 1.500000e+00, float 0x7FF4000000000000, double 0x3FD5555555555555 }
@long = global { x86_fp80, fp128 } { x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000013FFF000000000000 }
@wide = global i200 -340282366920938463463374607431768211457
@vector = global <2 x i8> <i8 1, i8 poison>
@splat = global <2 x i8> splat (i8 -1)
@distance = global i64 sub (i64 ptrtoint (ptr @wide to i64), i64 ptrtoint (ptr @splat to i64))
@inside = global ptr getelementptr inbounds nuw inrange(-1, 2) (i8, ptr @wide, i64 1)
@label = global ptr blockaddress(@jump, %there)
@wrapped = global [2 x ptr] [ptr dso_local_equivalent @jump, ptr no_cfi @jump]
@other = alias i8, ptr @wide
@chosen = ifunc void (), ptr @jump
define ptr @jump() {
  indirectbr ptr blockaddress(@jump, %1), [label %there, label %1]
there:
  ret ptr null
1:
  ret ptr blockaddress(@jump, %there)
}
attributes #0 = { "key"="value" }
!0 = !{!"text", i32 1, null, ptr @wide, !1}
!1 = distinct !{!1}
; -----
; UNCHANGED
; Instructions and attributes.
declare noundef range(i32 0, 5) i32 @g(ptr align 4 captures(address, ret: address, provenance) dereferenceable(8), float nofpclass(nan pinf), ...) #0
declare void @h(ptr sret({ i8 }), ptr captures(none) initializes((0, 4), (8, 12))) #1
define fastcc <2 x i32> @f(ptr %p, i32 %0, float %x, <vscale x 2 x i8> %s) gc "shadow-stack" prefix i8 1 {
start:
  %slot = alloca i8, i32 %0, align 2
  %1 = add nuw nsw i32 %0, 1
  %2 = or disjoint i32 %1, 2
  %3 = zext nneg i32 %2 to i64
  %4 = icmp samesign ult i32 %1, %2
  %5 = fmul nnan contract float %x, %x
  %6 = fneg fast float %5
  %7 = fcmp uno float %5, %6
  %8 = select i1 %4, float %5, float %6
  %9 = getelementptr nusw { i8, [2 x i32] }, ptr %p, i64 %3, i32 1, i64 0
  %10 = load atomic volatile i32, ptr %9 syncscope("agent") acquire, align 4, !range !0
  store i32 %10, ptr %p, align 1
  fence seq_cst
  %11 = cmpxchg weak ptr %p, i32 0, i32 1 acq_rel monotonic, align 4
  %12 = extractvalue { i32, i1 } %11, 0
  %13 = insertvalue { i32, i1 } %11, i1 true, 1
  %14 = atomicrmw fadd ptr %p, float %x release, align 4
  %15 = insertelement <2 x i32> poison, i32 %12, i64 0
  %16 = shufflevector <2 x i32> %15, <2 x i32> undef, <2 x i32> <i32 2, i32 poison>
  %17 = shufflevector <vscale x 2 x i8> %s, <vscale x 2 x i8> poison, <vscale x 2 x i32> zeroinitializer
  %18 = tail call i32 (ptr, float, ...) @g(ptr nonnull %p, float %x, i8 signext 1) #2 [ "deopt"(i32 %0) ]
  %19 = call i32 asm sideeffect "nop", "=r,*m"(ptr elementtype(i32) %p)
  %20 = va_arg ptr %p, i32
  %21 = call i32 @llvm.smax.i32(i32 %19, i32 %20)
  switch i32 %21, label %loop [
    i32 1, label %done
  ]
loop:
  %i = phi i32 [ 0, %start ], [ %next, %loop ]
  %next = freeze i32 %i
  br i1 %7, label %loop, label %done
done:
  callbr void asm "", "!i"()
          to label %end [label %end]
end:
  ret <2 x i32> %16
}
declare i32 @llvm.smax.i32(i32, i32)
attributes #0 = { nounwind memory(read, argmem: readwrite) alignstack=8 uwtable(sync) vscale_range(1,4) }
attributes #1 = { allockind("free") }
attributes #2 = { cold }
!0 = !{i32 0, i32 9}
; -----
; UNCHANGED
; Exceptions and funclets.
declare i32 @throws()
define i32 @itanium() personality ptr @throws {
  %1 = invoke i32 @throws()
          to label %fine unwind label %pad
fine:
  ret i32 %1
pad:
  %2 = landingpad { ptr, i32 }
          cleanup
          catch ptr null
          filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %2
}
define void @windows() personality ptr @throws {
  %1 = invoke i32 @throws()
          to label %done unwind label %dispatch
dispatch:
  %2 = catchswitch within none [label %handler] unwind label %clean
handler:
  %3 = catchpad within %2 [ptr null, i32 64]
  catchret from %3 to label %done
clean:
  %4 = cleanuppad within none []
  cleanupret from %4 unwind to caller
done:
  unreachable
}
; -----
; UNCHANGED
; Debug info.
define void @f(i32 %x) !dbg !0 {
    #dbg_value(i32 %later, !1, !DIExpression(DW_OP_plus_uconst, 1), !2)
    #dbg_value(!DIArgList(i32 %x, i32 1), !1, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !2)
  %later = add i32 %x, 1, !dbg !2
  ret void
}
!llvm.dbg.cu = !{!3}
!llvm.module.flags = !{!4}
!0 = distinct !DISubprogram(name: "f", scope: !5, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !3)
!1 = !DILocalVariable(name: "x", arg: 1, scope: !0)
!2 = !DILocation(line: 1, column: 2, scope: !0)
!3 = distinct !DICompileUnit(language: DW_LANG_C11, file: !5, isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug)
!4 = !{i32 2, !"Debug Info Version", i32 3}
!5 = !DIFile(filename: "a.c", directory: "/")
; -----
; An empty name takes the next number.
; CHECK: @1 = global i8 1
; CHECK: @pointer = global ptr @1
@5 = global i8 0
@"" = global i8 1
@pointer = global ptr @6
