use crate::support::Folder;

fn commands(folder: &Folder) -> Vec<String> {
    let help = folder.portent("--help").1;
    let rows = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = rows.filter_map(|row| row.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !["", "help"].contains(name)).map(String::from).collect()
}

#[test]
fn every_command_has_examples_that_work_on_a_new_mod() {
    let commands = commands(&Folder::with(&[]));
    assert!(commands.len() >= 13, "{commands:?}");
    for command in commands {
        let folder = Folder::with(&[("expedition.exj", include_str!("../../scenarios/polar/expedition.exj"))]);
        if command != "init" {
            folder.portent("init myMod");
        }
        let help = folder.portent(&format!("{command} --help")).1;
        let lines = help.lines().skip_while(|line| !line.starts_with("Example"));
        // What follows a `|` is the shell's business.
        let examples: Vec<&str> = lines.filter_map(|line| line.strip_prefix("  portent ")?.split('|').next()).collect();
        assert!(examples.iter().any(|example| example.starts_with(&command)), "{help}");
        // It serves until it is stopped, as in its own tests.
        for example in examples.into_iter().filter(|_| command != "open") {
            match folder.portent(example) {
                // No editor is on the other end; `server` has the tests that play one.
                (status, text) if command == "lsp" => assert!(status == 1 && text.contains("error[lsp]"), "{text}"),
                (status, text) => assert_eq!(status, 0, "portent {example}\n{text}"),
            }
        }
    }
}

#[test]
fn each_shells_completions_name_every_command() {
    let folder = Folder::with(&[]);
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = folder.portent(&format!("completions {shell}")).1;
        commands(&folder).iter().for_each(|command| assert!(script.contains(command), "{shell} lacks {command}"));
    }
}

#[test]
fn powershell_takes_only_the_first_word_for_the_command() {
    assert!(Folder::with(&[]).portent("completions powershell").1.contains("$i -lt 2 -and"));
}
