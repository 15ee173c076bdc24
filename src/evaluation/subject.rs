//! Evaluates one model: overall, by class and by group.

use std::sync::Arc;

use super::plan::{Plan, Source};
use super::problem::{Patterns, measure};
use super::resampling::Resampler;
use super::sheet::Sheet;
use super::{Breakdown, Data, Kind, Line, Outcome, Request, notes};
use crate::inference::Settings;
use crate::input::{Rows, Task};
use crate::metrics::Policy;
use crate::phrase::{counted, quoted};
use crate::progress::{self, Stage};
use crate::ranking::{Part, Scope};
use crate::{Error, Result, parallel};

/// A score column of a binary task, or all the columns of a task with classes.
pub struct Subject<'a> {
    pub data: &'a Data,
    pub plan: Plan<'a>,
    pub column: usize,
    name: String,
}

/// The overall line, the sheet behind it, and for a task with classes each group's line and its classes.
type Measured = (Line, Sheet, Vec<(Arc<Line>, Vec<Arc<Line>>)>);

impl<'a> Subject<'a> {
    /// The models of `data`, which is one of `files` inputs.
    pub fn all(data: &'a Data, request: &'a Request, files: usize) -> Result<Vec<Self>> {
        (0..data.models())
            .map(|column| {
                Ok(Self { data, plan: Plan::new(request, data)?, column, name: data.model_name(column, files) })
            })
            .collect()
    }

    /// Subjects with the same `stream` meet the same bootstrap draws.
    pub fn evaluate(&self, stream: u64) -> Result<Outcome> {
        progress::begin(Stage::Ranking);
        let measured = if self.data.task() == Task::Binary { self.binary(stream) } else { self.with_classes(stream) };
        measured.and_then(|measured| self.outcome(measured)).map_err(|error| error.in_file(&self.data.about.file))
    }

    fn binary(&self, stream: u64) -> Result<Measured> {
        let (plan, store) = (&self.plan, &self.data.store);
        let group = |patterns: &mut Patterns, index: usize| {
            let code = store.groups[index];
            let relevant = self.data.about.relevant.as_ref().map(|relevant| relevant[code as usize]);
            patterns.measure(plan, store.scope(Some(code)), Part::Column(self.column), relevant)
        };
        let members = parallel::each_with(0..store.groups.len(), store.pooled().cells(), group)
            .into_iter()
            .collect::<Result<_>>()?;
        let whole = || store.pooled().ranked(Part::Column(self.column), |ranking| measure(plan, ranking, None));
        let whole = (plan.needs_whole() || store.groups.is_empty()).then(whole).transpose()?;
        let mut sheet = Sheet { whole, members, ..Sheet::default() };
        self.enforce_policy(&sheet, Kind::Group, None)?;
        let overall = match &plan.request.intervals {
            Some(settings) => self.resample_binary(&mut sheet, settings, stream)?,
            None => sheet.summary(plan, 1),
        };
        Ok((overall, sheet, Vec::new()))
    }

    /// Gives intervals to the sheet's lines, and returns its summary with intervals too.
    fn resample_binary(&self, sheet: &mut Sheet, settings: &Settings, stream: u64) -> Result<Line> {
        let (plan, store) = (&self.plan, &self.data.store);
        let bases = plan.resampled_bases(true);
        let pooled: Vec<usize> =
            bases.iter().copied().filter(|&base| plan.sources.contains(&Source::Whole(base))).collect();
        let groups = if bases.is_empty() || self.data.is_retrieval() { 0 } else { store.groups.len() };
        let kept = if plan.request.pairing.is_some() { groups } else { 0 };
        self.begin_resampling(settings, groups + plan.means() + pooled.len().min(1), bases.len() * (kept + 1))?;
        if let Some(whole) = sheet.whole.as_mut().filter(|_| !pooled.is_empty()) {
            self.resampler(settings, stream, None).problem(&rows_of(store.pooled()), self.column, whole, &pooled);
        }
        let lines = sheet.members.iter_mut().take(groups).enumerate().collect();
        parallel::each(lines, groups * settings.resamples, |(index, line): (usize, &mut Arc<Line>)| {
            let rows = rows_of(store.scope(Some(store.groups[index])));
            self.resampler(settings, stream, Some(index)).problem(&rows, self.column, Arc::make_mut(line), &bases);
        });
        let mut overall = sheet.summary(plan, 1);
        for (estimate, &source) in overall.estimates.iter_mut().zip(&plan.sources) {
            if let Source::Mean { base, weighted } = source {
                self.resampler(settings, stream, None).groups(sheet, base, weighted, estimate);
            }
        }
        Ok(overall)
    }

