// Three calls on consecutive lines. Each reports the CPU time that it took.
extern "C" {
    fn clock() -> i64;
}

fn seconds() -> f64 {
    unsafe { clock() as f64 / 1e6 }
}

#[inline(never)]
fn work(wanted: f64) -> f64 {
    let start = seconds();
    let mut value = 1u64;
    while seconds() - start < wanted {
        for _ in 0..200_000 {
            value = unsafe { std::ptr::read_volatile(&value) }.wrapping_mul(3);
        }
    }
    seconds() - start
}

#[inline(never)]
fn three() {
    let a = work(0.10); // first
    let b = work(0.06); // second
    let c = work(0.04); // third
    println!("first {}\nsecond {}\nthird {}", a, b, c);
}

fn main() {
    three();
}
