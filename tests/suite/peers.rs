//! Crosses a case with other translators. A round trip hides a mistake that both directions share; another translator
//! on one side does not.

use std::path::{Path, PathBuf};

use spivot_testing::Failure;
use spivot_testing::tools::{self, run, tool};

use crate::case::{Case, spivot};

const PEERS: [&str; 2] = ["llvm-spirv", "llc"];

impl Case {
    /// A peer that `CROSS:` names must do its part. Any other is held to account only where its module is valid, and a
    /// runtime computes the expected words from it.
    pub fn cross(&self, ours: &Path) -> Result<(), Failure> {
        let named = self.variant.words("CROSS");
        if let Some(unknown) = named.iter().find(|peer| !PEERS.contains(peer)) {
            return Err(format!("cannot cross this case with `{unknown}`"));
        }
        if named.contains(&"llvm-spirv") {
            let bitcode = self.folder.join("peer-read.bc");
            run(tool("llvm-spirv-19").arg("-r").arg(ours).arg("-o").arg(&bitcode))?;
            self.execute(&self.write(&[&bitcode], "via-peer-reader.spv", &mut String::new())?)?;
        }
        if matches!(self.kind(), "spvasm" | "parts") {
            return Ok(());
        }
        for peer in PEERS {
            let is_named = named.contains(&peer);
            if !is_named && self.variant.execution()?.is_none() {
                continue;
            }
            let theirs = match self.written_by(peer) {
                Ok(theirs) if is_named || tools::validate(&theirs).is_ok() => theirs,
                Err(failure) if is_named => return Err(failure),
                _ => continue,
            };
            let outcome = self.read_and_execute(peer, &theirs);
            if outcome.is_err() && (is_named || self.execute(&theirs).is_ok()) {
                return outcome;
            }
        }
        Ok(())
    }

    fn written_by(&self, peer: &str) -> Result<PathBuf, Failure> {
        let theirs = self.folder.join(format!("by-{peer}.spv"));
        if peer == "llc" {
            let ir = if self.kind() == "ll" { self.file.clone() } else { self.folder.join("input.bc") };
            let flags = ["-O0", "-mtriple=spirv64", "-filetype=obj", "--disable-symbolication"];
            run(tool("llc-22").args(flags).arg(ir).arg("-o").arg(&theirs))?;
            return Ok(theirs);
        }
        let bitcode = self.folder.join("peer.bc");
        if self.kind() == "ll" {
            run(tool("llvm-as-19").arg(&self.file).arg("-o").arg(&bitcode))?;
        } else {
            self.compile("clang-19", "peer.bc")?;
        }
        let lists = self.variant.words("WRITE").into_iter().filter_map(|flag| flag.strip_prefix("--ext="));
        let flags = lists.map(|list| format!("--spirv-ext={list}"));
        run(tool("llvm-spirv-19")
            .args(flags)
            .arg(&bitcode)
            .arg("-o")
            .arg(&theirs)
            .env("LLVM_DISABLE_SYMBOLIZATION", "1"))?;
        Ok(theirs)
    }

    fn read_and_execute(&self, peer: &str, theirs: &Path) -> Result<(), Failure> {
        let [ir, again] = ["bc", "spv"].map(|extension| self.folder.join(format!("via-{peer}.{extension}")));
        run(spivot("read").args(["--llvm", "23"]).arg(theirs).arg("-o").arg(&ir))?;
        let extensions = self.variant.words("WRITE").into_iter().filter(|flag| flag.starts_with("--ext="));
        run(spivot("write").args(extensions).arg(&ir).arg("-o").arg(&again))?;
        tools::validate(&again)?;
        self.execute(&again)
    }
}
