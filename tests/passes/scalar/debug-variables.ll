; passes: sroa
; CHECK: #dbg_value(i32 %b, !1, !DIExpression(DW_OP_LLVM_fragment, 32, 32)
; CHECK: #dbg_value(i32 %a, !1, !DIExpression(DW_OP_LLVM_fragment, 0, 32)
define i32 @f(i32 %a, i32 %b) !dbg !3 {
  %pair = alloca { i32, i32 }
    #dbg_declare(ptr %pair, !5, !DIExpression(), !7)
  store i32 %a, ptr %pair
  %second = getelementptr i8, ptr %pair, i64 4
  store i32 %b, ptr %second
  %first = load i32, ptr %pair
  ret i32 %first
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{null})
!5 = !DILocalVariable(name: "v", scope: !3, type: !6)
!6 = !DIBasicType(name: "wide", size: 64, encoding: DW_ATE_signed)
!7 = !DILocation(line: 1, scope: !3)
; -----
; passes: adce
; CHECK: (i64 %a, i64 %b), !1, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_constu, 3, DW_OP_mul, DW_OP_LLVM_arg, 1, DW_OP_minus, DW_OP_stack_value
define void @f(i64 %a, i64 %b) !dbg !3 {
  %triple = mul i64 %a, 3
  %v = sub i64 %triple, %b
    #dbg_value(i64 %v, !5, !DIExpression(), !7)
  ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{null})
!5 = !DILocalVariable(name: "v", scope: !3, type: !6)
!6 = !DIBasicType(name: "wide", size: 64, encoding: DW_ATE_signed)
!7 = !DILocation(line: 1, scope: !3)
; -----
; passes: loop-rotate
; CHECK: phi i64
; CHECK-NEXT: #dbg_value(i64 %
declare void @use(i64)
define void @f(i64 %n) !dbg !3 {
entry:
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
    #dbg_value(i64 %i, !5, !DIExpression(), !7)
  %more = icmp slt i64 %i, %n
  br i1 %more, label %body, label %done
body:
  call void @use(i64 %i)
  %next = add i64 %i, 1
  br label %head
done:
  ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{null})
!5 = !DILocalVariable(name: "v", scope: !3, type: !6)
!6 = !DIBasicType(name: "wide", size: 64, encoding: DW_ATE_signed)
!7 = !DILocation(line: 1, scope: !3)
; -----
; passes: strip-debug
; CHECK-NOT: dbg
define void @f(i64 %a) !dbg !3 {
    #dbg_value(i64 %a, !5, !DIExpression(), !7)
  ret void, !dbg !7
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{null})
!5 = !DILocalVariable(name: "v", scope: !3, type: !6)
!6 = !DIBasicType(name: "wide", size: 64, encoding: DW_ATE_signed)
!7 = !DILocation(line: 1, scope: !3)
; -----
; An invoke that becomes a call still gives its variable.
; passes: simplifycfg
; CHECK: #dbg_value(i64 %
declare i64 @get() nounwind
declare i32 @personality(...)
define i64 @f() personality ptr @personality !dbg !3 {
  %v = invoke i64 @get() to label %done unwind label %pad, !dbg !7
done:
    #dbg_value(i64 %v, !5, !DIExpression(), !7)
  ret i64 %v
pad:
  %caught = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %caught
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{null})
!5 = !DILocalVariable(name: "v", scope: !3, type: !6)
!6 = !DIBasicType(name: "wide", size: 64, encoding: DW_ATE_signed)
!7 = !DILocation(line: 1, scope: !3)
; -----
; A rewritten instruction stays after the records that stood before it.
; passes: instcombine
; CHECK: #dbg_value(i64 %a
; CHECK-NEXT: shl
define i64 @f(i64 %a) !dbg !3 {
    #dbg_value(i64 %a, !5, !DIExpression(), !7)
  %product = mul i64 %a, 8, !dbg !7
  ret i64 %product
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{null})
!5 = !DILocalVariable(name: "v", scope: !3, type: !6)
!6 = !DIBasicType(name: "wide", size: 64, encoding: DW_ATE_signed)
!7 = !DILocation(line: 1, scope: !3)
; -----
; An inlined copy of a variable that has no value anywhere needs no records.
; passes: inline,simplifycfg
; CHECK: define void @caller
; CHECK-NOT: poison
; CHECK: #dbg_value(i64 %a
; CHECK-NOT: poison
; CHECK: ret void
declare void @use()
define internal void @f(i64 %v) !dbg !3 {
    #dbg_value(i64 %v, !5, !DIExpression(), !7)
  call void @use(), !dbg !7
  ret void
}
define void @caller(i64 %a) !dbg !8 {
  call void @f(i64 poison), !dbg !9
  call void @f(i64 %a), !dbg !9
  ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{null})
!5 = !DILocalVariable(name: "v", scope: !3, type: !6)
!6 = !DIBasicType(name: "wide", size: 64, encoding: DW_ATE_signed)
!7 = !DILocation(line: 1, scope: !3)
!8 = distinct !DISubprogram(name: "caller", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!9 = !DILocation(line: 2, scope: !8)
