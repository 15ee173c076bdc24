//! `rocap threshold`.

use crate::sandbox::*;

#[test]
fn a_printed_threshold_gives_the_same_matrix() {
    let rows = many_rows(5000);
    for flags in ["", " --lower-is-positive"] {
        for point in ["best:mcc", "fpr:0.1", "recall:0.9", "cost:5", "top:777"] {
            let found = piped(&format!("threshold --json --at {point}{flags}"), &rows);
            let Some(threshold) = found.at("/results/0/points/0/threshold").as_f64() else { continue };
            let again = piped(&format!("threshold --json --at threshold:{threshold}{flags}"), &rows);
            for count in ["tp", "fp", "fn", "tn"].map(|count| format!("/results/0/points/0/{count}")) {
                assert_eq!(found.number(&count), again.number(&count), "{point}");
            }
        }
    }
}

#[test]
fn only_probabilities_get_a_half_by_default() {
    assert_eq!(piped("threshold -f value", EIGHT).out, "0.7\t0.7\t0.5\n");
    assert_eq!(piped("threshold -f value", EIGHT.replace("0.9", "9")).out, "0.7\t0.7\n");
}

#[test]
fn a_divided_tie_and_an_unmet_target_are_said() {
    piped("threshold --at top:4", EIGHT).prints("divides a tie").prints("2.3333");
    piped("threshold --at precision:0.9 --lower-is-positive", EIGHT).exits(0).prints("none").prints("target not met");
}

#[test]
fn each_class_within_each_group_has_its_points() {
    let rows = "g,label,p_a,p_b,p_c\nx,a,0.6,0.3,0.1\nx,b,0.2,0.7,0.1\ny,c,0.1,0.4,0.5\ny,a,0.8,0.1,0.1\n";
    let run = piped("threshold --by g --at best:f1 --json", rows).has("/results/0/classes/0/points/0/threshold", 0.6);
    let run = run.has("/results/0/groups/1/classes/0/points/0/threshold", 0.8);
    assert_eq!(run.at("/results/0/groups/1/classes/1/points/0/undefined"), "no positives");
}

#[test]
fn an_infinite_threshold_is_valid_json() {
    assert_eq!(
        piped("threshold --at best:f1 --json", "label,score\n1,inf\n0,0.5\n").at("/results/0/points/0/threshold"),
        "inf"
    );
}
