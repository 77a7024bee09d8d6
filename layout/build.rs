//! Both servers' build script. On Linux it has the linker lay out a release build so that less of
//! it becomes resident.
//!
//! The system maps an executable in blocks, so code that is spread out costs several times its size.
//! The scripts beside this file put what common calls run side by side. They only order functions:
//! an outdated one costs memory and nothing else. `cargo xtask layout` writes them.

use std::{env::var, process::Command};

fn main() {
    let setting = |name| var(name).unwrap_or_default();
    let script = format!(
        "{}/../../layout/{}.ld",
        setting("CARGO_MANIFEST_DIR"),
        setting("CARGO_PKG_NAME")
    );
    println!("cargo::rerun-if-changed={script}");

    // The default linkers take such a script. Some others, such as mold, refuse it.
    let is_plain_build = setting("RUSTC_LINKER").is_empty()
        && setting("CARGO_ENCODED_RUSTFLAGS").is_empty()
        && setting("HOST") == setting("TARGET");
    if setting("PROFILE") != "release"
        || !setting("TARGET").ends_with("-linux-gnu")
        || !is_plain_build
    {
        return;
    }
    println!("cargo::rustc-link-arg-bins=-T{script}");
    // Unpacked, the PDF and HTML libraries' relocations are over a megabyte that every start reads.
    if glibc_minor_version() >= Some(36) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

fn glibc_minor_version() -> Option<u32> {
    let answer = Command::new("getconf").arg("GNU_LIBC_VERSION").output();
    let version = String::from_utf8(answer.ok()?.stdout).ok()?;
    version.trim().strip_prefix("glibc 2.")?.parse().ok()
}
