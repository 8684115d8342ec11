fn main() {
    println!("benchmark of {}", sums::sum(&[4, 5]));
}
