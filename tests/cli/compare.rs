//! `rocap compare`.

use crate::sandbox::*;

/// `models.csv` as two files with ids, the second in reverse order.
fn two_files() -> Sandbox {
    let models = std::fs::read_to_string(fixture("models.csv")).unwrap();
    let file = |model: usize| {
        let row = |(id, line): (usize, &str)| {
            format!("r{id},{},{},g{}\n", &line[..1], line.split(',').nth(model).unwrap(), id % 3)
        };
        models.lines().skip(1).enumerate().map(row).collect::<Vec<_>>()
    };
    let header = "id,label,score,part\n".to_owned();
    Sandbox::new()
        .with("a.csv", header.clone() + &file(1).concat())
        .with("b.csv", header + &file(2).into_iter().rev().collect::<String>())
}

#[test]
fn files_pair_by_id_as_columns_do_by_row() {
    let (columns, files) = (run("compare @models.csv --json"), two_files().run("compare a.csv b.csv --json"));
    for field in ["0/difference", "0/p", "1/low", "1/p"].map(|field| format!("/comparisons/{field}")) {
        assert_eq!(columns.number(&field), files.number(&field));
    }
    // Groups are met in another order in the second file, which must not part the pairs.
    let grouped = two_files()
        .run("compare a.csv b.csv --by part -m auc --json")
        .has("/comparisons/0/p", columns.number("/comparisons/0/p"));
    assert_eq!(grouped.at("/comparisons/3/group/part"), "g2");
}

#[test]
fn a_drop_is_in_the_metrics_own_direction() {
    run("compare @models.csv --max-drop auc=0,eer=0 --confident -m auc --level 0.5")
        .exits(0)
        .prints("new_score is better than old_score");
    run("compare @models.csv -s new_score,old_score --max-drop eer=0.01")
        .exits(1)
        .prints("old_score is worse than new_score");
}

#[test]
fn an_unchanged_model_passes() {
    let run =
        run("compare @binary.csv @binary.csv -m auc,ap,ks --max-drop auc=0,ap=0,ks=0 --confident --json").exits(0);
    run.has("/comparisons/0/p", 1.0).has("/comparisons/1/p", 1.0).has("/comparisons/2/high", 0.0);
    crate::sandbox::run("compare @multiclass.csv @multiclass.csv --max-drop map=0 --confident")
        .exits(0)
        .prints("do not differ at all");
    let trec = crate::sandbox::run("compare @run.txt @run.txt --trec --truth @qrels.txt --max-drop map=0 --confident");
    trec.exits(0);
}

#[test]
fn holm_adjusts_for_several_models() {
    let run = two_files().run("compare a.csv b.csv a.csv -m auc --json");
    let p = run.number("/comparisons/0/p");
    run.has("/comparisons/0/p_adjusted", 2.0 * p).has("/comparisons/1/p_adjusted", 1.0);
}

#[test]
fn rows_that_do_not_pair_are_refused() {
    let sandbox = Sandbox::new()
        .with("a.csv", EIGHT)
        .with("b.csv", EIGHT.replace("1,0.7", "0,0.7"))
        .with("c.csv", EIGHT.replace("0,0.1\n", ""));
    sandbox.run("compare a.csv b.csv").refuses(&["the label differs at row 3", "--unpaired"]);
    sandbox.run("compare a.csv c.csv").refuses(&["8 rows", "7 rows"]);
    sandbox.run("compare a.csv").refuses(&["only one model"]);
    assert_eq!(sandbox.run("compare a.csv c.csv --unpaired --json").exits(0).at("/comparisons/0/paired"), false);
}

#[test]
fn perfect_against_useless_is_no_proof() {
    let run = piped("compare -s a,b --json", "label,a,b\n1,4,1\n1,3,2\n0,2,3\n0,1,4\n")
        .exits(0)
        .has("/comparisons/0/difference", -1.0);
    assert!(run.at("/comparisons/0/p").is_null());
}
