use crate::support::Folder;
use crate::{assert_says, portent};

/// Also opened in a browser, by tests/browser.
const HOSTILE: &str = include_str!("../browser/hostile.events");

#[test]
fn a_mods_text_stays_text_in_every_page_and_sheet() {
    let folder = Folder::with(&[("main.events", HOSTILE)]);
    let tune = "tune . --event plain --chance 0.5";
    for command in ["odds . -n 50", "diff . -n 50 --set plain.months=9", tune] {
        assert!(portent(&folder, &format!("{command} --html page.html")).status.success());
        let page = folder.read("page.html");
        assert_eq!(
            [page.matches("<script").count(), page.matches("</script").count(), page.matches("<img").count()],
            [2, 2, 0]
        );
        assert!(!page.replace("http://www.w3.org/2000/svg", "").contains("://"));
    }
    for command in ["odds . -n 50", "run .", "why . plain -n 50", "diff . -n 50", tune] {
        let sheet = portent(&folder, &format!("{command} --format csv")).stdout;
        let cells: Vec<String> = csv::Reader::from_reader(&sheet[..])
            .records()
            .flat_map(|row| row.unwrap().iter().map(String::from).collect::<Vec<_>>())
            .collect();
        assert!(cells.len() > 10 && cells.iter().all(|cell| !cell.starts_with(['=', '@', '+'])), "{command}");
    }
    assert_says(&String::from_utf8(portent(&folder, "odds . -n 50 --format csv").stdout).unwrap(), &["'=1+1"]);
}
