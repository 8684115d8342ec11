; passes: default<O2>
; The second entry of CRC-32's table is 0x77073096.
; CHECK: [256 x i32] [i32 0, i32 1996959894,
; CHECK: load i32
; CHECK-NOT: select
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(i32 %start) {
entry:
  br label %loop
loop:
  %crc = phi i32 [ %start, %entry ], [ %new, %loop ]
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  %bit = and i32 %crc, 1
  %is_set = icmp ne i32 %bit, 0
  %added = select i1 %is_set, i32 -306674912, i32 0
  %moved = lshr i32 %crc, 1
  %new = xor i32 %moved, %added
  %next = add i32 %round, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %loop, label %done
done:
  ret i32 %new
}
; -----
; passes: loop-crc
; The bit that is tested is not the one that leaves, so more than a byte decides.
; CHECK-NOT: extractelement
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(i32 %start) {
entry:
  br label %loop
loop:
  %crc = phi i32 [ %start, %entry ], [ %new, %loop ]
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  %bit = and i32 %crc, 2
  %is_set = icmp ne i32 %bit, 0
  %added = select i1 %is_set, i32 -306674912, i32 0
  %moved = lshr i32 %crc, 1
  %new = xor i32 %moved, %added
  %next = add i32 %round, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %loop, label %done
done:
  ret i32 %new
}
