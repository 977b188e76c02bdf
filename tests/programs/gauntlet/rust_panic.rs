/*
 * Rust panics unwind through traced frames.
 *
 * stdout: caught=5 sum=20
 * calls: rust_panic::risky=10 rust_panic::layer=10 rust_panic::after=10
 * edges: rust_panic::layer>rust_panic::risky rust_panic::main>rust_panic::after
 * unwound: rust_panic::risky=5 rust_panic::layer=5
 */

#[inline(never)]
fn risky(number: u32) -> u32 {
    if number % 2 == 1 {
        panic!("odd");
    }
    number
}

#[inline(never)]
fn layer(number: u32) -> u32 {
    let _needs_dropping = vec![number];
    risky(number)
}

#[inline(never)]
fn after() {}

fn main() {
    std::panic::set_hook(Box::new(|_| {}));
    let (mut caught, mut sum) = (0, 0);
    for number in 0..10 {
        match std::panic::catch_unwind(|| layer(number)) {
            Ok(value) => sum += value,
            Err(_) => caught += 1,
        }
        after();
    }
    println!("caught={caught} sum={sum}");
}
