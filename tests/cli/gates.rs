//! Gates and exit statuses.

use crate::sandbox::*;

#[test]
fn equality_passes_and_a_hair_less_fails_visibly() {
    piped("eval --min auc=0.8 --max auc=0.8", EIGHT).exits(0).prints("PASS");
    piped("eval --min ap=0.722223", EIGHT).exits(1).prints("FAIL  ap is 0.7222, below the minimum of 0.722223");
    piped("eval --max ap=0.72222", EIGHT).exits(1).prints("0.722222, above");
}

#[test]
fn a_gate_needs_no_place_among_the_metrics() {
    let run = piped("eval -m auc --min recall@fpr:0.01=0.8 -f value", EIGHT)
        .exits(1)
        .says("gate failed: recall@fpr:0.01 is 0.3333");
    assert_eq!(run.out, "0.8\n");
}

#[test]
fn every_model_must_pass() {
    let run = run("eval @models.csv --min auc=0.85 --json").exits(1);
    assert_eq!([run.at("/gates/0/passed"), run.at("/gates/1/passed")], [false, true]);
}

#[test]
fn an_undefined_group_or_an_unmet_target_fails() {
    let rows = "label,score,g\n1,0.9,a\n0,0.1,a\n0,0.95,b\n";
    piped("eval --by g --min-each auc=0", rows).exits(1).prints("auc of group \"b\" is undefined (no positives)");
    piped("eval --by g --min-each auc=0 --min-support 1", rows).exits(0);
    piped("eval --max fpr@precision:0.9=1", rows).exits(1).prints("no threshold that meets its target");
}

#[test]
fn a_gate_that_tests_nothing_is_an_error() {
    piped("eval --min-each auc=0.5", EIGHT).refuses(&["no class or group to test"]);
    run("eval @multiclass.csv --min-each ap=0.5 --min-support 99 -m micro-ap").refuses(&["lower --min-support"]);
    piped("eval --min auc=nan", EIGHT).refuses(&["not a finite number"]);
}

#[test]
fn confident_tests_the_interval() {
    run("eval @binary.csv --min auc=0.88").exits(0);
    run("eval @binary.csv --min auc=0.88 --confident").exits(1).prints("the low end of its interval is 0.8432");
    piped("eval --min auc=0.1 --confident", "label,score\n1,4\n1,3\n0,2\n0,1\n").exits(1).prints("has no interval");
}

#[test]
fn a_percentage_or_a_floor_under_an_error_rate_gets_a_note() {
    piped("eval --max fpr@recall:1=5", EIGHT).exits(0).says("fpr@recall:1=5 is above 1");
    piped("eval --min eer=0.1", EIGHT).exits(0).says("eer is better when lower");
    assert_eq!(piped("eval --max eer=1 --min auc=0.1", EIGHT).exits(0).err, "");
}
