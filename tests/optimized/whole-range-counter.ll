; The first test would stay for all 256 values, which is no count of 0. The second leaves after 41 rounds.
define i32 @rounds(i8 %first, i8 %last, i8 %limit) noinline {
entry:
  br label %loop
loop:
  %i = phi i8 [ %first, %entry ], [ %next, %body ]
  %count = phi i32 [ 0, %entry ], [ %more, %body ]
  %is_within = icmp ule i8 %i, %limit
  br i1 %is_within, label %body, label %failed
body:
  %more = add i32 %count, 1
  %next = add nuw i8 %i, 1
  %stays = icmp ne i8 %i, %last
  br i1 %stays, label %loop, label %done
done:
  ret i32 %more
failed:
  ret i32 -1
}

define i32 @main() {
  %count = call i32 @rounds(i8 0, i8 40, i8 255)
  %error = sub i32 %count, 41
  ret i32 %error
}
