fn main() {
    let mut limbs: [u64; 8] = std::array::from_fn(|i| u64::MAX / (i as u64 + 3));
    for _ in 0..1_000_000 {
        let columns = wide_product::multiply(&limbs, &limbs);
        limbs = std::array::from_fn(|i| ((columns[i] ^ columns[14 - i / 2 * 2]) >> 32) as u64 | 1);
    }
    println!("{:x}", limbs[0] ^ limbs[7]);
}
