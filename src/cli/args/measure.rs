//! The flags that say what to measure, and what must hold.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::evaluation::{Gate, Pairing, Request, Rule};
use crate::inference::Settings;
use crate::metrics::{BASES, Metric, Policy};

const MOST_RESAMPLES: usize = 1_000_000;

#[derive(Args)]
#[command(next_help_heading = "Metrics")]
pub struct MeasureArgs {
    #[arg(short, long, value_name = "METRICS", value_delimiter = ',', help = metric_help())]
    metric: Vec<Metric>,
    /// What a mean does with a class or group that lacks positives or negatives
    #[arg(long, value_name = "WHAT", default_value = "skip")]
    #[arg(value_parser = PossibleValuesParser::new(["skip", "zero", "error"]).map(policy))]
    undefined: Policy,
    /// Leave classes and groups with fewer than N positives or negatives out of means and of --min-each
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    min_support: u64,

    /// Exit with status 1 if the metric is below the value
    #[arg(long, value_name = "METRIC=VALUE", value_delimiter = ',', value_parser = gate(Rule::Min))]
    #[arg(help_heading = "Gates")]
    min: Vec<Gate>,
    /// Exit with status 1 if the metric is above the value
    #[arg(long, value_name = "METRIC=VALUE", value_delimiter = ',', value_parser = gate(Rule::Max))]
    #[arg(help_heading = "Gates")]
    max: Vec<Gate>,
    /// Exit with status 1 if any class or group is below the value, or undefined
    #[arg(long, value_name = "METRIC=VALUE", value_delimiter = ',', value_parser = gate(Rule::MinEach))]
    #[arg(help_heading = "Gates")]
    min_each: Vec<Gate>,
    /// Gates test the unfavourable end of the interval
    #[arg(long, help_heading = "Gates")]
    confident: bool,

    /// Add confidence intervals: DeLong for auc, the jackknife for ap, else the bootstrap. The flags below imply it
    #[arg(long, help_heading = "Intervals")]
    ci: bool,
    /// The confidence level [default: 0.95]
    #[arg(long, value_parser = level, help_heading = "Intervals")]
    level: Option<f64>,
    /// Symmetric intervals for auc and ap, as in pROC and SAS
    #[arg(long, help_heading = "Intervals")]
    wald: bool,
    /// Bootstrap every metric, with N resamples [default: 2000, where there is no closed form]
    #[arg(long, value_name = "N", value_parser = resamples, help_heading = "Intervals")]
    bootstrap: Option<usize>,
    /// Resample whole clusters of rows, such as patients or users
    #[arg(long, value_name = "COL", conflicts_with = "trec", help_heading = "Intervals")]
    pub cluster: Option<String>,
    /// The seed of the bootstrap [default: 0]
    #[arg(long, value_name = "N", help_heading = "Intervals")]
    seed: Option<u64>,
}

#[derive(Args)]
#[command(next_help_heading = "Comparison")]
pub struct CompareArgs {
    /// Exit with status 1 if a model is worse than the first by more than the value
    #[arg(long, value_name = "METRIC=VALUE", value_delimiter = ',', value_parser = gate(Rule::MaxDrop))]
    max_drop: Vec<Gate>,
    /// The files hold different rows
    #[arg(long)]
    unpaired: bool,
}

impl MeasureArgs {
    /// A comparison always has intervals. Weights and clusters leave them no closed form.
    pub fn into_request(self, is_weighted: bool, compare: Option<CompareArgs>) -> Request {
        let tuned = self.level.is_some()
            || self.wald
            || self.bootstrap.is_some()
            || self.cluster.is_some()
            || self.seed.is_some();
        let settings = Settings {
            level: self.level.unwrap_or(0.95),
            wald: self.wald,
            always_resample: self.bootstrap.is_some() || self.cluster.is_some() || is_weighted,
            resamples: self.bootstrap.unwrap_or(2000),
            seed: self.seed.unwrap_or(0),
        };
        Request {
            metrics: (!self.metric.is_empty()).then_some(self.metric),
            points: Vec::new(),
            confident: self.confident,
            policy: self.undefined,
            min_support: self.min_support,
            intervals: (self.ci || self.confident || tuned || compare.is_some()).then_some(settings),
            pairing: compare.as_ref().map(|compare| if compare.unpaired { Pairing::Unpaired } else { Pairing::Paired }),
            gates: [self.min, self.max, self.min_each, compare.map(|compare| compare.max_drop).unwrap_or_default()]
                .concat(),
        }
    }
}

fn gate(rule: Rule) -> impl Fn(&str) -> crate::Result<Gate> + Clone {
    move |text| Gate::parse(rule, text)
}

fn metric_help() -> String {
    let bases: Vec<String> = BASES.iter().map(|base| base.usage()).collect();
    format!(
        "[AVERAGE-]BASE, as `rocap metrics` explains. Bases: {} [default: auc,ap; with classes auc,map,micro-ap]",
        bases.join(", ")
    )
}

fn policy(name: String) -> Policy {
    match name.as_str() {
        "zero" => Policy::Zero,
        "error" => Policy::Error,
        _ => Policy::Skip,
    }
}

fn level(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&level| level > 0.0 && level < 1.0 - 1e-12)
        .ok_or("give a share between 0 and 1, such as 0.95")
}

fn resamples(text: &str) -> Result<usize, &'static str> {
    text.parse()
        .ok()
        .filter(|count| (2..=MOST_RESAMPLES).contains(count))
        .ok_or("give a number of resamples from 2 to the limit of 1,000,000")
}
