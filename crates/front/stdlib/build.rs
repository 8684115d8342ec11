//! Writes the index of the library.

fn main() {
    let index = r#"static DECLARATIONS: &[(&str, &str)] = &[("any", "static inline uniform bool any(bool v) { return __any(v & __mask); }")];
static HEADERS: &[(&str, &str)] = &[];"#;
    std::fs::write(std::env::var("OUT_DIR").unwrap() + "/index.rs", index).unwrap();
}
