use crate::support::Folder;

const UNTIDY: &str = "{id=\"é\"\nmtth={years=1}}";
const TIDY: &str = "{\n\tid = \"é\"\n\tmtth = { years = 1 }\n}\n";

#[test]
fn check_reports_and_changes_nothing_and_then_a_folder_is_formatted() {
    let files = [("m/events/a.events", UNTIDY), ("m/events/deep/B.EVENTS", UNTIDY), ("m/events/c.events", TIDY)];
    let folder = Folder::with(&files);
    folder.write("m/.backup/a.events", UNTIDY);
    let listing = "Would format m/events/a.events\nWould format m/events/deep/B.EVENTS\n";
    assert_eq!(folder.portent("fmt --check"), (1, format!("{listing}3 scripts: 2 to format, 1 already tidy.\n")));
    assert_eq!(folder.read("m/events/a.events"), UNTIDY);

    assert_eq!(folder.portent("fmt m m/events/a.events").0, 0);
    files.iter().for_each(|(name, _)| assert_eq!(folder.read(name), TIDY));
    assert_eq!(folder.read("m/.backup/a.events"), UNTIDY);
    assert_eq!(folder.portent("fmt m --check"), (0, "3 scripts: 3 already tidy.\n".into()));
}

#[test]
fn a_file_keeps_its_encoding_and_line_ends() {
    let savers: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for saved in savers {
        let folder = Folder::with(&[]);
        folder.write("a.events", saved(&format!("/* a\nb */\n{UNTIDY}")));
        assert_eq!(folder.portent("fmt a.events").0, 0);
        assert_eq!(std::fs::read(folder.path("a.events")).unwrap(), saved(&format!("/* a\nb */\n{TIDY}")));
        assert_eq!(folder.portent("fmt a.events --check").0, 0);
    }
}

#[test]
fn a_broken_or_read_only_script_is_left_alone_and_the_rest_are_formatted() {
    let broken = "{id=\"a\"\neligibility={x && y}}";
    let folder = Folder::with(&[("a.events", broken), ("b.events", UNTIDY), ("c.events", UNTIDY)]);
    let mut permissions = folder.path("b.events").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(folder.path("b.events"), permissions).unwrap();
    let (status, text) = folder.portent("fmt");
    assert_eq!(status, 1);
    for words in ["a.events:2:16", "read-only", "3 scripts: 1 formatted, 2 refused."] {
        assert!(text.contains(words), "{text}");
    }
    assert_eq!(["a.events", "b.events", "c.events"].map(|name| folder.read(name)), [broken, UNTIDY, TIDY]);
}

#[test]
fn what_is_not_a_script_is_refused() {
    let folder = Folder::with(&[("m/mod.toml", "")]);
    for (path, words) in [("m", "holds no scripts"), ("m/mod.toml", "is not a script"), ("n.events", "n.events")] {
        let (status, text) = folder.portent(&format!("fmt {path}"));
        assert!(status == 1 && text.contains(words), "{text}");
    }
}

#[test]
fn the_examples_and_a_new_mod_are_tidy() {
    let folder = Folder::of_examples();
    folder.portent("init new");
    let (status, text) = folder.portent("fmt --check");
    assert_eq!(status, 0, "{text}");
}
