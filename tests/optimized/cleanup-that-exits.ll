; The search for a handler passes through `guarded`, although its cleanup never resumes.
declare void @throw_int(i32)
declare void @exit(i32) noreturn nounwind
declare i32 @__gxx_personality_v0(...)

define internal void @guarded() noinline personality ptr @__gxx_personality_v0 {
  invoke void @throw_int(i32 1) to label %done unwind label %cleanup
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  call void @exit(i32 0)
  unreachable
done:
  ret void
}

define i32 @main() personality ptr @__gxx_personality_v0 {
  invoke void @guarded() to label %done unwind label %handler
handler:
  %exception = landingpad { ptr, i32 } catch ptr null
  br label %done
done:
  ret i32 1
}
