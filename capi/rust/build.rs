//! Links `libperfhist.a`: that of `PERFHIST_PREFIX`, or else one that is built from the checkout.
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{exit, Command};
use std::{env, fs};

type Result<T> = std::result::Result<T, String>;

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    // Documentation and lints link nothing.
    if setting("DOCS_RS").is_some() {
        return;
    }
    let prefix = setting("PERFHIST_PREFIX").map_or_else(build, |prefix| Ok(prefix.into()));
    if let Err(message) = prefix.and_then(|prefix| link(&prefix)) {
        eprintln!("perfhist: {message}");
        exit(1);
    }
}

/// A variable of the environment, unless it is empty.
fn setting(name: &str) -> Option<OsString> {
    println!("cargo:rerun-if-env-changed={name}");
    env::var_os(name).filter(|value| !value.is_empty())
}

fn watch(path: &Path) {
    println!("cargo:rerun-if-changed={}", path.display());
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Builds the archive, and returns CMake's build folder.
fn build() -> Result<PathBuf> {
    const OR_PREFIX: &str = "Or set PERFHIST_PREFIX to an installed perfhist.";
    let from_cargo = |name| env::var_os(name).expect(name);
    let package = PathBuf::from(from_cargo("CARGO_MANIFEST_DIR"));
    let root = package.ancestors().nth(2).filter(|root| root.join("include/perfhist/perfhist.h").exists());
    let root = root.ok_or(format!("Use the crate from its place in perfhist's checkout. {OR_PREFIX}"))?;
    if from_cargo("TARGET") != from_cargo("HOST") && setting("CMAKE_TOOLCHAIN_FILE").is_none() {
        return Err(format!("To build for another target, set CMAKE_TOOLCHAIN_FILE. {OR_PREFIX}"));
    }
    // The crate itself is left out, as its folder may hold cargo's output.
    let sources = ["CMakeLists.txt", "cmake", "include", "lib"].map(|name| root.join(name));
    children(&root.join("capi")).filter(|path| *path != package).chain(sources).for_each(|path| watch(&path));

    let folder = Path::new(&from_cargo("OUT_DIR")).join("build");
    let mut configure = Command::new("cmake");
    configure.arg("-S").arg(root).arg("-B").arg(&folder).arg("-DCMAKE_BUILD_TYPE=Release");
    configure.args(["-DPERFHIST_COMMAND=OFF", "-DBUILD_TESTING=OFF", "-DPERFHIST_WERROR=OFF"]);
    if env::var_os("CMAKE_GENERATOR").is_none() && Command::new("ninja").arg("--version").output().is_ok() {
        configure.env("CMAKE_GENERATOR", "Ninja");
    }
    let mut compile = Command::new("cmake");
    compile.arg("--build").arg(&folder).args(["--target", "perfhist_static", "--parallel"]);
    compile.arg(from_cargo("NUM_JOBS"));
    for mut step in [configure, compile] {
        if !matches!(step.status(), Ok(status) if status.success()) {
            let setup = root.join("cmake/setup.sh");
            return Err(format!(
                "CMake could not build the library. {} installs or names what it needs. {OR_PREFIX}",
                setup.display()
            ));
        }
    }
    Ok(folder)
}

/// The archive's folder and its pkg-config file, in an installation or in CMake's build folder.
fn locate(prefix: &Path) -> Result<(PathBuf, PathBuf)> {
    // A build script does not run in the folder that cargo was started in.
    if prefix.is_relative() {
        return Err(format!("PERFHIST_PREFIX must be an absolute path, not {}", prefix.display()));
    }
    let multiarch = format!("lib/{}-linux-gnu", env::var("CARGO_CFG_TARGET_ARCH").unwrap_or_default());
    ["lib", "lib64", &multiarch]
        .map(|name| (prefix.join(name), prefix.join(name).join("pkgconfig/perfhist.pc")))
        .into_iter()
        .chain([(prefix.join("capi"), prefix.join("perfhist.pc"))])
        .find(|(folder, pc)| folder.join("libperfhist.a").exists() && pc.exists())
        .ok_or(format!("{} has no lib/libperfhist.a with a lib/pkgconfig/perfhist.pc", prefix.display()))
}

fn link(prefix: &Path) -> Result<()> {
    let (folder, pc) = locate(prefix)?;
    // What this script has built is newer than its start, and cargo would take that for a change.
    if !prefix.starts_with(env::var_os("OUT_DIR").unwrap_or_default()) {
        watch(&folder.join("libperfhist.a"));
        watch(&pc);
    }
    println!("cargo:rustc-link-search=native={}", folder.display());
    println!("cargo:rustc-link-lib=static=perfhist");
    // The file is read here, so that a host needs no pkg-config.
    let text = fs::read_to_string(&pc).map_err(|error| format!("{}: {error}", pc.display()))?;
    let flags = text.lines().find_map(|line| line.strip_prefix("Libs.private:")).unwrap_or_default();
    for flag in flags.split_whitespace() {
        if let Some(folder) = flag.strip_prefix("-L") {
            println!("cargo:rustc-link-search=native={folder}");
        } else if let Some(name) = flag.strip_prefix("-l") {
            println!("cargo:rustc-link-lib={name}");
        } else if !flag.starts_with('-') {
            return Err(format!("{}: Libs.private must give {flag} by -L and -l", pc.display()));
        }
        // Other flags would not reach a dependent crate. rustc itself drops unused libraries and hides symbols.
    }
    Ok(())
}
