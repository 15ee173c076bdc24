//! Bad input and bad usage get the place, the value and the way out.

use crate::sandbox::*;

#[test]
fn bad_rows() {
    let cases: [(&str, &[&str]); 7] = [
        ("1,NaN", &["stdin, line 4, column \"score\"", "\"NaN\"", "--drop-missing"]),
        (",0.7", &["line 4, column \"label\"", "missing"]),
        ("1,high", &["line 4", "\"high\" is not a number"]),
        ("1,0.7,x", &["line 4", "3 cells"]),
        ("1", &["line 4", "1 cell"]),
        ("1,\"0.7", &["line 4", "never closed"]),
        ("2,0.7", &["2", "--positive"]),
    ];
    for (row, parts) in cases {
        piped("eval", EIGHT.replace("1,0.7", row)).refuses(parts);
    }
}

#[test]
fn the_first_bad_row_is_reported_on_any_thread_count() {
    let mut lines: Vec<String> = many_rows(100_000).lines().map(str::to_owned).collect();
    (60_000..100_000).step_by(5000).for_each(|line| lines[line] = "1,oops,g".to_owned());
    for threads in [1, 2, 7] {
        piped(&format!("eval --threads {threads}"), lines.join("\n")).refuses(&["line 60001,"]);
    }
}

#[test]
fn nothing_to_rank() {
    piped("eval", "").refuses(&["no rows"]);
    piped("eval", "label,score\n").refuses(&["no rows"]);
    piped("eval -m ap", "label,score\n1,0.2\n1,0.3\n").refuses(&["only one class", "no negative"]);
    piped("eval --positive cat", EIGHT).refuses(&["cat"]);
    piped("eval -w w", "label,score,w\n1,0.2,0\n0,0.3,0\n").refuses(&["no row is left"]);
    piped("eval -w w", "label,score,w\n1,0.2,1\n0,0.3,-1\n").refuses(&["line 3", "weight \"-1\""]);
}

#[test]
fn doubtful_columns_are_never_guessed() {
    piped("eval", "label,old_score,new_score\n1,0.2,\n0,0.1,\n").refuses(&["new_score", "missing"]);
    piped("eval", "y_true,y_pred\n1,1\n0,1\n0,0\n").refuses(&["predicted labels", "--score y_pred"]);
    piped("eval", "label,a,b\n1,0.2,0.5\n0,0.3,0.1\n").refuses(&["rocap eval --score a,b"]);
    piped("eval", "label,p_cat,p_dog\ncat,0.6,0.4\ndog,0.1,0.9\nfox,0.5,0.5\n")
        .refuses(&["line 4", "\"fox\" has no score column"]);
}

#[test]
fn slips_get_suggestions() {
    piped("eval -m acu", EIGHT).refuses(&["did you mean auc?"]);
    piped("eval -m pr-auc", EIGHT).refuses(&["ap (scikit-learn)"]);
    piped("eval -m recall", EIGHT).refuses(&["recall@threshold:0.5"]);
    piped("eval -m ovo-ap", EIGHT).refuses(&["ovo-auc or macro-ap"]);
    piped("eval -s scroe", EIGHT).refuses(&["did you mean \"score\"?"]);
    run("eval @multilabel.csv -m ovo-auc").refuses(&["use macro-auc"]);
    let sandbox = Sandbox::new().with("preds.csv", EIGHT);
    sandbox.run("eval pred.csv").refuses(&["did you mean preds.csv?"]);
    sandbox.run("preds.csv").refuses(&["rocap eval preds.csv"]);
    piped("eval - -", EIGHT).refuses(&["only once"]);
}

#[test]
fn a_newcomers_slips_get_the_way_out() {
    let cases = [
        ("eval @submission.csv", "with --truth"),
        ("eval @solution.csv --truth @submission.csv", "the scores as FILE"),
        ("eval @run.txt --truth @qrels.txt", "add --trec"),
        ("eval @counts.csv", "--counts"),
        ("eval @binary.csv -d ;", "with this --delimiter"),
        ("eval @binary.csv -m auc ap", "--metric auc,ap"),
        ("eval @binary.csv -m auc;ap", "one comma between metrics"),
        ("eval @models.csv --max-drop auc=0.1", "--max-drop goes after one of these commands: compare, report"),
        ("eval @binary.csv -o -", "leave out -o"),
    ];
    cases.into_iter().for_each(|(command, way_out)| run(command).refuses(&[way_out]));
}
