use super::*;
use crate::input::sample::Column;

/// Rows are parted by `/`. A last row of `...` marks the start of a longer file.
fn sample(text: &str) -> Sample {
    let rows: Vec<Vec<&str>> =
        text.split('/').filter(|row| *row != "...").map(|row| row.split(',').collect()).collect();
    let column = |index: usize| {
        Column::new(index, rows[0][index].to_owned(), rows[1..].iter().map(|row| row[index].to_owned()).collect())
    };
    Sample { columns: (0..rows[0].len()).map(column).collect(), complete: !text.ends_with("..."), fault: None }
}

fn verdict(text: &str, truth: Option<&str>) -> String {
    match find(&sample(text), truth.map(sample).as_ref(), &Options::default()) {
        Ok(Found { reading, .. }) => format!(
            "{:?} {} ~ {}",
            reading.shape.task,
            reading.label_columns.join(","),
            reading.score_columns.join(",")
        ),
        Err(error) => error.to_string(),
    }
}

#[test]
fn finds_the_one_plausible_reading() {
    let cases = [
        ("y_true,y_pred,y_prob/1,1,.9/0,1,.6/0,0,.1", "Binary y_true ~ y_prob"),
        (",y_true,y_pred/0,1,.9/1,0,.6", "Binary y_true ~ y_pred"),
        ("label,probability,groundtruth/1,.9,1/1,.7,0/0,.2,1", "Binary groundtruth ~ probability"),
        ("Actual Class,Predicted Probability/yes,.9/no,.3", "Binary Actual Class ~ Predicted Probability"),
        ("obs,label,score/1,0,.2/2,1,.4/3,1,.1/4,0,.9", "Binary label ~ score"),
        ("is_real,label,score/1,0,.2/0,1,.4", "the labels could be in any of label, is_real"),
        ("died,risk/1,2.5/0,1.5", "Binary died ~ risk"),
        ("fold,died,risk/0,1,2.5/0,0,1.5/...", "Binary died ~ risk"),
        ("class,label,score/cat,1,.9/dog,0,.2", "Binary label ~ score"),
        ("label,x_0,x_1,score/0,.4,.3,.2/1,.1,.2,.9", "Binary label ~ score"),
        ("label,credit_score,prob/0,640,.2/1,710,.9", "Binary label ~ prob"),
        ("label,prob_0,prob_1/0,.8,.2/0,.6,.4/...", "Binary label ~ prob_1"),
        ("label,prob_-1,prob_1/1,.8,.2/...", "Binary label ~ prob_1"),
        ("label,model_0,model_1/0,.8,.7/1,.6,.1", "Binary label ~ model_0,model_1"),
        ("label,prob_1,prob_2/1,.8,.7/1,.6,.1/...", "Binary label ~ prob_1,prob_2"),
        ("label,P(cat),P(dog),P(owl)/cat,.9,.4,.4/...", "Multiclass label ~ P(cat),P(dog),P(owl)"),
        ("n,obs,cat,dog,owl,loss/1,cat,.7,.2,.1,.35/2,cat,.5,.2,.3,.69/...", "Multiclass obs ~ cat,dog,owl"),
        ("label,prob_big_cat,prob_cat,prob_dog/cat,.1,.7,.2/...", "Multiclass label ~ prob_big_cat,prob_cat,prob_dog"),
        ("label,p0,p1,p2/0,.7,.2,.1/...", "Multiclass label ~ p0,p1,p2"),
        ("label,probs/0,[.7 .2 .1]/2,[.1 .2 .7]", "Multiclass label ~ probs"),
        ("label_a,label_b,score_b,score_a/1,0,.2,.9/0,1,.7,.1", "Multilabel label_a,label_b ~ score_a,score_b"),
        ("cat,dog,cat_prob,dog_prob/1,0,.2,.9/0,1,.7,.1/1,1,.8,.5", "Multilabel cat,dog ~ cat_prob,dog_prob"),
    ];
    for (text, expected) in cases {
        assert_eq!(verdict(text, None).lines().next(), Some(expected), "{text}");
    }
}

#[test]
fn refuses_where_it_would_have_to_guess() {
    let cases = [
        ("label,target,score/1,0,.9/0,1,.2", "--label label"),
        ("smoker,died,risk/1,0,2.5/0,0,1.5/...", "any of smoker, died"),
        ("label,age,height/1,30,1.7/0,41,1.8", "--score age,height"),
        ("y_true,y_pred,age/1,1,30/0,1,41", "predicted labels"),
        ("y_true,y_pred/cat,cat/dog,cat", "predicted labels"),
        ("true_label,pred_label,confidence/0,0,.9/1,2,.6/2,1,.5", "confidence in the class"),
        ("gold,label,score/1,1,.9/0,0,.95/1,0,.6/0,1,.7", "confidence in the class"),
        ("label,prob_a,prob_b,logit_a,logit_b/a,.9,.1,2.5,.3/b,.2,.8,.1,1.5", "--score prob_a,prob_b"),
        ("y_a,y_a_prob,y_b,y_b_prob,died/1,.9,0,.2,1/0,.1,1,.7,0", "--label died"),
        ("label_a,label_b,label_c,score_a,score_b/1,0,1,.2,.9/0,1,0,.7,.1", "\"label_c\" has no score column"),
        ("label,score,score/1,.9,.2/0,.1,.3", "--score 2"),
    ];
    for (text, expected) in cases {
        assert!(verdict(text, None).contains(expected), "{text}: {}", verdict(text, None));
    }
}

#[test]
fn reads_a_submission_against_its_solution() {
    let cases = [
        ("Id,target/7,.9/8,.1", "Id,target,Usage/8,0,Public/7,1,Private", "Binary target ~ target"),
        ("image,cat,dog/a,.9,.2/b,.1,.4", "image,dog,cat/a,0,1/b,1,0", "Multilabel dog,cat ~ dog,cat"),
        ("id,cat,dog,owl/a,.7,.2,.1", "id,species/a,cat", "Multiclass species ~ cat,dog,owl"),
        ("score/.9/.1", "label/1/0", "Binary label ~ score"),
        (",score/0,.9/1,.1", ",label/0,1/1,0", "--by-position"),
    ];
    for (text, truth, expected) in cases {
        assert!(verdict(text, Some(truth)).contains(expected), "{text}: {}", verdict(text, Some(truth)));
    }
}
