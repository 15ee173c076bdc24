//! Each output format, with hostile text in the data.

use crate::sandbox::*;

const GROUPS: [&str; 3] = ["=cmd()", "<b>|*x*", "\u{1b}[2J&"];

fn output(format: &str) -> Run {
    let rows: String = GROUPS.iter().map(|group| format!("1,0.9,{group}\n0,0.5,{group}\n1,0.1,{group}\n")).collect();
    piped(&format!("eval --by g --min-each auc=0.6 --min auc=0.5 -f {format}"), format!("label,score,g\n{rows}"))
        .exits(1)
}

#[test]
fn no_format_but_data_formats_passes_on_a_control_character() {
    for format in ["table", "markdown", "junit", "json"] {
        let run = output(format);
        assert!(!run.out.contains('\u{1b}') && !run.err.contains('\u{1b}'), "{format}");
    }
}

#[test]
fn json_keeps_text_whole() {
    let run = output("json");
    assert_eq!([2, 1, 0].map(|group| run.at(&format!("/results/0/groups/{group}/group/g"))), GROUPS);
}

#[test]
fn csv_is_tidy_and_inert() {
    let header = "file,model,class,g,metric,value,low,high,se,rows,positives,negatives,note\n";
    output("csv").prints(&format!("{header}stdin,score,,,auc,0.5,,,,9,6,3,\n")).prints(",'=cmd(),auc,0.5,");
    run("compare @models.csv -m auc -f tsv")
        .prints("baseline\tmetric\tdifference")
        .prints("new_score\t\told_score\tauc\t0.07");
    piped("threshold --at top:1 -f csv", EIGHT).prints("stdin,score,,top:1,0.9,1,0,2,5,");
}

#[test]
fn markdown_makes_no_markup_of_text() {
    output("markdown").prints(r"| &lt;b&gt;\|\*x\* | 3 | 2 | 0.5000 |").prints("❌ **FAIL** 3 of 3 fail");
}

#[test]
fn junit_has_a_case_for_each_gate_and_group() {
    let run = output("junit").prints("tests=\"4\"").prints("failures=\"3\"");
    run.prints("name=\"min-each auc=0.6 for group &lt;b&gt;|*x*\"");
}

#[test]
fn value_is_a_line_for_each_model() {
    assert_eq!(piped("eval -s a,b -m auc,ks -f value", "label,a,b\n1,2,1\n0,1,1\n").out, "1.0\t1.0\n0.5\t0.0\n");
    assert_eq!(piped("compare -s a,b -m auc,ks -f value", "label,a,b\n1,2,1\n0,1,1\n").out, "-0.5\t-1.0\n");
}

#[test]
fn every_one_of_many_groups_is_written_in_order_with_its_own_value() {
    const GROUPS: usize = 70_000;
    let auc = |group: usize| [0.0, 0.5, 1.0][group * group % 7 % 3];
    let rows = (0..GROUPS).rev().map(|group| format!("1,{},user {group}\n0,0.5,user {group}\n", auc(group)));
    let sandbox = Sandbox::new().with("in.csv", format!("label,score,user\n{}", rows.collect::<String>()));
    let json = sandbox.run("eval in.csv --by user -m auc --all --json -o out.csv -o out.txt").exits(0);
    let (groups, csv, table) = (json.at("/results/0/groups"), sandbox.read("out.csv"), sandbox.read("out.txt"));
    let (mut csv, mut table) = (csv.lines().skip(2), table.lines().skip_while(|line| !line.starts_with("user 0")));
    for group in 0..GROUPS {
        let (name, auc) = (format!("user {group}"), auc(group));
        let expected = serde_json::json!({
            "group": {"user": name}, "rows": 2, "positives": 1, "negatives": 1, "metrics": {"auc": auc},
        });
        assert_eq!(groups[group], expected);
        assert_eq!(csv.next().unwrap(), format!("in.csv,score,,{name},auc,{auc:?},,,,2,1,1,"));
        assert_eq!(table.next().unwrap(), format!("{name:10}     2          1  {auc:.4}"));
    }
    assert_eq!((groups.get(GROUPS), csv.next()), (None, None));
}
