//! Files as people have them give what the clean file gives.

use std::io::Write;

use crate::sandbox::*;

fn gzipped(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

/// Rewrites each row of [`EIGHT`] from its number, label and score.
fn rewritten(header: &str, row: impl Fn(usize, &str, &str) -> String) -> String {
    let rows = EIGHT.lines().skip(1).enumerate().map(|(index, line)| row(index, &line[..1], &line[2..]) + "\n");
    format!("{header}{}", rows.collect::<String>())
}

#[test]
fn untidy_text() {
    let forms = [
        EIGHT.replace(',', "\t"),
        EIGHT.replace(',', "|"),
        EIGHT.replace(',', "   "),
        EIGHT.replace(',', ";").replace('.', ","),
        EIGHT.replace(',', " , ").to_uppercase(),
        EIGHT.replace('\n', "\r\n"),
        EIGHT.replace('\n', "\r"),
        EIGHT.replace("0,0.8\n", "0,0.8\n\n,\nlabel,score\n"),
        EIGHT.replace("label,score\n", "").trim_end().to_owned(),
        format!("\u{feff}sep=;\n{}", EIGHT.replace(',', ";")),
        format!("Validation run, May\n# model 7\n\n{EIGHT}"),
        rewritten("\"label\",\"score\"\n", |_, label, score| format!("\"{label}\",\"{score}\"")),
        rewritten(",y_true,y_pred,y_prob\n", |row, label, score| {
            format!("{row},{label}.0,{},{score}", u8::from(row < 3))
        }),
        rewritten("Actual,Probability\n", |_, label, score| format!("{},{}0%", label == "1", &score[2..])),
        rewritten("label,score\n", |_, label, score| format!("{label}.000e+00,{}.0e-01", &score[2..])),
        rewritten("note,label,score\n", |row, label, score| {
            format!("{},{label},{score}", ["5\" disk", "\"two\nlines, \"\"q\"\"\""][row % 2])
        }),
        rewritten("label,prob_1,prob_0\n", |_, label, score| {
            format!("{label},{score},{:.1}", 1.0 - score.parse::<f64>().unwrap())
        }),
        rewritten("", |_, label, score| {
            format!("{{\"score\": {score}, \"meta\": {{\"label\": 7}}, \"label\": {label}}}")
        }),
    ];
    for form in forms {
        println!("{form}");
        piped("eval --json", form).matches_eight();
    }
}

#[test]
fn encodings_and_compression() {
    let utf16: Vec<u8> = format!("\u{feff}{EIGHT}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1: Vec<u8> = rewritten("city,label,score\n", |_, label, score| format!("Köln,{label},{score}"))
        .chars()
        .map(|c| c as u8)
        .collect();
    let two_members = [gzipped(&EIGHT[..30]), gzipped(&EIGHT[30..])].concat();
    for bytes in [utf16, latin1, two_members, zstd::encode_all(EIGHT.as_bytes(), 1).unwrap()] {
        piped("eval --json", bytes).matches_eight();
    }
    let whole = gzipped(&many_rows(1000));
    piped("eval", &whole[..whole.len() - 20]).refuses(&["cut off"]);
}

#[test]
fn parquet() {
    let bytes = |name: &str| std::fs::read(fixture(&format!("parquet/{name}.parquet"))).unwrap();
    run("eval @parquet/pandas.parquet --json").matches_eight();
    piped("eval --json", bytes("duckdb")).matches_eight();
    piped("eval", bytes("polars-null")).refuses(&["row 9", "--drop-missing"]);
    piped("eval --json --drop-missing", bytes("polars-null")).matches_eight().has("/results/0/dropped", 1.0);
    piped("eval", &bytes("duckdb")[..200]).refuses(&["cut off"]);
}

#[test]
fn lists_of_scores_and_of_labels() {
    for file in ["lists.jsonl", "parquet/polars-list.parquet"] {
        run(&format!("eval @{file} -m auc,ovo-auc --json"))
            .has_metric("auc", 19.0 / 24.0)
            .has_metric("ovo-auc", 19.0 / 24.0);
    }
    run("eval @tags.csv --label-separator ; --json").has("/results/0/classes/0/metrics/ap", 0.75);
    piped("eval --classes b,a,c --json", "label,x,y,z\na,0.1,0.8,0.1\nb,0.7,0.2,0.1\nc,0.2,0.2,0.6\n")
        .has_metric("map", 1.0);
}

#[test]
fn decimal_commas_in_bulk() {
    let rows = many_rows(3000);
    assert_eq!(
        piped("eval -f value", rows.replace(',', ";").replace('.', ",")).exits(0).out,
        piped("eval -f value", rows).out
    );
    piped("eval --counts p,n", "score;p;n\n0,9;40;10\n0,1;15;4.000\n")
        .refuses(&["\"4.000\" separates decimals or thousands"]);
    piped("eval --counts p,n", "score;p;n\n0.9;4,000;1,000\n0.1;1,000;4,000\n").refuses(&["decimals or thousands"]);
    piped("eval", "label;score\n1;1,234\n0;999\n").refuses(&["decimals or thousands"]);
}

#[test]
fn a_file_sorted_by_label_is_read_like_any_other() {
    let rows = many_rows(40_000);
    let mut lines: Vec<&str> = rows.lines().skip(1).collect();
    lines.sort_unstable();
    assert_eq!(
        piped("eval -f value", format!("label,score,part\n{}", lines.join("\n"))).exits(0).out,
        piped("eval -f value", &rows).out
    );
}

#[test]
fn parts_make_one_data_set() {
    let sandbox = Sandbox::new()
        .with("out/0.csv", &EIGHT[..30])
        .with("out/1.csv", "score,label\n0.4,0\n0.4,0\n0.4,1\n0.2,0\n0.1,0\n")
        .with("out/_SUCCESS", "x");
    sandbox.run("eval out --json").matches_eight();
    sandbox.run("eval out/0.csv out/1.csv --pool --json").matches_eight();
    assert_eq!(sandbox.run("eval out/0.csv out/1.csv -m auc -f value").out, "0.5\n0.75\n");
}

#[test]
fn a_join_loses_and_doubles_no_row() {
    run("eval @submission.csv --truth @solution.csv --json").matches_eight();
    let submission = std::fs::read_to_string(fixture("submission.csv")).unwrap();
    let wrong = submission.replace("a08", "a8").replace("a03", "a01");
    piped("eval --truth @solution.csv", wrong).refuses(&[
        "stdin repeats 1 id (\"a01\")",
        "stdin lacks 2 ids (\"a03\", \"a08\")",
        "lacks 1 id (\"a8\")",
    ]);
    let scores = rewritten("x,score\n", |row, _, score| format!("{row},{score}"));
    piped("eval --truth @solution.csv", &scores).refuses(&["--by-position"]);
    piped("eval --truth @solution.csv --by-position --json", &scores).matches_eight();
}

#[test]
fn one_label_against_the_rest() {
    let rows = rewritten("label,score\n", |row, label, score| {
        format!("{},{score}", if label == "1" { "fraud" } else { ["ok", "refund"][row % 2] })
    });
    piped("eval", &rows).refuses(&["--positive"]);
    assert_eq!(
        piped("eval --positive fraud --json", &rows).matches_eight().at("/results/0/rest"),
        serde_json::json!(["ok", "refund"])
    );
}

#[test]
fn a_wide_parquet_file_in_one_row_group_equals_its_csv() {
    // Short columns are decoded whole, and longer ones in parts.
    [4000, 9000].into_iter().for_each(assert_parquet_equals_csv);
}

fn assert_parquet_equals_csv(rows: usize) {
    use ::parquet::data_type::DoubleType;
    use ::parquet::file::writer::SerializedFileWriter;

    let names: Vec<String> =
        ["label".to_owned()].into_iter().chain((0..70).map(|class| format!("p_{class}"))).collect();
    let cell = |row: usize, column: usize| match column {
        0 => (row % 70) as f64,
        _ => (row * row * column % 1009) as f64 / 1009.0,
    };
    let fields: String = names.iter().map(|name| format!("required double {name};")).collect();
    let schema = ::parquet::schema::parser::parse_message_type(&format!("message m {{{fields}}}")).unwrap();
    let mut file = SerializedFileWriter::new(Vec::new(), schema.into(), Default::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    for column in 0..names.len() {
        let (mut writer, cells) = (group.next_column().unwrap().unwrap(), (0..rows).map(|row| cell(row, column)));
        writer.typed::<DoubleType>().write_batch(&cells.collect::<Vec<_>>(), None, None).unwrap();
        writer.close().unwrap();
    }
    group.close().unwrap();
    let line = |row| (0..names.len()).map(|column| cell(row, column).to_string()).collect::<Vec<_>>().join(",") + "\n";
    let text = format!("{}\n{}", names.join(","), (0..rows).map(line).collect::<String>());
    let command = "eval --threads 3 --json";
    assert_eq!(piped(command, file.into_inner().unwrap()).exits(0).out, piped(command, text).out);
}
