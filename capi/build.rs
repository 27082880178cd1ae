fn main() {
    // The process's panic hook and thread-local destructors point into the library, so it must outlive a dlclose.
    let arguments: &[&str] = match std::env::var("CARGO_CFG_TARGET_OS").expect("cargo sets it").as_str() {
        "linux" => &["-Wl,-soname,libspivot.so.1", "-Wl,-z,nodelete"],
        "macos" => &["-Wl,-install_name,@rpath/libspivot.1.dylib"],
        _ => &[],
    };
    for argument in arguments {
        println!("cargo:rustc-link-arg-cdylib={argument}");
    }
    println!("cargo:rerun-if-changed=build.rs");
}
