; The division is in code for the default rounding mode, and must stay ahead of the change of that mode.
declare void @round_upward(i1 zeroext)
declare void @expect(i32, i32)
declare i32 @opaque(i32)

define internal double @third(i32 %n) alwaysinline {
  %x = sitofp i32 %n to double
  %third = fdiv double %x, 3.0
  ret double %third
}

define i32 @main() strictfp {
  %one = call i32 @opaque(i32 1) strictfp
  %third = call double @third(i32 %one) strictfp
  call void @round_upward(i1 zeroext true) strictfp
  %is_one = icmp eq i32 %one, 1
  br i1 %is_one, label %check, label %done
check:
  %bits = bitcast double %third to i64
  %low = trunc i64 %bits to i32
  call void @expect(i32 %low, i32 u0x55555555) strictfp
  br label %done
done:
  ret i32 0
}
