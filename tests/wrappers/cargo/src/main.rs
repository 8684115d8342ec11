fn main() {
    let values: Vec<u32> = (0..40).collect();
    std::panic::set_hook(Box::new(|_| {}));
    let has_panicked = std::panic::catch_unwind(|| sums::nth(&values, 40)).is_err();
    println!("{} {} {} {has_panicked}", env!("GREETING"), shout::shout!(hello), sums::sum(&values));
}
