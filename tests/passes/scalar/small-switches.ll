; passes: simplifycfg
; CHECK-NOT: switch
; CHECK: select
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(i32 %k, i32 %a, i32 %b) {
entry:
  switch i32 %k, label %join [ i32 3, label %three i32 9, label %nine ]
three:
  %x = add i32 %a, %b
  br label %join
nine:
  br label %join
join:
  %r = phi i32 [ %a, %entry ], [ %x, %three ], [ %b, %nine ]
  ret i32 %r
}
; -----
; CHECK: switch
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(i32 %k, i32 %a, i32 %b) {
entry:
  switch i32 %k, label %join [ i32 3, label %three i32 9, label %nine ]
three:
  %x = udiv i32 %a, %b
  br label %join
nine:
  br label %join
join:
  %r = phi i32 [ %a, %entry ], [ %x, %three ], [ %b, %nine ]
  ret i32 %r
}
