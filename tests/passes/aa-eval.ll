; passes: aa-eval
; Fields of different elements are apart only where the offsets cannot wrap.
; WARNING: 1 no alias responses (16.6%)
; CHECK: @fields
define void @fields(ptr %p, ptr %q, i64 %i, i64 %j) {
  %x = getelementptr inbounds [3 x i32], ptr %p, i64 %i, i64 0
  %y = getelementptr inbounds [3 x i32], ptr %p, i64 %j, i64 1
  %u = getelementptr [3 x i32], ptr %q, i64 %i, i64 0
  %v = getelementptr [3 x i32], ptr %q, i64 %j, i64 1
  store i32 0, ptr %x
  store i32 0, ptr %y
  store i32 0, ptr %u
  store i32 0, ptr %v
  ret void
}
; -----
; Two pointers that step together stay apart.
; WARNING: 1 no alias responses (100.0%)
; CHECK: @in_step
define void @in_step(ptr %p, i1 %again) {
entry:
  %second = getelementptr i8, ptr %p, i64 4
  br label %loop
loop:
  %a = phi ptr [ %p, %entry ], [ %a.next, %loop ]
  %b = phi ptr [ %second, %entry ], [ %b.next, %loop ]
  store i32 0, ptr %a
  store i32 0, ptr %b
  %a.next = getelementptr i8, ptr %a, i64 4
  %b.next = getelementptr i8, ptr %b, i64 4
  br i1 %again, label %loop, label %done
done:
  ret void
}
; -----
; One catches up with the other.
; WARNING: 0 no alias responses
; CHECK: @catching_up
define void @catching_up(ptr %p, i1 %again) {
entry:
  %second = getelementptr i8, ptr %p, i64 8
  br label %loop
loop:
  %a = phi ptr [ %p, %entry ], [ %a.next, %loop ]
  %b = phi ptr [ %second, %entry ], [ %b.next, %loop ]
  store i32 0, ptr %a
  store i32 0, ptr %b
  %a.next = getelementptr i8, ptr %a, i64 8
  %b.next = getelementptr i8, ptr %b, i64 4
  br i1 %again, label %loop, label %done
done:
  ret void
}
