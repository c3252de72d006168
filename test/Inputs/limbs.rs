//! Checks a product and a sum of limbs against the same on bytes.
use std::hint::black_box;

#[inline(never)]
fn multiply(a: &[u64; 4], b: &[u64; 4]) -> [u64; 8] {
    let mut product = [0; 8];
    for j in 0..4 {
        let mut high = 0;
        for i in 0..4 {
            let wide = a[i] as u128 * b[j] as u128 + product[i + j] as u128 + high;
            (product[i + j], high) = (wide as u64, wide >> 64);
        }
        product[j + 4] = high as u64;
    }
    product
}

#[inline(never)]
fn add(sum: &mut [u64], other: &[u64]) {
    let mut carry = false;
    for (limb, term) in sum.iter_mut().zip(other) {
        let (part, first) = limb.overflowing_add(*term);
        let (whole, second) = part.overflowing_add(carry as u64);
        (*limb, carry) = (whole, first | second);
    }
}

fn bytes(limbs: &[u64]) -> Vec<u64> {
    limbs.iter().flat_map(|limb| limb.to_le_bytes()).map(u64::from).collect()
}

fn main() {
    for choice in 0..3usize.pow(8) {
        let limb = |place: usize| [0, 1, u64::MAX][choice / 3usize.pow(place as u32) % 3];
        let (a, b) = ([0, 1, 2, 3].map(limb), [4, 5, 6, 7].map(limb));
        let mut actual = multiply(black_box(&a), black_box(&b));
        add(black_box(&mut actual), black_box(&[a, b].concat()));

        let (x, y, mut carry) = (bytes(&a), bytes(&b), 0);
        let mut expected = bytes(&[a, b].concat());
        for (place, digit) in expected.iter_mut().enumerate() {
            let terms = (0..32).filter(|&i| i <= place && place - i < 32);
            carry += *digit + terms.map(|i| x[i] * y[place - i]).sum::<u64>();
            (*digit, carry) = (carry % 256, carry / 256);
        }
        assert_eq!(bytes(&actual), expected);
    }
}
