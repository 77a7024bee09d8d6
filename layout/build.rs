//! Both servers' build script. It has the linker put the code that common calls run side by side.
//!
//! The system maps an executable in blocks, so code that is spread out costs several times its size
//! in resident memory. The scripts beside this file only order functions: an outdated one costs
//! memory and nothing else. `cargo xtask layout` writes them.

use std::env::var;

fn main() {
    let setting = |name| var(name).unwrap_or_default();
    let script = format!(
        "{}/../../layout/{}.ld",
        setting("CARGO_MANIFEST_DIR"),
        setting("CARGO_PKG_NAME")
    );
    println!("cargo::rerun-if-changed={script}");

    // The default linkers take such a script. Some others, such as mold, refuse it.
    let has_default_linker =
        setting("RUSTC_LINKER").is_empty() && setting("CARGO_ENCODED_RUSTFLAGS").is_empty();
    if setting("PROFILE") == "release"
        && setting("CARGO_CFG_TARGET_OS") == "linux"
        && has_default_linker
    {
        println!("cargo::rustc-link-arg-bins=-T{script}");
    }
}
