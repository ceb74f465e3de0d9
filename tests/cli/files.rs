//! Files as editors save them, and mods as people lay them out.

use serde_json::json;

use crate::{Folder, RIOT, TWO_NATIONS, column};

const MOD: [(&str, &str); 4] = [
    ("scenario.toml", "mods = ['.']\nstart = 1900\nend = 1905\n[nations.\"Württemberg\"]\n"),
    ("mod.toml", "[variables]\nwine = 3\n"),
    ("events/a.events", "// Süß\n{ id = \"e\"  title = L__\"T\"\nmtth = { months = 6 }  immediate = { wine += 1 } }\n"),
    ("localization/en.toml", "T = \"Spätlese\"\n"),
];

fn clean_result() -> serde_json::Value {
    let campaign = Folder::with(&MOD).json("run .");
    assert_eq!(campaign["firings"][0]["title"], "Spätlese");
    campaign
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    }
    let ways_to_save: [fn(&str) -> Vec<u8>; 4] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| utf16(text, u16::to_le_bytes),
        |text| utf16(text, u16::to_be_bytes),
    ];
    for save in ways_to_save {
        let folder = Folder::with(&[]);
        MOD.iter().for_each(|(name, text)| folder.write(name, save(text)));
        assert_eq!(folder.json("run ."), clean_result());
    }
}

#[test]
fn a_legacy_encoding_is_refused_at_the_first_bad_letter() {
    let folder = Folder::with(&MOD);
    folder.write("localization/en.toml", b"T = \"Sp\xe4tlese\"");
    folder.portent("run .").is_refusal(&["[encoding]", "en.toml:1:8", "UTF-8"]);
}

#[test]
fn the_case_of_names_changes_nothing() {
    let names = ["Scenario.TOML", "MOD.toml", "Events/Deep/A.EVENTS", "Localisation/EN.toml"];
    let files: Vec<_> = names.into_iter().zip(MOD.map(|file| file.1)).collect();
    assert_eq!(Folder::with(&files).json("run ."), clean_result());
}

#[test]
fn the_spelling_of_a_date_changes_nothing() {
    for date in ["'1900'", "'1900-01'", "'1900-1-1'", "'1900.1.1'", "'1900/01/01'", "1900-01-20", "1900-01-01T12:00:00"]
    {
        let folder = Folder::with(&MOD);
        folder.write("scenario.toml", MOD[0].1.replace("1900", date));
        assert_eq!(folder.json("run ."), clean_result(), "{date}");
    }
}

#[test]
fn a_later_mod_replaces_an_event() {
    let folder = Folder::with(&[
        ("base/riot.events", RIOT),
        ("patches/calm.events", "{ id = \"riot\"  title = \"Calm\"  mtth = { months = 0 } }"),
        ("scenario.toml", &format!("mods = ['base', 'patches\\calm.events']\n{TWO_NATIONS}")),
    ]);
    assert_eq!(column(&folder.json("odds . -n 1")["events"], "title"), json!(["Calm"]));
}

#[test]
fn a_path_is_followed_as_windows_would() {
    for path in [r#""My Mods\new""#, r"'My Mods\new\'", "'my mods/NEW'", r#""My Mods\\new""#] {
        let folder = Folder::with(&[("scenario.toml", &MOD[0].1.replace("'.'", path))]);
        MOD[1..].iter().for_each(|(name, text)| folder.write(&format!("My Mods/new/{name}"), text));
        assert_eq!(folder.json("run ."), clean_result(), "{path}");
    }
}

#[test]
fn a_name_can_be_in_any_alphabet() {
    for name in ["größe", "e\u{301}te\u{301}", "казна", "国库", "राज्य", "ข้าว"] {
        let scenario = format!("start = 1900\nend = 1901\nvariables.'{name}' = 0\n[nations.'{name}']");
        let folder = Folder::of(&format!("monthly {{ {name}\u{a0}+= 1\u{3000}}}"), &scenario);
        assert_eq!(folder.json("run .")["nations"][name]["variables"][name], 12.0, "{name}");
    }
}

#[test]
fn shards_merge_whatever_line_ends_and_encoding_each_machine_has() {
    let (unix, windows) = (Folder::riot(), Folder::riot());
    windows.write("main.events", RIOT.replace('\n', "\r\n"));
    let redirected = format!("\u{feff}{}", windows.portent("odds . --shard 2/2").text().replace('\n', "\r\n"));
    unix.write("2.json", redirected.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    unix.portent("odds . --shard 1/2 --out 1.json").text();
    assert_eq!(unix.json("merge 1.json 2.json"), unix.json("odds ."));
    unix.portent("odds . --shard 1/20 --out 1.json").text();
    unix.portent("merge 1.json").is_refusal(&["11/20 and 9 others"]);
}
