; passes: inline
; The call on the way to an error stays, although its own block goes on.
; CHECK: fail:
; CHECK-NEXT: call i32 @long
; CHECK: fine:
; CHECK-NOT: call
declare void @abort() noreturn
define i32 @long(i32 %v0) {
  %v1 = mul i32 %v0, %v0
  %v2 = mul i32 %v1, %v1
  %v3 = mul i32 %v2, %v2
  %v4 = mul i32 %v3, %v3
  %v5 = mul i32 %v4, %v4
  %v6 = mul i32 %v5, %v5
  %v7 = mul i32 %v6, %v6
  %v8 = mul i32 %v7, %v7
  %v9 = mul i32 %v8, %v8
  %v10 = mul i32 %v9, %v9
  %v11 = mul i32 %v10, %v10
  %v12 = mul i32 %v11, %v11
  %v13 = mul i32 %v12, %v12
  %v14 = mul i32 %v13, %v13
  %v15 = mul i32 %v14, %v14
  %v16 = mul i32 %v15, %v15
  %v17 = mul i32 %v16, %v16
  %v18 = mul i32 %v17, %v17
  %v19 = mul i32 %v18, %v18
  %v20 = mul i32 %v19, %v19
  %v21 = mul i32 %v20, %v20
  %v22 = mul i32 %v21, %v21
  %v23 = mul i32 %v22, %v22
  %v24 = mul i32 %v23, %v23
  ret i32 %v24
}
define i32 @f(i32 %x, i1 %is_bad) {
  br i1 %is_bad, label %fail, label %fine
fail:
  %code = call i32 @long(i32 %x)
  br label %stop
stop:
  call void @abort()
  unreachable
fine:
  %y = call i32 @long(i32 %x)
  ret i32 %y
}
; -----
; passes: inline
; A call in a loop has a larger budget, but not if the callee spends its time in loops of its own.
; CHECK: call i32 @two_loops
define i32 @two_loops(i32 %x) {
entry:
  br label %a
a:
  %a0 = phi i32 [ %x, %entry ], [ %a28, %a ]
  %a1 = mul i32 %a0, %a0
  %a2 = mul i32 %a1, %a1
  %a3 = mul i32 %a2, %a2
  %a4 = mul i32 %a3, %a3
  %a5 = mul i32 %a4, %a4
  %a6 = mul i32 %a5, %a5
  %a7 = mul i32 %a6, %a6
  %a8 = mul i32 %a7, %a7
  %a9 = mul i32 %a8, %a8
  %a10 = mul i32 %a9, %a9
  %a11 = mul i32 %a10, %a10
  %a12 = mul i32 %a11, %a11
  %a13 = mul i32 %a12, %a12
  %a14 = mul i32 %a13, %a13
  %a15 = mul i32 %a14, %a14
  %a16 = mul i32 %a15, %a15
  %a17 = mul i32 %a16, %a16
  %a18 = mul i32 %a17, %a17
  %a19 = mul i32 %a18, %a18
  %a20 = mul i32 %a19, %a19
  %a21 = mul i32 %a20, %a20
  %a22 = mul i32 %a21, %a21
  %a23 = mul i32 %a22, %a22
  %a24 = mul i32 %a23, %a23
  %a25 = mul i32 %a24, %a24
  %a26 = mul i32 %a25, %a25
  %a27 = mul i32 %a26, %a26
  %a28 = mul i32 %a27, %a27
  %a_again = icmp ult i32 %a28, %x
  br i1 %a_again, label %a, label %b
b:
  %b0 = phi i32 [ %x, %a ], [ %b28, %b ]
  %b1 = mul i32 %b0, %b0
  %b2 = mul i32 %b1, %b1
  %b3 = mul i32 %b2, %b2
  %b4 = mul i32 %b3, %b3
  %b5 = mul i32 %b4, %b4
  %b6 = mul i32 %b5, %b5
  %b7 = mul i32 %b6, %b6
  %b8 = mul i32 %b7, %b7
  %b9 = mul i32 %b8, %b8
  %b10 = mul i32 %b9, %b9
  %b11 = mul i32 %b10, %b10
  %b12 = mul i32 %b11, %b11
  %b13 = mul i32 %b12, %b12
  %b14 = mul i32 %b13, %b13
  %b15 = mul i32 %b14, %b14
  %b16 = mul i32 %b15, %b15
  %b17 = mul i32 %b16, %b16
  %b18 = mul i32 %b17, %b17
  %b19 = mul i32 %b18, %b18
  %b20 = mul i32 %b19, %b19
  %b21 = mul i32 %b20, %b20
  %b22 = mul i32 %b21, %b21
  %b23 = mul i32 %b22, %b22
  %b24 = mul i32 %b23, %b23
  %b25 = mul i32 %b24, %b24
  %b26 = mul i32 %b25, %b25
  %b27 = mul i32 %b26, %b26
  %b28 = mul i32 %b27, %b27
  %b_again = icmp ult i32 %b28, %x
  br i1 %b_again, label %b, label %done
done:
  ret i32 %b28
}
define void @caller(i32 %start) {
entry:
  br label %loop
loop:
  %x = phi i32 [ %start, %entry ], [ %y, %loop ]
  %y = call i32 @two_loops(i32 %x)
  %more = icmp ult i32 %y, %start
  br i1 %more, label %loop, label %done
done:
  ret void
}
; -----
; passes: inline
; A long callee is inlined in nested loops, but not in one.
; CHECK: define void @caller
; CHECK: call i32 @long
; CHECK-NOT: call i32 @long
define i32 @long(i32 %v0) {
  %v1 = mul i32 %v0, %v0
  %v2 = mul i32 %v1, %v1
  %v3 = mul i32 %v2, %v2
  %v4 = mul i32 %v3, %v3
  %v5 = mul i32 %v4, %v4
  %v6 = mul i32 %v5, %v5
  %v7 = mul i32 %v6, %v6
  %v8 = mul i32 %v7, %v7
  %v9 = mul i32 %v8, %v8
  %v10 = mul i32 %v9, %v9
  %v11 = mul i32 %v10, %v10
  %v12 = mul i32 %v11, %v11
  %v13 = mul i32 %v12, %v12
  %v14 = mul i32 %v13, %v13
  %v15 = mul i32 %v14, %v14
  %v16 = mul i32 %v15, %v15
  %v17 = mul i32 %v16, %v16
  %v18 = mul i32 %v17, %v17
  %v19 = mul i32 %v18, %v18
  %v20 = mul i32 %v19, %v19
  %v21 = mul i32 %v20, %v20
  %v22 = mul i32 %v21, %v21
  %v23 = mul i32 %v22, %v22
  %v24 = mul i32 %v23, %v23
  %v25 = mul i32 %v24, %v24
  %v26 = mul i32 %v25, %v25
  %v27 = mul i32 %v26, %v26
  %v28 = mul i32 %v27, %v27
  %v29 = mul i32 %v28, %v28
  %v30 = mul i32 %v29, %v29
  %v31 = mul i32 %v30, %v30
  %v32 = mul i32 %v31, %v31
  %v33 = mul i32 %v32, %v32
  %v34 = mul i32 %v33, %v33
  %v35 = mul i32 %v34, %v34
  %v36 = mul i32 %v35, %v35
  %v37 = mul i32 %v36, %v36
  %v38 = mul i32 %v37, %v37
  %v39 = mul i32 %v38, %v38
  %v40 = mul i32 %v39, %v39
  %v41 = mul i32 %v40, %v40
  %v42 = mul i32 %v41, %v41
  %v43 = mul i32 %v42, %v42
  %v44 = mul i32 %v43, %v43
  %v45 = mul i32 %v44, %v44
  %v46 = mul i32 %v45, %v45
  %v47 = mul i32 %v46, %v46
  %v48 = mul i32 %v47, %v47
  %v49 = mul i32 %v48, %v48
  %v50 = mul i32 %v49, %v49
  %v51 = mul i32 %v50, %v50
  %v52 = mul i32 %v51, %v51
  %v53 = mul i32 %v52, %v52
  %v54 = mul i32 %v53, %v53
  %v55 = mul i32 %v54, %v54
  %v56 = mul i32 %v55, %v55
  %v57 = mul i32 %v56, %v56
  %v58 = mul i32 %v57, %v57
  %v59 = mul i32 %v58, %v58
  %v60 = mul i32 %v59, %v59
  %v61 = mul i32 %v60, %v60
  %v62 = mul i32 %v61, %v61
  %v63 = mul i32 %v62, %v62
  %v64 = mul i32 %v63, %v63
  %v65 = mul i32 %v64, %v64
  %v66 = mul i32 %v65, %v65
  %v67 = mul i32 %v66, %v66
  %v68 = mul i32 %v67, %v67
  %v69 = mul i32 %v68, %v68
  %v70 = mul i32 %v69, %v69
  %v71 = mul i32 %v70, %v70
  %v72 = mul i32 %v71, %v71
  %v73 = mul i32 %v72, %v72
  %v74 = mul i32 %v73, %v73
  %v75 = mul i32 %v74, %v74
  %v76 = mul i32 %v75, %v75
  %v77 = mul i32 %v76, %v76
  %v78 = mul i32 %v77, %v77
  %v79 = mul i32 %v78, %v78
  %v80 = mul i32 %v79, %v79
  %v81 = mul i32 %v80, %v80
  %v82 = mul i32 %v81, %v81
  %v83 = mul i32 %v82, %v82
  %v84 = mul i32 %v83, %v83
  %v85 = mul i32 %v84, %v84
  %v86 = mul i32 %v85, %v85
  %v87 = mul i32 %v86, %v86
  %v88 = mul i32 %v87, %v87
  %v89 = mul i32 %v88, %v88
  %v90 = mul i32 %v89, %v89
  %v91 = mul i32 %v90, %v90
  %v92 = mul i32 %v91, %v91
  %v93 = mul i32 %v92, %v92
  %v94 = mul i32 %v93, %v93
  %v95 = mul i32 %v94, %v94
  %v96 = mul i32 %v95, %v95
  %v97 = mul i32 %v96, %v96
  %v98 = mul i32 %v97, %v97
  %v99 = mul i32 %v98, %v98
  %v100 = mul i32 %v99, %v99
  %v101 = mul i32 %v100, %v100
  %v102 = mul i32 %v101, %v101
  %v103 = mul i32 %v102, %v102
  %v104 = mul i32 %v103, %v103
  %v105 = mul i32 %v104, %v104
  %v106 = mul i32 %v105, %v105
  %v107 = mul i32 %v106, %v106
  %v108 = mul i32 %v107, %v107
  %v109 = mul i32 %v108, %v108
  %v110 = mul i32 %v109, %v109
  %v111 = mul i32 %v110, %v110
  %v112 = mul i32 %v111, %v111
  %v113 = mul i32 %v112, %v112
  %v114 = mul i32 %v113, %v113
  %v115 = mul i32 %v114, %v114
  %v116 = mul i32 %v115, %v115
  %v117 = mul i32 %v116, %v116
  %v118 = mul i32 %v117, %v117
  %v119 = mul i32 %v118, %v118
  %v120 = mul i32 %v119, %v119
  %v121 = mul i32 %v120, %v120
  %v122 = mul i32 %v121, %v121
  %v123 = mul i32 %v122, %v122
  %v124 = mul i32 %v123, %v123
  %v125 = mul i32 %v124, %v124
  %v126 = mul i32 %v125, %v125
  %v127 = mul i32 %v126, %v126
  %v128 = mul i32 %v127, %v127
  %v129 = mul i32 %v128, %v128
  %v130 = mul i32 %v129, %v129
  ret i32 %v130
}
define void @caller(i32 %start) {
entry:
  br label %outer
outer:
  %x = phi i32 [ %start, %entry ], [ %z, %latch ]
  %y = call i32 @long(i32 %x)
  br label %inner
inner:
  %w = phi i32 [ %y, %outer ], [ %z, %inner ]
  %z = call i32 @long(i32 %w)
  %again = icmp ult i32 %z, %y
  br i1 %again, label %inner, label %latch
latch:
  %more = icmp ult i32 %z, %start
  br i1 %more, label %outer, label %done
done:
  ret void
}
