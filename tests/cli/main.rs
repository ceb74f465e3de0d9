//! The program as a user meets it: arguments and files in, text and an exit status out.

mod actions;
mod baseline;
mod entities;
#[cfg(unix)]
mod faults;
mod files;
mod flags;
mod hints;
mod init;
mod journals;
mod limits;
mod output;
mod overwriting;
#[path = "../support/page.rs"]
mod page;
mod paths;
mod play;
mod refusals;
mod resuming;
mod schemas;
mod slips;
mod spelling;
#[path = "../support/mod.rs"]
mod support;
mod workbench;

use std::process::Output;

use serde_json::Value;
use support::Folder;

/// Both nations riot on the first day, and always choose the second option.
const RIOT: &str = r#"{
    id = "riot"
    eventRepetitionLimit = 1
    mtth = { months = 0 }
    options = [
        { id = "talk"  text = "Talk"  weight = 0 }
        { id = "fight"  text = "Fight"  effect = { gold -= 1 }  secretEffect = { addModifier("grudge") } }
    ]
}"#;

const TWO_NATIONS: &str = r#"start = 1900
end = 1902
variables = { gold = 10, ruler = "king", atWar = false, allies = [] }
world = { tension = 0 }
nations = { North = { gold = 20 }, South = {} }
"#;

struct Outcome {
    status: Option<i32>,
    out: String,
    err: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), out, err }
    }
}

impl Outcome {
    #[track_caller]
    fn text(self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.err);
        self.out
    }

    /// Exit status 1, with every one of these words in the message.
    #[track_caller]
    fn is_refusal(&self, words: &[&str]) {
        assert_eq!(self.status, Some(1), "expected {words:?}: {}", self.err);
        for word in words {
            assert!(self.err.contains(word), "no `{word}` in:\n{}", self.err);
        }
    }
}

impl Folder {
    fn riot() -> Self {
        Self::of(RIOT, TWO_NATIONS)
    }

    fn portent(&self, arguments: &str) -> Outcome {
        self.command(arguments).output().unwrap().into()
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.portent(&format!("{arguments} --format json")).text()).unwrap()
    }
}

/// One field of each member of a list.
fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|member| member[field].clone()).collect()
}
