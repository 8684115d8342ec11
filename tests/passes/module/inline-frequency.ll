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
