fn main() {
    println!("cargo:rustc-link-arg-cdylib=-Wl,-soname,libspivot.so.1");
    // The process's panic hook and thread-local destructors point into the library, so it must outlive a dlclose.
    println!("cargo:rustc-link-arg-cdylib=-Wl,-z,nodelete");
    println!("cargo:rerun-if-changed=build.rs");
}
