// The values of Rust. An optimised build takes the constant arguments out of `mix`.
#![allow(stable_features)]
#![feature(bench_black_box)]
use std::hint::black_box;

#[inline(never)]
fn mix(whole: i32, real: f64, truth: bool) -> i64 {
    whole as i64 + real as i64 + truth as i64
}

#[inline(never)]
fn measure(words: &str, extra: usize) -> usize {
    black_box(words).len() + extra
}

fn main() {
    black_box(mix(black_box(-9), 2.5, true));
    black_box(measure(black_box("héllo"), black_box(1)));
}
