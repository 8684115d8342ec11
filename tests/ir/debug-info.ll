; Debug nodes with their rarer fields, and attributes whose encoding in bitcode differs by version.
; CHECK: #dbg_value(!DIArgList(i32 %x, i32 5),
; CHECK: #dbg_label(
; CHECK: thisAdjustment: -117
@g = global i32 0, !dbg !0
@h = global ptr getelementptr inbounds nuw inrange(-8, 16) (i8, ptr @g, i64 4), code_model "large", sanitize_memtag
@w = global x86_fp80 0xK4000C90FDAA22168C235
@sp = global <4 x i32> splat (i32 7)
define void @f(i32 range(i32 1, 5) %x, ptr captures(address, ret: address, provenance) initializes((0, 4), (8, 12)) %p, i128 range(i128 1, -5) %q) #0 !dbg !20 {
    #dbg_value(i32 %x, !24, !DIExpression(DW_OP_plus_uconst, 3), !25)
    #dbg_value(!DIArgList(i32 %x, i32 5), !24, !DIExpression(), !25)
    #dbg_declare(ptr %p, !24, !DIExpression(), !25)
    #dbg_declare_value(ptr %p, !24, !DIExpression(), !25)
    #dbg_label(!26, !25)
  %a = alloca i8, align 4, addrspace(5)
  call void @llvm.foo(metadata i32 %x, metadata !"s", metadata !4)
  ret void, !dbg !25
}
declare void @llvm.foo(metadata, metadata, metadata)
declare void @a0() #1
declare void @a1() #2
declare void @a2(ptr dead_on_return)
declare void @a3() #3
declare void @a4() #4
declare void @a5(i8 noext)
declare void @a6() #5
declare void @a7() #6
declare void @a8() #7
attributes #0 = { memory(argmem: read, errnomem: write) }
attributes #1 = { nocreateundeforpoison }
attributes #2 = { sanitize_alloc_token }
attributes #3 = { sanitize_type }
attributes #4 = { nodivergencesource }
attributes #5 = { coro_elide_safe }
attributes #6 = { sanitize_realtime_blocking }
attributes #7 = { sanitize_realtime }
!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!7}
!n = !{!5, !8, !9, !10, !11, !12, !13, !14, !15, !1, !16, !17, !18, !19, !21, !22, !6, !23}
!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "n", linkageName: "l", scope: !2, file: !3, line: 118, type: !5, isLocal: false, isDefinition: true, declaration: !6, templateParams: !4, align: 119, annotations: !4)
!2 = distinct !DICompileUnit(language: DW_LANG_C11, file: !3, producer: "p", isOptimized: true, flags: "f", runtimeVersion: 77, splitDebugFilename: "s", emissionKind: LineTablesOnly, enums: !4, retainedTypes: !4, globals: !4, imports: !4, macros: !4, dwoId: 78, splitDebugInlining: false, debugInfoForProfiling: true, nameTableKind: None, rangesBaseAddress: true, sysroot: "sy", sdk: "sd")
!3 = !DIFile(filename: "a", directory: "b", checksumkind: CSK_MD5, checksum: "00000000000000000000000000000000", source: "x")
!4 = !{}
!5 = !DIBasicType(name: "n", size: 101, align: 102, dataSize: 99, encoding: DW_ATE_signed, num_extra_inhabitants: 103, flags: DIFlagBigEndian)
!6 = !DIDerivedType(tag: DW_TAG_member, name: "n", baseType: null, flags: DIFlagStaticMember)
!7 = !{i32 2, !"Debug Info Version", i32 3}
!8 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "n", scope: !5, file: !3, line: 104, baseType: !5, size: 105, align: 106, offset: 107, flags: DIFlagPublic, extraData: i32 1, dwarfAddressSpace: 108, annotations: !4)
!9 = !DICompositeType(tag: DW_TAG_array_type, name: "n", scope: !5, file: !3, line: 104, baseType: !5, size: 105, align: 106, offset: 107, num_extra_inhabitants: 109, flags: DIFlagPublic, elements: !4, runtimeLang: DW_LANG_C11, vtableHolder: !5, templateParams: !4, identifier: "id", dataLocation: !DIExpression(), rank: 3, annotations: !4, specification: !8, enumKind: DW_APPLE_ENUM_KIND_Open, bitStride: i32 4)
!10 = !DISubrange(count: 110, lowerBound: 111, stride: 112)
!11 = !DIEnumerator(name: "n", value: -113)
!12 = !DISubroutineType(flags: DIFlagPublic, cc: DW_CC_nocall, types: !4)
!13 = !DINamespace(name: "n", scope: !5, exportSymbols: true)
!14 = !DITemplateTypeParameter(name: "n", type: !5, defaulted: true)
!15 = !DITemplateValueParameter(name: "n", type: !5, defaulted: true, value: i32 1)
!16 = !DIImportedEntity(tag: DW_TAG_imported_module, name: "n", scope: !2, entity: !13, file: !3, line: 120, elements: !4)
!17 = !DIMacro(type: DW_MACINFO_define, line: 121, name: "n", value: "l")
!18 = !DIMacroFile(line: 122, file: !3, nodes: !4)
!19 = !DILexicalBlock(scope: !20, file: !3, line: 123, column: 124)
!20 = distinct !DISubprogram(name: "n", linkageName: "l", scope: !3, file: !3, line: 114, type: !12, scopeLine: 115, containingType: !5, virtualIndex: 116, thisAdjustment: -117, flags: DIFlagPublic, spFlags: DISPFlagDefinition, unit: !2, templateParams: !4, retainedNodes: !4, thrownTypes: !4, annotations: !4, targetFuncName: "t", keyInstructions: true)
!21 = !DILexicalBlockFile(scope: !20, file: !3, discriminator: 125)
!22 = distinct !DILocation(line: 129, column: 130, scope: !20, isImplicitCode: true, atomGroup: 131, atomRank: 2)
!23 = distinct !DIAssignID()
!24 = !DILocalVariable(name: "n", arg: 126, scope: !20, file: !3, line: 127, type: !5, flags: DIFlagArtificial, align: 128, annotations: !4)
!25 = !DILocation(line: 129, column: 130, scope: !20, isImplicitCode: true, atomGroup: 131, atomRank: 2)
!26 = !DILabel(scope: !20, name: "n", file: !3, line: 132, column: 133, isArtificial: true, coroSuspendIdx: 134)
