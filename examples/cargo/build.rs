//! Builds the shaders of the `shaderbuild.toml` beside Cargo.toml, whenever one has changed.
//! With `[exports.rust]` there, the crate can `include!("../build/shaders/shaders.rs");`.

use std::{env, fs, process::Command};

fn main() {
    let stamp = format!("{}/shaders.stamp", env::var("OUT_DIR").unwrap());
    let status = Command::new("shaderbuild")
        .args(["build", "--stamp", &stamp])
        .status()
        .expect("cannot run shaderbuild");
    assert!(status.success(), "a shader did not build");

    // The depfile has one indented line for each file and folder that the build depends on.
    let depfile = fs::read_to_string(stamp + ".d").unwrap();
    for line in depfile.lines().filter_map(|line| line.strip_prefix("  ")) {
        let path = line.trim_end_matches(" \\").replace('\\', "").replace("$$", "$");
        // These links lead to outputs. Cargo would run this again for being older than they are.
        if !path.contains("/.shaderbuild/sentinels/") {
            println!("cargo:rerun-if-changed={path}");
        }
    }
}
