use portent::editor::format;
use portent::report::{Format, Report};
use proptest::prelude::*;
use rand::prelude::{IndexedRandom, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::generate::generate;
use crate::support::{Folder, seeded};

/// The script with random spacing and line breaks, and the comments that were strewn through it.
fn dishevelled(script: &str, seed: u64) -> (String, Vec<String>) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let (noise, line_end) = (*[0.0, 0.03, 0.4].choose(&mut rng).unwrap(), *["\n", "\r\n"].choose(&mut rng).unwrap());
    let (mut text, mut comments) = (String::new(), Vec::new());
    // No generated string has a space or a bracket in it.
    let spread = "{}[](),".chars().fold(script.to_owned(), |text, sign| text.replace(sign, &format!(" {sign} ")));
    for word in spread.replace("world.", "world . ").replace("-abs", "- abs").split_whitespace() {
        let could_join = |side: Option<char>| side.is_some_and(|sign| "{}[](),".contains(sign));
        if !could_join(text.chars().last()) && !could_join(word.chars().next()) {
            text += " ";
        }
        while rng.random_bool(noise) {
            let number = comments.len();
            let comment =
                [format!("// {number} }} \" /* é"), format!("/* {number} {{ */"), format!("/*{number}\n // */")];
            match comment.get(rng.random_range(0..8)) {
                Some(comment) => {
                    text += &format!(" {comment}{}", if comment.starts_with("//") { "\n" } else { "" });
                    comments.push(comment.replace('\n', line_end));
                }
                None => text += ["\n", "\n", "\n\n\n", "\t  "].choose(&mut rng).unwrap(),
            }
        }
        text += word;
    }
    (text.replace('\n', line_end), comments)
}

/// Each campaign's whole record, or the error that stopped it.
fn logs(folder: &Folder) -> Vec<Result<Vec<u8>, String>> {
    let scenario = folder.load(&[]).unwrap();
    let log = |campaign: u64| {
        let mut json = Vec::new();
        let mut chronicle = scenario.run(campaign).map_err(|error| error.diagnostics[0].message.clone())?;
        chronicle.selection.secrets = true;
        chronicle.write(Format::Json, &mut json).unwrap();
        Ok(json)
    };
    (0..3).map(log).collect()
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn formatting_twice_changes_nothing_more(seed: u64) {
        let once = format(&dishevelled(&generate(seed).read("main.events"), seed).0).unwrap();
        prop_assert_eq!(format(&once).unwrap(), once);
    }

    #[test]
    fn every_comment_is_kept_between_the_same_words(seed: u64) {
        let (script, comments) = dishevelled(&generate(seed).read("main.events"), seed);
        let formatted = format(&script).unwrap();
        let mut rest = formatted.as_str();
        for comment in &comments {
            rest = rest.split_once(comment.as_str()).unwrap_or_else(|| panic!("{comment} is lost")).1;
            prop_assert!(!comment.starts_with("//") || rest.starts_with(['\r', '\n']));
        }
        prop_assert_eq!(formatted.replace(char::is_whitespace, ""), script.replace(char::is_whitespace, ""));
    }

    #[test]
    fn campaigns_play_as_before(seed: u64) {
        let folder = generate(seed);
        let before = logs(&folder);
        folder.write("main.events", format(&dishevelled(&folder.read("main.events"), seed).0).unwrap());
        prop_assert!(logs(&folder) == before);
    }
}

