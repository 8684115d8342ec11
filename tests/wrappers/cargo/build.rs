fn main() {
    println!("cargo::rustc-env=GREETING=built");
}
