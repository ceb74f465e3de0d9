//! What calls multiply is refused at a limit, and what is under the limits is played.

use crate::{final_value, play};

/// `first` defines number 0, and `next` each later one, with `N` for its number and `M` for the one before.
fn chain(first: &str, next: &str, length: usize, last: &str) -> String {
    let numbered = |text: &str, n: usize| text.replace('N', &n.to_string()).replace('M', &(n - 1).to_string());
    let links: String = (1..=length).map(|n| numbered(next, n) + "\n").collect();
    format!("{first}\n{links}{}", numbered(last, length))
}

#[track_caller]
fn is_refused(script: &str) {
    let (problems, _) = play(script);
    assert_eq!(problems.iter().map(|problem| problem.1.as_str()).collect::<Vec<_>>(), ["error: limit"]);
}

#[track_caller]
fn gives(script: &str, expected: f64) {
    let (problems, campaign) = play(script);
    assert_eq!((problems, final_value(&campaign, "A.a").as_f64()), (vec![], Some(expected)));
}

#[test]
fn calls_that_double() {
    let functions =
        |length| chain("function f0() { size }", "function fN() { fM() + fM() }", length, "on start { a = fN() }");
    gives(&functions(10), 1024.0);
    is_refused(&functions(60));
    let procedures =
        |length| chain("procedure p0() { a += 1 }", "procedure pN() { pM() pM() }", length, "on start { pN() }");
    gives(&procedures(10), 1024.0);
    is_refused(&procedures(60));
    is_refused(&chain(
        "hook h0 on h0 { a += 1 }",
        "hook hN on hN { raise hM } on hN { raise hM }",
        60,
        "on start { raise hN }",
    ));
}

#[test]
fn a_value_that_is_named_is_not_doubled() {
    gives(&chain("on start { a = (let x0 = size", "let xN = xM + xM", 50, "xN) }"), 2f64.powi(50));
    let nested =
        chain("function f0(x: number) { x }", "function fN(x: number) { fM(x + x) }", 50, "on start { a = fN(size) }");
    gives(&nested, 2f64.powi(50));
}

#[test]
fn many_calls_of_something_large() {
    let large = chain("procedure p0() { a += 1 }", "procedure pN() { pM() pM() }", 15, "");
    is_refused(&(large + &"on start { p15() }".repeat(1000)));
}

#[test]
fn long_chains_of_calls() {
    let procedures =
        |length| chain("procedure p0() { a += 1 }", "procedure pN() { pM() }", length, "on start { pN() }");
    gives(&procedures(120), 1.0);
    is_refused(&procedures(5000));
    let nested = "procedure pN() { if true { if true { if true { pM() } } } }";
    is_refused(&chain("procedure p0() { a += 1 }", nested, 40, "on start { pN() }"));
}

#[test]
fn depth_is_counted_with_functions_written_out() {
    let sum = " + size".repeat(400);
    let functions = |length| {
        chain("function f0() { size }", &format!("function fN() {{ fM(){sum} }}"), length, "on start { a = fN() }")
    };
    gives(&functions(2), 801.0);
    is_refused(&functions(100));
    is_refused(&chain("function f0() { size }", "function fN() { sum(fM()) }", 5, "on start { a = fN() }"));
}

#[test]
fn what_no_brackets_bound() {
    is_refused(&format!("{{ id = \"e\"  eligibility = {{ {} true }} }}", "if ".repeat(5000)));
    is_refused(&format!("monthly {{ word = word{} }}", ".word".repeat(5000)));
    is_refused(&chain("on start {", "let xN = 1", 1001, "}"));
}