#[test]
fn each_rule_of_the_layout() {
    for (written, expected) in [
        ("", ""),
        ("\n\n// only this  \n\n", "// only this\n"),
        ("monthly{a=-b*( 1- -2 ) world . c+=max(1,-a)}", "monthly { a = -b * (1 - -2)  world.c += max(1, -a) }\n"),
        ("monthly{if(a)and not(b){}}", "monthly { if (a) and not (b) {} }\n"),
        ("monthly\nworld\n{\n\n\na=1 b=2\n\n\nc=3\n\n}", "monthly world {\n\ta = 1\n\tb = 2\n\n\tc = 3\n}\n"),
        ("{\nid=\"a\"} // one\n// two\n{id=\"b\"}", "{\n\tid = \"a\"\n} // one\n\n// two\n{ id = \"b\" }\n"),
        ("monthly{a=1+\n2 b=min(\n1\n,2\n)}", "monthly {\n\ta = 1 +\n\t\t2\n\tb = min(\n\t\t1, 2\n\t)\n}\n"),
        ("{eligibility={a and\nb}}", "{\n\teligibility = {\n\t\ta and\n\t\tb\n\t}\n}\n"),
        (
            "{options=[{text=\"a\"}\n,{text=\"b\"},]}",
            "{\n\toptions = [\n\t\t{ text = \"a\" },\n\t\t{ text = \"b\" },\n\t]\n}\n",
        ),
        ("monthly{if a{\nb=1}\nelse{b=2}}", "monthly {\n\tif a {\n\t\tb = 1\n\t} else { b = 2 }\n}\n"),
        ("monthly{if a{b=1}\nelse{b=2}}", "monthly {\n\tif a { b = 1 }\n\telse { b = 2 }\n}\n"),
        ("monthly{a=1\n// last\n}", "monthly {\n\ta = 1\n\t// last\n}\n"),
        ("{eligibility=year>1848-03}", "{ eligibility = year > 1848-03 }\n"),
        ("monthly{\r\na=1\r\nb=2\n}", "monthly {\r\n\ta = 1\r\n\tb = 2\r\n}\r\n"),
        ("const a.b=-1 const C=1+\n2 hook h", "const a.b = -1\nconst C = 1 +\n\t2\nhook h\n"),
        ("hook h ( a : text ){id=\"e\"}", "hook h(a: text)\n{ id = \"e\" }\n"),
        ("on\nyear\nfor\nruler\n{a [b]-=1}", "on year for ruler { a[b] -= 1 }\n"),
        ("{for=ruler takes=[a:text,b:nation]}", "{ for = ruler  takes = [a: text, b: nation] }\n"),
        ("function f(){let a=1 let b=a,-b}", "function f() { let a = 1  let b = a, -b }\n"),
        ("function f(){let a=1+\n2 a or\nb}", "function f() {\n\tlet a = 1 +\n\t\t2\n\ta or\n\tb\n}\n"),
        ("daily{a=if b{1}else if c{2}else{-3}d=1}", "daily { a = if b { 1 } else if c { 2 } else { -3 }  d = 1 }\n"),
        ("daily{a=if b{1}\nelse{2}}", "daily {\n\ta = if b { 1 }\n\t\telse { 2 }\n}\n"),
        ("{eligibility=if b{\nc}else{d}}", "{\n\teligibility = if b {\n\t\tc\n\t} else { d }\n}\n"),
        ("on h{oneOf a where(b)by-c{}with(a){}}", "on h { oneOf a where (b) by -c {}  with (a) {} }\n"),
        (
            "on h{draw{weight(1){a=1}\nweight b{}}}",
            "on h {\n\tdraw {\n\t\tweight (1) { a = 1 }\n\t\tweight b {}\n\t}\n}\n",
        ),
        ("on h{let a=create b{c=1}raise d e=1}", "on h { let a = create b { c = 1 }  raise d  e = 1 }\n"),
        ("monthly{let=with by=let-1 draw=create}", "monthly { let = with  by = let - 1  draw = create }\n"),
    ] {
        assert_eq!(format(written).unwrap(), expected, "{written}");
    }
}

#[test]
fn a_block_is_spread_once_it_passes_120_columns() {
    let event = |length: usize| format!("{{ id = \"{}\" }}\n", "a".repeat(length - "{ id = \"\" }".len()));
    assert_eq!(format(&event(120)).unwrap(), event(120));
    assert_eq!(format(&event(121)).unwrap().lines().count(), 3);
}

#[test]
fn the_deepest_script_is_formatted_on_a_small_stack() {
    let script = format!("monthly {{ a = {}1{} }}\n", "(".repeat(127), ")".repeat(127));
    let thread = std::thread::Builder::new().stack_size(128 << 10).spawn(move || format(&script).unwrap());
    assert_eq!(thread.unwrap().join().unwrap().lines().count(), 3);
}

#[test]
fn the_manual_shows_what_comes_out() {
    let manual = include_str!("../../docs/editors.md");
    let block = |name: &str| manual.split_once(&format!("events {name}/comet.events\n")).unwrap().1.split("```").next();
    assert_eq!(format(block("untidy").unwrap()).unwrap(), block("tidy").unwrap());
}
