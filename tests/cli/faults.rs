//! A full disk, a read-only file or a kill costs nobody a file.

use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use crate::{Folder, Outcome};

/// With the first, a write past the limit fails as on a full disk. With the second, it kills the process on the spot.
const FULL_DISK: &str = "trap '' XFSZ";
const KILL: &str = "ulimit -c 0";

impl Folder {
    /// Runs portent where no file may grow past this many blocks of 512 bytes.
    fn cramped(&self, fault: &str, blocks: u32, arguments: &str) -> Outcome {
        let mut shell = Command::new("sh");
        shell.current_dir(self.path("")).arg("-c").arg(format!("{fault}; ulimit -f {blocks}; exec \"$0\" {arguments}"));
        let output = shell.arg(env!("CARGO_BIN_EXE_portent")).output().unwrap();
        assert_eq!(output.status.signal().is_some(), fault == KILL, "{output:?}");
        Outcome::from(output)
    }

    /// Tuning changes both scripts, of which only the first fits in a block.
    fn to_tune() -> Self {
        let event = |id: &str| format!("{{ id = \"{id}\"  mtth = {{ months = 1 }} }}\n");
        let goal =
            |id: &str| format!("[[goal]]\nchance = 'any(hasFired(\"{id}\"))'\nbetween = [0.3, 0.7]\ntune = ['{id}']\n");
        Self::with(&[
            ("a.events", &event("a")),
            ("b.events", &(event("b") + &"// Notes.\n".repeat(500))),
            ("scenario.toml", &format!("mods = ['.']\nend = 1837\n{}{}", goal("a"), goal("b"))),
        ])
    }

    fn scripts(&self) -> [String; 2] {
        ["a.events", "b.events"].map(|name| self.read(name))
    }

    fn protect(&self, name: &str) {
        let mut permissions = self.path(name).metadata().unwrap().permissions();
        permissions.set_readonly(true);
        std::fs::set_permissions(self.path(name), permissions).unwrap();
    }
}

#[test]
fn a_result_that_is_cut_short_leaves_the_old_one() {
    for arguments in ["--format json --out old/result", "--html old/result", "--shard 1/2 --out old/result"] {
        let folder = Folder::riot();
        folder.write("old/result", "old");
        folder.cramped(FULL_DISK, 1, &format!("odds . {arguments}")).is_refusal(&["[unwritable]", "old/result"]);
        assert_eq!(folder.path("old").read_dir().unwrap().count(), 1);
        folder.cramped(KILL, 1, &format!("odds . {arguments}"));
        assert_eq!(folder.read("old/result"), "old");
    }
}

#[test]
fn a_full_disk_behind_standard_output_is_a_failure() {
    Folder::riot().cramped(FULL_DISK, 0, "odds . >result").is_refusal(&["[unwritable]"]);
}

#[test]
fn a_read_only_result_is_kept() {
    let folder = Folder::riot();
    folder.write("result", "old");
    folder.protect("result");
    folder.portent("odds . --out result").is_refusal(&["result", "read-only"]);
    assert_eq!(folder.read("result"), "old");
}

#[test]
fn tuning_changes_every_script_or_none() {
    let folder = Folder::to_tune();
    let before = folder.scripts();
    folder.cramped(FULL_DISK, 1, "tune . --write").is_refusal(&["[unwritable]", "b.events"]);
    folder.cramped(KILL, 1, "tune . --write");
    folder.protect("b.events");
    folder.portent("tune . --write").is_refusal(&["b.events", "read-only"]);
    assert_eq!(folder.scripts(), before);

    let unhindered = Folder::to_tune();
    unhindered.portent("tune . --write").text();
    assert!(unhindered.scripts().iter().zip(&before).all(|(now, then)| now != then));
}

#[test]
fn init_goes_on_from_where_it_was_stopped() {
    let whole = Folder::with(&[]);
    whole.portent("init .").text();
    let names = ["events/harvest.events", "localization/en.toml", "mod.toml", "scenario.toml"];
    for written in 0..names.len() {
        let folder = Folder::with(&[]);
        names[..written].iter().for_each(|name| folder.write(name, whole.read(name)));
        folder.cramped(FULL_DISK, 0, "init .").is_refusal(&["[unwritable]", names[written]]);
        folder.cramped(KILL, 0, "init .");
        folder.portent("init .").text();
        assert_eq!(names.map(|name| folder.read(name)), names.map(|name| whole.read(name)));
    }
}
