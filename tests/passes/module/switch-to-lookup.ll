; passes: switch-to-lookup
; CHECK: [5 x i32] [i32 10, i32 25, i32 0, i32 30, i32 40]
; CHECK: @dense(
; CHECK-NOT: switch i32
; CHECK: @sparse(
; CHECK: switch i32
; CHECK: @computed(
; CHECK: switch i32
; CHECK: @forbidden(
; CHECK: switch i32
define i32 @dense(i32 %x) {
entry:
  switch i32 %x, label %join [ i32 -1, label %a i32 0, label %b i32 2, label %c i32 3, label %d ]
a:
  br label %join
b:
  br label %join
c:
  br label %join
d:
  br label %join
join:
  %result = phi i32 [ 0, %entry ], [ 10, %a ], [ 25, %b ], [ 30, %c ], [ 40, %d ]
  ret i32 %result
}
define i32 @sparse(i32 %x) {
entry:
  switch i32 %x, label %join [ i32 0, label %a i32 1, label %b i32 2, label %c i32 900, label %d ]
a:
  br label %join
b:
  br label %join
c:
  br label %join
d:
  br label %join
join:
  %result = phi i32 [ 0, %entry ], [ 10, %a ], [ 25, %b ], [ 30, %c ], [ 40, %d ]
  ret i32 %result
}
define i32 @computed(i32 %x) {
entry:
  switch i32 %x, label %join [ i32 0, label %a i32 1, label %b i32 2, label %c i32 3, label %d ]
a:
  br label %join
b:
  br label %join
c:
  br label %join
d:
  br label %join
join:
  %result = phi i32 [ 0, %entry ], [ 10, %a ], [ 25, %b ], [ 30, %c ], [ %x, %d ]
  ret i32 %result
}
define i32 @forbidden(i32 %x) "no-jump-tables"="true" {
entry:
  switch i32 %x, label %join [ i32 0, label %a i32 1, label %b i32 2, label %c i32 3, label %d ]
a:
  br label %join
b:
  br label %join
c:
  br label %join
d:
  br label %join
join:
  %result = phi i32 [ 0, %entry ], [ 10, %a ], [ 25, %b ], [ 30, %c ], [ 40, %d ]
  ret i32 %result
}
