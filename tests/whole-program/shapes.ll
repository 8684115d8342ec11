; Three classes. Their slots are: one implementation, constants, a unique true, one constant, and a real virtual call.
@triangle.vtable = constant [5 x ptr] [ptr @version, ptr @three, ptr @no, ptr @minus, ptr @square.of], !type !0, !type !1
@square.vtable = constant [5 x ptr] [ptr @version, ptr @four, ptr @yes, ptr @negated, ptr @power.of], !type !0, !type !1
@circle.vtable = internal constant { ptr, [5 x ptr] } { ptr null, [5 x ptr] [ptr @version, ptr @none, ptr @no, ptr @minus, ptr @thrice] }, !type !2

@triangle = global { ptr, i32 } { ptr @triangle.vtable, i32 3 }
@square = global { ptr, i32 } { ptr @square.vtable, i32 4 }
@circle = global { ptr, i32 } { ptr getelementptr (i8, ptr @circle.vtable, i64 8), i32 4 }

define i32 @version(ptr %this) { ret i32 7 }
define i32 @three(ptr %this) { ret i32 3 }
define i32 @four(ptr %this) { ret i32 4 }
define i32 @none(ptr %this) { ret i32 0 }
define i1 @no(ptr %this) { ret i1 false }
define i1 @yes(ptr %this) { ret i1 true }
define i32 @minus(ptr %this, i32 %x) { ret i32 -5 }

define i32 @negated(ptr %this, i32 %x) {
  %r = sub i32 0, %x
  ret i32 %r
}

define internal i32 @size(ptr %this) {
  %field = getelementptr i8, ptr %this, i64 8
  %size = load i32, ptr %field
  ret i32 %size
}

define linkonce_odr i32 @square.of(ptr %this) {
  %size = call i32 @size(ptr %this)
  %r = mul i32 %size, %size
  ret i32 %r
}

define linkonce_odr i32 @power.of(ptr %this) {
  %size = call i32 @size(ptr %this)
  %r = mul i32 %size, %size
  ret i32 %r
}

define i32 @thrice(ptr %this) {
  %area = call i32 @power.of(ptr %this)
  %r = mul i32 %area, 3
  ret i32 %r
}

!0 = !{i64 0, !"Shape"}
!1 = !{i64 0, !"Polygon"}
!2 = !{i64 8, !"Shape"}
