//! Clusters as a source for the wait loop, and the single look of `status`.

use anyhow::Result;
use futures_util::future::try_join_all;

use super::client::Gke;
use super::name::ClusterName;
use super::readiness::{Goal, Until};
use super::summary::Summary;
use super::survey::Survey;
use crate::google::api::Google;
use crate::google::late_errors;
use crate::wait::{self, Deadline, Settings, Snapshot, Source, Target};

/// Gives the clusters in the order of `names`.
pub async fn wait(
    google: &Google,
    names: &[ClusterName],
    goal: Goal,
    settings: Settings,
) -> Result<Vec<Summary>> {
    wait::until_ready(Clusters::new(google, names, goal), settings).await
}

pub async fn status(
    google: &Google,
    names: &[ClusterName],
    deadline: Deadline,
) -> Result<Vec<Summary>> {
    // Nothing fails this goal, so no request goes to confirming a failure.
    let mut clusters =
        Clusters::new(google, names, Goal { until: Until::Idle, await_creation: false });
    wait::retry("reading the clusters", deadline, async || clusters.refresh().await).await?;
    Ok(clusters.output())
}

pub struct Clusters<'a> {
    gke: Gke<'a>,
    goal: Goal,
    /// One for each project.
    surveys: Vec<Survey<'a>>,
    /// For each name as given: its survey, and its place there.
    places: Vec<(usize, usize)>,
}

impl<'a> Clusters<'a> {
    pub fn new(google: &'a Google, names: &[ClusterName], goal: Goal) -> Self {
        let mut clusters = Self { gke: Gke(google), goal, surveys: Vec::new(), places: Vec::new() };
        for name in names {
            let surveys = &mut clusters.surveys;
            let known = surveys.iter().position(|survey| survey.names[0].project == name.project);
            let survey = known.unwrap_or_else(|| {
                surveys.push(Survey::new(Gke(google), &name.project));
                surveys.len() - 1
            });
            clusters.places.push((survey, surveys[survey].names.len()));
            surveys[survey].names.push(name.clone());
        }
        clusters
    }

    pub fn summaries(&self) -> Vec<Summary> {
        let summary = |&(survey, index): &(usize, usize)| {
            let survey = &self.surveys[survey];
            Summary::new(&survey.names[index], &survey.sighting(index))
        };
        self.places.iter().map(summary).collect()
    }

    async fn refresh(&mut self) -> Result<()> {
        try_join_all(self.surveys.iter_mut().map(|survey| survey.refresh(self.goal)))
            .await
            .map(drop)
    }
}

impl Source for Clusters<'_> {
    type Output = Vec<Summary>;

    fn goal(&self) -> String {
        let subject = match self.places.len() {
            1 => format!("cluster {}", self.surveys[0].names[0].name),
            count => format!("{count} clusters"),
        };
        format!("{subject} to be {}", self.goal.until.word())
    }

    async fn look(&mut self) -> Result<Snapshot> {
        self.refresh().await?;
        let mut targets = Vec::new();
        let mut has_suggested = false;
        for &(survey, index) in &self.places {
            let (name, sighting) =
                (&self.surveys[survey].names[index], self.surveys[survey].sighting(index));
            let mut target = Target::new(name.to_string(), sighting.verdict(self.goal));
            target.progress = sighting.unfinished().find_map(|operation| operation.steps());
            target.hint = late_errors::hint(target.verdict.reason());
            if target.verdict.is_failed() && target.hint.is_none() {
                target.hint = match sighting.cluster {
                    Some(_) => Some(format!(
                        "`gkehook status {} --project {}` shows its pools and operations",
                        name.name, name.project
                    )),
                    None if std::mem::replace(&mut has_suggested, true) => None,
                    None => Some(
                        self.gke.suggestion(name).await
                            + "; --await-creation waits for a new cluster",
                    ),
                };
            }
            targets.push(target);
        }
        Ok(Snapshot { targets })
    }

    fn output(self) -> Vec<Summary> {
        self.summaries()
    }
}
