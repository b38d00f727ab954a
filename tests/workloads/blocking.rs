// blocking.rs: Rust's mutex does not name its holder.
use std::sync::{Arc, Mutex};
use std::thread;

#[inline(never)]
fn balance_books(total: &mut u64) {
    for step in 0..200_000_000u64 {
        unsafe { std::ptr::write_volatile(total, total.wrapping_mul(31) ^ step) };
    }
}

#[inline(never)]
fn deposit(ledger: &Mutex<u64>) {
    *ledger.lock().unwrap() += 1;
}

fn main() {
    let ledger = Arc::new(Mutex::new(0));
    let shared = Arc::clone(&ledger);
    let mut total = ledger.lock().unwrap();
    let clerk = thread::spawn(move || deposit(&shared));
    balance_books(&mut total);
    drop(total);
    clerk.join().unwrap();
}
