#[test]
fn adds() {
    assert_eq!(sums::sum(&[1, 2, 3]), 6);
}
