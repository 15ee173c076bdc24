//! `-o`, and where standard output goes.

use crate::sandbox::*;

#[test]
fn each_file_has_the_format_of_its_extension() {
    let sandbox = Sandbox::new().with("a.csv", EIGHT).with("m.json", "old");
    sandbox.run("eval a.csv --min auc=0.9 -o m.json -o m.md -o m.xml -o m.TSV").exits(1).prints("FAIL");
    for (file, format) in [("m.json", "json"), ("m.md", "markdown"), ("m.xml", "junit"), ("m.TSV", "tsv")] {
        assert_eq!(sandbox.read(file), sandbox.run(&format!("eval a.csv --min auc=0.9 -f {format}")).out);
    }
    assert_eq!(sandbox.files().len(), 5);
}

#[test]
fn outputs_are_checked_before_the_input_is_read() {
    let sandbox = Sandbox::new().with("a.csv", "not predictions").with("parts/0.csv", EIGHT);
    sandbox.run("eval a.csv -o nowhere/m.json").refuses(&["create its directory"]);
    sandbox.run("eval a.csv -o m.xlsx").refuses(&["extension"]);
    sandbox.run("eval a.csv -o m.html").refuses(&["rocap report"]);
    sandbox.run("eval a.csv -o ./a.csv").refuses(&["it is an input"]);
    sandbox.run("eval parts -o parts/m.csv").refuses(&["input directory"]);
    sandbox.run("eval @submission.csv --truth a.csv -o a.csv").refuses(&["it is an input"]);
    sandbox.run("report a.csv").refuses(&["-o report.html"]);
}

#[test]
fn a_failed_run_keeps_the_old_file() {
    let sandbox = Sandbox::new().with("m.json", "old");
    sandbox.piped("eval -o m.json -o new.csv", "label,score\n1,x\n").exits(2);
    assert_eq!((sandbox.read("m.json"), sandbox.files().len()), ("old".to_owned(), 1));
}

#[cfg(unix)]
#[test]
fn an_input_is_known_through_a_link_or_a_redirection() {
    let sandbox = Sandbox::new().with("a.csv", EIGHT);
    sandbox.shell("ln -s a.csv b.csv; $ROCAP eval a.csv -o b.csv").refuses(&["it is an input"]);
    sandbox.shell("$ROCAP eval -o a.csv < a.csv").refuses(&["it is an input"]);
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_is_silent_and_hides_no_failed_gate() {
    let sandbox = Sandbox::new().with("a.csv", many_rows(60_000));
    let curve = sandbox.shell("($ROCAP curve roc a.csv; echo $? >&2) | head -n 1");
    assert_eq!((&*curve.out, &*curve.err), ("threshold,fpr,tpr\n", "0\n"));
    let gate =
        sandbox.shell("($ROCAP eval a.csv -l label -s score --by 2 -q --json --min auc=1; echo $? >&2) | head -n 1");
    assert!(gate.err.starts_with("gate failed") && gate.err.ends_with("\n1\n"), "{}", gate.err);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_standard_output_is_an_error() {
    let sandbox = Sandbox::new().with("a.csv", EIGHT);
    for command in ["eval", "curve roc", "plot pr"] {
        sandbox.shell(&format!("$ROCAP {command} a.csv > /dev/full")).refuses(&["cannot write to standard output"]);
    }
}
