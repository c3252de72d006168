//! Each workload repeats a crate's main job, and returns a checksum of the output.

use aes_soft::cipher::{BlockCipher, NewBlockCipher};
use rand_chacha::rand_core::{RngCore, SeedableRng};
use sha2::Digest;

type Buffer = [u8; 16384];

macro_rules! workload {
    ($symbol:ident, $step:expr) => {
        #[no_mangle]
        pub extern "C" fn $symbol(repeats: i64) -> u64 {
            let step: fn(&mut Buffer) = $step;
            let mut data: Buffer = std::array::from_fn(|i| (i % 251) as u8);
            for _ in 0..repeats {
                step(&mut data);
            }
            u64::from_le_bytes(data[..8].try_into().unwrap())
        }
    };
}

fn feed_back(digest: &[u8], data: &mut Buffer) {
    data[..digest.len()].copy_from_slice(digest);
}

workload!(sha256Workload, |data| feed_back(&sha2::Sha256::digest(&data), data));
workload!(sha512Workload, |data| feed_back(&sha2::Sha512::digest(&data), data));
workload!(sha3Workload, |data| feed_back(&sha3::Sha3_256::digest(&data), data));
workload!(blake3Workload, |data| feed_back(blake3::hash(data).as_bytes(), data));
workload!(blake2bpWorkload, |data| {
    feed_back(blake2b_simd::blake2bp::blake2bp(data).as_bytes(), data)
});
workload!(chachaWorkload, |data| {
    rand_chacha::ChaCha20Rng::from_seed(data[..32].try_into().unwrap()).fill_bytes(data)
});
workload!(aesWorkload, |data| {
    let cipher = aes_soft::Aes128::new_varkey(&data[..16]).unwrap();
    let mut blocks = Default::default();
    for _ in 0..32 {
        cipher.encrypt_blocks(&mut blocks);
    }
    feed_back(&blocks[0], data)
});
