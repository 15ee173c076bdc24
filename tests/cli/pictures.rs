//! `rocap plot` and `rocap report`.

use crate::sandbox::*;

#[test]
fn every_plot_is_drawn_three_ways() {
    let sandbox = Sandbox::new();
    for (plot, legend) in [("roc", "auc 0.9006"), ("pr", "ap 0.8093"), ("det", "eer 0."), ("scores", "57 positives")] {
        let drawn =
            sandbox.run(&format!("plot {plot} @models.csv --at best:f1")).exits(0).prints(legend).prints("best:f1").out;
        assert!(drawn.lines().all(|line| line.chars().count() <= 80));
        assert_eq!(sandbox.run(&format!("plot {plot} @models.csv -o p.svg -o p.png")).exits(0).out, "");
        assert!(sandbox.read("p.svg").contains(legend));
        assert!(std::fs::read(sandbox.path("p.png")).unwrap().starts_with(b"\x89PNG"));
    }
}

#[test]
fn precision_is_drawn_as_steps() {
    let sandbox = Sandbox::new();
    sandbox.piped("plot pr -o p.svg", EIGHT).exits(0);
    let svg = sandbox.read("p.svg");
    let points = svg.rsplit("<polyline points=\"").next().unwrap().split('"').next().unwrap();
    let points: Vec<_> = points.split_whitespace().map(|point| point.split_once(',').unwrap()).collect();
    assert!(points.len() >= 6 && points.windows(2).all(|pair| pair[0].0 == pair[1].0 || pair[0].1 == pair[1].1));
}

#[test]
fn many_classes_show_the_micro_average_and_the_extremes() {
    let header: String = (0..30).map(|class| format!(",p_c{class}")).collect();
    let score = |row: usize, class: usize| (row * 7 + class * 13) % 31 + if row % 30 == class { class } else { 0 };
    let rows: String = (0..600)
        .map(|row| {
            format!("c{}{}\n", row % 30, (0..30).map(|class| format!(",{}", score(row, class))).collect::<String>())
        })
        .collect();
    let drawn = piped("plot roc", format!("label{header}\n{rows}"))
        .prints("micro average")
        .prints("the best and worst of 30 classes");
    assert!(!drawn.prints("c29 ").prints("c0 ").out.contains("c15 "));
}

#[test]
fn extreme_scores_can_be_drawn() {
    for rows in ["1,inf\n0,-inf", "1,1.7e308\n0,-1.7e308", "1,5\n0,5", "1,5e-324\n0,0", "1,1.0000000000000002\n0,1"] {
        let sandbox = Sandbox::new().with("a.csv", format!("label,score\n{rows}\n"));
        sandbox.run("plot scores a.csv -s score").exits(0);
        sandbox.run("report a.csv -s score -o r.html").exits(0);
        assert!(!sandbox.read("r.html").replace("isNaN", "").contains("NaN"), "{rows}");
    }
}

#[test]
fn a_report_is_small_and_keeps_text_as_text() {
    let sandbox = Sandbox::new().with("a.csv", many_rows(100_000).replace("g1", "<script>x</script>"));
    sandbox.run("report a.csv --by part --min auc=0.99 -o r.html").exits(1).prints("FAIL");
    sandbox.run("plot pr a.csv --by part -o p.svg").exits(0);
    for (file, most) in [("r.html", 1_000_000), ("p.svg", 200_000)] {
        let text = sandbox.read(file);
        assert!(text.len() < most && text.contains("&#60;script&#62;x") && !text.contains("<script>x"), "{file}");
    }
    assert!(sandbox.read("r.html").contains("rocap report a.csv --by part --min auc=0.99 -o r.html"));
}
