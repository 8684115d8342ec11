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
