/// ```
/// assert_eq!(sums::sum(&[1, 2]), 3);
/// ```
pub fn sum(values: &[u32]) -> u32 {
    values.iter().sum()
}

pub fn nth(values: &[u32], index: usize) -> u32 {
    values[index]
}

#[no_mangle]
pub extern "C" fn triangle(count: u32) -> u32 {
    sum(&(0..count).collect::<Vec<_>>())
}
