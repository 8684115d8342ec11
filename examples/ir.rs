//! Reads a module of old IR, walks it, adds a function, optimizes it and prints it.

use lanewright::ir::{BinOp, Body, Builder, Type, Value};

const OLD_TEXT: &str = "
define internal i32 @square(i32 %x) {
  %slot = alloca i32
  store i32 %x, i32* %slot
  %y = load i32* %slot
  %product = mul i32 %y, %y
  ret i32 %product
}";

fn main() -> Result<(), lanewright::Error> {
    let mut module = lanewright::parse(OLD_TEXT)?;
    let cx = module.cx.clone();
    for (id, body) in module.bodies.iter() {
        println!("; @{} has {} instructions", cx.name_text(module.globals[id].name), body.all_insts().count());
    }

    let ty = cx.function_type(Type::I32, &[Type::I32], false);
    let square = module.address(module.find("square").expect("the text defines it"));
    let mut body = Body::new(&cx, &[Type::I32]);
    let entry = body.add_block();
    let mut builder = Builder::at_end(&cx, &mut body, entry);
    let squared = builder.call(ty, square.into(), &[Value::argument(0)]);
    let sum = builder.binary_int(BinOp::Add, squared.into(), 1);
    builder.ret(Some(sum));
    let id = module.declare_function("square_plus_one", ty);
    module.set_body(id, Some(body));

    lanewright::optimize(&mut module, "default<O2>")?;
    print!("{}", lanewright::print(&module));
    Ok(())
}
