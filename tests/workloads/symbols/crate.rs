// crate.rs: a generic Rust function with an inlined method and an intrinsic.
use std::arch::asm;
use std::arch::x86_64::{_mm_loadu_ps, _mm_sqrt_ps, _mm_storeu_ps};

mod shapes {
    pub struct Grid;

    impl Grid {
        #[inline(always)]
        pub fn step(&self) {
            unsafe { super::asm!("cmp eax, 0x7a7a0001") };
        }
    }
}

#[inline(never)]
fn host(values: &mut [f32]) {
    shapes::Grid.step();
    let at = values.as_mut_ptr();
    unsafe { _mm_storeu_ps(at, _mm_sqrt_ps(_mm_loadu_ps(at))) };
}

fn main() {
    let mut values = vec![2.0; 4 * std::env::args().count()];
    host(&mut values);
    println!("{}", values[1]);
}