    fn with_classes(&self, stream: u64) -> Result<Measured> {
        let (plan, store) = (&self.plan, &self.data.store);
        let (width, bases) = (store.shape.width, plan.resampled_bases(false));
        if let Some(settings) = &plan.request.intervals {
            let kept = if plan.request.pairing.is_some() { store.groups.len() } else { 0 };
            self.begin_resampling(
                settings,
                store.groups.len() + 1,
                plan.metrics.len() * (kept + 1) + bases.len() * width,
            )?;
        }
        let summarised = |patterns: &mut Patterns, group: Option<usize>| {
            let code = group.map(|index| store.groups[index]);
            let scope = store.scope(code);
            let mut sheet = Sheet::of_classes(plan, scope, patterns)?;
            self.enforce_policy(&sheet, Kind::Class, code)?;
            let mut summary = sheet.summary(plan, width);
            if let Some(settings) = &plan.request.intervals {
                let bases = if group.is_none() { &bases[..] } else { &[] };
                self.resampler(settings, stream, group).classes(&rows_of(scope), &mut sheet, &mut summary, bases);
            }
            Ok((summary, sheet))
        };
        let (overall, sheet) = summarised(&mut Patterns::default(), None)?;
        let group = |patterns: &mut Patterns, index: usize| {
            summarised(patterns, Some(index)).map(|(summary, sheet)| {
                (Arc::new(summary), if plan.request.points.is_empty() { Vec::new() } else { sheet.members })
            })
        };
        let groups: Result<_> =
            parallel::each_with(0..store.groups.len(), store.pooled().cells(), group).into_iter().collect();
        Ok((overall, sheet, groups?))
    }

    fn resampler<'b>(&'b self, settings: &'b Settings, stream: u64, group: Option<usize>) -> Resampler<'b> {
        let stream = stream << 32 | group.map_or(0, |group| group as u64 + 1);
        Resampler { plan: &self.plan, settings, budget: self.data.budget, stream }
    }

    /// There will be `rounds` bootstraps, and `values` numbers to hold for each resample.
    fn begin_resampling(&self, settings: &Settings, rounds: usize, values: usize) -> Result<()> {
        if self.data.budget.exceeded_by(8 * values * settings.resamples) {
            let cause = format!(
                "{} of {} exceed the memory budget",
                counted(settings.resamples as u64, "resample"),
                counted(values as u64, "value")
            );
            return Err(Error::new(cause)
                .remedy("raise --memory, lower --bootstrap, or compare a mean over the groups, such as map"));
        }
        progress::begin(Stage::Resampling((rounds * settings.resamples) as u64));
        Ok(())
    }

    /// Under `--undefined error`, refuses the first member that a mean would leave out.
    fn enforce_policy(&self, sheet: &Sheet, kind: Kind, group: Option<u32>) -> Result<()> {
        let (plan, about) = (&self.plan, &self.data.about);
        if plan.request.policy != Policy::Error {
            return Ok(());
        }
        let refusal = |what: String| {
            let within =
                group.map_or_else(String::new, |code| format!(" in the group {}", quoted(&about.groups.label(code))));
            Err(Error::new(format!("{what}{within}"))
                .remedy("leave it out with --undefined skip or --min-support, or count it as 0 with --undefined zero"))
        };
        for (index, line) in sheet.members.iter().enumerate().filter(|(_, line)| !line.left_out) {
            for (base, estimate) in plan.battery.bases.iter().zip(&line.estimates) {
                if let Err(why) = estimate.value.number {
                    let code = if kind == Kind::Class { index as u32 } else { self.data.store.groups[index] };
                    return refusal(format!(
                        "{} is undefined for the {} {}, which has {why}",
                        base.name,
                        kind.noun(),
                        quoted(&kind.label(about, code))
                    ));
                }
            }
        }
        match plan.across.bases.iter().zip(sheet.samples.undefined_rows()).find(|&(_, rows)| rows > 0) {
            Some((base, rows)) => {
                refusal(format!("samples-{} is undefined for {}", base.name, counted(rows as u64, "row")))
            }
            None => Ok(()),
        }
    }

    fn outcome(&self, (overall, sheet, groups): Measured) -> Result<Outcome> {
        let (plan, data) = (&self.plan, self.data);
        for (metric, estimate) in plan.metrics.iter().zip(&overall.estimates).take(plan.shown) {
            if let Err(why) = estimate.value.number {
                return Err(Error::new(format!("{} is undefined: {why}", metric.name))
                    .remedy("each class or group needs positives and negatives; check --by and --min-support"));
            }
        }
        let chance = |metric: usize| {
            sheet.chance(plan, &plan.metrics[metric].base, plan.sources[metric]).filter(|_| !data.is_retrieval())
        };
        let chance = parallel::map(plan.metrics.len(), sheet.members.len(), chance);
        let notes = notes::while_measuring(self, &sheet);
        let mut breakdowns = Vec::new();
        if data.task() != Task::Binary {
            breakdowns.push(Breakdown::by_base(
                plan,
                Kind::Class,
                (0..sheet.members.len() as u32).collect(),
                sheet.members,
            ));
            breakdowns
                .extend((!groups.is_empty()).then(|| Breakdown::by_metric(plan, data.store.groups.clone(), groups)));
        } else if !sheet.members.is_empty() {
            breakdowns.push(Breakdown::by_base(plan, Kind::Group, data.store.groups.clone(), sheet.members));
        }
        let (about, task, name, metrics) = (data.about.clone(), data.task(), self.name.clone(), plan.metrics.clone());
        let column = (task == Task::Binary).then_some(self.column);
        Ok(Outcome { about, task, column, name, metrics, shown: plan.shown, overall, chance, breakdowns, notes })
    }
}

pub fn rows_of(scope: Scope<'_>) -> Rows<'_> {
    scope.rows().expect("the request said that it needs the rows")
}
