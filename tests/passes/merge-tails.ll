; passes: merge-tails
; Two of three arms end alike, and only one of them promises not to wrap.
; CHECK: phi i32 [ %a, %left ], [ %b, %right ]
; CHECK: call i32 @g
; CHECK-NOT: nsw
; CHECK-NOT: call i32 @g
declare i32 @g(i32)
declare void @other()
define void @f(i32 %c, i32 %a, i32 %b, ptr %p) optsize {
entry:
  switch i32 %c, label %none [ i32 1, label %left
                               i32 2, label %right ]
left:
  %x = call i32 @g(i32 %a)
  %x1 = add nsw i32 %x, 1
  store i32 %x1, ptr %p
  br label %join
right:
  %y = call i32 @g(i32 %b)
  %y1 = add i32 %y, 1
  store i32 %y1, ptr %p
  br label %join
none:
  call void @other()
  br label %join
join:
  ret void
}
; -----
; passes: merge-tails
; The last rows differ in which result they take.
; CHECK: call i32 @g(i32 %a)
; CHECK: call i32 @g(i32 %b)
declare i32 @g(i32)
declare void @other()
define void @f(i32 %c, i32 %a, i32 %b, ptr %p) optsize {
entry:
  switch i32 %c, label %none [ i32 1, label %left
                               i32 2, label %right ]
left:
  %x = call i32 @g(i32 %a)
  %x1 = add nsw i32 %x, 1
  store i32 %x1, ptr %p
  br label %join
right:
  %y = call i32 @g(i32 %b)
  %y1 = add i32 %b, %y
  store i32 %y1, ptr %p
  br label %join
none:
  call void @other()
  br label %join
join:
  ret void
}
