//! Lists the files of systems/, so that the library can embed them.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=systems");
    let mut entries = Vec::new();
    for entry in fs::read_dir("systems")? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if !name.starts_with('.') && (name.ends_with(".psys") || name.ends_with(".ron")) {
            let text = format!(
                r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/systems/", {name:?}))"#
            );
            entries.push(format!("Bundled {{ file: {name:?}, text: {text} }},"));
        }
    }
    entries.sort();
    let folder = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    fs::write(Path::new(&folder).join("bundled.rs"), format!("&[{}]", entries.concat()))
}
