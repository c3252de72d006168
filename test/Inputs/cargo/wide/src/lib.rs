#[inline(never)]
pub fn multiply(a: &[u64; 8], b: &[u64; 8]) -> [u128; 15] {
    let mut columns = [0u128; 15];
    macro_rules! add_rows {
        ($($i:expr),*) => {$(for j in 0..8 {
            columns[$i + j] = columns[$i + j].wrapping_add(a[$i] as u128 * b[j] as u128);
        })*}
    }
    add_rows!(0, 1, 2, 3, 4, 5, 6, 7);
    columns
}
