//! `rocap curve`.

use crate::sandbox::*;

#[test]
fn only_points_that_change_nothing_are_dropped() {
    let rows = "label,score\n1,6\n1,5\n0,4\n0,3\n1,2\n1,2\n0,1\n1,1\n";
    assert_eq!(
        piped("curve roc", rows).out,
        "threshold,fpr,tpr\n,0.0,0.0\n5.0,0.0,0.4\n3.0,0.6666666666666666,0.4\n2.0,0.6666666666666666,0.8\n1.0,1.0,1.0\n"
    );
    piped("curve pr -f tsv", rows)
        .prints("threshold\trecall\tprecision\n6.0\t0.2\t1.0\n5.0\t0.4\t1.0\n3.0\t0.4\t0.5\n");
    piped("curve det --json", rows).has("/curves/0/points/1/fnr", 0.6);
}

#[test]
fn names_go_in_front() {
    run("curve roc @models.csv").prints("model,threshold,fpr,tpr\nold_score,,0.0,0.0\n");
    run("curve roc @multiclass.csv").prints("class,threshold,fpr,tpr\ndog,,0.0,0.0\n");
    let rows = "label,score,g\n1,2,\"=a,b\"\n0,1,\"=a,b\"\n0,3,c\n";
    piped("curve roc --by g", rows).prints("g,threshold,fpr,tpr\n\"'=a,b\",,0.0,0.0\n").says("left out 1 curve");
    assert_eq!(piped("curve roc --by g --json", rows).at("/curves/0/group/g"), "=a,b");
}

#[test]
fn thinning_keeps_the_area() {
    let rows = many_rows(20_000);
    let points = piped("curve roc --max-points 40 --json", &rows).at("/curves/0/points");
    let points: Vec<[f64; 2]> = points
        .as_array()
        .unwrap()
        .iter()
        .map(|point| ["fpr", "tpr"].map(|axis| point[axis].as_f64().unwrap()))
        .collect();
    assert_eq!((points.len(), points[0], points[39]), (40, [0.0; 2], [1.0; 2]));
    let area: f64 = points.windows(2).map(|pair| (pair[1][0] - pair[0][0]) * (pair[0][1] + pair[1][1]) / 2.0).sum();
    assert!((area - piped("eval --json", &rows).number("/results/0/metrics/auc")).abs() < 1e-3);
}

#[test]
fn a_file_gets_what_stdout_gets() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run("curve pr @multiclass.csv -o pr.csv").exits(0).out, sandbox.read("pr.csv"));
}
